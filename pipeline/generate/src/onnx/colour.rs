//! Pulls a picture's colours toward those of the references, by the mean and spread of each opponent channel.

use image::{Rgb32FImage, RgbImage};

/// A flat picture's spread must not be blown up into noise.
const MOST_GAIN: f32 = 2.0;

fn opponent([r, g, b]: [f32; 3]) -> [f32; 3] {
    let luma = shotlock_media::luma([r, g, b]);
    [luma, b - luma, r - luma]
}

fn rgb([luma, blue, red]: [f32; 3]) -> [f32; 3] {
    [luma + red, luma - (0.2126 * red + 0.0722 * blue) / 0.7152, luma + blue]
}

fn mean_and_spread(pixels: impl Iterator<Item = [f32; 3]>) -> [(f32, f32); 3] {
    let (mut count, mut sums) = (0.0_f64, [(0.0, 0.0); 3]);
    for pixel in pixels {
        count += 1.0;
        for (sum, value) in sums.iter_mut().zip(opponent(pixel).map(f64::from)) {
            *sum = (sum.0 + value, sum.1 + value * value);
        }
    }
    sums.map(|(sum, squares)| ((sum / count) as f32, (squares / count - (sum / count).powi(2)).max(0.0).sqrt() as f32))
}

/// `strength` is from 0 to 1. Brightness moves half as far, so that night stays night.
pub(super) fn matched(picture: &Rgb32FImage, references: &[RgbImage], strength: f32) -> RgbImage {
    let own = mean_and_spread(picture.pixels().map(|pixel| pixel.0));
    let wanted =
        references.iter().flat_map(RgbImage::pixels).map(|pixel| pixel.0.map(|level| f32::from(level) / 255.0));
    let wanted = if references.is_empty() { own } else { mean_and_spread(wanted) };
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let before = opponent(picture.get_pixel(x, y).0);
        let after = std::array::from_fn(|channel| {
            let ((mean, spread), (wanted_mean, wanted_spread)) = (own[channel], wanted[channel]);
            let gain = (wanted_spread / spread.max(1e-6)).clamp(1.0 / MOST_GAIN, MOST_GAIN);
            let share = if references.is_empty() {
                0.0
            } else if channel == 0 {
                strength / 2.0
            } else {
                strength
            };
            before[channel] + share * (wanted_mean + (before[channel] - mean) * gain - before[channel])
        });
        rgb(after).map(|level| (level * 255.0).round() as u8).into()
    })
}
