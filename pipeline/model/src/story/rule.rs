//! What a shot requires, changes and offers, as people write it.

use std::{collections::HashSet, fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shotlock_macros::named;

use super::{
    ConversationLine, read_conversation,
    variable::{checked_name, checked_value, is_range},
};
use crate::{
    Error, Result, duration,
    id::ShotId,
    media::Still,
    names::{is_default, serde_as_text},
    time::Rate,
    words::{decimal, non_empty},
};

/// A shot can offer one worded choice for each digit key.
const MAX_WORDED_CHOICES: usize = 9;
pub const MAX_CHOICES: usize = 256;
const MAX_TIMER_SECONDS: f64 = 600.0;
const MAX_IDLE_SECONDS: f64 = 10.0;
const DEFAULT_MARK: &str = "[default]";
const SHOWN_MARK: &str = "[shown]";

/// An operator comes before any shorter operator that it contains, so that the longer one is found first.
#[named("a comparison")]
pub enum Comparison {
    #[name = "!="]
    IsNot,
    #[name = "<="]
    AtMost,
    #[name = ">="]
    AtLeast,
    #[name = "<"]
    Below,
    #[name = ">"]
    Above,
    #[name = "="]
    Is,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Test {
    pub variable: String,
    pub comparison: Comparison,
    /// The values to compare with. Any one of them may match.
    pub values: Vec<String>,
}

/// A condition such as `lantern = lit, health > 0`, which holds where all of its tests do.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Condition(pub Vec<Test>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shift {
    To(String),
    /// Moves the variable by this many values, stopping at its first or last value.
    By(i16),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub variable: String,
    #[serde(flatten)]
    pub shift: Shift,
}

/// Effects that are applied in order, such as `lantern = broken, health - 1`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Effects(pub Vec<Effect>);

/// A choice such as `Cross the bridge -> 030 if health > 0 then lantern = broken`. A choice without words is taken
/// without asking.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    pub words: String,
    pub to: ShotId,
    #[serde(rename = "if")]
    pub condition: Condition,
    #[serde(rename = "then")]
    pub effects: Effects,
    /// It is taken when the time runs out. Without words it is never offered, and is also taken where no other is open.
    #[serde(rename = "default", default, skip_serializing_if = "is_default")]
    pub is_default: bool,
    /// It is shown, greyed out, while it is closed.
    #[serde(rename = "shown", default, skip_serializing_if = "is_default")]
    pub is_shown_closed: bool,
}

/// A plate that takes the place of the shot's own while a condition holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StatePlate {
    #[serde(rename = "if")]
    pub condition: Condition,
    #[serde(flatten)]
    pub still: Still,
}

/// A shot's part in the story.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    #[serde(skip_serializing_if = "is_default")]
    pub requires: Condition,
    #[serde(skip_serializing_if = "is_default")]
    pub changes: Effects,
    #[serde(skip_serializing_if = "is_default")]
    pub choices: Vec<Choice>,
    /// The story ends here, under this name.
    #[serde(skip_serializing_if = "is_default")]
    pub ending: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub plates: Vec<StatePlate>,
    #[serde(skip_serializing_if = "is_default")]
    pub conversation: Vec<ConversationLine>,
    /// What stays on screen while the choices are offered.
    #[serde(skip_serializing_if = "is_default")]
    pub question: Option<String>,
    /// The seconds that there are to choose in.
    #[serde(skip_serializing_if = "is_default")]
    pub timer: Option<f64>,
    /// This many seconds of the shot's end play back and forth while the story waits.
    #[serde(skip_serializing_if = "is_default")]
    pub idle: Option<f64>,
}

impl Rules {
    pub const FIELDS: [&str; 8] =
        ["requires", "changes", "choices", "ending", "conversation", "question", "timer", "idle"];

    /// Sets one of [`Self::FIELDS`] from text.
    pub fn set(&mut self, field: &str, text: &str, rate: Rate) -> Result<()> {
        let seconds = || non_empty(text).map(|text| duration::parse(&text, rate)).transpose();
        match field {
            "requires" => self.requires = text.parse()?,
            "changes" => self.changes = text.parse()?,
            "choices" => self.choices = read_choices(text)?,
            "conversation" => self.conversation = read_conversation(text)?,
            "question" => self.question = non_empty(text),
            "timer" => self.timer = seconds()?,
            "idle" => self.idle = seconds()?,
            _ => self.ending = non_empty(text),
        }
        self.check_lengths()
    }

