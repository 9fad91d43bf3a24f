//! A face that the cut's crop goes through.

use shotlock_model::{
    finding::{Code, Finding, Severity},
    media::Region,
    words::decimal,
};
use shotlock_timeline::cut::{Cut, Item, SubjectMap};

use crate::delivered::error_of;

/// A face is cut where the share of it that is seen lies between these. With less, it is out of the picture.
const CUT_SHARES: std::ops::Range<f32> = 0.2..0.85;
/// Someone who walks out of the picture is cut for a moment, which is no fault.
const LEAST_SECONDS: f64 = 0.6;

/// The share of a face that lies within `seen`, of as much of the face as the take has.
fn share_seen(face: &Region, [left, top, right, bottom]: [f32; 4]) -> f32 {
    let along = |start: f32, length: f32, from: f32, to: f32| {
        let (start, end) = (start.max(0.0), (start + length).min(1.0));
        // A close-up that is wider than the crop is as whole as it can be when it fills the crop.
        (end.min(to) - start.max(from)).max(0.0) / (end - start).min(to - from)
    };
    along(face.x, face.width, left, right) * along(face.y, face.height, top, bottom)
}

/// `view` gives, for a frame of the clip, the part of the take that is seen and the nearest look at it.
pub fn cut_face<'a>(
    cut: &Cut,
    clip: &Item,
    view: impl Fn(u32) -> Option<([f32; 4], &'a SubjectMap)>,
) -> Option<Finding> {
    let cut_share = |at: u32| {
        let (seen, map) = view(at)?;
        map.main_faces().map(|face| share_seen(face, seen)).find(|share| CUT_SHARES.contains(share))
    };
    let shares: Vec<_> = (0..clip.frames).map(|at| (at, cut_share(at))).collect();
    let longest = shares
        .chunk_by(|a, b| a.1.is_some() == b.1.is_some())
        .filter(|run| run[0].1.is_some())
        .max_by_key(|run| run.len())?;
    let seconds = cut.rate.seconds(longest.len() as u32);
    if seconds < LEAST_SECONDS && longest.len() < shares.len() {
        return None;
    }
    let lost = 100.0 * f64::from(1.0 - longest[longest.len() / 2].1?);
    let message = format!(
        "{} has a face that the crop cuts through for {} s, and {}% of it is lost.",
        clip.naming(),
        decimal(seconds, 1),
        decimal(lost, 0)
    );
    let remedy = "Drag the crop in the cut, key it, or show the take whole on a blur.";
    let key = format!("{}\n{}\n{}\n{}", cut.name, clip.id, clip.source.as_ref()?.take, decimal(cut.size.aspect(), 2));
    let start = clip.start + longest[0].0;
    let finding = error_of(cut, Code::CutFace, &key, [start, start + longest.len() as u32], message, remedy);
    Some(Finding {
        severity: Severity::Warning,
        shot: clip.shot.clone(),
        measured: Some(lost.round()),
        limit: Some(f64::from(100.0 * (1.0 - CUT_SHARES.end)).round()),
        ..finding
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_face_is_cut_only_where_the_edge_goes_through_it() {
        let is_cut = |x: f32, width: f32| {
            CUT_SHARES.contains(&share_seen(&Region { x, y: 0.2, width, height: 0.3 }, [0.35, 0.0, 0.65, 1.0]))
        };
        assert!(is_cut(0.3, 0.1) && is_cut(0.58, 0.1));
        assert!(!is_cut(0.45, 0.1) && !is_cut(0.1, 0.1) && !is_cut(0.2, 0.6));
    }
}
