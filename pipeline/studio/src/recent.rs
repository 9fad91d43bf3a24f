//! The projects that this user has had open, kept with their settings.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use shotlock_media::PartialFile;
use shotlock_model::{Result, error::AtPath, machine::Recent};

use crate::{Studio, now_ms, random_name, settings, toml_file};

const MOST: usize = 24;
const THUMBNAIL_WIDTH: u32 = 480;

#[derive(Default, Serialize, Deserialize)]
struct RecentFile {
    projects: Vec<Recent>,
}

fn folder() -> Result<PathBuf> {
    Ok(settings::folder()?.join("recent"))
}

/// The latest comes first. A list that cannot be read counts as empty.
pub fn list() -> Vec<Recent> {
    let file: RecentFile =
        folder().and_then(|folder| toml_file::read(&folder.join("projects.toml"))).unwrap_or_default();
    file.projects.into_iter().map(|recent| Recent { missing: !Studio::is_project(&recent.root), ..recent }).collect()
}

/// The file that a [`Recent::thumbnail`] names. `None` for any other name.
pub fn thumbnail_path(name: &str) -> Option<PathBuf> {
    let is_ours = name.strip_suffix(".jpg").is_some_and(|stem| stem.bytes().all(|byte| byte.is_ascii_hexdigit()));
    Some(folder().ok()?.join(name)).filter(|_| is_ours)
}

/// Takes a project off the list, and leaves its folder alone.
pub fn forget(root: &Path) -> Result<()> {
    replace(root, None)
}

/// Puts a project first, with its present title and picture.
pub async fn remember(studio: &Studio) -> Result<()> {
    let status = studio.status().await?;
    let poster = status.shots.iter().find_map(|shot| shot.poster.as_ref()).or(status
        .look
        .references
        .first()
        .map(|still| &still.image));
    let mut thumbnail = None;
    if let Some(poster) = poster
        && let Ok(picture) = studio.picture(poster, 0, THUMBNAIL_WIDTH).await
    {
        let name = format!("{}.jpg", random_name(8)?);
        PartialFile::write(&folder()?.join(&name), &fs::read(&picture).at(&picture)?)?;
        thumbnail = Some(name);
    }
    let root = studio.root().to_owned();
    let recent = Recent {
        root,
        title: status.project.title,
        shots: status.shots.len(),
        opened_ms: now_ms(),
        thumbnail,
        missing: false,
    };
    replace(studio.root(), Some(recent))
}

fn replace(root: &Path, with: Option<Recent>) -> Result<()> {
    let (mut dropped, others): (Vec<_>, Vec<_>) = list().into_iter().partition(|recent| recent.root == root);
    let mut projects: Vec<_> = with.into_iter().chain(others).collect();
    dropped.extend(projects.drain(projects.len().min(MOST)..));
    toml_file::write(&folder()?.join("projects.toml"), &RecentFile { projects })?;
    for path in dropped.iter().filter_map(|recent| thumbnail_path(recent.thumbnail.as_deref()?)) {
        let _ = fs::remove_file(path);
    }
    Ok(())
}
