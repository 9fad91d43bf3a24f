//! Runs the checks over a sequence, and turns what they give into findings.

use std::{borrow::Cow, collections::HashSet, ops::Range};

use shotlock_model::{
    Result,
    finding::{Code, Finding, Pass, Remedy, Severity, Skipped, Summary},
    id::TakeId,
    limits::Strictness,
    media::{MediaInfo, Size},
    preset::Preset,
    shot::Shot,
    time::Rate,
    words,
};

use crate::{
    Measures, Standard,
    check::{Case, Check, Fault, Outcome, Shown, Skip},
    clarity,
    continuity::{self, Appearance},
    statistics::rounded,
    summary, technical,
    vision::Opinions,
};

const ID_CHARS: usize = 8;
/// A trim is offered where it leaves this much of the shot.
const LEAST_KEPT_SHARE: f64 = 0.25;
const REPORTED_PLACES: i32 = 3;
/// These faults show through a dissolve.
const OF_THE_PICTURE: [Code; 7] =
    [Code::Damaged, Code::Black, Code::Freeze, Code::RepeatedFrames, Code::Flicker, Code::Flash, Code::JumpCut];
const OF_THE_SOUND: [Code; 6] =
    [Code::Speech, Code::Loudness, Code::TruePeak, Code::Clipping, Code::Silence, Code::SoundLength];

/// A take or a file under inspection.
#[derive(Clone)]
pub struct Subject<'a> {
    /// How messages name the subject: `shot 010`, or a file's name.
    pub name: String,
    /// What its findings' ids come from: a take's id, or a file's path.
    pub key: String,
    /// `None` outside a project, unless the file was described in words.
    pub shot: Option<&'a Shot>,
    /// `None` for a file outside a project, which is judged as a delivered file.
    pub take: Option<TakeId>,
    /// The frame of the take at which the film starts using it, counted at the project's rate.
    pub first_frame: u32,
    /// `None` where the subject is judged by itself, outside any cut.
    pub playing: Option<Playing>,
    /// The take is a move over a plate, which may be enlarged by design.
    pub is_animatic: bool,
    pub kind: SubjectKind,
    /// The cut has a voice or a recording for the shot's line, or would have one once this take is picked.
    pub is_voiced: bool,
    /// The result of reading the file. An error becomes a `damaged` finding.
    pub read: Result<(&'a MediaInfo, &'a Measures)>,
    pub opinions: Opinions,
}

/// What a cut does with a take.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Playing {
    /// How long the take is on screen, at its speed and with its holds.
    pub seconds: f64,
    pub speed: f64,
    /// Frame `n` of the film is the take's own frame `phase + n * speed`. `None` where it is not known which frames
    /// are passed over.
    pub phase: Option<f64>,
    /// The cut shows the take just as it is trimmed, so a new trim would show what it is meant to.
    pub follows_the_trim: bool,
    /// This much more of the take plays under the next item's dissolve.
    pub tail_seconds: f64,
    pub is_muted: bool,
    /// The cut has a voice or a recording for the shot's line.
    pub is_voiced: bool,
    pub needs_framing: bool,
}

impl<'a> Subject<'a> {
    /// A delivered file, with no words and no model's opinion.
    pub fn file(name: String, read: Result<(&'a MediaInfo, &'a Measures)>) -> Self {
        let (key, opinions) = (name.clone(), Opinions::default());
        Self {
            name,
            key,
            shot: None,
            take: None,
            first_frame: 0,
            playing: None,
            is_animatic: false,
            kind: SubjectKind::Shot,
            is_voiced: false,
            read,
            opinions,
        }
    }
}

/// Subjects in the order in which they play, and what they are held to.
#[derive(Clone, Copy)]
pub struct Sequence<'a> {
    pub subjects: &'a [Subject<'a>],
    pub standard: &'a Standard,
    pub preset: &'a Preset,
    /// The project's size and rate. `None` outside a project.
    pub film: Option<(Size, Rate)>,
    pub passes: &'a [Pass],
}

impl Sequence<'_> {
    /// The appearances of the look's references.
    pub(crate) fn appearances(&self) -> Vec<Appearance> {
        self.standard.references.iter().filter_map(|still| Appearance::of(still, 1, None)).collect()
    }
}

