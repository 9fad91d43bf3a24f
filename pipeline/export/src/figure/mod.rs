//! Draws and animates slides. The shorter side of one is 108 units, and its text is seldom under 3, which a phone can
//! show.

mod charts;
mod pictures;
mod table;
mod theme;
mod tiles;
mod words;

use std::path::{Path, PathBuf};

use image::{DynamicImage, RgbImage, RgbaImage};
use shotlock_media::{Clip, Frame, Subsampling, VideoWriter, still};
use shotlock_model::{Error, Result, id::MediaId, media::Size, preset::Encoder};
use shotlock_support::Progress;
use shotlock_timeline::explain::{Body, Figure, Theme, is_placeholder};

pub(crate) use self::pictures::content_of;
use self::{
    theme::{Colour, Palette},
    tiles::Playing,
};
use crate::{
    Render,
    picture::card,
    text::{
        canvas::{Canvas, Pen},
        svg::Svg,
        type_set::Face,
    },
};

const SHORT_SIDE: f32 = 108.0;
/// A slide that is narrower than this is laid out as an upright or a square one.
const NARROW: f32 = 130.0;
/// Below the body lie the note and two lines of caption.
const NOTE_HEIGHT: f32 = 7.0;
const CAPTION_HEIGHT: f32 = 15.6;
/// The dissolve into a shot takes this long, and nothing starts before it is over.
const WAIT_SECONDS: f64 = 0.3;
/// A figure for a paper is small on its page, so it is laid out as a narrow slide whose text is large.
const PAPER: Size = Size::new(1400, 1080);

/// Gives the path of a file that a figure names.
pub type Files<'a> = &'a (dyn Fn(&MediaId) -> PathBuf + Sync);

/// How what was drawn since the last step comes in.
#[derive(Clone, Copy)]
enum Entrance {
    Fade,
    /// The drawing is revealed from left to right, between these two x positions.
    Wipe(f32, f32),
    /// Nothing comes in.
    Pause,
}

struct Slide {
    canvas: Canvas,
    heading: Face,
    plain: Face,
    palette: Palette,
    /// The whole slide's width and height.
    sides: [f32; 2],
    /// The edges of the body.
    left: f32,
    right: f32,
    top: f32,
    foot: f32,
    /// The level of the act's name.
    head: f32,
    /// The whole picture after each step, and the seconds that it takes.
    steps: Vec<(Frame, Entrance, f64)>,
    playing: Vec<Playing>,
}

impl Slide {
    fn step(&mut self, entrance: Entrance, seconds: f64) {
        self.steps.push((self.canvas.frame(), entrance, seconds));
    }

    fn width(&self) -> f32 {
        self.right - self.left
    }

    fn height(&self) -> f32 {
        self.foot - self.top
    }

    fn is_narrow(&self) -> bool {
        self.sides[0] < NARROW
    }

    /// `style` holds the size and the anchor. Gives the width and height.
    fn write(
        &mut self,
        text: &str,
        at: [f32; 2],
        (size, anchor): (f32, [f32; 2]),
        room: [f32; 2],
        colour: Colour,
    ) -> Result<[f32; 2]> {
        let colour = if is_placeholder(text) { self.palette.placeholder } else { colour };
        let face = if size >= 6.0 { &self.heading } else { &self.plain };
        self.canvas.write(text, at, &Pen { face, size, colour, anchor, room })
    }

    /// The width and height that [`Self::write`] would give.
    fn measure(&self, text: &str, size: f32, room: [f32; 2]) -> Result<[f32; 2]> {
        let face = if size >= 6.0 { &self.heading } else { &self.plain };
        self.canvas.measure(text, &Pen { face, size, colour: self.palette.ink, anchor: [0.0; 2], room })
    }

    /// Writes what stands round the body, and leaves the body the rest.
    fn frame_with(&mut self, figure: &Figure) -> Result<()> {
        let Self { left, head, palette, .. } = *self;
        let (width, lines) = (self.width(), if self.is_narrow() { 2.0 } else { 1.0 });
        self.write(&figure.act, [left, head], (3.4, [0.0; 2]), [width / 2.0, 5.0], palette.accent)?;
        let heading =
            self.write(&figure.heading, [left, head + 4.4], (6.6, [0.0; 2]), [width, 9.0 * lines], palette.ink)?;
        self.top = head + if figure.heading.is_empty() { 7.0 } else { 9.7 + heading[1] };
        if !figure.note.is_empty() {
            let room = [width, 4.3 * (lines + 1.0)];
            self.foot -= NOTE_HEIGHT - 4.0 + self.measure(&figure.note, 3.2, room)?[1];
            self.write(&figure.note, [left, self.foot + 2.4], (3.2, [0.0; 2]), room, palette.muted)?;
        }
        Ok(())
    }

    fn paint(&mut self, at: u32, seconds: f64, frame: &mut Frame) -> Result<()> {
        let (mut left, mut nth) = (seconds - WAIT_SECONDS, 1);
        while let Some((.., seconds)) = self.steps.get(nth).filter(|(.., seconds)| left >= *seconds) {
            (left, nth) = (left - seconds, nth + 1);
        }
        frame.paste_centred(&self.steps[nth - 1].0);
        if let Some((after, entrance, seconds)) = self.steps.get(nth) {
            let share = (left / seconds).clamp(0.0, 1.0) as f32;
            let eased = share * share * (3.0 - 2.0 * share);
            match *entrance {
                Entrance::Fade => frame.blend(after, eased),
                Entrance::Wipe(from, to) => {
                    frame.paste(after, 0..self.canvas.pixels([from + (to - from) * eased, 0.0])[0] as u32, [0; 2])
                }
                Entrance::Pause => {}
            }
        }
        self.playing.iter_mut().try_for_each(|tile| tile.paint(at, frame))
    }
}

