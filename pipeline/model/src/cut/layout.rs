//! Lays an edit out over the shots and their picks.

use std::collections::HashMap;

use super::{Bus, Cut, Finish, Item, Lettering, Placed, Source, Strand, captions, edit::*};
use crate::{
    Error, Result,
    explain::Origin,
    id::ShotId,
    look::{Sheet, Swatch},
    media::{Size, Still},
    preset::Preset,
    project::{Project, SIDES},
    shot::Shot,
    words::{self},
};

const TRANSITION_SECONDS: f64 = 0.5;
const TITLE_SECONDS: f64 = 3.0;
/// A line starts so long after its cut, and a stretched item outlasts it by the second.
const BREATH_SECONDS: [f64; 2] = [0.25, 0.35];
/// For a vertical cut with no platform: the least that Shorts, Reels and TikTok all cover.
const VERTICAL_MARGINS: [f32; 4] = [0.125, 0.34, 0.06, 0.06];

/// What a cut is made of.
pub struct Material<'a> {
    pub project: &'a Project,
    pub preset: &'a Preset,
    pub shots: &'a [Shot],
    pub sources: &'a HashMap<ShotId, Source>,
    /// By their ids, the items that show another variant than their shot's first.
    pub variants: &'a HashMap<String, Option<Source>>,
    pub cast: &'a [Sheet],
    pub references: &'a [Still],
    pub palette: &'a [Swatch],
}

/// Words for a voice to say.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Line {
    pub voice: String,
    pub words: String,
}

/// What each line sounds like, or why it cannot be heard.
pub type Spoken = HashMap<Line, Result<Asset>>;

impl Material<'_> {
    fn by_id(&self) -> HashMap<&ShotId, &Shot> {
        self.shots.iter().map(|shot| (&shot.id, shot)).collect()
    }

    /// The words without a `Name:` before them, and the voice that says them.
    fn said(&self, edit: &Edit, item: &ItemEdit, shot: Option<&Shot>) -> Option<(String, Option<String>)> {
        let line = item.line.as_deref().or_else(|| shot?.line.as_deref()).filter(|&line| line != "-")?;
        let sheet = |name: &str| self.cast.iter().find(|sheet| sheet.name.to_lowercase() == name.trim().to_lowercase());
        let named = line.split_once(':').and_then(|(name, words)| Some((sheet(name)?, words.trim())));
        let is_speaking = |shot: &&Shot| {
            shot.parts.action.as_deref().is_some_and(|it| it.starts_with("speaks") || it.starts_with("says"))
        };
        let speaker =
            named.map(|(sheet, _)| sheet).or_else(|| sheet(shot.filter(is_speaking)?.parts.subject.as_deref()?));
        let voice = speaker.and_then(|sheet| sheet.voice.clone()).or_else(|| edit.voice.clone());
        Some((named.map_or(line, |(_, words)| words).into(), voice))
    }
}

impl Edit {
    /// Those that [`Self::laid_out`] wants spoken.
    pub fn lines(&self, material: &Material) -> Vec<Line> {
        let shots = material.by_id();
        let line = |item: &ItemEdit| {
            let shot = item.shot.as_ref().map_or(Some(None), |shot| shots.get(shot).copied().map(Some))?;
            let (words, voice) = material.said(self, item, shot).filter(|_| item.recording.is_none())?;
            Some(Line { voice: voice?, words })
        };
        self.items.iter().filter_map(line).collect()
    }

    /// Another aspect keeps the project's shorter side.
    fn size(&self, project: Size, preset: &Preset) -> Size {
        let short = f64::from(project.width.min(project.height));
        let even = |side: f64| ((side / 2.0).round() as u32 * 2).clamp(*SIDES.start(), *SIDES.end());
        let own =
            self.aspect.map(|it| Size::new(even(short * it.aspect().max(1.0)), even(short / it.aspect().min(1.0))));
        let size = preset.size.or(own).unwrap_or(project);
        preset.max_size.map_or(size, |bounds| size.shrunk_to(bounds))
    }

