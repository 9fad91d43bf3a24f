//! Explainers: reading runs, drafting a film from them, and annotating takes.

mod annotations;
mod claims;
mod curves;
mod drafts;
mod logs;
mod narration;
mod slides;

#[cfg(unix)]
pub use slides::DECK;

use serde_json::Value;

use crate::fixture::{Fixture, items, text};

impl Fixture {
    /// Drafts or updates the fixture's project, small and with no voice to fetch.
    #[track_caller]
    fn explain(&self, arguments: &[&str]) -> Value {
        let is_new = !self.project.exists();
        let size: &[&str] = if is_new { &["--size", "320x180"] } else { &[] };
        let explained = self.ok(&[&["explain", "-o", "project"], size, arguments].concat());
        if is_new {
            self.ok(&["cut", "set", "voice="]);
        }
        explained
    }

    /// A log whose reward climbs by one every 10 steps.
    fn monitor(&self, name: &str, rewards: std::ops::Range<i32>) {
        let rows: String = rewards.zip(0..).map(|(reward, time)| format!("{reward},10,{time}\n")).collect();
        self.write(name, format!("#{{\"t_start\": 5, \"env_id\": \"Tray-v1\"}}\nr,l,t\n{rows}"));
    }
}

#[track_caller]
fn fact(explained: &Value, name: &str) -> Value {
    let facts = items(&explained["facts"]);
    facts.iter().find(|fact| text(&fact["name"]) == name).unwrap_or_else(|| panic!("no {name} in {facts:?}")).clone()
}
