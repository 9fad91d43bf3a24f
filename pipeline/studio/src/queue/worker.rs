//! Working the queue, one job at a time: a generator uses every core by itself.

use std::time::Duration;

use shotlock_generate::Workbench;
use shotlock_media::Progress;
use shotlock_model::{
    Error, ErrorCode, Result,
    id::{JobId, MediaId},
    job::JobState,
    media::MediaInfo,
};
use tokio::time::{sleep, timeout};

use crate::{
    Studio, blocking, settings,
    staging::Staging,
    store::{
        self, Database,
        history::NewEntry,
        jobs::{Claim, Outcome},
        takes::NewTake,
    },
};

/// How often a worker renews its lease, which also shows its progress and tells it of a cancel.
const HEARTBEAT: Duration = Duration::from_millis(400);
const IDLE_POLL: Duration = Duration::from_millis(250);
/// How long the window's worker waits before it tries again, when it cannot work at all.
const TROUBLE_POLL: Duration = Duration::from_secs(2);

enum Turn {
    Worked,
    /// What is left is in other workers' hands.
    Waiting,
    Idle,
}

struct Made {
    media: MediaId,
    info: MediaInfo,
    licence: String,
}

impl Studio {
    /// Works until no job is queued or running, among `only` where that is given. A job that fails stops no other.
    ///
    /// Cancelling `stop` hands the job in progress back to the queue.
    pub async fn work(&self, only: Option<&[JobId]>, stop: &Progress) -> Result<()> {
        while !stop.is_cancelled() {
            match self.take_turn(only, stop).await? {
                Turn::Worked => {}
                Turn::Waiting => sleep(IDLE_POLL).await,
                Turn::Idle => return Ok(()),
            }
        }
        Err(Error::new(ErrorCode::Cancelled, "Stopped. The unfinished jobs stay in the queue."))
    }

    /// Works the queue, watches the inbox and measures new takes until `stop` is cancelled.
    pub async fn serve(&self, stop: &Progress) -> Result<()> {
        let queue = async {
            while !stop.is_cancelled() {
                // What stops all work, such as a missing FFmpeg, can be put right while the jobs wait.
                sleep(if self.work(None, stop).await.is_ok() || stop.is_cancelled() {
                    IDLE_POLL
                } else {
                    TROUBLE_POLL
                })
                .await;
            }
        };
        tokio::join!(queue, self.watch_inbox(stop), self.measure_new_takes(stop)).1
    }

    async fn take_turn(&self, only: Option<&[JobId]>, stop: &Progress) -> Result<Turn> {
        self.take_back_lost_jobs().await?;
        {
            let mut db = self.db.read().await?;
            if store::jobs::first_in(&mut db, JobState::Queued, only).await?.is_none() {
                let running = store::jobs::first_in(&mut db, JobState::Running, only).await?;
                return Ok(if running.is_some() { Turn::Waiting } else { Turn::Idle });
            }
        }
        settings::ffmpeg()?;
        let staging = self.staging()?;
        let mut db = self.db.write().await?;
        let Some(job) = store::jobs::first_in(&mut db, JobState::Queued, only).await? else { return Ok(Turn::Waiting) };
        // The scratch folder's name is the token, so that its lock shows whether the worker lives.
        let claim = store::jobs::claim(&mut db, job, staging.scratch().name()).await?;
        Database::commit(db).await?;
        self.run(&claim, staging, stop).await?;
        Ok(Turn::Worked)
    }

    async fn take_back_lost_jobs(&self) -> Result<()> {
        let leases = store::jobs::leases(&mut *self.db.read().await?).await?;
        for lease in leases.iter().filter(|lease| lease.has_run_out || !self.scratch_is_in_use(&lease.token)) {
            self.release(lease.job, &lease.token, Outcome::HandedBack).await?;
        }
        Ok(())
    }

    async fn run(&self, claim: &Claim, mut staging: Staging, stop: &Progress) -> Result<()> {
        let progress = Progress::default();
        let (studio, recipe, reporter) = (self.clone(), claim.recipe.clone(), progress.clone());
        // The staging comes back whatever happens, since its lock must be held until the job is released.
        let mut making =
            std::pin::pin!(blocking(move || Ok((studio.make_take(&recipe, &mut staging, &reporter), staging))));
        let finished = loop {
            match timeout(HEARTBEAT, &mut making).await {
                Ok(finished) => break finished,
                // A renewal that fails is tried again. If the lease is lost meanwhile, the token says so at the end.
                Err(_) if stop.is_cancelled() || self.renew(claim, &progress).await == Ok(false) => progress.cancel(),
                Err(_) => {}
            }
        };
        let (error, held) = match finished {
            Ok((Ok(made), staging)) => match self.deliver(claim, made, staging).await {
                Ok(()) => return Ok(()),
                Err(error) => (error, None),
            },
            Ok((Err(error), staging)) => (error, Some(staging)),
            Err(error) => (error, None),
        };
        match error.code {
            ErrorCode::Cancelled => self.release(claim.job, &claim.token, Outcome::HandedBack).await,
            // These are no fault of the job, and would fail every other too. The files go first, to make room.
            ErrorCode::DiskFull | ErrorCode::NoFfmpeg | ErrorCode::ProjectMoved => {
                drop(held);
                self.release(claim.job, &claim.token, Outcome::HeldUp(error.message.clone())).await.and(Err(error))
            }
            _ => self.release(claim.job, &claim.token, Outcome::Failed(error.message)).await,
        }
    }

    fn make_take(
        &self,
        recipe: &shotlock_model::recipe::Recipe,
        staging: &mut Staging,
        progress: &Progress,
    ) -> Result<Made> {
        let generator = shotlock_generate::find(&recipe.generator)?;
        let bench = Workbench {
            ffmpeg: &settings::ffmpeg()?,
            media: &self.media_folder(),
            scratch: staging.scratch().path(),
            progress,
        };
        let clip = generator.generate(recipe, &bench)?;
        Ok(Made { media: staging.keep(&clip.path)?, info: clip.info, licence: generator.card().licence })
    }

    async fn renew(&self, claim: &Claim, progress: &Progress) -> Result<bool> {
        let mut db = self.db.write().await?;
        let is_held = store::jobs::renew(&mut db, claim, progress.fraction()).await?;
        Database::commit_quietly(db).await?;
        Ok(is_held)
    }

    /// Stores the file, then writes the take and finishes the job in one transaction, if the token still holds.
    async fn deliver(&self, claim: &Claim, made: Made, staging: Staging) -> Result<()> {
        let _held = staging.store().await?;
        let mut db = self.db.write().await?;
        let take = NewTake {
            shot: &claim.shot,
            media: &made.media,
            original: None,
            info: &made.info,
            generator: &claim.recipe.generator,
            source: None,
            parent: claim.parent,
            recipe: Some(&claim.recipe),
            licence: Some(&made.licence),
        };
        let take = store::takes::insert(&mut db, take).await?;
        if store::jobs::release(&mut db, claim.job, &claim.token, Outcome::Done(take)).await? {
            self.commit(
                db,
                NewEntry::event(format!("Generated {take} for shot {}", claim.shot), vec![claim.shot.clone()]),
            )
            .await?;
        }
        Ok(())
    }

    async fn release(&self, job: JobId, token: &str, outcome: Outcome) -> Result<()> {
        let mut db = self.db.write().await?;
        store::jobs::release(&mut db, job, token, outcome).await?;
        Database::commit(db).await
    }
}
