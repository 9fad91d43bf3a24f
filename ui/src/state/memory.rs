//! Small choices that are kept from one sitting to the next.

use leptos::prelude::*;

fn storage() -> Option<web_sys::Storage> {
    window().local_storage().ok().flatten()
}

pub fn recall(name: &str) -> Option<String> {
    storage()?.get_item(name).ok()?
}

pub fn remember(name: &str, value: &str) {
    storage().map(|storage| storage.set_item(name, value));
}

pub fn remembered<T>(name: &'static str, default: T) -> RwSignal<T>
where
    T: std::str::FromStr + ToString + Send + Sync + 'static,
{
    let signal = RwSignal::new(recall(name).and_then(|kept| kept.parse().ok()).unwrap_or(default));
    Effect::new(move || signal.with(|value| remember(name, &value.to_string())));
    signal
}