    /// Refuses a timer or an idle loop that is too short or too long.
    pub fn check_lengths(&self) -> Result<()> {
        for (name, seconds, most) in
            [("timer", self.timer, MAX_TIMER_SECONDS), ("idle loop", self.idle, MAX_IDLE_SECONDS)]
        {
            if seconds.is_some_and(|seconds| !(0.1..=most).contains(&seconds)) {
                return Err(Error::bad_input(format!("the {name} lasts from 0.1 to {most} s.")));
            }
        }
        Ok(())
    }

    /// The text of one of [`Self::FIELDS`], in the form that [`Self::set`] reads.
    pub fn text(&self, field: &str) -> String {
        let seconds = |seconds: Option<f64>| seconds.map(|it| format!("{}s", decimal(it, 6))).unwrap_or_default();
        match field {
            "requires" => self.requires.to_string(),
            "changes" => self.changes.to_string(),
            "choices" => joined(&self.choices, "\n"),
            "conversation" => joined(&self.conversation, "\n"),
            "question" => self.question.clone().unwrap_or_default(),
            "timer" => seconds(self.timer),
            "idle" => seconds(self.idle),
            _ => self.ending.clone().unwrap_or_default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        is_default(self)
    }

    /// Whether the story may go somewhere other than the next shot in the list.
    pub fn branches(&self) -> bool {
        !self.choices.is_empty() || self.ending.is_some()
    }
}

fn joined(items: &[impl fmt::Display], between: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(between)
}

/// Splits round the first `word` that stands by itself, in any case.
fn split_at_word<'a>(text: &'a str, word: &str) -> Option<(&'a str, &'a str)> {
    let is_gap = |c: Option<char>| c.is_none_or(char::is_whitespace);
    let lower = text.to_ascii_lowercase();
    let mut parts = lower.match_indices(word).map(|(at, _)| (&text[..at], &text[at + word.len()..]));
    parts.find(|(before, after)| is_gap(before.chars().next_back()) && is_gap(after.chars().next()))
}

fn clauses(text: &str) -> Vec<String> {
    const AS_TYPESET: [(&str, &str); 6] = [("==", "="), ("≠", "!="), ("≤", "<="), ("≥", ">="), ("−", "-"), ("–", "-")];
    let text = AS_TYPESET.iter().fold(text.to_owned(), |text, (typeset, plain)| text.replace(typeset, plain));
    let mut all = Vec::new();
    for mut rest in text.split([',', ';', '\n', '，', '；']) {
        while let Some((clause, after)) = split_at_word(rest, "and") {
            all.extend(non_empty(clause));
            rest = after;
        }
        all.extend(non_empty(rest));
    }
    all
}

impl FromStr for Test {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unreadable = || {
            Error::bad_input(format!(
                "\"{text}\" is not a condition. Write it like lantern = lit, time != dusk | night or health > 0."
            ))
        };
        let mut found = Comparison::ALL.iter().filter_map(|&it| Some((it, text.split_once(it.name())?)));
        let (comparison, (variable, values)) = found.next().ok_or_else(unreadable)?;
        let values = values.split('|').map(checked_value).collect::<Result<Vec<_>>>().map_err(|_| unreadable())?;
        if (values.len() > 1 || is_range(&values[0])) && !matches!(comparison, Comparison::Is | Comparison::IsNot) {
            return Err(unreadable());
        }
        Ok(Self { variable: checked_name(variable).map_err(|_| unreadable())?, comparison, values })
    }
}

impl FromStr for Effect {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let stepped = text.replace("+=", "+").replace("-=", "-");
        let by = |at: usize| Some((&stepped[..at], Shift::By(stepped[at..].replace(' ', "").parse().ok()?)));
        let read = match stepped.split_once('=') {
            Some((variable, value)) => checked_name(value).ok().map(|value| (variable, Shift::To(value))),
            None => stepped.rfind(['+', '-']).and_then(by),
        };
        let effect = read.and_then(|(variable, shift)| Some(Self { variable: checked_name(variable).ok()?, shift }));
        effect.ok_or_else(|| {
            Error::bad_input(format!("\"{text}\" is not a change. Write it like lantern = broken or health - 1."))
        })
    }
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        clauses(text).iter().map(|clause| clause.parse()).collect::<Result<_>>().map(Self)
    }
}

impl FromStr for Effects {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        clauses(text).iter().map(|clause| clause.parse()).collect::<Result<_>>().map(Self)
    }
}

