//! A virtual camera moving over a still: a [`Scene`] is planned into a track of [`Pose`]s, which a [`Renderer`] draws.

mod driven;
mod geometry;
mod grid;
mod plan;
mod pose;
mod render;
mod scene;
mod span;

use std::{panic, path::Path, sync::mpsc, thread};

use shotlock_media::{Clip, Ffmpeg, Frame, VideoWriter};
use shotlock_model::{
    Result,
    generator::{Licence, ModelPreset},
    preset::Encoder,
    recipe::Recipe,
};
use shotlock_support::Progress;

use crate::{Generator, JobContext, JobError, Rig};

pub(crate) use self::scene::Subject;
pub use self::{
    driven::{Viewfinder, raw_track_of, track_of},
    geometry::Geometry,
    plan::plan,
    pose::Pose,
    render::Renderer,
    scene::{Scene, subject_of},
};

/// Counted up whenever the same recipe would give other frames.
const MODEL: &str = "shotlock-animatic-1";
pub const X264_CRF: u8 = 18;
pub const X264_SPEED: &str = "veryfast";
/// One frame is being drawn, one is being encoded, and one waits between them.
const FRAMES_IN_FLIGHT: usize = 3;

pub(crate) struct Animatic;

impl Generator for Animatic {
    fn preset(&self, _: &Rig) -> Result<ModelPreset> {
        Ok(ModelPreset {
            title: "Animatic".into(),
            model: MODEL.into(),
            about: "Moves a camera over a still, with parallax where there is a depth map. It invents no imagery."
                .into(),
            licence: Licence { name: env!("CARGO_PKG_LICENSE").into(), url: None, commercial: Some(true) },
            needs_start: true,
            input: serde_json::json!({ "start": "{start}" }),
            ..ModelPreset::default()
        })
    }

    fn generate(&self, recipe: &Recipe, context: &JobContext) -> Result<Clip, JobError> {
        Ok(make(recipe, context.ffmpeg, context.media, context.scratch, context.progress)?)
    }
}

/// Writes the take into `scratch`, from the stills in `media`.
pub fn make(recipe: &Recipe, ffmpeg: &Ffmpeg, media: &Path, scratch: &Path, progress: &Progress) -> Result<Clip> {
    film(recipe, ffmpeg, scratch, progress, || Scene::load(recipe, ffmpeg, media))
}

pub(crate) fn film(
    recipe: &Recipe,
    ffmpeg: &Ffmpeg,
    scratch: &Path,
    progress: &Progress,
    scene: impl FnOnce() -> Result<Scene>,
) -> Result<Clip> {
    progress.step(0, recipe.frames)?;
    let blank = Frame::black(recipe.size);
    // The encoder is started first, so that FFmpeg loads while the still does.
    let encoder = Encoder::h264(X264_CRF, X264_SPEED);
    let mut writer = VideoWriter::create(ffmpeg, &encoder, blank.size(), recipe.rate, &scratch.join("take.mp4"))?;
    let scene = scene()?;
    let track = plan(&scene, recipe);
    let renderer = Renderer::of_take(&scene, &track, blank.size())?;
    drop(scene);
    draw(renderer, &track, blank, &mut writer, progress)?;
    writer.finish()
}

/// Draws each frame while another thread hands the ones before it to the encoder.
fn draw(
    mut renderer: Renderer,
    track: &[Pose],
    blank: Frame,
    writer: &mut VideoWriter,
    progress: &Progress,
) -> Result<()> {
    let (to_encode, drawn) = mpsc::channel::<(Frame, usize)>();
    let (to_reuse, encoded) = mpsc::channel();
    let total = track.len() as u32;
    thread::scope(|scope| {
        let encoding = scope.spawn(move || {
            for (frame, repeats) in drawn {
                for _ in 0..repeats {
                    writer.write(&frame)?;
                    progress.step(writer.frames(), total)?;
                }
                let _ = to_reuse.send(frame);
            }
            Ok(())
        });
        // When the encoding thread fails it hangs up, which ends this loop.
        let frames = std::iter::repeat_n(blank, FRAMES_IN_FLIGHT).chain(encoded);
        for (held, mut frame) in track.chunk_by(Pose::eq).zip(frames) {
            renderer.draw(&held[0], &mut frame);
            if to_encode.send((frame, held.len())).is_err() {
                break;
            }
        }
        drop(to_encode);
        encoding.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}
