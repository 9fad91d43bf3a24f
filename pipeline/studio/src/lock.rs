//! Locking, and what a lock makes stale.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use shotlock_api::*;
use shotlock_macros::handler;
use shotlock_model::{Error, Result, words};
use shotlock_snapshot::{Contents, Freshness, Locked, Snapshot, TakeRow};

use crate::{
    Context, Store, random_name,
    store::{self, Connection, Editing},
};

/// No new lock is made where the lock in force is the same as the draft.
#[handler]
async fn make_lock(cx: &Context, MakeLock { dry_run }: MakeLock) -> Result<LockReport> {
    if dry_run {
        let (mut db, snapshot) = cx.store.read().await?;
        return Ok(plan(&cx.store, &mut db, &snapshot).await?.0);
    }
    lock_with(cx, cx.edit().await?, Vec::new(), None).await
}

/// Makes the changes to the draft and locks the result, in one edit. `did` says what the changes were.
pub(crate) async fn lock_with(
    cx: &Context,
    mut db: Editing,
    mut changes: Vec<Change>,
    did: Option<&str>,
) -> Result<LockReport> {
    let mut snapshot = db.snapshot.clone();
    if !changes.is_empty() {
        let mut contents = Contents::clone(&snapshot);
        let mut edited = HashMap::new();
        contents.apply(&changes, &mut edited);
        for shot in &mut Arc::make_mut(&mut contents.draft).shots {
            if let Some(edited) = edited.remove(&shot.id) {
                *shot = edited;
            }
        }
        snapshot = Snapshot::new(contents).into();
    }
    let (report, new) = plan(&cx.store, &mut db, &snapshot).await?;
    let Some(lock) = new else { return Ok(report) };
    store::draft::insert_lock(&mut db, &lock).await?;
    changes.push(Change::Lock { before: snapshot.lock_number(), after: Some(lock.number) });
    for (take, names) in imported_takes_of_changed_cast(&snapshot) {
        let text = format!("Look at this again: the sheet of {} changed in lock {}.", words::list(names), lock.number);
        let (id, who, at_ms) = (format!("n{}", random_name(5)?), "Shotlock".into(), cx.machine.now_ms());
        let note = Note { id: id.clone(), take: take.id, frame: 0, text, marks: Vec::new(), who, at_ms };
        changes.push(Change::Note { shot: take.shot.clone(), note: id, before: None, after: Some(note) });
    }
    let summary =
        did.map_or_else(|| format!("Made lock {}", lock.number), |did| format!("{did}, and made lock {}", lock.number));
    db.commit_edit(summary, changes).await?;
    Ok(report)
}

/// An imported take has no recipe and never goes stale, so only a person can tell whether it still fits a character whose
/// description has changed since the last lock.
fn imported_takes_of_changed_cast(snapshot: &Snapshot) -> Vec<(&TakeRow, Vec<&str>)> {
    let is_changed = |sheet: &&Sheet| {
        let locked = snapshot.frozen().cast.iter().find(|locked| locked.name == sheet.name);
        locked.is_some_and(|locked| !locked.description.is_empty() && locked.description != sheet.description)
    };
    let mut takes = Vec::new();
    for shot in &snapshot.draft.shots {
        let rows = snapshot.takes.of_shot(&shot.id).iter();
        for row in rows.filter(|row| row.generator == IMPORTED && row.verdict != Some(Verdict::Rejected)) {
            let changed = featured(shot, &snapshot.draft.cast).into_iter().filter(is_changed);
            takes.push((row, Vec::from_iter(changed.map(|sheet| sheet.name.as_str()))));
        }
    }
    takes.retain(|(_, names)| !names.is_empty());
    takes
}

/// What locking does, and the new lock where one is needed.
async fn plan(store: &Store, db: &mut Connection, snapshot: &Snapshot) -> Result<(LockReport, Option<Lock>)> {
    let mut report = LockReport {
        lock: snapshot.lock_number().unwrap_or_default(),
        changes: snapshot.unlocked().to_vec(),
        warnings: snapshot.draft.look.warnings(),
        ..LockReport::default()
    };
    report.warnings.extend(snapshot.walk()?.diagnostics.iter().map(|diagnostic| diagnostic.message.clone()));
    if *snapshot.draft == Draft::default() && snapshot.lock.is_none() {
        return Err(Error::bad_input("There is nothing to lock yet. Write shots and set the look first."));
    }
    if report.changes.is_empty() && snapshot.lock.is_some() {
        return Ok((report, None));
    }
    report.look_again = imported_takes_of_changed_cast(snapshot).iter().map(|(take, _)| take.id).collect();
    if !report.look_again.is_empty() {
        let takes = words::list(&report.look_again);
        report
            .warnings
            .push(format!("Look at these imported takes again, since a sheet of their cast has changed: {takes}."));
    }
    report.lock = store::draft::next_lock_number(db).await?;
    let new = Locked::new(Lock { number: report.lock, frozen: Draft::clone(&snapshot.draft) });
    let mut staled = store.takes_through(Some(db), snapshot, &snapshot.takes.ids()).await?;
    staled.retain(|take| !take.stale && Freshness::of(take, Some(&new)).is_stale(&take.slot(), snapshot.picks()));
    let shots: HashSet<_> = staled.iter().map(|take| &take.shot).collect();
    report.stale = staled.iter().map(|take| take.id).collect();
    report.stale_shots = snapshot.shot_ids().filter(|id| shots.contains(id)).cloned().collect();
    Ok((report, Some(new.lock)))
}
