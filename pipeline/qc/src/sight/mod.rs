//! What the models make of a take: who is in it, whether they change, and what a cold viewer sees.

mod morph;
mod profile;
mod state;

use std::ops::Range;

use image::RgbImage;
pub use morph::{Morph, morphs};
pub use profile::{Profile, Sighting, crop};
use serde::{Deserialize, Serialize};
use shotlock_infer::{Dinov2, Feature, MiniLm, PATCH_PIXELS, Patches};
use shotlock_media::{Clip, Decode, Ffmpeg, FrameReader, still};
use shotlock_model::{
    Result,
    id::MediaId,
    look::{CastKind, Sheet},
    media::Size,
    shot::{Part, Shot},
};
pub use state::{Revisit, Rivals, StateSight, place_likeness};

use crate::statistics::rounded;

/// Grows when what is kept of a model's output changes in shape or meaning.
pub const SIGHT_VERSION: u32 = 1;
/// Where a take is sampled. The steps are uneven, so that a loop is not caught at one point of its round.
const SAMPLES: [f64; 5] = [0.01, 0.27, 0.55, 0.73, 0.99];
const SAMPLE_BOUNDS: Size = Size::new(1280, 1280);
const SURVEY_PATCHES: u32 = 576;
/// The cold viewer is told nothing else.
pub const QUESTION: &str = "Write a short caption for this image.";
pub const CAPTION_TOKENS: usize = 40;

/// What a model gave, or why it was not run.
pub type Opinion<T> = Result<T, String>;

#[derive(Debug, Clone)]
pub struct Opinions {
    /// Those whom the shot names.
    pub cast: Vec<Member>,
    pub morphs: Opinion<Vec<Morph>>,
    pub viewing: Opinion<Viewing>,
    pub states: Vec<StateSight>,
    pub returns: Vec<Revisit>,
}

#[derive(Debug, Clone)]
pub struct Member {
    pub name: String,
    pub kind: CastKind,
    /// Empty outside a project.
    pub stills: Vec<MediaId>,
    pub sightings: Opinion<Vec<Sighting>>,
}

/// The cold viewer's words against the shot's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Viewing {
    /// One caption for each frame that it saw, with that frame's number.
    pub captions: Vec<(u32, String)>,
    /// The cosine between their meaning and the shot's. `None` where the shot has no words to compare.
    pub clarity: Option<f64>,
    /// The caption that is nearest to the shot's words.
    pub nearest: usize,
    pub least_seen: Option<Part>,
}

impl Default for Opinions {
    fn default() -> Self {
        let not_run = || String::from("its model was not run");
        Self {
            cast: Vec::new(),
            morphs: Err(not_run()),
            viewing: Err(not_run()),
            states: Vec::new(),
            returns: Vec::new(),
        }
    }
}

impl Opinions {
    /// The cold viewer's words that are nearest to the shot's.
    pub fn seen(&self) -> Option<String> {
        Some(self.viewing.as_ref().ok()?.caption()?.1.clone())
    }

    pub fn clarity(&self) -> Option<f64> {
        self.viewing.as_ref().ok()?.clarity
    }
}

impl Member {
    /// The second best, since a subject may enter or leave, and one frame alone may flatter.
    pub fn sighting(&self) -> Option<&Sighting> {
        let mut sightings: Vec<_> = self.sightings.as_ref().ok()?.iter().collect();
        sightings.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
        sightings.get(1).or(sightings.first()).copied()
    }
}

/// A frame that the models look at, with its number in the take.
pub struct Sample {
    pub frame: u32,
    pub picture: RgbImage,
}

pub fn samples(ffmpeg: &Ffmpeg, clip: &Clip, used: Range<u32>) -> Result<Vec<Sample>> {
    let wanted = SAMPLES.map(|share| used.start + (used.len() as f64 * share) as u32);
    let decode = Decode { limit: Some(used.end), ..Decode::within(&clip.info, SAMPLE_BOUNDS) };
    let (mut reader, mut samples) = (FrameReader::open(ffmpeg, clip, decode)?, Vec::new());
    for frame in 0..=wanted[SAMPLES.len() - 1] {
        let Some(picture) = reader.next_frame()? else { break };
        if wanted.contains(&frame) {
            samples.push(Sample { frame, picture: picture.to_rgb() });
        }
    }
    Ok(samples)
}

