//! Ranks a shot's takes, and finds the set of takes that fits together best.

use shotlock_model::{
    finding::{Code, Finding, Severity},
    limits::Limits,
    words::decimal,
    world::DrivingScores,
};

use crate::{
    Sequence, asked,
    check::Shown,
    continuity::{self, Appearance},
    inspect::{inspect, readable},
    vision::Steadiness,
};

/// These costs count against a take. Standing still costs more than all the findings that a take could avoid by it.
const ERROR_COST: f64 = 1000.0;
const STILL_COST: f64 = 1e6;
const WARNING_COST: f64 = 10.0;
/// This is the cost of each unit of likeness or clarity that is lacking.
const OPINION_COST: f64 = 5.0;
/// People rate a take by how its picture wavers more than by any one fault, so twice the unrest costs about as much as
/// a warning. Below `CALM` it costs next to nothing, or the take in which least happens would win.
const UNREST_COST: f64 = 20.0;
const CALM: f64 = 3.0;
const RESTLESS: f64 = 7.0;
/// A pick stays unless another take is better by this much.
const CHANGE_COST: f64 = 0.05;
/// A step at a cut costs its square in limits, up to a warning's cost, and this share of that between scenes.
const BETWEEN_SCENES: f64 = 0.25;
/// A take is called frozen when fewer than this share of its frames differ from the one before.
const LEAST_MOVING_SHARE: f64 = 0.05;

/// How a take does by itself.
#[derive(Debug, Clone, PartialEq)]
pub struct Merit {
    /// Lower is better.
    pub cost: f64,
    /// The reasons for and against the take, the weightiest first.
    pub reasons: Vec<String>,
    pub findings: Vec<Finding>,
    pub driving: Option<DrivingScores>,
}

/// Returns a merit for each subject of `takes`, which are alternatives and not a sequence. Only the findings that
/// `counts` accepts are weighed.
pub fn merits(takes: &Sequence, counts: impl Fn(&Finding) -> bool) -> Vec<Merit> {
    let references = takes.appearances();
    // Keyframes are not meant to move.
    let are_stills = takes.subjects.iter().all(|subject| subject.read.as_ref().is_ok_and(|(info, _)| info.still));
    let unrests = takes.subjects.iter().filter_map(|subject| subject.opinions.steadiness.as_ref().ok());
    let most_unrest = unrests.map(|steadiness| steadiness.unrest).fold(0.0, f64::max);
    let merit = |subject| {
        let alone = Sequence { subjects: std::slice::from_ref(subject), ..*takes };
        let mut findings = inspect(&alone).findings.concat();
        findings.retain(|finding| {
            finding.needs_attention() && counts(finding) && !(are_stills && finding.code == Code::Camera)
        });
        let mut weighed: Vec<_> = findings.iter().map(|finding| (cost_of(finding), finding.reason())).collect();
        let mut driving = None;
        if let Some(shown) = readable(&alone).first() {
            driving = shown.driving_scores();
            weighed.extend(driving.into_iter().flat_map(|scores| of_driving(scores, shown)));
            let style = continuity::style::standing(&alone, std::slice::from_ref(shown), 0).map(|it| it.gap.distance);
            let share = style.map(|distance| distance / takes.preset.limits.style);
            weighed
                .extend(share.map(|it| {
                    (OPINION_COST * it, format!("Distance from the style: {:.0}% of the limit", it * 100.0))
                }));
            weighed.extend(qualities(shown, &references, &takes.preset.limits));
        }
        weighed.retain(|&(cost, _)| !are_stills || cost < STILL_COST);
        if findings.is_empty() {
            weighed.insert(0, (0.0, "No findings".into()));
        }
        // An animatic is not followed, and must not win against generated takes for that.
        let unfollowed = if alone.subjects[0].opinions.steadiness.is_err() { unrest_cost(most_unrest) } else { 0.0 };
        let cost = unfollowed + weighed.iter().map(|(cost, _)| cost).sum::<f64>();
        Merit { cost, reasons: weighed.into_iter().map(|(_, reason)| reason).collect(), findings, driving }
    };
    takes.subjects.iter().map(merit).collect()
}

fn cost_of(finding: &Finding) -> f64 {
    match finding.code {
        Code::Freeze => ERROR_COST,
        _ if finding.severity == Severity::Error => ERROR_COST,
        _ => WARNING_COST,
    }
}

fn unrest_cost(unrest: f64) -> f64 {
    UNREST_COST * (unrest / CALM).hypot(1.0).ln()
}

fn of_driving(scores: DrivingScores, shown: &Shown) -> impl Iterator<Item = (f64, String)> + use<> {
    let lacking = |share: f64| WARNING_COST * (1.0 - share).max(0.0);
    let lasting = match scores.collapse_seconds {
        Some(seconds) => (lacking(seconds / shown.seconds), format!("Holds together for: {} s", decimal(seconds, 1))),
        None => (0.0, "Holds together to its end".into()),
    };
    let obeying = scores.obeyed.map(|share| (lacking(share), format!("Keys obeyed: {:.0}%", share * 100.0)));
    let returning =
        scores.likeness_on_return.map(|it| (lacking(it), format!("Likeness on return: {}", decimal(it, 2))));
    obeying.into_iter().chain(returning).chain([lasting])
}

