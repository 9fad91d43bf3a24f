//! The bar above the shots: view, search, filter, and the film's length against its target.

use leptos::{html, prelude::*};
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::words::count;

use super::{
    live_shot::length_of,
    overview::{project_input, standings},
    sentence::focus_field_in,
    state::{Board, View},
};
use crate::{
    actions, format,
    kit::{ActionKeys, Icon, IconButton, Segmented, Select, TaskProgress, Tone, icons},
    state::app,
};

pub fn toolbar(board: Board) -> impl IntoView {
    let branches = app().select(|status| status.story.branches);
    let views = move || {
        [(View::Cards, "Cards"), (View::Table, "Table"), (View::Story, "Story")][..2 + usize::from(branches.get())]
            .to_vec()
    };
    actions::on(Action::SwitchView, move || {
        let after = views().into_iter().map(|(view, _)| view).skip_while(|view| *view != board.view.get()).nth(1);
        board.view.set(after.unwrap_or_default());
    });
    Effect::new(move || {
        if !branches.get() && board.view.get() == View::Story {
            board.view.set(View::Cards);
        }
    });
    let toggle_notes = move |_| match app().project.read_untracked().notes.is_empty() {
        true => actions::run(Action::EditProject),
        false => board.notes_open.update(|open| *open = !*open),
    };
    let notes_shown = Signal::derive(move || board.notes_open.get() && !app().project.read().notes.is_empty());
    let is_empty = Signal::derive(|| app().order.read().is_empty());
    let details_shown = Signal::derive(move || board.details_open.get() && !is_empty.get());
    view! {
        <div class="toolbar board-toolbar">
            {move || view! { <Segmented label="View" options=views() value=board.view /> }}
            <Show when=move || branches.get()><IconButton icon=icons::LuPlay label="Play the story" action=Action::PlayStory /></Show>
            {search(board)}
            {filter(board)}
            <span class="grow"></span>
            <TaskProgress kind=TaskKind::Board />
            {length(board)}
            <div class="board-tools">
                <IconButton icon=icons::LuImport label="Import a shot list" action=Action::ImportShots />
                <IconButton icon=icons::LuUpload label="Export the shot list" action=Action::ExportShots disabled=is_empty />
                <IconButton icon=icons::LuStickyNote label="Project notes" pressed=notes_shown on:click=toggle_notes />
                <IconButton icon=icons::LuPanelRight label="Details" action=Action::ToggleDetails pressed=details_shown disabled=is_empty />
            </div>
        </div>
    }
}

/// A `<div>` whose field gets the focus on `action`.
fn focused_on(action: Action) -> NodeRef<html::Div> {
    let frame = NodeRef::<html::Div>::new();
    actions::on(action, move || frame.get().into_iter().for_each(|frame| focus_field_in(&frame)));
    frame
}

fn search(board: Board) -> impl IntoView {
    let on_key = move |event: web_sys::KeyboardEvent| {
        match event.key().as_str() {
            _ if event.is_composing() => return,
            "Escape" => board.search.set(String::new()),
            "Enter" | "ArrowDown" => actions::run(Action::First),
            _ => return,
        }
        event.prevent_default();
        event_target::<web_sys::HtmlElement>(&event).blur().ok();
        board.focus_list();
    };
    view! {
        <div class="board-search" role="search" node_ref=focused_on(Action::Search)>
            <Icon icon=icons::LuSearch />
            <input class="input" aria-label="Search the shots" placeholder="Search" spellcheck="false" bind:value=board.search on:keydown=on_key />
            <ActionKeys action=Action::Search />
        </div>
    }
}

fn filter(board: Board) -> impl IntoView {
    let standings = standings();
    actions::on(Action::NextFilter, move || {
        let now = board.filter.get();
        let next = standings.get().into_iter().find(|&(standing, shots)| shots > 0 && Some(standing) > now);
        board.filter.set(next.map(|(standing, _)| standing));
    });
    let options = Signal::derive(move || {
        let option =
            |(standing, shots): (Standing, usize)| (standing.name().into(), format!("{} ({shots})", standing.label()));
        std::iter::once((String::new(), "Any status".into())).chain(standings.get().into_iter().map(option)).collect()
    });
    let value = Signal::derive(move || board.filter.get().map_or("", Standing::name).to_owned());
    view! { <Select label="Filter by status" options value on_change=move |name: String| board.filter.set(name.parse().ok()) /> }
}

fn length(board: Board) -> impl IntoView {
    let frames = app().select(|status| status.frames);
    let target = Memo::new(move |_| {
        app().project.with(|project| project.target_seconds.map(|seconds| project.rate.frames(seconds)))
    });
    let shots = move || match (board.listing.read().ids.len(), app().order.read().len()) {
        (listed, all) if listed == all => count(all, "shot"),
        (listed, all) => format!("{listed} of {}", count(all, "shot")),
    };
    let verdict = move || {
        let (frames, target) = (frames.get(), target.get()?);
        let apart = length_of(frames.abs_diff(target));
        let (tone, words) = match frames.cmp(&target) {
            _ if apart == length_of(0) => (Tone::Good, "On target".into()),
            std::cmp::Ordering::Greater => (Tone::Warning, format!("{apart} over")),
            _ => (Tone::Neutral, format!("{apart} short")),
        };
        let filled = format!("{}%", (f64::from(frames) / f64::from(target.max(1))).min(1.0) * 100.0);
        Some(view! {
            <span class="board-verdict" data-tone=tone.name() role="status">
                {words}
                <span class="progress"><div style:width=filled></div></span>
            </span>
        })
    };
    let target_text = |project: &Project| project.target_seconds.map(format::length).unwrap_or_default();
    view! {
        <div class="board-length figures" node_ref=focused_on(Action::SetTarget)>
            <span class="board-count muted">{shots}</span>
            <strong>{move || length_of(frames.get())}</strong>
            <span class="muted">"of"</span>
            {project_input("Target length", "target_seconds", "target", target_text)}
            {verdict}
        </div>
    }
}
