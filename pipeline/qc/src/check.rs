//! What a check is given, and what it gives back.

use std::{borrow::Cow, ops::Range};

use shotlock_model::{
    finding::{Code, Evidence, Severity},
    limits::Limits,
    media::{MediaInfo, Size},
    shot::Shot,
    words::decimal,
};

use crate::{Accepted, Measures, Playing, Sequence, Subject, SubjectKind, continuity::Appearance};

/// Judges one subject.
pub type Check = (Code, fn(&Case, &mut Outcome));

/// A subject that could be read, as far as the film shows it.
pub struct Shown<'a> {
    pub subject: &'a Subject<'a>,
    pub info: &'a MediaInfo,
    /// The measures start at `first`, and checks count frames from there.
    pub measures: Cow<'a, Measures>,
    /// `first` is the first of the subject's own frames that is used, and `frames` is how many are used.
    pub first: usize,
    pub frames: usize,
    /// This is the shot's length in a project, and otherwise the file's own length.
    pub seconds: f64,
    /// When the subject starts as the sequence plays.
    pub start_seconds: f64,
    /// `None` for footage, and for a picture that is black throughout.
    pub appearance: Option<Appearance>,
}

/// One subject among the others.
pub struct Case<'a> {
    pub sequence: &'a Sequence<'a>,
    pub references: &'a [Appearance],
    pub all: &'a [Shown<'a>],
    /// The subject's index in `all`.
    pub at: usize,
    pub shown: &'a Shown<'a>,
    pub limits: &'a Limits,
}

impl Shown<'_> {
    pub fn shot(&self) -> Option<&Shot> {
        self.subject.shot
    }

    pub fn is_footage(&self) -> bool {
        self.shot().is_some_and(|shot| shot.footage)
    }

    /// Whether the take stands still wherever its driver did, which is then no fault.
    pub(crate) fn follows_a_drive(&self) -> bool {
        self.is_driven() && self.subject.is_animatic || self.subject.opinions.driving.is_some()
    }

    /// Whether a person drove the camera, and so chose its every start and stop.
    pub(crate) fn is_driven(&self) -> bool {
        self.shot().is_some_and(|shot| shot.drive.is_some())
    }

    pub(crate) fn borrowed(&self) -> Shown<'_> {
        Shown { measures: Cow::Borrowed(&self.measures), appearance: self.appearance.clone(), ..*self }
    }

    /// The same subject, extended by the frames that play on under the next item's dissolve.
    pub(crate) fn with_tail(&self) -> Shown<'_> {
        let tail = self.subject.playing.map_or(0, |playing| self.info.rate.frames(playing.tail_seconds));
        Shown { frames: self.measures.frames().min(self.frames + tail as usize), ..self.borrowed() }
    }

    pub(crate) fn speed(&self) -> f64 {
        self.subject.playing.map_or(1.0, |playing| playing.speed)
    }

    /// How long a viewer sees the subject, at its speed and with its holds.
    pub(crate) fn screen_seconds(&self) -> f64 {
        self.subject.playing.map_or(self.seconds, |playing| playing.seconds)
    }

    /// Whether the film shows any of these frames. A take that is sped up skips some frames.
    pub(crate) fn shows_any(&self, frames: &Range<usize>) -> bool {
        let Some(Playing { speed, phase: Some(phase), .. }) = self.subject.playing else { return true };
        let next_shown = phase + ((frames.start as f64 - phase) / speed - 1e-6).ceil().max(0.0) * speed + 1e-6;
        (next_shown as usize) < frames.end
    }

    /// Whether nothing in the subject can move or change but the camera, or the subject is not meant to match the rest.
    pub(crate) fn is_rigid(&self) -> bool {
        self.subject.is_animatic || self.info.still || self.is_footage()
    }

    /// Whether nothing but movement lies between these two of the take's own frames: no cut, and no fade.
    pub(crate) fn is_one_picture(&self, frames: [u32; 2]) -> bool {
        const FADED: u16 = 3;
        let levels = &self.measures.levels;
        let [one, other] = frames.map(|frame| (frame as usize).saturating_sub(self.first).min(levels.mean.len() - 1));
        let (darker, brighter) = (levels.mean[one].min(levels.mean[other]), levels.mean[one].max(levels.mean[other]));
        let between = one.min(other) + 1..=one.max(other);
        brighter <= FADED * darker && !levels.jumps.iter().any(|jump| jump.is_cut && between.contains(&jump.frame))
    }

    pub(crate) fn is_delivered(&self) -> bool {
        self.subject.take.is_none()
    }

    /// How much of the subject's sound is heard. A delivered file's sound may outlast its picture.
    pub(crate) fn heard_seconds(&self) -> f64 {
        if self.is_delivered() { f64::INFINITY } else { self.seconds }
    }

    pub(crate) fn seconds_of(&self, frames: &Range<usize>) -> f64 {
        frames.len() as f64 / self.info.rate.fps()
    }

    /// The number of frames in `seconds`, which is at least one.
    pub(crate) fn frames_in(&self, seconds: f64) -> usize {
        self.info.rate.frames(seconds).max(1) as usize
    }

    /// The frames that are shown during `seconds`. A time past the end gives the last frame.
    pub fn frames_at(&self, seconds: Range<f64>) -> Range<usize> {
        let fps = self.info.rate.fps();
        let start = ((seconds.start * fps) as usize).min(self.frames.saturating_sub(1));
        start..((seconds.end * fps).ceil() as usize).max(start + 1).min(self.frames)
    }

    /// Describes the frames for a message, as in `for 12 frames (0.5 s) from frame 24`.
    pub fn during(&self, frames: &Range<usize>) -> String {
        let start = self.first + frames.start;
        match frames.len() {
            all if all == self.frames => "throughout".into(),
            1 => format!("at frame {start}"),
            some => {
                format!("for {some} frames ({} s) from frame {start}", decimal(self.seconds_of(frames), 2))
            }
        }
    }

    /// The remedy to suggest: `Flag the shot and re-run it` for a take, and `for_a_file` for a delivered file.
    pub fn redo(&self, for_a_file: &str) -> String {
        if self.is_delivered() {
            for_a_file.into()
        } else if self.subject.kind == SubjectKind::Slide {
            "Change the slide. Waive this if it is meant.".into()
        } else if self.is_footage() {
            "Pick another take, or add a better file. Waive this if it is meant.".into()
        } else {
            "Pick another take, or flag the shot and re-run it. Waive this if it is meant.".into()
        }
    }
}

