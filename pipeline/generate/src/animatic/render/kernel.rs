//! Sampling between pixels with a cubic B-spline.
//!
//! A sharper kernel is crisp on a pixel and soft between two, so a slow move would pulse. The B-spline is almost
//! equally soft everywhere, and the texture is sharpened once to match.
//!
//! The loops are shaped for the compiler to vectorise: four taps travel as one `u32`, and fetching them is kept
//! apart from the arithmetic. No step is fused or reordered, so every instruction set gives the same bytes.

use multiversion::multiversion;

use super::{Raster, texture::Plane};

/// Adding this to a small float leaves its nearest integer in the low bits, which is far quicker than `as`.
const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
pub fn round(value: f32) -> i32 {
    (value + ROUNDER).to_bits() as i32 - ROUNDER.to_bits() as i32
}

/// The sample at or before `position`, kept within `first..=last`, and the fraction of the way to the next.
#[inline(always)]
pub fn split(position: f32, first: f32, last: f32) -> (u32, f32) {
    let position = if position > first { position } else { first };
    let position = if position < last { position } else { last };
    // Just under a half, so that a whole position does not round down to the sample before it.
    let whole = round(position - 0.499);
    (whole as u32, position - whole as f32)
}

/// The first of the four taps round `position`, on a side of `count` samples.
#[inline(always)]
fn first_tap(position: f32, count: usize) -> (u32, f32) {
    split(position - 1.0, 0.0, (count - 4) as f32)
}

#[inline(always)]
fn weights(fraction: f32) -> [f32; 4] {
    let rest = 1.0 - fraction;
    let outer = |t: f32| t * t * t * (1.0 / 6.0);
    let inner = |t: f32| 2.0 / 3.0 + t * t * (0.5 * t - 1.0);
    [outer(rest), inner(fraction), inner(rest), outer(fraction)]
}

#[inline(always)]
fn weighed(values: [f32; 4], weights: [f32; 4]) -> f32 {
    (values[0] * weights[0] + values[1] * weights[1]) + (values[2] * weights[2] + values[3] * weights[3])
}

#[inline(always)]
fn unpacked(taps: u32) -> [f32; 4] {
    let tap = |shift: u32| (taps >> shift & 0xFF) as i32 as f32;
    [tap(0), tap(8), tap(16), tap(24)]
}

fn fetch(samples: &[u8], starts: &[u32], taps: &mut [u32]) {
    for (taps, &start) in taps.iter_mut().zip(starts) {
        let start = start as usize;
        *taps = samples.get(start..start + 4).and_then(|run| run.try_into().ok()).map_or(0, u32::from_le_bytes);
    }
}

/// The places in a plane that one row of a frame shows, and room to work in.
pub struct Points {
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    starts: Vec<u32>,
    taps: [Vec<u32>; 4],
    line: Vec<u8>,
}

impl Points {
    pub fn new(count: usize) -> Self {
        let (xs, starts) = (vec![0.0; count], vec![0; count]);
        Self { ys: xs.clone(), xs, taps: [(); 4].map(|()| starts.clone()), starts, line: Vec::new() }
    }

    /// Puts them on a straight line.
    pub fn lay(&mut self, first: [f64; 2], step: [f64; 2]) {
        for (axis, positions) in [&mut self.xs, &mut self.ys].into_iter().enumerate() {
            let (first, step) = (first[axis] as f32, step[axis] as f32);
            positions.iter_mut().zip(0_i32..).for_each(|(position, at)| *position = first + at as f32 * step);
        }
    }

    /// Finds their taps in planes of this one's size. The positions become the fractions that are left over.
    pub fn settle(&mut self, plane: &Plane) {
        settle(&mut self.xs, &mut self.ys, &mut self.starts, plane.width, plane.height);
    }

    pub fn sample(&mut self, plane: &Plane, target: &mut [u8]) {
        for (row, taps) in self.taps.iter_mut().enumerate() {
            fetch(&plane.samples[row * plane.width..], &self.starts, taps);
        }
        blend_squares(&self.taps, &self.xs, &self.ys, target);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn settle(xs: &mut [f32], ys: &mut [f32], starts: &mut [u32], width: usize, height: usize) {
    for ((x, y), start) in xs.iter_mut().zip(ys).zip(starts) {
        let ((column, across), (row, down)) = (first_tap(*x, width), first_tap(*y, height));
        (*x, *y, *start) = (across, down, row * width as u32 + column);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn blend_squares(taps: &[Vec<u32>; 4], across: &[f32], down: &[f32], target: &mut [u8]) {
    let count = target.len();
    let (a, b, c, d) = (&taps[0][..count], &taps[1][..count], &taps[2][..count], &taps[3][..count]);
    let (across, down) = (&across[..count], &down[..count]);
    for x in 0..count {
        let in_row = weights(across[x]);
        let row = |taps: u32| weighed(unpacked(taps), in_row);
        target[x] = round(weighed([row(a[x]), row(b[x]), row(c[x]), row(d[x])], weights(down[x]))) as u8;
    }
}

/// The quick way, for a frame with no roll or parallax: all its rows have the same taps and weights.
pub struct Columns {
    /// The part of a plane's row that the frame shows. `starts` count from its start.
    seen: std::ops::Range<usize>,
    starts: Vec<u32>,
    weights: [Vec<f32>; 4],
}

impl Columns {
    pub fn new(raster: &Raster, plane: &Plane) -> Self {
        let taps =
            (0..raster.width).map(|x| first_tap((raster.first[0] + x as f64 * raster.across[0]) as f32, plane.width));
        let (starts, fractions): (Vec<u32>, Vec<f32>) = taps.unzip();
        let (first, last) =
            starts.iter().fold((u32::MAX, 0), |(first, last), &start| (first.min(start), last.max(start)));
        Self {
            seen: first as usize..last as usize + 4,
            starts: starts.iter().map(|start| start - first).collect(),
            weights: [0, 1, 2, 3].map(|tap| fractions.iter().map(|&fraction| weights(fraction)[tap]).collect()),
        }
    }

    pub fn sample(&self, plane: &Plane, y: f64, room: &mut Points, target: &mut [u8]) {
        let (top, fraction) = first_tap(y as f32, plane.height);
        let rows = [0, 1, 2, 3].map(|tap| &plane.samples[(top as usize + tap) * plane.width..][self.seen.clone()]);
        room.line.resize(self.seen.len(), 0);
        blend_rows(rows, weights(fraction), &mut room.line);
        fetch(&room.line, &self.starts, &mut room.taps[0]);
        blend_runs(&room.taps[0], &self.weights, target);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn blend_rows(rows: [&[u8]; 4], weights: [f32; 4], target: &mut [u8]) {
    let count = target.len();
    let (a, b, c, d) = (&rows[0][..count], &rows[1][..count], &rows[2][..count], &rows[3][..count]);
    for x in 0..count {
        target[x] = round(weighed([a[x].into(), b[x].into(), c[x].into(), d[x].into()], weights)) as u8;
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn blend_runs(taps: &[u32], weights: &[Vec<f32>; 4], target: &mut [u8]) {
    let count = target.len();
    let (a, b, c, d) = (&weights[0][..count], &weights[1][..count], &weights[2][..count], &weights[3][..count]);
    let taps = &taps[..count];
    for x in 0..count {
        target[x] = round(weighed(unpacked(taps[x]), [a[x], b[x], c[x], d[x]])) as u8;
    }
}
