//! Tables of episodes, and videos that no table lists.

use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
};

use shotlock_model::{
    rollout::{Ending, Origin},
    words,
};
use shotlock_timeline::explain::{Video, number};

use super::{
    ending_of,
    logs::TRAINING_STEPS,
    name_of,
    outcomes::{self, Outcome, episode_rows, is_held_out},
    table::{Column, Table},
};
use crate::{Episode, Run};

pub const OUTCOME: [&str; 6] = ["outcome", "result", "success", "is_success", "succeeded", "successful"];
const FAILURE: [&str; 5] = ["failure_type", "failure", "failure_mode", "failure_reason", "reason"];
const VIDEO: [&str; 6] = ["video", "video_path", "video_file", "rgb", "clip", "file"];
const HELD_OUT: [&str; 5] = ["held_out", "heldout", "is_held_out", "split", "set"];
const CONDITION: [&str; 4] = ["condition", "conditions", "scenario", "variant"];
const SENSES: [(&str, &str); 2] = [("depth", "Depth"), ("mask", "Masks")];

pub fn is_video(path: &Path) -> bool {
    ["mp4", "mov", "mkv", "webm", "avi", "gif", "m4v"].contains(&ending_of(path).as_str())
}

pub fn video(path: PathBuf) -> Option<Video> {
    Some(Video {
        bytes: path.metadata().ok().filter(|file| file.is_file())?.len(),
        path: dunce::canonicalize(path).ok()?,
        span: None,
    })
}

/// Whether this is a table of episodes. A training log may have a column `success` too, but none of the other columns.
pub fn is_one(table: &Table) -> bool {
    let has_others =
        [&FAILURE[..], &VIDEO, &HELD_OUT[..3], &CONDITION].iter().any(|names| table.column(names).is_some());
    let is_of_training =
        table.column(&TRAINING_STEPS).or(table.column(&["step", "_step", "timesteps", "epoch"])).is_some();
    table.column(&OUTCOME).is_some_and(|outcomes| {
        let mut values = episode_rows(table, outcomes).into_iter().filter_map(|row| outcomes.number(row));
        let holds_rates = values.any(|value| value.is_finite() && value.fract() != 0.0);
        !holds_rates && (has_others || !outcomes.holds_numbers() || !is_of_training)
    })
}

/// A column of steps is more often each episode's length. Checkpoints are large, and many episodes share each.
fn checkpoints(table: &Table) -> Option<&Column> {
    let is_of_checkpoints = |steps: &&Column| {
        let distinct: HashSet<_> = steps.numbers.iter().map(|cell| cell.1 as u64).collect();
        distinct.iter().any(|&steps| steps >= 10_000) && distinct.len() * 3 <= table.rows
    };
    let named =
        table.column(&["checkpoint", "ckpt", "checkpoint_step", "training_steps"]).or(table.column(&TRAINING_STEPS));
    named.or(table.column(&["step", "steps", "timesteps"]).filter(is_of_checkpoints))
}

/// Reads a number of steps from text such as `500000`, `500,000`, `500k` or `model_0.5M.zip`.
pub fn steps_in(text: &str) -> Option<f64> {
    let plain = text.replace([',', ' ', '\u{a0}', '\u{202f}'], "");
    let (before, after) = plain.split_at(plain.rfind(|c: char| c.is_ascii_digit())? + 1);
    let digits = before.rsplit(|c: char| !c.is_ascii_digit() && c != '.').next()?.trim_start_matches('.');
    let unit = [(['k', 'K'], 1e3), (['m', 'M'], 1e6)].into_iter().find(|(letter, _)| after.starts_with(letter));
    Some(digits.parse::<f64>().ok()? * unit.map_or(1.0, |it| it.1)).filter(|steps| steps.is_finite())
}

