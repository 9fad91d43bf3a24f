//! What a person can do to a cut.

use std::{collections::HashSet, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shotlock_macros::named;
use shotlock_model::{
    Error, Result,
    grade::Grade,
    id::{MediaId, ShotId},
    words,
};

use super::{
    Anchor, Annotation, AnnotationKind, Cut,
    anchor::{Locator, Place},
    captions::Cue,
    edit::*,
    split::sort_groups,
    title::*,
};
use crate::cut::field_edit::{Assets, CutFields};

const CARD_SECONDS: f64 = 3.0;
const GAP_SECONDS: f64 = 0.5;
/// A cut is moved no further than this to reach a beat.
const BEAT_REACH_SECONDS: f64 = 0.4;

#[named("something to add")]
pub enum Addition {
    Shot,
    Card,
    EndCard,
    Gap,
    Cover,
    Marker,
    Title,
    LowerThird,
    Logo,
    Caption,
    Music,
    Effect,
    Box,
    Arrow,
    Label,
    Zoom,
    Signal,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum CutChange {
    /// Makes the cut as a copy of another, or from the shot list. With `shots`, the cut has only those shots.
    Create {
        from: Option<String>,
        #[serde(default)]
        shots: Vec<String>,
        #[serde(default)]
        fields: Box<CutFields>,
    },
    Delete,
    /// Sets the fields of a part, or with no `id` the cut's own.
    Set {
        id: Option<String>,
        /// More parts that get the same fields.
        #[serde(default)]
        also: Vec<String>,
        fields: Box<CutFields>,
    },
    /// Adds a part. A shot or a card goes after the item `after`, or to the front where that is empty.
    Add {
        kind: Addition,
        shot: Option<String>,
        after: Option<String>,
        #[serde(default)]
        fields: Box<CutFields>,
    },
    /// Puts an item after another item, or else first.
    Move {
        id: String,
        /// More items, which follow it in this order.
        #[serde(default)]
        also: Vec<String>,
        after: Option<String>,
    },
    Remove {
        ids: Vec<String>,
    },
    /// Replaces the captions with those of an SRT or VTT file.
    ImportCaptions(PathBuf),
    /// Replaces the captions with these, which were heard in the cut.
    #[schemars(skip)]
    SetCaptions(Vec<Cue>),
    /// Moves each cut on to the nearest beat of the music.
    SnapToBeats,
    /// Splits in two the item that shows this frame of the film.
    Split(u32),
    /// Splits music or an effect in two at this frame of the film.
    SplitSound {
        id: String,
        frame: u32,
    },
    /// Takes the shot list's order again, and brings back the shots that were left out.
    FollowBoard,
    #[schemars(skip)]
    SetGrades(Vec<MatchedGrade>),
}

/// A grade for a clip, which holds while the clip shows this file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MatchedGrade {
    pub id: String,
    pub media: MediaId,
    pub grade: Grade,
}

impl CutChange {
    pub fn fields(&self) -> Option<&CutFields> {
        match self {
            Self::Create { fields, .. } | Self::Set { fields, .. } | Self::Add { fields, .. } => Some(fields),
            _ => None,
        }
    }
}

pub(super) fn find_id<'a>(label: &str, known: impl Iterator<Item = &'a String> + Clone) -> Result<String> {
    let loosely = || known.clone().find(|id| ShotId::loosely(id) == ShotId::loosely(label));
    let found = known.clone().find(|id| *id == label).or_else(loosely).cloned();
    found.ok_or_else(|| Error::not_found(format!("The cut has no \"{label}\". It has: {}.", words::list(known))))
}

impl Edit {
    pub(super) fn ids(&self) -> impl Iterator<Item = &String> + Clone {
        self.items.iter().map(|item| &item.id).chain(self.pinned.iter().map(|pinned| &pinned.id))
    }

    pub fn find(&self, label: &str) -> Result<String> {
        find_id(label, self.ids())
    }

    pub(super) fn new_id(&self, stem: &str) -> String {
        let highest = self.ids().filter_map(|id| id.strip_prefix(stem)?.parse::<u32>().ok()).max();
        format!("{stem}{}", u64::from(highest.unwrap_or(0)) + 1)
    }

    pub(super) fn place_of(&self, label: &str) -> Result<usize> {
        let id = find_id(label, self.items.iter().map(|item| &item.id))?;
        Ok(self.items.iter().position(|item| item.id == id).unwrap_or_default())
    }

