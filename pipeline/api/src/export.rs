//! Asking for an export, what stands in its way, and what comes of it.

use serde::{Deserialize, Serialize};
use shotlock_macros::operation;
use shotlock_model::time::Rate;

use crate::*;

/// Exports a cut as a film, a storyboard, captions or a file for an editor. A final export needs a person's pick for
/// every shot and no open error. A draft needs neither.
#[operation(Long -> Vec<ExportReport>, for_agents)]
#[derive(Default)]
pub struct Export {
    /// The preset's name, such as master. Several have commas between them, and each adds its name to the file's.
    pub preset: String,
    /// The file, such as exports/film.mp4, or the folder for a preset that writes one.
    pub output: PathBuf,
    /// It is main where it is left out.
    pub cut: Option<String>,
    /// One way through a story that branches: an ending's name, or choices with commas between them.
    pub path: Option<String>,
    /// Fills missing picks with the suggested or best take, skips the gate and marks the picture DRAFT.
    pub draft: bool,
    /// Also replaces files that Shotlock did not write, or that have changed since.
    #[schemars(skip)]
    pub force: bool,
    /// Lets prompts, notes, file names and who picked each take go out with the film.
    #[schemars(skip)]
    pub with_recipes: bool,
    /// What a timeline for an editor links to. It is the originals where this is left out.
    pub media: Option<EditorMedia>,
}

/// Gives the first version of an export's output, such as `film-v2.mp4`, at which it would replace no film or document.
/// It gives none where the export would replace nothing of a person's.
#[operation(Read -> Option<PathBuf>)]
pub struct FindNextVersion {
    pub export: Export,
}

/// Says what stands between the project and a final export, going by the runs of QC so far.
#[operation(Read -> Gate, for_agents)]
#[derive(Default)]
pub struct GetGate {
    /// The export's presets, with commas between them. Where it is left out, the answer is for every shot and cut.
    pub preset: Option<String>,
    pub cut: Option<String>,
    pub path: Option<String>,
}

#[named("a state of the gate")]
pub enum GateState {
    /// A final export would be refused.
    Closed,
    /// Nothing is known to be wrong, but QC has not run on the film as it now stands.
    Unchecked,
    /// There is no open error, but there are warnings, stale picks or skipped checks.
    Doubtful,
    Open,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    pub state: GateState,
    pub unpicked: Vec<ShotId>,
    pub with_errors: Vec<ShotId>,
    pub with_warnings: Vec<ShotId>,
    pub stale: Vec<ShotId>,
    /// The open findings of the export that was asked about, the worst first.
    pub findings: Vec<Finding>,
    /// The checks that apply and could not run.
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ExportReport {
    pub path: String,
    pub preset: String,
    pub cut: String,
    pub is_film: bool,
    pub width: u32,
    pub height: u32,
    pub fps: Rate,
    pub frames: u32,
    pub seconds: f64,
    pub bytes: u64,
    pub draft: bool,
    /// The picture says DRAFT, which that of an editor's media never does.
    pub marked: bool,
    pub segments_rendered: usize,
    pub segments_reused: usize,
    /// Of a folder: how many files were written, and how many were up to date.
    #[serde(default)]
    pub files: Option<[usize; 2]>,
    /// What was written beside it.
    pub beside: Vec<String>,
    /// Those that made the picks, or what the picks were made from.
    pub models: Vec<Credit>,
    /// Those of the delivered file, and the gate's errors and warnings.
    pub findings: Vec<Finding>,
    /// The checks that did not run.
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<String>,
}

impl ExportReport {
    /// The one that the window shows: the first film that it can play, and else the first of all.
    pub fn foremost(reports: &[Self]) -> Option<&Self> {
        reports.iter().find(|report| report.is_playable()).or(reports.first())
    }

    pub fn is_playable(&self) -> bool {
        self.is_film && ![".gif", ".mov"].iter().any(|ending| self.path.to_lowercase().ends_with(ending))
    }
}
