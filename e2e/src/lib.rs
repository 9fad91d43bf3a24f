//! Drives the real window, on a display of its own, through tauri-driver.
//!
//! Build `shotlock`, `shotlock-studio` and the page first. Every failure here is a panic that says what was awaited.

#![cfg(target_os = "linux")]

mod chromium;
mod desktop;
mod fixture;
mod input;
mod numbered;
mod process;
mod screen;
mod webdriver;
mod window;

pub use fixture::Fixture;
pub use numbered::{Code, Stripes};
pub use serde_json::{Value, json};
pub use window::{Window, eventually};
