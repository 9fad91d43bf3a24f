//! A cut that holds every shot once, made to follow one way through the story.

use std::collections::{HashMap, HashSet};

use shotlock_model::{id::ShotId, shot::Shot, time::Rate};

use super::{Anchor, Envelope, Item, edit::*};

impl Edit {
    /// The cut's shots, each once, in the cut's order.
    pub fn shots(&self) -> Vec<&ShotId> {
        let mut seen = HashSet::new();
        self.items.iter().filter_map(|item| item.shot.as_ref()).filter(|&shot| seen.insert(shot)).collect()
    }

    /// A cut with the items of `shots` in that order, and for each item the index of its shot in `shots`. A card goes
    /// with the shot after it. Cards before the first shot stay if `opens` is set, and cards after the last shot stay
    /// if `closes` is set. The items of the `removed` shots are treated as cards, since their sounds may run on.
    pub fn along(&self, shots: &[&ShotId], [opens, closes]: [bool; 2], removed: &[Shot]) -> (Self, Vec<usize>) {
        let removed: HashSet<_> = removed.iter().map(|shot| &shot.id).collect();
        let is_listed = |shot: &&ShotId| !removed.contains(shot);
        let first = self.items.iter().position(|item| item.shot.as_ref().filter(is_listed).is_some()).unwrap_or(0);
        let (mut groups, mut cards) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for item in &self.items[first..] {
            cards.push(item.clone());
            if let Some(shot) = item.shot.as_ref().filter(is_listed) {
                groups.entry(shot).or_default().append(&mut cards);
            }
        }
        let mut items: Vec<_> = self.items[..first].iter().filter(|_| opens).map(|card| (card.clone(), 0)).collect();
        let (mut pinned, mut visits) = (self.pinned.clone(), HashMap::<_, usize>::new());
        for (place, &shot) in shots.iter().enumerate() {
            let visit = *visits.entry(shot).and_modify(|visit| *visit += 1).or_insert(1);
            // A loop shows an item again, with all of its overlays.
            let again = |id: &str| if visit == 1 { id.to_owned() } else { format!("{id}~{visit}") };
            for item in groups.get(shot).into_iter().flatten() {
                let own = self.pinned.iter().filter(|it| visit > 1 && it.at.item.as_ref() == Some(&item.id));
                let anchor = |it: &Overlay| Anchor { item: Some(again(&item.id)), ..it.at.clone() };
                for it in own {
                    let mut copy = Overlay { id: again(&it.id), at: anchor(it), ..it.clone() };
                    if let Attachment::Cover(cover) = &mut copy.what {
                        cover.clip.id.clone_from(&copy.id);
                    }
                    pinned.push(copy);
                }
                items.push((ItemEdit { id: again(&item.id), ..item.clone() }, place));
            }
        }
        items.extend(cards.into_iter().filter(|_| closes).map(|card| (card, shots.len().saturating_sub(1))));
        let (items, places) = items.into_iter().unzip();
        (Self { items, pinned, fade_out: if closes { self.fade_out } else { 0 }, ..self.clone() }, places)
    }
}

impl ItemEdit {
    /// Two silent items that play the last `frames` in which this one moves, away from its last picture and back to it.
    /// `shown` is this item as it is laid out.
    pub fn back_and_forth(&self, shown: &Item, frames: u32, rate: Rate) -> [Self; 2] {
        let moving = (shown.frames - shown.hold - shown.frames_lacking(rate)).max(1);
        let (map, frames) = (shown.time_map(), frames.clamp(1, moving));
        let last = (map.position_after((moving - 1).into()) - f64::from(map.origin)).max(0.0);
        let start = if self.reverse { last } else { (last - f64::from(frames - 1) * self.speed()).max(0.0) };
        [("away", !self.reverse), ("back", self.reverse)].map(|(name, reverse)| Self {
            id: format!("{}~{name}", self.id),
            skip: start as u32,
            phase: start.fract(),
            frames: Some(frames),
            reverse,
            ramp: Envelope::default(),
            hold: 0,
            hold_at: None,
            is_split_off: false,
            transition: Transition::Cut,
            line: Some("-".into()),
            recording: None,
            stretch: false,
            mute: true,
            ..self.clone()
        })
    }
}
