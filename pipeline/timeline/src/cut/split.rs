//! Splitting an item in two, keeping its parts together, and playing them as the one item that they were.

use std::{collections::HashSet, ops::Range};

use shotlock_model::{Error, Result, id::ShotId};

use super::{
    Attachment, Cut, Edit, Item, ItemEdit, Sound, Transition,
    anchor::{Anchor, Locator},
};

/// A position in a take, as whole frames and the share of one more.
pub(super) fn frame_and_phase(position: f64) -> (u32, f64) {
    let frame = (position + 1e-6).floor();
    // Rounding keeps the noise of floating point out of a dump.
    let phase = ((position - frame).max(0.0) * 1e8).round() / 1e8;
    (frame as u32, phase)
}

impl Edit {
    /// Splits the item at `frame`, and returns the id of the second part. `lay_out` makes a cut from the edit as it
    /// then is.
    pub fn split(&mut self, frame: u32, cut: &Cut, lay_out: impl Fn(&Self) -> Result<Cut>) -> Result<String> {
        let index = cut.index_at(frame);
        let is_moving = |item: &&Item| {
            let has_a_hidden_freeze = item.hold == 0 && self.items.iter().any(|it| it.id == item.id && it.hold > 0);
            item.hold_at.is_none()
                && !has_a_hidden_freeze
                && (item.start + 1..item.start + item.frames - item.hold).contains(&frame)
        };
        let found = cut.items.get(index).filter(is_moving).and_then(|item| Some((item, item.shot.as_ref()?)));
        let (item, shot) =
            found.ok_or_else(|| Error::bad_input("Split inside a shot that is moving there, and has no freeze."))?;
        let offset = frame - item.start;
        if offset < item.dissolve.max(item.fade_in) || item.frames - offset < item.fade_out {
            return Err(Error::bad_input("A split there would cut a dissolve or a fade short. Split outside it."));
        }

        self.pin_where_shown(cut);
        let locator = Locator::new(self, cut);
        let starts: Vec<_> = self.pinned.iter().map(|pinned| locator.place(pinned).frame()).collect();
        self.tie_to_item(cut, index);

        let (place, id) = (self.place_of(&item.id)?, self.new_id(&format!("{shot}+")));
        let first = &mut self.items[place];
        let played = item.frames - item.hold;
        let forward = if item.reverse { played - offset } else { offset };
        let (skip, phase) = frame_and_phase(item.pace().advance(f64::from(item.skip) + item.phase, forward.into()));
        (first.hold_at, first.hold_passed, first.hold_take_starts) = Default::default();
        let mut second = ItemEdit {
            id: id.clone(),
            is_split_off: true,
            skip,
            phase,
            frames: first.frames.map(|frames| frames.saturating_sub(offset).max(1)),
            line: Some("-".into()),
            recording: None,
            recorded_line: None,
            transition: Transition::Cut,
            sound_lead: 0,
            ..first.clone()
        };
        first.frames = Some(offset);
        (first.hold, first.sound_lag) = (0, 0);
        // Going backward, the first part has the later frames of the take.
        if item.reverse {
            std::mem::swap(&mut first.skip, &mut second.skip);
            std::mem::swap(&mut first.phase, &mut second.phase);
            second.frames = Some(played - offset);
        }
        self.items.insert(place + 1, second);
        // With no length of its own, the second part still ends with the shot. It is given a length where that would
        // change the film, as when the item was stretched past the shot's end.
        let tried = lay_out(self)?;
        if tried.frames() != cut.frames() || tried.items.len() == cut.items.len() {
            self.items[place + 1].frames = Some(played - offset);
        }

        for (pinned, start) in self.pinned.iter_mut().zip(starts) {
            let is_later = start.map_or_else(|| pinned.at.is_at_or_after(offset, cut, index), |start| start >= frame);
            if pinned.at.item.as_ref() == Some(&item.id) && is_later {
                let counted_from = if pinned.at.timing.is_some() { 0 } else { offset };
                let offset = pinned.at.offset.saturating_sub(counted_from);
                pinned.at = Anchor { item: Some(id.clone()), offset, ..pinned.at.clone() };
            }
            if let Attachment::Sound(Sound { hit_at: Some(at), .. }) = &mut pinned.what
                && at.item.as_ref() == Some(&item.id)
                && at.offset >= offset
            {
                (at.item, at.offset) = (Some(id.clone()), at.offset - offset);
            }
        }
        Ok(id)
    }

    /// Sets `is_split_off` in a cut that was stored without that mark. A later part is known by following an item of
    /// the same shot, being silent, and starting further into the shot.
    pub(super) fn mark_parts(&mut self) {
        for index in 1..self.items.len() {
            let (before, entry) = (&self.items[index - 1], &self.items[index]);
            let is_another_item = entry.shot.is_some() && entry.own_shot().is_none();
            if is_another_item && entry.shot == before.shot && entry.is_silent() && entry.skip > before.skip {
                self.items[index].is_split_off = true;
            }
        }
    }

