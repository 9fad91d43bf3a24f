//! The history: undo, redo, named versions and restore. Each adds an entry, and none removes a take.

use std::collections::{HashMap, HashSet};

use shotlock_api::*;
use shotlock_macros::handler;
use shotlock_model::{Error, Result, error::Details, words::non_empty};

use crate::{
    Context,
    store::{
        self, Editing,
        history::{NewEntry, Replayable, Whose},
    },
};

#[handler]
async fn list_history(cx: &Context, ListHistory { shot, last, page }: ListHistory) -> Result<Vec<Entry>> {
    let (mut db, snapshot) = cx.store.read().await?;
    let shot = shot.map(|label| snapshot.any_shot_id(&label)).transpose()?;
    match page {
        Some(page) => store::history::page(&mut db, shot, last, page).await,
        None => store::history::entries(&mut db, shot, 0, last).await,
    }
}

#[handler]
async fn undo(cx: &Context, Undo { of_agent }: Undo) -> Result<Entry> {
    if of_agent {
        cx.refuse_an_agent("undo another's edit")?;
    }
    let whose = if of_agent { Whose::AnyAgent } else { Whose::Own(&cx.actor) };
    let mut db = cx.edit().await?;
    let edit = store::history::to_undo(&mut db, whose).await?;
    replay(cx, db, edit.ok_or_else(|| Error::bad_input("There is nothing to undo."))?, EntryKind::Undo).await
}

#[handler]
async fn redo(cx: &Context, _: Redo) -> Result<Entry> {
    let mut db = cx.edit().await?;
    let edit = store::history::to_redo(&mut db, &cx.actor).await?;
    replay(cx, db, edit.ok_or_else(|| Error::bad_input("There is nothing to redo."))?, EntryKind::Redo).await
}

/// Reverses an edit, or makes it again.
async fn replay(cx: &Context, mut db: Editing, edit: Replayable, kind: EntryKind) -> Result<Entry> {
    let entry = store::history::entry(&mut db, edit.number).await?;
    let (did, mut changes): (_, Vec<_>) = match kind {
        EntryKind::Undo => ("Undid", entry.changes.iter().rev().cloned().map(Change::reversed).collect()),
        _ => ("Redid", entry.changes.clone()),
    };
    let mut cuts = Vec::clone(&db.snapshot.cuts);
    changes.iter_mut().for_each(|change: &mut Change| change.apply_to_cuts(&mut cuts));
    let later = store::history::shared_since(&mut db, edit.last_played, &entry).await?;
    // An edit that was fitted around another's when it was last played must be fitted again, though nothing is later.
    let order = Vec::from_iter(db.snapshot.shot_ids().cloned());
    let expected =
        changes.iter().find_map(|it| if let Change::Order { before, .. } = it { Some(before) } else { None });
    if !later.is_empty() || expected.is_some_and(|expected| *expected != order) {
        fit_around_others(&entry, &later, &order, &mut changes)?;
    }
    // Only an edit of the project's own fields changes the budget, and only from the budget that the edit knew: after a
    // backup is restored, the budget is newer than the history.
    let budget = db.snapshot.project.budget;
    let sets_the_budget = matches!(&changes[..], [Change::Project { before, after }] if before.budget == budget && after.budget != budget);
    if !sets_the_budget {
        keep_the_budget(budget, &mut changes);
    }
    if let [Change::Project { before, after }] = &changes[..] {
        cx.check_budget_change(before, after)?;
    }
    let summary = format!("{did}: {}", edit.summary);
    db.commit_entry(NewEntry { kind, target: Some(edit.number), ..NewEntry::edit(summary, changes) }).await
}

/// People and agents undo apart, so someone else may have built on `edit` since. Their work is never overwritten: the
/// shots that they added keep their places in the list, and any other clash is refused.
fn fit_around_others(edit: &Entry, later: &[Entry], order: &[ShotId], changes: &mut [Change]) -> Result<()> {
    let standing: HashSet<_> =
        net_changes(later.iter().flat_map(|it| it.changes.clone())).iter().map(Change::subject).collect();
    for change in changes {
        if let Change::Order { before, after } = change
            && let Some(fitted) = reordered_among_others(before, after, order)
        {
            *change = Change::Order { before: order.to_vec(), after: fitted };
            continue;
        }
        let removes_its_shot = matches!(change, Change::Shot { after: None, .. });
        let clashes = |other: &Change| {
            let is_of_the_same =
                other.subject() == change.subject() || removes_its_shot && other.shot() == change.shot();
            is_of_the_same && standing.contains(&other.subject())
        };
        let is_in_the_way = |entry: &&Entry| {
            // An event, such as the queueing that answers a flag, can never be undone, so it must not block for ever.
            entry.agent != edit.agent
                && entry.kind != EntryKind::Event
                && !entry.undone
                && entry.changes.iter().any(clashes)
        };
        if let Some(other) = later.iter().rfind(is_in_the_way) {
            let message = format!(
                "\"{}\" stays as it is, since {} has changed the same thing in entry {}: \"{}\". That must be undone first.",
                edit.summary,
                other.author(),
                other.number,
                other.summary
            );
            return Err(Error::bad_input(message).with_details(Details::Entry(other.number)));
        }
    }
    Ok(())
}

