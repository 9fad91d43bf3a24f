//! Cuts. An [`Edit`] is what a person decided, and a [`Cut`] is that edit laid out over the current shots and picks.

mod along;
mod anchor;
mod annotation;
pub mod captions;
mod change;
mod departure;
mod diff;
mod edit;
mod envelope;
mod field_edit;
mod field_text;
mod fields;
mod layout;
mod link;
mod music;
mod outline;
mod overlay;
mod scene;
mod settle;
mod split;
mod stillness;
mod subject;
mod take_sound;
mod time_map;
pub mod timecode;
mod title;
pub mod tracks;
mod turns;
mod validate;

use serde::{Deserialize, Serialize};
use shotlock_macros::named;
use shotlock_model::{
    grade::Grade,
    id::{MediaId, ShotId, TakeId},
    media::{MediaInfo, Size, Still},
    rollout::Origin,
    time::Rate,
};

pub use self::{
    anchor::{Anchor, Timing},
    annotation::{Annotation, AnnotationKind, read_points, write_points},
    change::{Addition, CutChange, CutChanged, MatchedGrade},
    departure::Departure,
    diff::Places,
    edit::*,
    envelope::Envelope,
    field_edit::{Assets, CutFields},
    field_text::read_frames,
    fields::{Fields, write_keys},
    layout::{BREATH_SECONDS, Line, Material, PAUSE_SECONDS, Spoken},
    outline::{CutOutline, PartOutline},
    scene::{Annotations, Backing, CoverLayer, Finish, Footage, Lettering, Scene, TextLayer},
    stillness::Stillness,
    subject::{Finder, SubjectMap},
    take_sound::TakeSound,
    time_map::{Pace, Retime, TimeMap},
    title::*,
    turns::{Conversations, speech_in_picture, words_spoken},
    validate::SCALES,
};

/// The cut that every project has.
pub const MAIN_CUT: &str = "main";
/// An item's preview comes in packs of this many frames, few enough for an edit to show at once.
pub const PREVIEW_FRAMES: u32 = 36;

/// An edit laid out over the shots and their picks. All times are frames of the film.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cut {
    pub name: String,
    pub size: Size,
    pub rate: Rate,
    /// The margins at the top, bottom, left and right, in fractions of the picture.
    pub safe_margins: [f32; 4],
    pub items: Vec<Item>,
    /// The clips that lie over the items. Where two overlap, the later in this list is on top.
    pub covers: Vec<Item>,
    pub markers: Vec<Placed<String>>,
    /// What finds the subjects that crops follow.
    pub finder: Finder,
    /// The titles, including those of cards.
    pub titles: Vec<Placed<Title>>,
    /// The captions, already broken into lines.
    pub captions: Vec<Placed<String>>,
    pub caption_mode: CaptionMode,
    /// Speech, music and effects. The takes' own sound belongs to the items.
    pub sound_clips: Vec<Placed<SoundClip>>,
    pub annotations: Vec<Placed<Annotation>>,
    /// The tags that say what footage is, and at what speed it runs.
    pub tags: Vec<Placed<String>>,
    pub lettering: Lettering,
    pub finish: Finish,
    /// What cannot be shown or heard, by the id of what it concerns.
    pub diagnostics: Vec<(String, String)>,
    /// What is lost at the film's end, or has slipped off its item.
    pub cautions: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Placed<T> {
    pub id: String,
    pub start: u32,
    pub frames: u32,
    pub what: T,
}

