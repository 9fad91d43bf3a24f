//! One clip's picture: a take that is conformed, graded and framed, or a card.

use std::collections::BTreeMap;

use image::imageops;
use shotlock_media::{Clip, DeepFrame, DeepReader, Ffmpeg, Subsampling};
use shotlock_model::{Result, media::Size, time::Rate};
use shotlock_timeline::cut::{Backing, Footage, Framing, Scene};

use super::{
    colour::Colourist,
    framer::{Framer, window},
};
use crate::Render;

pub(super) const WHOLE: [f64; 4] = [0.0, 0.0, 1.0, 1.0];
/// A surround is blurred at this size by `SURROUND_BLUR` pixels, and dimmed by `SURROUND_DIMMING` so that the take
/// stands out. A card's backdrop is dimmed further, for its words to stand out.
const SURROUND_BOUNDS: Size = Size::new(96, 96);
const SURROUND_BLUR: f32 = 3.0;
const SURROUND_DIMMING: f32 = 0.3;
const BACKDROP_DIMMING: f32 = 0.62;
/// A clip that plays backward is read forward in stretches, each of which holds about this many pixels.
const REVERSED_PIXELS: usize = 40_000_000;

pub(super) enum Layer {
    Plain(DeepFrame),
    Take(Box<Playing>),
}

pub(super) struct Playing {
    tape: Tape,
    pub framer: Framer,
}

/// A take's graded frames, as a clip plays them.
struct Tape {
    ffmpeg: Ffmpeg,
    clip: Clip,
    footage: Footage,
    format: (Size, Subsampling),
    rate: Rate,
    /// No frame of the clip from this one on is asked for.
    end: i64,
    colourist: Colourist,
    reader: Option<DeepReader>,
    /// The frames that a clip which plays backward shows next.
    ahead: BTreeMap<u32, DeepFrame>,
}

/// A card is a little lighter in the middle.
pub(crate) fn card(colour: [u8; 3], size: Size, subsampling: Subsampling) -> DeepFrame {
    let [width, height] = [size.width as f32, size.height as f32];
    DeepFrame::from_fn(size, subsampling, |x, y| {
        let light = 1.25 - 1.1 * ((x as f32 / width - 0.5).powi(2) + (y as f32 / height - 0.5).powi(2));
        colour.map(|level| (f32::from(level) * light / 255.0).min(1.0))
    })
}

/// Fills the picture with a blurred and dimmed copy of the frame's middle.
fn surround(picture: &mut DeepFrame, frame: &DeepFrame, dimming: f32) -> Result<()> {
    let [width, height] = window(frame.size(), picture.size());
    let small = frame
        .scaled([0.5 - width / 2.0, 0.5 - height / 2.0, width, height], picture.size().fitted_in(SURROUND_BOUNDS))?;
    let blurred = imageops::blur(&image::DynamicImage::from(small.to_frame().to_rgb()).into_rgb32f(), SURROUND_BLUR);
    let dimmed = |x, y| blurred.get_pixel(x, y).0.map(|level| level * (1.0 - dimming));
    picture.draw(&DeepFrame::from_fn(small.size(), picture.subsampling(), dimmed), WHOLE, 1.0)
}

impl Tape {
    fn number(&self, at: i64) -> u32 {
        self.footage.frame_counted_at(self.footage.read_rate(self.rate), at, self.rate)
    }

    fn open(&self, frames: [u32; 2]) -> Result<DeepReader> {
        DeepReader::open(&self.ffmpeg, &self.clip, self.format, self.footage.read_rate(self.rate), frames)
    }

    fn prepare(colourist: &Colourist, footage: &Footage, frame: &mut DeepFrame) {
        colourist.apply(frame);
        if footage.placing.flip {
            frame.flip();
        }
    }

