//! Checking the picks, and acting on what is found.

use shotlock_macros::operation;

use crate::*;

/// Checks the picks and the cut for technical faults, continuity and clarity. Only what has changed is measured again.
/// Takes that are merely suggested are not checked here: rank_takes judges those.
#[operation(Long -> QcReport, for_agents)]
#[derive(Default)]
pub struct RunQc {
    /// The platform whose limits apply. It is master where it is left out.
    pub preset: Option<String>,
    /// All three where it is empty.
    #[serde(default)]
    pub passes: Vec<Pass>,
    /// Flags the shots that have an error or a warning that is not waived.
    pub flag: bool,
    /// The cut whose picks, frames, titles and captions are checked. It is main where it is left out.
    pub cut: Option<String>,
    /// Also writes this run, with its evidence, as one HTML file.
    #[schemars(skip)]
    pub report: Option<PathBuf>,
    #[schemars(skip)]
    pub force: bool,
}

/// Gives what the runs of QC have found, without what they said of picks and frames that have changed since.
#[operation(Read -> QcReport, for_agents)]
#[derive(Default)]
pub struct GetFindings {
    /// Narrows it to this shot.
    pub shot: Option<String>,
}

/// Shows the frame that a finding is about, with its region marked, beside the reference that it was held against.
#[operation(Read -> ContactSheet, for_agents)]
pub struct ViewFinding {
    pub finding: String,
}

/// Writes what the runs of QC have found as one HTML file.
#[operation(Long -> Written)]
pub struct WriteQcReport {
    pub output: PathBuf,
}

/// Accepts a finding or, with no reason, withdraws its waiver. Only a person can waive an error or a
/// technical finding.
#[operation(Edit -> Commit, for_agents)]
pub struct Waive {
    pub finding: String,
    /// Why it is acceptable, which others will read.
    pub reason: Option<String>,
}

/// Applies one of a finding's remedies. A re-run is only queued, and only where it is free.
#[operation(Long -> Remedied, for_agents)]
pub struct ApplyRemedy {
    pub finding: String,
    /// The first that the finding offers, where it is left out.
    pub remedy: Option<Remedy>,
    /// Runs QC again afterwards, as it last ran.
    pub recheck: bool,
}

/// Checks each of a shot's takes that is not rejected, and ranks them with the reasons.
#[operation(Long -> Ranking, for_agents)]
pub struct RankTakes {
    pub shot: String,
    /// Also has the cold viewer say what it sees in each, which is slow.
    pub with_viewer: bool,
}

/// Ranks a shot's takes from what has been measured, and has the rest measured next in the background.
#[operation(Read -> Ranking)]
pub struct GetRanking {
    pub shot: String,
}

/// Finds the takes that fit together best as a film, one for each shot. It changes nothing.
#[operation(Long -> Vec<Suggestion>, for_agents)]
pub struct FindBestPicks;

/// Checks any clips or stills, taken as a sequence in this order.
#[operation(Long -> CheckReport)]
#[derive(Default)]
pub struct CheckFiles {
    pub files: Vec<PathBuf>,
    pub preset: Option<String>,
    /// Where it is empty: technical, with continuity if there are references and clarity if there are words.
    pub passes: Vec<Pass>,
    pub references: Vec<PathBuf>,
    /// What the files are meant to show, as a shot's sentence.
    pub says: Option<String>,
    pub strictness: Strictness,
}
