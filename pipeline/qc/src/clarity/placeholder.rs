//! Words in square brackets that stand for others still to be written. These findings belong to the cut.

use shotlock_model::{
    finding::{Code, Finding},
    id::ShotId,
    rollout::Origin,
};
use shotlock_timeline::{
    cut::{Bus, CaptionMode, Cut, Item},
    explain::{CARD_FIELDS, Explainer, bracketed},
};

use crate::delivered::error_of;

const MARKERS: [&str; 5] = ["todo", "tbd", "tbc", "placeholder", "insert"];
/// In a title, these words also mark a placeholder. A caption may use them to describe a sound, as in `[title music]`.
const TITLE_MARKERS: [&str; 7] = ["title", "name", "date", "url", "link", "text", "here"];

const REWRITE: &str = "Write the real words in its place, or waive this if the brackets are meant.";

fn has_any(words: &str, markers: &[&str]) -> bool {
    words.split(|c: char| !c.is_alphabetic()).any(|word| markers.iter().any(|it| word.eq_ignore_ascii_case(it)))
}

fn in_speech(text: &str) -> impl Iterator<Item = &str> {
    bracketed(text).filter(|words| is_marked(words))
}

fn is_marked(words: &str) -> bool {
    has_any(words, &MARKERS) || CARD_FIELDS.iter().any(|(.., asks)| asks.eq_ignore_ascii_case(words))
}

/// Finds a title's placeholders. A line that is nothing but words in brackets is a placeholder, whatever the words are.
fn in_title(text: &str) -> impl Iterator<Item = &str> {
    bracketed(text).filter(|words| {
        let stands_alone = text.lines().any(|line| line.trim() == format!("[{words}]"));
        is_marked(words) || has_any(words, &TITLE_MARKERS) || stands_alone && words.contains(char::is_alphabetic)
    })
}

/// Each slide that is in the cut, with the placeholders that were drawn on it.
fn on_slides<'a>(cut: &'a Cut, explainer: &'a Explainer, is_slide: impl Fn(&Item) -> bool) -> Vec<(&'a Item, String)> {
    let (mut found, mut unplaced) = (Vec::new(), Some(&explainer.missing));
    for item in cut.items.iter().filter(|item| is_slide(item)) {
        let drafted = explainer.drafted.values().find(|it| Some(&it.shot) == item.shot.as_ref());
        let shown = drafted.and_then(|it| it.placeholders.as_ref().or_else(|| unplaced.take()));
        let own = item.shot.as_ref().and_then(|shot| explainer.slide(shot)?.drawing.as_ref()?.figure());
        let own = own.map(|figure| figure.placeholders(&[])).unwrap_or_default();
        found.extend(shown.into_iter().flatten().cloned().chain(own).map(|words| (item, words)));
    }
    found
}

fn finding(cut: &Cut, owner: &str, frames: [u32; 2], place: &str, words: &str, remedy: &str) -> Finding {
    let words = words.replace('\n', " ");
    let (key, message) = (format!("{owner}\n{words}"), format!("{place} still has the placeholder [{words}]."));
    error_of(cut, Code::Placeholder, &key, frames, message, remedy)
}

/// Finds the placeholders in a text that a player shows. Games write a choice that is an action in brackets, as in
/// `[Leave]`, so words that merely stand alone in brackets are not a placeholder.
pub fn player_placeholders(first: &Cut, shot: Option<&ShotId>, place: &str, text: &str) -> Vec<Finding> {
    let is_meant = |words: &&str| is_marked(words) || has_any(words, &TITLE_MARKERS) && shot.is_none();
    let found = bracketed(text).filter(is_meant).map(|words| finding(first, place, [0, 1], place, words, REWRITE));
    found.map(|finding| Finding { shot: shot.cloned().or(finding.shot.clone()), ..finding }).collect()
}

/// `is_slide` says whether an item shows a take that the explainer drew, and `line_of` gives its spoken line.
pub fn placeholders(
    cut: &Cut,
    explainer: Option<&Explainer>,
    is_slide: impl Fn(&Item) -> bool,
    line_of: impl Fn(&Item) -> Option<String>,
) -> Vec<Finding> {
    let mut findings = Vec::<Finding>::new();
    let mut find = |owner: &str, start: u32, frames: u32, place: &str, words: &str, remedy: &str| {
        let finding = finding(cut, owner, [start, start + frames], place, words, remedy);
        if findings.iter().all(|told| told.id != finding.id) {
            findings.push(finding);
        }
    };
    for title in &cut.titles {
        for words in in_title(&title.what.text).chain(in_title(&title.what.subtitle)) {
            find(&title.id, title.start, title.frames, &format!("The title {}", title.id), words, REWRITE);
        }
    }
    for caption in cut.captions.iter().filter(|_| cut.caption_mode != CaptionMode::Off) {
        for words in in_speech(&caption.what.replace('\n', " ")) {
            find(&caption.id, caption.start, caption.frames, &format!("The caption of {}", caption.id), words, REWRITE);
        }
    }
    for line in cut.sound_clips.iter().filter(|it| it.what.bus == Bus::Voice) {
        for words in in_speech(&cut.items.iter().find(|item| item.id == line.id).and_then(&line_of).unwrap_or_default())
        {
            find(&line.id, line.start, line.frames, &format!("The line of {}", line.id), words, REWRITE);
        }
    }
    for mark in &cut.annotations {
        for words in in_title(&mark.what.text) {
            find(&mark.id, mark.start, mark.frames, &format!("The annotation {}", mark.id), words, REWRITE);
        }
    }
    for tag in cut.tags.iter().filter(|tag| tag.what.contains(Origin::words(None))) {
        let shot = cut.clip(&tag.id).and_then(|clip| clip.shot.as_ref());
        let owner = shot.map_or(tag.id.as_str(), |shot| shot.as_str());
        let remedy = &format!("Set the origin of {} to recorded, simulated or generated.", tag.id);
        for words in bracketed(&tag.what) {
            find(owner, tag.start, tag.frames, &format!("The tag of shot {owner}"), words, remedy);
        }
    }
    for (item, words) in explainer.map(|explainer| on_slides(cut, explainer, is_slide)).unwrap_or_default() {
        let owner = item.shot.as_ref().map_or(item.id.as_str(), |shot| shot.as_str());
        let remedy = "Fill it in, on the task card or the slide, or take the shot out of the cut.";
        find(owner, item.start, item.frames, &format!("Shot {owner}"), &words, remedy);
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_that_describe_a_sound_or_cite_a_source_are_no_placeholder() {
        let said = "[door slams] [title music] Meet [The film's title], out [TBD].";
        assert_eq!(Vec::from_iter(in_speech(said)), ["The film's title", "TBD"]);
        let title = "Results [1] of Smith [CVPR 2024], by [your name]\n[Studio]\n[3]";
        assert_eq!(Vec::from_iter(in_title(title)), ["your name", "Studio"]);
    }
}
