//! What QC finds.

use serde::{Deserialize, Serialize};
use shotlock_macros::named;

use crate::{
    camera::Move,
    id::{MediaId, ShotId, TakeId},
    media::{Region, Size},
    time::Rate,
    world::DrivingScores,
};

#[named("a pass")]
pub enum Pass {
    Technical,
    Continuity,
    Clarity,
}

/// Severities are ordered with the worst first.
#[named("a severity")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[named("a finding's code")]
pub enum Code {
    Size,
    Aspect,
    FrameRate,
    VariableRate,
    Duration,
    FileSize,
    Codec,
    Colour,
    Damaged,
    Black,
    Freeze,
    RepeatedFrames,
    Flicker,
    Flash,
    JumpCut,
    Bars,
    CutFace,
    Soft,
    Loudness,
    TruePeak,
    Clipping,
    Silence,
    SoundLength,
    Identity,
    Prop,
    Drift,
    Morph,
    Style,
    Look,
    Lighting,
    Direction,
    State,
    DeadEnd,
    Unreachable,
    Anatomy,
    GarbledText,
    Unclear,
    Action,
    Speech,
    Camera,
    Pacing,
    CaptionSpeed,
    TextContrast,
    SafeArea,
    Story,
    Placeholder,
    Fact,
    Controls,
    Revisit,
    Collapse,
}

impl Code {
    pub fn pass(self) -> Pass {
        match self {
            Self::Identity
            | Self::Prop
            | Self::Drift
            | Self::Morph
            | Self::Style
            | Self::Anatomy
            | Self::GarbledText
            | Self::Look
            | Self::Lighting
            | Self::Direction
            | Self::State
            | Self::DeadEnd
            | Self::Revisit
            | Self::Collapse
            | Self::Unreachable => Pass::Continuity,
            Self::Unclear
            | Self::Action
            | Self::Speech
            | Self::Camera
            | Self::Pacing
            | Self::CaptionSpeed
            | Self::TextContrast
            | Self::SafeArea
            | Self::Story
            | Self::Placeholder
            | Self::Controls
            | Self::Fact => Pass::Clarity,
            _ => Pass::Technical,
        }
    }

    /// Whether a model's opinion decides this check, so that the fault cannot be found where that model has not run.
    pub fn needs_a_model(self) -> bool {
        use Code::*;
        matches!(self, Identity | Prop | Drift | Morph | Style | Anatomy | GarbledText | Unclear | Action | Speech)
    }

    /// Whether this check judges only the takes that a model made from a drive.
    pub fn needs_a_drive(self) -> bool {
        matches!(self, Self::Controls | Self::Revisit | Self::Collapse)
    }

    /// What a re-run adds to its prompt. `None` where no new take would help.
    pub fn correction(self) -> Option<&'static str> {
        Some(match self {
            Self::Damaged | Self::Duration | Self::Controls | Self::Revisit | Self::Collapse => "",
            Self::Black => "The picture stays visible throughout",
            Self::Freeze | Self::RepeatedFrames => "Smooth, continuous motion throughout",
            Self::Flicker | Self::Flash => "Steady light and exposure",
            Self::JumpCut => "One continuous shot",
            Self::Bars => "The picture fills the frame",
            Self::Soft => "Sharp focus and fine detail",
            Self::Clipping | Self::Silence => "Clean, continuous sound",
            Self::Identity | Self::Prop => "The cast exactly as in the reference stills",
            Self::Drift => "The subject keeps its shape and details throughout",
            Self::Morph => "Nothing melts, multiplies, appears or changes colour",
            Self::Style => "The same medium and style as the reference stills",
            Self::Anatomy => "Natural hands and limbs",
            Self::GarbledText => "No writing in the picture, but for what is asked for",
            Self::Action => "The action happens on screen, from its start to its end",
            Self::Speech => "The line is spoken clearly, word for word",
            Self::Look | Self::Lighting => "The same light and colours as the reference stills",
            Self::Direction => "The subject keeps the screen direction of the shot before",
            Self::State => "The cast and the place exactly in the state that is described",
            Self::Unclear => "The subject and its action are large and clear in the frame",
            Self::Camera => "The camera moves exactly as described",
            _ => return None,
        })
    }
}

/// What can be applied to a finding, besides a waiver.
#[named("a remedy")]
pub enum Remedy {
    Trim,
    MatchColour,
    Rerun,
    Fill,
    Fit,
    Blur,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Remedied {
    pub remedy: Remedy,
    pub message: String,
    /// The jobs that were queued, where the remedy was a re-run.
    pub jobs: Vec<crate::id::JobId>,
}

/// What a model's opinion rests on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub frame: u32,
    /// The part of the frame that matched the sheet best, or that changes.
    pub region: Option<Region>,
    /// The still that the frame is most like.
    pub reference: Option<MediaId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The id comes from the code, subject, frames and limit, so a waiver survives a re-check but not a new pick.
    pub id: String,
    pub pass: Pass,
    pub code: Code,
    pub severity: Severity,
    pub shot: Option<ShotId>,
    pub take: Option<TakeId>,
    /// The range of frames in the take, counted from 0. The end is exclusive.
    pub frames: [u32; 2],
    pub measured: Option<f64>,
    pub limit: Option<f64>,
    pub message: String,
    pub remedy: String,
    /// The remedies that can be applied, with the best first.
    pub remedies: Vec<Remedy>,
    pub evidence: Option<Evidence>,
    /// The reason that a person gave for waiving the finding.
    pub waived: Option<String>,
}

