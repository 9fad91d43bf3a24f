//! Lays out the overlays on the items: titles, captions, sounds and annotations.

use shotlock_model::{time::Rate, words};

use super::{
    Bus, Cut, Placed, SoundClip,
    anchor::{Locator, Place, Timing},
    captions,
    edit::*,
    layout::{Material, TITLE_SECONDS},
    title::*,
};

impl Overlay {
    /// What is left of a sound once its first `lost` frames have played. Any other overlay gives `None`.
    pub(super) fn sound_after(&self, lost: u32) -> Option<Self> {
        let Attachment::Sound(sound) = &self.what else { return None };
        if self.frames.is_some_and(|frames| frames <= lost) {
            return None;
        }
        let rest = Sound { skip: sound.skip + lost, fade_in: sound.fade_in.saturating_sub(lost), ..sound.clone() };
        Some(Self { frames: self.frames.map(|frames| frames - lost), what: Attachment::Sound(rest), ..self.clone() })
    }

    /// The overlay as a sound clip, or `None` where it is not a sound.
    pub(super) fn sound_clip(&self, start: u32, rate: Rate) -> Option<Placed<SoundClip>> {
        let Attachment::Sound(sound @ Sound { file: Some(file), .. }) = &self.what else { return None };
        let left = ((file.seconds * rate.fps()).ceil() as u32).saturating_sub(sound.skip);
        let what = SoundClip {
            bus: if sound.is_music { Bus::Music } else { Bus::Effects },
            file: file.clone(),
            skip_seconds: rate.seconds(sound.skip),
            gain_db: sound.gain_db,
            fade_seconds: [sound.fade_in, sound.fade_out].map(|frames| rate.seconds(frames)),
            duck_db: sound.duck_db,
            levels: sound.levels.clone(),
        };
        Some(Placed { id: self.id.clone(), start, frames: self.frames.unwrap_or(left).min(left), what })
    }

    /// A caption runs no further into the next shot than it did before its own shot was trimmed.
    fn place_caption(&self, text: &str, start: u32, cut: &mut Cut) {
        let frames = self.frames.unwrap_or(cut.rate.frames(captions::reading_seconds(text)));
        let first_page = cut.captions.len();
        cut.caption(&self.id, text, start, frames);
        if let Some(then) = self.at.timing.as_ref().filter(|_| self.at.item.is_some()) {
            let index = cut.index_at(start);
            let overhang = (self.at.offset + frames).saturating_sub(then.frames);
            let end = cut.items[index].start + Timing::of(cut, index).frames + overhang;
            for page in &mut cut.captions[first_page..] {
                page.frames = page.frames.min(end.saturating_sub(page.start));
            }
        }
    }
}

impl Edit {
    pub(super) fn place_pinned(&self, material: &Material, cut: &mut Cut) {
        let (rate, total) = (cut.rate, cut.frames());
        let locator = Locator::new(self, cut);
        let places: Vec<_> = self.pinned.iter().map(|pinned| locator.place(pinned)).collect();
        let mut slipped = Vec::new();
        let mut hidden = Vec::new();
        for (pinned @ Overlay { id, at, frames, what }, place) in self.pinned.iter().zip(places) {
            if place == Place::TrimmedAway {
                hidden.push(id);
            }
            let Some(start) = place.frame() else { continue };
            let has_slipped = at.item.is_some() && place == Place::Loose(start);
            if has_slipped && start < total {
                slipped.push(id);
            }
            match what {
                Attachment::Title(Title { kind: TitleKind::Logo | TitleKind::LowerThird, .. }) if self.is_anonymous => {
                }
                Attachment::Annotation(_) if has_slipped || start >= total => {}
                Attachment::Annotation(what) => {
                    let last = &cut.items[cut.run_around(cut.index_at(start)).end - 1];
                    let left = last.start + last.frames - start;
                    let frames = frames.unwrap_or(left).min(left);
                    cut.annotations.push(Placed { id: id.clone(), start, frames, what: what.clone() });
                }
                Attachment::Title(title_text) => {
                    let usual = if title_text.kind == TitleKind::Logo { total } else { rate.frames(TITLE_SECONDS) };
                    let frames = frames.unwrap_or(usual);
                    cut.titles.push(Placed { id: id.clone(), start, frames, what: self.shown(title_text) });
                }
                Attachment::Caption(text) => pinned.place_caption(&material.said(text), start, cut),
                Attachment::Sound(sound) => {
                    if let Some(clip) = pinned.sound_clip(start, rate) {
                        sound.place(clip, *frames, material, cut);
                    }
                }
                Attachment::Marker(text) => {
                    cut.markers.push(Placed { id: id.clone(), start, frames: 1, what: text.clone() })
                }
                Attachment::Cover(_) if start >= total => {
                    cut.cautions.push(format!("After the film's end, and so left out: {id}."))
                }
                Attachment::Cover(cover) => match cover.laid_out(start, *frames, material, cut) {
                    Some(clip) => cut.covers.push(clip),
                    None => cut.cautions.push(format!("Left out, since its shot has left the list: {id}.")),
                },
            }
        }
        if !slipped.is_empty() {
            cut.cautions.push(format!("Past the end of the item that it was put on: {}.", words::list(slipped)));
        }
        if !hidden.is_empty() {
            cut.cautions.push(format!("Hidden while its frame is trimmed away: {}.", words::list(hidden)));
        }
    }
}
