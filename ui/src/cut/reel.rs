//! The cut laid end to end, and the place in it that the viewer and the timeline share.

use leptos::prelude::*;
use shotlock_model::{api::*, time::Rate};

use crate::state::{app, put};

#[derive(Default, PartialEq)]
pub struct Reel {
    pub items: Vec<Item>,
    /// Each item's first frame in the film.
    starts: Vec<u32>,
    pub frames: u32,
}

impl From<Cut> for Reel {
    fn from(cut: Cut) -> Self {
        let start = |sum: &mut u32, item: &Item| Some(std::mem::replace(sum, sum.saturating_add(item.frames)));
        Self { starts: cut.items.iter().scan(0, start).collect(), frames: cut.frames(), items: cut.items }
    }
}

impl Reel {
    /// The item that shows a frame of the film. The last, past the end.
    pub fn index_at(&self, frame: u32) -> usize {
        self.starts.partition_point(|&start| start <= frame).saturating_sub(1)
    }

    pub fn start_of(&self, index: usize) -> u32 {
        self.starts.get(index).copied().unwrap_or(self.frames)
    }

    /// The take that a frame of the film shows, and the frame of it.
    pub fn take_frame(&self, frame: u32) -> Option<(TakeId, u32)> {
        let index = self.index_at(frame);
        let source = self.items.get(index)?.source.as_ref()?;
        let last = source.info.frames_at(rate()).map_or(0, |frames| frames.saturating_sub(1));
        Some((source.take, last.min(source.first_frame + frame - self.start_of(index))))
    }
}

pub fn rate() -> Rate {
    app().project.read().rate
}

/// `1:05:12` is a minute, five seconds and twelve frames.
pub fn timecode(frame: u32) -> String {
    let rate = rate();
    let seconds = (rate.seconds(frame) + 0.5 / rate.fps()) as u32;
    let frames = frame.saturating_sub(rate.frames(seconds.into()));
    format!("{}:{:02}:{frames:02}", seconds / 60, seconds % 60)
}

#[derive(Clone, Copy)]
pub struct Playhead {
    pub reel: Memo<Reel>,
    pub frame: RwSignal<u32>,
    /// Of the item under it.
    pub index: Memo<usize>,
    /// Times the normal speed: 0 at rest, and less going backward.
    pub speed: RwSignal<f64>,
}

impl Playhead {
    /// It starts on the shot in hand, and the shot under it is the one in hand from then on.
    pub fn new(reel: Memo<Reel>) -> Self {
        let in_hand =
            untrack(|| reel.read().items.iter().position(|item| Some(&item.shot) == app().shot.read().as_ref()));
        let frame = RwSignal::new(reel.read_untracked().start_of(in_hand.unwrap_or(0)));
        let index = Memo::new(move |_| reel.read().index_at(frame.get()));
        let playhead = Self { reel, frame, index, speed: RwSignal::new(0.0) };
        Effect::new(move || {
            put(app().shot, playhead.item().map(|item| item.shot));
            put(frame, frame.get_untracked().min(playhead.last()));
        });
        playhead
    }

    pub fn item(self) -> Option<Item> {
        self.reel.read().items.get(self.index.get()).cloned()
    }

    pub fn last(self) -> u32 {
        self.reel.read_untracked().frames.saturating_sub(1)
    }

    /// Stops, on that frame or the nearest that there is.
    pub fn seek(self, frame: u32) {
        put(self.speed, 0.0);
        put(self.frame, frame.min(self.last()));
    }
}
