//! All that shapes one item's picture, and nothing else. Its hash names the item's rendered segment.

use serde::{Deserialize, Serialize};
use shotlock_model::{
    grade::Grade,
    id::MediaId,
    look::Swatch,
    media::{MediaInfo, Size, Still},
    time::Rate,
};

use super::{Annotation, Cut, Envelope, Finder, Item, Placed, TimeMap, edit::*, title::*};

/// How titles look. The colours come from the references.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lettering {
    pub style: TitleStyle,
    pub font: Option<Font>,
    pub accent: [u8; 3],
    pub backdrop: [u8; 3],
    pub captions_high: bool,
}

impl Lettering {
    pub fn of(edit: &Edit, palette: &[Swatch]) -> Self {
        let brightest = |rgb: [u8; 3]| f32::from(rgb.into_iter().max().unwrap_or(0)).max(1.0);
        let glow = |rgb: [u8; 3]| (brightest(rgb) - f32::from(rgb.into_iter().min().unwrap_or(0))) * brightest(rgb);
        let colours = || palette.iter().map(|swatch| swatch.rgb);
        let scaled = |rgb: [u8; 3], floor: f32, top: f32| {
            rgb.map(|level| (floor + f32::from(level) / brightest(rgb) * (top - floor)) as u8)
        };
        let accent = colours()
            .max_by(|a, b| glow(*a).total_cmp(&glow(*b)))
            .map_or([104, 182, 255], |rgb| scaled(rgb, 70.0, 255.0));
        let darkest = colours().min_by(|a, b| brightest(*a).total_cmp(&brightest(*b)));
        Self {
            style: edit.style,
            font: edit.font.clone(),
            captions_high: edit.captions_high,
            accent,
            backdrop: darkest.map_or([17, 21, 28], |rgb| scaled(rgb, 2.0, 38.0)),
        }
    }
}

/// What is done to the colour of a take, in this order.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Finish {
    pub colour_match: f64,
    pub references: Vec<MediaId>,
    pub grade: Grade,
    /// The clip's own LUT comes before the cut's.
    pub luts: Vec<Asset>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Footage {
    pub media: MediaId,
    pub info: MediaInfo,
    pub time: TimeMap,
    pub framing: Framing,
    pub crop: Envelope,
    pub placing: Placing,
    pub plate: Option<Still>,
    pub finder: Finder,
}

impl Footage {
    /// The footage of a clip whose crop follows no model's subject.
    pub(super) fn of(item: &Item) -> Option<Self> {
        let source = item.source.clone()?;
        Some(Self {
            media: source.media,
            info: source.info,
            time: item.time_map(),
            framing: item.framing,
            crop: item.crop.clone(),
            placing: item.placing,
            plate: source.plate.filter(|_| item.framing == Framing::Follow),
            finder: Finder::default(),
        })
    }

    /// The take's frame for a frame of the item, which may lie before or after it. It is counted at the cut's rate.
    pub fn frame_at(&self, at: i64, rate: Rate) -> u32 {
        self.frame_counted_at(rate, at, rate)
    }

    /// As [`Self::frame_at`], but the take's frames are counted at `counted`.
    pub fn frame_counted_at(&self, counted: Rate, at: i64, rate: Rate) -> u32 {
        let frame = self.time.position_at(at) * (counted.fps() / rate.fps()) + 1e-6;
        (frame as u32).min(self.info.frames_at(counted).map_or(0, |frames| frames - 1))
    }

    /// The rate at which the take is read. At another speed it is the take's own, so that none of its frames is lost.
    pub fn read_rate(&self, rate: Rate) -> Rate {
        if self.time.speed == 1.0 && self.time.ramp.is_empty() { rate } else { self.info.rate }
    }
}