impl FromStr for Choice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.replace('→', "->");
        let (words, rest) = text.rsplit_once("->").ok_or_else(|| {
            Error::bad_input(format!(
                "\"{}\" leads nowhere. Write it like Cross the bridge -> 030 if health > 0 then lantern = broken.",
                text.trim()
            ))
        })?;
        let (rest, effects) = split_at_word(rest, "then").unwrap_or((rest, ""));
        let (to, condition) = split_at_word(rest, "if").unwrap_or((rest, ""));
        let (mut words, mut is_default, mut is_shown_closed) = (words.trim(), false, false);
        while let Some((mark, rest)) = words.find(']').map(|end| words.split_at(end + 1)) {
            match mark.to_ascii_lowercase().as_str() {
                DEFAULT_MARK => is_default = true,
                SHOWN_MARK => is_shown_closed = true,
                _ => break,
            }
            words = rest.trim();
        }
        Ok(Self {
            words: words.into(),
            is_default,
            is_shown_closed,
            to: to.trim_end_matches(|c: char| ",.;".contains(c) || c.is_whitespace()).parse()?,
            condition: condition.parse()?,
            effects: effects.parse()?,
        })
    }
}

impl Choice {
    /// Adds `piece` to the choice's condition or effects if it continues them, and returns whether it did.
    fn goes_on_with(&mut self, piece: &str) -> bool {
        let (tests, effects) = match (self.condition.0.is_empty(), self.effects.0.is_empty()) {
            (true, true) => return clauses(piece).is_empty(),
            (false, true) => split_at_word(piece, "then").unwrap_or((piece, "")),
            (_, false) => ("", piece),
        };
        let (Ok(Condition(tests)), Ok(Effects(effects))) = (tests.parse(), effects.parse()) else { return false };
        self.condition.0.extend(tests);
        self.effects.0.extend(effects);
        true
    }
}

/// Reads choices that are written one to a line, or with semicolons between them.
pub fn read_choices(text: &str) -> Result<Vec<Choice>> {
    let mut choices = Vec::<Choice>::new();
    for line in text.lines() {
        let (mut words, earlier) = (String::new(), choices.len());
        for piece in line.split_inclusive(';') {
            // A semicolon before the arrow belongs to the words, unless it joins two clauses of the choice before.
            if piece.contains("->") || piece.contains('→') {
                choices.push((std::mem::take(&mut words) + piece).parse()?);
            } else if !words.is_empty() || !choices[earlier..].last_mut().is_some_and(|last| last.goes_on_with(piece)) {
                words += piece;
            }
        }
        choices.extend(non_empty(words.trim_end_matches([';', ' '])).map(|rest| rest.parse()).transpose()?);
    }
    check_choices(&choices)?;
    Ok(choices)
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.variable, self.comparison, self.values.join(" | "))
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.shift {
            Shift::To(value) => write!(f, "{} = {value}", self.variable),
            Shift::By(steps) => {
                write!(f, "{} {} {}", self.variable, if *steps < 0 { '-' } else { '+' }, steps.unsigned_abs())
            }
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&joined(&self.0, ", "))
    }
}

impl fmt::Display for Effects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&joined(&self.0, ", "))
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let marks = [(self.is_default, DEFAULT_MARK), (self.is_shown_closed, SHOWN_MARK)];
        marks.iter().filter(|(is_set, _)| *is_set).try_for_each(|(_, mark)| write!(f, "{mark} "))?;
        f.write_str(format!("{} -> {}", self.words, self.to).trim_start())?;
        let tails = [("if", self.condition.to_string()), ("then", self.effects.to_string())];
        tails.iter().filter(|(_, text)| !text.is_empty()).try_for_each(|(word, text)| write!(f, " {word} {text}"))
    }
}

serde_as_text!(Condition);
serde_as_text!(Effects);

pub fn check_choices(choices: &[Choice]) -> Result<()> {
    // Choices with the same words are one choice that leads different ways in different states.
    let worded = HashSet::<_>::from_iter(choices.iter().map(|it| &it.words).filter(|words| !words.is_empty()));
    if choices.len() > MAX_CHOICES || worded.len() > MAX_WORDED_CHOICES {
        return Err(Error::bad_input(format!(
            "A shot has at most {MAX_CHOICES} choices, and {MAX_WORDED_CHOICES} of them with words."
        )));
    }
    Ok(())
}
