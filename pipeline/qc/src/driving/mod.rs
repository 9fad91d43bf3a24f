//! What a world model gets wrong: it ignores the keys, forgets a place, or falls apart.

mod collapse;
mod presses;
mod returns;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use shotlock_media::{Clip, Decode, Ffmpeg, FrameReader};
use shotlock_model::{
    Result,
    drive::Track,
    finding::{Evidence, Severity},
    media::Size,
    words::{self, decimal},
    world::DrivingScores,
};
use shotlock_support::Progress;

use self::{
    collapse::{Collapse, Health},
    presses::Press,
    returns::{Glimpse, Return},
};
use crate::{
    Measures,
    check::{Case, Fault, Outcome, Shown},
    statistics::rounded,
};

/// Grows when [`Driving`] changes in shape or meaning, so that cached ones are made again.
pub const VERSION: u32 = 2;
/// Models of any size are compared at this one.
const BOUNDS: Size = Size::new(160, 160);

/// How a whole take follows its drive. Frames are the take's own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Driving {
    presses: Vec<Press>,
    returns: Vec<Return>,
    collapse: Option<Collapse>,
}

pub fn measure(
    ffmpeg: &Ffmpeg,
    clip: &Clip,
    measures: &Measures,
    track: &Track,
    progress: &Progress,
) -> Result<Driving> {
    let mut reader = FrameReader::open(ffmpeg, clip, Decode::within(&clip.info, BOUNDS))?;
    let (mut glimpses, mut health) = (Vec::new(), Vec::new());
    while let Some(frame) = reader.next_frame()? {
        progress.step(health.len() as u32, clip.info.frames)?;
        glimpses.push(Glimpse::of(frame));
        health.push(Health::of(frame));
    }
    let track = track.fitted(clip.info.rate, health.len() as u32);
    let collapse = collapse::find(&health, clip.info.rate);
    let whole_frames = collapse.as_ref().map_or(health.len(), |it| it.frame);
    Ok(Driving {
        presses: presses::find(&track, &measures.steps, clip.info.size.aspect(), whole_frames),
        returns: returns::find(&track, &glimpses),
        collapse,
    })
}

impl Shown<'_> {
    fn used(&self) -> Range<usize> {
        self.first..self.first + self.frames
    }

    fn presses(&self) -> Vec<&Press> {
        let all = self.subject.opinions.driving.iter().flat_map(|it| &it.presses);
        all.filter(|press| self.used().contains(&press.frame)).collect()
    }

    fn worst_return(&self) -> Option<&Return> {
        let all = self.subject.opinions.driving.iter().flat_map(|it| &it.returns);
        let shown = all.filter(|it| it.frames.iter().all(|frame| self.used().contains(frame)));
        shown.min_by(|a, b| a.likeness.total_cmp(&b.likeness))
    }

    fn collapse(&self) -> Option<&Collapse> {
        self.subject.opinions.driving.as_ref()?.collapse.as_ref().filter(|it| it.frame < self.used().end)
    }

    fn seconds_at(&self, frame: usize) -> f64 {
        rounded(self.info.rate.seconds(frame as u32), 2)
    }

    /// The scores of the frames that the film uses.
    pub(crate) fn driving_scores(&self) -> Option<DrivingScores> {
        let presses = self.presses();
        let obeyed = presses.iter().filter(|press| press.is_obeyed).count() as f64;
        self.subject.opinions.driving.as_ref().map(|_| DrivingScores {
            obeyed: (!presses.is_empty()).then(|| rounded(obeyed / presses.len() as f64, 3)),
            likeness_on_return: self.worst_return().map(|it| rounded(it.likeness, 3)),
            collapse_seconds: self.collapse().map(|it| self.seconds_at(it.frame)),
        })
    }
}

const REMEDY: &str = "Replay the drive through another checkpoint. Waive this if it is meant.";

fn at_frame(frame: usize) -> Evidence {
    Evidence { frame: frame as u32, region: None, reference: None }
}

pub(crate) fn check_controls(case: &Case, outcome: &mut Outcome) {
    const MOST_NAMED: usize = 3;
    let (shown, limit) = (case.shown, case.limits.obeyed_percent);
    let Some(DrivingScores { obeyed, .. }) = shown.driving_scores() else { return };
    let Some(percent) = obeyed.map(|share| share * 100.0) else {
        return outcome.skip("no key is held for half a second over a picture that can be tracked");
    };
    let presses = shown.presses();
    let ignored: Vec<_> = presses.iter().filter(|press| !press.is_obeyed).collect();
    let Some(first) = ignored.first().filter(|_| percent < limit) else { return };
    let named =
        ignored.iter().take(MOST_NAMED).map(|it| format!("{} at {} s", it.way, decimal(shown.seconds_at(it.frame), 1)));
    let says =
        format!("does not follow {} of {}: {}", ignored.len(), words::count(presses.len(), "key"), words::list(named));
    outcome.find(Fault::new(Severity::Warning, says, REMEDY).against(percent, limit).shown_by(at_frame(first.frame)));
}

pub(crate) fn check_revisit(case: &Case, outcome: &mut Outcome) {
    let (shown, limit) = (case.shown, case.limits.revisit_likeness);
    match shown.worst_return() {
        None if shown.subject.opinions.driving.is_some() => outcome.not_applicable("the drive comes back to no place"),
        Some(&Return { frames, likeness }) if likeness < limit => {
            let [left, back] = frames.map(|frame| decimal(shown.seconds_at(frame), 1));
            let says = format!("comes back at {back} s to where it was at {left} s, and shows another picture");
            outcome.find(
                Fault::new(Severity::Warning, says, REMEDY).against(likeness, limit).shown_by(at_frame(frames[1])),
            );
        }
        _ => {}
    }
}

pub(crate) fn check_collapse(case: &Case, outcome: &mut Outcome) {
    let shown = case.shown;
    let Some(&Collapse { frame, symptom }) = shown.collapse() else { return };
    let says =
        format!("falls apart after {} s, when its picture {}", decimal(shown.seconds_at(frame), 1), symptom.words());
    let remedy = "Trim it there, or replay the drive through another checkpoint. Waive this if it is meant.";
    outcome.find(Fault::new(Severity::Warning, says, remedy).at(frame.saturating_sub(shown.first)..shown.frames));
}
