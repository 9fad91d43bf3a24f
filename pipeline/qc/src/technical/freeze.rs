//! A picture that stops dead.
//!
//! Little change is no proof, since a locked-off shot or the end of an eased move has little too. What marks a freeze
//! is its edge: steady movement on one side, and next to none from the very next frame. Changes are those of
//! [`Levels`], in thousandths of white.

use std::ops::Range;

use shotlock_model::finding::Severity;

use super::black::is_black;
use crate::{
    asked,
    check::{Case, Fault, Outcome, Shown},
    clarity::Travel,
    measure::Levels,
    statistics::{median, stretches},
};

/// The changes under which frames are taken to be the same. An encoder goes on refining a frozen picture, the more so
/// the harder it compresses, so several are tried.
const NOISE_LEVELS: [u16; 7] = [4, 7, 12, 20, 32, 48, 70];
/// Half of a freeze's frames change by no more than the start of this range. Between far larger movements, they may
/// change by up to its end.
const FROZEN_CHANGE: Range<f64> = 5.0..12.0;
const FAR_LARGER: f64 = 16.0;
/// The movement at a freeze's edge is at least this, over at least `LEAST_MOVING_AREA` thousandths of the picture.
const LEAST_MOVEMENT: u16 = 16;
const LEAST_MOVING_AREA: u16 = 10;
/// The movement at a freeze's edge is also this many times the noise level, and `ABRUPTNESS` times the usual change
/// just inside the freeze.
const MOVEMENT_OVER_NOISE: u16 = 2;
const ABRUPTNESS: f64 = 8.0;
/// Movement that starts with less than this share of what it has half a second later eases in.
const EASED_SHARE: f64 = 0.4;
/// Movement is steady when it shows in each of this many windows. A window spans the repeats of a low frame rate.
const WINDOWS: usize = 2;
const WINDOW_SECONDS: f64 = 1.0 / 8.0;
/// In a fade, the brightest cell or the mean goes one way by these shares of the change.
const FADE_PEAK_SHARE: f64 = 0.7;
const FADE_MEAN_SHARE: f64 = 0.2;
const LEAST_FRAMES: usize = 3;
/// A clip that never moves still changes in up to this share of its frames, and by up to `REFRESH_CHANGE`, at its key
/// frames.
const REFRESHED_SHARE: f64 = 0.25;
const REFRESH_CHANGE: u16 = 48;
/// A picture that travels less than this share of the frame in a second stands still.
const STILL_SPEED: f64 = 0.0003;

pub fn check(case: &Case, outcome: &mut Outcome) {
    let shown = case.shown;
    if shown.info.still || shown.is_footage() || shown.shot().is_some_and(asked::stillness) || shown.follows_a_drive() {
        return;
    }
    let seconds_seen = |frames: &Range<usize>| shown.seconds_of(frames) / shown.speed();
    let is_long =
        |frames: &Range<usize>| frames.len() >= LEAST_FRAMES && seconds_seen(frames) >= case.limits.freeze_seconds;
    let mut report = |severity, frames: Range<usize>| {
        let remedy = shown.redo("Cut the frozen frames out, or render them again.");
        let fault = Fault::new(severity, format!("is frozen {}", shown.during(&frames)), remedy);
        outcome.find(fault.against(seconds_seen(&frames), case.limits.freeze_seconds).at(frames));
    };
    if is_long(&(0..shown.frames)) && never_moves(shown) {
        // Unless a move is asked for, the subject may be a still that was saved as a clip.
        let must_move = shown.shot().is_some_and(|shot| shot.camera_move.is_some());
        return report(if must_move { Severity::Error } else { Severity::Warning }, 0..shown.frames);
    }
    for frozen in freezes(case) {
        let used = frozen.start..frozen.end.min(shown.frames);
        if let Some(severity) = severity(shown, &frozen).filter(|_| is_long(&used)) {
            report(severity, used);
        }
    }
}

/// A picture with no detail cannot show that it moves, so it is given the benefit of the doubt.
fn never_moves(shown: &Shown) -> bool {
    let changes = &shown.measures.levels.change[1..shown.frames];
    let refreshed = changes.iter().filter(|&&change| change > NOISE_LEVELS[0]).count();
    let still_path = STILL_SPEED * shown.seconds_of(&(0..shown.frames));
    changes.iter().all(|&change| change <= REFRESH_CHANGE)
        && refreshed as f64 <= REFRESHED_SHARE * changes.len() as f64
        && Travel::of(&shown.measures.steps, shown.frames).is_some_and(|travel| travel.path < still_path)
}

