//! Parallax: for each point that the camera sees, how far away in the still its colour lies.
//!
//! Things are shifted by their relief, first down the columns and then along the rows. On a line, near things cover
//! what they run into, and the gap that they leave is closed by stretching the background beside it. So no pixel is
//! left empty or shown twice, and near things keep their shape. Only offsets go through the two passes: the colours
//! are sampled once.

use rayon::prelude::*;
use wide::f32x4;

use super::{
    Cells, Raster, Sweep,
    kernel::{Points, round, split},
};
use crate::animatic::{
    Pose, Scene,
    grid::Grid,
    scene::{Depth, Edges},
};

/// Cells along the frame's longer side.
const EXACT_CELLS: f64 = 1280.0;
const LOOSE_CELLS: f64 = 320.0;
/// How far a loose map's edges may be from the picture's, in the still's longer side.
const LOOSE_EDGE_ERROR: f64 = 0.006;
const LOOSE_BLUR_CELLS: usize = 2;
/// How much the background beside a loose edge may be stretched or squeezed.
const LOOSE_STRAIN: f64 = 0.4;
/// Lines are shifted in whole numbers of this fraction of a cell.
const CELL: i32 = 1024;
/// The most that a cell of background grows by, to close a gap.
const MOST_STRETCH: i32 = CELL * 3 / 4;

pub struct Relief {
    cells: Cells,
    /// Nearness less the subject's. A row of this grid is a column of the still.
    columns: Grid,
    /// After the first pass, column by column: the relief, and the offset down.
    halfway: Vec<[f32; 2]>,
    /// Row by row: the offsets across and down, in cells.
    offsets: Vec<[f32; 2]>,
}

impl Relief {
    pub fn new(scene: &Scene, depth: &Depth, sweep: &Sweep) -> Self {
        let longer_side = sweep.area[0].length().max(sweep.area[1].length());
        let cells_a_side = if depth.edges == Edges::Exact { EXACT_CELLS } else { LOOSE_CELLS };
        let pitch = (longer_side / cells_a_side).max(sweep.pixel);
        let area = sweep.area.map(|span| span.grown(2.0 * pitch));
        let counts = area.map(|span| (span.length() / pitch).ceil() as usize);
        let bounds = scene.bounds();
        let nearness = depth.nearness.window([0, 1].map(|axis| area[axis].fractions_of(bounds[axis])), counts);
        // Near things are grown past their outlines, so that all the strain falls on the background.
        let nearness = match depth.edges {
            Edges::Exact => {
                nearness.dilated((1.0 / depth.nearness.width as f64 / pitch).round().clamp(1.0, 8.0) as usize)
            }
            Edges::Loose => {
                let error = (LOOSE_EDGE_ERROR * bounds[1].length().max(1.0) / pitch).min(8.0) as usize;
                let grown = nearness.blurred(1).dilated(error + 2 * LOOSE_BLUR_CELLS);
                grown
                    .banked((LOOSE_STRAIN * pitch / sweep.parallax) as f32)
                    .blurred(LOOSE_BLUR_CELLS)
                    .blurred(LOOSE_BLUR_CELLS)
            }
        };
        let subject = scene.subject_nearness();
        let offsets = vec![[0.0; 2]; nearness.values.len()];
        let columns = nearness.map(|nearness| nearness - subject).transposed();
        Self { cells: Cells::covering(area, counts), columns, halfway: offsets.clone(), offsets }
    }

    pub fn look_from(&mut self, pose: &Pose) {
        let [across, down] = [0, 1].map(|axis| Shift::new(pose, &self.cells, axis));
        let [height, width] = self.columns.sides();
        self.halfway.par_chunks_mut(height).enumerate().for_each_init(Line::default, |line, (x, column)| {
            let relief = self.columns.row(x);
            line.shift(relief, down);
            line.carry(relief, column, |offset, relief| [relief, offset]);
        });
        let room = || (Line::default(), vec![0.0; width], vec![0.0; width]);
        self.offsets.par_chunks_mut(width).enumerate().for_each_init(room, |(line, relief, dropped), (y, row)| {
            for ((relief, dropped), column) in
                relief.iter_mut().zip(&mut *dropped).zip(self.halfway.chunks_exact(height))
            {
                [*relief, *dropped] = column[y];
            }
            line.shift(relief, across);
            line.carry(dropped, row, |offset, dropped| [offset, dropped]);
        });
    }

