//! Plays the cut, and answers the keys that move through it.

use leptos::prelude::*;
use shotlock_model::keys::Action;

use super::{
    reel::{Playhead, rate, timecode},
    screen::Screen,
    timeline::{Mark, ZoomButtons},
};
use crate::{
    actions,
    kit::{IconButton, icons},
    state::{app, put},
};

const FASTEST_SHUTTLE: f64 = 8.0;

#[component]
pub fn Viewer(playhead: Playhead) -> impl IntoView {
    answer_keys(playhead);
    let item = Memo::new(move |_| playhead.item());
    let playing = Memo::new(move |_| playhead.speed.get() != 0.0);
    crate::state::give_way_while(move || playing.get());
    let play_icon = Signal::derive(move || if playing.get() { icons::LuPause } else { icons::LuPlay });
    let sentence = move || Some(app().shot_status(&item.get()?.shot)?.shot.sentence);
    view! {
        <Screen playhead />
        <div class="cut-transport">
            <div class="row">
                <strong class="figures">{move || item.get().map(|item| item.shot.to_string())}</strong>
                <span class="muted clip">{sentence}</span>
                {move || item.get().map(|item| Mark::of(&item).map(Mark::badge).collect_view())}
            </div>
            <div class="row">
                <IconButton icon=icons::LuSkipBack label="Previous shot" action=Action::Up />
                <IconButton icon=play_icon label=move || if playing.get() { "Pause" } else { "Play" } action=Action::Play />
                <IconButton icon=icons::LuSkipForward label="Next shot" action=Action::Down />
            </div>
            <div class="row">
                <span class="cut-timecode figures">{move || timecode(playhead.frame.get())}</span>
                <span class="muted figures">{move || format!("/ {}", timecode(playhead.reel.read().frames))}</span>
                <IconButton icon=icons::LuClapperboard label="Show this frame in Review" action=Action::Open />
                <ZoomButtons />
            </div>
        </div>
    }
}

fn answer_keys(playhead: Playhead) {
    let Playhead { reel, frame, index, speed } = playhead;
    let shuttle = move |direction: f64| {
        if direction > 0.0 && frame.get() == playhead.last() {
            playhead.seek(0);
        }
        speed.update(|speed| *speed = (*speed * direction * 2.0).clamp(1.0, FASTEST_SHUTTLE) * direction);
    };
    actions::on(Action::Play, move || if speed.get() == 0.0 { shuttle(1.0) } else { speed.set(0.0) });
    actions::on(Action::ShuttleBack, move || shuttle(-1.0));
    actions::on(Action::ShuttleForward, move || shuttle(1.0));
    actions::on(Action::Stop, move || put(speed, 0.0));
    let second = rate().frames(1.0) as i32;
    for (action, by) in
        [(Action::Left, -1), (Action::Right, 1), (Action::JumpBack, -second), (Action::JumpForward, second)]
    {
        actions::on(action, move || playhead.seek(frame.get().saturating_add_signed(by)));
    }
    actions::on(Action::First, move || playhead.seek(0));
    actions::on(Action::Last, move || playhead.seek(u32::MAX));
    actions::on(Action::Up, move || {
        let start = reel.with(|reel| reel.start_of(reel.index_at(frame.get().saturating_sub(1))));
        playhead.seek(start);
    });
    actions::on(Action::Down, move || {
        let start = reel.read().start_of(index.get() + 1);
        playhead.seek(start);
    });
    actions::on(Action::Open, move || {
        if let Some(item) = playhead.item() {
            let shown = reel.read().take_frame(frame.get());
            app().review(item.shot, shown);
        }
    });
}
