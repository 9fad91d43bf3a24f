//! What happens to keys and clicks before any room sees them.

pub mod focus;
mod replay;
pub mod typeahead;

use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast, prelude::Closure};
use web_sys::{Element, Event};

/// The controls that keep every key that types or edits.
pub const TEXT_FIELDS: &str =
    "textarea, select, [contenteditable], input:not([type=checkbox], [type=radio], [type=range])";

/// Hears every event of a kind before its target does, for as long as the page lives.
pub fn listen_first<E: JsCast>(name: &str, handler: impl Fn(E) + 'static) {
    let handler = Closure::<dyn Fn(Event)>::new(move |event: Event| handler(event.unchecked_into()));
    window().add_event_listener_with_callback_and_bool(name, handler.into_js_value().unchecked_ref(), true).ok();
}

pub fn dialog_is_open() -> bool {
    document().query_selector("dialog[open]").is_ok_and(|dialog| dialog.is_some())
}

/// The element around an event's target that matches `selector`.
pub fn around(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

/// Whether an event's own target matches `selector`.
///
/// Use this, and never `Element::class_name`. An icon's `className` is no string, and reading it as one throws through
/// the handler, which Leptos then takes to be running for ever.
pub fn is_on(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| target.matches(selector).unwrap_or(false))
}
