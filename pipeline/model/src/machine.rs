//! This user's settings and this machine's set-up.

use std::{collections::BTreeMap, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `settings.toml` in the user's settings folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// The `ffmpeg` program or its folder, where it is not in a usual place.
    pub ffmpeg: Option<PathBuf>,
    /// Who the history says made a change. The login name where it is `None`.
    pub name: Option<String>,
    /// The model store, where it is not in the user's cache.
    pub models: Option<PathBuf>,
    /// Whether missing models are fetched on first use. `None` until the user has been asked.
    pub fetch_models: Option<bool>,
    /// The address and model of an OpenAI-compatible endpoint that takes the local cold viewer's place.
    pub viewer_url: Option<String>,
    pub viewer_model: Option<String>,
    /// The address and model of an OpenAI-compatible endpoint that compares takes with the cast, the look and the
    /// shots' words.
    pub judge_url: Option<String>,
    pub judge_model: Option<String>,
    /// The address and model of an OpenAI-compatible endpoint that drafts shots from a brief.
    pub writer_url: Option<String>,
    pub writer_model: Option<String>,
    /// A folder that Shotlock shares with the cluster's nodes, for use where the project's folder is not shared.
    pub slurm_folder: Option<PathBuf>,
    /// Further options for `sbatch`, such as `--partition=gpu`.
    pub slurm_options: Option<String>,
    /// The keys that replace an action's usual ones, by the action's name.
    pub keys: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Models {
    pub folder: PathBuf,
    /// As [`Settings::fetch_models`].
    pub consent: Option<bool>,
    pub models: Vec<ModelCard>,
}

/// A model, or the library that runs the models.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelCard {
    pub name: String,
    pub purpose: String,
    pub source: String,
    pub licence: String,
    pub bytes: u64,
    pub present: bool,
    /// An optional model is fetched by the generator that needs it, and not by QC.
    pub optional: bool,
}

impl Models {
    pub fn missing_bytes(&self) -> u64 {
        self.models.iter().filter(|model| !model.present && !model.optional).map(|model| model.bytes).sum()
    }
}

/// A project that this user has had open.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recent {
    pub root: PathBuf,
    pub title: String,
    pub shots: usize,
    /// The time in milliseconds since 1970.
    pub opened_ms: i64,
    /// The name of the project's picture, which is kept with the user's settings.
    pub thumbnail: Option<String>,
    /// Whether the project's folder has been moved or deleted.
    #[serde(default)]
    pub missing: bool,
}

/// A program that Shotlock runs but does not bring along.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Program {
    Ffmpeg,
    Espeak,
}

impl Program {
    pub const ALL: [Self; 2] = [Self::Ffmpeg, Self::Espeak];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ffmpeg => "FFmpeg",
            Self::Espeak => "eSpeak NG",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MissingProgram {
    pub program: Program,
    /// The name of this machine's package manager, where it has one that can install the program.
    pub installer: Option<String>,
    /// A web page that has the download, and what to do with that.
    pub page: String,
    pub by_hand: String,
}

/// One thing that `doctor` looked at.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub check: String,
    pub ok: bool,
    /// What was found, or what to do about it.
    pub detail: String,
}

impl Diagnosis {
    pub fn of(check: &str, found: crate::Result<String>) -> Self {
        Self { check: check.into(), ok: found.is_ok(), detail: found.unwrap_or_else(|error| error.message) }
    }
}

/// Something that `verify` found wrong in a project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Damage {
    pub path: String,
    pub message: String,
}
