//! The subject morphs within a take.

use shotlock_model::{
    finding::{Evidence, Severity},
    words::decimal,
};

use crate::{
    asked,
    check::{Case, Fault, Outcome},
};

pub fn check(case: &Case, outcome: &mut Outcome) {
    let (shown, limit) = (case.shown, case.limits.drift);
    if shown.is_rigid() || shown.shot().is_some_and(|shot| asked::change(shot) || asked::cuts(shot)) {
        return;
    }
    let morphs = match &shown.subject.opinions.morphs {
        Ok(morphs) => morphs,
        Err(reason) => return outcome.skip(reason.clone()),
    };
    let shown_frame = |frame: u32| (frame as usize).saturating_sub(shown.first);
    let is_one_picture = |[from, to]: [u32; 2]| {
        let between = shown_frame(from) + 1..=shown_frame(to);
        !shown.measures.levels.jumps.iter().any(|jump| jump.is_cut && between.contains(&jump.frame))
    };
    // The narrowest stretch that holds the change, and the earliest of those.
    let over = morphs.iter().filter(|morph| morph.change > limit && is_one_picture(morph.frames));
    let Some(morph) = over.min_by_key(|morph| (morph.frames[1], u32::MAX - morph.frames[0])) else { return };
    let ([from, to], change) = (morph.frames, decimal(morph.change, 2));
    let says = format!(
        "has a subject that turns into something else between frames {from} and {to}: it changes by {change}, where {limit} is allowed"
    );
    let fault = Fault::new(Severity::Warning, says, shown.redo("Render it again, or use only its start."));
    let evidence = Evidence { frame: to, region: None, reference: None };
    outcome.find(fault.against(morph.change, limit).at(shown_frame(from) + 1..shown.frames).shown_by(evidence));
}
