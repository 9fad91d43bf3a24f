//! `shots`.

use std::path::PathBuf;

use clap::Subcommand;
use serde::Serialize;
use shotlock_api::*;
use shotlock_model::{
    Result,
    drive::Recording,
    id::ShotId,
    shot::{Part, Shot, Warning},
    time::Rate,
    words::{self, count},
};
use shotlock_studio::Studio;

use super::{Context, field};
use crate::{
    meter::run_metered,
    reply::{Reply, cell, seconds, table},
};

#[derive(Subcommand)]
pub enum Shots {
    /// Adds a shot for each sentence
    Add {
        #[arg(required = true)]
        sentence: Vec<String>,
        /// Puts them after this shot [default: at the end]
        #[arg(long, value_name = "ID")]
        after: Option<String>,
    },
    /// Reads text, Markdown, a spreadsheet, a Word document or a screenplay, and updates the shots that are already there
    Import { file: PathBuf },
    /// Has a language model draft shots from a brief, for you to edit
    Draft {
        /// The brief, or a text file that holds it
        brief: String,
        /// How many [default: the model decides]
        #[arg(long, value_name = "N")]
        shots: Option<u32>,
        /// An OpenAI-compatible endpoint [default: the setting writer_url]
        #[arg(long)]
        url: Option<String>,
        /// Its model [default: the setting writer_model]
        #[arg(long, value_name = "ID")]
        model: Option<String>,
    },
    /// Works out the depth map of each shot's plate
    Depth {
        #[arg(required = true)]
        id: Vec<String>,
    },
    /// Drives the camera over the plate, and makes that the shot's move
    Drive {
        id: String,
        /// Keys and lengths, as "w 2s, wd 1s, l 12f": w a s d move, q e sink and rise, i j k l look, and - waits
        #[arg(allow_hyphen_values = true)]
        script: String,
    },
    /// Lists the shots with their parts
    List,
    /// Corrects a shot
    Set {
        id: String,
        /// sentence, subject, action, camera, environment, mood, seconds, move, scene, line, notes, footage, plate,
        /// depth, near, focus, end, continues, requires, changes, choices, ending, conversation, question, timer, idle
        /// or drive. An empty value clears the field
        #[arg(required = true, value_name = "FIELD=VALUE", value_parser = field)]
        fields: Vec<(String, String)>,
    },
    /// Takes shots off the list, and keeps their takes
    Remove {
        #[arg(required = true)]
        id: Vec<String>,
    },
    /// Puts shots elsewhere in the list
    Move {
        #[arg(required = true)]
        id: Vec<String>,
        #[arg(long, value_name = "ID", required_unless_present = "first")]
        after: Option<String>,
        #[arg(long, conflicts_with = "after")]
        first: bool,
    },
    /// Shows the prompt and recipe that a shot's next take would have once it is locked
    Prompt { id: String },
    /// Writes the list as CSV
    Export {
        file: PathBuf,
        #[command(flatten)]
        overwrite: super::Overwrite,
    },
    /// Shows how a file would be read. Needs no project
    Parse {
        file: PathBuf,
        /// The rate for durations in frames [default: the project's, or 24]
        #[arg(long)]
        fps: Option<Rate>,
    },
}

