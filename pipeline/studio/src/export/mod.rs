//! Delivering a cut: as films, for other editors, and as documents.

mod beside;
mod documents;
mod folders;
mod gate;
mod manifest;
mod overwrite;
mod player;

pub(crate) use overwrite::check_export;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use shotlock_api::{Entry, Event, Export, ExportReport};
use shotlock_export::{Outputs, editors::Timeline, size_within_cap};
use shotlock_macros::handler;
use shotlock_model::{
    Error, ErrorCode, Result,
    error::AtPath,
    finding::{Finding, Skipped},
    generator::Credit,
    note::Note,
    preset::{Document, Preset},
};
use shotlock_support::{LogError, PartialFile, Progress};
use shotlock_timeline::cut::{Conversations, Cut, Edit};

use crate::{
    Context, Machine, blocking,
    cut::CutContext,
    file_name, full_path,
    generators::Credits,
    presets,
    project::{check_folder, check_output},
    qc::Reading,
    store::{self, history::NewEntry},
};

/// The shares of the progress, in hundredths, that QC takes before and after the render.
const GATE_SHARE: u32 = 25;
const CHECK_SHARE: u32 = 5;

/// One file to write.
struct Delivery {
    reading: Arc<Reading>,
    /// The reading's cut context, with this file's preset and path through the story.
    cut_context: Arc<CutContext>,
    /// The cut, laid out at the project's rate.
    cut: Cut,
    output: PathBuf,
    outputs: Arc<Outputs>,
    request: Export,
    /// The media that an editor's format has already written for this cut, which the other formats share.
    handed_over: Arc<Mutex<Option<(Cut, Timeline)>>>,
    with_recipes: bool,
    draft: bool,
    /// The gate's errors and warnings, with their waivers.
    findings: Vec<Finding>,
    skipped: Vec<Skipped>,
    notes: Arc<[Note]>,
    picking: Arc<[Entry]>,
    /// The parts of a folder export. `cut` is then all of the parts in a row.
    parts: Vec<folders::Part>,
}

/// A film that has passed its last check, and waits for its name.
struct Film {
    file: PartialFile,
    segments_rendered: usize,
    /// Finding the models reads the plates, so the list is kept for the report.
    models: Vec<Credit>,
    findings: Vec<Finding>,
}

