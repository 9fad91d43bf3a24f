//! The cut's picture and sound, and the clock that moves its playhead.

use std::sync::Arc;

use leptos::prelude::*;
use shotlock_timeline::cut::{CaptionMode, CutView, PREVIEW_FRAMES, Placed, captions};

use super::{
    drawing::{Drawing, DrawingTools},
    editor::CutEditor,
};
use crate::{
    frames::{Feeding, Monitor, Moving, before_next_paint},
    kit::{EmptyState, Spinner, icons},
    media,
    review::clock::{Clock, Motion},
    sound::Sound,
    state::{put, rate},
};

const WIDTH_PX: u32 = 1280;

#[component]
pub fn Screen(editor: CutEditor) -> impl IntoView {
    let CutEditor { view, frame, speed, muted, .. } = editor;
    let inset = move || {
        let [top, bottom, left, right] = view.read().cut.safe_margins.map(|share| share * 100.0);
        format!("{top}% {right}% {bottom}% {left}%")
    };
    view! {
        <DrawingTools editor />
        <Stage view frame speed muted>
            <super::scopes::Before editor />
            <super::handles::Handles editor />
            <Drawing editor />
            <Show when=move || editor.shows_safe_area.get()><div class="cut-safe-area" style:inset=inset></div></Show>
        </Stage>
    }
}

/// Plays any cut. Its children lie over the picture.
#[component]
pub fn Stage(
    #[prop(into)] view: Signal<Arc<CutView>>,
    frame: RwSignal<u32>,
    speed: RwSignal<f64>,
    #[prop(into)] muted: Signal<bool>,
    /// Frames of other cuts to have ready.
    #[prop(optional, into)]
    next: Signal<Vec<(Moving, u32)>>,
    children: Children,
) -> impl IntoView {
    let feeding = RwSignal::new(Feeding::Waiting);
    let is_waiting = Memo::new(move |_| *feeding.read() == Feeding::Waiting);
    run_clock(frame, speed, Memo::new(move |_| view.read().cut.frames()), is_waiting);
    let picture_of = move |frame: u32| {
        let view = view.read();
        let index = view.cut.index_at(frame);
        let item = view.cut.items.get(index)?;
        Some((Moving::Scene(view.keys[index]), (frame - item.start).min(item.frames - 1)))
    };
    let upcoming = Signal::derive(move || {
        let (now, stride) = (frame.get(), speed.get() as i32);
        let next_frames =
            [1, 2].map(|steps| now.saturating_add_signed(steps * stride)).into_iter().filter_map(picture_of);
        let later = [1, 2, 3].map(|steps| {
            now.saturating_add_signed(steps * if stride < 0 { -1 } else { 1 } * PREVIEW_FRAMES as i32 * 2 / 3)
        });
        // The first frame of each pack stays the same as the playhead moves, so it is decoded only once.
        let packs = later
            .into_iter()
            .filter(|_| stride != 0 || !is_waiting.get())
            .filter_map(picture_of)
            .map(|(scene, at)| (scene, at - at % PREVIEW_FRAMES));
        next_frames.chain(packs).chain(next.get()).collect::<Vec<_>>()
    });
    let src = Memo::new(move |_| view.read().sound_key.map(media::mix));
    let playing = move || {
        (speed.get() != 0.0 && !muted.get() && !is_waiting.get()).then(|| (rate().seconds(frame.get()), speed.get()))
    };
    // Captions that are delivered as a file beside the film are shown as a player would show them.
    let caption = Memo::new(move |_| {
        let (cut, frame) = (&view.read().cut, frame.get());
        let is_now = |caption: &&Placed<String>| (caption.start..caption.end()).contains(&frame);
        let shown = captions::stacked(cut.captions.iter().filter(is_now));
        shown.iter().find(is_now).filter(|_| cut.caption_mode == CaptionMode::Beside).map(|it| it.what.clone())
    });
    let failure = Memo::new(move |_| if let Feeding::Failed(why) = feeding.get() { Some(why) } else { None });
    view! {
        <div class="cut-stage" role="group" aria-label="The cut" aria-busy=move || is_waiting.get().to_string()>
            <div class="cut-frame" style=("--aspect", move || view.read().cut.size.aspect().to_string())>
                <Monitor frame=Signal::derive(move || picture_of(frame.get())) width=WIDTH_PX upcoming feeding />
                {move || caption.get().map(|words| view! { <p class="cut-caption">{words}</p> })}
                {children()}
            </div>
            <Show when=move || is_waiting.get()><Spinner /></Show>
            {move || failure.get().map(|why| view! { <EmptyState icon=icons::LuImageOff title="Cannot be shown" text=why /> })}
        </div>
        <Sound src playing />
    }
}

/// The clock stands still while a picture is being painted, so that playing skips nothing.
fn run_clock(playhead: RwSignal<u32>, pace: RwSignal<f64>, frames: Memo<u32>, is_waiting: Memo<bool>) {
    let now_ms = || window().performance().map_or(0.0, |performance| performance.now());
    let (clock, ticks) = (StoredValue::new(None::<Clock>), Trigger::new());
    let shown = StoredValue::new(0);
    let tick_again = before_next_paint(move || ticks.notify());
    Effect::new(move || {
        let (speed, whole) = (pace.get(), 0..frames.get() as i32);
        if speed == 0.0 || is_waiting.get() {
            return clock.set_value(None);
        }
        ticks.track();
        let motion = Motion { speed, fps: rate().fps(), looping: false, trimmed: whole.clone(), whole };
        // The playhead is put back to the start when another cut is shown.
        let is_rewound = playhead.get_untracked() == 0 && shown.get_value() > 0;
        let running = clock.write_value().take().filter(|clock| clock.motion == motion && !is_rewound);
        let running = running.unwrap_or_else(|| Clock::start(motion, playhead.get_untracked() as i32, now_ms()));
        let (frame, has_ended) = running.position_at(running.step_due(now_ms()));
        put(playhead, frame as u32);
        clock.set_value(Some(running));
        shown.set_value(frame);
        if has_ended { pace.set(0.0) } else { tick_again() }
    });
}
