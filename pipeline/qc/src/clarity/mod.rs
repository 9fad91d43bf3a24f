//! Will a viewer see what the shot was meant to show?

pub mod alignment;
mod camera;
pub mod facts;
pub mod lettering;
mod pacing;
pub mod placeholder;
mod speech;
pub mod story;
mod transcript;
mod travel;
mod unclear;

pub use camera::move_fit;
use shotlock_model::finding::Code;
pub use travel::Travel;

use crate::{check::Check, driving, judged};

pub const CHECKS: &[Check] = &[
    (Code::Unclear, unclear::check),
    (Code::Action, judged::action),
    (Code::Speech, speech::check),
    (Code::Camera, camera::check),
    (Code::Controls, driving::check_controls),
    (Code::Pacing, pacing::check),
];
