//! Do the shots look like one film?

mod appearance;
mod lighting;
mod look;
mod odd_one_out;

pub use appearance::Appearance;
use shotlock_model::finding::Code;

use crate::check::Check;

pub const CHECKS: &[Check] = &[(Code::Lighting, lighting::check), (Code::Look, look::check)];
