//! Does the cut tell a whole story? These findings belong to the cut.

use shotlock_model::{
    finding::{Code, Finding, Severity},
    shot::Shot,
    words::{self, find_phrase, phrase_places},
};
use shotlock_timeline::{
    cut::{Cut, Item, Story, TitleKind},
    explain::{ACTS, Audience, Explainer},
};

use crate::delivered::error_of;

/// A shorter film is a clip, and is not held to a trailer's shape.
const TRAILER_SECONDS: f64 = 10.0;
const HOOK_SECONDS: f64 = 5.0;
const CALLS: [&str; 16] = [
    "wishlist",
    "available",
    "out now",
    "coming",
    "play",
    "watch",
    "download",
    "pre-order",
    "preorder",
    "buy",
    "join",
    "follow",
    "subscribe",
    "sign up",
    "learn more",
    "visit",
];
const DOMAINS: [&str; 10] = ["com", "org", "net", "io", "gg", "tv", "dev", "ai", "app", "games"];
const JARGON: [&str; 24] = [
    "policy",
    "rollout",
    "checkpoint",
    "held-out",
    "reward",
    "seed",
    "epoch",
    "timestep",
    "ablation",
    "sim-to-real",
    "sim2real",
    "domain randomisation",
    "domain randomization",
    "on-policy",
    "off-policy",
    "out-of-distribution",
    "zero-shot",
    "latent",
    "entropy",
    "hyperparameter",
    "end-effector",
    "proprioception",
    "teleoperation",
    "curriculum",
];
const KNOWN_INITIALS: [&str; 8] = ["AI", "3D", "2D", "OK", "TV", "US", "UK", "PC"];

/// What is lacking, the frames that it concerns, and the remedy.
type Lack = (String, [u32; 2], &'static str);

/// `said` holds the lines and the captions, in order.
pub fn story<'a>(
    cut: &Cut,
    kind: Story,
    explainer: Option<&Explainer>,
    said: &str,
    shot_of: impl Fn(&Item) -> Option<&'a Shot>,
) -> Vec<Finding> {
    let (severity, lacks) = match kind {
        Story::Explainer => (Severity::Warning, of_explainer(cut, explainer, said, shot_of)),
        Story::Trailer if cut.rate.seconds(cut.frames()) >= TRAILER_SECONDS => {
            (Severity::Note, of_trailer(cut, said, shot_of))
        }
        _ => return Vec::new(),
    };
    let finding = |(message, frames, remedy): Lack| {
        let key = format!("{}\n{message}", cut.name);
        Finding { severity, ..error_of(cut, Code::Story, &key, frames, message, remedy) }
    };
    lacks.into_iter().map(finding).collect()
}

fn of_trailer<'a>(cut: &Cut, said: &str, shot_of: impl Fn(&Item) -> Option<&'a Shot>) -> Vec<Lack> {
    let (early, all) = (cut.rate.frames(HOOK_SECONDS), cut.frames());
    let has_action = |item: &Item| shot_of(item).is_some_and(|shot| shot.footage || shot.parts.action.is_some());
    let has_hook = cut.items.iter().any(|item| item.start < early && has_action(item))
        || cut.captions.iter().any(|it| it.start < early);
    let titles = || cut.titles.iter().filter(|title| matches!(title.what.kind, TitleKind::Title | TitleKind::EndCard));
    let late = titles().filter(|title| title.end() > all * 3 / 4);
    let closing = late
        .clone()
        .flat_map(|it| [&*it.what.text, &it.what.subtitle])
        .chain(said.lines().last())
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase();
    let has_call = calls_to_action(&closing)
        || late.clone().any(|it| it.what.kind == TitleKind::EndCard && !it.what.subtitle.is_empty());
    let lacks = [
        (
            has_hook,
            "The trailer has no hook: nothing happens and nothing is said in its first 5 s.",
            [0, early],
            "Open on an action or a line.",
        ),
        (titles().next().is_some(), "The trailer never shows its title.", [0, all], "Add a title or a card."),
        (
            has_call,
            "The trailer ends with no call to action.",
            [all - 1, all],
            "Add an end card that says where to find it, or set the cut's story to none.",
        ),
    ];
    lacks.into_iter().filter(|(has, ..)| !has).map(|(_, lack, frames, remedy)| (lack.into(), frames, remedy)).collect()
}

/// Whether these words, in lower case, tell the viewer to do something or give an address.
fn calls_to_action(words: &str) -> bool {
    let is_address = |word: &str| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric() && c != '@');
        let host = word.split('/').next().unwrap_or_default();
        let has_domain = host.rsplit_once('.').is_some_and(|(_, ending)| DOMAINS.contains(&ending));
        has_domain || word.contains("://") || word.starts_with("www.") || word.len() > 1 && word.starts_with('@')
    };
    CALLS.iter().any(|call| find_phrase(words, call).is_some()) || words.split_whitespace().any(is_address)
}

