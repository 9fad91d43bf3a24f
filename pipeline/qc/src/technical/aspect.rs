//! The picture's shape against the platform's or the film's.

use shotlock_model::{finding::Severity, media::Size, time::greatest_common_divisor, words::decimal};

use crate::check::{Case, Fault, Outcome};

/// A ratio with a larger term than this is easier to read as a decimal.
const LARGEST_TERM: u64 = 21;

pub fn check(case: &Case, outcome: &mut Outcome) {
    let (size, Some(wanted)) = (case.shown.info.size, case.wanted_size()) else { return };
    let wider = size.aspect() / wanted.aspect();
    if (wider - 1.0).abs() * 100.0 <= case.limits.aspect_percent || case.shown.is_footage() {
        return;
    }
    let says = format!("is {}, where {} is {}", ratio(size), case.size_owner(), ratio(wanted));
    let fault = if case.shown.is_delivered() {
        Fault::new(Severity::Error, says, format!("Crop or pad it to {}.", ratio(wanted)))
    } else if case.sequence.film.is_some_and(|(film, _)| !film.has_shape_of(wanted)) {
        Fault::new(Severity::Note, says, "Nothing to do: export crops it, and follows its subject.")
    } else {
        let bars = if wider > 1.0 { "above and below" } else { "at the sides" };
        let remedy = format!("Use a take that is {}, or waive this to keep the bars.", ratio(wanted));
        Fault::new(Severity::Warning, format!("{says}, so it gets black bars {bars}"), remedy)
    };
    outcome.find(fault.against(size.aspect(), wanted.aspect()));
}

fn ratio(size: Size) -> String {
    let (width, height) = (u64::from(size.width), u64::from(size.height));
    let common = greatest_common_divisor(width, height);
    if width.max(height) / common <= LARGEST_TERM {
        format!("{}:{}", width / common, height / common)
    } else {
        format!("{}:1", decimal(size.aspect(), 2))
    }
}
