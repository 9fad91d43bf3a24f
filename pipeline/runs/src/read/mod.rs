//! Finds the runs in a folder, and reads each of their files by its kind.

mod dialect;
mod episodes;
mod eval_info;
mod evaluations;
mod events;
mod lerobot;
mod logs;
mod mlflow;
mod monitor;
mod outcomes;
mod parquet;
mod table;
mod wandb;

pub(crate) use self::dialect::delimiter_of;

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use shotlock_model::{Error, Result, error::AtPath, words};

use self::table::Table;
pub(crate) use self::{episodes::drop_videos_that_tables_name, logs::OF_RUN};
use crate::{Run, Series, naming};

const DEEPEST: usize = 6;
const MOST_FILES: usize = 100_000;

/// Values that are plotted in step with a video.
pub struct Signals {
    pub series: Vec<Series>,
    /// Whether the steps are seconds. Without a column of time, they count the video's frames.
    pub is_in_seconds: bool,
}

pub fn signals(path: &Path) -> Result<Signals> {
    let table = Table::read(path, &mut Vec::new())?;
    let time = table.column(&["time", "timestamp", "t", "seconds", "time_s"]);
    let steps = time.or(table.column(&["frame", "frame_index"]));
    let is_signal =
        |name: &String| !name.ends_with("index") && name != "step" && steps.is_none_or(|it| it.name != *name);
    let mut series: Vec<_> = table
        .plotted()
        .filter(|it| is_signal(&it.name))
        .map(|it| it.series(it.name.clone(), path, steps, 0..table.rows))
        .collect();
    series.retain(|series| !series.points.is_empty());
    if series.is_empty() {
        return Err(Error::bad_input("it has no column of numbers to plot."));
    }
    Ok(Signals { series, is_in_seconds: time.is_some() })
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn ending_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// One run, or one for each of the folders in it that log the same things. A file that cannot be read is a warning, as
/// long as any other can.
pub fn read(path: &Path) -> Result<Vec<Run>> {
    let is_folder = fs::metadata(path).at(path)?.is_dir();
    let mut runs = if is_folder {
        in_folder(path, 0, &mut 0)?
    } else {
        let (own, tables) = of_files(path, &[path.into()], true);
        sorted_out(own, tables)
    };
    drop_videos_that_tables_name(&mut runs);
    runs.iter_mut().for_each(Run::settle_units);
    if runs.iter().all(Run::is_empty) {
        let told: Vec<_> = runs.iter().flat_map(|run| run.warnings.iter().take(5)).cloned().collect();
        let nothing = Error::bad_input("it holds no logs, table of episodes or videos.").about(path.display());
        return Err(if told.is_empty() { nothing } else { Error::bad_input(told.join("\n")) });
    }
    Ok(runs)
}

fn in_folder(folder: &Path, depth: usize, seen: &mut usize) -> Result<Vec<Run>> {
    if folder.join("meta/info.json").is_file() {
        let mut run = Run { path: folder.into(), ..Run::default() };
        let read = lerobot::read(folder, &mut run);
        run.warnings.extend(read.err().map(|error| error.message));
        return Ok(vec![run]);
    }
    if mlflow::is_run(folder) {
        return Ok(vec![mlflow::read(folder)]);
    }
    let mut entries: Vec<_> =
        fs::read_dir(folder).at(folder)?.flatten().filter(|entry| !name_of(&entry.path()).starts_with('.')).collect();
    *seen += entries.len();
    if *seen > MOST_FILES {
        return Err(Error::bad_input("it is among more than 100,000 files. Name the runs' own folders.")
            .about(folder.display()));
    }
    entries.sort_by_key(fs::DirEntry::path);
    let files: Vec<_> = entries.iter().map(fs::DirEntry::path).filter(|path| path.is_file()).collect();
    let (own, tables) = of_files(folder, &files, false);
    let (mut runs, mut inner) = (sorted_out(own, tables), Vec::new());
    // Below a W&B run lie only copies of its logs.
    if runs.iter().any(|run| run.tracked.is_some()) {
        return Ok(runs);
    }
    // A link to a folder may lead round in a circle, and a project holds copies of what it was made from.
    let is_searched = |entry: &&fs::DirEntry| {
        entry.file_type().is_ok_and(|it| it.is_dir()) && !entry.path().join("project.db").exists()
    };
    for path in entries.iter().filter(is_searched).map(fs::DirEntry::path).filter(|_| depth < DEEPEST) {
        let mut found = match in_folder(&path, depth + 1, seen) {
            Err(error) if *seen <= MOST_FILES => vec![Run { warnings: vec![error.message], ..Run::default() }],
            found => found?,
        };
        found.iter_mut().filter(|_| naming::is_of_evaluation(&path)).for_each(Run::mark_as_evaluation);
        inner.extend(found);
    }
    inner.extend(runs.drain(1..));
    Ok(sorted_out(runs.remove(0), inner))
}

/// Sorts out the runs in a folder, with `own` first. Runs in `inner` that log the same things stay separate, and the
/// rest become part of `own`.
fn sorted_out(mut own: Run, inner: Vec<Run>) -> Vec<Run> {
    let is_candidate = |run: &&Run| !run.path.is_file() || !naming::tells_only_contents(&run.path);
    let mut names = HashSet::new();
    let log_alike = inner
        .iter()
        .filter(is_candidate)
        .filter(|run| run.tracked.is_none())
        .flat_map(|run| &run.series)
        .any(|series| !names.insert(&series.name));
    let try_alike = inner.iter().filter(|run| run.has_own_trials()).count() > 1;
    let (apart, parts): (Vec<_>, Vec<_>) = inner.into_iter().partition(|run| {
        (log_alike && is_candidate(&run) || run.tracked.is_some()) && !run.series.is_empty()
            || try_alike && run.has_own_trials()
    });
    parts.into_iter().for_each(|part| own.absorb(part));
    [own].into_iter().chain(apart).collect()
}

/// What the files hold together, and each table that may be a run by itself.
fn of_files(path: &Path, files: &[PathBuf], is_named: bool) -> (Run, Vec<Run>) {
    let mut tables = Vec::new();
    let (mut run, mut logged, mut monitors) = (Run { path: path.into(), ..Run::default() }, Vec::new(), Vec::new());
    let videos: Vec<_> = files.iter().filter(|file| episodes::is_video(file)).collect();
    for file in files.iter().filter(|file| !episodes::is_video(file)) {
        let (name, ending, mut notes) = (name_of(file), ending_of(file), Vec::new());
        let read = match ending.as_str() {
            _ if name.contains("tfevents") => events::read(file, &mut logged, &mut notes),
            "wandb" => wandb::read(file, &mut notes).map(|tracked| tables.push(tracked)),
            _ if eval_info::is_one(&name) => eval_info::read(file).map(|episodes| run.episodes.extend(episodes)),
            "npz" => evaluations::read(file).map(|part| run.absorb(part)),
            _ if videos.iter().any(|video| video.with_extension("") == file.with_extension("")) => Ok(()),
            "json" if !is_named && !name.contains("episodes") => Ok(()),
            "csv" | "tsv" | "jsonl" | "ndjson" | "json" | "parquet" => {
                Table::read(file, &mut notes).and_then(|table| match () {
                    () if monitor::is_one(&table) => {
                        monitors.push((file.clone(), table));
                        Ok(())
                    }
                    () if episodes::is_one(&table) => {
                        let episodes = episodes::of_table(&table, file, &mut notes);
                        tables.push(Run { path: file.clone(), episodes, ..Run::default() });
                        Ok(())
                    }
                    () => logs::read(&table, file, &mut notes).map(|series| {
                        let mut log = Run { path: file.clone(), series, ..Run::default() };
                        if !is_named && naming::is_of_evaluation(file) {
                            log.mark_as_evaluation();
                        }
                        tables.push(log);
                    }),
                })
            }
            _ if is_named => Err(Error::bad_input(format!(
                "it is none of: {}.",
                words::list([
                    "CSV",
                    "JSON Lines",
                    "Parquet",
                    "evaluations.npz",
                    "an event file",
                    "a W&B run",
                    "a video"
                ])
            ))),
            _ => Ok(()),
        };
        let named = |told: String| {
            if told.starts_with(&*file.to_string_lossy()) { told } else { format!("{}: {told}", file.display()) }
        };
        run.warnings.extend(notes.into_iter().chain(read.err().map(|error| error.message)).map(named));
    }
    let mut of_events = Run { series: logged, ..Run::default() };
    of_events.settle_units();
    run.absorb(of_events);
    run.absorb(monitor::merged(&monitors));
    run.episodes.extend(episodes::of_videos(&videos));
    (run, tables)
}

impl Run {
    fn mark_as_evaluation(&mut self) {
        self.series
            .iter_mut()
            .filter(|it| !it.name.starts_with("eval"))
            .for_each(|it| it.name = format!("eval/{}", it.name));
    }

    /// Whether the run has a table of episodes, and a name that may be a method's.
    pub(crate) fn has_own_trials(&self) -> bool {
        self.episodes.iter().any(|it| it.is_in_table && it.method.is_none()) && !naming::tells_only_contents(&self.path)
    }

    pub fn is_empty(&self) -> bool {
        self.series.is_empty() && self.episodes.is_empty()
    }

    /// Of two series with one name, as in a CSV and an event file, the one that goes further stays, unless one was
    /// resumed from the other.
    pub(crate) fn absorb(&mut self, other: Self) {
        for mut series in other.series.into_iter().filter(|series| !series.points.is_empty()) {
            match self.series.iter_mut().find(|own| own.name == series.name) {
                Some(own) if series.continues(own) => own.append(series),
                Some(own) if own.continues(&series) => {
                    std::mem::swap(own, &mut series);
                    own.append(series);
                }
                Some(own) if series.end() >= own.end() => *own = series,
                Some(_) => {}
                None => self.series.push(series),
            }
        }
        self.episodes.extend(other.episodes);
        self.tallies.extend(other.tallies);
        self.warnings.extend(other.warnings);
        self.environment = self.environment.take().or(other.environment);
        self.tasks.extend(other.tasks);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn any_file_gives_finite_points_in_order_or_an_error(text in "(step|key,value|:W&B|r,l,t|outcome|\"|nan|inf|-?[0-9]{1,3}|1e999|[,;\n\r#{}:]|PK|PAR1){0,40}") {
            let folder = tempfile::tempdir().unwrap();
            for name in ["a.csv", "b.jsonl", "c.npz", "d.tfevents", "e.parquet", "f.wandb", "eval_info.json"] {
                fs::write(folder.path().join(name), &text).unwrap();
            }
            for series in read(folder.path()).unwrap_or_default().iter().flat_map(|run| &run.series) {
                prop_assert!(series.points.iter().flatten().all(|it| it.is_finite()) && series.points.is_sorted_by_key(|point| point[0]));
            }
        }
    }
}
