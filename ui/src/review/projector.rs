//! Puts frames on the canvas. A position is drawn only once every take has its frame, so no take can run ahead.

use std::{collections::VecDeque, rc::Rc, time::Duration};

use leptos::prelude::*;
use shotlock_model::{
    id::{MediaId, TakeId},
    media::PACK_FRAMES,
};

use super::{
    clock::{Clock, Motion},
    layout::{Reel, Tile},
    paint::{Compositor, Pictures, Scene},
    transport::Transport,
};
use crate::{
    frames::{Lookup, PackId, Store},
    state::put,
};

/// Each width of each take is made once and cached on disk, so there are few widths.
const WIDTHS: [u32; 5] = [480, 640, 960, 1280, 1920];
/// Frames decoded ahead of the clock.
const FRAMES_AHEAD: usize = 4;
/// How many of the frames ahead may be decoding at once. More would only be late together.
const MOST_DECODING: usize = 2;
/// A cached pack arrives sooner than this. A pack that is still being made gets a single picture as a stand-in.
const STAND_IN_AFTER: Duration = Duration::from_millis(30);

/// Why a tile has no moving picture.
#[derive(Debug, Clone, PartialEq)]
pub enum Lack {
    Loading,
    Failed(String),
}

impl Lack {
    pub fn is_loading(&self) -> bool {
        *self == Self::Loading
    }
}

pub type Lacks = Vec<(MediaId, Lack)>;

/// A reel, and how many pixels its long side needs.
type Feed = (Reel, u32);

struct Playing {
    clock: Clock,
    /// Steps whose frames were asked for and are not drawn yet.
    queue: VecDeque<i64>,
    last_queued: i64,
    /// The position that was last seen. If the transport stands elsewhere, a person has moved it.
    position: i32,
}

pub struct Projector {
    compositor: Compositor,
    store: Store,
    wake: Rc<dyn Fn()>,
    transport: Transport,
    lacks: RwSignal<Lacks>,
    drawn_takes: RwSignal<Vec<TakeId>>,
    scene: Scene,
    feeds: Vec<Feed>,
    /// The feeds of the shots that are likely to be shown next.
    upcoming: Vec<Vec<Feed>>,
    playing: Option<Playing>,
    /// The position being decoded while paused. It is finished first, or a fast scrub would never show a frame.
    aim: Option<i32>,
    absent_since_ms: Option<f64>,
    /// What is on the canvas, or `None` where the scene has changed since it was drawn.
    drawn: Option<(i32, Pictures)>,
    /// The reels that have had a picture in this shot.
    seen: Vec<MediaId>,
}

fn feeds(tiles: &[Tile], magnification: f64) -> Vec<Feed> {
    let feed = |tile: &Tile, reel: &Reel| {
        let shown = reel.size.map_or(tile.area, |size| tile.area.fit(size.aspect()));
        let own_side = reel.size.map_or(u32::MAX, |size| size.width.max(size.height));
        let side = own_side.min((shown.width.max(shown.height) * magnification) as u32);
        (reel.clone(), WIDTHS.into_iter().find(|&width| width >= side).unwrap_or(WIDTHS[WIDTHS.len() - 1]))
    };
    tiles.iter().flat_map(|tile| tile.content.reels().iter().map(move |reel| feed(tile, reel))).collect()
}

fn pack_at((reel, width): &Feed, position: i32) -> PackId {
    match reel.take.filter(|_| reel.frames.is_some()) {
        Some(take) => PackId::holding(take, reel.frame_at(position), *width),
        None => PackId::picture(&reel.media, reel.frame_at(position), *width),
    }
}

/// Asks for the packs at a position, and says whether all have come.
fn want(store: &mut Store, feeds: &[Feed], position: i32) -> bool {
    feeds.iter().filter(|feed| !store.want(&pack_at(feed, position))).count() == 0
}

fn look_up(store: &mut Store, feeds: &[Feed], position: i32) -> Vec<Lookup> {
    feeds.iter().map(|feed| store.frame(&pack_at(feed, position), feed.0.frame_at(position))).collect()
}

fn is_decoded(found: &[Lookup]) -> bool {
    !found.iter().any(|lookup| matches!(lookup, Lookup::Decoding))
}

