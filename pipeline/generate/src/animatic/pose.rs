//! Where the camera is on one frame.

use serde::{Deserialize, Serialize};
use shotlock_model::media::Size;

use super::span::{Area, Span};

/// The still hangs at the subject's distance, which is 1. Across and down it, lengths are in widths of the still,
/// from its centre.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// The point of the still in the middle of the frame: right, down.
    pub aim: [f64; 2],
    /// How much of the still the frame spans.
    pub width: f64,
    /// The camera's clockwise roll.
    pub roll_radians: f64,
    /// How far the camera is from where the still was taken: right, down, forward. This alone makes parallax.
    pub eye: [f64; 3],
}

/// Along one axis, what is seen at `p` on the subject's plane, and is `relief` nearer than the subject, lies at
/// `p + relief * (slide - spread * p)` in the still.
#[derive(Debug, Clone, Copy)]
pub(super) struct Parallax {
    pub slide: f64,
    pub spread: f64,
}

impl Parallax {
    /// The most that a relief of 1 is displaced within `span`.
    pub(crate) fn largest_in(self, span: Span) -> f64 {
        (self.slide - self.spread * span.start).abs().max((self.slide - self.spread * span.end).abs())
    }
}

impl Pose {
    pub(super) fn parallax(&self, axis: usize) -> Parallax {
        let distance = 1.0 - self.eye[2];
        Parallax { slide: self.eye[axis] / distance, spread: self.eye[2] / distance }
    }

    /// The upright box round all that the frame shows of the subject's plane.
    pub(super) fn view(&self, film: Size) -> Area {
        let sides = rolled_bounds([self.width, self.width / film.aspect()], self.roll_radians);
        [0, 1].map(|axis| Span::around(self.aim[axis], sides[axis]))
    }
}

/// The sides of the upright box round a rolled one.
pub(super) fn rolled_bounds([width, height]: [f64; 2], roll_radians: f64) -> [f64; 2] {
    let (sin, cos) = (roll_radians.sin().abs(), roll_radians.cos().abs());
    [width * cos + height * sin, height * cos + width * sin]
}
