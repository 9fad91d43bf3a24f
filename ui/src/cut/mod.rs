//! The Cut room: the timeline, its titles and sound, and the export.

mod composing;
mod drag;
mod drawing;
mod editor;
mod edits;
mod explaining;
mod export;
mod field;
mod film;
mod handles;
mod inspector;
mod item;
mod lanes;
mod matching;
mod menu;
mod presets;
mod scope;
mod scopes;
mod screen;
mod timeline;
mod toolbar;
mod viewer;

use std::{cell::Cell, sync::Arc};

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::ErrorCode;

use self::editor::CutEditor;
use crate::{
    actions,
    check::gate::GateBanner,
    engine,
    input::typeahead,
    kit::{Banner, Button, DropZone, EmptyState, IconButton, Segmented, TaskProgress, Tone, icons, toast},
    shell::Opens,
    state::{app, attempt, lacks_an_edit, put, query},
};

pub use self::{field::voice_options, inspector::departure_note, matching::MatchDialog, screen::Stage};

/// A view, with the id by which the engine knows it.
type Numbered = (u64, Arc<CutView>);

#[component]
pub fn CutRoom() -> impl IntoView {
    let (preset, (presets, set_presets)) = (RwSignal::new(DEFAULT_PRESET.to_owned()), signal(Vec::new()));
    spawn_local(async move { _ = set_presets.try_set(attempt(engine::run(ListPresets)).await.unwrap_or_default()) });
    let export =
        Memo::new(|_| app().task(TaskKind::Export).map(|task| Task { progress: 0.0, acknowledged: false, ..task }));
    let (read_at, latest) = (StoredValue::new(0), StoredValue::new(None));
    let reply = query(move || {
        // Fetching a voice changes the cut, and nothing in the project.
        export.track();
        let asking = view_of(app().cut.get(), preset.get(), latest.get_value());
        let revision = app().revision.get();
        async move {
            let view = asking.await;
            read_at.try_update_value(|read_at| *read_at = revision.max(*read_at));
            let (id, view) = view?;
            latest.try_set_value(Some((id, view.clone())));
            Ok(view)
        }
    });
    let is_loaded = Memo::new(move |_| reply.read().is_some() && !presets.read().is_empty());
    // Each key works from the cut that the last one left, and what is typed for a new title waits for its field.
    typeahead::hold(move |_| !is_loaded.get() || lacks_an_edit(read_at.get_value()));
    on_cleanup(|| _ = actions::take_unanswered(shotlock_keys::Room::Cut));
    move || {
        is_loaded.get().then(|| reply.get_untracked()).flatten().map(|first| {
            let view = Memo::new(move |_| reply.get().unwrap_or_else(|| first.clone()));
            view! { <Room view export preset presets /> }
        })
    }
}

/// An undo or another program may have taken the cut away, and then the main one shows.
async fn view_of(cut: String, preset: String, earlier: Option<Numbered>) -> shotlock_model::Result<Numbered> {
    let (since, earlier) = earlier.unzip();
    let update = match engine::run(FollowCut { cut: Some(cut), preset: Some(preset), since }).await {
        Err(error) if error.code == ErrorCode::NotFound => engine::run(FollowCut::default()).await,
        update => update,
    }?;
    Ok((update.id, update.applied_to(earlier.as_deref()).into()))
}

