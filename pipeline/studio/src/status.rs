//! Where the project stands, read in one transaction.

use std::collections::HashMap;

use shotlock_model::{
    Result,
    finding::{Pass, Severity},
    id::{ShotId, TakeId},
    lock::{Draft, Lock},
    recipe::{Basis, Picks},
    status::{ShotStatus, Standing, Status, Step},
};

use crate::{
    Studio,
    lock::Staleness,
    qc,
    store::{self, Connection, takes::Lead},
};

/// What the last status read. The window asks after every edit, and locks and takes never change.
#[derive(Default)]
pub(crate) struct Known {
    status: Option<Status>,
    lock: Option<Lock>,
    /// Whether each is stale under `lock`, and what it builds on where it follows the picks.
    stale: HashMap<TakeId, (bool, Option<Option<Basis>>)>,
}

impl Known {
    /// Brings the lock up to date, and with it the staleness of each of `leads`.
    async fn learn(&mut self, db: &mut Connection, leads: &HashMap<ShotId, Lead>, picks: &Picks) -> Result<()> {
        if store::draft::lock_number(db).await? != self.lock.as_ref().map(|lock| lock.number) {
            self.lock = store::draft::lock(db).await?;
            self.stale.clear();
        }
        let new: Vec<_> = leads.values().map(|lead| lead.id).filter(|id| !self.stale.contains_key(id)).collect();
        let takes = store::takes::with_ids(db, &new).await?;
        let staleness = Staleness::under(self.lock.as_ref(), picks);
        for take in takes {
            let is_stale = staleness.is_stale_by_lock(&take);
            let basis = take.recipe.filter(|recipe| recipe.follows_picks()).map(|recipe| recipe.basis);
            self.stale.insert(take.id, (is_stale, basis));
        }
        Ok(())
    }

    fn is_stale(&self, shot: &ShotId, take: TakeId, picks: &Picks) -> bool {
        let Some((by_lock, basis)) = self.stale.get(&take) else { return false };
        *by_lock || basis.as_ref().is_some_and(|basis| picks.have_left(shot, basis.as_ref()))
    }
}

impl Studio {
    pub async fn status(&self) -> Result<Status> {
        // Callers take turns, so that those who ask at once share one reading.
        let mut known = self.known.lock().await;
        let db = &mut *self.db.read().await?;
        let revision = store::draft::revision(db).await?;
        if let Some(status) = known.status.as_ref().filter(|status| status.revision == revision) {
            return Ok(status.clone());
        }
        let status = self.read_status(db, revision, &mut known).await?;
        known.status = Some(status.clone());
        Ok(status)
    }

    async fn read_status(&self, db: &mut Connection, revision: i64, known: &mut Known) -> Result<Status> {
        let (project, draft) = (store::draft::project(db).await?, store::draft::draft(db).await?);
        let (leads, picks) = (store::takes::leads(db).await?, store::takes::picks(db).await?);
        known.learn(db, &leads, &picks).await?;
        let (mut flags, tallies) = (store::draft::flags(db).await?, store::jobs::tallies(db).await?);
        let mut basis = store::qc::Basis::new();
        for shot in &draft.shots {
            let pick = leads.get(&shot.id).filter(|lead| lead.is_picked);
            basis.extend(pick.map(|pick| (pick.id, pick.first_frame, shot.frames(project.rate))));
        }
        let last = qc::current_run(db, &basis).await?;
        let (undo, redo) = (store::history::to_undo(db).await?, store::history::to_redo(db).await?);
        let unlocked = draft.changes_since(known.lock.as_ref().map_or(&Draft::default(), |lock| &lock.frozen));

        let mut open = HashMap::<_, u32>::new();
        for finding in last.report.findings.iter().filter(|finding| finding.needs_attention()) {
            *open.entry((finding.shot.clone(), finding.severity)).or_default() += 1;
        }
        let mut shots = Vec::with_capacity(draft.shots.len());
        for shot in draft.shots {
            let (lead, flag) = (leads.get(&shot.id), flags.remove(&shot.id));
            let findings = |severity| open.get(&(Some(shot.id.clone()), severity)).copied().unwrap_or_default();
            let mut status = ShotStatus {
                frames: shot.frames(project.rate),
                missing: shot.missing_parts(),
                standing: Standing::NoTakes,
                takes: lead.map_or(0, |lead| lead.clips),
                keyframes: lead.map_or(0, |lead| lead.keyframes),
                keyframe: picks.keyframes.get(&shot.id).copied(),
                queued: tallies.get(&shot.id).map_or(0, |tally| tally.active),
                pick: lead.filter(|lead| lead.is_picked).map(|lead| lead.id),
                flagged: flag.is_some(),
                flag,
                stale: lead.is_some_and(|lead| known.is_stale(&shot.id, lead.id, &picks)),
                errors: findings(Severity::Error),
                warnings: findings(Severity::Warning),
                poster: lead.map(|lead| &lead.media).or(shot.plate.as_ref().map(|plate| &plate.image)).cloned(),
                poster_frame: if lead.is_some_and(|lead| lead.is_drawn) { shot.frames(project.rate) } else { 0 },
                shot,
            };
            status.standing = status.work_out_standing();
            shots.push(status);
        }

        let mut status = Status {
            revision,
            root: self.root.to_string_lossy().into(),
            unlocked,
            lock: known.lock.as_ref().map(|lock| lock.number),
            frames: shots.iter().fold(0, |sum: u32, shot| sum.saturating_add(shot.frames)),
            checked: !basis.is_empty() && last.basis == basis && last.report.passes.len() == Pass::ALL.len(),
            next: Step::Export,
            undo: undo.map(|(_, summary)| summary),
            redo: redo.map(|(_, summary)| summary),
            project,
            look: draft.look,
            cast: draft.cast,
            shots,
        };
        status.next = status.work_out_next();
        Ok(status)
    }
}
