//! QC of a cut's picture as it plays: flashing, across the cuts too, and black that a crop or a grade brings in.
//!
//! Each item is measured by itself, so that a new pick is all that is measured again. Flashing that straddles a cut is
//! in no item's measurements, but those bound it: the frames round a cut are measured together only where enough of the
//! picture turns there for the standard to be broken.

use std::ops::Range;

use shotlock_model::{
    finding::{Code, Finding, Pass, Severity},
    media::MediaInfo,
    preset::Preset,
    shot::Shot,
    time::Rate,
    words::{self, decimal},
};
use shotlock_timeline::cut::{Cut, Item};

use crate::{
    Measures, Sequence, Standard, Subject,
    delivered::error_of,
    inspect::inspect_for,
    measure::{Burst, FLASHING_SHARE, TRANSITIONS},
    statistics::joined,
    technical::FLASH_REMEDY,
};

/// A cut is one transition itself, and may complete another that neither side has by itself.
const TRANSITIONS_A_CUT: usize = 2;
/// A longer run of quick cuts is measured in pieces, so that a new pick leaves most of them cached.
const LONGEST_SPAN_SECONDS: u32 = 8;
/// Flashing that goes on for no longer than this beyond a take's own finding is the same flashing.
const SAME_FLASHING_SECONDS: f64 = 0.5;

/// An item, and where it starts in a reel.
pub struct Played<'a> {
    pub cut: &'a Cut,
    pub index: usize,
    pub start: u32,
}

impl Played<'_> {
    fn item(&self) -> &Item {
        &self.cut.items[self.index]
    }

    /// The item's own frames that lie among these `frames` of the reel.
    pub fn within(&self, frames: &Range<u32>) -> Range<u32> {
        let own = |frame: u32| frame.saturating_sub(self.start).min(self.item().frames);
        own(frames.start)..own(frames.end)
    }

    /// Whether one of the takes' findings in `told` covers the frame that the item shows `at` frames from its start.
    fn is_told(&self, at: u32, code: Code, told: &[Finding]) -> bool {
        let (item, rate) = (self.item(), self.cut.rate);
        let Some((source, frame)) = item.source.as_ref().zip(item.take_frame(at, rate)) else { return false };
        let own = source.info.rate.frames(rate.seconds(frame)).min(source.info.frames.saturating_sub(1));
        told.iter().any(|it| {
            let is_alike = it.code == code && it.severity == Severity::Error && it.take == Some(source.take);
            is_alike && (it.frames[0]..it.frames[1]).contains(&own)
        })
    }

    /// Describes what the item shows during these frames of its own, in words that a change elsewhere in the cut leaves
    /// alone.
    fn key(&self, frames: &Range<u32>) -> String {
        let item = self.item();
        let shown = [frames.start, frames.end - 1].map(|at| item.take_frame(at, self.cut.rate).unwrap_or(at));
        let what = item.source.as_ref().map_or_else(|| item.id.clone(), |source| source.take.to_string());
        format!("{what} {shown:?} {}\n", item.speed)
    }
}

/// Items that play one after another: a cut, or a way through the pieces of a player.
pub struct Reel<'a> {
    rate: Rate,
    items: Vec<Played<'a>>,
    /// For each frame, the thousandths of the screen that turn in luminance and in red, leaving the cuts aside.
    turning: Vec<[u16; 2]>,
    /// The first list holds the bursts of luminance, and the second those of red.
    bursts: [Vec<Burst>; 2],
}

impl<'a> Reel<'a> {
    pub fn new(rate: Rate) -> Self {
        Self { rate, items: Vec::new(), turning: Vec::new(), bursts: Default::default() }
    }

    pub fn items(&self) -> &[Played<'a>] {
        &self.items
    }

    /// Adds an item. `measures` count frames at `rate`, and the item starts `first_seconds` into them.
    pub fn push(&mut self, cut: &'a Cut, index: usize, measures: &Measures, rate: Rate, first_seconds: f64) {
        let (start, length) = (self.turning.len(), cut.items[index].frames as usize);
        self.items.push(Played { cut, index, start: start as u32 });
        self.turning.resize(start + length, [0; 2]);
        let (first, scale) = (rate.frames(first_seconds) as usize, self.rate.fps() / rate.fps());
        let in_item = |frame: usize| ((frame - first) as f64 * scale).round() as usize;
        for (kind, flashing) in [&measures.flashes.luminance, &measures.flashes.red].into_iter().enumerate() {
            let turns = flashing.turning.iter().enumerate().skip(first + 1);
            for (at, &area) in turns.map(|(frame, area)| (in_item(frame), area)).take_while(|&(at, _)| at < length) {
                let sum = &mut self.turning[start + at][kind];
                *sum = sum.saturating_add(area);
            }
            for burst in flashing.screen.iter().filter(|burst| burst.frames.start > first) {
                let frames = in_item(burst.frames.start)..in_item(burst.frames.end - 1) + 1;
                if frames.end <= length {
                    self.bursts[kind].push(Burst { frames: start + frames.start..start + frames.end, ..*burst });
                }
            }
        }
    }

    fn second(&self) -> u32 {
        self.rate.fps().ceil() as u32
    }

