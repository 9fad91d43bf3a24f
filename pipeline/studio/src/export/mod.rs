//! Delivering a cut: as films, for other editors, and as documents.

mod beside;
mod documents;
mod folders;
mod gate;
mod manifest;
mod overwrite;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
};

use shotlock_export::{Outputs, size_within_cap};
use shotlock_media::Progress;
use shotlock_model::{
    Error, ErrorCode, Result,
    cut::{Cut, Edit, ExportReport, ExportRequest},
    error::AtPath,
    finding::{Code, Finding, QcRequest},
    history::Entry,
    note::Note,
    preset::{Document, Encoder, Preset},
    words,
};

use crate::{
    Studio, blocking,
    cache::{CACHE_BYTES, prune},
    cut::Bench,
    file_name, full_path, generators, presets,
    qc::Effort,
    store::{self, history::NewEntry},
};

/// The shares of the progress, in hundredths, that QC takes before and after the render.
const GATE_SHARE: u32 = 10;
const CHECK_SHARE: u32 = 10;
/// So many of the findings of a delivered file are also warnings.
const MOST_TOLD: usize = 10;

/// One file to write.
struct Delivery {
    bench: Arc<Bench>,
    /// At the project's rate.
    cut: Cut,
    output: PathBuf,
    outputs: Arc<Outputs>,
    force: bool,
    with_recipes: bool,
    draft: bool,
    /// The gate's, with their waivers.
    findings: Vec<Finding>,
    notes: Vec<Note>,
    picking: Vec<Entry>,
    /// What a folder holds. `cut` is then all of them in a row.
    parts: Vec<folders::Part>,
}

/// Each preset that `names` lists, and its file. Several add their names to `output`'s.
pub(crate) fn deliveries(names: &str, output: &Path) -> Result<Vec<(Preset, PathBuf)>> {
    let (names, mut all) = (Vec::from_iter(names.split(',').map(str::trim)), Vec::<(Preset, PathBuf)>::new());
    for &name in &names {
        let preset = presets::platform(Some(name))?;
        if preset.writes_a_folder() {
            let stem = if output.is_dir() {
                output.join(name)
            } else {
                output.with_file_name(format!("{}-{name}", output.file_stem().unwrap_or_default().display()))
            };
            let path = if names.len() > 1 { stem } else { output.into() };
            all.extend(all.iter().all(|(other, _)| other.name != name).then_some((preset, path)));
            continue;
        }
        let Some(usual) = preset.extensions().first() else {
            return Err(Error::bad_input(format!(
                "Films can be checked against \"{name}\", but not exported with it. Give its file an [encoder]."
            )));
        };
        let is_known =
            |ending: &std::ffi::OsStr| preset.extensions().iter().any(|known| ending.eq_ignore_ascii_case(known));
        let path = if names.len() > 1 {
            let is_folder = output.is_dir() || output.as_os_str().to_string_lossy().ends_with(['/', '\\']);
            let stem = output.file_stem().unwrap_or_default().to_string_lossy();
            if is_folder {
                output.join(format!("{name}.{usual}"))
            } else {
                output.with_file_name(format!("{stem}-{name}.{usual}"))
            }
        } else if output.extension().is_none_or(is_known) {
            output.into()
        } else {
            // Another ending would promise another format, and is often a slip that would replace a person's own file.
            return Err(
                Error::bad_input(format!("end its name with .{usual}, as {name} writes that.")).about(output.display())
            );
        };
        all.extend(all.iter().all(|(other, _)| other.name != name).then_some((preset, path)));
    }
    Ok(all)
}

impl Studio {
    /// One report for each preset. Nothing is written unless the gate lets all of them through.
    pub async fn export(&self, request: ExportRequest, progress: &Progress) -> Result<Vec<ExportReport>> {
        self.check_output(&request.output)?;
        let outputs = Arc::new(self.check_export(&request).await?);
        let (wanted, mut ready, mut reports) = (deliveries(&request.preset, &request.output)?, Vec::new(), Vec::new());
        let (count, gate_share) = (wanted.len() as u32, if request.draft { 0 } else { GATE_SHARE });
        for ((preset, output), nth) in wanted.into_iter().zip(0..) {
            ready.push(
                self.prepare(
                    &request,
                    preset,
                    output,
                    outputs.clone(),
                    &progress.part(0, gate_share, 100).part(nth, 1, count),
                )
                .await?,
            );
        }
        for (delivery, nth) in ready.into_iter().zip(0..) {
            let progress = progress.part(gate_share, 100 - gate_share, 100).part(nth, 1, count);
            let report = blocking(move || delivery.write(&progress)).await?;
            if let Ok(db) = self.db.write().await {
                let (name, draft) = (file_name(report.path.as_ref()), if report.draft { ", a draft" } else { "" });
                // The file is written, and that stands even if the history cannot say so.
                let _ = self
                    .commit(db, NewEntry::event(format!("Exported {name} as {}{draft}", report.preset), Vec::new()))
                    .await;
            }
            reports.push(report);
        }
        // What was exported is worth coming back to.
        let _ = self.back_up().await;
        Ok(reports)
    }

