//! How bright each frame is, and how much it differs from the one before.

use serde::{Deserialize, Serialize};
use shotlock_media::Frame;

/// Frames are compared as the means of square cells with this side, in which noise cancels and movement does not.
const CELL_PIXELS: usize = 4;
const BLACK_LEVEL: f32 = 16.0;
const GREY_LEVEL: f32 = 128.0;
/// From black to white.
const LEVELS: f32 = 219.0;
/// Two frames that correlate less than this, and differ by this many levels on average, have a cut between them.
const CUT_CORRELATION: f32 = 0.6;
const CUT_LEVELS: f32 = 8.0;

/// One value for each frame, in thousandths of white.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Levels {
    pub mean: Vec<u16>,
    /// The brightest cell.
    pub peak: Vec<u16>,
    /// The cell that changed most since the frame before.
    pub change: Vec<u16>,
    /// Not one for each frame: the frames that show another picture than the one before.
    pub cuts: Vec<u32>,
}

#[derive(Default)]
pub struct LevelMeter {
    levels: Levels,
    previous: Vec<f32>,
}

impl LevelMeter {
    pub fn add(&mut self, frame: &Frame) {
        let cells = cells(frame);
        let changes = cells.iter().zip(&self.previous).map(|(now, before)| (now - before).abs());
        let (most_change, total_change) = changes.fold((0.0, 0.0), |(most, sum), one| (one.max(most), sum + one));
        if total_change > CUT_LEVELS * cells.len() as f32 && correlation(&cells, &self.previous) < CUT_CORRELATION {
            self.levels.cuts.push(self.levels.peak.len() as u32);
        }
        let thousandths = |levels: f32| (levels * 1000.0 / LEVELS).round() as u16;
        self.levels.mean.push(thousandths(average(&cells)));
        self.levels.peak.push(thousandths(cells.iter().copied().fold(0.0, f32::max) + colour_levels(frame)));
        self.levels.change.push(thousandths(most_change));
        self.previous = cells;
    }

    pub fn finish(self) -> Levels {
        self.levels
    }
}

/// In levels above black.
fn cells(frame: &Frame) -> Vec<f32> {
    let (width, height) = (frame.size().width as usize, frame.size().height as usize);
    let side = CELL_PIXELS.min(width).min(height);
    let mut cells = Vec::with_capacity((width / side) * (height / side));
    for rows in frame.planes()[0].chunks_exact(width * side) {
        let mut columns = vec![0_u16; width];
        for row in rows.chunks_exact(width) {
            columns.iter_mut().zip(row).for_each(|(sum, &level)| *sum += u16::from(level));
        }
        let sums = columns.chunks_exact(side).map(|cell| f32::from(cell.iter().sum::<u16>()));
        cells.extend(sums.map(|sum| sum / (side * side) as f32 - BLACK_LEVEL));
    }
    cells
}

/// Deep blue and deep red have next to no luma, and are still not black.
fn colour_levels(frame: &Frame) -> f32 {
    let cast = |plane: &[u8]| plane.iter().map(|&level| u32::from(level)).sum::<u32>() as f32 / plane.len() as f32;
    frame.planes()[1..].iter().map(|plane| (cast(plane) - GREY_LEVEL).abs()).fold(0.0, f32::max)
}

fn average(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

/// From -1 to 1, and 0 where either is flat.
pub fn correlation(first: &[f32], second: &[f32]) -> f32 {
    let (first_mean, second_mean) = (average(first), average(second));
    let (mut both, mut first_power, mut second_power) = (0.0, 0.0, 0.0);
    for (a, b) in first.iter().zip(second).map(|(a, b)| (a - first_mean, b - second_mean)) {
        (both, first_power, second_power) = (both + a * b, first_power + a * a, second_power + b * b);
    }
    both / (first_power * second_power).sqrt().max(f32::EPSILON)
}
