//! Where a film stands still on purpose. The film's own file says so, since a check of the file alone cannot tell a
//! slide or a held frame from a fault.

use shotlock_model::time::Rate;

use super::{Cut, Item};

const OPENING: &str = "Slides and held frames, of";
/// More spans than this would not fit on a command line.
const MOST_SPANS: usize = 1000;

impl Item {
    /// Whether some of the item's frames are meant to be the same.
    pub fn repeats_frames(&self, rate: Rate) -> bool {
        self.source.as_ref().is_none_or(|source| source.info.still)
            || self.is_drawn()
            || self.hold > 0
            || self.speeds()[0] < 1.0
            || self.frames_lacking(rate) > 0
    }
}

/// Spans of frames, in a film of a known length.
#[derive(Debug, PartialEq)]
pub struct Stillness {
    frames: u32,
    spans: Vec<[u32; 2]>,
}

impl Stillness {
    pub fn of(cut: &Cut) -> Self {
        let mut spans = Vec::<[u32; 2]>::new();
        let mut still: Vec<_> = cut.clips().filter(|item| item.repeats_frames(cut.rate)).collect();
        still.sort_by_key(|item| item.start);
        for item in still {
            match spans.last_mut().filter(|last| last[1] >= item.start) {
                Some(last) => last[1] = last[1].max(item.end()),
                None => spans.push([item.start, item.start + item.frames]),
            }
        }
        spans.truncate(MOST_SPANS);
        Self { frames: cut.frames(), spans }
    }

    /// The text that is written into the film file's comment.
    pub fn note(&self) -> Option<String> {
        let spans: Vec<_> = self.spans.iter().map(|[from, to]| format!("{from}-{to}")).collect();
        (!spans.is_empty()).then(|| format!("{OPENING} {} frames: {}", self.frames, spans.join(" ")))
    }

    /// Reads a note. It gives `None` also where the film's length differs from the note's, since the film was then cut
    /// again.
    pub fn read(note: &str, frames: u32) -> Option<Self> {
        let span =
            |text: &str| text.split_once('-').and_then(|(from, to)| Some([from.parse().ok()?, to.parse().ok()?]));
        let spans = note.strip_prefix(&format!("{OPENING} {frames} frames: "))?.split(' ').map(span);
        Some(Self { frames, spans: spans.collect::<Option<_>>()? })
    }

    pub fn covers(&self, [from, to]: [u32; 2]) -> bool {
        self.spans.iter().any(|span| span[0] <= from + 1 && to <= span[1].saturating_add(1))
    }
}