fn qualities(shown: &Shown, references: &[Appearance], limits: &Limits) -> Vec<(f64, String)> {
    let (opinions, mut weighed) = (&shown.subject.opinions, Vec::new());
    // Also where the camera was asked to be static: that is no reason to prefer a take in which nothing lives.
    let moving = shown.measures.levels.changed_area.iter().take(shown.frames).filter(|&&area| area > 0).count();
    if (moving as f64) < LEAST_MOVING_SHARE * shown.frames as f64 && !shown.shot().is_some_and(asked::hold) {
        weighed.push((STILL_COST, "Nothing in it moves".into()));
    }
    for member in &opinions.cast {
        let likeness = member.best_match.as_ref().ok().map(|best_match| best_match.likeness());
        weighed.extend(likeness.map(|likeness| {
            (OPINION_COST * (1.0 - likeness).max(0.0), format!("Likeness to {}: {}", member.name, decimal(likeness, 2)))
        }));
    }
    if let Ok(Steadiness { unrest, .. }) = opinions.steadiness {
        let how = if unrest < RESTLESS { "holds steady" } else { "wavers" };
        let reason = format!("Its picture {how} from frame to frame: {}", decimal(unrest, 1));
        weighed.push((unrest_cost(unrest), reason));
    }
    if let Some(clarity) = opinions.clarity() {
        // Only a finding counts, or a take that the viewer has not seen would win.
        weighed.push((0.0, format!("Clarity: {}", decimal(clarity, 2))));
    }
    if let Some(picture) = shown.appearance.as_ref().filter(|_| !references.is_empty()) {
        let apart = continuity::apart(picture, &references.iter().collect::<Vec<_>>(), limits);
        weighed.push((apart.min(1.0), format!("Distance from the look: {:.0}% of the limit", apart * 100.0)));
    }
    weighed
}

/// A shot's takes, with how each does by itself and which of them is picked.
pub struct Choice<'a> {
    pub takes: Sequence<'a>,
    pub merits: &'a [Merit],
    pub picked: Option<usize>,
    /// The index of the shot that cuts to this one. Following these links never leads round in a circle.
    pub follows: Option<usize>,
}

/// For each shot, the take in the set with the least cost, its cuts included. Each shot has a take.
pub fn best_fit(shots: &[Choice]) -> Vec<usize> {
    let alone = |choice: &Choice<'_>| -> Vec<f64> {
        let cost =
            |(at, merit): (usize, &Merit)| merit.cost + if choice.picked == Some(at) { 0.0 } else { CHANGE_COST };
        choice.merits.iter().enumerate().map(cost).collect()
    };
    let shown: Vec<_> = shots.iter().map(|choice| readable(&choice.takes)).collect();
    let cut = |(earlier, from): (usize, usize), (shot, to): (usize, usize)| {
        let find = |shot: usize, take: usize| {
            shown[shot].iter().find(|shown| std::ptr::eq(shown.subject, &shots[shot].takes.subjects[take]))
        };
        let both = find(earlier, from).zip(find(shot, to));
        both.map_or(0.0, |(before, after)| cut_cost(before, after, &shots[shot].takes.preset.limits))
    };
    let parents: Vec<_> = shots.iter().map(|choice| choice.follows).collect();
    cheapest_set(shots.iter().map(alone).collect(), &parents, cut)
}

fn cut_cost(before: &Shown, after: &Shown, limits: &Limits) -> f64 {
    let flip = if continuity::flip(before, after, limits.direction_percent).is_some() { WARNING_COST } else { 0.0 };
    let step = before.appearance.as_ref().zip(after.appearance.as_ref()).map_or(0.0, |(before, after)| {
        let apart = continuity::apart(after, &[before], limits).max(continuity::apart(before, &[after], limits));
        (4.0 * apart * apart).min(WARNING_COST) * if before.scene == after.scene { 1.0 } else { BETWEEN_SCENES }
    });
    flip + step
}

/// Chooses an option for each stage of a forest. `step` is the cost between an option of a stage's parent and one of
/// its own.
fn cheapest_set(
    mut totals: Vec<Vec<f64>>,
    parents: &[Option<usize>],
    step: impl Fn((usize, usize), (usize, usize)) -> f64,
) -> Vec<usize> {
    let cheapest =
        |costs: &mut dyn Iterator<Item = f64>| costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    let mut order: Vec<_> = (0..parents.len()).collect();
    order.sort_by_cached_key(|&stage| std::iter::successors(parents[stage], |&above| parents[above]).count());
    // For each option of a stage's parent, this holds the stage's own best option.
    let mut answers = vec![Vec::new(); parents.len()];
    for (stage, parent) in order.iter().rev().filter_map(|&stage| Some((stage, parents[stage]?))) {
        for from in 0..totals[parent].len() {
            let onward = |(to, total): (usize, &f64)| total + step((parent, from), (stage, to));
            let (to, cost) = cheapest(&mut totals[stage].iter().enumerate().map(onward));
            answers[stage].push(to);
            totals[parent][from] += cost;
        }
    }
    let mut chosen = vec![0; parents.len()];
    for stage in order {
        chosen[stage] = match parents[stage] {
            Some(parent) => answers[stage][chosen[parent]],
            None => cheapest(&mut totals[stage].iter().copied()).0,
        };
    }
    chosen
}
