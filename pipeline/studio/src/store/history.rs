//! The history table.

use shotlock_model::{
    Result,
    history::{Change, Entry, EntryKind, HISTORY_FORMAT},
    id::ShotId,
};
use sqlx::{query, sqlite::SqliteRow, types::Json};

use super::{Columns, Connection, all, apply::apply, first, one, run, story};
use crate::now_ms;

pub(crate) struct NewEntry {
    pub kind: EntryKind,
    pub summary: String,
    pub changes: Vec<Change>,
    /// The shots that it concerns, beyond those that its changes name.
    pub shots: Vec<ShotId>,
    /// The edit that an undo or a redo acts on.
    pub target: Option<i64>,
}

impl NewEntry {
    pub fn edit(summary: String, changes: Vec<Change>) -> Self {
        Self { kind: EntryKind::Edit, summary, changes, shots: Vec::new(), target: None }
    }

    pub fn event(summary: String, shots: Vec<ShotId>) -> Self {
        Self { kind: EntryKind::Event, shots, ..Self::edit(summary, Vec::new()) }
    }
}

fn read(row: &SqliteRow) -> Result<Entry> {
    Ok(Entry {
        number: row.value("number")?,
        format: row.value("format")?,
        at_ms: row.value("at_ms")?,
        who: row.value("who")?,
        kind: row.parsed("kind")?,
        summary: row.value("summary")?,
        changes: row.json("changes")?,
        undone: row.value("undone")?,
        version: row.value("version")?,
    })
}

/// Makes the entry's changes and records it.
pub(crate) async fn record(db: &mut Connection, who: &str, entry: &NewEntry) -> Result<Entry> {
    let is_guarded = entry.kind == EntryKind::Edit && story::reshapes(&entry.changes);
    // A story that is past its limits already may be edited, or it could never come back within them.
    let was_within = is_guarded && story::walk_of_variants(db).await?.is_ok();
    apply(db, &entry.changes).await?;
    match story::walk_of_variants(db).await? {
        Ok(walk) => story::settle_variants(db, &walk).await?,
        Err(refusal) if was_within => return Err(refusal),
        Err(_) => {}
    }
    let insert = query("INSERT INTO history (format, at_ms, who, kind, summary, changes, target) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING *")
        .bind(HISTORY_FORMAT)
        .bind(now_ms())
        .bind(who)
        .bind(entry.kind.name())
        .bind(&entry.summary)
        .bind(Json(&entry.changes))
        .bind(entry.target);
    let recorded = one(db, insert, read).await?;
    let shots: Vec<_> = entry.changes.iter().filter_map(Change::shot).chain(&entry.shots).collect();
    let index = query("INSERT INTO history_shots (entry, shot) SELECT DISTINCT ?, value FROM json_each(?)");
    run(db, index.bind(recorded.number).bind(Json(shots))).await?;
    run(
        db,
        query("UPDATE history SET undone = ? WHERE number = ?").bind(entry.kind == EntryKind::Undo).bind(entry.target),
    )
    .await?;
    Ok(recorded)
}

/// Oldest first.
pub(crate) async fn entries(
    db: &mut Connection,
    shot: Option<&ShotId>,
    after: i64,
    last: Option<u32>,
) -> Result<Vec<Entry>> {
    let select = query(
        "SELECT * FROM history WHERE number > ?2 AND (?1 IS NULL OR number IN (SELECT entry FROM history_shots WHERE shot = ?1))
         ORDER BY number DESC LIMIT coalesce(?3, -1)",
    );
    let mut entries = all(db, select.bind(shot.map(ShotId::as_str)).bind(after).bind(last), read).await?;
    entries.reverse();
    Ok(entries)
}

/// The edits that stand and may have picked a take, oldest first.
pub(crate) async fn picking(db: &mut Connection) -> Result<Vec<Entry>> {
    let select =
        r#"SELECT * FROM history WHERE kind = 'edit' AND NOT undone AND changes LIKE '%"picked"%' ORDER BY number"#;
    all(db, query(select), read).await
}

pub(crate) async fn entry(db: &mut Connection, number: i64) -> Result<Entry> {
    one(db, query("SELECT * FROM history WHERE number = ?").bind(number), read).await
}

/// The number and summary of the edit that undo would reverse.
pub(crate) async fn to_undo(db: &mut Connection) -> Result<Option<(i64, String)>> {
    let select =
        query("SELECT number, summary FROM history WHERE kind = 'edit' AND undone = 0 ORDER BY number DESC LIMIT 1");
    first(db, select, heading).await
}

/// The same for redo: the edit undone last, unless a new edit has been made since.
pub(crate) async fn to_redo(db: &mut Connection) -> Result<Option<(i64, String)>> {
    let select = query(
        "SELECT edit.number, edit.summary FROM history AS undo JOIN history AS edit ON edit.number = undo.target
         WHERE undo.kind = 'undo' AND edit.undone AND undo.number > (SELECT max(number) FROM history WHERE kind = 'edit')
         ORDER BY undo.number DESC LIMIT 1",
    );
    first(db, select, heading).await
}

fn heading(row: &SqliteRow) -> Result<(i64, String)> {
    Ok((row.value("number")?, row.value("summary")?))
}

/// The entry with that version name or, failing that, that number.
pub(crate) async fn find(db: &mut Connection, name: &str) -> Result<Option<Entry>> {
    let select = query("SELECT * FROM history WHERE version = ?1 OR number = ?2 ORDER BY version IS ?1 DESC LIMIT 1");
    first(db, select.bind(name).bind(name.parse::<i64>().ok()), read).await
}

pub(crate) async fn name_version(db: &mut Connection, number: i64, name: &str) -> Result<()> {
    run(db, query("UPDATE history SET version = ? WHERE number = ?").bind(name).bind(number)).await.map(drop)
}
