//! This user's settings and this machine's set-up.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

/// `settings.toml` in the user's settings folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The `ffmpeg` program or its folder, where it is not in a usual place.
    pub ffmpeg: Option<PathBuf>,
    /// Who the history says made a change. The login name where it is `None`.
    pub name: Option<String>,
    /// The keys that replace an action's usual ones, by the action's name.
    pub keys: BTreeMap<String, Vec<String>>,
}

/// A project that this user has had open.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recent {
    pub root: PathBuf,
    pub title: String,
    pub shots: usize,
    /// Milliseconds since 1970.
    pub opened_ms: i64,
    /// The name of its picture, which is kept with the user's settings.
    pub thumbnail: Option<String>,
    /// Its folder has been moved or deleted.
    #[serde(default)]
    pub missing: bool,
}

/// One thing that `doctor` looked at.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub check: String,
    pub ok: bool,
    /// What was found, or what to do about it.
    pub detail: String,
}

/// Something that `verify` found wrong in a project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Damage {
    pub path: String,
    pub message: String,
}
