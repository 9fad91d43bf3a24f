//! The queue: planning jobs, working them, and a person's say over them.

mod plan;
mod worker;

use shotlock_model::{
    Error, Result,
    id::JobId,
    job::{Job, JobState},
    words::{self, count},
};

use crate::{
    Studio,
    store::{self, Database, history::NewEntry},
};

impl Studio {
    /// Every job, in the order in which they run.
    pub async fn jobs(&self) -> Result<Vec<Job>> {
        store::jobs::jobs(&mut *self.db.read().await?).await
    }

    /// As [`Self::jobs`], but of those that were done before the project was opened, only the last few.
    pub async fn recent_jobs(&self) -> Result<Vec<Job>> {
        store::jobs::recent(&mut *self.db.read().await?, self.opened_ms).await
    }

    pub async fn cancel_jobs(&self, jobs: &[JobId]) -> Result<()> {
        use JobState::*;
        self.change_jobs(jobs, &[Queued, Running, Paused, Uncertain], Cancelled, "Cancelled").await
    }

    /// Queues failed or cancelled jobs again, with the recipes that they had.
    pub async fn retry_jobs(&self, jobs: &[JobId]) -> Result<()> {
        use JobState::*;
        self.change_jobs(jobs, &[Failed, Cancelled, Paused], Queued, "Retried").await
    }

    /// A job that is running starts again from its beginning when it is resumed.
    pub async fn pause_jobs(&self, jobs: &[JobId]) -> Result<()> {
        self.change_jobs(jobs, &[JobState::Queued, JobState::Running], JobState::Paused, "Paused").await
    }

    pub async fn resume_jobs(&self, jobs: &[JobId]) -> Result<()> {
        self.change_jobs(jobs, &[JobState::Paused], JobState::Queued, "Resumed").await
    }

    /// Puts a waiting job behind another, or ahead of all that wait.
    pub async fn move_job(&self, job: JobId, after: Option<JobId>) -> Result<()> {
        let mut db = self.db.write().await?;
        let all = store::jobs::jobs(&mut db).await?;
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
    async fn change_jobs(&self, ids: &[JobId], from: &[JobState], to: JobState, did: &str) -> Result<()> {
        let mut db = self.db.write().await?;
        let all: std::collections::HashMap<_, _> =
            store::jobs::jobs(&mut db).await?.into_iter().map(|job| (job.id, job)).collect();
        let find = |id| {
            all.get(id).ok_or_else(|| Error::not_found(format!("There is no job {id}. Check its id in the queue.")))
        };
        let named = ids.iter().map(find).collect::<Result<Vec<_>>>()?;
        let changing: Vec<_> = named.iter().filter(|job| from.contains(&job.state)).collect();
        if changing.is_empty() {
            let refusal = |job: &&Job| {
                Error::bad_input(format!("Job {} is {}, so it cannot be {}.", job.id, job.state, did.to_lowercase()))
            };
            return named.iter().find(|job| job.state != to).map(refusal).map_or(Ok(()), Err);
        }
        for job in &changing {
            store::jobs::set_state(&mut db, job.id, to).await?;
        }
        let what = if changing.len() == 1 {
            format!("job {}", words::list(changing.iter().map(|job| job.id)))
        } else {
            count(changing.len(), "job")
        };
        let shots = changing.iter().map(|job| job.shot.clone()).collect();
        self.commit(db, NewEntry::event(format!("{did} {what}"), shots)).await.map(drop)
    }
}
