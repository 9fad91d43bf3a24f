//! Draws one moment of every tile on the canvas.

use std::{f64::consts::FRAC_PI_6, rc::Rc};

use shotlock_api::*;
use shotlock_model::time::Rate;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use super::{
    geometry::{Rect, Zoom},
    layout::{Content, Reel, Tile},
};
use crate::frames::Bitmap;

/// `--stage` and `--accent` in base.css.
const STAGE: &str = "#0b0b0b";
const INK: &str = "#f7ae45";
const INK_PX: f64 = 3.0;
const ARROW_HEAD_PX: f64 = 16.0;

/// All that decides what the canvas shows, but for the position.
#[derive(Debug, Clone, PartialEq)]
pub struct Scene {
    pub shot: Option<ShotId>,
    pub rate: Rate,
    pub size: (f64, f64),
    pub pixel_ratio: f64,
    pub tiles: Vec<Tile>,
    pub zoom: Zoom,
    /// How far across the wipe stands.
    pub wipe: f64,
    /// What is drawn on which frame of which take.
    pub marks: Vec<(TakeId, u32, Mark)>,
    pub crops: Crops,
}

/// For some takes, the part of each frame that an upright film shows.
pub type Crops = Vec<(TakeId, std::sync::Arc<[[f32; 4]]>)>;

/// A frame for each reel of each tile, in order. `None` where there is none to show.
pub type Pictures = Vec<Option<Rc<Bitmap>>>;

pub struct Compositor {
    canvas: HtmlCanvasElement,
    context: CanvasRenderingContext2d,
}

impl Compositor {
    pub fn on(canvas: HtmlCanvasElement) -> Option<Self> {
        let opaque = js_sys::JSON::parse(r#"{ "alpha": false }"#).ok()?;
        let context = canvas.get_context_with_context_options("2d", &opaque).ok()??.unchecked_into();
        Some(Self { canvas, context })
    }

    pub fn clear(&self, scene: &Scene) {
        let (ratio, (width, height)) = (scene.pixel_ratio, scene.size);
        let pixels = [width, height].map(|side| (side * ratio).round() as u32);
        if pixels != [self.canvas.width(), self.canvas.height()] {
            self.canvas.set_width(pixels[0]);
            self.canvas.set_height(pixels[1]);
        }
        self.context.set_transform(ratio, 0.0, 0.0, ratio, 0.0, 0.0).ok();
        self.context.set_fill_style_str(STAGE);
        self.context.fill_rect(0.0, 0.0, width, height);
    }

    pub fn paint(&self, scene: &Scene, position: i32, pictures: &Pictures) {
        let mut pictures = pictures.iter();
        for Tile { area, content } in &scene.tiles {
            for ((side, reel), picture) in content.reels().iter().enumerate().zip(&mut pictures) {
                let cut = if side == 1 && matches!(content, Content::Wipe(_)) { scene.wipe * area.width } else { 0.0 };
                let subtracts = side == 1 && matches!(content, Content::Difference(_));
                self.context.save();
                self.context.begin_path();
                self.context.rect(area.x + cut.round(), area.y, area.width - cut.round(), area.height);
                self.context.clip();
                if subtracts {
                    self.context.set_global_composite_operation("difference").ok();
                } else {
                    self.context.set_fill_style_str("black");
                    self.context.fill_rect(area.x, area.y, area.width, area.height);
                }
                if let Some(picture) = picture {
                    self.picture(scene, *area, reel, position, picture);
                }
                self.context.restore();
            }
        }
        // The canvas is also described in text, for whoever cannot see it.
        let shown =
            [("data-shot", scene.shot.as_ref().map(ShotId::to_string)), ("data-position", Some(position.to_string()))];
        for (name, value) in shown {
            self.canvas.set_attribute(name, &value.unwrap_or_default()).ok();
        }
    }

    fn picture(&self, scene: &Scene, tile: Rect, reel: &Reel, position: i32, Bitmap(bitmap): &Bitmap) {
        let decoded = f64::from(bitmap.width()) / f64::from(bitmap.height());
        let place = scene.zoom.place(tile, reel.size.map_or(decoded, |size| size.aspect()));
        let [x, y, width, height] = [place.x, place.y, place.width, place.height].map(f64::round);
        self.context.draw_image_with_image_bitmap_and_dw_and_dh(bitmap, x, y, width, height).ok();
        self.context.set_global_composite_operation("source-over").ok();
        let here = (reel.take, reel.frame_at(position));
        let crop = scene
            .crops
            .iter()
            .find(|(take, _)| Some(*take) == reel.take)
            .and_then(|(_, crops)| crops.get(here.1 as usize).or(crops.last()));
        if let Some(&[left, top, right, bottom]) = crop {
            let [[left, top], [right, bottom]] =
                [[left, top], [right, bottom]].map(|corner| place.point(corner.map(f64::from)));
            self.context.begin_path();
            self.context.rect(x, y, width, height);
            // The inner rectangle runs the other way round, which leaves it out of the fill.
            self.context.rect(right, top, left - right, bottom - top);
            self.context.set_fill_style_str("rgb(0 0 0 / 60%)");
            self.context.fill();
            self.context.set_stroke_style_str("white");
            self.context.set_line_width(1.0);
            self.context.stroke_rect(left, top, right - left, bottom - top);
        }
        for (.., mark) in scene.marks.iter().filter(|(take, frame, _)| (Some(*take), *frame) == here) {
            self.mark(mark, place);
        }
    }

    fn mark(&self, mark: &Mark, picture: Rect) {
        let points: Vec<_> = mark.points.iter().map(|point| picture.point(point.map(f64::from))).collect();
        let (Some(&[x0, y0]), Some(&[x1, y1])) = (points.first(), points.last()) else { return };
        let line = match mark.tool {
            Tool::Pen => points,
            Tool::Box => vec![[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]],
            Tool::Arrow => {
                let back = (y0 - y1).atan2(x0 - x1);
                let barb = |angle: f64| [x1 + ARROW_HEAD_PX * angle.cos(), y1 + ARROW_HEAD_PX * angle.sin()];
                vec![[x0, y0], [x1, y1], barb(back - FRAC_PI_6), [x1, y1], barb(back + FRAC_PI_6)]
            }
        };
        self.context.begin_path();
        line.into_iter().for_each(|[x, y]| self.context.line_to(x, y));
        self.context.set_line_cap("round");
        self.context.set_line_join("round");
        // A dark edge keeps the mark visible on any picture.
        for (colour, width) in [("rgb(0 0 0 / 70%)", INK_PX * 2.0), (INK, INK_PX)] {
            self.context.set_stroke_style_str(colour);
            self.context.set_line_width(width);
            self.context.stroke();
        }
    }
}
