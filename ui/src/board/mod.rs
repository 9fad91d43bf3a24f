//! The Board room.

use leptos::prelude::*;

use crate::kit::{EmptyState, icons};

#[component]
pub fn BoardRoom() -> impl IntoView {
    view! { <div class="board"><EmptyState icon=icons::LuLayoutGrid title="Board" text="" /></div> }
}
