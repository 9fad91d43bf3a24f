//! `generate`, `rerun` and `queue`.

use std::collections::HashSet;

use clap::{Args, Subcommand};
use serde_json::json;
use shotlock_model::{
    Error, Result,
    id::JobId,
    job::{GenerateRequest, Job, JobState, Plan, Wanted},
    ranking::{DEFAULT_ROUNDS, MendRequest},
    words::{self, count},
};
use shotlock_studio::{Progress, Studio};

use crate::{
    meter::{Meter, watching},
    reply::{Reply, cell, seconds, table, tell},
};

#[derive(Args)]
struct Batch {
    /// How many takes each shot gets [default: 3]
    #[arg(long, value_name = "N")]
    takes: Option<u32>,
    /// The generator [default: the flagged take's, or animatic]
    #[arg(long, value_name = "NAME")]
    with: Option<String>,
    /// Shows the plan, and queues nothing
    #[arg(long)]
    dry_run: bool,
    /// Queues the takes for the window or `queue run` to make
    #[arg(long, conflicts_with = "dry_run")]
    no_wait: bool,
    /// Accepts the price
    #[arg(long)]
    yes: bool,
}

#[derive(Args)]
pub struct Generate {
    /// Only these shots
    #[arg(long, value_name = "ID,ID", value_delimiter = ',')]
    shots: Vec<String>,
    /// Only the shots that have no fresh take
    #[arg(long)]
    stale: bool,
    #[command(flatten)]
    batch: Batch,
}

impl Generate {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        self.batch.run(studio, if self.stale { Wanted::Stale } else { Wanted::All }, self.shots).await
    }
}

#[derive(Args)]
pub struct Rerun {
    /// Every flagged shot
    #[arg(long, required_unless_present = "shots")]
    flagged: bool,
    /// These shots, flagged or not
    #[arg(long, value_name = "ID,ID", value_delimiter = ',')]
    shots: Vec<String>,
    /// Checks the new takes, and re-runs again until each shot has one that passes
    #[arg(long, requires = "flagged", conflicts_with_all = ["dry_run", "no_wait"])]
    until_pass: bool,
    /// The most rounds of --until-pass
    #[arg(long, value_name = "N", default_value_t = DEFAULT_ROUNDS, requires = "until_pass")]
    max_rounds: u32,
    /// The most dollars that --until-pass may spend
    #[arg(long, value_name = "DOLLARS", default_value_t = 0.0, requires = "until_pass")]
    max_spend: f64,
    #[command(flatten)]
    batch: Batch,
}

impl Rerun {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        if self.until_pass {
            let (shots, Batch { takes, with: generator, .. }) = (self.shots, self.batch);
            let request = MendRequest { shots, takes, generator, rounds: self.max_rounds, max_dollars: self.max_spend };
            return super::advice::mend(studio, request).await;
        }
        self.batch.run(studio, if self.flagged { Wanted::Flagged } else { Wanted::Rerun }, self.shots).await
    }
}

impl Batch {
    async fn run(self, studio: &Studio, wanted: Wanted, shots: Vec<String>) -> Result<Reply> {
        let nothing = match wanted {
            Wanted::Flagged => "No flagged shot is waiting for a re-run.",
            Wanted::Stale => "Every shot has a fresh take, or one on the way.",
            Wanted::All | Wanted::Rerun => "There are no shots to generate.",
        };
        let request = GenerateRequest {
            wanted,
            shots,
            takes: self.takes,
            generator: self.with,
            faults: Vec::new(),
            dry_run: self.dry_run,
        };
        let plan = studio.generate(request).await?;
        plan.warnings.iter().for_each(|warning| tell("warning", warning));
        if self.dry_run || self.no_wait || plan.jobs.is_empty() {
            let mut fields = json!(plan);
            fields["takes"] = json!([]);
            return Ok(Reply::new(fields, if plan.jobs.is_empty() { nothing.into() } else { describe(&plan) }));
        }
        let ids: Vec<_> = plan.jobs.iter().filter_map(|job| job.id).collect();
        finished(studio, work(studio, Some(&ids)).await?).await
    }
}

fn describe(plan: &Plan) -> String {
    let rows = plan.jobs.iter().map(|job| {
        let recipe = &job.recipe;
        [
            cell(job.id),
            job.shot.to_string(),
            recipe.generator.clone(),
            seconds(recipe.rate.seconds(recipe.frames)),
            recipe.prompt.clone(),
        ]
    });
    format!(
        "{}{}, ${:.2}.",
        table(["job", "shot", "generator", "length", "prompt"], rows, ""),
        count(plan.jobs.len(), "take"),
        plan.dollars
    )
}

