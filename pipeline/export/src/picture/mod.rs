//! A cut's picture: stills, previews and frames to measure, all from the compositor that exports it.

mod annotate;
mod colour;
mod compositor;
mod cube;
mod follow;
mod framer;
mod layer;
mod legibility;
mod survey;
mod track;

use std::{ops::Range, path::Path};

use image::RgbImage;
use shotlock_media::{Frame, Subsampling, proxy};
use shotlock_model::{Result, media::Size};
use shotlock_timeline::cut::Scene;

use self::layer::Layer;
pub use self::{colour::Colourist, cube::Cube, follow::looks_through, framer::Framer};
pub(crate) use self::{colour::cube_of, compositor::Compositor, layer::card};
use crate::Render;

/// Text is laid out in proportion, so it can be judged small.
const JUDGED_BOUNDS: Size = Size::new(854, 854);

impl Render<'_> {
    /// One frame of the film, no larger than `bounds`.
    pub fn still(&self, frame: u32, bounds: Size) -> Result<RgbImage> {
        let scene = self.moment(frame, bounds);
        Ok(Compositor::new(self, &scene, Subsampling::Yuv420)?.paint(scene.frames.start)?.to_frame().to_rgb())
    }

    /// Some frames of one item, as a pack for the window.
    pub fn preview(&self, index: usize, frames: Range<u32>, bounds: Size, output: &Path) -> Result<()> {
        let last = self.cut.items[index].frames - 1;
        let frames = frames.start.min(last).into()..frames.end.clamp(1, last + 1).into();
        let scene = Scene { size: self.cut.size.shrunk_to(bounds), frames, ..self.cut.scene(index) };
        proxy::painted(self.ffmpeg, scene.size, output, |take| self.paint(&scene, take))
    }

    /// Hands over each frame of a scene, which is not encoded.
    pub fn paint(&self, scene: &Scene, mut take: impl FnMut(&Frame) -> Result<()>) -> Result<()> {
        let mut scene = scene.clone();
        // A title that cannot be drawn is reported separately, and must not hide the picture.
        scene.overlays.retain(|overlay| self.check_text(overlay).is_ok());
        let mut compositor = Compositor::new(self, &scene, Subsampling::Yuv420)?;
        scene.frames.clone().try_for_each(|at| take(&compositor.paint(at)?.to_frame()))
    }

    /// Where points of the film's picture lie in the take, and the take's frame that is shown.
    pub fn in_take(&self, frame: u32, points: [[f32; 2]; 2]) -> Result<([[f32; 2]; 2], u32)> {
        let (scene, item) = (
            Scene { overlays: Vec::new(), ..self.moment(frame, JUDGED_BOUNDS) },
            &self.cut.items[self.cut.index_at(frame)],
        );
        let mut compositor = Compositor::new(self, &scene, Subsampling::Yuv420)?;
        compositor.paint(scene.frames.start)?;
        let placement = compositor
            .annotator
            .map_or(compositor.layer.placement(scene.frames.start), |annotator| annotator.placement);
        let points = match &compositor.layer {
            Layer::Take(take) => points.map(|point| take.framer.in_take(placement, point)),
            Layer::Plain(_) => points,
        };
        Ok((points, item.take_frame(frame - item.start, self.cut.rate).unwrap_or(0)))
    }

    /// Where a title or a clip stands at a frame of the film: its left, top, width and height, in fractions of the
    /// picture. For a clip it is the whole take, of which some may be cropped away.
    pub fn bounds(&self, id: &str, frame: u32) -> Result<Option<[f64; 4]>> {
        let is_it = |overlay: &shotlock_timeline::cut::TextLayer| {
            overlay.id == id
                && overlay.title.as_ref().is_some_and(|it| it.kind != shotlock_timeline::cut::TitleKind::Tag)
        };
        if let Some(overlay) = self.cut.overlays(frame..frame + 1).into_iter().find(is_it) {
            let [top, bottom, left, right] =
                self.drawn(&overlay, self.cut.size.shrunk_to(JUDGED_BOUNDS))?.margins.map(f64::from);
            return Ok(Some([left, top, 1.0 - left - right, 1.0 - top - bottom]));
        }
        let Some(clip) = self.cut.clip(id).filter(|clip| (clip.start..clip.end()).contains(&frame)) else {
            return Ok(None);
        };
        Ok(self.framer(clip)?.map(|framer| framer.placement((frame - clip.start).into())))
    }

    fn moment(&self, frame: u32, bounds: Size) -> Scene {
        let index = self.cut.index_at(frame);
        let at = i64::from(frame - self.cut.items[index].start);
        Scene { size: self.cut.size.shrunk_to(bounds), frames: at..at + 1, ..self.cut.scene(index) }
    }
}
