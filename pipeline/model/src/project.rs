//! A project's own settings.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, media::Size, time::Rate};

pub const SIDES: RangeInclusive<u32> = 16..=8192;
pub const FRAMES_A_SECOND: RangeInclusive<f64> = 1.0..=240.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub title: String,
    pub size: Size,
    pub rate: Rate,
    pub notes: String,
}

impl Default for Project {
    fn default() -> Self {
        Self { title: String::new(), size: Size::new(1920, 1080), rate: Rate::FILM, notes: String::new() }
    }
}

impl Project {
    pub fn validate(&self) -> Result<()> {
        if [self.size.width, self.size.height].iter().any(|side| !SIDES.contains(side) || side % 2 == 1) {
            let (size, least, most) = (self.size, SIDES.start(), SIDES.end());
            return Err(Error::bad_input(format!("A film cannot be {size}. Use even sides from {least} to {most}.")));
        }
        if !FRAMES_A_SECOND.contains(&self.rate.fps()) {
            let (fps, least, most) = (self.rate.label(), FRAMES_A_SECOND.start(), FRAMES_A_SECOND.end());
            return Err(Error::bad_input(format!("A film cannot run at {fps} frames a second. Use {least} to {most}.")));
        }
        Ok(())
    }
}

/// What is `None` has its default, or the sample's value.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NewProject {
    pub size: Option<Size>,
    pub rate: Option<Rate>,
    pub sample: Option<String>,
}
