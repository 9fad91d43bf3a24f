//! The queue: planning jobs, working them, and a person's say over them.

mod cluster;
mod ledger;
mod overcharge;
mod plan;
mod render;
mod shift;
mod stall;
mod worker;

use std::collections::HashMap;

use shotlock_generate::slurm::Array;

use shotlock_model::{
    Error, Result,
    id::JobId,
    job::{Job, JobState, Ticket},
    words::{self, count},
};

pub(crate) use self::cluster::SLURM_CACHE;
pub use self::render::render;
use crate::{
    Studio, blocking,
    generators::rig_for_ticket,
    scratch::Liveness,
    settings,
    store::{self, Database, history::NewEntry},
};

impl Studio {
    /// Every job, in the order in which they run.
    pub async fn jobs(&self) -> Result<Vec<Job>> {
        store::jobs::jobs(&mut *self.db.read().await?, &self.owner()).await
    }

    /// As [`Self::jobs`], but of those that were done before the project was opened, only the last few.
    pub async fn recent_jobs(&self) -> Result<Vec<Job>> {
        store::jobs::recent(&mut *self.db.read().await?, &self.owner(), self.opened_ms).await
    }

    /// The jobs that are running, and those that have ended since then. It is cheap, however long the queue is.
    pub async fn stirring_jobs(&self, since_ms: i64) -> Result<Vec<Job>> {
        store::jobs::stirring(&mut *self.db.read().await?, &self.owner(), since_ms).await
    }

    /// This installation and this copy of the project.
    fn owner(&self) -> String {
        blake3::hash(format!("{} {}", settings::installation(), self.root.display()).as_bytes()).to_hex()[..16].into()
    }

    /// Also at their services. What a service has begun may still be billed, and so stays in the spend.
    pub async fn cancel_jobs(&self, jobs: &[JobId]) -> Result<()> {
        use JobState::*;
        let cancelled =
            self.change_jobs(jobs, &[Queued, Running, Paused, Uncertain, Failed], Cancelled, "Cancelled").await?;
        self.call_off(cancelled.into_iter().filter_map(|job| Some((job.id, job.generator, job.ticket?))).collect())
            .await
    }

    /// A job whose service could not be told says so.
    async fn call_off(&self, tickets: Vec<(JobId, String, Ticket)>) -> Result<()> {
        let untold = blocking(move || {
            let (mut untold, mut arrays) = (Vec::new(), HashMap::<_, Vec<_>>::new());
            for (job, generator, ticket) in tickets {
                if let Some((array, number)) = Array::of(&ticket) {
                    arrays.entry(array).or_default().push((job, number));
                    continue;
                }
                let told = rig_for_ticket(&generator, &ticket)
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
            let mut db = self.db.write().await?;
            store::jobs::set_error(&mut db, job, &format!("It may go on where it was sent. {error}")).await?;
            Database::commit(db).await?;
        }
        Ok(())
    }

    /// Queues jobs again, with the recipes that they had. One whose ticket is still good is not bought again.
    pub async fn retry_jobs(&self, jobs: &[JobId]) -> Result<()> {
        use JobState::*;
        self.change_jobs(jobs, &[Failed, Cancelled, Paused, Uncertain], Queued, "Retried").await.map(drop)
    }

    /// A local job starts again from its beginning when it is resumed. One that was sent goes on where it is.
    pub async fn pause_jobs(&self, jobs: &[JobId]) -> Result<()> {
        self.change_jobs(jobs, &[JobState::Queued, JobState::Running], JobState::Paused, "Paused").await.map(drop)
    }

    pub async fn resume_jobs(&self, jobs: &[JobId]) -> Result<()> {
        self.change_jobs(jobs, &[JobState::Paused], JobState::Queued, "Resumed").await.map(drop)
    }

    /// Gives an uncertain job the id that a person has found for it on its service's own page.
    pub async fn adopt_ticket(&self, job: JobId, id: &str) -> Result<()> {
        let id = id.trim();
        if id.is_empty() || id.len() > 200 || !id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
            return Err(Error::bad_input("A job's id at a service has only letters, digits, dashes and underscores."));
        }
        let (mut db, owner) = (self.db.write().await?, self.owner());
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
        store::jobs::set_state(&mut db, job, JobState::Queued, &owner).await?;
        self.commit(db, NewEntry::event(format!("Gave job {job} the ticket {id}"), vec![shot])).await.map(drop)
    }

    /// Puts a waiting job behind another, or ahead of all that wait.
    pub async fn move_job(&self, job: JobId, after: Option<JobId>) -> Result<()> {
        let mut db = self.db.write().await?;
        let all = store::jobs::jobs(&mut db, &self.owner()).await?;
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
        Database::commit(db).await
    }

    /// Jobs move on while a person decides, so those in another state are passed over, unless all of them are.
    async fn change_jobs(&self, ids: &[JobId], from: &[JobState], to: JobState, did: &str) -> Result<Vec<Job>> {
        if to == JobState::Queued {
            settings::name_installation()?;
        }
        let (mut db, owner) = (self.db.write().await?, self.owner());
        let all: HashMap<_, _> =
            store::jobs::jobs(&mut db, &owner).await?.into_iter().map(|job| (job.id, job)).collect();
        let find = |id| {
            all.get(id).ok_or_else(|| Error::not_found(format!("There is no job {id}. Check its id in the queue.")))
        };
        let named = ids.iter().map(find).collect::<Result<Vec<_>>>()?;
        let changing: Vec<_> = named.iter().filter(|job| from.contains(&job.state)).collect();
        if changing.is_empty() {
            let refusal = |job: &&Job| {
                Error::bad_input(format!("Job {} is {}, so it cannot be {}.", job.id, job.state, did.to_lowercase()))
            };
            return named.iter().find(|job| job.state != to).map(refusal).map_or(Ok(Vec::new()), Err);
        }
        for job in &changing {
            store::jobs::set_state(&mut db, job.id, to, &owner).await?;
            let is_in_doubt = |ticket: &&Ticket| job.state == JobState::Uncertain && ticket.id.is_none();
            let replaced = job.ticket.iter().find(|ticket| job.state == JobState::Cancelled || is_in_doubt(ticket));
            if let Some(ticket) = replaced.filter(|_| to == JobState::Queued) {
                let sender = ticket.links.get(ledger::SENDER).filter(|_| job.state == JobState::Cancelled);
                if sender.is_some_and(|token| self.scratch_liveness(token) != Liveness::Dead) {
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
        self.commit(db, NewEntry::event(format!("{did} {what}"), shots)).await?;
        Ok(changing.into_iter().map(|&job| job.clone()).collect())
    }
}
