//! The slow half of a draft: reading the runs, importing their videos and drawing the data shots. Everything here
//! blocks.

use std::collections::{BTreeMap, HashMap};

use shotlock_media::{Clip, Excerpt};
use shotlock_model::{Error, ErrorCode, Result, id::MediaId, path::with_slashes, rollout::Origin, take::Verdict};
use shotlock_runs::{Beat, Picture, Script, Study};
use shotlock_support::{Progress, key_of};
use shotlock_timeline::{
    cut::Asset,
    explain::{Drafted, Drawing, Explainer, Figure, Rollout, Tile, Video},
};

use super::{drawing::picture_key, merge::is_annotation_of, slides::Made};
use crate::{
    cut::{CutContext, stage_file},
    file_name,
    footage::{Footage, Staged},
    staging::{Staging, naming},
    toml_file,
};

/// The file that holds the task card. It lies in a run's folder or in the folder above.
const CARD_FILE: &str = "task.toml";

pub(super) struct Gathered {
    pub explainer: Explainer,
    pub script: Script,
    pub shots: Vec<Shown>,
    pub rollouts: Vec<Staged>,
    pub own: Vec<Made>,
}

pub(super) struct Shown {
    pub beat: Beat,
    pub key: String,
    /// `None` where the figure has not changed.
    pub take: Option<Staged>,
    pub drawing: Option<Drawing>,
    pub signals: Option<Asset>,
}

/// Turns a missing or unreadable file into a warning, so that the rest of the draft goes on.
pub(super) fn unless_unreadable<T>(result: Result<T>, warnings: &mut Vec<String>) -> Result<Option<T>> {
    match result {
        Err(error) if [ErrorCode::BadMedia, ErrorCode::BadInput, ErrorCode::NotFound].contains(&error.code) => {
            warnings.push(error.message);
            Ok(None)
        }
        result => result.map(Some),
    }
}

impl CutContext {
    pub(super) fn gather(
        &self,
        mut explainer: Explainer,
        staging: &mut Staging,
        progress: &Progress,
    ) -> Result<Gathered> {
        if explainer.sources.is_empty() && !explainer.slides.is_empty() {
            let mut script = Script::default();
            let own = self.redraw_own(&explainer, staging, &mut script.warnings, progress)?;
            return Ok(Gathered { explainer, script, shots: Vec::new(), rollouts: Vec::new(), own });
        }
        let mut study = Study::read(&explainer.sources, self.store.root())?;
        let mut warnings = std::mem::take(&mut study.warnings);
        let mut found = Explainer::default();
        // The nearest task card wins, so the folders above the runs come first.
        let above = study.paths.iter().filter_map(|path| path.parent());
        let mut cards: Vec<_> =
            above.chain(study.paths.iter().rev().map(|path| &**path)).map(|folder| folder.join(CARD_FILE)).collect();
        cards.dedup();
        for path in cards.into_iter().filter(|path| path.is_file()) {
            let card = toml_file::read::<BTreeMap<String, String>>(&path);
            let set = card.and_then(|card| {
                card.iter()
                    .try_for_each(|(field, text)| found.set(field, text))
                    .map_err(|error| error.about(path.display()))
            });
            unless_unreadable(set, &mut warnings)?;
        }
        explainer.found = found.card;
        let rollouts = self.bring_in(&mut study, &mut explainer, staging, &mut warnings, &progress.part(0, 1, 5))?;
        let mut script = Script::of(&study, &explainer);

        let (easel, beats) = (self.easel()?, std::mem::take(&mut script.beats));
        let (mut shots, count) = (Vec::new(), beats.len() as u32);
        for (beat, nth) in beats.into_iter().zip(0..) {
            let shown = match &beat.picture {
                Picture::Figure(figure) => {
                    let key = picture_key(&easel, figure, beat.seconds);
                    let is_new = explainer.drafted.get(beat.key).is_none_or(|drafted| {
                        drafted.picture != key || self.takes.iter().all(|take| take.shot != drafted.shot)
                    });
                    let draw = || {
                        let figure = self.with_stored_videos(figure, &explainer, staging)?;
                        self.draw(
                            &easel,
                            &figure,
                            beat.seconds,
                            beat.key,
                            staging,
                            &progress.part(1, 3, 5).part(nth, 1, count),
                        )
                    };
                    is_new.then(draw).transpose().map(|drawn| {
                        let (take, drawing) = drawn.map(|it| (it.take, it.drawing)).unzip();
                        Shown { key, take, drawing, signals: None, beat: beat.clone() }
                    })
                }
                Picture::Rollout(episode) | Picture::Failure(episode) => {
                    let media = episode.video.as_ref().map(|video| &explainer.rollouts[&self.name_of(video)].media);
                    let signals = episode.signals.as_ref().filter(|_| matches!(beat.picture, Picture::Failure(_)));
                    let signals = signals.map(|path| stage_file(&self.store, "data", path, staging)).transpose();
                    let (take, signals) = (
                        media.map(|media| rollouts[media].clone()),
                        unless_unreadable(signals, &mut warnings)?.flatten(),
                    );
                    Ok(Shown {
                        key: key_of(&(media, &signals)).to_hex().to_string(),
                        take,
                        drawing: None,
                        signals,
                        beat: beat.clone(),
                    })
                }
            };
            shots.extend(unless_unreadable(shown, &mut warnings)?);
        }
        let with_facts = Explainer { facts: script.facts.clone(), ..explainer.clone() };
        let own = self.redraw_own(&with_facts, staging, &mut warnings, &progress.part(4, 1, 5))?;
        script.warnings.splice(0..0, warnings);
        let mut rollouts: Vec<_> = rollouts.into_values().collect();
        rollouts.sort_by(|a, b| (a.source.len(), &a.source).cmp(&(b.source.len(), &b.source)));
        Ok(Gathered { explainer, script, shots, rollouts, own })
    }

