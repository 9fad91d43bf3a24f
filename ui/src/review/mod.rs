//! The Review room.

use leptos::prelude::*;

use crate::kit::{EmptyState, icons};

#[component]
pub fn ReviewRoom() -> impl IntoView {
    view! { <div class="review"><EmptyState icon=icons::LuClapperboard title="Review" text="" /></div> }
}
