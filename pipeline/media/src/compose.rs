//! Putting 8-bit frames together, for the data shots. A cut is composed in [`crate::DeepFrame`]s.

use std::ops::Range;

use crate::{
    Frame,
    frame::{BLACK, GREY},
};

fn mixed(from: u8, to: u8, share_of_256: i32) -> u8 {
    (i32::from(from) + (((i32::from(to) - i32::from(from)) * share_of_256 + 128) >> 8)) as u8
}

impl Frame {
    /// Moves this frame `share` of the way toward `other`, which has the same size.
    pub fn blend(&mut self, other: &Self, share: f32) {
        let share = (share * 256.0).round() as i32;
        for (own, other) in self.planes_mut().into_iter().zip(other.planes()) {
            own.iter_mut().zip(other).for_each(|(own, &other)| *own = mixed(*own, other, share));
        }
    }

    pub fn darken(&mut self, share: f32) {
        let share = (share * 256.0).round() as i32;
        for (plane, black) in self.planes_mut().into_iter().zip([BLACK, GREY, GREY]) {
            plane.iter_mut().for_each(|level| *level = mixed(*level, black, share));
        }
    }

    /// Copies these columns of `other`, so that its top left lands on `at`. All are rounded down to even.
    pub fn paste(&mut self, other: &Self, columns: Range<u32>, at: [u32; 2]) {
        let (own, theirs) = (self.size(), other.size());
        for ((to, from), shrink) in self.planes_mut().into_iter().zip(other.planes()).zip([1, 2, 2]) {
            let scaled = |pixels: u32| (pixels / 2 * 2 / shrink) as usize;
            let (left, end) =
                (scaled(at[0]), scaled(columns.end.min(theirs.width).min(own.width.saturating_sub(at[0] / 2 * 2))));
            let start = scaled(columns.start);
            for (to, from) in to
                .chunks_mut(scaled(own.width))
                .skip(scaled(at[1]))
                .zip(from.chunks(scaled(theirs.width)))
                .filter(|_| start < end)
            {
                to[left + start..left + end].copy_from_slice(&from[start..end]);
            }
        }
    }
}
