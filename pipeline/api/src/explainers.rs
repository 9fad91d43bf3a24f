//! Explainers: their runs, a person's own slides, and a person's own voice.

use serde::{Deserialize, Serialize};
use shotlock_macros::operation;

use crate::*;

/// Drafts an explainer from training runs, or brings it up to date with them. What a person has changed stays, and so
/// does what is left out here.
#[operation(Long -> Explained)]
#[derive(Default)]
pub struct Explain {
    pub sources: Option<Vec<RunSource>>,
    /// The task card's fields, which are free text.
    pub fields: Vec<(String, String)>,
    pub anonymous: Option<bool>,
}

/// Gives the project's explainer, if it has one.
#[operation(Read -> Option<Explainer>)]
pub struct GetExplainer;

/// Says how a rollout ended or, with no ending, goes back to what its log says. The next draft counts it.
#[operation(Edit -> Commit)]
pub struct MarkRollout {
    pub take: TakeId,
    pub ending: Option<Ending>,
}

/// Adds a slide as a new shot, or changes one. A deck gives a slide for each of its pages.
#[operation(Long -> Vec<OwnSlide>)]
#[derive(Default)]
pub struct SetSlide {
    /// The shot of the slide to change.
    pub shot: Option<String>,
    /// The kind of a new slide.
    pub kind: SlideKind,
    pub files: Vec<PathBuf>,
    /// The fields of its kind, and also `line`, `length`, `scene`, `after` and `pages`.
    pub fields: Vec<(String, String)>,
}

/// Gives a picture of the slide as it would be, as a data URL, and changes nothing.
#[operation(Read -> String)]
pub struct PreviewSlide {
    pub slide: SetSlide,
}

/// Writes a plot, a table or an equation for a paper. With no shot, it writes the learning curves.
#[operation(Long -> Written)]
pub struct WriteSvg {
    pub shot: Option<String>,
    pub output: PathBuf,
    pub force: bool,
}

/// Has a recording speak the line of one item or, with no id, all the lines that are found in it.
#[operation(Long -> Narrated)]
pub struct Narrate {
    pub cut: String,
    pub id: Option<String>,
    pub file: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Narrated {
    pub lines: Vec<NarratedLine>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NarratedLine {
    pub id: String,
    /// When it starts and ends in the recording.
    pub seconds: [f64; 2],
    pub line: String,
}

/// Starts to record the system's microphone, and drops a recording that is under way.
#[operation(Read -> ())]
pub struct StartRecording;

/// Gives the recording's length in seconds and its latest peak, where one is under way.
#[operation(Read -> Option<(f64, f32)>)]
pub struct GetRecordingLevel;

/// Stops the recording, and gives its file where it is kept.
#[operation(Read -> Option<PathBuf>)]
pub struct StopRecording {
    pub keep: bool,
}