    /// It must be [`Self::following`] the material's shots.
    pub fn laid_out(&self, material: &Material, spoken: &Spoken) -> Result<Cut> {
        let Material { project, preset, .. } = material;
        let size = self.size(project.size, preset);
        let usual_margins = if size.aspect() < 0.6 { VERTICAL_MARGINS } else { [0.05; 4] };
        let references =
            material.references.iter().filter(|_| self.colour_match > 0.0).map(|still| still.image.clone());
        let mut cut = Cut {
            name: self.name.clone(),
            size,
            rate: project.rate,
            safe_margins: preset
                .limits
                .safe_margins
                .map_or(usual_margins, |margins| margins.map(|it| it.clamp(0.0, 0.45))),
            items: Vec::new(),
            titles: Vec::new(),
            captions: Vec::new(),
            caption_mode: self.captions,
            strands: Vec::new(),
            lettering: Lettering::of(self, material.palette),
            finish: Finish { colour_match: self.colour_match, references: references.collect(), lut: self.lut.clone() },
            troubles: Vec::new(),
            cautions: Vec::new(),
            annotations: Vec::new(),
            tags: Vec::new(),
        };
        let shots = material.by_id();
        for entry in &self.items {
            if let Some(shot) = entry.shot.as_ref().map_or(Some(None), |shot| shots.get(shot).copied().map(Some)) {
                self.place_item(entry, shot, material, spoken, &mut cut)?;
            }
        }
        if let Some(last) = cut.items.last_mut() {
            last.fade_out = self.fade_out.min(last.frames);
        }
        self.place_pinned(&mut cut);
        if self.is_tagged {
            cut.tag();
        }
        cut.settle();
        Ok(cut)
    }

    fn place_item(
        &self,
        entry: &ItemEdit,
        shot: Option<&Shot>,
        material: &Material,
        spoken: &Spoken,
        cut: &mut Cut,
    ) -> Result<()> {
        let (rate, start, id) = (cut.rate, cut.frames(), &entry.id);
        let whole = shot.map_or(rate.frames(TITLE_SECONDS), |shot| shot.frames(rate));
        let rest = if entry.skip < whole { whole - entry.skip } else { whole };
        let mut shown = entry.frames.unwrap_or((f64::from(rest) / entry.speed()).round() as u32).max(1);
        let said = material.said(self, entry, shot);
        let of_voice = said.clone().and_then(|(words, voice)| spoken.get(&Line { voice: voice?, words }).cloned());
        let heard = entry.recording.clone().map(Ok).or(of_voice).transpose().unwrap_or_else(|error| {
            cut.troubles.push((id.clone(), error.message));
            None
        });
        let [before, after] = BREATH_SECONDS.map(|seconds| rate.frames(seconds));
        let line_seconds =
            heard.as_ref().map(|it| it.seconds).or(said.as_ref().map(|(words, _)| captions::reading_seconds(words)));
        let line_frames = (line_seconds.unwrap_or(0.0) * rate.fps()).ceil() as u32;
        if entry.stretch && line_frames > 0 {
            shown = shown.max((before + line_frames + after).saturating_sub(entry.hold));
        }
        let frames = shown.saturating_add(entry.hold);
        if start.saturating_add(frames) > 100 * MOST_FRAMES {
            return Err(Error::bad_input(format!("A cut lasts at most {} frames.", 100 * MOST_FRAMES)));
        }
        let transition = entry.transition_frames.unwrap_or(rate.frames(TRANSITION_SECONDS));
        let (dissolve, fade_in) = match (entry.transition, cut.items.last_mut()) {
            (Transition::Cut, _) => (0, 0),
            (_, None) => (0, transition),
            (Transition::Dissolve, Some(_)) => (transition, 0),
            (Transition::Fade, Some(before)) => {
                before.fade_out = (transition / 2).min(before.frames);
                (0, transition - transition / 2)
            }
        };
        let usual = || shot.and_then(|shot| material.sources.get(&shot.id)).cloned();
        let source = material.variants.get(id).cloned().unwrap_or_else(usual);
        let origin = entry.origin.or(source.as_ref().and_then(|source| source.origin));
        let is_reframed = !cut.size.has_shape_of(material.project.size) && origin != Some(Origin::Drawn);
        cut.items.push(Item {
            id: id.clone(),
            shot: entry.shot.clone(),
            source: source.map(|source| Source { first_frame: source.first_frame + entry.skip, origin, ..source }),
            start,
            frames,
            speed: entry.speed(),
            hold: entry.hold,
            hold_at: entry.hold_at.filter(|&at| at + 1 < shown && entry.hold > 0),
            dissolve: dissolve.min(frames),
            fade_in: fade_in.min(frames),
            fade_out: 0,
            framing: entry.framing.unwrap_or(if is_reframed { Framing::Follow } else { Framing::Fit }),
            gain_db: (!entry.mute && !self.mute_takes).then_some(entry.gain_db),
        });
        cut.titles.extend(entry.card.as_ref().map(|card| Placed {
            id: id.clone(),
            start,
            frames,
            what: self.shown(card),
        }));
        // A line that runs over its cut pushes the next one back, so that two never speak at once.
        let from = (start + before.min(frames / 4)).max(cut.strands.last().map_or(0, Placed::end));
        if let Some((words, _)) = said.filter(|_| !self.lines_uncaptioned) {
            let length = if heard.is_some() {
                line_frames + after
            } else {
                line_frames.max((start + frames).saturating_sub(from)).min(frames)
            };
            cut.caption(id, &words, from, length);
        }
        if let Some(file) = heard {
            let what =
                Strand { bus: Bus::Voice, file, skip_seconds: 0.0, gain_db: 0.0, fade_seconds: [0.0; 2], duck_db: 0.0 };
            cut.strands.push(Placed { id: id.clone(), start: from, frames: line_frames, what });
        }
        Ok(())
    }

