//! The history table.

use shotlock_api::{Actor, Change, Entry, EntryKind, Event, HISTORY_FORMAT};
use shotlock_model::{Error, ErrorCode, Result, id::ShotId};
use sqlx::{query, sqlite::SqliteRow, types::Json};

use super::{Columns, Connection, all, apply::apply, first, one, run, story};
use crate::Machine;

pub(crate) struct NewEntry {
    pub kind: EntryKind,
    pub summary: String,
    pub changes: Vec<Change>,
    /// The shots that the entry concerns, beyond those that its changes name.
    pub shots: Vec<ShotId>,
    /// The edit that an undo or a redo acts on.
    pub target: Option<i64>,
    pub event: Option<Event>,
}

impl NewEntry {
    pub fn edit(summary: String, changes: Vec<Change>) -> Self {
        Self { kind: EntryKind::Edit, summary, changes, shots: Vec::new(), target: None, event: None }
    }

    pub fn event(summary: String, shots: Vec<ShotId>) -> Self {
        Self { kind: EntryKind::Event, shots, ..Self::edit(summary, Vec::new()) }
    }
}

fn read(row: &SqliteRow) -> Result<Entry> {
    upgraded(Entry {
        agent: row.value("agent")?,
        event: row.optional_json("event")?,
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

/// Gives a stored entry what the later formats have, one format at a time. Its row and its `format` stay as they are.
fn upgraded(mut entry: Entry) -> Result<Entry> {
    if entry.format > HISTORY_FORMAT {
        let cause = format!("Entry {} of the history was written by a newer Shotlock. Update Shotlock.", entry.number);
        return Err(Error::new(ErrorCode::NewerProject, cause));
    }
    if entry.format < 2 {
        // Format 1 told its events only in these words.
        let exported = entry.summary.strip_prefix("Exported ").and_then(|rest| rest.rsplit_once(" as "));
        entry.event = match (entry.kind, exported) {
            (EntryKind::Event, Some((file, _preset))) => Some(Event::Exported(file.into())),
            (EntryKind::Edit, _) if entry.summary.starts_with("Applied the dump") => Some(Event::AppliedDump),
            _ => None,
        };
    }
    Ok(entry)
}

/// Makes the entry's changes and records it.
pub(crate) async fn record(
    machine: &Machine,
    db: &mut Connection,
    actor: &Actor,
    mut entry: NewEntry,
) -> Result<Entry> {
    let is_guarded = entry.kind == EntryKind::Edit && story::reshapes(&entry.changes);
    // A story that is past its limits already may be edited, or it could never come back within them.
    let was_within = is_guarded && story::walk_of_variants(db).await?.is_ok();
    apply(db, &entry.changes).await?;
    match story::walk_of_variants(db).await? {
        Ok(walk) => story::settle_variants(db, &walk).await?,
        Err(refusal) if was_within => return Err(refusal),
        Err(_) => {}
    }
    entry.changes.iter_mut().for_each(Change::shorten);
    let (at_ms, who) = (machine.now_ms(), machine.user_name());
    let insert = query(
        "INSERT INTO history (format, at_ms, who, agent, kind, summary, event, changes, target)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
    )
    .bind(HISTORY_FORMAT)
    .bind(at_ms)
    .bind(&who)
    .bind(actor.agent())
    .bind(entry.kind.name())
    .bind(&entry.summary)
    .bind(entry.event.as_ref().map(Json))
    .bind(Json(&entry.changes))
    .bind(entry.target);
    let number = one(db, insert, |row| row.value("number")).await?;
    let shots: Vec<_> = entry.changes.iter().filter_map(Change::shot).chain(&entry.shots).collect();
    let index = query("INSERT INTO history_shots (entry, shot) SELECT DISTINCT ?, value FROM json_each(?)");
    run(db, index.bind(number).bind(Json(shots))).await?;
    if let Some(target) = entry.target {
        let mark = query("UPDATE history SET undone = ? WHERE number = ?");
        run(db, mark.bind(entry.kind == EntryKind::Undo).bind(target)).await?;
    }
    let NewEntry { kind, summary, changes, event, .. } = entry;
    let agent = actor.agent().map(Into::into);
    Ok(Entry {
        number,
        format: HISTORY_FORMAT,
        at_ms,
        who,
        agent,
        event,
        kind,
        summary,
        changes,
        undone: false,
        version: None,
    })
}

pub(super) async fn last_number(db: &mut Connection) -> Result<i64> {
    one(db, query("SELECT coalesce(max(number), 0) AS last FROM history"), |row| row.value("last")).await
}

/// Gives the entries oldest first.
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

/// The oldest `count` entries after the entry `after`, of the `last` that concern `shot`.
pub(crate) async fn page(
    db: &mut Connection,
    shot: Option<&ShotId>,
    last: Option<u32>,
    (count, after): (u32, i64),
) -> Result<Vec<Entry>> {
    let select = query(
        "SELECT * FROM history WHERE number > max(?2, coalesce(
             (SELECT number FROM history WHERE ?3 IS NOT NULL AND (?1 IS NULL OR number IN (SELECT entry FROM history_shots WHERE shot = ?1))
              ORDER BY number DESC LIMIT (?3 IS NOT NULL) OFFSET coalesce(?3, 0)), 0))
         AND (?1 IS NULL OR number IN (SELECT entry FROM history_shots WHERE shot = ?1)) ORDER BY number LIMIT ?4",
    );
    all(db, select.bind(shot.map(ShotId::as_str)).bind(after).bind(last).bind(count), read).await
}

/// The entries after the entry `after`, oldest first, with whole cuts in their changes. Those are worked out backward
/// from the cuts as they stand.
pub(crate) async fn whole_entries(db: &mut Connection, after: i64) -> Result<Vec<Entry>> {
    let (mut entries, mut cuts) = (entries(db, None, after, None).await?, super::draft::cuts(db).await?);
    for change in
        entries.iter_mut().flat_map(|entry| &mut entry.changes).rev().filter(|it| matches!(it, Change::Cut { .. }))
    {
        let mut undoing = change.clone().reversed();
        undoing.apply_to_cuts(&mut cuts);
        *change = undoing.reversed();
    }
    Ok(entries)
}

/// The edits that stand and may have picked a take, oldest first.
pub(crate) async fn picking(db: &mut Connection) -> Result<Vec<Entry>> {
    let select =
        r#"SELECT * FROM history WHERE kind = 'edit' AND NOT undone AND changes LIKE '%"picked"%' ORDER BY number"#;
    all(db, query(select), read).await
}

/// Gives the entries that record an export, oldest first.
pub(crate) async fn exports(db: &mut Connection) -> Result<Vec<Entry>> {
    let mut events = all(db, query("SELECT * FROM history WHERE kind = 'event' ORDER BY number"), read).await?;
    events.retain(|entry| matches!(entry.event, Some(Event::Exported(_))));
    Ok(events)
}

pub(crate) async fn entry(db: &mut Connection, number: i64) -> Result<Entry> {
    one(db, query("SELECT * FROM history WHERE number = ?").bind(number), read).await
}

/// Whose edits an undo goes through. The people who share a project have one line of edits between them.
#[derive(Clone, Copy)]
pub(crate) enum Whose<'a> {
    Own(&'a Actor),
    AnyAgent,
}

/// An edit that an undo or a redo would act on.
pub(crate) struct Replayable {
    pub number: i64,
    pub summary: String,
    /// The entry that last made or reversed its changes.
    pub last_played: i64,
}

pub(crate) async fn to_undo(db: &mut Connection, whose: Whose<'_>) -> Result<Option<Replayable>> {
    let select = match whose {
        Whose::Own(actor) => query(
            "SELECT number, summary, NULL AS last_played FROM history
             WHERE kind = 'edit' AND undone = 0 AND agent IS ? ORDER BY number DESC LIMIT 1",
        )
        .bind(actor.agent()),
        Whose::AnyAgent => query(
            "SELECT number, summary, NULL AS last_played FROM history INDEXED BY history_of_agents
             WHERE kind = 'edit' AND undone = 0 AND agent IS NOT NULL ORDER BY number DESC LIMIT 1",
        ),
    };
    first(db, select, replayable).await
}

/// The edit that this actor undid last, unless the actor has made a new one since.
pub(crate) async fn to_redo(db: &mut Connection, actor: &Actor) -> Result<Option<Replayable>> {
    let select = query(
        "SELECT edit.number, edit.summary, undo.number AS last_played
         FROM history AS undo JOIN history AS edit ON edit.number = undo.target
         WHERE undo.kind = 'undo' AND undo.agent IS ?1 AND edit.undone
           AND undo.number > coalesce(
               (SELECT number FROM history NOT INDEXED WHERE kind = 'edit' AND agent IS ?1 ORDER BY number DESC LIMIT 1), 0)
           AND NOT EXISTS (SELECT 1 FROM history WHERE number > undo.number AND target = edit.number)
         ORDER BY undo.number DESC LIMIT 1",
    );
    first(db, select.bind(actor.agent()), replayable).await
}

fn replayable(row: &SqliteRow) -> Result<Replayable> {
    let number = row.value("number")?;
    let last_played = row.value::<Option<i64>>("last_played")?.unwrap_or(number);
    Ok(Replayable { number, summary: row.value("summary")?, last_played })
}

/// The entries after the entry `after`, except the undos and redos of `edit`. The list is empty unless someone other
/// than that edit's author made one of them.
pub(crate) async fn shared_since(db: &mut Connection, after: i64, edit: &Entry) -> Result<Vec<Entry>> {
    let select = query(
        "SELECT number FROM history WHERE number > ?1 AND target IS NOT ?2
           AND EXISTS (SELECT 1 FROM history WHERE number > ?1 AND agent IS NOT ?3) ORDER BY number",
    );
    let numbers: Vec<i64> =
        all(db, select.bind(after).bind(edit.number).bind(&edit.agent), |row| row.value("number")).await?;
    let mut entries = if numbers.is_empty() { Vec::new() } else { whole_entries(db, after).await? };
    entries.retain(|entry| numbers.binary_search(&entry.number).is_ok());
    Ok(entries)
}

/// The entry with that version name or, failing that, that number.
pub(crate) async fn find(db: &mut Connection, name: &str) -> Result<Option<Entry>> {
    let select = query("SELECT * FROM history WHERE version = ?1 OR number = ?2 ORDER BY version IS ?1 DESC LIMIT 1");
    first(db, select.bind(name).bind(name.parse::<i64>().ok()), read).await
}

pub(crate) async fn name_version(db: &mut Connection, number: i64, name: &str) -> Result<()> {
    run(db, query("UPDATE history SET version = ? WHERE number = ?").bind(name).bind(number)).await.map(drop)
}
