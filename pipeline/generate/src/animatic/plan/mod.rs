//! From a recipe to a pose for every frame.

mod framing;
mod gesture;
mod manner;
mod shot_size;

use std::f64::consts::PI;

use shotlock_model::recipe::Recipe;

use self::{
    framing::{Framing, View},
    gesture::Gesture,
    manner::Manner,
};
use super::{Pose, Scene, driven::Mount, span::lerp};

/// The take's track: one pose a frame, none of which shows anything outside the still.
pub fn plan(scene: &Scene, recipe: &Recipe) -> Vec<Pose> {
    if let Some(track) = &scene.track {
        let mount = Mount::of(scene, recipe.size);
        return track.frames.iter().map(|frame| mount.pose(frame.pose)).collect();
    }
    let manner = Manner::of(recipe);
    let framing = Framing::choose(scene, recipe, &manner, Gesture::asked(scene, recipe, &manner));
    let pose = |frame| {
        let time = if recipe.frames > 1 { f64::from(frame) / f64::from(recipe.frames - 1) } else { 0.5 };
        pose_at(&framing, &manner, manner.eased(time), recipe.rate.seconds(frame))
    };
    (0..recipe.frames.max(1)).map(pose).collect()
}

/// `along` runs from 0 at the start of the move to 1 at its end.
fn pose_at(framing: &Framing, manner: &Manner, along: f64, seconds: f64) -> Pose {
    let Framing { gesture, first, last } = framing;
    let sides = [0, 1].map(|axis| lerp(first.sides[axis], last.sides[axis], along));
    let aim = [0, 1].map(|axis| {
        let stray =
            gesture.bow[axis] * (2.0 * (PI * along).sin() - 1.0) + gesture.shake[axis] * manner.tremor(axis, seconds);
        lerp(first.centre[axis], last.centre[axis], along) + stray * sides[axis]
    });
    // The eye passes through the still's own viewpoint in mid-move, which halves the gaps that parallax opens.
    let swing = 2.0 * along - 1.0;
    let eye = if gesture.dolly == 0.0 {
        [gesture.slide[0] * sides[0] * swing, gesture.slide[1] * sides[1] * swing, 0.0]
    } else {
        dolly_eye(first, last, gesture.dolly * swing)
    };
    Pose { aim, width: sides[0], roll_radians: gesture.cant + gesture.rock * manner.tremor(2, seconds), eye }
}

/// Moves the eye towards the one point that the two views have in the same place, so far that the frame's farthest
/// edge is displaced by `shift` of the frame.
fn dolly_eye(first: &View, last: &View, shift: f64) -> [f64; 3] {
    let wide = if first.sides[0] > last.sides[0] { first } else { last };
    let closing = first.sides[0] / (first.sides[0] - last.sides[0]);
    let heading = [0, 1].map(|axis| lerp(first.centre[axis], last.centre[axis], closing));
    let [across, down] = [0, 1].map(|axis| (heading[axis] - wide.centre[axis]).abs() / wide.sides[axis]);
    let spread = shift / (0.5 + across.max(down));
    let forward = spread / (1.0 + spread);
    [heading[0] * forward, heading[1] * forward, forward]
}
