//! One job, from its claim to its take.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use shotlock_api::Actor;
use shotlock_generate::{JobContext, JobError};
use shotlock_media::{Clip, cropped_clip, picture_in, still};
use shotlock_model::{
    Error, ErrorCode, Result,
    generator::Kind,
    id::{MediaId, ShotId},
    job::JobState,
    media::MediaInfo,
    recipe::Recipe,
    study::Study,
};
use shotlock_remote::keys::hidden_in;
use shotlock_support::Progress;
use tokio::time::timeout;

use super::{
    ledger::JobLedger,
    overcharge::{Charge, stop_if_over_plan},
};
use crate::{
    Queue, blocking,
    generators::{self, Configured, rig_for_ticket},
    previews::prepare_stand_in,
    staging::Staging,
    store::{
        self, Database,
        history::NewEntry,
        leases::{Bill, Claim, Outcome},
        takes::NewTake,
    },
};

/// How often a worker looks at its lease, which tells it of a cancel, and shows its progress.
const HEARTBEAT: Duration = Duration::from_millis(400);
/// How often a worker renews its lease when it has no new progress to show.
pub(super) const RENEWAL: Duration = Duration::from_secs(5);
/// A job that servers have lost this many times may be what brings them down.
const MOST_LOSSES: u32 = 5;
const DEAD_SERVER_REST_MS: i64 = 30_000;
/// Export stretches away a smaller difference of shape.
const UNSEEN_MISFIT: f64 = 0.01;

pub(super) struct JobRun {
    pub queue: Queue,
    pub claim: Claim,
    pub generator: Result<Arc<Configured>>,
    pub host: String,
}

pub(crate) struct Made {
    pub media: MediaId,
    original: Option<MediaId>,
    pub info: MediaInfo,
}

impl Made {
    pub fn take_of<'a>(&'a self, shot: &'a ShotId, recipe: &'a Recipe) -> NewTake<'a> {
        NewTake {
            original: self.original.as_ref(),
            recipe: Some(recipe),
            licence: Some(recipe.order.as_ref().map_or(env!("CARGO_PKG_LICENSE"), |order| &order.licence.name)),
            role: recipe.role,
            ..NewTake::of(shot, &self.media, &self.info, &recipe.generator)
        }
    }

    /// A model makes a clip in the nearest shape that it supports, so the clip is cropped to the film's shape.
    pub fn of(clip: Clip, recipe: &Recipe, staging: &mut Staging) -> Result<Self> {
        // A reference must be a picture. Of a workflow that saves a clip, the first frame serves.
        if recipe.study.is_some() && !recipe.role.is_clip() && !clip.info.still {
            let path = staging.scratch().path().join("first-frame.png");
            still::save_png(&picture_in(&staging.machine.ffmpeg()?, &clip.path, Some((0, clip.info.rate)))?, &path)?;
            let original = Some(staging.keep(&clip.path)?);
            return Ok(Self { original, ..Self::of(Clip::open_still(&path)?, recipe, staging)? });
        }
        let misfit = (clip.info.size.aspect() / recipe.size.aspect() - 1.0).abs();
        // A world model's take is there to be judged, so it stays whole.
        if misfit < UNSEEN_MISFIT || recipe.order.is_none() || recipe.source.is_some() || recipe.kind() == Kind::World {
            return Ok(Self { media: staging.keep(&clip.path)?, original: None, info: clip.info });
        }
        // No cancel stops this: the take may have been paid for.
        let cropped = cropped_clip(
            &staging.machine.ffmpeg()?,
            &clip,
            recipe.size,
            staging.scratch().path(),
            &Progress::default(),
        )?;
        Ok(Self { media: staging.keep(&cropped.path)?, original: Some(staging.keep(&clip.path)?), info: cropped.info })
    }
}

/// The generator as it is set up now, if it can still follow the recipe.
pub(super) fn fitting(generator: &Result<Arc<Configured>>, recipe: &Recipe) -> Result<Arc<Configured>> {
    let generator = generator.clone()?;
    let is_same = generator.preset.kind == recipe.kind()
        && (generator.rig.workflow.is_none() && recipe.kind() != Kind::World || generator.preset.model == recipe.model);
    let changed = || {
        Error::bad_input(format!(
            "{} has had its kind, its workflow or its checkpoint changed since. Queue the shot again.",
            recipe.generator
        ))
    };
    is_same.then_some(generator).ok_or_else(changed)
}

