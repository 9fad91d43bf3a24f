//! The scrolling list. Only the shots in view are on the page.

use std::{ops::Range, time::Duration};

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::words::count;

use super::{
    card, drag, files,
    geometry::px,
    listing::Scene,
    live_shot::{Field, LiveShot, length_of},
    state::{Board, View},
    table,
};
use crate::{
    actions,
    input::{around, is_on},
    kit::{Button, DropZone, EmptyState, icons, watch_size},
    state::{app, put},
};

/// After a jump, pictures are asked for only once the list has rested this long. Each may start an FFmpeg.
const REST: Duration = Duration::from_millis(80);

pub fn shot_list(board: Board) -> impl IntoView {
    let size = watch_size(board.scroller);
    Effect::new(move || put(board.list_width, size.get().0));
    let (scrolled, racing) = (RwSignal::new(0.0), RwSignal::new(false));
    let shots = Memo::new(move |_| board.listing.read().ids.len());
    let in_view = Memo::new(move |_| match board.list_width.get() {
        0.0 => 0..0,
        _ => board.geometry.get().places_in_view(scrolled.get(), size.get().1, shots.get()),
    });
    // These are memos, since a view that read `in_view` first would miss a new listing or geometry that left `in_view`
    // the same.
    let (bands, placed) =
        (Memo::new(move |_| bands(board, in_view.get())), Memo::new(move |_| on_the_page(board, in_view.get())));
    keep_current_in_view(board);

    let on_scroll = move |event: web_sys::Event| {
        let top = f64::from(event_target::<web_sys::Element>(&event).scroll_top());
        let Some(before) = scrolled.try_update(|scrolled| std::mem::replace(scrolled, top)) else { return };
        put(racing, (top - before).abs() > size.get_untracked().1);
        if racing.get_untracked() {
            set_timeout(
                move || {
                    if scrolled.try_get_untracked() == Some(top) {
                        put(racing, false)
                    }
                },
                REST,
            );
        }
    };
    let on_press = move |event: web_sys::PointerEvent| {
        if is_on(&event, ".board-canvas") {
            board.focus_list();
            board.deselect();
            put(app().shot, None);
        }
    };
    let is_table = Memo::new(move |_| board.view.get() == View::Table);
    view! {
        <div
            class="board-list"
            class:table=is_table
            class:parts=move || board.fields.get() == Field::IN_A_TABLE
            class:dragging=move || board.is_dragging()
        >
            {move || is_table.get().then(|| table::head(board))}
            <div
                class="board-scroller"
                node_ref=board.scroller
                tabindex="0"
                role="grid"
                aria-label="Shots"
                aria-multiselectable="true"
                aria-rowcount=shots
                aria-activedescendant=move || board.current_place().map(element_id)
                on:scroll=on_scroll
                on:pointerdown=on_press
            >
                <div class="board-canvas" style:height=move || px(board.geometry.get().list_height(shots.get()))>
                    <For each=move || bands.get() key=Clone::clone children=move |each| band(board, each) />
                    <For
                        each=move || placed.get()
                        key=Clone::clone
                        children=move |id| placed_shot(board, LiveShot::new(id), racing)
                    />
                    {drag::dragging(board)}
                </div>
            </div>
            {move || (shots.get() == 0).then(|| no_match(board))}
        </div>
    }
}

fn element_id(place: usize) -> String {
    format!("board-shot-{place}")
}

fn keep_current_in_view(board: Board) {
    let place = Memo::new(move |_| board.current_place());
    Effect::new(move || {
        board.editing.track();
        let (Some(place), Some(scroller), grid) = (place.get(), board.scroller.get(), board.geometry.get()) else {
            return;
        };
        // A shot under a press stays where it is, and the list must first have its new height.
        if board.drag.with_untracked(Option::is_none) {
            request_animation_frame(move || {
                let top = grid.scroll_to_show(place, scroller.scroll_top().into(), scroller.client_height().into());
                scroller.set_scroll_top(top as i32);
            });
        }
    });
}

/// The shot in hand stays when it scrolls away, since it may hold an edit.
fn on_the_page(board: Board, in_view: Range<usize>) -> Vec<ShotId> {
    let current = board.current_place().filter(|_| !in_view.is_empty());
    let (above, below) =
        (current.filter(|&place| place < in_view.start), current.filter(|&place| place >= in_view.end));
    let listing = board.listing.read();
    above.into_iter().chain(in_view).chain(below).filter_map(|place| listing.ids.get(place).cloned()).collect()
}