#[component]
fn Room(
    view: Memo<Arc<CutView>>,
    export: Memo<Option<Task>>,
    preset: RwSignal<String>,
    presets: ReadSignal<Vec<Preset>>,
) -> impl IntoView {
    let editor = CutEditor::new(view, preset);
    let slide = RwSignal::new(None);
    let name = Memo::new(move |_| view.read().cut.name.clone());
    Effect::new(move || put(app().cut, name.get()));
    let written = Memo::new(move |_| export.get().and_then(|task| Some((task.id, task.reply::<Export>()?))));
    let show_film = RwSignal::new(false);
    Effect::new(move || put(show_film, written.read().is_some()));
    let has_takes = app().select(|status| status.shots.iter().any(|each| each.takes > 0));
    let has_any = Memo::new(move |_| {
        has_takes.get() || view.read().cut.items.iter().any(|item| item.source.is_some() || item.shot.is_none())
    });
    // The timeline answers most actions, and is missing while an exported film shows or there is nothing to cut.
    request_animation_frame(move || {
        let Some(action) = actions::take_unanswered(shotlock_keys::Room::Cut) else { return };
        if has_any.try_get_untracked() == Some(true) {
            show_film.set(false);
            request_animation_frame(move || actions::run(action));
        } else {
            let title = action.title().trim_end_matches('…');
            toast::show(Tone::Warning, format!("“{title}” needs a cut. Add or generate some takes first."), None);
        }
    });
    let is_drafting =
        Memo::new(move |_| export.get().is_some_and(|task| task.is_running() && task.call.is::<Explain>()));
    let body = move || {
        match written.get().filter(|_| show_film.get()) {
        Some((task, reports)) => view! { <film::Film task reports presets close=move || show_film.set(false) /> }.into_any(),
        None if has_any.get() => view! { <Workplace editor slide /> }.into_any(),
        None if is_drafting.get() => {
            view! { <EmptyState icon=icons::LuChartLine title="Drafting the explainer" text="Its runs are being read, and its charts drawn." /> }.into_any()
        }
        None => nothing_to_cut().into_any(),
    }
    };
    let running = Signal::derive(move || export.read().as_ref().is_some_and(Task::is_running));
    let refusal = move || {
        let task = export.get()?;
        let request = task.request::<Export>().unwrap_or_default();
        let error = task.error().filter(|error| error.code != ErrorCode::Cancelled)?.clone();
        Some(view! { <Refusal task=task.id request error /> })
    };
    view! {
        <div class="cut">
            <div class="toolbar">
                <Show when=move || written.read().is_some()>
                    <Segmented label="View" options=vec![(false, "Cut"), (true, "Exported")] value=show_film />
                </Show>
                <Show when=move || has_any.get() && !show_film.get()><toolbar::Tools editor preset presets /></Show>
                <div class="grow"><TaskProgress kind=TaskKind::Export /></div>
                <Show when=move || view.read().edit.story == Story::Explainer>
                    <Button label="Slide…" icon=icons::LuPresentation action=Action::AddSlide />
                    <IconButton icon=icons::LuMic label=Action::Record.title() action=Action::Record />
                    <IconButton icon=icons::LuChartLine label="The explainer's runs, task card and numbers" action=Action::Explain />
                </Show>
                <Button label="Export…" icon=icons::LuUpload action=Action::Export disabled=running />
            </div>
            {refusal}
            {body}
            <explaining::Explaining editor slide />
            <Opens action=Action::MakeSound dialog=move |close| view! { <composing::SoundDialog frame=editor.frame.get_untracked() close /> } />
            <Opens action=Action::AddCover dialog=move |close| view! { <toolbar::NewCover editor close /> } />
            <Opens action=Action::MatchFilm dialog=move |close| view! { <MatchDialog request=ProposeGrades { cut: name.get(), ..ProposeGrades::default() } close /> } />
            <Opens action=Action::MatchClips dialog=move |close| view! { <MatchDialog request=ProposeGrades { cut: name.get(), ids: editor.selection(), ..ProposeGrades::default() } close /> } />
            <Opens action=Action::NewCut dialog=move |close| view! { <toolbar::NewCut editor close /> } />
            <Opens
                action=Action::Export
                dialog=move |close| view! { <export::ExportDialog edit=editor.view.read_untracked().edit.clone() cut=name.get() shown_as=preset.get() presets=presets.get() close /> }
            />
        </div>
    }
}

fn nothing_to_cut() -> impl IntoView {
    view! {
        <EmptyState icon=icons::LuScissors title="Nothing to cut yet" text="The cut is your picks, in the order of the shots. It needs some takes first.">
            <Button label="Do the next step" icon=icons::LuArrowRight action=Action::NextStep show_keys=true />
        </EmptyState>
    }
}

#[component]
fn Workplace(editor: CutEditor, slide: RwSignal<Option<SetSlide>>) -> impl IntoView {
    edits::answer_keys(editor);
    let add = move |files: Vec<PathBuf>| match explaining::slide_from(editor, &files) {
        None => editor.add_files(files),
        asked => slide.set(asked),
    };
    view! {
        <DropZone class="cut-workplace" hint="Add as music, an effect, captions, a slide, a logo, a font, a LUT or a client's notes" on_drop=add>
            <viewer::Viewer editor />
            <timeline::Timeline editor />
        </DropZone>
    }
}

/// Shows why the last export wrote no film. A refusal by the gate disappears once its cause is gone.
#[component]
fn Refusal(task: u32, request: Export, error: shotlock_model::Error) -> impl IntoView {
    thread_local! {
        static DISMISSED: ArcRwSignal<Option<u32>> = ArcRwSignal::new(None);
        /// The last task whose refusal the gate could account for.
        static EXPLAINED: Cell<Option<u32>> = const { Cell::new(None) };
    }
    let dismissed = RwSignal::from(DISMISSED.with(Clone::clone));
    let (gate, misread) = scope::gate_of(Memo::new(move |_| request.clone()));
    let gate_closed = Memo::new(move |_| scope::is_closed(&gate.read()));
    let by_the_gate = matches!(error.code, ErrorCode::NoPick | ErrorCode::OpenError);
    let dismiss =
        move || view! { <IconButton icon=icons::LuX label="Dismiss" on:click=move |_| dismissed.set(Some(task)) /> };
    let banner = move || {
        if by_the_gate && gate_closed.get() {
            EXPLAINED.set(Some(task));
            view! { <GateBanner gate>{dismiss}</GateBanner> }.into_any()
        } else if EXPLAINED.get() == Some(task) || by_the_gate && gate.read().is_none() && misread.read().is_none() {
            ().into_any()
        } else {
            view! { <Banner tone=Tone::Bad text=error.message.clone()>{dismiss}</Banner> }.into_any()
        }
    };
    view! { <div class="cut-refusal" hidden=move || dismissed.get() == Some(task)>{banner}</div> }
}
