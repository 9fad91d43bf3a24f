//! Editing the cast sheets.

use shotlock_api::{Change, Commit, EditSheet, RemoveSheet, RenameSheet, shot_changes};
use shotlock_macros::handler;
use shotlock_model::{
    Error, Result,
    lines::CharacterLine,
    look::Sheet,
    shot::{Shot, check_length},
    story::{ConversationLine, check_conversation, name_of_speaker, same},
    words::non_empty,
};
use shotlock_snapshot::Snapshot;

use crate::{
    Context,
    look::{edited, store_stills},
    studies::slots_of,
};

#[handler]
async fn edit_sheet(cx: &Context, edit: EditSheet) -> Result<Sheet> {
    let name = sheet_name(&edit.name)?;
    check_length("description", edit.description.as_deref().unwrap_or_default())?;
    if let Some(voice) = &edit.voice {
        crate::cut::check_voice(&cx.machine, voice)?;
    }
    let added = store_stills(&cx.store, &edit.stills).await?;
    let db = cx.edit().await?;
    let before = db.snapshot.find_sheet(&name).cloned();
    let base = before.clone().unwrap_or_else(|| Sheet {
        painted_as: other_study_name(&db.snapshot, &name),
        name,
        ..Sheet::default()
    });
    let said = |new: Option<String>, old| {
        new.map_or(Ok(old), |new| check_length("description", &new).map(|()| new.trim().into()))
    };
    let after = Sheet {
        kind: edit.kind.unwrap_or(base.kind),
        description: edit.description.map_or(base.description, |description| description.trim().into()),
        stills: edited(&base.stills, &edit.stills, added)?,
        voice: edit.voice.as_deref().map_or(base.voice, non_empty),
        manner: said(edit.manner, base.manner)?,
        knows: said(edit.knows, base.knows)?,
        off_limits: said(edit.off_limits, base.off_limits)?,
        ..base
    };
    let summary = format!("{} the cast sheet {}", if before.is_some() { "Changed" } else { "Added" }, after.name);
    db.commit_edit(summary, vec![Change::Sheet { name: after.name.clone(), before, after: Some(after.clone()) }])
        .await?;
    Ok(after)
}

#[handler]
async fn rename_sheet(cx: &Context, RenameSheet { name, new_name }: RenameSheet) -> Result<Commit> {
    let new_name = sheet_name(&new_name)?;
    let db = cx.edit().await?;
    let before = db.snapshot.sheet(&name)?.clone();
    if before.name == new_name {
        return db.commit_edit(String::new(), Vec::new()).await;
    }
    if db.snapshot.find_sheet(&new_name).is_some_and(|other| other.name != before.name) {
        return Err(Error::bad_input(format!("There is a cast sheet \"{new_name}\" already. Choose another name.")));
    }
    let summary = format!("Renamed the cast sheet {} to {new_name}", before.name);
    let is_painted = slots_of(Some(&before)).iter().any(|slot| !db.snapshot.takes.of_shot(slot).is_empty());
    let painted_as =
        if is_painted { Some(before.study_name().into()) } else { other_study_name(&db.snapshot, &new_name) };
    let after = Sheet { name: new_name.clone(), painted_as, ..before.clone() };
    let mut changes = line_changes(&db.snapshot, &before.name, Some(&new_name));
    changes.extend(speaker_changes(&db.snapshot.draft.shots, &before.name, &new_name));
    changes.extend([
        Change::Sheet { name: before.name.clone(), before: Some(before), after: None },
        Change::Sheet { name: new_name, before: None, after: Some(after) },
    ]);
    db.commit_edit(summary, changes).await
}

#[handler]
async fn remove_sheet(cx: &Context, RemoveSheet { name }: RemoveSheet) -> Result<Commit> {
    let db = cx.edit().await?;
    let sheet = db.snapshot.sheet(&name)?.clone();
    let summary = format!("Removed the cast sheet {}", sheet.name);
    let mut changes = line_changes(&db.snapshot, &sheet.name, None);
    changes.push(Change::Sheet { name: sheet.name.clone(), before: Some(sheet), after: None });
    db.commit_edit(summary, changes).await
}

/// A name to file a sheet's views under, where its own is taken by those of another sheet.
pub(crate) fn other_study_name(snapshot: &Snapshot, name: &str) -> Option<String> {
    let is_taken = |name: &str| {
        let slots = slots_of(Some(&Sheet { name: name.into(), ..Sheet::default() }));
        snapshot.draft.cast.iter().any(|other| slots_of(Some(other)) == slots)
    };
    (2..).take_while(|_| is_taken(name)).map(|number| format!("{number} {name}")).find(|other| !is_taken(other))
}

/// A sheet's lines follow the sheet to its new name, or are removed with it.
fn line_changes(snapshot: &Snapshot, sheet: &str, new_name: Option<&String>) -> Vec<Change> {
    let change = |line: CharacterLine| Change::Line {
        line: line.id.clone(),
        after: new_name.map(|name| CharacterLine { sheet: name.clone(), ..line.clone() }),
        before: Some(line),
    };
    snapshot.lines.iter().filter(|line| line.sheet == sheet).cloned().map(change).collect()
}

/// A speaker keeps the voice and the library of a sheet that is renamed.
fn speaker_changes(shots: &[Shot], sheet: &str, new_name: &str) -> Vec<Change> {
    let mut renamed = shots.to_vec();
    for line in renamed.iter_mut().flat_map(|shot| &mut shot.rules.conversation) {
        let Some(speaker) = line.speaker.as_ref().filter(|speaker| same(name_of_speaker(speaker), sheet)) else {
            continue;
        };
        let new =
            ConversationLine { speaker: Some(speaker.replacen(name_of_speaker(speaker), new_name, 1)), ..line.clone() };
        if check_conversation(std::slice::from_ref(&new)).is_ok() {
            *line = new;
        }
    }
    shot_changes(shots, &renamed)
}

fn sheet_name(typed: &str) -> Result<String> {
    check_length("name", typed)?;
    non_empty(typed).ok_or_else(|| Error::bad_input("A cast sheet needs a name, as shots will write it."))
}
