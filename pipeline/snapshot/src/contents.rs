//! What a snapshot holds, and how the history's changes advance it.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use shotlock_api::*;
use shotlock_model::{Error, Result};

use crate::{Locked, Run, TakeRow, Takes, mark_waived};

/// A clone shares all that is large, and copies a part only once that is changed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Contents {
    pub revision: i64,
    /// The number of the history's last entry.
    pub last_entry: i64,
    pub project: Project,
    pub draft: Arc<Draft>,
    /// The shots that were taken off the list, as they last stood, and the slots of the studies.
    pub removed_shots: Arc<Vec<Shot>>,
    pub lock: Option<Arc<Locked>>,
    /// The flags, including those of removed shots, which come back if the shots do.
    pub flags: Arc<HashMap<ShotId, Flag>>,
    pub takes: Takes,
    pub tallies: Arc<HashMap<ShotId, Tally>>,
    pub notes: Arc<BTreeMap<String, Note>>,
    /// The cuts that have been edited, by name.
    pub cuts: Arc<Vec<Edit>>,
    /// The characters' lines, with the oldest first.
    pub lines: Arc<Vec<CharacterLine>>,
    /// The footage that has no shot yet, with the oldest first.
    pub bin: Arc<BTreeMap<BinId, BinItem>>,
    pub explainer: Option<Arc<Explainer>>,
    /// The reason for each waiver, by the finding's id.
    pub waivers: Arc<HashMap<String, String>>,
    /// The kept runs of QC. The run that a person last asked for comes first. Their findings carry the current waivers.
    pub runs: Arc<Vec<Run>>,
    /// The summaries of the edits that a person's undo and redo would act on, and of the latest edit of an agent.
    pub undo: Option<String>,
    pub redo: Option<String>,
    pub agent_undo: Option<String>,
}

/// How many jobs a shot has had.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub shot_key: u32,
    pub ever: u32,
    pub active: u32,
}

/// The id in `known` that a person means by `label`.
pub fn find_id<'a>(label: &str, known: impl Iterator<Item = &'a ShotId> + Clone) -> Result<&'a ShotId> {
    ShotId::find(label, known)
        .ok_or_else(|| Error::not_found(format!("There is no shot \"{label}\". Check its id in the shot list.")))
}

impl Contents {
    /// The listed shot that a person means by `label`.
    pub fn shot(&self, label: &str) -> Result<&Shot> {
        Ok(&self.draft.shots[self.place_of(label)?])
    }

    pub fn place_of(&self, label: &str) -> Result<usize> {
        let id = find_id(label, self.shot_ids())?;
        Ok(self.shot_ids().take_while(|other| *other != id).count())
    }

    pub fn shot_ids(&self) -> impl Iterator<Item = &ShotId> + Clone {
        self.draft.shots.iter().map(|shot| &shot.id)
    }

    /// The ids of removed shots, which are never used again.
    pub fn retired_ids(&self) -> Vec<ShotId> {
        self.removed_shots.iter().map(|shot| shot.id.clone()).collect()
    }

    /// As [`Self::shot`], but a removed shot is found too.
    pub fn any_shot_id(&self, label: &str) -> Result<&ShotId> {
        find_id(label, self.shot_ids().chain(self.removed_shots.iter().map(|shot| &shot.id)))
    }

    /// Shots name a sheet in any case, so two names that differ only in case are one sheet.
    pub fn find_sheet(&self, name: &str) -> Option<&Sheet> {
        let name = name.trim().to_lowercase();
        self.draft.cast.iter().find(|sheet| sheet.name.to_lowercase() == name)
    }

    pub fn sheet(&self, name: &str) -> Result<&Sheet> {
        self.find_sheet(name).ok_or_else(|| Error::not_found(format!("There is no cast sheet \"{name}\".")))
    }

    pub fn take_row(&self, id: TakeId) -> Result<&TakeRow> {
        let missing = || Error::not_found(format!("There is no take {id}. Check its id in the list of takes."));
        self.takes.find(id).ok_or_else(missing)
    }

    pub fn lock_number(&self) -> Option<u32> {
        self.lock.as_ref().map(|locked| locked.lock.number)
    }

    /// What takes are held to: the lock, or else the draft.
    pub fn frozen(&self) -> &Draft {
        self.lock.as_ref().map_or(&self.draft, |locked| &locked.lock.frozen)
    }

    /// The flags of the shots that are in the list.
    pub fn listed_flags(&self) -> HashMap<ShotId, Flag> {
        self.shot_ids().filter_map(|id| Some((id.clone(), self.flags.get(id)?.clone()))).collect()
    }