    /// Whether, in some second that holds this cut, a quarter of the screen could have seven transitions.
    fn may_flash_across(&self, cut: u32) -> bool {
        let cuts_before = |frame: u32| self.items[1..].partition_point(|it| it.start < frame);
        // An item's first transition may come early, so a cut in the second before counts as well.
        ((cut + 1).saturating_sub(self.second())..=cut).any(|from| {
            let to = (from + self.second()).min(self.turning.len() as u32);
            let earlier = usize::from(cuts_before(from) > cuts_before(from.saturating_sub(self.second())));
            let of_cuts = TRANSITIONS_A_CUT * (cuts_before(to) - cuts_before(from)) + earlier;
            let needed = 1000.0 * FLASHING_SHARE * TRANSITIONS.saturating_sub(of_cuts) as f32;
            let frames = &self.turning[from as usize..to as usize];
            (0..2).any(|kind| frames.iter().map(|areas| f32::from(areas[kind])).sum::<f32>() >= needed)
        })
    }

    /// The stretches round cuts that must be measured in one piece. Each starts a second early, for the meter to settle.
    pub fn spans_to_measure(&self) -> Vec<Range<u32>> {
        let (second, mut spans) = (self.second(), Vec::<Range<u32>>::new());
        for cut in self.items.iter().skip(1).map(|it| it.start).filter(|&cut| self.may_flash_across(cut)) {
            let span = cut.saturating_sub(2 * second)..(cut + second).min(self.turning.len() as u32);
            match spans.last_mut() {
                Some(last) if span.start <= last.end && span.end - last.start <= LONGEST_SPAN_SECONDS * second => {
                    last.end = span.end
                }
                _ => spans.push(span),
            }
        }
        spans
    }

    /// Takes in what was measured of one of [`Self::spans_to_measure`].
    pub fn add_span(&mut self, start: u32, measures: &Measures) {
        let moved = |burst: &Burst| Burst {
            frames: start as usize + burst.frames.start..start as usize + burst.frames.end,
            ..*burst
        };
        self.bursts[0].extend(measures.flashes.luminance.screen.iter().map(moved));
        self.bursts[1].extend(measures.flashes.red.screen.iter().map(moved));
    }

    /// Finds where the reel fails ITU-R BT.1702, leaving out what the takes' findings in `told` already report.
    pub fn flashes(&self, told: &[Finding]) -> Vec<Finding> {
        let all = self.bursts.iter().flatten().map(|burst| burst.frames.clone());
        joined(all, 0).into_iter().filter_map(|passage| self.flash(passage, told)).collect()
    }

    fn flash(&self, passage: Range<usize>, told: &[Finding]) -> Option<Finding> {
        let frames = passage.start as u32..passage.end as u32;
        let parts: Vec<_> =
            self.items.iter().map(|it| (it, it.within(&frames))).filter(|(_, own)| !own.is_empty()).collect();
        let untold: usize =
            parts.iter().map(|(it, own)| own.clone().filter(|&at| !it.is_told(at, Code::Flash, told)).count()).sum();
        if untold < passage.len() && self.rate.seconds(untold as u32) <= SAME_FLASHING_SECONDS {
            return None;
        }
        let [luminance, red] = self.bursts.each_ref().map(|bursts| {
            bursts.iter().filter(|burst| passage.contains(&burst.frames.start)).map(|burst| burst.area).max()
        });
        let percent = f64::from(luminance.max(red)?) / 10.0;
        let place = match &parts[..] {
            [(only, _)] => format!("in {}", only.item().naming().to_lowercase()),
            _ => format!("across the cuts between {}", words::list(parts.iter().map(|(it, _)| &it.item().id))),
        };
        let message = format!(
            "The film flashes{} over three times a second on {}% of the picture for {} s {place}, which fails ITU-R BT.1702.",
            if red.is_some() { " red" } else { "" },
            decimal(percent, 1),
            decimal(self.rate.seconds(passage.len() as u32), 2),
        );
        let key: String = parts.iter().map(|(it, own)| it.key(own)).collect();
        let (first, own) = parts.first()?;
        let start = first.item().start + own.start;
        let error =
            error_of(first.cut, Code::Flash, &key, [start, start + passage.len() as u32], message, FLASH_REMEDY);
        Some(Finding { measured: Some(percent), limit: Some(100.0 * f64::from(FLASHING_SHARE)), ..error })
    }
}

/// Finds black in an item as it was painted. Black is left out where a fade explains it, or where `told` already
/// reports it for the take.
pub fn black(
    played: &Played,
    shot: Option<&Shot>,
    painted: &Measures,
    preset: &Preset,
    told: &[Finding],
) -> Vec<Finding> {
    let (cut, item) = (played.cut, played.item());
    let Some(source) = &item.source else { return Vec::new() };
    let info = MediaInfo { rate: cut.rate, frames: painted.frames() as u32, ..source.info.clone() };
    let subjects = [Subject { shot, ..Subject::file(item.naming(), Ok((&info, painted))) }];
    let sequence =
        Sequence { subjects: &subjects, standard: Standard::NONE, preset, film: None, passes: &[Pass::Technical] };
    let lit = item.fade_in.max(item.dissolve)..item.frames - item.fade_out;
    let of_cut = |found: Finding| {
        let frames = found.frames[0]..found.frames[1];
        let is_new = !frames.clone().any(|at| played.is_told(at, Code::Black, told));
        if found.severity != Severity::Error || !is_new || frames.end <= lit.start || frames.start >= lit.end {
            return None;
        }
        let message = format!("{}, as the cut frames and grades it.", found.message.trim_end_matches('.'));
        let remedy = "Change its framing, its grade or the LUT. Waive this if it is meant.";
        let in_film = found.frames.map(|at| item.start + at);
        let error = error_of(cut, Code::Black, &played.key(&frames), in_film, message, remedy);
        Some(Finding { measured: found.measured, limit: found.limit, ..error })
    };
    inspect_for(&sequence, |code| code == Code::Black).findings.concat().into_iter().filter_map(of_cut).collect()
}
