//! `new`, `status` and `project`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::Serialize;
use shotlock_api::*;
use shotlock_model::{Result, media::Size, project::NewProject, time::Rate, words::count};
use shotlock_studio::{Machine, Studio};

use super::{Context, field};
use crate::reply::{Reply, cell, seconds, table};

#[derive(Args)]
pub struct New {
    dir: PathBuf,
    /// The film's size [default: 1920x1080]
    #[arg(long)]
    size: Option<Size>,
    /// Its frame rate, such as 24, 29.97 or 24000/1001 [default: 24]
    #[arg(long)]
    fps: Option<Rate>,
    /// Starts from a finished example: trailer, explainer or branching
    #[arg(long, value_name = "NAME")]
    sample: Option<String>,
    /// Starts from an outline, of those that `presets` lists
    #[arg(long, value_name = "NAME", conflicts_with = "sample")]
    template: Option<String>,
}

#[derive(Serialize)]
struct Made {
    path: String,
    project: shotlock_api::Project,
}

impl New {
    pub async fn run(self, machine: &Machine) -> Result<Reply> {
        let new = NewProject { size: self.size, rate: self.fps, sample: self.sample, template: self.template };
        let studio = Studio::create(machine, &self.dir, new).await?;
        let status = studio.run(GetStatus).await;
        studio.close().await;
        let status = status?;
        let notes = if status.project.notes.is_empty() { String::new() } else { format!("{}\n", status.project.notes) };
        let text = format!(
            "Made {}: {}.\n{notes}Next, in that folder: {}",
            status.root,
            heading(&status),
            advice(status.next)
        );
        Ok(Reply::new(Made { path: status.root, project: status.project }, text))
    }
}

#[derive(Subcommand)]
pub enum Project {
    /// Sets title, logline, notes, target_seconds, budget (in dollars) or strictness (lenient, normal or strict)
    Set {
        #[arg(required = true, value_name = "FIELD=VALUE", value_parser = field)]
        fields: Vec<(String, String)>,
    },
}

impl Project {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        let Self::Set { fields } = self;
        let set = ProjectEdit::parse(&fields, studio.run(GetProject).await?.rate)?;
        Ok(Reply::of("project", studio.run(SetProject { set }).await?, "Saved."))
    }
}

pub async fn status(studio: &Studio) -> Result<Reply> {
    let status = studio.run(GetStatus).await?;
    let rows = status.shots.iter().map(|shot| {
        let length = seconds(status.project.rate.seconds(shot.frames));
        [
            shot.shot.id.to_string(),
            shot.standing.label().into(),
            shot.takes.to_string(),
            cell(shot.pick),
            length,
            shot.shot.sentence.clone(),
        ]
    });
    let lock = match (status.lock, status.unlocked.len()) {
        (None, _) if status.is_an_explainer => "An explainer.".into(),
        (None, _) => "Not locked.".into(),
        (Some(lock), 0) => format!("Lock {lock}."),
        (Some(lock), edits) => format!("Lock {lock}, with {} since.", count(edits, "change")),
    };
    let shots = table(["shot", "standing", "takes", "pick", "length", "sentence"], rows, "");
    let text = format!("{}: {}. {lock}\n{shots}Next: {}", status.project.title, heading(&status), advice(status.next));
    Ok(Reply::new(status, text))
}

impl Context {
    /// That of the project, whether or not the command opened it.
    pub fn backup_failure(&self) -> Option<String> {
        match self.studio.get() {
            Some(studio) => studio.store.backup_failure(),
            None => shotlock_studio::backup_failure(&self.folder().ok()?),
        }
    }
}

fn heading(status: &Status) -> String {
    let project = &status.project;
    let target = project.target_seconds.map(|target| format!(" of {}", seconds(target))).unwrap_or_default();
    let length = seconds(project.rate.seconds(status.frames));
    format!("{} at {} fps, {}, {length}{target}", project.size, project.rate.label(), count(status.shots.len(), "shot"))
}

fn advice(step: Step) -> &'static str {
    match step {
        Step::WriteShots => "write shots, with `shotlock shots add SENTENCE` or `shotlock shots import FILE`.",
        Step::SetLook => "set the look, with `shotlock look set --style TEXT --ref IMAGE...`.",
        Step::Lock => "lock the look, cast and shots, with `shotlock lock`.",
        Step::Generate => "make takes, with `shotlock generate --stale`.",
        Step::Wait => "finish the queued takes, with `shotlock queue run`.",
        Step::AddFootage => "add the missing footage, with `shotlock takes add SHOT FILE`.",
        Step::Review => "pick a take for each shot, with `shotlock takes list` and `shotlock pick TAKE`.",
        Step::Rerun => "run the flagged shots again, with `shotlock rerun --flagged`.",
        Step::Check => "check the picks, with `shotlock qc`.",
        Step::Fix => "fix or waive the errors that `shotlock qc` lists.",
        Step::Export => "export, with `shotlock export --preset master -o exports/film.mp4`.",
    }
}
