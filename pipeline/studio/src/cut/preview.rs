//! What the window shows of a cut. It is painted and mixed as an export is, only smaller.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use shotlock_api::{CutUpdate, FollowCut, GetBounds, GetCut};
use shotlock_export::{Loudness, sound_key};
use shotlock_macros::handler;
use shotlock_media::SoundFormat;
use shotlock_model::{Error, Result};
use shotlock_support::{Progress, program};
use shotlock_timeline::cut::{CutView, PREVIEW_FRAMES};

use super::{CutContext, names};
use crate::{
    Context, blocking,
    previews::{Previews, bounds, made},
};

/// The page may still ask for the frames of a view that a newer one has replaced, and a story that is played has one for each choice.
const VIEWS_KEPT: usize = 12;

struct Viewed {
    id: u64,
    context: CutContext,
    view: CutView,
}

/// The latest views, newest first.
#[derive(Default)]
pub(crate) struct Shown(Mutex<VecDeque<Arc<Viewed>>>);

impl Shown {
    fn views(&self) -> MutexGuard<'_, VecDeque<Arc<Viewed>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find<T>(&self, has: impl Fn(&CutView) -> Option<T>) -> Result<(Arc<Viewed>, T)> {
        let found = self.views().iter().find_map(|viewed| Some((viewed.clone(), has(&viewed.view)?)));
        found.ok_or_else(|| Error::not_found("The cut has changed since."))
    }
}

fn short(key: blake3::Hash) -> u64 {
    key.as_bytes().first_chunk().map_or(0, |start| u64::from_le_bytes(*start))
}

impl Previews {
    pub(crate) async fn view(&self, cut_context: CutContext) -> Result<CutView> {
        Ok(self.numbered_view(cut_context).await?.0)
    }

    async fn numbered_view(&self, mut cut_context: CutContext) -> Result<(CutView, u64)> {
        let shown = self.shown_cuts.clone();
        blocking(move || {
            let cut = cut_context.inspected()?;
            let view = CutView {
                names: names(&cut_context.snapshot.cuts),
                edit: cut_context.edit.clone(),
                keys: shotlock_snapshot::scene_keys(&cut),
                sound_key: cut.has_sound().then(|| short(sound_key(&cut, Loudness::of(&cut_context.preset)))),
                beats: cut_context.beats(&cut),
                departure: cut_context.edit.departure(&cut_context.draft.shots),
                lines: cut
                    .items
                    .iter()
                    .filter_map(|item| Some((item.id.clone(), cut_context.line_of(item)?)))
                    .collect(),
                own_slides: cut_context
                    .explainer
                    .iter()
                    .flat_map(|it| &it.slides)
                    .map(|slide| slide.shot.clone())
                    .collect(),
                lacks_voices: !cut_context.lacking_voices().is_empty(),
                cut,
            };
            // A view is kept only to be painted, which needs no take.
            cut_context.takes = Arc::default();
            let mut views = shown.views();
            let id = views.front().map_or(0, |newest| newest.id) + 1;
            views.push_front(Viewed { id, context: cut_context, view: view.clone() }.into());
            views.truncate(VIEWS_KEPT);
            Ok((view, id))
        })
        .await
    }

    /// The pack that holds a frame of the item with this key, in a cut that was viewed lately.
    pub async fn cut_frames(&self, key: u64, frame: u32, width: u32) -> Result<PathBuf> {
        let (viewed, index) = self.shown_cuts.find(|view| view.keys.iter().position(|&own| own == key))?;
        let (folder, first, bounds) =
            (viewed.context.cache().join("previews"), frame - frame % PREVIEW_FRAMES, bounds(width));
        let path = folder.join(format!("{key}-{first}-{}.pack", bounds.width));
        let paint = move |path: &Path| {
            let (Viewed { context: cut_context, view, .. }, frames) =
                (&*viewed, first..first.saturating_add(PREVIEW_FRAMES));
            let paint =
                || cut_context.rendering(&view.cut, false, |render| render.preview(index, frames, bounds, path));
            // What is painted ahead must not take the processor from the frames that are being shown.
            let painters = rayon::ThreadPoolBuilder::new().start_handler(|_| program::give_way_to_the_window()).build();
            painters
                .map_err(|cause| Error::failed(format!("The preview could not be painted: {cause}.")))?
                .install(paint)
        };
        made(&self.compositors, path, paint).await
    }

    /// The whole mix, as a WAV.
    pub async fn cut_sound(&self, key: u64) -> Result<PathBuf> {
        let ((viewed, ()), turn) = (
            self.shown_cuts.find(|view| (view.sound_key == Some(key)).then_some(()))?,
            self.mixers.clone().acquire_owned().await,
        );
        blocking(move || {
            let (Viewed { context: cut_context, view, .. }, _turn) = (&*viewed, turn);
            cut_context.rendering(&view.cut, false, |render| {
                render.mixed(SoundFormat::Wav(16), Loudness::of(&cut_context.preset), &Progress::default())
            })
        })
        .await
    }
}

#[handler]
async fn get_cut(cx: &Context, GetCut { cut, preset }: GetCut) -> Result<CutView> {
    cx.previews.view(CutContext::of(&cx.store, cx.snapshot().await?, cut.as_deref(), preset.as_deref()).await?).await
}

#[handler]
async fn follow_cut(cx: &Context, FollowCut { cut, preset, since }: FollowCut) -> Result<CutUpdate> {
    let earlier = cx.previews.shown_cuts.views().iter().find(|viewed| Some(viewed.id) == since).cloned();
    let cut_context = CutContext::of(&cx.store, cx.snapshot().await?, cut.as_deref(), preset.as_deref()).await?;
    let (view, id) = cx.previews.numbered_view(cut_context).await?;
    Ok(CutUpdate::between(earlier.as_ref().map(|viewed| &viewed.view), id, view))
}

#[handler]
async fn get_bounds(cx: &Context, GetBounds { cut, preset, id, frame }: GetBounds) -> Result<Option<[f64; 4]>> {
    let cut_context = CutContext::of(&cx.store, cx.snapshot().await?, Some(&cut), Some(&preset)).await?;
    blocking(move || cut_context.rendering(&cut_context.laid_out()?, false, |render| render.bounds(&id, frame))).await
}