/// Gives the outcome of a job that ended in this error. The second value is the error itself where it would stop every
/// other job too.
pub(super) fn outcome_of(error: Error) -> (Outcome, Result<()>) {
    match error.code {
        ErrorCode::Cancelled => (Outcome::HANDED_BACK, Ok(())),
        ErrorCode::DiskFull | ErrorCode::NoFfmpeg | ErrorCode::ProjectMoved => {
            (Outcome::with_error(JobState::Queued, error.message.clone()), Err(error))
        }
        _ => (Outcome::with_error(JobState::Failed, hidden_in(&error.message)), Ok(())),
    }
}

impl JobRun {
    pub async fn run(self, mut staging: Staging, stop: &Progress) -> Result<()> {
        let per_minute = self.generator.as_ref().ok().and_then(|generator| generator.rig.setup.per_minute);
        let ledger = Arc::new(JobLedger::new(&self.queue, &self.claim, per_minute));
        let (job_run, progress) = (Arc::new(self), Progress::default());
        let of_work = (job_run.clone(), ledger.clone(), progress.clone());
        // The staging comes back whatever happens, since its lock must be held until the job is released.
        let making = blocking(move || Ok((of_work.0.make(&mut staging, &of_work.1, &of_work.2), staging)));
        let (job_error, held) = match job_run.keep_lease(making, &ledger, &progress, stop).await {
            Ok((Ok(made), staging)) => {
                match job_run.queue.deliver(&job_run.claim, made, staging, ledger.paid_under()).await {
                    Ok(()) => return Ok(()),
                    Err(error) => (error.into(), None),
                }
            }
            Ok((Err(job_error), staging)) => (job_error, Some(staging)),
            Err(error) => (error.into(), None),
        };
        if let Some(ticket) = ledger.accepted_after_cancel() {
            job_run.queue.call_off(vec![(job_run.claim.job, job_run.claim.recipe.generator.clone(), ticket)]).await?;
        }
        job_run.settle(job_error, held, &ledger).await
    }

    async fn keep_lease<T>(
        &self,
        work: impl Future<Output = T>,
        ledger: &JobLedger,
        progress: &Progress,
        stop: &Progress,
    ) -> T {
        let (mut work, mut shown, mut renewed) = (std::pin::pin!(work), (0.0, None), Instant::now());
        loop {
            if let Ok(finished) = timeout(HEARTBEAT, &mut work).await {
                return finished;
            }
            let now = (progress.fraction(), ledger.last_note());
            let is_due = now != shown || renewed.elapsed() > RENEWAL;
            let is_held = async {
                if !is_due {
                    return store::leases::is_held(&mut *self.queue.store.db.read().await?, &self.claim).await;
                }
                let mut db = self.queue.store.db.write().await?;
                let is_held =
                    store::leases::renew(&self.queue.store.machine, &mut db, &self.claim, now.0, now.1.as_deref())
                        .await?;
                Database::commit_quietly(db).await.map(|()| is_held)
            };
            // A renewal that fails is tried again. If the lease is lost meanwhile, the token says so at the end.
            match is_held.await {
                Ok(true) if is_due => (shown, renewed) = (now, Instant::now()),
                Ok(false) => progress.cancel(),
                _ => {}
            }
            if stop.is_cancelled() {
                progress.cancel();
            }
        }
    }

    fn make(&self, staging: &mut Staging, ledger: &JobLedger, progress: &Progress) -> Result<Made, JobError> {
        let Claim { recipe, ticket, .. } = &self.claim;
        let (rig, host) = match ticket {
            Some(ticket) => (rig_for_ticket(&staging.machine, &recipe.generator, ticket)?, &ticket.host),
            None => {
                let for_its_model =
                    |generator: Arc<Configured>| generators::for_recipe(&staging.machine, &generator, recipe).into();
                let generator = fitting(&self.generator.clone().map(for_its_model), recipe)?;
                generator.remember_host(&staging.machine, &self.host)?;
                (generator.rig.clone(), &self.host)
            }
        };
        let context = JobContext {
            ffmpeg: &staging.machine.ffmpeg()?,
            media: &self.queue.store.media_folder(),
            scratch: staging.scratch().path(),
            progress,
            rig: &rig,
            host,
            ticket: ticket.as_ref(),
            ledger,
            models: &staging.machine,
        };
        let clip = shotlock_generate::of(rig.setup.kind).generate(recipe, &context)?;
        Ok(Made::of(clip, recipe, staging)?)
    }

