//! Takes, and what a person says of them.

use std::fs;

use shotlock_media::Clip;
use shotlock_model::{
    Error, Result,
    cut::Edit,
    history::Change,
    id::TakeId,
    note::{MAX_POINTS, NewNote, Note},
    shot::check_length,
    take::{self, FORMER, Flag, Take, Verdict},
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

    /// Sets where the cut enters and leaves one take, in frames at the project's rate, the end left out. The shot and its
    /// other takes stay as they are. With neither frame, the take's trim is cleared.
    pub async fn trim(&self, id: TakeId, start: Option<u32>, end: Option<u32>) -> Result<()> {
        let mut db = self.db.write().await?;
        let (rate, take) = (store::draft::project(&mut db).await?.rate, store::takes::take(&mut db, id).await?);
        let shot = store::draft::shot(&mut db, take.shot.as_str()).await?;
        let available = take
            .info
            .frames_at(rate)
            .ok_or_else(|| Error::bad_input(format!("{id} is a still. Set the shot's duration instead.")))?;
        let trimmed = trimmed(&take, start, end, shot.frames(rate), available)?;
        if trimmed == take {
            return Ok(());
        }
        let mut changes = self.keep_pinned_on_their_frames(&mut db, &take, take.frames_in(&shot, rate)).await?;
        changes.extend([
            Change::Trim { shot: shot.id.clone(), take: id, before: take.first_frame, after: trimmed.first_frame },
            Change::TrimEnd { shot: shot.id.clone(), take: id, before: take.end_frame, after: trimmed.end_frame },
        ]);
        let start = trimmed.first_frame;
        let end = available.min(start + trimmed.frames_in(&shot, rate));
        self.commit_edit(db, format!("Trimmed {id} of shot {} to frames {start} to {end}", shot.id), changes).await
    }

    /// The changes that keep what is pinned in the cuts on its frame, when `take` is trimmed. A take that no cut shows
    /// needs none: once it is picked, it is lined up by its trimmed start.
    async fn keep_pinned_on_their_frames(&self, db: &mut Connection, take: &Take, frames: u32) -> Result<Vec<Change>> {
        let mut takes = store::takes::of_shot(db, &take.shot).await?;
        let footage = take.footage(&takes).clone();
        takes.retain(|other| other.variant == take.variant);
        self.complete(db, &mut takes).await?;
        if take::best(&takes).is_none_or(|shown| shown.id != take.id) {
            return Ok(Vec::new());
        }
        let tied = |before: Edit| {
            let mut after = before.clone();
            after.tie_to_take(&take.shot, &footage, take.first_frame, frames);
            Change::Cut { name: before.name.clone(), before: Some(before.into()), after: Some(after.into()) }
        };
        Ok(store::draft::cuts(db).await?.into_iter().map(tied).collect())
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

/// The take with a new trim. It has `available` frames, and its shot lasts `duration`.
///
/// A start alone keeps an end that a person set, and else the shot's duration, as far as the take reaches.
fn trimmed(take: &Take, start: Option<u32>, end: Option<u32>, duration: u32, available: u32) -> Result<Take> {
    if start.is_none() && end.is_none() {
        return Ok(Take { first_frame: 0, end_frame: None, ..take.clone() });
    }
    let start = start.unwrap_or(take.first_frame);
    let has_run_out =
        |end: u32| take.first_frame > 0 && end == available && end < take.first_frame.saturating_add(duration);
    let chosen = end.or(take.end_frame.filter(|&end| end > start && !has_run_out(end)));
    let end = chosen.unwrap_or(available.min(start.saturating_add(duration)));
    if start >= end || end > available {
        return Err(Error::bad_input(format!(
            "{} cannot run from frame {start} to {end}. It has {available} frames, and the start comes first.",
            take.id
        )));
    }
    let follows_the_shot = end - start == duration || chosen.is_none() && start == 0;
    Ok(Take { first_frame: start, end_frame: (!follows_the_shot).then_some(end), ..take.clone() })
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
