//! The lines that are said in a shot, and which of them are said in a given state.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Condition, Walk, course::holds, same};
use crate::{Error, Result, id::ShotId, lines::CharacterLine, names::is_default, take::Verdict, words::non_empty};

pub const MAX_CONVERSATION_LINES: usize = 500;
const MAX_SPEAKER_CHARS: usize = 40;
const LIBRARY: &str = "{library";

/// A line such as `[if lantern = broken] Pip (voice john): I broke it.`
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ConversationLine {
    /// The line is said where this holds as the shot begins.
    #[serde(rename = "if", skip_serializing_if = "is_default")]
    pub condition: Condition,
    #[serde(skip_serializing_if = "is_default")]
    pub speaker: Option<String>,
    /// A voice in place of the one on the speaker's sheet.
    #[serde(skip_serializing_if = "is_default")]
    pub voice: Option<String>,
    pub words: String,
    /// One of the speaker's picked lines is said. `words` is then the moment that it must be for, or empty for any.
    #[serde(skip_serializing_if = "is_default")]
    pub from_library: bool,
}

/// A line as it is said in one play of the story.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Utterance {
    pub speaker: Option<String>,
    pub voice: Option<String>,
    pub words: String,
}

impl Utterance {
    pub fn caption(&self) -> String {
        self.speaker.as_ref().map_or_else(|| self.words.clone(), |speaker| format!("{speaker}: {}", self.words))
    }
}

/// A speaker's name without the manner that may follow it in brackets, as in `Pip (whispering)`.
pub fn name_of_speaker(speaker: &str) -> &str {
    speaker.split('(').next().unwrap_or_default().trim()
}

fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

/// Splits off what stands before the first colon, where that can be a name. A colon in a time such as 9:45 names no one.
fn split_label(text: &str) -> Option<(&str, &str)> {
    let (label, words) = text.split_once([':', '：'])?;
    let name = name_of_speaker(label);
    let is_a_time = label.ends_with(|c: char| c.is_ascii_digit()) && words.starts_with(|c: char| c.is_ascii_digit());
    let is_a_name = name.chars().count() <= MAX_SPEAKER_CHARS && !name.contains([',', '!', '?', '"', '“', '{', '[']);
    (is_a_name && !is_a_time).then_some((label, words))
}

/// Takes `(voice NAME)` out of a speaker's label.
fn split_voice(label: &str) -> (Option<String>, Option<String>) {
    let voiced = label.match_indices('(').find_map(|(at, _)| {
        let (voice, after) = strip_prefix_in_any_case(&label[at..], "(voice ")?.split_once(')')?;
        Some((non_empty(&format!("{} {}", label[..at].trim(), after.trim())), non_empty(voice)))
    });
    voiced.unwrap_or_else(|| (non_empty(label), None))
}

impl FromStr for ConversationLine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (whole, mut line) = (text.trim(), Self::default());
        let refused = |why: &str| Error::bad_input(format!("\"{whole}\" {why}"));
        let mut rest = whole;
        if let Some(tests) = strip_prefix_in_any_case(rest, "[if ") {
            let unclosed = || refused("has a condition with no ] after it.");
            let (condition, after) = tests.split_once(']').ok_or_else(unclosed)?;
            (line.condition, rest) = (condition.parse()?, after.trim());
        }
        if let Some((label, words)) = split_label(rest) {
            (line.speaker, line.voice) = split_voice(label);
            rest = words.trim();
        }
        let moment = strip_prefix_in_any_case(rest, LIBRARY).and_then(|inner| inner.strip_suffix('}'));
        match moment.filter(|moment| moment.trim().is_empty() || moment.starts_with(':')) {
            Some(_) if line.speaker.is_none() => return Err(refused("needs a speaker, as in Pip: {library}.")),
            Some(moment) => (line.from_library, line.words) = (true, moment.trim_start_matches(':').trim().into()),
            None if rest.is_empty() => return Err(refused("has no words. Write it like Pip: Who is there?")),
            None => line.words = rest.into(),
        }
        Ok(line)
    }
}

impl fmt::Display for ConversationLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.condition.0.is_empty() {
            write!(f, "[if {}] ", self.condition)?;
        }
        let voice = self.voice.as_ref().map(|voice| format!("(voice {voice})"));
        let label = Vec::from_iter(self.speaker.iter().cloned().chain(voice)).join(" ");
        // A bare colon keeps words that begin like a name or a condition from being read as one.
        if !label.is_empty() || split_label(&self.words).is_some() || self.words.starts_with('[') {
            write!(f, "{label}: ")?;
        }
        match (self.from_library, self.words.as_str()) {
            (true, "") => write!(f, "{LIBRARY}}}"),
            (true, moment) => write!(f, "{LIBRARY}: {moment}}}"),
            (false, words) => f.write_str(words),
        }
    }
}

