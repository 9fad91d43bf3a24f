//! The history drawer: who changed what and when, and the ways back.

mod changes;

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::Action;

use crate::{
    engine, format,
    kit::{
        Badge, Button, Dialog, EmptyState, Field, Footer, Icon, IconButton, IconData, Segmented, Tone, icons, toast,
    },
    shell::DrawerFrame,
    state::{app, edit, every, query},
};

const PAGE_ENTRIES: u32 = 60;
const CLOCK_TICK: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq)]
enum Filter {
    Project,
    Shot,
    Versions,
}

#[component]
pub fn HistoryDrawer() -> impl IntoView {
    let filter = RwSignal::new(Filter::Project);
    let wanted = RwSignal::new(PAGE_ENTRIES);
    let naming = RwSignal::new(None);
    let entries = query(move || {
        read_entries(filter.get(), (filter.get() == Filter::Shot).then(|| app().shot.get()).flatten(), wanted.get())
    });
    let how_many = Memo::new(move |_| entries.with(|entries| entries.as_ref().map(Vec::len)));

    let now_ms = RwSignal::new(js_sys::Date::now());
    every(CLOCK_TICK, move || now_ms.set(js_sys::Date::now()));
    let filters = vec![(Filter::Project, "Everything"), (Filter::Shot, "This shot"), (Filter::Versions, "Versions")];
    let shot_label =
        move || app().shot.get().filter(|_| filter.get() == Filter::Shot).map(|shot| format!("Shot {shot}"));
    view! {
        <DrawerFrame title="History" tools=tools>
            <div class="toolbar history-filter">
                <Segmented label="Show" options=filters value=filter />
                <span class="muted clip">{shot_label}</span>
            </div>
            {move || (how_many.get() == Some(0)).then(|| nothing_to_show(filter.get()))}
            <ol class="history-entries" hidden=move || how_many.get() == Some(0)>
                <For
                    each=move || entries.get().unwrap_or_default()
                    key=|entry| (entry.number, entry.undone, entry.version.clone())
                    children=move |entry| view! { <EntryRow entry now_ms naming /> }
                />
                <li class="history-more" hidden=move || how_many.get() != Some(wanted.get() as usize)>
                    <Button label="Show earlier" on:click=move |_| *wanted.write() += PAGE_ENTRIES />
                </li>
            </ol>
            {move || naming.get().map(|entry| view! { <NameVersion entry=Some(entry) close=Callback::new(move |()| naming.set(None)) /> })}
        </DrawerFrame>
    }
}

/// The newest comes first.
async fn read_entries(filter: Filter, shot: Option<ShotId>, wanted: u32) -> shotlock_model::Result<Vec<Entry>> {
    let query = match (filter, shot) {
        (Filter::Shot, None) => return Ok(Vec::new()),
        (Filter::Versions, _) => ListHistory::default(),
        (_, shot) => ListHistory { shot: shot.map(|shot| shot.to_string()), last: Some(wanted), page: None },
    };
    let entries = engine::run(query).await?.into_iter().rev();
    Ok(entries.filter(|entry| filter != Filter::Versions || entry.version.is_some()).collect())
}

fn tools() -> impl IntoView {
    let cannot_undo = app().select(|status| status.undo.is_none());
    let cannot_redo = app().select(|status| status.redo.is_none());
    let has_an_agent = app().select(|status| status.agent_undo.is_some());
    view! {
        <Show when=move || has_an_agent.get()>
            <IconButton icon=icons::LuBotOff label="Undo the agent's last edit" action=Action::UndoAgent />
        </Show>
        <IconButton icon=icons::LuUndo2 label="Undo" action=Action::Undo disabled=cannot_undo />
        <IconButton icon=icons::LuRedo2 label="Redo" action=Action::Redo disabled=cannot_redo />
        <IconButton icon=icons::LuBookmarkPlus label="Name this version" action=Action::NameVersion />
    }
}

fn nothing_to_show(filter: Filter) -> impl IntoView {
    let (icon, title, text) = match filter {
        Filter::Project => (icons::LuHistory, "No changes yet", "Every edit is listed here, and each can be undone."),
        Filter::Shot => {
            (icons::LuClapperboard, "No shot is selected", "Select one on the Board or in Review to see its past.")
        }
        Filter::Versions => {
            (icons::LuBookmark, "No named versions", "Name the project as it stands, and you can come back to it.")
        }
    };
    let name = (filter == Filter::Versions)
        .then(|| view! { <Button label="Name this version" action=Action::NameVersion show_keys=true /> });
    view! { <EmptyState icon title text>{name}</EmptyState> }
}

