//! What stops an export, and what it warns of.

use std::collections::HashSet;

use shotlock_api::{Gate, GetGate};
use shotlock_macros::handler;
use shotlock_model::{
    Error, ErrorCode, Result,
    error::Details,
    finding::{Code, Finding, QcReport, Severity},
    generator::Credit,
    id::ShotId,
    preset::{Document, Preset},
    words,
};
use shotlock_snapshot::{ExportResults, Form};
use shotlock_support::Progress;
use shotlock_timeline::cut::{Cut, Finder, Framing, Item};

use super::{Delivery, folders};
use crate::{
    Context, blocking,
    cut::CutContext,
    presets,
    qc::{Reading, Showing, shows_a_pick},
};

/// At most this many of an export's open findings are repeated among its warnings.
const MOST_TOLD: usize = 10;

fn form_of(preset: &Preset, path: Option<&str>) -> Form {
    match (preset.document, path) {
        (Some(Document::Dataset), _) => Form::Dataset,
        _ if preset.writes_a_folder() => Form::Player,
        (_, Some(path)) => Form::Path(path.into()),
        _ => Form::Cut,
    }
}

#[handler]
async fn get_gate(cx: &Context, request: GetGate) -> Result<Gate> {
    let snapshot = cx.snapshot().await?;
    let status = cx.store.status_of(&snapshot).await?;
    if request == GetGate::default() {
        return Ok(shotlock_snapshot::gate(&status, None, &|_, _| true));
    }
    let names = request.preset.as_deref().unwrap_or_default().split(',').map(str::trim).filter(|name| !name.is_empty());
    let wanted = names.map(|name| presets::platform(&cx.machine, Some(name))).collect::<Result<Vec<_>>>()?;
    let cut_context = CutContext::of(&cx.store, snapshot.clone(), request.cut.as_deref(), None).await?;
    blocking(move || {
        let path = request.path.as_deref();
        let way = path.map(|path| snapshot.walk()?.way(path)).transpose()?;
        let results = known_results(&cut_context, &wanted, path)?;
        let in_cut: HashSet<_> = cut_context.edit.clips().flat_map(|clip| &clip.shot).collect();
        let holds_the_story =
            cut_context.branches() && !wanted.is_empty() && wanted.iter().all(Preset::writes_a_folder);
        let is_shown = |shot: &ShotId, variant: &str| match &way {
            Some(way) => in_cut.contains(shot) && way.shots.iter().any(|(id, name)| id == shot && name == variant),
            None if holds_the_story => snapshot.walk_or_plain().is_reached(shot),
            None => in_cut.contains(shot),
        };
        Ok(shotlock_snapshot::gate(&status, Some(results), &is_shown))
    })
    .await
}

/// What earlier runs of QC say of an export with these presets, and what they would say of its length. This function
/// blocks.
fn known_results(cut_context: &CutContext, wanted: &[Preset], path: Option<&str>) -> Result<ExportResults> {
    let mut forms: Vec<_> = wanted.iter().map(|preset| form_of(preset, path)).collect();
    if forms.is_empty() {
        forms.push(Form::Cut);
    }
    let (results, cut) = (cut_context.snapshot.results(), &cut_context.edit.name);
    let mut known = results.for_export(cut, &forms, &Vec::from_iter(wanted.iter().map(|preset| preset.name.as_str())));

    // A run speaks for another preset only where the two have the same limits.
    let checked: Vec<_> = results
        .current_presets(cut)
        .into_iter()
        .flat_map(|name| presets::platform(&cut_context.store.machine, Some(name)))
        .collect();
    known.is_current &= wanted.iter().all(|preset| checked.iter().any(|it| it.limits == preset.limits));

    for preset in wanted.iter().filter(|it| it.limits.min_seconds.or(it.limits.max_seconds).is_some()) {
        let mut cut_context = path.map_or_else(|| Ok(cut_context.clone()), |path| cut_context.along_path(path))?;
        cut_context.preset = preset.clone();
        let Some(finding) = shotlock_qc::delivered::length(&cut_context.laid_out()?, preset) else { continue };
        if !cut_context.snapshot.waivers.contains_key(&finding.id)
            && known.findings.iter().all(|it| it.id != finding.id)
        {
            known.findings.insert(0, finding);
        }
    }
    Ok(known)
}

