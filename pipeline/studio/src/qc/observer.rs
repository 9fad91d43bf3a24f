//! Runs the models over a clip, loading each when it is first needed and keeping what it gives.

use std::{
    collections::HashMap,
    ops::Range,
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};
use shotlock_export::kept;
use shotlock_infer::{Dinov2, MiniLm, Patches, Store, manifest, runtime};
use shotlock_media::{Clip, Progress, still};
use shotlock_model::{Error, ErrorCode, Result, finding::Pass, id::MediaId, look::CastKind, media::Region, shot::Part};
use shotlock_qc::sight::{self, Member, Opinion, Opinions, Profile, SIGHT_VERSION, Sample, Sighting, Viewing};

use super::viewer::Viewer;
use crate::{models, settings};

/// A larger sheet costs more and tells little more.
const MOST_STILLS: usize = 8;

/// How much may be run. What has been kept is used at any effort.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Effort {
    Kept,
    /// The models of the continuity pass, if they are there.
    Quick,
    /// The cold viewer too, if it is there.
    Present,
    /// Missing models are fetched where there is consent.
    Full,
}

/// Someone to look for.
pub struct Wanted {
    pub name: String,
    pub kind: CastKind,
    pub ids: Vec<MediaId>,
    /// Each file, and the part of it that shows the subject.
    pub stills: Vec<(PathBuf, Option<Region>)>,
}

pub struct Watch<'a> {
    pub clip: &'a Clip,
    /// Stands for the clip's content in the cache.
    pub hash: &'a str,
    pub used: Range<u32>,
    pub cast: &'a [Wanted],
    pub may_morph: bool,
    pub meant: &'a [(Part, String)],
    pub passes: &'a [Pass],
}

pub struct Observer {
    effort: Effort,
    cache: Option<PathBuf>,
    /// A failure is kept too, so that it is waited for once.
    dinov2: Option<Result<Dinov2>>,
    minilm: Option<Result<MiniLm>>,
    viewer: Option<Result<Viewer>>,
    profiles: HashMap<String, Profile>,
    /// Something was missing that a [`Effort::Quick`] look would give.
    pub is_behind: bool,
}

/// The frames of one clip, read and surveyed at most once.
#[derive(Default)]
struct Frames {
    samples: Vec<Sample>,
    surveys: Vec<Patches>,
}

impl Observer {
    pub fn new(effort: Effort, cache: Option<PathBuf>) -> Self {
        Self { effort, cache, dinov2: None, minilm: None, viewer: None, profiles: HashMap::new(), is_behind: false }
    }

    pub(crate) fn effort(&self) -> Effort {
        self.effort
    }

    /// Fails only when it is cancelled. Other trouble is the reason for which a check is skipped.
    pub fn opinions(&mut self, watch: &Watch, progress: &Progress) -> Result<Opinions> {
        let (mut opinions, mut frames) = (Opinions::default(), Frames::default());
        let key = format!("{} {:?}", watch.hash, watch.used);
        if watch.passes.contains(&Pass::Continuity) {
            let progress = &progress.part(0, 1, 3);
            for wanted in watch.cast {
                let key = format!(
                    "sightings {key} {:?} {:?}",
                    wanted.ids,
                    wanted.stills.iter().map(|(_, focus)| focus).collect::<Vec<_>>()
                );
                let sightings = match wanted.stills.is_empty() {
                    true => Err(format!("the sheet of {} has no stills", wanted.name)),
                    false => {
                        opinion(self.kept(&key, |observer| observer.sightings(watch, wanted, &mut frames, progress)))?
                    }
                };
                opinions.cast.push(Member {
                    name: wanted.name.clone(),
                    kind: wanted.kind,
                    stills: wanted.ids.clone(),
                    sightings,
                });
            }
            if watch.may_morph {
                opinions.morphs = opinion(self.kept(&format!("morphs {key}"), |observer| {
                    frames.survey(observer.dinov2(progress)?, watch, progress)?;
                    Ok(sight::morphs(&frames.samples, &frames.surveys))
                }))?;
            }
        }
        if watch.passes.contains(&Pass::Clarity) {
            opinions.viewing = opinion(self.viewing(watch, &key, &mut frames, &progress.part(1, 2, 3)))?;
        }
        Ok(opinions)
    }

    pub fn place_likeness(&mut self, earlier: &Watch, later: &Watch, progress: &Progress) -> Result<Opinion<f64>> {
        let key = format!("place {} {:?} {} {:?}", earlier.hash, earlier.used, later.hash, later.used);
        opinion(self.kept(&key, |observer| {
            let [mut then, mut now] = [(); 2].map(|()| Frames::default());
            then.survey(observer.dinov2(progress)?, earlier, progress)?;
            now.survey(observer.dinov2(progress)?, later, progress)?;
            Ok(sight::place_likeness(&then.surveys, &now.surveys))
        }))
    }

    /// The cold viewer's account of a film, from its own words for each shot.
    pub fn retelling(&mut self, captions: &[&str], progress: &Progress) -> Result<Opinion<String>> {
        let retell = |observer: &mut Self| observer.viewer(progress)?.retell(captions, progress);
        opinion(Viewer::name().and_then(|name| self.kept(&format!("retelling {name} {captions:?}"), retell)))
    }

