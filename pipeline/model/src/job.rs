//! Queued work, and the plans that ask for it.

use serde::{Deserialize, Serialize};

use crate::{
    id::{JobId, ShotId, TakeId},
    names::named_enum,
    recipe::Recipe,
};

/// How many takes a shot gets where nobody says.
pub const DEFAULT_TAKES: u32 = 3;
/// The most takes of one shot in one batch.
pub const MAX_TAKES: u32 = 100;

named_enum! {
    JobState as "a job's state" {
        Queued = "queued",
        Running = "running",
        Paused = "paused",
        Uncertain = "uncertain",
        Done = "done",
        Failed = "failed",
        Cancelled = "cancelled",
    }
}

impl JobState {
    /// Whether it will finish without a person's help.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: JobId,
    /// Jobs that were queued together share this number.
    pub batch: i64,
    pub shot: ShotId,
    pub generator: String,
    pub state: JobState,
    /// From 0 to 1.
    pub progress: f32,
    pub frames: u32,
    pub error: Option<String>,
    pub take: Option<TakeId>,
    /// Milliseconds since 1970.
    pub started_ms: Option<i64>,
    pub finished_ms: Option<i64>,
}

/// Which shots get new takes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wanted {
    #[default]
    All,
    /// Shots that have no fresh take, and none on the way.
    Stale,
    /// Flagged shots. The new takes are children of the flagged one, and the flags are cleared.
    Flagged,
    /// As `Flagged`, whether or not the shot has a flag.
    Rerun,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GenerateRequest {
    pub wanted: Wanted,
    /// Narrows it to these shots, unless it is empty.
    pub shots: Vec<String>,
    pub takes: Option<u32>,
    /// Where it is `None`, the parent take's generator or else the default.
    pub generator: Option<String>,
    /// Faults to put right, besides those that the last QC found in the parent takes.
    pub faults: Vec<(ShotId, crate::finding::Code)>,
    /// Plans it and queues nothing.
    pub dry_run: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlannedJob {
    /// `None` in a dry run.
    pub id: Option<JobId>,
    pub shot: ShotId,
    pub parent: Option<TakeId>,
    pub recipe: Recipe,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub jobs: Vec<PlannedJob>,
    pub dollars: f64,
    pub warnings: Vec<String>,
}
