//! A story that is played and not just watched: a file for each variant, the rules as data, and a player of them.

mod godot;
mod languages;
mod talk;
mod web;

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Serialize;
use shotlock_media::SoundFormat;
use shotlock_model::{
    Result,
    generator::Credit,
    id::ShotId,
    media::Size,
    preset::{Encoder, Preset},
    story::{Possible, Script, Variable},
};
use shotlock_support::{Progress, key_of};
use shotlock_timeline::cut::{BREATH_SECONDS, Bus, CaptionMode, Cut, Line, PAUSE_SECONDS, captions};

use self::{
    languages::Languages,
    talk::{LibraryData, TalkData},
};
pub use self::{
    languages::read_translations,
    talk::{LibraryLine, Talk},
};
use crate::{Folder, Loudness, Render, segment::RENDER_VERSION, sound_key};

const STORY_FORMAT: u32 = 1;
const MOST_NAME_BYTES: usize = 80;

pub struct Story<'a> {
    pub title: &'a str,
    pub logline: &'a str,
    /// How the story was made, in plain words.
    pub disclosure: &'a str,
    pub credits: &'a [Credit],
    /// The synthetic voices, each with its `name` and `licence`.
    pub voices: &'a serde_json::Value,
    pub size: Size,
    pub variables: Vec<&'a Variable>,
    /// The story starts at the first shot.
    pub shots: Vec<StoryShot<'a>>,
    /// Every picked line.
    pub library: Vec<LibraryLine<'a>>,
    /// The sound file and the seconds of each of [`Self::voiced_lines`] that could be spoken.
    pub sounds: HashMap<Line, (PathBuf, f64)>,
    pub preset: &'a Preset,
}

/// The endings of one player's files.
#[derive(Clone, Copy)]
struct Endings {
    video: &'static str,
    sound: &'static str,
}

pub struct StoryShot<'a> {
    pub id: &'a ShotId,
    /// Empty unless prompts may go out with the story.
    pub sentence: &'a str,
    pub script: Script,
    pub conversation: Vec<Talk<'a>>,
    pub variants: Vec<&'a Piece>,
}

/// One variant of one shot.
pub struct Piece {
    pub variant: String,
    /// The story states that this piece is for.
    pub when: Possible,
    /// The stem names the piece's files. No two stems are alike, even when case is ignored.
    pub stem: String,
    /// Where the story does not branch, all pieces share the whole cut, and each shows the items of its `excerpt`.
    pub cut: Arc<Cut>,
    pub excerpt: Option<[usize; 2]>,
    /// What plays round and round after it, while the story waits.
    pub idle: Option<Box<Piece>>,
}

/// Gives out names that any file system takes.
#[derive(Default)]
pub struct Stems(HashSet<String>);

impl Stems {
    pub fn of(&mut self, words: &str) -> String {
        let lower = words.to_lowercase();
        let parts: Vec<_> = lower.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
        let whole = parts.join("-");
        let mut stem = whole[..whole.floor_char_boundary(MOST_NAME_BYTES)].to_owned();
        if stem != whole || self.0.contains(&stem) {
            stem += &format!("-{}", &blake3::hash(words.as_bytes()).to_hex()[..8]);
        }
        self.0.insert(stem.clone());
        stem
    }
}

#[derive(Serialize)]
struct StoryData<'a> {
    format: u32,
    title: &'a str,
    logline: &'a str,
    disclosure: &'a str,
    models: &'a [Credit],
    voices: &'a serde_json::Value,
    width: u32,
    height: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    music: Option<Music>,
    variables: Vec<VariableData<'a>>,
    shots: Vec<ShotData<'a>>,
    library: Vec<LibraryData<'a>>,
    languages: &'a Languages,
}

/// Music is a file of its own, so that it has no gap where one shot's file gives way to the next.
#[derive(Serialize)]
struct Music {
    file: &'static str,
    /// Both volumes run from 0 to 1. `ducked` is the volume under a spoken line.
    volume: f64,
    ducked: f64,
    /// Whether it is the cut's music as it was edited, which keeps to each variant's `start`. Otherwise it loops.
    in_step: bool,
}

impl Music {
    fn in_step(file: &'static str) -> Self {
        Self { file, volume: 1.0, ducked: 1.0, in_step: true }
    }
}

#[derive(Serialize)]
struct VariableData<'a> {
    name: &'a str,
    values: Vec<&'a str>,
    start: &'a str,
    /// A counter's first and last number.
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<[i32; 2]>,
}

#[derive(Serialize)]
struct ShotData<'a> {
    id: &'a ShotId,
    sentence: &'a str,
    variants: Vec<VariantData<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conversation: Vec<TalkData<'a>>,
    #[serde(flatten)]
    script: &'a Script,
}

#[derive(Serialize)]
struct VariantData<'a> {
    name: &'a str,
    #[serde(rename = "if")]
    when: &'a Possible,
    file: String,
    /// Where it starts in the cut, in seconds. It is 0 in a story that branches.
    start: f64,
    captions: Vec<CaptionData>,
    /// When someone speaks, in seconds. Music dips there.
    speech: Vec<[f64; 2]>,
    /// When the shot's conversation may begin, in seconds.
    conversation_start: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    idle: Option<String>,
}

#[derive(Serialize)]
struct CaptionData {
    start: f64,
    end: f64,
    text: String,
}

impl Piece {
    pub fn new(stem: String, cut: Arc<Cut>) -> Self {
        Self { variant: String::new(), when: Possible::new(), stem, cut, excerpt: None, idle: None }
    }

