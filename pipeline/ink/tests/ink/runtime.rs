//! Walks every path of a script in inkjs, and the same path through Shotlock's story.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{Config, RngSeed, TestRunner},
};
use serde::Deserialize;
use shotlock_model::{
    Error,
    lock::Draft,
    look::Sheet,
    shot::Shot,
    story::{Listener, State, Variable, Walk},
    time::Rate,
};

use super::{import, import_over};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ink");
const MOST_STEPS: usize = 4000;

/// What is shown after a path of choices, up to the next choice.
#[derive(Debug, Default, PartialEq, Deserialize)]
struct Step {
    path: Vec<usize>,
    lines: Vec<String>,
    choices: Vec<String>,
    variables: State,
}

#[derive(Deserialize)]
struct Walked {
    steps: Vec<Step>,
    is_whole: bool,
}

fn node_modules(test: &str) -> Option<PathBuf> {
    let folder = env::var_os("SHOTLOCK_TEST_INK").map(|folder| Path::new(&folder).join("node_modules"));
    if folder.is_none() {
        eprintln!("SKIPPED {test}: SHOTLOCK_TEST_INK is not set.");
    }
    folder
}

fn in_inkjs(modules: &Path, script: &Path) -> Result<Walked, String> {
    let mut node = Command::new("node");
    node.env("NODE_PATH", modules).arg(format!("{HERE}/walk.js")).arg(script).arg(MOST_STEPS.to_string());
    let output = node.output().expect("Node.js");
    serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr).into())
}

fn text_in_inkjs(modules: &Path, script: &str) -> Walked {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    fs::write(&file, script).expect("a written script");
    in_inkjs(modules, file.path()).unwrap_or_else(|errors| panic!("{errors}\n{script}"))
}

fn in_shotlock(draft: &Draft, walk: &Walk, path: &[usize]) -> Step {
    let (mut situation, mut rest, mut lines) = (0, path.iter(), Vec::new());
    loop {
        let played = walk.played(situation).expect("a story");
        let own_line = draft.shots.iter().find(|shot| shot.id == played.slot.0).and_then(|shot| shot.line.clone());
        lines.extend(own_line.iter().flat_map(|line| line.lines()).map(String::from));
        lines.extend(Listener::new(walk, &[]).hear(situation).iter().map(|said| said.caption()));
        let open: Vec<_> = played.offers.iter().filter_map(|offer| Some((offer.exit?, offer.words.clone()))).collect();
        if let ([], [(_, next), ..]) = (&open[..], &played.exits[..]) {
            situation = *next;
        } else if let Some((exit, _)) = rest.next().and_then(|&nth| open.get(nth)) {
            (situation, lines) = (played.exits[*exit].1, Vec::new());
        } else {
            let variables = if played.ending.is_some() { played.states[1].clone() } else { State::new() };
            return Step { path: path.into(), lines, choices: open.into_iter().map(|it| it.1).collect(), variables };
        }
    }
}

/// The first step in which the two differ. The variables are compared where the story ends, since Shotlock may make a
/// change together with the choice that follows it.
fn difference(draft: &Draft, walked: &Walked) -> Option<String> {
    difference_in(draft, walked, false)
}

fn difference_in(draft: &Draft, walked: &Walked, words_alone: bool) -> Option<String> {
    let walk = draft.walk().expect("a story within the limits");
    let compared = |lines: &[String]| if words_alone { lines.concat().replace(' ', "") } else { lines.join("\n") };
    walked.steps.iter().find_map(|theirs| {
        let ours = in_shotlock(draft, &walk, &theirs.path);
        let is_alike = |(name, value): (&String, &String)| {
            ours.variables.get(name).is_none_or(|own| own == value || value.is_empty())
        };
        let is_same = (compared(&ours.lines), &ours.choices) == (compared(&theirs.lines), &theirs.choices)
            && (words_alone || theirs.variables.iter().all(is_alike));
        (!is_same).then(|| format!("inkjs: {theirs:?}\nours:  {ours:?}"))
    })
}

fn scripts_in(folder: &Path) -> BTreeMap<PathBuf, String> {
    let paths = fs::read_dir(folder).expect("a folder of scripts").flatten().map(|entry| entry.path());
    let scripts = paths.filter(|path| path.extension().is_some_and(|ending| ending == "ink"));
    scripts.map(|path| (path.clone(), fs::read_to_string(path).expect("a script").replace('\u{feff}', ""))).collect()
}

#[test]
fn every_path_of_a_script_is_the_same_once_imported_and_once_exported_again() {
    let Some(modules) = node_modules("the import against inkjs") else { return };
    let scripts = scripts_in(&Path::new(HERE).join("scripts"));
    assert!(scripts.len() >= 3);
    for (path, script) in scripts {
        let (draft, report) = import(&script).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        assert_eq!(report.warnings, [], "{}", path.display());
        let exported = shotlock_ink::write(&draft, false).unwrap().script;
        for script in [&script, &exported] {
            let walked = text_in_inkjs(&modules, script);
            assert!(walked.is_whole && walked.steps.len() > 5, "{} has {} steps", path.display(), walked.steps.len());
            assert_eq!(difference(&draft, &walked), None, "{script}");
        }
    }
}

