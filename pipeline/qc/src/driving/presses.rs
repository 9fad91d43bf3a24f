//! Whether the picture moves the way that each key asks.

use serde::{Deserialize, Serialize};
use shotlock_model::drive::{CameraAction, CameraPose, Track};

use crate::measure::Step;

/// A press is judged between these times after its start. Before, the camera may still glide from the last key.
const JUDGED_SECONDS: [f64; 2] = [0.2, 1.2];
/// Where the drive's own camera moves less than this share of the frame in a second, it has met the plate's edge.
const LEAST_SPEED: f64 = 0.03;
/// Models have speeds of their own, so this share of the drive's own movement will do.
const LEAST_SHARE: f64 = 0.2;
const WAYS: [[&str; 2]; 3] = [["left", "right"], ["up", "down"], ["back", "forward"]];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Press {
    pub frame: usize,
    pub way: String,
    pub is_obeyed: bool,
}

/// Whether an action asks for right, down or forward, as 1, or for the opposite, as -1. A look counts as a key does.
fn asked(action: &CameraAction, axis: usize) -> i8 {
    let look = action.look.get(axis).map_or(0, |&turn| i8::from(turn > 0.0) - i8::from(turn < 0.0));
    (action.push()[axis] as i8 + look).signum()
}

/// How far the camera goes between two poses, in shares of the frame.
fn travel(from: CameraPose, to: CameraPose, aspect: f64) -> [f64; 3] {
    let [right, down] = [0, 1].map(|axis| (to.aim()[axis] - from.aim()[axis]) / from.width());
    [right, down * aspect, (from.width() / to.width() - 1.0) / 2.0]
}

/// Gives the presses that can be judged, in order. After `whole_frames` the picture has fallen apart, and one that
/// cannot be tracked there follows no key.
pub fn find(track: &Track, steps: &[Step], aspect: f64, whole_frames: usize) -> Vec<Press> {
    let [from, to] = JUDGED_SECONDS.map(|seconds| track.rate.frames(seconds) as usize);
    let judge = |axis: usize, start: usize, frames: usize| {
        let sign = f64::from(asked(&track.frames[start].action, axis));
        let inside = &steps[steps.partition_point(|it| it.frame() < start + from)..];
        let inside = &inside[..inside.partition_point(|it| it.frame() <= start + frames.min(to))];
        let (mut seen, mut expected, mut seconds) = (0.0, 0.0, 0.0);
        for pair in inside.windows(2) {
            let [before, after] = [pair[0].frame(), pair[1].frame()];
            match pair[1].motion() {
                // The picture moves against the camera.
                Some(motion) => seen += sign * [-motion.rightward, -motion.downward, motion.outward][axis],
                None if after < whole_frames => continue,
                None => {}
            }
            expected += sign * travel(track.frames.get(before)?.pose, track.frames.get(after)?.pose, aspect)[axis];
            seconds += track.rate.seconds((after - before) as u32);
        }
        let way = WAYS[axis][usize::from(sign > 0.0)].into();
        (expected > LEAST_SPEED * seconds).then_some(Press {
            frame: start,
            way,
            is_obeyed: seen > LEAST_SHARE * expected,
        })
    };
    let mut presses = Vec::new();
    for axis in 0..WAYS.len() {
        let mut start = 0;
        for run in track.frames.chunk_by(|a, b| asked(&a.action, axis) == asked(&b.action, axis)) {
            presses.extend(judge(axis, start, run.len()));
            start += run.len();
        }
    }
    presses.sort_by_key(|press| press.frame);
    presses
}
