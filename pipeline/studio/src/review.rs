//! Takes, and what a person says of them.

use std::fs;

use shotlock_media::Clip;
use shotlock_model::{
    Error, Result,
    history::Change,
    id::TakeId,
    note::{MAX_POINTS, NewNote, Note},
    shot::{Part, check_length},
    take::{FORMER, Flag, Take, Verdict},
};

use crate::{
    Studio,
    lock::Staleness,
    now_ms, random_name, settings,
    shots::naming,
    store::{self, Connection},
};

impl Studio {
    /// One shot's takes, or all. The oldest comes first.
    pub async fn takes(&self, shot: Option<&str>) -> Result<Vec<Take>> {
        let mut db = self.db.read().await?;
        let mut takes = match shot {
            Some(label) => {
                let shot = store::draft::any_shot_id(&mut db, label).await?;
                store::takes::of_shot(&mut db, &shot).await?
            }
            None => store::takes::every(&mut db).await?,
        };
        self.complete(&mut db, &mut takes).await?;
        Ok(takes)
    }

    pub async fn take(&self, id: TakeId) -> Result<Take> {
        let mut db = self.db.read().await?;
        let mut takes = [store::takes::take(&mut db, id).await?];
        self.complete(&mut db, &mut takes).await?;
        let [take] = takes;
        Ok(take)
    }

    /// Fills in what is not stored: where each take's file is, and whether it is stale.
    pub(crate) async fn complete(&self, db: &mut Connection, takes: &mut [Take]) -> Result<()> {
        let (lock, picks) = (store::draft::lock(db).await?, store::takes::picks(db).await?);
        let staleness = Staleness::under(lock.as_ref(), &picks);
        let explainer = store::draft::explainer(db).await?.unwrap_or_default();
        for take in takes {
            take.ending = explainer.rollout(&take.media).and_then(|rollout| rollout.ending());
            take.path = self.media_path(&take.media).to_string_lossy().into();
            take.stale = staleness.is_stale(take);
        }
        Ok(())
    }

    /// Fails where the take's file is gone.
    pub(crate) fn clip(&self, take: &Take) -> Result<Clip> {
        let path = self.media_path(&take.media);
        if fs::metadata(&path).is_err() {
            return Err(Error::bad_media(format!(
                "the file of take {} is missing from the project's media folder.",
                take.id
            )));
        }
        Ok(Clip { path, info: take.info.clone() })
    }

    /// Picks or rejects a take, or with `None` takes the verdict back. A pick replaces the one in its slot.
    pub async fn judge(&self, id: TakeId, verdict: Option<Verdict>) -> Result<()> {
        let mut db = self.db.write().await?;
        let take = store::takes::take(&mut db, id).await?;
        let changes = verdict_changes(&mut db, &take, verdict).await?;
        let did = Verdict::deed(verdict);
        self.commit_edit(db, format!("{did} {id} for shot {}", take.shot_label()), changes).await
    }

    /// Asks for a re-run. The note is about `take`, or else the shot's pick or newest take.
    pub async fn flag(&self, shot: &str, note: &str, take: Option<TakeId>) -> Result<()> {
        self.set_flags(&[shot.into()], Some(note), take, false).await
    }

    /// As [`Self::flag`], with QC's words, which stay out of the prompt.
    pub(crate) async fn flag_for_qc(&self, shot: &str, note: &str, take: Option<TakeId>) -> Result<()> {
        self.set_flags(&[shot.into()], Some(note), take, true).await
    }

    pub async fn unflag(&self, shot: &str) -> Result<()> {
        self.flag_shots(&[shot.into()], None).await
    }

    /// Flags several shots in one edit or, with no note, clears their flags.
    pub async fn flag_shots(&self, labels: &[String], note: Option<&str>) -> Result<()> {
        self.set_flags(labels, note, None, false).await
    }

    async fn set_flags(&self, labels: &[String], note: Option<&str>, take: Option<TakeId>, by_qc: bool) -> Result<()> {
        let note = note.map(str::trim);
        check_length("note", note.unwrap_or_default())?;
        let mut db = self.db.write().await?;
        let (mut flags, leading) = (store::draft::flags(&mut db).await?, store::takes::leads(&mut db).await?);
        let (mut shots, mut changes) = (Vec::new(), Vec::new());
        for label in labels {
            let shot = store::draft::shot(&mut db, label).await?.id;
            if let Some(id) = take
                && store::takes::take(&mut db, id).await?.shot != shot
            {
                return Err(Error::bad_input(format!("{id} is not a take of shot {shot}.")));
            }
            let take = take.or(leading.get(&(shot.clone(), String::new())).map(|take| take.id));
            let after = note.map(|note| Flag { note: note.into(), take, by_qc });
            changes.push(Change::Flag { shot: shot.clone(), before: flags.remove(&shot), after });
            shots.push(shot);
        }
        let summary = match note {
            None => format!("Cleared the flag on {}", naming(&shots)),
            Some("") => format!("Flagged {}", naming(&shots)),
            Some(note) => format!("Flagged {}: {note}", naming(&shots)),
        };
        self.commit_edit(db, summary, changes).await
    }

