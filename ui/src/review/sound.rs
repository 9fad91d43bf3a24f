//! The focused take's sound.

use leptos::prelude::*;

use super::state::Review;
use crate::media;
use crate::state::rate;

#[component]
pub fn Sound(review: Review) -> impl IntoView {
    let transport = review.transport;
    let src = Memo::new(move |_| {
        review.take.read().as_ref().filter(|take| take.info.sound.is_some()).map(|take| media::sound(take.id))
    });
    let speed = Memo::new(move |_| {
        transport.motion().map(|motion| motion.speed).filter(|_| !transport.muted.get() && transport.rolling.get())
    });
    let playing = move || {
        let (speed, reel, position) = (speed.get()?, review.reel.get()?, transport.position.get());
        (!reel.is_held_at(position)).then(|| (rate().seconds(reel.frame_at(position)), speed))
    };
    view! { <crate::sound::Sound src playing /> }
}
