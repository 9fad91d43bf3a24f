//! Editing the shot list.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use shotlock_api::{
    AddShots, Change, Commit, ExportShots, ImportShots, MoveShots, ParseShots, ParsedShots, RemoveShots, SetShots,
    Written, shot_changes,
};
use shotlock_macros::handler;
use shotlock_model::{
    Error, ErrorCode, Result,
    id::{MediaId, ShotId},
    lock::Draft,
    media::Still,
    patch::{Patch, fields_set_in},
    shot::{ImportReport, MAX_SHOTS, Shot, Warning, check_length},
    shot_edit::ShotEdit,
    time::Rate,
    words::{self, count, non_empty},
};
use shotlock_shotlist::{Merged, Pictures, ShotList};
use shotlock_snapshot::{Snapshot, find_id};

use crate::{
    Context, MachineContext, file_name, outputs::outputs_for, staging::Staging, store::Editing, story,
    toml_file::read_limited,
};

#[handler]
fn parse_shots(_: &MachineContext, ParseShots { file, rate }: ParseShots) -> Result<ParsedShots> {
    let path = file.as_path();
    if story::is_ink(path) {
        let story = story::read_ink(path, rate, &|_| Ok(()))?;
        let (draft, report) = shotlock_ink::merge(story, &Draft::default(), rate)?;
        return Ok(ParsedShots { shots: draft.shots, warnings: report.warnings });
    }
    let merged = shotlock_shotlist::merge(&read_list(path, rate)?, &[], &[], rate)
        .map_err(|error| error.about(path.display()))?;
    Ok(ParsedShots { shots: merged.shots, warnings: merged.report.warnings })
}

fn read_list(path: &Path, rate: Rate) -> Result<ShotList> {
    let bytes = read_limited(path, shotlock_shotlist::MAX_BYTES)?;
    shotlock_shotlist::read(&bytes, &file_name(path), rate).map_err(|error| error.about(path.display()))
}

/// The files that an edit of a shot names, once they are brought in.
struct Files {
    plate: Patch<Still>,
    depth: Patch<MediaId>,
    end: Patch<Still>,
    drive: Patch<MediaId>,
}

#[handler]
async fn add_shots(cx: &Context, AddShots { sentences, after }: AddShots) -> Result<Vec<ShotId>> {
    let sentences: Vec<_> = sentences.iter().filter_map(|sentence| non_empty(sentence)).collect();
    if sentences.is_empty() {
        return Err(Error::bad_input("A shot needs a sentence. Say who does what."));
    }
    sentences.iter().try_for_each(|sentence| check_length("sentence", sentence))?;
    let db = cx.edit().await?;
    let (rate, before) = (db.snapshot.project.rate, db.snapshot.draft.shots.clone());
    let retired = db.snapshot.retired_ids();
    let place = after.map_or(Ok(before.len()), |label| place_of(&before, &label).map(|place| place + 1))?;
    let scene = place.checked_sub(1).and_then(|place| before[place].scene.clone());
    let ids: Vec<_> =
        ShotId::unused(before.iter().map(|shot| &shot.id).chain(&retired)).take(sentences.len()).collect();
    let mut shots = before.clone();
    let new =
        |(id, sentence): (&ShotId, &String)| Shot { scene: scene.clone(), ..Shot::new(id.clone(), sentence, rate) };
    shots.splice(place..place, ids.iter().zip(&sentences).map(new));
    commit_shots(db, format!("Added {}", naming(&ids)), &before, &shots).await?;
    Ok(ids)
}

