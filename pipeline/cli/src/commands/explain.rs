//! `explain` and `runs`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde::Serialize;
use shotlock_api::*;
use shotlock_model::{
    Error, Result,
    id::TakeId,
    media::Size,
    path::with_slashes,
    project::NewProject,
    rollout::Ending,
    time::Rate,
    words::{self, count},
};
use shotlock_studio::{Run, Studio};
use shotlock_timeline::explain::{Explained, RunSource, number};

use super::{Context, Overwrite, export, field};
use crate::{
    meter::metered,
    reply::{Reply, table},
};

const FILM_PRESET: &str = "paper";

#[derive(Args)]
pub struct ExplainArgs {
    /// Folders or files. With none, the project's runs are read again
    #[arg(value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The project, which is made if it is not there [default: the current one]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Runs of one method. The path may hold *. The film is about the first
    #[arg(long = "group", value_name = "NAME=RUNS", value_parser = group)]
    groups: Vec<RunSource>,
    /// Of the task card: audience, title, authors, task, success, failures, environment, reward, checkpoint, method, methods,
    /// next, footage. Of the plots: metric, unit, x, x_range, y_range, x_label, y_label, smoothing, average, band, theme, conditions
    #[arg(long = "set", value_name = "FIELD=VALUE", value_parser = field)]
    fields: Vec<(String, String)>,
    /// Keeps names, logos and paths out of the film and its manifest
    #[arg(long, value_name = "true|false", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    anonymous: Option<bool>,
    /// Also exports it, with the preset paper
    #[arg(long, value_name = "FILE.mp4")]
    film: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Also puts the names of the runs' files, and who picked each take, into the film's manifest
    #[arg(long, requires = "film")]
    with_recipes: bool,
    /// Of a new project [default: 1920x1080]
    #[arg(long)]
    size: Option<Size>,
    /// Of a new project [default: 24]
    #[arg(long)]
    fps: Option<Rate>,
}

fn group(text: &str) -> Result<RunSource> {
    let (name, path) =
        text.split_once('=').ok_or_else(|| Error::bad_input("Write it as NAME=RUNS, such as Ours=runs/ppo_*."))?;
    Ok(RunSource { path: path.into(), method: words::non_empty(name) })
}

impl ExplainArgs {
    pub async fn run(self, context: &Context) -> Result<Reply> {
        let sources: Vec<_> =
            self.groups.into_iter().chain(self.runs.into_iter().map(|path| RunSource { path, method: None })).collect();
        let request = Explain {
            sources: Some(sources).filter(|all| !all.is_empty()),
            fields: self.fields,
            anonymous: self.anonymous,
        };
        let folder = match self.output {
            Some(folder) => folder,
            None => context.studio().await?.store.root().into(),
        };
        let film = self.film.map(|output| Export {
            preset: FILM_PRESET.into(),
            output,
            force: self.overwrite.force,
            with_recipes: self.with_recipes,
            ..Export::default()
        });
        let new = NewProject { size: self.size, rate: self.fps, ..NewProject::default() };
        let (studio, explained) = metered("Drafting", async |progress| {
            Studio::explain_in(&context.machine, &folder, new, request, film.as_ref(), progress).await
        })
        .await?;
        let reply = reply(&studio, explained, film).await;
        studio.close().await;
        reply
    }
}

#[derive(Serialize)]
struct Drafted {
    #[serde(flatten)]
    explained: Explained,
    project: String,
    film: Option<export::Exported>,
}

