//! Takes, and what people and agents say of them.

use shotlock_api::*;
use shotlock_macros::handler;
use shotlock_model::{
    Error, Result,
    words::{count, non_empty},
};

use crate::studies;
use crate::{
    Context, random_name,
    shots::naming,
    store::{self, Connection, Editing},
};
use shotlock_model::study::Study;

#[handler]
async fn list_takes(cx: &Context, ListTakes { shot }: ListTakes) -> Result<Vec<Take>> {
    let snapshot = cx.snapshot().await?;
    match shot {
        Some(label) => cx.store.takes_of(&snapshot, snapshot.any_shot_id(&label)?).await,
        None => cx.store.takes(&snapshot, &snapshot.takes.ids()).await,
    }
}

#[handler]
async fn get_take(cx: &Context, GetTake { take }: GetTake) -> Result<Take> {
    cx.store.take(&*cx.snapshot().await?, take).await
}

#[handler]
async fn judge_take(cx: &Context, JudgeTake { take, verdict }: JudgeTake) -> Result<Commit> {
    let mut db = cx.edit().await?;
    let take = db.take(take).await?;
    let mut changes = verdict_changes(&mut db, &take, verdict).await?;
    let study = take.recipe.as_ref().and_then(|recipe| recipe.study.as_ref());
    if study.is_some() {
        changes.extend(studies::changes_with(&db.snapshot, &changes)?);
    }
    let subject = study.map_or_else(|| format!("shot {}", take.shot_label()), Study::label);
    db.commit_edit(format!("{} {} for {subject}", Verdict::deed(verdict), take.id), changes).await
}

#[handler]
async fn pick_takes(cx: &Context, PickTakes { takes }: PickTakes) -> Result<Commit> {
    let (mut db, mut changes, mut slots) = (cx.edit().await?, Vec::new(), Vec::new());
    for take in db.takes(&takes).await? {
        if slots.contains(&(take.slot(), take.role)) {
            return Err(Error::bad_input(format!("Shot {} can have one pick.", take.shot_label())));
        }
        changes.extend(verdict_changes(&mut db, &take, Some(Verdict::Picked)).await?);
        slots.push((take.slot(), take.role));
    }
    changes.extend(studies::changes_with(&db.snapshot, &changes)?);
    db.commit_edit(format!("Accepted {}", count(takes.len(), "suggested pick")), changes).await
}

#[handler]
async fn suggest_pick(cx: &Context, SuggestPick { take, reason }: SuggestPick) -> Result<Commit> {
    check_length("reason", &reason)?;
    let reason = non_empty(&reason).ok_or_else(|| Error::bad_input("A suggestion needs a reason."))?;
    let mut db = cx.edit().await?;
    let take = db.take(take).await?;
    if let Some(verdict) = take.verdict {
        return Err(Error::bad_input(format!("A person has already {verdict} {}.", take.id)));
    }
    let changes = suggestion_changes(&mut db, &take, Some(reason)).await?;
    db.commit_edit(format!("Suggested {} for shot {}", take.id, take.shot_label()), changes).await
}

#[handler]
async fn list_suggestions(cx: &Context, _: ListSuggestions) -> Result<Vec<Suggestion>> {
    let snapshot = cx.snapshot().await?;
    let picks = snapshot.picks();
    let rows = snapshot.shot_ids().flat_map(|shot| snapshot.takes.of_shot(shot)).filter(|row| row.verdict.is_none());
    let suggestions = rows.filter_map(|row| {
        let of_role = if row.role.is_clip() { &picks.clips } else { &picks.keyframes };
        Some(Suggestion {
            reasons: vec![row.suggested.clone()?],
            shot: row.shot.clone(),
            variant: row.variant.clone(),
            take: row.id,
            media: row.media.clone(),
            picked: of_role.get(&row.slot()).copied(),
        })
    });
    Ok(suggestions.collect())
}

/// Clears the suggestions in a take's slot and, with a reason, makes that take the suggested one.
pub(crate) async fn suggestion_changes(
    db: &mut Connection,
    take: &Take,
    reason: Option<String>,
) -> Result<Vec<Change>> {
    let mut in_slot = store::takes::of_shot(db, &take.shot).await?;
    in_slot.retain(|other| other.variant == take.variant && other.role == take.role);
    let change = |other: Take| Change::Suggestion {
        after: reason.clone().filter(|_| other.id == take.id),
        shot: other.shot,
        take: other.id,
        before: other.suggested,
    };
    Ok(in_slot.into_iter().map(change).filter(|change| !change.changes_nothing()).collect())
}

#[handler]
async fn flag_shots(cx: &Context, FlagShots { shots, note, take }: FlagShots) -> Result<Commit> {
    set_flags(cx, &shots, note.as_deref(), take, false).await
}

/// Flags a shot with QC's words, which stay out of the prompt.
pub(crate) async fn flag_for_qc(cx: &Context, shot: &ShotId, note: &str, take: Option<TakeId>) -> Result<Commit> {
    set_flags(cx, &[shot.to_string()], Some(note), take, true).await
}

async fn set_flags(
    cx: &Context,
    labels: &[String],
    note: Option<&str>,
    take: Option<TakeId>,
    by_qc: bool,
) -> Result<Commit> {
    let note = note.map(str::trim);
    check_length("note", note.unwrap_or_default())?;
    let db = cx.edit().await?;
    let (snapshot, mut shots, mut changes) = (&db.snapshot, Vec::new(), Vec::new());
    for label in labels {
        let shot = snapshot.shot(label)?.id.clone();
        if let Some(id) = take
            && snapshot.take_row(id)?.shot != shot
        {
            return Err(Error::bad_input(format!("{id} is not a take of shot {shot}.")));
        }
        if shots.contains(&shot) {
            continue;
        }
        let take = take.or_else(|| Some(snapshot.leads().get(&(shot.clone(), String::new()))?.id));
        let after = note.map(|note| Flag { note: note.into(), take, by_qc });
        changes.push(Change::Flag { shot: shot.clone(), before: snapshot.flags.get(&shot).cloned(), after });
        shots.push(shot);
    }
    let summary = match note {
        None => format!("Cleared the flag on {}", naming(&shots)),
        Some("") => format!("Flagged {}", naming(&shots)),
        Some(note) => format!("Flagged {}: {note}", naming(&shots)),
    };
    db.commit_edit(summary, changes).await
}

