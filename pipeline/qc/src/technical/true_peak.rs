//! The sound's highest point between its samples, against the platform's ceiling or full scale.

use shotlock_model::{finding::Severity, words::decimal};

use crate::{
    check::{Case, Fault, Outcome},
    statistics::rounded,
};

const FULL_SCALE_DB: f64 = 0.0;

pub fn check(case: &Case, outcome: &mut Outcome) {
    let (shown, ceiling) = (case.shown, case.limits.true_peak_db);
    let Some(sound) = &shown.measures.sound else {
        return ceiling.iter().for_each(|_| outcome.not_applicable("there is no sound"));
    };
    let limit = ceiling.unwrap_or(FULL_SCALE_DB);
    let Some(peak) = sound.peak(shown.heard_seconds()).filter(|peak| rounded(peak.db, 1) > limit) else { return };
    let db = rounded(peak.db, 1);
    let peaks =
        format!("peaks at {db:+} dBTP near {} s", decimal(shown.seconds_of(&(0..shown.first)) + peak.seconds.start, 1));
    let remedy = format!("Turn it down by {} dB, or use a limiter.", decimal(db - limit, 1));
    let fault = if ceiling.is_some() {
        let says = format!("{peaks}, where the ceiling for {} is {limit}", case.sequence.preset.title);
        case.conformed(says, "for a platform limits the film's peaks", remedy)
    } else {
        Fault::new(Severity::Warning, format!("{peaks}, so it may distort"), remedy)
    };
    outcome.find(fault.at(shown.frames_at(peak.seconds)).against(db, limit));
}