    async fn prepare(
        &self,
        request: &ExportRequest,
        preset: Preset,
        output: PathBuf,
        outputs: Arc<Outputs>,
        progress: &Progress,
    ) -> Result<Delivery> {
        use Document::*;
        let is_folder = preset.writes_a_folder();
        if is_folder { self.check_folder(&output) } else { self.check_output(&output) }?;
        let is_gated = !matches!(preset.document, Some(Srt | Vtt | Storyboard | Moodboard));
        let mut bench = self.bench(request.cut.as_deref(), preset).await?;
        match &request.path {
            Some(_) if is_folder => {
                return Err(Error::bad_input(format!("{} holds every path, so it takes none.", bench.preset.name)));
            }
            Some(path) => bench = bench.along(&bench.walk()?.way(path)?.shots, [true; 2]),
            None => {}
        }
        let is_a_reel = request.path.is_none() && !is_folder && bench.is_a_reel();
        let (bench, draft) = (Arc::new(bench), request.draft && is_gated);
        let (laying, fetching) = (bench.clone(), progress.clone());
        let (cut, parts) = blocking(move || {
            if laying.preset.document == Some(Moodboard) {
                return Ok((laying.laid_out()?, Vec::new()));
            }
            // A draft goes on with captions alone where a voice cannot be had.
            let lay_out = |laying: &Bench| {
                laying
                    .fetch_voices(&fetching)
                    .or_else(|error| if draft && error.code != ErrorCode::Cancelled { Ok(()) } else { Err(error) })?;
                let (mut cut, unspoken) =
                    (laying.inspected()?, if draft { laying.laid_out()?.troubles } else { Vec::new() });
                cut.troubles.retain(|trouble| !unspoken.contains(trouble));
                cut.cautions.extend(unspoken.first().map(|(_, why)| format!("Some lines are not spoken: {why}")));
                gate::check_troubles(&cut).map(|()| cut)
            };
            if is_folder {
                let parts = folders::parts(&laying, lay_out)?;
                let whole = laying.showing(Edit { voice: None, ..laying.edit.clone() }, &[]).laid_out()?;
                return Ok((folders::reel(&parts, whole), parts));
            }
            let mut cut = lay_out(&laying)?;
            cut.cautions.extend(is_a_reel.then(|| {
                "The story branches, and this is every shot in the list's order. Name a path to follow one.".into()
            }));
            Ok((cut, Vec::new()))
        })
        .await?;
        if matches!(bench.preset.document, Some(Srt | Vtt)) && cut.captions.is_empty() {
            return Err(Error::bad_input("The cut has no captions. Give shots a spoken line, or add or import some."));
        }
        let (look, cast) = (&bench.draft.look, &bench.draft.cast);
        if bench.preset.document == Some(Moodboard)
            && look.references.is_empty()
            && cast.iter().all(|sheet| sheet.stills.is_empty())
        {
            return Err(Error::bad_input("A mood board needs pictures. Add references to the look first."));
        }
        let mut findings = Vec::new();
        if is_gated {
            gate::check_picks(&cut, draft)?;
        }
        if is_gated && !draft {
            gate::check_length(&cut, &bench.preset)?;
            // Only measurements are errors, so the gate runs no model.
            let qc =
                QcRequest { preset: Some(bench.preset.name.clone()), cut: request.cut.clone(), ..QcRequest::default() };
            findings = self.qc_with(qc, Effort::Kept, progress).await?.findings;
            // What is wrong on another path is not in this film.
            let is_shown = |it: &Finding| {
                cut.items.iter().any(|item| {
                    item.shot == it.shot && it.take.is_none_or(|take| item.source.iter().any(|own| own.take == take))
                })
            };
            let is_whole = request.path.is_none() && parts.is_empty();
            findings.retain(|finding| is_whole || finding.shot.is_none() || is_shown(finding));
            gate::check_findings(&findings)?;
        }
        let db = &mut *self.db.read().await?;
        Ok(Delivery {
            bench,
            cut,
            output,
            outputs,
            force: request.force,
            with_recipes: request.with_recipes,
            draft,
            findings,
            notes: store::takes::notes(db, None).await?,
            picking: store::history::picking(db).await?,
            parts,
        })
    }
}

