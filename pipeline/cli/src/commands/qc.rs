//! `qc`, `waive` and `check`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use shotlock_api::*;
use shotlock_model::{
    ErrorCode, Result,
    finding::{CheckedFile, Finding, Pass, QcReport, Severity, Skipped},
    limits::Strictness,
    words::{self, count},
};
use shotlock_studio::{Machine, Studio};

use crate::{
    meter::{run_metered, run_metered_on},
    reply::{Reply, seconds},
};

#[derive(Args)]
struct Limits {
    /// The platform whose limits apply [default: master]
    #[arg(long, value_name = "P")]
    preset: Option<String>,
    /// technical, continuity or clarity
    #[arg(long = "pass", value_name = "PASS", value_delimiter = ',')]
    passes: Vec<Pass>,
}

#[derive(Args)]
pub struct Qc {
    #[command(flatten)]
    limits: Limits,
    /// The cut whose picks, frames, titles and captions are checked [default: main]
    #[arg(long, value_name = "NAME")]
    cut: Option<String>,
    /// Flags the shots that have an error or a warning
    #[arg(long)]
    flag: bool,
    /// Also writes the run, with its evidence, as one HTML file
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    overwrite: super::Overwrite,
}

impl Qc {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        if self.limits.passes != [Pass::Technical] {
            super::models::offer(&studio.machine).await?;
        }
        let request = RunQc {
            preset: self.limits.preset,
            passes: self.limits.passes,
            flag: self.flag,
            cut: self.cut,
            report: self.report.clone(),
            force: self.overwrite.force,
        };
        let report = run_metered(studio, "Checking", request).await?;
        let mut text = describe_viewing(&report, &studio.run(GetProject).await?.logline);
        text += &(describe(&report.findings) + &describe_skipped(&report.skipped));
        text += &match report.checked.len() {
            0 => "Nothing was checked. Pick takes first.".into(),
            picks => format!("{} checked: {}.", count(picks, "pick"), tally(&report.findings)),
        };
        if !report.flagged.is_empty() {
            text +=
                &format!("\nFlagged: {}. `shotlock rerun --flagged` makes new takes.", words::list(&report.flagged));
        }
        if let Some(path) = &self.report {
            text += &format!("\nThe report is in {}.", path.display());
        }
        let reply = Reply::new(&report, text).failing_if(report.checked.is_empty(), ErrorCode::NoPick);
        Ok(reply.failing_if(report.findings.iter().any(Finding::is_open_error), ErrorCode::OpenError))
    }
}

#[derive(Args)]
pub struct Waive {
    finding: String,
    /// Why it is acceptable
    #[arg(long, value_name = "TEXT", required_unless_present = "withdraw", allow_hyphen_values = true)]
    reason: Option<String>,
    /// Takes the waiver back
    #[arg(long, conflicts_with = "reason")]
    withdraw: bool,
}

#[derive(Serialize)]
struct Waived {
    finding: String,
    waived: Option<String>,
}

impl Waive {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        studio.run(shotlock_api::Waive { finding: self.finding.clone(), reason: self.reason.clone() }).await?;
        let text = format!("Finding {} is {}.", self.finding, if self.withdraw { "open again" } else { "waived" });
        Ok(Reply::new(Waived { finding: self.finding, waived: self.reason }, text))
    }
}

#[derive(Args)]
pub struct Check {
    #[arg(required = true)]
    file: Vec<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    /// A still of the subject, which the style, the lighting and the palette are also held against
    #[arg(long = "ref", value_name = "IMAGE")]
    references: Vec<PathBuf>,
    /// What the files are meant to show, as a shot's sentence
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    says: Option<String>,
    /// How readily it warns: lenient, normal or strict
    #[arg(long, default_value_t)]
    strictness: Strictness,
}

