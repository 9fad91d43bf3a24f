//! QC of a film as a whole: its length, and the file that it became.

use shotlock_model::{
    finding::{Code, Finding, Pass, Severity},
    id::ShotId,
    media::MediaInfo,
    preset::Preset,
    words::decimal,
};
use shotlock_timeline::cut::Cut;

use crate::{
    Measures, Sequence, Standard, Subject,
    inspect::{id_of, inspect_for},
};

/// Silence is left out, since a cut is silent wherever it has put no sound. The length is judged before the render.
const OF_THE_FILE: [Code; 11] = {
    use Code::*;
    [Size, Aspect, FrameRate, VariableRate, FileSize, Codec, Colour, Loudness, TruePeak, Clipping, SoundLength]
};
/// Keeps a film of exactly the cap's length from failing by rounding.
pub(crate) const CAP_SLACK_SECONDS: f64 = 0.001;

/// The shot at a frame of the film, or the nearest where a card is there. The window lists findings by shot.
fn shot_near(cut: &Cut, frame: u32) -> Option<ShotId> {
    cut.items.iter().take(cut.index_at(frame) + 1).rev().chain(&cut.items).find_map(|item| item.shot.clone())
}

/// An error that belongs to a cut, and counts its frames. Its id comes from its code and `key`.
pub(crate) fn error_of(cut: &Cut, code: Code, key: &str, frames: [u32; 2], message: String, remedy: &str) -> Finding {
    Finding {
        id: id_of(&format!("{code}\n{key}")),
        pass: code.pass(),
        code,
        severity: Severity::Error,
        shot: shot_near(cut, frames[0]),
        take: None,
        frames,
        measured: None,
        limit: None,
        message,
        remedy: remedy.into(),
        remedies: Vec::new(),
        evidence: None,
        waived: None,
    }
}

/// Returns a finding where the cut is too long or too short for the preset.
pub fn length(cut: &Cut, preset: &Preset) -> Option<Finding> {
    let seconds = cut.rate.seconds(cut.frames());
    let too_short = preset.limits.min_seconds.filter(|&least| seconds < least).map(|it| ("least", "Lengthen", it));
    let too_long = preset.limits.max_seconds.filter(|cap| seconds > cap + CAP_SLACK_SECONDS);
    let (bound, verb, limit) = too_short.or(too_long.map(|cap| ("most", "Shorten", cap)))?;
    let message =
        format!("The cut lasts {} s, where {} takes at {bound} {limit} s.", decimal(seconds, 2), preset.title);
    let remedy = format!("{verb} it by {} s.", decimal((seconds - limit).abs(), 2));
    let key = format!("{}\n{}\n{limit}", cut.name, cut.frames());
    let error = error_of(cut, Code::Duration, &key, [0, cut.frames()], message, &remedy);
    Some(Finding { measured: Some(seconds), limit: Some(limit), ..error })
}

/// `sound` comes from [`Measures::of_sound`]. The ids come from the cut and its picks, so that a waiver holds under
/// any name that the file is given.
pub fn file(cut: &Cut, info: &MediaInfo, sound: &Measures, preset: &Preset) -> Vec<Finding> {
    let takes: Vec<_> = cut.clips().filter_map(|item| Some(item.source.as_ref()?.take)).collect();
    let key = format!("{}\n{}\n{takes:?}", cut.name, preset.name);
    let subjects = [Subject { key, ..Subject::file(format!("The {} file", preset.name), Ok((info, sound))) }];
    let sequence =
        Sequence { subjects: &subjects, standard: Standard::NONE, preset, film: None, passes: &[Pass::Technical] };
    let findings = inspect_for(&sequence, |code| OF_THE_FILE.contains(&code)).findings.concat();
    findings.into_iter().map(|finding| Finding { shot: shot_near(cut, finding.frames[0]), ..finding }).collect()
}
