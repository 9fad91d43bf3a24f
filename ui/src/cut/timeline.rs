//! The cut's parts with their lengths to scale. Only those in view are on the page.

use leptos::{html, prelude::*};
use shotlock_keys::Action;
use web_sys::{PointerEvent, WheelEvent};

use super::{
    drag::Drag,
    editor::CutEditor,
    edits::Grip,
    item::item_view,
    lanes::{Lane, LaneView},
};
use crate::{
    actions,
    format::{self, timecode},
    kit::{IconButton, icons, watch_size},
    state::{app, put, rate},
};

const MARGIN_PX: f64 = 16.0;
/// A long film scrolls, since narrower items could not be told apart.
const LEAST_MEAN_ITEM_PX: f64 = 96.0;
const ZOOM_STEP: f64 = 1.5;
const ZOOM_STEPS: std::ops::RangeInclusive<i32> = -3..=6;
const LEAST_TICK_PX: f64 = 64.0;
const TICK_SECONDS: [u32; 10] = [1, 2, 5, 10, 15, 30, 60, 300, 900, 3600];

#[component]
pub fn Timeline(editor: CutEditor) -> impl IntoView {
    let CutEditor { view, frame, .. } = editor;
    let scroller = NodeRef::<html::Div>::new();
    let (size, scrolled_px, zoom) = (watch_size(scroller), RwSignal::new(0.0), RwSignal::new(0));
    // The scale is that of the cut as it was when it was last fitted, so that an edit moves nothing under the pointer.
    let length = move || view.with_untracked(|view| (view.cut.items.len(), view.cut.frames()));
    let fitted = RwSignal::new(length());
    let shown_cut =
        Memo::new(move |_| (view.read().cut.name.clone(), view.read().cut.rate, view.read().cut.items.is_empty()));
    Effect::new(move || shown_cut.with(|_| put(fitted, length())));
    let frame_px = Memo::new(move |_| {
        let (items, frames) = fitted.get();
        let whole_px = (size.get().0 - 2.0 * MARGIN_PX).max(items as f64 * LEAST_MEAN_ITEM_PX).max(1.0);
        whole_px * ZOOM_STEP.powi(zoom.get()) / f64::from(frames.max(1))
    });
    for (action, by) in [(Action::ZoomIn, 1), (Action::ZoomOut, -1)] {
        actions::on(action, move || {
            zoom.update(|zoom| *zoom = (*zoom + by).clamp(*ZOOM_STEPS.start(), *ZOOM_STEPS.end()))
        });
    }
    actions::on(Action::ZoomFit, move || {
        zoom.set(0);
        fitted.set(length());
    });
    keep_in_view(scroller, Memo::new(move |_| f64::from(frame.get()) * frame_px.get()));

    let frame_at = move |px: f64| ((px - MARGIN_PX) / frame_px.get()) as u32;
    let in_view = Memo::new(move |_| [scrolled_px.get(), scrolled_px.get() + size.get().0].map(frame_at));
    let indices = Memo::new(move |_| {
        let cut = &view.read().cut;
        let [first, last] = in_view.get().map(|frame| cut.index_at(frame));
        first..(last + 1).min(cut.items.len())
    });
    let px = move |frames: u32| format!("{:.1}px", f64::from(frames) * frame_px.get());
    let placed = move |index: usize| {
        let shown = Memo::new(move |_| {
            let cut = &view.read().cut;
            let item = cut.items.get(index)?;
            let words = cut.titles.iter().find(|title| title.id == item.id).map(|title| title.what.text.clone());
            let words = words.or(item.shot.is_none().then(String::new));
            Some((
                item.clone(),
                words,
                cut.diagnostics.iter().find(|(id, _)| *id == item.id).map(|(_, diagnostic)| diagnostic.clone()),
            ))
        });
        let item = move || shown.get().map(|(item, ..)| item);
        view! {
            <li
                class="cut-item"
                data-frames=move || shown.read().as_ref().map(|(item, ..)| item.frames)
                aria-current=move || item().is_some_and(|item| editor.is_selected(&item.id)).to_string()
                data-part=move || item().map(|item| item.id)
                data-shot=move || Some(item()?.shot?.to_string())
                style:left=move || item().map(|item| px(item.start))
                style:width=move || item().map(|item| px(item.frames))
            >
                {move || shown.get().map(|(item, words, diagnostic)| item_view(item, words, diagnostic))}
            </li>
        }
    };
    let tick = move |second: u32| {
        let label = format!("{}:{:02}", second / 60, second % 60);
        view! { <span style:left=move || px(rate().frames(second.into()))>{label}</span> }
    };
    let ticks = Memo::new(move |_| ticks(in_view.get(), editor.frames(), frame_px.get()));

    let beats = Memo::new(move |_| {
        let [first, last] = in_view.get();
        view.read().beats.iter().copied().filter(|beat| (first..=last).contains(beat)).collect::<Vec<_>>()
    });

    let (scrubbing, drag) = (StoredValue::new(false), RwSignal::new(None::<Drag>));
    let px_of = move |event: &PointerEvent| {
        let from_left = |scroller: web_sys::HtmlDivElement| {
            f64::from(scroller.scroll_left()) - scroller.get_bounding_client_rect().left()
        };
        f64::from(event.client_x()) + scroller.get_untracked().map_or(0.0, from_left)
    };
    let press = move |event: PointerEvent| {
        let (target, px) = (event_target::<web_sys::Element>(&event), px_of(&event));
        let around = |selector| target.closest(selector).ok().flatten();
        let Some(track) = around(".cut-track").filter(|_| event.button() != 1) else { return };
        let id = around("[data-part]").and_then(|part| part.get_attribute("data-part"));
        match id.clone().filter(|_| event.button() == 0) {
            Some(id) if event.ctrl_key() || event.meta_key() => return editor.toggle(id),
            Some(id) if event.shift_key() => return editor.select_through(&id),
            _ => {}
        }
        let is_among_several = id.as_ref().is_some_and(|id| editor.several.read_untracked().contains(id));
        let grip = target
            .get_attribute("data-grip")
            .map_or(Grip::Body, |side| if side == "start" { Grip::Start } else { Grip::End });
        match id.clone().filter(|_| around(".cut-block").is_some()) {
            _ if is_among_several => {}
            // The menu's actions work at the playhead.
            Some(pinned) if event.button() != 0 => {
                editor.seek(untrack(|| frame_at(px)));
                editor.select_pinned(pinned);
            }
            Some(pinned) => editor.select_pinned(pinned),
            None if grip == Grip::Body => editor.go_to(untrack(|| frame_at(px))),
            None => {}
        }
        if around(".cut-item").is_some() {
            put(editor.shows_whole, false);
        }
        if event.button() != 0 {
            return;
        }
        track.set_pointer_capture(event.pointer_id()).ok();
        scrubbing.set_value(id.is_none());
        drag.set(id.and_then(|id| Drag::start(editor, id, grip, px - MARGIN_PX)));
    };
    let follow = move |event: PointerEvent| match drag.get_untracked() {
        Some(mut moved) => {
            moved.follow(editor, px_of(&event) - MARGIN_PX, frame_px.get_untracked());
            put(drag, Some(moved));
        }
        None if scrubbing.get_value() => editor.seek(untrack(|| frame_at(px_of(&event)))),
        None => {}
    };
    let let_go = move || {
        scrubbing.set_value(false);
        drag.try_update(Option::take).flatten()
    };
    let finish = move |event: PointerEvent| match let_go() {
        // A click on one of several selects that one alone.
        Some(drag) if drag.to.is_none() && !editor.several.read_untracked().is_empty() => {
            editor.go_to(untrack(|| frame_at(px_of(&event))))
        }
        Some(drag) => drag.finish(editor),
        None => {}
    };
    let menu = RwSignal::new(None);
    let ghost = move || {
        let [start, end] = drag.read().as_ref()?.to?;
        let label = (end > start).then(|| view! { <span class="figures">{format!("{} for {}", timecode(start), format::length(rate().seconds(end - start)))}</span> });
        Some(view! { <div class="cut-ghost" style:left=px(start) style:width=px(end - start)>{label}</div> })
    };
    let lane = move |lane| view! { <LaneView editor lane frame_px in_view /> };
    let roll = move |event: WheelEvent| {
        scroller.get_untracked().inspect(|scroller| scroller.scroll_by_with_x_and_y(event.delta_y(), 0.0));
    };
    view! {
        <div class="cut-timeline" node_ref=scroller on:wheel=roll on:scroll:target=move |event| put(scrolled_px, event.target().scroll_left().into())>
            <div
                class="cut-track"
                role="slider"
                tabindex="0"
                aria-label="Playhead"
                aria-valuenow=frame
                aria-valuemax=move || editor.frames().saturating_sub(1)
                aria-valuetext=move || app().shot.get().map(|shot| format!("{}, shot {shot}", timecode(frame.get())))
                style:width=move || px(editor.frames())
                on:pointerdown=press
                on:pointermove=follow
                on:pointerup=finish
                on:contextmenu=move |event| menu.set(Some([event.client_x(), event.client_y()]))
                on:pointercancel=move |_| _ = let_go()
                on:dblclick=move |_| if editor.pinned.read_untracked().is_none() { actions::run(Action::Open) }
            >
                <div class="cut-ruler figures"><For each=move || ticks.get() key=|&second| second children=tick /></div>
                {[Lane::Markers, Lane::Titles, Lane::Captions, Lane::Covers].map(lane)}
                <ol><For each=move || indices.get() key=|&index| index children=placed /></ol>
                {[Lane::Voice, Lane::Music].map(lane)}
                <div class="cut-beats">{move || beats.get().into_iter().map(|beat| view! { <i style:left=px(beat)></i> }).collect_view()}</div>
                {ghost}
                <div class="cut-playhead" style:transform=move || format!("translateX({})", px(frame.get()))></div>
            </div>
        </div>
        {crate::kit::dialog_for(menu, move |at, close| view! { <super::menu::Menu editor at close /> })}
    }
}

