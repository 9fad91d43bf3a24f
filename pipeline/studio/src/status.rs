//! Where the project stands, read in one transaction.

use shotlock_model::{
    Result,
    finding::{Pass, Severity},
    lock::Draft,
    status::{ShotStatus, Standing, Status, Step},
    take::Verdict,
};

use crate::{Studio, lock::Staleness, qc, store};

impl Studio {
    pub async fn status(&self) -> Result<Status> {
        let db = &mut *self.db.read().await?;
        let (project, draft, lock) =
            (store::draft::project(db).await?, store::draft::draft(db).await?, store::draft::lock(db).await?);
        let (leading, counts) = (store::takes::leading(db).await?, store::takes::counts(db).await?);
        let (mut flags, tallies) = (store::draft::flags(db).await?, store::jobs::tallies(db).await?);
        let basis = qc::basis(&qc::picks(&draft.shots, &leading), project.rate);
        let last = qc::current_run(db, &basis).await?;
        let staleness = Staleness::under(lock.as_ref());

        let mut open = std::collections::HashMap::<_, u32>::new();
        for finding in last.report.findings.iter().filter(|finding| finding.needs_attention()) {
            *open.entry((finding.shot.as_ref(), finding.severity)).or_default() += 1;
        }
        let mut shots = Vec::with_capacity(draft.shots.len());
        for shot in &draft.shots {
            let (take, flag) = (leading.get(&shot.id), flags.remove(&shot.id));
            let findings = |severity| open.get(&(Some(&shot.id), severity)).copied().unwrap_or_default();
            let mut status = ShotStatus {
                frames: shot.frames(project.rate),
                missing: shot.missing_parts(),
                standing: Standing::NoTakes,
                takes: counts.get(&shot.id).copied().unwrap_or_default(),
                queued: tallies.get(&shot.id).map_or(0, |tally| tally.active),
                pick: take.filter(|take| take.verdict == Some(Verdict::Picked)).map(|take| take.id),
                flagged: flag.is_some(),
                flag,
                stale: take.is_some_and(|take| staleness.is_stale(take)),
                errors: findings(Severity::Error),
                warnings: findings(Severity::Warning),
                poster: take.map(|take| &take.media).or(shot.plate.as_ref().map(|plate| &plate.image)).cloned(),
                shot: shot.clone(),
            };
            status.standing = status.work_out_standing();
            shots.push(status);
        }

        let mut status = Status {
            revision: store::draft::revision(db).await?,
            root: self.root.to_string_lossy().into(),
            unlocked: draft.changes_since(lock.as_ref().map_or(&Draft::default(), |lock| &lock.frozen)),
            lock: lock.as_ref().map(|lock| lock.number),
            frames: shots.iter().fold(0, |sum: u32, shot| sum.saturating_add(shot.frames)),
            checked: !basis.is_empty() && last.basis == basis && last.report.passes.len() == Pass::ALL.len(),
            next: Step::Export,
            undo: store::history::to_undo(db).await?.map(|(_, summary)| summary),
            redo: store::history::to_redo(db).await?.map(|(_, summary)| summary),
            project,
            look: draft.look,
            cast: draft.cast,
            shots,
        };
        status.next = status.work_out_next();
        Ok(status)
    }
}