impl<T> Placed<T> {
    pub fn end(&self) -> u32 {
        self.start + self.frames
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    /// The item's shot, or `None` for a card or a gap.
    pub shot: Option<ShotId>,
    /// This is `None` for a card, and also where the shot has nothing to show yet.
    pub source: Option<Source>,
    pub start: u32,
    /// The item's length in the film, with the hold. A take that runs out holds its last frame.
    pub frames: u32,
    /// Frames of the take that are left out, after its own trim. [`Source::first_frame`] counts them too.
    pub skip: u32,
    /// How much of the item's first frame has already played, from 0 to under 1.
    pub phase: f64,
    pub speed: f64,
    pub hold: u32,
    /// The frame of the item that is held. With `None`, the last frame is held.
    pub hold_at: Option<u32>,
    /// For this many frames, the previous item goes on under this one.
    pub dissolve: u32,
    pub fade_in: u32,
    pub fade_out: u32,
    /// What happens to the picture during `fade_in` and during `fade_out`: a fade, a flash or a whip.
    pub edges: [Transition; 2],
    pub framing: Framing,
    /// Whether the item stands between bars only because nobody has chosen its framing yet.
    pub needs_framing: bool,
    /// The gain of the item's sound, or `None` where the item is muted.
    pub gain_db: Option<f64>,
    /// By how many frames the sound starts before the picture, and ends after it.
    pub sound_lead: i32,
    pub sound_lag: i32,
    /// These keys and those of `crop` count as `skip` does.
    pub ramp: Envelope,
    pub reverse: bool,
    pub crop: Envelope,
    pub placing: Placing,
    pub grade: Grade,
    pub lut: Option<Asset>,
    /// What is shown where there is no shot.
    pub backdrop: Backdrop,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub take: TakeId,
    pub media: MediaId,
    pub info: MediaInfo,
    /// Where the item starts in the take, counted at the cut's rate.
    pub first_frame: u32,
    /// The take's length between its own trims. `None` where it lasts as long as its shot.
    pub trimmed_frames: Option<u32>,
    /// See [`shotlock_model::take::Take::footage`].
    pub footage: MediaId,
    /// This is `false` where the take only stands in for a missing pick.
    pub picked: bool,
    pub stale: bool,
    /// Where the footage comes from, or `None` where that is not known.
    pub origin: Option<Origin>,
    /// The line that the take's own sound speaks, which the cut then only captions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
    /// The still that the take started from, where the subject is marked on it.
    pub plate: Option<Still>,
}

#[named("a kind of sound")]
pub enum Bus {
    Takes,
    Voice,
    Music,
    Effects,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SoundClip {
    pub bus: Bus,
    pub file: Asset,
    pub skip_seconds: f64,
    pub gain_db: f64,
    pub fade_seconds: [f64; 2],
    /// How far the sound drops under speech.
    pub duck_db: f64,
    /// Changes of the gain in dB, at frames of the file.
    pub levels: Envelope,
}

/// What is seen of a title or a burned caption.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Legibility {
    pub id: String,
    pub frames: [u32; 2],
    /// The margins, in the order of [`Cut::safe_margins`].
    pub margins: [f32; 4],
    pub contrast: Option<f64>,
}

/// A sound's waveform and beats, for the timeline.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Wave {
    /// There are [`Self::PEAKS_A_SECOND`] peaks for each second, and 255 is full scale.
    pub peaks: Vec<u8>,
    /// The times of the beats, in seconds.
    pub beats: Vec<f64>,
    /// How the sound goes on from each beat: the strength of each of the twelve pitches, and then its level.
    pub tones: Vec<[u8; 13]>,
}

impl Wave {
    pub const PEAKS_A_SECOND: u32 = 25;
}

/// A cut as the window shows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CutView {
    pub names: Vec<String>,
    pub edit: Edit,
    pub cut: Cut,
    /// The hash of each item's picture, and of the sound. The content that a hash names never changes.
    pub keys: Vec<u64>,
    pub sound_key: Option<u64>,
    /// The beats of the music, as frames of the film.
    pub beats: Vec<u32>,
    /// Whether a voice that the cut uses has not been fetched.
    pub lacks_voices: bool,
    /// The id and the line of each item that has a line.
    pub lines: Vec<(String, String)>,
    pub own_slides: Vec<ShotId>,
    pub departure: Departure,
}

impl Item {
    /// The item's name in messages: `Shot 010`, or a card's id.
    pub fn naming(&self) -> String {
        if self.shot.is_some() { format!("Shot {}", self.id) } else { format!("Card {}", self.id) }
    }

    /// The take's frame that is shown `at` frames into the item, counted at the cut's rate.
    pub fn take_frame(&self, at: u32, rate: Rate) -> Option<u32> {
        Some(Footage::of(self)?.frame_at(at.into(), rate))
    }

    pub fn end(&self) -> u32 {
        self.start + self.frames
    }

    pub fn pace(&self) -> Pace<'_> {
        Pace { speed: self.speed, ramp: &self.ramp }
    }

    pub fn time_map(&self) -> TimeMap {
        let played = self.frames - self.hold;
        TimeMap {
            origin: self.source.as_ref().map_or(0, |source| source.first_frame.saturating_sub(self.skip)),
            start: f64::from(self.skip) + self.phase,
            speed: self.speed,
            ramp: self.ramp.clone(),
            reversed_over: self.reverse.then_some(played),
            held_from: (self.hold > 0).then(|| self.hold_at.unwrap_or(played.saturating_sub(1))),
            held_for: self.hold_at.map(|_| self.hold),
        }
    }

    /// How many frames of its take the item plays through.
    pub fn source_frames(&self) -> f64 {
        let start = f64::from(self.skip) + self.phase;
        self.pace().advance(start, (self.frames - self.hold).into()) - start
    }

    /// The lowest and the highest speed at which the item plays.
    pub fn speeds(&self) -> [f64; 2] {
        let start = f64::from(self.skip) + self.phase;
        let played = start..start + self.source_frames();
        let inner = self.ramp.0.iter().map(|&(at, _)| f64::from(at)).filter(|at| played.contains(at));
        let speeds =
            inner.chain([played.start, played.end]).map(|at| self.speed * self.ramp.value_at(at).unwrap_or(1.0));
        speeds.fold([f64::MAX, 0.0], |[least, most], speed| [least.min(speed), most.max(speed)])
    }

    /// The speed in words, such as `0.5×` or `0.3–1× reversed`. It is empty for a take that plays as it is.
    pub fn speed_label(&self) -> String {
        let factor = match self.speeds().map(|speed| shotlock_model::words::decimal(speed, 2)) {
            [least, most] if least != most => format!("{least}–{most}×"),
            [speed, _] if speed == "1" => String::new(),
            [speed, _] => format!("{speed}×"),
        };
        format!("{factor}{}", if self.reverse { " reversed" } else { "" }).trim().into()
    }

    pub fn is_graded(&self) -> bool {
        !self.grade.changes_nothing() || self.lut.is_some()
    }

    /// How many frames of sound the take has before the item's start.
    pub fn sound_before(&self) -> u32 {
        let map = self.time_map();
        if self.reverse {
            u32::MAX
        } else {
            (self.pace().frames_between(-f64::from(map.origin), map.start) + 1e-6) as u32
        }
    }

    /// Whether the item is a data shot, which ends at rest and is not regraded or cropped.
    pub fn is_drawn(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.origin == Some(Origin::Drawn))
    }

    /// For how long the last frame is held because the take has run out.
    pub fn frames_lacking(&self, rate: Rate) -> u32 {
        let left = |source: &Source| Some(source.info.frames_at(rate)?.saturating_sub(source.first_frame));
        let filled = self.source.as_ref().filter(|_| !self.is_drawn()).and_then(left).map(|left| {
            self.pace().frames_between(f64::from(self.skip) + self.phase, f64::from(self.skip + left)).ceil() as u32
        });
        filled.map_or(0, |filled| (self.frames - self.hold).saturating_sub(filled))
    }
}

