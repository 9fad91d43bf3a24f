//! The slides that show a person's own picture or equations.

use std::path::Path;

use image::{Rgba, RgbaImage, imageops};
use shotlock_media::still;
use shotlock_model::{Result, media::Size};

use super::Slide;
use crate::text::formula::Formula;

const LARGEST_EM: f32 = 11.0;
/// The gap between equations, in ems.
const EQUATION_GAP: f32 = 0.8;
const PAPER_MARGIN: f32 = 2.5;

/// The left, top, width and height of what differs from the picture's corner.
pub(crate) fn content_of(picture: &RgbaImage) -> [u32; 4] {
    let ground = picture.get_pixel(0, 0).0;
    let differs =
        |Rgba(own): &Rgba<u8>| own[3].max(ground[3]) > 0 && own.iter().zip(ground).any(|(a, b)| a.abs_diff(b) > 6);
    let [mut left, mut top, mut right, mut foot] = [u32::MAX, u32::MAX, 0, 0];
    for (x, y, _) in picture.enumerate_pixels().filter(|(.., pixel)| differs(pixel)) {
        [left, top, right, foot] = [left.min(x), top.min(y), right.max(x + 1), foot.max(y + 1)];
    }
    if right == 0 { [0, 0, picture.width(), picture.height()] } else { [left, top, right - left, foot - top] }
}

/// The colour that the picture was drawn to stand on. Where it is transparent, that is white unless its ink is. A
/// photograph has none.
fn ground_of(picture: &RgbaImage) -> Option<[u8; 3]> {
    let lightness = |Rgba([r, g, b, _]): &Rgba<u8>| *r.min(g).min(b);
    let share = |holds: &dyn Fn(&Rgba<u8>) -> bool| {
        picture.pixels().filter(|it| holds(it)).count() as f32 / picture.pixels().len() as f32
    };
    if share(&|pixel| pixel[3] < 128) > 0.02 {
        let [dark, light] =
            [0..90, 200..256].map(|levels| share(&|it| it[3] >= 128 && levels.contains(&u32::from(lightness(it)))));
        return Some(if light > 50.0 * dark { [24, 27, 32] } else { [255; 3] });
    }
    (share(&|pixel| lightness(pixel) > 245) > 0.3).then_some([255; 3])
}

impl Slide {
    /// Lays the picture, as large as it fits, over the middle of this left, top, width and height.
    fn lay(&mut self, picture: &RgbaImage, [left, top, width, height]: [f32; 4]) {
        let [x, y] = self.canvas.pixels([left + width / 2.0, top + height / 2.0]);
        let corner = [x - picture.width() as f32 / 2.0, y - picture.height() as f32 / 2.0].map(|at| at.round() as i64);
        imageops::overlay(&mut self.canvas.sheet, picture, corner[0], corner[1]);
    }

    pub(super) fn picture(&mut self, path: &Path) -> Result<()> {
        let (unit, area) = (self.canvas.unit, [self.left, self.top - 2.0, self.width(), self.height() + 2.0]);
        let fitted = |margin: f32| {
            let [width, height] = [area[2], area[3]].map(|side| (((side - 2.0 * margin) * unit) as u32).max(2));
            still::load_fitted(path, Size::new(width, height))
        };
        let mut picture = fitted(0.0)?;
        if let Some(ground) = ground_of(&picture).filter(|&ground| Some(ground) != self.palette.paper) {
            picture = fitted(PAPER_MARGIN)?;
            let sides = [picture.width(), picture.height()].map(|side| side as f32 / unit + 2.0 * PAPER_MARGIN);
            self.canvas.plate([0, 1].map(|axis| area[axis] + (area[axis + 2] - sides[axis]) / 2.0), sides, 1.2, ground);
        }
        self.lay(&picture, area);
        Ok(())
    }

    /// What a page of another shape leaves of the slide has the colour of the page's own edge.
    pub(super) fn page(&mut self, path: &Path) -> Result<()> {
        let (width, height) = self.canvas.sheet.dimensions();
        let page = still::load_fitted(path, Size::new(width, height))?;
        let mut edge: Vec<_> = (0..page.height()).map(|y| page.get_pixel(page.width() - 1, y).0).collect();
        edge.sort_unstable();
        self.canvas.sheet = RgbaImage::from_pixel(width, height, edge[edge.len() / 2].into());
        self.lay(&page, [0.0, 0.0, self.sides[0], self.sides[1]]);
        Ok(())
    }

    pub(super) fn equations(&mut self, equations: &[String]) -> Result<()> {
        let all = equations.iter().map(|latex| Formula::of(latex, true)).collect::<Result<Vec<_>>>()?;
        let widest = all.iter().map(|it| it.width).fold(0.01, f32::max);
        let height = all.iter().map(|it| it.height + it.depth + EQUATION_GAP).sum::<f32>() - EQUATION_GAP;
        let size = LARGEST_EM.min(self.width() / widest).min(self.height() / height.max(0.01));
        let mut top = self.top + (self.height() - height * size) * 0.45;
        for formula in &all {
            self.canvas.formula(
                formula,
                [self.left + (self.width() - formula.width * size) / 2.0, top],
                size,
                self.palette.ink,
            );
            top += (formula.height + formula.depth + EQUATION_GAP) * size;
        }
        Ok(())
    }
}
