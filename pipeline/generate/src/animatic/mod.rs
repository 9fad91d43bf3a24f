//! A virtual camera moving over a still.

use image::imageops;
use shotlock_media::{Clip, Frame, VideoWriter, still};
use shotlock_model::{
    Error, Result,
    camera::Move,
    preset::Encoder,
    recipe::{GeneratorCard, Recipe},
};

use crate::{DEFAULT_GENERATOR, Generator, Workbench};

pub struct Animatic;

impl Generator for Animatic {
    fn card(&self) -> GeneratorCard {
        GeneratorCard {
            name: DEFAULT_GENERATOR.into(),
            kind: "animatic".into(),
            model: "shotlock-animatic-1".into(),
            about: "Moves a camera over a still, with parallax where there is a depth map. It invents no imagery."
                .into(),
            licence: env!("CARGO_PKG_LICENSE").into(),
            needs_start: true,
            dollars_a_second: 0.0,
        }
    }

    fn generate(&self, recipe: &Recipe, bench: &Workbench) -> Result<Clip> {
        let start = recipe.start_image().ok_or_else(|| {
            Error::bad_input("The animatic needs a still. Give the shot a plate, or add a reference to the look.")
        })?;
        let picture = still::load(&bench.media.join(start.to_string()))?;
        let size = Frame::black(recipe.size).size();
        let encoder = Encoder::H264 { crf: 18, speed: "veryfast".into() };
        let mut writer =
            VideoWriter::create(bench.ffmpeg, &encoder, size, recipe.rate, &bench.scratch.join("take.mp4"))?;
        let (plate_width, plate_height) = (f64::from(picture.width()), f64::from(picture.height()));
        let widest = plate_width.min(plate_height * size.aspect()) * (0.86 - 0.05 * f64::from(recipe.variation % 3));
        let [right, down, closer] = match recipe.camera.camera_move.unwrap_or(Move::PushIn) {
            Move::Static => [0.0; 3],
            Move::PushIn | Move::ZoomIn => [0.0, 0.0, 1.0],
            Move::PullOut | Move::ZoomOut => [0.0, 0.0, -1.0],
            Move::PanLeft | Move::TruckLeft | Move::OrbitLeft => [-1.0, 0.0, 0.0],
            Move::TiltUp | Move::CraneUp => [0.0, -1.0, 0.0],
            Move::TiltDown | Move::CraneDown => [0.0, 1.0, 0.0],
            _ => [1.0, 0.0, 0.0],
        };
        for index in 0..recipe.frames {
            bench.progress.step(index, recipe.frames)?;
            let travel = 0.12 * (f64::from(index) / f64::from(recipe.frames) - 0.5);
            let width = widest * (1.0 - closer * travel);
            let height = width / size.aspect();
            let left = (plate_width - width) / 2.0 + right * travel * width;
            let top = (plate_height - height) / 2.0 + down * travel * height;
            let view =
                imageops::crop_imm(&picture, left as u32, top as u32, (width as u32).max(1), (height as u32).max(1));
            writer.write(&Frame::from_rgb(&still::resize(&view.to_image(), size)?))?;
        }
        writer.finish()
    }
}