/// Gives the order `wanted`, adjusted for the shots that were added or removed between `expected` and `now`. Gives
/// `None` where both it and someone else have moved shots.
fn reordered_among_others(expected: &[ShotId], wanted: &[ShotId], now: &[ShotId]) -> Option<Vec<ShotId>> {
    let (was_there, is_there): (HashSet<_>, HashSet<_>) = (expected.iter().collect(), now.iter().collect());
    if !expected.iter().filter(|id| is_there.contains(id)).eq(now.iter().filter(|id| was_there.contains(id))) {
        let is_wanted: HashSet<_> = wanted.iter().collect();
        if !expected.iter().filter(|id| is_wanted.contains(id)).eq(wanted.iter().filter(|id| was_there.contains(id))) {
            return None;
        }
        // The change only adds and removes shots, so the others stay where they have been moved to.
        let mut order: Vec<_> =
            now.iter().filter(|id| is_wanted.contains(id) || !was_there.contains(id)).cloned().collect();
        for returning in wanted.iter().filter(|id| !was_there.contains(id) && !is_there.contains(id)) {
            put_back_among_moved(returning, wanted, &mut order);
        }
        return Some(order);
    }
    let mut order: Vec<_> =
        wanted.iter().filter(|id| is_there.contains(id) || !was_there.contains(id)).cloned().collect();
    for added in now.iter().filter(|id| !was_there.contains(id) && !wanted.contains(id)) {
        put_back(added, now, &mut order);
    }
    Some(order)
}

#[handler]
async fn name_version(cx: &Context, NameVersion { name, entry }: NameVersion) -> Result<Entry> {
    check_length("name", &name)?;
    let name = non_empty(&name).filter(|name| name.parse::<i64>().is_err());
    let name = name.ok_or_else(|| Error::bad_input("A version needs a name that is not just a number."))?;
    let mut db = cx.edit().await?;
    if let Some(taken) = store::history::find(&mut db, &name).await? {
        return Err(Error::bad_input(format!(
            "Entry {} is already named \"{name}\". Choose another name.",
            taken.number
        )));
    }
    let entry = match entry {
        Some(number) => find(&mut db, &number.to_string()).await?,
        None => {
            let saved = NewEntry::event(format!("Saved the version \"{name}\""), Vec::new());
            store::history::record(&cx.machine, &mut db, &cx.actor, saved).await?
        }
    };
    store::history::name_version(&mut db, entry.number, &name).await?;
    db.commit().await?;
    Ok(Entry { version: Some(name), ..entry })
}

#[handler]
async fn restore(cx: &Context, Restore { version, scope }: Restore) -> Result<Option<Entry>> {
    let mut db = cx.edit().await?;
    let entry = find(&mut db, &version).await?;
    let since = store::history::whole_entries(&mut db, entry.number).await?;
    let mut changes: Vec<_> =
        net_changes(since.into_iter().flat_map(|entry| entry.changes)).into_iter().map(Change::reversed).collect();
    keep_the_budget(db.snapshot.project.budget, &mut changes);
    let order_now = Vec::from_iter(db.snapshot.shot_ids().cloned());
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
            let shot = db.snapshot.any_shot_id(&label)?.clone();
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
    db.commit_entry(NewEntry::edit(format!("Restored {what} to {when}"), changes)).await.map(Some)
}

/// The budget limits what is spent, and spend is never taken back, so going back leaves it as it is now.
fn keep_the_budget(budget: Option<f64>, changes: &mut [Change]) {
    for change in changes {
        if let Change::Project { before, after } = change {
            before.budget = budget;
            after.budget = budget;
        }
    }
}

/// Puts a shot after the nearest one that stood before it in `then` and is still in `order`.
fn put_back(shot: &ShotId, then: &[ShotId], order: &mut Vec<ShotId>) {
    let ahead = &then[..then.iter().position(|other| other == shot).unwrap_or(then.len())];
    let neighbour = ahead.iter().rev().find_map(|earlier| order.iter().position(|other| other == earlier));
    order.insert(neighbour.map_or(0, |place| place + 1), shot.clone());
}

/// Puts a shot where most others are on the same side of it as in `then`, so that it does not follow a moved neighbour.
fn put_back_among_moved(shot: &ShotId, then: &[ShotId], order: &mut Vec<ShotId>) {
    let own = then.iter().position(|other| other == shot).unwrap_or(then.len());
    let votes: HashMap<_, _> =
        then.iter().enumerate().map(|(place, other)| (other, if place < own { 1 } else { -1 })).collect();
    let (mut score, mut best) = (0, (0, 0));
    for (place, other) in order.iter().enumerate() {
        score += votes.get(other).copied().unwrap_or(0);
        best = best.max((score, place + 1));
    }
    order.insert(best.1, shot.clone());
}

/// A sheet's lines count as part of the look, since they are added, removed and renamed with the sheet.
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
