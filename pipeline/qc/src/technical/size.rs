//! The picture's size against the platform's or the film's.

use crate::check::{Case, Outcome};

pub fn check(case: &Case, outcome: &mut Outcome) {
    let size = case.shown.info.size;
    let Some(wanted) = case.wanted_size().filter(|&wanted| wanted != size) else { return };
    let says = format!("is {size}, where {} is {wanted}", case.size_owner());
    let (side, wanted_side) =
        if size.height == wanted.height { (size.width, wanted.width) } else { (size.height, wanted.height) };
    let fault = case.conformed(says, "scales it", format!("Export it again at {wanted}."));
    outcome.find(fault.against(side.into(), wanted_side.into()));
}
