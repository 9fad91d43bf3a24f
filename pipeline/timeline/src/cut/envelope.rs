//! A value that is keyed over time: a speed, a level or a crop.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::MOST_FRAMES;

const MOST_KEYS: usize = 1000;

/// Keys in order of time, each a frame and a value. The value runs straight from key to key, and is level outside them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Envelope(pub Vec<(u32, f64)>);

impl Envelope {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|&(_, value)| value)
    }

    /// `None` where there are no keys.
    pub fn value_at(&self, frame: f64) -> Option<f64> {
        let next = self.0.partition_point(|&(at, _)| f64::from(at) <= frame);
        let &(from, before) = self.0.get(next.saturating_sub(1))?;
        let Some(&(to, after)) = self.0.get(next).filter(|_| next > 0) else { return Some(before) };
        Some(before + (after - before) * (frame - f64::from(from)) / f64::from(to - from))
    }

    /// Adds a key, in place of any at that frame.
    pub fn set(&mut self, frame: u32, value: f64) {
        match self.0.binary_search_by_key(&frame, |&(at, _)| at) {
            Ok(index) => self.0[index].1 = value,
            Err(index) => self.0.insert(index, (frame, value)),
        }
    }

    pub(super) fn retime(&mut self, moved: impl Fn(u32) -> u32) {
        self.0.iter_mut().for_each(|(at, _)| *at = moved(*at));
        self.0.dedup_by_key(|(at, _)| *at);
    }

    pub(super) fn is_well_formed(&self) -> bool {
        self.0.len() <= MOST_KEYS
            && self.0.is_sorted_by(|a, b| a.0 < b.0)
            && self.0.last().is_none_or(|&(at, _)| at <= MOST_FRAMES)
    }
}
