//! `export` and `make`.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use clap::Args;
use serde::Serialize;
use shotlock_api::*;
use shotlock_model::{Result, generator::Credit, media::Size, preset::DEFAULT_PRESET, time::Rate, words};
use shotlock_studio::{Machine, MakeRequest, Making, Studio};

use super::{Overwrite, queue::work};
use crate::{
    meter::run_metered,
    reply::{Reply, cell, seconds, table, tell},
};

#[derive(Args)]
struct Delivery {
    /// One that `shotlock presets` lists, or several
    #[arg(long, value_name = "P,P", default_value = DEFAULT_PRESET)]
    preset: Vec<String>,
    /// The file, or the folder for web, godot and dataset. Several presets each add their name to it
    #[arg(short, long, value_name = "PATH", allow_hyphen_values = true)]
    output: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Also puts prompts, notes, file names and who picked each take into the manifest, and notes into editors' files
    #[arg(long)]
    with_recipes: bool,
}

#[derive(Args)]
pub struct ExportArgs {
    #[command(flatten)]
    delivery: Delivery,
    /// The cut [default: main]
    #[arg(long, value_name = "NAME")]
    cut: Option<String>,
    /// One way through a story that branches: an ending's name, or choices with commas between them
    #[arg(long, value_name = "CHOICES")]
    path: Option<String>,
    /// Fills missing picks with the best take, skips the gate and marks a film DRAFT
    #[arg(long)]
    draft: bool,
    /// What an editor's timeline links to: originals, or rendered ProRes [default: originals]
    #[arg(long, value_name = "KIND")]
    media: Option<EditorMedia>,
}

impl ExportArgs {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        let Delivery { preset, output, overwrite: Overwrite { force }, with_recipes } = self.delivery;
        let reports = export(
            studio,
            Export {
                preset: preset.join(","),
                output,
                cut: self.cut,
                path: self.path,
                draft: self.draft,
                media: self.media,
                force,
                with_recipes,
            },
        )
        .await?;
        let (text, warnings) = (describe(&reports), warnings_of(&reports));
        Ok(Reply::new(Exported::from(reports), text).warning(warnings))
    }
}

#[derive(Args)]
pub struct Make {
    shotlist: PathBuf,
    /// The look's descriptors, with commas between them
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    style: String,
    /// What takes should not have
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    avoid: Option<String>,
    /// The reference stills. Shots without a plate are made from them
    #[arg(long = "ref", value_name = "IMAGE", num_args = 1..)]
    references: Vec<PathBuf>,
    #[command(flatten)]
    delivery: Delivery,
    /// The film's size [default: 1920x1080]
    #[arg(long)]
    size: Option<Size>,
    /// Its frame rate [default: 24]
    #[arg(long)]
    fps: Option<Rate>,
    /// How many takes each shot gets
    #[arg(long, value_name = "N", default_value_t = 1)]
    takes: u32,
}

#[derive(Serialize)]
struct Made<'a> {
    #[serde(flatten)]
    exported: Exported,
    project: &'a str,
    /// Those of making it too. They take the place of the report's own.
    warnings: Vec<String>,
}

impl Make {
    pub async fn run(self, machine: &Machine) -> Result<Reply> {
        let Self { shotlist, style, avoid, references, delivery, size, fps, takes } = self;
        let Delivery { preset, output, overwrite: Overwrite { force }, with_recipes } = delivery;
        let request = MakeRequest {
            shot_list: shotlist,
            style,
            avoid,
            references,
            output,
            preset: preset.join(","),
            size,
            rate: fps,
            takes,
            force,
            with_recipes,
        };
        let Making { studio, jobs, export: request, warnings } = Making::start(machine, request).await?;
        warnings.iter().for_each(|warning| tell("warning", warning));
        let exported = match work(&studio, Some(&jobs)).await {
            Ok(_) => export(&studio, request).await,
            Err(error) => Err(error),
        };
        studio.close().await;
        let (reports, project) = (exported?, studio.store.root().to_string_lossy());
        let (text, of_the_export) =
            (format!("{}\nIts project is {project}.", describe(&reports)), warnings_of(&reports));
        let made =
            Made { exported: reports.into(), project: &project, warnings: [warnings, of_the_export.clone()].concat() };
        Ok(Reply::new(made, text).warning(of_the_export))
    }
}

pub async fn export(studio: &Studio, request: Export) -> Result<Vec<ExportReport>> {
    run_metered(studio, "Exporting", request).await
}

/// One preset's report stands alone, and several are a list.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Exported {
    One(Box<ExportReport>),
    Several { exports: Vec<ExportReport> },
}

impl From<Vec<ExportReport>> for Exported {
    fn from(reports: Vec<ExportReport>) -> Self {
        match <[_; 1]>::try_from(reports) {
            Ok([only]) => Self::One(only.into()),
            Err(exports) => Self::Several { exports },
        }
    }
}

/// Each once, though several presets may give it.
pub fn warnings_of(reports: &[ExportReport]) -> Vec<String> {
    let mut seen = HashSet::new();
    reports.iter().flat_map(|report| &report.warnings).filter(|&warning| seen.insert(warning)).cloned().collect()
}

pub fn describe(reports: &[ExportReport]) -> String {
    let models = reports.iter().map(|report| &report.models).find(|models| !models.is_empty());
    let rows = models.into_iter().flatten().map(|Credit { generator, model, licence, shots }| {
        let commercial = licence.commercial.map(|is_allowed| if is_allowed { "yes" } else { "no" });
        [generator.clone(), model.clone(), licence.name.clone(), cell(commercial), words::list(shots)]
    });
    let written = |report @ ExportReport { path, width, height, frames, .. }: &ExportReport| {
        let (fps, megabytes, draft) = (
            report.fps.label(),
            report.bytes as f64 / 1e6,
            match (report.draft, report.marked) {
                (_, true) => ", marked DRAFT",
                (true, _) => ", a draft that is not marked",
                _ => "",
            },
        );
        let facts =
            format!(": {width}x{height}, {frames} frames at {fps} fps, {}, {megabytes:.1} MB", seconds(report.seconds));
        let files = report
            .files
            .map(|[written, same]| {
                format!(": {} written, {same} unchanged, {megabytes:.1} MB", words::count(written, "file"))
            })
            .unwrap_or_default();
        let names = words::list(report.beside.iter().filter_map(|path| Path::new(path).file_name()?.to_str()));
        let beside = if names.is_empty() { names } else { format!("\nBeside it: {names}.") };
        format!("Wrote {path}{}{draft}.{beside}", if report.is_film { &facts } else { &files })
    };
    table(["generator", "model", "licence", "commercial", "shots"], rows, "")
        + &describe_skipped(reports)
        + &Vec::from_iter(reports.iter().map(written)).join("\n")
}

/// The checks that apply to a final export and could not run, each once.
fn describe_skipped(reports: &[ExportReport]) -> String {
    let mut seen = HashSet::new();
    let skipped = reports.iter().filter(|report| !report.draft).flat_map(|report| &report.skipped);
    super::qc::describe_skipped(skipped.filter(|it| it.applies && seen.insert(&it.check)))
}
