//! A platform preset: how a film is encoded, and the limits that QC holds it to.

use serde::{Deserialize, Serialize};

use crate::{media::Size, time::Rate};

pub const DEFAULT_PRESET: &str = "master";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    /// The file's name, without `.toml`.
    #[serde(default)]
    pub name: String,
    pub title: String,
    /// Where its figures come from, and when they were read.
    #[serde(default)]
    pub source: String,
    /// The project's own where it is `None`.
    pub size: Option<Size>,
    /// The rates that the platform takes. Any, where it is empty.
    #[serde(default)]
    pub rates: Vec<Rate>,
    /// `None` where films can be checked against the preset, but not exported with it.
    pub encoder: Option<Encoder>,
    #[serde(default)]
    pub limits: crate::limits::Limits,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "codec", rename_all = "lowercase", deny_unknown_fields)]
pub enum Encoder {
    /// x264, with its `crf` and the name of its speed preset.
    H264 { crf: u8, speed: String },
    /// rav1e, with its quantizer (0 to 255) and speed (0 to 10).
    Av1 { quantizer: u8, speed: u8 },
}