fn icon_of(entry: &Entry) -> IconData {
    match (entry.kind, entry.changes.last()) {
        (EntryKind::Undo, _) => icons::LuUndo2,
        (EntryKind::Redo, _) => icons::LuRedo2,
        (EntryKind::Event, _) if entry.version.is_some() => icons::LuBookmark,
        (EntryKind::Event, _) => icons::LuFilm,
        (_, Some(Change::Look { .. } | Change::Sheet { .. })) => icons::LuPalette,
        (_, Some(Change::Lock { .. })) => icons::LuLock,
        (_, Some(Change::Verdict { .. })) => icons::LuCheck,
        (_, Some(Change::Flag { .. })) => icons::LuFlag,
        (_, Some(Change::Trim { .. } | Change::TrimEnd { .. })) => icons::LuScissors,
        _ => icons::LuPencilLine,
    }
}

#[component]
fn EntryRow(entry: Entry, now_ms: RwSignal<f64>, naming: RwSignal<Option<i64>>) -> impl IntoView {
    let open = RwSignal::new(false);
    let icon = icon_of(&entry);
    let who = entry.author();
    let Entry { number, at_ms, summary, changes, undone, version, .. } = entry;
    let details = move || {
        open.get().then(|| {
            view! {
                <div class="history-details">
                    {changes::table(&changes)}
                    <Restore number shot=changes.iter().find_map(Change::shot).cloned() naming />
                </div>
            }
        })
    };
    view! {
        <li class="history-entry" class:undone=undone data-entry=number>
            <button aria-expanded=move || open.get().to_string() on:click=move |_| open.update(|open| *open = !*open)>
                <Icon icon />
                <span class="history-summary">{summary}</span>
                <span class="history-when" title=format::moment(at_ms)>
                    {move || format!("{who} · {}{}", format::ago(at_ms, now_ms.get()), if undone { " · undone" } else { "" })}
                    {version.map(|label| view! { <Badge icon=icons::LuBookmark tone=Tone::Info label /> })}
                </span>
            </button>
            {details}
        </li>
    }
}

#[component]
fn Restore(number: i64, shot: Option<ShotId>, naming: RwSignal<Option<i64>>) -> impl IntoView {
    let button = move |label: String, scope: Scope| {
        let restore = move |_| {
            let restoring = engine::run(Restore { version: number.to_string(), scope: scope.clone() });
            spawn_local(async {
                match edit(restoring).await {
                    Some(Some(entry)) => toast::undoable(format!("{}.", entry.summary)),
                    Some(None) => toast::say("It stands like that already."),
                    None => {}
                }
            });
        };
        view! { <Button label on:click=restore /> }
    };
    let shot_button = move || {
        let shot = app().shot.get().or_else(|| shot.clone())?;
        Some(button(format!("Shot {shot}"), Scope::Shot(shot.to_string())))
    };
    view! {
        <div class="history-restore" role="group" aria-label="Restore to this point">
            <span class="heading">"Restore to this point"</span>
            {button("Project".into(), Scope::Project)}
            {button("Look".into(), Scope::Look)}
            {shot_button}
            <IconButton icon=icons::LuBookmarkPlus label="Name this point" on:click=move |_| naming.set(Some(number)) />
        </div>
    }
}

/// Names the project as it stood after an entry or, with none, as it stands now.
#[component]
pub fn NameVersion(entry: Option<i64>, close: Callback<()>) -> impl IntoView {
    let name = RwSignal::new(String::new());
    let save = move || {
        spawn_local(async move {
            if let Some(named) = edit(engine::run(NameVersion { name: name.get_untracked(), entry })).await {
                toast::show(Tone::Good, format!("Saved the version \"{}\".", named.version.unwrap_or_default()), None);
                close.try_run(());
            }
        });
    };
    view! {
        <Dialog title="Name this version" on_close=close on_submit=save>
            <Field label="Name" help="Your work is always saved. A name makes this point easy to find and restore.">
                <input class="input" autofocus placeholder="First cut for the team" bind:value=name />
            </Field>
            <Footer label="Save" close />
        </Dialog>
    }
}
