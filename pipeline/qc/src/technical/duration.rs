//! A take's length against its shot's, and a film's against the platform's.

use shotlock_model::{finding::Severity, words::decimal};

use crate::{
    SubjectKind,
    check::{Case, Fault, Outcome},
    delivered::CAP_SLACK_SECONDS,
};

pub fn check(case: &Case, outcome: &mut Outcome) {
    if case.shown.is_delivered() {
        delivered(case, outcome);
    } else {
        shorter_than_its_shot(case, outcome);
        crosses_the_cap(case, outcome);
    }
}

fn shorter_than_its_shot(case: &Case, outcome: &mut Outcome) {
    let (shown, Some((_, rate))) = (case.shown, case.sequence.film) else { return };
    // A slide ends at rest, so holding it for a longer line shows nothing wrong.
    if shown.subject.kind == SubjectKind::Slide {
        return;
    }
    let filled = shown.info.frames_at(rate).map(|frames| frames.saturating_sub(shown.subject.first_frame));
    let Some(filled) = filled.filter(|&filled| filled < rate.frames(shown.seconds)) else { return };
    let left_seconds = (shown.info.seconds - rate.seconds(shown.subject.first_frame)).max(0.0);
    let (has, needs) = (decimal(left_seconds, 2), decimal(shown.seconds, 2));
    let held = decimal(shown.seconds - rate.seconds(filled), 2);
    let says = format!("lasts {needs} s, but its take has only {has} s, so its last frame is held for {held} s");
    let remedy = format!("Shorten the shot to {has} s, or use a longer take.");
    let fault = Fault::new(Severity::Warning, says, remedy).at(shown.frames.saturating_sub(1)..shown.frames);
    outcome.find(fault.against(left_seconds, shown.seconds));
}

fn crosses_the_cap(case: &Case, outcome: &mut Outcome) {
    let (Some(cap), Some(last)) = (case.limits.max_seconds, case.all.last()) else { return };
    let start = case.shown.start_seconds;
    if (start..start + case.shown.screen_seconds()).contains(&(cap + CAP_SLACK_SECONDS)) {
        let (total, title) = (last.start_seconds + last.screen_seconds(), &case.sequence.preset.title);
        let says = format!("runs past the {cap} s that {title} takes: the film lasts {} s", decimal(total, 2));
        let remedy = format!("Shorten the film by {} s.", decimal(total - cap, 2));
        outcome.find(Fault::new(Severity::Warning, says, remedy).against(total, cap));
    }
}

fn delivered(case: &Case, outcome: &mut Outcome) {
    let (shown, title) = (case.shown, &case.sequence.preset.title);
    let lasts = format!("lasts {} s, where {title} takes", decimal(shown.seconds, 2));
    if let Some(cap) = case.limits.max_seconds.filter(|cap| shown.seconds > cap + CAP_SLACK_SECONDS) {
        let fault = Fault::new(Severity::Error, format!("{lasts} at most {cap} s"), format!("Shorten it to {cap} s."));
        let first_over = shown.frames_in(cap).min(shown.frames.saturating_sub(1));
        outcome.find(fault.at(first_over..shown.frames).against(shown.seconds, cap));
    }
    if let Some(least) = case.limits.min_seconds.filter(|&least| shown.seconds < least && !shown.info.still) {
        let remedy = format!("Lengthen it to {least} s.");
        outcome.find(
            Fault::new(Severity::Error, format!("{lasts} at least {least} s"), remedy).against(shown.seconds, least),
        );
    }
}
