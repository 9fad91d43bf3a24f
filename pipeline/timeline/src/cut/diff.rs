//! The parts in which two versions of a cut differ, which is all that the history keeps of an edit.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::Edit;

/// Where the parts of a shortened [`Edit`] stand in the whole one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Places {
    pub items: Vec<usize>,
    pub pinned: Vec<usize>,
}

/// The places, in each list, of the parts that are not in the longest run that the two lists share.
fn differing<T: PartialEq>(before: &[T], after: &[T], id: fn(&T) -> &str) -> [Vec<usize>; 2] {
    let places: HashMap<_, _> = before.iter().map(id).zip(0..).collect();
    let unchanged = after
        .iter()
        .enumerate()
        .filter_map(|(now, part)| Some((*places.get(id(part)).filter(|&&was| before[was] == *part)?, now)));
    let unchanged: Vec<(usize, usize)> = unchanged.collect();
    // This is the longest increasing subsequence: `ends` holds the best last pair for a run of each length.
    let (mut ends, mut links) = (Vec::<usize>::new(), Vec::new());
    for (index, &(was, _)) in unchanged.iter().enumerate() {
        let length = ends.partition_point(|&end| unchanged[end].0 < was);
        links.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        ends.splice(length..ends.len().min(length + 1), [index]);
    }
    let shared = std::iter::successors(ends.last().copied(), |&index| links[index]).map(|index| unchanged[index]);
    let (were, are): (HashSet<_>, HashSet<_>) = shared.unzip();
    [(before.len(), were), (after.len(), are)]
        .map(|(count, shared)| (0..count).filter(|place| !shared.contains(place)).collect())
}

fn patched<T: Clone>(whole: &[T], [before, after]: [&[T]; 2], places: &[usize], id: fn(&T) -> &str) -> Vec<T> {
    let replaced: HashSet<_> = before.iter().chain(after).map(id).collect();
    let mut kept = whole.iter().filter(|part| !replaced.contains(id(part))).cloned();
    let mut parts = Vec::with_capacity(whole.len());
    for (part, place) in after.iter().zip(places) {
        parts.extend(kept.by_ref().take(place.saturating_sub(parts.len())));
        parts.push(part.clone());
    }
    parts.extend(kept);
    parts
}

impl Edit {
    /// Takes out of both edits the parts that neither changed nor moved, and gives the places of those that are left.
    pub fn shorten(before: &mut Self, after: &mut Self) -> [Places; 2] {
        let [were_items, are_items] = differing(&before.items, &after.items, |it| &it.id);
        let [were_pinned, are_pinned] = differing(&before.pinned, &after.pinned, |it| &it.id);
        let places =
            [Places { items: were_items, pinned: were_pinned }, Places { items: are_items, pinned: are_pinned }];
        for (edit, places) in [before, after].into_iter().zip(&places) {
            edit.items = places.items.iter().map(|&place| edit.items[place].clone()).collect();
            edit.pinned = places.pinned.iter().map(|&place| edit.pinned[place].clone()).collect();
        }
        places
    }

    /// The whole edit that follows this one, given a pair of shortened edits and the places of the second one's parts.
    #[must_use]
    pub fn patched(&self, [before, after]: [&Self; 2], places: &Places) -> Self {
        Self {
            items: patched(&self.items, [&before.items, &after.items], &places.items, |it| &it.id),
            pinned: patched(&self.pinned, [&before.pinned, &after.pinned], &places.pinned, |it| &it.id),
            ..after.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{super::ItemEdit, *};

    fn edits() -> impl Strategy<Value = Edit> {
        let parts = prop::collection::btree_map(0..12_u8, 0..2_u32, 0..12).prop_map(Vec::from_iter).prop_shuffle();
        let item = |(id, skip): (u8, u32)| ItemEdit { id: id.to_string(), skip, ..ItemEdit::default() };
        parts.prop_map(move |parts| Edit { items: parts.into_iter().map(item).collect(), ..Edit::default() })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(19), ..ProptestConfig::default() })]

        #[test]
        fn the_changed_parts_lead_from_either_edit_to_the_other(before in edits(), after in edits()) {
            let (mut was, mut now) = (before.clone(), after.clone());
            let [were, are] = Edit::shorten(&mut was, &mut now);
            prop_assert_eq!(&before.patched([&was, &now], &are), &after);
            prop_assert_eq!(after.patched([&now, &was], &were), before);
        }

        #[test]
        fn a_move_keeps_one_part(before in edits().prop_filter("two parts", |it| it.items.len() > 1)) {
            let (mut was, mut now) = (before.clone(), before);
            now.items.rotate_left(1);
            Edit::shorten(&mut was, &mut now);
            prop_assert_eq!([was.items.len(), now.items.len()], [1, 1]);
        }
    }
}
