//! What a take is held against to tell its state.

use shotlock_infer::Patches;

use super::{Member, Opinion, best_likeness, quantile};
use crate::{Measures, statistics::rounded};

/// One variable that a take shows.
#[derive(Debug, Clone)]
pub struct StateSight {
    pub sheet: String,
    pub variable: String,
    /// The one that the story has.
    pub value: String,
    pub rivals: Rivals,
}

/// The stills of each value, under its name. The right one comes first.
#[derive(Debug, Clone)]
pub enum Rivals {
    /// Of someone or something in the picture.
    Sighted(Vec<Member>),
    /// Of the whole picture's light.
    Measured(Vec<(String, Vec<Measures>)>),
}

/// A return to a place.
#[derive(Debug, Clone)]
pub struct Revisit {
    pub place: String,
    /// The shot in which it was last seen.
    pub earlier: String,
    pub likeness: Opinion<f64>,
}

/// How well the usual patch of one take is found again in the other. Either may be the closer view, and whoever
/// stands in the place fills the lesser part of it.
pub fn place_likeness(earlier: &[Patches], later: &[Patches]) -> f64 {
    const EVERY: usize = 3;
    let found = |one: &Patches, other: &Patches| {
        quantile(one.features.iter().step_by(EVERY).map(|feature| best_likeness(feature, &other.features)), 0.5)
    };
    let ends = |all: &[Patches]| (0..all.len()).step_by(2).collect::<Vec<_>>();
    let pairs = ends(earlier).into_iter().flat_map(|a| ends(later).into_iter().map(move |b| (&earlier[a], &later[b])));
    rounded(pairs.map(|(a, b)| found(a, b).max(found(b, a))).fold(0.0, f32::max).into(), 3)
}
