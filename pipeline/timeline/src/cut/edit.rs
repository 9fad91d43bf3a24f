//! What a person has decided of a cut. It names shots and never takes, so it outlasts every new pick.

use std::collections::{BTreeMap, HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shotlock_macros::named;
use shotlock_model::{
    grade::Grade,
    id::{MediaId, ShotId},
    media::Size,
    names::is_default,
    rollout::Origin,
    shot::Shot,
    time::Rate,
};

use super::{
    Anchor, Annotation, Envelope, Font, Pace, Title, TitleKind, TitleStyle,
    split::{Group, sort_groups},
};

/// The limit on a number of frames, which is more than a day at 60 fps.
pub(crate) const MOST_FRAMES: u32 = 6_000_000;
pub const SPEEDS: std::ops::RangeInclusive<f64> = 0.1..=16.0;

#[named("a place for captions")]
#[derive(Default)]
pub enum CaptionMode {
    #[default]
    Beside,
    Burned,
    Off,
}

#[named("a transition")]
#[derive(Default)]
pub enum Transition {
    #[default]
    Cut,
    Dissolve,
    Fade,
    /// The picture flares to white at the cut.
    Flash,
    /// The picture smears sideways across the cut, as in a whip pan.
    Whip,
}

#[named("a kind of story")]
#[derive(Default)]
pub enum Story {
    #[default]
    Trailer,
    Explainer,
    None,
}

/// How a take of another shape is shown.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Framing {
    /// The whole take is shown, between bars.
    Fit,
    /// The whole take is shown, over a blurred copy of itself.
    Blur,
    /// The take is cropped to its middle.
    Fill,
    /// The take is cropped, and the crop follows its subject.
    Follow,
    /// The take is cropped at this position, from 0 at the left or top to 1 at the right or bottom.
    At(f64),
}

impl Framing {
    /// The usual framing for a take in a film of the project's own shape. It is `None` where filling the frame would
    /// lose a third of the picture or more, which is for a person to decide.
    pub fn usual(take: Size, film: Size) -> Option<Self> {
        let sides = [(take.width, film.height), (take.height, film.width)].map(|(a, b)| u64::from(a) * u64::from(b));
        (3 * sides[0].min(sides[1]) > 2 * sides[0].max(sides[1])).then_some(Self::Fill)
    }
}

/// A person's file, as it is stored in the project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Asset {
    pub media: MediaId,
    pub name: String,
    /// The file's length, where it is a sound.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seconds: f64,
}

/// How large a clip is, where it stands and how much of it shows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Placing {
    /// The size, as a multiple of the one that the framing gives.
    pub scale: f64,
    /// Where the middle of the framed picture lies, in fractions of the film's picture.
    pub position: [f32; 2],
    /// Whether left and right change places.
    pub flip: bool,
    pub opacity: f64,
}

impl Default for Placing {
    fn default() -> Self {
        Self { scale: 1.0, position: [0.5; 2], flip: false, opacity: 1.0 }
    }
}

/// Another shot's picture over the cut. It is silent, so the sound under it goes on.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cover {
    pub clip: ItemEdit,
    pub fade_in: u32,
    pub fade_out: u32,
}

