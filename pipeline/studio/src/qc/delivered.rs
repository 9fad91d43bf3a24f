//! QC of a cut's titles and captions, and of the file that it became. Everything here blocks.

use std::path::Path;

use shotlock_export::Rendered;
use shotlock_model::{
    ErrorCode, Result,
    finding::{Code, Finding, Skipped},
    take::DRAWN,
};
use shotlock_qc::{MEASURES_VERSION, Measures, delivered};
use shotlock_support::{Progress, cached, key_of};
use shotlock_timeline::cut::{Attachment, Cut, Item};

use crate::{cut::CutContext, file_name};

impl CutContext {
    pub(crate) fn check_lettering(&self, cut: &Cut, progress: &Progress) -> Result<(Vec<Finding>, Vec<Skipped>)> {
        let mut titled: Vec<_> = (0..cut.items.len()).map(|index| cut.scene(index)).collect();
        titled.retain(|scene| !scene.overlays.is_empty());
        let overlays = cut.overlays(0..cut.frames());
        let key = key_of(&(MEASURES_VERSION, &titled, &overlays, Vec::from_iter(overlays.iter().map(|it| &it.id))));
        let path = self.cache().join("measures").join(format!("{}.json", key.to_hex()));
        let look = || cached(&path, || self.rendering(cut, false, |render| render.legibility(progress)));
        let (seen, skipped) = match if titled.is_empty() { Ok(Vec::new()) } else { look() } {
            Ok(seen) => (seen, Vec::new()),
            Err(error) if error.code == ErrorCode::Cancelled => return Err(error),
            Err(error) => {
                let skipped = |code: Code| Skipped::new(code, &error.message);
                (Vec::new(), [Code::TextContrast, Code::SafeArea].map(skipped).into())
            }
        };
        Ok((shotlock_qc::lettering(cut, &seen, &self.preset), skipped))
    }

    pub(super) fn check_placeholders(&self, cut: &Cut) -> Vec<Finding> {
        let is_slide = |item: &Item| self.take_of(item).is_some_and(|take| take.generator == DRAWN);
        shotlock_qc::placeholders(cut, self.explainer.as_ref(), is_slide, |item| self.line_of(item))
    }

    /// Holds a person's own words to the explainer's facts, and their recordings to their lines.
    pub(super) fn check_facts(&self, cut: &Cut) -> Vec<Finding> {
        let (explainer, mut findings) = (self.explainer.clone().unwrap_or_default(), Vec::new());
        for (item, entry) in
            cut.items.iter().filter_map(|item| Some((item, self.edit.items.iter().find(|it| it.id == item.id)?)))
        {
            let (line, shot) = (self.line_of(item), item.shot.as_ref());
            if let Some(recorded) =
                entry.recorded_line.as_ref().filter(|_| entry.has_an_outdated_recording(line.as_deref()))
            {
                findings.push(shotlock_qc::outdated_recording(
                    cut,
                    item,
                    recorded,
                    line.as_deref().unwrap_or_default(),
                ));
            }
            let is_drafted = |line: &&str| {
                explainer.drafted.values().any(|it| Some(&it.shot) == shot && it.line.as_deref() == Some(line))
            };
            let typed_line =
                entry.line.as_deref().or_else(|| self.shot_of(item)?.line.as_deref()).filter(|line| !is_drafted(line));
            let mut typed = Vec::from_iter(typed_line.map(String::from));
            let is_on_it = |at: &Option<String>| at.as_ref() == Some(&item.id);
            for pinned in self.edit.pinned.iter().filter(|pinned| is_on_it(&pinned.at.item)) {
                match &pinned.what {
                    Attachment::Title(title) => typed.extend([title.text.clone(), title.subtitle.clone()]),
                    Attachment::Caption(text) => typed.push(text.clone()),
                    _ => {}
                }
            }
            typed.extend(entry.card.iter().flat_map(|card| [card.text.clone(), card.subtitle.clone()]));
            // A slide's own words are checked as they are drawn, in which a fact that is named has its true value.
            typed.extend(
                self.figure_of(item)
                    .map(|figure| figure.statements(shot.is_some_and(|it| explainer.slide(it).is_some())))
                    .unwrap_or_default(),
            );
            findings
                .extend(typed.iter().flat_map(|text| shotlock_qc::typed_numbers(cut, item, text, &explainer.facts)));
        }
        findings
    }

    /// A player also shows words that are in no picture: its title and logline, the choices and the endings.
    pub(super) fn check_player_placeholders(&self, first: &Cut) -> Result<Vec<Finding>> {
        let (walk, project) = (self.walk()?, &self.project);
        let mut findings = shotlock_qc::player_placeholders(first, None, "The player's title", self.public_title());
        findings.extend(shotlock_qc::player_placeholders(first, None, "The logline", &project.logline));
        for shot in self.draft.shots.iter().map(|shot| &shot.id).filter(|shot| walk.is_reached(shot)) {
            let script = walk.script(shot, None);
            let choices = script.choices.iter().map(|choice| ("A choice", &choice.words));
            for (what, words) in choices.chain(script.ending.iter().map(|ending| ("The ending", ending))) {
                let place = format!("{what} of shot {shot}");
                findings.extend(shotlock_qc::player_placeholders(first, Some(shot), &place, words));
            }
        }
        Ok(findings)
    }

    /// Checks the file's container and sound. The picture was judged before the render.
    pub(crate) fn check_file(&self, cut: &Cut, rendered: &Rendered, progress: &Progress) -> Result<Vec<Finding>> {
        let (ffmpeg, film) = (self.store.machine.ffmpeg()?, &rendered.film);
        let measure_sound = || Measures::of_sound(&ffmpeg, film, progress);
        let of_mix =
            |path: &Path| self.cache().join("measures").join(format!("{}-{MEASURES_VERSION}.json", file_name(path)));
        let sound = rendered.mix.as_deref().map_or_else(measure_sound, |mix| cached(&of_mix(mix), measure_sound))?;
        Ok(delivered::file(cut, &film.info, &sound, &self.preset))
    }
}
