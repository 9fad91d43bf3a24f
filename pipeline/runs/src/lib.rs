//! Reads training runs, and drafts an explainer's shots from them. Everything here blocks.

mod naming;
mod read;
mod script;
mod study;

use std::path::PathBuf;

use shotlock_model::{
    explain::{Ending, Origin, Video},
    media::Region,
};

pub use self::{
    read::{Signals, read, signals},
    script::{Beat, Picture, Script},
    study::{Method, Study},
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
    pub task: Option<String>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    pub name: String,
    pub files: Vec<PathBuf>,
    /// Steps and values, by step. What is not a finite number is left out.
    pub points: Vec<[f64; 2]>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tally {
    pub is_evaluation: bool,
    pub count: usize,
    pub of: usize,
    pub files: Vec<PathBuf>,
}

/// A row of a table of episodes, or a video that is in none.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Episode {
    pub file: PathBuf,
    /// Which of its method's runs it is of.
    pub run: usize,
    pub is_in_table: bool,
    /// Its ending is a person's, and not the log's.
    pub is_marked: bool,
    /// The shots for which a person has chosen it.
    pub chosen_for: Vec<String>,
    pub method: Option<String>,
    pub seed: Option<String>,
    /// How far training had come, as a number and in words.
    pub checkpoint: Option<(f64, String)>,
    /// Trials with the same one start alike.
    pub trial: Option<String>,
    pub ending: Option<Ending>,
    pub condition: Option<String>,
    pub held_out: Option<bool>,
    pub origin: Option<Origin>,
    pub stage: Option<String>,
    pub video: Option<Video>,
    /// Other views of it, with their names.
    pub senses: Vec<(String, Video)>,
    pub signals: Option<PathBuf>,
    /// Where its object is in its first frame.
    pub focus: Option<Region>,
}

impl Series {
    fn new(name: impl Into<String>, file: &std::path::Path) -> Self {
        Self { name: name.into(), files: vec![file.into()], points: Vec::new() }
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