    async fn settle(&self, job_error: JobError, mut held: Option<Staging>, ledger: &JobLedger) -> Result<()> {
        let (claim, is_dead) = (&self.claim, matches!(job_error, JobError::MoveOn));
        let bill = |is_paid| Some(if is_paid { Bill::Paid } else { Bill::Unpaid });
        let is_a_loss = matches!(claim.recipe.kind(), Kind::Comfyui | Kind::Sdcpp);
        let (mut outcome, ending) = match job_error {
            JobError::Failed(error) => outcome_of(error),
            JobError::Uncertain(why) => (Outcome::with_error(JobState::Uncertain, hidden_in(&why)), Ok(())),
            JobError::Ended { why, is_billed } => {
                (Outcome { closes: bill(is_billed), ..Outcome::with_error(JobState::Failed, hidden_in(&why)) }, Ok(()))
            }
            JobError::Again | JobError::MoveOn if is_a_loss && claim.losses >= MOST_LOSSES => {
                let server = claim.recipe.kind().title();
                let why =
                    format!("{server} keeps losing this job. Look at the server's log: the job may be what stops it.");
                (Outcome { closes: bill(false), ..Outcome::with_error(JobState::Failed, why) }, Ok(()))
            }
            // What a person agreed to replace may have been billed.
            JobError::Again | JobError::MoveOn => {
                (Outcome { closes: bill(!is_a_loss), is_a_loss, ..Outcome::HANDED_BACK }, Ok(()))
            }
        };
        // The files go first, to make room.
        held.take_if(|_| ending.is_err());
        let mut db = self.queue.store.db.write().await?;
        // A worker that had the job before may have heard from the service meanwhile.
        if store::tickets::of_job(&mut db, claim.job).await? != ledger.ticket() && ending.is_ok() {
            outcome = Outcome::HANDED_BACK;
        }
        if is_dead {
            let host = claim.ticket.as_ref().map_or(&self.host, |ticket| &ticket.host);
            store::tickets::close_gate(
                &self.queue.store.machine,
                &mut db,
                &claim.recipe.generator,
                host,
                DEAD_SERVER_REST_MS,
            )
            .await?;
        }
        store::leases::release(&self.queue.store.machine, &mut db, claim.job, &claim.token, &outcome).await?;
        Database::commit(db).await.and(ending)
    }
}

impl Queue {
    /// Stores the file, then writes the take and finishes the job in one transaction, if the job is still ours.
    pub(super) async fn deliver(
        &self,
        claim: &Claim,
        made: Made,
        staging: Staging,
        paid_under: Option<String>,
    ) -> Result<()> {
        let (_held, recipe) = (staging.store().await?, &claim.recipe);
        let mut db = self.store.db.write().await?;
        let first_frame = match &recipe.source {
            Some(source) => store::takes::take(&mut db, source.take).await?.first_frame,
            None => 0,
        };
        let first_frame = first_frame.min(made.info.frames_at(recipe.rate).unwrap_or(1) - 1);
        let dollars = recipe.order.as_ref().and_then(|order| order.dollars_for(made.info.seconds)).unwrap_or(0.0);
        let take = NewTake { parent: claim.parent, dollars, first_frame, ..made.take_of(&claim.shot, recipe) };
        let take = store::takes::insert(&self.store.machine, &mut db, take).await?;
        if store::leases::finish(&self.store.machine, &mut db, claim, paid_under.as_deref(), take, dollars).await? {
            let subject = recipe.study.as_ref().map_or_else(|| format!("shot {}", claim.shot), Study::label);
            let mut summary = format!("Generated {take} for {subject}");
            let charge = Charge { take, dollars, seconds: made.info.seconds };
            if let Some(overcharge) = stop_if_over_plan(&mut db, claim, &charge).await? {
                summary = format!("{summary}. {overcharge}");
            }
            self.store.commit(db, &Actor::Person, NewEntry::event(summary, vec![claim.shot.clone()])).await?;
            prepare_stand_in(&self.store, &made.media, &made.info, first_frame).await;
        }
        Ok(())
    }
}