    fn sightings(
        &mut self,
        watch: &Watch,
        wanted: &Wanted,
        frames: &mut Frames,
        progress: &Progress,
    ) -> Result<Vec<Sighting>> {
        frames.survey(self.dinov2(progress)?, watch, progress)?;
        let key = format!("{:?}", wanted.stills);
        let profile = match self.profiles.remove(&key) {
            Some(profile) => profile,
            None => {
                let stills = wanted.stills.iter().take(MOST_STILLS).map(|(path, focus)| portrait(path, *focus));
                Profile::learn(self.dinov2(progress)?, &stills.collect::<Result<Vec<_>>>()?)?
            }
        };
        let model = self.dinov2(progress)?;
        let find = |(sample, survey)| progress.step(1, 1).and_then(|()| profile.find(model, sample, survey));
        let sightings = frames.samples.iter().zip(&frames.surveys).map(find).collect();
        self.profiles.insert(key, profile);
        sightings
    }

    fn viewing(&mut self, watch: &Watch, key: &str, frames: &mut Frames, progress: &Progress) -> Result<Viewing> {
        let captions: Vec<(u32, String)> = self.kept(&format!("captions {} {key}", Viewer::name()?), |observer| {
            observer.may_watch()?;
            // Without this model the viewer's words could not be used.
            observer.minilm(progress)?;
            let viewer = observer.viewer(progress)?;
            let samples = sight::for_the_viewer(frames.read(watch)?);
            let caption = |(sample, done): (&Sample, u32)| {
                progress.step(done, samples.len() as u32)?;
                Ok((sample.frame, viewer.caption(&sample.picture, progress)?))
            };
            samples.iter().zip(0..).map(caption).collect()
        })?;
        self.kept(&format!("viewing {captions:?} {:?}", watch.meant), |observer| {
            Viewing::compare(observer.minilm(progress)?, captions, watch.meant)
        })
    }

    fn kept<T: Serialize + DeserializeOwned>(
        &mut self,
        key: &str,
        make: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let name = format!("{}-{SIGHT_VERSION}.json", blake3::hash(key.as_bytes()));
        match self.cache.as_ref().map(|folder| folder.join(name)) {
            Some(path) => kept(&path, || make(self)),
            None => make(self),
        }
    }

    fn dinov2(&mut self, progress: &Progress) -> Result<&mut Dinov2> {
        let effort = self.effort;
        self.is_behind |= effort == Effort::Kept && ready(Dinov2::NAME, effort, progress).is_ok();
        loaded(&mut self.dinov2, || {
            let store = ready(Dinov2::NAME, effort, progress)?;
            if effort < Effort::Quick {
                Err(Error::failed("it has not been looked at yet"))
            } else {
                Dinov2::load(&store)
            }
        })
    }

    fn minilm(&mut self, progress: &Progress) -> Result<&mut MiniLm> {
        let effort = self.effort;
        loaded(&mut self.minilm, || MiniLm::load(&ready(MiniLm::NAME, effort, progress)?))
    }

    fn may_watch(&self) -> Result<()> {
        if self.effort < Effort::Present {
            Err(Error::failed("the cold viewer has not watched it yet"))
        } else {
            Ok(())
        }
    }

    fn viewer(&mut self, progress: &Progress) -> Result<&mut Viewer> {
        self.may_watch()?;
        let effort = self.effort;
        loaded(&mut self.viewer, || Viewer::open(|name| ready(name, effort, progress)))
    }
}

impl Frames {
    fn read(&mut self, watch: &Watch) -> Result<&[Sample]> {
        if self.samples.is_empty() {
            self.samples = sight::samples(&settings::ffmpeg()?, watch.clip, watch.used.clone())?;
        }
        if self.samples.is_empty() { Err(Error::bad_media("it has no frame to look at")) } else { Ok(&self.samples) }
    }

    fn survey(&mut self, model: &mut Dinov2, watch: &Watch, progress: &Progress) -> Result<()> {
        let total = self.read(watch)?.len();
        for sample in &self.samples[self.surveys.len()..] {
            progress.step(self.surveys.len() as u32, total as u32)?;
            self.surveys.push(sight::survey(model, &sample.picture)?);
        }
        Ok(())
    }
}

fn loaded<T>(slot: &mut Option<Result<T>>, load: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    slot.get_or_insert_with(load).as_mut().map_err(|error| error.clone())
}

fn opinion<T>(result: Result<T>) -> Result<Opinion<T>> {
    match result {
        Err(error) if error.code == ErrorCode::Cancelled => Err(error),
        result => Ok(result.map_err(|error| error.message.trim_end_matches('.').into())),
    }
}

/// The store, once it has this model and the library that runs it.
fn ready(name: &str, effort: Effort, progress: &Progress) -> Result<Store> {
    let store = models::store()?;
    if !manifest::model(name).is_some_and(|model| store.has(model)) || runtime::find(&store).is_empty() {
        if effort < Effort::Full || settings::load()?.fetch_models != Some(true) {
            return Err(Error::failed(
                "its model has not been fetched. Run `shotlock models pull`, or choose Models in the Check room",
            ));
        }
        models::pull(Some(name), progress)?;
    }
    Ok(store)
}

fn portrait(path: &Path, focus: Option<Region>) -> Result<image::RgbImage> {
    let picture = still::load(path)?;
    Ok(focus.map(|focus| sight::crop(&picture, focus)).unwrap_or(picture))
}