    /// Sets the fields of one part of the cut or, with no `id`, of the cut itself. Overlays stay on their frames.
    pub fn set_all(&mut self, id: Option<&str>, fields: &CutFields, assets: &Assets, cut: &Cut) -> Result<()> {
        if let Some(index) = cut.items.iter().position(|item| Some(&*item.id) == id)
            && fields.retimes_an_item()
        {
            self.tie_to_item(cut, index);
        }
        let before = self.items.iter().find(|item| Some(&*item.id) == id).cloned();
        self.set(id, fields.clone(), assets, cut)?;
        // A freeze stays on its picture.
        if let Some(before) = before.filter(|it| fields.hold_at.is_keep() && !it.reverse)
            && let Some(item) = self.items.iter_mut().find(|item| item.id == before.id && !item.reverse)
            && let Some(at) = item.hold_at
        {
            let position = before.pace().advance(before.skip.into(), f64::from(at) - f64::from(item.hold_passed));
            let moved = item.pace().frames_between(item.skip.into(), position).round();
            (item.hold_at, item.hold_passed) = (Some(moved as u32), -moved as u32);
        }
        if let Some(index) = self.pinned.iter().position(|it| Some(&*it.id) == id)
            && let place = Locator::new(self, cut).place(&self.pinned[index])
            && let Some(start) = place.frame()
        {
            match &mut self.pinned[index] {
                // Points that come with no frame were drawn where the annotation starts.
                Overlay { what: Attachment::Annotation(annotation), .. }
                    if fields.points.is_some() && fields.drawn_on.is_none() =>
                {
                    let item = cut.items.get(cut.index_at(start));
                    annotation.drawn_on = item.and_then(|it| it.take_frame(start - it.start, cut.rate)).unwrap_or(0);
                }
                // A new length is meant for the shot as it is trimmed now.
                Overlay { what: Attachment::Caption(_), at, .. }
                    if !fields.length.is_keep() && place == Place::Shown(start) =>
                {
                    *at = Anchor::at(start, cut);
                }
                _ => {}
            }
        }
        let is_empty = |title_text: &Title| {
            title_text.text.is_empty() && title_text.subtitle.is_empty() && title_text.image.is_none()
        };
        let lack = self.pinned.iter().filter(|it| Some(&*it.id) == id).find_map(|pinned| match &pinned.what {
            Attachment::Title(title_text) if is_empty(title_text) => {
                Some(if title_text.kind == TitleKind::Logo { "an image" } else { "a text" })
            }
            Attachment::Sound(Sound { hit: None, hit_at: Some(_), .. }) => Some("a hit, which is a time in its file"),
            Attachment::Caption(text) if text.is_empty() => Some("a text"),
            Attachment::Sound(Sound { file: None, .. }) => Some("a file"),
            Attachment::Annotation(it) if it.kind == AnnotationKind::Signal && it.data.is_none() => Some("data"),
            Attachment::Annotation(it) if it.kind == AnnotationKind::Label && it.text.is_empty() => Some("a text"),
            _ => None,
        });
        lack.map_or(Ok(()), |lack| Err(Error::bad_input(format!("{} needs {lack}.", id.unwrap_or_default()))))
    }

    /// Adds a part, and returns its id. `after` is an item's id, or empty for the front.
    pub fn add(&mut self, kind: Addition, shot: Option<&ShotId>, after: Option<&str>, cut: &Cut) -> Result<String> {
        let (rate, title_text) = (cut.rate, |kind| Title { kind, ..Title::default() });
        let card = |kind| ItemEdit {
            id: self.new_id("card"),
            card: Some(title_text(kind)),
            frames: Some(rate.frames(CARD_SECONDS)),
            ..ItemEdit::default()
        };
        let (stem, what) = match kind {
            Addition::Title => ("title", Attachment::Title(title_text(TitleKind::Title))),
            Addition::LowerThird => ("title", Attachment::Title(title_text(TitleKind::LowerThird))),
            Addition::Logo => ("logo", Attachment::Title(title_text(TitleKind::Logo))),
            Addition::Caption => ("caption", Attachment::Caption(String::new())),
            Addition::Music => ("music", Attachment::Sound(Sound::usual(true, rate))),
            Addition::Box | Addition::Arrow | Addition::Label | Addition::Zoom | Addition::Signal => {
                (kind.name(), Attachment::Annotation(Annotation::of(kind.name().parse()?)))
            }
            Addition::Marker => ("marker", Attachment::Marker(String::new())),
            Addition::Cover => {
                let shot = shot.ok_or_else(|| Error::bad_input("Name the shot, as shot=010."))?;
                let clip = ItemEdit { id: self.new_id("cover"), ..ItemEdit::of(shot) };
                ("cover", Attachment::Cover(Cover { clip, ..Cover::default() }.into()))
            }
            Addition::Gap => {
                let frames = Some(rate.frames(GAP_SECONDS).max(1));
                return self.insert(ItemEdit { id: self.new_id("gap"), frames, ..ItemEdit::default() }, after);
            }
            Addition::Effect => ("effect", Attachment::Sound(Sound::default())),
            Addition::Card => return self.insert(card(TitleKind::Title), after.or(Some(""))),
            Addition::EndCard => {
                return self.insert(ItemEdit { transition: Transition::Dissolve, ..card(TitleKind::EndCard) }, after);
            }
            Addition::Shot => {
                let shot = shot.ok_or_else(|| Error::bad_input("Name the shot, as shot=010."))?;
                let is_there = self.ids().any(|id| id == shot.as_str());
                let id = if is_there { self.new_id(&format!("{shot}+")) } else { shot.to_string() };
                self.left_out.retain(|other| other != shot);
                self.has_own_order |= after.is_some() && !is_there;
                let is_later_part = |item: &ItemEdit| item.is_split_off && item.shot.as_ref() == Some(shot);
                if let Some(place) = self.items.iter().position(is_later_part).filter(|_| !is_there && after.is_none())
                {
                    let frames = Some(self.items[place].skip).filter(|&frames| frames > 0);
                    self.items.insert(place, ItemEdit { frames, ..ItemEdit::of(shot) });
                    return Ok(id);
                }
                let last =
                    self.items.iter().rfind(|item| !item.is_end_card()).map(|item| item.id.clone()).unwrap_or_default();
                return self.insert(ItemEdit { id, ..ItemEdit::of(shot) }, after.or(Some(&last)));
            }
        };
        let at = if matches!(kind, Addition::Logo | Addition::Music) { Anchor::default() } else { Anchor::at(0, cut) };
        let id = self.new_id(stem);
        self.pinned.push(Overlay { id: id.clone(), at, frames: None, what });
        Ok(id)
    }

