//! How a transcript differs from a written line, leaving aside what only spelling and punctuation tell apart.

use std::ops::Range;

use shotlock_timeline::cut::captions;
use similar::{Algorithm, DiffTag};

/// Two spellings that are this alike, with their vowels or without, are taken for the same sounds.
const SAME_SOUND: f64 = 0.7;
/// A transcriber cannot know how a name is spelt.
const SAME_NAME: f64 = 0.3;
const FEWEST_CONSONANTS: usize = 2;
/// These words are barely spoken, and a transcriber adds and drops them.
const SLIGHT: [&str; 16] =
    ["a", "an", "the", "and", "of", "to", "in", "is", "are", "have", "will", "it", "oh", "ah", "uh", "um"];
const CONTRACTIONS: [(&str, &str); 11] = [
    ("can't", "can not"),
    ("cannot", "can not"),
    ("won't", "will not"),
    ("n't", " not"),
    ("'m", " am"),
    ("'re", " are"),
    ("'ll", " will"),
    ("'ve", " have"),
    ("gonna", "going to"),
    ("wanna", "want to"),
    ("%", " percent"),
];
const SMALL_NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
    fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const UNITS: &str = "no hundred thousand million";

pub struct Comparison {
    /// The percentage of the line's words that are wrong.
    pub wrong_percent: f64,
    /// The largest difference, as in `says “left” for “right”`. Empty where there is none.
    pub difference: String,
    pub differs_in_a_number: bool,
}

struct Word {
    text: String,
    is_name: bool,
    /// The word was written in digits.
    is_figure: bool,
}

impl Comparison {
    pub fn of(line: &str, heard: &str) -> Self {
        let (line, heard) = (words_of(line), words_of(heard));
        let [written, said] = [&line, &heard].map(|words| Vec::from_iter(words.iter().map(|word| word.text.as_str())));
        let (mut wrong, mut largest, mut differs_in_a_number) = (0, (0, String::new()), false);
        for operation in similar::capture_diff_slices(Algorithm::Myers, &written, &said) {
            let (tag, old, new): (_, Range<usize>, Range<usize>) = operation.as_tag_tuple();
            let words = if tag == DiffTag::Equal { 0 } else { wrong_words(&line[old.clone()], &heard[new.clone()]) };
            wrong += words;
            differs_in_a_number |=
                words > 0 && line[old.clone()].iter().chain(&heard[new.clone()]).any(|word| word.is_figure);
            if words > largest.0 {
                let (written, said) = (written[old].join(" "), said[new].join(" "));
                let difference = match tag {
                    DiffTag::Delete => format!("leaves out “{written}”"),
                    DiffTag::Insert => format!("adds “{said}”"),
                    _ => format!("says “{said}” for “{written}”"),
                };
                largest = (words, difference);
            }
        }
        Self {
            wrong_percent: (100.0 * wrong as f64 / line.len().max(1) as f64).min(100.0),
            difference: largest.1,
            differs_in_a_number,
        }
    }
}

/// How many words are wrong where `heard` stands in place of `written`.
fn wrong_words(written: &[Word], heard: &[Word]) -> usize {
    let telling = |words: &[Word]| words.iter().filter(|word| !SLIGHT.contains(&word.text.as_str())).count();
    let denials = |words: &[Word]| words.iter().filter(|word| ["not", "never"].contains(&word.text.as_str())).count();
    let [one, other] = [written, heard].map(|words| String::from_iter(words.iter().map(|word| word.text.as_str())));
    let consonants = |text: &str| text.replace(['a', 'e', 'i', 'o', 'u', 'y', 'h', 'w'], "").replace(['c', 'q'], "k");
    let skeletons = [consonants(&one), consonants(&other)];
    // "He" and "you" have no consonant that counts, which must not make them the same word.
    let has_skeletons = skeletons.iter().all(|letters| letters.chars().count() >= FEWEST_CONSONANTS);
    let of_skeletons = if has_skeletons { strsim::normalized_levenshtein(&skeletons[0], &skeletons[1]) } else { 0.0 };
    let likeness = strsim::normalized_levenshtein(&one, &other).max(of_skeletons);
    if is_a_foreign_number(written, heard) || is_a_foreign_number(heard, written) {
        return 0;
    }
    let least = if written.iter().any(|word| word.is_name) { SAME_NAME } else { SAME_SOUND };
    let sounds_alike = !one.is_empty() && !other.is_empty() && likeness >= least;
    if sounds_alike && denials(written) == denials(heard) { 0 } else { telling(written).max(telling(heard)) }
}

