//! How much of a story an export holds, and so which shots can stand in its way.

use std::{collections::HashSet, sync::Arc};

use leptos::prelude::*;
use shotlock_model::{Error, api::*};

use crate::{
    check::gate::Obstacles,
    engine,
    state::{app, query},
};

pub fn writes_a_folder(name: &str, presets: &[Preset]) -> bool {
    presets.iter().any(|preset| preset.name == name && preset.writes_a_folder())
}

/// With why the path cannot be followed. The last one that could stands meanwhile, so typing does not shake the dialog.
///
/// Only the cut, the presets and the path of `request` count.
pub fn obstacles(
    view: Memo<Arc<CutView>>,
    request: Memo<ExportRequest>,
    presets: Vec<Preset>,
) -> (Memo<Obstacles>, Signal<Option<Error>>) {
    let reply = query(move || {
        let path = request.get().path;
        async move { Ok(if let Some(path) = path { Some(engine::way(path).await) } else { None }) }
    });
    let way = Memo::new(move |last: Option<&Option<Way>>| reply.get()??.ok().or_else(|| last?.clone()));
    let report = query(move || engine::gate_report(request.get()));
    let obstacles = app().select(move |status| {
        let (view, request, report) = (view.read(), request.read(), report.read());
        let in_cut: HashSet<_> = view.cut.items.iter().flat_map(|item| &item.shot).collect();
        let holds_the_story = request.preset.split(',').all(|name| writes_a_folder(name, &presets));
        match way.get().filter(|_| request.path.is_some()) {
            Some(way) => Obstacles::of(status, report.as_ref(), |shot, variant| {
                in_cut.contains(shot) && way.shots.iter().any(|(id, name)| id == shot && name == variant)
            }),
            None if holds_the_story && status.story.branches => Obstacles::of(status, report.as_ref(), |shot, _| {
                !status.story.troubles.iter().any(|it| it.code == Code::Unreachable && it.shot == *shot)
            }),
            None => Obstacles::of(status, report.as_ref(), |shot, _| in_cut.contains(shot)),
        }
    });
    (obstacles, Signal::derive(move || reply.get()??.err()))
}
