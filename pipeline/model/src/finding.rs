//! What QC finds.

use serde::{Deserialize, Serialize};

use crate::{
    camera::Move,
    id::{ShotId, TakeId},
    names::named_enum,
    time::Rate,
};

named_enum! {
    Pass as "a pass" { Technical = "technical", Continuity = "continuity", Clarity = "clarity" }
}

named_enum! {
    /// The worst comes first.
    Severity as "a severity" { Error = "error", Warning = "warning", Note = "note" }
}

named_enum! {
    Code as "a finding's code" {
        Size = "size",
        Aspect = "aspect",
        FrameRate = "frame-rate",
        VariableRate = "variable-rate",
        Duration = "duration",
        FileSize = "file-size",
        Codec = "codec",
        Colour = "colour",
        Damaged = "damaged",
        Black = "black",
        Freeze = "freeze",
        RepeatedFrames = "repeated-frames",
        Flicker = "flicker",
        Flash = "flash",
        JumpCut = "jump-cut",
        Bars = "bars",
        Soft = "soft",
        Loudness = "loudness",
        TruePeak = "true-peak",
        Clipping = "clipping",
        Silence = "silence",
        SoundLength = "sound-length",
        Look = "look",
        Lighting = "lighting",
        Camera = "camera",
        Pacing = "pacing",
    }
}

impl Code {
    pub fn pass(self) -> Pass {
        match self {
            Self::Look | Self::Lighting => Pass::Continuity,
            Self::Camera | Self::Pacing => Pass::Clarity,
            _ => Pass::Technical,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Comes from the code, subject, frames and limit, so a waiver survives a re-check but not a new pick.
    pub id: String,
    pub pass: Pass,
    pub code: Code,
    pub severity: Severity,
    pub shot: Option<ShotId>,
    pub take: Option<TakeId>,
    /// The take's own frames, from 0 and without the end.
    pub frames: [u32; 2],
    pub measured: Option<f64>,
    pub limit: Option<f64>,
    pub message: String,
    pub remedy: String,
    /// The reason for which a person accepted it.
    pub waived: Option<String>,
}

impl Finding {
    /// Whether it stops a final export.
    pub fn is_open_error(&self) -> bool {
        self.severity == Severity::Error && self.waived.is_none()
    }

    /// Whether a person should look at it.
    pub fn needs_attention(&self) -> bool {
        self.severity != Severity::Note && self.waived.is_none()
    }
}

/// A check that could not run. It never counts as passed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    pub check: String,
    pub reason: String,
    /// The shots that it left out. Empty where it concerns no shot more than another.
    pub shots: Vec<ShotId>,
}

impl Skipped {
    /// The pass that it names or belongs to.
    pub fn pass(&self) -> Option<Pass> {
        self.check.parse().or_else(|_| self.check.parse().map(Code::pass)).ok()
    }

    pub fn concerns(&self, shot: &ShotId) -> bool {
        self.shots.is_empty() || self.shots.contains(shot)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct QcRequest {
    /// `master` where it is `None`.
    pub preset: Option<String>,
    /// All three where it is empty.
    pub passes: Vec<Pass>,
    /// Flags the shots that have an error or a warning that is not waived.
    pub flag: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct QcReport {
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    /// The takes that were looked at.
    pub checked: Vec<TakeId>,
    pub passes: Vec<Pass>,
    /// The platform whose limits applied. `None` before the first run.
    pub preset: Option<String>,
    pub flagged: Vec<ShotId>,
}

/// QC of files outside a project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckReport {
    pub files: Vec<CheckedFile>,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckedFile {
    pub path: String,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub frames: Option<u32>,
    pub fps: Option<Rate>,
    pub seconds: Option<f64>,
    pub measures: Headline,
    pub findings: Vec<Finding>,
}

/// The measurements that `check` prints. What is `None` was not measured.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Headline {
    pub lufs: Option<f64>,
    pub true_peak_db: Option<f64>,
    pub identity: Option<f64>,
    pub clarity: Option<f64>,
    #[serde(rename = "move")]
    pub camera_move: Option<Move>,
}
