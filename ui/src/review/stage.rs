//! The canvas that all takes are drawn on, and what the pointer does there.

use leptos::{html, prelude::*};
use shotlock_api::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, MouseEvent, PointerEvent, WheelEvent};

use super::{
    geometry::Rect,
    layout::{Content, Tile},
    paint::{Compositor, Crops, Scene},
    projector::{Lacks, Projector},
    state::{Review, Writing},
    tile::tile_view,
    view::{tiles, upcoming_tiles},
};
use crate::{
    actions,
    frames::before_next_paint,
    kit::watch_size,
    state::{put, rate},
};

/// How far the wheel turns to double the zoom.
const WHEEL_PX_A_DOUBLING: f64 = 300.0;
/// How close to the wipe's line a press takes hold of it, where it could also pan.
const WIPE_GRIP_PX: f64 = 16.0;

#[derive(Clone, Copy)]
enum Drag {
    /// A pan in this tile, from this point.
    Pan(Rect, [f64; 2]),
    Wipe(Rect),
    /// A drawing on the picture that lies in this rectangle.
    Draw(Rect),
}

/// The upright crops of the takes on show, while a person wants to see them.
fn crops(review: Review, tiles: Memo<Vec<Tile>>) -> ReadSignal<Option<Crops>> {
    let takes = Memo::new(move |_| match review.view.shows_crop.get() {
        true => tiles.read().iter().flat_map(|tile| tile.content.reels()).filter_map(|reel| reel.take).collect(),
        false => Vec::new(),
    });
    crate::state::query_of(&[Topic::Cuts], move || {
        let takes: Vec<TakeId> = takes.get();
        async move {
            let mut crops = Crops::new();
            for take in takes {
                crops.push((take, crate::engine::run(GetCrop { take }).await?.into()));
            }
            Ok(crops)
        }
    })
}

fn scene(review: Review, tiles: Vec<Tile>, size: (f64, f64), crops: Crops) -> Scene {
    let pinned = |note: &Note| note.marks.iter().map(|mark| (note.take, note.frame, mark.clone())).collect::<Vec<_>>();
    let mut marks: Vec<_> = review.notes.read().iter().flat_map(pinned).collect();
    for mark in review.drawing.get() {
        marks.extend(review.frame().map(|(take, frame)| (take, frame, mark)));
    }
    let (shot, zoom, wipe) = (crate::state::app().shot.get(), review.view.zoom.get(), review.view.wipe.get());
    Scene { shot, rate: rate(), size, pixel_ratio: window().device_pixel_ratio(), tiles, zoom, wipe, marks, crops }
}

/// Runs a projector on the canvas for as long as the stage is mounted.
fn project(review: Review, canvas: NodeRef<html::Canvas>, scene: Memo<Scene>, lacks: RwSignal<Lacks>) {
    let projector = StoredValue::new_local(None::<Projector>);
    let wake = before_next_paint(move || {
        let now_ms = window().performance().map_or(0.0, |performance| performance.now());
        projector.try_update_value(|projector| projector.as_mut().map(|projector| projector.tick(now_ms)));
    });
    let size = Memo::new(move |_| scene.read().size);
    let upcoming = Memo::new(move |_| upcoming_tiles(review, size.get()));
    let on_change = wake.clone();
    Effect::new(move || {
        let (Some(canvas), scene, upcoming) = (canvas.get(), scene.get(), upcoming.get()) else { return };
        let mut projector = projector.write_value();
        if projector.is_none() {
            let start = |compositor| {
                Projector::new(compositor, scene.clone(), review.transport, lacks, review.drawn, on_change.clone())
            };
            *projector = Compositor::on(canvas).map(start);
        }
        if let Some(projector) = projector.as_mut() {
            projector.show(scene);
            projector.prepare(&upcoming);
        }
        on_change();
    });
    Effect::new(move || {
        review.transport.position.track();
        review.transport.motion();
        wake();
    });
}

/// Where the pointer is in the element that listens.
pub fn pointer_in(element: &Element, event: &MouseEvent) -> [f64; 2] {
    let bounds = element.get_bounding_client_rect();
    [f64::from(event.client_x()) - bounds.x(), f64::from(event.client_y()) - bounds.y()]
}

