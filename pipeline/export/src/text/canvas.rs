//! Lines, shapes and words on one sheet, in units of its own.

use image::RgbaImage;
use shotlock_media::Frame;
use shotlock_model::Result;
use shotlock_timeline::explain::text_runs;
use tiny_skia::{
    FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, PixmapMut, Rect, Stroke, StrokeDash, Transform,
};

use super::{
    formula::Formula,
    mixed::{MATHS_SCALE, Mixed, Piece},
    sheet::{Rectangle, fill},
    svg::Svg,
    type_set::{Face, Paragraph, Setting},
};

pub(crate) type Point = [f32; 2];

/// How words are set. They shrink to fit their room, and then lose their middle, since long names differ at their ends.
#[derive(Clone, Copy)]
pub(crate) struct Pen<'a> {
    pub face: &'a Face,
    pub size: f32,
    pub colour: [u8; 3],
    /// The place on the words that is put on the point: 0 for their left or top, and 1 for their right or foot.
    pub anchor: Point,
    pub room: [f32; 2],
}

#[derive(Clone)]
pub(crate) struct Canvas {
    pub sheet: RgbaImage,
    /// The size of one unit, in pixels.
    pub unit: f32,
    /// Where this is set, all that is drawn goes into it too.
    pub svg: Option<Svg>,
}

fn path_through(points: &[Point]) -> Option<Path> {
    let mut path = PathBuilder::new();
    path.move_to(points.first()?[0], points[0][1]);
    points[1..].iter().for_each(|&[x, y]| path.line_to(x, y));
    path.finish()
}

/// Makes the paragraph as narrow as it can be without more lines, so that no word is left alone on the last line.
fn evened(text: &str, mut paragraph: Paragraph, setting: Setting) -> Result<Paragraph> {
    while paragraph.sides[1] > 1.5 * setting.pixels * setting.leading {
        let room = paragraph.sides[0] * 0.95 - 2.0;
        let narrower = Paragraph::set_anyhow(text, &Setting { room, ..setting })?;
        if narrower.sides[1] > paragraph.sides[1] || narrower.sides[0] >= paragraph.sides[0] {
            break;
        }
        paragraph = narrower;
    }
    Ok(paragraph)
}

fn without_its_middle(text: &str, kept: usize) -> String {
    let (start, count) = (kept / 3, text.chars().count());
    text.chars().take(start).chain(['…']).chain(text.chars().skip(count - (kept - start))).collect()
}

impl Canvas {
    pub fn pixels(&self, [x, y]: Point) -> Point {
        [x * self.unit, y * self.unit]
    }

    fn painting(&mut self, [r, g, b]: [u8; 3], opacity: f32, draw: impl FnOnce(&mut PixmapMut, &Paint, Transform)) {
        let (mut paint, (width, height)) = (Paint::default(), self.sheet.dimensions());
        paint.set_color_rgba8(r, g, b, (opacity * 255.0) as u8);
        let placed = Transform::from_scale(self.unit, self.unit);
        if let Some(mut pixmap) = PixmapMut::from_bytes(&mut self.sheet, width, height) {
            draw(&mut pixmap, &paint, placed);
        }
    }

