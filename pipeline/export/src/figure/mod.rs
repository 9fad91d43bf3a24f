//! Draws and animates data shots, on a slide of 192 by 108 units. No text is under 3 units, which a phone can show.

mod charts;
mod tiles;
mod words;

use std::path::Path;

use shotlock_media::{Frame, VideoWriter};
use shotlock_model::{Result, preset::Encoder};
use shotlock_support::Progress;
use shotlock_timeline::explain::{Body, Figure, is_placeholder};

use crate::{
    Render,
    picture::card,
    text::{
        canvas::{Canvas, Pen},
        type_set::Face,
    },
};

const SLIDE: [f32; 2] = [192.0, 108.0];
const LEFT: f32 = 12.0;
const RIGHT: f32 = 180.0;
/// The body ends above the note, and the note above two lines of caption.
const TOP: f32 = 24.0;
const FOOT: f32 = 80.0;
const WHITE: [u8; 3] = [246, 246, 244];
const MUTED: [u8; 3] = [178, 184, 192];
const FAINT: [u8; 3] = [68, 74, 84];
const PLACEHOLDER: [u8; 3] = [250, 208, 92];
/// The first six are Okabe and Ito's, which stay apart for colour-blind eyes. A chart with more curves goes on to the rest.
const OTHER_COLOURS: [[u8; 3]; 9] = [
    [230, 159, 0],
    [86, 180, 233],
    [204, 121, 167],
    [0, 178, 130],
    [240, 228, 66],
    [213, 94, 0],
    [235, 235, 235],
    [150, 110, 255],
    [140, 140, 140],
];
/// The dissolve into a shot takes this long, and nothing starts before it is over.
const WAIT_SECONDS: f64 = 0.3;

/// How what was drawn since the last step comes in.
#[derive(Clone, Copy)]
enum Entrance {
    Fade,
    /// The drawing is revealed from left to right, between these two x positions.
    Wipe(f32, f32),
}

struct Slide {
    canvas: Canvas,
    heading: Face,
    plain: Face,
    accent: [u8; 3],
    /// The whole picture after each step, and the seconds that it takes.
    steps: Vec<(Frame, Entrance, f64)>,
}

impl Slide {
    fn step(&mut self, entrance: Entrance, seconds: f64) {
        self.steps.push((self.canvas.frame(), entrance, seconds));
    }

    /// The first method has the look's accent.
    fn colour(&self, method: usize) -> [u8; 3] {
        let is_apart =
            |other: &[u8; 3]| other.iter().zip(self.accent).map(|(a, b)| u32::from(a.abs_diff(b))).sum::<u32>() > 130;
        let others = OTHER_COLOURS.into_iter().filter(is_apart);
        [self.accent].into_iter().chain(others).cycle().nth(method).unwrap_or(WHITE)
    }

    /// `style` holds the size and the anchor. Gives the width and height.
    fn write(
        &mut self,
        text: &str,
        at: [f32; 2],
        (size, anchor): (f32, [f32; 2]),
        room: [f32; 2],
        colour: [u8; 3],
    ) -> Result<[f32; 2]> {
        let colour = if is_placeholder(text) { PLACEHOLDER } else { colour };
        self.canvas.write(
            text,
            at,
            &Pen { face: if size >= 6.0 { &self.heading } else { &self.plain }, size, colour, anchor, room },
        )
    }

    fn paint(&self, seconds: f64, frame: &mut Frame) {
        let mut left = seconds - WAIT_SECONDS;
        let Some((after, before)) = (1..self.steps.len())
            .find(|&nth| left < self.steps[nth].2 || (left -= self.steps[nth].2, false).1)
            .map(|nth| (&self.steps[nth], nth - 1))
        else {
            return self.steps.last().into_iter().for_each(|(last, ..)| frame.paste_centred(last));
        };
        frame.paste_centred(&self.steps[before].0);
        let share = (left / after.2).clamp(0.0, 1.0) as f32;
        let eased = share * share * (3.0 - 2.0 * share);
        match after.1 {
            Entrance::Fade => frame.blend(&after.0, eased),
            Entrance::Wipe(from, to) => {
                frame.paste(&after.0, 0..self.canvas.pixels([from + (to - from) * eased, 0.0])[0] as u32, [0; 2])
            }
        }
    }
}

impl Render<'_> {
    /// Writes the figure as a clip, in the cut's size, rate and lettering.
    pub fn draw(&self, figure: &Figure, frames: u32, path: &Path, progress: &Progress) -> Result<shotlock_media::Clip> {
        let (size, rate, lettering) = (self.cut.size, self.cut.rate, &self.cut.lettering);
        let (sides, (heading, plain, ..)) =
            ([size.width as f32, size.height as f32], self.faces(lettering.font.as_ref(), lettering.style));
        let unit = (sides[0] / SLIDE[0]).min(sides[1] / SLIDE[1]);
        let sheet = image::DynamicImage::from(
            card(lettering.backdrop, size, shotlock_media::Subsampling::Yuv420).to_frame().to_rgb(),
        )
        .into_rgba8();
        let canvas = Canvas { sheet, unit, origin: [0, 1].map(|axis| (sides[axis] - SLIDE[axis] * unit) / 2.0) };
        let (mut slide, mut playing) =
            (Slide { canvas, heading, plain, accent: lettering.accent, steps: Vec::new() }, Vec::new());
        if figure.body != Body::Title {
            slide.write(figure.act, [LEFT, 6.0], (3.4, [0.0; 2]), [100.0, 5.0], lettering.accent)?;
            slide.write(&figure.heading, [LEFT, 10.4], (6.6, [0.0; 2]), [RIGHT - LEFT, 9.0], WHITE)?;
            slide.write(&figure.note, [LEFT, FOOT + 2.4], (3.2, [0.0; 2]), [RIGHT - LEFT, 4.5], MUTED)?;
        }
        match &figure.body {
            Body::Title => slide.title(&figure.heading, &figure.note)?,
            Body::Rows(rows) => slide.rows(rows)?,
            Body::Stages(stages) => slide.stages(stages)?,
            Body::Curves { x_label, is_share, curves } => slide.curves(x_label, *is_share, curves)?,
            Body::Bars(bars) => slide.bars(bars)?,
            Body::Tiles(tiles) => playing = slide.tiles(self, tiles, frames)?,
        }
        let (mut writer, mut frame) =
            (VideoWriter::create(self.ffmpeg, &Encoder::h264(14, "superfast"), size, rate, path)?, Frame::black(size));
        for at in 0..frames {
            progress.step(at, frames)?;
            slide.paint(rate.seconds(at), &mut frame);
            playing.iter_mut().try_for_each(|tile| tile.paint(at, &mut frame))?;
            writer.write(&frame)?;
        }
        writer.finish()
    }
}
