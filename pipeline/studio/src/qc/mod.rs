//! QC of a project's picks, and waivers.

mod background;
mod contact_sheet;
mod delivered;
mod examination;
mod examiner;
mod files;
mod judge;
mod loader;
mod matching;
mod mend;
mod observer;
mod picture;
mod ranking;
mod remedy;
mod report;
mod story;
mod stretches;
mod vetting;
mod viewer;
mod watch;

use std::{collections::HashSet, sync::Arc};

pub(crate) use self::{
    loader::{Loader, is_there},
    remedy::matching_grade,
};
use background::Background;
use examiner::{Examiner, Film};
use shotlock_api::{Change, Commit, GetFindings, RunQc, Waive};
use shotlock_macros::handler;
use shotlock_model::{
    Error, ErrorCode, Result,
    finding::{Finding, Pass, QcReport, Severity, Skipped},
    id::ShotId,
    shot::{Shot, check_length},
    take::{Flag, Take, Verdict},
    words::{self, non_empty},
};
use shotlock_snapshot::{Form, Scope, Snapshot, mark_waived};
use shotlock_support::Progress;
use shotlock_timeline::cut::{Cut, Item};

use crate::{
    Context, Store, blocking,
    cut::CutContext,
    outputs::outputs_for,
    shots::naming,
    store::{self, Database},
};

pub(crate) use examination::{Showing, reels, shows_a_pick};
pub(crate) use loader::{Effort, can_see};
pub(crate) use matching::propose_shots;
pub(crate) use ranking::{Score, scores};
pub(crate) use report::qc_page;
pub(crate) use vetting::{Vetted, Vetter};

pub(crate) type Picks = Vec<(Shot, Take)>;

/// Measures a project's takes in the background, so that a run of QC finds most of its work done. Clones share their
/// state.
#[derive(Clone)]
pub(crate) struct Qc {
    store: Store,
    background: Arc<Background>,
}

impl Qc {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone(), background: Arc::default() }
    }
}

/// All that QC reads, from one snapshot. An export renders the same reading that its gate judged.
pub(crate) struct Reading {
    pub cut_context: CutContext,
    film: Film,
    background: Arc<Background>,
}

impl Reading {
    pub async fn of(cx: &Context, snapshot: Arc<Snapshot>, cut: Option<&str>, preset: Option<&str>) -> Result<Self> {
        let film = Film::of(&cx.store, &snapshot, preset).await?.asked_by(&cx.actor);
        let cut_context = CutContext::of(&cx.store, snapshot, cut, preset).await?;
        Ok(Self { cut_context, film, background: cx.qc.background.clone() })
    }

    pub fn mark_waived(&self, findings: &mut [Finding]) {
        mark_waived(findings, &self.film.waivers);
    }

    /// `cut_context` is this reading's, perhaps with another preset or along a path. This method blocks.
    fn examine(
        &self,
        cut_context: &CutContext,
        showing: &Showing,
        (passes, effort): (&[Pass], Effort),
        counts: fn(&Item) -> bool,
        progress: &Progress,
    ) -> Result<QcReport> {
        let _turn = self.background.pause();
        let film = Film { passes: passes.to_vec(), preset: cut_context.preset.clone(), ..self.film.clone() };
        Examiner::new(&cut_context.store, film, effort).run(cut_context, showing, counts, progress)
    }

    /// Runs all three passes, with the models that are installed. This method blocks.
    pub fn examine_final(&self, cut_context: &CutContext, showing: &Showing, progress: &Progress) -> Result<QcReport> {
        self.examine(cut_context, showing, (Pass::ALL, Effort::Present), |_| true, progress)
    }