impl Delivery {
    fn write(&self, progress: &Progress) -> Result<ExportReport> {
        let (preset, mut cut) = (&self.bench.preset, self.cut.clone());
        cut.size = size_within_cap(&cut, preset);
        let cut = cut.at_rate(preset.rate_for(self.cut.rate));
        if cut.items.is_empty() && preset.document != Some(Document::Moodboard) {
            return Err(Error::bad_input("The cut is empty, or shorter than one frame of this preset."));
        }
        let shows_takes = !matches!(preset.document, Some(Document::Srt | Document::Vtt | Document::Moodboard));
        let models = if shows_takes { generators::credits(&cut, &self.bench.takes) } else { Vec::new() };
        let warnings = if shows_takes { gate::warnings(&self.bench, &self.cut) } else { Vec::new() };
        let mut report = ExportReport {
            path: String::new(),
            preset: preset.name.clone(),
            cut: cut.name.clone(),
            is_film: preset.encoder.is_some(),
            width: cut.size.width,
            height: cut.size.height,
            fps: cut.rate,
            frames: cut.frames(),
            seconds: cut.rate.seconds(cut.frames()),
            bytes: 0,
            draft: self.draft,
            segments_rendered: 0,
            segments_reused: 0,
            files: None,
            beside: Vec::new(),
            findings: Vec::new(),
            warnings: warnings.into_iter().chain(models.iter().filter_map(gate::licence_warning)).collect(),
            models,
        };
        if let Some(document) = preset.document.filter(|_| preset.writes_a_folder()) {
            let (filled, warnings) = self.write_folder(document, &report.models, progress)?;
            report.warnings.extend(warnings.into_iter().chain(filled.warning()));
            let (path, files) =
                (full_path(&self.output)?.to_string_lossy().into(), Some([filled.written, filled.unchanged]));
            return Ok(ExportReport { path, bytes: filled.bytes, files, ..report });
        }
        let beside = match (&preset.encoder, preset.document) {
            (Some(encoder), _) => self.write_film(&cut, encoder, &mut report, progress)?,
            (None, document) => {
                document.map_or(Ok(Vec::new()), |document| self.write_document(document, &cut, progress))?
            }
        };
        let (path, in_full) =
            (full_path(&self.output)?, |path: &PathBuf| Ok(full_path(path)?.to_string_lossy().into()));
        Ok(ExportReport {
            path: in_full(&path)?,
            bytes: fs::metadata(&path).at(&path)?.len(),
            beside: beside.iter().map(in_full).collect::<Result<_>>()?,
            ..report
        })
    }

    /// Gives what it wrote beside the film.
    fn write_film(
        &self,
        cut: &Cut,
        encoder: &Encoder,
        report: &mut ExportReport,
        progress: &Progress,
    ) -> Result<Vec<PathBuf>> {
        let (bench, rendering) = (&self.bench, progress.part(0, 100 - CHECK_SHARE, 100));
        prune(&bench.cache().join("mixes"), CACHE_BYTES);
        let file = self.outputs.begin(&self.output)?;
        let disclosure = self.disclosure(cut, &report.models);
        let mut rendered = bench.rendering(cut, self.draft, |render| {
            render.write(&bench.preset, encoder, Some(&disclosure), file.path(), &rendering)
        })?;
        self.outputs.finish(file)?;
        rendered.film.path.clone_from(&self.output);
        (report.segments_rendered, report.segments_reused) =
            (rendered.segments_rendered, cut.items.len() - rendered.segments_rendered);
        let checking = progress.part(100 - CHECK_SHARE, CHECK_SHARE, 100);
        let (beside, findings) = thread::scope(|scope| {
            let checks = scope.spawn(|| bench.check_delivered(cut, &rendered, &checking));
            (self.write_beside(cut, report), checks.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        report.findings = findings?;
        report.findings.extend(bench.check_lettering(&self.cut, &checking.part(1, 0, 1))?.0);
        for finding in &mut report.findings {
            let is_same = |gated: &&Finding| {
                gated.id == finding.id
                    || finding.take.is_some() && (gated.take, gated.code) == (finding.take, finding.code)
            };
            finding.waived = self.findings.iter().filter(is_same).find_map(|gated| gated.waived.clone());
        }
        let mut open: Vec<_> = report.findings.iter().filter(|finding| finding.needs_attention()).collect();
        open.sort_by_key(|finding| (finding.code != Code::Flash, finding.severity));
        report
            .warnings
            .extend(open.iter().take(MOST_TOLD).map(|finding| format!("{} {}", finding.message, finding.remedy)));
        report.warnings.extend(
            (open.len() > MOST_TOLD).then(|| format!("QC has {} of this file.", words::count(open.len(), "finding"))),
        );
        beside
    }
}