    /// A slide plays the project's own copies of its videos, so that it can be drawn again without the runs.
    fn with_stored_videos(&self, figure: &Figure, explainer: &Explainer, staging: &mut Staging) -> Result<Figure> {
        let mut figure = figure.clone();
        for Tile { video, .. } in figure.tiles_mut() {
            let known = explainer.rollouts.get(&self.name_of(video)).map(|rollout| rollout.media.clone());
            *video = Video::stored(&known.map_or_else(|| self.stage_video(video, staging).map(|it| it.media), Ok)?);
        }
        Ok(figure)
    }

    /// Gives each shot in which a person has picked or annotated a rollout, together with that rollout.
    fn chosen(&self, explainer: &Explainer) -> Vec<(String, MediaId)> {
        let of_shot = |(key, drafted): (&String, &Drafted)| {
            let pick =
                self.takes.iter().find(|take| take.shot == drafted.shot && take.verdict == Some(Verdict::Picked))?;
            let is_annotated =
                !self.edit.pinned.iter().filter(|it| is_annotation_of(it, &drafted.shot)).eq(&drafted.annotations);
            (drafted.is_chosen || is_annotated || drafted.rollout.as_ref() != Some(&pick.media))
                .then(|| (key.clone(), pick.media.clone()))
        };
        explainer.drafted.iter().filter_map(of_shot).collect()
    }

    fn name_of(&self, video: &Video) -> String {
        let path = video.path.strip_prefix(self.store.root()).unwrap_or(&video.path);
        let path = with_slashes(path);
        video.span.map_or(path.clone(), |[start, _]| format!("{path} at {start} s"))
    }

    /// Gives each episode the outcome that a person marked, and takes its video away unless that has become a take.
    fn bring_in(
        &self,
        study: &mut Study,
        explainer: &mut Explainer,
        staging: &mut Staging,
        warnings: &mut Vec<String>,
        progress: &Progress,
    ) -> Result<HashMap<MediaId, Staged>> {
        let (stated, filmed) = (explainer.field("footage").and_then(|it| it.parse().ok()), study.filmed());
        let chosen = self.chosen(explainer);
        let (earlier, mut staged, count) =
            (std::mem::take(&mut explainer.rollouts), HashMap::new(), filmed.len() as u32);
        for ((episode, is_chosen), nth) in filmed.into_iter().zip(0..) {
            progress.step(nth, count)?;
            let Some(video) = episode.video.take() else { continue };
            let name = self.name_of(&video);
            let known =
                explainer.rollouts.get(&name).or(earlier.get(&name)).filter(|it| it.bytes == video.bytes).cloned();
            let of_take = known.as_ref().and_then(|it| self.takes.iter().find(|take| take.media == it.media));
            let take = match of_take {
                Some(take) => {
                    Some(Staged::of(take.source.clone().unwrap_or_default(), take.media.clone(), take.info.clone()))
                }
                None if is_chosen => unless_unreadable(self.stage_video(&video, staging), warnings)?,
                None => None,
            };
            let Some(take) = take else { continue };
            let origin: Option<Origin> =
                if episode.is_in_table { episode.origin.or(stated) } else { stated.or(episode.origin) };
            let rollout = Rollout {
                media: take.media.clone(),
                bytes: video.bytes,
                origin,
                logged: episode.ending.take(),
                // The earlier rollout is found by its content, since the runs may have moved.
                marked: earlier.values().filter(|it| it.media == take.media).find_map(|it| it.marked.clone()),
            };
            (episode.ending, episode.origin, episode.video) = (rollout.ending(), origin, Some(video));
            episode.is_marked = rollout.marked.is_some();
            episode.chosen_for =
                chosen.iter().filter(|(_, media)| *media == take.media).map(|(key, _)| key.clone()).collect();
            explainer.rollouts.insert(name, rollout);
            staged.insert(take.media.clone(), take);
        }
        Ok(staged)
    }

    /// An episode that shares its file with others is cut out of it.
    pub(super) fn stage_video(&self, video: &Video, staging: &mut Staging) -> Result<Staged> {
        let Some(span) = video.span else {
            let staged = Footage::File(video.path.clone()).stage(staging, self.project.rate, &Progress::default())?;
            return if staged.info.still {
                Err(Error::bad_media("it has only one frame.").about(video.path.display()))
            } else {
                Ok(staged)
            };
        };
        let (ffmpeg, path) = (
            staging.machine.ffmpeg()?,
            staging.scratch().path().join(format!("episode-{}.mp4", key_of(&(&video.path, span)).to_hex())),
        );
        let clip = Clip::open_video(&ffmpeg, &video.path).map_err(|error| naming(error, &video.path))?;
        let [first, end] = span.map(|seconds| clip.info.rate.frames(seconds).min(clip.info.frames));
        let own =
            Excerpt { clip: &clip, size: clip.info.size, rate: clip.info.rate, frames: first..end.max(first + 1) }
                .saved(&ffmpeg, &path)?;
        Ok(Staged::of(format!("{} at {} s", file_name(&video.path), span[0]), staging.keep(&path)?, own.info))
    }
}