/// Only English number words are known, so digits may stand for any words that are not among them.
fn is_a_foreign_number(figure: &[Word], words: &[Word]) -> bool {
    let is_english =
        |word: &Word| [SMALL_NUMBERS, TENS, UNITS].iter().any(|all| all.split(' ').any(|it| it == word.text));
    !figure.is_empty() && !words.is_empty() && figure.iter().all(|word| word.is_figure) && !words.iter().any(is_english)
}

pub(super) fn plain_words(text: &str) -> Vec<String> {
    words_of(text).into_iter().map(|word| word.text).collect()
}

/// Splits a text into lower-case words, with numbers and contractions written out, and without directions in brackets.
fn words_of(text: &str) -> Vec<Word> {
    let spoken = text.split(['(', ')', '[', ']']).step_by(2).collect::<Vec<_>>().join(" ").replace('’', "'");
    let (mut words, mut starts_a_sentence) = (Vec::new(), true);
    for token in spoken.split_whitespace() {
        let is_name = !starts_a_sentence && token.starts_with(char::is_uppercase) && !token.starts_with("I'");
        starts_a_sentence = token.ends_with(['.', '!', '?']);
        let plain = CONTRACTIONS.iter().fold(token.to_lowercase(), |text, (short, long)| text.replace(short, long));
        for word in plain.replace(['\'', ','], "").split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()) {
            let texts = match word.parse() {
                Ok(year @ 1100..2100) if year % 100 >= 10 => [year / 100, year % 100].map(number_words).concat(),
                Ok(number) => number_words(number),
                // Scripts that set no spaces are compared character by character.
                Err(_) if captions::width(word) > word.chars().count() => word.chars().map(String::from).collect(),
                Err(_) => vec![word.to_owned()],
            };
            let is_figure = word.parse::<u32>().is_ok();
            words.extend(texts.into_iter().map(|text| Word { is_name: is_name && text != "i", is_figure, text }));
        }
    }
    words
}

fn number_words(number: u32) -> Vec<String> {
    let nth = |names: &str, nth: u32| names.split_whitespace().nth(nth as usize).map(String::from);
    let (mut words, rest): (Vec<String>, u32) = match number {
        0..20 => return nth(SMALL_NUMBERS, number).into_iter().collect(),
        20..100 => (nth(TENS, number / 10 - 2).into_iter().collect(), number % 10),
        _ => {
            let units = [(1_000_000, "million"), (1000, "thousand")];
            let (unit, name) = units.into_iter().find(|&(unit, _)| number >= unit).unwrap_or((100, "hundred"));
            ([number_words(number / unit), vec![name.into()]].concat(), number % unit)
        }
    };
    if rest > 0 {
        words.extend(number_words(rest));
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_spelling_tells_apart_is_the_same_line() {
        for (line, heard) in [
            ("We can't stay here tonight.", "We cannot stay here to night!"),
            ("There are three hundred and twelve steps.", "There are 312 steps"),
            ("(whispering) Run, Kaelith, run!", "Run, Caleth, run."),
            ("It's all right, I'm their guide.", "It is alright, I am there guide."),
            ("It was nineteen eighty-four.", "It was 1984."),
            ("Wir haben drei Schiffe.", "Wir haben 3 Schiffe."),
            ("灯りを消して。", "灯りを消して"),
        ] {
            assert_eq!(Comparison::of(line, heard).wrong_percent, 0.0, "{heard}");
        }
    }

    #[test]
    fn a_word_that_is_changed_lost_or_added_is_named() {
        for (heard, difference) in [
            ("We must turn right at the old bridge.", "says “right” for “left”"),
            ("We must not turn left at the old bridge.", "adds “not”"),
            ("We must turn left.", "leaves out “at the old bridge”"),
        ] {
            let comparison = Comparison::of("We must turn left at the old bridge.", heard);
            assert_eq!(comparison.difference, difference);
            assert!(comparison.wrong_percent >= 12.5);
        }
        assert_eq!(Comparison::of("I can go.", "I can't go.").difference, "adds “not”");
        assert_eq!(Comparison::of("You did it.", "He did it.").difference, "says “he” for “you”");
        assert_eq!(Comparison::of("We have 7 ships.", "We have three ships.").difference, "says “three” for “seven”");
    }
}
