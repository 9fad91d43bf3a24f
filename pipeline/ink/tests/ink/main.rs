//! Ink in and out, held against inkjs, which is the runtime that inkle's own editor plays with.

mod reading;
mod runtime;

use shotlock_model::{Error, Result, lock::Draft, shot::ImportReport, time::Rate};

fn import_over(script: &str, draft: &Draft) -> Result<(Draft, ImportReport)> {
    let include = |name: &str| Err(Error::not_found(format!("There is no {name}.")));
    shotlock_ink::merge(shotlock_ink::read(script, &include, Rate::FILM)?, draft, Rate::FILM)
}

fn import(script: &str) -> Result<(Draft, ImportReport)> {
    import_over(script, &Draft::default())
}
