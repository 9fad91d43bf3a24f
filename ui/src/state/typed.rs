//! Edits from what a person has typed. The text is read here, so the engine is sent values.

use std::path::PathBuf;

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_model::Result;

use super::rate;
use crate::engine::{self, labels};

pub async fn set_shots(shots: Vec<ShotId>, fields: Vec<(&str, String)>) -> Result<Vec<Shot>> {
    let about_the_shot = |error: shotlock_model::Error| match shots.first() {
        Some(shot) => error.about(format!("Shot {shot}")),
        None => error,
    };
    let set = ShotEdit::parse(&fields, untrack(rate)).map_err(about_the_shot)?;
    engine::run(SetShots { shots: labels(&shots), set }).await
}

pub async fn set_project(fields: Vec<(&str, String)>) -> Result<Project> {
    engine::run(SetProject { set: ProjectEdit::parse(&fields, untrack(rate))? }).await
}

pub async fn set_state_plate(shot: ShotId, condition: String, file: Option<PathBuf>) -> Result<Shot> {
    engine::run(SetStatePlate { shot: shot.to_string(), condition: condition.parse()?, file }).await
}

pub async fn add_line(sheet: String, words: String, condition: String, about: String) -> Result<String> {
    engine::run(AddLine { sheet, words, condition: condition.parse()?, about }).await
}
