//! The light and the colours of a frame, sampled through the clip.

use palette::{FromColor, Lab, LinSrgb, Oklab, Srgb};
use serde::{Deserialize, Serialize};
use shotlock_media::Frame;
use shotlock_model::time::Rate;

use crate::statistics::{mean, rounded};

const SAMPLE_SECONDS: f64 = 0.5;
/// Far into a long clip, the gap between samples is the time so far divided by this, which keeps their number small.
const THINNING: u32 = 16;
/// One pixel in this many is read, both across and down.
const STRIDE: usize = 4;
const SWATCHES: usize = 8;
/// Rows and columns no brighter than this, of 255, are bars when they stand at both edges.
const BAR_LEVEL: u8 = 6;
/// Added to linear light before its logarithm, so that noise in the shadows counts for little.
const FLARE: f64 = 0.01;
/// Added to the spread of lightness, so that a flat picture has a contrast.
const LEAST_SPREAD: f64 = 0.02;
/// In the distance between colours, lightness counts this much: it is the lighting check's business.
const LIGHTNESS_WEIGHT: f64 = 0.25;

/// All but the palette are in stops.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tone {
    pub frame: u32,
    /// The geometric mean of luminance, under white.
    pub exposure: f64,
    /// Red over blue.
    pub temperature: f64,
    /// Green over red and blue.
    pub tint: f64,
    /// The spread of lightness.
    pub contrast: f64,
    pub palette: Vec<Swatch>,
}

impl Tone {
    /// `None` where there are no pixels.
    pub(crate) fn of(pixels: &[LinSrgb]) -> Option<Self> {
        tone(0, pixels)
    }

    pub(crate) fn mean_rgb(&self) -> [u8; 3] {
        let mean =
            |axis: usize| self.palette.iter().map(|swatch| swatch.share() * f64::from(swatch.0[axis])).sum::<f64>();
        let [l, a, b] = [0, 1, 2].map(|axis| mean(axis) as f32 / 1000.0);
        Srgb::from_color(Oklab::new(l, a, b)).into_format().into()
    }
}

/// Oklab's L, a and b, and the share of the picture that is nearest to them, all in thousandths.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Swatch([i16; 3], u16);

impl Swatch {
    pub fn lab(self) -> Lab {
        let [l, a, b] = self.0.map(|thousandths| f32::from(thousandths) / 1000.0);
        Lab::from_color(Oklab::new(l, a, b))
    }

    pub fn share(self) -> f64 {
        f64::from(self.1) / 1000.0
    }

    /// The chroma is in hundredths of an Oklab unit.
    pub fn chroma(self) -> f64 {
        f64::from(self.0[1]).hypot(f64::from(self.0[2])) / 10.0
    }

    /// The distance is in hundredths of an Oklab unit.
    pub fn distance(self, other: Self) -> f64 {
        let apart = |axis: usize| (f64::from(self.0[axis] - other.0[axis]) * AXIS_WEIGHTS[axis]).powi(2);
        (apart(0) + apart(1) + apart(2)).sqrt() / 10.0
    }
}

const AXIS_WEIGHTS: [f64; 3] = [LIGHTNESS_WEIGHT, 1.0, 1.0];

pub struct ToneMeter {
    tones: Vec<Tone>,
    interval_frames: u32,
    next_frame: u32,
}

impl ToneMeter {
    pub fn new(rate: Rate) -> Self {
        Self { tones: Vec::new(), interval_frames: rate.frames(SAMPLE_SECONDS).max(1), next_frame: 0 }
    }

    pub fn wants(&self, number: u32) -> bool {
        number == self.next_frame
    }

    pub fn add(&mut self, number: u32, frame: &Frame) {
        if self.wants(number) {
            self.next_frame += self.interval_frames.max(number / THINNING);
            self.tones.extend(tone(number, &pixels_within_bars(frame)));
        }
    }

    pub fn finish(self) -> Vec<Tone> {
        self.tones
    }
}

/// A black frame gives no pixels.
pub(crate) fn pixels_within_bars(frame: &Frame) -> Vec<LinSrgb> {
    let picture = frame.to_rgb();
    let (width, height) = picture.dimensions();
    let is_dark = |x, y| picture.get_pixel(x, y).0.iter().all(|&level| level <= BAR_LEVEL);
    let bar = |side: u32, is_dark_line: &dyn Fn(u32) -> bool| {
        (0..side / 2).take_while(|&line| is_dark_line(line) && is_dark_line(side - 1 - line)).count() as u32
    };
    let top = bar(height, &|y| (0..width).all(|x| is_dark(x, y)));
    let left = bar(width, &|x| (0..height).all(|y| is_dark(x, y)));
    let places = (top..height - top).step_by(STRIDE);
    let places = places.flat_map(|y| (left..width - left).step_by(STRIDE).map(move |x| (x, y)));
    places.map(|(x, y)| Srgb::from(picture.get_pixel(x, y).0).into_linear()).collect()
}

fn tone(frame: u32, pixels: &[LinSrgb]) -> Option<Tone> {
    let stops = |light: fn(&LinSrgb) -> f32| mean(pixels.iter().map(|pixel| (f64::from(light(pixel)) + FLARE).log2()));
    let (red, green, blue) = (stops(|pixel| pixel.red)?, stops(|pixel| pixel.green)?, stops(|pixel| pixel.blue)?);
    let exposure = stops(|pixel| shotlock_media::luma([pixel.red, pixel.green, pixel.blue]))?;
    let colours = pixels.iter().map(|&pixel| Oklab::from_color(pixel));
    let colours: Vec<Colour> = colours.map(|colour| [colour.l, colour.a, colour.b].map(f64::from)).collect();
    Some(Tone {
        frame,
        exposure: rounded(exposure, 2),
        temperature: rounded(red - blue, 2),
        tint: rounded(green - f64::midpoint(red, blue), 2),
        contrast: rounded((variance(&colours, 0).sqrt() + LEAST_SPREAD).log2(), 2),
        palette: palette(colours),
    })
}

type Colour = [f64; 3];

fn centre(colours: &[Colour], axis: usize) -> f64 {
    mean(colours.iter().map(|colour| colour[axis])).unwrap_or_default()
}

fn variance(colours: &[Colour], axis: usize) -> f64 {
    let centre = centre(colours, axis);
    mean(colours.iter().map(|colour| (colour[axis] - centre).powi(2))).unwrap_or_default()
}

/// Splits the most varied group of colours at its mean, until there are enough groups.
fn palette(colours: Vec<Colour>) -> Vec<Swatch> {
    let with_widest_axis = |group: Vec<Colour>| {
        let spreads = (0..3).map(|axis| (variance(&group, axis) * AXIS_WEIGHTS[axis].powi(2), axis));
        let (spread, axis) = spreads.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        (spread * group.len() as f64, axis, group)
    };
    let total = colours.len() as f64;
    let mut groups = vec![with_widest_axis(colours)];
    for _ in 1..SWATCHES {
        groups.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (_, axis, group) = groups.swap_remove(0);
        let middle = centre(&group, axis);
        let (low, high): (Vec<_>, Vec<_>) = group.into_iter().partition(|colour| colour[axis] < middle);
        groups.extend([low, high].into_iter().filter(|half| !half.is_empty()).map(with_widest_axis));
    }
    let swatch = |group: &[Colour]| {
        let colour = [0, 1, 2].map(|axis| (centre(group, axis) * 1000.0).round() as i16);
        Swatch(colour, (group.len() as f64 / total * 1000.0).round() as u16)
    };
    groups.iter().map(|(_, _, group)| swatch(group)).collect()
}
