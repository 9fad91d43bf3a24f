//! A cut that follows the main cut's changes, such as an upright or a short version of it.
//!
//! It is a whole edit of its own. Each change to the main cut is made in it too, field by field, wherever it still had
//! the value that the main cut had.

use std::collections::{HashMap, HashSet};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use shotlock_model::grade::Grade;

use super::{Attachment, Edit, ItemEdit, Overlay, Placing};

/// A field that has its usual value is not written. These two have fields of their own, which are merged one by one.
fn written_out(name: &str, value: &Value) -> Value {
    match (name, value) {
        ("grade", Value::Null) => json!(Grade::default()),
        ("placing", Value::Null) => json!(Placing::default()),
        _ => value.clone(),
    }
}

fn merged_value(before: &Value, after: &Value, own: &Value) -> Value {
    // A file and an anchor make sense only as a whole.
    let is_whole = |fields: &Map<String, Value>| fields.contains_key("media") || fields.contains_key("offset");
    match (after, own) {
        _ if own == before => after.clone(),
        (Value::Object(new), Value::Object(ours)) if !is_whole(ours) => {
            let merged = new.keys().chain(ours.keys()).map(|name| {
                let [before, after, own] = [before, after, own].map(|it| written_out(name, &it[name]));
                (name.clone(), merged_value(&before, &after, &own))
            });
            merged.filter(|(_, value)| !value.is_null()).collect()
        }
        _ => own.clone(),
    }
}

fn merged<T: Clone + PartialEq + Serialize + DeserializeOwned>(before: &T, after: &T, own: &T) -> T {
    if before == after {
        return own.clone();
    }
    serde_json::from_value(merged_value(&json!(before), &json!(after), &json!(own))).unwrap_or_else(|_| own.clone())
}

fn by_id<T>(parts: &[T], id: fn(&T) -> &String) -> HashMap<&String, &T> {
    parts.iter().map(|part| (id(part), part)).collect()
}

/// Changes and removes the `own` parts as the main cut's were changed and removed.
fn follow_parts<T: Clone + PartialEq + Serialize + DeserializeOwned>(
    [before, after]: [&[T]; 2],
    own: &mut Vec<T>,
    id: fn(&T) -> &String,
) {
    let (before, after) = (by_id(before, id), by_id(after, id));
    own.retain(|part| !before.contains_key(id(part)) || after.contains_key(id(part)));
    for part in own {
        if let Some((was, now)) = before.get(id(part)).zip(after.get(id(part))) {
            *part = merged(*was, *now, part);
        }
    }
}

impl ItemEdit {
    fn timing(&self) -> impl PartialEq + use<'_> {
        (
            self.skip,
            self.phase,
            self.frames,
            self.speed,
            &self.ramp,
            self.reverse,
            self.hold,
            self.hold_at,
            self.sound_lag,
        )
    }

    /// This part, as it is seen and heard in the item that it is split from.
    fn looking_like(&self, whole: &Self) -> Self {
        let Self { framing, crop, placing, grade, matched, lut, gain_db, mute, tracks, origin, .. } = whole.clone();
        Self { framing, crop, placing, grade, matched, lut, gain_db, mute, tracks, origin, ..self.clone() }
    }
}

