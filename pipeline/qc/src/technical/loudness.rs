//! Integrated loudness against the platform's target, or against the extremes.

use shotlock_model::{finding::Severity, words::decimal};

use crate::{
    check::{Case, Fault, Outcome},
    statistics::rounded,
};

pub fn check(case: &Case, outcome: &mut Outcome) {
    let (shown, limits) = (case.shown, case.limits);
    let sound = shown.measures.sound.as_ref();
    let Some(lufs) = sound.and_then(|sound| sound.lufs(shown.heard_seconds())).map(|lufs| rounded(lufs, 1)) else {
        match sound {
            Some(_) => outcome.not_applicable("the sound is silent, or too short to measure"),
            None if limits.lufs.is_some() => outcome.not_applicable("there is no sound"),
            None => {}
        }
        return;
    };
    let wanted = limits.lufs.unwrap_or(lufs.max(limits.quietest_lufs).min(limits.loudest_lufs));
    let (how, turn) = if lufs > wanted { ("loud", "down") } else { ("quiet", "up") };
    let gap = rounded((lufs - wanted).abs(), 1);
    let turn = format!("Turn it {turn} by {} dB", decimal(gap, 1));
    let fault = match limits.lufs {
        Some(target) if gap > limits.loudness_tolerance_lu => {
            let says = format!("is too {how}: {lufs} LUFS, where {} plays at {target}", case.sequence.preset.title);
            case.conformed(says, "for a platform sets the film's loudness", format!("{turn}."))
        }
        None if gap > 0.0 => {
            Fault::new(Severity::Warning, format!("is very {how}, at {lufs} LUFS"), format!("{turn} or more."))
        }
        _ => return,
    };
    outcome.find(fault.against(lufs, wanted));
}