/// What a person has decided of one item, which is a shot, a card or, with neither, a gap. A shot's first item has the shot's id.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ItemEdit {
    pub id: String,
    #[serde(skip_serializing_if = "is_default")]
    pub shot: Option<ShotId>,
    #[serde(skip_serializing_if = "is_default")]
    pub card: Option<Title>,
    /// Whether this item is a later part of the preceding item that shows the same shot.
    #[serde(skip_serializing_if = "is_default")]
    pub is_split_off: bool,
    /// Frames of the take that are left out, after its own trim.
    #[serde(skip_serializing_if = "is_default")]
    pub skip: u32,
    /// The share of one more frame that is left out, where a split fell within a frame of the take.
    #[serde(skip_serializing_if = "is_default")]
    pub phase: f64,
    /// The item's length before the hold. With `None`, the item shows the rest of the shot.
    #[serde(skip_serializing_if = "is_default")]
    pub frames: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub speed: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub hold: u32,
    /// How many frames into the item the hold starts. With `None`, the hold is at the item's end.
    #[serde(skip_serializing_if = "is_default")]
    pub hold_at: Option<u32>,
    /// How many frames before `hold_at` the frozen frame lies, where a trim has taken the item's start past that frame.
    #[serde(skip_serializing_if = "is_default")]
    pub hold_passed: u32,
    /// The trimmed start that `hold_at` counts from in each take, as in [`Anchor::take_starts`].
    #[serde(skip_serializing_if = "is_default")]
    pub hold_take_starts: BTreeMap<MediaId, u32>,
    /// An origin that takes the place of the one known for the item's take.
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Option<Origin>,
    /// The transition into this item.
    #[serde(skip_serializing_if = "is_default")]
    pub transition: Transition,
    #[serde(skip_serializing_if = "is_default")]
    pub transition_frames: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub framing: Option<Framing>,
    #[serde(skip_serializing_if = "is_default")]
    pub gain_db: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub mute: bool,
    /// The sound tracks to play, in place of the take's usual choice.
    #[serde(skip_serializing_if = "is_default")]
    pub tracks: Option<shotlock_model::sound::TrackChoice>,
    /// A line that takes the place of the shot's spoken line.
    #[serde(skip_serializing_if = "is_default")]
    pub line: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub recording: Option<Asset>,
    /// The line as it read when it was recorded, with the values that its facts then had.
    #[serde(skip_serializing_if = "is_default")]
    pub recorded_line: Option<String>,
    /// Whether the item grows to fit its spoken line.
    #[serde(skip_serializing_if = "is_default")]
    pub stretch: bool,
    /// The item that came next when this item's shot left the list. What is left of this item's sounds plays there.
    #[serde(skip_serializing_if = "is_default")]
    pub followed_by: Option<String>,
    /// Factors of the speed. These keys and those of `crop` count from the take's own trim, as `skip` does.
    #[serde(skip_serializing_if = "is_default")]
    pub ramp: Envelope,
    #[serde(skip_serializing_if = "is_default")]
    pub reverse: bool,
    /// Places of the crop, as in [`Framing::At`]. They take the place of the framing.
    #[serde(skip_serializing_if = "is_default")]
    pub crop: Envelope,
    #[serde(skip_serializing_if = "is_default")]
    pub placing: Placing,
    #[serde(skip_serializing_if = "is_default")]
    pub grade: Grade,
    /// Grades that were matched to one take each. Such a grade would be wrong for a new pick, which gets `grade`.
    #[serde(skip_serializing_if = "is_default")]
    pub matched: BTreeMap<MediaId, Grade>,
    #[serde(skip_serializing_if = "is_default")]
    pub lut: Option<Asset>,
    /// By how many frames the sound starts before the picture, and ends after it.
    #[serde(skip_serializing_if = "is_default")]
    pub sound_lead: i32,
    #[serde(skip_serializing_if = "is_default")]
    pub sound_lag: i32,
}

