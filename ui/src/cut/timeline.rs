//! The cut's items with their lengths to scale. Only those in view are on the page.

use leptos::{html, prelude::*};
use shotlock_model::{api::*, keys::Action};
use web_sys::{PointerEvent, WheelEvent};

use super::reel::{Playhead, rate, timecode};
use crate::{
    actions, format,
    kit::{Badge, Icon, IconButton, IconData, Picture, Tone, icons, watch_size},
    media,
    state::{app, put},
};

const MARGIN_PX: f64 = 16.0;
const THUMBNAIL_PX: u32 = 320;
/// A long film scrolls, since narrower items could not be told apart.
const LEAST_MEAN_ITEM_PX: f64 = 96.0;
const ZOOM_STEP: f64 = 1.5;
const ZOOM_STEPS: std::ops::RangeInclusive<i32> = -3..=6;
const LEAST_TICK_PX: f64 = 64.0;
const TICK_SECONDS: [u32; 10] = [1, 2, 5, 10, 15, 30, 60, 300, 900, 3600];

/// What an editor should know of an item.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Missing,
    StandIn,
    Stale,
    Short,
}

impl Mark {
    const ALL: [Self; 4] = [Self::Missing, Self::StandIn, Self::Stale, Self::Short];

    pub fn of(item: &Item) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|mark| mark.is_on(item))
    }

    fn is_on(self, item: &Item) -> bool {
        let Some(source) = &item.source else { return self == Self::Missing };
        match self {
            Self::Missing => false,
            Self::StandIn => !source.picked,
            Self::Stale => source.stale,
            Self::Short => held_frames(item) > 0,
        }
    }

    fn appearance(self) -> (&'static str, IconData, Tone, &'static str) {
        match self {
            Self::Missing => {
                ("No take", icons::LuCircleDashed, Tone::Bad, "The shot has no take. A draft leaves it black.")
            }
            Self::StandIn => {
                ("Stand-in", icons::LuEye, Tone::Info, "The shot has no pick, so its newest good take stands in.")
            }
            Self::Stale => {
                ("Stale", icons::LuHourglass, Tone::Warning, "The take was made before a change that is now locked.")
            }
            Self::Short => (
                "Short",
                icons::LuSnowflake,
                Tone::Warning,
                "The take is shorter than the shot, so its last frame is held.",
            ),
        }
    }

    pub fn badge(self) -> impl IntoView {
        let (label, icon, tone, about) = self.appearance();
        view! { <Badge icon tone label attr:title=about /> }
    }
}

/// For how long the take's last frame is held.
fn held_frames(item: &Item) -> u32 {
    let left = |source: &Source| Some(source.info.frames_at(rate())?.saturating_sub(source.first_frame));
    item.source.as_ref().and_then(left).map_or(0, |left| item.frames.saturating_sub(left))
}

