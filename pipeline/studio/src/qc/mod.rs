//! QC of a project's picks, and waivers.

mod background;
mod delivered;
mod examiner;
mod files;
mod mend;
mod observer;
mod ranking;
mod remedy;
mod report;
mod story;
mod viewer;

use std::collections::{HashMap, HashSet};

pub(crate) use background::Background;
use examiner::{Examiner, Film, subjects};
pub use files::{CheckRequest, check};
pub(crate) use observer::Effort;
pub(crate) use ranking::Score;
use shotlock_media::Progress;
use shotlock_model::{
    Error, ErrorCode, Result,
    cut::Story,
    finding::{Finding, Pass, QcReport, QcRequest, Skipped},
    history::Change,
    id::ShotId,
    shot::{Shot, check_length},
    story::{ShotVariant, Walk},
    take::{Flag, Take, Verdict},
    time::Rate,
    words::{self, non_empty},
};

use crate::{
    Studio, blocking,
    shots::naming,
    store::{
        self, Connection, Database,
        qc::{Basis, LastRun},
    },
};

pub(crate) type Picks = Vec<(Shot, Take)>;

impl Studio {
    /// Checks the picks, measuring only those that have not been measured before.
    pub async fn qc(&self, request: QcRequest, progress: &Progress) -> Result<QcReport> {
        self.qc_with(request, Effort::Full, progress).await
    }

    pub(crate) async fn qc_with(&self, request: QcRequest, effort: Effort, progress: &Progress) -> Result<QcReport> {
        let film = Film::read(&mut *self.db.read().await?, request.preset.as_deref()).await?;
        let (picks, unpicked) = (film.picks.clone(), film.unpicked.clone());
        let basis = basis(&picks, film.project.rate);
        let (passes, bench) =
            (passes_or_all(request.passes), self.bench(request.cut.as_deref(), film.preset.clone()).await?);
        bench.walk()?;
        let (examiner, progress) = (Examiner::new(self, Film { passes, ..film }, effort), progress.clone());
        let is_in_the_cut = |shot: &ShotId| bench.edit.items.iter().any(|item| item.shot.as_ref() == Some(shot));
        let unpicked: Vec<_> = unpicked.into_iter().filter(is_in_the_cut).collect();
        let mut report = blocking(move || {
            let cut = bench.laid_out()?;
            let mut report = examiner.report(bench.as_cut(&cut, picks), &progress)?;
            if report.passes.contains(&Pass::Clarity) && !report.checked.is_empty() {
                let (findings, skipped) = bench.check_lettering(&cut, &progress.part(1, 0, 1))?;
                report.findings.extend(findings);
                report.skipped.extend(skipped);
                report.findings.extend(shotlock_qc::story(
                    &cut,
                    if bench.edit.story == Story::Trailer && bench.is_a_reel() {
                        Story::None
                    } else {
                        bench.edit.story
                    },
                    bench.explainer.as_ref(),
                    &bench.words_said(&cut),
                    |item| bench.shot_of(item),
                ));
            }
            Ok(report)
        })
        .await?;
        if !unpicked.is_empty() {
            report.skipped.push(Skipped {
                check: "all".into(),
                reason: format!("No pick to check in: {}.", words::list(&unpicked)),
                shots: unpicked,
            });
        }

        mark_waived(&mut *self.db.read().await?, &mut report.findings).await?;
        // A project that cannot be written to can still be checked and exported.
        if self.db.check_writable().is_ok() {
            self.keep_run(&report, basis).await?;
        }
        if request.flag {
            report.flagged = self.flag_failing(&report.findings).await?;
        }
        Ok(report)
    }

    /// The last run, without what it said of takes that are no longer picked.
    pub async fn last_qc(&self) -> Result<QcReport> {
        let db = &mut *self.db.read().await?;
        let (shots, leading) = (store::draft::shots(db).await?, store::takes::leading(db).await?);
        let walk = store::story::walk_of_variants(db).await?.unwrap_or_default();
        let basis = basis(&picks(&shots, &walk, &leading), store::draft::project(db).await?.rate);
        Ok(current_run(db, &basis).await?.report)
    }

    /// Accepts a finding of the last run or, with no reason, withdraws its waiver.
    pub async fn waive(&self, finding: &str, reason: Option<&str>) -> Result<()> {
        check_length("reason", reason.unwrap_or_default())?;
        let missing = || Error::bad_input("A waiver needs a reason, which others will read.");
        let after = reason.map(|reason| non_empty(reason).ok_or_else(missing)).transpose()?;
        let mut db = self.db.write().await?;
        let found = store::qc::last_run(&mut db).await?.report.findings.into_iter().find(|known| known.id == finding);
        let found = found.ok_or_else(|| no_such_finding(finding))?;
        let before = store::qc::waivers(&mut db).await?.remove(finding);
        let what = format!(
            "the {} finding{}",
            found.code,
            found.shot.as_ref().map(|shot| format!(" of shot {shot}")).unwrap_or_default()
        );
        let summary = after
            .as_ref()
            .map_or_else(|| format!("Withdrew the waiver of {what}"), |reason| format!("Waived {what}: {reason}"));
        self.commit_edit(db, summary, vec![Change::Waiver { finding: found.id, shot: found.shot, before, after }]).await
    }

