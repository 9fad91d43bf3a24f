//! Finds what is said aloud in a sentence, and who says it.

use std::ops::Range;

use super::{read, tokens::QUOTES};
use crate::time::Rate;

const VERBS: &str = "say says said saying ask asks asked asking whisper whispers whispered whispering shout shouts shouted \
    shouting yell yells yelled yelling scream screams screamed screaming reply replies replied replying answer answers \
    answered mutter mutters muttered muttering murmur murmurs murmured murmuring mumbles calls calling cries cry crying tells \
    telling speaks speaking exclaims adds announces declares explains growls hisses snaps sighs laughs sings singing pleads \
    warns insists orders narrates sagt ruft flüstert fragt schreit antwortet dit crie chuchote murmure demande répond dice \
    grita susurra pregunta responde diz sussurra pergunta chiede говорит шепчет кричит спрашивает";
/// Languages that write no spaces end the words before a speech with one of these.
const UNSPACED_VERBS: [&str; 7] = ["说道", "喊道", "问道", "说", "說", "问", "喊"];
/// Labels of a voice with no face.
const NARRATORS: &str = "vo v.o voiceover voice-over voice narrator narration dialogue dialog line 旁白";
/// Quotation marks after these hold lettering, or the name of something.
const NOT_SPEAKERS: &str = "sign signs signpost text texts title titles subtitle caption card logo label banner poster \
    billboard screen on-screen onscreen display monitor note letter message headline tagline slogan cta hook overlay super \
    graphic button popup tooltip notification graffiti shirt t-shirt terminal prompt page app ui lettering words reads reading \
    written types typed shows showing displays sound sfx music song audio camera mood style subject action setting that which \
    texto título texte titre schild einblendung 字幕 文字 标题";
const PRONOUNS: &str = "he she they it er sie il elle él ella";
const JOINERS: &str = "and as while then but who";
const MOST_NAME_WORDS: usize = 4;
const MOST_NAME_CHARS: usize = 60;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Speech {
    pub speaker: Option<String>,
    pub words: String,
}

/// Who a quotation is given to.
enum Speaker {
    Named(String),
    /// The speaker is whoever was named before, as in "Mara turns and says".
    Implied,
    Unseen,
    /// The quotation is lettering, which nobody speaks.
    Nobody,
}

/// The shot's spoken line: a line of text for each speech, as `Mara: We are early.`
pub fn spoken_line(sentence: &str) -> Option<String> {
    let written = |Speech { speaker, words }| speaker.map(|name| name + ": ").unwrap_or_default() + &words;
    speeches(sentence).into_iter().map(written).reduce(|all, next| format!("{all}\n{next}"))
}

pub fn speeches(sentence: &str) -> Vec<Speech> {
    let quotations = quotations(sentence);
    let mut speeches = Vec::<Speech>::new();
    for (nth, Quotation { whole, words }) in quotations.iter().enumerate() {
        let before = &sentence[nth.checked_sub(1).map_or(0, |last| quotations[last].whole.end)..whole.start];
        let after = &sentence[whole.end..quotations.get(nth + 1).map_or(sentence.len(), |next| next.whole.start)];
        let found = named_before(before).or_else(|| named_after(after)).or_else(|| {
            let stands_alone = before.trim_end().ends_with(['.', ',', ';', '!', '?', '-', '–', '—', '|']);
            let is_whole = words.ends_with(['.', '!', '?', '…']);
            let is_near_lettering = [before, after].iter().any(|text| has_word(text, NOT_SPEAKERS));
            (stands_alone && is_whole && !is_near_lettering).then_some(Speaker::Implied)
        });
        let speaker = match found {
            None | Some(Speaker::Nobody) => continue,
            Some(Speaker::Named(name)) => Some(name),
            Some(Speaker::Unseen) => None,
            Some(Speaker::Implied) => subject_of(before).or_else(|| speeches.last()?.speaker.clone()),
        };
        if speaker.as_deref().is_some_and(is_lettering) {
            continue;
        }
        match speeches.last_mut().filter(|last| last.speaker == speaker) {
            Some(last) => last.words += &format!(" {words}"),
            None => speeches.push(Speech { speaker, words: (*words).into() }),
        }
    }
    for speech in &mut speeches {
        // The comma of `"Wait," she says` belongs to the sentence around it.
        if let Some(words) = speech.words.strip_suffix(',') {
            speech.words = format!("{words}.");
        }
    }
    speeches
}

struct Quotation<'a> {
    whole: Range<usize>,
    words: &'a str,
}

fn quotations(sentence: &str) -> Vec<Quotation<'_>> {
    let mut pairs = Vec::from(QUOTES);
    pairs.extend([('‘', &['’'][..]), ('\'', &['\''][..])]);
    let (mut found, mut from) = (Vec::new(), 0);
    for (start, mark) in sentence.char_indices() {
        let Some(pair) = pairs.iter().position(|(opener, _)| *opener == mark).filter(|_| start >= from) else {
            continue;
        };
        // A mark that follows a digit or a letter stands for inches or is an apostrophe.
        if sentence[..start].ends_with(|c: char| c.is_alphanumeric() && (mark.is_ascii() || c.is_ascii())) {
            continue;
        }
        let rest = &sentence[start + mark.len_utf8()..];
        let is_apostrophe = |(at, closer): &(usize, &str)| {
            "'’".contains(closer) && rest[at + closer.len()..].starts_with(char::is_alphabetic)
        };
        let Some((length, closer)) = rest.match_indices(pairs[pair].1).find(|closer| !is_apostrophe(closer)) else {
            // No later mark of this kind is closed either.
            pairs.remove(pair);
            continue;
        };
        from = sentence.len() - rest.len() + length + closer.len();
        if rest[..length].contains(char::is_alphanumeric) {
            found.push(Quotation { whole: start..from, words: rest[..length].trim() });
        }
    }
    found
}

