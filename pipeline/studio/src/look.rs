//! Editing the look and the cast.

use std::path::PathBuf;

use shotlock_media::{Decode, FrameReader, proxy, still};
use shotlock_model::{
    Error, Result,
    history::Change,
    id::TakeId,
    look::{FrameUse, Look, LookEdit, Sheet, SheetEdit, StillsEdit, Swatch},
    media::{Size, Still},
    shot::check_length,
    words::{self, non_empty},
};

use crate::{
    Studio, blocking,
    cache::kept,
    settings,
    store::{self, Connection},
};

/// The most stills in the look or on a sheet.
const MAX_STILLS: usize = 64;
const PALETTE_COLOURS: usize = 8;
const PALETTE_BOUNDS: Size = Size::new(160, 160);

impl Studio {
    pub async fn edit_look(&self, edit: LookEdit) -> Result<Look> {
        [("style", &edit.style), ("avoid list", &edit.avoid)]
            .iter()
            .try_for_each(|(field, text)| check_length(field, text.as_deref().unwrap_or_default()))?;
        let added = self.store_stills(&edit.references).await?;
        let mut db = self.db.write().await?;
        let before = store::draft::look(&mut db).await?;
        let after = Look {
            style: edit.style.map_or_else(|| before.style.clone(), |style| style.trim().into()),
            avoid: edit.avoid.map_or_else(|| before.avoid.clone(), |avoid| avoid.trim().into()),
            references: edited(&before.references, &edit.references, added)?,
        };
        let differences = [
            ("style", before.style != after.style),
            ("avoid list", before.avoid != after.avoid),
            ("references", before.references != after.references),
        ];
        let summary = format!(
            "Changed the look's {}",
            words::list(differences.iter().filter(|(_, differs)| *differs).map(|(what, _)| what))
        );
        self.commit_edit(db, summary, vec![Change::Look { before, after: after.clone() }]).await?;
        Ok(after)
    }

    pub async fn edit_sheet(&self, edit: SheetEdit) -> Result<Sheet> {
        let name = sheet_name(&edit.name)?;
        check_length("description", edit.description.as_deref().unwrap_or_default())?;
        edit.voice.as_deref().map_or(Ok(()), crate::cut::check_voice)?;
        let added = self.store_stills(&edit.stills).await?;
        let mut db = self.db.write().await?;
        let before = find_sheet(&mut db, &name).await?;
        let base = before.clone().unwrap_or(Sheet { name, ..Sheet::default() });
        let after = Sheet {
            kind: edit.kind.unwrap_or(base.kind),
            description: edit.description.map_or(base.description, |description| description.trim().into()),
            stills: edited(&base.stills, &edit.stills, added)?,
            voice: edit.voice.as_deref().map_or(base.voice, non_empty),
            name: base.name,
        };
        let summary = format!("{} the cast sheet {}", if before.is_some() { "Changed" } else { "Added" }, after.name);
        self.commit_edit(
            db,
            summary,
            vec![Change::Sheet { name: after.name.clone(), before, after: Some(after.clone()) }],
        )
        .await?;
        Ok(after)
    }

    /// Sentences are left as they are, so shots feature the sheet only where they use its new name.
    pub async fn rename_sheet(&self, name: &str, new_name: &str) -> Result<()> {
        let new_name = sheet_name(new_name)?;
        let mut db = self.db.write().await?;
        let before = require_sheet(&mut db, name).await?;
        if before.name == new_name {
            return Ok(());
        }
        if find_sheet(&mut db, &new_name).await?.is_some_and(|other| other.name != before.name) {
            return Err(Error::bad_input(format!(
                "There is a cast sheet \"{new_name}\" already. Choose another name."
            )));
        }
        let summary = format!("Renamed the cast sheet {} to {new_name}", before.name);
        let after = Sheet { name: new_name.clone(), ..before.clone() };
        let changes = vec![
            Change::Sheet { name: before.name.clone(), before: Some(before), after: None },
            Change::Sheet { name: new_name, before: None, after: Some(after) },
        ];
        self.commit_edit(db, summary, changes).await
    }

    pub async fn remove_sheet(&self, name: &str) -> Result<()> {
        let mut db = self.db.write().await?;
        let sheet = require_sheet(&mut db, name).await?;
        let summary = format!("Removed the cast sheet {}", sheet.name);
        self.commit_edit(
            db,
            summary,
            vec![Change::Sheet { name: sheet.name.clone(), before: Some(sheet), after: None }],
        )
        .await
    }

