//! Editing a cut. Each change is one entry in the history.

use std::{path::Path, sync::Arc};

use shotlock_api::{Change, ChangeCut};
use shotlock_export::{Cube, check_family, check_font};
use shotlock_macros::handler;
use shotlock_model::{Error, ErrorCode, Result, id::ShotId, shot::Shot, words};
use shotlock_snapshot::{Snapshot, find_id};
use shotlock_timeline::cut::{
    Asset, Assets, Cut, CutChange, CutChanged, CutFields, Edit, MAIN_CUT, captions, read_points, write_points,
};

use super::{CutContext, check_voice, find};
use crate::{
    Context, Store, blocking,
    cut::listen_to,
    file_name,
    staging::{MOST_CLIP_BYTES, Staging},
    toml_file::read_text,
};

const MOST_FONT_OR_LUT_BYTES: u64 = 128_000_000;
const MOST_SIGNAL_BYTES: u64 = 1_000_000_000;
const MOST_CAPTION_BYTES: u64 = 8 << 20;

/// The assets and caption cues that were read from the files which a change names.
#[derive(Default)]
struct Files {
    assets: Assets,
    cues: Vec<captions::Cue>,
    warnings: Vec<String>,
}

struct Changed {
    summary: String,
    /// `None` where the cut is deleted.
    edit: Option<Edit>,
    /// The id of the part that was added.
    id: Option<String>,
}

#[handler]
async fn change_cut(cx: &Context, ChangeCut { cut: name, change }: ChangeCut) -> Result<CutChanged> {
    if let CutChange::ImportCaptions(path) = &change {
        cx.check_text_input(path)?;
    }
    for (field, path) in change.fields().map(CutFields::files).unwrap_or_default() {
        if ["lut", "data"].contains(&field) {
            cx.check_text_input(path)?;
        }
    }
    let (store, change) = (cx.store.clone(), Arc::new(change));
    let staged = change.clone();
    let (files, staging) = cx.store.stage(move |staging| stage_files(&store, &staged, staging)).await?;
    let warnings = files.warnings.clone();
    let (files, mut staging) = (Arc::new(files), Some(staging));
    let source = if let CutChange::Create { from, .. } = &*change { from.as_deref() } else { Some(name.as_str()) };
    // Laying a cut out may take seconds, so it is done outside the transaction, and repeated if another edit was
    // committed first.
    loop {
        let (mut cut_context, change, files) =
            (CutContext::of(&cx.store, cx.snapshot().await?, source, None).await?, change.clone(), files.clone());
        let (name, before) = (name.trim().to_owned(), cut_context.edit.clone());
        let (Changed { summary, edit, id }, stored) =
            blocking(move || Ok((cut_context.changed(&name, &change, &files)?, cut_context.snapshot.cuts.clone())))
                .await?;
        if edit.as_ref() == Some(&before) {
            return Ok(CutChanged { added: id, warnings });
        }
        if let Some(staging) = staging.take() {
            staging.store().await?;
        }
        let db = cx.edit().await?;
        if db.snapshot.cuts == stored {
            let changes = cut_changes(&db.snapshot, &db.snapshot.draft.shots, before, edit);
            return db.commit_edit(summary, changes).await.map(|_| CutChanged { added: id, warnings });
        }
    }
}

/// The change from one edit to the next, and the same change in each cut that follows the main one. `before` must be
/// following `shots`, and `after` is `None` where the cut is deleted.
pub(crate) fn cut_changes(snapshot: &Snapshot, shots: &[Shot], before: Edit, after: Option<Edit>) -> Vec<Change> {
    let mut changes = Vec::new();
    if let Some(after) = after.as_ref().filter(|after| after.name == MAIN_CUT) {
        for stored in snapshot.cuts.iter() {
            if let Some(followed) = followed(stored, shots, &before, after) {
                changes.push(Change::of_cut(&stored.name, Some(stored.clone()), Some(followed)));
            }
        }
    }
    let name = after.as_ref().unwrap_or(&before).name.clone();
    changes.insert(0, Change::of_cut(&name, snapshot.cuts.iter().find(|stored| stored.name == name).cloned(), after));
    changes
}