impl Check {
    pub async fn run(self, machine: &Machine) -> Result<Reply> {
        let Limits { preset, passes } = self.limits;
        if self.says.is_some() || !self.references.is_empty() || passes.iter().any(|&pass| pass != Pass::Technical) {
            super::models::offer(machine).await?;
        }
        let Self { file: files, references, says, strictness, .. } = self;
        let request = CheckFiles { files, preset, passes, references, says, strictness };
        let report = run_metered_on(machine, "Checking", request).await?;
        let findings: Vec<_> =
            report.files.iter().flat_map(|file| &file.findings).chain(&report.findings).cloned().collect();
        let files: String = report
            .files
            .iter()
            .map(|file| format!("{}{}\n{}", file.path, facts(file), describe(&file.findings)))
            .collect();
        let text = format!(
            "{files}{}{}{} checked: {}.",
            describe(&report.findings),
            describe_skipped(&report.skipped),
            count(report.files.len(), "file"),
            tally(&findings)
        );
        Ok(Reply::new(&report, text).failing_if(findings.iter().any(Finding::is_open_error), ErrorCode::OpenError))
    }
}

fn facts(file: &CheckedFile) -> String {
    let facts = [
        file.width.zip(file.height).map(|(width, height)| format!("{width}x{height}")),
        file.frames.zip(file.fps).map(|(frames, rate)| format!("{frames} frames at {} fps", rate.label())),
        file.seconds.map(seconds),
        file.measures.lufs.map(|lufs| format!("{lufs:.1} LUFS")),
        file.measures.true_peak_db.map(|peak| format!("{peak:.1} dBTP")),
        file.measures.camera_move.map(|camera_move| format!("camera {camera_move}")),
        file.measures.identity.map(|identity| format!("identity {identity:.2}")),
        file.measures.style.map(|style| format!("style {style:.2}")),
        file.measures.morph.map(|morph| format!("morph {morph:.2}")),
        file.measures.clarity.map(|clarity| format!("clarity {clarity:.2}")),
        file.seen.as_ref().map(|seen| format!("seen as \"{seen}\"")),
        file.heard.as_ref().map(|heard| format!("heard as \"{heard}\"")),
    ];
    facts
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(nth, fact)| format!("{} {fact}", if nth == 0 { ":" } else { "," }))
        .collect()
}

fn describe(findings: &[Finding]) -> String {
    let lines = |finding: &Finding| {
        let [start, end] = finding.frames;
        let last = finding.waived.as_ref().map_or_else(|| finding.remedy.clone(), |reason| format!("Waived: {reason}"));
        let apply = match (&finding.waived, &finding.remedies[..]) {
            (None, [_, ..]) => {
                format!("    shotlock remedy {} {}\n", finding.id, words::list(&finding.remedies).replace(", ", "|"))
            }
            _ => String::new(),
        };
        let frames = if end == 0 { String::new() } else { format!(", frames {start} to {end}") };
        format!(
            "{} {} ({}{frames})\n    {}\n    {last}\n{apply}",
            finding.severity, finding.code, finding.id, finding.message
        )
    };
    findings.iter().map(lines).collect()
}

fn describe_viewing(report: &QcReport, logline: &str) -> String {
    let seen =
        report.summaries.iter().filter_map(|each| Some(format!("{} seen as: {}\n", each.shot, each.seen.as_ref()?)));
    let logline = if logline.is_empty() { String::new() } else { format!("The logline: {logline}\n") };
    seen.chain(report.retelling.iter().map(|told| format!("The retelling: {told}\n{logline}"))).collect()
}

pub(super) fn describe_skipped<'a>(skipped: impl IntoIterator<Item = &'a Skipped>) -> String {
    skipped.into_iter().map(|skipped| format!("skipped {}: {}\n", skipped.check, skipped.reason)).collect()
}

fn tally(findings: &[Finding]) -> String {
    let open = |severity: &Severity| {
        count(
            findings.iter().filter(|finding| finding.severity == *severity && finding.waived.is_none()).count(),
            severity.name(),
        )
    };
    let waived = findings.iter().filter(|finding| finding.waived.is_some()).count();
    words::list(Severity::ALL.iter().map(open).chain((waived > 0).then(|| format!("{waived} waived"))))
}
