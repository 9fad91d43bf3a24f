//! The design of titles and captions. Sizes are in hundredths of the picture's shorter side.

pub(crate) mod canvas;
pub(crate) mod formula;
mod mixed;
pub(crate) mod sheet;
pub(crate) mod svg;
pub(crate) mod type_set;

use image::{RgbaImage, imageops};
use shotlock_media::{DeepFrame, Sprite, still};
use shotlock_model::{Result, media::Size};
use shotlock_timeline::cut::{Font, TextLayer, TitleDesign, TitleKind, TitleStyle};

use self::{
    sheet::{Rectangle, fill},
    type_set::{Face, Paragraph, Setting},
};
use crate::Render;

pub use self::type_set::{check_family, check_font};

const WHITE: [u8; 3] = [250, 248, 244];
const CAPTION_SIZE: f32 = 4.4;
const TAG_SIZE: f32 = 3.6;
const PLATE_OPACITY: f32 = 0.64;
/// A lower third stands above two lines of caption.
const CAPTION_ROOM: f32 = 15.0;
/// The length of a poster's rule, with its gap.
const FLANK: f32 = 13.0;
const FOOTER_SIZE: f32 = 2.6;
/// A title in the corner stands this far in from its bar.
const BAR_GAP: f32 = 3.0;

pub(crate) struct Drawn {
    /// The plate or the shade that lies under the text.
    under: RgbaImage,
    ink: RgbaImage,
    pub colour: [u8; 3],
    /// The text's distances from the picture's top, bottom, left and right, in fractions of the picture.
    pub margins: [f32; 4],
}

impl Drawn {
    /// What lies under the ink, and the ink, for frames like this one.
    pub fn sprites(&self, frame: &DeepFrame) -> [Sprite; 2] {
        [&self.under, &self.ink].map(|sheet| Sprite::of(sheet, frame))
    }
}

enum Row {
    Picture(RgbaImage),
    Words(Paragraph, [u8; 3]),
    Rule([f32; 2]),
    /// Words between two rules, each of which has these sides with its gap.
    Flanked(Paragraph, [u8; 3], [f32; 2]),
}

impl Row {
    fn sides(&self) -> [f32; 2] {
        match self {
            Self::Picture(picture) => [picture.width() as f32, picture.height() as f32],
            Self::Words(paragraph, _) => paragraph.sides,
            Self::Rule(sides) => *sides,
            Self::Flanked(paragraph, _, [rule, _]) => [paragraph.sides[0] + 2.0 * rule, paragraph.sides[1]],
        }
    }
}

fn kind_of(overlay: &TextLayer) -> Option<TitleKind> {
    overlay.title.as_ref().map(|title| title.kind)
}

fn design_of(overlay: &TextLayer) -> TitleDesign {
    overlay.title.as_ref().map(|title| title.design).unwrap_or_default()
}

fn is_flush_left(overlay: &TextLayer) -> bool {
    kind_of(overlay) == Some(TitleKind::LowerThird) || design_of(overlay) == TitleDesign::Corner
}

