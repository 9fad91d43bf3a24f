//! Frames that are unevenly spaced.

use shotlock_model::finding::Severity;

use crate::check::{Case, Fault, Outcome};

pub fn check(case: &Case, outcome: &mut Outcome) {
    let info = case.shown.info;
    if !info.variable_rate {
        return;
    }
    let says = format!("has a variable frame rate, of {} fps on average", info.rate.label());
    let remedy = "Export it again at a constant rate.";
    outcome.find(if case.limits.constant_rate || !case.shown.is_delivered() {
        case.conformed(says, "spaces its frames evenly", remedy.into())
    } else if info.codec == "gif" {
        Fault::new(Severity::Note, says, "Nothing to do: each frame of a GIF has its own delay.")
    } else {
        Fault::new(Severity::Warning, says, remedy)
    });
}
