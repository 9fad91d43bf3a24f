//! Editing the shot list.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use shotlock_model::{
    Error, ErrorCode, Result,
    history::{Change, shot_changes},
    id::{MediaId, ShotId},
    media::Still,
    shot::{ImportReport, MAX_SHOTS, Shot, Warning, check_length},
    time::Rate,
    words::{self, count, non_empty},
};
use shotlock_shotlist::{Merged, Pictures, ShotList};

use crate::{
    Studio, file_name,
    staging::Staging,
    store::{self, Connection, Transaction, draft::find_id},
    story,
    toml_file::read_limited,
};

/// How a file would be read into an empty project.
pub fn parse_shots(path: &Path, rate: Rate) -> Result<(Vec<Shot>, Vec<Warning>)> {
    let merged = shotlock_shotlist::merge(&read_list(path, rate)?, &[], &[], rate)
        .map_err(|error| error.about(path.display()))?;
    Ok((merged.shots, merged.report.warnings))
}

fn read_list(path: &Path, rate: Rate) -> Result<ShotList> {
    let bytes = read_limited(path, shotlock_shotlist::MAX_BYTES)?;
    shotlock_shotlist::read(&bytes, &file_name(path), rate).map_err(|error| error.about(path.display()))
}

/// One `FIELD=VALUE`, with any file that it names brought in.
enum Setting {
    Plate(Option<Still>),
    Depth(Option<MediaId>),
    End(Option<Still>),
    Drive(Option<MediaId>),
    Text(String, String),
}

impl Studio {
    /// Adds a shot for each sentence, after the one named or at the end.
    pub async fn add_shots(&self, sentences: &[String], after: Option<&str>) -> Result<Vec<ShotId>> {
        let sentences: Vec<_> = sentences.iter().filter_map(|sentence| non_empty(sentence)).collect();
        if sentences.is_empty() {
            return Err(Error::bad_input("A shot needs a sentence. Say who does what."));
        }
        sentences.iter().try_for_each(|sentence| check_length("sentence", sentence))?;
        let mut db = self.db.write().await?;
        let (rate, before) = (store::draft::project(&mut db).await?.rate, store::draft::shots(&mut db).await?);
        let retired = store::draft::shot_ids(&mut db, true).await?;
        let place = after.map_or(Ok(before.len()), |label| place_of(&before, label).map(|place| place + 1))?;
        let scene = place.checked_sub(1).and_then(|place| before[place].scene.clone());
        let ids: Vec<_> =
            ShotId::unused(before.iter().map(|shot| &shot.id).chain(&retired)).take(sentences.len()).collect();
        let mut shots = before.clone();
        let new =
            |(id, sentence): (&ShotId, &String)| Shot { scene: scene.clone(), ..Shot::new(id.clone(), sentence, rate) };
        shots.splice(place..place, ids.iter().zip(&sentences).map(new));
        self.commit_shots(db, format!("Added {}", naming(&ids)), &before, &shots).await?;
        Ok(ids)
    }

    pub async fn import_shots(&self, path: &Path) -> Result<ImportReport> {
        let mut list = read_list(path, self.project().await?.rate)?;
        // Plates are copied before the write lock is taken, which needs a first merge to learn their names.
        let names: HashSet<_> =
            merge(&mut *self.db.read().await?, &list, path).await?.1.plates.into_iter().map(|(_, name)| name).collect();
        let folder = path.parent().map(PathBuf::from).unwrap_or_default();
        let inside = std::mem::take(&mut list.pictures);
        let (plates, staging) = self.stage(move |staging| stage_plates(staging, &folder, &inside, names)).await?;
        staging.store().await?;

        let mut db = self.db.write().await?;
        let (before, Merged { mut shots, plates: named, mut report }) = merge(&mut db, &list, path).await?;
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
        let troubles = story::troubles_of_new_rules(&mut db, &before, &shots).await?;
        report.warnings.extend(troubles.into_iter().map(|message| Warning { line: None, message }));
        let summary =
            format!("Imported {}: {} added, {} updated", file_name(path), report.added.len(), report.updated.len());
        self.commit_shots(db, summary, &before, &shots).await?;
        Ok(report)
    }

    /// Writes the list as CSV.
    pub async fn export_shots(&self, path: &Path, force: bool) -> Result<()> {
        if path
            .extension()
            .is_some_and(|extension| ["xlsx", "xls", "ods"].iter().any(|other| extension.eq_ignore_ascii_case(other)))
        {
            return Err(Error::bad_input("shots are exported as CSV, which spreadsheets open. End the name in .csv.")
                .about(path.display()));
        }
        let outputs = self.outputs_for(path, force).await?;
        let mut db = self.db.read().await?;
        let (rate, shots) = (store::draft::project(&mut db).await?.rate, store::draft::shots(&mut db).await?);
        outputs.write(path, &shotlock_shotlist::to_csv(&shots, rate))
    }

