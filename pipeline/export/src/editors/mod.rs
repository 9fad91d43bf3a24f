//! A cut for another editor: a timeline in its format, and a folder of media that lines up with it frame for frame.
//!
//! An earlier timeline may link to any of the media, so none is ever replaced or removed. One that has changed is
//! written as the next version of its name.

mod edl;
mod fcpxml;
mod media;
mod names;
mod otio;
mod picture;
mod premiere;
mod sound;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use shotlock_model::{
    Error, Result,
    error::AtPath,
    id::TakeId,
    media::Size,
    note::Note,
    preset::{Document, EditorMedia, Encoder, Preset},
    time::Rate,
};
use shotlock_support::{PartialFile, Progress};
use shotlock_timeline::cut::{Cut, captions, timecode};

pub use self::names::{CAPTIONS_FILE, media_names};
use crate::{Outputs, Render};

const HANDLE_SECONDS: f64 = 1.0;

/// What the four formats are written from. Times are frames at its rate.
pub struct Timeline {
    name: String,
    size: Size,
    rate: Rate,
    frames: u32,
    /// The first track holds the items.
    video: Vec<Track>,
    audio: Vec<Track>,
    /// Each bus as one file that lasts the whole film, for the format that has too few tracks for `audio`.
    stems: Vec<Event>,
    markers: Vec<(u32, String)>,
    /// What an editor will not find in the timeline.
    pub warnings: Vec<String>,
}

struct Track {
    name: String,
    events: Vec<Event>,
}

/// A file that the timeline links to.
struct Media {
    name: String,
    path: PathBuf,
    /// It is `None` for a sound.
    size: Option<Size>,
    is_still: bool,
    /// The file's own rate, at which `frames` and `first_frame` count.
    rate: Rate,
    frames: u32,
    /// The timecode of the file's start, and whether it drops frame numbers.
    first_frame: u32,
    drops: bool,
    reel: Option<String>,
}

#[derive(Clone)]
struct Event {
    media: Arc<Media>,
    start: u32,
    frames: u32,
    /// The frame of the file at which the event starts, counted at the timeline's rate.
    first: f64,
    /// The speed is 0 in a freeze, and negative going backward.
    speed: f64,
    /// The length of the dissolve from the event before, which starts at the cut.
    dissolve: u32,
    /// The markers are placed at frames of the event.
    markers: Vec<(u32, String)>,
    /// See [`crate::Framer::placement`]. It is `None` where the file fills the picture.
    placement: Option<[f64; 4]>,
    /// The LUTs in the folder that give the clip its colour, in order.
    luts: Vec<String>,
}

impl Media {
    fn url(&self) -> String {
        url::Url::from_file_path(&self.path).map(Into::into).unwrap_or_default()
    }

    /// The timecode of the file's start and the file's length, both as frames at another rate.
    fn range_at(&self, rate: Rate) -> [f64; 2] {
        [self.first_frame, self.frames].map(|frames| f64::from(frames) * (rate.fps() / self.rate.fps()))
    }

    fn timecode(&self) -> String {
        timecode::written(self.first_frame, self.rate, self.drops)
    }
}

impl Event {
    fn whole(media: Arc<Media>, start: u32, frames: u32) -> Self {
        Self {
            media,
            start,
            frames,
            first: 0.0,
            speed: 1.0,
            dissolve: 0,
            markers: Vec::new(),
            placement: None,
            luts: Vec::new(),
        }
    }

    fn end(&self) -> u32 {
        self.start + self.frames
    }

    /// The frame of the file that is shown this many frames into the event.
    fn position(&self, offset: u32) -> f64 {
        self.first + f64::from(offset) * self.speed
    }

    fn comment(&self) -> Option<String> {
        (!self.luts.is_empty()).then(|| format!("LUT: {}", self.luts.join(", then ")))
    }
}

