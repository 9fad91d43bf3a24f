//! Numbers that a person has typed, against the facts that the logs give.
//!
//! A number is held to a fact only where its own clause names what that fact measures, so that "3 seeds" and "a 7-joint
//! arm" are left alone.

use shotlock_model::{
    finding::{Code, Finding, Severity},
    words::{self, is_among},
};
use shotlock_timeline::{
    cut::{Cut, Item},
    explain::{Fact, read_amount},
};

use crate::delivered::error_of;

/// Each is a measure's word in the name of a fact, with the words that people use for it.
const MEASURES: [(&str, &str); 5] = [
    ("success", "success successes successful succeeds succeed succeeded solves solved"),
    ("reward", "reward rewards return returns"),
    ("loss", "loss"),
    ("accuracy", "accuracy accurate"),
    ("score", "score scores"),
];
/// The same for what narrows a measure down.
const QUALIFIERS: [(&str, &str); 5] = [
    ("held-out", "held-out held unseen novel"),
    ("hardware", "hardware real real-world"),
    ("training conditions", "familiar seen"),
    ("at the start", "start starts initially initial untrained"),
    ("at the end", "end ends final finally"),
];
const COUNTED: &str = "steps iterations epochs episodes";
/// A number next to one of these is a difference, a threshold or a setting, and not a result.
const BEFORE_OTHERS: &str = "by within ± every per each first last figure table section seed seeds";
const AFTER_OTHERS: &str = "more less fewer higher lower better worse faster slower times points percentage confidence interval \
    intervals bootstrap wilson ci seeds seed runs tasks methods conditions cm mm ms seconds minutes hours hz";
const AT_LEAST: &str = "over above least exceeds beyond";
const AT_MOST: &str = "under below most";
const ROUGHLY: &str = "about around roughly nearly almost approximately";
/// A plain number is of a measure only within this many words of the measure's name.
const NEAR_WORDS: usize = 6;

fn words_of(text: &str) -> Vec<String> {
    let plain = text
        .to_lowercase()
        .replace(" percent ", "% ")
        .replace(" percent.", "%.")
        .replace(" %", "%")
        .replace('/', " of ");
    let trimmed =
        plain.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && !"%-−±".contains(c)));
    trimmed.filter(|word| !word.is_empty()).map(Into::into).collect()
}

/// A number as it was typed.
struct Claim {
    written: String,
    value: f64,
    /// How far off it may be, given how many digits it has.
    slack: f64,
    is_share: bool,
    /// The word after it.
    next: String,
}

impl Claim {
    fn at(words: &[String], at: usize) -> Option<Self> {
        let word = |nth: usize| words.get(nth).map_or("", String::as_str);
        let (own, before) = (word(at), word(at.wrapping_sub(1)));
        let value = read_amount(&own.replace('m', "M"))
            .filter(|_| own.trim_start_matches(['-', '−']).starts_with(|c: char| c.is_ascii_digit()))?;
        if is_among(before, BEFORE_OTHERS)
            || is_among(word(at + 1), AFTER_OTHERS)
            || before == "of" && read_amount(word(at.wrapping_sub(2))).is_some()
        {
            return None;
        }
        if let Some(all) =
            read_amount(word(at + 2)).filter(|&all| word(at + 1) == "of" && all >= value && !own.ends_with('%'))
        {
            let written = words[at..at + 3].join(" ");
            return Some(Self { written, value: value / all, slack: 1e-6, is_share: true, next: String::new() });
        }
        let scale =
            [("thousand", 1e3), ("million", 1e6), ("billion", 1e9)].into_iter().find(|(name, _)| *name == word(at + 1));
        let digits = own.replace(|c: char| !c.is_ascii_digit(), "");
        // Zeros at the end of a whole number may stand for any digits, but not in a percentage.
        let telling = if own.contains(['.', '%']) { &*digits } else { digits.trim_end_matches('0') };
        let (value, whole) = (value * scale.map_or(1.0, |(_, by)| by), telling.parse::<f64>().ok()?);
        let last_digit = if whole > 0.0 { value.abs() / whole } else { 0.01 };
        let slack = (last_digit / 2.0).max(if is_among(before, ROUGHLY) { 0.1 * value.abs() } else { 0.0 });
        let next = word(at + 1 + usize::from(scale.is_some())).into();
        Some(Self { written: own.into(), value, slack, is_share: own.ends_with('%'), next })
    }

