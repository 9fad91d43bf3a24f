//! Movement that stutters, because frames are shown again for less long than a freeze.

use std::ops::Range;

use shotlock_model::{finding::Severity, words::count};

use super::black::is_black;
use crate::{
    asked,
    check::{Case, Fault, Outcome},
};

/// A repeat changes by at most this share of the movement on either side, and by at most this much of `stir`.
const REPEAT_SHARE: f64 = 0.2;
const MOST_REPEAT_STIR: u16 = 80;
/// Movement has at least this `stir`, over so many thousandths of the picture. Typing and a pointer cover less.
const LEAST_STIR: u16 = 30;
const LEAST_AREA: u16 = 20;
/// Where so many more thousandths of the picture go one way than the other, it is the light that changes.
const LIGHT_LEAN: u16 = 600;
/// Repeats within so long, or so many frames, of each other are one stutter.
const GAP_SECONDS: f64 = 0.5;
const GAP_FRAMES: usize = 6;

pub fn check(case: &Case, outcome: &mut Outcome) {
    let (shown, limit) = (case.shown, case.limits.repeated_frames);
    if shown.is_footage() || shown.shot().is_some_and(asked::stutter) || shown.is_driven() && shown.subject.is_animatic
    {
        return;
    }
    let gap = shown.frames_in(GAP_SECONDS).max(GAP_FRAMES);
    for stutter in holds(case).chunk_by(|a, b| b.start <= a.end + gap) {
        let repeats: usize = stutter.iter().map(|hold| hold.len() - 1).sum();
        if repeats >= limit {
            let frames = stutter[0].start..stutter[stutter.len() - 1].end;
            let says = format!("stutters {}, with {}", shown.during(&frames), count(repeats, "repeated frame"));
            let remedy = shown.redo("Export it at the rate at which it was made, or render it again.");
            outcome.find(Fault::new(Severity::Warning, says, remedy).against(repeats as f64, limit as f64).at(frames));
        }
    }
}

/// Each starts with the frame that is repeated.
pub fn holds(case: &Case) -> Vec<Range<usize>> {
    let (shown, levels) = (case.shown, &case.shown.measures.levels);
    let moves = |frame: usize| {
        levels.stir[frame] >= LEAST_STIR
            && levels.changed_area[frame] >= LEAST_AREA
            && levels.lean[frame].unsigned_abs() < LIGHT_LEAN
    };
    let repeats_beside = |frame: usize, moving: usize| {
        f64::from(levels.stir[frame]) <= REPEAT_SHARE * f64::from(levels.stir[moving])
            && levels.stir[frame] <= MOST_REPEAT_STIR
    };
    let hold = |first: usize| {
        let is_short = |&end: &usize| shown.seconds_of(&(first..end)) < case.limits.freeze_seconds;
        let end = (first + 1..shown.frames).take_while(is_short).find(|&frame| !repeats_beside(frame, first))?;
        (end > first + 1 && moves(end) && (first + 1..end).all(|frame| repeats_beside(frame, end)))
            .then_some(first..end)
    };
    (1..shown.frames).filter(|&frame| moves(frame) && !is_black(case, frame)).filter_map(hold).collect()
}