#[derive(Debug, Default)]
pub struct Inspection {
    /// There is one list for each subject, in the subjects' order.
    pub findings: Vec<Vec<Finding>>,
    /// These findings concern the subjects together, and are no one subject's fault.
    pub of_the_film: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    /// For each subject, what the models make of its style and of its changes.
    pub distances: Vec<Distances>,
    /// There is one summary for each take that could be read.
    pub summaries: Vec<Summary>,
}

/// In both fields, 1 is the usual limit, and `None` means that the distance was not measured.
#[derive(Debug, Clone, Copy, Default)]
pub struct Distances {
    pub style: Option<f64>,
    pub morph: Option<f64>,
}

pub(crate) fn id_of(key: &str) -> String {
    blake3::hash(key.as_bytes()).to_hex()[..ID_CHARS].into()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SubjectKind {
    Shot,
    /// It is an explainer's footage or picture, which no sentence describes and no generator can make again.
    Evidence,
    Slide,
}

impl SubjectKind {
    fn is_checked_for(self, code: Code) -> bool {
        use Code::*;
        match self {
            Self::Shot => true,
            Self::Evidence => !code.needs_a_model() && code != Camera,
            Self::Slide => {
                Self::Evidence.is_checked_for(code) && !matches!(code, Soft | Bars | Size | Aspect | JumpCut | Black)
            }
        }
    }
}

pub fn inspect(sequence: &Sequence) -> Inspection {
    inspect_for(sequence, |code| sequence.passes.contains(&code.pass()))
}

/// The indices of the subjects that play before a given subject, and of those that play after it, on one way through a
/// story.
pub type Context = [Vec<usize>; 2];

/// Inspects a story that branches. A subject's neighbours are not those in the sequence, but those in each of its
/// contexts in turn.
pub fn inspect_along(sequence: &Sequence, contexts: &[Vec<Context>]) -> Inspection {
    run(sequence, |code| sequence.passes.contains(&code.pass()), Some(contexts))
}

pub(crate) fn inspect_for(sequence: &Sequence, is_wanted: impl Fn(Code) -> bool) -> Inspection {
    run(sequence, is_wanted, None)
}

/// Each cut that flips the screen direction is a fault of its own. For any other check, the first context that has
/// faults stands for all.
fn check_in_contexts(case: &Case, (code, check): Check, contexts: &[[Vec<&Shown>; 2]]) -> Outcome {
    let mut all = Outcome::default();
    for [before, after] in contexts {
        let around = before.iter().map(|it| it.borrowed()).chain([case.shown.borrowed()]);
        let around = Vec::from_iter(around.chain(after.iter().map(|it| it.borrowed())));
        let (at, mut outcome) = (before.len(), Outcome::default());
        check(&Case { all: &around, at, shown: &around[at], ..*case }, &mut outcome);
        let is_new = |fault: &Fault| all.faults.iter().all(|told| code == Code::Direction && told.says != fault.says);
        outcome.faults.retain(is_new);
        all.faults.append(&mut outcome.faults);
        outcome.skipped.retain(|reason| !all.skipped.contains(reason));
        all.skipped.append(&mut outcome.skipped);
    }
    all
}

fn run(sequence: &Sequence, is_wanted: impl Fn(Code) -> bool, contexts: Option<&[Vec<Context>]>) -> Inspection {
    let (limits, strictness) = (&sequence.preset.limits, sequence.standard.strictness);
    let checks = [technical::CHECKS, continuity::CHECKS, clarity::CHECKS].concat();
    let checks: Vec<_> = checks.into_iter().filter(|(code, _)| is_wanted(*code)).collect();
    let references = sequence.appearances();
    let all = readable(sequence);

    let (mut ids, mut skips, mut findings) = (HashSet::new(), Skips::default(), Vec::new());
    let mut shown = all.iter();
    let by_place: Vec<_> =
        sequence.subjects.iter().map(|it| it.read.as_ref().ok().and_then(|_| shown.next())).collect();
    let (mut at, mut distances, mut summaries) = (0, Vec::new(), Vec::new());
    for (place, subject) in sequence.subjects.iter().enumerate() {
        let mut found = Vec::new();
        if let Err(error) = &subject.read {
            // This is reported in every pass, or a file that cannot be read would pass the other two.
            found.push(finding(subject, Code::Damaged, technical::unreadable(error), 0..0, strictness, &mut ids));
            distances.push(Distances::default());
            for pass in sequence.passes {
                skips.add(
                    pass.name(),
                    Skip { part: None, reason: "the file cannot be read".into(), applies: true },
                    subject,
                );
            }
        } else {
            let case = Case { sequence, references: &references, all: &all, at, shown: &all[at], limits };
            let around = |context: &Context| {
                context.each_ref().map(|side| side.iter().filter_map(|&place| by_place[place]).collect())
            };
            let contexts: Option<Vec<_>> = contexts.map(|all| all[place].iter().map(around).collect());
            let (used, with_tail) = (case.shown.first..case.shown.first + case.shown.frames, case.shown.with_tail());
            let is_muted = subject.playing.is_some_and(|playing| playing.is_muted);
            for &(code, check) in checks
                .iter()
                .filter(|(code, _)| subject.kind.is_checked_for(*code) && !(is_muted && OF_THE_SOUND.contains(code)))
            {
                let mut outcome = Outcome::default();
                match contexts.as_ref().filter(|_| matches!(code, Code::Lighting | Code::Look | Code::Direction)) {
                    Some(contexts) => outcome = check_in_contexts(&case, (code, check), contexts),
                    None if OF_THE_PICTURE.contains(&code) => check(&Case { shown: &with_tail, ..case }, &mut outcome),
                    None => check(&case, &mut outcome),
                }
                outcome.skipped.into_iter().for_each(|skip| skips.add(skip.part.unwrap_or(code.name()), skip, subject));
                found.extend(
                    outcome
                        .faults
                        .into_iter()
                        .map(|fault| finding(subject, code, fault, used.clone(), strictness, &mut ids)),
                );
            }
            let style = continuity::style::standing(sequence, &all, at).map(|standing| standing.gap.distance);
            distances.push(Distances { style, morph: continuity::morphing(case.shown).map(|it| it.amount) });
            summaries.extend(summary::of(&case, style));
            at += 1;
        }
        found.sort_by_key(|finding| finding.severity);
        findings.push(found);
    }
    Inspection {
        findings,
        skipped: skips.into_list(sequence.subjects.len()),
        of_the_film: Vec::from_iter(
            is_wanted(Code::Style).then(|| continuity::style::collection(sequence, &all)).flatten(),
        ),
        distances,
        summaries,
    }
}

pub(crate) fn readable<'a>(sequence: &Sequence<'a>) -> Vec<Shown<'a>> {
    let (mut all, mut start_seconds) = (Vec::new(), 0.0);
    for subject in sequence.subjects {
        let Ok((info, measures)) = subject.read else { continue };
        let in_film = sequence.film.zip(subject.shot).map(|((_, rate), shot)| rate.seconds(shot.frames(rate)));
        let trimmed_seconds = sequence.film.map_or(0.0, |(_, rate)| rate.seconds(subject.first_frame));
        let first = (info.rate.frames(trimmed_seconds) as usize).min(measures.frames().saturating_sub(1));
        let measures =
            if first == 0 { Cow::Borrowed(measures) } else { Cow::Owned(measures.without_first(first, info.rate)) };
        let decoded = measures.frames();
        let frames = in_film.map_or(decoded, |seconds| decoded.min(info.rate.frames(seconds).max(1) as usize));
        let is_footage = subject.shot.is_some_and(|shot| shot.footage);
        let appearance = Appearance::of(&measures, frames, subject.shot).filter(|_| !is_footage);
        let seconds = in_film.unwrap_or(info.seconds);
        all.push(Shown { subject, info, measures, first, frames, seconds, start_seconds, appearance });
        start_seconds += subject.playing.map_or(seconds, |playing| playing.seconds);
    }
    all
}

