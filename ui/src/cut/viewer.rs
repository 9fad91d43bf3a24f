//! Plays the cut, and answers the keys that move through it.

use leptos::prelude::*;
use shotlock_keys::Action;

use super::{editor::CutEditor, inspector::Inspector, item::Mark, screen::Screen, timeline::ZoomButtons};
use crate::{
    actions,
    format::timecode,
    kit::{IconButton, icons},
    names::part_name,
    state::{app, put, rate},
};

const FASTEST_SHUTTLE: f64 = 8.0;

#[component]
pub fn Viewer(editor: CutEditor) -> impl IntoView {
    answer_keys(editor);
    let item = Memo::new(move |_| editor.item());
    let playing = Memo::new(move |_| editor.speed.get() != 0.0);
    crate::state::give_way_while(move || playing.get());
    let play_icon = Signal::derive(move || if playing.get() { icons::LuPause } else { icons::LuPlay });
    let sentence = move || Some(app().shot_status(&item.get()?.shot?)?.shot.sentence);
    view! {
        <div class="cut-view"><Screen editor /><Inspector editor /></div>
        <div class="cut-transport">
            <div class="row">
                <strong class="figures">{move || item.get().map(|item| part_name(&item.id))}</strong>
                <span class="muted clip">{sentence}</span>
                {move || item.get().map(|item| Mark::of(&item).map(Mark::badge).collect_view())}
            </div>
            <div class="row">
                <IconButton icon=icons::LuSkipBack label="Previous shot" action=Action::Up />
                <IconButton icon=play_icon label=move || if playing.get() { "Pause" } else { "Play" } action=Action::Play />
                <IconButton icon=icons::LuSkipForward label="Next shot" action=Action::Down />
            </div>
            <div class="row">
                <span class="cut-timecode figures">{move || timecode(editor.frame.get())}</span>
                <span class="muted figures">{move || format!("/ {}", timecode(editor.frames()))}</span>
                <IconButton icon=icons::LuClapperboard label="Show this frame in Review" action=Action::Open />
                <IconButton icon=Signal::derive(move || if editor.muted.get() { icons::LuVolumeX } else { icons::LuVolume2 }) label="Mute" action=Action::Mute pressed=editor.muted />
                <IconButton icon=icons::LuScan label="Show the safe area" action=Action::SafeAreas pressed=editor.shows_safe_area />
                <IconButton icon=icons::LuMagnet label="Snap while dragging" action=Action::Snapping pressed=editor.snapping />
                <ZoomButtons />
            </div>
        </div>
    }
}

fn answer_keys(editor: CutEditor) {
    let CutEditor { view, frame, index, speed, .. } = editor;
    let shuttle = move |direction: f64| {
        if direction > 0.0 && frame.get() == editor.last() {
            editor.seek(0);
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
        actions::on(action, move || editor.seek(frame.get().saturating_add_signed(by)));
    }
    actions::on(Action::First, move || editor.seek(0));
    actions::on(Action::Last, move || editor.seek(u32::MAX));
    actions::on(Action::Up, move || {
        editor.go_to(editor.start_of(view.get().cut.index_at(frame.get().saturating_sub(1))))
    });
    actions::on(Action::Down, move || editor.go_to(editor.start_of(index.get() + 1)));
    actions::on(Action::Open, move || {
        if let Some((item, shot)) = editor.item().and_then(|item| Some((item.clone(), item.shot?))) {
            let shown = item.take_frame(frame.get() - item.start, rate());
            app().review(shot, item.source.map(|source| source.take).zip(shown));
        }
    });
}
