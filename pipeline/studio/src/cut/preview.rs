//! What the window shows of a cut. It is painted and mixed as an export is, only smaller.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use shotlock_export::{Loudness, key_of, sound_key};
use shotlock_media::{Progress, SoundFormat};
use shotlock_model::{
    Error, Result,
    cut::{CutView, PREVIEW_FRAMES},
};
use tokio::sync::Semaphore;

use super::{Bench, names};
use crate::{
    Studio, blocking, presets,
    proxies::{bounds, made},
};

/// The page may still ask for the frames of a view that a newer one has replaced, and a story that is played has one for each choice.
const VIEWS_KEPT: usize = 12;

static PAINTERS: Semaphore = Semaphore::const_new(2);
static MIXER: Semaphore = Semaphore::const_new(1);

type Viewed = Arc<(Bench, CutView)>;

/// The latest views, newest first.
#[derive(Default)]
pub(crate) struct Shown(Mutex<VecDeque<Viewed>>);

impl Shown {
    fn views(&self) -> MutexGuard<'_, VecDeque<Viewed>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find<T>(&self, has: impl Fn(&CutView) -> Option<T>) -> Result<(Viewed, T)> {
        let found = self.views().iter().find_map(|viewed| Some((viewed.clone(), has(&viewed.1)?)));
        found.ok_or_else(|| Error::not_found("The cut has changed since."))
    }
}

fn short(key: blake3::Hash) -> u64 {
    key.as_bytes().first_chunk().map_or(0, |start| u64::from_le_bytes(*start))
}

impl Studio {
    /// A cut as it would be exported with a preset, but at the project's rate.
    pub async fn cut(&self, name: Option<&str>, preset: Option<&str>) -> Result<CutView> {
        self.view(self.bench(name, presets::platform(preset)?).await?).await
    }

    pub(crate) async fn view(&self, mut bench: Bench) -> Result<CutView> {
        let shown = self.shown_cuts.clone();
        blocking(move || {
            let cut = bench.inspected()?;
            let view = CutView {
                names: names(&bench.stored),
                edit: bench.edit.clone(),
                keys: (0..cut.items.len()).map(|index| short(key_of(&cut.scene(index)))).collect(),
                sound_key: cut.has_sound().then(|| short(sound_key(&cut, Loudness::of(&bench.preset)))),
                beats: bench.beats(&cut),
                lacks_voices: !bench.lacking_voices().is_empty(),
                cut,
            };
            // Without this, the studio would hold itself and never be dropped.
            (bench.studio.shown_cuts, bench.takes) = Default::default();
            let mut views = shown.views();
            views.push_front((bench, view.clone()).into());
            views.truncate(VIEWS_KEPT);
            Ok(view)
        })
        .await
    }

    /// The pack that holds a frame of the item with this key, in a cut that was viewed lately.
    pub async fn cut_frames(&self, key: u64, frame: u32, width: u32) -> Result<PathBuf> {
        let (viewed, index) = self.shown_cuts.find(|view| view.keys.iter().position(|&own| own == key))?;
        let (folder, first, bounds) =
            (viewed.0.cache().join("previews"), frame - frame % PREVIEW_FRAMES, bounds(width));
        let path = folder.join(format!("{key}-{first}-{}.pack", bounds.width));
        let paint = move |path: &Path| {
            let ((bench, view), frames) = (&*viewed, first..first.saturating_add(PREVIEW_FRAMES));
            bench.rendering(&view.cut, false, |render| render.preview(index, frames, bounds, path))
        };
        made(&PAINTERS, path, paint).await
    }

    /// The whole mix, as a WAV.
    pub async fn cut_sound(&self, key: u64) -> Result<PathBuf> {
        let ((viewed, ()), turn) =
            (self.shown_cuts.find(|view| (view.sound_key == Some(key)).then_some(()))?, MIXER.acquire().await);
        blocking(move || {
            let ((bench, view), _turn) = (&*viewed, turn);
            bench.rendering(&view.cut, false, |render| {
                render.mixed(SoundFormat::Wav(16), Loudness::of(&bench.preset), &Progress::default())
            })
        })
        .await
    }
}
