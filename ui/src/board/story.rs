//! A shot's part in the story, in the details. It stays folded away until a shot has one.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::{
    story::{Possible, StatePlate, summary_of},
    words::list,
};

use super::{edits::in_turn, live_shot::LiveShot, state::Board};
use crate::{
    kit::{Icon, IconButton, Picture, Select, TextInput, Tone, icons},
    media,
    state::{app, choose, edit, spawn_edit, typed},
};

const PICTURE_PX: u32 = 160;

/// Describes a state in words, such as `lantern lit or broken, health 3`.
pub fn in_words(state: &Possible) -> String {
    list(state.iter().map(|(name, values)| format!("{name} {}", summary_of(values))))
}

pub fn section(board: Board, shot: LiveShot) -> impl IntoView {
    let asked = board.story_open;
    let has_story = Memo::new(move |_| shot.read(|it| !it.shot.rules.is_empty() || !it.state.is_empty()));
    let has_a_fault = app().select(move |status| status.story.diagnostics.iter().any(|it| shot.is(&it.shot)));
    let open = Memo::new(move |_| asked.get().unwrap_or(has_story.get() || has_a_fault.get()));
    view! {
        <section class="board-story">
            <button class="board-disclosure heading" aria-expanded=move || open.get().to_string() on:click=move |_| asked.set(Some(!open.get_untracked()))>
                <Icon icon=icons::LuChevronRight />"Story"
            </button>
            <Show when=move || open.get()>{fields(shot)}</Show>
        </section>
    }
}

fn fields(shot: LiveShot) -> impl IntoView {
    let field = move |name: &'static str, label: &'static str, placeholder: &'static str, rows| {
        // A rule that is refused stays in its field, to be put right.
        let refused = RwSignal::new(None::<String>);
        let value =
            Signal::derive(move || refused.get().unwrap_or_else(|| shot.read(|status| status.shot.rules.text(name))));
        let id = StoredValue::new(shot.id());
        let commit = move |text: String| {
            let Some(id) = id.try_get_value() else { return };
            refused.try_set(None);
            in_turn(async move {
                if edit(typed::set_shots(vec![id], vec![(name, text.clone())])).await.is_none() {
                    refused.try_set(Some(text));
                }
            });
        };
        let on_key = move |event: web_sys::KeyboardEvent| match event.key().as_str() {
            "Escape" => refused.set(None),
            "Enter" if event.default_prevented() => refused.get_untracked().into_iter().for_each(commit),
            _ => {}
        };
        view! {
            <label class="board-property" class:tall={rows > 1} on:keydown=on_key>
                <span>{label}</span>
                <TextInput label value placeholder rows on_commit=commit attr:aria-invalid=move || refused.read().is_some().then_some("true") />
            </label>
        }
    };
    let state = move || {
        let row = |(name, values): (String, Vec<String>)| view! { <div class="board-property"><span class="clip">{name}</span><p>{summary_of(&values)}</p></div> };
        shot.read(|status| status.state.clone()).into_iter().map(row).collect_view()
    };
    let asks = Memo::new(move |_| {
        let is_set = |field: &&str| shot.read(|status| !status.shot.rules.text(field).is_empty());
        ["choices", "conversation", "question", "timer", "idle"].iter().any(is_set)
    });
    let diagnostics = app()
        .select(move |status| Vec::from_iter(status.story.diagnostics.iter().filter(|it| shot.is(&it.shot)).cloned()));
    let diagnostic = |it: shotlock_model::story::Diagnostic| {
        view! { <div class="board-flag" data-tone="bad"><Icon icon=Tone::Bad.icon() /><p class="selectable grow">{format!("{} {}", it.message, it.remedy)}</p></div> }
    };
    view! {
        {move || diagnostics.get().into_iter().map(diagnostic).collect_view()}
        <div class="board-state" aria-label="The state as it begins">{state}</div>
        <div>
            {field("requires", "Requires", "Such as door = open", 1)}
            {field("changes", "Changes", "Such as health - 1", 1)}
            {field("ending", "Ending", "A name, if the story ends here", 1)}
            {field("conversation", "Conversation", "Such as [if door = open] Ada: Who left this open?", 4)}
            {field("choices", "Choices", "Such as Go in -> 030 if health > 0 then door = shut", 4)}
            <Show when=move || asks.get()>
                {field("question", "Question", "Stays up with the choices", 1)}
                {field("timer", "Timer", "Such as 8s to choose in", 1)}
                {field("idle", "Idle loop", "Such as 2s of its end", 1)}
            </Show>
        </div>
        {plates(shot)}
    }
}

fn plates(shot: LiveShot) -> impl IntoView {
    let plates = Memo::new(move |_| shot.read(|status| status.shot.rules.plates.clone()));
    let plate = move |StatePlate { condition, still }| {
        let (label, remove) = (format!("Plate if {condition}"), condition.to_string());
        view! {
            <div class="board-state-plate">
                <Picture src=Some(media::picture(&still.image, 0, PICTURE_PX)) />
                <span class="grow clip">{label}</span>
                <IconButton icon=icons::LuX label="Remove this plate" on:click=move |_| spawn_edit(typed::set_state_plate(shot.id(), remove.clone(), None)) />
            </div>
        }
    };
    let options = Signal::derive(move || {
        let state = shot.read(|status| status.state.clone());
        let tests = state.iter().flat_map(|(name, values)| values.iter().map(move |value| format!("{name} = {value}")));
        [(String::new(), "Add a plate for a state…".to_owned())]
            .into_iter()
            .chain(tests.map(|it| (it.clone(), it)))
            .collect::<Vec<_>>()
    });
    let chosen = RwSignal::new(String::new());
    let add = move |condition: String| {
        let id = shot.id();
        chosen.set(condition.clone());
        spawn_local(async move {
            let file =
                choose(Choice::File { title: format!("The plate of shot {id} if {condition}"), kind: FileKind::Still })
                    .await
                    .pop();
            chosen.try_set(String::new());
            if file.is_some() {
                spawn_edit(typed::set_state_plate(id, condition, file));
            }
        });
    };
    view! {
        {move || plates.get().into_iter().map(plate).collect_view()}
        <Show when=move || { options.read().len() > 1 }><Select label="Add a plate for a state" options value=chosen on_change=add /></Show>
    }
}
