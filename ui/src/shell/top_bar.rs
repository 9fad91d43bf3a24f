//! The bar above every room: the project, the rooms, and what to do next.

use leptos::prelude::*;
use shotlock_keys::{Action, Room};
use shotlock_model::words::count;

use crate::{
    actions,
    kit::{Button, Icon, IconButton, IconData, Spinner, Style, icons},
    state::{Drawer, app},
};

#[component]
pub fn TopBar() -> impl IntoView {
    let app = app();
    let title = move || app.project.with(|project| project.title.clone());
    let history_open = Signal::derive(move || app.drawer.get() == Some(Drawer::History));
    view! {
        <header class="top-bar">
            <div class="top-bar-project">
                <button class="button quiet square" aria-label="All projects" title="All projects" on:click=|_| actions::run(Action::CloseProject)>
                    <img src="icon.svg" alt="" />
                </button>
                <Button label=title style=Style::Quiet action=Action::EditProject />
                <LockState />
            </div>
            <nav aria-label="Rooms">{Room::ALL.iter().map(|&room| room_tab(room)).collect_view()}</nav>
            <div class="top-bar-tools">
                <IconButton icon=icons::LuSearch label="Command palette" action=Action::Palette />
                <IconButton icon=icons::LuBoxes label="Generators" action=Action::Generators />
                <IconButton icon=icons::LuHistory label="History" action=Action::History pressed=history_open />
                <QueueButton />
                <super::next_step::NextStep />
            </div>
        </header>
    }
}

fn room_icon(room: Room) -> IconData {
    match room {
        Room::Board => icons::LuLayoutGrid,
        Room::Look => icons::LuPalette,
        Room::Review => icons::LuClapperboard,
        Room::Check => icons::LuShieldCheck,
        Room::Cut => icons::LuScissors,
    }
}

fn room_tab(room: Room) -> impl IntoView {
    let current = move || (app().room.get() == room).then_some("page");
    view! { <Button label=room.title() icon=room_icon(room) style=Style::Quiet action=room.action() attr:aria-current=current /> }
}

#[component]
fn LockState() -> impl IntoView {
    let state = app().select(|status| (status.lock, status.unlocked.len()));
    let is_an_explainer = app().select(|status| status.is_an_explainer);
    move || {
        let (icon, label, tone) = match state.get() {
            (None, _) if is_an_explainer.get() => return None,
            (None, _) => (icons::LuLockOpen, "Not locked".into(), "neutral"),
            (Some(number), 0) => (icons::LuLock, format!("Lock {number}"), "neutral"),
            (Some(number), changes) => {
                (icons::LuLockOpen, format!("{} since lock {number}", count(changes, "change")), "warning")
            }
        };
        Some(
            view! { <button class="badge lock-state" data-tone=tone on:click=|_| actions::run(Action::Lock)><Icon icon />{label}</button> },
        )
    }
}

#[component]
fn QueueButton() -> impl IntoView {
    let app = app();
    let active = Memo::new(move |_| {
        let jobs = app.jobs.with(|jobs| jobs.iter().filter(|job| job.state.is_active()).count());
        jobs + app.tasks.read().iter().filter(|task| task.is_running()).count()
    });
    let busy = Memo::new(move |_| active.get() > 0);
    view! {
        <button
            class="button quiet queue-button"
            data-action=Action::Queue.name()
            aria-pressed=move || (app.drawer.get() == Some(Drawer::Queue)).to_string()
            on:click=|_| actions::run(Action::Queue)
        >
            {move || if busy.get() { Spinner().into_any() } else { view! { <Icon icon=icons::LuListVideo /> }.into_any() }}
            "Queue"
            {move || busy.get().then(|| view! { <span class="count">{active}</span> })}
        </button>
    }
}