    /// Frames must be asked for in order.
    fn frame(&mut self, at: i64) -> Result<&DeepFrame> {
        let wanted = self.number(at);
        if self.footage.time.reversed_over.is_none() || self.clip.info.still {
            let reader = self.reader.take().map_or_else(|| self.open([wanted, self.number(self.end)]), Ok)?;
            return self
                .reader
                .insert(reader)
                .frame(wanted, |frame| Self::prepare(&self.colourist, &self.footage, frame));
        }
        if !self.ahead.contains_key(&wanted) {
            let count = (REVERSED_PIXELS / self.format.0.pixels()).clamp(4, 240) as i64;
            let numbers: Vec<_> = (at..self.end.clamp(at + 1, at + count)).rev().map(|at| self.number(at)).collect();
            let mut reader = self.open([numbers[0], wanted])?;
            self.ahead.clear();
            for number in numbers {
                let frame = reader.frame(number, |frame| Self::prepare(&self.colourist, &self.footage, frame))?;
                self.ahead.entry(number).or_insert_with(|| frame.clone());
            }
        }
        Ok(&self.ahead[&wanted])
    }
}

impl Layer {
    /// The clip has `length` frames, and none from `end` on is asked for.
    pub fn open(
        render: &Render,
        scene: &Scene,
        backing: &Backing,
        length: u32,
        end: i64,
        subsampling: Subsampling,
    ) -> Result<Self> {
        let Scene { size, rate, .. } = *scene;
        let (footage, finish) = match backing {
            Backing::Black => return Ok(Self::Plain(DeepFrame::black(size, subsampling))),
            Backing::Card(colour) => return Ok(Self::Plain(card(*colour, size, subsampling))),
            Backing::Take(footage, finish) | Backing::Blurred(footage, finish) => (footage, finish),
        };
        let framer = Framer::new(render, footage, length, size, rate)?;
        let tape = Tape {
            ffmpeg: render.ffmpeg.clone(),
            clip: render.clip_of(footage),
            footage: (**footage).clone(),
            format: (framer.read_size(), subsampling),
            rate,
            end,
            colourist: render.colourist(footage, finish)?,
            reader: None,
            ahead: BTreeMap::new(),
        };
        let mut layer = Self::Take(Playing { tape, framer }.into());
        if let Backing::Blurred(..) = backing {
            let mut last = DeepFrame::black(size, subsampling);
            layer.paint(&mut last, 0)?;
            let mut backdrop = last.clone();
            surround(&mut backdrop, &last, BACKDROP_DIMMING)?;
            layer = Self::Plain(backdrop);
        }
        Ok(layer)
    }

    /// See [`Framer::placement`].
    pub fn placement(&self, at: i64) -> [f64; 4] {
        if let Self::Take(take) = self { take.framer.placement(at) } else { WHOLE }
    }

    /// Paints all of the canvas.
    pub fn paint(&mut self, canvas: &mut DeepFrame, at: i64) -> Result<()> {
        let [left, top, width, height] = self.placement(at);
        if let Self::Take(take) = self {
            let Footage { framing, placing, .. } = take.tape.footage;
            let leaves_bars = left.max(top) > 0.0 || (left + width).min(top + height) < 1.0;
            if leaves_bars && framing == Framing::Blur {
                surround(canvas, take.tape.frame(at)?, SURROUND_DIMMING)?;
            } else if leaves_bars || placing.opacity < 1.0 {
                canvas.clear();
            }
        }
        self.lay_over(canvas, at, 1.0)
    }

    /// Paints the clip over what the canvas holds.
    pub fn lay_over(&mut self, canvas: &mut DeepFrame, at: i64, opacity: f32) -> Result<()> {
        match self {
            Self::Plain(picture) => canvas.draw(picture, WHOLE, opacity),
            Self::Take(take) => {
                let opacity = opacity * take.tape.footage.placing.opacity as f32;
                canvas.draw(take.tape.frame(at)?, take.framer.placement(at), opacity)
            }
        }
    }

    /// As [`Self::paint`], for a cover, which has no bars of its own unless it stands in for the whole picture.
    pub fn cover(&mut self, canvas: &mut DeepFrame, at: i64, opacity: f32) -> Result<()> {
        let is_whole = |take: &Playing| {
            (shotlock_timeline::cut::Placing { flip: false, ..take.tape.footage.placing }) == Default::default()
        };
        if matches!(self, Self::Take(take) if !is_whole(take)) {
            return self.lay_over(canvas, at, opacity);
        }
        let under = (opacity < 1.0).then(|| canvas.clone());
        self.paint(canvas, at)?;
        under.inspect(|under| canvas.blend(under, 1.0 - opacity));
        Ok(())
    }
}
