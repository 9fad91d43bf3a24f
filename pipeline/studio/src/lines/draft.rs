//! Lines drafted by a language model, for a person to review.

use shotlock_api::DraftLines;
use shotlock_generate::Brief;
use shotlock_macros::handler;
use shotlock_model::{
    Error, Result,
    lines::{CharacterLine, DEFAULT_LINES},
    look::Sheet,
    shot::check_length,
    story::{Comparison, Condition, Test, Walk, overlap, same},
    take::Verdict,
};

use super::checked_words;
use crate::{Context, brief::listed_items, writer::Writer};

const MOST_LINES: u32 = 100;
const MOST_STATES: usize = 16;
/// At most this many of the character's lines are shown to the model, which must not repeat them.
const LINES_SHOWN: usize = 40;
const INSTRUCTIONS: &str = "You write spoken lines for one character in a game or film. Answer with a numbered list and \
    nothing else, one line to an item. Each is one or two short sentences in the character's own voice, with no name, \
    quotation marks or stage directions. No two say the same. The character speaks only of what it knows, and never of \
    what is off limits.";

/// Gives a condition for each state that passes `condition`. Each names the same variables as `condition`.
fn states(cast: &[Sheet], condition: &Condition) -> Result<Vec<Condition>> {
    let allowed = Walk::allowed_by(cast, condition)?;
    let count = allowed.values().fold(1, |count: usize, values| count.saturating_mul(values.len()));
    if !(1..=MOST_STATES).contains(&count) {
        return Err(Error::bad_input(format!(
            "{count} states pass \"{condition}\". Lines are drafted for 1 to {MOST_STATES} at once."
        )));
    }
    let mut states = vec![Vec::new()];
    for (variable, values) in &allowed {
        let test = |value: &String| Test {
            variable: variable.clone(),
            comparison: Comparison::Is,
            values: vec![value.clone()],
        };
        states = states
            .iter()
            .flat_map(|tests| values.iter().map(|value| [tests.clone(), vec![test(value)]].concat()))
            .collect();
    }
    Ok(states.into_iter().map(Condition).collect())
}

/// Describes what is true while `condition` holds, with a sentence for each of its variables.
pub(super) fn circumstances(cast: &[Sheet], condition: &Condition) -> String {
    let allowed = Walk::allowed_by(cast, condition).unwrap_or_default();
    let mut said = String::new();
    for (sheet, variable) in cast.iter().flat_map(|sheet| sheet.variables.iter().map(move |it| (sheet, it))) {
        let names = allowed.get(&variable.name).map_or(&[][..], Vec::as_slice);
        for name in names {
            let described = variable.values.iter().filter(|value| overlap(&value.name, name));
            let words = Vec::from_iter(described.map(|value| value.words.as_str())).join(" ");
            said += &format!("{}, {}: it is \"{name}\". {words}\n", sheet.name, variable.declaration());
        }
    }
    said
}

fn request(sheet: &Sheet, now: &str, about: &str, said: &[&str], count: u32) -> String {
    let said = said[said.len().saturating_sub(LINES_SHOWN)..].join("\n");
    let parts = [
        ("The character", &*sheet.name),
        ("Looks", &sheet.description),
        ("Speaks", &sheet.manner),
        ("Knows", &sheet.knows),
        ("Off limits", &sheet.off_limits),
        ("The state of the story", now),
        ("The moment", about),
        ("Already written, and not to be repeated", &said),
    ];
    let parts = parts
        .iter()
        .filter(|(_, words)| !words.is_empty())
        .map(|(heading, words)| format!("{heading}: {}\n\n", words.trim()));
    String::from_iter(parts) + &format!("Write exactly {count} lines.")
}

/// What follows `Pip:` or `Pip (softly):`.
fn after_name<'a>(item: &'a str, speaker: &str) -> Option<&'a str> {
    let (name, words) = item.split_once(':')?;
    (same(name.split('(').next()?, speaker) && !words.trim().is_empty()).then_some(words)
}

/// Gives only the spoken words, without the speaker's name, the quotation marks, or directions before or after them.
fn bare(item: &str, speaker: &str) -> String {
    let unescaped = serde_json::from_str::<String>(item.trim().trim_end_matches(',')).ok();
    let whole = unescaped.as_deref().unwrap_or(item).trim();
    std::iter::successors(Some(whole), |words| peeled(words, speaker)).last().unwrap_or(whole).replace('*', "")
}