impl Edit {
    /// This edit, with the change that the main cut has had. All three must be [`Self::following`] the same shots.
    #[must_use]
    pub fn following_main(&self, before: &Self, after: &Self) -> Self {
        let known: HashSet<_> = before.ids().collect();
        let split = after.items.windows(2).find(|pair| pair[1].is_split_off && !known.contains(&pair[1].id));
        let [was_whole, own_whole] =
            [before, self].map(|edit| edit.items.iter().find(|it| split.is_some_and(|pair| pair[0].id == it.id)));
        // A split falls on a frame of the main cut's item, which may not be in an item that is timed otherwise.
        if was_whole.map(ItemEdit::timing) != own_whole.map(ItemEdit::timing) {
            return self.clone();
        }
        let settings = |edit: &Self| Self { items: Vec::new(), pinned: Vec::new(), ..edit.clone() };
        let mut edit = Self {
            aspect: self.aspect,
            is_closed: self.is_closed,
            left_out: self.left_out.clone(),
            items: self.items.clone(),
            pinned: self.pinned.clone(),
            ..merged(&settings(before), &settings(after), &settings(self))
        };
        for id in after.ids().filter(|id| !known.contains(id)) {
            edit.make_room_for(id, after);
        }
        if !edit.follow_order(before, after) {
            edit.has_own_order = self.has_own_order;
        }
        follow_parts([&before.items, &after.items], &mut edit.items, |it| &it.id);
        follow_parts([&before.pinned, &after.pinned], &mut edit.pinned, |it| &it.id);

        for (place, item) in after.items.iter().enumerate().filter(|(_, item)| !known.contains(&item.id)) {
            let earlier = &after.items[..place];
            // A short version takes in no new item, but for the later part of one that it has.
            if (own_whole.is_some() || !self.is_closed) && edit.ids().all(|id| *id != item.id) {
                let neighbour = earlier.iter().rev().find_map(|it| edit.items.iter().position(|own| own.id == it.id));
                let item = own_whole.map_or(item.clone(), |whole| item.looking_like(whole));
                edit.items.insert(neighbour.map_or(0, |at| at + 1), item);
            }
        }
        let items: HashSet<_> = edit.items.iter().map(|item| item.id.clone()).collect();
        let has_its_item = |pinned: &&Overlay| pinned.at.item.as_ref().is_none_or(|item| items.contains(item));
        edit.pinned.extend(after.pinned.iter().filter(|it| !known.contains(&it.id)).filter(has_its_item).cloned());
        edit.left_out.extend(self.items.iter().filter_map(ItemEdit::own_shot).cloned());
        edit.left_out.retain(|shot| !items.contains(shot.as_str()));
        edit
    }

    /// Gives another id to a part of this cut's own, where the main cut has just used the same one.
    fn make_room_for(&mut self, id: &str, main: &Self) {
        let is_a_shot = self.items.iter().any(|item| item.own_shot().is_some_and(|shot| shot.as_str() == id));
        if is_a_shot || self.ids().all(|own| own != id) {
            return;
        }
        let stem = id.trim_end_matches(|c: char| c.is_ascii_digit());
        let both = Self {
            items: [&self.items[..], &main.items].concat(),
            pinned: [&self.pinned[..], &main.pinned].concat(),
            ..Self::default()
        };
        let new = both.new_id(stem);
        let mut ids = Vec::from_iter(self.items.iter_mut().map(|item| &mut item.id));
        for pinned in &mut self.pinned {
            ids.extend([&mut pinned.id].into_iter().chain(&mut pinned.at.item));
            match &mut pinned.what {
                Attachment::Cover(cover) => ids.push(&mut cover.clip.id),
                Attachment::Sound(sound) => ids.extend(sound.hit_at.iter_mut().flat_map(|at| &mut at.item)),
                _ => {}
            }
        }
        ids.into_iter().filter(|own| *own == id).for_each(|own| own.clone_from(&new));
    }

    /// Takes the main cut's new order, where the items that the two share were in its old one. Returns whether
    /// they were.
    fn follow_order(&mut self, before: &Self, after: &Self) -> bool {
        let [were, are] =
            [before, after].map(|edit| edit.items.iter().map(|item| &item.id).zip(0..).collect::<HashMap<_, usize>>());
        let shared: Vec<_> = (0..self.items.len())
            .filter(|&at| [&were, &are].iter().all(|main| main.contains_key(&self.items[at].id)))
            .collect();
        let agrees = shared.is_sorted_by_key(|&at| were[&self.items[at].id]);
        if agrees {
            let mut items: Vec<_> = shared.iter().map(|&at| self.items[at].clone()).collect();
            items.sort_by_key(|item| are[&item.id]);
            shared.into_iter().zip(items).for_each(|(at, item)| self.items[at] = item);
        }
        agrees
    }
}