#[handler]
async fn import_shots(cx: &Context, ImportShots { file }: ImportShots) -> Result<ImportReport> {
    let path = file.as_path();
    cx.check_text_input(path)?;
    if story::is_ink(path) {
        return story::import_ink(cx, path).await;
    }
    let mut list = read_list(path, cx.snapshot().await?.project.rate)?;
    // Plates are copied before the write lock is taken, which needs a first merge to learn their names.
    let names: HashSet<_> =
        merge(&*cx.snapshot().await?, &list, path)?.1.plates.into_iter().map(|(_, name)| name).collect();
    let folder = path.parent().map(PathBuf::from).unwrap_or_default();
    let inside = std::mem::take(&mut list.pictures);
    let (plates, staging) = cx.store.stage(move |staging| stage_plates(staging, &folder, &inside, names)).await?;
    staging.store().await?;

    let db = cx.edit().await?;
    let (before, Merged { mut shots, plates: named, mut report }) = merge(&db.snapshot, &list, path)?;
    for (id, name) in named {
        let Some(shot) = shots.iter_mut().find(|shot| shot.id == id) else { continue };
        match plates.get(&name) {
            Some(Ok(plate)) if shot.plate.as_ref().is_none_or(|has| has.image != plate.image) => {
                shot.plate = Some(plate.clone());
                report.updated.extend(report.unchanged.extract_if(.., |unchanged| *unchanged == id));
            }
            Some(Err(error)) => report
                .warnings
                .push(Warning { line: None, message: format!("Shot {id}'s plate was left out. {error}") }),
            _ => {}
        }
    }
    let diagnostics = story::faults_of_new_rules(&db.snapshot.draft, &shots)?;
    report.warnings.extend(diagnostics.into_iter().map(|message| Warning { line: None, message }));
    let summary =
        format!("Imported {}: {} added, {} updated", file_name(path), report.added.len(), report.updated.len());
    commit_shots(db, summary, &before, &shots).await?;
    Ok(report)
}

#[handler]
async fn export_shots(cx: &Context, ExportShots { file, force }: ExportShots) -> Result<Written> {
    let path = file.as_path();
    if path
        .extension()
        .is_some_and(|extension| ["xlsx", "xls", "ods"].iter().any(|other| extension.eq_ignore_ascii_case(other)))
    {
        return Err(Error::bad_input("shots are exported as CSV, which spreadsheets open. End the name in .csv.")
            .about(path.display()));
    }
    if story::is_ink(path) {
        return Err(
            Error::bad_input("shots are exported as CSV. For Ink, export with the preset ink.").about(path.display())
        );
    }
    let outputs = outputs_for(cx, path, force).await?;
    let snapshot = cx.snapshot().await?;
    let (rate, shots) = (snapshot.project.rate, snapshot.draft.shots.clone());
    outputs.write(path, &shotlock_shotlist::to_csv(&shots, rate))?;
    Ok(Written::at(path))
}

#[handler]
async fn set_shots(cx: &Context, SetShots { shots: labels, set }: SetShots) -> Result<Vec<Shot>> {
    if let Some(track) = set.drive.value() {
        cx.check_text_input(track)?;
    }
    for voice in HashSet::<_>::from_iter(set.conversation.iter().flatten().flat_map(|line| &line.voice)) {
        crate::cut::check_voice(&cx.machine, voice)?;
    }
    let ((files, set), staging) = cx.store.stage(move |staging| Ok((Files::stage(staging, &set)?, set))).await?;
    let db = cx.edit().await?;
    let mut before = Vec::<Shot>::new();
    for label in &labels {
        let shot = db.snapshot.shot(label)?;
        if before.iter().all(|other| other.id != shot.id) {
            before.push(shot.clone());
        }
    }
    let mut after = before.clone();
    for shot in &mut after {
        files
            .apply_with(&set, shot, db.snapshot.project.rate)
            .map_err(|error| error.about(format!("Shot {}", shot.id)))?;
    }
    story::check_rules(&db.snapshot.draft, &before, &after)?;
    staging.store().await?;
    let summary = format!("Set the {} of {}", words::list(fields_set_in(&set)), naming(&ids_of(&after)));
    commit_shots(db, summary, &before, &after).await?;
    Ok(after)
}

#[handler]
async fn remove_shots(cx: &Context, RemoveShots { shots: labels }: RemoveShots) -> Result<Commit> {
    let db = cx.edit().await?;
    let before = db.snapshot.draft.shots.clone();
    let (removed, kept) = split_off(&before, &labels)?;
    let ids = ids_of(&removed);
    let mut changes = Vec::new();
    for stored in db.snapshot.cuts.iter() {
        let mut edit = stored.clone().following(&before);
        if edit.note_what_follows(&ids, &before.iter().map(|shot| &shot.id).collect()) {
            changes.push(Change::of_cut(&stored.name, Some(stored.clone()), Some(edit)));
        }
    }
    changes.extend(shot_changes(&before, &kept));
    db.commit_edit(format!("Removed {}", naming(&ids)), changes).await
}