    /// Finds the errors of the picture, using the takes that stand in for picks. This method blocks.
    pub fn examine_draft(&self, cut_context: &CutContext, cut: &Cut, progress: &Progress) -> Result<Vec<Finding>> {
        let showing = Showing::Film(cut.clone().into());
        let mut findings =
            self.examine(cut_context, &showing, (&[Pass::Technical], Effort::Kept), |_| true, progress)?.findings;
        findings.retain(|finding| finding.severity == Severity::Error);
        findings.extend(cut_context.check_lettering(cut, &progress.part(1, 0, 1))?.0);
        self.mark_waived(&mut findings);
        Ok(findings)
    }

    /// A project that cannot be written to can still be checked and exported, and keeps nothing.
    pub async fn keep(&self, form: Form, report: &QcReport, is_asked_for: bool) -> Result<()> {
        let (database, present) = (&self.cut_context.store.db, self.cut_context.snapshot.present());
        if database.check_writable().is_err() {
            return Ok(());
        }
        let mut db = database.write().await?;
        let mut runs = store::qc::runs(&mut db).await?;
        let run = present.run(Scope { cut: self.cut_context.edit.name.clone(), form }, report.clone());
        if run.scope.form == Form::File {
            let known = runs.len();
            runs.retain(|old| old.scope != run.scope || old.report.preset != run.report.preset);
            if !run.report.findings.is_empty() {
                runs.push(run);
            } else if runs.len() == known {
                return Ok(());
            }
        } else {
            present.keep(&mut runs, run, is_asked_for);
        }
        store::qc::set_runs(&mut db, &runs).await?;
        Database::commit(db).await
    }

    /// Examines the picks that the cut shows or, for a whole branching story, the picks that any way through it shows.
    fn examine_picks(&self, passes: &[Pass], progress: &Progress) -> Result<QcReport> {
        let (cut_context, walk) = (&self.cut_context, self.cut_context.walk()?);
        let cut = cut_context.laid_out()?;
        let listed: HashSet<_> = cut.clips().filter_map(|item| item.shot.clone()).collect();
        let unpicked: Vec<_> = self.film.unpicked.iter().filter(|shot| listed.contains(shot)).cloned().collect();
        let showing = if cut_context.is_a_reel() {
            // A player also has the shots that the cut leaves out.
            let left_out = cut_context.draft.shots.iter().filter(|shot| !listed.contains(&shot.id));
            let pieces =
                left_out.flat_map(|shot| walk.slots(&shot.id)).map(|slot| cut_context.piece(&slot, [false; 2]));
            let others = cut_context.in_each_variant().chain(pieces).map(|cut_context| cut_context.laid_out());
            Showing::Variants([Ok(cut)].into_iter().chain(others).collect::<Result<_>>()?)
        } else {
            Showing::Film(cut.into())
        };
        let mut report = self.examine(cut_context, &showing, (passes, Effort::Full), shows_a_pick, progress)?;
        if !unpicked.is_empty() {
            let reason = format!("No pick to check in: {}.", words::list(&unpicked));
            report.skipped.push(Skipped { shots: unpicked, ..Skipped::new("all", reason) });
        }
        Ok(report)
    }
}

#[handler]
async fn run_qc(cx: &Context, request: RunQc) -> Result<QcReport> {
    // A report that could not be written is refused before the long work.
    let mut report_file = None;
    if let Some(path) = &request.report {
        cx.check_agent_output(path)?;
        report_file = Some((path, outputs_for(cx, path, request.force).await?));
    }
    let reading = Reading::of(cx, cx.snapshot().await?, request.cut.as_deref(), request.preset.as_deref()).await?;
    let (passes, progress) = (passes_or_all(request.passes), cx.progress.clone());
    let (mut report, reading) = blocking(move || Ok((reading.examine_picks(&passes, &progress)?, reading))).await?;
    let form = if reading.cut_context.is_a_reel() { Form::Story } else { Form::Cut };
    reading.keep(form, &report, true).await?;
    if request.flag {
        report.flagged = flag_failing(cx, &report.findings).await?;
    }
    if let Some((path, outputs)) = report_file {
        outputs.write(path, qc_page(cx, &report).await?.as_bytes())?;
    }
    Ok(report)
}

