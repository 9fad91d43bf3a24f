//! The project as a whole: its notes, and the details while no shot is in hand.

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_keys::Action;

use super::state::Board;
use crate::{
    kit::{ActionKeys, Field, Icon, IconButton, TextInput, icons, standing_look},
    state::{app, spawn_edit, typed},
};

const KEYS_TO_KNOW: [Action; 6] =
    [Action::NewShot, Action::EditShot, Action::ToggleSelected, Action::MoveLater, Action::SetScene, Action::Keys];

/// How many shots have each standing.
pub fn standings() -> Memo<Vec<(Standing, usize)>> {
    app().select(|status| {
        let shots = |standing| status.shots.iter().filter(|shot| shot.standing == standing).count();
        Standing::ALL.iter().map(|&standing| (standing, shots(standing))).collect()
    })
}

pub fn project_input(
    label: &'static str,
    field: &'static str,
    placeholder: &'static str,
    text: fn(&Project) -> String,
) -> impl IntoView {
    let value = Signal::derive(move || app().project.with(text));
    let on_commit = move |text| spawn_edit(typed::set_project(vec![(field, text)]));
    view! { <TextInput label placeholder value on_commit /> }
}

pub fn project_notes(board: Board) -> impl IntoView {
    let notes = Memo::new(move |_| app().project.read().notes.clone());
    view! {
        <Show when=move || board.notes_open.get() && !notes.read().is_empty()>
            <section class="board-notes" aria-label="Project notes">
                <Icon icon=icons::LuStickyNote />
                <p class="selectable">{notes}</p>
                <IconButton icon=icons::LuPencil label="Edit the notes" action=Action::EditProject />
                <IconButton icon=icons::LuX label="Hide the notes" on:click=move |_| board.notes_open.set(false) />
            </section>
        </Show>
    }
}

pub fn overview(board: Board) -> impl IntoView {
    let standings = standings();
    let standing = move |(place, &standing): (usize, &Standing)| {
        let (icon, tone) = standing_look(standing);
        let shots = move || standings.read().get(place).map_or(0, |&(_, shots)| shots);
        let is_filter = move || board.filter.get() == Some(standing);
        view! {
            <button
                class="board-standing"
                data-tone=tone.name()
                aria-pressed=move || is_filter().to_string()
                disabled=move || shots() == 0 && !is_filter()
                on:click=move |_| board.filter.set((!is_filter()).then_some(standing))
            >
                <Icon icon />
                <span class="grow">{standing.label()}</span>
                <span class="figures">{shots}</span>
            </button>
        }
    };
    let key = |action: Action| view! { <li><span class="clip">{action.title().trim_end_matches('…')}</span><ActionKeys action /></li> };
    let film =
        move || app().project.with(|project| format!("{} at {} frames a second", project.size, project.rate.label()));
    view! {
        <header><h2>"This film"</h2></header>
        <div class="board-details-scroll">
            <section>
                <Field label="Title">{project_input("Title", "title", "Untitled", |project| project.title.clone())}</Field>
                <p class="field-help">{film}</p>
            </section>
            <section>
                <h3 class="heading">"Shot status"</h3>
                <div>{Standing::ALL.iter().enumerate().map(standing).collect_view()}</div>
            </section>
            <section><h3 class="heading">"Keys"</h3><ul class="board-keys">{KEYS_TO_KNOW.map(key)}</ul></section>
        </div>
    }
}
