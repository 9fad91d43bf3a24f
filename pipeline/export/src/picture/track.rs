//! Follows an object through a take, by looking in each frame for the patch that is most like it.

use std::ops::Range;

use image::RgbImage;
use serde::{Deserialize, Serialize};
use shotlock_media::{Decode, FrameReader};
use shotlock_model::{Result, media::Size, time::Rate};
use shotlock_support::{cached, key_of};
use shotlock_timeline::cut::Footage;

use crate::Render;

const VERSION: u32 = 1;
const BOUNDS: Size = Size::new(400, 400);
/// The frames before the one that was drawn on are held in memory, so only this many are followed.
const MOST_FRAMES_BACK: u32 = 360;
/// The object is looked for within this many pixels of where it would be if it kept its speed.
const REACH: i32 = 30;
const GRID: i32 = 6;
/// Where no patch is within this many levels of the object, the object is taken to be hidden, and its mark waits.
const MOST_MISMATCH: f32 = 48.0;

/// How far the object has moved in each frame from `first` on, in fractions of the picture.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Track {
    first: u32,
    shifts: Vec<[f32; 2]>,
}

/// A point of the object: its offset from the middle, its weight, its colour at first and its colour lately.
type Point = ([i32; 2], f32, [f32; 3], [f32; 3]);

#[derive(Clone)]
struct Follower {
    points: Vec<Point>,
    at: [i32; 2],
    speed: [i32; 2],
}

fn colour(picture: &RgbImage, [x, y]: [i32; 2]) -> [f32; 3] {
    picture
        .get_pixel(x.clamp(0, picture.width() as i32 - 1) as u32, y.clamp(0, picture.height() as i32 - 1) as u32)
        .0
        .map(f32::from)
}

fn gap(a: [f32; 3], b: [f32; 3]) -> f32 {
    (0..3).map(|nth| (a[nth] - b[nth]).abs()).sum::<f32>() / 3.0
}

impl Follower {
    fn new(picture: &RgbImage, middle: [f32; 2], sides: [f32; 2]) -> Self {
        let size = [picture.width() as f32, picture.height() as f32];
        let at = [0, 1].map(|axis| (middle[axis] * size[axis]) as i32);
        let grid = || (-GRID..=GRID).flat_map(|y| (-GRID..=GRID).map(move |x| [x, y]));
        let place = |cell: [i32; 2], scale: f32| {
            [0, 1].map(|axis| {
                (cell[axis] as f32 / GRID as f32 * (sides[axis] * size[axis] / 2.0).max(4.0) * scale).round() as i32
            })
        };
        let seen = |place: [i32; 2]| colour(picture, [at[0] + place[0], at[1] + place[1]]);
        let around: Vec<_> =
            grid().filter(|cell| cell.iter().any(|it| it.abs() == GRID)).map(|cell| seen(place(cell, 1.4))).collect();
        // What also lies around the object is its background, which changes as it moves.
        let point = |cell: [i32; 2]| {
            let (place, off) =
                (place(cell, 1.0), (cell[0] * cell[0] + cell[1] * cell[1]) as f32 / (GRID * GRID) as f32);
            let novelty = around.iter().map(|&other| gap(seen(place), other)).fold(30.0, f32::min);
            (place, (-1.5 * off).exp() * (3.0 + novelty), seen(place), seen(place))
        };
        Self { points: grid().map(point).collect(), at, speed: [0; 2] }
    }

    fn mismatch(&self, picture: &RgbImage, at: [i32; 2]) -> f32 {
        let of_point = |&([x, y], weight, first, lately): &([i32; 2], f32, _, _)| {
            let seen = colour(picture, [at[0] + x, at[1] + y]);
            weight * (gap(seen, first) + gap(seen, lately)) / 2.0
        };
        self.points.iter().map(of_point).sum::<f32>() / self.points.iter().map(|point| point.1).sum::<f32>()
    }

