//! The Look room.

use leptos::prelude::*;

use crate::kit::{EmptyState, icons};

#[component]
pub fn LookRoom() -> impl IntoView {
    view! { <div class="look"><EmptyState icon=icons::LuPalette title="Look" text="" /></div> }
}