/// What lies under the titles.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum Backing {
    Black,
    Card([u8; 3]),
    Take(Box<Footage>, Finish),
    /// One frame of a take, blurred and dimmed behind a card.
    Blurred(Box<Footage>, Finish),
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CoverLayer {
    /// When the cover is shown, in frames of the item. The range may start before the item and end after it.
    pub frames: std::ops::Range<i64>,
    pub backing: Backing,
    pub fades: [u32; 2],
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TextLayer {
    /// The id is used in error messages.
    #[serde(skip)]
    pub id: String,
    /// When the text is shown, in frames of the item. The range may start before the item and end after it.
    pub frames: std::ops::Range<i64>,
    /// The title, or `None` for a caption.
    pub title: Option<Title>,
    pub caption: String,
    pub is_on_card: bool,
    /// Whether the text fades in, and whether it fades out. A title that opens or closes the film is there on the
    /// film's first or last frame.
    pub fades: [bool; 2],
    pub lettering: Lettering,
    pub safe_margins: [f32; 4],
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Scene {
    pub size: Size,
    pub rate: Rate,
    pub length: u32,
    /// The frames of the item to render. Handles lie outside its length.
    pub frames: std::ops::Range<i64>,
    pub backing: Backing,
    /// The item before, its length, and that of the dissolve from it.
    pub outgoing: Option<(Backing, u32, u32)>,
    pub fades: [u32; 2],
    /// See [`Item::edges`].
    pub edges: [Transition; 2],
    pub covers: Vec<CoverLayer>,
    pub overlays: Vec<TextLayer>,
    pub annotations: Option<Annotations>,
}

/// The annotations on an item. They are drawn over the whole run of its take, of which a split item is one part.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Annotations {
    /// The annotations, with their times counted from the run's start.
    pub placed: Vec<Placed<Annotation>>,
    /// The take as the run plays it.
    pub take: Footage,
    /// The run's length.
    pub length: u32,
    /// Where the item starts in the run.
    pub offset: u32,
    pub accent: [u8; 3],
    pub safe_margins: [f32; 4],
}

impl Scene {
    /// Whether nothing is laid over the scene's backing or mixed with it.
    pub fn is_bare(&self) -> bool {
        self.outgoing.is_none()
            && self.fades == [0; 2]
            && self.overlays.is_empty()
            && self.annotations.is_none()
            && self.covers.is_empty()
    }

    /// The take, where all that is done to it is a trim and a change of size or rate.
    pub fn plain_take(&self) -> Option<&Footage> {
        let Backing::Take(take, finish) = &self.backing else { return None };
        let is_bare = self.is_bare() && *finish == Finish::default();
        let last = take.time.position_at(self.frames.end - 1).floor() as i64;
        let runs_through = take.time.speed == 1.0
            && take.time.is_steady()
            && take.placing == Placing::default()
            && take.time.held_from.is_none()
            && i64::from(take.frame_at(self.frames.end - 1, self.rate)) == last;
        (is_bare && runs_through && !take.info.still && take.info.size.has_shape_of(self.size)).then_some(take)
    }
}

impl Item {
    /// An item that holds this one's last picture.
    fn frozen_at_its_end(&self) -> Self {
        let map = self.time_map();
        let last = map.position_at(i64::from(self.frames) - 1) - f64::from(map.origin);
        let skip = last.max(0.0) as u32;
        let source = self.source.clone().map(|it| super::Source { first_frame: map.origin + skip, ..it });
        Self { source, skip, phase: 0.0, frames: 2, hold: 1, hold_at: None, reverse: false, ..self.clone() }
    }
}

impl Cut {
    pub fn footage(&self, clip: &Item) -> Option<Footage> {
        let finder = if clip.framing == Framing::Follow { self.finder } else { Finder::default() };
        Some(Footage { finder, ..Footage::of(clip)? })
    }

    /// A data shot has only the colour that was given to it alone.
    pub fn finish_of(&self, clip: &Item) -> Finish {
        let mut finish = if clip.is_drawn() { Finish::default() } else { self.finish.clone() };
        finish.luts.splice(..0, clip.lut.clone());
        if !clip.grade.changes_nothing() {
            finish.grade = clip.grade;
        }
        finish
    }

    pub fn backing(&self, clip: &Item) -> Backing {
        if let Some(footage) = self.footage(clip) {
            return Backing::Take(footage.into(), self.finish_of(clip));
        }
        let last_picture = || {
            let before = self.items[..self.index_at(clip.start)].iter().rfind(|item| item.source.is_some())?;
            Some(Backing::Blurred(self.footage(&before.frozen_at_its_end())?.into(), self.finish_of(before)))
        };
        match clip.backdrop {
            Backdrop::Black => Backing::Black,
            Backdrop::Colour => Backing::Card(self.lettering.backdrop),
            Backdrop::Picture => last_picture().unwrap_or(Backing::Card(self.lettering.backdrop)),
        }
    }

    fn covers_on(&self, item: &Item) -> Vec<CoverLayer> {
        let is_seen = |cover: &&Item| cover.start < item.end() && cover.end() > item.start;
        let from = i64::from(item.start);
        let layer = |cover: &Item| CoverLayer {
            frames: i64::from(cover.start) - from..i64::from(cover.end()) - from,
            backing: self.backing(cover),
            fades: [cover.fade_in, cover.fade_out],
        };
        self.covers.iter().filter(is_seen).map(layer).collect()
    }

    /// A scene of one clip by itself, with no transition and nothing over it.
    pub fn scene_alone(&self, clip: &Item) -> Scene {
        Scene {
            size: self.size,
            rate: self.rate,
            length: clip.frames,
            frames: 0..clip.frames.into(),
            backing: self.backing(clip),
            outgoing: None,
            fades: [0; 2],
            edges: [Transition::Fade; 2],
            covers: Vec::new(),
            overlays: Vec::new(),
            annotations: None,
        }
    }

    /// Makes a text layer whose frames are counted from the film's frame `from`.
    fn overlay<T>(&self, placed: &Placed<T>, from: u32) -> TextLayer {
        TextLayer {
            id: placed.id.clone(),
            frames: i64::from(placed.start) - i64::from(from)..i64::from(placed.end()) - i64::from(from),
            title: None,
            caption: String::new(),
            is_on_card: self.items[self.index_at(placed.start + placed.frames / 2)].shot.is_none(),
            fades: [placed.start > 0, placed.end() < self.frames()],
            lettering: self.lettering.clone(),
            safe_margins: self.safe_margins,
        }
    }

    /// The titles, and the captions where they are burned in, that are seen during these frames.
    pub fn overlays(&self, frames: std::ops::Range<u32>) -> Vec<TextLayer> {
        let is_seen = |start: u32, end: u32| start < frames.end && end > frames.start;
        let titles = self.titles.iter().filter(|it| is_seen(it.start, it.end()));
        let titles = titles.map(|it| TextLayer { title: Some(it.what.clone()), ..self.overlay(it, frames.start) });
        let tag = |it: &Placed<String>| TextLayer {
            title: Some(Title { kind: TitleKind::Tag, text: it.what.clone(), ..Title::default() }),
            fades: [false; 2],
            ..self.overlay(it, frames.start)
        };
        let titles = titles.chain(self.tags.iter().filter(|it| is_seen(it.start, it.end())).map(tag));
        let captions =
            self.captions.iter().filter(|it| self.caption_mode == CaptionMode::Burned && is_seen(it.start, it.end()));
        let captions = super::captions::stacked(captions).into_iter().filter(|it| is_seen(it.start, it.end()));
        titles
            .chain(captions.map(|it| TextLayer { caption: it.what.clone(), ..self.overlay(&it, frames.start) }))
            .collect()
    }

    fn annotations_on(&self, index: usize) -> Option<Annotations> {
        let item = &self.items[index];
        let is_seen = |it: &&Placed<Annotation>| it.start < item.start + item.frames && it.end() > item.start;
        let seen: Vec<_> = self.annotations.iter().filter(is_seen).collect();
        if seen.is_empty() {
            return None;
        }
        let run = Item::joined(&self.items[self.run_around(index)]);
        let in_run = |it: &Placed<Annotation>| Some(Placed { start: it.start.checked_sub(run.start)?, ..it.clone() });
        Some(Annotations {
            placed: seen.into_iter().filter_map(in_run).collect(),
            take: Footage::of(&run)?,
            length: run.frames,
            offset: item.start - run.start,
            accent: self.lettering.accent,
            safe_margins: self.safe_margins,
        })
    }

    pub fn scene(&self, index: usize) -> Scene {
        let (item, before) = (&self.items[index], index.checked_sub(1).map(|before| &self.items[before]));
        Scene {
            annotations: self.annotations_on(index),
            outgoing: before
                .filter(|_| item.dissolve > 0)
                .map(|before| (self.backing(before), before.frames, item.dissolve)),
            fades: [item.fade_in, item.fade_out],
            edges: item.edges,
            covers: self.covers_on(item),
            overlays: self.overlays(item.start..item.end()),
            ..self.scene_alone(item)
        }
    }
}
