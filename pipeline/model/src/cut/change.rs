//! What a person can do to a cut.

use std::{collections::HashMap, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::{Annotation, AnnotationKind, Cut, captions::Cue, edit::*, fields::Given};
use crate::{Error, Result, id::ShotId, names::named_enum, words};

const CARD_SECONDS: f64 = 3.0;
/// A cut is moved no further than this to reach a beat.
const BEAT_REACH_SECONDS: f64 = 0.4;

named_enum! {
    Addition as "something to add" {
        Shot = "shot",
        Card = "card",
        EndCard = "end-card",
        Title = "title",
        LowerThird = "lower-third",
        Logo = "logo",
        Caption = "caption",
        Music = "music",
        Effect = "effect",
        Box = "box",
        Arrow = "arrow",
        Label = "label",
        Zoom = "zoom",
        Signal = "signal",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum CutChange {
    /// Makes the cut as a copy of another, or from the shot list. With `shots`, it has those alone.
    Create {
        from: Option<String>,
        shots: Vec<String>,
        fields: Vec<(String, String)>,
    },
    Delete,
    /// With no `id`, the cut's own fields.
    Set {
        id: Option<String>,
        fields: Vec<(String, String)>,
    },
    /// A shot is named by the field `shot`. It and a card take `after`, which is empty for the front.
    Add {
        kind: Addition,
        fields: Vec<(String, String)>,
    },
    Move {
        id: String,
        after: Option<String>,
    },
    Remove {
        ids: Vec<String>,
    },
    /// Replaces the captions with those of an SRT or VTT file.
    ImportCaptions(PathBuf),
    SnapToBeats,
    /// Makes two items of the one that shows this time.
    Split(String),
}

impl CutChange {
    pub fn fields(&self) -> &[(String, String)] {
        match self {
            Self::Create { fields, .. } | Self::Set { fields, .. } | Self::Add { fields, .. } => fields,
            _ => &[],
        }
    }
}

pub(super) fn find_id<'a>(label: &str, known: impl Iterator<Item = &'a String> + Clone) -> Result<String> {
    let loosely = || known.clone().find(|id| ShotId::loosely(id) == ShotId::loosely(label));
    let found = known.clone().find(|id| *id == label).or_else(loosely).cloned();
    found.ok_or_else(|| Error::not_found(format!("The cut has no \"{label}\". It has: {}.", words::list(known))))
}

impl Edit {
    fn ids(&self) -> impl Iterator<Item = &String> + Clone {
        self.items.iter().map(|item| &item.id).chain(self.pinned.iter().map(|pinned| &pinned.id))
    }

    pub fn find(&self, label: &str) -> Result<String> {
        find_id(label, self.ids())
    }

    fn new_id(&self, stem: &str) -> String {
        let highest = self.ids().filter_map(|id| id.strip_prefix(stem)?.parse::<u32>().ok()).max();
        format!("{stem}{}", u64::from(highest.unwrap_or(0)) + 1)
    }

    fn place_of(&self, label: &str) -> Result<usize> {
        let id = find_id(label, self.items.iter().map(|item| &item.id))?;
        Ok(self.items.iter().position(|item| item.id == id).unwrap_or_default())
    }

    /// `files` holds what each field that names a file has become.
    pub fn set_all(
        &mut self,
        id: Option<&str>,
        fields: &[(String, String)],
        files: &HashMap<String, Asset>,
        cut: &Cut,
    ) -> Result<()> {
        let skip_of = |edit: &Self| {
            edit.items.iter().find(|item| Some(&*item.id) == id).map(|item| (f64::from(item.skip), item.speed()))
        };
        // An end counts from the start and at the speed, so it is set after them.
        let (before, (ends, others)): (_, (Vec<_>, Vec<_>)) =
            (skip_of(self), fields.iter().partition(|(field, _)| field == "out"));
        others
            .into_iter()
            .chain(ends)
            .try_for_each(|(field, text)| self.set(id, field, &Given { text, file: files.get(field), cut }))?;
        if let Some(((skip, speed), (new_skip, new_speed))) = before.zip(skip_of(self)) {
            // What is pinned stays on its picture.
            let moved = |offset: u32| ((f64::from(offset) * speed + skip - new_skip) / new_speed).round() as u32;
            let anchors =
                self.pinned.iter_mut().map(|it| &mut it.at).filter(|at| at.item.as_deref() == id && at.offset > 0);
            let holds = self
                .items
                .iter_mut()
                .filter(|item| Some(&*item.id) == id && fields.iter().all(|(field, _)| field != "hold_at"));
            anchors
                .map(|at| &mut at.offset)
                .chain(holds.flat_map(|item| &mut item.hold_at))
                .for_each(|offset| *offset = moved(*offset));
        }
        self.pin_drawing(id, fields, cut);
        let is_empty =
            |wording: &Wording| wording.text.is_empty() && wording.subtitle.is_empty() && wording.image.is_none();
        let lack = self.pinned.iter().filter(|it| Some(&*it.id) == id).find_map(|pinned| match &pinned.what {
            Attachment::Title(wording) if is_empty(wording) => {
                Some(if wording.kind == TitleKind::Logo { "an image" } else { "a text" })
            }
            Attachment::Caption(text) if text.is_empty() => Some("a text"),
            Attachment::Sound(Sound { file: None, .. }) => Some("a file"),
            Attachment::Annotation(it) if it.kind == AnnotationKind::Signal && it.data.is_none() => Some("data"),
            Attachment::Annotation(it) if it.kind == AnnotationKind::Label && it.text.is_empty() => Some("a text"),
            _ => None,
        });
        lack.map_or(Ok(()), |lack| Err(Error::bad_input(format!("{} needs {lack}.", id.unwrap_or_default()))))
    }

    /// Points that come with no frame were drawn where the annotation starts.
    fn pin_drawing(&mut self, id: Option<&str>, fields: &[(String, String)], cut: &Cut) {
        let has = |name: &str| fields.iter().any(|(field, _)| field == name);
        let pinned =
            self.pinned.iter_mut().find(|it| Some(&*it.id) == id).filter(|_| has("points") && !has("drawn_on"));
        if let Some(Pinned { at, what: Attachment::Annotation(annotation), .. }) = pinned {
            let item = cut.items.iter().find(|item| Some(&item.id) == at.item.as_ref());
            annotation.drawn_on = item.and_then(|item| item.take_frame(at.offset, cut.rate)).unwrap_or(0);
        }
    }

    /// Gives the id of the second half.
    pub fn split(&mut self, time: &str, cut: &Cut) -> Result<String> {
        let Anchor { item, offset } = Anchor::at(Given { text: time, file: None, cut }.frames()?, cut);
        let fits = |it: &&super::Item| {
            Some(&it.id) == item.as_ref() && it.hold_at.is_none() && (1..it.frames - it.hold).contains(&offset)
        };
        let found = cut.items.iter().find(fits).and_then(|it| Some((it, it.shot.as_ref()?)));
        let (item, shot) =
            found.ok_or_else(|| Error::bad_input("Split inside a shot that is moving there, and has no freeze."))?;
        let (place, id) = (self.place_of(&item.id)?, self.new_id(&format!("{shot}+")));
        let first = &mut self.items[place];
        let skip = first.skip + (f64::from(offset) * item.speed).round() as u32;
        let (frames, line) = (Some(item.frames - item.hold - offset), Some("-".into()));
        let second = ItemEdit {
            id: id.clone(),
            skip,
            frames,
            line,
            recording: None,
            transition: Transition::Cut,
            stretch: false,
            ..first.clone()
        };
        (first.frames, first.hold, first.stretch) = (Some(offset), 0, false);
        self.items.insert(place + 1, second);
        let later = self
            .pinned
            .iter_mut()
            .map(|it| &mut it.at)
            .filter(|at| at.item.as_ref() == Some(&item.id) && at.offset >= offset);
        later.for_each(|at| *at = Anchor { item: Some(id.clone()), offset: at.offset - offset });
        Ok(id)
    }

    /// Gives the new part's id. `after` is an item, or empty for the front.
    pub fn add(&mut self, kind: Addition, shot: Option<&ShotId>, after: Option<&str>, cut: &Cut) -> Result<String> {
        let (rate, wording) = (cut.rate, |kind| Wording { kind, ..Wording::default() });
        let card = |kind| ItemEdit {
            id: self.new_id("card"),
            card: Some(wording(kind)),
            frames: Some(rate.frames(CARD_SECONDS)),
            ..ItemEdit::default()
        };
        let (stem, what) = match kind {
            Addition::Title => ("title", Attachment::Title(wording(TitleKind::Title))),
            Addition::LowerThird => ("title", Attachment::Title(wording(TitleKind::LowerThird))),
            Addition::Logo => ("logo", Attachment::Title(wording(TitleKind::Logo))),
            Addition::Caption => ("caption", Attachment::Caption(String::new())),
            Addition::Music => ("music", Attachment::Sound(Sound::usual(true, rate))),
            Addition::Box | Addition::Arrow | Addition::Label | Addition::Zoom | Addition::Signal => {
                (kind.name(), Attachment::Annotation(Annotation::of(kind.name().parse()?)))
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
                let last =
                    self.items.iter().rfind(|item| !item.is_end_card()).map(|item| item.id.clone()).unwrap_or_default();
                return self.insert(ItemEdit { id, ..ItemEdit::of(shot) }, after.or(Some(&last)));
            }
        };
        let at = if matches!(kind, Addition::Logo | Addition::Music) { Anchor::default() } else { Anchor::at(0, cut) };
        let id = self.new_id(stem);
        self.pinned.push(Pinned { id: id.clone(), at, frames: None, what });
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

    /// What is pinned to an item goes with it.
    pub fn remove(&mut self, label: &str) -> Result<()> {
        let id = self.find(label)?;
        let shots = self.items.extract_if(.., |item| item.id == id).filter_map(|item| item.shot);
        self.left_out.extend(shots.filter(|shot| shot.as_str() == id));
        self.pinned.retain(|pinned| pinned.id != id && pinned.at.item.as_ref() != Some(&id));
        Ok(())
    }

    /// Keeps the cards and these shots, in this order.
    pub fn narrow_to(&mut self, shots: &[ShotId]) -> Result<()> {
        let unwanted = self.items.iter().filter(|item| item.shot.as_ref().is_some_and(|shot| !shots.contains(shot)));
        unwanted.map(|item| item.id.clone()).collect::<Vec<_>>().iter().try_for_each(|id| self.remove(id))?;
        let lacking: Vec<_> =
            shots.iter().filter(|shot| self.ids().all(|id| id != shot.as_str())).map(ItemEdit::of).collect();
        self.items.extend(lacking);
        let mut sorted: Vec<_> = self.items.iter().filter(|item| item.shot.is_some()).cloned().collect();
        sorted.sort_by_key(|item| shots.iter().position(|shot| Some(shot) == item.shot.as_ref()));
        self.items.iter_mut().filter(|item| item.shot.is_some()).zip(sorted).for_each(|(slot, item)| *slot = item);
        (self.is_closed, self.has_own_order) = (true, true);
        self.left_out.retain(|shot| !shots.contains(shot));
        Ok(())
    }

    pub fn replace_captions(&mut self, cues: Vec<Cue>, cut: &Cut) {
        self.pinned.retain(|pinned| !matches!(pinned.what, Attachment::Caption(_)));
        self.lines_uncaptioned = true;
        for (cue, nth) in cues.into_iter().zip(1..) {
            let [start, end] = cue.seconds.map(|seconds| cut.rate.frames(seconds));
            let (id, frames) = (format!("caption{nth}"), Some(end.saturating_sub(start).max(1)));
            self.pinned.push(Pinned { id, at: Anchor::at(start, cut), frames, what: Attachment::Caption(cue.text) });
        }
    }

    /// Ends each item on the nearest of `beats`, where one is in reach.
    pub fn snap_to(&mut self, beats: &[u32], cut: &Cut) {
        let (reach, mut start) = (cut.rate.frames(BEAT_REACH_SECONDS), 0);
        for item in &cut.items {
            let end = item.start + item.frames;
            // An item that is stretched to its line would only grow again.
            let is_stretched = self.items.iter().any(|own| own.id == item.id && own.stretch);
            let (least, reach) = if is_stretched { (item.frames, 3 * reach) } else { (item.hold + 1, reach) };
            let fitting = beats.iter().filter(|&&beat| beat >= start + least && beat.abs_diff(end) <= reach);
            let frames = fitting.min_by_key(|beat| beat.abs_diff(end)).map_or(item.frames, |beat| beat - start);
            if let Some(own) = self.items.iter_mut().find(|own| own.id == item.id && frames != item.frames) {
                own.frames = Some(frames - item.hold);
            }
            start += frames;
        }
    }
}