/// The stored cut with the main cut's change, or `None` where it stays as it is.
pub(crate) fn followed(stored: &Edit, shots: &[Shot], before: &Edit, after: &Edit) -> Option<Edit> {
    if !stored.follows_main {
        return None;
    }
    let own = stored.clone().following(shots);
    // The two cuts' values may not go together, as a speed and a ramp that pass the limit.
    Some(own.following_main(before, after)).filter(|followed| *followed != own && followed.validate().is_ok())
}

fn stage_files(store: &Store, change: &CutChange, staging: &mut Staging) -> Result<Files> {
    let mut files = Files::default();
    if let CutChange::ImportCaptions(path) = change {
        let decoded = read_text(path, MOST_CAPTION_BYTES)?;
        files.cues = captions::read(&decoded.text).map_err(|error| error.about(path.display()))?;
        files.warnings.extend(decoded.warning().map(|warning| format!("{}: {warning}", file_name(path))));
    }
    let Some(fields) = change.fields() else { return Ok(files) };
    if let Some(voice) = &fields.voice {
        check_voice(&store.machine, voice)?;
    }
    if let Some(family) = fields.font_family() {
        check_family(&family).map_err(|error| error.about("font"))?;
    }
    for (field, path) in fields.files() {
        files.assets.insert(field, stage_file(store, field, path, staging)?);
    }
    Ok(files)
}

pub(crate) fn stage_file(store: &Store, field: &str, path: &Path, staging: &mut Staging) -> Result<Asset> {
    let name = file_name(path);
    if field == "image" {
        return Ok(Asset { media: staging.picture(path)?, name, seconds: 0.0 });
    }
    let most_bytes = match field {
        "font" | "lut" => MOST_FONT_OR_LUT_BYTES,
        "data" => MOST_SIGNAL_BYTES,
        _ => MOST_CLIP_BYTES,
    };
    let copy = staging.copy(path, most_bytes)?;
    let media = staging.keep(&copy)?;
    let seconds = match field {
        "font" => check_font(&copy).map(|()| 0.0),
        "lut" => Cube::read(&copy).map(|_| 0.0),
        "data" => shotlock_runs::signals(&copy).map(|_| 0.0),
        _ => match listen_to(store, &media, &copy, &[]) {
            Ok((_, seconds)) if seconds > 0.0 => Ok(seconds),
            Err(error) if error.code != ErrorCode::BadMedia => Err(error),
            _ => Err(Error::bad_media("it has no sound that can be read. Use a file such as a WAV, MP3, FLAC or Ogg.")),
        },
    };
    Ok(Asset { media, name, seconds: seconds.map_err(|error| error.about(path.display()))? })
}

impl CutContext {
    pub(crate) fn shot_id(&self, label: &str) -> Result<ShotId> {
        find_id(label, self.draft.shots.iter().map(|shot| &shot.id)).cloned()
    }