impl Projector {
    pub fn new(
        compositor: Compositor,
        scene: Scene,
        transport: Transport,
        lacks: RwSignal<Lacks>,
        drawn_takes: RwSignal<Vec<TakeId>>,
        wake: Rc<dyn Fn()>,
    ) -> Self {
        let store = Store::new(wake.clone());
        let (feeds, upcoming, seen) = Default::default();
        let (playing, aim, absent_since_ms, drawn) = Default::default();
        Self {
            compositor,
            store,
            wake,
            transport,
            lacks,
            drawn_takes,
            scene,
            feeds,
            upcoming,
            playing,
            aim,
            absent_since_ms,
            drawn,
            seen,
        }
    }

    pub fn show(&mut self, scene: Scene) {
        if scene.shot != self.scene.shot {
            (self.playing, self.aim, self.absent_since_ms) = (None, None, None);
            self.seen.clear();
        }
        if scene.rate != self.scene.rate {
            self.store = Store::new(self.wake.clone());
        }
        if scene != self.scene {
            self.drawn = None;
        }
        self.feeds = feeds(&scene.tiles, scene.pixel_ratio * scene.zoom.scale);
        self.scene = scene;
    }

    pub fn prepare(&mut self, shots: &[Vec<Tile>]) {
        self.upcoming = shots.iter().map(|tiles| feeds(tiles, self.scene.pixel_ratio)).collect();
    }

    /// Does what is due on this frame of the display.
    pub fn tick(&mut self, now_ms: f64) {
        let (position, motion) = (self.transport.position.get_untracked(), untrack(|| self.transport.motion()));
        let all_here = want(&mut self.store, &self.feeds, position);
        let settled = match &motion {
            Some(motion) if self.can_play(position) => self.play(motion, position, now_ms),
            _ => self.hold(position, motion.is_some(), now_ms),
        };
        put(self.transport.rolling, self.playing.is_some());
        if all_here {
            self.look_ahead(position, motion.as_ref(), settled);
        }
        self.store.end_round();
    }

    /// The clock waits for a take that is on show, but not for one that has only just arrived.
    fn can_play(&mut self, position: i32) -> bool {
        let found: Vec<_> =
            self.feeds.iter().map(|feed| self.store.nearest(&pack_at(feed, position)).is_some()).collect();
        let is_failed =
            |media| self.lacks.read_untracked().iter().any(|(known, lack)| known == media && !lack.is_loading());
        let mut absent = self.feeds.iter().zip(&found).filter(|(_, here)| !**here).map(|((reel, _), _)| &reel.media);
        found.contains(&true) && absent.all(|media| !self.seen.contains(media) || is_failed(media))
    }

    /// Says whether there is time to spare.
    fn play(&mut self, motion: &Motion, position: i32, now_ms: f64) -> bool {
        (self.wake)();
        (self.aim, self.absent_since_ms) = (None, None);
        let goes_on = |playing: &Playing| playing.position == position && playing.clock.motion == *motion;
        let mut playing = self.playing.take().filter(goes_on).unwrap_or_else(|| {
            let clock = Clock::start(motion.clone(), position, now_ms);
            Playing { clock, queue: [0].into(), last_queued: 0, position }
        });
        let due = playing.clock.step_due(now_ms);
        let mut found: Vec<_> = playing
            .queue
            .iter()
            .map(|&step| look_up(&mut self.store, &self.feeds, playing.clock.position_at(step).0))
            .collect();
        let mut decoding = found.iter().filter(|found| !is_decoded(found)).count();
        let newest = playing.queue.iter().zip(&found).rposition(|(&step, found)| step <= due && is_decoded(found));
        if let Some(index) = newest {
            let (position, ended) = playing.clock.position_at(playing.queue[index]);
            playing.queue.drain(..=index);
            playing.position = position;
            put(self.transport.position, position);
            if self.can_play(position) {
                self.draw(position, found.swap_remove(index));
            }
            if ended {
                self.transport.stop();
            }
        }
        while playing.queue.len() < FRAMES_AHEAD && decoding < MOST_DECODING {
            playing.last_queued = (playing.last_queued + playing.clock.stride()).max(due + 1);
            playing.queue.push_back(playing.last_queued);
            let position = playing.clock.position_at(playing.last_queued).0;
            decoding += usize::from(!is_decoded(&look_up(&mut self.store, &self.feeds, position)));
        }
        self.playing = Some(playing);
        true
    }

