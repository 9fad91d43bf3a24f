//! How much of a story an export holds, and so which shots can stand in its way.

use std::{collections::HashSet, sync::Arc};

use leptos::prelude::*;
use shotlock_model::{Error, api::*};

use crate::{
    check::gate::Obstacles,
    engine,
    state::{app, query},
};

#[derive(Clone, PartialEq)]
pub enum Scope {
    Cut,
    Path(String),
    /// Every shot that can be reached.
    Story,
}

impl Scope {
    /// `names` are the chosen ones among `presets`.
    pub fn of(names: &str, presets: &[Preset], path: Option<String>) -> Self {
        let all_folders = names.split(',').all(|name| writes_a_folder(name, presets));
        if all_folders { Self::Story } else { path.map_or(Self::Cut, Self::Path) }
    }
}

pub fn writes_a_folder(name: &str, presets: &[Preset]) -> bool {
    presets.iter().any(|preset| preset.name == name && preset.writes_a_folder())
}

/// With why the path cannot be followed. The last one that could stands meanwhile, so typing does not shake the dialog.
pub fn obstacles(view: Memo<Arc<CutView>>, scope: Memo<Scope>) -> (Memo<Obstacles>, Signal<Option<Error>>) {
    let reply = query(move || {
        let scope = scope.get();
        async move { Ok(if let Scope::Path(path) = scope { Some(engine::way(path).await) } else { None }) }
    });
    let way = Memo::new(move |last: Option<&Option<Way>>| reply.get()??.ok().or_else(|| last?.clone()));
    let obstacles = app().select(move |status| {
        let view = view.read();
        let in_cut: HashSet<_> = view.cut.items.iter().flat_map(|item| &item.shot).collect();
        match (scope.get(), way.get()) {
            (Scope::Path(_), Some(way)) => Obstacles::of(status, |shot, variant| {
                in_cut.contains(shot) && way.shots.iter().any(|(id, name)| id == shot && name == variant)
            }),
            (Scope::Story, _) if status.story.branches => Obstacles::of(status, |shot, _| {
                !status.story.troubles.iter().any(|it| it.code == Code::Unreachable && it.shot == *shot)
            }),
            _ => Obstacles::of(status, |shot, _| in_cut.contains(shot)),
        }
    });
    (obstacles, Signal::derive(move || reply.get()??.err()))
}
