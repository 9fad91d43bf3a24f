//! Black frames that are no fade.

use std::ops::Range;

use shotlock_model::finding::Severity;

use crate::{
    asked,
    check::{Case, Fault, Outcome},
    statistics::stretches,
};

/// A fade is looked for within this long of the black.
const FADE_SECONDS: f64 = 0.5;
/// In a fade, the frame next to the black has at most this share of the brightness that follows.
const FADE_SHARE: f64 = 0.6;
/// A frame within this many times the limit is all but black, so there is no jump from it.
const NEARLY_BLACK: f64 = 1.5;

pub fn check(case: &Case, outcome: &mut Outcome) {
    let shown = case.shown;
    if shown.shot().is_some_and(asked::black) {
        return;
    }
    // The unused tail is searched too: it tells whether the last frames that are used belong to a fade.
    let found = stretches(0..shown.measures.frames(), |frame| is_black(case, frame));
    for black in found.into_iter().filter(|black| black.start < shown.frames) {
        let used = black.start..black.end.min(shown.frames);
        if !shown.shows_any(&used) {
            continue;
        }
        let says = format!("is black {}", shown.during(&used));
        let remedy = shown.redo("Cut the black frames out, or render them again.");
        let fault = if used.len() == shown.frames || !is_faded(case, &black) {
            let brightest = used.clone().map(|frame| peak_percent(case, frame)).fold(0.0, f64::max);
            Fault::new(Severity::Error, says, remedy).against(brightest, case.limits.black_percent)
        } else if shown.seconds_of(&used) > case.limits.fade_hold_seconds {
            Fault::new(Severity::Warning, format!("{says}, which is long for a fade"), remedy)
                .against(shown.seconds_of(&used), case.limits.fade_hold_seconds)
        } else {
            continue;
        };
        outcome.find(fault.at(used));
    }
}

pub fn is_black(case: &Case, frame: usize) -> bool {
    peak_percent(case, frame) <= case.limits.black_percent
}

fn peak_percent(case: &Case, frame: usize) -> f64 {
    f64::from(case.shown.measures.levels.peak[frame]) / 10.0
}

/// One gentle side is enough: a film may fade out and then cut to its next picture.
fn is_faded(case: &Case, black: &Range<usize>) -> bool {
    let reach = case.shown.frames_in(FADE_SECONDS).max(2);
    let before: Vec<_> = (0..black.start).rev().take(reach).collect();
    let after: Vec<_> = (black.end..case.shown.measures.frames()).take(reach).collect();
    [before, after].iter().any(|side| brightens_gently(case, side))
}

/// `frames` lead away from the black.
fn brightens_gently(case: &Case, frames: &[usize]) -> bool {
    let (levels, Some(&nearest)) = (&case.shown.measures.levels, frames.first()) else { return false };
    let climbs = |levels: &[u16]| {
        frames.iter().any(|&frame| f64::from(levels[nearest]) <= FADE_SHARE * f64::from(levels[frame]))
    };
    peak_percent(case, nearest) <= NEARLY_BLACK * case.limits.black_percent
        || (climbs(&levels.peak) && climbs(&levels.mean))
}
