//! Servers on loopback that speak the generators' protocols, count what is bought, and fail on request.

mod comfy;
mod hosted;
mod http;
mod media;
mod sdcpp;
mod writers;

use std::{
    io::{self, Write},
    sync::{Mutex, MutexGuard, PoisonError},
};

pub use crate::{
    comfy::{Comfy, ComfyState},
    hosted::{Fate, KEY, Maker, Mishap, Product, Purchase, Service, Shop, Step},
    http::Request,
    sdcpp::{SdCpp, SdCppState},
    writers::LocalWriter,
};

fn locked<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Says that a test could not run. It goes past the harness, which hides what a passing test prints.
pub fn skipped(test: &str, why: &str) {
    let _ = writeln!(io::stderr(), "SKIPPED {test}: {why}");
}