/// The remedies that can be applied to a take with this fault on `frames`, which lie within the `used` frames.
fn remedies(subject: &Subject, code: Code, frames: &Range<usize>, used: &Range<usize>) -> Vec<Remedy> {
    use Code::*;
    let is_passing = matches!(
        code,
        Damaged | Black | Freeze | RepeatedFrames | Flicker | Flash | JumpCut | Drift | Morph | Collapse
    );
    let can_be_cut_off =
        is_passing && frames.start < used.end && subject.playing.is_none_or(|playing| playing.follows_the_trim);
    let clean = frames.start.saturating_sub(used.start).max(used.end.saturating_sub(frames.end));
    let needs_framing = code == Aspect && subject.playing.is_some_and(|playing| playing.needs_framing);
    let applies = [
        (Remedy::Blur, needs_framing),
        (Remedy::Fill, needs_framing),
        (Remedy::Fit, needs_framing),
        (Remedy::Trim, can_be_cut_off && clean > 0 && clean as f64 >= LEAST_KEPT_SHARE * used.len() as f64),
        (Remedy::MatchColour, matches!(code, Look | Lighting)),
        (Remedy::Rerun, code.correction().is_some() && subject.shot.is_some_and(|shot| !shot.footage)),
    ];
    applies.into_iter().filter(|&(_, applies)| applies && subject.take.is_some()).map(|(remedy, _)| remedy).collect()
}