impl Delivery {
    /// Runs all three passes on the frames that are to be delivered, and refuses while an error is open.
    pub(super) async fn pass_the_gate(&mut self, path: Option<&str>, progress: &Progress) -> Result<()> {
        let showing = if self.parts.is_empty() {
            Showing::Film(self.cut.clone().into())
        } else {
            folders::showing(&self.cut_context, &self.parts)?
        };
        let (reading, cut_context, progress) = (self.reading.clone(), self.cut_context.clone(), progress.clone());
        let report = blocking(move || reading.examine_final(&cut_context, &showing, &progress)).await?;
        self.reading.keep(form_of(&self.cut_context.preset, path), &report, false).await?;
        let of_length = self.length_findings();
        keep_file_findings(&self.reading, &self.cut_context.preset, &of_length).await?;
        self.skipped = report.skipped;
        self.findings =
            report.findings.into_iter().filter(|it| it.severity != Severity::Note).chain(of_length).collect();
        check_findings(&self.findings)
    }

    pub(super) fn length_findings(&self) -> Vec<Finding> {
        let mut findings = Vec::from_iter(shotlock_qc::delivered::length(&self.cut, &self.cut_context.preset));
        self.reading.mark_waived(&mut findings);
        findings
    }

    /// The last step of the gate, before a film gets its name. This method blocks.
    pub(super) fn check_file_findings(&self, findings: &[Finding]) -> Result<()> {
        if findings.iter().all(|finding| finding.severity != Severity::Error) {
            return Ok(());
        }
        let all = [&self.length_findings(), findings].concat();
        tokio::runtime::Handle::current().block_on(keep_file_findings(
            &self.reading,
            &self.cut_context.preset,
            &all,
        ))?;
        check_findings(findings)
    }
}

/// Stores the errors found in a delivered file, so that they can be waived. They replace the errors of the last export
/// with this cut and preset.
async fn keep_file_findings(reading: &Reading, preset: &Preset, findings: &[Finding]) -> Result<()> {
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).cloned().collect();
    let report = QcReport { findings: errors, preset: Some(preset.name.clone()), ..QcReport::default() };
    reading.keep(Form::File, &report, false).await
}

fn shots_where(cut: &Cut, test: impl Fn(&Item) -> bool) -> Option<String> {
    Some(words::list(cut.clips().filter(|item| item.shot.is_some() && test(item)).map(|item| &item.id)))
        .filter(|list| !list.is_empty())
}

pub fn check_picks(cut: &Cut, draft: bool) -> Result<()> {
    let refuse = |message: String| Err(Error::new(ErrorCode::NoPick, message));
    match shots_where(cut, |item| !shows_a_pick(item)) {
        _ if cut.items.is_empty() => refuse("There are no shots to export. Write or import some first.".into()),
        Some(shots) if !draft => {
            let unpicked = cut
                .clips()
                .filter(|item| !shows_a_pick(item))
                .filter_map(|item| Some(item.shot.as_ref()?.to_string()))
                .collect();
            let message = format!("These shots have no pick: {shots}. Pick a take for each, or export a draft.");
            Err(Error::new(ErrorCode::NoPick, message).with_details(Details::Shots(unpicked)))
        }
        _ if cut.items.iter().all(|item| item.source.is_none() && item.shot.is_some()) => {
            refuse("No shot has a take yet. Generate or add some first.".into())
        }
        _ => Ok(()),
    }
}

fn check_findings(findings: &[Finding]) -> Result<()> {
    const SHOWN: usize = 20;
    let mut open: Vec<_> = findings.iter().filter(|finding| finding.is_open_error()).collect();
    open.sort_by_key(|finding| finding.code != Code::Flash);
    if open.is_empty() {
        return Ok(());
    }
    let mut lines: String = open
        .iter()
        .take(SHOWN)
        .map(|finding| format!("\n{} ({}): {} {}", finding.id, finding.code, finding.message, finding.remedy))
        .collect();
    if open.len() > SHOWN {
        lines += &format!("\nand {} more, which QC lists.", open.len() - SHOWN);
    }
    let errors = words::count(open.len(), "open error");
    let message = format!("QC has {errors}. Mend or waive each, or export a draft.{lines}");
    Err(Error::new(ErrorCode::OpenError, message)
        .with_details(Details::Findings(open.iter().map(|it| it.id.clone()).collect())))
}

