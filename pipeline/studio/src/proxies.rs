//! Cached copies of media for the window to show.

use std::{
    fs,
    path::{Path, PathBuf},
};

use shotlock_media::{Clip, mark_used, proxy};
use shotlock_model::{
    Error, Result,
    id::{MediaId, TakeId},
    media::{PACK_FRAMES, Size},
    take::Take,
    time::Rate,
};
use tokio::sync::Semaphore;

use crate::{Studio, blocking, settings, store};

/// Widths are rounded up to these, so that a resized window does not fill the cache.
const WIDTHS: [u32; 7] = [160, 320, 480, 640, 960, 1280, 1920];

/// Scrolling a board asks for hundreds of pictures at once, and each may start an FFmpeg.
static PICTURE_MAKERS: Semaphore = Semaphore::const_new(2);
/// Their own turns, so that Review never waits behind the Board.
static CLIP_MAKERS: Semaphore = Semaphore::const_new(2);

impl Studio {
    /// A JPEG of a still, or of a take's frame counted at the project's rate, at least `width` wide where it can be.
    pub async fn picture(&self, media: &MediaId, frame: u32, width: u32) -> Result<PathBuf> {
        let (rate, info) = {
            let db = &mut *self.db.read().await?;
            (store::draft::project(db).await?.rate, store::takes::info_of(db, media).await?.filter(|info| !info.still))
        };
        let frame = info.as_ref().and_then(|info| info.frames_at(rate)).map_or(0, |frames| frame.min(frames - 1));
        let (path, bounds) = (self.media_path(media), bounds(width));
        let name = format!("{}-{frame}-{}.jpg", rate_name(rate), bounds.width);
        self.proxy(&PICTURE_MAKERS, media, &name, move |output| match info {
            Some(info) => proxy::picture(&settings::ffmpeg()?, &Clip { path, info }, rate, frame, bounds, output),
            None => proxy::thumbnail(&path, bounds, output),
        })
        .await
    }

    /// The pack that holds a take's frame, counted at the project's rate.
    pub async fn frames(&self, take: TakeId, frame: u32, width: u32) -> Result<PathBuf> {
        let (rate, take) = self.rate_and_take(take).await?;
        let first = (frame - frame % PACK_FRAMES).min(take.info.frames_at(rate).map_or(0, |frames| frames - 1));
        let (clip, bounds) = (Clip { path: self.media_path(&take.media), info: take.info }, bounds(width));
        let name = format!("{}-{first}-{}.pack", rate_name(rate), bounds.width);
        let make = move |output: &Path| proxy::frames(&settings::ffmpeg()?, &clip, rate, first, bounds, output);
        self.proxy(&CLIP_MAKERS, &take.media, &name, make).await
    }

    /// A take's sound as a WAV.
    pub async fn sound(&self, take: TakeId) -> Result<PathBuf> {
        let (_, take) = self.rate_and_take(take).await?;
        let clip = self.clip(&take)?;
        self.proxy(&CLIP_MAKERS, &take.media, "sound.wav", move |output| {
            proxy::sound(&settings::ffmpeg()?, &clip, output)
        })
        .await
    }

    async fn rate_and_take(&self, take: TakeId) -> Result<(Rate, Take)> {
        let db = &mut *self.db.read().await?;
        Ok((store::draft::project(db).await?.rate, store::takes::take(db, take).await?))
    }

    async fn proxy(
        &self,
        makers: &'static Semaphore,
        media: &MediaId,
        name: &str,
        make: impl FnOnce(&Path) -> Result<()> + Send + 'static,
    ) -> Result<PathBuf> {
        if !is_plain_file(&self.media_path(media)) {
            return Err(Error::not_found("The file is missing from the project's media folder."));
        }
        made(makers, self.cache_folder("proxies").join(format!("{}-{name}", media.hash())), make).await
    }
}

/// A link in someone else's project must not show a file from outside it.
pub(crate) fn is_plain_file(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|file| file.is_file())
}

/// `path`, once it is there.
pub(crate) async fn made(
    makers: &'static Semaphore,
    path: PathBuf,
    make: impl FnOnce(&Path) -> Result<()> + Send + 'static,
) -> Result<PathBuf> {
    if mark_used(&path) {
        return Ok(path);
    }
    let turn = makers.acquire().await;
    blocking(move || {
        // The work goes on where its request is dropped, so the turn goes with it.
        let _turn = turn;
        if is_plain_file(&path) { Ok(path) } else { make(&path).map(|()| path) }
    })
    .await
}

/// A square, so that an upright picture is no taller than a wide one is wide.
pub(crate) fn bounds(width: u32) -> Size {
    let side = WIDTHS.into_iter().find(|&side| side >= width).unwrap_or(WIDTHS[WIDTHS.len() - 1]);
    Size::new(side, side)
}

fn rate_name(rate: Rate) -> String {
    format!("{}_{}", rate.num(), rate.den())
}
