//! The history: undo, redo, named versions and restore. Each adds an entry, and none removes a take.

use shotlock_model::{
    Error, Result,
    history::{Change, Entry, EntryKind, HistoryQuery, Scope, net_changes},
    id::ShotId,
    lines::CharacterLine,
    shot::check_length,
    words::non_empty,
};

use crate::{
    Studio,
    store::{self, history::NewEntry},
};

impl Studio {
    /// The oldest comes first.
    pub async fn history(&self, query: HistoryQuery) -> Result<Vec<Entry>> {
        let mut db = self.db.read().await?;
        let shot = match &query.shot {
            Some(label) => Some(store::draft::any_shot_id(&mut db, label).await?),
            None => None,
        };
        store::history::entries(&mut db, shot.as_ref(), 0, query.last).await
    }

    /// Reverses the latest edit that has not been undone.
    pub async fn undo(&self) -> Result<Entry> {
        let mut db = self.db.write().await?;
        let (number, summary) =
            store::history::to_undo(&mut db).await?.ok_or_else(|| Error::bad_input("There is nothing to undo."))?;
        let changes = store::history::entry(&mut db, number).await?.changes;
        let changes = replayed(&mut db, changes.into_iter().rev().map(Change::reversed).collect()).await?;
        self.commit(
            db,
            NewEntry {
                kind: EntryKind::Undo,
                target: Some(number),
                ..NewEntry::edit(format!("Undid: {summary}"), changes)
            },
        )
        .await
    }

    pub async fn redo(&self) -> Result<Entry> {
        let mut db = self.db.write().await?;
        let (number, summary) =
            store::history::to_redo(&mut db).await?.ok_or_else(|| Error::bad_input("There is nothing to redo."))?;
        let changes = store::history::entry(&mut db, number).await?.changes;
        let changes = replayed(&mut db, changes).await?;
        self.commit(
            db,
            NewEntry {
                kind: EntryKind::Redo,
                target: Some(number),
                ..NewEntry::edit(format!("Redid: {summary}"), changes)
            },
        )
        .await
    }

    /// Names the project as it stood after entry `number`, or as it stands now.
    pub async fn name_version(&self, name: &str, number: Option<i64>) -> Result<Entry> {
        check_length("name", name)?;
        let name = non_empty(name).filter(|name| name.parse::<i64>().is_err());
        let name = name.ok_or_else(|| Error::bad_input("A version needs a name that is not just a number."))?;
        let mut db = self.db.write().await?;
        if let Some(taken) = store::history::find(&mut db, &name).await? {
            return Err(Error::bad_input(format!(
                "Entry {} is already named \"{name}\". Choose another name.",
                taken.number
            )));
        }
        let entry = match number {
            Some(number) => find(&mut db, &number.to_string()).await?,
            None => {
                let saved = NewEntry::event(format!("Saved the version \"{name}\""), Vec::new());
                store::history::record(&mut db, &crate::settings::who(), &saved).await?
            }
        };
        store::history::name_version(&mut db, entry.number, &name).await?;
        store::Database::commit(db).await?;
        Ok(Entry { version: Some(name), ..entry })
    }

