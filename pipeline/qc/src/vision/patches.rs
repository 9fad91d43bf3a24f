//! A picture as DINOv2 sees it, and the sums over its patches that several checks share.

use image::RgbImage;
use ndarray::{Array2, ArrayView1};
use palette::{FromColor, Lab, Srgb};
use shotlock_infer::{Dinov2, Feature, PATCH_PIXELS, Patches};
use shotlock_media::still;
use shotlock_model::{Result, media::Size};

/// A frame is searched for the cast in this many patches. Everything else is seen in fewer.
pub(super) const SURVEY_PATCHES: u32 = 576;
pub(super) const USUAL_PATCHES: u32 = 256;

#[derive(Clone)]
pub struct View {
    pub patches: Patches,
    /// The mean colour of each patch.
    pub colours: Vec<Lab>,
}

impl View {
    /// Scales the picture to about this many `patches`, in its own shape.
    pub(super) fn of(model: &mut Dinov2, picture: &RgbImage, patches: u32) -> Result<Self> {
        let aspect = still::size_of(picture).aspect();
        let side = |ratio: f64| ((f64::from(patches) * ratio).sqrt().round() as u32).clamp(2, patches / 2);
        let (columns, rows) = (side(aspect), side(1.0 / aspect));
        let scaled = still::resize(picture, Size::new(columns * PATCH_PIXELS, rows * PATCH_PIXELS))?;
        let mut sums = vec![[0.0; 3]; (columns * rows) as usize];
        for (x, y, pixel) in scaled.enumerate_pixels() {
            let sum = &mut sums[(y / PATCH_PIXELS * columns + x / PATCH_PIXELS) as usize];
            sum.iter_mut().zip(pixel.0).for_each(|(sum, level)| *sum += f32::from(level));
        }
        let white = (255 * PATCH_PIXELS * PATCH_PIXELS) as f32;
        let colours = sums.into_iter().map(|sum| Lab::from_color(Srgb::from(sum.map(|level| level / white))));
        Ok(Self { patches: model.see(&scaled)?, colours: colours.collect() })
    }
}

/// The likeness of every patch of one picture, by row, to every patch of another.
pub(super) struct Likenesses(Array2<f32>);

impl Likenesses {
    pub fn of(one: &[Feature], other: &[Feature]) -> Self {
        let values = one.iter().chain(other).next().map_or(0, |feature| feature.values().len());
        let matrix = |rows: &[Feature]| Array2::from_shape_fn((rows.len(), values), |(row, at)| rows[row].values()[at]);
        Self(matrix(one).dot(&matrix(other).t()))
    }

    /// The same likenesses, seen from the other picture's side.
    pub fn reversed(&self) -> Self {
        Self(self.0.t().to_owned())
    }

    /// For each patch, the places of the `N` that are most like it, the best first, each with its likeness.
    pub fn nearest<const N: usize>(&self) -> Vec<[(usize, f32); N]> {
        let of_row = |row: ArrayView1<f32>| {
            let mut best = [(0, f32::MIN); N];
            for (place, &likeness) in row.iter().enumerate() {
                if likeness > best[N - 1].1 {
                    best[N - 1] = (place, likeness);
                    best.sort_by(|a, b| b.1.total_cmp(&a.1));
                }
            }
            best
        };
        self.0.outer_iter().map(of_row).collect()
    }
}

/// For each of `features`, its likeness to the most similar of `others`.
pub(super) fn best_likenesses(features: &[Feature], others: &[Feature]) -> Vec<f32> {
    Likenesses::of(features, others).0.outer_iter().map(|row| row.fold(-1.0, |best, it| it.max(best))).collect()
}

/// The model's attention, without the lone peaks that it leaves on featureless ground.
pub(super) fn steadied_attention(patches: &Patches) -> Vec<f32> {
    let (columns, rows) = (patches.columns, patches.attention.len() / patches.columns);
    let around = |at: usize, length: usize| at.saturating_sub(1)..length.min(at + 2);
    let steadied = |at: usize| {
        let near = around(at / columns, rows).flat_map(|y| around(at % columns, columns).map(move |x| y * columns + x));
        quantile(near.map(|near| patches.attention[near]), 0.5).min(patches.attention[at])
    };
    (0..patches.attention.len()).map(steadied).collect()
}

/// The steadied attention with its peaks cut off, so that a head does not outweigh its body.
pub(super) fn salience(patches: &Patches) -> Vec<f32> {
    let steadied = steadied_attention(patches);
    let most = quantile(steadied.iter().copied(), 0.95);
    steadied.into_iter().map(|attention| attention.min(most)).collect()
}

pub(super) fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f32::total_cmp);
    values.get((values.len() as f32 * share) as usize).or(values.last()).copied().unwrap_or_default()
}

pub(super) fn weighted_mean(values: impl IntoIterator<Item = f32>, weights: &[f32]) -> f32 {
    let sum: f32 = values.into_iter().zip(weights).map(|(value, weight)| value * weight).sum();
    sum / weights.iter().sum::<f32>().max(f32::MIN_POSITIVE)
}

pub(super) fn mean(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    crate::statistics::mean(values.into_iter().map(f64::from)).map(|mean| mean as f32)
}

pub(super) fn distance(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
}

/// Gives every pair of `items`, in both orders.
pub(super) fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    let all = items.iter().flat_map(move |one| items.iter().map(move |other| (one, other)));
    all.filter(|(one, other)| !std::ptr::eq(*one, *other))
}

/// Returns a value between the least of these distances and their mean, so that one near picture counts but does not
/// decide alone.
pub(super) fn near_mean(distances: &[f32]) -> f32 {
    let least = distances.iter().copied().fold(f32::INFINITY, f32::min);
    mean(distances.iter().copied()).map_or(0.0, |mean| (least * mean).sqrt())
}
