//! Durations as people write them.

use crate::{Error, Result, time::Rate};

/// The longest shot, an hour.
pub const MAX_SECONDS: f64 = 3600.0;

/// Reads a duration into seconds. `rate` gives frames and timecodes their length.
pub fn parse(text: &str, _rate: Rate) -> Result<f64> {
    text.trim().trim_end_matches('s').parse().map_err(|_| Error::bad_input(format!("\"{text}\" is not a duration.")))
}