    /// Brings `scope` back to how it stood after an entry, given by its number or its version's name.
    ///
    /// It is an edit like any other, so it can be undone. It leaves the budget as it is. `None` where it stands so
    /// already.
    pub async fn restore(&self, version: &str, scope: Scope) -> Result<Option<Entry>> {
        let mut db = self.db.write().await?;
        let entry = find(&mut db, version).await?;
        let since = store::history::entries(&mut db, None, entry.number, None).await?;
        let mut changes: Vec<_> =
            net_changes(since.into_iter().flat_map(|entry| entry.changes)).into_iter().map(Change::reversed).collect();
        keep_the_budget(&mut db, &mut changes).await?;
        let order_now = store::draft::shot_ids(&mut db, false).await?;
        let order_then = match changes.extract_if(.., |change| matches!(change, Change::Order { .. })).last() {
            Some(Change::Order { after, .. }) => after,
            _ => order_now.clone(),
        };
        let mut order = order_now.clone();
        let what = match scope {
            Scope::Project => {
                order = order_then;
                "the project".into()
            }
            Scope::Look => {
                changes = of_the_look(changes);
                "the look".into()
            }
            Scope::Shot(label) => {
                let shot = store::draft::any_shot_id(&mut db, &label).await?;
                changes.retain(|change| change.shot() == Some(&shot));
                for change in &changes {
                    match change {
                        Change::Shot { after: None, .. } => order.retain(|other| *other != shot),
                        Change::Shot { before: None, .. } => put_back(&shot, &order_then, &mut order),
                        _ => {}
                    }
                }
                format!("shot {shot}")
            }
        };
        changes.push(Change::Order { before: order_now, after: order });
        changes.retain(|change| !change.changes_nothing());
        if changes.is_empty() {
            return Ok(None);
        }
        let when = entry.version.map_or_else(|| format!("entry {}", entry.number), |name| format!("\"{name}\""));
        self.commit(db, NewEntry::edit(format!("Restored {what} to {when}"), changes)).await.map(Some)
    }
}

/// An entry's changes, for an undo or a redo. Only an edit of the project's own fields moves the budget, and only from
/// the one that it knew: after a backup is restored, the budget is newer than the history.
async fn replayed(db: &mut store::Connection, mut changes: Vec<Change>) -> Result<Vec<Change>> {
    let budget = store::draft::project(db).await?.budget;
    let set_the_budget = matches!(&changes[..], [Change::Project { before, after }] if before.budget == budget && after.budget != budget);
    if !set_the_budget {
        keep_the_budget(db, &mut changes).await?;
    }
    Ok(changes)
}

/// The budget limits what is spent, and spend is never taken back, so going back leaves it as it is now.
async fn keep_the_budget(db: &mut store::Connection, changes: &mut [Change]) -> Result<()> {
    for change in changes {
        if let Change::Project { before, after } = change {
            let budget = store::draft::project(db).await?.budget;
            before.budget = budget;
            after.budget = budget;
        }
    }
    Ok(())
}

/// Puts a shot after the nearest one that stood before it in `then` and is still in `order`.
fn put_back(shot: &ShotId, then: &[ShotId], order: &mut Vec<ShotId>) {
    let ahead = &then[..then.iter().position(|other| other == shot).unwrap_or(then.len())];
    let neighbour = ahead.iter().rev().find_map(|earlier| order.iter().position(|other| other == earlier));
    order.insert(neighbour.map_or(0, |place| place + 1), shot.clone());
}

/// A sheet's lines come, go and are renamed with it.
fn of_the_look(changes: Vec<Change>) -> Vec<Change> {
    let comes_or_goes = |change: &Change| match change {
        Change::Sheet { name, before, after } if before.is_none() || after.is_none() => Some(name.clone()),
        _ => None,
    };
    let sheets: Vec<_> = changes.iter().filter_map(comes_or_goes).collect();
    let kept = |change: Change| match change {
        Change::Look { .. } | Change::Sheet { .. } => Some(change),
        Change::Line { line, before: Some(now), after: Some(then) } => (now.sheet != then.sheet).then(|| {
            let after = Some(CharacterLine { sheet: then.sheet, ..now.clone() });
            Change::Line { line, before: Some(now), after }
        }),
        Change::Line { ref before, ref after, .. } => {
            before.iter().chain(after).any(|line| sheets.contains(&line.sheet)).then_some(change)
        }
        _ => None,
    };
    changes.into_iter().filter_map(kept).collect()
}

async fn find(db: &mut store::Connection, version: &str) -> Result<Entry> {
    let missing = || Error::not_found(format!("The history has no entry or version \"{version}\"."));
    store::history::find(db, version.trim()).await?.ok_or_else(missing)
}
