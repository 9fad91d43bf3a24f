//! Driving the camera over a shot's plate.

use std::{
    fs,
    path::Path,
    sync::{Mutex, PoisonError},
};

use shotlock_api::RecordDrive;
use shotlock_generate::animatic::Viewfinder;
use shotlock_macros::handler;
use shotlock_media::still;
use shotlock_model::{
    Error, Result,
    drive::{CameraPose, MAX_TRACK_BYTES, Track},
    error::AtPath,
    id::MediaId,
    media::{Size, Still},
    patch::Patch,
    shot::Shot,
    shot_edit::ShotEdit,
    time::Rate,
};

use crate::{Context, blocking, previews::Previews, shots::commit_shots, staging::Staging, toml_file::read_text};

const JPEG_QUALITY: u8 = 85;

/// The plate that was looked at last, ready to be drawn again.
#[derive(Default)]
pub(crate) struct ViewfinderCache(Mutex<Option<(Still, Size, Viewfinder)>>);

pub(super) fn keep_track(staging: &mut Staging, track: &Track) -> Result<MediaId> {
    let json = serde_json::to_vec(track).unwrap_or_default();
    let path = staging.scratch().path().join(format!("{}.json", blake3::hash(&json)));
    fs::write(&path, json).at(&path).and_then(|()| staging.keep(&path))
}

/// Stages a camera track from a person's file.
pub(crate) fn stage_track(staging: &mut Staging, path: &Path) -> Result<MediaId> {
    let track = Track::read(&read_text(path, MAX_TRACK_BYTES)?.text).map_err(|error| error.about(path.display()))?;
    keep_track(staging, &track)
}

impl Previews {
    /// A JPEG of one of [`Shot::plates`] from a pose, which fits a square of `width`.
    pub async fn viewfinder(&self, shot: &str, plate: usize, pose: CameraPose, width: u32) -> Result<Vec<u8>> {
        let (project, shot) = {
            let snapshot = self.store.snapshot().await?;
            (snapshot.project.clone(), snapshot.shot(shot)?.clone())
        };
        let missing = || Error::not_found(format!("Shot {} has no plate to drive over. Choose one first.", shot.id));
        let plate = shot.plates().nth(plate).ok_or_else(missing)?.1.clone();
        let size = project.size.fitted_in(crate::previews::bounds(width));
        let (cache, media) = (self.viewfinder.clone(), self.store.media_folder());
        blocking(move || {
            let mut kept = cache.0.lock().unwrap_or_else(PoisonError::into_inner);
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

/// The shot with a track as its move and its length.
pub(super) fn driven(shot: &Shot, track: MediaId, seconds: f64, rate: Rate) -> Result<Shot> {
    let mut driven = Shot { drive: Some(track), ..shot.clone() };
    ShotEdit { seconds: Patch::Set(seconds), ..ShotEdit::default() }.apply_to(&mut driven, rate).map(|()| driven)
}

#[handler]
async fn record_drive(cx: &Context, RecordDrive { shot, recording }: RecordDrive) -> Result<Shot> {
    let project = cx.snapshot().await?.project.clone();
    let track = recording.track(project.rate, project.size.aspect())?;
    let seconds = track.seconds();
    let (media, staging) = cx.store.stage(move |staging| keep_track(staging, &track)).await?;
    let db = cx.edit().await?;
    let before = db.snapshot.shot(&shot)?.clone();
    let after = driven(&before, media, seconds, project.rate)?;
    staging.store().await?;
    let summary = format!("Drove the camera of shot {}", after.id);
    commit_shots(db, summary, &[before], std::slice::from_ref(&after)).await.map(|_| after)
}