    /// A run of some passes leaves standing what the others found, while the picks are the same.
    async fn keep_run(&self, report: &QcReport, basis: Basis) -> Result<()> {
        let mut db = self.db.write().await?;
        let (last, mut kept) = (store::qc::last_run(&mut db).await?, report.clone());
        if last.basis == basis && last.report.preset == report.preset {
            let stands = |pass: &Pass| !report.passes.contains(pass);
            kept.findings.extend(
                last.report
                    .findings
                    .into_iter()
                    .filter(|finding| stands(&finding.pass) && report.findings.iter().all(|new| new.id != finding.id)),
            );
            kept.skipped.extend(last.report.skipped.into_iter().filter(|skipped| skipped.pass().iter().any(stands)));
            if stands(&Pass::Clarity) {
                kept.retelling = last.report.retelling;
                for (now, earlier) in
                    kept.summaries.iter_mut().zip(last.report.summaries).filter(|(a, b)| a.take == b.take)
                {
                    (now.seen, now.clarity) = (earlier.seen, earlier.clarity);
                }
            }
            kept.passes.extend(last.report.passes.into_iter().filter(stands));
        }
        store::qc::set_last_run(&mut db, &LastRun { report: kept, basis }).await?;
        Database::commit(db).await
    }

    async fn flag_failing(&self, findings: &[Finding]) -> Result<Vec<ShotId>> {
        let mut db = self.db.write().await?;
        let mut flags = store::draft::flags(&mut db).await?;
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
        self.commit_edit(db, format!("Flagged {} after QC", naming(&shots)), changes).await?;
        Ok(shots)
    }
}

impl Examiner {
    fn report(mut self, picks: Picks, progress: &Progress) -> Result<QcReport> {
        let checked: Vec<_> = picks.iter().map(|(_, take)| take.id).collect();
        let examined = self.examine_all(picks, progress)?;
        let (references, mut skipped) = if checked.is_empty() { Default::default() } else { self.references()? };
        let (subjects, walk) = (subjects(&examined), &self.film.walk);
        let mut inspection = match self.film.sequence(&subjects, &references) {
            sequence if walk.branches() => shotlock_qc::inspect_along(&sequence, &story::contexts(walk, &examined)),
            sequence => shotlock_qc::inspect(&sequence),
        };
        let troubles = walk.troubles.iter().filter(|_| self.film.passes.contains(&Pass::Continuity));
        inspection.findings.push(troubles.map(shotlock_qc::story_finding).collect());
        skipped.extend(inspection.skipped);
        let (summaries, mut retelling) = (inspection.summaries, None);
        let captions: Option<Vec<_>> = summaries.iter().map(|summary| summary.seen.as_deref()).collect();
        if let Some(captions) = captions.filter(|captions| !captions.is_empty() && !self.film.walk.branches()) {
            match self.observer.retelling(&captions, &progress.part(1, 0, 1))? {
                Ok(told) => retelling = Some(told),
                Err(reason) => skipped.push(Skipped { check: "retelling".into(), reason, shots: Vec::new() }),
            }
        }
        let (findings, Film { passes, preset, .. }) = (inspection.findings.concat(), self.film);
        Ok(QcReport {
            findings,
            skipped,
            checked,
            passes,
            preset: Some(preset.name),
            flagged: Vec::new(),
            summaries,
            retelling,
        })
    }
}

fn no_such_finding(id: &str) -> Error {
    Error::not_found(format!("The last QC has no finding \"{id}\". Run QC, and use an id that it gives."))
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

pub(crate) fn picks(shots: &[Shot], walk: &Walk, leading: &HashMap<ShotVariant, Take>) -> Picks {
    let slots = shots.iter().flat_map(|shot| walk.slots(&shot.id).map(move |slot| (shot, slot)));
    slots
        .filter_map(|(shot, slot)| Some((shot.clone(), leading.get(&slot).filter(|take| is_picked(take))?.clone())))
        .collect()
}

pub(crate) fn basis(picks: &Picks, rate: Rate) -> Basis {
    picks.iter().map(|(shot, take)| (take.id, take.first_frame, shot.frames(rate))).collect()
}

/// The last run, as far as it holds for the picks in `basis`, with today's waivers.
pub(crate) async fn current_run(db: &mut Connection, basis: &Basis) -> Result<LastRun> {
    let mut last = store::qc::last_run(db).await?;
    let now: HashSet<_> = basis.iter().collect();
    let unchanged: HashSet<_> = last.basis.iter().filter(|pick| now.contains(pick)).map(|(take, ..)| *take).collect();
    last.report.checked.retain(|take| unchanged.contains(take));
    last.report.summaries.retain(|summary| unchanged.contains(&summary.take));
    last.report.retelling.take_if(|_| last.basis != *basis);
    last.report.findings.retain(|finding| finding.take.is_none_or(|take| unchanged.contains(&take)));
    mark_waived(db, &mut last.report.findings).await?;
    Ok(last)
}

async fn mark_waived(db: &mut Connection, findings: &mut [Finding]) -> Result<()> {
    let waivers = store::qc::waivers(db).await?;
    findings.iter_mut().for_each(|finding| finding.waived = waivers.get(&finding.id).cloned());
    Ok(())
}
