//! Whether a place looks the same when the drive comes back to it.

use serde::{Deserialize, Serialize};
use shotlock_media::Frame;
use shotlock_model::drive::{CameraPose, Track};

use crate::measure::correlation;

/// A drive has left a place once it is this share of the frame away, and is back once it is within `NEAR`.
const AWAY: f64 = 0.06;
const NEAR: f64 = 0.015;
/// The places that are looked for again lie this far apart in time.
const EVERY_SECONDS: f64 = 1.0;
/// A model may come back a little early or late, and this many cells aside.
const SLACK_SECONDS: f64 = 0.5;
const SLACK_CELLS: usize = 3;
const CELL_PIXELS: usize = 2;
/// Each cell is held against those within this reach, so that the sky's gradient does not make any two frames alike.
const SURROUND_CELLS: usize = 3;
/// A picture with less detail than this many levels shows no place that could be known again.
const LEAST_DETAIL: f32 = 0.5;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Return {
    /// When the drive was at the place, and when it is back.
    pub frames: [usize; 2],
    pub likeness: f64,
}

/// A frame's brightness, at a small size.
pub struct Glimpse {
    width: usize,
    cells: Vec<u8>,
}

impl Glimpse {
    pub fn of(frame: &Frame) -> Self {
        let (luma, width) = (frame.planes()[0], frame.size().width as usize);
        let mut cells = Vec::new();
        for rows in luma.chunks_exact(CELL_PIXELS * width) {
            let cell = |x: usize| {
                rows.chunks_exact(width)
                    .flat_map(|row| &row[x * CELL_PIXELS..][..CELL_PIXELS])
                    .map(|&it| usize::from(it))
                    .sum::<usize>()
            };
            cells.extend((0..width / CELL_PIXELS).map(|x| (cell(x) / CELL_PIXELS.pow(2)) as u8));
        }
        Self { width: width / CELL_PIXELS, cells }
    }

    /// Each row of cells, less the mean of each cell's surroundings.
    fn detail(&self) -> Vec<Vec<f32>> {
        let rows = Vec::from_iter(self.cells.chunks_exact(self.width));
        let around = |at: usize, side: usize| at.saturating_sub(SURROUND_CELLS)..(at + SURROUND_CELLS + 1).min(side);
        let cell = |x: usize, y: usize| {
            let (across, down) = (around(x, self.width), around(y, rows.len()));
            let sum: u32 =
                rows[down.clone()].iter().flat_map(|row| &row[across.clone()]).map(|&it| u32::from(it)).sum();
            f32::from(rows[y][x]) - sum as f32 / (across.len() * down.len()) as f32
        };
        (0..rows.len()).map(|y| (0..self.width).map(|x| cell(x, y)).collect()).collect()
    }
}

/// The cells that are left with a margin all round, shifted by `x` and `y` from the top left corner.
fn window(rows: &[Vec<f32>], [x, y]: [usize; 2]) -> Vec<f32> {
    let inner = |side: usize| side.saturating_sub(2 * SLACK_CELLS);
    rows.iter()
        .skip(y)
        .take(inner(rows.len()))
        .flat_map(|row| row.iter().skip(x).take(inner(row.len())))
        .copied()
        .collect()
}

fn distance(one: CameraPose, other: CameraPose) -> f64 {
    let aside = |[a, b]: [[f64; 2]; 2]| (a[0] - b[0]).hypot(a[1] - b[1]) / one.width();
    aside([one.aim(), other.aim()]).max((other.width() / one.width()).ln().abs() / 2.0)
}

/// The frames at which a drive has left the place of frame `first`, and at which it is nearest to it again.
fn trip(first: usize, frames: usize, apart: impl Fn(&usize) -> f64) -> Option<[usize; 2]> {
    let left = (first..frames).find(|at| apart(at) > AWAY)?;
    let near = (left..frames).skip_while(|at| apart(at) > NEAR).take_while(|at| apart(at) <= NEAR);
    Some([left, near.min_by(|a, b| apart(a).total_cmp(&apart(b)))?])
}

/// The drive's own camera stops at the plate's edge, and a model's may or may not. So a place is looked for where the
/// drive comes back to it either way, and the better likeness counts.
pub fn find(track: &Track, glimpses: &[Glimpse]) -> Vec<Return> {
    let [every, slack] = [EVERY_SECONDS, SLACK_SECONDS].map(|seconds| track.rate.frames(seconds).max(1) as usize);
    let path = track.path_without_edges();
    let judge = |first: usize| {
        let within_edges = |at: &usize| distance(track.frames[first].pose, track.frames[*at].pose);
        let without_edges = |at: &usize| {
            let [right, down, forward] = [0, 1, 2].map(|axis| path[*at][axis] - path[first][axis]);
            right.hypot(down).max(forward.abs() / 2.0)
        };
        let trips = [trip(first, glimpses.len(), within_edges)?, trip(first, glimpses.len(), without_edges)?];
        let place = window(&glimpses[first].detail(), [SLACK_CELLS; 2]);
        if place.iter().map(|it| it * it).sum::<f32>() <= LEAST_DETAIL.powi(2) * place.len() as f32 {
            return None;
        }
        let likeness = |glimpse: &Glimpse| {
            let (detail, shifts) = (glimpse.detail(), || 0..=2 * SLACK_CELLS);
            let windows = shifts().flat_map(|x| shifts().map(move |y| [x, y])).map(|at| window(&detail, at));
            windows.map(|seen| correlation(&place, &seen)).fold(0.0, f32::max)
        };
        let on_return = |[left, back]: [usize; 2]| {
            let around = glimpses.iter().take(back + slack + 1).skip(back.saturating_sub(slack).max(left));
            let best = around.step_by((slack / 4).max(1)).chain([&glimpses[back]]).map(likeness).fold(0.0, f32::max);
            Return { frames: [first, back], likeness: best.into() }
        };
        let distinct = if trips[0][1] == trips[1][1] { 1 } else { 2 };
        trips.into_iter().take(distinct).map(on_return).max_by(|a, b| a.likeness.total_cmp(&b.likeness))
    };
    (0..glimpses.len()).step_by(every).filter_map(judge).collect()
}
