//! Do the shots look like one film?

mod appearance;
mod direction;
mod drift;
mod identity;
mod lighting;
mod look;
mod morph;
mod odd_one_out;
mod state;
pub mod style;

pub use appearance::Appearance;
pub use direction::flip;
pub use morph::morphing;
use odd_one_out::Quality;
use shotlock_model::{finding::Code, limits::Limits};
pub use state::story_finding;

use crate::{check::Check, driving, judged};

pub const CHECKS: &[Check] = &[
    (Code::Identity, identity::character),
    (Code::Prop, identity::prop),
    (Code::Drift, drift::check),
    (Code::Morph, morph::check),
    (Code::Style, style::check),
    (Code::Anatomy, judged::anatomy),
    (Code::GarbledText, judged::garbled_text),
    (Code::Lighting, lighting::check),
    (Code::Look, look::check),
    (Code::Direction, direction::check),
    (Code::State, state::check),
    (Code::Revisit, driving::check_revisit),
    (Code::Collapse, driving::check_collapse),
];

/// How far a picture's light or palette lies outside the others', whichever is further, in limits.
pub fn apart(picture: &Appearance, others: &[&Appearance], limits: &Limits) -> f64 {
    let light = lighting::Lighting::ALL.map(|quality| quality.gap(picture, others).abs() / quality.limit(limits));
    light.into_iter().fold(look::Palette.gap(picture, others).abs() / limits.palette_distance, f64::max)
}