/// A title, a caption, a sound, an annotation, a cover or a marker.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Overlay {
    pub id: String,
    #[serde(default)]
    pub at: Anchor,
    /// With `None`, the overlay lasts as long as its item, its file or the film.
    pub frames: Option<u32>,
    pub what: Attachment,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Attachment {
    Title(Title),
    Caption(String),
    Sound(Sound),
    Annotation(Annotation),
    Cover(Box<Cover>),
    Marker(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sound {
    pub file: Option<Asset>,
    pub is_music: bool,
    pub skip: u32,
    pub gain_db: f64,
    pub fade_in: u32,
    pub fade_out: u32,
    pub duck_db: f64,
    /// Changes of the gain in dB, at frames of the file.
    #[serde(skip_serializing_if = "is_default")]
    pub levels: Envelope,
    /// Whether music is shortened on its beats, so that its own ending is heard.
    #[serde(skip_serializing_if = "is_default")]
    pub fit: bool,
    /// The frame of the file that is to be heard at `hit_at`.
    #[serde(skip_serializing_if = "is_default")]
    pub hit: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub hit_at: Option<Anchor>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Edit {
    pub name: String,
    /// The cut's shape, such as 9x16. With `None`, the cut has the project's shape.
    pub aspect: Option<Size>,
    /// Whether shots that are added to the list stay out of this cut.
    pub is_closed: bool,
    /// Whether the cut no longer follows the list's order.
    pub has_own_order: bool,
    pub left_out: Vec<ShotId>,
    pub style: TitleStyle,
    pub font: Option<Font>,
    pub captions: CaptionMode,
    /// Whether captions are burned in at the top of the safe area, because they would hide the subject at the bottom.
    pub captions_high: bool,
    /// The spoken lines get no captions, as when a file's are used.
    pub lines_uncaptioned: bool,
    /// The narrator's voice. Without one, only recordings and the cast who have a voice are heard.
    pub voice: Option<String>,
    pub mute_takes: bool,
    pub fade_out: u32,
    /// How far the shots are graded toward the look, from 0 to 1.
    pub colour_match: f64,
    pub lut: Option<Asset>,
    /// The shape of story that the `story` check holds the cut to.
    pub story: Story,
    /// Footage is marked on screen with its origin and speed.
    pub is_tagged: bool,
    /// Logos, lower thirds and names stay out of the picture and the manifest.
    pub is_anonymous: bool,
    /// Whether changes to the main cut are made here too.
    #[serde(skip_serializing_if = "is_default")]
    pub follows_main: bool,
    pub items: Vec<ItemEdit>,
    pub pinned: Vec<Overlay>,
}

impl Sound {
    /// The settings that a new sound starts with.
    pub(super) fn usual(is_music: bool, rate: Rate) -> Self {
        let music = Self { is_music, gain_db: -6.0, duck_db: 10.0, fade_out: rate.frames(1.5), ..Self::default() };
        if is_music { music } else { Self::default() }
    }
}

impl Overlay {
    pub fn is_music(&self) -> bool {
        matches!(self.what, Attachment::Sound(Sound { is_music: true, .. }))
    }
}

impl ItemEdit {
    pub fn of(shot: &ShotId) -> Self {
        Self { id: shot.to_string(), shot: Some(shot.clone()), ..Self::default() }
    }

    pub fn speed(&self) -> f64 {
        self.speed.unwrap_or(1.0)
    }

    pub fn pace(&self) -> Pace<'_> {
        Pace { speed: self.speed(), ramp: &self.ramp }
    }

    /// The grade where the item shows this file.
    pub fn grade_of(&self, media: Option<&MediaId>) -> Grade {
        media.and_then(|media| self.matched.get(media)).copied().unwrap_or(self.grade)
    }

    pub(super) fn is_end_card(&self) -> bool {
        self.card.as_ref().is_some_and(|card| card.kind == TitleKind::EndCard)
    }

    pub(super) fn is_silent(&self) -> bool {
        self.line.as_deref() == Some("-") && self.recording.is_none()
    }

    pub(super) fn own_shot(&self) -> Option<&ShotId> {
        self.shot.as_ref().filter(|shot| shot.as_str() == self.id)
    }
}

impl Edit {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The items, and then the covers.
    pub fn clips(&self) -> impl Iterator<Item = &ItemEdit> + Clone {
        let covers = self
            .pinned
            .iter()
            .filter_map(|it| if let Attachment::Cover(cover) = &it.what { Some(&cover.clip) } else { None });
        self.items.iter().chain(covers)
    }

    pub(super) fn clips_mut(&mut self) -> impl Iterator<Item = &mut ItemEdit> {
        let covers = self
            .pinned
            .iter_mut()
            .filter_map(|it| if let Attachment::Cover(cover) = &mut it.what { Some(&mut cover.clip) } else { None });
        self.items.iter_mut().chain(covers)
    }

    /// The sounds that a person has added.
    pub fn sounds(&self) -> impl Iterator<Item = &Sound> {
        self.pinned.iter().filter_map(|it| if let Attachment::Sound(sound) = &it.what { Some(sound) } else { None })
    }

    /// The edit with an entry for each shot that has joined the list. Entries of removed shots stay, for an undo to
    /// find.
    #[must_use]
    pub fn following(mut self, shots: &[Shot]) -> Self {
        let places: HashMap<_, _> = shots.iter().enumerate().map(|(place, shot)| (&shot.id, place)).collect();
        self.mark_parts();
        let mut groups = self.take_groups();
        let known: HashSet<_> = groups.iter().flat_map(|group| &group.shot).chain(&self.left_out).cloned().collect();
        if !self.has_own_order {
            sort_groups(&mut groups, |group| places.get(group.shot.as_ref()?).copied());
        }

        let is_past_the_opening = |group: &Group| group.items[0].shot.is_some() || group.items[0].is_end_card();
        let mut next = groups.iter().position(is_past_the_opening).unwrap_or(groups.len());
        for shot in shots.iter().filter(|_| !self.is_closed) {
            if !known.contains(&shot.id) {
                groups.insert(next, Group { shot: Some(shot.id.clone()), items: vec![ItemEdit::of(&shot.id)] });
                next += 1;
            } else {
                // The wanted group is nearly always the next one, so searching from there keeps a long list quick.
                let mut around = (next..groups.len()).chain(0..next);
                next = around.find(|&at| groups[at].shot.as_ref() == Some(&shot.id)).map_or(next, |at| at + 1);
            }
        }
        self.items = groups.into_iter().flat_map(|group| group.items).collect();
        self
    }

    /// Every file of a person's that the cut uses, with the id of the part that uses it.
    pub fn assets(&self) -> Vec<(&str, &Asset)> {
        fn of_font(font: Option<&Font>) -> Option<&Asset> {
            if let Some(Font::File(file)) = font { Some(file) } else { None }
        }
        fn of_title(title_text: &Title) -> Vec<&Asset> {
            title_text.image.iter().chain(of_font(title_text.font.as_ref())).collect()
        }
        let mut assets: Vec<_> =
            self.lut.iter().chain(of_font(self.font.as_ref())).map(|it| (&*self.name, it)).collect();
        for entry in self.clips() {
            assets.extend(
                entry
                    .card
                    .iter()
                    .flat_map(of_title)
                    .chain(&entry.recording)
                    .chain(&entry.lut)
                    .map(|it| (&*entry.id, it)),
            );
        }
        for pinned in &self.pinned {
            let own = match &pinned.what {
                Attachment::Title(title_text) => of_title(title_text),
                Attachment::Sound(sound) => sound.file.iter().collect(),
                Attachment::Caption(_) | Attachment::Cover(_) | Attachment::Marker(_) => Vec::new(),
                Attachment::Annotation(annotation) => annotation.data.iter().collect(),
            };
            assets.extend(own.into_iter().map(|it| (&*pinned.id, it)));
        }
        assets
    }

    /// Converts the edit's frame counts when the project's rate changes.
    pub fn retime(&mut self, from: Rate, to: Rate) {
        let rescaled = |skip: f64| f64::from(to.frames(from.seconds(skip as u32))) + skip.fract();
        let moved = |frames: u32| to.frames(from.seconds(frames));
        for clip in self.clips_mut() {
            clip.ramp.retime(moved);
            clip.crop.retime(moved);
            for frames in [&mut clip.sound_lead, &mut clip.sound_lag] {
                *frames = frames.signum() * moved(frames.unsigned_abs()) as i32;
            }
        }
        let (mut times, mut lengths) = (vec![&mut self.fade_out], Vec::new());
        for item in &mut self.items {
            times.extend(
                [&mut item.skip, &mut item.hold, &mut item.hold_passed]
                    .into_iter()
                    .chain(item.hold_take_starts.values_mut())
                    .chain(&mut item.transition_frames)
                    .chain(&mut item.hold_at),
            );
            lengths.extend(&mut item.frames);
        }
        for pinned in &mut self.pinned {
            times.push(&mut pinned.at.offset);
            times.extend(pinned.at.take_starts.values_mut());
            if let Some(timing) = &mut pinned.at.timing {
                timing.skip = rescaled(timing.skip);
                timing.ramp.retime(moved);
                times.extend([&mut timing.hold_from, &mut timing.hold, &mut timing.frames]);
                times.extend(&mut timing.reversed_over);
            }
            lengths.extend(&mut pinned.frames);
            match &mut pinned.what {
                Attachment::Sound(sound) => {
                    sound.levels.retime(moved);
                    times.extend([&mut sound.skip, &mut sound.fade_in, &mut sound.fade_out]);
                    times.extend(sound.hit.iter_mut().chain(sound.hit_at.as_mut().map(|at| &mut at.offset)));
                }
                Attachment::Cover(cover) => {
                    times.extend([&mut cover.clip.skip, &mut cover.fade_in, &mut cover.fade_out])
                }
                Attachment::Annotation(annotation) => times.push(&mut annotation.drawn_on),
                _ => {}
            }
        }
        times.into_iter().for_each(|frames| *frames = moved(*frames));
        lengths.into_iter().for_each(|frames| *frames = moved(*frames).max(1));
    }
}
