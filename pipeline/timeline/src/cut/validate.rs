//! The limits of an edit, which may come from a dump that a person has typed.

use std::collections::HashSet;

use shotlock_model::{Error, Result, grade::Grade, shot::check_length};

use super::edit::*;

const MOST_PARTS: usize = 20_000;
pub const SCALES: std::ops::RangeInclusive<f64> = 0.05..=8.0;

impl Edit {
    pub fn validate(&self) -> Result<()> {
        let (mut ids, mut lengths, mut gains, mut title_texts) =
            (HashSet::new(), vec![self.fade_out], Vec::new(), Vec::new());
        let (mut texts, mut places) = (Vec::new(), Vec::new());
        let mut envelopes = Vec::new();
        for entry in self.clips() {
            entry.matched.values().chain([&entry.grade]).try_for_each(Grade::validate)?;
            lengths.extend([entry.sound_lead, entry.sound_lag].map(i32::unsigned_abs));
            envelopes.extend([&entry.ramp, &entry.crop]);
            lengths.extend(
                [entry.skip, entry.hold]
                    .into_iter()
                    .chain(entry.frames)
                    .chain(entry.transition_frames)
                    .chain(entry.hold_at),
            );
            gains.push(entry.gain_db);
            title_texts.extend(&entry.card);
            texts.extend(&entry.line);
        }
        for pinned in &self.pinned {
            lengths.extend(pinned.frames.into_iter().chain([pinned.at.offset]));
            lengths.extend(pinned.at.timing.iter().flat_map(|it| [it.hold_from, it.hold]));
            match &pinned.what {
                Attachment::Title(title_text) => title_texts.push(title_text),
                Attachment::Caption(text) | Attachment::Marker(text) => texts.push(text),
                Attachment::Cover(cover) => lengths.extend([cover.fade_in, cover.fade_out]),
                Attachment::Annotation(annotation) => {
                    texts.push(&annotation.text);
                    lengths.push(annotation.drawn_on);
                    places.extend(annotation.points);
                }
                Attachment::Sound(sound) => {
                    lengths.extend([sound.skip, sound.fade_in, sound.fade_out]);
                    lengths.extend(sound.hit.into_iter().chain(sound.hit_at.as_ref().map(|at| at.offset)));
                    gains.extend([sound.gain_db, -sound.duck_db].into_iter().chain(sound.levels.values()));
                    envelopes.push(&sound.levels);
                }
            }
        }
        texts
            .into_iter()
            .chain(title_texts.iter().flat_map(|it| [&it.text, &it.subtitle, &it.footer]))
            .try_for_each(|text| check_length("text", text))?;
        let timings = || self.pinned.iter().filter_map(|it| it.at.timing.as_ref());
        envelopes.extend(timings().map(|it| &it.ramp));
        let paces = self.clips().map(ItemEdit::pace).chain(timings().map(|it| it.pace()));
        let mut speeds = paces.flat_map(|it| it.ramp.values().chain([1.0]).map(move |factor| factor * it.speed));
        let is_malformed_cover = |pinned: &Overlay| {
            matches!(&pinned.what, Attachment::Cover(cover)
                if cover.clip.id != pinned.id || cover.clip.shot.is_none() || cover.clip.card.is_some() || cover.clip.hold > 0)
        };
        let is_plain = |c: char| c.is_alphanumeric() || " -_.".contains(c);
        let rules = [
            (
                !self.name.starts_with(char::is_alphanumeric)
                    || !self.name.chars().all(is_plain)
                    || self.name.chars().count() > 64,
                "A cut's name has 1 to 64 letters, digits, spaces, dots and dashes.",
            ),
            (
                self.items.len() + self.pinned.len() > MOST_PARTS,
                "A cut has at most 20,000 items, titles, captions and sounds.",
            ),
            (
                !self.items.iter().map(|it| &it.id).chain(self.pinned.iter().map(|it| &it.id)).all(|id| ids.insert(id)),
                "An id stands twice.",
            ),
            (
                self.items.iter().any(|entry| entry.shot.is_some() && entry.card.is_some()),
                "An item is a shot or a card, and not both.",
            ),
            (
                self.pinned.iter().any(is_malformed_cover),
                "A cover's clip has the cover's id and a shot, and no card or hold.",
            ),
            (
                !envelopes.iter().all(|it| it.is_well_formed()),
                "Keys are in order of time, and there are at most 1,000.",
            ),
            (
                self.clips()
                    .map(|it| it.placing.scale)
                    .chain(title_texts.iter().flat_map(|it| it.scale))
                    .any(|it| !SCALES.contains(&it)),
                "A scale is from 5% to 800%.",
            ),
            (self.clips().any(|it| !(0.0..=1.0).contains(&it.placing.opacity)), "An opacity is from 0 to 100%."),
            (
                self.clips().flat_map(|it| it.placing.position).any(|at| !(-4.0..=5.0).contains(&at)),
                "A clip's position is two fractions, from -4 to 5.",
            ),
            (
                self.clips().flat_map(|it| it.crop.values()).any(|at| !(0.0..=1.0).contains(&at)),
                "A crop is from 0 to 100%.",
            ),
            (self.follows_main && self.name == super::MAIN_CUT, "The main cut cannot follow itself."),
            (
                lengths.iter().any(|&frames| frames > MOST_FRAMES),
                "That time is too long: it may have 6,000,000 frames.",
            ),
            (
                self.items
                    .iter()
                    .map(|it| it.frames)
                    .chain(self.pinned.iter().map(|it| it.frames))
                    .any(|it| it == Some(0)),
                "A length is at least one frame.",
            ),
            (speeds.any(|it| !SPEEDS.contains(&it)), "A speed is from 0.1 to 16, with its ramp too."),
            (self.clips().any(|entry| !(0.0..1.0).contains(&entry.phase)), "A phase is from 0 to under 1."),
            (
                timings().any(|it| !(0.0..=f64::from(MOST_FRAMES + 1)).contains(&it.skip)),
                "A timing skips from 0 to 6,000,000 frames.",
            ),
            (gains.iter().any(|gain| !(-90.0..=40.0).contains(gain)), "A gain is from -90 to 40 dB."),
            (!(0.0..=1.0).contains(&self.colour_match), "The colour match is from 0 to 100%."),
            (self.aspect.is_some_and(|it| !(0.2..=5.0).contains(&it.aspect())), "An aspect is from 1:5 to 5:1."),
            (
                self.clips().any(|it| matches!(it.framing, Some(Framing::At(at)) if !(0.0..=1.0).contains(&at))),
                "A framing is from 0 to 100%.",
            ),
            (
                title_texts
                    .iter()
                    .flat_map(|it| it.position)
                    .chain(places)
                    .flatten()
                    .any(|at| !(0.0..=1.0).contains(&at)),
                "A position is two fractions, from 0 to 1.",
            ),
            (
                self.assets().iter().any(|(_, it)| !(0.0..=86_400.0).contains(&it.seconds)),
                "A sound lasts at most a day.",
            ),
        ];
        rules.into_iter().find(|(is_broken, _)| *is_broken).map_or(Ok(()), |(_, rule)| Err(Error::bad_input(rule)))
    }
}
