//! QC of a project's picks, and waivers.

use std::{
    collections::{HashMap, HashSet},
    fs,
};

use shotlock_media::{Clip, PartialFile, Progress};
use shotlock_model::{
    Error, ErrorCode, Result,
    finding::{Finding, Pass, QcReport, QcRequest, Skipped},
    history::Change,
    id::{MediaId, ShotId},
    look::Look,
    preset::Preset,
    project::Project,
    shot::{Shot, check_length},
    take::{Flag, Take, Verdict},
    time::Rate,
    words::{self, non_empty},
};
use shotlock_qc::{MEASURES_VERSION, Measures, Sequence, Subject};

use crate::{
    Studio, blocking, presets, settings,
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
        let preset = presets::platform(request.preset.as_deref())?;
        let (project, look, shots, leading) = {
            let db = &mut *self.db.read().await?;
            let look = match store::draft::lock(db).await? {
                Some(lock) => lock.frozen.look,
                None => store::draft::look(db).await?,
            };
            (store::draft::project(db).await?, look, store::draft::shots(db).await?, store::takes::leading(db).await?)
        };
        let picks = picks(&shots, &leading);
        let basis = basis(&picks, project.rate);
        let unpicked: Vec<_> = shots
            .iter()
            .map(|shot| shot.id.clone())
            .filter(|id| leading.get(id).is_none_or(|take| !is_picked(take)))
            .collect();
        let (studio, passes, progress) = (self.clone(), passes_or_all(request.passes), progress.clone());
        let mut report = blocking(move || studio.inspect(&project, &look, &picks, &preset, passes, &progress)).await?;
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
        let basis = basis(&picks(&shots, &leading), store::draft::project(db).await?.rate);
        Ok(current_run(db, &basis).await?.report)
    }

    /// Accepts a finding of the last run or, with no reason, withdraws its waiver.
    pub async fn waive(&self, finding: &str, reason: Option<&str>) -> Result<()> {
        check_length("reason", reason.unwrap_or_default())?;
        let missing = || Error::bad_input("A waiver needs a reason, which others will read.");
        let after = reason.map(|reason| non_empty(reason).ok_or_else(missing)).transpose()?;
        let mut db = self.db.write().await?;
        let found = store::qc::last_run(&mut db).await?.report.findings.into_iter().find(|known| known.id == finding);
        let found = found.ok_or_else(|| {
            Error::not_found(format!("The last QC has no finding \"{finding}\". Run QC, and use an id that it gives."))
        })?;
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

    fn inspect(
        &self,
        project: &Project,
        look: &Look,
        picks: &Picks,
        preset: &Preset,
        passes: Vec<Pass>,
        progress: &Progress,
    ) -> Result<QcReport> {
        let total = picks.len() as u32;
        let mut measured = Vec::new();
        for ((_, take), done) in picks.iter().zip(0..) {
            progress.step(done, total)?;
            let measures = self
                .clip(take)
                .and_then(|clip| self.measures(&take.media, || Ok(clip), &progress.part(done, 1, total)));
            measured.push(damage_or_stop(measures)?);
        }
        let (mut references, mut skipped) = (Vec::new(), Vec::new());
        for reference in look.references.iter().filter(|_| passes.contains(&Pass::Continuity) && !picks.is_empty()) {
            let open = || Clip::open_still(&self.media_path(&reference.image));
            match damage_or_stop(self.measures(&reference.image, open, &Progress::default()))? {
                Ok(measures) => references.push(measures),
                Err(error) => {
                    let reason = format!("A reference could not be read: {error}");
                    skipped.push(Skipped { check: "look".into(), reason, shots: Vec::new() });
                }
            }
        }
        let subjects: Vec<_> = (picks.iter().zip(&measured))
            .map(|((shot, take), measures)| Subject {
                name: format!("shot {}", shot.id),
                key: take.id.to_string(),
                shot: Some(shot),
                take: Some(take.id),
                first_frame: take.first_frame,
                is_animatic: take.generator == shotlock_generate::DEFAULT_GENERATOR,
                read: measures.as_ref().map(|measures| (&take.info, measures)).map_err(Clone::clone),
            })
            .collect();
        let film = Some((project.size, project.rate));
        let inspection = shotlock_qc::inspect(&Sequence {
            subjects: &subjects,
            references: &references,
            preset,
            film,
            passes: &passes,
        });
        skipped.extend(inspection.skipped);
        let checked = picks.iter().map(|(_, take)| take.id).collect();
        let (findings, preset) = (inspection.findings.concat(), Some(preset.name.clone()));
        Ok(QcReport { findings, skipped, checked, passes, preset, flagged: Vec::new() })
    }

    /// Cached by content, so that a file is decoded once however often it is checked.
    fn measures(&self, media: &MediaId, open: impl FnOnce() -> Result<Clip>, progress: &Progress) -> Result<Measures> {
        let cached = self.cache_folder("measures").join(format!("{}-{MEASURES_VERSION}.json", media.hash()));
        if let Some(measures) = fs::read(&cached).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(measures);
        }
        let measures = shotlock_qc::measure(&settings::ffmpeg()?, &open()?, progress)?;
        if let Ok(bytes) = serde_json::to_vec(&measures) {
            // Without a cache it is only slower.
            let _ = PartialFile::write(&cached, &bytes);
        }
        Ok(measures)
    }

    /// A run of some passes leaves standing what the others found, while the picks are the same.
    async fn keep_run(&self, report: &QcReport, basis: Basis) -> Result<()> {
        let mut db = self.db.write().await?;
        let (last, mut kept) = (store::qc::last_run(&mut db).await?, report.clone());
        if last.basis == basis {
            let stands = |pass: &Pass| !report.passes.contains(pass);
            kept.findings.extend(last.report.findings.into_iter().filter(|finding| stands(&finding.pass)));
            kept.skipped.extend(last.report.skipped.into_iter().filter(|skipped| skipped.pass().iter().any(stands)));
            kept.passes.extend(last.report.passes.into_iter().filter(stands));
        }
        store::qc::set_last_run(&mut db, &LastRun { report: kept, basis }).await?;
        Database::commit(db).await
    }

    async fn flag_failing(&self, findings: &[Finding]) -> Result<Vec<ShotId>> {
        let mut db = self.db.write().await?;
        let mut flags = store::draft::flags(&mut db).await?;
        let failing: Vec<_> = findings.iter().filter(|finding| finding.needs_attention()).collect();
        let (mut shots, mut changes) = (Vec::new(), Vec::new());
        for of_shot in failing.chunk_by(|a, b| a.shot == b.shot) {
            let Some(shot) = of_shot[0].shot.clone() else { continue };
            let note = of_shot.iter().map(|finding| finding.message.as_str()).collect::<Vec<_>>().join(" ");
            // A person's own flag says more than QC's would.
            let before = flags.remove(&shot);
            let after = before.clone().or(Some(Flag { note, take: of_shot[0].take }));
            shots.push(shot.clone());
            changes.push(Change::Flag { shot, before, after });
        }
        self.commit_edit(db, format!("Flagged {} after QC", naming(&shots)), changes).await?;
        Ok(shots)
    }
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
    take.verdict == Some(Verdict::Picked)
}

pub(crate) fn picks(shots: &[Shot], leading: &HashMap<ShotId, Take>) -> Picks {
    shots
        .iter()
        .filter_map(|shot| Some((shot.clone(), leading.get(&shot.id).filter(|take| is_picked(take))?.clone())))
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
    last.report.findings.retain(|finding| finding.take.is_none_or(|take| unchanged.contains(&take)));
    mark_waived(db, &mut last.report.findings).await?;
    Ok(last)
}

async fn mark_waived(db: &mut Connection, findings: &mut [Finding]) -> Result<()> {
    let waivers = store::qc::waivers(db).await?;
    findings.iter_mut().for_each(|finding| finding.waived = waivers.get(&finding.id).cloned());
    Ok(())
}