/// Each freeze starts with the frame that is repeated.
pub fn freezes(case: &Case) -> Vec<Range<usize>> {
    let changes = &case.shown.measures.levels.change;
    let mut found: Vec<Range<usize>> = Vec::new();
    for noise in NOISE_LEVELS {
        let quiet = stretches(1..changes.len(), |frame| changes[frame] <= noise && !is_black(case, frame));
        for repeats in quiet.into_iter().filter(|repeats| is_frozen(case.shown, repeats, noise)) {
            let frozen = repeats.start - 1..repeats.end;
            found.retain(|within| !frozen.contains(&within.start));
            found.push(frozen);
        }
    }
    found.sort_by_key(|frozen| frozen.start);
    found
}

fn is_frozen(shown: &Shown, repeats: &Range<usize>, noise: u16) -> bool {
    let (levels, window) = (&shown.measures.levels, shown.frames_in(WINDOW_SECONDS));
    let usual = |changes: &[u16]| median(changes.iter().map(|&change| f64::from(change))).unwrap_or_default();
    let (inside, span) = (&levels.change[repeats.clone()], WINDOWS * window);
    let reach = inside.len().min(2 * span);
    let before = repeats.start.checked_sub(span).and_then(|start| Edge::of(levels, start..repeats.start, window));
    let after = Edge::of(levels, repeats.end..repeats.end + span, window);

    let calmer_side = before.iter().chain(&after).map(|edge| edge.movement).min().unwrap_or_default();
    let is_abrupt = |edge: &Option<Edge>, inside: &[u16]| {
        edge.as_ref().is_some_and(|edge| edge.is_movement() && f64::from(edge.movement) >= ABRUPTNESS * usual(inside))
    };
    // A frozen picture starts again at full speed. A locked-off scene that someone walks into gathers speed.
    let most_stir = |start: usize| levels.stir.iter().skip(start).take(window).copied().max().unwrap_or_default();
    let gathers_speed = f64::from(most_stir(repeats.end)) < EASED_SHARE * f64::from(most_stir(repeats.end + 2 * span));
    let after = after.filter(|_| repeats.start > 1 || !gathers_speed);
    inside.len() >= window
        && calmer_side >= MOVEMENT_OVER_NOISE * noise
        && usual(inside) <= (f64::from(calmer_side) / FAR_LARGER).clamp(FROZEN_CHANGE.start, FROZEN_CHANGE.end)
        && (is_abrupt(&before, &inside[..reach]) || is_abrupt(&after, &inside[inside.len() - reach..]))
}

/// What happens beside a quiet stretch, by the calmest of its windows.
struct Edge {
    movement: u16,
    area: u16,
    is_fade: bool,
}

impl Edge {
    /// `None` where the clip does not have all of `frames`, each with one before it.
    fn of(levels: &Levels, frames: Range<usize>, window: usize) -> Option<Self> {
        let changes = levels.change.get(frames.clone()).filter(|_| frames.start > 0)?;
        let steady = |values: &[u16]| values.chunks(window).filter_map(|values| values.iter().copied().max()).min();
        let total: f64 = changes.iter().map(|&change| f64::from(change)).sum();
        let drift = |values: &[u16]| f64::from(values[frames.start - 1].abs_diff(values[frames.end - 1]));
        let is_fade = drift(&levels.peak) > FADE_PEAK_SHARE * total || drift(&levels.mean) > FADE_MEAN_SHARE * total;
        Some(Self { movement: steady(changes)?, area: steady(&levels.changed_area[frames])?, is_fade })
    }

    fn is_movement(&self) -> bool {
        self.movement >= LEAST_MOVEMENT && self.area >= LEAST_MOVING_AREA && !self.is_fade
    }
}

/// `None` for a title or a still in a film, which is a shot of its own.
fn severity(shown: &Shown, frozen: &Range<usize>) -> Option<Severity> {
    let levels = &shown.measures.levels;
    match levels.jump_at(frozen.end) {
        _ if !shown.is_delivered() => Some(Severity::Error),
        _ if levels.jump_at(frozen.start).is_some() => None,
        // At the start of a file, only the end of the stretch tells a still from a freeze.
        Some(jump) if frozen.start == 0 => (!jump.is_cut).then_some(Severity::Warning),
        _ => Some(Severity::Error),
    }
}
