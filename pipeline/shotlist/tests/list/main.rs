//! Shot lists, from bytes to shots and back.

mod bad_input;
mod outlines;
mod reimport;
mod storyboards;
mod tables;
mod workbooks;

use shotlock_model::{shot::Shot, time::Rate};
use shotlock_shotlist::{Merged, merge, read};

fn import(file_name: &str, bytes: impl AsRef<[u8]>, existing: &[Shot]) -> Merged {
    let list = read(bytes.as_ref(), file_name, Rate::FILM).expect("the list reads");
    merge(&list, existing, &[], Rate::FILM).expect("the list merges")
}

/// `id|sentence|seconds` for each shot.
fn summary(shots: &[Shot]) -> Vec<String> {
    let seconds = |shot: &Shot| shot.parts.seconds.map(|seconds| shotlock_model::words::decimal(seconds, 3));
    shots.iter().map(|shot| format!("{}|{}|{}", shot.id, shot.sentence, seconds(shot).unwrap_or_default())).collect()
}

fn warns(merged: &Merged, line: usize, words: &str) -> bool {
    merged.report.warnings.iter().any(|warning| warning.line == Some(line) && warning.message.contains(words))
}
