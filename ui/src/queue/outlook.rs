//! How far the unfinished batches have come, and how long they have to go.

use std::collections::HashSet;

use shotlock_model::{
    job::{Job, JobState},
    words::count,
};

use super::UNFINISHED;

/// The pace comes from this many of the latest jobs, since the machine's load changes.
const PACE_JOBS: usize = 8;
/// Before this much of a first job is done, its pace is mostly start-up.
const LEAST_PROGRESS: f32 = 0.1;

#[derive(PartialEq)]
pub struct Outlook {
    done: usize,
    total: usize,
    pub fraction: f32,
    paused: bool,
    seconds_left: Option<f64>,
}

impl Outlook {
    /// `None` where no job is unfinished.
    pub fn of(jobs: &[Job], now_ms: f64) -> Option<Self> {
        let batches: HashSet<_> =
            jobs.iter().filter(|job| UNFINISHED.contains(&job.state)).map(|job| job.batch).collect();
        let counts =
            |job: &&Job| batches.contains(&job.batch) && !matches!(job.state, JobState::Cancelled | JobState::Failed);
        let counted: Vec<_> = jobs.iter().filter(counts).collect();
        let all_frames: f64 = counted.iter().map(|job| f64::from(job.frames)).sum();
        let active = counted.iter().filter(|job| job.state.is_active());
        let frames_left: f64 = active.clone().map(|job| f64::from(job.frames) - frames_made(job)).sum();
        (!counted.is_empty()).then(|| Self {
            done: counted.iter().filter(|job| job.state == JobState::Done).count(),
            total: counted.len(),
            fraction: (counted.iter().map(|job| frames_made(job)).sum::<f64>() / all_frames.max(1.0)) as f32,
            paused: active.count() == 0,
            seconds_left: seconds_a_frame(jobs, now_ms).map(|pace| pace * frames_left),
        })
    }

    pub fn made(&self) -> String {
        format!("{} of {}", self.done, count(self.total, "take"))
    }

    pub fn time_left(&self) -> String {
        match self.seconds_left {
            _ if self.paused => "Paused".into(),
            None => "Starting".into(),
            Some(seconds @ ..55.0) => format!("About {} s left", (seconds / 5.0).ceil().max(1.0) * 5.0),
            Some(seconds @ ..5400.0) => format!("About {} min left", (seconds / 60.0).round()),
            Some(seconds) => format!("About {} h left", (seconds / 3600.0).round()),
        }
    }
}

fn frames_made(job: &Job) -> f64 {
    match job.state {
        JobState::Done => job.frames.into(),
        JobState::Running => f64::from(job.frames) * f64::from(job.progress),
        _ => 0.0,
    }
}

fn seconds_a_frame(jobs: &[Job], now_ms: f64) -> Option<f64> {
    let timed = |job: &Job| {
        let end_ms = match job.state {
            JobState::Done => job.finished_ms? as f64,
            JobState::Running if job.progress >= LEAST_PROGRESS => now_ms,
            _ => return None,
        };
        Some(((end_ms - job.started_ms? as f64) / 1000.0, frames_made(job)))
    };
    let (seconds, frames) =
        jobs.iter().rev().filter_map(timed).take(PACE_JOBS).reduce(|a, b| (a.0 + b.0, a.1 + b.1))?;
    Some(seconds / frames.max(1.0))
}