/// The cold viewer sees those away from the ends, where fades are.
pub fn for_the_viewer(samples: &[Sample]) -> &[Sample] {
    if samples.len() > 2 { &samples[1..samples.len() - 1] } else { samples }
}

/// The patches in which a subject is looked for.
pub fn survey(model: &mut Dinov2, picture: &RgbImage) -> Result<Patches> {
    see(model, picture, SURVEY_PATCHES)
}

/// Scales the picture to about so many patches, in its own shape.
fn see(model: &mut Dinov2, picture: &RgbImage, patches: u32) -> Result<Patches> {
    let aspect = still::size_of(picture).aspect();
    let side = |ratio: f64| ((f64::from(patches) * ratio).sqrt().round() as u32).clamp(2, patches / 2) * PATCH_PIXELS;
    model.see(&still::resize(picture, Size::new(side(aspect), side(1.0 / aspect)))?)
}

/// How like `feature` the likest of `others` is.
fn best_likeness(feature: &Feature, others: &[Feature]) -> f32 {
    others.iter().map(|other| feature.likeness(other)).fold(-1.0, f32::max)
}

/// The model's attention, without the lone peaks that it leaves on featureless ground.
fn salience(patches: &Patches) -> Vec<f32> {
    let (columns, rows) = (patches.columns, patches.attention.len() / patches.columns);
    let around = |at: usize, length: usize| at.saturating_sub(1)..length.min(at + 2);
    let steadied = |at: usize| {
        let near = around(at / columns, rows).flat_map(|y| around(at % columns, columns).map(move |x| y * columns + x));
        quantile(near.map(|near| patches.attention[near]), 0.5).min(patches.attention[at])
    };
    let steadied: Vec<_> = (0..patches.attention.len()).map(steadied).collect();
    let most = quantile(steadied.iter().copied(), 0.95);
    steadied.into_iter().map(|attention| attention.min(most)).collect()
}

fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f32::total_cmp);
    values.get((values.len() as f32 * share) as usize).or(values.last()).copied().unwrap_or_default()
}

fn weighted_mean(values: impl IntoIterator<Item = f32>, weights: &[f32]) -> f32 {
    let sum: f32 = values.into_iter().zip(weights).map(|(value, weight)| value * weight).sum();
    sum / weights.iter().sum::<f32>().max(f32::MIN_POSITIVE)
}

/// What a shot is meant to show, by part. A name tells a stranger nothing, so its sheet's description goes with it.
pub fn meant(shot: &Shot, cast: &[&Sheet]) -> Vec<(Part, String)> {
    let described = |part: Part| {
        let words = shot.parts.words(part)?;
        let named = cast.iter().filter(|sheet| words.to_lowercase().contains(&sheet.name.to_lowercase()));
        let descriptions = named.filter_map(|sheet| sheet.description.split([',', ';', '.']).next());
        let all = [words].into_iter().chain(descriptions.filter(|description| !description.is_empty()));
        Some((part, all.collect::<Vec<_>>().join(", ")))
    };
    [Part::Subject, Part::Action, Part::Environment].into_iter().filter_map(described).collect()
}

impl Viewing {
    pub fn compare(model: &mut MiniLm, captions: Vec<(u32, String)>, meant: &[(Part, String)]) -> Result<Self> {
        if meant.is_empty() {
            return Ok(Self { captions, clarity: None, nearest: 0, least_seen: None });
        }
        let each = captions.iter().map(|(_, caption)| model.meaning(caption)).collect::<Result<Vec<_>>>()?;
        let seen = Feature::mean(each.iter().map(Feature::values));
        let whole = model.meaning(&meant.iter().map(|(_, words)| words.as_str()).collect::<Vec<_>>().join(" "))?;
        let mut parts = Vec::new();
        for (part, words) in meant {
            parts.push((seen.likeness(&model.meaning(words)?), *part));
        }
        let nearest = (0..each.len()).max_by(|&a, &b| each[a].likeness(&whole).total_cmp(&each[b].likeness(&whole)));
        Ok(Self {
            captions,
            clarity: Some(rounded(seen.likeness(&whole).into(), 3)),
            nearest: nearest.unwrap_or(0),
            least_seen: parts.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, part)| part),
        })
    }

    pub fn caption(&self) -> Option<&(u32, String)> {
        self.captions.get(self.nearest)
    }
}