fn placed_shot(board: Board, shot: LiveShot, racing: RwSignal<bool>) -> impl IntoView {
    let id = shot.id();
    let place = Memo::new(move |_| board.listing.read().place(&shot.id()).unwrap_or_default());
    let is_current = Memo::new(move |_| board.current.read().as_ref().is_some_and(|id| shot.is(id)));
    let has_rested = Memo::new(move |had: Option<&bool>| had == Some(&true) || !racing.get());
    let label = move || format!("Shot {}, {}: {}", shot.id(), shot.standing().label(), shot.text(Field::Sentence));
    let on_drop = move |dropped| files::drop_on_shot(board, shot.id(), dropped);
    let open = move |event: web_sys::MouseEvent| {
        if around(&event, ".board-editor, .board-tick").is_none() {
            app().review(shot.id(), None);
        }
    };
    let inside = move || match board.view.get() {
        View::Cards | View::Story => card::card(board, shot, has_rested).into_any(),
        View::Table => table::row(board, shot, has_rested, is_current).into_any(),
    };
    view! {
        <div
            class="board-shot"
            class:current=is_current
            class:opens-scene=move || board.listing.read().scene_at(place.get()).is_some_and(|scene| scene.places.start == place.get())
            id=move || element_id(place.get())
            role="row"
            aria-label=label
            aria-rowindex=move || place.get() + 1
            aria-selected=move || board.selected.read().contains(&shot.id()).to_string()
            data-shot=id.to_string()
            data-standing=move || shot.standing().name()
            style:left=move || px(board.geometry.get().left(place.get()))
            style:top=move || px(board.geometry.get().top(place.get()))
            style:width=move || px(board.geometry.get().width)
            style:height=move || px(board.geometry.get().height)
            on:pointerdown=move |event| drag::press(board, shot.id(), &event)
            on:dblclick=open
        >
            <DropZone class="board-face" hint=format!("Plate or footage for {id}") on_drop>{inside}</DropZone>
        </div>
    }
}

/// The part of a scene that lies in one row of cards.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Band {
    scene: Scene,
    places: Range<usize>,
}

fn bands(board: Board, in_view: Range<usize>) -> Vec<Band> {
    let (grid, listing) = (board.geometry.get(), board.listing.read());
    let in_row = |start: usize| {
        let end = start + grid.columns;
        let band = move |scene: &Scene| Band {
            scene: scene.clone(),
            places: scene.places.start.max(start)..scene.places.end.min(end),
        };
        listing.scenes_in(start..end).map(band)
    };
    in_view.step_by(grid.columns).filter(|_| grid.band > 0.0).flat_map(in_row).collect()
}

fn band(board: Board, Band { scene, places }: Band) -> impl IntoView {
    let (first, last, frames, shots) = (places.start, places.end - 1, scene.frames, scene.places.len());
    let opens = first == scene.places.start;
    let sum =
        move || if opens { format!("{} · {}", count(shots, "shot"), length_of(frames)) } else { "continued".into() };
    let grid = board.geometry;
    view! {
        <div
            class="board-band"
            class:opens=opens && scene.name.is_some()
            role="presentation"
            title="Click to select the scene, double-click to rename it"
            style:left=move || px(grid.get().left(first))
            style:top=move || px(grid.get().top(first) - grid.get().band)
            style:width=move || px(grid.get().left(last) + grid.get().width - grid.get().left(first))
            style:height=move || px(grid.get().band)
            on:click=move |_| board.select_places(scene.places.clone())
            on:dblclick=|_| actions::run(Action::SetScene)
        >
            <strong class="clip">{scene.name.clone().unwrap_or_else(|| "No scene".into())}</strong>
            <span class="clip figures">{sum}</span>
        </div>
    }
}

fn no_match(board: Board) -> impl IntoView {
    view! {
        <EmptyState icon=icons::LuSearchX title="No shot matches" text="Try other words, or another status.">
            <Button label="Show all shots" on:click=move |_| board.show_all() />
        </EmptyState>
    }
}
