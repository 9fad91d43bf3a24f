//! The Check room.

use leptos::prelude::*;

use crate::kit::{EmptyState, icons};

#[component]
pub fn CheckRoom() -> impl IntoView {
    view! { <div class="check"><EmptyState icon=icons::LuShieldCheck title="Check" text="" /></div> }
}
