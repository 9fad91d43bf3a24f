//! The panel beside the list, with every field of the shot in hand.

use leptos::{html, prelude::*};
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::camera::Move;

use super::{
    dialogs::Question,
    edits,
    live_shot::{Field, LiveShot},
    overview::overview,
    plate::plate,
    selection::on_current,
    sentence::{focus_field_in, sentence_editor},
    state::Board,
    story,
};
use crate::{
    actions, engine,
    kit::{Icon, IconButton, Select, icons, toast},
    state::{app, put, query},
};

pub fn answer_keys(board: Board) {
    // The panel may only now be coming onto the page.
    let open_then = move |selector: &'static str, then: fn(&web_sys::Element)| {
        put(board.details_open, true);
        request_animation_frame(move || document().query_selector(selector).ok().flatten().iter().for_each(then));
    };
    actions::on(Action::ToggleDetails, move || board.details_open.update(|open| *open = !*open));
    actions::on(Action::Details, move || open_then(".board-details", focus_field_in));
    on_current(board, Action::ShowStory, move |_| {
        board.story_open.set(Some(true));
        open_then(".board-story", |section| {
            section.scroll_into_view();
            focus_field_in(section);
        });
    });
    on_current(board, Action::Drive, move |shot| {
        match app().shot_status(&shot).is_some_and(|it| it.shot.plates().next().is_some()) {
            true => board.question.set(Some(Question::Drive(shot))),
            false => toast::say("Give the shot a plate to drive over first."),
        }
    });
    on_current(board, Action::ShowPrompt, move |_| {
        board.prompt_open.set(true);
        open_then(".board-prompt", web_sys::Element::scroll_into_view);
    });
}

pub fn details(board: Board) -> impl IntoView {
    // The panel is keyed by shot, so that what is typed for one shot can never be committed to the next.
    let panel = move |id: Option<ShotId>| match id {
        Some(id) => shot_details(board, LiveShot::new(id)).into_any(),
        None => overview(board).into_any(),
    };
    view! {
        <aside class="board-details" aria-label="Details">
            <For each=move || [board.current.get()] key=Clone::clone children=panel />
        </aside>
    }
}

fn shot_details(board: Board, shot: LiveShot) -> impl IntoView {
    let flag = move || {
        let note = shot.read(|status| status.flag.clone())?.note;
        Some(view! {
            <div class="board-flag" data-tone="warning">
                <Icon icon=icons::LuFlag />
                <p class="selectable grow">{if note.is_empty() { "Flagged for a re-run".into() } else { note }}</p>
                <IconButton icon=icons::LuX label="Remove the flag" on:click=move |_| edits::flag(vec![shot.id()], None) />
            </div>
        })
    };
    let parts = |parts: &[Part]| parts.iter().map(|&part| property(shot, Field::Part(part), 1)).collect_view();
    let footage = move || shot.read(|status| status.shot.footage);
    view! {
        <header>
            <h2 class="clip">{format!("Shot {}", shot.id())}</h2>
            {shot.badge()}
            <span class="grow"></span>
            <IconButton icon=icons::LuClapperboard label="Open in Review" action=Action::Open />
        </header>
        <div class="board-details-scroll">
            <section>
                {flag}
                {sentence_editor(board, shot, false)}
                <div>
                    {parts(&[Part::Subject, Part::Action, Part::Camera])}
                    <div class="board-property"><span>"Move"</span>{camera_move(shot)}</div>
                    {parts(&[Part::Environment, Part::Mood, Part::Seconds])}
                </div>
            </section>
            <section>
                <div>
                    {property(shot, Field::Scene, 1)}
                    {property(shot, Field::Line, 1)}
                    {property(shot, Field::Notes, 2)}
                    <label class="board-property">
                        <span>"Footage"</span>
                        <span class="checkbox">
                            <input type="checkbox" aria-label="Footage" prop:checked=footage on:change=move |event| shot.set("footage", event_target_checked(&event).to_string()) />
                            <Icon icon=icons::LuCheck />
                            <span class="muted">"Imported, not generated"</span>
                        </span>
                    </label>
                </div>
            </section>
            {story::section(board, shot)}
            {plate(shot)}
            {prompt(board, shot)}
        </div>
    }
}

fn property(shot: LiveShot, field: Field, rows: u32) -> impl IntoView {
    let part = if let Field::Part(part) = field { Some(part) } else { None };
    let corrected = move || {
        let is_corrected = shot.read(|status| part.is_some_and(|part| status.shot.corrected.contains(&part)));
        is_corrected.then(|| view! { <span class="board-corrected" role="img" aria-label="Corrected" title="Corrected by hand"><Icon icon=icons::LuPencil /></span> })
    };
    view! {
        <label class="board-property" data-part=part.map(Part::name)>
            <span>{field.title()}</span>
            {shot.input(field, rows)}
            {corrected}
        </label>
    }
}

fn camera_move(shot: LiveShot) -> impl IntoView {
    let option = |each: &Move| (each.name().to_owned(), each.name().replace('-', " "));
    let options: Vec<_> =
        std::iter::once((String::new(), "not set".into())).chain(Move::ALL.iter().map(option)).collect();
    let value = Signal::derive(move || shot.read(|status| status.shot.camera_move).map_or("", Move::name).to_owned());
    view! { <Select label="Move" options value on_change=move |name| shot.set("move", name) /> }
}

fn prompt(board: Board, shot: LiveShot) -> impl IntoView {
    let open = board.prompt_open;
    view! {
        <section class="board-prompt">
            <button class="board-disclosure heading" aria-expanded=move || open.get().to_string() on:click=move |_| open.update(|open| *open = !*open)>
                <Icon icon=icons::LuChevronRight />"Prompt"
            </button>
            <Show when=move || open.get()>{recipe(shot.id())}</Show>
        </section>
    }
}

fn recipe(id: ShotId) -> impl IntoView {
    // The shot may have just been removed, which is no failure.
    let recipe = query(move || {
        let asked = engine::run(PreviewRecipe { shot: id.to_string() });
        async { Ok(asked.await) }
    });
    move || {
        recipe.get().map(|recipe| match recipe {
            Ok(Recipe { prompt, inputs, .. }) => view! {
                <p class="selectable">{prompt}</p>
                {(!inputs.avoid.is_empty()).then(|| view! { <p class="selectable muted">"Avoid: "{inputs.avoid}</p> })}
            }
            .into_any(),
            Err(error) => html::p().class("muted").child(error.message).into_any(),
        })
    }
}
