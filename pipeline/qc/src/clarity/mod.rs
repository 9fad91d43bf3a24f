//! Will a viewer see what the shot was meant to show?

mod camera;
pub mod lettering;
mod pacing;
pub mod placeholder;
pub mod story;
mod travel;
mod unclear;

use shotlock_model::finding::Code;
pub use travel::Travel;

use crate::check::Check;

pub const CHECKS: &[Check] =
    &[(Code::Unclear, unclear::check), (Code::Camera, camera::check), (Code::Pacing, pacing::check)];
