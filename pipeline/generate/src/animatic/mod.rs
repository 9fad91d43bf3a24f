//! A virtual camera moving over a still: a [`Scene`] is planned into a track of [`Pose`]s, which a [`Renderer`] draws.

mod grid;
mod plan;
mod pose;
mod render;
mod scene;
mod span;

use std::{panic, sync::mpsc, thread};

use shotlock_media::{Clip, Frame, Progress, VideoWriter};
use shotlock_model::{
    Result,
    preset::Encoder,
    recipe::{GeneratorCard, Recipe},
};

pub use self::{plan::plan, pose::Pose, render::Renderer, scene::Scene};
use crate::{DEFAULT_GENERATOR, Generator, Workbench};

/// Counted up whenever the same recipe would give other frames.
const MODEL: &str = "shotlock-animatic-1";
pub const X264_CRF: u8 = 18;
pub const X264_SPEED: &str = "veryfast";
/// One being drawn, one being encoded and one between them.
const FRAMES_IN_FLIGHT: usize = 3;

pub(crate) struct Animatic;

impl Generator for Animatic {
    fn card(&self) -> GeneratorCard {
        GeneratorCard {
            name: DEFAULT_GENERATOR.into(),
            kind: "animatic".into(),
            model: MODEL.into(),
            about: "Moves a camera over a still, with parallax where there is a depth map. It invents no imagery."
                .into(),
            licence: env!("CARGO_PKG_LICENSE").into(),
            needs_start: true,
            dollars_a_second: 0.0,
        }
    }

    fn generate(&self, recipe: &Recipe, bench: &Workbench) -> Result<Clip> {
        bench.progress.step(0, recipe.frames)?;
        let blank = Frame::black(recipe.size);
        // Started first, so that FFmpeg loads while the still does.
        let encoder = Encoder::H264 { crf: X264_CRF, speed: X264_SPEED.into() };
        let path = bench.scratch.join("take.mp4");
        let mut writer = VideoWriter::create(bench.ffmpeg, &encoder, blank.size(), recipe.rate, &path)?;
        let scene = Scene::load(recipe, bench.media)?;
        let track = plan(&scene, recipe);
        let renderer = Renderer::new(&scene, &track, blank.size())?;
        drop(scene);
        film(renderer, &track, blank, &mut writer, bench.progress)?;
        writer.finish()
    }
}

/// Draws each frame while another thread hands the ones before it to the encoder.
fn film(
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
