//! Each item's picture, encoded under a name that comes from its content.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    thread,
};

use shotlock_media::{Excerpt, Segment, Subsampling, VideoWriter};
use shotlock_model::{Result, preset::Encoder};
use shotlock_support::{PartialFile, Progress, key_of, mark_used};
use shotlock_timeline::cut::Scene;

use crate::{Render, picture::Compositor};

/// Grows when the same scene would render differently, so that older segments are not used.
pub const RENDER_VERSION: u32 = 4;
/// rav1e's tiles keep about the first number of cores busy, and FFmpeg's encoders about the second.
const CORES_A_LANE: [usize; 2] = [2, 8];

impl Render<'_> {
    pub(crate) fn segment(&self, scene: &Scene, encoder: &Encoder) -> Segment {
        let key = key_of(&(RENDER_VERSION, scene, encoder, self.ffmpeg.version(), self.draft));
        let extension = match encoder {
            Encoder::H264 { .. } | Encoder::Gif => "mp4",
            Encoder::Prores => "mov",
            Encoder::Av1 { .. } => "ivf",
        };
        Segment { file_name: format!("{}.{extension}", key.to_hex()), frames: scene.length }
    }

    /// Renders the segments that are not cached yet, and returns how many it rendered. At least two are under way at
    /// once, so that the start and the end of one leave no core idle.
    pub(crate) fn render_segments(
        &self,
        scenes: &[Scene],
        paths: &[PathBuf],
        encoder: &Encoder,
        progress: &Progress,
    ) -> Result<usize> {
        let mut seen = HashSet::new();
        let mut missing: Vec<_> =
            (0..scenes.len()).filter(|&index| !mark_used(&paths[index]) && seen.insert(&paths[index])).collect();
        missing.sort_by_key(|&index| scenes[index].length);
        let (count, total) = (missing.len(), missing.iter().map(|&index| scenes[index].length).sum());
        let (missing, done) = (Mutex::new(missing), AtomicU32::new(0));
        let waiting = || missing.lock().unwrap_or_else(PoisonError::into_inner);
        let lane = || {
            while let Some(index) = { waiting().pop() } {
                let on_frames = |frames| progress.step(done.fetch_add(frames, Relaxed), total);
                let rendered = self.render_scene(&scenes[index], encoder, &paths[index], &on_frames);
                rendered
                    .inspect_err(|_| waiting().clear())
                    .map_err(|error| error.about(self.cut.items[self.items().start + index].naming()))?;
            }
            Ok(())
        };
        let cores_a_lane = CORES_A_LANE[usize::from(!matches!(encoder, Encoder::Av1 { .. }))];
        thread::scope(|scope| {
            let lanes: Vec<_> =
                (0..(rayon::current_num_threads() / cores_a_lane).max(2)).map(|_| scope.spawn(lane)).collect();
            lanes.into_iter().try_for_each(|lane| lane.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
        .map(|()| count)
    }

    /// `on_frames` is told how many more frames are done, and can stop the render by returning an error.
    pub(crate) fn render_scene(
        &self,
        scene: &Scene,
        encoder: &Encoder,
        path: &Path,
        on_frames: &dyn Fn(u32) -> Result<()>,
    ) -> Result<()> {
        let file = PartialFile::beside(path)?;
        if let Some(take) = scene.plain_take().filter(|_| !self.draft) {
            let (clip, first) = (self.clip_of(take), take.frame_at(scene.frames.start, scene.rate));
            let excerpt = Excerpt {
                clip: &clip,
                size: scene.size,
                rate: scene.rate,
                frames: first..take.frame_at(scene.frames.end - 1, scene.rate) + 1,
            };
            if excerpt.encode(self.ffmpeg, encoder, file.path(), on_frames)? {
                return file.finish();
            }
        }
        let (mut compositor, mut writer) = (
            Compositor::new(self, scene, Subsampling::of(encoder))?,
            VideoWriter::create(self.ffmpeg, encoder, scene.size, scene.rate, file.path())?,
        );
        for at in scene.frames.clone() {
            on_frames(1)?;
            writer.write_deep(compositor.paint(at)?)?;
        }
        writer.finish().and_then(|_| file.finish())
    }
}
