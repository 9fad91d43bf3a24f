//! The Board room: the shot list, as storyboard cards or a table.

mod bin;
mod brief;
mod card;
mod composer;
mod details;
mod dialogs;
mod drag;
mod edits;
mod files;
mod geometry;
mod graph;
mod list;
mod listing;
mod live_shot;
mod overview;
mod plate;
mod preview;
mod selection;
mod sentence;
mod state;
mod story;
mod table;
mod toolbar;

use leptos::prelude::*;
use shotlock_keys::Action;

use self::state::{Board, View};
use crate::{
    kit::{Banner, Button, DropZone, EmptyState, Tone, icons},
    state::app,
};

pub use self::{
    brief::{BriefDialog, WriterFields},
    files::STILLS,
};

#[component]
pub fn BoardRoom() -> impl IntoView {
    let board = Board::new();
    selection::answer_keys(board);
    edits::answer_keys(board);
    files::answer_keys(board);
    details::answer_keys(board);
    let has_shots = Memo::new(move |_| app().order.with(|order| !order.is_empty()));
    let on_drop = move |dropped| files::drop_on_room(board, dropped);
    let shows_graph = Memo::new(move |_| board.view.get() == View::Story);
    let shots = move || match (has_shots.get(), shows_graph.get()) {
        (false, _) => no_shots().into_any(),
        (_, true) => graph::graph(board).into_any(),
        _ => list::shot_list(board).into_any(),
    };
    let refusal = app().select(|status| status.story.refusal.clone());
    let departure = crate::state::query_of(&[shotlock_api::Topic::Cuts, shotlock_api::Topic::Shots], || {
        crate::engine::run(shotlock_api::GetDeparture)
    });
    view! {
        <DropZone class="board" hint="Import a shot list, or put footage in the bin" on_drop>
            {toolbar::toolbar(board)}
            <div class="board-body">
                <div class="board-middle">
                    {overview::project_notes(board)}
                    {move || departure.get().and_then(|departure| crate::cut::departure_note(&departure, shotlock_api::MAIN_CUT))}
                    {move || refusal.get().map(|text| view! { <Banner tone=Tone::Bad text /> })}
                    <div class="board-shots">{shots}{selection::selection_bar(board)}</div>
                    {bin::bin()}
                    {composer::composer(board)}
                </div>
                {move || (has_shots.get() && board.details_open.get()).then(|| details::details(board))}
            </div>
            {dialogs::dialogs(board)}
        </DropZone>
    }
}

fn no_shots() -> impl IntoView {
    view! {
        <EmptyState
            icon=icons::LuLayoutGrid
            title="Every shot starts as a sentence"
            text="Say who does what, how the camera moves, where, in what mood and for how long. \
                  Or drop a shot list here: text, Markdown, CSV, a spreadsheet or a Fountain screenplay."
        >
            <Button label="Write a shot" icon=icons::LuPencilLine action=Action::NewShot show_keys=true />
            <Button label="Import a shot list…" icon=icons::LuImport action=Action::ImportShots show_keys=true />
            <Button label="Start from an idea…" icon=icons::LuSparkles action=Action::StartFromIdea />
        </EmptyState>
    }
}