impl Render<'_> {
    fn blank_slide(&self, size: Size, theme: Theme, [above, below, before, after]: [f32; 4]) -> Slide {
        let lettering = &self.cut.lettering;
        let (palette, (heading, plain, ..)) =
            (Palette::of(theme, lettering), self.faces(lettering.font.as_ref(), lettering.style));
        let sheet = match palette.paper {
            Some([r, g, b]) => RgbaImage::from_pixel(size.width, size.height, [r, g, b, 255].into()),
            None => {
                DynamicImage::from(card(lettering.backdrop, size, Subsampling::Yuv420).to_frame().to_rgb()).into_rgba8()
            }
        };
        let unit = size.width.min(size.height) as f32 / SHORT_SIDE;
        let sides @ [width, height] = [size.width, size.height].map(|side| side as f32 / unit);
        let head = height * above + 0.6;
        Slide {
            canvas: Canvas { sheet, unit, svg: None },
            heading,
            plain,
            palette,
            sides,
            left: width * before.max(0.0625),
            right: width * (1.0 - after.max(0.0625)),
            top: head,
            // However wide a platform's margins are, a body has some room.
            foot: (height * (1.0 - below) - CAPTION_HEIGHT).max(head + 70.0),
            head,
            steps: Vec::new(),
            playing: Vec::new(),
        }
    }

    fn fill_slide(&self, slide: &mut Slide, figure: &Figure, frames: u32, files: Files) -> Result<()> {
        match &figure.body {
            Body::Title => slide.title(&figure.heading, &figure.note),
            Body::Rows(rows) => slide.rows(rows),
            Body::Points(points) => slide.points(points, self.cut.rate.seconds(frames)),
            Body::Stages(stages) => slide.stages(stages),
            Body::Curves(plot) => slide.curves(plot, &figure.heading),
            Body::Bars(bars) => slide.bars(bars),
            Body::Table(table) => slide.table(table),
            Body::Equations(equations) => slide.equations(equations),
            Body::Picture(media) => slide.picture(&files(media)),
            Body::Page(media) => slide.page(&files(media)),
            Body::Tiles(tiles) => slide.tiles(self, tiles, frames, files),
            Body::Grid(grid) => slide.grid(self, grid, frames, files),
        }
    }

    fn slide(&self, figure: &Figure, frames: u32, files: Files) -> Result<Slide> {
        let mut slide = self.blank_slide(self.cut.size, figure.theme, self.cut.safe_margins);
        if !matches!(figure.body, Body::Title | Body::Page(_)) {
            slide.frame_with(figure)?;
        }
        self.fill_slide(&mut slide, figure, frames, files)?;
        slide.step(Entrance::Fade, 0.0);
        Ok(slide)
    }

    /// Writes the figure in the cut's size, rate and lettering: as a PNG where it [is still](Figure::is_still), and else
    /// as a clip.
    pub fn draw(&self, figure: &Figure, frames: u32, files: Files, path: &Path, progress: &Progress) -> Result<Clip> {
        let (size, rate, mut slide) = (self.cut.size, self.cut.rate, self.slide(figure, frames, files)?);
        if figure.is_still() {
            still::save_png(&DynamicImage::from(slide.canvas.sheet).into_rgb8(), path)?;
            return Clip::open_still(path);
        }
        let mut writer = VideoWriter::create(self.ffmpeg, &Encoder::h264(14, "superfast"), size, rate, path)?;
        let mut frame = Frame::black(size);
        for at in 0..frames {
            progress.step(at, frames)?;
            slide.paint(at, rate.seconds(at), &mut frame)?;
            writer.write(&frame)?;
        }
        writer.finish()
    }

    /// The slide once all of it has come in, with its clips on their first frames.
    pub fn glance_at(&self, figure: &Figure, files: Files) -> Result<RgbImage> {
        let mut frame = Frame::black(self.cut.size);
        self.slide(figure, 1, files)?.paint(0, f64::MAX, &mut frame)?;
        Ok(frame.to_rgb())
    }

    /// The figure for a paper: its body alone, dark on nothing, with no animation.
    pub fn svg_of(&self, figure: &Figure) -> Result<String> {
        if !matches!(figure.body, Body::Curves(_) | Body::Bars(_) | Body::Table(_) | Body::Equations(_)) {
            return Err(Error::bad_input("Only a plot, a table or an equation can be saved as SVG."));
        }
        let mut slide = self.blank_slide(PAPER, Theme::Light, [0.05; 4]);
        (slide.canvas.svg, slide.heading, slide.plain) = (Some(Svg::default()), Face::SansBold, Face::Sans);
        self.fill_slide(&mut slide, &Figure { heading: String::new(), ..figure.clone() }, 1, &|_| PathBuf::new())?;
        let bounds = content_of(&slide.canvas.sheet).map(|pixels| pixels as f32 / slide.canvas.unit);
        Ok(slide.canvas.svg.unwrap_or_default().file([
            bounds[0] - 2.0,
            bounds[1] - 1.0,
            bounds[2] + 4.0,
            bounds[3] + 2.0,
        ]))
    }
}
