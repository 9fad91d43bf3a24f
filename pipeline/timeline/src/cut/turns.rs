//! Who says which words of an item's spoken line.

use std::collections::HashMap;

use shotlock_model::{
    id::ShotId,
    look::{Sheet, featured},
    recipe::{Speech, SpokenTurn},
    sentence,
    shot::Shot,
    story::{Utterance, name_of_speaker},
};

use super::{
    captions,
    edit::{Asset, Edit, ItemEdit},
    layout::{Line, Material},
};

/// What is said in the shots' conversations.
#[derive(Debug, Default)]
pub struct Conversations {
    pub by_shot: HashMap<ShotId, Vec<Utterance>>,
    /// These come first. A way through the story may come to one shot twice, and hear other lines there.
    pub by_item: HashMap<String, Vec<Utterance>>,
}

/// What one speaker says before the next one speaks.
pub(super) struct Turn {
    pub words: String,
    /// The speaker's name, where the caption shows it.
    label: Option<String>,
    voice: Option<String>,
    pub heard: Option<Asset>,
}

impl Turn {
    /// The line to speak, or `None` where the turn has no voice.
    pub fn line(&self) -> Option<Line> {
        Some(Line { voice: self.voice.clone()?, words: self.words.clone() })
    }

    pub fn caption(&self) -> String {
        Utterance { speaker: self.label.clone(), voice: None, words: self.words.clone() }.caption()
    }

    pub fn seconds(&self) -> f64 {
        self.heard.as_ref().map_or_else(|| captions::reading_seconds(&self.words), |file| file.seconds)
    }
}

/// Splits `line` before each `Name:` that starts the text, one of its lines or a sentence. Words before any name have
/// no speaker.
fn by_speaker(line: &str, is_speaker: impl Fn(&str) -> bool) -> Vec<(Option<&str>, &str)> {
    let (mut turns, mut speaker, mut from) = (Vec::new(), None, 0);
    for (colon, mark) in line.match_indices([':', '：']) {
        let before = &line[from..colon];
        let after_stops = before.match_indices(['\n', '.', '!', '?', '…', '。', '"', '”', '/', ';']);
        let mut starts = after_stops.map(|(at, stop)| at + stop.len()).rev().take(3).chain([0]);
        // A manner in brackets may follow the name.
        let name_at = |start: usize| before[start..].split('(').next().unwrap_or_default().trim();
        if let Some(start) = starts.find(|&start| is_speaker(name_at(start))) {
            turns.push((speaker, before[..start].trim_end_matches(['/', ';']).trim()));
            (speaker, from) = (Some(name_at(start)), colon + mark.len());
        }
    }
    turns.push((speaker, line[from..].trim()));
    turns.retain(|(_, words)| !words.is_empty());
    turns
}

/// Finds a speaker's sheet. `Mara`, `MARA` and `old Mara` all find the same sheet.
fn sheet_of<'a>(speaker: &str, cast: &'a [Sheet]) -> Option<&'a Sheet> {
    let speaker = format!(" {} ", speaker.trim().to_lowercase());
    let named = |sheet: &&Sheet| speaker.ends_with(&format!(" {} ", sheet.name.to_lowercase()));
    cast.iter().filter(named).max_by_key(|sheet| sheet.name.len())
}

/// Each speaker's words in `line`, with the sheet of a speaker who has one.
fn by_sheet<'a>(line: &'a str, shot: Option<&Shot>, cast: &'a [Sheet]) -> Vec<(Option<&'a Sheet>, &'a str)> {
    let quoted = shot.filter(|_| line.contains(':')).map(|shot| sentence::speeches(&shot.sentence));
    let in_sentence = quoted.iter().flatten().filter_map(|speech| speech.speaker.as_deref());
    let in_cast = cast.iter().map(|sheet| sheet.name.as_str());
    // Lines that all open with a name are a dialogue, also between people who have no sheet.
    let labels: Option<Vec<_>> = line.lines().map(label_of).collect();
    let in_dialogue = labels.filter(|labels| labels.len() > 1).unwrap_or_default();
    let names: Vec<_> = in_sentence.chain(in_cast).chain(in_dialogue).map(str::to_lowercase).collect();

    let is_speaking = |shot: &&Shot| {
        shot.parts.action.as_deref().is_some_and(|it| it.starts_with("speaks") || it.starts_with("says"))
    };
    let subject = shot.filter(is_speaking).and_then(|shot| shot.parts.subject.as_deref());
    let turns = by_speaker(line, |name| names.contains(&name.to_lowercase())).into_iter();
    turns.map(|(speaker, words)| (speaker.or(subject).and_then(|name| sheet_of(name, cast)), words)).collect()
}

