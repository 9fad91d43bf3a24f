//! Movement that stutters, because frames are shown again for less long than a freeze.

use std::ops::Range;

use shotlock_model::{
    finding::Severity,
    words::{count, decimal},
};

use super::black::is_black;
use crate::{
    asked,
    check::{Case, Fault, Outcome, Shown},
    statistics::{median, stretches},
};

/// A repeat changes by at most this share of the movement on either side, and by a `stir` of at most
/// `MOST_REPEAT_STIR`.
const REPEAT_SHARE: f64 = 0.2;
const MOST_REPEAT_STIR: u16 = 80;
/// Movement has at least this `stir`, over `LEAST_AREA` thousandths of the picture. Typing and a pointer cover less.
const LEAST_STIR: u16 = 30;
const LEAST_AREA: u16 = 20;
/// Where this many more thousandths of the picture go one way than the other, it is the light that changes.
const LIGHT_LEAN: u16 = 600;
/// Repeats within this time, or within `GAP_FRAMES` frames, of each other are one stutter.
const GAP_SECONDS: f64 = 0.5;
const GAP_FRAMES: usize = 6;
/// A cadence shows a new picture within this many frames, and keeps its pace for `CADENCE_SHARE` of the clip.
const CADENCE_REACH: usize = 4;
const CADENCE_SHARE: f64 = 0.7;

pub fn check(case: &Case, outcome: &mut Outcome) {
    let (shown, limit) = (case.shown, case.limits.repeated_frames);
    if shown.is_footage() || shown.shot().is_some_and(asked::stutter) || shown.follows_a_drive() {
        return;
    }
    let gap = shown.frames_in(GAP_SECONDS).max(GAP_FRAMES);
    let mut holds = holds(case);
    if let Some(Cadence { fresh_share, longest }) = Cadence::of(shown).filter(|_| holds.len() >= limit) {
        let fps = decimal(fresh_share * shown.info.rate.fps(), 0);
        let says = format!("has about {fps} new pictures a second, and repeats them evenly to fill its rate");
        outcome.find(Fault::new(Severity::Note, says, "Nothing to do, unless it should move more smoothly."));
        holds.retain(|hold| hold.len() > longest + 2);
    }
    for stutter in holds.chunk_by(|a, b| b.start <= a.end + gap) {
        let repeats: usize = stutter.iter().map(|hold| hold.len() - 1).sum();
        if repeats >= limit {
            let frames = stutter[0].start..stutter[stutter.len() - 1].end;
            let says = format!("stutters {}, with {}", shown.during(&frames), count(repeats, "repeated frame"));
            let remedy = shown.redo("Export it at the rate at which it was made, or render it again.");
            outcome.find(Fault::new(Severity::Warning, says, remedy).against(repeats as f64, limit as f64).at(frames));
        }
    }
}

/// Repeats that come at one even pace from start to end. They are a lower frame rate, as in animation on twos, and no
/// stutter.
struct Cadence {
    /// The share of the frames that are not repeats.
    fresh_share: f64,
    /// The usual number of repeats in a row.
    longest: usize,
}

impl Cadence {
    fn of(shown: &Shown) -> Option<Self> {
        let stir = &shown.measures.levels.stir[..shown.frames];
        let most = |frames: &[u16]| frames.iter().copied().max().unwrap_or_default();
        // The test for a dip is looser than the test for a hold, which must be plain enough to be a fault by itself.
        let is_dip = |frame: usize| {
            let (before, after) = (&stir[frame.saturating_sub(CADENCE_REACH)..frame], &stir[frame + 1..]);
            2 * u32::from(stir[frame]) < u32::from(most(before).min(most(&after[..after.len().min(CADENCE_REACH)])))
        };
        let dips = stretches(1..stir.len(), is_dip);
        let steps: Vec<_> = dips.array_windows().map(|[one, next]| next.start - one.start).collect();
        let usual = median(steps.iter().map(|&step| step as f64))? as usize;
        let even: usize = steps.iter().filter(|step| step.abs_diff(usual) <= 1).sum();
        let longest = median(dips.iter().map(|dip| dip.len() as f64))? as usize;
        let is_throughout = steps.len() >= 2 && (even + usual) as f64 >= CADENCE_SHARE * stir.len() as f64;
        is_throughout.then(|| Self { fresh_share: 1.0 - longest as f64 / usual as f64, longest })
    }
}

/// Each hold starts with the frame that is repeated.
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