#[component]
pub fn Timeline(playhead: Playhead) -> impl IntoView {
    let Playhead { reel, frame, .. } = playhead;
    let scroller = NodeRef::<html::Div>::new();
    let (size, scrolled_px, zoom) = (watch_size(scroller), RwSignal::new(0.0), RwSignal::new(0));
    let frame_px = Memo::new(move |_| {
        let reel = reel.read();
        let whole_px = (size.get().0 - 2.0 * MARGIN_PX).max(reel.items.len() as f64 * LEAST_MEAN_ITEM_PX).max(1.0);
        whole_px * ZOOM_STEP.powi(zoom.get()) / f64::from(reel.frames.max(1))
    });
    for (action, by) in [(Action::ZoomIn, 1), (Action::ZoomOut, -1)] {
        actions::on(action, move || {
            zoom.update(|zoom| *zoom = (*zoom + by).clamp(*ZOOM_STEPS.start(), *ZOOM_STEPS.end()))
        });
    }
    actions::on(Action::ZoomFit, move || zoom.set(0));
    keep_in_view(scroller, Memo::new(move |_| f64::from(frame.get()) * frame_px.get()));

    let frame_at = move |px: f64| ((px - MARGIN_PX) / frame_px.get()) as u32;
    let in_view = Memo::new(move |_| [scrolled_px.get(), scrolled_px.get() + size.get().0].map(frame_at));
    let indices = Memo::new(move |_| in_view.get().map(|frame| reel.read().index_at(frame)));
    let px = move |frames: u32| format!("{:.1}px", f64::from(frames) * frame_px.get());
    let placed = move |index: usize| {
        let item = Memo::new(move |_| reel.read().items.get(index).cloned());
        view! {
            <li
                class="cut-item"
                aria-current=move || (playhead.index.get() == index).to_string()
                data-shot=move || item.get().map(|item| item.shot.to_string())
                style:left=move || px(reel.read().start_of(index))
                style:width=move || item.get().map(|item| px(item.frames))
            >
                {move || item.get().map(item_view)}
            </li>
        }
    };
    let tick = move |second: u32| {
        let label = format!("{}:{:02}", second / 60, second % 60);
        view! { <span style:left=move || px(rate().frames(second.into()))>{label}</span> }
    };
    let ticks = Memo::new(move |_| ticks(in_view.get(), reel.read().frames, frame_px.get()));

    let scrubbing = StoredValue::new(false);
    let scrub = move |event: &PointerEvent| {
        let Some(scroller) = scroller.get_untracked().filter(|_| scrubbing.get_value()) else { return };
        let px = f64::from(event.client_x() + scroller.scroll_left()) - scroller.get_bounding_client_rect().left();
        playhead.seek(untrack(|| frame_at(px)));
    };
    let press = move |event: PointerEvent| {
        scrubbing.set_value(event.button() == 0);
        event_target::<web_sys::Element>(&event)
            .closest(".cut-track")
            .ok()
            .flatten()
            .map(|track| track.set_pointer_capture(event.pointer_id()));
        scrub(&event);
    };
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
                aria-valuemax=move || reel.read().frames.saturating_sub(1)
                aria-valuetext=move || app().shot.get().map(|shot| format!("{}, shot {shot}", timecode(frame.get())))
                style:width=move || px(reel.read().frames)
                on:pointerdown=press
                on:pointermove=move |event| scrub(&event)
                on:pointerup=move |_| scrubbing.set_value(false)
                on:pointercancel=move |_| scrubbing.set_value(false)
                on:dblclick=|_| actions::run(Action::Open)
            >
                <div class="cut-ruler figures"><For each=move || ticks.get() key=|&second| second children=tick /></div>
                <ol><For each=move || indices.get()[0]..=indices.get()[1] key=|&index| index children=placed /></ol>
                <div class="cut-playhead" style:transform=move || format!("translateX({})", px(frame.get()))></div>
            </div>
        </div>
    }
}

#[component]
pub fn ZoomButtons() -> impl IntoView {
    view! {
        <IconButton icon=icons::LuZoomOut label="Zoom the timeline out" action=Action::ZoomOut />
        <IconButton icon=icons::LuZoomIn label="Zoom the timeline in" action=Action::ZoomIn />
    }
}

/// Turns the page when the playhead leaves it. Scrolling with every frame would repaint the whole timeline.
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
    // A label too near the end would stick out past it.
    let last = last.min(frames.saturating_sub((LEAST_TICK_PX / 2.0 / frame_px) as u32));
    let [first, last] = [first, last].map(|frame| rate.seconds(frame) as u32 / step);
    (first..=last).map(|tick| tick * step).collect()
}

fn item_view(item: Item) -> impl IntoView {
    let src = item.source.as_ref().map(|source| media::picture(&source.media, source.first_frame, THUMBNAIL_PX));
    let mark = |mark: Mark| {
        let (label, icon, tone, about) = mark.appearance();
        view! { <span class="cut-mark" data-mark=label data-tone=tone.name() title=about><Icon icon /></span> }
    };
    let held_percent = 100.0 * f64::from(held_frames(&item)) / f64::from(item.frames.max(1));
    view! {
        <div class="cut-item-picture">
            <Picture src />
            {(held_percent > 0.0).then(|| view! { <div class="cut-held" style:width=format!("{held_percent:.1}%")></div> })}
            <div class="cut-marks">{Mark::of(&item).map(mark).collect_view()}</div>
        </div>
        <div class="cut-item-label figures">
            <strong class="clip">{item.shot.to_string()}</strong>
            <span class="muted">{format::length(rate().seconds(item.frames))}</span>
        </div>
    }
}