pub fn of_table(table: &Table, file: &Path, notes: &mut Vec<String>) -> Vec<Episode> {
    let (mut lost, mut unknown, mut splits, checkpoints) =
        (Vec::new(), BTreeSet::new(), BTreeSet::new(), checkpoints(table));
    let named: [&[&str]; 14] = [
        &OUTCOME,
        &FAILURE,
        &VIDEO,
        &HELD_OUT,
        &CONDITION,
        &["method", "algorithm", "policy", "agent"],
        &["seed"],
        &["trial"],
        &["domain", "origin", "footage"],
        &["stage"],
        &["depth"],
        &["mask"],
        &["signals", "signal"],
        &["focus"],
    ];
    let columns = named.map(|names| table.column(names));
    let episode = |row: usize| {
        let [outcome, failure, clip, split, condition, method, seed, trial, domain, stage, depth, mask, signals, focus] =
            columns.map(|column| column?.text(row));
        let beside = |name: &String| file.with_file_name(".").join(name.replace('\\', "/"));
        let mut found =
            |name: Option<String>| name.and_then(|name| video(beside(&name)).or_else(|| (lost.push(name), None).1));
        let failure = failure.filter(|it| !["none", "-", "n/a", "na"].contains(&it.to_lowercase().as_str()));
        let ending = outcome.and_then(|word| match outcomes::outcome(&word) {
            Outcome::Success => Some(Ending { succeeded: true, failure: String::new() }),
            Outcome::Failure => Some(Ending { succeeded: false, failure: failure.unwrap_or_default() }),
            Outcome::Other => {
                unknown.insert(word.clone());
                Some(Ending { succeeded: false, failure: failure.unwrap_or(word) })
            }
            Outcome::NotTried => None,
        });
        let held_out = split.and_then(|word| is_held_out(&word).or_else(|| (splits.insert(word), None).1));
        let origin = |word: String| match word.to_lowercase() {
            word if word.starts_with("sim") => Some(Origin::Simulated),
            word if word.starts_with("gen") => Some(Origin::Generated),
            word => ["real", "hardware", "robot", "recorded"].contains(&word.as_str()).then_some(Origin::Recorded),
        };
        Episode {
            file: file.into(),
            is_in_table: true,
            checkpoint: checkpoints
                .and_then(|it| it.number(row).filter(|it| it.is_finite()).or_else(|| steps_in(&it.text(row)?)))
                .map(|steps| (steps, format!("After {} steps", number(steps)))),
            held_out,
            origin: domain.and_then(origin),
            stage: stage.map(|it| it.to_lowercase()),
            video: found(clip),
            senses: SENSES
                .iter()
                .zip([depth, mask])
                .filter_map(|((_, label), name)| Some(((*label).into(), found(name)?)))
                .collect(),
            signals: signals.as_ref().map(beside),
            focus: focus.and_then(|it| it.replace([' ', ';'], ",").replace(",,", ",").parse().ok()),
            method,
            seed,
            trial,
            ending,
            condition,
            ..Episode::default()
        }
    };
    let rows = columns[0].map(|outcomes| episode_rows(table, outcomes)).unwrap_or_default();
    if rows.len() < table.rows {
        notes.push(format!("{} of units or totals, and no episode.", words::count(table.rows - rows.len(), "row")));
    }
    let episodes = rows.into_iter().map(episode).collect();
    notes.extend((!lost.is_empty()).then(|| format!("these videos are not there: {}.", words::list(lost))));
    notes.extend(
        (!unknown.is_empty()).then(|| format!("these outcomes were counted as failures: {}.", words::list(unknown))),
    );
    notes.extend(
        (!splits.is_empty()).then(|| format!("write yes or no for held out, in place of: {}.", words::list(splits))),
    );
    episodes
}

/// Gymnasium names its recordings by the episode or the step, in training and in a test alike.
fn checkpoint_in(name: &str) -> Option<(f64, String)> {
    let after =
        |word: &str| name.split_once(word)?.1.split(['-', '.']).next()?.parse::<f64>().ok().filter(|it| it.is_finite());
    let of_episode = after("-episode-").map(|it| (it, format!("Episode {}", number(it))));
    of_episode.or(after("-step-").map(|it| (it, format!("After {} steps", number(it)))))
}

/// `NAME.depth.mp4`, `NAME.mask.mp4` and `NAME.csv` go with `NAME.mp4`.
pub fn of_videos(videos: &[&PathBuf]) -> Vec<Episode> {
    let all: HashSet<_> = videos.iter().copied().collect();
    let senses_of = |path: &PathBuf| {
        let named = |(word, label): (&str, &str)| {
            let (stem, ending) = (path.file_stem()?.to_string_lossy(), path.extension()?.to_string_lossy());
            let mut names =
                ['.', '_', '-'].into_iter().map(|mark| path.with_file_name(format!("{stem}{mark}{word}.{ending}")));
            Some((label.to_owned(), names.find(|other| all.contains(other))?))
        };
        SENSES.into_iter().filter_map(named).collect::<Vec<_>>()
    };
    let of_others: HashSet<_> = videos.iter().flat_map(|path| senses_of(path)).map(|(_, path)| path).collect();
    let episode = |path: &PathBuf| {
        let checkpoint = checkpoint_in(&name_of(path));
        Episode {
            file: path.clone(),
            origin: checkpoint.as_ref().map(|_| Origin::Simulated),
            checkpoint,
            video: video(path.clone()),
            senses: senses_of(path).into_iter().filter_map(|(label, path)| Some((label, video(path)?))).collect(),
            signals: Some(path.with_extension("csv")).filter(|signals| signals.is_file()),
            ..Episode::default()
        }
    };
    videos.iter().filter(|path| !of_others.contains(**path)).map(|path| episode(path)).collect()
}

pub fn drop_videos_that_tables_name(runs: &mut [Run]) {
    let in_tables = runs.iter().flat_map(|run| &run.episodes).filter(|episode| episode.is_in_table);
    let named: HashSet<_> = in_tables
        .flat_map(|it| it.video.iter().chain(it.senses.iter().map(|(_, video)| video)))
        .map(|it| it.path.clone())
        .collect();
    for run in runs {
        run.episodes.retain(|episode| {
            episode.is_in_table || episode.video.as_ref().is_some_and(|video| !named.contains(&video.path))
        });
    }
}
