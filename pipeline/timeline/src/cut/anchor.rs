//! Where titles, captions, sounds and annotations start, and how they keep to their frame when an item is trimmed.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use shotlock_model::{
    id::{MediaId, ShotId},
    names::is_default,
};

use super::{Attachment, Cut, Edit, Envelope, Item, Overlay, Pace};

/// A time that moves with an item. With no item, it counts from the film's start.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Anchor {
    pub item: Option<String>,
    pub offset: u32,
    /// How the item played when `offset` was counted. With `None`, the offset counts in the item as it plays now.
    #[serde(skip_serializing_if = "is_default")]
    pub timing: Option<Timing>,
    /// The trimmed start that `offset` counts from in each take, by [`super::Source::footage`]. In any other take, it
    /// counts from where that take starts now.
    #[serde(skip_serializing_if = "is_default")]
    pub take_starts: BTreeMap<MediaId, u32>,
}

/// How an item's frames lie over those of its take.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Timing {
    /// Frames of the take that are left out, after its own trim.
    pub skip: f64,
    pub speed: f64,
    /// The first frame of the item that repeats a held one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hold_from: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hold: u32,
    /// The frames from the item's start until another shot or a card is shown.
    pub frames: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ramp: Envelope,
    /// See [`super::TimeMap::reversed_over`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub reversed_over: Option<u32>,
}

impl Timing {
    pub(super) fn of(cut: &Cut, index: usize) -> Self {
        let item = &cut.items[index];
        let later_parts =
            cut.items[index + 1..].iter().take_while(|next| item.shot.is_some() && next.shot == item.shot);
        Self {
            skip: f64::from(item.skip) + item.phase,
            speed: item.speed,
            hold_from: if item.hold == 0 { 0 } else { item.hold_at.map_or(item.frames - item.hold, |at| at + 1) },
            hold: item.hold,
            frames: item.frames + later_parts.map(|part| part.frames).sum::<u32>(),
            ramp: item.ramp.clone(),
            reversed_over: item.time_map().reversed_over,
        }
    }

    pub(super) fn pace(&self) -> Pace<'_> {
        Pace { speed: self.speed, ramp: &self.ramp }
    }

    /// Counts a number of played frames from the other end, where the item plays backward.
    fn turned(&self, played: i64) -> i64 {
        self.reversed_over.map_or(played, |all| i64::from(all) - 1 - played)
    }

    fn position_after(&self, played: u32) -> f64 {
        self.pace().advance(self.skip, self.turned(played.into()) as f64)
    }

    /// The frame of an item with the timing `now` that shows what this timing showed at `offset`. That frame may lie
    /// outside the item. The take's start has meanwhile been trimmed by `trimmed` more frames.
    fn carry_over(&self, offset: u32, now: &Self, trimmed: f64) -> i64 {
        let held_frame = |it: &Self| it.position_after(it.hold_from.saturating_sub(1));
        // A hold at the end goes with the end, but a freeze is of one frame.
        let is_same_hold = self.hold_from.saturating_add(self.hold) >= self.frames
            || (held_frame(self) - trimmed - held_frame(now)).abs() < self.speed.max(now.speed).max(1.0);
        let played = match offset.checked_sub(self.hold_from) {
            None => offset,
            Some(held) if held >= self.hold => offset - self.hold,
            Some(held) if held < now.hold && is_same_hold => return i64::from(now.hold_from + held),
            Some(_) => self.hold_from.saturating_sub(1),
        };
        let in_take = self.position_after(played) - trimmed;
        let played = now.turned((now.pace().frames_between(now.skip, in_take) + 1e-6).floor() as i64);
        if played < i64::from(now.hold_from) { played } else { played + i64::from(now.hold) }
    }
}

impl Anchor {
    /// An anchor on the item that shows this frame of the film.
    pub fn at(frame: u32, cut: &Cut) -> Self {
        let index = cut.index_at(frame);
        let Some(item) = cut.items.get(index) else { return Self::in_film(frame) };
        let mut anchor = Self { item: Some(item.id.clone()), offset: frame - item.start, ..Self::default() };
        anchor.tie(cut, index);
        anchor
    }

    pub fn in_film(offset: u32) -> Self {
        Self { offset, ..Self::default() }
    }

    /// Records the frame that the anchor is on, so that later trims leave it there. An anchor past its item's end is on
    /// no frame.
    pub(super) fn tie(&mut self, cut: &Cut, index: usize) {
        let item = &cut.items[index];
        if self.timing.is_some() || self.offset >= item.frames {
            return;
        }
        self.timing = Some(Timing::of(cut, index));
        if let Some(source) = &item.source {
            self.take_starts.entry(source.footage.clone()).or_insert(source.first_frame - item.skip);
        }
    }

    /// Whether the anchor's frame, which may be trimmed away, comes no sooner than `offset` frames into this item.
    pub(super) fn is_at_or_after(&self, offset: u32, cut: &Cut, index: usize) -> bool {
        let trimmed = self.trimmed_since(&cut.items[index]);
        self.timing
            .as_ref()
            .is_some_and(|then| then.carry_over(self.offset, &Timing::of(cut, index), trimmed) >= offset.into())
    }

    fn is_tied(&self) -> bool {
        self.timing.is_some() || !self.take_starts.is_empty()
    }

    /// By how many frames the start of the item's take has been trimmed since the anchor was tied.
    fn trimmed_since(&self, item: &Item) -> f64 {
        let Some(source) = &item.source else { return 0.0 };
        let now = f64::from(source.first_frame - item.skip);
        self.take_starts.get(&source.footage).map_or(0.0, |&then| now - f64::from(then))
    }
}