    fn stroke(&mut self, path: &Path, width: f32, dashes: &[f32], colour: [u8; 3], opacity: f32) {
        let dash = StrokeDash::new(dashes.into(), 0.0);
        let stroke = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, dash, ..Stroke::default() };
        self.painting(colour, opacity, |pixmap, paint, placed| pixmap.stroke_path(path, paint, &stroke, placed, None));
        self.svg.iter_mut().for_each(|svg| svg.stroke(path, width, dashes, colour));
    }

    fn fill(&mut self, path: &Path, colour: [u8; 3], opacity: f32) {
        self.painting(colour, opacity, |pixmap, paint, placed| {
            pixmap.fill_path(path, paint, FillRule::Winding, placed, None)
        });
        self.svg.iter_mut().for_each(|svg| svg.fill(path, colour, opacity));
    }

    pub fn line(&mut self, points: &[Point], width: f32, colour: [u8; 3], opacity: f32) {
        path_through(points).iter().for_each(|path| self.stroke(path, width, &[], colour, opacity));
    }

    /// `dashes` are the lengths of a dash and of the gap after it, in turn.
    pub fn dashed_line(&mut self, points: &[Point], width: f32, dashes: &[f32], colour: [u8; 3]) {
        path_through(points).iter().for_each(|path| self.stroke(path, width, dashes, colour, 1.0));
    }

    pub fn area(&mut self, outline: &[Point], colour: [u8; 3], opacity: f32) {
        path_through(outline).iter().for_each(|path| self.fill(path, colour, opacity));
    }

    pub fn plate(&mut self, corner: Point, [width, height]: [f32; 2], radius: f32, colour: [u8; 3]) {
        let [left, top] = self.pixels(corner);
        let area = Rectangle { left, top, width: width * self.unit, height: height * self.unit };
        fill(&mut self.sheet, area, colour, 1.0, radius * self.unit, 1.0);
        if let Some((svg, area)) = self.svg.as_mut().zip(Rect::from_xywh(corner[0], corner[1], width, height)) {
            svg.fill(&PathBuilder::from_rect(area), colour, 1.0);
        }
    }

    pub fn dot(&mut self, [x, y]: Point, radius: f32, colour: [u8; 3]) {
        self.plate([x - radius, y - radius], [2.0 * radius; 2], radius, colour);
    }

    /// Draws the formula with its top left corner at a point, and with ems of `size` units.
    pub fn formula(&mut self, formula: &Formula, [x, y]: Point, size: f32, colour: [u8; 3]) {
        for shape in &formula.shapes {
            let (path, colour) = (
                shape.path.clone().transform(Transform::from_row(size, 0.0, 0.0, size, x, y)),
                shape.colour.unwrap_or(colour),
            );
            match path {
                Some(path) if shape.is_filled => self.fill(&path, colour, 1.0),
                Some(path) => self.stroke(&path, 0.04 * size, &[], colour, 1.0),
                None => {}
            }
        }
    }

    /// Gives the words and the size that they have shrunk to.
    fn set(&self, text: &str, pen: &Pen) -> Result<(Mixed, f32)> {
        let (mut size, room) = (pen.size, pen.room.map(|side| side * self.unit));
        let (has_maths, all) = (text_runs(text).iter().any(|run| run.is_maths), text.chars().count());
        let fits = |sides: [f32; 2]| sides[0] <= room[0] + 1.0 && sides[1] <= room[1] + 1.0;
        let mut kept = all;
        loop {
            let is_centred = pen.anchor[0] == 0.5;
            let setting = Setting {
                face: pen.face,
                pixels: size * self.unit,
                spacing: 0.0,
                leading: 1.25,
                room: room[0],
                is_centred,
            };
            if has_maths {
                // A formula that is cut short would say something else, so it only shrinks.
                match Mixed::set(text, &setting)? {
                    mixed if fits(mixed.sides) || size < 0.3 * pen.size => return Ok((mixed, size)),
                    _ => size *= 0.92,
                }
                continue;
            }
            let shown = if kept < all { without_its_middle(text, kept) } else { text.into() };
            let paragraph = Paragraph::set_anyhow(&shown, &setting)?;
            if fits(paragraph.sides) || kept < 4 {
                let paragraph = if is_centred { evened(&shown, paragraph, setting)? } else { paragraph };
                return Ok((
                    Mixed { sides: paragraph.sides, pieces: vec![([0.0; 2], Piece::Word(paragraph.into()))] },
                    size,
                ));
            } else if size > 0.75 * pen.size {
                size *= 0.92;
            } else {
                kept = kept * 7 / 8 - 1;
            }
        }
    }

    pub fn measure(&self, text: &str, pen: &Pen) -> Result<[f32; 2]> {
        Ok(self.set(text, pen)?.0.sides.map(|side| side / self.unit))
    }

    /// Gives the words' width and height.
    pub fn write(&mut self, text: &str, at: Point, pen: &Pen) -> Result<[f32; 2]> {
        let ((mixed, size), unit) = (self.set(text, pen)?, self.unit);
        let sides = mixed.sides.map(|side| side / unit);
        for (offset, piece) in mixed.pieces {
            let corner = [0, 1].map(|axis| at[axis] - sides[axis] * pen.anchor[axis] + offset[axis] / unit);
            match piece {
                Piece::Maths(formula) => self.formula(&formula, corner, size * MATHS_SCALE, pen.colour),
                Piece::Word(paragraph) => {
                    if let Some(svg) = &mut self.svg {
                        let along = corner[0] + paragraph.sides[0] / unit * pen.anchor[0];
                        for (words, baseline) in paragraph.lines() {
                            let is_bold = *pen.face == Face::SansBold;
                            svg.text(
                                words,
                                [along, corner[1] + baseline / unit],
                                pen.anchor[0],
                                size,
                                is_bold,
                                pen.colour,
                            );
                        }
                    }
                    let corner = self.pixels(corner);
                    paragraph.draw(&mut self.sheet, corner, pen.colour);
                }
            }
        }
        Ok(sides)
    }

    /// The canvas must be opaque.
    pub fn frame(&self) -> Frame {
        Frame::from_rgb(&image::DynamicImage::from(self.sheet.clone()).into_rgb8())
    }
}
