//! The cut's picture, and the clock that moves its playhead.

use leptos::prelude::*;
use shotlock_model::id::TakeId;

use super::reel::{Playhead, rate};
use crate::{
    frames::{Monitor, before_next_paint},
    kit::Picture,
    media,
    review::clock::{Clock, Motion},
    state::put,
};

const WIDTH_PX: u32 = 1280;

#[component]
pub fn Screen(playhead: Playhead) -> impl IntoView {
    run_clock(playhead);
    let Playhead { reel, frame, index, speed } = playhead;
    let shown = Signal::derive(move || reel.read().take_frame(frame.get()));
    let upcoming = Signal::derive(move || -> Vec<(TakeId, u32)> {
        let (reel, stride) = (reel.read(), speed.get() as i32);
        let ahead = [1, 2].map(|steps| frame.get().saturating_add_signed(steps * stride));
        ahead.into_iter().chain([reel.start_of(index.get() + 1)]).filter_map(|frame| reel.take_frame(frame)).collect()
    });
    // It shows until the canvas has a picture, and says so where the take cannot be read.
    let poster = Memo::new(move |_| {
        playhead.item()?.source.map(|source| media::picture(&source.media, source.first_frame, WIDTH_PX))
    });
    view! {
        <div class="cut-stage" role="img" aria-label="The cut">
            <Picture src=poster whole=true />
            <Monitor frame=shown width=WIDTH_PX upcoming />
        </div>
    }
}

fn run_clock(playhead: Playhead) {
    let now_ms = || window().performance().map_or(0.0, |performance| performance.now());
    let (clock, ticks) = (StoredValue::new(None::<Clock>), Trigger::new());
    let tick_again = before_next_paint(move || ticks.notify());
    Effect::new(move || {
        let (speed, whole) = (playhead.speed.get(), 0..playhead.reel.read().frames as i32);
        if speed == 0.0 {
            return clock.set_value(None);
        }
        ticks.track();
        let motion = Motion { speed, fps: rate().fps(), looping: false, trimmed: whole.clone(), whole };
        let running = clock.write_value().take().filter(|clock| clock.motion == motion);
        let running = running.unwrap_or_else(|| Clock::start(motion, playhead.frame.get_untracked() as i32, now_ms()));
        let (frame, has_ended) = running.position_at(running.step_due(now_ms()));
        put(playhead.frame, frame as u32);
        clock.set_value(Some(running));
        if has_ended { playhead.speed.set(0.0) } else { tick_again() }
    });
}
