//! Flies the camera over a shot's plate, or through a world model, and records that as its move.

use leptos::{html, prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::{story::Condition, time::Rate};
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, KeyboardEvent, PointerEvent};

use super::world::{LiveModel, now_ms};
use crate::{
    engine::{self, labels},
    format,
    frames::before_next_paint,
    kit::{Banner, Button, Dialog, Kbd, Select, Style, Tone, icons, toast},
    media,
    state::{app, edit, give_way_while, put},
    tasks::start_task,
};

const WIDTH_PX: u32 = 640;
/// Dragging across the whole picture turns the camera by this angle.
const DRAG_DEGREES: f64 = 30.0;
/// After a stall, the camera does not leap to catch up.
const MOST_STEPS_AT_ONCE: f64 = 4.0;
/// Keys are named by their places on the keyboard, whatever its layout.
const CONTROLS: [(&str, char); 10] = [
    ("KeyW", 'w'),
    ("KeyA", 'a'),
    ("KeyS", 's'),
    ("KeyD", 'd'),
    ("KeyQ", 'q'),
    ("KeyE", 'e'),
    ("ArrowUp", 'i'),
    ("ArrowLeft", 'j'),
    ("ArrowDown", 'k'),
    ("ArrowRight", 'l'),
];

/// The state that changes with every frame, and so is not kept in signals.
struct Cockpit {
    driver: Driver,
    held: String,
    /// Keys that went down since the last step count for the next step, even if they are up again.
    tapped: String,
    dragged: [f64; 2],
    pointer: Option<[f64; 2]>,
    stepped_ms: Option<f64>,
    /// The pose of the picture that is on its way or showing, and whether it has come.
    asked: Option<(CameraPose, bool)>,
}

impl Cockpit {
    /// What the keys and the pointer have asked for since the last step.
    fn take_action(&mut self, rate: Rate) -> CameraAction {
        let mut action = CameraAction::of_keys(&(std::mem::take(&mut self.tapped) + &self.held), rate);
        action.look.iter_mut().zip(std::mem::take(&mut self.dragged)).for_each(|(look, dragged)| *look += dragged);
        action
    }
}

