//! A table as a log: each of its columns of numbers against the steps.

use std::{collections::BTreeMap, path::Path};

use shotlock_model::{Error, Result};

use super::table::{Column, Table};
use crate::Series;

/// Names for the steps of training that are never an episode's length, the likeliest first.
pub const TRAINING_STEPS: [&str; 8] = [
    "time/total_timesteps",
    "total_timesteps",
    "timesteps_total",
    "num_env_steps_sampled_lifetime",
    "num_env_steps_sampled",
    "global_step",
    "trainer/global_step",
    "env_steps",
];
/// What else a log's steps are called.
pub const OTHER_STEPS: [&str; 11] = [
    "timesteps",
    "step",
    "steps",
    "timestep",
    "frame",
    "_step",
    "training_iteration",
    "iteration",
    "epoch",
    "episode",
    "index",
];
/// Between a run's name and its metric's, where one file holds several runs. W&B writes them so.
pub const OF_RUN: &str = " - ";

/// The rows of each run, where columns tell the runs apart. Their names end as a folder's would.
fn runs_in(table: &Table) -> (Vec<&Column>, BTreeMap<String, Vec<usize>>) {
    let method = table
        .column(&["method", "algorithm", "algo", "agent", "run", "run_name", "name"])
        .filter(|it| !it.holds_numbers());
    let (seed, mut runs) = (table.column(&["seed", "run_id"]), BTreeMap::<_, Vec<_>>::new());
    for row in (0..table.rows).filter(|_| method.or(seed).is_some()) {
        let [method, seed] = [method, seed].map(|column| column.and_then(|it| it.text(row)).unwrap_or_default());
        let number = seed.parse().unwrap_or_else(|_| crc32c::crc32c(seed.as_bytes()));
        runs.entry(format!("{method}_seed{number}")).or_default().push(row);
    }
    if runs.len() < 2 { Default::default() } else { (method.into_iter().chain(seed).collect(), runs) }
}

pub fn read(table: &Table, file: &Path, notes: &mut Vec<String>) -> Result<Vec<Series>> {
    let counts: Vec<_> = TRAINING_STEPS.iter().chain(&OTHER_STEPS).filter_map(|name| table.column(&[name])).collect();
    let (telling, runs) = runs_in(table);
    let (mut all, mut most_lost) = (Vec::new(), 0.0_f64);
    for column in table.plotted().filter(|it| telling.iter().all(|other| other.name != it.name)) {
        let covers = |steps: &&&Column| {
            column.numbers.iter().filter(|cell| steps.number(cell.0).is_some()).count() * 2 > column.numbers.len()
        };
        let steps = counts.iter().find(covers).copied();
        if steps.is_some_and(|steps| steps.name == column.name) {
            continue;
        }
        let own: Vec<_> = match runs.is_empty() {
            true => vec![column.series(column.name.clone(), file, steps, column.numbers.iter().map(|cell| cell.0))],
            false => runs
                .iter()
                .map(|(run, rows)| {
                    column.series(format!("{run}{OF_RUN}{}", column.name), file, steps, rows.iter().copied())
                })
                .collect(),
        };
        let (kept, logged) = (
            own.iter().map(|it| it.points.len()).sum::<usize>(),
            column.numbers.iter().filter(|cell| cell.1.is_finite()).count(),
        );
        most_lost = most_lost.max((logged - kept.min(logged)) as f64 / (logged + 2) as f64);
        all.extend(own.into_iter().filter(|series| !series.points.is_empty()));
    }
    notes.extend((most_lost > 0.45).then(|| "its steps go back, and only what follows the last restart is used. If it holds several runs, add a column method or seed.".into()));
    let stray = table.plotted().find_map(|column| Some((&column.name, column.stray_text()?)));
    notes.extend(stray.map(|(name, (row, text))| {
        format!("what is no number is left out, such as \"{text:.40}\" in row {} of {name}.", row + 1)
    }));
    // TensorBoard's own download has one series, which only the file names.
    if table.column(&["wall_time"]).is_some() && table.columns.len() == 3 {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        all.retain(|it| it.name == "Value");
        all.iter_mut().for_each(|it| it.name = stem.trim_start_matches("run-").replacen("-tag-", OF_RUN, 1));
    }
    if all.is_empty() {
        Err(Error::bad_input("it has no column of numbers, and no column of outcomes."))
    } else {
        Ok(all)
    }
}
