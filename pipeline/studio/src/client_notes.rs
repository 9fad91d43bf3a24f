//! Brings a client's notes from a review page into the project.

use shotlock_api::{AddNote, Change, ImportNotes, ImportedNotes};
use shotlock_macros::handler;
use shotlock_model::{
    Error, Result,
    client_notes::{ClientNotes, SeenTake},
    id::TakeId,
    note::Note,
    shot::check_length,
    take::Flag,
    words::{self, count, non_empty},
};
use shotlock_snapshot::{Snapshot, TakeRow};
use shotlock_support::key_of;

use crate::{
    Context, blocking,
    cut::{self, cut_changes},
    review::check_note,
    store::history::NewEntry,
    toml_file::read_text,
};

const MOST_BYTES: u64 = 32 << 20;
/// Fewer characters of a hash could name another file by chance.
const LEAST_HASH_CHARS: usize = 12;

/// The take that a client saw. Where its id now names another file, as in a project that was made again, the file is
/// looked for among all the takes.
fn take_seen<'a>(snapshot: &'a Snapshot, seen: &SeenTake) -> Option<&'a TakeRow> {
    let is_it = |row: &&TakeRow| seen.hash.len() >= LEAST_HASH_CHARS && row.media.hash().starts_with(&seen.hash);
    snapshot
        .takes
        .find(seen.id)
        .filter(is_it)
        .or_else(|| snapshot.shot_ids().flat_map(|shot| snapshot.takes.of_shot(shot)).find(is_it))
}

/// A person's words on a flag stay, and the client's follow them. What does not fit is still in the notes.
fn flag_with(earlier: Option<&Flag>, words: &str, take: TakeId) -> Flag {
    let earlier = earlier.filter(|flag| !flag.by_qc).map(|flag| flag.note.as_str()).unwrap_or_default();
    let joined = if earlier.contains(words) { earlier.into() } else { format!("{earlier}\n{words}").trim().to_owned() };
    Flag {
        note: if check_length("note", &joined).is_ok() { joined } else { earlier.into() },
        take: Some(take),
        by_qc: false,
    }
}

#[handler]
async fn import_notes(cx: &Context, ImportNotes { file }: ImportNotes) -> Result<ImportedNotes> {
    let path = file.clone();
    let client = blocking(move || {
        ClientNotes::parse(&read_text(&path, MOST_BYTES)?.text).map_err(|error| error.about(path.display()))
    })
    .await?;
    let who = non_empty(&client.name.replace(char::is_control, " ")).unwrap_or("A client".into());
    let mut imported = ImportedNotes { who: who.clone(), approved: client.approved, ..ImportedNotes::default() };
    let mut db = cx.edit().await?;
    let (snapshot, mut changes, mut flags) = (db.snapshot.clone(), Vec::new(), db.snapshot.listed_flags());
    let rate = snapshot.project.rate;
    let before = cut::find(&snapshot.cuts, &client.cut)
        .or_else(|_| cut::find(&snapshot.cuts, shotlock_api::MAIN_CUT))?
        .following(&snapshot.draft.shots);
    let mut edit = before.clone();

    for (own, nth) in client.notes.iter().zip(1..) {
        let about = |error: Error| error.about(format!("{}: note {nth}", file.display()));
        let Some(seen) = &own.take else {
            edit.mark(
                &format!("{who}{}: {}", if own.wants_change { " wants a change" } else { "" }, own.text.trim()),
                &own.clip,
                own.offset,
                own.frame,
            );
            continue;
        };
        let foreign = || {
            about(Error::bad_input(
                "it is about a take that this project does not have. Are these notes on another film?",
            ))
        };
        let take = db.take(take_seen(&snapshot, seen).ok_or_else(foreign)?.id).await?;
        let frame = take.info.frames_at(rate).map_or(0, |frames| rate.frames(seen.seconds.max(0.0)).min(frames - 1));
        let (text, marks) = (own.text.trim().to_owned(), seen.marks.clone());
        check_note(&AddNote { take: take.id, frame, text: text.clone(), marks: marks.clone() }).map_err(about)?;
        // A note whose tick has changed is a new one, which takes the place of the old.
        let [id, other] =
            [own.wants_change, !own.wants_change].map(|tick| format!("n{}", &key_of(&(&own.id, tick)).to_hex()[..10]));
        if let Some(before) = snapshot.notes.get(&other).cloned() {
            changes.push(Change::Note { shot: take.shot.clone(), note: other, before: Some(before), after: None });
        }
        let earlier = snapshot.notes.get(&id).cloned();
        let note =
            Note { id: id.clone(), take: take.id, frame, text, marks, who: who.clone(), at_ms: cx.machine.now_ms() };
        let is_known = earlier.as_ref().is_some_and(|it| (&it.text, &it.marks) == (&note.text, &note.marks));
        if is_known || imported.notes.iter().any(|other| other.id == id) {
            continue;
        }
        let is_listed = snapshot.shot_ids().any(|shot| *shot == take.shot);
        if !is_listed {
            imported.warnings.push(format!("Shot {} has left the list, so its note flags nothing.", take.shot));
        } else if snapshot.leads().get(&take.slot()).is_some_and(|lead| lead.id != take.id) {
            imported
                .warnings
                .push(format!("Shot {} has had a new pick since {}, which the notes are on.", take.shot, take.id));
        }
        if own.wants_change && is_listed {
            flags.insert(take.shot.clone(), flag_with(flags.get(&take.shot), &note.text, take.id));
            if !imported.flagged.contains(&take.shot) {
                imported.flagged.push(take.shot.clone());
            }
        }
        changes.push(Change::Note { shot: take.shot, note: id, before: earlier, after: Some(note.clone()) });
        imported.notes.push(note);
    }
    imported.warnings.dedup();
    for shot in &imported.flagged {
        changes.push(Change::Flag {
            shot: shot.clone(),
            before: snapshot.flags.get(shot).cloned(),
            after: flags.get(shot).cloned(),
        });
    }
    imported.markers = edit.pinned.len() - before.pinned.len();
    if imported.markers > 0 {
        edit.validate().map_err(|error| error.about(file.display()))?;
        changes.extend(cut_changes(&snapshot, &snapshot.draft.shots, before, Some(edit)));
    }

    let deeds = [
        client.approved.then(|| format!("approved the cut {}", client.cut.replace(char::is_control, " "))),
        Some(format!("left {}", count(imported.notes.len() + imported.markers, "new note")))
            .filter(|_| !changes.is_empty() || !client.approved),
    ];
    imported.summary = format!("{who} {}", Vec::from_iter(deeds.into_iter().flatten()).join(" and "));
    if !imported.flagged.is_empty() {
        imported.summary += &format!(", which flagged {}", words::list(&imported.flagged));
    }
    if !changes.is_empty() {
        db.commit_edit(imported.summary.clone(), changes).await?;
    } else if client.approved {
        db.commit_entry(NewEntry::event(imported.summary.clone(), Vec::new())).await?;
    }
    Ok(imported)
}
