//! Moving, sizing and colouring a title, an inset or a crop on the picture itself.

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_model::words::decimal;
use web_sys::{Element, PointerEvent};

use super::editor::{CutEditor, field};
use crate::{
    engine,
    state::{put, query_of, rate},
};

/// A shorter drag is a slip, in fractions of the picture.
const LEAST_DRAG: f64 = 0.004;
/// What comes this near to the picture's middle is put there.
const CENTRING: f64 = 0.012;
const WHITE: [u8; 3] = [250, 248, 244];

/// The left, top, width and height, in fractions of the picture.
type Bounds = [f64; 4];

#[derive(Clone, PartialEq)]
enum Subject {
    Title(Box<Title>),
    /// A clip that has been scaled or moved, or is a cover.
    Placed(Box<Item>),
    /// A clip of which the picture shows a part.
    Cropped(Box<Item>),
}

#[derive(Clone, Copy, PartialEq)]
struct Drag {
    is_sizing: bool,
    from: [f64; 2],
    to: [f64; 2],
}

fn middle([left, top, width, height]: Bounds) -> [f64; 2] {
    [left + width / 2.0, top + height / 2.0]
}

impl Subject {
    fn of(editor: CutEditor) -> Option<Self> {
        let (view, id) = (editor.view.get(), editor.selected.get()?);
        if let Some(title) = view.cut.titles.iter().find(|title| title.id == id) {
            return Some(Self::Title(title.what.clone().into()));
        }
        let clip = editor.clip()?;
        let has_other_shape = !clip.source.as_ref()?.info.size.has_shape_of(view.cut.size);
        let is_placed = (clip.placing.scale, clip.placing.position) != (1.0, [0.5; 2]);
        if !is_placed && has_other_shape && !matches!(clip.framing, Framing::Fit | Framing::Blur) {
            return Some(Self::Cropped(clip.into()));
        }
        (is_placed || view.cut.covers.contains(&clip)).then(|| Self::Placed(clip.into()))
    }

    /// Where the subject stands during a drag, and by how much it has grown.
    fn dragged(&self, bounds: Bounds, Drag { is_sizing, from, to }: Drag) -> (Bounds, f64) {
        let ([left, top, width, height], centre) = (bounds, middle(bounds));
        if is_sizing {
            let reach = |point: [f64; 2]| (point[0] - centre[0]).hypot(point[1] - centre[1]).max(1e-3);
            let grown = (reach(to) / reach(from) * self.scale()).clamp(*SCALES.start(), *SCALES.end()) / self.scale();
            return (
                [centre[0] - width * grown / 2.0, centre[1] - height * grown / 2.0, width * grown, height * grown],
                grown,
            );
        }
        let [left, top] = [(0, left, width), (1, top, height)].map(|(axis, start, length)| {
            let start = start + to[axis] - from[axis];
            match self {
                Self::Cropped(_) => start.min(0.0).max(1.0 - length),
                _ if (start + length / 2.0 - 0.5).abs() < CENTRING => 0.5 - length / 2.0,
                _ => start.clamp(-length / 2.0, 1.0 - length / 2.0),
            }
        });
        ([left, top, width, height], 1.0)
    }

    fn scale(&self) -> f64 {
        match self {
            Self::Title(title) => title.scale.unwrap_or(1.0),
            Self::Placed(clip) | Self::Cropped(clip) => clip.placing.scale,
        }
    }

    /// The fields that leave the subject where a drag has put it. `frame` is the frame of the film on show.
    fn fields(&self, bounds: Bounds, drag: Drag, frame: u32) -> Vec<(String, String)> {
        let (moved, grown) = self.dragged(bounds, drag);
        let position = |[x, y]: [f64; 2]| field("position", format!("{},{}", decimal(x, 3), decimal(y, 3)));
        let scale = field("scale", decimal(self.scale() * grown, 3));
        match self {
            Self::Title(_) => vec![position(middle(moved).map(|at| at.clamp(0.0, 1.0))), scale],
            Self::Placed(clip) => {
                vec![
                    position([0, 1].map(|axis| {
                        f64::from(clip.placing.position[axis]) + middle(moved)[axis] - middle(bounds)[axis]
                    })),
                    scale,
                ]
            }
            Self::Cropped(clip) if clip.crop.is_empty() => {
                vec![field("framing", format!("{}%", decimal(100.0 * crop_place(clip, moved), 1)))]
            }
            Self::Cropped(clip) => vec![crop_key(clip, moved, frame)],
        }
    }
}

/// The place of a crop whose whole take lies within these bounds.
fn crop_place(clip: &Item, [left, top, width, height]: Bounds) -> f64 {
    let along = if width > height { left / (1.0 - width) } else { top / (1.0 - height) };
    let along = if along.is_finite() { along.clamp(0.0, 1.0) } else { 0.5 };
    if clip.placing.flip && width > height { 1.0 - along } else { along }
}

/// The frame of the take that a key at this frame of the film is set on.
pub fn key_frame(clip: &Item, frame: u32) -> u32 {
    let map = clip.time_map();
    (map.position_at((frame.clamp(clip.start, clip.end() - 1) - clip.start).into()) - f64::from(map.origin)).round()
        as u32
}

/// The clip's `crop`, with a key that holds the take within these bounds at this frame of the film.
pub fn crop_key(clip: &Item, bounds: Bounds, frame: u32) -> (String, String) {
    let mut keys = clip.crop.clone();
    keys.set(key_frame(clip, frame), crop_place(clip, bounds));
    field("crop", write_keys(&keys, untrack(rate)))
}