    fn changed(&mut self, name: &str, change: &CutChange, files: &Files) -> Result<Changed> {
        if *change == CutChange::Delete {
            let did = if self.edit.name == MAIN_CUT { "Cleared" } else { "Deleted" };
            return Ok(Changed { summary: format!("{did} the cut {}", self.edit.name), edit: None, id: None });
        }
        let (cut, mut fields, mut added) = (self.laid_out()?, change.fields().cloned().unwrap_or_default(), None);
        if let Some((frame, points)) = fields.drawn.take() {
            if frame >= cut.frames() {
                return Err(Error::bad_input(format!("drawn: the film has no frame {frame}.")));
            }
            let (points, drawn_on) = self.rendering(&cut, false, |render| render.in_take(frame, points))?;
            // The points are stored as they are shown, to three decimal places.
            (fields.points, fields.drawn_on) = (Some(read_points(&write_points(points))?), Some(drawn_on));
        }
        let (did, target) = match change {
            CutChange::Create { from, shots, .. } => {
                // A follower takes a change only where it has the main cut's values, so it starts with them.
                let is_copy = from.is_some() || fields.follow_main == Some(true);
                self.start_cut(name, is_copy, shots, &cut)?;
                ("Made".into(), None)
            }
            CutChange::Set { id, also, .. } => {
                for other in also {
                    self.edit
                        .set_all(Some(&self.edit.find(other)?), &fields, &files.assets, &cut)
                        .map_err(|error| error.about(other))?;
                }
                let id = id.as_deref().map(|id| self.edit.find(id)).transpose()?;
                let (names, of) = (
                    words::list(fields.names().iter().map(|field| field.replace('_', " "))),
                    id.iter().map(|id| format!("{} in ", words::list([id].into_iter().chain(also)))),
                );
                (format!("Set the {names} of {}", of.collect::<String>()), id)
            }
            CutChange::Add { kind, shot, after, .. } => {
                let shot = shot.as_deref().map(|label| self.shot_id(label)).transpose()?;
                let id = added.insert(self.edit.add(*kind, shot.as_ref(), after.as_deref(), &cut)?);
                (format!("Added {id} to"), Some(id.clone()))
            }
            CutChange::Split(frame) => {
                let unsplit = self.clone();
                let lay_out = |edit: &Edit| Self { edit: edit.clone(), ..unsplit.clone() }.laid_out();
                (format!("Split {} off in", added.insert(self.edit.split(*frame, &cut, lay_out)?)), None)
            }
            CutChange::Move { id, also, after } => {
                let moved = || [id].into_iter().chain(also);
                for (id, after) in moved().zip([after.as_ref()].into_iter().chain(moved().map(Some))) {
                    self.edit.move_item(id, after.map(String::as_str))?;
                }
                (format!("Moved {} in", words::list(moved())), None)
            }
            CutChange::SplitSound { id, frame } => {
                (format!("Split {} off in", added.insert(self.edit.split_sound(id, *frame, &cut)?)), None)
            }
            CutChange::FollowBoard => {
                self.edit.follow_the_list(&self.draft.shots);
                ("Followed the Board again in".into(), None)
            }
            CutChange::SetGrades(grades) => {
                self.edit.set_grades(grades)?;
                (format!("Matched the colour of {} in", words::list(grades.iter().map(|it| &it.id))), None)
            }
            CutChange::Remove { ids } => {
                self.edit.remove(ids, &cut)?;
                (format!("Took {} out of", words::list(ids)), None)
            }
            CutChange::ImportCaptions(path) => {
                self.edit.replace_captions(files.cues.clone(), &cut);
                (format!("Imported {} into", file_name(path)), None)
            }
            CutChange::SetCaptions(cues) => {
                self.edit.replace_captions(cues.clone(), &cut);
                ("Captioned the speech of".into(), None)
            }
            CutChange::SnapToBeats | CutChange::Delete => {
                let beats = Some(self.beats(&cut)).filter(|beats| !beats.is_empty());
                self.edit.snap_to(
                    &beats
                        .ok_or_else(|| Error::bad_input("The cut has no music with a steady beat. Add some first."))?,
                    &cut,
                );
                ("Snapped to the beats of".into(), None)
            }
        };
        self.edit.set_all(target.as_deref(), &fields, &files.assets, &cut)?;
        self.edit.validate()?;
        self.laid_out()?;
        Ok(Changed {
            summary: format!("{} the cut {}", did.trim_end(), self.edit.name),
            edit: Some(self.edit.clone()),
            id: added,
        })
    }

    fn start_cut(&mut self, name: &str, is_copy: bool, shots: &[String], cut: &Cut) -> Result<()> {
        if find(&self.snapshot.cuts, name).is_ok() {
            return Err(Error::bad_input(format!("There is a cut \"{name}\" already. Choose another name.")));
        }
        let base = if is_copy {
            self.edit.clone()
        } else {
            Edit {
                story: self.edit.story,
                is_tagged: self.edit.is_tagged,
                is_anonymous: self.edit.is_anonymous,
                ..Edit::default()
            }
            .following(&self.draft.shots)
        };
        self.edit = Edit { name: name.into(), follows_main: false, ..base };
        let shots = shots.iter().map(|label| self.shot_id(label)).collect::<Result<Vec<_>>>()?;
        if !shots.is_empty() {
            self.edit.narrow_to(&shots, cut);
        }
        Ok(())
    }
}
