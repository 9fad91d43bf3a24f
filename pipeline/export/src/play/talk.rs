//! The lines that a player says itself, since they depend on the story's state.

use std::{collections::BTreeMap, path::Path};

use serde::Serialize;
use shotlock_model::{
    Result,
    lines::CharacterLine,
    story::{ConversationLine, Possible},
};
use shotlock_support::key_of;
use shotlock_timeline::cut::{Line, PAUSE_SECONDS, captions};

use super::{Stems, Story};
use crate::Folder;

/// A line of a shot's conversation. Here and below, `voiced` is `None` for a line that has no voice.
pub struct Talk<'a> {
    pub line: ConversationLine,
    pub when: Possible,
    pub voiced: Option<Line>,
    /// The picked lines that it draws on, in its own voice.
    pub candidates: Vec<(&'a CharacterLine, Option<Line>)>,
}

pub struct LibraryLine<'a> {
    pub line: &'a CharacterLine,
    pub when: Possible,
    pub voiced: Option<Line>,
}

#[derive(Serialize)]
struct SpeechData {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    /// How long it stays, with the pause after it.
    seconds: f64,
}

#[derive(Serialize)]
pub(super) struct TalkData<'a> {
    #[serde(rename = "if")]
    when: &'a Possible,
    speaker: &'a str,
    #[serde(flatten)]
    source: Source<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Source<'a> {
    Written {
        words: &'a str,
        #[serde(flatten)]
        speech: SpeechData,
    },
    /// How each line that may be said sounds here, by its id.
    Library { library: BTreeMap<&'a str, SpeechData> },
}

#[derive(Serialize)]
pub(super) struct LibraryData<'a> {
    id: &'a str,
    character: &'a str,
    about: &'a str,
    #[serde(rename = "if")]
    when: &'a Possible,
    words: &'a str,
    #[serde(flatten)]
    speech: SpeechData,
}

fn key(line: &Line) -> blake3::Hash {
    key_of(&(&line.voice, &line.words))
}

/// The name depends on the line alone, so that an actor's recording can take the file's place and keep it.
fn file(line: &Line, ending: &str) -> String {
    const NAMED_WORDS: usize = 4;
    let start = Vec::from_iter(line.words.split_whitespace().take(NAMED_WORDS)).join(" ");
    format!("lines/{}.{ending}", Stems::default().of(&format!("{start} {}", &key(line).to_hex()[..10])))
}

impl Story<'_> {
    pub fn voiced_lines(&self) -> impl Iterator<Item = &Line> {
        let talks = self.shots.iter().flat_map(|shot| &shot.conversation);
        let of_talks = talks.flat_map(|talk| talk.candidates.iter().flat_map(|(_, voiced)| voiced).chain(&talk.voiced));
        of_talks.chain(self.library.iter().flat_map(|line| &line.voiced))
    }

    fn speech(&self, words: &str, voiced: Option<&Line>, ending: &str) -> SpeechData {
        let sound = voiced.and_then(|line| self.sounds.get_key_value(line));
        let seconds = sound.map_or_else(|| captions::reading_seconds(words), |(_, (_, seconds))| *seconds);
        let seconds = ((seconds + PAUSE_SECONDS) * 10.0).round() / 10.0;
        SpeechData { file: sound.map(|(line, _)| file(line, ending)), seconds }
    }

    pub(super) fn talk_data<'a>(&self, talk: &'a Talk, ending: &str) -> TalkData<'a> {
        let ConversationLine { speaker, words, from_library, .. } = &talk.line;
        let candidates = talk.candidates.iter();
        let library = candidates.map(|(it, voiced)| (it.id.as_str(), self.speech(&it.words, voiced.as_ref(), ending)));
        let source = match from_library {
            true => Source::Library { library: library.collect() },
            false => Source::Written { words, speech: self.speech(words, talk.voiced.as_ref(), ending) },
        };
        TalkData { when: &talk.when, speaker: speaker.as_deref().unwrap_or_default(), source }
    }

    pub(super) fn library_data<'a>(
        &self,
        LibraryLine { line, when, voiced }: &'a LibraryLine,
        ending: &str,
    ) -> LibraryData<'a> {
        let CharacterLine { id, sheet, about, words, .. } = line;
        LibraryData { id, character: sheet, about, when, words, speech: self.speech(words, voiced.as_ref(), ending) }
    }

    /// `encode` writes the sound at its first path to its second.
    pub(super) fn write_lines(
        &self,
        under: &str,
        ending: &str,
        folder: &mut Folder,
        encode: impl Fn(&Path, &Path) -> Result<()>,
    ) -> Result<()> {
        self.sounds.iter().try_for_each(|(line, (sound, _))| {
            folder.file(&format!("{under}{}", file(line, ending)), key(line), |path| encode(sound, path))
        })
    }
}