    /// The references' main colours, from dark to light.
    pub async fn palette(&self) -> Result<Vec<Swatch>> {
        let look = store::draft::look(&mut *self.db.read().await?).await?;
        let studio = self.clone();
        blocking(move || Ok(studio.palette_of(&look.references))).await
    }

    /// It blocks. A reference that cannot be read is left out.
    pub(crate) fn palette_of(&self, references: &[Still]) -> Vec<Swatch> {
        let mut paths: Vec<_> =
            references.iter().map(|reference| (&reference.image, self.media_path(&reference.image))).collect();
        paths.retain(|(_, path)| path.is_file());
        let key = shotlock_export::key_of(&Vec::from_iter(paths.iter().map(|(media, _)| media)));
        let small = |path: &PathBuf| {
            Some(image::load_from_memory(&proxy::jpeg_of_still(path, PALETTE_BOUNDS).ok()?).ok()?.to_rgb8())
        };
        let measure = || {
            Ok(shotlock_media::main_colours(
                &Vec::from_iter(paths.iter().flat_map(|(_, path)| small(path))),
                PALETTE_COLOURS,
            ))
        };
        kept(&self.cache_folder("measures").join(format!("{}-palette.json", key.to_hex())), measure).unwrap_or_default()
    }

    /// Makes a still of a take's frame, counted at the project's rate.
    pub async fn use_frame(&self, take: TakeId, frame: u32, purpose: FrameUse) -> Result<()> {
        let (rate, take) = (self.project().await?.rate, self.take(take).await?);
        if let Some(frames) = take.info.frames_at(rate).filter(|&frames| frame >= frames) {
            return Err(Error::bad_input(format!(
                "Take {} has no frame {frame}. Its last is {}.",
                take.id,
                frames - 1
            )));
        }
        let (clip, scratch) = (self.clip(&take)?, self.scratch()?);
        let path = scratch.path().join("frame.png");
        let output = path.clone();
        blocking(move || {
            let decode = Decode { rate: Some(rate), ..Decode::within(&clip.info, clip.info.size) };
            still::save_png(&FrameReader::frame_at(&settings::ffmpeg()?, &clip, decode, frame)?.to_rgb(), &output)
        })
        .await?;
        let stills = StillsEdit { add: vec![path.clone()], ..StillsEdit::default() };
        match purpose {
            FrameUse::Reference => {
                self.edit_look(LookEdit { references: stills, ..LookEdit::default() }).await.map(drop)
            }
            FrameUse::Cast(name) => self.edit_sheet(SheetEdit { name, stills, ..SheetEdit::default() }).await.map(drop),
            FrameUse::Plate(shot) => {
                self.set_shots(&[shot], &[("plate".into(), path.to_string_lossy().into())]).await.map(drop)
            }
        }
    }

    async fn store_stills(&self, edit: &StillsEdit) -> Result<Vec<Still>> {
        check_count(edit.add.len())?;
        let paths = edit.add.clone();
        let (stills, staging) = self.stage(move |staging| staging.stills(&paths)).await?;
        staging.store().await?;
        Ok(stills)
    }
}

fn sheet_name(typed: &str) -> Result<String> {
    check_length("name", typed)?;
    non_empty(typed).ok_or_else(|| Error::bad_input("A cast sheet needs a name, as shots will write it."))
}

async fn require_sheet(db: &mut Connection, name: &str) -> Result<Sheet> {
    find_sheet(db, name).await?.ok_or_else(|| Error::not_found(format!("There is no cast sheet \"{name}\".")))
}

/// Shots name a sheet in any case, so two names that differ only in case are one sheet.
async fn find_sheet(db: &mut Connection, name: &str) -> Result<Option<Sheet>> {
    Ok(store::draft::cast(db).await?.into_iter().find(|sheet| sheet.name.to_lowercase() == name.trim().to_lowercase()))
}

fn edited(stills: &[Still], edit: &StillsEdit, added: Vec<Still>) -> Result<Vec<Still>> {
    let mut stills: Vec<_> =
        stills.iter().filter(|still| !edit.clear && !edit.remove.contains(&still.image)).cloned().collect();
    for still in added {
        if stills.iter().all(|has| has.image.hash() != still.image.hash()) {
            stills.push(still);
        }
    }
    check_count(stills.len())?;
    Ok(stills)
}

fn check_count(stills: usize) -> Result<()> {
    if stills > MAX_STILLS {
        return Err(Error::bad_input(format!(
            "That makes {stills} stills, and the limit is {MAX_STILLS}. Choose the best few."
        )));
    }
    Ok(())
}
