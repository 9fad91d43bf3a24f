//! The project's settings, its draft, its locks and its cuts.

use std::collections::HashMap;

use shotlock_model::{
    Error, Result,
    cut::Edit,
    explain::Explainer,
    id::ShotId,
    lock::{Draft, Lock},
    look::{Look, Sheet},
    project::Project,
    shot::Shot,
    take::Flag,
};
use sqlx::{query, types::Json};

use super::{Columns, Connection, all, first, one};

pub(crate) async fn revision(db: &mut Connection) -> Result<i64> {
    one(db, query("SELECT revision FROM project"), |row| row.value("revision")).await
}

pub(crate) async fn project(db: &mut Connection) -> Result<Project> {
    let project: Project = one(db, query("SELECT settings FROM project"), |row| row.json("settings")).await?;
    project.validate()?;
    Ok(project)
}

pub(crate) async fn look(db: &mut Connection) -> Result<Look> {
    one(db, query("SELECT look FROM project"), |row| row.json("look")).await
}

pub(crate) async fn cast(db: &mut Connection) -> Result<Vec<Sheet>> {
    all(db, query("SELECT body FROM sheets ORDER BY name"), |row| row.json("body")).await
}

pub(crate) async fn shots(db: &mut Connection) -> Result<Vec<Shot>> {
    all(db, query("SELECT body FROM shots WHERE NOT removed ORDER BY position, key"), |row| row.json("body")).await
}

/// Those that were taken off the list, as they last stood.
pub(crate) async fn removed_shots(db: &mut Connection) -> Result<Vec<Shot>> {
    all(db, query("SELECT body FROM shots WHERE removed ORDER BY key"), |row| row.json("body")).await
}

pub(crate) async fn explainer(db: &mut Connection) -> Result<Option<Explainer>> {
    one(db, query("SELECT explainer FROM project"), |row| row.optional_json("explainer")).await
}

pub(crate) async fn cuts(db: &mut Connection) -> Result<Vec<Edit>> {
    all(db, query("SELECT body FROM cuts ORDER BY name"), |row| row.json("body")).await
}

pub(crate) async fn shot_ids(db: &mut Connection, removed: bool) -> Result<Vec<ShotId>> {
    all(db, query("SELECT id FROM shots WHERE removed = ? ORDER BY position, key").bind(removed), |row| {
        row.parsed("id")
    })
    .await
}

/// The shot that a person means by `label`.
pub(crate) async fn shot(db: &mut Connection, label: &str) -> Result<Shot> {
    let by_id = |id: &str| query("SELECT body FROM shots WHERE id = ? AND NOT removed").bind(id.to_owned());
    if let Some(shot) = first(db, by_id(label), |row| row.json("body")).await? {
        return Ok(shot);
    }
    let ids = shot_ids(db, false).await?;
    one(db, by_id(find_id(label, ids.iter())?.as_str()), |row| row.json("body")).await
}

/// As [`shot`], but a removed one is found too.
pub(crate) async fn any_shot_id(db: &mut Connection, label: &str) -> Result<ShotId> {
    let ids = [shot_ids(db, false).await?, shot_ids(db, true).await?].concat();
    find_id(label, ids.iter()).cloned()
}

pub(crate) fn find_id<'a>(label: &str, known: impl Iterator<Item = &'a ShotId> + Clone) -> Result<&'a ShotId> {
    ShotId::find(label, known)
        .ok_or_else(|| Error::not_found(format!("There is no shot \"{label}\". Check its id in the shot list.")))
}

pub(crate) async fn flags(db: &mut Connection) -> Result<HashMap<ShotId, Flag>> {
    let flagged = query("SELECT id, flag FROM shots WHERE flag IS NOT NULL AND NOT removed");
    Ok(all(db, flagged, |row| Ok((row.parsed("id")?, row.json("flag")?))).await?.into_iter().collect())
}

pub(crate) async fn draft(db: &mut Connection) -> Result<Draft> {
    Ok(Draft { look: look(db).await?, cast: cast(db).await?, shots: shots(db).await? })
}

/// The lock in force.
pub(crate) async fn lock(db: &mut Connection) -> Result<Option<Lock>> {
    let in_force = query("SELECT number, frozen FROM locks JOIN project ON project.lock = locks.number");
    first(db, in_force, |row| Ok(Lock { number: row.value("number")?, frozen: row.json("frozen")? })).await
}

pub(crate) async fn lock_number(db: &mut Connection) -> Result<Option<u32>> {
    one(db, query("SELECT lock FROM project"), |row| row.value("lock")).await
}

pub(crate) async fn next_lock_number(db: &mut Connection) -> Result<u32> {
    one(db, query("SELECT coalesce(max(number), 0) + 1 AS next FROM locks"), |row| row.value("next")).await
}

pub(crate) async fn insert_lock(db: &mut Connection, lock: &Lock) -> Result<()> {
    let insert = query("INSERT INTO locks (number, frozen) VALUES (?, ?)");
    super::run(db, insert.bind(lock.number).bind(Json(&lock.frozen))).await.map(drop)
}