    fn insert(&mut self, item: ItemEdit, after: Option<&str>) -> Result<String> {
        let place = match after {
            None => self.items.len(),
            Some("") => 0,
            Some(after) => self.place_of(after)? + 1,
        };
        self.items.insert(place, item);
        Ok(self.items[place].id.clone())
    }

    pub fn move_item(&mut self, label: &str, after: Option<&str>) -> Result<()> {
        if after.is_some_and(|after| self.place_of(after) == self.place_of(label)) {
            return self.place_of(label).map(drop);
        }
        let item = self.items.remove(self.place_of(label)?);
        self.has_own_order |= item.shot.is_some();
        self.insert(item, after.or(Some(""))).map(drop)
    }

    pub fn set_grades(&mut self, grades: &[MatchedGrade]) -> Result<()> {
        for MatchedGrade { id, media, grade } in grades {
            let id = self.find(id)?;
            for clip in self.clips_mut().filter(|clip| clip.id == id) {
                clip.matched.insert(media.clone(), *grade);
            }
        }
        Ok(())
    }

    /// Adds a marker `offset` frames into an item or, where that has left the cut, at `frame` of the film. It adds
    /// nothing where the same words are there already.
    pub fn mark(&mut self, text: &str, item: &str, offset: u32, frame: u32) {
        let what = Attachment::Marker(text.into());
        let at = match self.items.iter().any(|it| it.id == item) {
            true => Anchor { item: Some(item.into()), offset, ..Anchor::default() },
            false => Anchor::in_film(frame),
        };
        if self.pinned.iter().all(|it| it.what != what || (&it.at.item, it.at.offset) != (&at.item, at.offset)) {
            self.pinned.push(Overlay { id: self.new_id("marker"), at, frames: None, what });
        }
    }

    /// Removes parts. An item's overlays go with it, except for the rest of a sound that runs on into an item that
    /// stays.
    pub fn remove(&mut self, labels: &[String], cut: &Cut) -> Result<()> {
        let ids = labels.iter().map(|label| self.find(label)).collect::<Result<_>>()?;
        self.remove_ids(&ids, cut);
        Ok(())
    }

