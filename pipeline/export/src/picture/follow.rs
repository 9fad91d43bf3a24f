//! The way that a crop goes through a take, chosen as an operator would: it holds still while the subject stays in
//! frame, never cuts through a face if it can help it, and waits where it is once the subject has left.

use shotlock_model::{Result, time::Rate};
use shotlock_timeline::cut::{Footage, SubjectMap};

use crate::Render;

/// The crop may stand at this many places.
const PLACES: usize = 65;
/// The subject counts fully in the middle of the crop, and this much less at its edges.
const EDGE_LOSS: f64 = 0.6;
/// A face needs this share of its own size around it, for the rest of the head.
const HEAD_ROOM: f64 = 0.2;
/// What the largest face is worth, beside 1 for all of the subject. A face that is cut through costs as much.
const FACE_WORTH: f64 = 1.5;
/// What it costs to move by the crop's own width, and to do so within one look.
const MOVE_COST: f64 = 0.6;
const HASTE_COST: f64 = 1.2;
const SMOOTHING_SECONDS: f64 = 0.35;
/// The way is planned over this much more of a long take than the clip shows.
const MARGIN_SECONDS: f64 = 3.0;

pub(super) struct Path {
    first_look: u32,
    /// The crop's place at each look, from 0 at the left or top to 1 at the right or bottom.
    places: Vec<f64>,
}

/// The looks that cover a clip, and the number of the first.
pub fn looks_through(render: &Render, footage: &Footage, length: u32, rate: Rate) -> Result<(u32, Vec<SubjectMap>)> {
    let ends = [0, length.into()].map(|at| rate.seconds(footage.frame_at(at, rate)));
    let span =
        [ends[0].min(ends[1]) - MARGIN_SECONDS, (ends[0].max(ends[1]) + MARGIN_SECONDS).min(footage.info.seconds)];
    let [first, last] =
        span.map(|seconds| (seconds * f64::from(SubjectMap::LOOKS_A_SECOND) - 1e-6) as u32 / SubjectMap::LOOKS_A_BLOCK);
    let blocks = (first..=last).map(|block| (render.map_subjects)(footage, block)).collect::<Result<Vec<_>>>()?;
    Ok((first * SubjectMap::LOOKS_A_BLOCK, blocks.concat()))
}

/// How good a crop from `start` to `start + window` is at one look.
fn merit(map: &SubjectMap, axis: usize, start: f64, window: f64) -> f64 {
    let cells = map.shares[axis].len() as f64;
    let of_cell = |(cell, &share): (usize, &f32)| {
        let [from, to] =
            [cell as f64 / cells, (cell + 1) as f64 / cells].map(|edge| ((edge - start) / window).clamp(0.0, 1.0));
        f64::from(share) * (to - from) * window * cells * (1.0 - EDGE_LOSS * (from + to - 1.0).powi(2))
    };
    let largest = map.faces.first().map_or(1.0, |face| face.height);
    let of_face = |face: &shotlock_model::media::Region| {
        let [from, length] = [[face.x, face.width], [face.y, face.height]][axis].map(f64::from);
        let room = (HEAD_ROOM * length).min((window - length).max(0.0) / 2.0);
        let (from, to) = ((from - room).max(0.0), (from + length + room).min(1.0));
        let inside = (to.min(start + window) - from.max(start)).max(0.0) / (to - from).min(window);
        let off_centre = ((from + to) / 2.0 - start) / window - 0.5;
        let worth = match inside {
            0.98.. => 1.0 - off_centre.abs(),
            ..0.15 => 0.0,
            _ => inside - 1.0,
        };
        FACE_WORTH * f64::from(face.height / largest).powi(2) * worth
    };
    map.shares[axis].iter().enumerate().map(of_cell).sum::<f64>() + map.main_faces().map(of_face).sum::<f64>()
}

