//! How far the subject of a take turns into something else.

use serde::{Deserialize, Serialize};
use shotlock_infer::Patches;

use super::{Sample, best_likeness, quantile, salience};
use crate::statistics::rounded;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Morph {
    /// The two frames that are compared.
    pub frames: [u32; 2],
    /// How much more the subject changed than its surroundings, in cosine distance.
    pub change: f64,
}

/// The subject is taken to be at least this share of the frame.
const SUBJECT_SHARE: f32 = 0.03;

/// Each sample against each later one.
pub fn morphs(samples: &[Sample], surveys: &[Patches]) -> Vec<Morph> {
    let pairs = (0..surveys.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    let morph = |(earlier, later): (usize, usize)| {
        let change = rounded(change(&surveys[earlier], &surveys[later]).into(), 3);
        Morph { frames: [samples[earlier].frame, samples[later].frame], change }
    };
    pairs.map(morph).collect()
}

/// In one place, something is lost and something new stands. A subject that leaves or enters does only one of the two.
fn change(before: &Patches, after: &Patches) -> f32 {
    let replaced = missed(before, after).into_iter().zip(missed(after, before)).map(|(lost, new)| lost.min(new));
    quantile(replaced, 1.0 - SUBJECT_SHARE)
}

/// How far each patch that draws the eye is from all of `other`, beyond what a moving camera does to every patch.
fn missed(one: &Patches, other: &Patches) -> Vec<f32> {
    let distances: Vec<_> = one.features.iter().map(|feature| 1.0 - best_likeness(feature, &other.features)).collect();
    let (usual, salience) = (quantile(distances.iter().copied(), 0.5), salience(one));
    let least = quantile(salience.iter().copied(), 0.6);
    distances
        .into_iter()
        .zip(salience)
        .map(|(distance, salience)| if salience < least { 0.0 } else { distance - usual })
        .collect()
}
