//! Editing the look, and the stills of it and of the cast.

use std::path::PathBuf;

use shotlock_export::kept;
use shotlock_media::{Decode, FrameReader, proxy};
use shotlock_model::{
    Error, Result,
    history::Change,
    id::TakeId,
    look::{FrameUse, Look, LookEdit, SheetEdit, StillsEdit, Swatch},
    media::{Size, Still},
    shot::check_length,
    words::{self},
};

use crate::{
    Studio, blocking, settings,
    store::{self},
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
        let (output, studio, takes) = (path.clone(), self.clone(), self.takes(None).await?);
        blocking(move || {
            let decode = Decode { rate: Some(rate), ..Decode::within(&clip.info, clip.info.size) };
            let picture = FrameReader::frame_at(&settings::ffmpeg()?, &clip, decode, frame)?.to_rgb();
            crate::generators::Credits::new(&studio, &takes).save_frame(take.id, &picture, &output)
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

    pub(super) async fn store_stills(&self, edit: &StillsEdit) -> Result<Vec<Still>> {
        check_count(edit.add.len())?;
        let paths = edit.add.clone();
        let (stills, staging) = self.stage(move |staging| staging.stills(&paths)).await?;
        staging.store().await?;
        Ok(stills)
    }
}

pub(super) fn edited(stills: &[Still], edit: &StillsEdit, added: Vec<Still>) -> Result<Vec<Still>> {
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
