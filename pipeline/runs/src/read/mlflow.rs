//! MLflow's `mlruns`: a folder for each run, with a file for each metric and parameter.

use std::path::{Path, PathBuf};

use shotlock_model::{path::with_slashes, words::count};

use super::table::read_text;
use crate::{Run, Series, Tracked};

pub fn is_run(folder: &Path) -> bool {
    folder.join("meta.yaml").is_file() && folder.join("metrics").is_dir()
}

/// Each file below `folder`, with its name from there. A name with a slash in it makes folders.
fn named_files(folder: &Path) -> Vec<(String, PathBuf)> {
    let pattern = format!("{}/**/*", glob::Pattern::escape(&folder.to_string_lossy()));
    let named = |file: PathBuf| {
        let name = with_slashes(file.strip_prefix(folder).ok()?);
        (file.is_file() && !name.starts_with('.')).then_some((name, file))
    };
    glob::glob(&pattern).into_iter().flatten().flatten().filter_map(named).collect()
}

/// A line is a time, a value and a step. Old versions wrote no step.
fn point(line: &str) -> Option<[f64; 2]> {
    let mut fields = line.split_whitespace().skip(1);
    let value = fields.next()?.parse().ok()?;
    Some([fields.next().map_or(Some(0.0), |step| step.parse().ok())?, value])
}

fn series(name: String, file: &Path, text: &str) -> Series {
    let mut points: Vec<_> = text.lines().filter_map(point).collect();
    // With no step given, every value is logged at step 0.
    if points.iter().all(|point| point[0] == 0.0) {
        points.iter_mut().zip(0..).for_each(|(point, nth)| point[0] = f64::from(nth));
    }
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let mut series = Series::new(name, file);
    for same_step in points.chunk_by(|a, b| a[0] == b[0]) {
        let [step, value] = same_step[same_step.len() - 1];
        series.log(step, value);
    }
    series
}

/// A run that was deleted stays in its folder, and gives nothing.
pub fn read(folder: &Path) -> Run {
    let mut run = Run { path: folder.into(), ..Run::default() };
    let meta = read_text(&folder.join("meta.yaml")).unwrap_or_default();
    let field = |name: &str| {
        let value = meta.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
        Some(value.trim().trim_matches(['\'', '"']).to_owned()).filter(|value| !value.is_empty())
    };
    if field("lifecycle_stage").is_some_and(|stage| stage == "deleted") {
        return run;
    }
    for (name, file) in
        named_files(&folder.join("metrics")).into_iter().filter(|(name, _)| !name.starts_with("system/"))
    {
        match read_text(&file) {
            Ok(text) => {
                let broken = text.lines().filter(|line| !line.trim().is_empty() && point(line).is_none()).count();
                if broken > 0 {
                    run.warnings.push(format!("{}: {} broken, and left out.", file.display(), count(broken, "line")));
                }
                run.series.extend(Some(series(name, &file, &text)).filter(|series| !series.points.is_empty()));
            }
            Err(error) => run.warnings.push(error.about(file.display()).message),
        }
    }
    let setting = |(name, file): (String, PathBuf)| Some((name, read_text(&file).ok()?.trim().to_owned()));
    let name = field("run_name").or_else(|| read_text(&folder.join("tags/mlflow.runName")).ok());
    let settings = named_files(&folder.join("params")).into_iter().filter_map(setting).collect();
    run.tracked = Some(Tracked { name: name.unwrap_or_default().trim().into(), settings });
    run
}