impl Cut {
    pub fn frames(&self) -> u32 {
        self.items.last().map_or(0, |last| last.start + last.frames)
    }

    /// The items, and then the covers.
    pub fn clips(&self) -> impl Iterator<Item = &Item> + Clone {
        self.items.iter().chain(&self.covers)
    }

    pub fn clip(&self, id: &str) -> Option<&Item> {
        self.clips().find(|clip| clip.id == id)
    }

    /// The index of the item that shows a frame of the film. Past the film's end, it is the last item.
    pub fn index_at(&self, frame: u32) -> usize {
        self.items.partition_point(|item| item.start <= frame).saturating_sub(1)
    }

    pub fn has_sound(&self) -> bool {
        let is_heard = |item: &Item| item.gain_db.is_some() && item.source.iter().any(|it| it.info.sound.is_some());
        !self.sound_clips.is_empty() || self.items.iter().any(is_heard)
    }

    /// The same film at another rate. Each time is rounded from the film's start, so that nothing drifts.
    #[must_use]
    pub fn at_rate(mut self, rate: Rate) -> Self {
        let own = std::mem::replace(&mut self.rate, rate);
        let moved = |frames: u32| rate.frames(own.seconds(frames));
        let place = |start: &mut u32, frames: &mut u32| {
            (*start, *frames) = (moved(*start), moved(*start + *frames) - moved(*start))
        };
        let runs_on: Vec<_> = self.items.windows(2).map(|pair| pair[1].runs_on_from(&pair[0])).collect();
        for item in self.items.iter_mut().chain(&mut self.covers) {
            place(&mut item.start, &mut item.frames);
            item.ramp.retime(moved);
            item.crop.retime(moved);
            for frames in [&mut item.sound_lead, &mut item.sound_lag] {
                *frames = frames.signum() * moved(frames.unsigned_abs()) as i32;
            }
            for part in [&mut item.hold, &mut item.dissolve, &mut item.fade_in, &mut item.fade_out] {
                *part = moved(*part).min(item.frames);
            }
            item.skip = moved(item.skip);
            if let Some(source) = &mut item.source {
                source.first_frame = moved(source.first_frame);
                source.trimmed_frames = source.trimmed_frames.map(moved);
            }
            item.hold_at = item.hold_at.map(moved).filter(|at| at + item.hold < item.frames);
        }
        // Rounded by itself, the later part of a split shot could repeat or skip a frame.
        for index in (1..self.items.len()).filter(|index| runs_on[index - 1]) {
            let before = &self.items[index - 1];
            if before.reverse {
                continue;
            }
            let (first_frame, phase) = split::frame_and_phase(before.position_at(before.frames));
            let item = &mut self.items[index];
            item.phase = phase;
            if let Some(source) = &mut item.source {
                item.skip = (item.skip + first_frame).saturating_sub(source.first_frame);
                source.first_frame = first_frame;
            }
        }
        self.items.retain(|item| item.frames > 0);
        self.covers.retain(|cover| cover.frames > 0);
        self.markers.iter_mut().for_each(|it| it.start = moved(it.start));
        self.sound_clips.iter_mut().for_each(|it| it.what.levels.retime(moved));
        self.titles.iter_mut().for_each(|it| place(&mut it.start, &mut it.frames));
        self.captions.iter_mut().for_each(|it| place(&mut it.start, &mut it.frames));
        self.sound_clips.iter_mut().for_each(|it| place(&mut it.start, &mut it.frames));
        self.tags.iter_mut().for_each(|it| place(&mut it.start, &mut it.frames));
        for it in &mut self.annotations {
            place(&mut it.start, &mut it.frames);
            it.what.drawn_on = moved(it.what.drawn_on);
        }
        self
    }
}
