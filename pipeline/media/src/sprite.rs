//! A drawing that is laid over frames, and can be moved, scaled and uncovered.

use image::RgbaImage;

use crate::{DeepFrame, deep::levels};

/// An uncovered sprite's edge is soft over this share of its width.
const SOFT_EDGE: f32 = 0.25;
const OPAQUE: f32 = u16::MAX as f32;

/// Pixels to lay over frames of one size and subsampling.
pub struct Sprite {
    /// The left, top, right and bottom of what is drawn, in pixels.
    bounds: [usize; 4],
    /// The samples within the bounds, each a level multiplied by its opacity, and that opacity.
    planes: [Vec<[u16; 2]>; 3],
}

/// How a sprite is drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    pub opacity: f32,
    /// The sprite grows about its middle.
    pub scale: f32,
    /// How far it is moved across and down, in pixels.
    pub shift: [f32; 2],
    /// How much of it shows, from the left.
    pub uncovered: f32,
}

impl Pose {
    pub const AT_REST: Self = Self { opacity: 1.0, scale: 1.0, shift: [0.0; 2], uncovered: 1.0 };
}

#[inline(always)]
fn lay(under: &mut u16, [level, cover]: [f32; 2], opacity: f32) {
    *under = (f32::from(*under) * (1.0 - cover * (opacity / OPAQUE)) + level * opacity + 0.5) as u16;
}

impl Sprite {
    /// `sheet` has straight alpha, and the size of `frame`.
    pub fn of(sheet: &RgbaImage, frame: &DeepFrame) -> Self {
        let drawn = sheet
            .enumerate_pixels()
            .filter(|(.., pixel)| pixel[3] > 0)
            .map(|(x, y, _)| [x as usize & !1, y as usize & !1]);
        let bounds = drawn
            .map(|[x, y]| [x, y, x + 2, y + 2])
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
        let bounds @ [left, top, right, bottom] = bounds.unwrap_or_default();
        let plane = |nth: usize| {
            let [across, down] = frame.steps()[nth];
            let sample = |x: usize, y: usize| {
                let mut sums = [0.0; 2];
                for (x, y) in (y..y + down).flat_map(|y| (x..x + across).map(move |x| (x, y))) {
                    let [r, g, b, alpha] = sheet
                        .get_pixel_checked(x as u32, y as u32)
                        .map_or([0.0; 4], |it| it.0.map(|level| f32::from(level) / 255.0));
                    sums = [sums[0] + levels([r, g, b])[nth] * alpha, sums[1] + OPAQUE * alpha];
                }
                sums.map(|sum| (sum / (across * down) as f32 + 0.5) as u16)
            };
            (top..bottom)
                .step_by(down)
                .flat_map(|y| (left..right).step_by(across).map(move |x| (x, y)))
                .map(|(x, y)| sample(x, y))
                .collect()
        };
        Self { bounds, planes: [0, 1, 2].map(plane) }
    }

    pub fn draw(&self, frame: &mut DeepFrame, pose: Pose) {
        let (pixels, steps) = (frame.size().width as usize, frame.steps());
        for ((plane, own), [across, down]) in
            frame.planes_mut().into_iter().zip(&self.planes).zip(steps).filter(|((_, own), _)| !own.is_empty())
        {
            let [left, top, width] =
                [self.bounds[0] / across, self.bounds[1] / down, (self.bounds[2] - self.bounds[0]) / across];
            if (Pose { opacity: 1.0, ..pose }) == Pose::AT_REST {
                for (row, own) in plane.chunks_mut(pixels / across).skip(top).zip(own.chunks(width)) {
                    row[left..]
                        .iter_mut()
                        .zip(own)
                        .for_each(|(under, own)| lay(under, own.map(f32::from), pose.opacity));
                }
                continue;
            }
            let sides = [width, own.len() / width].map(|side| side as f32);
            let middle = [
                left as f32 + sides[0] / 2.0 + pose.shift[0] / across as f32,
                top as f32 + sides[1] / 2.0 + pose.shift[1] / down as f32,
            ];
            let reach = |axis: usize| {
                let half = sides[axis] * pose.scale / 2.0 + 1.0;
                (middle[axis] - half) as usize..(middle[axis] + half).ceil() as usize
            };
            // This gives the sprite's own sample before a place in the frame, and how far past it the place is.
            let source = |at: usize, axis: usize| {
                let place = (at as f32 + 0.5 - middle[axis]) / pose.scale + sides[axis] / 2.0 - 0.5;
                (place.floor() as isize, place - place.floor())
            };
            let opacity = |x: isize| {
                pose.opacity * (((1.0 + SOFT_EDGE) * pose.uncovered - x as f32 / sides[0]) / SOFT_EDGE).clamp(0.0, 1.0)
            };
            let columns: Vec<_> = reach(0).map(|x| source(x, 0)).map(|(x, past)| (x, past, opacity(x))).collect();
            let between =
                |from: [f32; 2], to: [f32; 2], share: f32| [0, 1].map(|nth| from[nth] + (to[nth] - from[nth]) * share);
            for (y, row) in plane.chunks_mut(pixels / across).enumerate().take(reach(1).end).skip(reach(1).start) {
                let (y, lower) = source(y, 1);
                let rows = [y, y + 1].map(|y| own.chunks(width).nth(y as usize).unwrap_or_default());
                for (under, &(x, past, opacity)) in row.iter_mut().skip(reach(0).start).zip(&columns) {
                    let at =
                        |row: &[[u16; 2]], x: isize| row.get(x as usize).map_or([0.0; 2], |own| own.map(f32::from));
                    let [above, below] = rows.map(|row| between(at(row, x), at(row, x + 1), past));
                    lay(under, between(above, below, lower), opacity);
                }
            }
        }
    }

    /// The column and the row of each pixel at which the sprite is at least half opaque.
    pub fn solid(&self) -> impl Iterator<Item = [u32; 2]> {
        let [left, top, right, _] = self.bounds;
        let solid = self.planes[0].iter().enumerate().filter(|(_, [_, cover])| *cover > u16::MAX / 2);
        solid.map(move |(at, _)| [left + at % (right - left), top + at / (right - left)].map(|at| at as u32))
    }
}
