//! A picture from the media server.

use leptos::prelude::*;

use super::{Icon, icons};

/// Fills its parent. With no `src` it is a blank tile, and with one that fails, a marked tile.
#[component]
pub fn Picture(
    #[prop(into)] src: Signal<Option<String>>,
    #[prop(optional, into)] alt: String,
    /// Shows the whole picture, where by default it is cropped to fill.
    #[prop(optional)]
    whole: bool,
) -> impl IntoView {
    let failed_src = RwSignal::new(None);
    let failed = move || src.with(|src| src.is_some() && failed_src.with(|failed| failed == src));
    let on_error = move |_| {
        failed_src.try_set(src.try_get_untracked().flatten());
    };
    view! {
        <div class="picture" class:whole=whole>
            <img src=src alt=alt loading="lazy" draggable="false" crossorigin="anonymous" hidden=move || src.with(Option::is_none) || failed() on:error=on_error />
            {move || src.with(Option::is_none).then(|| view! { <Icon icon=icons::LuImage /> })}
            {move || failed().then(|| view! { <Icon icon=icons::LuImageOff /><span>"Cannot be shown"</span> })}
        </div>
    }
}
