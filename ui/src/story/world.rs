//! Steps a world model while it is driven, and shows its controls, its rate and its delay.

use std::sync::atomic::{AtomicU32, Ordering};

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::{
    Result,
    generator::{Kind, Setup},
    time::Rate,
    words::decimal,
    world::{Control, ControlValues, WorldSpec},
};

use crate::{
    engine,
    kit::{Select, Spinner},
    state::{attempt, put},
};

/// The choice that adds the sample model. No generator can have this name.
const ADD_SAMPLE: &str = "+";
const SAMPLE_NAME: &str = "sample-world";
/// The rate and the delay are means over this long.
const METER_MS: f64 = 1000.0;
const SLIDER_STEPS: f64 = 100.0;

pub fn now_ms() -> f64 {
    window().performance().map_or(0.0, |it| it.now())
}

/// What changes with every frame, and so is not kept in signals.
#[derive(Default)]
struct Pace {
    is_waiting: bool,
    due_ms: f64,
    /// A restart waits for the step that is out. It says whether a recording begins.
    restart: Option<bool>,
    /// When the keys were read for the picture that is on its way.
    read_ms: Option<f64>,
    /// The delay of each picture since `metered_ms`.
    delays: Vec<f64>,
    metered_ms: f64,
}

#[derive(Clone, Copy)]
pub struct LiveModel {
    /// The generator's name. It is empty while the camera flies over the plate itself.
    pub name: RwSignal<String>,
    /// `None` until the model has loaded.
    pub spec: RwSignal<Option<WorldSpec>>,
    pub error: RwSignal<Option<String>>,
    session: StoredValue<u32>,
    moved: RwSignal<ControlValues>,
    /// The frames a second, and the delay in milliseconds.
    meter: RwSignal<Option<[f64; 2]>>,
    pace: StoredValue<Pace>,
    show: Callback<String>,
}

impl LiveModel {
    /// Opens whichever model is chosen on the shot's `plate`. `show` is given the address of each picture.
    pub fn new(shot: ShotId, plate: RwSignal<usize>, show: Callback<String>) -> Self {
        static SESSIONS: AtomicU32 = AtomicU32::new(1);
        let (name, spec, error, session, moved, meter, pace) = Default::default();
        let model = Self { name, spec, error, session, moved, meter, pace, show };
        Effect::new(move || {
            let (generator, number) = (name.get(), SESSIONS.fetch_add(1, Ordering::Relaxed));
            session.set_value(number);
            pace.set_value(Pace { restart: Some(false), ..Pace::default() });
            spec.set(None);
            error.set(None);
            meter.set(None);
            moved.set(ControlValues::new());
            if !generator.is_empty() {
                let open = OpenWorld { session: number, shot: shot.to_string(), plate: plate.get(), generator };
                spawn_local(async move {
                    if let Some(opened) = model.accept(number, engine::run(open).await) {
                        spec.set(Some(opened));
                    }
                });
                on_cleanup(move || {
                    spawn_local(async move {
                        attempt(engine::run(CloseWorld { session: number })).await;
                    })
                });
            }
        });
        model
    }

    pub fn is_chosen(self) -> bool {
        !self.name.read().is_empty()
    }

    /// An answer counts only while its model is still the open one.
    fn accept<T>(self, session: u32, answer: Result<T>) -> Option<T> {
        self.session.try_get_value().filter(|&open| open == session)?;
        answer.map_err(|error| self.error.set(Some(error.message))).ok()
    }

    /// A model that has failed is opened again.
    pub fn restart(self, records: bool) {
        if !records && self.error.read_untracked().is_some() {
            self.name.notify();
        }
        self.pace.write_value().restart = Some(records);
    }

    /// Steps the model if its next frame is due, or a key has just gone down. One step is out at a time, so that a slow
    /// model runs slowly and never falls behind. `read` gives the action, and whether that is recorded.
    pub fn advance(self, is_urgent: bool, read: impl FnOnce(Rate) -> (CameraAction, bool)) {
        let Some(rate) = self.spec.with_untracked(|spec| spec.as_ref().map(|it| it.rate)) else { return };
        let (mut pace, now, frame_ms) = (self.pace.write_value(), now_ms(), 1000.0 / rate.fps());
        // A key may borrow up to one frame's time, which the next step gives back.
        let is_due = now >= pace.due_ms - if is_urgent { frame_ms } else { 0.0 };
        if pace.is_waiting || !is_due || self.error.read_untracked().is_some() {
            return;
        }
        (pace.is_waiting, pace.due_ms) = (true, pace.due_ms.max(now - frame_ms) + frame_ms);
        let (session, restart) = (self.session.get_value(), pace.restart.take());
        drop(pace);
        let step = restart.is_none().then(|| read(rate));
        let controls = self.moved.get_untracked();
        spawn_local(async move {
            let answer = match step {
                Some((action, is_recorded)) => {
                    engine::run(StepWorld { session, action: CameraAction { controls, ..action }, is_recorded }).await
                }
                None => engine::run(RestartWorld { session, records: restart == Some(true) }).await,
            };
            if let Some(picture) = self.accept(session, answer) {
                self.pace.update_value(|pace| (pace.is_waiting, pace.read_ms) = (false, Some(now)));
                self.show.run(picture);
            }
        });
    }