async fn reply(studio: &Studio, mut explained: Explained, film: Option<Export>) -> Result<Reply> {
    // A figure may come from every file of many runs. `--json` has them all.
    let from = |files: &[String]| match files {
        [first, _, _, ..] => format!("{first} and {} more", files.len() - 1),
        _ => words::list(files),
    };
    let rows = explained.facts.iter().map(|fact| [fact.name.clone(), fact.value.clone(), from(&fact.files)]);
    let listed = |heading: &str, lines: &[String]| {
        if lines.is_empty() { String::new() } else { format!("\n{heading}:\n  {}\n", lines.join("\n  ")) }
    };
    let mut text = table(["fact", "value", "from"], rows, "")
        + &listed("Changed", &explained.changes)
        + &listed("To fill in, with --set or more data", &explained.missing);
    text += &format!("\nThe explainer is in {}.", studio.store.root().display());
    let mut exported = None;
    if let Some(film) = film {
        let request = Export { draft: explained.missing.len() > explained.left_out.len(), ..film };
        let reports = export::export(studio, request).await?;
        explained.warnings.extend(export::warnings_of(&reports));
        (text, exported) = (format!("{text}\n{}", export::describe(&reports)), Some(export::Exported::from(reports)));
    }
    let described = Drafted { explained, project: studio.store.root().to_string_lossy().into(), film: exported };
    Ok(Reply::new(&described, text).warning(described.explained.warnings))
}

#[derive(Subcommand)]
pub enum Runs {
    /// Shows what a file or folder holds. Needs no project
    Read { run: PathBuf },
    /// Says how a rollout ended. The next `explain` counts it
    Mark {
        take: TakeId,
        #[arg(value_parser = ["success", "failure", "clear"])]
        outcome: String,
        /// Of the failure
        #[arg(value_name = "TYPE")]
        kind: Option<String>,
    },
}

impl Runs {
    pub async fn run(self, context: &Context) -> Result<Reply> {
        match self {
            Self::Read { run } => {
                shotlock_studio::blocking(move || Ok(held(&shotlock_studio::read_runs(&run)?, &run))).await
            }
            Self::Mark { take, outcome, kind } => {
                let failure = kind.filter(|_| outcome == "failure").unwrap_or_default();
                let ending = (outcome != "clear").then(|| Ending { succeeded: outcome == "success", failure });
                context.studio().await?.run(MarkRollout { take, ending: ending.clone() }).await?;
                Ok(Reply::new(MarkRollout { take, ending }, "Marked. `shotlock explain` brings the film up to date."))
            }
        }
    }
}

#[derive(Serialize)]
struct Held<'a> {
    series: Vec<HeldSeries>,
    episodes: usize,
    videos: usize,
    warnings: &'a [&'a String],
}

#[derive(Serialize)]
struct HeldSeries {
    name: String,
    points: usize,
    first: (Step, f64),
    last: (Step, f64),
    files: Vec<String>,
}

/// A whole step is written with no decimal point.
#[derive(Serialize)]
#[serde(untagged)]
enum Step {
    Whole(i64),
    Fraction(f64),
}

fn held(runs: &[Run], root: &Path) -> Reply {
    let (mut all, mut rows) = (Vec::new(), Vec::new());
    for (run, series) in runs.iter().flat_map(|run| run.series.iter().map(move |series| (run, series))) {
        let name = run.path.strip_prefix(root).unwrap_or(&run.path).join(&series.name);
        let name = with_slashes(&name);
        let ends = [series.points[0], series.points[series.points.len() - 1]];
        let [first, last] = ends.map(|[step, value]| {
            (
                if step.fract() == 0.0 && step.abs() < 9e15 { Step::Whole(step as i64) } else { Step::Fraction(step) },
                value,
            )
        });
        all.push(HeldSeries {
            name: name.clone(),
            points: series.points.len(),
            first,
            last,
            files: series.files.iter().map(|file| file.to_string_lossy().into()).collect(),
        });
        let [first, last] = ends.map(|[step, value]| format!("{} at {}", number(value), number(step)));
        rows.push([series.points.len().to_string(), first, last, name]);
    }
    let episodes = || runs.iter().flat_map(|run| &run.episodes);
    let (videos, warnings) =
        (episodes().filter(|it| it.video.is_some()).count(), Vec::from_iter(runs.iter().flat_map(|run| &run.warnings)));
    let text = format!(
        "{}{}, with {}.",
        // Only the last column is never cut short, and long names differ at their ends.
        table(["points", "first", "last", "series"], rows, ""),
        count(episodes().count(), "episode"),
        count(videos, "video")
    );
    Reply::new(Held { series: all, episodes: episodes().count(), videos, warnings: &warnings }, text).warning(warnings)
}
