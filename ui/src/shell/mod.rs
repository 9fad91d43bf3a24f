//! The frame around the rooms.

mod commands;
mod drawer;
mod next_step;
mod palette;
mod project_dialog;
mod top_bar;

pub use drawer::DrawerFrame;
use leptos::{prelude::*, task::spawn_local};
use shotlock_api::Explain;
use shotlock_keys::{Action, Room};
use wasm_bindgen::prelude::*;

pub use self::commands::import_notes;
use crate::director::{DirectorDialog, IdeaDialog, ReportDialog};
use crate::kit::TaskProgress;
use crate::{
    actions,
    board::BoardRoom,
    check::CheckRoom,
    cut::CutRoom,
    explain::ExplainDialog,
    generators::{GeneratorsDialog, PlanDialog},
    history::{HistoryDrawer, NameVersion},
    input::{focus, typeahead},
    kit::{Banner, Tone, Tooltip, dialog_for, toast::Toasts},
    look::LookRoom,
    queue::QueueDrawer,
    review::ReviewRoom,
    settings::{DiagnosticsDialog, FirstStart, MachineError, SettingsDialog},
    start::{NewProjectDialog, StartRoom},
    state::{Drawer, app, follow_window},
    upkeep::{BackupsDialog, CleanDialog},
};
use shotlock_api::TaskKind;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = window, js_name = showCrash)]
    fn show_crash(message: &str);
}

pub fn mount() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        show_crash(&panic.to_string());
    }));
    mount_to_body(Shell);
}

#[component]
fn Shell() -> impl IntoView {
    let app = app();
    let started = RwSignal::new(false);
    focus::listen();
    typeahead::listen();
    actions::listen();
    commands::answer_everywhere();
    crate::tasks::announce_outcomes();
    spawn_local(async move {
        follow_window().await;
        started.set(true);
    });
    let loaded = Memo::new(move |_| app.media_url.get().filter(|_| app.status.with(Option::is_some)));
    let at_start = Memo::new(move |_| started.get() && app.media_url.with(Option::is_none));
    view! {
        {move || app.error.get().map(|error| view! { <Banner tone=Tone::Bad text=error.message /> })}
        <MachineError />
        <FirstStart />
        {move || at_start.get().then(|| view! { <StartRoom /> })}
        {move || loaded.get().map(|_| view! { <OpenProject /> })}
        <Opens action=Action::Palette dialog=|close| view! { <palette::Palette close /> } />
        <Opens action=Action::Keys dialog=|close| view! { <palette::KeyList close /> } />
        <Opens action=Action::Settings dialog=|close| view! { <SettingsDialog close /> } />
        <Opens action=Action::Diagnostics dialog=|close| view! { <DiagnosticsDialog close /> } />
        <Opens action=Action::Generators dialog=|close| view! { <GeneratorsDialog close /> } />
        <Opens action=Action::NewProject dialog=|close| view! { <NewProjectDialog close start=None /> } />
        <Opens action=Action::StartFromIdea dialog=|close| view! { <IdeaDialog close /> } />
        <Opens action=Action::Explain dialog=|close| view! { <ExplainDialog close /> } />
        <Opens action=Action::Backups dialog=|close| view! { <BackupsDialog close /> } />
        <Toasts />
        <typeahead::WaitingKeys />
        <Tooltip />
    }
}

/// Shows a dialog when its action is asked for. The dialog is handed the way to close itself.
#[component]
pub fn Opens<V: IntoView + 'static>(
    action: Action,
    dialog: impl Fn(Callback<()>) -> V + Send + 'static,
) -> impl IntoView {
    let open = RwSignal::new(None);
    actions::on(action, move || open.set(Some(())));
    dialog_for(open, move |(), close| dialog(close))
}

#[component]
fn OpenProject() -> impl IntoView {
    let app = app();
    commands::answer_in_a_project();
    keep_room_over_reloads();
    app.cut.set(shotlock_timeline::cut::MAIN_CUT.into());
    let room = Memo::new(move |_| app.room.get());
    let room_view = move || match room.get() {
        Room::Board => view! { <BoardRoom /> }.into_any(),
        Room::Look => view! { <LookRoom /> }.into_any(),
        Room::Review => view! { <ReviewRoom /> }.into_any(),
        Room::Check => view! { <CheckRoom /> }.into_any(),
        Room::Cut => view! { <CutRoom /> }.into_any(),
    };
    on_cleanup(move || {
        app.planning.set(None);
        app.directing.set(None);
        app.bin_matches.set(Vec::new());
    });
    let plan_view = dialog_for(app.planning, |asked, close| view! { <PlanDialog asked close /> });
    let drawer_view = move || {
        app.drawer.get().map(|drawer| match drawer {
            Drawer::Queue => view! { <QueueDrawer /> }.into_any(),
            Drawer::History => view! { <HistoryDrawer /> }.into_any(),
        })
    };
    view! {
        <top_bar::TopBar />
        <Show when=move || app.drawer.get() != Some(Drawer::Queue)>
            <div class="director-progress"><TaskProgress kind=TaskKind::Director /></div>
        </Show>
        <div class="workspace">
            <main data-room=move || room.get().name() aria-label=move || room.get().title()>{room_view}</main>
            {drawer_view}
        </div>
        <Opens action=Action::EditProject dialog=|close| view! { <project_dialog::ProjectDialog close /> } />
        <Opens action=Action::Clean dialog=|close| view! { <CleanDialog close /> } />
        {plan_view}
        {dialog_for(app.directing, |asked, close| view! { <DirectorDialog asked close /> })}
        <Opens action=Action::DirectorReport dialog=|close| view! { <ReportDialog close /> } />
        <Opens action=Action::PlayStory dialog=|close| view! { <crate::story::PlayerDialog close /> } />
        <Opens action=Action::DraftShots dialog=|close| view! { <crate::board::BriefDialog close /> } />
        <Opens action=Action::Models dialog=|close| view! { <crate::check::ModelsDialog close /> } />
        <Opens action=Action::SuggestPicks dialog=|close| view! { <crate::check::SuggestDialog close /> } />
        <Opens action=Action::AgentPicks dialog=|close| view! { <crate::check::AgentPicksDialog close /> } />
        <Opens action=Action::NameVersion dialog=|close| view! { <NameVersion close entry=None /> } />
    }
}

/// A project opens where its work is: in Review once takes wait there or are on their way.
fn keep_room_over_reloads() {
    use shotlock_api::Step;
    let app = app();
    let Some(storage) = window().session_storage().ok().flatten() else { return };
    let opening = app.media_url.get_untracked().unwrap_or_default();
    let kept = storage.get_item(&opening).ok().flatten().and_then(|room| room.parse().ok());
    let in_review = app.status.read_untracked().as_ref().is_some_and(|s| matches!(s.next, Step::Wait | Step::Review));
    let is_drafting = untrack(|| app.task(TaskKind::Export)).is_some_and(|task| task.call.is::<Explain>());
    let usual = if in_review { Room::Review } else { Room::Board };
    app.room.set(kept.unwrap_or(if is_drafting { Room::Cut } else { usual }));
    Effect::new(move |_| storage.set_item(&opening, app.room.get().name()).ok());
}
