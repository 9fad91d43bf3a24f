//! Where a cut no longer follows the shot list.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use shotlock_model::{id::ShotId, shot::Shot, words};

use super::Edit;

const MOST_NAMED: usize = 6;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Departure {
    /// Whether a shot that is moved on the Board stays where it is in the cut.
    pub has_own_order: bool,
    pub left_out: Vec<ShotId>,
    /// The shots whose duration on the Board does not decide their length in the cut.
    pub own_lengths: Vec<ShotId>,
}

fn named(shots: &[ShotId]) -> String {
    match shots.len().checked_sub(MOST_NAMED) {
        Some(more @ 1..) => format!("{} and {more} more", words::list(&shots[..MOST_NAMED])),
        _ => words::list(shots),
    }
}

impl Departure {
    /// Whether [`Edit::follow_the_list`] would change anything.
    pub fn is_in_its_shots(&self) -> bool {
        self.has_own_order || !self.left_out.is_empty()
    }

    /// A sentence about the cut of this name, or `None` where it follows the list.
    pub fn sentence(&self, name: &str) -> Option<String> {
        let ways = [
            self.has_own_order.then(|| "has its own order".to_owned()),
            (!self.left_out.is_empty()).then(|| format!("leaves out {}", named(&self.left_out))),
            (!self.own_lengths.is_empty()).then(|| format!("sets the length of {} itself", named(&self.own_lengths))),
        ];
        let ways: Vec<_> = ways.into_iter().flatten().collect();
        (!ways.is_empty()).then(|| format!("The cut {name} differs from the Board: it {}.", ways.join("; it ")))
    }
}

impl Edit {
    /// The edit must already be [`Self::following`] the shots.
    pub fn departure(&self, shots: &[Shot]) -> Departure {
        let shown: HashSet<_> = self.clips().filter_map(|clip| clip.shot.as_ref()).collect();
        let of_own_length: HashSet<_> =
            self.items.iter().filter(|it| it.frames.is_some()).flat_map(|it| &it.shot).collect();
        let listed = || shots.iter().map(|shot| &shot.id);
        Departure {
            has_own_order: self.has_own_order,
            left_out: listed().filter(|shot| !shown.contains(shot)).cloned().collect(),
            own_lengths: listed().filter(|shot| of_own_length.contains(shot)).cloned().collect(),
        }
    }

    /// Takes the list's order again, and brings back the shots that are neither items nor covers.
    pub fn follow_the_list(&mut self, shots: &[Shot]) {
        let returning = self.departure(shots).left_out;
        let in_items: HashSet<_> = self.shots().into_iter().cloned().collect();
        self.left_out.extend(shots.iter().map(|shot| shot.id.clone()).filter(|shot| !in_items.contains(shot)));
        self.left_out.retain(|shot| !returning.contains(shot));
        self.left_out.sort();
        self.left_out.dedup();
        (self.has_own_order, self.is_closed) = (false, false);
        *self = std::mem::take(self).following(shots);
    }
}
