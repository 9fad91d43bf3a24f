//! What is drawn of a take beside its findings.

use shotlock_model::finding::{CastAppearance, Code, Summary};

use crate::{asked, check::Case, statistics::rounded, vision::Member};

/// A plot has no more points than this, which keeps the last run of a long film small.
const POINTS: usize = 48;
const STRIPES: usize = 4;

pub fn of(case: &Case, style_distance: Option<f64>) -> Option<Summary> {
    let shown = case.shown;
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
        source: None,
        cast: opinions.cast.iter().filter_map(|member| appearance(case, member)).collect(),
        style_distance: style_distance
            .map(|distance| rounded(distance / case.limit(Code::Style, case.limits.style), 3)),
        heard: opinions.words_heard(),
        driving: shown.driving_scores(),
    })
}

fn appearance(case: &Case, member: &Member) -> Option<CastAppearance> {
    let best_match = member.best_match.as_ref().ok()?;
    let is_hidden = case.shown.shot().is_some_and(|shot| asked::hides(shot, member.kind));
    Some(CastAppearance {
        name: member.name.clone(),
        stills: member.stills.clone(),
        frame: best_match.frame,
        region: best_match.region,
        likeness: best_match.likeness(),
        is_recognisable: !is_hidden || best_match.likeness() >= case.limit(Code::Identity, case.limits.identity),
    })
}

/// Keeps from each stretch the value that is furthest from the usual, so that one black frame still shows.
fn thinned(values: &[f64]) -> Vec<i8> {
    let usual = crate::statistics::median(values.iter().copied()).unwrap_or_default();
    let furthest =
        |stretch: &[f64]| stretch.iter().copied().max_by(|a, b| (a - usual).abs().total_cmp(&(b - usual).abs()));
    values.chunks(values.len().div_ceil(POINTS).max(1)).filter_map(furthest).map(|value| value.round() as i8).collect()
}