/// Reads a conversation that is written one line to a line.
pub fn read_conversation(text: &str) -> Result<Vec<ConversationLine>> {
    let lines = text.lines().filter(|line| !line.trim().is_empty()).take(MAX_CONVERSATION_LINES + 1);
    let lines = lines.map(str::parse).collect::<Result<Vec<_>>>()?;
    check_conversation(&lines).map(|()| lines)
}

/// A line that came as JSON must also be one that can be written down and read again, as a dump does.
pub fn check_conversation(lines: &[ConversationLine]) -> Result<()> {
    if lines.len() > MAX_CONVERSATION_LINES {
        return Err(Error::bad_input(format!("A shot has at most {MAX_CONVERSATION_LINES} lines. Split it.")));
    }
    for line in lines {
        let text = line.to_string();
        crate::shot::check_length("line", &text)?;
        if text.contains('\n') || text.parse::<ConversationLine>()? != *line {
            return Err(Error::bad_input(format!("\"{text}\" is not one line with a plain name for its speaker.")));
        }
    }
    Ok(())
}

impl ConversationLine {
    /// The picked lines that this line may draw on, in any state.
    pub fn candidates<'a>(&self, library: &'a [CharacterLine]) -> impl Iterator<Item = &'a CharacterLine> {
        let speaker = self.speaker.as_deref().map(name_of_speaker).filter(|_| self.from_library);
        library.iter().filter(move |line| {
            line.verdict == Some(Verdict::Picked)
                && speaker.is_some_and(|speaker| same(speaker, &line.sheet))
                && (self.words.is_empty() || same(&self.words, &line.about))
        })
    }
}

/// Follows what is said in one play, so that a character does not repeat itself.
pub struct Listener<'a> {
    walk: &'a Walk,
    library: &'a [CharacterLine],
    /// The library's lines that have been said, the latest last.
    said: Vec<&'a CharacterLine>,
}

impl<'a> Listener<'a> {
    pub fn new(walk: &'a Walk, library: &'a [CharacterLine]) -> Self {
        Self { walk, library, said: Vec::new() }
    }

    /// What is said in a situation, which is the next one of the play.
    pub fn hear(&mut self, situation: usize) -> Vec<Utterance> {
        let here = self.walk.situations.get(situation);
        here.map_or_else(Vec::new, |here| self.hear_stage(here.stage, &here.values))
    }

    /// What is said in a shot on the shortest way to it or, where no way leads there, as the story starts.
    pub fn hear_first_visit(&mut self, shot: &ShotId) -> Vec<Utterance> {
        let Some(&stage) = self.walk.places.get(shot) else { return Vec::new() };
        match self.walk.stages[stage].firsts.first() {
            Some(&first) => self.hear(first),
            None => self.hear_stage(stage, &self.walk.variables.start()),
        }
    }

    fn hear_stage(&mut self, stage: usize, values: &[u16]) -> Vec<Utterance> {
        let (stage, mut heard) = (&self.walk.stages[stage], Vec::new());
        for (index, _) in stage.leg.lines.iter().filter(|(_, masks)| holds(masks, values)) {
            let line = &stage.rules.conversation[*index];
            let words = if line.from_library { self.choose(line, values) } else { Some(line.words.clone()) };
            let (speaker, voice) = (line.speaker.clone(), line.voice.clone());
            heard.extend(words.map(|words| Utterance { speaker, voice, words }));
        }
        heard
    }

    /// Of the lines that fit the state, a new one comes first, and of those the one that names the most variables. Once
    /// all have been said the oldest comes back, but never the character's very last line.
    fn choose(&mut self, asked: &ConversationLine, values: &[u16]) -> Option<String> {
        let variables = &self.walk.variables;
        let fitting = asked.candidates(self.library).filter_map(|line| {
            let masks = variables.masks(&line.condition).ok().filter(|masks| holds(masks, values))?;
            let last = self.said.iter().rfind(|said| said.sheet == line.sheet);
            let said_at = self.said.iter().position(|said| said.id == line.id);
            let rank = (said_at, std::cmp::Reverse(variables.possible(masks).len()));
            last.is_none_or(|last| last.id != line.id).then_some((rank, line))
        });
        let (_, chosen) = fitting.min_by_key(|&(rank, _)| rank)?;
        self.said.retain(|said| said.id != chosen.id);
        self.said.push(chosen);
        Some(chosen.words.clone())
    }
}