fn is_among(word: &str, list: &str) -> bool {
    let key = word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    crate::words::is_among(&key, list)
}

fn has_word(text: &str, list: &str) -> bool {
    text.split_whitespace().any(|word| is_among(word, list))
}

/// Whether the supposed speaker is a piece of lettering. "A sign on the door" is lettering, and "a man with a sign" is
/// not.
fn is_lettering(speaker: &str) -> bool {
    let mut head = speaker.split_whitespace().take_while(|word| !is_among(word, "with in on at by of behind near"));
    head.any(|word| is_among(word, NOT_SPEAKERS))
}

/// Finds a speaker who is named before the quotation, as in `Mara says softly,` or `MARA (whispering):`.
fn named_before(before: &str) -> Option<Speaker> {
    let text = before.trim_end_matches([' ', ':', '：', ',', '，']);
    let is_labelled = before[text.len()..].contains([':', '：']);
    // A full stop with no space after it is part of "V.O." or "Dr.X".
    let statement = text.rsplit([';', '|', '\n', '。']).next()?.rsplit(". ").next()?;
    let clause = statement.rsplit([',', '，']).next()?;
    if let Some(name) = UNSPACED_VERBS.iter().find_map(|verb| clause.strip_suffix(verb)) {
        return Some(name_in(name));
    }
    let words: Vec<_> = clause.split_whitespace().collect();
    let is_near = |verb: &usize| words.len() - verb <= 1 + MOST_NAME_WORDS && !words[*verb].starts_with('(');
    if let Some(verb) = words.iter().rposition(|word| is_among(word, VERBS)).filter(is_near) {
        let is_of_lettering = words[verb.saturating_sub(1)..].iter().any(|word| is_among(word, NOT_SPEAKERS));
        let start = words[..verb].iter().rposition(|word| is_among(word, JOINERS)).map_or(0, |joiner| joiner + 1);
        let refers_back =
            start > 0 && is_among(words[start - 1], "who") || has_word(&words[start..verb].join(" "), PRONOUNS);
        return Some(match last_name(statement).filter(|_| refers_back) {
            _ if is_of_lettering => Speaker::Nobody,
            Some(name) => Speaker::Named(name.into()),
            None => name_in(&words[start..verb].join(" ")),
        });
    }
    if !is_labelled {
        return has_word(words.last()?, NARRATORS).then_some(Speaker::Unseen);
    }
    // In `Dario, on the phone:` the name comes before the comma.
    let is_name = |text: &&str| !text.starts_with(char::is_lowercase) && text.split(' ').count() <= MOST_NAME_WORDS;
    let labels = [clause, statement.split(',').next()?].map(|text| text.split('(').next().unwrap_or(text).trim());
    Some(match labels.into_iter().find(is_name) {
        _ if has_word(labels[0], NARRATORS) && !has_word(labels[0], "text title") => Speaker::Unseen,
        _ if has_word(clause, NOT_SPEAKERS) => Speaker::Nobody,
        Some(name) => name_in(name),
        None => return None,
    })
}

/// The name just before `who` or `and she`, as in "Tom looks at Mara, who says".
fn last_name(statement: &str) -> Option<&str> {
    let words: Vec<_> = statement.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let is_link = |word: &&&str| is_among(word, JOINERS) || is_among(word, PRONOUNS);
    let name = words.get(1..)?.iter().rev().skip_while(|word| !is_link(word)).find(|word| !is_link(word))?;
    name.starts_with(char::is_uppercase).then_some(name)
}

/// Finds a speaker who is named after the quotation, as in `says Mara` or `she whispers`.
fn named_after(after: &str) -> Option<Speaker> {
    let clause = after.trim_start_matches([',', ' ']).split([',', '.', ';', '|', ':']).next()?;
    let words: Vec<_> = clause.split_whitespace().collect();
    match words.iter().take(1 + MOST_NAME_WORDS).position(|word| is_among(word, VERBS))? {
        // `Pip answers: "…"` leads up to the next quotation.
        _ if after.trim_end().ends_with(':') || words[0].starts_with(char::is_uppercase) && after.trim() == clause => {
            None
        }
        0 => {
            let is_name = |word: &&&str| !is_among(word, JOINERS) && !is_among(word, "to in at with from");
            Some(name_in(&words[1..].iter().take_while(is_name).copied().collect::<Vec<_>>().join(" ")))
        }
        verb => Some(name_in(&words[..verb].join(" "))),
    }
}

fn name_in(words: &str) -> Speaker {
    subject_of(&format!("{words} says")).filter(|name| name != "says").map_or(Speaker::Implied, Speaker::Named)
}

/// Who does something in `text`, where that is a name and not a pronoun.
fn subject_of(text: &str) -> Option<String> {
    let subject = read(text, Rate::FILM).parts.subject?;
    let words = subject.split(',').next()?.split_whitespace();
    let name: Vec<_> = words.take_while(|word| !is_among(word, JOINERS) && !is_among(word, VERBS)).collect();
    let name = name.join(" ");
    let is_name = !name.is_empty() && name.chars().count() <= MOST_NAME_CHARS && !name.contains(':');
    (is_name && !is_among(&name, PRONOUNS)).then_some(name)
}
