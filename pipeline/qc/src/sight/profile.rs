//! What a cast sheet's stills have in common, and where a frame shows the same.

use std::ops::Range;

use image::{RgbImage, imageops};
use serde::{Deserialize, Serialize};
use shotlock_infer::{Dinov2, Feature, Patches};
use shotlock_model::{Result, media::Region};

use super::{Sample, best_likeness, quantile, salience, see, weighted_mean};
use crate::statistics::rounded;

/// A subject is judged from a crop of so many patches. Stills are also seen in fewer, to find it where it is small.
const CLOSE_PATCHES: u32 = 256;
const FAR_PATCHES: u32 = 100;
/// Patches that have nothing to do with each other are about this alike.
const CHANCE_LIKENESS: f32 = 0.3;
/// A patch marks the subject when it has this share of the weight of the heaviest.
const MARK_SHARE: f32 = 0.4;
/// The subject lies where the likeness is past this share of the way from the frame's usual to its best.
const INSIDE_SHARE: f32 = 0.6;
const CROP_MARGIN: f32 = 1.15;
const FEWEST_CROP_PATCHES: f32 = 5.0;
/// A second, closer look is taken where it would cover less than this share of the first.
const CLOSER_SHARE: f32 = 0.6;
const WHOLE: Region = Region { x: 0.0, y: 0.0, width: 1.0, height: 1.0 };
/// So many places are tried, since the likeliest may be another of the same kind, until one is this good.
const PLACES: usize = 3;
const CONVINCING: f32 = 0.85;
/// How alike one subject's stills usually are, which stands in where a sheet has one, and the most that is believed.
const USUAL_AGREEMENT: f32 = 0.78;
const AGREEMENTS: Range<f32> = 0.6..0.88;

/// The columns and the rows of a box of patches.
type Place = [Range<usize>; 2];

pub struct Profile {
    /// For each still, the patches that belong to the subject.
    marks: Vec<Vec<Feature>>,
    /// Each still, cropped to the subject.
    portraits: Vec<Portrait>,
    /// How alike the portraits are to each other.
    agreement: f32,
}

struct Portrait {
    patches: Patches,
    /// How surely each patch is of the subject.
    weights: Vec<f32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub frame: u32,
    /// 1 is as like the stills as they are like each other.
    pub likeness: f64,
    pub region: Region,
    /// Which of the stills it is most like.
    pub still: usize,
}

impl Profile {
    /// From one still or more.
    pub fn learn(model: &mut Dinov2, stills: &[RgbImage]) -> Result<Self> {
        let close = Portrait::of_each(model, stills, CLOSE_PATCHES)?;
        let far = Portrait::of_each(model, stills, FAR_PATCHES)?;
        let marks: Vec<_> =
            close.iter().zip(&far).map(|(close, far)| close.marks().chain(far.marks()).collect()).collect();
        let cropped = |(still, close): (&RgbImage, &Portrait)| {
            crop(still, frame_round(Heat::of(&close.patches, &marks).take_likeliest(), &close.patches, WHOLE).0)
        };
        let crops: Vec<_> = stills.iter().zip(&close).map(cropped).collect();
        let portraits = Portrait::of_each(model, &crops, CLOSE_PATCHES)?;
        let pairs =
            (0..portraits.len()).flat_map(|a| (0..portraits.len()).map(move |b| (a, b))).filter(|(a, b)| a != b);
        let agreements: Vec<_> = pairs.map(|(a, b)| portraits[a].likeness(&portraits[b].patches)).collect();
        let agreement = mean(&agreements).unwrap_or(USUAL_AGREEMENT).clamp(AGREEMENTS.start, AGREEMENTS.end);
        Ok(Self { marks, portraits, agreement })
    }

    /// The best match in a frame, which may be a poor one. `survey` is of that frame.
    pub fn find(&self, model: &mut Dinov2, sample: &Sample, survey: &Patches) -> Result<Sighting> {
        let mut heat = Heat::of(survey, &self.marks);
        let mut look = || self.look(model, sample, survey, heat.take_likeliest());
        let mut best = look()?;
        for _ in 1..PLACES {
            if best.likeness < CONVINCING.into() {
                let next = look()?;
                best = if next.likeness > best.likeness { next } else { best };
            }
        }
        Ok(best)
    }

    /// Judges one place and, where the subject fills little of it, the part that it does fill.
    fn look(&self, model: &mut Dinov2, sample: &Sample, survey: &Patches, place: Place) -> Result<Sighting> {
        let (window, region) = frame_round(place, survey, WHOLE);
        let seen = see(model, &crop(&sample.picture, window), CLOSE_PATCHES)?;
        let wide = self.judge(&seen, sample.frame, region);
        let (closer, region) = frame_round(Heat::of(&seen, &self.marks).take_likeliest(), &seen, window);
        if wide.likeness >= CONVINCING.into()
            || closer.width * closer.height > CLOSER_SHARE * window.width * window.height
        {
            return Ok(wide);
        }
        let close = self.judge(&see(model, &crop(&sample.picture, closer), CLOSE_PATCHES)?, sample.frame, region);
        Ok(if close.likeness > wide.likeness { close } else { wide })
    }

    fn judge(&self, seen: &Patches, frame: u32, region: Region) -> Sighting {
        let each: Vec<_> = self.portraits.iter().map(|portrait| portrait.likeness(seen)).collect();
        let likeness = rounded((mean(&each).unwrap_or_default() / self.agreement).into(), 3);
        let still = (0..each.len()).max_by(|&a, &b| each[a].total_cmp(&each[b])).unwrap_or(0);
        Sighting { frame, likeness, region, still }
    }
}

