//! Where the models see a take's subject, for a crop to follow.

use serde::{Deserialize, Serialize};
use shotlock_model::media::Region;

/// What looks for subjects on this machine. It shapes the crops, so it is part of a scene's hash.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Finder {
    /// There is no model, so the subject is whatever stands out in colour.
    #[default]
    Colour,
    Attention,
    AttentionAndFaces,
}

/// One look at a take.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SubjectMap {
    /// How much of the subject lies in each column of the picture, and in each row. Each list sums to about 1 while
    /// the subject is in view, and to less once it has left.
    pub shares: [Vec<f32>; 2],
    /// The largest face comes first.
    pub faces: Vec<Region>,
}

impl SubjectMap {
    pub const LOOKS_A_SECOND: u32 = 3;
    /// A take is looked through in blocks of this many looks, so that a clip from an hour of footage costs little.
    pub const LOOKS_A_BLOCK: u32 = 60;

    /// The faces that a viewer would look at. Far smaller ones are bystanders.
    pub fn main_faces(&self) -> impl Iterator<Item = &Region> {
        const LEAST_HEIGHT: f32 = 0.05;
        let least = self.faces.first().map_or(0.0, |largest| largest.height / 2.0).max(LEAST_HEIGHT);
        self.faces.iter().filter(move |face| face.height >= least)
    }
}
