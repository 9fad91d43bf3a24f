//! What QC advises about takes. People decide.

use serde::{Deserialize, Serialize};

use crate::{
    finding::{Code, Finding},
    id::{MediaId, ShotId, TakeId},
    world::DrivingScores,
};

pub const DEFAULT_ROUNDS: u32 = 3;
pub const MAX_ROUNDS: u32 = 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    /// The takes that are not rejected, with the best first. The list is empty until all have been measured.
    pub takes: Vec<Ranked>,
    /// Whether nothing is left to measure.
    pub is_settled: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ranked {
    pub take: TakeId,
    /// The variant's name, which is empty for a shot that has no variants.
    pub variant: String,
    /// The take's rank, counted from 1.
    pub rank: usize,
    pub reasons: Vec<String>,
    /// The take's own errors and warnings, judged apart from any neighbouring shots.
    pub findings: Vec<Finding>,
    /// The cold viewer's words, where it has watched.
    pub seen: Option<String>,
    /// How the take follows its drive, where a model made it from one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub driving: Option<DrivingScores>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub shot: ShotId,
    /// The variant's name, which is empty for a shot that has no variants.
    pub variant: String,
    pub take: TakeId,
    pub media: MediaId,
    /// The pick that the shot has now.
    pub picked: Option<TakeId>,
    pub reasons: Vec<String>,
}

impl Suggestion {
    pub fn is_change(&self) -> bool {
        self.picked != Some(self.take)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Mended {
    pub rounds: u32,
    pub dollars: f64,
    /// The next round would have cost too much.
    pub is_over_budget: bool,
    pub shots: Vec<MendedShot>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MendedShot {
    pub shot: ShotId,
    /// The best take of the shot's last round.
    pub take: Option<TakeId>,
    pub passes: bool,
    /// What is still wrong.
    pub reasons: Vec<String>,
    pub codes: Vec<Code>,
}

impl Mended {
    pub fn all_pass(&self) -> bool {
        !self.is_over_budget && self.shots.iter().all(|shot| shot.passes)
    }
}