    /// Moves row `y` of `raster`, laid out in `plane`'s cells, to where its colours are.
    pub fn displace(&self, points: &mut Points, raster: &Raster, y: usize, plane: &Cells) {
        let [height, width] = self.columns.sides();
        let raster = raster.within(&self.cells);
        let [first, step] = [raster.row_start(y), raster.across].map(|pair| pair.map(|length| length as f32));
        let scale = [0, 1].map(|axis| (self.cells.pitch[axis] / plane.pitch[axis]) as f32);
        let offsets = self.offsets.as_flattened();
        let two_cells = |at: usize| f32x4::from_array(offsets[2 * at..2 * at + 4].try_into().unwrap_or_default());
        for ((x, y), at) in points.xs.iter_mut().zip(&mut points.ys).zip(0_i32..) {
            let (column, across) = split(first[0] + at as f32 * step[0], 0.0, (width - 2) as f32);
            let (row, down) = split(first[1] + at as f32 * step[1], 0.0, (height - 2) as f32);
            let cell = row as usize * width + column as usize;
            let (above, below) = (two_cells(cell), two_cells(cell + width));
            let [left_x, left_y, right_x, right_y] = (above + (below - above) * f32x4::splat(down)).to_array();
            *x += (left_x + (right_x - left_x) * across) * scale[0];
            *y += (left_y + (right_y - left_y) * across) * scale[1];
        }
    }
}

/// A pose's parallax along one axis, counted in cells.
#[derive(Clone, Copy)]
struct Shift {
    slide: f32,
    spread: f32,
}

impl Shift {
    fn new(pose: &Pose, cells: &Cells, axis: usize) -> Self {
        let parallax = pose.parallax(axis);
        let slide = (parallax.slide - parallax.spread * cells.origin[axis]) / cells.pitch[axis];
        Self { slide: slide as f32, spread: parallax.spread as f32 }
    }

    /// Above 0 where near things move towards the start of the line.
    fn backwards_at(self, cell: f32) -> f32 {
        self.slide - self.spread * cell
    }
}

/// One row or column being shifted.
#[derive(Default)]
struct Line {
    /// How far each cell moves, in [`CELL`]s.
    moves: Vec<i32>,
    /// For each place, how far away the cell that ends up there comes from.
    offsets: Vec<f32>,
}

impl Line {
    fn shift(&mut self, relief: &[f32], shift: Shift) {
        self.offsets.resize(relief.len(), 0.0);
        if shift.slide == 0.0 && shift.spread == 0.0 {
            return self.offsets.fill(0.0);
        }
        self.moves.resize(relief.len(), 0);
        for ((moved, relief), cell) in self.moves.iter_mut().zip(relief).zip(0_i32..) {
            *moved = round(-relief * shift.backwards_at(cell as f32) / (1.0 - relief * shift.spread) * CELL as f32);
        }
        // On the two sides of the point that the camera heads for, near things go opposite ways.
        let heading =
            if shift.spread == 0.0 { 0 } else { ((shift.slide / shift.spread).ceil() as usize).min(relief.len()) };
        for run in [0..heading, heading..relief.len()] {
            let middle = (run.start + run.end) as f32 / 2.0 - 0.5;
            let (moves, offsets) = (&mut self.moves[run.clone()], &mut self.offsets[run]);
            if shift.backwards_at(middle) >= 0.0 {
                trace_back(moves, offsets);
            } else {
                mirror(moves);
                trace_back(moves, offsets);
                mirror(offsets);
            }
        }
    }

    /// Gives each place its offset, and the one of `values` that ends up there.
    fn carry(&self, values: &[f32], target: &mut [[f32; 2]], pair: impl Fn(f32, f32) -> [f32; 2]) {
        let last = (values.len() - 2) as f32;
        for ((target, &offset), place) in target.iter_mut().zip(&self.offsets).zip(0_i32..) {
            let (cell, fraction) = split(place as f32 + offset, 0.0, last);
            let (before, after) = (values[cell as usize], values[cell as usize + 1]);
            *target = pair(offset, before + (after - before) * fraction);
        }
    }
}

fn mirror<T: Copy + std::ops::Neg<Output = T>>(lengths: &mut [T]) {
    lengths.reverse();
    lengths.iter_mut().for_each(|length| *length = -*length);
}

/// Turns where cells go into where places come from, on a run whose near things move towards its start.
fn trace_back(moves: &mut [i32], offsets: &mut [f32]) {
    let Some(last) = moves.len().checked_sub(1) else { return };
    // The background behind a near thing is drawn after it, less with every cell.
    let mut most = moves[0];
    for moved in moves.iter_mut() {
        *moved = most.min(*moved);
        most = *moved + MOST_STRETCH;
    }
    // Of the cells that land on one place, the latest is the nearest. So the search runs from the end.
    let mut cell = last;
    for (place, offset) in offsets.iter_mut().enumerate().rev() {
        let short_by = |cell: usize| (place as i32 - cell as i32) * CELL - moves[cell];
        while cell > 0 && short_by(cell) < 0 {
            cell -= 1;
        }
        let growth = moves[(cell + 1).min(last)] - moves[cell];
        let fraction = short_by(cell).max(0) as f32 / (CELL + growth).max(1) as f32;
        *offset = -(moves[cell] as f32 + growth as f32 * fraction) * (1.0 / CELL as f32);
    }
}
