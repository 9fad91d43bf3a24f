//! Drawing a row of a frame that has roll or parallax.

use multiversion::multiversion;

use super::{
    Raster,
    kernel::{Points, fetch, round},
    relief::{Offset, Relief},
    texture::Plane,
};

/// Neighbouring offsets that differ by more than this many cells belong to different surfaces.
const SEAM_CELLS: f32 = 1.0;

/// One thread's room to work in. It draws from any plane of the size that it was made for.
pub struct Warp<'a> {
    raster: Raster,
    plane: &'a Plane,
    relief: Option<&'a Relief>,
    points: Points,
    /// The row's places among the relief's cells, and the offsets above and below each.
    in_relief: Points,
    corners: [Vec<[Offset; 2]>; 2],
    on_seam: Vec<u8>,
    seams: Seams,
}

/// Where one surface meets another, a blend of offsets would show what is hidden between them, as a sparkling
/// fringe. So such a pixel is sampled by each of its four offsets, and the colours are blended.
#[derive(Default)]
struct Seams {
    pixels: Vec<(usize, [f32; 4])>,
    points: Points,
    colours: Vec<u8>,
}

impl<'a> Warp<'a> {
    pub fn new(raster: Raster, plane: &'a Plane, relief: Option<&'a Relief>) -> Self {
        let (points, in_relief, seams) = Default::default();
        let corners = [(); 2].map(|()| vec![Default::default(); raster.width]);
        Self { raster, plane, relief, points, in_relief, corners, on_seam: vec![0; raster.width], seams }
    }

    /// Works out where the colours of row `y` lie.
    pub fn aim(&mut self, y: usize) {
        let raster = self.raster.within(&self.plane.cells);
        self.points.lay(&raster, y);
        if let Some(relief) = self.relief {
            self.in_relief.lay(&self.raster.within(&relief.cells), y);
            self.in_relief.settle(relief.sides(), 2);
            for (row, corners) in self.corners.iter_mut().enumerate() {
                fetch(&relief.offsets[row * relief.sides()[0]..], &self.in_relief.starts, corners);
            }
            let scale = [0, 1].map(|axis| (relief.cells.pitch[axis] / self.plane.cells.pitch[axis]) as f32);
            displace(&mut self.points, &self.in_relief, &self.corners, scale, &mut self.on_seam);
            self.split_seams(scale);
        }
        self.points.settle(self.plane.sides(), 4);
    }

    pub fn sample(&mut self, plane: &Plane, target: &mut [u8]) {
        self.points.sample(plane, target);
        let Seams { pixels, points, colours } = &mut self.seams;
        colours.resize(4 * pixels.len(), 0);
        points.sample(plane, colours);
        for (&(x, shares), colours) in pixels.iter().zip(colours.chunks_exact(4)) {
            let blend = shares.iter().zip(colours).map(|(share, &colour)| share * f32::from(colour));
            target[x] = round(blend.sum()) as u8;
        }
    }

    fn split_seams(&mut self, scale: [f32; 2]) {
        const RUN: usize = 16;
        let Seams { pixels, points, .. } = &mut self.seams;
        pixels.clear();
        points.xs.clear();
        points.ys.clear();
        // Seams are few, so whole runs are passed over at once.
        let runs = self.on_seam.chunks(RUN).enumerate().filter(|(_, run)| **run != [0; RUN]);
        for x in runs.flat_map(|(at, run)| at * RUN..at * RUN + run.len()).filter(|&x| self.on_seam[x] != 0) {
            let (across, down) = (self.in_relief.xs[x], self.in_relief.ys[x]);
            pixels.push((
                x,
                [(1.0 - across) * (1.0 - down), across * (1.0 - down), (1.0 - across) * down, across * down],
            ));
            for offset in self.corners[0][x].iter().chain(&self.corners[1][x]) {
                points.xs.push(self.points.xs[x] + offset.across() * scale[0]);
                points.ys.push(self.points.ys[x] + offset.down() * scale[1]);
            }
        }
        points.settle(self.plane.sides(), 4);
    }
}

/// Moves each point by the blend of its corners' offsets, or else marks it as on a seam.
#[multiversion(targets("x86_64+avx2"))]
fn displace(
    points: &mut Points,
    fractions: &Points,
    corners: &[Vec<[Offset; 2]>; 2],
    scale: [f32; 2],
    on_seam: &mut [u8],
) {
    let count = on_seam.len();
    let (xs, ys) = (&mut points.xs[..count], &mut points.ys[..count]);
    let (across, down) = (&fractions.xs[..count], &fractions.ys[..count]);
    let (above, below) = (&corners[0][..count], &corners[1][..count]);
    for x in 0..count {
        let ([a, b], [c, d]) = (above[x], below[x]);
        let (right, torn_across) = blend([a.across(), b.across(), c.across(), d.across()], across[x], down[x]);
        let (lower, torn_down) = blend([a.down(), b.down(), c.down(), d.down()], across[x], down[x]);
        let torn = torn_across | torn_down;
        xs[x] += if torn { 0.0 } else { right * scale[0] };
        ys[x] += if torn { 0.0 } else { lower * scale[1] };
        on_seam[x] = torn.into();
    }
}

/// The value between four corners, and whether a seam runs between them.
#[inline(always)]
fn blend([a, b, c, d]: [f32; 4], across: f32, down: f32) -> (f32, bool) {
    let (above, below) = (a + (b - a) * across, c + (d - c) * across);
    let torn = ((b - a).abs() > SEAM_CELLS) | ((d - c).abs() > SEAM_CELLS) | ((below - above).abs() > SEAM_CELLS);
    (above + (below - above) * down, torn)
}
