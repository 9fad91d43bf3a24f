//! Writes changes to the tables. Every edit, undo and restore goes through here, with its cuts whole.

use shotlock_api::{Change, in_applying_order};
use shotlock_model::{Result, take::Verdict};
use sqlx::{query, types::Json};

use super::{Connection, Query, run};

pub(crate) async fn apply(db: &mut Connection, changes: &[Change]) -> Result<()> {
    for change in in_applying_order(changes) {
        run(db, statement(change)).await?;
    }
    Ok(())
}

fn statement(change: &Change) -> Query<'_> {
    match change {
        Change::Project { after, .. } => query("UPDATE project SET settings = ?").bind(Json(after)),
        Change::Look { after, .. } => query("UPDATE project SET look = ?").bind(Json(after)),
        Change::Explainer { after, .. } => query("UPDATE project SET explainer = ?").bind(after.as_ref().map(Json)),
        Change::Lock { after, .. } => query("UPDATE project SET lock = ?").bind(after),
        Change::Shot { shot, after: None, .. } => {
            query("UPDATE shots SET removed = 1 WHERE id = ?").bind(shot.as_str())
        }
        Change::Shot { shot, after: Some(after), .. } => query(
            "INSERT INTO shots (id, body, position) VALUES (?, ?, (SELECT coalesce(max(position), 0) + 1 FROM shots))
             ON CONFLICT (id) DO UPDATE SET body = excluded.body, removed = 0",
        )
        .bind(shot.as_str())
        .bind(Json(after)),
        Change::Order { after, .. } => query(
            "UPDATE shots SET position = place.key FROM json_each(?) AS place
                 WHERE shots.id = place.value AND position != place.key",
        )
        .bind(Json(after)),
        Change::Sheet { name, after: None, .. } => query("DELETE FROM sheets WHERE name = ?").bind(name),
        Change::Sheet { name, after: Some(after), .. } => {
            query("REPLACE INTO sheets (name, body) VALUES (?, ?)").bind(name).bind(Json(after))
        }
        Change::Cut { name, after: None, .. } => query("DELETE FROM cuts WHERE name = ?").bind(name),
        Change::Cut { name, after: Some(after), .. } => {
            query("REPLACE INTO cuts (name, body) VALUES (?, ?)").bind(name).bind(Json(after))
        }
        Change::Verdict { take, after, .. } => {
            query("UPDATE takes SET verdict = ? WHERE id = ?").bind(after.map(Verdict::name)).bind(take.0)
        }
        Change::Suggestion { take, after, .. } => {
            query("UPDATE takes SET suggested = ? WHERE id = ?").bind(after).bind(take.0)
        }
        Change::Trim { take, after, .. } => {
            query("UPDATE takes SET first_frame = ? WHERE id = ?").bind(after).bind(take.0)
        }
        Change::TrimEnd { take, after, .. } => {
            query("UPDATE takes SET end_frame = ? WHERE id = ?").bind(after).bind(take.0)
        }
        Change::Flag { shot, after, .. } => {
            query("UPDATE shots SET flag = ? WHERE id = ?").bind(after.as_ref().map(Json)).bind(shot.as_str())
        }
        Change::Note { note, after: None, .. } => query("DELETE FROM notes WHERE id = ?").bind(note),
        Change::Note { note, after: Some(after), .. } => query("REPLACE INTO notes (id, take, body) VALUES (?, ?, ?)")
            .bind(note)
            .bind(after.take.0)
            .bind(Json(after)),
        Change::Line { line, after: None, .. } => query("DELETE FROM lines WHERE id = ?").bind(line),
        Change::Line { line, after: Some(after), .. } => {
            query("REPLACE INTO lines (id, body) VALUES (?, ?)").bind(line).bind(Json(after))
        }
        Change::Bin { item, after: None, .. } => query("DELETE FROM bin WHERE id = ?").bind(item.0),
        Change::Bin { item, after: Some(after), .. } => {
            query("REPLACE INTO bin (id, body) VALUES (?, ?)").bind(item.0).bind(Json(after))
        }
        Change::Waiver { finding, after: None, .. } => query("DELETE FROM waivers WHERE finding = ?").bind(finding),
        Change::Waiver { finding, after: Some(reason), .. } => {
            query("REPLACE INTO waivers (finding, reason) VALUES (?, ?)").bind(finding).bind(reason)
        }
    }
}