    /// Counts a picture that has been drawn.
    pub fn count_picture(self) {
        let (mut pace, now) = (self.pace.write_value(), now_ms());
        let Some(read_ms) = pace.read_ms.take() else { return };
        if pace.metered_ms == 0.0 {
            return pace.metered_ms = now;
        }
        pace.delays.push(now - read_ms);
        if now - pace.metered_ms >= METER_MS {
            let (delays, since) = (std::mem::take(&mut pace.delays), std::mem::replace(&mut pace.metered_ms, now));
            let count = delays.len() as f64;
            self.meter.set(Some([count * 1000.0 / (now - since), delays.iter().sum::<f64>() / count]));
        }
    }

    pub async fn keep(self) -> Result<TakeId> {
        engine::run(KeepWorldDrive { session: self.session.get_value() }).await
    }

    /// Chooses between the plate and this user's world models.
    pub fn chooser(self, on_change: Callback<()>) -> impl IntoView {
        let names = RwSignal::new(Vec::<String>::new());
        let list = move || async move {
            let cards = attempt(engine::run(ListGenerators)).await.unwrap_or_default().into_iter();
            names.try_set(cards.filter(|card| card.kind == Kind::World).map(|card| card.name).collect());
        };
        spawn_local(list());
        let options = Signal::derive(move || {
            let sample = (!names.read().iter().any(|it| it == SAMPLE_NAME))
                .then(|| (ADD_SAMPLE.into(), "The sample world model".into()));
            let own = names.get().into_iter().map(|name| (name.clone(), name));
            [(String::new(), "No world model".to_owned())].into_iter().chain(own).chain(sample).collect::<Vec<_>>()
        });
        let choose = move |name: String| {
            on_change.run(());
            if name != ADD_SAMPLE {
                return put(self.name, name);
            }
            let setup = Setup { name: SAMPLE_NAME.into(), kind: Kind::World, ..Setup::default() };
            spawn_local(async move {
                if attempt(engine::run(SaveGenerator { setup, key: None, is_new: true })).await.is_some() {
                    list().await;
                    // The plate may have been driven meanwhile.
                    on_change.try_run(());
                    self.name.try_set(SAMPLE_NAME.into());
                }
            });
        };
        view! { <Select label="World model" options value=self.name on_change=choose /> }
    }

    /// The model's sliders, with its rate and delay. `on_change` runs when a slider is let go.
    pub fn panel(self, on_change: Callback<()>) -> impl IntoView {
        let slider = move |Control { name, min, max, default }| {
            let name = StoredValue::new(name);
            let value = move || self.moved.read().get(&*name.read_value()).copied().unwrap_or(default);
            let set = move |event| {
                let moved = event_target_value(&event).parse::<f64>().unwrap_or(default);
                self.moved.write().insert(name.get_value(), moved);
            };
            let places = (SLIDER_STEPS / (max - min)).log10().ceil().clamp(0.0, 6.0);
            view! {
                <label>
                    <span class="clip">{name.get_value()}</span>
                    <input type="range" min=min max=max step=10_f64.powf(-places) prop:value=value on:input=set on:pointerup=move |_| on_change.run(()) />
                    <span class="figures">{move || decimal(value(), places as usize)}</span>
                </label>
            }
        };
        let meter = move || {
            let size = self.spec.read().as_ref()?.size;
            let measured = self
                .meter
                .get()
                .map(|[fps, delay]| format!(" · {} fps · {delay:.0} ms", decimal(fps, usize::from(fps < 10.0))));
            Some(format!("{size}{}", measured.unwrap_or_default()))
        };
        let is_loading = move || self.spec.read().is_none() && self.error.read().is_none();
        view! {
            <div class="story-world" hidden=move || !self.is_chosen() || self.error.read().is_some()>
                <Show when=is_loading><p class="row muted"><Spinner />"Loading the model"</p></Show>
                {move || self.spec.get().map(|spec| spec.controls.into_iter().map(slider).collect_view())}
                <output class="figures muted" title="The model's size, the frames that are shown each second, and the time from reading the keys to drawing their frame">{meter}</output>
            </div>
        }
    }
}