impl Overlay {
    /// A caption or an effect is about one frame. Anything else is about its whole item, and outlasts a trim of the
    /// item's start.
    fn needs_its_frame(&self) -> bool {
        matches!(self.what, Attachment::Caption(_) | Attachment::Sound(_)) && !self.is_music()
    }

    /// Whether the overlay starts with its item, however the item is trimmed.
    fn opens_its_item(&self) -> bool {
        self.at.offset == 0 && !self.needs_its_frame()
    }
}

impl Edit {
    /// Call this before an item is given another start, length, speed or hold.
    pub(super) fn tie_to_item(&mut self, cut: &Cut, index: usize) {
        let is_on_it = |pinned: &&mut Overlay| pinned.at.item.as_ref() == Some(&cut.items[index].id);
        for pinned in self.pinned.iter_mut().filter(is_on_it).filter(|pinned| !pinned.opens_its_item()) {
            pinned.at.tie(cut, index);
        }
    }

    /// Call this before a take that shows `shot` for `frames`, from `first_frame` on, is trimmed.
    pub fn tie_to_take(&mut self, shot: &ShotId, footage: &MediaId, first_frame: u32, frames: u32) {
        for item in self.items.iter_mut().filter(|item| item.shot.as_ref() == Some(shot)) {
            if item.hold_at.is_some() {
                item.hold_take_starts.entry(footage.clone()).or_insert(first_frame);
            }
            let length = item.frames.unwrap_or(item.rest_of(frames)).saturating_add(item.hold);
            for pinned in self.pinned.iter_mut().filter(|pinned| pinned.at.item.as_ref() == Some(&item.id)) {
                let is_on_a_frame = pinned.at.is_tied() || pinned.at.offset < length;
                if is_on_a_frame && !pinned.opens_its_item() {
                    pinned.at.take_starts.entry(footage.clone()).or_insert(first_frame);
                }
            }
        }
    }

    /// Moves each overlay to the part of a split shot that now shows the overlay's frame.
    pub(super) fn pin_where_shown(&mut self, cut: &Cut) {
        let locator = Locator::new(self, cut);
        let places: Vec<_> = self.pinned.iter().map(|pinned| locator.place(pinned)).collect();
        for (pinned, place) in self.pinned.iter_mut().zip(places) {
            let Place::Shown(frame) = place else { continue };
            let showing = &cut.items[cut.index_at(frame)].id;
            if pinned.at.timing.is_some() {
                pinned.at.item = Some(showing.clone());
            } else if pinned.at.item.as_ref() != Some(showing) {
                pinned.at = Anchor::at(frame, cut);
            }
        }
    }
}

/// Where an overlay starts, as a frame of the film.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Place {
    Shown(u32),
    /// The overlay was put past the end of its item, or has no item.
    Loose(u32),
    TrimmedAway,
    /// The overlay's item has left the cut.
    Gone,
}

impl Place {
    pub fn frame(self) -> Option<u32> {
        match self {
            Self::Shown(frame) | Self::Loose(frame) => Some(frame),
            Self::TrimmedAway | Self::Gone => None,
        }
    }
}

/// Finds the frames of anchors in a cut.
pub(super) struct Locator<'a> {
    cut: &'a Cut,
    indices: HashMap<&'a str, usize>,
    /// For each item, the first of the parts that it was split into.
    first_parts: HashMap<&'a str, &'a str>,
    /// For each first part, the indices in the cut of that part and of the later parts.
    parts: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Locator<'a> {
    pub fn new(edit: &'a Edit, cut: &'a Cut) -> Self {
        let indices: HashMap<_, _> = cut.items.iter().enumerate().map(|(index, it)| (it.id.as_str(), index)).collect();
        let mut latest_of_shot = HashMap::new();
        let mut first_parts = HashMap::new();
        let mut parts = HashMap::<_, Vec<_>>::new();
        for entry in &edit.items {
            let id = entry.id.as_str();
            let first = latest_of_shot.get(&entry.shot).copied().filter(|_| entry.is_split_off).unwrap_or(id);
            latest_of_shot.insert(&entry.shot, first);
            first_parts.insert(id, first);
            parts.entry(first).or_default().extend(indices.get(id));
        }
        Self { cut, indices, first_parts, parts }
    }

    pub fn place(&self, pinned: &Overlay) -> Place {
        let anchor = &pinned.at;
        let Some(id) = anchor.item.as_deref() else { return Place::Loose(anchor.offset) };
        let own = self.indices.get(id).copied();
        let parts = self.first_parts.get(id).map_or(&[][..], |first| &self.parts[first]);
        if parts.is_empty() {
            return Place::Gone;
        }
        if let Some(item) = own.map(|index| &self.cut.items[index])
            && (pinned.opens_its_item() || !anchor.is_tied())
        {
            let frame = item.start.saturating_add(anchor.offset);
            return if anchor.offset < item.frames { Place::Shown(frame) } else { Place::Loose(frame) };
        }
        let Some(then) = anchor.timing.clone().or(own.map(|index| Timing::of(self.cut, index))) else {
            return Place::TrimmedAway;
        };
        let offset_in = |index: usize| {
            then.carry_over(anchor.offset, &Timing::of(self.cut, index), anchor.trimmed_since(&self.cut.items[index]))
        };
        for &index in own.iter().chain(parts) {
            let (item, offset) = (&self.cut.items[index], offset_in(index));
            if (0..item.frames.into()).contains(&offset) {
                return Place::Shown(item.start + offset as u32);
            }
        }
        match own {
            Some(index) if offset_in(index) < 0 && !pinned.needs_its_frame() => {
                Place::Shown(self.cut.items[self.cut.run_around(index).start].start)
            }
            _ => Place::TrimmedAway,
        }
    }
}
