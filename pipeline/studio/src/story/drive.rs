//! Driving the camera over a shot's plate.

use std::{
    fs,
    path::Path,
    sync::{Mutex, PoisonError},
};

use shotlock_generate::animatic::Viewfinder;
use shotlock_media::still;
use shotlock_model::{
    Error, Result,
    drive::{CameraPose, MAX_TRACK_BYTES, Recording, Track},
    error::AtPath,
    id::MediaId,
    media::{Size, Still},
    shot::{Part, Shot},
};

use crate::{Studio, blocking, staging::Staging, store, toml_file::read_text};

const JPEG_QUALITY: u8 = 85;

/// The plate that was looked at last, ready to be drawn again.
#[derive(Default)]
pub(crate) struct Sighted(Mutex<Option<(Still, Size, Viewfinder)>>);

fn keep(staging: &mut Staging, track: &Track) -> Result<MediaId> {
    let json = serde_json::to_vec(track).unwrap_or_default();
    let path = staging.scratch().path().join(format!("{}.json", blake3::hash(&json)));
    fs::write(&path, json).at(&path).and_then(|()| staging.keep(&path))
}

/// A track in a person's file.
pub(crate) fn stage_track(staging: &mut Staging, path: &Path) -> Result<MediaId> {
    let track = Track::read(&read_text(path, MAX_TRACK_BYTES)?.text).map_err(|error| error.about(path.display()))?;
    keep(staging, &track)
}

impl Studio {
    /// Makes it the shot's move, and gives the shot its length.
    pub async fn record_drive(&self, shot: &str, recording: Recording) -> Result<Shot> {
        let project = self.project().await?;
        let track = recording.track(project.rate, project.size.aspect())?;
        let frames = track.frames.len();
        let (media, staging) = self.stage(move |staging| keep(staging, &track)).await?;
        let mut db = self.db.write().await?;
        let before = store::draft::shot(&mut db, shot).await?;
        let mut after = Shot { drive: Some(media), ..before.clone() };
        after.set(Part::Seconds.name(), &format!("{frames}f"), project.rate)?;
        staging.store().await?;
        let summary = format!("Drove the camera of shot {}", after.id);
        self.commit_shots(db, summary, &[before], std::slice::from_ref(&after)).await.map(|()| after)
    }

    /// A JPEG of one of [`Shot::plates`] from a pose, which fits a square of `width`.
    pub async fn viewfinder(&self, shot: &str, plate: usize, pose: CameraPose, width: u32) -> Result<Vec<u8>> {
        let (project, shot) = {
            let db = &mut *self.db.read().await?;
            (store::draft::project(db).await?, store::draft::shot(db, shot).await?)
        };
        let missing = || Error::not_found(format!("Shot {} has no plate to drive over. Choose one first.", shot.id));
        let plate = shot.plates().nth(plate).ok_or_else(missing)?.1.clone();
        let size = project.size.fitted_in(crate::proxies::bounds(width));
        let (sighted, media) = (self.sighted.clone(), self.media_folder());
        blocking(move || {
            let mut kept = sighted.0.lock().unwrap_or_else(PoisonError::into_inner);
            let mut finder = match kept.take().filter(|(of, at, _)| (of, *at) == (&plate, size)) {
                Some((.., finder)) => finder,
                None => Viewfinder::open(&plate, &media, size)?,
            };
            let picture = finder.view(pose);
            *kept = Some((plate, size, finder));
            drop(kept);
            still::jpeg(&picture, JPEG_QUALITY)
        })
        .await
    }
}