impl Finding {
    /// The frame of the take that shows the finding.
    pub fn frame(&self) -> u32 {
        self.evidence.as_ref().map_or(self.frames[0], |evidence| evidence.frame)
    }

    pub fn is_held_against_the_look(&self) -> bool {
        matches!(self.code, Code::Style | Code::Look | Code::Lighting)
    }

    /// The message without the shot's name, for places where the shot is already clear.
    pub fn reason(&self) -> String {
        let named = self.shot.as_ref().map(|shot| format!("Shot {shot} ")).unwrap_or_default();
        let rest = self.message.strip_prefix(&named).unwrap_or(&self.message);
        let after_variant = rest.strip_prefix('(').and_then(|rest| Some(rest.split_once(") ")?.1));
        let mut reason = after_variant.unwrap_or(rest).trim_end_matches('.').to_owned();
        reason.get_mut(..1).map(str::make_ascii_uppercase);
        reason
    }

    /// Whether this finding stops a final export.
    pub fn is_open_error(&self) -> bool {
        self.severity == Severity::Error && self.waived.is_none()
    }

    /// Whether a person should look at this finding.
    pub fn needs_attention(&self) -> bool {
        self.severity != Severity::Note && self.waived.is_none()
    }
}

/// A check that could not run. It never counts as passed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    pub check: String,
    pub reason: String,
    /// The shots that the check left out. The list is empty where the check concerns no shot more than another.
    pub shots: Vec<ShotId>,
    /// This is `false` where the check had nothing to judge, as with the camera of a shot that asks for no move.
    #[serde(default)]
    pub applies: bool,
}

impl Skipped {
    /// The part of `identity` that has models of its own.
    pub const FACES: &str = "faces";

    /// A check that applies to the whole film.
    pub fn new(check: impl ToString, reason: impl Into<String>) -> Self {
        Self { check: check.to_string(), reason: reason.into(), shots: Vec::new(), applies: true }
    }

    /// The pass that was skipped, or that the skipped check belongs to.
    pub fn pass(&self) -> Option<Pass> {
        let of_a_part = (self.check == Self::FACES).then_some(Pass::Continuity);
        self.check.parse().or_else(|_| self.check.parse().map(Code::pass)).ok().or(of_a_part)
    }

    pub fn concerns(&self, shot: &ShotId) -> bool {
        self.shots.is_empty() || self.shots.contains(shot)
    }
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
    /// A summary of each pick that could be read.
    pub summaries: Vec<Summary>,
    /// The cold viewer's account of the whole cut.
    pub retelling: Option<String>,
}

/// What was measured and seen of a pick, as far as the film shows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub shot: ShotId,
    pub take: TakeId,
    /// The range of the take's frames that the film uses.
    pub frames: [u32; 2],
    pub seconds: f64,
    /// The samples of colour, brightness and loudness are evenly spaced in time. Brightness is in percent, and loudness
    /// in momentary LUFS.
    pub colours: Vec<[u8; 3]>,
    pub brightness: Vec<i8>,
    pub loudness: Vec<i8>,
    /// The cold viewer's words, and how near they are to the shot's.
    pub seen: Option<String>,
    pub clarity: Option<f64>,
    /// The source from which the pick's frames are fetched.
    #[serde(default)]
    pub source: Option<TakeSource>,
    /// Where the pick shows each character and prop that its shot names.
    #[serde(default)]
    pub cast: Vec<CastAppearance>,
    /// How far the pick's style lies from the references or the other shots, where 1 is the limit.
    #[serde(default)]
    pub style_distance: Option<f64>,
    /// The words that are spoken in the pick, where its shot has a line.
    #[serde(default)]
    pub heard: Option<String>,
    /// How the pick follows its drive, where a model made it from one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub driving: Option<DrivingScores>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TakeSource {
    pub media: MediaId,
    pub size: Size,
    pub rate: Rate,
}

/// The part of a take that is most like a cast sheet.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CastAppearance {
    pub name: String,
    /// The sheet's stills, by which a finding's evidence names the sheet.
    pub stills: Vec<MediaId>,
    pub frame: u32,
    pub region: Region,
    pub likeness: f64,
    /// This is false where the framing hides the character or prop, so that the region may show anything.
    pub is_recognisable: bool,
}

/// QC of files outside a project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckReport {
    pub files: Vec<CheckedFile>,
    /// The findings about the files taken together, which are no single file's fault.
    pub findings: Vec<Finding>,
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
    /// The cold viewer's words.
    pub seen: Option<String>,
    /// The words that are spoken in the file, where the file was described with a line.
    pub heard: Option<String>,
    pub findings: Vec<Finding>,
}

/// The measurements that `check` prints. A field is `None` where it was not measured.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Headline {
    pub lufs: Option<f64>,
    pub true_peak_db: Option<f64>,
    pub identity: Option<f64>,
    pub style: Option<f64>,
    pub morph: Option<f64>,
    pub clarity: Option<f64>,
    #[serde(rename = "move")]
    pub camera_move: Option<Move>,
}