    fn follow(&mut self, picture: &RgbImage) -> [i32; 2] {
        let expected = [0, 1].map(|axis| self.at[axis] + self.speed[axis]);
        let best = |around: [i32; 2], reach: i32, step: usize| {
            let places = (-reach..=reach)
                .step_by(step)
                .flat_map(|y| (-reach..=reach).step_by(step).map(move |x| [around[0] + x, around[1] + y]));
            let cost = |at: [i32; 2]| {
                self.mismatch(picture, at) + 0.05 * ((at[0] - expected[0]) as f32).hypot((at[1] - expected[1]) as f32)
            };
            places.map(|at| (cost(at), at)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f32::MAX, around))
        };
        let (cost, at) = best(best(expected, REACH, 2).1, 1, 1);
        if cost > MOST_MISMATCH {
            self.speed = [0; 2];
            return self.at;
        }
        (self.speed, self.at) = ([0, 1].map(|axis| (at[axis] - self.at[axis]) * 3 / 4), at);
        self.points.iter_mut().for_each(|([x, y], .., lately)| *lately = colour(picture, [at[0] + *x, at[1] + *y]));
        at
    }
}

impl Track {
    /// The object has this middle and these sides in frame `drawn_on`. All frames count at `rate`.
    pub fn of(
        render: &Render,
        take: &Footage,
        rate: Rate,
        object: [[f32; 2]; 2],
        drawn_on: u32,
        wanted: Range<u32>,
    ) -> Result<Self> {
        let (first, end) =
            (wanted.start.clamp(drawn_on.saturating_sub(MOST_FRAMES_BACK), drawn_on), wanted.end.max(drawn_on + 1));
        let path = render
            .cache
            .join("surveys")
            .join(format!("{}.json", key_of(&(VERSION, &take.media, rate, object, drawn_on, first, end)).to_hex()));
        cached(&path, || Self::followed(render, take, rate, object, drawn_on, first..end))
    }

    fn followed(
        render: &Render,
        take: &Footage,
        rate: Rate,
        object: [[f32; 2]; 2],
        drawn_on: u32,
        Range { start: first, end }: Range<u32>,
    ) -> Result<Self> {
        let clip = render.clip_of(take);
        let decode = Decode { rate: Some(rate), limit: Some(end), ..Decode::within(&clip.info, BOUNDS) };
        let mut reader = FrameReader::open_at(render.ffmpeg, &clip, decode, first)?;
        let earlier = (first..drawn_on).map(|_| reader.next_or_last().cloned()).collect::<Result<Vec<_>>>()?;
        let mut forward = Follower::new(&reader.next_or_last()?.to_rgb(), object[0], object[1]);
        let (mut backward, start) = (forward.clone(), forward.at);
        let mut places: Vec<_> = earlier.iter().rev().map(|frame| backward.follow(&frame.to_rgb())).collect();
        places.reverse();
        places.push(start);
        while let Some(frame) = reader.next_frame()? {
            places.push(forward.follow(&frame.to_rgb()));
        }
        let size = [decode.size.width as f32, decode.size.height as f32];
        Ok(Self {
            first,
            shifts: places.iter().map(|at| [0, 1].map(|axis| (at[axis] - start[axis]) as f32 / size[axis])).collect(),
        })
    }

    /// The shift is averaged over `reach` frames on either side.
    pub fn shift(&self, frame: u32, reach: u32) -> [f32; 2] {
        let at = |frame: u32| {
            self.shifts
                .get(frame.saturating_sub(self.first) as usize)
                .or(self.shifts.last())
                .copied()
                .unwrap_or_default()
        };
        let around = (0..=2 * reach).map(|nth| at((frame + nth).saturating_sub(reach)));
        around.fold([0.0; 2], |sum, shift| [0, 1].map(|axis| sum[axis] + shift[axis] / (2 * reach + 1) as f32))
    }
}