#[handler]
async fn move_shots(cx: &Context, MoveShots { shots: labels, after, scene }: MoveShots) -> Result<Commit> {
    let db = cx.edit().await?;
    let before = db.snapshot.draft.shots.clone();
    let (mut moved, mut shots) = split_off(&before, &labels)?;
    if let Some(scene) = &scene {
        check_length("scene", scene)?;
        moved.iter_mut().for_each(|shot| shot.scene = non_empty(scene));
    }
    let ids = ids_of(&moved);
    let ahead = &before[..after.map_or(Ok(0), |label| place_of(&before, &label).map(|place| place + 1))?];
    let place = ahead.iter().filter(|shot| !ids.contains(&shot.id)).count();
    shots.splice(place..place, moved);
    commit_shots(db, format!("Moved {}", naming(&ids)), &before, &shots).await
}

pub(crate) fn check_count(shots: &[Shot]) -> Result<()> {
    if shots.len() > MAX_SHOTS {
        return Err(Error::bad_input(format!(
            "A project holds at most {MAX_SHOTS} shots. Split the film into several."
        )));
    }
    Ok(())
}

pub(crate) async fn commit_shots(db: Editing, summary: String, before: &[Shot], after: &[Shot]) -> Result<Commit> {
    check_count(after)?;
    db.commit_edit(summary, shot_changes(before, after)).await
}

impl Files {
    fn stage(staging: &mut Staging, edit: &ShotEdit) -> Result<Self> {
        Ok(Self {
            plate: edit.plate.try_map(|path| staging.still(path))?,
            depth: edit.depth.try_map(|path| staging.picture(path))?,
            end: edit.end.try_map(|path| staging.still(path))?,
            drive: edit.drive.try_map(|path| story::stage_track(staging, path))?,
        })
    }

    /// The plate comes first, since its depth map and its focus are parts of it.
    fn apply_with(&self, edit: &ShotEdit, shot: &mut Shot, rate: Rate) -> Result<()> {
        self.plate.apply_to(&mut shot.plate);
        if !self.depth.is_keep() {
            self.depth.apply_to(&mut shot.plate_mut()?.depth);
        }
        self.end.apply_to(&mut shot.end);
        self.drive.apply_to(&mut shot.drive);
        edit.apply_to(shot, rate)
    }
}

/// A plate that cannot be read fails only its own row, but a full disk fails the whole import.
fn stage_plates(
    staging: &mut Staging,
    folder: &Path,
    inside: &Pictures,
    names: HashSet<String>,
) -> Result<std::collections::HashMap<String, Result<Still>>> {
    let mut plate = |name: &str| match inside.get(name) {
        Some(bytes) => staging.still_of_bytes(name, bytes),
        None if name.contains("://") => Err(Error::bad_input(format!(
            "{name} is an address, and nothing is fetched. Save the picture beside the list."
        ))),
        None => staging.still(&folder.join(name.replace('\\', "/"))),
    };
    let stage = |name: String| match plate(&name) {
        Err(error) if error.code == ErrorCode::DiskFull => Err(error),
        staged => Ok((name, staged)),
    };
    names.into_iter().map(stage).collect()
}

fn merge(snapshot: &Snapshot, list: &ShotList, path: &Path) -> Result<(Vec<Shot>, Merged)> {
    let (rate, shots) = (snapshot.project.rate, snapshot.draft.shots.clone());
    let retired = snapshot.retired_ids();
    let merged = shotlock_shotlist::merge(list, &shots, &retired, rate).map_err(|error| error.about(path.display()))?;
    Ok((shots, merged))
}

fn place_of(shots: &[Shot], label: &str) -> Result<usize> {
    let id = find_id(label, shots.iter().map(|shot| &shot.id))?;
    Ok(shots.iter().take_while(|shot| shot.id != *id).count())
}

/// The shots that `labels` name, and the rest.
fn split_off(shots: &[Shot], labels: &[String]) -> Result<(Vec<Shot>, Vec<Shot>)> {
    let named =
        labels.iter().map(|label| find_id(label, shots.iter().map(|shot| &shot.id))).collect::<Result<HashSet<_>>>()?;
    Ok(shots.iter().cloned().partition(|shot| named.contains(&shot.id)))
}

fn ids_of(shots: &[Shot]) -> Vec<ShotId> {
    shots.iter().map(|shot| shot.id.clone()).collect()
}

/// `shot 010`, `shots 010, 020` or `12 shots`.
pub(crate) fn naming(ids: &[ShotId]) -> String {
    match ids {
        [id] => format!("shot {id}"),
        _ if (2..=4).contains(&ids.len()) => format!("shots {}", words::list(ids)),
        _ => count(ids.len(), "shot"),
    }
}
