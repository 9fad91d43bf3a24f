//! Locking, and what a lock makes stale.

use std::{borrow::Cow, collections::HashMap};

use shotlock_model::{
    Error, Result,
    history::Change,
    id::ShotId,
    lock::{Draft, Lock, LockReport},
    recipe::{Picks, Recipe},
    shot::Shot,
    story::Walk,
    take::Take,
};

use crate::{
    Studio,
    store::{self, Connection},
};

/// Tells which takes are stale under one version of look, cast and shots, and one set of picks.
pub(crate) struct Staleness<'a> {
    frozen: Option<&'a Draft>,
    shots: HashMap<&'a ShotId, &'a Shot>,
    picks: &'a Picks,
    walk: Cow<'a, Walk>,
}

impl<'a> Staleness<'a> {
    pub fn under(lock: Option<&'a Lock>, picks: &'a Picks) -> Self {
        Self::walked(lock, Cow::Owned(lock.and_then(|lock| lock.frozen.walk().ok()).unwrap_or_default()), picks)
    }

    /// `walk` is the lock's.
    pub fn walked(lock: Option<&'a Lock>, walk: Cow<'a, Walk>, picks: &'a Picks) -> Self {
        let frozen = lock.map(|lock| &lock.frozen);
        Self {
            frozen,
            picks,
            walk,
            shots: frozen.iter().flat_map(|frozen| &frozen.shots).map(|shot| (&shot.id, shot)).collect(),
        }
    }

    /// An imported take has no recipe, and never is.
    pub fn is_stale(&self, take: &Take) -> bool {
        let has_moved = |recipe: &Recipe| recipe.footings().is_some_and(|it| self.picks.have_left(&take.slot(), &it));
        self.is_stale_by_lock(take) || take.recipe.as_ref().is_some_and(has_moved)
    }

    pub(crate) fn is_stale_by_lock(&self, take: &Take) -> bool {
        match (&take.recipe, self.shots.get(&take.shot), self.frozen) {
            (Some(recipe), Some(shot), Some(frozen)) => recipe.is_stale(shot, frozen, &self.walk),
            _ => false,
        }
    }
}

impl Studio {
    /// What [`Self::lock`] would do.
    pub async fn preview_lock(&self) -> Result<LockReport> {
        Ok(plan(&mut *self.db.read().await?).await?.report)
    }

    /// Freezes the draft, unless the lock in force is the same.
    pub async fn lock(&self) -> Result<LockReport> {
        let mut db = self.db.write().await?;
        let Planned { report, in_force, new } = plan(&mut db).await?;
        if let Some(lock) = new {
            store::draft::insert_lock(&mut db, &lock).await?;
            let change = Change::Lock { before: in_force, after: Some(lock.number) };
            self.commit_edit(db, format!("Made lock {}", lock.number), vec![change]).await?;
        }
        Ok(report)
    }
}

struct Planned {
    report: LockReport,
    in_force: Option<u32>,
    new: Option<Lock>,
}

async fn plan(db: &mut Connection) -> Result<Planned> {
    let (draft, old) = (store::draft::draft(db).await?, store::draft::lock(db).await?);
    let in_force = old.as_ref().map(|lock| lock.number);
    let changes = draft.changes_since(old.as_ref().map_or(&Draft::default(), |lock| &lock.frozen));
    let mut report = LockReport {
        lock: in_force.unwrap_or_default(),
        changes,
        warnings: draft.look.warnings(),
        ..LockReport::default()
    };
    report.warnings.extend(draft.walk()?.troubles.into_iter().map(|trouble| trouble.message));
    if draft == Draft::default() && old.is_none() {
        return Err(Error::bad_input("There is nothing to lock yet. Write shots and set the look first."));
    }
    if report.changes.is_empty() && old.is_some() {
        return Ok(Planned { report, in_force, new: None });
    }

    let new = Lock { number: store::draft::next_lock_number(db).await?, frozen: draft };
    let (takes, picks) = (store::takes::every(db).await?, store::takes::picks(db).await?);
    let (before, after) = (Staleness::under(old.as_ref(), &picks), Staleness::under(Some(&new), &picks));
    let staled: Vec<_> = takes.iter().filter(|take| after.is_stale(take) && !before.is_stale(take)).collect();
    let shots: std::collections::HashSet<_> = staled.iter().map(|take| &take.shot).collect();
    report.lock = new.number;
    report.stale = staled.iter().map(|take| take.id).collect();
    report.stale_shots =
        new.frozen.shots.iter().map(|shot| &shot.id).filter(|id| shots.contains(id)).cloned().collect();
    Ok(Planned { report, in_force, new: Some(new) })
}