/// Where a term stands as a word, in the singular or the plural.
fn uses(term: &str, said: &str) -> Vec<usize> {
    let plural = term.strip_suffix('y').map_or_else(|| format!("{term}s"), |stem| format!("{stem}ies"));
    phrase_places(said, term).chain(phrase_places(said, &plural)).collect()
}

/// A term is explained where words that give its meaning stand just before or after one of its uses.
fn is_explained(term: &str, said: &str) -> bool {
    uses(term, said).into_iter().any(|at| {
        let (before, after) = (&said[..at], said[at + term.len()..].trim_start_matches(char::is_alphabetic));
        let next_word = after
            .trim_start()
            .split_once(|c: char| !c.is_alphabetic())
            .map_or("", |(word, _)| &after.trim_start()[word.len()..]);
        let defines = |rest: &str| {
            [
                ", the ",
                ", a ",
                ", an ",
                ", which ",
                ", or ",
                ", meaning ",
                " (",
                " is a ",
                " is an ",
                " is the ",
                " means ",
                ": ",
            ]
            .iter()
            .any(|start| rest.starts_with(start))
        };
        defines(after)
            || defines(next_word)
            || ["(", "called ", "called a ", "called the ", "known as ", ", or "]
                .iter()
                .any(|end| before.ends_with(end))
    })
}

fn jargon(said: &str) -> Vec<String> {
    let lower = said.to_lowercase().replace('\n', " ");
    let is_initials = |word: &&str| {
        (2..=6).contains(&word.len())
            && word.chars().filter(char::is_ascii_uppercase).count() > 1
            && !word.contains(char::is_lowercase)
    };
    let initials =
        said.split(|c: char| !c.is_alphanumeric()).filter(is_initials).filter(|word| !KNOWN_INITIALS.contains(word));
    let is_used = |term: &&str| !uses(term, &lower).is_empty();
    let terms: std::collections::BTreeSet<_> = JARGON.into_iter().filter(is_used).chain(initials).collect();
    terms.into_iter().filter(|term| !is_explained(&term.to_lowercase(), &lower)).map(Into::into).collect()
}

fn of_explainer<'a>(
    cut: &Cut,
    explainer: Option<&Explainer>,
    said: &str,
    shot_of: impl Fn(&Item) -> Option<&'a Shot>,
) -> Vec<Lack> {
    let (whole, mut lacks) = ([0, cut.frames()], Vec::new());
    // A film of a person's own slides alone has its own plan.
    let has_acts = explainer.is_none_or(|explainer| !explainer.sources.is_empty());
    for act in ACTS.iter().filter(|&&act| {
        has_acts && !cut.items.iter().any(|item| shot_of(item).is_some_and(|shot| shot.scene.as_deref() == Some(act)))
    }) {
        lacks.push((format!("The act \"{act}\" is missing."), whole, "Put a shot in the scene of that name."));
    }
    for (explainer, item) in explainer.iter().flat_map(|explainer| cut.items.iter().map(move |item| (explainer, item)))
    {
        let drafted = explainer
            .drafted
            .values()
            .find(|it| Some(&it.shot) == item.shot.as_ref())
            .and_then(|it| it.rollout.as_ref());
        let shown = item.source.as_ref().map(|source| &source.media).filter(|media| explainer.rollout(media).is_some());
        if drafted.zip(shown).is_some_and(|(drafted, shown)| drafted != shown) {
            let frames = [item.start, item.start + item.frames];
            lacks.push((
                format!("{} shows another rollout than its line is about.", item.naming()),
                frames,
                "Update the explainer.",
            ));
        }
    }
    if let Some(methods) = explainer.map(|explainer| &explainer.untested).filter(|methods| !methods.is_empty()) {
        lacks.push((
            format!("A success rate has no held-out trials: {}.", words::list(methods)),
            whole,
            "Add trials under conditions that training never had, marked held_out.",
        ));
    }
    let is_for_the_public = explainer.is_none_or(|it| it.settings().audience == Audience::Public);
    lacks.extend(jargon(said).into_iter().filter(|_| is_for_the_public).map(|term| {
        (
            format!("\"{term}\" is never explained."),
            whole,
            "Say what it means where it is first used, as in \"the policy, the program that picks each move\".",
        )
    }));
    lacks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_inside_another_is_neither_a_call_nor_a_term() {
        for call in ["play it now", "wishlist on steam.", "lastlight.com/demo", "https://example.test", "@lastlight"] {
            assert!(calls_to_action(call), "{call}");
        }
        for none in
            ["a dazzling display", "the watchman", "becoming", "an adjoining room", "wait...come home", "rejoin"]
        {
            assert!(!calls_to_action(none), "{none}");
        }
        assert_eq!(jargon("The seedling was rewarding. Two policies ran."), ["policy"]);
    }

    #[test]
    fn a_term_counts_as_explained_only_beside_its_meaning() {
        assert_eq!(jargon("Our PPO policy is trained on three seeds. AI proceeds."), ["PPO", "policy", "seed"]);
        assert_eq!(
            jargon(
                "The policy, the program in charge, learns by proximal updates (PPO). In held-out conditions, which are new, the policy fails."
            ),
            [""; 0]
        );
    }
}
