//! The Cut room.

use leptos::prelude::*;

use crate::kit::{EmptyState, icons};

#[component]
pub fn CutRoom() -> impl IntoView {
    view! { <div class="cut"><EmptyState icon=icons::LuScissors title="Cut" text="" /></div> }
}
