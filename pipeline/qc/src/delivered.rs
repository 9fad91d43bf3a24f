//! QC of an exported film, which knows what its cut intends. The picture is judged in parts, so that those which an
//! earlier export measured are not decoded again.

use std::ops::Range;

use shotlock_model::{
    cut::{Cut, Item},
    finding::{Code, Finding, Pass, Severity},
    media::{MediaInfo, Size},
    preset::Preset,
    shot::Shot,
    time::Rate,
};

use crate::{Measures, Sequence, Subject, inspect::inspect_for};

/// A cut cannot cause the picture's other faults, which were judged on the takes.
const OF_THE_PICTURE: [Code; 4] = [Code::Damaged, Code::Black, Code::Freeze, Code::Flash];
/// Silence is left out: a cut is silent wherever it has put no sound.
const OF_THE_FILE: [Code; 12] = {
    use Code::*;
    [
        Size,
        Aspect,
        FrameRate,
        VariableRate,
        Duration,
        FileSize,
        Codec,
        Colour,
        Loudness,
        TruePeak,
        Clipping,
        SoundLength,
    ]
};
/// Cuts that come faster than this can flash by themselves, so the film must be judged in one piece.
const QUICK_CUT_SECONDS: f64 = 0.5;

pub fn can_be_judged_in_parts(cut: &Cut) -> bool {
    cut.items.iter().all(|item| cut.rate.seconds(item.frames) >= QUICK_CUT_SECONDS)
}

fn found(subject: Subject, film: Option<(Size, Rate)>, preset: &Preset, codes: &[Code]) -> Vec<Finding> {
    let sequence = Sequence { subjects: &[subject], references: &[], preset, film, passes: &[Pass::Technical] };
    inspect_for(&sequence, |code| codes.contains(&code)).findings.concat()
}

/// `sound` comes from [`Measures::of_sound`].
pub fn file(name: &str, info: &MediaInfo, sound: &Measures, preset: &Preset) -> Vec<Finding> {
    found(Subject::file(name.into(), Ok((info, sound))), None, preset, &OF_THE_FILE)
}

fn is_meant(code: Code, item: &Item, cut: &Cut) -> bool {
    match code {
        Code::Freeze => item.repeats_frames(cut.rate),
        Code::Black => item.source.is_none(),
        _ => false,
    }
}

/// What was measured of some of a film's picture.
pub struct Part<'a> {
    pub items: Range<usize>,
    /// Theirs, where they are one.
    pub shot: Option<&'a Shot>,
    pub read: (&'a MediaInfo, &'a Measures),
    /// It was the take itself that was measured, which the item shows unchanged from this frame on.
    pub first_frame: Option<u32>,
}

/// Its errors.
pub fn picture(name: &str, part: &Part, cut: &Cut, preset: &Preset) -> Vec<Finding> {
    let (first, first_frame) = (&cut.items[part.items.start], part.first_frame.unwrap_or(0));
    let of = if part.first_frame.is_some() { "the take of " } else { "" };
    let name =
        if part.items.len() == 1 { format!("In {name}, {of}{}", first.naming().to_lowercase()) } else { name.into() };
    let mut shot = part.shot.cloned();
    shot.iter_mut().for_each(|shot| shot.parts.seconds = Some(cut.rate.seconds(first.frames)));
    let subject = Subject { shot: shot.as_ref(), first_frame, ..Subject::file(name, Ok(part.read)) };
    let mut findings = found(subject, Some((cut.size, cut.rate)), preset, &OF_THE_PICTURE);
    findings.retain_mut(|finding| {
        let in_film =
            |frame| first.start + cut.rate.frames(part.read.0.rate.seconds(frame)).saturating_sub(first_frame);
        finding.frames = finding.frames.map(in_film);
        let item = &cut.items[cut.index_at(u32::midpoint(finding.frames[0], finding.frames[1]))];
        (finding.shot, finding.take) = (item.shot.clone(), item.source.as_ref().map(|source| source.take));
        finding.severity == Severity::Error && !is_meant(finding.code, item, cut)
    });
    findings
}
