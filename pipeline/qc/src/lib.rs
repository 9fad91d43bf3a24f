//! Measurements, and the checks that judge them. Everything here blocks.

mod asked;
mod check;
mod clarity;
mod continuity;
mod inspect;
mod measure;
mod statistics;
mod technical;

pub use inspect::{Inspection, Sequence, Subject, inspect};
pub use measure::{MEASURES_VERSION, Measures, measure};
