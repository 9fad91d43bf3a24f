//! A laid-out cut as OpenTimelineIO has it: tracks of clips, gaps and transitions. Times are frames of the film.

use serde::Serialize;
use shotlock_model::{grade::Grade, id::ShotId};

use super::{Bus, Cut, Item, Placing, TimeMap, Transition};

#[derive(Debug, Clone, Serialize)]
pub struct Track {
    pub name: String,
    /// It is `video` or `audio`. A later video track lies over the earlier ones.
    pub kind: &'static str,
    pub children: Vec<Child>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "is", rename_all = "kebab-case")]
pub enum Child {
    Clip(Box<TrackClip>),
    Gap {
        frames: u32,
    },
    /// It takes no time of its own. It starts `before` frames ahead of the cut, and ends `after` frames behind it.
    Transition {
        kind: Transition,
        before: u32,
        after: u32,
    },
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct TrackClip {
    pub id: String,
    pub shot: Option<ShotId>,
    pub frames: u32,
    /// The frames of the take or the file that the clip plays through.
    pub source_range: [f64; 2],
    pub time_map: Option<TimeMap>,
    pub effects: Vec<Effect>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Grade(Grade),
    Lut(String),
    Placing(Placing),
    Gain(f64),
}

/// Puts parts on as few tracks as their overlaps need. A part lies above every earlier one that it overlaps.
pub fn stacked<T>(parts: impl IntoIterator<Item = T>, span: impl Fn(&T) -> [u32; 2]) -> Vec<Vec<T>> {
    let mut tracks = Vec::<Vec<T>>::new();
    for part in parts {
        let [start, end] = span(&part);
        let is_in_the_way =
            |track: &Vec<T>| track.iter().rev().map(&span).any(|other| other[0] < end && start < other[1]);
        let level = tracks.iter().rposition(is_in_the_way).map_or(0, |below| below + 1);
        tracks.resize_with(tracks.len().max(level + 1), Vec::new);
        tracks[level].push(part);
    }
    tracks.iter_mut().for_each(|track| track.sort_by_key(&span));
    tracks
}

impl Item {
    fn track_clip(&self) -> TrackClip {
        let map = self.time_map();
        let first = f64::from(map.origin) + map.start;
        let effects = [
            (!self.grade.changes_nothing()).then_some(Effect::Grade(self.grade)),
            self.lut.as_ref().map(|lut| Effect::Lut(lut.name.clone())),
            (self.placing != Placing::default()).then_some(Effect::Placing(self.placing)),
        ];
        TrackClip {
            id: self.id.clone(),
            shot: self.shot.clone(),
            frames: self.frames,
            source_range: [first, first + self.source_frames()],
            time_map: self.shot.is_some().then_some(map),
            effects: effects.into_iter().flatten().collect(),
        }
    }
}

/// Tracks that hold these clips, each of which comes with its start.
fn tracks_of(name: &str, kind: &'static str, clips: impl Iterator<Item = (u32, TrackClip)>) -> Vec<Track> {
    let track = |(clips, nth): (Vec<(u32, TrackClip)>, u32)| {
        let (mut children, mut end) = (Vec::new(), 0);
        for (start, clip) in clips {
            if start > end {
                children.push(Child::Gap { frames: start - end });
            }
            end = start + clip.frames;
            children.push(Child::Clip(clip.into()));
        }
        Track { name: format!("{name} {nth}"), kind, children }
    };
    stacked(clips, |(start, clip)| [*start, start + clip.frames]).into_iter().zip(1..).map(track).collect()
}

impl Cut {
    /// Whether the item is neither a shot nor a card.
    pub fn is_gap(&self, item: &Item) -> bool {
        item.shot.is_none() && self.titles.iter().all(|title| title.id != item.id)
    }

    fn picture_track(&self) -> Track {
        let (mut children, mut fade_out) = (Vec::new(), 0);
        for item in &self.items {
            if item.dissolve > 0 {
                children.push(Child::Transition { kind: Transition::Dissolve, before: 0, after: item.dissolve });
            } else if fade_out + item.fade_in > 0 {
                children.push(Child::Transition { kind: item.edges[0], before: fade_out, after: item.fade_in });
            }
            children.push(if self.is_gap(item) {
                Child::Gap { frames: item.frames }
            } else {
                Child::Clip(item.track_clip().into())
            });
            fade_out = item.fade_out;
        }
        if fade_out > 0 {
            children.push(Child::Transition { kind: Transition::Fade, before: fade_out, after: 0 });
        }
        Track { name: "picture".into(), kind: "video", children }
    }

    pub fn tracks(&self) -> Vec<Track> {
        let plain = |id: &String, frames: u32, first: f64| TrackClip {
            id: id.clone(),
            frames,
            source_range: [first, first + f64::from(frames)],
            ..TrackClip::default()
        };
        let mut tracks = vec![self.picture_track()];
        tracks.extend(tracks_of("covers", "video", self.covers.iter().map(|it| (it.start, it.track_clip()))));
        tracks.extend(tracks_of(
            "titles",
            "video",
            self.titles.iter().map(|it| (it.start, plain(&it.id, it.frames, 0.0))),
        ));
        let takes = self.take_sounds().into_iter().map(|it| {
            let source_range =
                [it.played, it.played + i64::from(it.frames)].map(|played| it.time.position_after(played as f64));
            let clip = TrackClip {
                shot: it.item.shot,
                source_range,
                effects: vec![Effect::Gain(it.gain_db)],
                ..plain(&it.item.id, it.frames, 0.0)
            };
            (it.start, clip)
        });
        tracks.extend(tracks_of(Bus::Takes.name(), "audio", takes));
        for &bus in Bus::ALL {
            let clips = self.sound_clips.iter().filter(|it| it.what.bus == bus).map(|it| {
                let clip = plain(&it.id, it.frames, it.what.skip_seconds * self.rate.fps());
                (it.start, TrackClip { effects: vec![Effect::Gain(it.what.gain_db)], ..clip })
            });
            tracks.extend(tracks_of(bus.name(), "audio", clips));
        }
        tracks
    }
}
