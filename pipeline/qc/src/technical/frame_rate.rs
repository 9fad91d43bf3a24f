//! The frame rate against the platform's and the film's.

use shotlock_model::{finding::Severity, time::Rate, words};

use crate::check::{Case, Fault, Outcome};

pub fn check(case: &Case, outcome: &mut Outcome) {
    let (info, title) = (case.shown.info, &case.sequence.preset.title);
    let film_rate = case.sequence.film.map(|(_, rate)| rate);
    let runs = format!("runs at {} fps", info.rate.label());
    match film_rate {
        Some(rate) if !info.still && rate != info.rate => {
            let says = format!("{runs}, where the film runs at {}", rate.label());
            let fault = case.conformed(says, "repeats or drops frames", format!("Export it at {} fps.", rate.label()));
            outcome.find(fault.against(info.rate.fps(), rate.fps()));
        }
        None if !info.still => {
            if let Some((taken, nearest)) = refusal(case, info.rate) {
                let says = format!("{runs}, where {title} takes {taken}");
                let remedy = format!("Export it again at {} fps.", words::decimal(nearest, 3));
                outcome.find(Fault::new(Severity::Error, says, remedy).against(info.rate.fps(), nearest));
            }
        }
        _ => {}
    }
    // The film's own rate is told once, at its first shot.
    if let Some(rate) = film_rate.filter(|_| case.at == 0)
        && let Some((taken, nearest)) = refusal(case, rate)
    {
        let says = format!("opens a film at {} fps, where {title} takes {taken}", rate.label());
        let remedy = format!("Deliver the film at {} fps.", words::decimal(nearest, 3));
        outcome.find(Fault::new(Severity::Note, says, remedy).against(rate.fps(), nearest));
    }
}

/// What the platform takes instead of `rate`, in words, and the nearest such rate.
fn refusal(case: &Case, rate: Rate) -> Option<(String, f64)> {
    let (rates, fps) = (&case.sequence.preset.rates, rate.fps());
    let nearest = rates.iter().map(|rate| rate.fps()).min_by(|a, b| (a - fps).abs().total_cmp(&(b - fps).abs()));
    let listed = nearest.filter(|_| !rates.contains(&rate));
    let listed = listed.map(|nearest| (words::list(rates.iter().map(|rate| rate.label())), nearest));
    let least = case.limits.min_fps.filter(|&least| fps < least).map(|least| (format!("at least {least}"), least));
    let most = case.limits.max_fps.filter(|&most| fps > most).map(|most| (format!("at most {most}"), most));
    listed.or(least).or(most)
}
