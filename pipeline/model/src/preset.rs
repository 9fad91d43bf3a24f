//! A platform preset: how a film is encoded, and the limits that QC holds it to.

use serde::{Deserialize, Serialize};
use shotlock_macros::named;

use crate::{media::Size, time::Rate};

pub const DEFAULT_PRESET: &str = "master";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    /// The file's name, without `.toml`.
    #[serde(default)]
    pub name: String,
    pub title: String,
    /// Where the preset's figures come from, and when they were read.
    #[serde(default)]
    pub source: String,
    /// The size of the exported film. With `None`, the project's size is used.
    pub size: Option<Size>,
    /// A larger film is shrunk to fit this.
    pub max_size: Option<Size>,
    /// The rates that the platform takes. An empty list allows any rate.
    #[serde(default)]
    pub rates: Vec<Rate>,
    /// This is `None` where films can be checked against the preset, but not exported with it.
    pub encoder: Option<Encoder>,
    /// The most kbit/s that the platform takes for sound.
    pub sound_kbps: Option<u32>,
    /// The platform asks for an MP4 file with no edit list.
    #[serde(default)]
    pub no_edit_list: bool,
    /// The document that the preset writes in place of a film.
    pub document: Option<Document>,
    #[serde(default)]
    pub limits: crate::limits::Limits,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "codec", rename_all = "lowercase", deny_unknown_fields)]
pub enum Encoder {
    /// x264, with its `crf` and the name of its speed preset.
    H264 {
        crf: u8,
        speed: String,
        /// The highest bit rate, in kbit/s. A preset's cap on the file's size lowers it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        max_rate: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        keyframe_ms: Option<u32>,
    },
    /// ProRes 422 HQ, with PCM sound.
    Prores,
    Gif,
    /// rav1e, with its quantizer (0 to 255) and speed (0 to 10).
    Av1 {
        quantizer: u8,
        speed: u8,
    },
}

impl Encoder {
    pub fn h264(crf: u8, speed: &str) -> Self {
        Self::H264 { crf, speed: speed.into(), max_rate: None, keyframe_ms: None }
    }
}

#[named("a kind of document")]
pub enum Document {
    Otio,
    Edl,
    Premiere,
    Fcpxml,
    Srt,
    Vtt,
    Storyboard,
    Moodboard,
    Web,
    Godot,
    Dataset,
    /// The story as a script for inkle's Ink.
    Ink,
    /// A page that holds the film, on which a client leaves notes.
    Review,
}

/// What an editor's timeline links to.
#[named("a kind of media for an editor")]
#[derive(Default)]
pub enum EditorMedia {
    /// The takes' own files.
    #[default]
    Originals,
    /// ProRes at the cut's size and rate, with speed, framing and grade rendered in.
    Rendered,
}

impl Preset {
    pub fn writes_a_folder(&self) -> bool {
        self.encoder.is_none() && matches!(self.document, Some(Document::Web | Document::Godot | Document::Dataset))
    }

    pub fn is_for_an_editor(&self) -> bool {
        self.encoder.is_none()
            && matches!(self.document, Some(Document::Otio | Document::Edl | Document::Premiere | Document::Fcpxml))
    }

    /// Whether a draft has the word DRAFT on its picture.
    pub fn marks_a_draft(&self) -> bool {
        self.encoder.is_some() || self.writes_a_folder() || self.document == Some(Document::Review)
    }

    /// The extensions that the exported file may have, with the usual one first. The list is empty where the preset
    /// only holds limits or writes a folder.
    pub fn extensions(&self) -> &'static [&'static str] {
        match (&self.encoder, self.document) {
            (Some(Encoder::Prores), _) => &["mov"],
            (Some(Encoder::Gif), _) => &["gif"],
            (Some(_), _) => &["mp4", "m4v"],
            (_, Some(Document::Otio)) => &["otio"],
            (_, Some(Document::Edl)) => &["edl"],
            (_, Some(Document::Premiere)) => &["xml"],
            (_, Some(Document::Fcpxml)) => &["fcpxml", "xml"],
            (_, Some(Document::Review)) => &["html", "htm"],
            (_, Some(Document::Ink)) => &["ink"],
            (_, Some(Document::Srt)) => &["srt"],
            (_, Some(Document::Vtt)) => &["vtt"],
            (_, Some(Document::Storyboard)) => &["pdf"],
            (_, Some(Document::Moodboard)) => &["png", "jpg", "jpeg"],
            (None, None | Some(Document::Web | Document::Godot | Document::Dataset)) => &[],
        }
    }

    /// The film's `own` rate where the platform takes it, and otherwise the nearest rate that the platform takes.
    pub fn rate_for(&self, own: Rate) -> Rate {
        let gap = |rate: &Rate| (rate.fps() - own.fps()).abs() + if rate.den() == own.den() { 0.0 } else { 0.1 };
        let rate = self.rates.iter().copied().min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(own);
        // A whole multiple keeps the motion even.
        let factor = match (self.limits.min_fps, self.limits.max_fps) {
            (Some(least), _) if rate.fps() < least => [(least / rate.fps()).ceil() as u32, 1],
            (_, Some(most)) if rate.fps() > most => [1, (rate.fps() / most).ceil() as u32],
            _ => [1, 1],
        };
        Rate::new(u64::from(rate.num()) * u64::from(factor[0]), u64::from(rate.den()) * u64::from(factor[1]))
            .unwrap_or(rate)
    }
}