fn press(review: Review, Tile { area, content }: &Tile, point: [f64; 2]) -> Option<Drag> {
    let (zoom, wipe_x) = (review.view.zoom.get(), area.point([review.view.wipe.get(), 0.0])[0]);
    let under = match content {
        Content::Take(reel) => reel.take,
        Content::Wipe(pair) if review.writing.get().is_some() => pair[usize::from(point[0] > wipe_x)].take,
        _ => None,
    };
    under.into_iter().for_each(|take| review.focus_on(take));
    if review.writing.get() == Some(Writing::Note) {
        let reel = review
            .reel
            .get()
            .filter(|reel| content.reels().contains(reel) && under.is_none_or(|id| review.is_focused(id)))?;
        review.transport.stop();
        review.drawing.write().push(Mark { tool: review.tool.get(), points: Vec::new() });
        return Some(Drag::Draw(zoom.place(*area, reel.size?.aspect())));
    }
    let holds_wipe =
        matches!(content, Content::Wipe(_)) && (zoom.scale == 1.0 || (point[0] - wipe_x).abs() < WIPE_GRIP_PX);
    Some(if holds_wipe { Drag::Wipe(*area) } else { Drag::Pan(*area, point) })
}

fn drag_to(review: Review, drag: Drag, point: [f64; 2]) -> Drag {
    match drag {
        Drag::Pan(tile, from) => {
            let by = [(from[0] - point[0]) / tile.width, (from[1] - point[1]) / tile.height];
            put(review.view.zoom, review.view.zoom.get().panned(by));
            return Drag::Pan(tile, point);
        }
        Drag::Wipe(tile) => review.view.wipe.set(tile.fractions(point)[0].clamp(0.0, 1.0)),
        Drag::Draw(picture) => {
            if let Some(mark) = review.drawing.write().last_mut() {
                if mark.tool != Tool::Pen {
                    mark.points.truncate(1);
                }
                mark.points.push(picture.fractions(point).map(|fraction| fraction.clamp(0.0, 1.0) as f32));
            }
        }
    }
    drag
}

#[component]
pub fn Stage(review: Review, children: Children) -> impl IntoView {
    let (stage, canvas) = (NodeRef::<html::Div>::new(), NodeRef::<html::Canvas>::new());
    let size = watch_size(stage);
    let tiles = Memo::new(move |_| if size.get().0 > 0.0 { tiles(review, size.get()) } else { Vec::new() });
    let lacks = RwSignal::default();
    let crops = crops(review, tiles);
    project(
        review,
        canvas,
        Memo::new(move |_| scene(review, tiles.get(), size.get(), crops.get().unwrap_or_default())),
        lacks,
    );

    let drag = StoredValue::new(None);
    let point_of = move |event: &MouseEvent| stage.get().map(|stage| pointer_in(&stage, event)).unwrap_or_default();
    let tile_at = move |point| tiles.read().iter().find(|tile| tile.area.holds(point)).cloned();
    let on_move =
        move |event: PointerEvent| drag.set_value(drag.get_value().map(|drag| drag_to(review, drag, point_of(&event))));
    let on_press = move |event: PointerEvent| {
        let point = point_of(&event);
        drag.set_value(tile_at(point).filter(|_| event.button() == 0).and_then(|tile| press(review, &tile, point)));
        event.target().map(|canvas| canvas.unchecked_into::<Element>().set_pointer_capture(event.pointer_id()));
        on_move(event);
    };
    let on_release = move |_| {
        // A click draws nothing.
        if let Some(Drag::Draw(_)) = drag.write_value().take() {
            review.drawing.write().retain(|mark| mark.points.len() > 1);
        }
    };
    let on_wheel = move |event: WheelEvent| {
        let point = point_of(&event);
        let about = tile_at(point).map_or([0.5; 2], |tile| tile.area.fractions(point));
        put(review.view.zoom, review.view.zoom.get().scaled((-event.delta_y() / WHEEL_PX_A_DOUBLING).exp2(), about));
    };
    let cursor = move || match review.writing.get() {
        Some(Writing::Note) => "crosshair",
        _ if review.view.zoom.get().scale > 1.0 => "grab",
        _ => "default",
    };
    // Drawing leaves the caret in the note.
    let keep_caret = move |event: MouseEvent| review.writing.get().into_iter().for_each(|_| event.prevent_default());
    let solo = move |_| {
        if review.writing.get().is_none() {
            actions::run(shotlock_keys::Action::Solo);
        }
    };
    view! {
        <div class="review-stage" node_ref=stage>
            <canvas
                node_ref=canvas
                role="img"
                aria-label="The takes, on one frame"
                aria-busy=move || (!review.is_loaded() || lacks.read().iter().any(|(_, lack)| lack.is_loading())).to_string()
                style:cursor=cursor
                on:pointerdown=on_press
                on:pointermove=on_move
                on:pointerup=on_release
                on:mousedown=keep_caret
                on:dblclick=solo
                on:wheel=on_wheel
            />
            {move || tiles.get().into_iter().map(|tile| tile_view(review, tile, lacks)).collect_view()}
            {children()}
        </div>
    }
}
