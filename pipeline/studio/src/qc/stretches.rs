//! The frames of each take that a cut shows.

use std::collections::HashMap;

use shotlock_model::{id::TakeId, shot::Shot, take::Take, time::Rate};
use shotlock_qc::Playing;
use shotlock_timeline::cut::{Bus, Cut, Item};

use crate::cut::CutContext;

/// Frames of a take that follow one another, given as the take's trim and its shot's length.
pub(super) struct Stretch {
    pub shot: Shot,
    pub take: Take,
    pub playing: Playing,
    /// The index of the cut that shows it, and of the clip among that cut's.
    pub shown_in: [usize; 2],
}

/// A take is shown in several stretches where a part has been cut out of it, or plays at another speed.
pub(super) struct Used {
    /// The longest stretch stands for the take among its neighbours.
    pub longest: Stretch,
    pub others: Vec<Stretch>,
}

/// A range of a take's frames, counted at the project's rate.
#[derive(Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
    /// Where the span ends, counting the frames that play on under a dissolve.
    tail_end: u32,
    screen_frames: u32,
    speed: f64,
    /// This has the same meaning as [`Playing::phase`].
    phase: Option<f64>,
    is_muted: bool,
    is_voiced: bool,
    needs_framing: bool,
    shown_in: [usize; 2],
    /// Spans that are graded differently are judged apart.
    colour: blake3::Hash,
}

impl Span {
    fn of(cut: &Cut, item: &Item, shown_in: [usize; 2], delivered_rate: Rate) -> Option<Self> {
        let source = item.source.as_ref()?;
        let played = (item.phase + item.source_frames()).round() as u32;
        let end = (source.first_frame + played.max(1)).max(item.take_frame(item.frames - 1, cut.rate)? + 1);
        let is_in_step = source.info.rate == cut.rate && delivered_rate == cut.rate && !source.info.variable_rate;
        let dissolve = cut.items.get(shown_in[1] + 1).map_or(0, |next| next.dissolve);
        // Once the take has run out its last frame is held, whether or not the speed would step on it.
        let reach = item.time_map().position_after((item.frames - item.hold + dissolve).saturating_sub(1).into());
        let runs_out = source.info.frames_at(cut.rate).is_some_and(|own| reach as u32 >= own);
        Some(Self {
            start: source.first_frame,
            // A data shot ends at rest, so running out is no fault.
            end: source.info.frames_at(cut.rate).filter(|_| item.is_drawn()).map_or(end, |own| end.min(own)),
            tail_end: if dissolve > 0 { item.take_frame(item.frames - 1 + dissolve, cut.rate)? + 1 } else { 0 },
            screen_frames: item.frames,
            // A ramp is judged at its fastest, where flashing is worst.
            speed: item.speeds()[1],
            shown_in,
            colour: shotlock_support::key_of(&cut.finish_of(item)),
            phase: (is_in_step && !runs_out && item.time_map().is_steady()).then_some(item.phase),
            is_muted: item.gain_db.is_none(),
            is_voiced: cut
                .sound_clips
                .iter()
                .any(|it| it.what.bus == Bus::Voice && it.start < item.start + item.frames && it.end() > item.start),
            needs_framing: item.needs_framing,
        })
    }

    /// Extends this span to cover `next`, which starts no earlier.
    fn extend(&mut self, next: &Self) {
        let is_repeat = f64::from(next.start) + self.speed.max(1.0) < f64::from(self.end);
        self.screen_frames = if is_repeat {
            self.screen_frames.max(next.screen_frames)
        } else {
            self.screen_frames + next.screen_frames
        };
        self.phase = self.phase.zip(next.phase).and_then(|(own, later)| {
            let steps = (f64::from(next.start - self.start) + later - own) / self.speed;
            ((steps - steps.round()).abs() < 1e-6).then_some(own)
        });
        self.end = self.end.max(next.end);
        self.tail_end = self.tail_end.max(next.tail_end);
        self.is_muted &= next.is_muted;
        self.is_voiced |= next.is_voiced;
        self.needs_framing |= next.needs_framing;
    }

    fn stretch(&self, shot: &Shot, take: &Take, rate: Rate) -> Stretch {
        let (mut shot, frames) = (shot.clone(), self.end.saturating_sub(self.start).max(1));
        let follows_the_trim =
            self.speed == 1.0 && self.start == take.first_frame && frames == take.frames_in(&shot, rate);
        if frames != shot.frames(rate) {
            shot.parts.seconds = Some(rate.seconds(frames));
        }
        let playing = Playing {
            seconds: rate.seconds(self.screen_frames),
            speed: self.speed,
            phase: self.phase,
            follows_the_trim,
            tail_seconds: rate.seconds(self.tail_end.saturating_sub(self.end)),
            is_muted: self.is_muted,
            is_voiced: self.is_voiced,
            needs_framing: self.needs_framing,
        };
        Stretch {
            shot,
            take: Take { first_frame: self.start, end_frame: None, ..take.clone() },
            playing,
            shown_in: self.shown_in,
        }
    }
}

/// The two sides of a split are one stretch again, so a split changes no finding.
fn merged(mut spans: Vec<Span>, is_still: bool) -> Vec<Span> {
    spans.sort_by_key(|span| span.start);
    let mut merged = Vec::<Span>::new();
    for span in spans {
        let runs_into = |known: &&mut Span| {
            known.colour == span.colour
                && (is_still || known.speed == span.speed && span.start < known.end + span.speed.ceil() as u32)
        };
        match merged.iter_mut().find(runs_into) {
            Some(known) => known.extend(&span),
            None => merged.push(span),
        }
    }
    merged
}

impl CutContext {
    /// Gives the takes in the order in which the cuts first show them.
    pub(super) fn used(&self, cuts: &[Cut], delivered_rate: Rate, counts: impl Fn(&Item) -> bool) -> Vec<Used> {
        let (mut order, mut spans) = (Vec::new(), HashMap::<TakeId, Vec<Span>>::new());
        for (nth, cut) in cuts.iter().enumerate() {
            let mut clips: Vec<_> = cut.clips().enumerate().collect();
            clips.sort_by_key(|(_, clip)| clip.start);
            for (index, item) in clips.into_iter().filter(|(_, item)| counts(item)) {
                let Some((shot, take)) = self.shot_of(item).zip(self.take_of(item)) else { continue };
                let own = spans.entry(take.id).or_default();
                if own.is_empty() {
                    order.push((shot, take));
                }
                own.extend(Span::of(cut, item, [nth, index], delivered_rate));
            }
        }
        let used = |(shot, take): (&Shot, &Take)| {
            let mut own = merged(spans.remove(&take.id)?, take.info.still);
            own.sort_by_key(|span| std::cmp::Reverse(span.end.saturating_sub(span.start)));
            // A take's pace and framing are judged once, for all of its stretches.
            let whole = Span {
                screen_frames: own.iter().map(|span| span.screen_frames).sum(),
                needs_framing: own.iter().any(|span| span.needs_framing),
                ..*own.first()?
            };
            let stretch = |span: &Span| span.stretch(shot, take, self.project.rate);
            Some(Used { longest: stretch(&whole), others: own[1..].iter().map(stretch).collect() })
        };
        order.into_iter().filter_map(used).collect()
    }
}