/// The best place for each look, by Viterbi's method.
fn best_places(maps: &[SubjectMap], axis: usize, window: f64) -> Vec<f64> {
    let along = |place: usize| place as f64 / (PLACES - 1) as f64;
    let cost = |from: usize, to: usize| {
        let widths = along(from.abs_diff(to)) * (1.0 - window) / window;
        MOVE_COST * widths + HASTE_COST * widths * widths
    };
    let best =
        |score: &dyn Fn(usize) -> f64| (0..PLACES).max_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap_or_default();
    // With nothing else to go by, the middle is best.
    let mut totals: [f64; PLACES] = std::array::from_fn(|place| -1e-3 * (along(place) - 0.5).abs());
    let mut came_from = Vec::new();
    for map in maps {
        let from: [usize; PLACES] = std::array::from_fn(|to| best(&|from| totals[from] - cost(from, to)));
        totals = std::array::from_fn(|to| {
            totals[from[to]] - cost(from[to], to) + merit(map, axis, along(to) * (1.0 - window), window)
        });
        came_from.push(from);
    }
    let mut place = best(&|place| totals[place]);
    let mut places = Vec::new();
    for from in came_from.iter().rev() {
        places.push(along(place));
        place = from[place];
    }
    places.reverse();
    places
}

impl Path {
    pub fn of(render: &Render, footage: &Footage, length: u32, rate: Rate, window: [f64; 2]) -> Result<Self> {
        let (first_look, maps) = looks_through(render, footage, length, rate)?;
        let axis = usize::from(window[1] < window[0]);
        Ok(Self { first_look, places: best_places(&maps, axis, window[axis]) })
    }

    /// The crop's place at this time of the take.
    pub fn along(&self, seconds: f64) -> f64 {
        let looks_a_second = f64::from(SubjectMap::LOOKS_A_SECOND);
        let look = (seconds * looks_a_second - f64::from(self.first_look))
            .clamp(0.0, self.places.len().saturating_sub(1) as f64);
        let weight = |nth: usize| (-((nth as f64 - look) / looks_a_second / SMOOTHING_SECONDS).powi(2)).exp();
        let near = self.places.iter().enumerate().skip((look as usize).saturating_sub(6)).take(14);
        let (sum, weights) =
            near.fold((0.0, 0.0), |(sum, all), (nth, place)| (sum + place * weight(nth), all + weight(nth)));
        if weights > 0.0 { sum / weights } else { 0.5 }
    }
}

#[cfg(test)]
mod tests {
    use shotlock_model::media::Region;

    use super::*;

    const WINDOW: f64 = 0.3;

    fn subject_in(column: usize, presence: f32) -> SubjectMap {
        let shares = (0..20).map(|at| if at == column { presence } else { 0.0 }).collect();
        SubjectMap { shares: [shares, Vec::new()], faces: Vec::new() }
    }

    fn starts(maps: &[SubjectMap]) -> Vec<f64> {
        best_places(maps, 0, WINDOW).into_iter().map(|along| along * (1.0 - WINDOW)).collect()
    }

    #[test]
    fn it_follows_a_subject_and_waits_once_that_has_left() {
        let mut maps: Vec<_> = (3..17).map(|column| subject_in(column, 1.0)).collect();
        maps.extend(vec![subject_in(2, 0.05); 9]);
        let starts = starts(&maps);
        assert!(
            (3..17)
                .zip(&starts)
                .all(|(column, start)| (*start..start + WINDOW).contains(&((f64::from(column) + 0.5) / 20.0)))
        );
        assert!(starts[14..].iter().all(|start| *start == starts[13]), "{starts:?}");
    }

    #[test]
    fn of_two_faces_it_shows_one_whole_and_not_half_of_each() {
        let face = |x: f32| Region { x, y: 0.2, width: 0.15, height: 0.3 };
        let starts = starts(&vec![SubjectMap { faces: vec![face(0.27), face(0.58)], ..subject_in(10, 1.0) }; 6]);
        let holds = |x: f64| starts[0] <= x && x + 0.15 <= starts[0] + WINDOW;
        assert!((holds(0.27) || holds(0.58)) && starts.iter().all(|start| *start == starts[0]), "{starts:?}");
    }
}