#[handler]
async fn get_findings(cx: &Context, GetFindings { shot }: GetFindings) -> Result<QcReport> {
    let snapshot = cx.snapshot().await?;
    Ok(match shot {
        Some(label) => snapshot.results().report_of(snapshot.any_shot_id(&label)?),
        None => snapshot.results().report(),
    })
}

#[handler]
async fn waive(cx: &Context, Waive { finding, reason }: Waive) -> Result<Commit> {
    let (finding, reason) = (finding.as_str(), reason.as_deref());
    check_length("reason", reason.unwrap_or_default())?;
    let missing = || Error::bad_input("A waiver needs a reason, which others will read.");
    let after = reason.map(|reason| non_empty(reason).ok_or_else(missing)).transpose()?;
    let db = cx.edit().await?;
    let found = db.snapshot.findings().find(|known| known.id == finding).cloned();
    // A technical warning can become an error under the same id, as when a still shot is given a move.
    let may_be_an_error = |found: &Finding| found.severity == Severity::Error || found.pass == Pass::Technical;
    if found.as_ref().map_or(db.snapshot.waivers.contains_key(finding), may_be_an_error) {
        cx.refuse_an_agent("waive an error or a technical finding, or change such a waiver")?;
    }
    let before = db.snapshot.waivers.get(finding).cloned();
    let (what, shot) = match found {
        Some(Finding { code, shot: Some(shot), .. }) => (format!("the {code} finding of shot {shot}"), Some(shot)),
        Some(Finding { code, .. }) => (format!("the {code} finding"), None),
        // A waiver outlasts the run that found its fault.
        None if before.is_some() => (format!("the finding {finding}"), None),
        None => return Err(no_such_finding(finding)),
    };
    let summary = after
        .as_ref()
        .map_or_else(|| format!("Withdrew the waiver of {what}"), |reason| format!("Waived {what}: {reason}"));
    db.commit_edit(summary, vec![Change::Waiver { finding: finding.into(), shot, before, after }]).await
}

async fn flag_failing(cx: &Context, findings: &[Finding]) -> Result<Vec<ShotId>> {
    let db = cx.edit().await?;
    let mut flags = db.snapshot.listed_flags();
    // A new take would not mend a title.
    let failing: Vec<_> =
        findings.iter().filter(|finding| finding.needs_attention() && finding.take.is_some()).collect();
    let (mut shots, mut changes) = (Vec::new(), Vec::new());
    for of_shot in failing.chunk_by(|a, b| a.shot == b.shot) {
        let Some(shot) = of_shot[0].shot.clone() else { continue };
        let note = of_shot.iter().map(|finding| finding.message.as_str()).collect::<Vec<_>>().join(" ");
        // A person's own flag says more than QC's would.
        let before = flags.remove(&shot);
        let after = before.clone().or(Some(Flag { note, take: of_shot[0].take, by_qc: true }));
        shots.push(shot.clone());
        changes.push(Change::Flag { shot, before, after });
    }
    db.commit_edit(format!("Flagged {} after QC", naming(&shots)), changes).await?;
    Ok(shots)
}

fn no_such_finding(id: &str) -> Error {
    Error::not_found(format!("QC has no finding \"{id}\". Run QC, and use an id that it gives."))
}

pub(crate) fn passes_or_all(mut passes: Vec<Pass>) -> Vec<Pass> {
    passes.sort();
    passes.dedup();
    if passes.is_empty() { Pass::ALL.to_vec() } else { passes }
}

/// A file that cannot be read is a finding. Anything else, such as a cancel or a missing FFmpeg, stops the run.
pub(crate) fn damage_or_stop<T>(read: Result<T>) -> Result<Result<T>> {
    match read {
        Err(error) if ![ErrorCode::BadMedia, ErrorCode::NotFound].contains(&error.code) => Err(error),
        read => Ok(read),
    }
}

fn is_picked(take: &Take) -> bool {
    take.verdict == Some(Verdict::Picked) && take.role.is_clip()
}
