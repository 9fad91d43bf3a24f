//! A shot's picture, which scrubs under the pointer and plays on a key.

use std::{ops::Range, time::Duration};

use js_sys::{Array, Uint8Array};
use leptos::{html, prelude::*, task::spawn_local};
use shotlock_model::api::*;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlCanvasElement, ImageBitmap, PointerEvent, Response};

use super::{live_shot::LiveShot, state::Board};
use crate::{
    engine,
    kit::Picture,
    media,
    state::{app, put},
};

/// A pointer that only crosses a card loads nothing.
const DWELL: Duration = Duration::from_millis(120);
const END_OF_JPEG: [u8; 2] = [0xFF, 0xD9];

#[derive(Clone, PartialEq)]
pub struct Preview {
    pub shot: ShotId,
    /// How far across the picture the pointer is, from 0 to 1. With none, the take plays.
    pub pointer: Option<f64>,
}

impl Preview {
    pub fn is_playing(&self) -> bool {
        self.pointer.is_none()
    }
}

pub fn poster(board: Board, shot: LiveShot, width_px: u32, has_rested: Memo<bool>) -> impl IntoView {
    let poster = Memo::new(move |_| shot.read(|status| status.poster.clone()));
    let src =
        Signal::derive(move || poster.get().filter(|_| has_rested.get()).map(|id| media::picture(&id, 0, width_px)));
    let previewed = Memo::new(move |_| {
        let is_asked = board.preview.read().as_ref().is_some_and(|preview| shot.is(&preview.shot));
        poster.get().filter(|_| is_asked && shot.read(|status| status.takes > 0))
    });
    let frame = NodeRef::<html::Div>::new();
    let on_move = move |event: PointerEvent| {
        if let Some(bounds) =
            frame.get_untracked().filter(|_| event.buttons() == 0).map(|frame| frame.get_bounding_client_rect())
        {
            let across = (f64::from(event.client_x()) - bounds.left()) / bounds.width();
            put(board.preview, Some(Preview { shot: shot.id(), pointer: Some(across) }));
        }
    };
    let on_leave = move |_| {
        board.preview.try_maybe_update(|preview| (preview.take_if(|preview| !preview.is_playing()).is_some(), ()));
    };
    view! {
        <div class="board-poster" node_ref=frame on:pointermove=on_move on:pointerleave=on_leave>
            <Picture src />
            {move || previewed.get().map(|media| untrack(|| moving_picture(board, shot, media, width_px)))}
        </div>
    }
}

fn moving_picture(board: Board, shot: LiveShot, media: MediaId, width_px: u32) -> impl IntoView {
    let reel = RwSignal::new_local(None::<Reel>);
    let (id, frames) = (shot.id(), shot.read(|status| status.frames));
    // A take that cannot be read has a marked poster already, so a failure here needs no word.
    let load = move || {
        spawn_local(async move {
            reel.try_set(Reel::load(id, media, frames, width_px).await);
        });
    };
    if let Ok(dwell) = set_timeout_with_handle(load, DWELL) {
        on_cleanup(move || dwell.clear());
    }
    let pointer = Memo::new(move |_| board.preview.read().as_ref().and_then(|preview| preview.pointer));
    let count = Memo::new(move |_| reel.with(|reel| reel.as_ref().map_or(0, |reel| reel.frames.len())));
    let played = clock(move || count.get() > 0 && pointer.get().is_none());
    let frame = Memo::new(move |_| {
        let last = count.get().checked_sub(1)?;
        Some(
            pointer
                .get()
                .map_or_else(|| played.get() % (last + 1), |across| ((across * (last + 1) as f64) as usize).min(last)),
        )
    });
    let (canvas, drawn) = (NodeRef::<html::Canvas>::new(), RwSignal::new(None));
    let asked = StoredValue::new(0_u32);
    let painted = StoredValue::new(0_u32);
    Effect::new(move || {
        let (Some(frame), Some(canvas)) = (frame.get(), canvas.get()) else { return };
        let Some(jpeg) = reel.with(|reel| reel.as_ref()?.jpeg(frame)) else { return };
        *asked.write_value() += 1;
        let turn = asked.get_value();
        spawn_local(async move {
            let Ok(picture) = decode(&jpeg).await else { return };
            if painted.try_get_value().is_some_and(|latest| latest < turn) {
                painted.set_value(turn);
                draw(&canvas, &picture);
                drawn.set(Some(frame));
            }
            picture.close();
        });
    });
    let reached = move || format!("{}%", drawn.get().map_or(0, |frame| (frame + 1) * 100 / count.get().max(1)));
    view! {
        <canvas node_ref=canvas data-frame=drawn></canvas>
        <div class="board-playhead" style:width=reached></div>
    }
}

/// The frames that have gone by, at the project's rate, since `is_running` became true.
fn clock(is_running: impl Fn() -> bool + Send + Sync + 'static) -> RwSignal<usize> {
    let (frames, is_running) = (RwSignal::new(0), Memo::new(move |_| is_running()));
    Effect::new(move || {
        let (rate, start_ms) = (app().project.read_untracked().rate, js_sys::Date::now());
        let tick = move || put(frames, rate.frames((js_sys::Date::now() - start_ms) / 1000.0) as usize);
        if is_running.get()
            && let Ok(timer) = set_interval_with_handle(tick, Duration::from_secs_f64(rate.seconds(1) / 2.0))
        {
            on_cleanup(move || timer.clear());
        }
    });
    frames
}

/// The frames of a take that its shot uses.
struct Reel {
    bytes: Vec<u8>,
    frames: Vec<Range<usize>>,
}

impl Reel {
    async fn load(shot: ShotId, media: MediaId, frames: u32, width_px: u32) -> Option<Self> {
        let takes = engine::takes(shot).await.ok()?;
        let take =
            takes.iter().filter(|take| take.media == media).max_by_key(|take| take.verdict == Some(Verdict::Picked))?;
        let bytes = fetch(&media::frames(take.id, width_px)).await.ok()?;
        let ends = bytes.windows(END_OF_JPEG.len()).enumerate().filter(|(_, pair)| *pair == END_OF_JPEG);
        let all = ends.scan(0, |start, (at, _)| Some(std::mem::replace(start, at + END_OF_JPEG.len())..*start));
        let frames = all.skip(take.first_frame as usize).take(frames as usize).collect();
        Some(Self { bytes, frames })
    }

    fn jpeg(&self, frame: usize) -> Option<Blob> {
        let bytes = Uint8Array::from(&self.bytes[self.frames.get(frame)?.clone()]);
        Blob::new_with_u8_array_sequence(&Array::of1(&bytes)).ok()
    }
}

async fn fetch(url: &str) -> Result<Vec<u8>, JsValue> {
    let response: Response = JsFuture::from(window().fetch_with_str(url)).await?.unchecked_into();
    Ok(Uint8Array::new(&JsFuture::from(response.array_buffer()?).await?).to_vec())
}

async fn decode(jpeg: &Blob) -> Result<ImageBitmap, JsValue> {
    Ok(JsFuture::from(window().create_image_bitmap_with_blob(jpeg)?).await?.unchecked_into())
}

fn draw(canvas: &HtmlCanvasElement, picture: &ImageBitmap) {
    if (canvas.width(), canvas.height()) != (picture.width(), picture.height()) {
        canvas.set_width(picture.width());
        canvas.set_height(picture.height());
    }
    if let Ok(Some(context)) = canvas.get_context("2d") {
        context.unchecked_into::<CanvasRenderingContext2d>().draw_image_with_image_bitmap(picture, 0.0, 0.0).ok();
    }
}
