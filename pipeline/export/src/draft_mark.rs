//! The word DRAFT, at the top, between what may stand in the corners. It is drawn from strokes, so it needs no font.

use image::RgbaImage;
use shotlock_model::media::Size;
use tiny_skia::{FillRule, LineCap, LineJoin, Mask, Path, PathBuilder, Rect, Stroke, Transform};

use crate::text::sheet::dab;

type Point = (f32, f32);

/// Each letter's strokes, in units of the letters' height from its top left.
const LETTERS: [&[&[Point]]; 5] = [
    &[&[
        (0.0, 0.0),
        (0.3, 0.0),
        (0.5, 0.06),
        (0.65, 0.22),
        (0.7, 0.5),
        (0.65, 0.78),
        (0.5, 0.94),
        (0.3, 1.0),
        (0.0, 1.0),
        (0.0, 0.0),
    ]],
    &[
        &[(0.0, 1.0), (0.0, 0.0), (0.38, 0.0), (0.55, 0.07), (0.63, 0.28), (0.55, 0.49), (0.38, 0.56), (0.0, 0.56)],
        &[(0.36, 0.56), (0.64, 1.0)],
    ],
    &[&[(-0.06, 1.0), (0.34, 0.0), (0.74, 1.0)], &[(0.08, 0.68), (0.6, 0.68)]],
    &[&[(0.06, 1.0), (0.06, 0.0), (0.66, 0.0)], &[(0.06, 0.5), (0.58, 0.5)]],
    &[&[(-0.06, 0.0), (0.68, 0.0)], &[(0.31, 0.0), (0.31, 1.0)]],
];
const ADVANCE: f32 = 1.12;
const WORD_WIDTH: f32 = 4.0 * ADVANCE + 0.68;
const HALF_STROKE: f32 = 0.085;
const PADDING: f32 = 0.6;
const CORNER_RADIUS: f32 = 0.35;
/// The letters' height, as a share of the picture's shorter side.
const LETTER_HEIGHT: f32 = 0.022;
const SMALLEST_LETTER_PIXELS: f32 = 6.0;
const PLATE_OPACITY: f32 = 0.55;

fn stroked(path: &Path, width: f32) -> Option<Path> {
    // The path is tiny until it is placed, so its curves are worked out more finely than usual.
    path.stroke(&Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() }, 64.0)
}

fn word() -> Option<Path> {
    let mut path = PathBuilder::new();
    for (strokes, place) in LETTERS.iter().zip(0_u8..) {
        for (nth, &(x, y)) in strokes.iter().flat_map(|stroke| stroke.iter().enumerate()) {
            let x = x + f32::from(place) * ADVANCE;
            if nth == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
        }
    }
    stroked(&path.finish()?, 2.0 * HALF_STROKE)
}

/// A rectangle, and the thick outline that rounds its corners.
fn plate() -> Option<[Path; 2]> {
    let margin = PADDING - CORNER_RADIUS;
    let inside = PathBuilder::from_rect(Rect::from_ltrb(-margin, -margin, WORD_WIDTH + margin, 1.0 + margin)?);
    let nearly = PathBuilder::from_rect(inside.bounds().outset(CORNER_RADIUS / 2.0, CORNER_RADIUS / 2.0)?);
    Some([stroked(&inside, 2.0 * CORNER_RADIUS)?, nearly])
}

/// The mark, on a transparent sheet of this size.
pub(crate) fn draft_mark(size: Size) -> RgbaImage {
    let unit = (size.width.min(size.height) as f32 * LETTER_HEIGHT).max(SMALLEST_LETTER_PIXELS);
    let (left, top) = ((size.width as f32 - WORD_WIDTH * unit) / 2.0, (1.5 + PADDING) * unit);
    let placed = Transform::from_scale(unit, unit).post_translate(left, top);
    // The coverage mask covers the picture's top rows, so its samples have the same indices as the picture's.
    let coverage = |paths: Vec<Path>| {
        let mut mask = Mask::new(size.width, size.height.min((top + 2.0 * unit) as u32))?;
        paths.iter().for_each(|path| mask.fill_path(path, FillRule::Winding, true, placed));
        Some(mask.take())
    };
    let plate = coverage(plate().into_iter().flatten().collect()).unwrap_or_default();
    let ink = coverage(word().into_iter().collect()).unwrap_or_default();
    let mut sheet = RgbaImage::new(size.width, size.height);
    for (coverage, colour, opacity) in [(plate, [0; 3], PLATE_OPACITY), (ink, [255; 3], 1.0)] {
        for (sample, index) in coverage.into_iter().zip(0..) {
            dab(
                &mut sheet,
                [index % size.width as i32, index / size.width as i32],
                colour,
                opacity * f32::from(sample) / 255.0,
            );
        }
    }
    sheet
}
