//! Sound that ends before or after its picture.

use shotlock_model::{finding::Severity, words::decimal};

use crate::check::{Case, Fault, Outcome};

pub fn check(case: &Case, outcome: &mut Outcome) {
    let (shown, limit) = (case.shown, case.limits.sound_length_seconds);
    let Some(sound) = &shown.measures.sound else { return };
    let sound_seconds = f64::from(sound.extremes.length_ms) / 1000.0;
    let picture_seconds = shown.info.seconds - shown.seconds_of(&(0..shown.first));
    let (early, late) = (picture_seconds.min(shown.seconds) - sound_seconds, sound_seconds - picture_seconds);
    let fault = if early > limit {
        let says = format!("has sound that ends {} s before its picture", decimal(early, 2));
        Fault::new(Severity::Warning, says, shown.redo("Lengthen the sound, or shorten the picture."))
    } else if late > limit {
        let says = format!("has sound that runs {} s past its picture", decimal(late, 2));
        if shown.is_delivered() {
            Fault::new(Severity::Warning, says, "Shorten the sound, or lengthen the picture.")
        } else {
            Fault::new(Severity::Note, says, "Nothing to do: export cuts it with the picture.")
        }
    } else {
        return;
    };
    outcome.find(fault.against(early.max(late), limit).at(shown.frames_at(sound_seconds..shown.seconds)));
}