    fn agrees_with(&self, fact: &Fact, before: &str) -> bool {
        let words = words_of(&fact.value);
        let mut stated = (0..words.len()).filter_map(|at| Self::at(&words, at));
        stated.any(|it| match self.value - it.value {
            gap if is_among(before, AT_LEAST) && gap <= 0.0 || is_among(before, AT_MOST) && gap >= 0.0 => true,
            gap => {
                gap.abs()
                    <= self.slack.max(if it.written.contains(' ') {
                        0.0
                    } else {
                        it.slack.min(0.005 * it.value.abs().max(1.0))
                    }) + 1e-9
            }
        })
    }
}

/// The facts that the number at this place of a sentence may be about.
fn candidates<'a>(words: &[String], at: usize, claim: &Claim, facts: &'a [Fact]) -> Vec<&'a Fact> {
    let says = |list: &str| words.iter().any(|word| is_among(word, list));
    let parts =
        |fact: &Fact| fact.name.rsplit_once(", ").map(|(method, what)| (method.to_lowercase(), what.to_lowercase()));
    let is_counted = is_among(&claim.next, COUNTED);
    let measures = |fact: &&Fact| {
        let Some((_, what)) = parts(fact) else { return false };
        let near = if claim.is_share { words } else { &words[at.saturating_sub(NEAR_WORDS)..words.len().min(at + 3)] };
        let is_named =
            |(measure, names): &(&str, &str)| what.contains(measure) && near.iter().any(|word| is_among(word, names));
        match is_counted {
            true => what == claim.next && says("train trains trained training"),
            false => claim.is_share == fact.value.contains('%') && MEASURES.iter().any(is_named),
        }
    };
    let mut found: Vec<_> = facts.iter().filter(measures).collect();
    let sentence = format!(" {} ", words.join(" "));
    let is_of_a_named_method = |fact: &&Fact| {
        parts(fact).is_some_and(|(method, _)| sentence.contains(&format!(" {} ", words_of(&method).join(" "))))
    };
    let is_ours = |fact: &&Fact| {
        says("we our ours") && parts(fact).map(|it| it.0) == facts.iter().filter_map(parts).next().map(|it| it.0)
    };
    if found.iter().any(|fact| is_of_a_named_method(fact) || is_ours(fact))
        && !says("baseline baselines others against")
    {
        found.retain(|fact| is_of_a_named_method(fact) || is_ours(fact));
    }
    // A sentence with several numbers may give each its own qualifier.
    let is_alone = (0..words.len()).filter_map(|at| Claim::at(words, at)).count() == 1;
    for (qualifier, _) in QUALIFIERS.iter().filter(|(_, names)| is_alone && says(names)) {
        if found.iter().any(|fact| fact.name.contains(qualifier)) {
            found.retain(|fact| fact.name.contains(qualifier));
        }
    }
    found
}