/// The shot's line, where all who speak it are in the shot. Narration is left to the cut.
pub fn speech_in_picture(shot: &Shot, cast: &[Sheet]) -> Option<Speech> {
    let (line, featured) = (shot.line.as_deref()?, featured(shot, cast));
    let turn = |(sheet, words): (Option<&Sheet>, &str)| {
        let sheet = sheet.filter(|sheet| featured.contains(sheet))?;
        Some(SpokenTurn { speaker: sheet.name.clone(), words: words.into(), voice: sheet.voice.clone() })
    };
    let turns = by_sheet(line, Some(shot), cast).into_iter().map(turn).collect::<Option<Vec<_>>>()?;
    (!turns.is_empty()).then(|| Speech { line: line.into(), turns })
}

impl Material<'_> {
    /// The item's line, without its speakers' names.
    pub(super) fn turns(&self, edit: &Edit, item: &ItemEdit, shot: Option<&Shot>) -> Vec<Turn> {
        let Some(line) = &self.line_of(item, shot) else { return Vec::new() };
        let source = self.variants.get(&item.id).map_or_else(|| self.sources.get(&shot?.id), Option::as_ref);
        let is_in_the_take = source.is_some_and(|source| source.line.as_ref() == Some(line));
        let mut turns = Vec::new();
        for (sheet, words) in by_sheet(line, shot, self.cast) {
            let voice = sheet.and_then(|sheet| sheet.voice.clone()).or_else(|| edit.voice.clone());
            let voice = voice.filter(|_| !is_in_the_take);
            let of_each = captions::speakers_in_line(words).into_iter();
            turns.extend(of_each.map(|words| Turn { words, label: None, voice: voice.clone(), heard: None }));
        }
        turns
    }

    /// The conversation that follows the item's line. An item that is silenced has none.
    pub(super) fn conversation(&self, edit: &Edit, item: &ItemEdit) -> Vec<Turn> {
        let Conversations { by_shot, by_item } = self.conversations;
        let said = by_item.get(&item.id).or_else(|| by_shot.get(item.shot.as_ref()?));
        let turn = |it: &Utterance| Turn {
            words: it.words.clone(),
            label: it.speaker.clone(),
            voice: self.voice_of(edit, it),
            heard: None,
        };
        said.filter(|_| item.line.as_deref() != Some("-")).into_iter().flatten().map(turn).collect()
    }

    /// The line's own voice, or else its speaker's, or else the cut's.
    pub fn voice_of(&self, edit: &Edit, said: &Utterance) -> Option<String> {
        let of_sheet = || sheet_of(name_of_speaker(said.speaker.as_ref()?), self.cast)?.voice.clone();
        said.voice.clone().or_else(of_sheet).or_else(|| edit.voice.clone())
    }
}

/// What is said aloud of a shot's line, without its speakers, whom the sentence may call "the old man".
pub fn words_spoken(line: &str, sentence: &str) -> String {
    let speakers: Vec<_> = sentence::speeches(sentence).into_iter().filter_map(|speech| speech.speaker).collect();
    let is_speaker = |words: &str| is_name(words) || speakers.iter().any(|it| it.eq_ignore_ascii_case(words));
    by_speaker(line, is_speaker).into_iter().map(|(_, words)| words).collect::<Vec<_>>().join(" ")
}

fn label_of(line: &str) -> Option<&str> {
    Some(line.split_once(':')?.0.split('(').next()?.trim()).filter(|name| is_name(name))
}

fn is_name(words: &str) -> bool {
    const MOST_WORDS: usize = 3;
    words.split(' ').count() <= MOST_WORDS && words.split(' ').all(|word| word.starts_with(char::is_uppercase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_speaker_is_not_among_the_spoken_words() {
        for speaker in ["Mara", "A pilot", "The old man"] {
            let sentence = format!("{speaker} says \"One rule: keep left.\"");
            let line = sentence::spoken_line(&sentence).unwrap();
            assert_eq!(words_spoken(&line, &sentence), "One rule: keep left.", "{line}");
        }
    }
}
