//! What is drawn of a take beside its findings.

use shotlock_model::finding::Summary;

use crate::check::Shown;

/// A plot has no more points than this, which keeps the last run of a long film small.
const POINTS: usize = 48;
const STRIPES: usize = 4;

pub fn of(shown: &Shown) -> Option<Summary> {
    let (measures, opinions) = (&shown.measures, &shown.subject.opinions);
    let brightness: Vec<_> = measures.levels.brightness_percent().take(shown.frames).collect();
    let loudness = measures.sound.as_ref().map(|sound| sound.momentary(shown.seconds)).unwrap_or_default();
    let tones: Vec<_> = measures.tones.iter().filter(|tone| (tone.frame as usize) < shown.frames).collect();
    let stripe =
        |nth: usize| tones.get(tones.len() * (2 * nth + 1) / (2 * STRIPES)).map_or([0; 3], |tone| tone.mean_rgb());
    Some(Summary {
        take: shown.subject.take?,
        shot: shown.shot()?.id.clone(),
        frames: [shown.first as u32, (shown.first + shown.frames) as u32],
        seconds: shown.seconds,
        colours: (0..STRIPES).map(stripe).collect(),
        brightness: thinned(&brightness),
        loudness: thinned(&loudness),
        seen: opinions.seen(),
        clarity: opinions.clarity(),
    })
}

/// Of each stretch, the value that is furthest from the usual, so that one black frame still shows.
fn thinned(values: &[f64]) -> Vec<i8> {
    let usual = crate::statistics::median(values.iter().copied()).unwrap_or_default();
    let furthest =
        |stretch: &[f64]| stretch.iter().copied().max_by(|a, b| (a - usual).abs().total_cmp(&(b - usual).abs()));
    values.chunks(values.len().div_ceil(POINTS).max(1)).filter_map(furthest).map(|value| value.round() as i8).collect()
}
