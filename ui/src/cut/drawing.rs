//! Annotating a take with the pointer, on the cut's picture.

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_keys::Action;
use web_sys::PointerEvent;

use super::{
    editor::{CutEditor, field, frames_field},
    edits::with_file,
};
use crate::{
    actions::on,
    kit::{IconButton, IconData, icons, toast},
    state::{put, rate},
};

const TOOLS: [(Action, Addition, IconData, &str); 4] = [
    (
        Action::DrawBox,
        Addition::Box,
        icons::LuSquare,
        "Drag a box around the object. It follows the object from there.",
    ),
    (Action::DrawArrow, Addition::Arrow, icons::LuMoveUpRight, "Drag toward the object."),
    (Action::DrawLabel, Addition::Label, icons::LuTag, "Click the object."),
    (Action::DrawZoom, Addition::Zoom, icons::LuScanSearch, "Drag a box around what to zoom in on."),
];
const SPEEDS: [f64; 9] = [0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 4.0, 8.0];
const FREEZE_SECONDS: f64 = 1.5;
/// A shorter drag is a slip, in fractions of the picture.
const LEAST_DRAG: f32 = 0.01;

fn change_speed(editor: CutEditor, is_faster: bool) -> Option<()> {
    let item = editor.clip().or_else(|| editor.item_to_edit()).filter(|item| item.shot.is_some())?;
    let speed = if is_faster {
        SPEEDS.into_iter().find(|&it| it > item.speed)
    } else {
        SPEEDS.into_iter().rfind(|&it| it < item.speed)
    }?;
    let frames = (f64::from(item.frames - item.hold) * item.speed / speed).round().max(1.0);
    editor.set(Some(item.id), vec![field("speed", speed), frames_field("length", frames as u32)]);
    Some(())
}

#[component]
pub fn DrawingTools(editor: CutEditor) -> impl IntoView {
    for (action, by) in [(Action::Slower, false), (Action::Faster, true)] {
        on(action, move || _ = change_speed(editor, by));
    }
    on(Action::Split, move || {
        let (view, frame) = (editor.view.get(), editor.frame.get());
        let is_a_sound =
            |id: &String| view.edit.pinned.iter().any(|it| it.id == *id && matches!(it.what, Attachment::Sound(_)));
        if let Some(id) = editor.selected.get().filter(is_a_sound) {
            editor.change(CutChange::SplitSound { id, frame });
        } else if editor.item_to_edit().is_some() {
            editor.change(CutChange::Split(frame));
        }
    });
    on(Action::Freeze, move || {
        let Some(item) = editor.item_to_edit().filter(|item| item.shot.is_some()) else { return };
        let at = editor.frame.get() - item.start;
        let at = item.hold_at.map_or(at, |held| at.min(held).max(at.saturating_sub(item.hold)));
        editor.set(
            Some(item.id),
            vec![frames_field("hold", item.hold.max(rate().frames(FREEZE_SECONDS))), frames_field("hold_at", at)],
        );
    });
    let tool = move |(action, kind, icon, _): (Action, Addition, IconData, _)| {
        on(action, move || match editor.item().and_then(|item| item.source) {
            Some(_) => {
                put(editor.speed, 0.0);
                editor.tool.update(|tool| *tool = (*tool != Some(kind)).then_some(kind));
            }
            None => toast::say("Go to a take first."),
        });
        view! { <IconButton icon label=action.title() action pressed=Signal::derive(move || editor.tool.get() == Some(kind)) /> }
    };
    let for_explainers = move || {
        on(Action::AddSignal, move || {
            with_file(editor, Action::AddSignal, FileKind::Signal, move |path| {
                editor.add(Addition::Signal, vec![field("data", path)])
            })
        });
        view! { {TOOLS.map(tool)}<IconButton icon=icons::LuChartLine label=Action::AddSignal.title() action=Action::AddSignal /> }
    };
    let is_an_explainer = Memo::new(move |_| editor.is_an_explainer());
    let others = [
        (Action::Slower, icons::LuSnail),
        (Action::Freeze, icons::LuSnowflake),
        (Action::Reverse, icons::LuRewind),
        (Action::Split, icons::LuScissors),
    ];
    view! {
        <div class="cut-tools" role="group" aria-label="Tools">
            {move || is_an_explainer.get().then(|| untrack(for_explainers))}
            {others.map(|(action, icon)| view! { <IconButton icon label=action.title() action /> })}
        </div>
    }
}

/// This layer lies over the picture while a drawing tool is in hand.
#[component]
pub fn Drawing(editor: CutEditor) -> impl IntoView {
    let stroke = RwSignal::new(None::<[[f32; 2]; 2]>);
    let point_of = |event: &PointerEvent| {
        let area = event_target::<web_sys::Element>(event).get_bounding_client_rect();
        let shares = [
            (f64::from(event.client_x()) - area.left()) / area.width(),
            (f64::from(event.client_y()) - area.top()) / area.height(),
        ];
        shares.map(|share| share.clamp(0.0, 1.0) as f32)
    };
    let press = move |event: PointerEvent| {
        event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id()).ok();
        stroke.set(Some([point_of(&event); 2]));
    };
    let finish = move |event: PointerEvent| {
        let Some(([from, _], kind)) = stroke.try_update(Option::take).flatten().zip(editor.tool.get_untracked()) else {
            return;
        };
        let to = point_of(&event);
        if kind == Addition::Label || (to[0] - from[0]).hypot(to[1] - from[1]) > LEAST_DRAG {
            let points = write_points(if kind == Addition::Label { [from; 2] } else { [from, to] });
            let drawn = field("drawn", format!("{}:{points}", editor.frame.get_untracked()));
            let text =
                (kind != Addition::Zoom).then(|| field("text", if kind == Addition::Label { "Label" } else { "" }));
            editor.tool.set(None);
            editor.add(kind, text.into_iter().chain([drawn]).collect());
        }
    };
    let outline = move || {
        let [[x, y], [to_x, to_y]] = stroke.get()?;
        Some(if editor.tool.get() == Some(Addition::Arrow) {
            format!("M{x} {y}L{to_x} {to_y}")
        } else {
            format!("M{x} {y}H{to_x}V{to_y}H{x}Z")
        })
    };
    move || {
        let (.., hint) = TOOLS.into_iter().find(|(_, kind, ..)| editor.tool.get() == Some(*kind))?;
        let follow = move |event: PointerEvent| {
            stroke.update(|stroke| stroke.iter_mut().for_each(|stroke| stroke[1] = point_of(&event)))
        };
        Some(view! {
            <div class="cut-drawing" on:pointerdown=press on:pointermove=follow on:pointerup=finish>
                <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true"><path d=outline /></svg>
                <span>{hint}</span>
            </div>
        })
    }
}