/// Tracks for events that may overlap.
fn tracks_of(name: &str, events: Vec<Event>) -> impl Iterator<Item = Track> {
    let tracks = shotlock_timeline::cut::tracks::stacked(events, |event| [event.start, event.end()]);
    tracks.into_iter().zip(1..).map(move |(events, nth)| Track { name: format!("{name} {nth}"), events })
}

/// XML cannot hold control characters at all.
fn xml(text: &str) -> String {
    quick_xml::escape::escape(one_line(text)).into()
}

fn one_line(text: &str) -> String {
    text.chars().map(|c| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c }).collect()
}

/// What is known of the cut's clips beyond the cut.
pub struct Handover<'a> {
    pub title: &'a str,
    pub media: EditorMedia,
    /// The sentence of each clip, by the clip's id.
    pub sentences: HashMap<String, String>,
    /// The name of the file that each imported take came from.
    pub file_names: HashMap<TakeId, String>,
    pub with_recipes: bool,
    /// These notes become markers.
    pub notes: &'a [Note],
}

/// A hand-over while its media are written.
struct Delivery<'a> {
    render: Render<'a>,
    handover: &'a Handover<'a>,
    /// This path is absolute.
    folder: &'a Path,
    outputs: &'a Outputs,
    progress: &'a Progress,
}

impl Render<'_> {
    /// Writes the media into `folder`, whose path must be absolute.
    pub fn hand_over(
        &self,
        handover: &Handover,
        preset: &Preset,
        folder: &Path,
        outputs: &Outputs,
        progress: &Progress,
    ) -> Result<Timeline> {
        self.check_tone_mapping()?;
        PartialFile::sweep(folder);
        let Cut { size, rate, .. } = *self.cut;
        let delivery = Delivery { render: *self, handover, folder, outputs, progress: &progress.part(0, 5, 10) };
        let (video, warnings) = delivery.picture()?;
        let (audio, stems) = Delivery { progress: &progress.part(5, 1, 10), ..delivery }.sound()?;
        if names::has_captions(self.cut) {
            outputs.write(&folder.join(CAPTIONS_FILE), captions::write(&self.cut.captions, rate, false).as_bytes())?;
        }
        let reference = PartialFile::beside(&folder.join(names::reference(handover.media)))?;
        let encoder =
            if handover.media == EditorMedia::Rendered { Encoder::Prores } else { Encoder::h264(18, "veryfast") };
        self.write(preset, &encoder, None, reference.path(), &progress.part(6, 4, 10))?;
        outputs.finish_as_version(reference)?;
        let markers = self.cut.markers.iter().map(|it| (it.start, it.what.clone())).collect();
        Ok(Timeline {
            name: handover.title.into(),
            size,
            rate,
            frames: self.cut.frames(),
            video,
            audio,
            stems,
            markers,
            warnings,
        })
    }
}

impl Timeline {
    pub fn write(&self, format: Document, output: &Path, outputs: &Outputs) -> Result<()> {
        let text = match format {
            Document::Otio => otio::write(self),
            Document::Edl => edl::write(self),
            Document::Premiere => premiere::write(self),
            Document::Fcpxml => fcpxml::write(self),
            other => return Err(Error::bad_input(format!("{other} is not an editor's format."))),
        };
        let file = outputs.begin(output)?;
        std::fs::write(file.path(), text).at(output)?;
        outputs.finish(file)
    }

    /// What this format leaves out, beyond what all four do.
    pub fn lost_in(&self, format: Document) -> Option<String> {
        let is_placed = self.video.iter().flat_map(|track| &track.events).any(|event| event.placement.is_some());
        match format {
            Document::Edl if self.video.len() > 1 || is_placed => {
                Some("An EDL has one track and no framing. Titles, covers and rendered effects are in its folder, and in the reference movie.".into())
            }
            Document::Otio if is_placed => Some(
                "OpenTimelineIO has no framing, so each take comes whole. Frame it by the reference movie, or use --media rendered.".into(),
            ),
            _ => None,
        }
    }
}