fn mean(values: &[f32]) -> Option<f32> {
    (!values.is_empty()).then(|| values.iter().sum::<f32>() / values.len() as f32)
}

impl Portrait {
    /// The subject is what draws the model's attention and is in the other stills too, and is not at the edges.
    fn of_each(model: &mut Dinov2, stills: &[RgbImage], patches: u32) -> Result<Vec<Self>> {
        let all = stills.iter().map(|still| see(model, still, patches)).collect::<Result<Vec<_>>>()?;
        let portrait = |(at, patches): (usize, &Patches)| {
            // Not the bottom, which a subject often reaches.
            let is_at_edge = |at: usize| at < patches.columns || (at + 1) % patches.columns < 2;
            let edges: Vec<_> = (0..patches.features.len())
                .filter(|&at| is_at_edge(at))
                .map(|at| patches.features[at].clone())
                .collect();
            let weight = |(feature, salience): (&Feature, f32)| {
                let others = all.iter().enumerate().filter(|&(other, _)| other != at);
                let shared: Vec<_> = others.map(|(_, other)| best_likeness(feature, &other.features)).collect();
                salience
                    * (mean(&shared).unwrap_or(1.0) - CHANCE_LIKENESS).max(0.01).powi(2)
                    * (1.0 - best_likeness(feature, &edges))
            };
            Self {
                weights: patches.features.iter().zip(salience(patches)).map(weight).collect(),
                patches: patches.clone(),
            }
        };
        Ok(all.iter().enumerate().map(portrait).collect())
    }

    fn marks(&self) -> impl Iterator<Item = Feature> {
        let least = quantile(self.weights.iter().copied(), 0.96) * MARK_SHARE;
        let weighted = self.patches.features.iter().zip(&self.weights);
        weighted.filter(move |&(_, &weight)| weight >= least).map(|(feature, _)| feature.clone())
    }

    /// Half by the whole, which knows the kind and the shape, and half by the patches, which know the details.
    fn likeness(&self, other: &Patches) -> f32 {
        let details = self.patches.features.iter().map(|feature| best_likeness(feature, &other.features));
        f32::midpoint(self.patches.whole.likeness(&other.whole), weighted_mean(details, &self.weights))
    }
}

/// How like the subject each patch of a picture is.
struct Heat {
    likeness: Vec<f32>,
    columns: usize,
    usual: f32,
}

impl Heat {
    fn of(patches: &Patches, marks: &[Vec<Feature>]) -> Self {
        let of_patch = |feature| marks.iter().map(|marks| best_likeness(feature, marks)).sum::<f32>();
        let likeness: Vec<_> = patches.features.iter().map(of_patch).collect();
        Self { usual: quantile(likeness.iter().copied(), 0.1), likeness, columns: patches.columns }
    }

    /// The box that holds the most likeness, which is then cleared for the next search.
    fn take_likeliest(&mut self) -> Place {
        let (columns, rows) = (self.columns, self.likeness.len() / self.columns);
        let level = self.usual + INSIDE_SHARE * (quantile(self.likeness.iter().copied(), 0.992) - self.usual);
        let mut best = (f32::MIN, [0..columns, 0..rows]);
        for top in 0..rows {
            let mut sums = vec![0.0; columns];
            for (bottom, row) in self.likeness.chunks(columns).enumerate().skip(top) {
                let (mut left, mut sum) = (0, 0.0);
                for right in 0..columns {
                    sums[right] += row[right] - level;
                    if sum <= 0.0 {
                        (left, sum) = (right, 0.0);
                    }
                    sum += sums[right];
                    if sum > best.0 {
                        best = (sum, [left..right + 1, top..bottom + 1]);
                    }
                }
            }
        }
        let [across, down] = best.1.clone();
        down.for_each(|row| self.likeness[row * columns..][across.clone()].fill(self.usual));
        best.1
    }
}

/// A square round the place as far as the patches go, and the place itself. The patches are those of `within`.
fn frame_round([across, down]: Place, patches: &Patches, within: Region) -> (Region, Region) {
    let (columns, rows) = (patches.columns as f32, (patches.features.len() / patches.columns) as f32);
    let region = |(x, width): (f32, f32), (y, height): (f32, f32)| Region {
        x: within.x + within.width * x / columns,
        y: within.y + within.height * y / rows,
        width: within.width * width / columns,
        height: within.height * height / rows,
    };
    let side = (across.len().max(down.len()) as f32 * CROP_MARGIN).max(FEWEST_CROP_PATCHES);
    let round = |inside: &Range<usize>, all: f32| {
        let length = side.min(all);
        ((((inside.start + inside.end) as f32 - length) / 2.0).clamp(0.0, all - length), length)
    };
    let exactly = |inside: &Range<usize>| (inside.start as f32, inside.len() as f32);
    (region(round(&across, columns), round(&down, rows)), region(exactly(&across), exactly(&down)))
}

/// At least one pixel.
pub fn crop(picture: &RgbImage, Region { x, y, width, height }: Region) -> RgbImage {
    let span = |start: f32, length: f32, all: u32| {
        (((start * all as f32) as u32).min(all - 1), ((length * all as f32) as u32).max(1))
    };
    let ((x, width), (y, height)) = (span(x, width, picture.width()), span(y, height, picture.height()));
    imageops::crop_imm(picture, x, y, width, height).to_image()
}
