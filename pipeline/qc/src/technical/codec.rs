//! The container and the codecs against what the platform takes.

use shotlock_model::words;

use crate::check::{Case, Outcome};

pub fn check(case: &Case, outcome: &mut Outcome) {
    let (info, limits) = (case.shown.info, case.limits);
    if info.still {
        return;
    }
    let (file, sound) = (info.file.as_ref(), info.sound.as_ref());
    let sample_rates = limits.sample_rates.iter().map(ToString::to_string).collect();
    let parts = [
        ("container", file.map(|file| file.container.clone()), &limits.containers),
        ("codec", Some(info.codec.clone()), &limits.codecs),
        ("pixel format", file.map(|file| file.pixel_format.clone()), &limits.pixel_formats),
        ("sound codec", sound.map(|sound| sound.codec.clone()), &limits.sound_codecs),
        ("sample rate", sound.map(|sound| sound.sample_rate.to_string()), &sample_rates),
    ];
    let (mut has, mut takes) = (Vec::new(), Vec::new());
    for (part, names, taken) in parts {
        let is_refused = |names: &String| !names.split(',').any(|name| taken.iter().any(|taken| taken == name));
        if let Some(names) = names.filter(|names| !taken.is_empty() && is_refused(names)) {
            has.push(format!("the {part} {}", names.split(',').next().unwrap_or_default()));
            takes.push(taken.join(" or "));
        }
    }
    if !has.is_empty() {
        let (has, takes) = (words::list(has), words::list(takes));
        let says = format!("has {has}, where {} asks for {takes}", case.sequence.preset.title);
        outcome.find(case.conformed(says, "encodes it again", format!("Encode it again with {takes}.")));
    }
}