/// Each number in the text that agrees with none of the facts that it may be about, with those facts.
fn contradictions<'a>(text: &str, facts: &'a [Fact]) -> Vec<(String, Vec<&'a Fact>)> {
    let mut found = Vec::new();
    for words in text.replace(". ", "\n").split(['\n', '!', '?', ';']).map(words_of) {
        for (at, claim) in (0..words.len()).filter_map(|at| Some((at, Claim::at(&words, at)?))) {
            let (about, before) =
                (candidates(&words, at, &claim, facts), words.get(at.wrapping_sub(1)).map_or("", String::as_str));
            // "More than" and "less than" are told by their first word.
            let before = match (before, words.get(at.wrapping_sub(2)).map(String::as_str)) {
                ("than", Some("more")) => "over",
                ("than", _) => "under",
                _ => before,
            };
            if !about.is_empty() && !about.iter().any(|fact| claim.agrees_with(fact, before)) {
                found.push((claim.written, about));
            }
        }
    }
    found
}

fn warning(cut: &Cut, item: &Item, key: &str, message: String, remedy: &str) -> Finding {
    let finding = error_of(cut, Code::Fact, &format!("{}\n{key}", item.id), [item.start, item.end()], message, remedy);
    Finding { severity: Severity::Warning, ..finding }
}

/// `text` is a person's own words on or over this item, as they were typed.
pub fn typed_numbers(cut: &Cut, item: &Item, text: &str, facts: &[Fact]) -> Vec<Finding> {
    let finding = |(written, about): (String, Vec<&Fact>)| {
        let logged =
            words::list(about.iter().take(3).map(|fact| format!("{} for “{}”", fact.short_value(), fact.name)));
        let remedy = format!(
            "Write {{{{{}}}}} in its place, which follows the logs. Waive this if it is about something else.",
            about[0].name
        );
        warning(
            cut,
            item,
            &format!("{written}\n{logged}"),
            format!("{} says {written}, and the logs give {logged}.", item.naming()),
            &remedy,
        )
    };
    contradictions(text, facts).into_iter().map(finding).collect()
}

pub fn outdated_recording(cut: &Cut, item: &Item, recorded: &str, line: &str) -> Finding {
    let message = format!("{} was recorded as “{recorded}”, and its line is now “{line}”.", item.naming());
    warning(cut, item, &format!("{recorded}\n{line}"), message, "Record the line again.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrong(text: &str) -> Vec<String> {
        let facts = [
            ("Varied, reward at the start", "−1,310"),
            ("Varied, reward at the end", "−166"),
            ("Varied, steps", "122,880"),
            ("Varied, success in training conditions", "98% (59 of 60)"),
            ("Varied, success in held-out conditions", "62% (37 of 60)"),
            ("Fixed, success in held-out conditions", "30% (18 of 60)"),
        ];
        let facts = facts.map(|(name, value)| Fact {
            name: name.into(),
            value: value.into(),
            how: String::new(),
            files: Vec::new(),
        });
        contradictions(text, &facts).into_iter().map(|(written, _)| written).collect()
    }

    #[test]
    fn a_number_that_the_logs_contradict_is_found() {
        for (text, number) in [
            ("It succeeds 95% of the time.", "95%"),
            ("In unseen conditions we succeed in 98 percent of trials.", "98%"),
            ("Fixed succeeds in 62% of held-out trials.", "62%"),
            ("It succeeds in 50 of 60 trials.", "50 of 60"),
            ("Held-out success is over 90%.", "90%"),
            ("The final reward is -120.", "-120"),
            ("We train for 1 million steps.", "1"),
        ] {
            assert_eq!(wrong(text), [number], "{text}");
        }
    }

    #[test]
    fn a_rounded_number_or_one_about_something_else_is_not() {
        for text in [
            "Varied succeeds in 62% of held-out trials, against 30%.",
            "Success is 61.7%, or 37/60. That is about 60% success, and more than 50% success.",
            "Success rises by 32%, with 95% intervals over 3 seeds.",
            "Success: within 4 cm for the last 2 seconds.",
            "The reward goes from -1,300 to −170, after training for 120k steps.",
            "The arm has 7 joints and is 20% lighter. An episode has 200 steps.",
            "Success is {{Varied, success in held-out conditions}}.",
        ] {
            assert_eq!(wrong(text), [""; 0], "{text}");
        }
    }
}