#[component]
pub fn DriveDialog(shot: ShotId, close: Callback<()>) -> impl IntoView {
    let Project { rate, size, .. } = app().project.get_untracked();
    let at = move |pose| Driver::new(pose, rate, size.aspect());
    let (held, tapped, dragged, pointer, stepped_ms, asked) = Default::default();
    let cockpit = StoredValue::new(Cockpit {
        driver: at(CameraPose::default()),
        held,
        tapped,
        dragged,
        pointer,
        stepped_ms,
        asked,
    });
    let (recording, is_recording, has_failed) =
        (RwSignal::new(Recording::default()), RwSignal::new(false), RwSignal::new(false));
    let (canvas, loader, keys) =
        (NodeRef::<html::Canvas>::new(), NodeRef::<html::Img>::new(), NodeRef::<html::Div>::new());
    let shot = StoredValue::new(shot);
    let (of_shot, nth) =
        (Memo::new(move |_| app().shot_status(&shot.read_value()).map(|it| it.shot)), RwSignal::new(0));
    let plate = Memo::new(move |_| Some(of_shot.read().as_ref()?.plates().nth(nth.get())?.1.clone()));
    give_way_while(|| true);
    let show =
        Callback::new(move |address: String| loader.get_untracked().iter().for_each(|loader| loader.set_src(&address)));
    let model = LiveModel::new(shot.get_value(), nth, show);
    let is_live = move || untrack(|| model.is_chosen());

    // One picture is on its way at a time, so that a slow machine drops frames and never falls behind.
    let ask = move || {
        let (Some(loader), mut cockpit) = (loader.get_untracked(), cockpit.write_value()) else { return };
        let pose = cockpit.driver.pose;
        if !is_live() && cockpit.asked.is_none_or(|(asked, has_come)| has_come && asked != pose) {
            cockpit.asked = Some((pose, false));
            loader.set_src(&media::viewfinder(&shot.read_value(), nth.get_untracked(), pose, WIDTH_PX));
        }
    };
    let draw = move |_| {
        let Some((canvas, loader)) = canvas.try_get_untracked().flatten().zip(loader.try_get_untracked().flatten())
        else {
            return;
        };
        if canvas.width() != loader.natural_width() || canvas.height() != loader.natural_height() {
            canvas.set_width(loader.natural_width());
            canvas.set_height(loader.natural_height());
        }
        if let Ok(Some(context)) = canvas.get_context("2d") {
            context
                .unchecked_into::<CanvasRenderingContext2d>()
                .draw_image_with_html_image_element(&loader, 0.0, 0.0)
                .ok();
        }
        cockpit.write_value().asked.iter_mut().for_each(|(_, has_come)| *has_come = true);
        put(has_failed, false);
        model.count_picture();
        ask();
    };
    // Says whether the action was recorded.
    let note = move |action: &CameraAction, rate: Rate| {
        let was_recording = is_recording.get_untracked();
        if was_recording {
            recording.write().actions.push(action.clone());
            put(is_recording, recording.read_untracked().actions.len() < rate.frames(MAX_TRACK_SECONDS) as usize);
        }
        was_recording
    };
    let step_model = move |is_urgent: bool| {
        model.advance(is_urgent, |rate| {
            let action = cockpit.write_value().take_action(rate);
            let is_recorded = note(&action, rate);
            (action, is_recorded)
        });
    };
    let step = move || {
        if is_live() {
            let has_a_new_key = !cockpit.read_value().tapped.is_empty();
            return step_model(has_a_new_key);
        }
        let (mut cockpit, now, frame_ms) = (cockpit.write_value(), now_ms(), 1000.0 / rate.fps());
        let mut stepped = cockpit.stepped_ms.unwrap_or(now).max(now - MOST_STEPS_AT_ONCE * frame_ms);
        while stepped + frame_ms <= now {
            let action = cockpit.take_action(rate);
            cockpit.driver.step(&action);
            note(&action, rate);
            stepped += frame_ms;
        }
        cockpit.stepped_ms = Some(stepped);
    };
    let ticks = Trigger::new();
    let tick_again = before_next_paint(move || ticks.notify());
    Effect::new(move || {
        ticks.track();
        untrack(|| (step(), ask()));
        tick_again();
    });
    Effect::new(move || plate.with(|_| cockpit.write_value().asked = None));

    let focus = move || drop(keys.get_untracked().map(|keys| keys.focus()));
    let record = move || {
        // What a model has recorded before it failed can still be kept.
        if model.error.read_untracked().is_some() {
            return put(is_recording, false);
        }
        if !is_recording.get_untracked() {
            // The engine works the poses out again from here, at a standstill.
            let start = cockpit.read_value().driver.pose;
            cockpit.write_value().driver = at(start);
            recording.set(Recording { start, actions: Vec::new() });
            // A model's drive starts from its first frame, or no other model could be given the same.
            model.restart(true);
        }
        is_recording.update(|it| *it = !*it);
        focus();
    };
    let reset = move || {
        put(is_recording, false);
        if model.error.read_untracked().is_some() {
            recording.set(Recording::default());
        }
        cockpit.write_value().driver = at(CameraPose::default());
        model.restart(false);
        focus();
    };
    // A recording belongs to what it was made in.
    let start_afresh = move || {
        recording.set(Recording::default());
        cockpit.write_value().asked = None;
        reset();
    };
    let is_empty = Signal::derive(move || recording.read().actions.is_empty());
    let is_keeping = StoredValue::new(false);
    let keep = move || {
        if !is_empty.get_untracked() && !is_keeping.get_value() {
            is_keeping.set_value(true);
            put(is_recording, false);
            spawn_local(async move {
                if is_live() {
                    if edit(model.keep()).await.is_some() {
                        close.try_run(());
                        toast::say("Kept as a new take. Generate with another world model to replay its actions.");
                    }
                } else if let Some(shot) = edit(engine::run(RecordDrive {
                    shot: shot.get_value().to_string(),
                    recording: recording.get_untracked(),
                }))
                .await
                {
                    close.try_run(());
                    toast::undoable(format!("Shot {} now follows your drive. It counts from the next lock.", shot.id));
                }
                is_keeping.try_set_value(false);
            });
        }
    };
    let control = |event: &KeyboardEvent| CONTROLS.iter().find(|(code, _)| *code == event.code()).map(|&(_, key)| key);
    let on_down = move |event: KeyboardEvent| {
        match (control(&event), event.code().as_str()) {
            _ if event.ctrl_key() || event.meta_key() => return,
            (Some(_), _) | (_, "Space") if event.repeat() => {}
            (Some(key), _) => {
                cockpit.update_value(|it| [&mut it.held, &mut it.tapped].into_iter().for_each(|keys| keys.push(key)));
                step_model(true);
            }
            (_, "Space") => record(),
            (_, "KeyR") => reset(),
            (_, "Enter" | "NumpadEnter") => keep(),
            _ => return,
        }
        event.prevent_default();
    };
    let on_up = move |event: KeyboardEvent| cockpit.write_value().held.retain(|key| Some(key) != control(&event));
    let place = |event: &PointerEvent| [event.client_x(), event.client_y()].map(f64::from);
    let on_press = move |event: PointerEvent| {
        keys.get_untracked().map(|keys| keys.set_pointer_capture(event.pointer_id()));
        cockpit.write_value().pointer = Some(place(&event));
    };
    let on_move = move |event: PointerEvent| {
        let (mut cockpit, across) =
            (cockpit.write_value(), canvas.get_untracked().map_or(1, |it| it.client_width().max(1)));
        if let Some(before) = cockpit.pointer.filter(|_| event.buttons() != 0) {
            [0, 1].into_iter().for_each(|axis| {
                cockpit.dragged[axis] += (place(&event)[axis] - before[axis]) / f64::from(across) * DRAG_DEGREES
            });
            cockpit.pointer = Some(place(&event));
        }
    };

    let length = Memo::new(move |_| {
        let rate = model.spec.read().as_ref().map_or(rate, |spec| spec.rate);
        format::length(rate.seconds(recording.read().actions.len() as u32))
    });
    let hint = |chord: &'static str, does: &'static str| view! { <span><Kbd chord />{does}</span> };
    let options = Memo::new(move |_| {
        let name = |state: Option<&Condition>| state.map_or("The shot's own plate".into(), Condition::to_string);
        let of_shot = of_shot.read();
        Vec::from_iter(
            of_shot.iter().flat_map(Shot::plates).zip(0..).map(|((state, _), nth)| (format!("{nth}"), name(state))),
        )
    });
    let has_several = move || options.read().len() > 1;
    let show_plate = move |chosen: String| {
        nth.set(chosen.parse().unwrap_or_default());
        is_live().then(start_afresh);
        focus();
    };
    let is_flat = move || plate.read().as_ref().is_some_and(|plate| plate.depth.is_none()) && !model.is_chosen();
    view! {
        <Dialog title=format!("Drive the camera of shot {}", shot.read_value()) class="story-stage" on_close=close on_submit=keep>
            <div
                class="story-picture story-drive"
                node_ref=keys
                tabindex="0"
                autofocus
                role="application"
                aria-label="The plate. W, A, S and D move, and Space records."
                on:keydown=on_down
                on:keyup=on_up
                on:blur=move |_| _ = cockpit.try_update_value(|it| it.held.clear())
                on:pointerdown=on_press
                on:pointermove=on_move
                on:pointerup=move |_| cockpit.write_value().pointer = None
            >
                <canvas node_ref=canvas></canvas>
                <img node_ref=loader hidden alt="" crossorigin="anonymous" on:load=draw on:error=move |_| _ = has_failed.try_set(true) />
                <p class="story-recording figures" class:live=is_recording hidden=move || is_empty.get() && !is_recording.get()>{length}</p>
            </div>
            <Show when=move || has_failed.get()><Banner tone=Tone::Bad text="The plate or its depth map cannot be read." /></Show>
            {move || model.error.get().map(|text| view! { <Banner tone=Tone::Bad text /> })}
            {model.panel(Callback::new(move |()| focus()))}
            <Show when=is_flat>
                <Banner tone=Tone::Info text="This plate has no depth map, so it moves as a flat picture.">
                    <Button label="Estimate depth" on:click=move |_| { start_task(EstimateDepth { shots: labels(&[shot.get_value()]) }); focus(); } />
                </Banner>
            </Show>
            <footer>
                <div class="story-hints grow muted">
                    {hint("W+A+S+D", "Move")}{hint("Q+E", "Sink, rise")}<span>"Drag or use the arrows to look"</span>
                </div>
                <Show when=has_several>
                    <Select label="The plate to drive over" options value=Signal::derive(move || nth.get().to_string()) on_change=show_plate />
                </Show>
                {model.chooser(Callback::new(move |()| start_afresh()))}
                <Button label="Centre" icon=icons::LuLocateFixed style=Style::Quiet attr:title="Centre (R)" on:click=move |_| reset() />
                <button class="button" type="button" data-action="record" on:click=move |_| record()>
                    <span>{move || if is_recording.get() { "Stop" } else if is_empty.get() { "Record" } else { "Record again" }}</span><Kbd chord="Space" />
                </button>
                {move || view! { <Button label=if model.is_chosen() { "Keep as a take" } else { "Use this move" } style=Style::Primary submit=true disabled=is_empty /> }}
            </footer>
        </Dialog>
    }
}
