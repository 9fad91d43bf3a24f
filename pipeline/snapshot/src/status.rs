//! Where the project and each of its shots stand.

use std::collections::HashMap;

use shotlock_api::*;
use shotlock_model::story::Outline;

use crate::{Form, Freshness, Snapshot};

/// The takes that a shot's open findings are of, or `None` for a finding of the shot as a whole.
#[derive(Default)]
struct Open {
    errors: Vec<Option<TakeId>>,
    warnings: Vec<Option<TakeId>>,
}

impl Snapshot {
    /// A trailer may have a slide too, and is not an explainer for that.
    pub fn is_an_explainer(&self) -> bool {
        self.explainer.is_some() && self.cuts.iter().any(|edit| edit.name == MAIN_CUT && edit.story == Story::Explainer)
    }

    /// The takes that stand for their variants, and whose freshness `known` lacks.
    pub fn leads_missing_from(&self, known: &HashMap<TakeId, Freshness>) -> Vec<TakeId> {
        self.leads().values().map(|lead| lead.id).filter(|id| !known.contains_key(id)).collect()
    }

    /// The project's status. `freshness` must cover each take in [`Self::leads`]. The caller fills in the root and a
    /// backup's failure.
    pub fn status(&self, freshness: &HashMap<TakeId, Freshness>) -> Status {
        let results = self.results();
        let mut open = HashMap::<_, Open>::new();
        for finding in results.of_the_shots().into_iter().filter(Finding::needs_attention) {
            let Some(shot) = finding.shot else { continue };
            let of_shot = open.entry(shot).or_default();
            if finding.severity == Severity::Error {
                of_shot.errors.push(finding.take);
            } else {
                of_shot.warnings.push(finding.take);
            }
        }
        let of_shot = |shot: &Shot| self.shot_status(shot, open.remove(&shot.id).unwrap_or_default(), freshness);
        let shots: Vec<_> = self.draft.shots.iter().map(of_shot).collect();
        let of_main = results.for_export(MAIN_CUT, &[Form::Cut], &[]);
        let mut status = Status {
            revision: self.revision,
            root: String::new(),
            project: self.project.clone(),
            look: self.draft.look.clone(),
            cast: self.draft.cast.clone(),
            lock: self.lock_number(),
            unlocked: self.unlocked().to_vec(),
            frames: shots.iter().fold(0, |sum: u32, shot| sum.saturating_add(shot.frames)),
            shots,
            story: Outline { refusal: self.walk().err().map(|error| error.message), ..self.walk_or_plain().outline() },
            examined: results.covers_the_picks(),
            checked: of_main.is_current && of_main.skipped.is_empty(),
            skipped: of_main.skipped,
            is_an_explainer: self.is_an_explainer(),
            next: Step::Export,
            undo: self.undo.clone(),
            redo: self.redo.clone(),
            agent_undo: self.agent_undo.clone(),
            backup_failure: None,
        };
        status.next = status.work_out_next();
        status
    }

    fn shot_status(&self, shot: &Shot, open: Open, freshness: &HashMap<TakeId, Freshness>) -> ShotStatus {
        let (walk, leads, picks) = (self.walk_or_plain(), self.leads(), self.picks());
        let variant = |slot: ShotVariant| {
            let lead = leads.get(&slot);
            let pick = lead.filter(|lead| lead.is_picked).map(|lead| lead.id);
            let own = |all: &[Option<TakeId>]| all.iter().filter(|it| it.is_none() || **it == pick).count() as u32;
            VariantStatus {
                takes: lead.map_or(0, |lead| lead.clips),
                keyframes: lead.map_or(0, |lead| lead.keyframes),
                pick,
                keyframe: picks.keyframes.get(&slot).copied(),
                stale: lead.and_then(|lead| freshness.get(&lead.id)).is_some_and(|it| it.is_stale(&slot, picks)),
                errors: own(&open.errors),
                warnings: own(&open.warnings),
                name: slot.1,
            }
        };
        let variants: Vec<_> = walk.slots(&shot.id).map(variant).collect();
        // The shot has a pick only once each of its variants has a pick.
        let of_all = |pick: fn(&VariantStatus) -> Option<TakeId>| {
            variants.iter().map(pick).reduce(|first, next| next.and(first))?
        };
        let lead = walk.slots(&shot.id).find_map(|slot| leads.get(&slot));
        let (flag, frames) = (self.flags.get(&shot.id).cloned(), shot.frames(self.project.rate));
        let suggested = self.takes.of_shot(&shot.id).iter().rev().filter(|row| row.suggested.is_some());
        let mut status = ShotStatus {
            shot: shot.clone(),
            frames: lead.filter(|lead| lead.is_picked).and_then(|pick| pick.trimmed_frames).unwrap_or(frames),
            missing: shot.missing_parts(),
            standing: Standing::NoTakes,
            takes: variants.iter().map(|it| it.takes).sum(),
            keyframes: variants.iter().map(|it| it.keyframes).sum(),
            keyframe: of_all(|it| it.keyframe),
            queued: self.tallies.get(&shot.id).map_or(0, |tally| tally.active),
            pick: of_all(|it| it.pick),
            suggested: suggested.max_by_key(|row| row.role).map(|row| row.id),
            flagged: flag.is_some(),
            flag,
            stale: variants.iter().any(|it| it.stale),
            errors: open.errors.len() as u32,
            warnings: open.warnings.len() as u32,
            poster: lead.map(|lead| &lead.media).or(shot.plate.as_ref().map(|plate| &plate.image)).cloned(),
            poster_frame: if lead.is_some_and(|lead| lead.is_drawn) { frames } else { 0 },
            state: walk.possible(&shot.id),
            variants: if variants.len() > 1 { variants } else { Vec::new() },
        };
        status.standing = status.work_out_standing();
        status
    }
}