    fn remove_ids(&mut self, ids: &HashSet<String>, cut: &Cut) {
        self.pinned.retain(|pinned| !ids.contains(&pinned.id));
        self.pin_where_shown(cut);
        let removed = self.items.extract_if(.., |item| ids.contains(&item.id));
        self.left_out.extend(removed.filter_map(|item| item.own_shot().cloned()));
        let kept = |pinned: Overlay| {
            let Some(own) = &pinned.at.item else { return Some(pinned) };
            let heard = cut.sound_clips.iter().find(|sound_clip| sound_clip.id == pinned.id);
            // What is left of a sound whose shot has left the list lies on the item over which it starts.
            let is_a_rest = cut.items.iter().all(|item| item.id != *own);
            let lies_on = heard.filter(|_| is_a_rest).map(|heard| &cut.items[cut.index_at(heard.start)].id);
            if !ids.contains(own) && lies_on.is_none_or(|item| !ids.contains(item)) {
                return Some(pinned);
            }
            let (Attachment::Sound(sound), Some(heard)) = (&pinned.what, heard) else { return None };
            let mut staying = cut.items.iter().filter(|item| !ids.contains(&item.id));
            let next = staying.find(|item| (heard.start..heard.end()).contains(&item.start))?;
            // The sound may have lost its start already, along with a shot that has left the list.
            let lost_before = cut.rate.frames(heard.what.skip_seconds).saturating_sub(sound.skip);
            let rest = pinned.sound_after(lost_before + next.start - heard.start)?;
            Some(Overlay { at: Anchor::at(next.start, cut), ..rest })
        };
        self.pinned = std::mem::take(&mut self.pinned).into_iter().filter_map(kept).collect();
    }

    /// Call this before `shots` leave the `listed` shots. It returns whether a sound may outlast them, in which case
    /// the cut has changed.
    pub fn note_what_follows(&mut self, shots: &[ShotId], listed: &HashSet<&ShotId>) -> bool {
        let is_leaving = |item: &ItemEdit| item.shot.as_ref().is_some_and(|shot| shots.contains(shot));
        let leaving: Vec<_> = self.items.iter().filter(|item| is_leaving(item)).cloned().collect();
        let carries_a_rest =
            |item: &ItemEdit| self.items.iter().any(|earlier| earlier.followed_by.as_ref() == Some(&item.id));
        if self.sounds_on(&leaving).is_empty() && !leaving.iter().any(carries_a_rest) {
            return false;
        }
        let mut next = None;
        for item in self.items.iter_mut().rev() {
            if is_leaving(item) {
                item.followed_by.clone_from(&next);
            }
            if item.shot.as_ref().is_none_or(|shot| listed.contains(shot)) {
                next = Some(item.id.clone());
            }
        }
        true
    }

    /// Keeps the cards and these shots, in this order.
    pub fn narrow_to(&mut self, shots: &[ShotId], cut: &Cut) {
        let unwanted = self.items.iter().filter(|item| item.shot.as_ref().is_some_and(|shot| !shots.contains(shot)));
        self.remove_ids(&unwanted.map(|item| item.id.clone()).collect(), cut);
        for shot in shots {
            if self.items.iter().all(|item| item.shot.as_ref() != Some(shot)) {
                self.items.push(ItemEdit::of(shot));
                self.left_out.retain(|other| other != shot);
            }
        }
        let mut groups = self.take_groups();
        sort_groups(&mut groups, |group| shots.iter().position(|shot| Some(shot) == group.items[0].shot.as_ref()));
        self.items = groups.into_iter().flat_map(|group| group.items).collect();
        (self.is_closed, self.has_own_order) = (true, true);
    }

    pub fn replace_captions(&mut self, cues: Vec<Cue>, cut: &Cut) {
        self.pinned.retain(|pinned| !matches!(pinned.what, Attachment::Caption(_)));
        self.lines_uncaptioned = true;
        for (cue, nth) in cues.into_iter().zip(1..) {
            let [start, end] = cue.seconds.map(|seconds| cut.rate.frames(seconds));
            let (id, frames) = (format!("caption{nth}"), Some(end.saturating_sub(start).max(1)));
            self.pinned.push(Overlay { id, at: Anchor::at(start, cut), frames, what: Attachment::Caption(cue.text) });
        }
    }

    /// Ends each item on the nearest of `beats`, where one is in reach.
    pub fn snap_to(&mut self, beats: &[u32], cut: &Cut) {
        let (reach, mut start) = (cut.rate.frames(BEAT_REACH_SECONDS), 0);
        for (index, item) in cut.items.iter().enumerate() {
            let end = item.start + item.frames;
            // An item that is stretched to its line would only grow again.
            let is_stretched = self.items.iter().any(|own| own.id == item.id && own.stretch);
            let (least, reach) = if is_stretched { (item.frames, 3 * reach) } else { (item.hold + 1, reach) };
            let fitting = beats.iter().filter(|&&beat| beat >= start + least && beat.abs_diff(end) <= reach);
            let frames = fitting.min_by_key(|beat| beat.abs_diff(end)).map_or(item.frames, |beat| beat - start);
            if let Some(own) = self.items.iter_mut().find(|own| own.id == item.id && frames != item.frames) {
                own.frames = Some(frames - item.hold);
                self.tie_to_item(cut, index);
            }
            start += frames;
        }
    }
}

/// What came of a [`CutChange`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CutChanged {
    /// The id of the part that the change added, if it added one.
    pub added: Option<String>,
    pub warnings: Vec<String>,
}
