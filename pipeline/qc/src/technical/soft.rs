//! A picture with no sharp edge anywhere: blurred, or enlarged from a much smaller one.

use shotlock_model::{finding::Severity, words::decimal};

use crate::{
    asked,
    check::{Case, Fault, Outcome},
    statistics::{joined, median},
};

/// The clip is judged in parts, between sudden changes of edge width by this ratio. Focus and motion blur come
/// gradually, so they are judged with the sharp frames around them.
const SUDDEN: f64 = 1.15;
const LEAST_SECONDS: f64 = 0.25;

pub fn check(case: &Case, outcome: &mut Outcome) {
    let (shown, limit) = (case.shown, case.limits.edge_pixels);
    if shown.subject.is_animatic || shown.shot().is_some_and(asked::softness) {
        return;
    }
    let widths = shown.measures.edge_widths[..shown.frames].iter().map(|&width| f64::from(width) / 100.0).enumerate();
    let widths: Vec<_> = widths.filter(|&(_, pixels)| pixels > 0.0).collect();
    let usual = |widths: &[(usize, f64)]| median(widths.iter().map(|&(_, pixels)| pixels)).unwrap_or_default();
    let parts = widths.chunk_by(|a, b| !is_sudden(a.1, b.1));
    let soft = parts.filter(|part| usual(part) > limit).map(|part| part[0].0..part[part.len() - 1].0 + 1);
    let least = shown.frames_in(LEAST_SECONDS).max(2);
    for frames in joined(soft, 1).into_iter().filter(|frames| frames.len() >= least) {
        let [first, end] = [frames.start, frames.end].map(|at| widths.partition_point(|&(frame, _)| frame < at));
        let pixels = usual(&widths[first..end]);
        let says =
            format!("is soft {}: its sharpest edges are {} pixels wide", shown.during(&frames), decimal(pixels, 1));
        let remedy = shown.redo("Use a sharper or a larger source: it is blurred, or was enlarged.");
        outcome.find(Fault::new(Severity::Warning, says, remedy).against(pixels, limit).at(frames));
    }
}

fn is_sudden(before: f64, after: f64) -> bool {
    before.max(after) >= SUDDEN * before.min(after)
}

/// Whether the picture goes soft at `frame`, or sharp again.
pub fn changes_at(case: &Case, frame: usize) -> bool {
    let [before, after] = [frame - 1, frame].map(|frame| f64::from(case.shown.measures.edge_widths[frame]) / 100.0);
    is_sudden(before, after) && before.max(after) > case.limits.edge_pixels
}