impl Shots {
    pub async fn run(self, context: &Context) -> Result<Reply> {
        let studio = context.studio();
        match self {
            Self::Parse { file, fps } => {
                let rate = match (fps, studio.await) {
                    (Some(rate), _) => rate,
                    (None, Ok(studio)) => studio.run(GetProject).await?.rate,
                    (None, Err(_)) => Rate::FILM,
                };
                let ParsedShots { shots, warnings } = context.machine.run(ParseShots { file, rate }).await?;
                let described: Vec<_> = shots
                    .iter()
                    .map(|shot| ParsedShot {
                        shot,
                        flagged: false,
                        frames: shot.frames(rate),
                        missing: shot.missing_parts(),
                    })
                    .collect();
                Ok(Reply::new(Listed { shots: described, warnings: &warnings }, parts_table(&shots, rate))
                    .warning(warnings))
            }
            Self::List => list(studio.await?, None).await,
            Self::Add { sentence, after } => {
                let studio = studio.await?;
                list(studio, Some(studio.run(AddShots { sentences: sentence, after }).await?)).await
            }
            Self::Set { id, fields } => {
                let studio = studio.await?;
                let snapshot = studio.store.snapshot().await?;
                let shot = &snapshot.shot(&id)?.id;
                let set = ShotEdit::parse(&fields, snapshot.project.rate)
                    .map_err(|error| error.about(format!("Shot {shot}")))?;
                studio.run(SetShots { shots: vec![id], set }).await?;
                list(studio, Some(vec![shot.clone()])).await
            }
            Self::Draft { brief, shots, url, model } => {
                let (studio, brief) =
                    (studio.await?, DraftShots { text: shotlock_studio::text_or_file(&brief)?, shots, url, model });
                list(studio, Some(run_metered(studio, "Drafting", brief).await?)).await
            }
            Self::Depth { id } => {
                let studio = studio.await?;
                let shots = run_metered(studio, "Working out depth", EstimateDepth { shots: id }).await?;
                list(studio, Some(shots.into_iter().map(|shot| shot.id).collect())).await
            }
            Self::Drive { id, script } => {
                let studio = studio.await?;
                let recording = Recording::scripted(&script, studio.run(GetProject).await?.rate)?;
                list(studio, Some(vec![studio.run(RecordDrive { shot: id, recording }).await?.id])).await
            }
            Self::Import { file } => import(studio.await?, file).await,
            Self::Remove { id } => {
                studio.await?.run(RemoveShots { shots: id.clone() }).await?;
                Ok(Reply::of("removed", &id, format!("Removed {}. Undo brings it back.", words::list(&id))))
            }
            Self::Move { id, after, first: _ } => {
                let studio = studio.await?;
                studio.run(MoveShots { shots: id, after, scene: None }).await?;
                list(studio, None).await
            }
            Self::Prompt { id } => {
                let recipe = studio.await?.run(PreviewRecipe { shot: id }).await?;
                Ok(Reply::of("recipe", &recipe, &recipe.prompt))
            }
            Self::Export { file, overwrite } => {
                studio.await?.run(ExportShots { file, force: overwrite.force }).await.map(Reply::written)
            }
        }
    }
}

#[derive(Serialize)]
struct Listed<'a, T> {
    shots: Vec<T>,
    warnings: &'a [Warning],
}

#[derive(Serialize)]
struct Imported<'a> {
    #[serde(flatten)]
    report: &'a ImportReport,
    shots: Vec<ShotStatus>,
}

/// A shot that is in no project, with the fields that `shots list` always has.
#[derive(Serialize)]
struct ParsedShot<'a> {
    #[serde(flatten)]
    shot: &'a Shot,
    flagged: bool,
    frames: u32,
    missing: Vec<Part>,
}

/// Every shot, or just those that were written, with hints.
async fn list(studio: &Studio, written: Option<Vec<ShotId>>) -> Result<Reply> {
    let mut status = studio.run(GetStatus).await?;
    status.shots.retain(|shot| written.as_ref().is_none_or(|ids| ids.contains(&shot.shot.id)));
    let shots: Vec<_> = status.shots.iter().map(|status| status.shot.clone()).collect();
    let mut text = parts_table(&shots, status.project.rate);
    for shot in status.shots.iter().filter(|shot| written.is_some() && !shot.missing.is_empty()) {
        text += &format!("\nHint: shot {} could also give: {}.", shot.shot.id, words::list(&shot.missing));
    }
    Ok(Reply::new(Listed { shots: status.shots, warnings: &[] }, text))
}

async fn import(studio: &Studio, file: PathBuf) -> Result<Reply> {
    let mut report = studio.run(ImportShots { file }).await?;
    if !report.missing.is_empty() {
        report.warnings.push(Warning {
            line: None,
            message: format!("Not in the file, and kept: {}.", words::list(&report.missing)),
        });
    }
    let text = format!(
        "{} added, {} updated, {} unchanged.",
        count(report.added.len(), "shot"),
        report.updated.len(),
        report.unchanged.len()
    );
    let described = Imported { report: &report, shots: studio.run(GetStatus).await?.shots };
    Ok(Reply::new(described, text).warning(report.warnings))
}

fn parts_table(shots: &[Shot], rate: Rate) -> String {
    if shots.is_empty() {
        return "There are no shots yet.".into();
    }
    let rows = shots.iter().map(|shot| {
        let words = |part| cell(shot.parts.words(part));
        let (id, length) = (shot.id.to_string(), cell(shot.parts.seconds.map(seconds)));
        [
            id,
            length,
            // Footage, such as a slide, may be known by its sentence alone.
            cell(shot.parts.words(Part::Subject).or(shot.footage.then_some(&shot.sentence))),
            words(Part::Action),
            words(Part::Camera),
            if shot.drive.is_some() { "driven".into() } else { cell(shot.camera_move) },
            words(Part::Environment),
            words(Part::Mood),
        ]
    });
    let frames = shots.iter().fold(0, |sum: u32, shot| sum.saturating_add(shot.frames(rate)));
    let parts = table(["shot", "length", "subject", "action", "camera", "move", "environment", "mood"], rows, "");
    format!(
        "{parts}{}, {} ({frames} frames at {} fps).",
        count(shots.len(), "shot"),
        seconds(rate.seconds(frames)),
        rate.label()
    )
}