    fn shown(&self, wording: &Wording) -> Wording {
        Wording { image: wording.image.clone().filter(|_| !self.is_anonymous), ..wording.clone() }
    }

    fn place_pinned(&self, cut: &mut Cut) {
        let (items, rate, total) = (cut.items.clone(), cut.rate, cut.frames());
        let starts = items.iter().map(|item| (item.id.as_str(), item.start)).collect();
        let mut slipped = Vec::new();
        for Pinned { id, at, frames, what } in &self.pinned {
            let Some(start) = at.frame(&starts) else { continue };
            let item = items.get(cut.index_at(start)).filter(|item| at.item.as_ref().is_none_or(|own| *own == item.id));
            if item.is_none() && start < total {
                slipped.push(id);
            }
            match what {
                Attachment::Title(Wording { kind: TitleKind::Logo | TitleKind::LowerThird, .. })
                    if self.is_anonymous => {}
                Attachment::Annotation(what) => {
                    let left = item.map_or(0, |item| (item.start + item.frames).saturating_sub(start));
                    cut.annotations.push(Placed {
                        id: id.clone(),
                        start,
                        frames: frames.unwrap_or(left).min(left),
                        what: what.clone(),
                    });
                }
                Attachment::Title(wording) => {
                    let usual = if wording.kind == TitleKind::Logo { total } else { rate.frames(TITLE_SECONDS) };
                    cut.titles.push(Placed {
                        id: id.clone(),
                        start,
                        frames: frames.unwrap_or(usual),
                        what: self.shown(wording),
                    });
                }
                Attachment::Caption(text) => {
                    cut.caption(id, text, start, frames.unwrap_or(rate.frames(captions::reading_seconds(text))))
                }
                Attachment::Sound(sound @ Sound { file: Some(file), .. }) => {
                    let left = ((file.seconds * rate.fps()).ceil() as u32).saturating_sub(sound.skip);
                    let what = Strand {
                        bus: if sound.is_music { Bus::Music } else { Bus::Effects },
                        file: file.clone(),
                        skip_seconds: rate.seconds(sound.skip),
                        gain_db: sound.gain_db,
                        fade_seconds: [sound.fade_in, sound.fade_out].map(|frames| rate.seconds(frames)),
                        duck_db: sound.duck_db,
                    };
                    cut.strands.push(Placed { id: id.clone(), start, frames: frames.unwrap_or(left).min(left), what });
                }
                Attachment::Sound(_) => {}
            }
        }
        cut.cautions.extend(
            (!slipped.is_empty())
                .then(|| format!("Past the end of the item that it was put on: {}.", words::list(slipped))),
        );
    }
}
