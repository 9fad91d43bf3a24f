//! Reads training runs, and drafts an explainer's shots from them. Everything here blocks.

mod naming;
mod read;
mod resuming;
mod script;
mod slides;
mod statistics;
mod study;
mod unit;

use std::{collections::BTreeMap, path::PathBuf};

use shotlock_model::{
    media::Region,
    rollout::{Ending, Origin},
};
use shotlock_timeline::explain::Video;

pub use self::{
    read::{Signals, read, signals},
    script::{Beat, Picture, Script},
    slides::own_figure,
    study::{Method, Study},
    unit::Unit,
};

/// What one file or folder holds.
#[derive(Debug, Clone, Default)]
pub struct Run {
    pub path: PathBuf,
    pub series: Vec<Series>,
    pub episodes: Vec<Episode>,
    /// What an evaluation or the end of training says of success, where no table does.
    pub tallies: Vec<Tally>,
    pub environment: Option<String>,
    /// The distinct tasks that the run's episodes were given.
    pub tasks: Vec<String>,
    pub tracked: Option<Tracked>,
    pub warnings: Vec<String>,
}

/// What MLflow or W&B has kept about a run, whose folder is named by an id.
#[derive(Debug, Clone, Default)]
pub struct Tracked {
    pub name: String,
    pub settings: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    pub name: String,
    pub files: Vec<PathBuf>,
    /// Pairs of a step and a value, sorted by step. Values that are not finite numbers are left out.
    pub points: Vec<[f64; 2]>,
    pub unit: Unit,
    /// The steps at which a later file takes over.
    pub resumed_at: Vec<f64>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tally {
    pub is_evaluation: bool,
    pub count: usize,
    pub of: usize,
    pub files: Vec<PathBuf>,
}

/// A row of a table of episodes, or a video that no table lists.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Episode {
    pub file: PathBuf,
    /// The index of the episode's run among its method's runs.
    pub run: usize,
    pub is_in_table: bool,
    /// Whether a person marked the episode's ending, which then does not come from the log.
    pub is_marked: bool,
    /// The shots for which a person has chosen this episode.
    pub chosen_for: Vec<String>,
    pub method: Option<String>,
    pub seed: Option<String>,
    /// How far training had come, as a number and in words.
    pub checkpoint: Option<(f64, String)>,
    /// Episodes with the same trial label start alike.
    pub trial: Option<String>,
    pub ending: Option<Ending>,
    pub condition: Option<String>,
    pub held_out: Option<bool>,
    pub origin: Option<Origin>,
    pub stage: Option<String>,
    pub video: Option<Video>,
    /// Other views of the episode, with their names.
    pub senses: Vec<(String, Video)>,
    pub signals: Option<PathBuf>,
    /// Where the episode's object is in the first frame.
    pub focus: Option<Region>,
}

impl Series {
    fn new(name: impl Into<String>, file: &std::path::Path) -> Self {
        Self {
            name: name.into(),
            files: vec![file.into()],
            points: Vec::new(),
            unit: Unit::Unstated,
            resumed_at: Vec::new(),
        }
    }

    fn start(&self) -> f64 {
        self.points.first().map_or(f64::MAX, |first| first[0])
    }

    fn end(&self) -> f64 {
        self.points.last().map_or(f64::MIN, |last| last[0])
    }

    /// The mean number of steps from one point to the next.
    fn interval(&self) -> f64 {
        if self.points.len() < 2 { 0.0 } else { (self.end() - self.start()) / (self.points.len() - 1) as f64 }
    }

    /// A step that goes back is a restart, and replaces what was logged from there on, as in TensorBoard.
    fn log(&mut self, step: f64, value: f64) {
        if self.points.last().is_some_and(|last| last[0] > step) {
            self.points.truncate(self.points.partition_point(|point| point[0] < step));
        }
        if step.is_finite() && value.is_finite() {
            self.points.push([step, value]);
        }
    }
}
