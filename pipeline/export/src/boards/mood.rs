//! The mood board.

use super::{MARGIN, PIXELS_A_POINT, Page};
use crate::text::{sheet::Rectangle, type_set::Face};
use image::{RgbImage, imageops};
use shotlock_media::still;
use shotlock_model::{Result, look::Swatch, media::Region};

const MOOD_WIDTH: f32 = 800.0;
pub struct Mood<'a> {
    pub title: &'a str,
    /// The logline and the style.
    pub words: [&'a str; 2],
    pub palette: &'a [Swatch],
    pub backdrop: [u8; 3],
    /// Rows of pictures, each with its subject and a name that may be empty.
    pub rows: Vec<Vec<(RgbImage, Option<Region>, String)>>,
}

impl Mood<'_> {
    pub fn board(&self) -> Result<RgbImage> {
        const GAP: f32 = 6.0;
        const MOST_ROW_HEIGHT: f32 = 260.0;
        let (room, rows) = (MOOD_WIDTH - 2.0 * MARGIN, || self.rows.iter().filter(|row| !row.is_empty()));
        let mut page = Page::new([MOOD_WIDTH, 300.0 + rows().count() as f32 * (MOST_ROW_HEIGHT + 24.0)], self.backdrop);
        let mut area = Rectangle { left: MARGIN, top: MARGIN - 8.0, width: room, height: 44.0 };
        for (text, face, points, level) in [
            (self.title, Face::SansBold, 28.0, 250),
            (self.words[0], Face::Sans, 12.0, 235),
            (self.words[1], Face::Sans, 9.5, 175),
        ] {
            area.top += page.write(text, &face, points, [level; 3], area)? + 4.0;
        }
        area.top += 12.0;
        for row in rows() {
            let shape = |picture: &RgbImage| (still::size_of(picture).aspect() as f32).clamp(0.6, 2.4);
            let (shapes, filled) =
                (row.iter().map(|(picture, ..)| shape(picture)).sum::<f32>(), room - GAP * (row.len() - 1) as f32);
            let mut place = Rectangle { height: (filled / shapes).min(MOST_ROW_HEIGHT), ..area };
            for (picture, focus, name) in row {
                place.width = filled * shape(picture) / shapes;
                page.show(picture, *focus, place)?;
                page.write(
                    name,
                    &Face::Sans,
                    8.5,
                    [215; 3],
                    Rectangle { top: place.top + place.height + 3.0, height: 13.0, ..place },
                )?;
                place.left += place.width + GAP;
            }
            area.top += place.height + GAP + if row.iter().any(|(.., name)| !name.is_empty()) { 16.0 } else { 0.0 };
        }
        let (mut place, all) =
            (Rectangle { height: 26.0, ..area }, self.palette.iter().map(|swatch| swatch.share).sum::<f32>());
        for Swatch { rgb, share } in self.palette {
            place.width = room * share / all;
            page.paint(*rgb, Rectangle { width: place.width + 0.3, ..place });
            place.left += place.width;
        }
        let picture = page.picture();
        Ok(imageops::crop_imm(&picture, 0, 0, picture.width(), ((area.top + 26.0 + MARGIN) * PIXELS_A_POINT) as u32)
            .to_image())
    }
}
