//! A cut, and what comes of exporting it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    generator::Credit,
    id::{MediaId, ShotId, TakeId},
    media::{MediaInfo, Size},
    time::Rate,
};

/// The cut that follows the shot list and the picks.
pub const MAIN_CUT: &str = "main";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cut {
    pub size: Size,
    pub rate: Rate,
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub shot: ShotId,
    /// `None` where the shot has nothing to show yet.
    pub source: Option<Source>,
    /// Its length in the film. A longer take is trimmed, and a shorter one holds its last frame.
    pub frames: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub take: TakeId,
    pub media: MediaId,
    pub info: MediaInfo,
    /// Where the item starts in the take, counted at the cut's rate.
    pub first_frame: u32,
    /// `false` where the take only stands in for a missing pick.
    pub picked: bool,
    pub stale: bool,
}

impl Cut {
    pub fn frames(&self) -> u32 {
        self.items.iter().fold(0, |sum, item| sum.saturating_add(item.frames))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ExportRequest {
    pub preset: String,
    pub output: PathBuf,
    pub cut: Option<String>,
    /// Fills missing picks with the best take, skips the gate and marks the picture.
    pub draft: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ExportReport {
    pub path: String,
    pub preset: String,
    pub width: u32,
    pub height: u32,
    pub fps: Rate,
    pub frames: u32,
    pub seconds: f64,
    pub bytes: u64,
    pub draft: bool,
    pub segments_rendered: usize,
    pub segments_reused: usize,
    /// Those that made the picks, or what the picks were made from.
    pub models: Vec<Credit>,
    pub warnings: Vec<String>,
}