impl Render<'_> {
    /// The faces of the heading and of the small print, with the heading's scale and spacing.
    pub(crate) fn faces(&self, font: Option<&Font>, style: TitleStyle) -> (Face, Face, f32, f32) {
        let chosen = font.map(|font| match font {
            Font::Family(name) => Face::Family(name.clone()),
            Font::File(file) => Face::File(self.path_of(&file.media)),
        });
        match (chosen, style) {
            (Some(face), _) => (face.clone(), face, 1.0, 0.0),
            (_, TitleStyle::Clean) => (Face::SansBold, Face::Sans, 1.0, -0.02),
            (_, TitleStyle::Classic) => (Face::Serif, Face::Sans, 1.25, 0.02),
            (_, TitleStyle::Bold) => (Face::Display, Face::Sans, 1.3, -0.01),
        }
    }

    /// The rows run from the top down, and are no wider than `room` where the words allow it.
    fn rows(&self, overlay: &TextLayer, unit: f32, room: f32) -> Result<Vec<Row>> {
        let words = |text: &str, face: &Face, size: f32, spacing: f32, colour| -> Result<_> {
            let is_centred = !is_flush_left(overlay);
            let setting = Setting {
                face,
                pixels: size * unit,
                spacing,
                leading: if size > 6.0 { 1.12 } else { 1.3 },
                room,
                is_centred,
            };
            Ok((!text.is_empty())
                .then(|| Paragraph::set(text, &setting))
                .transpose()?
                .map(|paragraph| Row::Words(paragraph, colour)))
        };
        let Some(title) = &overlay.title else {
            return Ok(words(&overlay.caption, &Face::Sans, CAPTION_SIZE, 0.0, WHITE)?.into_iter().collect());
        };
        let (heading, small, scale, spacing) =
            self.faces(title.font.as_ref().or(overlay.lettering.font.as_ref()), overlay.lettering.style);
        let [picture_height, heading_size, small_size] = match title.kind {
            TitleKind::Title => [24.0, 10.0, 3.8],
            TitleKind::EndCard => [24.0, 8.0, 3.8],
            TitleKind::LowerThird => [8.0, 4.8, 3.2],
            TitleKind::Logo => [9.0, 4.0, 3.0],
            TitleKind::Tag => return Ok(words(&title.text, &Face::Sans, TAG_SIZE, 0.0, WHITE)?.into_iter().collect()),
        };
        let bounds = Size::new(room.min(4.0 * picture_height * unit) as u32, (picture_height * unit) as u32);
        let picture = title
            .image
            .as_ref()
            .map(|it| still::load_fitted(&self.path_of(&it.media), bounds).map_err(|error| error.about(&it.name)));
        let (colour, is_large) = (title.colour.unwrap_or(WHITE), heading_size > 6.0);
        let mut picture = picture.transpose()?;
        // A logo that is given a colour becomes a silhouette in it.
        if let Some((logo, colour)) = picture.as_mut().zip(title.colour).filter(|_| title.kind == TitleKind::Logo) {
            logo.pixels_mut().for_each(|pixel| pixel.0[..3].copy_from_slice(&colour));
        }
        if title.design == TitleDesign::Poster {
            let flanked = |row| match row {
                Row::Words(words, colour) if words.sides[0] + 2.0 * FLANK * unit < room => {
                    Row::Flanked(words, colour, [FLANK * unit, (0.16 * unit).max(1.0)])
                }
                other => other,
            };
            let rows = [
                picture.map(Row::Picture),
                words(&title.text.to_uppercase(), &heading, heading_size * scale * 0.92, 0.16, colour)?,
                words(&title.subtitle.to_uppercase(), &small, 2.7, 0.32, colour)?.map(flanked),
            ];
            return Ok(rows.into_iter().flatten().collect());
        }
        let has_rule =
            is_large && !title.text.is_empty() && !title.subtitle.is_empty() && title.design == TitleDesign::Plain;
        let rows = [
            picture.map(Row::Picture),
            words(&title.text, &heading, heading_size * scale, spacing, colour)?,
            has_rule.then_some(Row::Rule([8.0 * unit, (0.35 * unit).max(1.0)])),
            words(&title.subtitle, &small, small_size, if is_large { 0.04 } else { 0.0 }, colour)?,
        ];
        Ok(rows.into_iter().flatten().collect())
    }

    /// A card's small print.
    fn footer(&self, overlay: &TextLayer, unit: f32, room: f32) -> Result<Option<Paragraph>> {
        let Some(title) = overlay.title.as_ref().filter(|title| !title.footer.is_empty()) else { return Ok(None) };
        let face = self.faces(title.font.as_ref().or(overlay.lettering.font.as_ref()), overlay.lettering.style).1;
        let setting = Setting {
            face: &face,
            pixels: FOOTER_SIZE * unit,
            spacing: 0.06,
            leading: 1.4,
            room,
            is_centred: !is_flush_left(overlay),
        };
        Paragraph::set(&title.footer, &setting).map(Some)
    }

    pub(crate) fn check_text(&self, overlay: &TextLayer) -> Result<()> {
        self.rows(overlay, 2.0, 1e4).and(self.footer(overlay, 2.0, 1e4)).map(drop)
    }

    pub(crate) fn drawn(&self, overlay: &TextLayer, size: Size) -> Result<Drawn> {
        let ([under, ink], margins) = self.sheets(overlay, size)?;
        let colour = overlay.title.as_ref().and_then(|title| title.colour).unwrap_or(WHITE);
        Ok(Drawn { under, ink, colour, margins })
    }

    /// Draws the overlay on a transparent sheet.
    pub(crate) fn sheet(&self, overlay: &TextLayer, size: Size) -> Result<RgbaImage> {
        let [mut under, ink] = self.sheets(overlay, size)?.0;
        imageops::overlay(&mut under, &ink, 0, 0);
        Ok(under)
    }

    /// What lies under the ink, the ink, and its margins.
    fn sheets(&self, overlay: &TextLayer, size: Size) -> Result<([RgbaImage; 2], [f32; 4])> {
        let ([width, height], kind) = ([size.width as f32, size.height as f32], kind_of(overlay));
        let [top, bottom, left, right] = overlay.safe_margins;
        let safe = Rectangle {
            left: left * width,
            top: top * height,
            width: (1.0 - left - right) * width,
            height: (1.0 - top - bottom) * height,
        };
        let (full_unit, has_plate) =
            (width.min(height) / 100.0, matches!(kind, None | Some(TitleKind::LowerThird | TitleKind::Tag)));
        // The text is centred in the picture, unless the platform's margins are so uneven that this would leave too
        // little.
        let even = (1.0 - 2.0 * left.max(right)) * width;
        let (middle, room) =
            if even > 0.6 * width { (width / 2.0, even) } else { (safe.left + safe.width / 2.0, safe.width) };
        let padding = if has_plate { [2.2 * full_unit, 1.1 * full_unit] } else { [0.0; 2] };
        let is_in_the_corner = design_of(overlay) == TitleDesign::Corner;
        let indent = if is_in_the_corner { BAR_GAP * full_unit } else { 0.0 };
        let scale = overlay.title.as_ref().and_then(|title| title.scale).unwrap_or(1.0) as f32;
        let (room, mut unit) = (room - 2.0 * padding[0] - indent, full_unit * scale);
        let footer = self.footer(overlay, full_unit, room).map_err(|error| error.about(&overlay.id))?;
        let footer_height = footer.as_ref().map_or(0.0, |footer| footer.sides[1] + 4.0 * full_unit);
        let (rows, gap, block) = loop {
            // A caption's lines are already broken.
            let rows = self
                .rows(overlay, unit, if kind.is_none() { 1e5 } else { room })
                .map_err(|error| error.about(&overlay.id))?;
            let gap = if has_plate {
                0.2 * unit
            } else if is_in_the_corner {
                1.0 * unit
            } else {
                2.4 * unit
            };
            let block =
                rows.iter().map(Row::sides).fold([0.0, -gap], |[widest, down], [w, h]| [w.max(widest), down + gap + h]);
            if block[0] <= room + 1.0 && block[1] <= 0.8 * safe.height || unit < 0.3 * full_unit * scale.min(1.0) {
                break (rows, gap, [block[0] + 2.0 * padding[0], block[1].max(0.0) + 2.0 * padding[1]]);
            }
            unit *= 0.92;
        };
        let floor = safe.top + safe.height - block[1];
        let [x, y] = match (overlay.title.as_ref().and_then(|title| title.position), kind) {
            (Some([x, y]), _) => [x * width - block[0] / 2.0, y * height - block[1] / 2.0],
            (_, None) => [middle - block[0] / 2.0, if overlay.lettering.captions_high { safe.top } else { floor }],
            (_, Some(TitleKind::LowerThird)) => [safe.left, (floor - CAPTION_ROOM * full_unit).max(safe.top)],
            _ if is_in_the_corner => [safe.left + indent, floor - footer_height.max(4.0 * full_unit)],
            (_, Some(TitleKind::Logo)) => [safe.left, safe.top],
            (_, Some(TitleKind::Tag)) => [safe.left + safe.width - block[0], safe.top],
            _ => [middle - block[0] / 2.0, safe.top + (safe.height - block[1]) / 2.0],
        };
        let area = Rectangle { left: x, top: y, width: block[0], height: block[1] };
        let [mut under, mut ink] = [(); 2].map(|()| RgbaImage::new(size.width, size.height));
        let mut down = y + padding[1];
        for row in rows {
            let [w, h] = row.sides();
            let across = if is_flush_left(overlay) { x + padding[0] } else { x + (block[0] - w) / 2.0 };
            match row {
                Row::Picture(picture) => imageops::overlay(&mut ink, &picture, across as i64, down as i64),
                Row::Words(paragraph, colour) => paragraph.draw(&mut ink, [across, down], colour),
                Row::Flanked(paragraph, colour, [flank, height]) => {
                    paragraph.draw(&mut ink, [across + flank, down], colour);
                    let (top, width) = ((down + (h - height) / 2.0).round(), 0.75 * flank);
                    for left in [across, across + w - width] {
                        fill(&mut ink, Rectangle { left, top, width, height }, overlay.lettering.accent, 1.0, 0.0, 1.0);
                    }
                }
                Row::Rule(_) => fill(
                    &mut ink,
                    Rectangle { left: across, top: down, width: w, height: h },
                    overlay.lettering.accent,
                    1.0,
                    0.0,
                    1.0,
                ),
            }
            down += h + gap;
        }
        if is_in_the_corner {
            fill(
                &mut ink,
                Rectangle { left: x - indent, width: 0.6 * full_unit, ..area },
                overlay.lettering.accent,
                1.0,
                0.0,
                1.0,
            );
        }
        if let Some(footer) = footer {
            let left = if is_in_the_corner { safe.left + indent } else { middle - footer.sides[0] / 2.0 };
            let corner = [left, safe.top + safe.height - footer.sides[1]];
            footer.draw(&mut under, corner, overlay.title.as_ref().and_then(|title| title.colour).unwrap_or(WHITE));
        }
        match kind {
            None | Some(TitleKind::Tag) => fill(&mut under, area, [0; 3], PLATE_OPACITY, 0.9 * full_unit, 1.0),
            Some(TitleKind::LowerThird) => {
                fill(&mut under, area, overlay.lettering.backdrop, 0.78, 0.0, 1.0);
                fill(&mut under, Rectangle { width: 0.6 * full_unit, ..area }, overlay.lettering.accent, 1.0, 0.0, 1.0);
            }
            Some(TitleKind::Logo) => {}
            Some(_) if overlay.is_on_card => {}
            // So wide and soft a band reads as light, not as a box.
            Some(_) => {
                let band = Rectangle { left: -width, width: 3.0 * width, ..area.grown(14.0 * full_unit) };
                fill(&mut under, band, [0; 3], 0.44, 0.0, 36.0 * full_unit);
            }
        }
        Ok(([under, ink], [y / height, 1.0 - (y + block[1]) / height, x / width, 1.0 - (x + block[0]) / width]))
    }
}