/// Stories of six shots that only lead forward, so that every path ends.
fn stories() -> impl Strategy<Value = Draft> {
    let test = prop::sample::select(vec![
        "",
        "",
        "lamp = lit",
        "lamp != out",
        "lamp = dim | out",
        "gold > 120",
        "gold = 100..130",
        "gold <= 20, lamp = lit",
        "the key = yes",
    ]);
    let change = prop::sample::select(vec![
        "",
        "lamp = out",
        "lamp + 1",
        "lamp - 1",
        "gold + 400",
        "gold - 90, the key = yes",
        "gold = 7",
    ]);
    let words = prop::sample::select(vec![
        "Hello.",
        "* star // slash",
        "a {brace} | bar # hash",
        "-> [not] a divert <>",
        "VAR is a word",
        "At 9:45 \\ then",
        "狐が来る。",
    ]);
    let speaker = prop::sample::select(vec!["", "Ada: ", "old Tom (aside): "]);
    let choice = (
        prop::sample::select(vec!["", "[default]", "[default] Wait", "[shown] Pay #1", "Go {on}", "Run // now"]),
        1..4_usize,
        test.clone(),
        change.clone(),
    );
    let shot = (prop::collection::vec((test, speaker, words), 0..3), change, prop::collection::vec(choice, 0..4));
    prop::collection::vec(shot, 6).prop_map(|shots| {
        let variables = ["lamp: lit | dim | out", "gold: 0..500 = 110", "the key: no | yes"]
            .map(|it| Variable::declared(it).expect("a declaration"));
        let mut draft = Draft {
            cast: vec![Sheet { name: "Ada".into(), variables: variables.into(), ..Sheet::default() }],
            ..Draft::default()
        };
        for (place, (lines, changes, choices)) in shots.into_iter().enumerate() {
            let mut shot = Shot::new(format!("0{place}0").parse().expect("an id"), "Ada waits", Rate::FILM);
            let line = |(test, speaker, words): (&str, &str, &str)| {
                if test.is_empty() { format!("{speaker}{words}\n") } else { format!("[if {test}] {speaker}{words}\n") }
            };
            let choice = |(words, ahead, test, then): (&str, usize, &str, &str)| {
                format!("{words} -> 0{}0 if {test} then {then}\n", (place + ahead).min(5))
            };
            let choices = String::from_iter(choices.into_iter().filter(|_| place < 5).map(choice));
            for (field, text) in [
                ("conversation", String::from_iter(lines.into_iter().map(line))),
                ("changes", changes.into()),
                ("choices", choices),
            ] {
                shot.set(field, &text, Rate::FILM).expect("a rule");
            }
            draft.shots.push(shot);
        }
        draft
    })
}

#[test]
fn every_path_of_a_story_is_the_same_in_its_export_which_imports_as_no_change() {
    let Some(modules) = node_modules("the export against inkjs") else { return };
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(21), ..Config::default() });
    let cases = env::var("PROPTEST_CASES").map_or(25, |cases| cases.parse().unwrap());
    for _ in 0..cases {
        let draft = stories().new_tree(&mut runner).unwrap().current();
        let script = shotlock_ink::write(&draft, true).unwrap().script;
        let walked = text_in_inkjs(&modules, &script);
        assert!(walked.is_whole);
        assert_eq!(difference(&draft, &walked), None, "{script}");
        let (fresh, report) = import(&script).unwrap_or_else(|error| panic!("{error}\n{script}"));
        assert_eq!(difference_in(&fresh, &walked, !report.warnings.is_empty()), None, "{script}");
        let (again, report) = import_over(&script, &draft).unwrap();
        assert_eq!((&report.updated[..], &report.added[..]), (&[][..], &[][..]), "{script}");
        assert_eq!((again.shots, &again.cast[0]), (draft.shots, &draft.cast[0]), "{script}");
    }
}

/// Run it with `SHOTLOCK_TEST_INK_SCRIPTS` set to a folder of other people's scripts, and `--ignored --nocapture`.
#[test]
#[ignore = "it needs scripts from elsewhere"]
fn no_script_from_elsewhere_differs_without_a_word() {
    let modules = node_modules("other people's scripts").expect("inkjs");
    let (folder, mut counts) =
        (PathBuf::from(env::var_os("SHOTLOCK_TEST_INK_SCRIPTS").expect("a folder")), BTreeMap::<_, u32>::new());
    for (path, script) in scripts_in(&folder) {
        let Ok(walked) = in_inkjs(&modules, &path) else { continue };
        let include = |name: &str| {
            fs::read_to_string(folder.join(name))
                .map(|it| it.replace('\u{feff}', ""))
                .map_err(|cause| Error::not_found(cause.to_string()))
        };
        let imported = shotlock_ink::read(&script, &include, Rate::FILM)
            .and_then(|story| shotlock_ink::merge(story, &Draft::default(), Rate::FILM));
        let (verdict, detail) = match imported.and_then(|it| it.0.walk().map(|_| it)) {
            Err(error) => ("refused", error.message),
            Ok((draft, report)) => match (difference(&draft, &walked), report.warnings.first()) {
                (None, _) => ("the same", format!("{} steps, {} shots", walked.steps.len(), draft.shots.len())),
                (Some(_), Some(_)) => match difference_in(&draft, &walked, true) {
                    None => ("the same words and choices", format!("{} steps", walked.steps.len())),
                    Some(difference) => ("different, with warnings", format!("{difference}\n{:?}", report.warnings)),
                },
                (Some(difference), None) => ("different in silence", difference),
            },
        };
        println!("{}: {verdict}: {detail}", path.file_name().unwrap_or_default().display());
        *counts.entry(verdict).or_default() += 1;
    }
    println!("{counts:?}");
    assert_eq!(counts.get("different in silence"), None);
}