pub fn bounds_request(editor: CutEditor) -> Option<GetBounds> {
    Some(GetBounds {
        cut: editor.view.read().cut.name.clone(),
        preset: editor.preset.get(),
        id: editor.selected.get()?,
        frame: editor.frame.get(),
    })
}

#[component]
pub fn Handles(editor: CutEditor) -> impl IntoView {
    let is_at_rest =
        move || editor.speed.get() == 0.0 && editor.tool.get().is_none() && editor.several.read().len() < 2;
    let subject = Memo::new(move |_| is_at_rest().then(|| Subject::of(editor)).flatten());
    let answer = query_of(&[], move || {
        let request = subject.read().as_ref().and_then(|_| bounds_request(editor));
        async move {
            let Some(request) = request else { return Ok(None) };
            // What cannot be drawn has a diagnostic of its own.
            Ok(engine::run(request.clone()).await.ok().flatten().map(|bounds| (request.id, bounds)))
        }
    });
    let bounds = Memo::new(move |_| {
        answer
            .get()
            .flatten()
            .filter(|(id, _)| subject.read().is_some() && editor.selected.read().as_ref() == Some(id))
            .map(|(_, bounds)| bounds)
    });
    let drag = RwSignal::new(None::<Drag>);
    // The outline stays where it was dropped until the picture has followed.
    let dropped = RwSignal::new(None::<Bounds>);
    Effect::new(move || bounds.with(|_| put(dropped, None)));
    let shown = move || match drag.get() {
        Some(drag) => Some(subject.get()?.dragged(bounds.get()?, drag).0),
        None => dropped.get().or(bounds.get()),
    };

    let point_of = |event: &PointerEvent| {
        let area = event_target::<Element>(event).closest(".cut-frame").ok()??.get_bounding_client_rect();
        Some([
            (f64::from(event.client_x()) - area.left()) / area.width(),
            (f64::from(event.client_y()) - area.top()) / area.height(),
        ])
    };
    let press = move |event: PointerEvent| {
        let target = event_target::<Element>(&event);
        if event.button() == 0 && target.tag_name() != "INPUT" {
            target.set_pointer_capture(event.pointer_id()).ok();
            drag.set(point_of(&event).map(|from| Drag {
                is_sizing: target.has_attribute("data-corner"),
                from,
                to: from,
            }));
        }
    };
    let follow = move |event: PointerEvent| {
        if let Some((held, to)) = drag.get_untracked().zip(point_of(&event)) {
            drag.set(Some(Drag { to, ..held }));
        }
    };
    let finish = move |_| {
        let done = drag
            .try_update(Option::take)
            .flatten()
            .filter(|it| (it.to[0] - it.from[0]).hypot(it.to[1] - it.from[1]) > LEAST_DRAG);
        if let Some((done, (subject, bounds))) = done.zip(subject.get_untracked().zip(bounds.get_untracked())) {
            dropped.set(Some(subject.dragged(bounds, done).0));
            editor.set(editor.selected.get_untracked(), subject.fields(bounds, done, editor.frame.get_untracked()));
        }
    };
    let is_a_crop = move || matches!(*subject.read(), Some(Subject::Cropped(_)));
    let colour = Memo::new(move |_| {
        let Some(Subject::Title(title)) = subject.get() else { return None };
        let [r, g, b] = title.colour.unwrap_or(WHITE);
        Some(format!("#{r:02x}{g:02x}{b:02x}"))
    });
    // A crop's handle is the whole picture, and what moves is a band that stands for the part that will be seen.
    let side = move |nth: usize| {
        let share = if is_a_crop() { [0.0, 0.0, 1.0, 1.0][nth] } else { shown()?[nth] };
        Some(format!("{:.2}%", 100.0 * share))
    };
    let crop_shift = move || {
        let (now, was) = (shown()?, bounds.get()?);
        (is_a_crop() && now != was)
            .then(|| format!("{:.2}% {:.2}%", 100.0 * (now[0] - was[0]), 100.0 * (now[1] - was[1])))
    };
    let own = NodeRef::<leptos::html::Div>::new();
    // The picture itself slides under the pointer while its crop is dragged.
    Effect::new(move || {
        let picture = own.get().and_then(|own| own.parent_element()?.query_selector("canvas").ok()?);
        let picture = picture.map(wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>);
        let shift = crop_shift().unwrap_or_default();
        picture.inspect(|picture| _ = web_sys::HtmlElement::style(picture).set_property("translate", &shift));
    });
    view! {
        <div
            class="cut-handles"
            class:crop=is_a_crop
            node_ref=own
            hidden=move || bounds.read().is_none()
            title=move || if is_a_crop() { "Drag to move the crop" } else { "Drag to move it, or a corner to size it" }
            style:left=move || side(0)
            style:top=move || side(1)
            style:width=move || side(2)
            style:height=move || side(3)
            on:pointerdown=press
            on:pointermove=follow
            on:pointerup=finish
            on:pointercancel=move |_| drag.set(None)
        >
            {["nw", "ne", "sw", "se"].map(|corner| view! { <i data-corner=corner></i> })}
            <input
                type="color"
                aria-label="The title's colour"
                title="The title's colour"
                hidden=move || colour.read().is_none()
                prop:value=move || colour.get().unwrap_or("#ffffff".into())
                on:change=move |event| editor.set(editor.selected.get_untracked(), vec![field("colour", event_target_value(&event))])
            />
        </div>
    }
}
