//! Where the project stands, read in one transaction.

use std::collections::HashMap;

use shotlock_model::{
    Result,
    cut::MAIN_CUT,
    finding::Severity,
    id::TakeId,
    lock::{Draft, Lock},
    recipe::{Footings, Picks, Recipe},
    status::{ShotStatus, Standing, Status, Step, VariantStatus},
    story::{Outline, ShotVariant},
};

use crate::{
    Studio,
    lock::Staleness,
    qc,
    store::{self, Connection, qc::Form, takes::Lead},
};

/// What the last status read. The window asks after every edit, and locks and takes never change.
#[derive(Default)]
pub(crate) struct Known {
    status: Option<Status>,
    lock: Option<Lock>,
    /// Whether each is stale under `lock`, and the picks that it builds on.
    stale: HashMap<TakeId, (bool, Option<Footings>)>,
}

impl Known {
    /// Brings the lock up to date, and with it the staleness of each of `leads`.
    async fn learn(&mut self, db: &mut Connection, leads: &HashMap<ShotVariant, Lead>, picks: &Picks) -> Result<()> {
        if store::draft::lock_number(db).await? != self.lock.as_ref().map(|lock| lock.number) {
            self.lock = store::draft::lock(db).await?;
            self.stale.clear();
        }
        let new: Vec<_> = leads.values().map(|lead| lead.id).filter(|id| !self.stale.contains_key(id)).collect();
        if new.is_empty() {
            return Ok(());
        }
        let staleness = Staleness::under(self.lock.as_ref(), picks);
        for take in store::takes::with_ids(db, &new).await? {
            let footings = take.recipe.as_ref().and_then(Recipe::footings);
            self.stale.insert(take.id, (staleness.is_stale_by_lock(&take), footings));
        }
        Ok(())
    }

    fn standing_of(&self, slot: &ShotVariant, lead: Option<&Lead>, picks: &Picks) -> VariantStatus {
        let is_stale = |(by_lock, footings): &(bool, Option<Footings>)| {
            *by_lock || footings.as_ref().is_some_and(|footings| picks.have_left(slot, footings))
        };
        VariantStatus {
            name: slot.1.clone(),
            takes: lead.map_or(0, |lead| lead.clips),
            keyframes: lead.map_or(0, |lead| lead.keyframes),
            pick: lead.filter(|lead| lead.is_picked).map(|lead| lead.id),
            keyframe: picks.keyframes.get(slot).copied(),
            stale: lead.and_then(|lead| self.stale.get(&lead.id)).is_some_and(is_stale),
            ..VariantStatus::default()
        }
    }
}

impl Studio {
    pub async fn status(&self) -> Result<Status> {
        // Callers take turns, so that those who ask at once share one reading.
        let mut known = self.known.lock().await;
        let db = &mut *self.db.read().await?;
        let revision = store::draft::revision(db).await?;
        if let Some(status) = known.status.as_ref().filter(|status| status.revision == revision) {
            // A backup is no change to the project, so the revision does not tell of it.
            return Ok(Status { backup_failure: self.backup_failure(), ..status.clone() });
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
        let (walk, refusal) =
            draft.walk().map_or_else(|error| (Default::default(), Some(error.message)), |walk| (walk, None));
        let present = qc::Present::of(db, &project, &draft, &walk, known.lock.as_ref(), &leads).await?;
        let results = qc::Results::read(db, present).await?;
        let (findings, of_main) = (results.of_the_shots().findings, results.gate_report(MAIN_CUT, &[Form::Cut], &[]));
        let (undo, redo) = (store::history::to_undo(db).await?, store::history::to_redo(db).await?);
        let unlocked = draft.changes_since(known.lock.as_ref().map_or(&Draft::default(), |lock| &lock.frozen));

        let mut open = HashMap::<_, Vec<_>>::new();
        for finding in findings.iter().filter(|finding| finding.needs_attention()) {
            open.entry((finding.shot.clone(), finding.severity)).or_default().push(finding.take);
        }
        let mut shots = Vec::with_capacity(draft.shots.len());
        for shot in draft.shots {
            let (lead, flag) = (walk.slots(&shot.id).find_map(|slot| leads.get(&slot)), flags.remove(&shot.id));
            let [errors, warnings] = [Severity::Error, Severity::Warning]
                .map(|severity| open.remove(&(Some(shot.id.clone()), severity)).unwrap_or_default());
            let variant = |slot| {
                let status = known.standing_of(&slot, leads.get(&slot), &picks);
                let own =
                    |all: &[Option<TakeId>]| all.iter().filter(|it| it.is_none() || **it == status.pick).count() as u32;
                VariantStatus { errors: own(&errors), warnings: own(&warnings), ..status }
            };
            let variants: Vec<_> = walk.slots(&shot.id).map(variant).collect();
            let of_all = |pick: fn(&VariantStatus) -> Option<TakeId>| {
                variants.iter().map(pick).reduce(|first, next| next.and(first))?
            };
            let picked_frames = lead.filter(|lead| lead.is_picked).and_then(|pick| pick.trimmed_frames);
            let mut status = ShotStatus {
                frames: picked_frames.unwrap_or(shot.frames(project.rate)),
                missing: shot.missing_parts(),
                standing: Standing::NoTakes,
                takes: variants.iter().map(|it| it.takes).sum(),
                keyframes: variants.iter().map(|it| it.keyframes).sum(),
                keyframe: of_all(|it| it.keyframe),
                queued: tallies.get(&shot.id).map_or(0, |tally| tally.active),
                pick: of_all(|it| it.pick),
                flagged: flag.is_some(),
                flag,
                stale: variants.iter().any(|it| it.stale),
                errors: errors.len() as u32,
                warnings: warnings.len() as u32,
                poster: lead.map(|lead| &lead.media).or(shot.plate.as_ref().map(|plate| &plate.image)).cloned(),
                poster_frame: if lead.is_some_and(|lead| lead.is_drawn) { shot.frames(project.rate) } else { 0 },
                state: walk.possible(&shot.id),
                variants: if variants.len() > 1 { variants } else { Vec::new() },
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
            examined: results.covers_the_picks(),
            checked: of_main.is_current && of_main.skipped.is_empty(),
            skipped: of_main.skipped,
            next: Step::Export,
            story: Outline { refusal, ..walk.outline() },
            undo: undo.map(|(_, summary)| summary),
            redo: redo.map(|(_, summary)| summary),
            backup_failure: self.backup_failure(),
            project,
            look: draft.look,
            cast: draft.cast,
            shots,
        };
        status.next = status.work_out_next();
        Ok(status)
    }
}