    /// The items in the groups that move as one, each with the shot that it stands for in the list.
    ///
    /// A shot's group runs from its own item to its last part, with whatever was put between them. Where its own item
    /// was taken out, the next part leads. Every other item is a group of its own, and stands for no shot.
    pub(super) fn take_groups(&mut self) -> Vec<Group> {
        let items = std::mem::take(&mut self.items);
        let mut met: HashSet<_> = items.iter().filter_map(ItemEdit::own_shot).cloned().collect();
        let mut groups = Vec::<Group>::new();
        let mut latest_shot = None::<usize>;
        for entry in items {
            let is_first_met = entry.shot.as_ref().is_some_and(|shot| met.insert(shot.clone()));
            if entry.own_shot().is_some() || entry.is_split_off && is_first_met {
                latest_shot = Some(groups.len());
                groups.push(Group { shot: entry.shot.clone(), items: vec![entry] });
            } else if let Some(index) = entry.is_split_off.then(|| group_of(&entry, &groups, latest_shot)).flatten() {
                let between = groups.split_off(index + 1).into_iter().flat_map(|group| group.items);
                groups[index].items.extend(between.chain([entry]));
            } else {
                groups.push(Group { shot: None, items: vec![entry] });
            }
        }
        groups
    }
}

/// The group that a later part belongs to: that of the latest shot, or of a repeat of its own shot since then.
fn group_of(part: &ItemEdit, groups: &[Group], latest_shot: Option<usize>) -> Option<usize> {
    (latest_shot.unwrap_or(0)..groups.len()).rev().find(|&at| groups[at].items[0].shot == part.shot)
}

pub(super) struct Group {
    pub shot: Option<ShotId>,
    /// A group has at least one item.
    pub items: Vec<ItemEdit>,
}

/// Sorts the groups that have a rank among the places that they hold. The others stay where they are.
pub(super) fn sort_groups(groups: &mut [Group], rank: impl Fn(&Group) -> Option<usize>) {
    let mut ranked: Vec<_> = groups.iter_mut().filter_map(|group| Some((rank(group)?, group))).collect();
    let take = |group: &mut Group| Group { shot: group.shot.take(), items: std::mem::take(&mut group.items) };
    let mut sorted: Vec<_> = ranked.iter_mut().map(|(rank, group)| (*rank, take(group))).collect();
    sorted.sort_by_key(|(rank, _)| *rank);
    for ((_, place), (_, group)) in ranked.into_iter().zip(sorted) {
        *place = group;
    }
}

impl Item {
    /// The item's position in its take after `at` frames, assuming that nothing is held before then.
    pub(super) fn position_at(&self, at: u32) -> f64 {
        self.time_map().position_after(at.into())
    }

    /// Whether the take plays on from `before` into this item, with no visible cut.
    pub(super) fn runs_on_from(&self, before: &Self) -> bool {
        let take = |item: &Self| item.source.as_ref().map(|source| source.take);
        self.shot.is_some()
            && self.shot == before.shot
            && take(self) == take(before)
            && (self.speed, &self.ramp, self.reverse) == (before.speed, &before.ramp, before.reverse)
            && [before.hold, before.fade_out, self.dissolve, self.fade_in] == [0; 4]
            && (before.position_at(before.frames) - self.position_at(0)).abs() < 1e-5
    }

    /// The one item that plays as `parts` do, each of which runs on from the one before.
    pub(super) fn joined(parts: &[Self]) -> Self {
        let (first, last) = (&parts[0], &parts[parts.len() - 1]);
        let before_last = last.start - first.start;
        let earliest = if first.reverse { last } else { first };
        Self {
            frames: before_last + last.frames,
            hold: last.hold,
            hold_at: last.hold_at.map(|at| before_last + at),
            fade_out: last.fade_out,
            edges: [first.edges[0], last.edges[1]],
            sound_lag: last.sound_lag,
            skip: earliest.skip,
            phase: earliest.phase,
            source: earliest.source.clone(),
            ..first.clone()
        }
    }
}

impl Cut {
    /// The items around this one through which its take plays on.
    pub(super) fn run_around(&self, index: usize) -> Range<usize> {
        let runs_on = |&later: &usize| self.items[later].runs_on_from(&self.items[later - 1]);
        let before = (1..=index).rev().take_while(runs_on).count();
        let after = (index + 1..self.items.len()).take_while(runs_on).count();
        index - before..index + after + 1
    }

    /// The items as they are heard: parts whose sound plays on are one item, which has no seam.
    pub fn heard_items(&self) -> Vec<Item> {
        let sounds_on = |before: &Item, item: &Item| {
            item.runs_on_from(before) && item.gain_db == before.gain_db && [before.sound_lag, item.sound_lead] == [0; 2]
        };
        self.items.chunk_by(sounds_on).map(Item::joined).collect()
    }
}
