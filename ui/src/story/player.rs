//! Plays the story, with its choices.

use std::{sync::Arc, time::Duration};

use leptos::{html, prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::{story::Offer, take::slot_label};

use crate::{
    cut::Stage,
    engine,
    frames::Moving,
    kit::{Banner, Button, Chip, Dialog, Spinner, Style, Tone, icons},
    state::{app, every, give_way_while, put},
};

/// How often a choice's timer is counted down.
const TICK: Duration = Duration::from_millis(100);

#[derive(Clone)]
struct Step {
    way: Vec<usize>,
    played: Played,
    view: Arc<CutView>,
    idle: Option<Arc<CutView>>,
    prompt: Option<String>,
}

async fn fetch(way: Vec<usize>) -> shotlock_model::Result<Step> {
    let StoryStep { played, view, idle, prompt } = engine::run(PlayStory { way: way.clone() }).await?;
    Ok(Step { way, played, view: view.into(), idle: idle.map(Arc::new), prompt })
}

#[derive(Clone, Copy)]
struct Player {
    /// The situations that have been played. The last is showing.
    way: RwSignal<Vec<usize>>,
    step: RwSignal<Option<Step>>,
    /// The shots that can follow, so that a choice shows at once.
    ahead: RwSignal<Vec<(Vec<usize>, Step)>>,
    frame: RwSignal<u32>,
    speed: RwSignal<f64>,
    /// Whether the shot has played to its end.
    is_over: RwSignal<bool>,
    /// The seconds that are left to choose in.
    time_left: RwSignal<Option<f64>>,
    error: RwSignal<Option<String>>,
}

impl Player {
    fn go(self, way: Vec<usize>) {
        let known = self.ahead.get_untracked().into_iter().find(|(other, _)| *other == way).map(|(_, step)| step);
        self.way.set(way.clone());
        self.time_left.set(None);
        spawn_local(async move {
            let is_wanted = || self.way.try_with_untracked(|now| *now == way) == Some(true);
            let step = if let Some(step) = known { Ok(step) } else { fetch(way.clone()).await };
            let step = match step {
                _ if !is_wanted() => return,
                Ok(step) => step,
                Err(error) => return self.error.set(Some(error.message)),
            };
            self.ahead.set(Vec::new());
            self.frame.set(0);
            self.is_over.set(false);
            self.step.set(Some(step.clone()));
            self.speed.set(1.0);
            for (_, at) in step.played.exits {
                let further = [&way[..], &[at]].concat();
                match fetch(further.clone()).await {
                    Ok(step) if is_wanted() => self.ahead.write().push((further, step)),
                    _ => return,
                }
            }
        });
    }

    /// The shot, or its idle loop once the story waits.
    fn view(self) -> Option<Arc<CutView>> {
        let Step { view, idle, played, .. } = self.step.get()?;
        Some(idle.filter(|_| self.is_over.get() && !played.offers.is_empty()).unwrap_or(view))
    }

    fn last_frame(self) -> u32 {
        self.view().map_or(0, |view| view.cut.frames().saturating_sub(1))
    }

    /// The picture has stopped on its last frame.
    fn reach_the_end(self) {
        let Some(Step { played, idle, .. }) = self.step.get_untracked() else { return };
        if !self.is_over.get_untracked() {
            self.is_over.set(true);
            self.time_left.set(played.timer.filter(|_| !played.offers.is_empty()));
        }
        if played.offers.is_empty() {
            self.take(0);
        } else if idle.is_some() {
            self.frame.set(0);
            self.speed.set(1.0);
        }
    }

    fn count_down(self) {
        match self.time_left.get_untracked().map(|left| left - TICK.as_secs_f64()) {
            Some(left) if left > 0.0 => self.time_left.set(Some(left)),
            Some(_) => self.take(self.step.get_untracked().map_or(0, |step| step.played.default)),
            None => {}
        }
    }

    fn take(self, exit: usize) {
        let (Some(step), way) = (self.step.get_untracked(), self.way.get_untracked()) else { return };
        if let Some(&(_, to)) = step.played.exits.get(exit).filter(|_| way == step.way) {
            self.go([way, vec![to]].concat());
        }
    }

    /// `nth` counts the choices that are open.
    fn choose(self, nth: usize) {
        let offers = self.step.get_untracked().map(|step| step.played.offers).unwrap_or_default();
        offers.iter().filter_map(|offer| offer.exit).nth(nth).into_iter().for_each(|exit| self.take(exit));
    }

    fn back(self) {
        let way = self.way.get_untracked();
        self.go(way[..way.len().saturating_sub(1).max(1)].to_vec());
    }

    fn skip(self) {
        if self.is_over.get_untracked() {
            return;
        }
        self.frame.set(untrack(|| self.last_frame()));
        put(self.speed, 0.0);
    }
}

#[component]
pub fn PlayerDialog(close: Callback<()>) -> impl IntoView {
    let (way, step, ahead, frame, speed, is_over, time_left, error) = Default::default();
    let player = Player { way, step, ahead, frame, speed, is_over, time_left, error };
    let keys = NodeRef::<html::Div>::new();
    player.go(vec![0]);
    give_way_while(move || speed.get() != 0.0);
    let played = Memo::new(move |_| step.get().map(|step| step.played));
    Effect::new(move || {
        if speed.get() == 0.0 && frame.get() == untrack(|| player.last_frame()) {
            player.reach_the_end();
        }
    });
    every(TICK, move || player.count_down());
    let on_key = move |event: web_sys::KeyboardEvent| {
        match event.key().as_str() {
            " " if !is_over.get_untracked() => speed.update(|speed| *speed = 1.0 - *speed),
            "ArrowRight" => player.skip(),
            "ArrowLeft" => player.back(),
            "r" | "R" => player.go(vec![0]),
            key => match key.parse::<usize>() {
                Ok(nth @ 1..) if is_over.get_untracked() => player.choose(nth - 1),
                _ => return,
            },
        }
        event.prevent_default();
        keys.get_untracked().map(|keys| keys.focus());
    };
    let asking = move || {
        let Step { played: Played { exits, offers, ending, timer, default, .. }, prompt, .. } =
            step.get().filter(|_| is_over.get())?;
        let mut digits = 1..;
        let choice = |Offer { words, exit }| {
            let choose = move |_| {
                keys.get_untracked().map(|keys| keys.focus());
                exit.into_iter().for_each(|exit| player.take(exit));
            };
            let digit = exit.and_then(|_| digits.next()).map(|digit: usize| view! { <kbd>{digit}</kbd> });
            let is_usual = timer.is_some() && exit == Some(default);
            view! { <button class="button" class:usual=is_usual type="button" disabled=exit.is_none() on:click=choose>{digit}<span>{words}</span></button> }
        };
        let prompt =
            prompt.filter(|_| !offers.is_empty()).map(|words| view! { <p><span dir="auto">{words}</span></p> });
        let timer = timer.filter(|_| !offers.is_empty()).map(|seconds| {
            view! { <p><progress aria-label="Time left" max=seconds prop:value=move || time_left.get().unwrap_or(0.0)></progress></p> }
        });
        let end = exits.is_empty().then(|| view! { <h3>{ending.unwrap_or("A dead end".into())}</h3> });
        let choices = offers.into_iter().map(choice).collect_view();
        Some(view! { <div class="story-choices" role="group" aria-label="Choices">{prompt}{timer}{end}{choices}</div> })
    };
    let has_begun = Memo::new(move |_| step.read().is_some());
    let stage = move || {
        let first = step.get_untracked()?.view;
        let view = Signal::derive(move || player.view().unwrap_or_else(|| first.clone()));
        let next = Signal::derive(move || {
            let views = ahead.get().into_iter().map(|(_, step)| step.view).chain(step.get().and_then(|step| step.idle));
            views.filter_map(|view| Some((Moving::Scene(*view.keys.first()?), 0))).collect()
        });
        Some(view! { <Stage view frame speed muted=false next>{asking}</Stage> })
    };
    let state = move || {
        let Played { states, .. } = played.get()?;
        Some(
            states[usize::from(is_over.get())]
                .iter()
                .map(|(name, value)| view! { <Chip label=format!("{name}: {value}") /> })
                .collect_view(),
        )
    };
    let place = move || {
        played.get().map(|Played { slot: (shot, variant), .. }| format!("Shot {}", slot_label(&shot, &variant)))
    };
    let lacks_a_take = move || {
        step.read()
            .as_ref()
            .is_some_and(|step| step.view.cut.items.iter().any(|it| it.shot.is_some() && it.source.is_none()))
    };
    view! {
        <Dialog title=app().project.read_untracked().title.clone() class="story-stage" on_close=close on:keydown=on_key>
            <div class="story-picture" node_ref=keys tabindex="-1" autofocus>
                {move || has_begun.get().then(|| untrack(stage))}
                <Show when=move || !has_begun.get() && error.read().is_none()><Spinner /></Show>
            </div>
            {move || error.get().map(|text| view! { <Banner tone=Tone::Bad text /> })}
            <footer>
                <strong class="story-place figures" role="status">{place}</strong>
                <Show when=lacks_a_take><span class="muted">"No take yet"</span></Show>
                <div class="story-state grow" aria-label="State">{state}</div>
                <Button label="Back" icon=icons::LuArrowLeft style=Style::Quiet attr:title="Back (←)" on:click=move |_| player.back() />
                <Button label="Skip" icon=icons::LuArrowRight style=Style::Quiet attr:title="Skip (→)" on:click=move |_| player.skip() />
                <Button label="Restart" icon=icons::LuRotateCcw style=Style::Quiet attr:title="Restart (R)" on:click=move |_| player.go(vec![0]) />
            </footer>
        </Dialog>
    }
}