    /// A conversation waits for the shot's own line, and for any card before the shot.
    fn conversation_start(&self) -> f64 {
        let (cut, Some(item)) = (&self.cut, self.cut.items.iter().find(|item| item.shot.is_some())) else { return 0.0 };
        let of_captions = cut.captions.iter().filter(|it| it.id == item.id).map(|it| it.end());
        let of_voices = cut.sound_clips.iter().filter(|it| it.what.bus == Bus::Voice).map(|it| it.end());
        let pause = cut.rate.frames(PAUSE_SECONDS);
        let first = item.start + cut.rate.frames(BREATH_SECONDS[0]);
        let frame = of_voices.map(|end| end + pause).chain(of_captions).fold(first, u32::max);
        cut.rate.ticks(frame, 1000) as f64 / 1000.0
    }

    fn render<'a>(&'a self, whole: &Render<'a>) -> Render<'a> {
        Render { cut: &self.cut, excerpt: self.excerpt, ..*whole }
    }

    /// The frames of the cut that the piece shows.
    fn frames(&self) -> Range<u32> {
        self.excerpt
            .map_or(0..self.cut.frames(), |[first, end]| self.cut.items[first].start..self.cut.items[end - 1].end())
    }

    fn file(&self, ending: &str) -> String {
        format!("shots/{}.{ending}", self.stem)
    }

    fn data(&self, ending: &str) -> VariantData<'_> {
        let shown = self.frames();
        let length = |frames| self.cut.rate.ticks(frames, 1000) as f64 / 1000.0;
        let seconds = |frame: u32| length(frame.clamp(shown.start, shown.end) - shown.start);
        let is_inside = |start: u32, end: u32| start < shown.end && end > shown.start;
        let beside = self
            .cut
            .captions
            .iter()
            .filter(|it| self.cut.caption_mode == CaptionMode::Beside && is_inside(it.start, it.end()));
        let captions = captions::stacked(beside).into_iter().map(|it| CaptionData {
            start: seconds(it.start),
            end: seconds(it.end()),
            text: it.what,
        });
        let speech = self
            .cut
            .sound_clips
            .iter()
            .filter(|it| it.what.bus == Bus::Voice && is_inside(it.start, it.end()))
            .map(|it| [it.start, it.end()].map(seconds));
        VariantData {
            name: &self.variant,
            when: &self.when,
            file: self.file(ending),
            start: length(shown.start),
            captions: captions.collect(),
            speech: speech.collect(),
            conversation_start: if self.excerpt.is_some() { 0.0 } else { self.conversation_start() },
            idle: self.idle.as_ref().map(|idle| idle.file(ending)),
        }
    }
}

impl Story<'_> {
    /// The JSON has a line for each value, so that a change to the story is a small diff.
    fn json(&self, endings: Endings, music: Option<Music>, languages: &Languages) -> String {
        let variables = self.variables.iter().map(|it| VariableData {
            name: &it.name,
            values: it.values.iter().map(|value| value.name.as_str()).collect(),
            start: &it.start,
            range: it.range(),
        });
        let shots = self.shots.iter().map(|it| ShotData {
            id: it.id,
            sentence: it.sentence,
            variants: it.variants.iter().map(|piece| piece.data(endings.video)).collect(),
            conversation: it.conversation.iter().map(|talk| self.talk_data(talk, endings.sound)).collect(),
            script: &it.script,
        });
        let Self { title, logline, disclosure, credits: models, voices, size: Size { width, height }, .. } = *self;
        let (variables, shots) = (variables.collect(), shots.collect());
        let data = StoryData {
            format: STORY_FORMAT,
            title,
            logline,
            disclosure,
            models,
            voices,
            width,
            height,
            music,
            variables,
            shots,
            library: self.library.iter().map(|line| self.library_data(line, endings.sound)).collect(),
            languages,
        };
        serde_json::to_string_pretty(&data).unwrap_or_default()
    }

    /// Each piece comes with its share of the progress.
    fn pieces(&self, progress: &Progress) -> Vec<(&Piece, Progress)> {
        let variants = self.shots.iter().flat_map(|shot| shot.variants.iter().copied());
        let all: Vec<_> = variants.flat_map(|piece| [piece].into_iter().chain(piece.idle.as_deref())).collect();
        all.iter().zip(0..).map(|(&piece, done)| (piece, progress.part(done, 1, all.len() as u32))).collect()
    }
}

impl Render<'_> {
    /// Hashes all that shapes this cut as a film.
    pub(crate) fn film_key(&self, preset: &Preset) -> blake3::Hash {
        let scenes: Vec<_> = self.items().map(|index| self.cut.scene(index)).collect();
        let sound = self.cut.has_sound().then(|| self.excerpt_sound_key(Loudness::of(preset)).to_hex().to_string());
        key_of(&(RENDER_VERSION, scenes, sound, self.draft))
    }

    /// Whether the cut has music, and the story plays that cut from start to end.
    fn has_music_in_step(&self, story: &Story) -> bool {
        let is_linear = story.shots.iter().flat_map(|shot| &shot.variants).all(|piece| piece.excerpt.is_some());
        is_linear && self.buses().contains(&Bus::Music)
    }

    fn write_music(&self, name: &str, format: SoundFormat, folder: &mut Folder, progress: &Progress) -> Result<()> {
        let key = key_of(&(sound_key(self.cut, Loudness::NONE).as_bytes(), format));
        folder.file(name, key, |path| self.write_sound(&[Bus::Music], format, path, &progress.unseen()))
    }

    pub(crate) fn write_piece(&self, preset: &Preset, path: &Path, progress: &Progress) -> Result<()> {
        self.write(preset, &Encoder::h264(18, "veryfast"), None, path, progress).map(drop)
    }
}