    /// Says whether the position is on the canvas.
    fn hold(&mut self, position: i32, is_moving: bool, now_ms: f64) -> bool {
        self.playing = None;
        let aim = *self.aim.get_or_insert(position);
        let mut found = look_up(&mut self.store, &self.feeds, aim);
        let absent: Vec<_> = (0..found.len()).filter(|&index| matches!(found[index], Lookup::Absent)).collect();
        let stand_in = self.is_overdue(!absent.is_empty(), now_ms);
        for &index in absent.iter().filter(|_| stand_in) {
            let (reel, width) = &self.feeds[index];
            let picture = PackId::picture(&reel.media, reel.frame_at(aim), *width);
            self.store.want(&picture);
            found[index] = self.store.frame(&picture, reel.frame_at(aim));
        }
        // In the middle of playing, a take whose next frames are late keeps its last picture and does not blink.
        let would_blink = |&index: &usize| {
            is_moving && matches!(found[index], Lookup::Absent) && self.seen.contains(&self.feeds[index].0.media)
        };
        if !is_decoded(&found) || absent.iter().any(would_blink) {
            return false;
        }
        self.aim = None;
        self.draw(aim, found);
        if aim != position {
            return self.hold(position, is_moving, now_ms);
        }
        for step in [1, -1, 2] {
            look_up(&mut self.store, &self.feeds, position + step);
        }
        true
    }

    fn is_overdue(&mut self, waiting: bool, now_ms: f64) -> bool {
        if waiting && self.absent_since_ms.is_none() {
            let wake = self.wake.clone();
            set_timeout(move || wake(), STAND_IN_AFTER);
        }
        self.absent_since_ms = waiting.then(|| self.absent_since_ms.unwrap_or(now_ms));
        self.absent_since_ms.is_some_and(|since| now_ms - since >= STAND_IN_AFTER.as_millis() as f64)
    }

    /// Fetches what comes next in these takes and then, a shot at a time, the start of the upcoming shots.
    fn look_ahead(&mut self, position: i32, motion: Option<&Motion>, settled: bool) {
        let reach = PACK_FRAMES as i32 - 1;
        let onward = if motion.is_some_and(|motion| motion.speed < 0.0) { -reach } else { reach };
        let mut has_turn = [position + onward, 0].into_iter().all(|ahead| want(&mut self.store, &self.feeds, ahead));
        for feeds in &self.upcoming {
            has_turn = has_turn && feeds.iter().all(|feed| self.store.want(&pack_at(feed, 0)));
            if settled {
                look_up(&mut self.store, feeds, 0);
            }
        }
    }

    fn draw(&mut self, position: i32, found: Vec<Lookup>) {
        // A narrower pack may be standing in for the one that the tile needs.
        let packs_here: Vec<_> = self.feeds.iter().map(|feed| self.store.want(&pack_at(feed, position))).collect();
        let (mut pictures, mut lacks) = (Pictures::new(), Lacks::new());
        let mut takes = Vec::new();
        for (((reel, _), lookup), is_here) in self.feeds.iter().zip(found).zip(packs_here) {
            match &lookup {
                Lookup::Failed(why) => lacks.push((reel.media.clone(), Lack::Failed(why.clone()))),
                _ if !is_here => lacks.push((reel.media.clone(), Lack::Loading)),
                _ => {}
            }
            if matches!(lookup, Lookup::Ready(_) | Lookup::Failed(_)) {
                takes.extend(reel.take);
            }
            let picture = if let Lookup::Ready(bitmap) = lookup { Some(bitmap) } else { None };
            if picture.is_some() && !self.seen.contains(&reel.media) {
                self.seen.push(reel.media.clone());
            }
            pictures.push(picture);
        }
        put(self.lacks, lacks);
        put(self.drawn_takes, takes);
        let addresses =
            |pictures: &Pictures| pictures.iter().map(|each| each.as_ref().map(Rc::as_ptr)).collect::<Vec<_>>();
        match &self.drawn {
            Some((at, drawn)) if *at == position && addresses(drawn) == addresses(&pictures) => return,
            Some(_) => {}
            None => self.compositor.clear(&self.scene),
        }
        self.compositor.paint(&self.scene, position, &pictures);
        self.drawn = Some((position, pictures));
    }
}