fn finding(
    subject: &Subject,
    code: Code,
    mut fault: Fault,
    used: Range<usize>,
    strictness: Strictness,
    ids: &mut HashSet<String>,
) -> Finding {
    let frames = fault.frames.map_or(used.clone(), |frames| used.start + frames.start..used.start + frames.end);
    if frames.start >= used.end && subject.playing.is_some_and(|playing| playing.tail_seconds > 0.0) {
        fault.says += ", where it plays on under a dissolve";
        fault.remedy = "Shorten the dissolve, or end the shot sooner. Waive this if it is meant.".into();
    }
    let reported = |value: Option<f64>| value.map(|value| rounded(value, REPORTED_PLACES));
    let limit = reported(fault.limit);
    let about = fault.about.map(|about| format!("\n{about}")).unwrap_or_default();
    let mut hash = blake3::hash(format!("{code}\n{}\n{frames:?}\n{limit:?}{about}", subject.key).as_bytes());
    // The same file may be given twice.
    while !ids.insert(hash.to_hex()[..ID_CHARS].to_owned()) {
        hash = blake3::hash(hash.as_bytes());
    }
    let name = match subject.name.strip_prefix("shot ").filter(|_| subject.take.is_some()) {
        Some(id) => format!("Shot {id}"),
        None => subject.name.clone(),
    };
    Finding {
        id: hash.to_hex()[..ID_CHARS].to_owned(),
        pass: code.pass(),
        code,
        severity: fault.severity,
        shot: subject.take.and(subject.shot).map(|shot| shot.id.clone()),
        take: subject.take,
        frames: [frames.start as u32, frames.end as u32],
        measured: reported(fault.measured),
        limit: reported(fault.limit.map(|usual| strictness.limit(code, usual))),
        message: format!("{name} {}{}", fault.says, if fault.says.ends_with(".”") { "" } else { "." }),
        remedy: fault.remedy,
        remedies: if fault.severity == Severity::Note { Vec::new() } else { remedies(subject, code, &frames, &used) },
        evidence: fault.evidence,
        waived: None,
    }
}

/// The subjects that each check left out, by reason.
#[derive(Default)]
struct Skips<'a>(Vec<LeftOut<'a>>);

struct LeftOut<'a> {
    check: &'static str,
    skip: Skip,
    subjects: Vec<&'a Subject<'a>>,
}

impl<'a> Skips<'a> {
    fn add(&mut self, check: &'static str, skip: Skip, subject: &'a Subject<'a>) {
        match self.0.iter_mut().find(|known| known.check == check && known.skip == skip) {
            Some(known) => known.subjects.push(subject),
            None => self.0.push(LeftOut { check, skip, subjects: vec![subject] }),
        }
    }

    /// One entry for each check. A reason that holds for every subject names none.
    fn into_list(self, total: usize) -> Vec<Skipped> {
        let mut list: Vec<Skipped> = Vec::new();
        for LeftOut { check, skip: Skip { reason, applies, .. }, subjects } in self.0 {
            let names = words::list(subjects.iter().map(|subject| &subject.name));
            let reason = if subjects.len() == total { reason } else { format!("{reason} ({names})") };
            let shots = subjects.iter().filter_map(|subject| Some(subject.take.and(subject.shot)?.id.clone()));
            match list.iter_mut().find(|skipped| skipped.check == check) {
                Some(skipped) => {
                    skipped.reason += &format!("; {reason}");
                    skipped.shots.extend(shots);
                    skipped.applies |= applies;
                }
                None => list.push(Skipped { check: check.into(), reason, shots: shots.collect(), applies }),
            }
        }
        list
    }
}