impl Case<'_> {
    /// Scales a check's `usual` limit to the film's strictness. Faults still report the usual limit, since their ids
    /// come from it.
    pub(crate) fn limit(&self, code: Code, usual: f64) -> f64 {
        self.sequence.standard.strictness.limit(code, usual)
    }

    /// The takes that a person accepted in spite of a finding with this code. No accepted take vouches for another
    /// accepted take, or both findings would go, and their waivers' effect with them.
    pub(crate) fn accepted(&self, code: Code) -> impl Iterator<Item = &Accepted> {
        let all = self.sequence.standard.accepted.iter().filter(move |accepted| accepted.code == code);
        let is_one_of_them = all.clone().any(|accepted| Some(accepted.take) == self.shown.subject.take);
        all.filter(move |_| !is_one_of_them)
    }

    pub(crate) fn wanted_size(&self) -> Option<Size> {
        self.sequence.preset.size.or(self.sequence.film.map(|(size, _)| size))
    }

    /// Who asks for [`Self::wanted_size`].
    pub(crate) fn size_owner(&self) -> &str {
        if self.sequence.preset.size.is_some() { &self.sequence.preset.title } else { "the film" }
    }

    /// A fault that export mends by itself: a note on a take, and an error in a delivered file.
    pub fn conformed(&self, says: String, export_does: &str, remedy: String) -> Fault {
        if self.shown.is_delivered() {
            Fault::new(Severity::Error, says, remedy)
        } else {
            Fault::new(Severity::Note, says, format!("Nothing to do: export {export_does}."))
        }
    }
}

/// A finding before it has its id and its subject.
pub struct Fault {
    pub severity: Severity,
    /// The message, from after the subject's name to before the full stop.
    pub says: String,
    pub remedy: String,
    /// `None` stands for all the frames that are used.
    pub frames: Option<Range<usize>>,
    pub measured: Option<f64>,
    pub limit: Option<f64>,
    pub evidence: Option<Evidence>,
    /// What tells this fault from another fault of the same code in the same frames.
    pub about: Option<String>,
}

impl Fault {
    pub fn new(severity: Severity, says: String, remedy: impl Into<String>) -> Self {
        Self {
            severity,
            says,
            remedy: remedy.into(),
            frames: None,
            measured: None,
            limit: None,
            evidence: None,
            about: None,
        }
    }

    pub fn against(self, measured: f64, limit: f64) -> Self {
        Self { measured: Some(measured), limit: Some(limit), ..self }
    }

    pub(crate) fn shown_by(self, evidence: Evidence) -> Self {
        Self { evidence: Some(evidence), ..self }
    }

    pub fn at(self, frames: Range<usize>) -> Self {
        Self { frames: Some(frames), ..self }
    }
}

#[derive(Default)]
pub struct Outcome {
    pub faults: Vec<Fault>,
    pub skipped: Vec<Skip>,
}

/// Why a check, or a part of it, did not run.
#[derive(PartialEq)]
pub struct Skip {
    /// The name of the part, where the rest of the check ran.
    pub part: Option<&'static str>,
    pub reason: String,
    pub applies: bool,
}

impl Outcome {
    pub fn find(&mut self, fault: Fault) {
        self.faults.push(fault);
    }

    /// Records that there was something to judge, and that the check could not judge it.
    pub fn skip(&mut self, reason: impl Into<String>) {
        self.skipped.push(Skip { part: None, reason: reason.into(), applies: true });
    }

    /// A skipped part is listed under a name of its own, since an earlier finding of a check that is skipped still
    /// stands.
    pub fn skip_part(&mut self, part: &'static str, reason: String) {
        self.skipped.push(Skip { part: Some(part), reason, applies: true });
    }

    /// Records that the check has nothing to judge here.
    pub fn not_applicable(&mut self, reason: impl Into<String>) {
        self.skipped.push(Skip { part: None, reason: reason.into(), applies: false });
    }
}