    /// Sets where the cut enters and leaves a take, in frames at the project's rate, the end left out.
    ///
    /// An end sets the shot's duration. A start alone keeps the duration, unless too little of the take is left.
    pub async fn trim(&self, id: TakeId, start: Option<u32>, end: Option<u32>) -> Result<()> {
        let mut db = self.db.write().await?;
        let (rate, take) = (store::draft::project(&mut db).await?.rate, store::takes::take(&mut db, id).await?);
        let before = store::draft::shot(&mut db, take.shot.as_str()).await?;
        let available = take
            .info
            .frames_at(rate)
            .ok_or_else(|| Error::bad_input(format!("{id} is a still. Set the shot's duration instead.")))?;
        let start = start.unwrap_or(take.first_frame);
        let end = end.unwrap_or(available.min(start.saturating_add(before.frames(rate))));
        if start >= end || end > available {
            return Err(Error::bad_input(format!(
                "{id} cannot run from frame {start} to {end}. It has {available} frames, and the start comes first."
            )));
        }
        let mut after = before.clone();
        if end - start != before.frames(rate) {
            after.set(Part::Seconds.name(), &format!("{}f", end - start), rate)?;
        }
        let changes = vec![
            Change::Trim { shot: take.shot.clone(), take: id, before: take.first_frame, after: start },
            Change::Shot { shot: take.shot.clone(), before: Some(before.into()), after: Some(after.into()) },
        ];
        self.commit_edit(db, format!("Trimmed {id} of shot {} to frames {start} to {end}", take.shot), changes).await
    }

    /// The notes on one shot's takes, or on all.
    pub async fn notes(&self, shot: Option<&str>) -> Result<Vec<Note>> {
        let mut db = self.db.read().await?;
        let shot = match shot {
            Some(label) => Some(store::draft::any_shot_id(&mut db, label).await?),
            None => None,
        };
        store::takes::notes(&mut db, shot.as_ref()).await
    }

    pub async fn add_note(&self, new: NewNote) -> Result<Note> {
        check_note(&new)?;
        let mut db = self.db.write().await?;
        let (rate, take) = (store::draft::project(&mut db).await?.rate, store::takes::take(&mut db, new.take).await?);
        // A short take holds its last frame, and a note on the hold is about that frame.
        let frame = take.info.frames_at(rate).map_or(0, |frames| new.frame.min(frames - 1));
        let id = format!("n{}", random_name(5)?);
        let note = Note {
            id: id.clone(),
            take: take.id,
            frame,
            text: new.text.trim().into(),
            marks: new.marks,
            who: settings::who(),
            at_ms: now_ms(),
        };
        let summary = format!("Pinned a note to frame {frame} of {} in shot {}", take.id, take.shot);
        self.commit_edit(
            db,
            summary,
            vec![Change::Note { shot: take.shot, note: id, before: None, after: Some(note.clone()) }],
        )
        .await?;
        Ok(note)
    }

    pub async fn remove_note(&self, id: &str) -> Result<()> {
        let mut db = self.db.write().await?;
        let note = store::takes::note(&mut db, id).await?;
        let shot = store::takes::take(&mut db, note.take).await?.shot;
        let summary = format!("Removed a note from {} in shot {shot}", note.take);
        self.commit_edit(db, summary, vec![Change::Note { shot, note: id.into(), before: Some(note), after: None }])
            .await
    }
}

pub(crate) fn check_note(note: &NewNote) -> Result<()> {
    check_length("note", &note.text)?;
    if note.text.trim().is_empty() && note.marks.is_empty() {
        return Err(Error::bad_input("A note needs words or a drawing."));
    }
    let points = || note.marks.iter().flat_map(|mark| &mark.points);
    if points().count() > MAX_POINTS || !points().flatten().all(|fraction| fraction.is_finite()) {
        return Err(Error::bad_input(format!(
            "A note's drawing holds at most {MAX_POINTS} points, all of them numbers."
        )));
    }
    Ok(())
}

/// A pick also clears the one in its slot.
///
/// One that gave way is kept for when its variant comes back, unless it would take the slot in spite of this verdict.
pub(crate) async fn verdict_changes(db: &mut Connection, take: &Take, verdict: Option<Verdict>) -> Result<Vec<Change>> {
    let change =
        |take: &Take, after| Change::Verdict { shot: take.shot.clone(), take: take.id, before: take.verdict, after };
    let (is_pick, gave_way) = (verdict == Some(Verdict::Picked), |take: &Take| take.variant.starts_with(FORMER));
    let mut rivals = Vec::new();
    if is_pick || take.verdict == Some(Verdict::Picked) && !gave_way(take) {
        rivals = store::takes::of_shot(db, &take.shot).await?;
        rivals.retain(|it| it.id != take.id && it.verdict == Some(Verdict::Picked) && it.role == take.role);
    }
    if gave_way(take) || rivals.iter().any(gave_way) {
        let (walk, states) =
            (store::story::walk_of_variants(db).await?.unwrap_or_default(), store::story::states(db).await?);
        let state = |take: &Take| states.get(&take.id).map_or("", String::as_str);
        let variant = |take: &Take| walk.nearest(&take.shot, state(take));
        let holds_its_own = is_pick && variant(take).key() == state(take);
        rivals.retain(|it| variant(it).name == variant(take).name && !(holds_its_own && gave_way(it)));
    } else {
        rivals.retain(|it| it.variant == take.variant);
    }
    Ok([change(take, verdict)].into_iter().chain(rivals.iter().map(|it| change(it, None))).collect())
}
