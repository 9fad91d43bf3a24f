//! The main colours of a set of pictures.

use image::RgbImage;
use palette::{IntoColor, Oklab, Srgb};
use shotlock_model::look::Swatch;

const SAMPLES_A_PICTURE: usize = 4096;
const ROUNDS: usize = 12;
/// Chroma counts for this much more than lightness, so that a small accent is not lost among greys.
const CHROMA_WEIGHT: f32 = 2.0;
/// A colour that stands for less of the pictures than this is noise.
const SMALLEST_SHARE: f32 = 0.002;

type Colour = [f32; 3];

/// Up to `most` colours, from dark to light, by k-means in Oklab. Each picture has the same weight.
pub fn main_colours(pictures: &[RgbImage], most: usize) -> Vec<Swatch> {
    let samples: Vec<Colour> = pictures.iter().flat_map(sample).collect();
    // Each start is the sample farthest from those before it, which needs no random numbers.
    let mut centres: Vec<Colour> = samples.first().copied().into_iter().collect();
    while let Some(&farthest) = samples.iter().max_by(|a, b| nearest(&centres, a).1.total_cmp(&nearest(&centres, b).1))
        && centres.len() < most
    {
        centres.push(farthest);
    }
    let mut counts = Vec::new();
    for _ in 0..ROUNDS {
        let mut sums = vec![[0.0; 3]; centres.len()];
        counts = vec![0.0; centres.len()];
        for colour in &samples {
            let (index, _) = nearest(&centres, colour);
            counts[index] += 1.0;
            sums[index].iter_mut().zip(colour).for_each(|(sum, value)| *sum += value);
        }
        centres = sums.iter().zip(&counts).map(|(sum, &count)| sum.map(|value| value / f32::max(count, 1.0))).collect();
    }
    let mut found: Vec<_> =
        centres.into_iter().zip(counts).map(|(colour, count)| (colour, count / samples.len() as f32)).collect();
    found.retain(|&(_, share)| share >= SMALLEST_SHARE);
    found.sort_by(|(a, _), (b, _)| a[0].total_cmp(&b[0]));
    found.into_iter().map(|(colour, share)| Swatch { rgb: to_srgb(colour), share }).collect()
}

fn sample(picture: &RgbImage) -> impl Iterator<Item = Colour> {
    let pixels = picture.len() / 3;
    (0..SAMPLES_A_PICTURE).filter_map(move |nth| {
        let &[r, g, b] = picture.as_raw().get(nth * pixels / SAMPLES_A_PICTURE * 3..)?.first_chunk()?;
        let colour: Oklab = Srgb::new(r, g, b).into_format::<f32>().into_color();
        Some([colour.l, colour.a * CHROMA_WEIGHT, colour.b * CHROMA_WEIGHT])
    })
}

fn to_srgb([lightness, a, b]: Colour) -> [u8; 3] {
    let colour: Srgb = Oklab::new(lightness, a / CHROMA_WEIGHT, b / CHROMA_WEIGHT).into_color();
    colour.into_format::<u8>().into()
}

/// The index of the nearest centre, and the square of its distance.
fn nearest(centres: &[Colour], colour: &Colour) -> (usize, f32) {
    let distances = centres.iter().map(|centre| centre.iter().zip(colour).map(|(a, b)| (a - b) * (a - b)).sum::<f32>());
    distances.enumerate().min_by(|(_, a), (_, b)| a.total_cmp(b)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_of_two_colours_has_those_two_in_their_shares() {
        let picture = RgbImage::from_fn(64, 64, |_, y| if y < 16 { [250, 180, 40] } else { [10, 30, 90] }.into());
        let swatches = main_colours(&[picture], 8);
        assert_eq!(swatches, [Swatch { rgb: [10, 30, 90], share: 0.75 }, Swatch { rgb: [250, 180, 40], share: 0.25 }]);
        assert_eq!(main_colours(&[], 8), []);
    }
}
