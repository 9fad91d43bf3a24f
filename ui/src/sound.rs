//! Sound that follows the pictures, and never holds them up.

use leptos::{html, prelude::*};
use wasm_bindgen_futures::JsFuture;

/// Lips look wrong from about here.
const MOST_DRIFT_S: f64 = 0.1;
/// Starting takes a moment, and correcting sooner than this would stutter.
const SETTLING_S: f64 = 1.0;
/// Faster than this it is only noise.
const FASTEST_HEARD: f64 = 2.0;

/// `playing` gives the second that the pictures have reached and their speed, or `None` for silence.
#[component]
pub fn Sound(src: Memo<Option<String>>, playing: impl Fn() -> Option<(f64, f64)> + 'static) -> impl IntoView {
    let audio = NodeRef::<html::Audio>::new();
    // It returns when, in the sound, it was last put right.
    Effect::new(move |corrected: Option<Option<f64>>| {
        let audio = audio.get()?;
        let heard = src.read().as_ref().and_then(|_| playing());
        let Some((seconds, speed)) = heard.filter(|(_, speed)| (0.0..=FASTEST_HEARD).contains(speed)) else {
            return audio.pause().ok().and(None);
        };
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
    move || src.get().map(|src| view! { <audio node_ref=audio src=src preload="auto" /> })
}
