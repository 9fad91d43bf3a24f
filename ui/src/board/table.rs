//! A shot as a row of the table.

use leptos::prelude::*;
use shotlock_api::Part;

use super::{
    card,
    live_shot::{Field, LiveShot},
    preview, sentence,
    state::Board,
};

const PICTURE_PX: u32 = 160;

pub fn head(board: Board) -> impl IntoView {
    let title = |field: &Field| view! { <span class="clip">{field.title()}</span> };
    view! {
        <div class="board-head heading" aria-hidden="true">
            <span></span>
            <span>"Shot"</span>
            <span></span>
            {move || board.fields.get().iter().map(title).collect_view()}
            <span>"Status"</span>
        </div>
    }
}

pub fn row(board: Board, shot: LiveShot, has_rested: Memo<bool>, is_current: Memo<bool>) -> impl IntoView {
    let cells = move || board.fields.get().iter().map(|&field| cell(board, shot, field, is_current)).collect_view();
    let remark = move || shot.read(card::remark).map(|(_, _, text)| text);
    view! {
        {card::tick()}
        <strong class="clip figures" role="rowheader" title=move || shot.text(Field::Sentence)>{shot.id().to_string()}</strong>
        {preview::poster(board, shot, PICTURE_PX, has_rested)}
        {cells}
        <div role="gridcell" title=remark>{shot.badge()}</div>
    }
}

fn cell(board: Board, shot: LiveShot, field: Field, in_current_row: Memo<bool>) -> impl IntoView {
    let text = Memo::new(move |_| shot.text(field));
    let is_missing = move |part: Part| shot.read(|status| status.missing.contains(&part));
    let shown = Memo::new(move |_| match field {
        _ if !text.read().is_empty() => text.get(),
        Field::DURATION => shot.length(),
        Field::Part(part) if is_missing(part) => field.hint().into(),
        _ => String::new(),
    });
    view! {
        <div
            class="board-cell"
            class:current=move || in_current_row.get() && board.current_field() == field
            class:hint=move || text.read().is_empty()
            role="gridcell"
            aria-label=move || format!("{}: {}", field.title(), shown.read())
            data-field=field.name()
        >
            <p class="board-words" title=text>{shown}</p>
            {sentence::editor_in_place(board, shot, field)}
        </div>
    }
}