/// Strips the outermost thing that is not spoken, or gives `None` where there is nothing to strip.
fn peeled<'a>(words: &'a str, speaker: &str) -> Option<&'a str> {
    const QUOTES: [[char; 2]; 6] = [['"', '"'], ['“', '”'], ['\'', '\''], ['‘', '’'], ['«', '»'], ['「', '」']];
    const ASIDES: [[char; 2]; 3] = [['(', ')'], ['[', ']'], ['*', '*']];
    let ends_a_sentence = |rest: &&str| rest.trim_end().ends_with(|c: char| !c.is_alphanumeric() && c != ',');
    // In `*Never* again` the asterisks mark stress, not a stage direction.
    let starts_one = |rest: &&str| rest.trim_start().starts_with(|c: char| c.is_uppercase() || "\"“".contains(c));
    let aside = |&[open, close]: &[char; 2]| {
        let before = words.strip_prefix(open).and_then(|rest| Some(rest.split_once(close)?.1)).filter(starts_one);
        before.or_else(|| Some(words.strip_suffix(close)?.rsplit_once(open)?.0).filter(ends_a_sentence))
    };
    let within = |&[open, close]: &[char; 2]| words.strip_prefix(open)?.strip_suffix(close);
    let rest = after_name(words, speaker).or_else(|| ASIDES.iter().find_map(aside));
    Some(rest.or_else(|| QUOTES.iter().chain(&[['*', '*']]).find_map(within))?.trim())
}

fn lines_in(answer: &str, speaker: &str) -> Vec<String> {
    // A model that ran out of room while it thought has said nothing.
    let said = answer.rsplit("</think>").next().and_then(|rest| rest.split("<think>").next()).unwrap_or_default();
    let is_spoken = |line: &str| line.trim().starts_with(['"', '“']) || after_name(line, speaker).is_some();
    let items = listed_items(said, &|line| is_spoken(line).then(|| line.into()));
    items.iter().flat_map(|item| checked_words(&bare(item, speaker))).collect()
}

#[handler]
async fn draft_lines(cx: &Context, asked: DraftLines) -> Result<Vec<String>> {
    let progress = &cx.progress;
    let count = asked.count.unwrap_or(DEFAULT_LINES);
    if !(1..=MOST_LINES).contains(&count) {
        return Err(Error::bad_input(format!("Ask for 1 to {MOST_LINES} lines.")));
    }
    check_length("moment", &asked.about)?;
    let snapshot = cx.snapshot().await?;
    let (sheet, cast, mut known) =
        (snapshot.sheet(&asked.sheet)?.clone(), snapshot.draft.cast.clone(), snapshot.lines.to_vec());
    known.retain(|line| line.sheet == sheet.name && line.verdict != Some(Verdict::Rejected));
    let (states, writer) = (
        states(&cast, &asked.condition)?,
        Writer::chosen(&cx.machine, &snapshot.project.generators, asked.url, asked.model)?,
    );
    let mut drafted = Vec::<CharacterLine>::new();
    for (condition, done) in states.iter().zip(0..) {
        progress.step(done, states.len() as u32)?;
        let said: Vec<_> = known.iter().chain(&drafted).map(|line| line.words.as_str()).collect();
        let request = request(&sheet, &circumstances(&cast, condition), &asked.about, &said, count);
        let answer =
            writer.ask(cx, Brief { instructions: INSTRUCTIONS, request }, None, "No lines were drafted").await?;
        let mut lines = lines_in(&answer, &sheet.name).into_iter().peekable();
        lines.peek().ok_or_else(|| Writer::no_list_of("lines", &answer))?;
        drafted.extend(lines.take(count as usize).map(|words| CharacterLine {
            id: String::new(),
            sheet: sheet.name.clone(),
            words,
            condition: condition.clone(),
            about: asked.about.trim().into(),
            model: Some(writer.model().into()),
            verdict: None,
        }));
    }
    super::commit_new_lines(cx.edit().await?, "Drafted", drafted).await
}
