//! Asking for an export, and what comes of it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    finding::{Finding, Skipped},
    generator::Credit,
    time::Rate,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ExportRequest {
    /// Several have commas between them. Each one's name is then added to the file's.
    pub preset: String,
    pub output: PathBuf,
    pub cut: Option<String>,
    /// One way through a story that branches, as [`crate::story::Walk::way`] reads it.
    #[serde(default)]
    pub path: Option<String>,
    /// Fills missing picks with the best take, skips the gate and marks the picture.
    pub draft: bool,
    /// Also replaces files that Shotlock did not write, or that have changed since.
    #[serde(default)]
    pub force: bool,
    /// Lets prompts, notes, file names and who picked each take go out with the film.
    #[serde(default)]
    pub with_recipes: bool,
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