/// Works `only` these jobs, or all, and gives them as they ended. It fails if any of them did.
pub async fn work(studio: &Studio, only: Option<&[JobId]>) -> Result<Vec<Job>> {
    let mut ours: HashSet<_> = only.unwrap_or_default().iter().copied().collect();
    let (stop, meter, mut told) = (Progress::default(), Meter::new("Generating"), HashSet::new());
    let mut look = async || -> Result<Vec<Job>> {
        let mut jobs = studio.jobs().await?;
        ours.extend(jobs.iter().filter(|job| only.is_none() && job.state.is_active()).map(|job| job.id));
        jobs.retain(|job| ours.contains(&job.id));
        let done = |job: &Job| job.frames as f32 * if job.state.is_active() { job.progress } else { 1.0 };
        meter.show(jobs.iter().map(done).sum::<f32>() / jobs.iter().map(|job| job.frames as f32).sum::<f32>().max(1.0));
        for job in jobs.iter().filter(|job| !job.state.is_active()) {
            if told.insert(job.id) {
                let outcome = job.take.map(|take| take.to_string()).or(job.error.clone()).unwrap_or(job.id.to_string());
                meter.tell(
                    job.state.name(),
                    &format!("shot {}, {outcome} ({} of {})", job.shot, told.len(), jobs.len()),
                );
            }
        }
        Ok(jobs)
    };
    look().await?;
    watching(&stop, studio.work(only, &stop), async || drop(look().await)).await?;
    let jobs = look().await?;
    let failed: Vec<_> = jobs.iter().filter(|job| job.state == JobState::Failed).collect();
    match failed.first() {
        None => Ok(jobs),
        Some(first) => Err(Error::failed(format!(
            "{} of {} failed: {}. Shot {}: {} When that is put right, use `shotlock queue retry` and `shotlock queue run`.",
            failed.len(),
            count(jobs.len(), "job"),
            words::list(failed.iter().map(|job| job.id)),
            first.shot,
            first.error.as_deref().unwrap_or_default(),
        ))),
    }
}

async fn finished(studio: &Studio, jobs: Vec<Job>) -> Result<Reply> {
    let made: HashSet<_> = jobs.iter().filter_map(|job| job.take).collect();
    let mut takes = studio.takes(None).await?;
    takes.retain(|take| made.contains(&take.id));
    let text = match takes.len() {
        0 => "No take was made.".into(),
        made => format!("Made {}: {}.", count(made, "take"), words::list(takes.iter().map(|take| take.id))),
    };
    Ok(Reply::new(json!({ "jobs": jobs, "takes": takes }), text))
}

#[derive(Subcommand)]
pub enum Queue {
    /// Lists the jobs in the order in which they run
    List,
    /// Finishes whatever is unfinished, as after a crash, and takes in what lies in the inbox
    Run {
        /// Goes on working and watching the inbox until Ctrl+C
        #[arg(long)]
        watch: bool,
    },
    /// Stops jobs, or takes them out of the queue
    Cancel(Chosen),
    /// Queues failed or cancelled jobs again
    Retry(Chosen),
    /// Holds jobs back
    Pause(Chosen),
    /// Lets paused jobs go on
    Resume(Chosen),
    /// Puts a waiting job behind another, or else first
    Move {
        job: JobId,
        #[arg(long, value_name = "JOB")]
        after: Option<JobId>,
    },
}

#[derive(Args)]
pub struct Chosen {
    #[arg(required_unless_present = "all")]
    job: Vec<JobId>,
    /// Every job that it makes sense for
    #[arg(long, conflicts_with = "job")]
    all: bool,
}

impl Chosen {
    async fn ids(self, studio: &Studio, states: &[JobState]) -> Result<Vec<JobId>> {
        if !self.all {
            return Ok(self.job);
        }
        Ok(studio.jobs().await?.iter().filter(|job| states.contains(&job.state)).map(|job| job.id).collect())
    }
}

impl Queue {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        use JobState::*;
        let stop = Progress::default();
        match self {
            Self::List => {}
            Self::Run { watch: true } => {
                tell("watching", &format!("the queue and {}. Ctrl+C stops.", studio.inbox_folder().display()));
                watching(&stop, studio.serve(&stop), async || {}).await?;
            }
            Self::Run { watch: false } => {
                let notices = watching(&stop, studio.sweep_inbox(&stop), async || {}).await?;
                notices.iter().for_each(|notice| tell("inbox", notice));
                let jobs = work(studio, None).await?;
                return finished(studio, jobs).await;
            }
            Self::Cancel(chosen) => studio.cancel_jobs(&chosen.ids(studio, &[Queued, Running, Paused]).await?).await?,
            Self::Retry(chosen) => studio.retry_jobs(&chosen.ids(studio, &[Failed]).await?).await?,
            Self::Pause(chosen) => studio.pause_jobs(&chosen.ids(studio, &[Queued, Running]).await?).await?,
            Self::Resume(chosen) => studio.resume_jobs(&chosen.ids(studio, &[Paused]).await?).await?,
            Self::Move { job, after } => studio.move_job(job, after).await?,
        }
        let jobs = studio.jobs().await?;
        let rows = jobs.iter().map(|job| {
            let so_far = (job.state == Running).then(|| format!("{:.0}%", job.progress * 100.0));
            let result = job.error.clone().or(job.take.map(|take| take.to_string())).or(so_far);
            [job.id.to_string(), job.shot.to_string(), job.generator.clone(), job.state.to_string(), cell(result)]
        });
        let text = table(["job", "shot", "generator", "state", "result"], rows, "The queue is empty.");
        Ok(Reply::new(json!({ "jobs": jobs }), text))
    }
}