    /// Sets the fields of [`Shot::set`], and `plate`, `depth`, `end` and `drive` from files, on each of the shots.
    pub async fn set_shots(&self, labels: &[String], fields: &[(String, String)]) -> Result<Vec<Shot>> {
        let owned = fields.to_vec();
        let (settings, staging) = self.stage(move |staging| stage_settings(staging, owned)).await?;
        let mut db = self.db.write().await?;
        let rate = store::draft::project(&mut db).await?.rate;
        let mut before = Vec::<Shot>::new();
        for label in labels {
            let shot = store::draft::shot(&mut db, label).await?;
            before.extend(before.iter().all(|other| other.id != shot.id).then_some(shot));
        }
        let mut after = before.clone();
        for shot in &mut after {
            settings
                .iter()
                .try_for_each(|setting| setting.apply(shot, rate))
                .map_err(|error| error.about(format!("Shot {}", shot.id)))?;
        }
        story::check_rules(&mut db, &before, &after).await?;
        staging.store().await?;
        let (what, ids) = (words::list(fields.iter().map(|(field, _)| field)), ids_of(&after));
        self.commit_shots(db, format!("Set the {what} of {}", naming(&ids)), &before, &after).await?;
        Ok(after)
    }

    /// Takes shots off the list. Their takes are kept, and undo brings them back.
    pub async fn remove_shots(&self, labels: &[String]) -> Result<()> {
        let mut db = self.db.write().await?;
        let before = store::draft::shots(&mut db).await?;
        let (removed, kept) = split_off(&before, labels)?;
        let ids = ids_of(&removed);
        let mut changes = Vec::new();
        for stored in store::draft::cuts(&mut db).await? {
            let mut edit = stored.clone().following(&before);
            if edit.note_what_follows(&ids, &before.iter().map(|shot| &shot.id).collect()) {
                let name = stored.name.clone();
                changes.push(Change::Cut { name, before: Some(stored.into()), after: Some(edit.into()) });
            }
        }
        changes.extend(shot_changes(&before, &kept));
        self.commit_edit(db, format!("Removed {}", naming(&ids)), changes).await
    }

    /// Puts shots, in their present order, after the one named or else first.
    pub async fn move_shots(&self, labels: &[String], after: Option<&str>) -> Result<()> {
        self.move_shots_into(labels, after, None).await
    }

    /// As [`Self::move_shots`], and in the same edit puts them in `scene` where that is given. Empty is no scene.
    pub async fn move_shots_into(&self, labels: &[String], after: Option<&str>, scene: Option<&str>) -> Result<()> {
        let mut db = self.db.write().await?;
        let before = store::draft::shots(&mut db).await?;
        let (mut moved, mut shots) = split_off(&before, labels)?;
        if let Some(scene) = scene {
            check_length("scene", scene)?;
            moved.iter_mut().for_each(|shot| shot.scene = non_empty(scene));
        }
        let ids = ids_of(&moved);
        let ahead = &before[..after.map_or(Ok(0), |label| place_of(&before, label).map(|place| place + 1))?];
        let place = ahead.iter().filter(|shot| !ids.contains(&shot.id)).count();
        shots.splice(place..place, moved);
        self.commit_shots(db, format!("Moved {}", naming(&ids)), &before, &shots).await
    }

    pub(crate) async fn commit_shots(
        &self,
        db: Transaction,
        summary: String,
        before: &[Shot],
        after: &[Shot],
    ) -> Result<()> {
        check_count(after)?;
        self.commit_edit(db, summary, shot_changes(before, after)).await
    }
}

pub(crate) fn check_count(shots: &[Shot]) -> Result<()> {
    if shots.len() > MAX_SHOTS {
        return Err(Error::bad_input(format!(
            "A project holds at most {MAX_SHOTS} shots. Split the film into several."
        )));
    }
    Ok(())
}

impl Setting {
    fn apply(&self, shot: &mut Shot, rate: Rate) -> Result<()> {
        match self {
            Self::Plate(plate) => shot.plate.clone_from(plate),
            Self::Depth(depth) => shot.plate_mut()?.depth.clone_from(depth),
            Self::End(end) => shot.end.clone_from(end),
            Self::Drive(track) => shot.drive.clone_from(track),
            Self::Text(field, text) => shot.set(field, text, rate)?,
        }
        Ok(())
    }
}

/// The plate and the sentence come first, since the other fields correct them.
fn stage_settings(staging: &mut Staging, mut fields: Vec<(String, String)>) -> Result<Vec<Setting>> {
    fields.sort_by_key(|(field, _)| (!["plate", "sentence"].contains(&field.as_str()), field == "move"));
    let stage = |(field, text): (String, String)| {
        let path = Some(Path::new(&text)).filter(|_| !text.is_empty());
        Ok(match field.as_str() {
            "plate" => Setting::Plate(path.map(|path| staging.still(path)).transpose()?),
            "depth" => Setting::Depth(path.map(|path| staging.picture(path)).transpose()?),
            "end" => Setting::End(path.map(|path| staging.still(path)).transpose()?),
            "drive" => Setting::Drive(path.map(|path| story::stage_track(staging, path)).transpose()?),
            _ => Setting::Text(field, text),
        })
    };
    fields.into_iter().map(stage).collect()
}

/// A plate that cannot be read is that row's problem; a full disk is the import's.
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

async fn merge(db: &mut Connection, list: &ShotList, path: &Path) -> Result<(Vec<Shot>, Merged)> {
    let (rate, shots) = (store::draft::project(db).await?.rate, store::draft::shots(db).await?);
    let retired = store::draft::shot_ids(db, true).await?;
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
