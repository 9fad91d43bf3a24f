//! Sound that is cut off at full scale.

use shotlock_model::finding::Severity;

use crate::check::{Case, Fault, Outcome};

pub fn check(case: &Case, outcome: &mut Outcome) {
    let (shown, limit) = (case.shown, case.limits.clipped_samples);
    let Some(sound) = &shown.measures.sound else { return };
    let heard = sound.extremes.clipped.iter().filter(|(ms, _)| f64::from(ms.start) / 1000.0 < shown.heard_seconds());
    for (ms, samples) in heard.filter(|(_, samples)| *samples >= limit) {
        let frames = shown.frames_at(f64::from(ms.start) / 1000.0..f64::from(ms.end) / 1000.0);
        let says = format!("has clipped sound {}: {samples} samples are at full scale", shown.during(&frames));
        let remedy = shown.redo("Mix it again at a lower level. Turning it down now keeps the distortion.");
        outcome.find(Fault::new(Severity::Warning, says, remedy).against((*samples).into(), limit.into()).at(frames));
    }
}
