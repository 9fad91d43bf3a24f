//! Which end of a depth map is near, from what holds for most scenes.

use shotlock_model::media::Near;

use crate::animatic::{
    grid::{Grid, mean, quantile},
    span::{Area, Span},
};

const FIRST_BAND: Span = Span { start: 0.0, end: 0.12 };
const LAST_BAND: Span = Span { start: 0.88, end: 1.0 };
const LOWER_HALF: Span = Span { start: 0.5, end: 1.0 };
const MIDDLE: Span = Span { start: 0.15, end: 0.85 };

/// `whiteness` runs from 0 to 1. Each cue is positive for white, and changes sign when the map is inverted.
pub fn near_end(whiteness: &Grid, focus: Option<Area>) -> Near {
    let bottom_over_top =
        mean(whiteness.within([Span::UNIT, LAST_BAND])) - mean(whiteness.within([Span::UNIT, FIRST_BAND]));
    // A corridor's middle is its farthest part, so this cue counts for less than the ground does.
    let rim = [[Span::UNIT, FIRST_BAND], [FIRST_BAND, Span::UNIT], [LAST_BAND, Span::UNIT]];
    let subject_over_rim = mean(whiteness.within(focus.unwrap_or([MIDDLE; 2])))
        - quantile(rim.into_iter().flat_map(|band| whiteness.within(band)), 0.5);
    let score = bottom_over_top + ground_slope(whiteness) + 0.7 * subject_over_rim;
    if score >= 0.0 { Near::White } else { Near::Black }
}

/// Floors and tables come nearer down the picture. Steps are cut to a slope's size, as they can go either way.
fn ground_slope(whiteness: &Grid) -> f32 {
    let steepest = 2.0 / whiteness.height as f32;
    let rows = LOWER_HALF.cells(whiteness.height).skip(1);
    let rises =
        rows.flat_map(|y| whiteness.row(y).iter().zip(whiteness.row(y - 1)).map(|(below, above)| below - above));
    mean(rises.map(|rise| (rise / steepest).clamp(-1.0, 1.0)))
}
