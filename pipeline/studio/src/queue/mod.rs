//! The queue: planning jobs, working them, and a person's say over them.

mod cluster;
mod job_run;
mod ledger;
mod overcharge;
mod plan;
mod render;
mod stall;
mod worker;

use std::{collections::HashMap, sync::Arc};

use shotlock_api::{
    Actor, AdoptTicket, CancelJobs, Commit, ListJobs, MoveJob, PauseJobs, ResumeJobs, RetryJobs, Topic,
};
use shotlock_generate::slurm::Array;
use shotlock_macros::handler;
use shotlock_model::{
    Error, Result,
    id::JobId,
    job::{Job, JobState, Ticket},
    words::{self, count},
};

use crate::{
    Context, Store, Studio, blocking,
    generators::rig_for_ticket,
    scratch::Liveness,
    store::{self, Database, history::NewEntry},
};

pub(crate) use self::{
    cluster::SLURM_CACHE,
    job_run::Made,
    plan::draft_recipe,
    plan::{Attempt, check_budget, enqueue, plan_attempt, plan_study, queue, refuse_unless_covered, vouch_for},
};

/// The project's jobs, and the work on them. Clones share their state.
#[derive(Clone)]
pub struct Queue {
    store: Store,
    opened_ms: i64,
    /// Wakes the scheduler when a server has room for another job.
    host_freed: Arc<tokio::sync::Notify>,
}

impl Queue {
    pub(crate) fn new(store: &Store) -> Self {
        Self { store: store.clone(), opened_ms: store.machine.now_ms(), host_freed: Arc::default() }
    }

    /// Every job, in the order in which they run.
    pub async fn jobs(&self) -> Result<Vec<Job>> {
        store::jobs::jobs(&mut *self.store.db.read().await?, &self.owner()).await
    }

    /// As [`Self::jobs`], but lists only the last few of the jobs that were done before the project was opened.
    pub async fn recent_jobs(&self) -> Result<Vec<Job>> {
        store::jobs::recent(&mut *self.store.db.read().await?, &self.owner(), self.opened_ms).await
    }

    /// The jobs that are running, and those that have ended since `since_ms`. This is cheap, however long the queue is.
    pub async fn active_jobs(&self, since_ms: i64) -> Result<Vec<Job>> {
        store::jobs::active_since(&mut *self.store.db.read().await?, &self.owner(), since_ms).await
    }

    /// The name under which this installation and this copy of the project own their jobs.
    pub(crate) fn owner(&self) -> String {
        blake3::hash(format!("{} {}", self.store.machine.installation(), self.store.root().display()).as_bytes())
            .to_hex()[..16]
            .into()
    }

    /// Asks each service to cancel its ticket. Where a service could not be told, that is noted on the job.
    async fn call_off(&self, tickets: Vec<(JobId, String, Ticket)>) -> Result<()> {
        let machine = self.store.machine.clone();
        let untold = blocking(move || {
            let (mut untold, mut arrays) = (Vec::new(), HashMap::<_, Vec<_>>::new());
            for (job, generator, ticket) in tickets {
                if let Some((array, number)) = Array::of(&ticket) {
                    arrays.entry(array).or_default().push((job, number));
                    continue;
                }
                let told = rig_for_ticket(&machine, &generator, &ticket)
                    .and_then(|rig| shotlock_generate::of(ticket.kind).call_off(&rig, &ticket));
                untold.extend(told.err().map(|error| (job, error)));
            }
            for (array, tasks) in arrays {
                let (jobs, numbers): (Vec<_>, Vec<_>) = tasks.into_iter().unzip();
                untold.extend(
                    array.cancel(&numbers).err().iter().flat_map(|error| jobs.iter().map(|&job| (job, error.clone()))),
                );
            }
            Ok(untold)
        });
        for (job, error) in untold.await? {
            let mut db = self.store.db.write().await?;
            store::jobs::set_error(&mut db, job, &format!("It may go on where it was sent. {error}")).await?;
            Database::commit(db).await?;
        }
        Ok(())
    }
}

#[handler]
async fn list_jobs(cx: &Context, _: ListJobs) -> Result<Vec<Job>> {
    cx.queue.jobs().await
}

#[handler]
async fn cancel_jobs(cx: &Context, CancelJobs { jobs }: CancelJobs) -> Result<Vec<JobId>> {
    use JobState::*;
    let cancelled =
        change_jobs(cx, &jobs, &[Queued, Running, Paused, Uncertain, Failed], Cancelled, "Cancelled").await?;
    let ids = ids_of(&cancelled);
    cx.queue
        .call_off(cancelled.into_iter().filter_map(|job| Some((job.id, job.generator, job.ticket?))).collect())
        .await?;
    Ok(ids)
}

impl Studio {
    /// Cancels jobs in an agent's name. An agent has no such operation, since it could name anyone's jobs: its server
    /// calls this for the jobs of a call that was cancelled.
    pub async fn withdraw_jobs(&self, jobs: Vec<JobId>, actor: &Actor) -> Result<Vec<JobId>> {
        let mut cx = Context::of_a_person(self);
        cx.actor = actor.clone();
        cancel_jobs(&cx, CancelJobs { jobs }).await
    }
}

#[handler]
async fn retry_jobs(cx: &Context, RetryJobs { jobs }: RetryJobs) -> Result<Vec<JobId>> {
    use JobState::*;
    change_jobs(cx, &jobs, &[Failed, Cancelled, Paused, Uncertain], Queued, "Retried").await.map(|jobs| ids_of(&jobs))
}

