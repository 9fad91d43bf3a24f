//! The word DRAFT, at the top, between what may stand in the corners. It is drawn from strokes, so it needs no font.

use shotlock_media::Frame;
use shotlock_model::media::Size;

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
const BLACK: f32 = 16.0;
const WHITE: f32 = 235.0;

pub(crate) struct DraftMark {
    pixels: Vec<Pixel>,
}

struct Pixel {
    index: usize,
    plate: f32,
    ink: f32,
}

impl DraftMark {
    pub fn new(size: Size) -> Self {
        let unit = (size.width.min(size.height) as f32 * LETTER_HEIGHT).max(SMALLEST_LETTER_PIXELS);
        let margin = 1.5 + PADDING;
        let (left, top) = ((size.width as f32 - WORD_WIDTH * unit) / 2.0, margin * unit);
        let span = |start: f32, length: f32, side: u32| {
            (start - unit) as u32..((start + (length + 1.0) * unit) as u32).min(side)
        };
        let coverage = |distance: f32| (0.5 - distance * unit).clamp(0.0, 1.0);
        let mut pixels = Vec::new();
        for y in span(top, 1.0, size.height) {
            for x in span(left, WORD_WIDTH, size.width) {
                let point = ((x as f32 + 0.5 - left) / unit, (y as f32 + 0.5 - top) / unit);
                pixels.push(Pixel {
                    index: y as usize * size.width as usize + x as usize,
                    plate: coverage(distance_to_plate(point)) * PLATE_OPACITY,
                    ink: coverage(distance_to_word(point) - HALF_STROKE),
                });
            }
        }
        Self { pixels }
    }

    pub fn draw(&self, frame: &mut Frame) {
        let [luma, ..] = frame.planes_mut();
        for pixel in &self.pixels {
            let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
            luma[pixel.index] = mix(mix(luma[pixel.index].into(), BLACK, pixel.plate), WHITE, pixel.ink).round() as u8;
        }
    }
}

fn distance_to_plate((x, y): Point) -> f32 {
    let outside =
        |at: f32, length: f32| ((at - length / 2.0).abs() - (length / 2.0 + PADDING - CORNER_RADIUS)).max(0.0);
    outside(x, WORD_WIDTH).hypot(outside(y, 1.0)) - CORNER_RADIUS
}

fn distance_to_word((x, y): Point) -> f32 {
    let to_letter = |(place, strokes): (usize, &&[&[Point]])| {
        let lines = strokes.iter().flat_map(|stroke| stroke.windows(2));
        lines.map(|line| distance_to_line((x - place as f32 * ADVANCE, y), line[0], line[1])).fold(f32::MAX, f32::min)
    };
    LETTERS.iter().enumerate().map(to_letter).fold(f32::MAX, f32::min)
}

fn distance_to_line(point: Point, from: Point, to: Point) -> f32 {
    let (along, offset) = ((to.0 - from.0, to.1 - from.1), (point.0 - from.0, point.1 - from.1));
    let share = ((offset.0 * along.0 + offset.1 * along.1) / (along.0 * along.0 + along.1 * along.1)).clamp(0.0, 1.0);
    (offset.0 - along.0 * share).hypot(offset.1 - along.1 * share)
}