    /// The notes on one shot's takes, or on all, in the order of take and frame.
    pub fn notes_of(&self, shot: Option<&ShotId>) -> Vec<Note> {
        let is_wanted =
            |note: &&Note| shot.is_none_or(|shot| self.takes.find(note.take).is_some_and(|it| it.shot == *shot));
        let mut notes: Vec<_> = self.notes.values().filter(is_wanted).cloned().collect();
        notes.sort_by_key(|note| (note.take, note.frame, note.at_ms));
        notes
    }

    /// Every finding of every run, including findings of takes that are no longer picked.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let mut ids = std::collections::HashSet::new();
        self.runs.iter().flat_map(|run| &run.report.findings).filter(move |finding| ids.insert(&finding.id))
    }

    /// Applies one history entry's changes, as the database did. Changes to the shot list wait in `shots` for
    /// [`Self::set_list`], and the project's settings and lock are read as they stand.
    pub fn apply(&mut self, changes: &[Change], shots: &mut HashMap<ShotId, Shot>) {
        for change in in_applying_order(changes) {
            match change {
                Change::Shot { shot, after: Some(after), .. } => {
                    shots.insert(shot.clone(), Shot::clone(after));
                }
                Change::Shot { after: None, .. }
                | Change::Order { .. }
                | Change::Project { .. }
                | Change::Lock { .. } => {}
                Change::Look { after, .. } => Arc::make_mut(&mut self.draft).look.clone_from(after),
                Change::Sheet { name, after, .. } => {
                    let cast = &mut Arc::make_mut(&mut self.draft).cast;
                    cast.retain(|sheet| sheet.name != *name);
                    cast.extend(after.clone());
                    cast.sort_by(|a, b| a.name.cmp(&b.name));
                }
                Change::Cut { .. } => change.clone().apply_to_cuts(Arc::make_mut(&mut self.cuts)),
                Change::Line { line, after, .. } => {
                    let lines = Arc::make_mut(&mut self.lines);
                    lines.retain(|known| known.id != *line);
                    lines.extend(after.clone());
                    lines.sort_by(|a, b| (a.id.len(), &a.id).cmp(&(b.id.len(), &b.id)));
                }
                Change::Bin { item, after, .. } => {
                    let bin = Arc::make_mut(&mut self.bin);
                    match after {
                        Some(after) => bin.insert(*item, BinItem::clone(after)),
                        None => bin.remove(item),
                    };
                }
                Change::Explainer { after, .. } => self.explainer = after.clone().map(Arc::from),
                Change::Verdict { take, after, .. } => self.takes.change(*take, |row| row.verdict = *after),
                Change::Suggestion { take, after, .. } => {
                    self.takes.change(*take, |row| row.suggested.clone_from(after))
                }
                Change::Trim { take, after, .. } => self.takes.change(*take, |row| row.first_frame = *after),
                Change::TrimEnd { take, after, .. } => self.takes.change(*take, |row| row.end_frame = *after),
                Change::Flag { shot, after, .. } => set(Arc::make_mut(&mut self.flags), shot, after),
                Change::Waiver { finding, after, .. } => set(Arc::make_mut(&mut self.waivers), finding, after),
                Change::Note { note, after, .. } => {
                    let notes = Arc::make_mut(&mut self.notes);
                    match after {
                        Some(after) => notes.insert(note.clone(), after.clone()),
                        None => notes.remove(note),
                    };
                }
            }
        }
    }

    /// Puts the shots in the database's order, with the `changed` ones in place of their earlier selves. It gives
    /// `None` where the database has a shot that no change has told of.
    pub fn set_list(
        &mut self,
        listed: &[ShotId],
        removed: &[ShotId],
        mut changed: HashMap<ShotId, Shot>,
    ) -> Option<()> {
        let (earlier, earlier_removed) = (self.draft.clone(), self.removed_shots.clone());
        let known: HashMap<_, _> = earlier.shots.iter().chain(&*earlier_removed).map(|shot| (&shot.id, shot)).collect();
        let mut shots_of = |ids: &[ShotId]| -> Option<Vec<_>> {
            ids.iter().map(|id| changed.remove(id).or_else(|| known.get(id).copied().cloned())).collect()
        };
        self.draft =
            Arc::new(Draft { look: earlier.look.clone(), cast: earlier.cast.clone(), shots: shots_of(listed)? });
        self.removed_shots = Arc::new(shots_of(removed)?);
        Some(())
    }

    /// Call this once the runs or the waivers have changed.
    pub fn mark_waivers(&mut self) {
        for run in Arc::make_mut(&mut self.runs) {
            mark_waived(&mut run.report.findings, &self.waivers);
        }
    }
}

fn set<K: Clone + Eq + std::hash::Hash, V: Clone>(map: &mut HashMap<K, V>, key: &K, value: &Option<V>) {
    match value {
        Some(value) => map.insert(key.clone(), value.clone()),
        None => map.remove(key),
    };
}
