//! `export` and `make`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use shotlock_model::{
    Result,
    cut::{ExportReport, ExportRequest},
    generator::Credit,
    media::Size,
    preset::DEFAULT_PRESET,
    time::Rate,
    words,
};
use shotlock_studio::{MakeRequest, Making, Studio};

use super::queue::work;
use crate::{
    meter::metered,
    reply::{Reply, cell, seconds, table, tell},
};

#[derive(Args)]
struct Delivery {
    /// master (H.264) or av1
    #[arg(long, value_name = "P", default_value = DEFAULT_PRESET)]
    preset: String,
    /// The film's file
    #[arg(short, long, value_name = "PATH", allow_hyphen_values = true)]
    output: PathBuf,
}

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    delivery: Delivery,
    /// The cut [default: main, the picks in order]
    #[arg(long, value_name = "NAME")]
    cut: Option<String>,
    /// Fills missing picks with the best take, skips the gate and marks the picture DRAFT
    #[arg(long)]
    draft: bool,
}

impl Export {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        let Delivery { preset, output } = self.delivery;
        let report = export(studio, ExportRequest { preset, output, cut: self.cut, draft: self.draft }).await?;
        Ok(Reply::new(&report, describe(&report)).warning(report.warnings))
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

impl Make {
    pub async fn run(self) -> Result<Reply> {
        let Self { shotlist, style, avoid, references, delivery: Delivery { preset, output }, size, fps, takes } = self;
        let request =
            MakeRequest { shot_list: shotlist, style, avoid, references, output, preset, size, rate: fps, takes };
        let Making { studio, jobs, export: request, warnings } = Making::start(request).await?;
        warnings.iter().for_each(|warning| tell("warning", warning));
        let exported = match work(&studio, Some(&jobs)).await {
            Ok(_) => export(&studio, request).await,
            Err(error) => Err(error),
        };
        studio.close().await;
        let (report, project) = (exported?, studio.root().to_string_lossy());
        let mut described = json!(report);
        described["project"] = project.as_ref().into();
        described["warnings"] = json!([warnings, report.warnings.clone()].concat());
        Ok(Reply::new(described, format!("{}\nIts project is {project}.", describe(&report))).warning(report.warnings))
    }
}

async fn export(studio: &Studio, request: ExportRequest) -> Result<ExportReport> {
    metered("Exporting", async |progress| studio.export(request, progress).await).await
}

fn describe(report: &ExportReport) -> String {
    let ExportReport { path, width, height, frames, .. } = report;
    let (fps, megabytes, draft) =
        (report.fps.label(), report.bytes as f64 / 1e6, if report.draft { ", marked DRAFT" } else { "" });
    let rows = report.models.iter().map(|Credit { generator, model, licence, shots }| {
        let commercial = licence.commercial.map(|is_allowed| if is_allowed { "yes" } else { "no" });
        [generator.clone(), model.clone(), licence.name.clone(), cell(commercial), words::list(shots)]
    });
    format!(
        "{}Wrote {path}: {width}x{height}, {frames} frames at {fps} fps, {}, {megabytes:.1} MB{draft}.",
        table(["generator", "model", "licence", "commercial", "shots"], rows, ""),
        seconds(report.seconds)
    )
}
