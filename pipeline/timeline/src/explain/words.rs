//! What a person's words may hold: `{{the name of a fact}}`, and LaTeX between dollar signs.

use super::Fact;

/// The start of the placeholder that stands for a fact which the logs do not give.
pub(super) const UNKNOWN_FACT: &str = "TBD: no fact is called";

impl Fact {
    /// The value without the counts that may follow it in brackets.
    pub fn short_value(&self) -> &str {
        self.value.split(" (").next().unwrap_or_default()
    }
}

/// Each `{{name}}` in the text.
pub fn facts_named(text: &str) -> impl Iterator<Item = &str> {
    let plain = runs(text).into_iter().filter(|run| !run.is_maths);
    plain.flat_map(|run| run.text.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0)))
}

pub fn find_fact<'a>(facts: &'a [Fact], name: &str) -> Option<&'a Fact> {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| c.is_whitespace() || c == ',', "");
    facts.iter().find(|fact| letters(&fact.name) == letters(name))
}

/// Puts in the value of each fact that the text names.
pub fn with_facts(text: &str, facts: &[Fact]) -> String {
    facts_named(text).fold(text.to_owned(), |filled, name| {
        let unknown = || format!("[{UNKNOWN_FACT} {}]", name.trim());
        let value = find_fact(facts, name).map_or_else(unknown, |fact| fact.short_value().into());
        filled.replace(&format!("{{{{{name}}}}}"), &value)
    })
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Run<'a> {
    pub text: &'a str,
    pub is_maths: bool,
}

/// Splits a text into words and LaTeX. As in Pandoc, LaTeX has no space inside either dollar sign and no digit after
/// the second, so that prices stay prices. A command, as in `9$\pm$1`, is no price.
pub fn runs(text: &str) -> Vec<Run<'_>> {
    let (mut all, mut done, mut open) = (Vec::new(), 0, None::<usize>);
    for (at, _) in text.match_indices('$').filter(|(at, _)| !text[..*at].ends_with('\\')) {
        let closes = |&start: &usize| {
            at > start + 1
                && !text[..at].ends_with(char::is_whitespace)
                && (text[start + 1..].starts_with('\\') || !text[at + 1..].starts_with(|c: char| c.is_ascii_digit()))
        };
        if let Some(start) = open.take().filter(closes) {
            all.push(Run { text: &text[done..start], is_maths: false });
            all.push(Run { text: &text[start + 1..at], is_maths: true });
            done = at + 1;
        } else if !text[at + 1..].starts_with(char::is_whitespace) {
            open = Some(at);
        }
    }
    all.push(Run { text: &text[done..], is_maths: false });
    all.retain(|run| !run.text.is_empty());
    all
}

/// The text with its LaTeX as a narrator would say it, as in "pi theta" for `$\pi_\theta$`.
pub fn read_aloud(text: &str) -> String {
    let is_silent = |word: &&str| {
        ["math", "text", "operatorname", "bold"].iter().any(|start| word.starts_with(start))
            || ["left", "right", "bm", "quad", "frac"].contains(word)
    };
    let said = |run: Run| {
        if !run.is_maths {
            return run.text.to_owned();
        }
        let signs = [("\\pm", " ± "), ("\\times", " × "), ("\\%", "%"), ("\\,", " "), ("\\;", " "), ("\\!", "")];
        let plain = signs.iter().fold(run.text.to_owned(), |text, (latex, sign)| text.replace(latex, sign));
        let words = plain.split(['\\', '{', '}', '_', '^', ' ']).filter(|word| !word.is_empty() && !is_silent(word));
        words.collect::<Vec<_>>().join(" ")
    };
    runs(text).into_iter().map(said).collect()
}

/// Splits a list at its line ends or, where it is one line, at the first of `marks` that it has outside its LaTeX and
/// the names of its facts.
pub fn listed<'a>(text: &'a str, marks: &[char]) -> Vec<&'a str> {
    let text = text.trim();
    let outside = |mark: char| {
        let plain = runs(text).into_iter().filter(|run| !run.is_maths);
        let offsets = plain.flat_map(|run| {
            let start = run.text.as_ptr().addr() - text.as_ptr().addr();
            run.text.match_indices(mark).map(move |(at, _)| start + at)
        });
        Vec::from_iter(offsets.filter(|&at| text[..at].rfind("{{") <= text[..at].rfind("}}")))
    };
    let breaks = ['\n'].iter().chain(marks).map(|&mark| outside(mark)).find(|at| !at.is_empty()).unwrap_or_default();
    let starts = [0].into_iter().chain(breaks.iter().map(|at| at + 1));
    let parts = starts.zip(breaks.iter().copied().chain([text.len()])).map(|(start, end)| text[start..end].trim());
    parts.filter(|part| !part.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_fact_is_named_in_any_case_and_latex_keeps_its_braces() {
        let fact = Fact {
            name: "Ours, success".into(),
            value: "62% (37 of 60)".into(),
            how: String::new(),
            files: Vec::new(),
        };
        assert_eq!(
            with_facts("{{ours success}} at $x^{{2}}$, not {{Theirs}}", &[fact]),
            "62% at $x^{{2}}$, not [TBD: no fact is called Theirs]"
        );
    }

    #[test]
    fn prices_are_not_latex_and_latex_is_said_in_words() {
        assert_eq!(read_aloud("From $5 to $10, or $5-$10"), "From $5 to $10, or $5-$10");
        assert_eq!(
            read_aloud(r"The policy $\pi_\theta$ has $3\pm1$ of $\mathcal{L}$."),
            "The policy pi theta has 3 ± 1 of L."
        );
        assert_eq!(listed(r"$a\;b$; {{x, y}}, z", &[';', ',']), [r"$a\;b$", "{{x, y}}, z"]);
        assert_eq!(listed("{{x, y}}, z", &[';', ',']), ["{{x, y}}", "z"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(20), ..ProptestConfig::default() })]

        #[test]
        fn the_runs_of_any_text_make_it_up_again(text in r"[$\\{}; aé1\n]{0,24}") {
            let written = |run: Run| if run.is_maths { format!("${}$", run.text) } else { run.text.into() };
            prop_assert_eq!(&runs(&text).into_iter().map(written).collect::<String>(), &text);
            prop_assert!(listed(&text, &[';']).iter().all(|part| text.contains(part)));
            prop_assert!(text.contains("{{") || with_facts(&text, &[]) == text);
        }
    }
}
