//! Is this the character, or the prop, of the cast sheet?

use shotlock_model::{
    finding::{Evidence, Severity},
    look::CastKind,
    words::decimal,
};

use crate::{
    asked,
    check::{Case, Fault, Outcome},
};

pub fn character(case: &Case, outcome: &mut Outcome) {
    if case.shown.is_delivered() && case.shown.subject.opinions.cast.is_empty() {
        outcome.not_applicable("there are no reference stills");
    }
    check(case, CastKind::Character, outcome);
}

pub fn prop(case: &Case, outcome: &mut Outcome) {
    check(case, CastKind::Prop, outcome);
}

fn check(case: &Case, kind: CastKind, outcome: &mut Outcome) {
    let (shown, limit) = (case.shown, case.limits.identity);
    for member in shown.subject.opinions.cast.iter().filter(|member| member.kind == kind) {
        if let Err(reason) = &member.sightings {
            outcome.skip(reason.clone());
        }
        let Some(sighting) = member.sighting().filter(|sighting| sighting.likeness < limit) else { continue };
        if shown
            .shot()
            .is_some_and(|shot| asked::partial_view(shot) || (kind == CastKind::Prop && asked::distant_view(shot)))
        {
            outcome.skip("the framing shows too little of the cast to recognise");
            continue;
        }
        let (name, likeness) = (&member.name, decimal(sighting.likeness, 2));
        let says = format!("may not show {name}: the likeness to the stills is {likeness}, where {limit} is asked for");
        let remedy = shown.redo("Render it again from the same stills.");
        let reference = member.stills.get(sighting.still).cloned();
        let evidence = Evidence { frame: sighting.frame, region: Some(sighting.region), reference };
        outcome.find(Fault::new(Severity::Warning, says, remedy).against(sighting.likeness, limit).shown_by(evidence));
    }
}