/// The shot and its other takes stay as they are.
#[handler]
async fn trim_take(cx: &Context, TrimTake { take: id, start, end }: TrimTake) -> Result<Commit> {
    let mut db = cx.edit().await?;
    let (rate, take) = (db.snapshot.project.rate, db.take(id).await?);
    let shot = db.snapshot.shot(take.shot.as_str())?.clone();
    let is_a_still = || Error::bad_input(format!("{id} is a still. Set the shot's duration instead."));
    let available = take.info.frames_at(rate).ok_or_else(is_a_still)?;
    let trimmed = trimmed(&take, start, end, shot.frames(rate), available)?;
    let mut changes = Vec::new();
    if trimmed != take {
        changes = keep_pinned_on_their_frames(&mut db, &take, take.frames_in(&shot, rate)).await?;
    }
    changes.extend([
        Change::Trim { shot: shot.id.clone(), take: id, before: take.first_frame, after: trimmed.first_frame },
        Change::TrimEnd { shot: shot.id.clone(), take: id, before: take.end_frame, after: trimmed.end_frame },
    ]);
    let start = trimmed.first_frame;
    let end = available.min(start + trimmed.frames_in(&shot, rate));
    db.commit_edit(format!("Trimmed {id} of shot {} to frames {start} to {end}", shot.id), changes).await
}

/// The changes that keep the cuts' overlays on their frames when `take` is trimmed. A take that no cut shows needs no
/// changes: once it is picked, it is lined up by its trimmed start.
async fn keep_pinned_on_their_frames(db: &mut Editing, take: &Take, frames: u32) -> Result<Vec<Change>> {
    let ids: Vec<_> = db.snapshot.takes.of_shot(&take.shot).iter().map(|row| row.id).collect();
    let mut takes = db.takes(&ids).await?;
    let footage = take.footage(&takes).clone();
    takes.retain(|other| other.variant == take.variant);
    if best(&takes).is_none_or(|shown| shown.id != take.id) {
        return Ok(Vec::new());
    }
    let tied = |before: &Edit| {
        let mut after = before.clone();
        after.tie_to_take(&take.shot, &footage, take.first_frame, frames);
        (after != *before).then(|| Change::of_cut(&before.name, Some(before.clone()), Some(after)))
    };
    Ok(db.snapshot.cuts.iter().filter_map(tied).collect())
}

#[handler]
async fn list_notes(cx: &Context, ListNotes { shot }: ListNotes) -> Result<Vec<Note>> {
    let snapshot = cx.snapshot().await?;
    Ok(snapshot.notes_of(shot.map(|label| snapshot.any_shot_id(&label)).transpose()?))
}

#[handler]
async fn add_note(cx: &Context, new: AddNote) -> Result<Note> {
    check_note(&new)?;
    let mut db = cx.edit().await?;
    let (rate, take) = (db.snapshot.project.rate, db.take(new.take).await?);
    // A short take holds its last frame, and a note on the hold is about that frame.
    let frame = take.info.frames_at(rate).map_or(0, |frames| new.frame.min(frames - 1));
    let id = format!("n{}", random_name(5)?);
    let note = Note {
        id: id.clone(),
        take: take.id,
        frame,
        text: new.text.trim().into(),
        marks: new.marks,
        who: cx.actor.agent().map_or_else(|| cx.machine.user_name(), Into::into),
        at_ms: cx.machine.now_ms(),
    };
    let summary = format!("Pinned a note to frame {frame} of {} in shot {}", take.id, take.shot);
    db.commit_edit(summary, vec![Change::Note { shot: take.shot, note: id, before: None, after: Some(note.clone()) }])
        .await?;
    Ok(note)
}

#[handler]
async fn remove_note(cx: &Context, RemoveNote { note: id }: RemoveNote) -> Result<Commit> {
    let db = cx.edit().await?;
    let missing = || Error::not_found(format!("There is no note \"{id}\". Check its id in the list of notes."));
    let note = db.snapshot.notes.get(&id).ok_or_else(missing)?.clone();
    let shot = db.snapshot.take_row(note.take)?.shot.clone();
    let summary = format!("Removed a note from {} in shot {shot}", note.take);
    db.commit_edit(summary, vec![Change::Note { shot, note: id, before: Some(note), after: None }]).await
}

/// Gives the take with a new trim. The take has `available` frames, and its shot lasts `duration`.
///
/// Giving only a start keeps an end that a person set. Otherwise it keeps the shot's duration, as far as the take
/// reaches.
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

pub(crate) fn check_note(note: &AddNote) -> Result<()> {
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

/// A pick also clears the earlier pick in its slot, and any suggestion there. A reject clears only the take's own
/// suggestion.
///
/// A pick that gave way to another is kept for when its variant comes back, unless it would take the slot in spite of
/// this verdict.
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
    let mut changes = vec![change(take, verdict)];
    changes.extend(rivals.iter().map(|rival| change(rival, None)));
    if is_pick || verdict.is_some() && take.suggested.is_some() {
        changes.extend(suggestion_changes(db, take, None).await?);
    }
    Ok(changes)
}
