//! What the window calls takes and the parts of a cut. Their ids, such as `t11` and `060+1`, are for the command line.

use leptos::prelude::*;
use shotlock_api::*;

use crate::{
    engine,
    review::contending,
    state::{app, query},
};

/// `060 part 2` for `060+1`, and `Card 1` for `card1`. A shot goes by its id.
pub fn part_name(id: &str) -> String {
    let stem = id.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_a_shot = || id.parse().is_ok_and(|shot| untrack(|| app().shot_status(&shot)).is_some());
    let mut letters = stem.chars();
    match (id[stem.len()..].parse::<u32>(), stem.strip_suffix('+'), letters.next()) {
        (Ok(number), Some(shot), _) => format!("{shot} part {}", u64::from(number) + 1),
        (Ok(number), None, Some(first)) if !is_a_shot() => {
            format!("{}{} {number}", first.to_uppercase(), letters.as_str())
        }
        _ => id.into(),
    }
}

/// Gives the name that Review has for a take of `shot`, such as `Take 3`, once the shot's takes have arrived.
pub fn take_namer(shot: Signal<Option<ShotId>>) -> impl Fn(TakeId) -> Option<String> + Copy + Send + Sync {
    let takes = query(move || {
        let status = shot.get().and_then(|shot| app().shot_status(&shot));
        async move {
            let Some(status) = status else { return Ok(Vec::new()) };
            let takes = engine::run(ListTakes { shot: Some(status.shot.id.to_string()) }).await;
            // The shot may have been removed meanwhile, which is no news.
            let takes = takes.unwrap_or_default();
            Ok(Vec::from_iter(takes.into_iter().map(|take| contending(take, &status.variants))))
        }
    });
    move |id| {
        let takes = takes.read();
        let (takes, own) = (takes.as_ref()?, takes.as_ref()?.iter().find(|take| take.id == id)?);
        let mut rivals = takes
            .iter()
            .filter(|take| take.role == own.role && (own.variant.is_empty() || take.variant == own.variant));
        let number = rivals.position(|take| take.id == id)? + 1;
        Some(format!("{} {number}", if own.role.is_clip() { "Take" } else { "Keyframe" }))
    }
}
