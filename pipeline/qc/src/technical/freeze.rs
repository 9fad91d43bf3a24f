//! A picture that stops dead.
//!
//! Little change is no proof, since a locked-off shot or the end of an eased move has little too. What marks a freeze
//! is its edge: steady movement on one side, and next to none from the very next frame.

use std::ops::Range;

use shotlock_model::finding::Severity;

use super::black::is_black;
use crate::{
    asked,
    check::{Case, Fault, Outcome, Shown},
    clarity::Travel,
    statistics::{median, stretches},
};

/// The changes, in thousandths of white, under which frames are taken to be the same. An encoder goes on refining a
/// frozen picture, the more so the harder it compresses, so several are tried.
const NOISE_LEVELS: [u16; 6] = [4, 7, 12, 20, 32, 48];
/// In a freeze, half of the frames change by no more than this.
const FROZEN_CHANGE: f64 = 5.0;
/// The movement beside a freeze is at least this, and this many times its noise level.
const LEAST_MOVEMENT: u16 = 16;
const MOVEMENT_OVER_NOISE: u16 = 2;
/// It is also this many times the usual change just inside the freeze.
const ABRUPTNESS: f64 = 8.0;
/// Movement is steady when it shows in each of so many windows. A window spans the repeats of a low frame rate.
const WINDOWS: usize = 2;
const WINDOW_SECONDS: f64 = 1.0 / 8.0;
const LEAST_FRAMES: usize = 3;
/// A picture that travels less than this share of the frame stands still.
const STILL_TRAVEL: f64 = 0.0005;

pub fn check(case: &Case, outcome: &mut Outcome) {
    let shown = case.shown;
    if shown.info.still || shown.is_footage() || shown.shot().is_some_and(asked::stillness) {
        return;
    }
    let is_long =
        |frames: &Range<usize>| frames.len() >= LEAST_FRAMES && shown.seconds_of(frames) >= case.limits.freeze_seconds;
    let mut report = |severity, says: String, frames: Range<usize>| {
        let fault = Fault::new(severity, says, shown.redo("Cut the frozen frames out, or render them again."));
        outcome.find(fault.against(shown.seconds_of(&frames), case.limits.freeze_seconds).at(frames));
    };
    if is_long(&(0..shown.frames)) && never_moves(shown) {
        // With no words to go by, it may be a still that was saved as a clip.
        let severity = if shown.shot().is_some() { Severity::Error } else { Severity::Warning };
        return report(severity, "is frozen throughout".into(), 0..shown.frames);
    }
    for frozen in freezes(case) {
        let used = frozen.start..frozen.end.min(shown.frames);
        if is_long(&used) && !(shown.is_delivered() && is_a_shot_of_its_own(shown, &frozen)) {
            report(Severity::Error, format!("is frozen {}", shown.during(&used)), used);
        }
    }
}

/// A picture with no detail cannot show that it moves, so it is given the benefit of the doubt.
fn never_moves(shown: &Shown) -> bool {
    let changes = &shown.measures.levels.change[1..shown.frames];
    let changed = changes.iter().filter(|&&change| change > NOISE_LEVELS[0]).count();
    changes.iter().all(|&change| change <= NOISE_LEVELS[NOISE_LEVELS.len() - 2])
        && changed * 4 <= changes.len()
        && Travel::of(&shown.measures.steps, shown.frames)
            .is_some_and(|travel| travel.path < STILL_TRAVEL * shown.seconds)
}

/// Each starts with the frame that is repeated.
fn freezes(case: &Case) -> Vec<Range<usize>> {
    let shown = case.shown;
    let changes = &shown.measures.levels.change;
    let mut found: Vec<Range<usize>> = Vec::new();
    for noise in NOISE_LEVELS {
        let quiet = stretches(1..changes.len(), |frame| changes[frame] <= noise && !is_black(case, frame));
        for repeats in quiet.into_iter().filter(|repeats| is_frozen(shown, repeats, noise)) {
            let frozen = repeats.start - 1..repeats.end;
            found.retain(|within| !frozen.contains(&within.start));
            found.push(frozen);
        }
    }
    found.sort_by_key(|frozen| frozen.start);
    found
}

fn is_frozen(shown: &Shown, repeats: &Range<usize>, noise: u16) -> bool {
    let changes = &shown.measures.levels.change;
    let usual = |frames: &[u16]| median(frames.iter().map(|&change| f64::from(change))).unwrap_or_default();
    let (window, inside) = (shown.frames_in(WINDOW_SECONDS), &changes[repeats.clone()]);
    if inside.len() < window || usual(inside) > FROZEN_CHANGE {
        return false;
    }
    let reach = inside.len().min(2 * WINDOWS * window);
    let before = steady_movement(changes[1..repeats.start].rchunks(window));
    let after = steady_movement(changes[repeats.end..].chunks(window));
    let least = LEAST_MOVEMENT.max(MOVEMENT_OVER_NOISE * noise);
    let is_abrupt =
        |movement: u16, inside: &[u16]| movement >= least && f64::from(movement) >= ABRUPTNESS * usual(inside);
    let is_clear = |movement: u16, is_there: bool| !is_there || movement > noise;
    (is_abrupt(before, &inside[..reach]) || is_abrupt(after, &inside[inside.len() - reach..]))
        && is_clear(before, repeats.start > 1 + window)
        && is_clear(after, repeats.end + window < changes.len())
}

fn steady_movement<'a>(windows: impl Iterator<Item = &'a [u16]>) -> u16 {
    let most: Vec<u16> = windows.take(WINDOWS).filter_map(|window| window.iter().copied().max()).collect();
    most.iter().copied().min().filter(|_| most.len() == WINDOWS).unwrap_or_default()
}

/// A title or a still in a film: it comes and goes with a cut or a fade.
fn is_a_shot_of_its_own(shown: &Shown, frozen: &Range<usize>) -> bool {
    let levels = &shown.measures.levels;
    let is_edge =
        |frame: usize| frame == 0 || frame == levels.mean.len() || levels.cuts.binary_search(&(frame as u32)).is_ok();
    is_edge(frozen.start) && is_edge(frozen.end)
}