/// Gives each preset that `names` lists, and its file. With several presets, each adds its name to `output`.
pub(crate) fn deliveries(machine: &Machine, names: &str, output: &Path) -> Result<Vec<(Preset, PathBuf)>> {
    let (names, mut all) = (Vec::from_iter(names.split(',').map(str::trim)), Vec::<(Preset, PathBuf)>::new());
    for &name in &names {
        let preset = presets::platform(machine, Some(name))?;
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

#[handler]
async fn export(cx: &Context, request: Export) -> Result<Vec<ExportReport>> {
    let progress = &cx.progress;
    cx.check_agent_output(&request.output)?;
    if request.force || request.with_recipes {
        cx.refuse_an_agent("replace a file by force, or send the recipes out with a film")?;
    }
    // While this scratch folder exists, pruning deletes no segment or mix that the export has used.
    let _in_use = cx.store.scratch().ok();
    check_output(&cx.store, &request.output)?;
    let outputs = Arc::new(check_export(&cx.store, &request).await?);
    let (wanted, mut ready, mut reports) =
        (deliveries(&cx.machine, &request.preset, &request.output)?, Vec::new(), Vec::new());
    if request.media.is_some() && !wanted.iter().any(|(preset, _)| preset.is_for_an_editor()) {
        return Err(Error::bad_input(
            "Only a timeline for an editor links to media. Use otio, edl, premiere or fcpxml.",
        ));
    }
    // One reading serves every preset, its gate and its render, whatever is picked in the meantime.
    let (mut db, snapshot) = cx.store.read().await?;
    let picking: Arc<[Entry]> = store::history::picking(&mut db).await?.into();
    drop(db);
    let notes: Arc<[Note]> = snapshot.notes_of(None).into();
    let reading = Arc::new(Reading::of(cx, snapshot, request.cut.as_deref(), None).await?);

    let handed_over = Arc::<Mutex<_>>::default();
    let (count, gate_share) = (wanted.len() as u32, if request.draft { 0 } else { GATE_SHARE });
    for ((preset, output), nth) in wanted.into_iter().zip(0..) {
        let (is_gated, progress) = (is_gated(&preset), progress.part(0, gate_share, 100).part(nth, 1, count));
        cx.check_agent_export(&output).await?;
        if preset.writes_a_folder() { check_folder(&cx.store, &output) } else { check_output(&cx.store, &output) }?;
        let (cut_context, cut, parts) = lay_out(reading.cut_context.clone(), preset, &request, &progress).await?;
        let mut delivery = Delivery {
            reading: reading.clone(),
            cut_context,
            cut,
            output,
            outputs: outputs.clone(),
            request: request.clone(),
            handed_over: handed_over.clone(),
            with_recipes: request.with_recipes,
            draft: request.draft && is_gated,
            findings: Vec::new(),
            skipped: Vec::new(),
            notes: notes.clone(),
            picking: picking.clone(),
            parts,
        };
        if delivery.draft {
            delivery.skipped.push(Skipped::new("all", "a draft skips the gate"));
        } else if is_gated {
            delivery.pass_the_gate(request.path.as_deref(), &progress).await?;
        }
        ready.push(delivery);
    }
    // Every film is rendered and checked before anything gets its name, so that one refusal delivers nothing.
    let (writing, mut rendered) = (progress.part(gate_share, 100 - gate_share, 100), Vec::new());
    let mut parts = (0..count).map(|nth| writing.part(nth, 1, count));
    let mut next_part = |is_needed: bool| is_needed.then(|| parts.next()).flatten().unwrap_or_default();
    for delivery in ready {
        let progress = next_part(delivery.cut_context.preset.encoder.is_some());
        rendered.push(blocking(move || Ok((delivery.render_film(&progress)?, delivery))).await?);
    }
    for (film, delivery) in rendered {
        let progress = next_part(film.is_none());
        let report = blocking(move || delivery.write(film, &progress)).await?;
        if let Ok(db) = cx.edit().await {
            let (name, draft) = (file_name(report.path.as_ref()), if report.draft { ", a draft" } else { "" });
            // The file is already written, so the export succeeds even if the history cannot record it.
            let entry = NewEntry::event(format!("Exported {name} as {}{draft}", report.preset), Vec::new());
            db.commit_entry(NewEntry { event: Some(Event::Exported(name)), ..entry }).await.or_log("record an export");
        }
        reports.push(report);
    }
    // What was exported is worth coming back to.
    cx.store.db.back_up().await.or_log("back up after an export");
    Ok(reports)
}

/// Captions, boards and scripts show no take as it moves, so they need no picks and no QC.
fn is_gated(preset: &Preset) -> bool {
    !matches!(
        preset.document,
        Some(Document::Srt | Document::Vtt | Document::Storyboard | Document::Moodboard | Document::Ink)
    )
}

/// Gives the cut as one preset delivers it and, for a folder, its parts. A cut that lacks what the preset needs is
/// refused.
async fn lay_out(
    mut cut_context: CutContext,
    preset: Preset,
    request: &Export,
    progress: &Progress,
) -> Result<(Arc<CutContext>, Cut, Vec<folders::Part>)> {
    use Document::*;
    let (is_folder, is_gated) = (preset.writes_a_folder(), is_gated(&preset));
    cut_context.preset = preset;
    match &request.path {
        Some(_) if is_folder || cut_context.preset.document == Some(Ink) => {
            return Err(Error::bad_input(format!("{} holds every path, so it takes none.", cut_context.preset.name)));
        }
        Some(path) => cut_context = cut_context.along_path(path)?,
        None => {}
    }
    let is_a_reel = request.path.is_none() && !is_folder && cut_context.is_a_reel();
    let (cut_context, draft) = (Arc::new(cut_context), request.draft && is_gated);
    let (laying, fetching) = (cut_context.clone(), progress.clone());
    let (cut, parts) = blocking(move || {
        if matches!(laying.preset.document, Some(Moodboard | Ink)) {
            return Ok((laying.saying(Conversations::default()).laid_out()?, Vec::new()));
        }
        // A draft goes on with captions alone where a voice cannot be had.
        let lay_out = |laying: &CutContext| {
            laying
                .fetch_voices(&fetching)
                .or_else(|error| if draft && error.code != ErrorCode::Cancelled { Ok(()) } else { Err(error) })?;
            let (mut cut, unspoken) =
                (laying.inspected()?, if draft { laying.laid_out()?.diagnostics } else { Vec::new() });
            cut.diagnostics.retain(|diagnostic| !unspoken.contains(diagnostic));
            cut.cautions.extend(unspoken.first().map(|(_, why)| format!("Some lines are not spoken: {why}")));
            gate::check_diagnostics(&cut).map(|()| cut)
        };
        if is_folder {
            if laying.preset.document != Some(Dataset) && !laying.is_played_in_pieces() {
                let cut = lay_out(&laying)?;
                let parts = folders::excerpts(&laying, &cut)?;
                return Ok((cut, parts));
            }
            let parts = folders::parts(&laying, lay_out)?;
            let whole = laying
                .saying(Conversations::default())
                .showing(Edit { voice: None, ..laying.edit.clone() }, &[])
                .laid_out()?;
            return Ok((folders::reel(&parts, whole), parts));
        }
        let mut cut = lay_out(&laying)?;
        cut.cautions.extend(is_a_reel.then(|| {
            "The story branches, and this is every shot in the list's order. Name a path to follow one.".into()
        }));
        Ok((cut, Vec::new()))
    })
    .await?;
    if matches!(cut_context.preset.document, Some(Srt | Vtt)) && cut.captions.is_empty() {
        return Err(Error::bad_input("The cut has no captions. Give shots a spoken line, or add or import some."));
    }
    let (look, cast) = (&cut_context.draft.look, &cut_context.draft.cast);
    if cut_context.preset.document == Some(Moodboard)
        && look.references.is_empty()
        && cast.iter().all(|sheet| sheet.stills.is_empty())
    {
        return Err(Error::bad_input("A mood board needs pictures. Add references to the look first."));
    }
    if is_gated {
        gate::check_picks(&cut, draft)?;
    }
    Ok((cut_context, cut, parts))
}

impl Delivery {
    fn credits(&self, cut: &Cut) -> Vec<Credit> {
        Credits::new(&self.cut_context.store, &self.cut_context.takes).of_cut(cut)
    }

    /// The cut at the size and rate of the delivered file.
    fn delivered_cut(&self) -> Result<Cut> {
        let (preset, mut cut) = (&self.cut_context.preset, self.cut.clone());
        cut.size = size_within_cap(&cut, preset);
        let cut = cut.at_rate(preset.rate_for(self.cut.rate));
        if cut.items.is_empty() && preset.document != Some(Document::Moodboard) {
            return Err(Error::bad_input("The cut is empty, or shorter than one frame of this preset."));
        }
        Ok(cut)
    }

    fn write(&self, film: Option<Film>, progress: &Progress) -> Result<ExportReport> {
        let (preset, cut) = (&self.cut_context.preset, self.delivered_cut()?);
        let shows_takes =
            !matches!(preset.document, Some(Document::Srt | Document::Vtt | Document::Moodboard | Document::Ink));
        let models = match &film {
            _ if !shows_takes => Vec::new(),
            Some(film) => film.models.clone(),
            None => self.credits(&cut),
        };
        let warnings = if shows_takes { gate::warnings(&self.cut_context, &self.cut) } else { Vec::new() };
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
            marked: self.draft && preset.marks_a_draft(),
            segments_rendered: 0,
            segments_reused: 0,
            files: None,
            beside: Vec::new(),
            findings: self.findings.clone(),
            skipped: self.skipped.clone(),
            warnings: warnings.into_iter().chain(models.iter().filter_map(gate::licence_warning)).collect(),
            models,
        };
        if let Some(document) = preset.document.filter(|_| preset.writes_a_folder()) {
            let (filled, warnings) = self.write_folder(document, &report.models, progress)?;
            report.warnings.extend(warnings.into_iter().chain(filled.warning()).chain(gate::told(&self.findings)));
            let (path, files) =
                (full_path(&self.output)?.to_string_lossy().into(), Some([filled.written, filled.unchanged]));
            return Ok(ExportReport { path, bytes: filled.bytes, files, ..report });
        }
        let beside = match (film, preset.document) {
            (Some(Film { file, segments_rendered, findings, .. }), _) => {
                report.segments_rendered = segments_rendered;
                report.segments_reused = cut.items.len() - segments_rendered;
                report.findings.extend(findings);
                self.outputs.finish(file)?;
                self.write_beside(&cut, &report)?
            }
            (None, document) => document
                .map_or(Ok(Vec::new()), |document| self.write_document(document, &cut, &mut report, progress))?,
        };
        report.warnings.extend(gate::told(&report.findings));
        let (path, in_full) =
            (full_path(&self.output)?, |path: &PathBuf| Ok(full_path(path)?.to_string_lossy().into()));
        Ok(ExportReport {
            path: in_full(&path)?,
            bytes: fs::metadata(&path).at(&path)?.len(),
            beside: beside.iter().map(in_full).collect::<Result<_>>()?,
            ..report
        })
    }

    /// `None` for a preset that writes no film.
    fn render_film(&self, progress: &Progress) -> Result<Option<Film>> {
        let (cut_context, Some(encoder)) = (&self.cut_context, &self.cut_context.preset.encoder) else {
            return Ok(None);
        };
        let (cut, rendering) = (self.delivered_cut()?, progress.part(0, 100 - CHECK_SHARE, 100));
        let file = self.outputs.begin(&self.output)?;
        let models = self.credits(&cut);
        let disclosure = self.disclosure(&cut, &models);
        let rendered = cut_context.rendering(&cut, self.draft, |render| {
            render.write(&cut_context.preset, encoder, Some(&disclosure), file.path(), &rendering)
        })?;
        let checking = progress.part(100 - CHECK_SHARE, CHECK_SHARE, 100);
        let mut of_file = cut_context.check_file(&cut, &rendered, &checking.part(0, 1, 2))?;
        self.reading.mark_waived(&mut of_file);
        let mut findings = Vec::new();
        if self.draft {
            findings.extend(self.length_findings());
            findings.extend(self.reading.examine_draft(cut_context, &self.cut, &checking.part(1, 1, 2))?);
        } else {
            self.check_file_findings(&of_file)?;
        }
        findings.append(&mut of_file);
        Ok(Some(Film { file, segments_rendered: rendered.segments_rendered, models, findings }))
    }
}