/// The findings that a person should look at, flashing first.
pub fn told(findings: &[Finding]) -> Vec<String> {
    let mut open: Vec<_> = findings.iter().filter(|finding| finding.needs_attention()).collect();
    open.sort_by_key(|finding| (finding.code != Code::Flash, finding.severity));
    let mut told: Vec<_> = open.iter().take(MOST_TOLD).map(|it| format!("{} {}", it.message, it.remedy)).collect();
    if open.len() > MOST_TOLD {
        told.push(format!("QC has {} in all.", words::count(open.len(), "open finding")));
    }
    told
}

pub fn check_diagnostics(cut: &Cut) -> Result<()> {
    let lines: String =
        cut.diagnostics.iter().take(20).map(|(id, diagnostic)| format!("\n{id}: {diagnostic}")).collect();
    if lines.is_empty() {
        Ok(())
    } else {
        Err(Error::bad_input(format!("Some of the cut cannot be shown or heard.{lines}")))
    }
}

pub fn licence_warning(Credit { generator, licence, shots, .. }: &Credit) -> Option<String> {
    (licence.commercial == Some(false)).then(|| {
        format!("Not for commercial use, as {generator} is under \"{}\": {}.", licence.name, words::list(shots))
    })
}

/// A take that starts on the last frame of another joins it only where neither is trimmed or moved.
fn has_lost_its_join(cut_context: &CutContext, cut: &Cut, item: &Item) -> bool {
    let start = cut_context.take_of(item).and_then(|take| take.recipe.as_ref()?.start.as_ref());
    let Some(start) = start.filter(|_| cut_context.shot_of(item).is_some_and(|shot| shot.continues)) else {
        return false;
    };
    let before =
        cut.index_at(item.start).checked_sub(1).filter(|_| cut.items.contains(item)).map(|before| &cut.items[before]);
    let Some(before) = before.filter(|before| before.source.as_ref().map(|source| source.take) == start.take) else {
        return false;
    };
    start.frame.is_some_and(|frame| before.take_frame(before.frames - 1, cut.rate) != Some(frame))
        || item.take_frame(0, cut.rate) > Some(0)
}

fn follows_an_unmarked_subject(cut: &Cut, item: &Item) -> bool {
    item.framing == Framing::Follow
        && item.source.iter().any(|it| it.plate.is_none() && !it.info.size.has_shape_of(cut.size))
}

pub fn warnings(cut_context: &CutContext, cut: &Cut) -> Vec<String> {
    let warnings = [
        ("No take, so left black", shots_where(cut, |item| item.source.is_none())),
        (
            "Stale, made before the latest lock or from an earlier pick",
            shots_where(cut, |item| item.source.iter().any(|it| it.stale)),
        ),
        (
            "Shorter than the shot, so the last frame is held",
            shots_where(cut, |item| item.frames_lacking(cut.rate) > 0),
        ),
        (
            "Cropped by colour alone, which often loses the subject (`shotlock models pull` mends that)",
            shots_where(cut, |item| cut.finder == Finder::Colour && follows_an_unmarked_subject(cut, item)),
        ),
        (
            "Trimmed, so no longer continuing the shot before",
            shots_where(cut, |item| has_lost_its_join(cut_context, cut, item)),
        ),
    ];
    let has_paths = cut_context.edit.is_anonymous
        && cut_context.preset.document.is_some_and(|it| !matches!(it, Document::Storyboard | Document::Review))
        && !cut_context.preset.writes_a_folder();
    let of_paths = has_paths.then(|| "A file for an editor holds paths and notes, so it is not anonymous.".into());
    warnings
        .into_iter()
        .filter_map(|(what, shots)| Some(format!("{what}: {}.", shots?)))
        .chain(cut.cautions.clone())
        .chain(of_paths)
        .collect()
}
