//! The focused take's sound. It follows the pictures, and never holds them up.

use leptos::{html, prelude::*};
use wasm_bindgen_futures::JsFuture;

use super::{state::Review, transport::rate};
use crate::media;

/// Lips look wrong from about here.
const MOST_DRIFT_S: f64 = 0.1;
/// Starting takes a moment, and correcting sooner than this would stutter.
const SETTLING_S: f64 = 1.0;
/// Faster than this it is only noise.
const FASTEST_HEARD: f64 = 2.0;

#[component]
pub fn Sound(review: Review) -> impl IntoView {
    let (transport, audio) = (review.transport, NodeRef::<html::Audio>::new());
    let source =
        Memo::new(move |_| review.take.read().as_ref().filter(|take| take.info.sound.is_some()).map(|take| take.id));
    let speed = Memo::new(move |_| {
        let speed = transport.motion().map(|motion| motion.speed);
        speed.filter(|speed| (0.0..=FASTEST_HEARD).contains(speed) && !transport.muted.get() && transport.rolling.get())
    });
    // It returns when, in the take, the sound was last put right.
    Effect::new(move |corrected: Option<Option<f64>>| {
        let audio = audio.get()?;
        let heard = source.get().and(speed.get()).zip(review.reel.get());
        let Some((speed, reel)) = heard.filter(|(_, reel)| !reel.is_held_at(transport.position.get())) else {
            return audio.pause().ok().and(None);
        };
        let seconds = rate().seconds(reel.frame_at(transport.position.get()));
        let settling = corrected.flatten().filter(|&at| (at..at + SETTLING_S).contains(&seconds));
        let has_looped = audio.current_time() > seconds + MOST_DRIFT_S * 2.0;
        if audio.playback_rate() != speed {
            audio.set_playback_rate(speed);
        }
        if !has_looped && settling.is_some() || !audio.paused() && (audio.current_time() - seconds).abs() < MOST_DRIFT_S
        {
            return settling;
        }
        audio.set_current_time(seconds);
        // With no sound device this is refused, and the pictures go on.
        let started = audio.play().map(JsFuture::from);
        leptos::task::spawn_local(async { drop(async { started?.await }.await) });
        Some(seconds)
    });
    move || source.get().map(|take| view! { <audio node_ref=audio src=media::sound(take) preload="auto" /> })
}