#[handler]
async fn pause_jobs(cx: &Context, PauseJobs { jobs }: PauseJobs) -> Result<Vec<JobId>> {
    change_jobs(cx, &jobs, &[JobState::Queued, JobState::Running], JobState::Paused, "Paused")
        .await
        .map(|jobs| ids_of(&jobs))
}

#[handler]
async fn resume_jobs(cx: &Context, ResumeJobs { jobs }: ResumeJobs) -> Result<Vec<JobId>> {
    change_jobs(cx, &jobs, &[JobState::Paused], JobState::Queued, "Resumed").await.map(|jobs| ids_of(&jobs))
}

#[handler]
async fn adopt_ticket(cx: &Context, AdoptTicket { job, ticket: id }: AdoptTicket) -> Result<Commit> {
    let id = id.trim();
    if id.is_empty() || id.len() > 200 || !id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
        return Err(Error::bad_input("A job's id at a service has only letters, digits, dashes and underscores."));
    }
    let (mut db, owner) = (cx.edit().await?, cx.queue.owner());
    let found = store::jobs::jobs(&mut db, &owner)
        .await?
        .into_iter()
        .find(|it| it.id == job && it.state == JobState::Uncertain);
    let Some((shot, ticket)) = found.and_then(|job| Some((job.shot, job.ticket.filter(|it| it.kind.is_hosted())?)))
    else {
        return Err(Error::bad_input(format!("Job {job} is not an uncertain job of a hosted service.")));
    };
    let ticket = Ticket { id: Some(id.into()), links: Default::default(), looked_up: true, ..ticket };
    if store::tickets::is_taken(&mut db, &ticket).await? {
        return Err(Error::bad_input(format!("{id} belongs to another job.")));
    }
    store::tickets::update(&mut db, &ticket).await?;
    store::jobs::set_state(&cx.machine, &mut db, job, JobState::Queued, &owner).await?;
    let commit = Commit { revision: db.snapshot.revision + 1, touched: [Topic::Jobs].into() };
    db.commit_entry(NewEntry::event(format!("Gave job {job} the ticket {id}"), vec![shot])).await?;
    Ok(commit)
}

#[handler]
async fn move_job(cx: &Context, MoveJob { job, after }: MoveJob) -> Result<Vec<JobId>> {
    let mut db = cx.edit().await?;
    let all = store::jobs::jobs(&mut db, &cx.queue.owner()).await?;
    let waits = |job: &&Job| matches!(job.state, JobState::Queued | JobState::Paused);
    let mut waiting: Vec<_> = all.iter().filter(waits).map(|job| job.id).collect();
    let place_of = |waiting: &[JobId], id| {
        waiting
            .iter()
            .position(|&other| other == id)
            .ok_or_else(|| Error::bad_input(format!("Job {id} is not waiting in the queue.")))
    };
    waiting.remove(place_of(&waiting, job)?);
    waiting.insert(after.map_or(Ok(0), |after| place_of(&waiting, after).map(|place| place + 1))?, job);
    store::jobs::reorder(&mut db, &waiting).await?;
    db.commit().await?;
    Ok(waiting)
}

/// Jobs move on while a person decides, so a job that is in none of the `from` states is skipped. The change is refused
/// only where every job would be skipped.
async fn change_jobs(cx: &Context, ids: &[JobId], from: &[JobState], to: JobState, did: &str) -> Result<Vec<Job>> {
    if to == JobState::Queued {
        cx.machine.name_installation()?;
    }
    let (mut db, owner) = (cx.edit().await?, cx.queue.owner());
    let all: HashMap<_, _> = store::jobs::jobs(&mut db, &owner).await?.into_iter().map(|job| (job.id, job)).collect();
    let find =
        |id| all.get(id).ok_or_else(|| Error::not_found(format!("There is no job {id}. Check its id in the queue.")));
    let named = ids.iter().map(find).collect::<Result<Vec<_>>>()?;
    let changing: Vec<_> = named.iter().filter(|job| from.contains(&job.state)).collect();
    if changing.is_empty() {
        let refusal = |job: &&Job| {
            Error::bad_input(format!("Job {} is {}, so it cannot be {}.", job.id, job.state, did.to_lowercase()))
        };
        return named.iter().find(|job| job.state != to).map(refusal).map_or(Ok(Vec::new()), Err);
    }
    for job in &changing {
        store::jobs::set_state(&cx.machine, &mut db, job.id, to, &owner).await?;
        let is_in_doubt = |ticket: &&Ticket| job.state == JobState::Uncertain && ticket.id.is_none();
        let replaced = job.ticket.iter().find(|ticket| job.state == JobState::Cancelled || is_in_doubt(ticket));
        if let Some(ticket) = replaced.filter(|_| to == JobState::Queued) {
            let sender = ticket.links.get(ledger::SENDER).filter(|_| job.state == JobState::Cancelled);
            if sender.is_some_and(|token| cx.store.scratch_liveness(token) != Liveness::Dead) {
                return Err(Error::bad_input(format!(
                    "Job {} is still waiting for its service's answer. Retry it after that.",
                    job.id
                )));
            }
            store::tickets::update(&mut db, &Ticket { replaceable: true, ..ticket.clone() }).await?;
        }
    }
    let what = if changing.len() == 1 {
        format!("job {}", words::list(changing.iter().map(|job| job.id)))
    } else {
        count(changing.len(), "job")
    };
    let shots = changing.iter().map(|job| job.shot.clone()).collect();
    db.commit_entry(NewEntry::event(format!("{did} {what}"), shots)).await?;
    Ok(changing.into_iter().map(|&job| job.clone()).collect())
}

fn ids_of(jobs: &[Job]) -> Vec<JobId> {
    jobs.iter().map(|job| job.id).collect()
}
