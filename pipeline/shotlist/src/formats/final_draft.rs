//! A screenplay from Final Draft, whose paragraphs say what they are.

use roxmltree::Node;
use shotlock_model::{Result, time::Rate};

use super::{screenplay::Screenplay, xml};
use crate::{Warnings, table::Table, text};

pub fn is_one(text: &str) -> bool {
    const MOST_TAGS_BEFORE: usize = 4;
    text.split('<').take(MOST_TAGS_BEFORE).any(|tag| tag.starts_with("FinalDraft"))
}

/// Words in another style are in a `Text` of their own.
fn words_of(paragraph: Node) -> String {
    let runs = paragraph.children().filter(|child| xml::is(*child, "Text")).filter_map(|run| run.text());
    text::clean(&runs.collect::<String>()).replace('\n', " ")
}

/// A speech that is still being read: its line, its speaker, and its directions and words.
type Speech = (usize, String, Vec<String>);

pub fn table(text: &str, rate: Rate, warnings: &mut Warnings) -> Result<Table> {
    let document = xml::parse(text)?;
    let content = xml::child(document.root_element(), "Content");
    // Speeches that are said at once stand inside one paragraph.
    let paragraphs =
        content.into_iter().flat_map(|content| xml::outermost(content, &["Paragraph"])).flat_map(|paragraph| {
            xml::child(paragraph, "DualDialogue").map_or(vec![paragraph], |both| xml::outermost(both, &["Paragraph"]))
        });
    let has_scenes = paragraphs.clone().any(|paragraph| xml::attribute(paragraph, "Type") == Some("Scene Heading"));
    let (mut screenplay, mut speech) = (Screenplay::new(rate), None::<Speech>);
    let (mut line, mut counted_to) = (1, 0);
    for paragraph in paragraphs {
        line += document.input_text()[counted_to..paragraph.range().start].matches('\n').count();
        counted_to = paragraph.range().start;
        let (kind, words) = (xml::attribute(paragraph, "Type").unwrap_or("Action"), words_of(paragraph));
        match (kind, &mut speech) {
            _ if words.is_empty() => {}
            ("Parenthetical", Some((.., said))) => said.push(format!("({})", words.trim_matches(['(', ')']))),
            ("Dialogue" | "Lyrics", Some((.., said))) => said.push(words),
            _ => {
                end_speech(&mut screenplay, speech.take());
                match kind {
                    // Final Draft shows these in capitals, however they were typed.
                    "Scene Heading" => screenplay.scene(line, &words.to_uppercase()),
                    "Character" => speech = Some((line, words.to_uppercase(), Vec::new())),
                    "Shot" => screenplay.direction(line, &words),
                    // General text above the first scene is about the script.
                    "General" if has_scenes && !screenplay.has_begun() => {}
                    "Action" | "General" | "Dialogue" => screenplay.action(line, &[&words]),
                    // Transitions, acts, notes and the outline are not filmed.
                    _ => {}
                }
            }
        }
    }
    end_speech(&mut screenplay, speech);
    Ok(screenplay.into_table(warnings))
}

fn end_speech(screenplay: &mut Screenplay, speech: Option<Speech>) {
    if let Some((line, cue, said)) = speech.filter(|(.., said)| !said.is_empty()) {
        screenplay.speech(line, &cue, &said.iter().map(String::as_str).collect::<Vec<_>>());
    }
}