#[component]
pub fn ZoomButtons() -> impl IntoView {
    view! {
        <IconButton icon=icons::LuZoomOut label="Zoom the timeline out" action=Action::ZoomOut />
        <IconButton icon=icons::LuUnfoldHorizontal label="Fit the timeline to the window" action=Action::ZoomFit />
        <IconButton icon=icons::LuZoomIn label="Zoom the timeline in" action=Action::ZoomIn />
    }
}

/// Scrolls by a page when the playhead leaves the view. Scrolling with every frame would repaint the whole timeline.
fn keep_in_view(scroller: NodeRef<html::Div>, playhead_px: Memo<f64>) {
    Effect::new(move || {
        let (Some(scroller), px) = (scroller.get(), playhead_px.get() + MARGIN_PX) else { return };
        let (left, width) = (f64::from(scroller.scroll_left()), f64::from(scroller.client_width()));
        if !(left..left + width).contains(&px) {
            scroller.set_scroll_left((px - width / 4.0) as i32);
        }
    });
}

/// The seconds to label between two frames.
fn ticks([first, last]: [u32; 2], frames: u32, frame_px: f64) -> Vec<u32> {
    let rate = rate();
    let is_roomy = |&seconds: &u32| f64::from(seconds) * rate.fps() * frame_px >= LEAST_TICK_PX;
    let step = TICK_SECONDS.into_iter().find(is_roomy).unwrap_or(TICK_SECONDS[TICK_SECONDS.len() - 1]);
    // A label too near the end would stick out past the timeline.
    let last = last.min(frames.saturating_sub((LEAST_TICK_PX / 2.0 / frame_px) as u32));
    let [first, last] = [first, last].map(|frame| rate.seconds(frame) as u32 / step);
    (first..=last).map(|tick| tick * step).collect()
}
