//! Presses a key again. A browser does nothing of its own for such a key, so its typing is done here.

use wasm_bindgen::prelude::*;
use web_sys::{Event, HtmlElement, HtmlFormElement, KeyboardEvent};

use super::{TEXT_FIELDS, focus::focused};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = Event, js_name = KeyboardEvent)]
    type KeyCopy;
    #[wasm_bindgen(constructor, js_class = KeyboardEvent)]
    fn new(kind: &str, original: &KeyboardEvent) -> KeyCopy;

    /// Unlike setting a field's value, this fires its `input` event and can be undone.
    #[wasm_bindgen(js_namespace = document, js_name = execCommand)]
    fn edit_text(command: &str, shows_interface: bool, text: &str);
}

pub fn types_a_character(key: &KeyboardEvent) -> bool {
    key.key().chars().count() == 1 && !key.ctrl_key() && !key.meta_key()
}

/// Sends a key to whatever has the focus now. Returns false for one that only the browser can answer, such as Tab.
pub fn press(key: &KeyboardEvent) -> bool {
    let Some(target) = focused("*") else { return false };
    let is_answered = target.dispatch_event(&KeyCopy::new("keydown", key)) == Ok(false);
    let is_done = is_answered || do_as_the_browser(&target, key);
    target.dispatch_event(&KeyCopy::new("keyup", key)).ok();
    is_done
}

fn do_as_the_browser(target: &HtmlElement, key: &KeyboardEvent) -> bool {
    let is = |selector| target.matches(selector).unwrap_or(false);
    match key.key().as_str() {
        "Tab" => return false,
        "Enter" | " " if is("button") => target.click(),
        " " if is("[type=checkbox]") => target.click(),
        _ if !is(TEXT_FIELDS) => {}
        text if types_a_character(key) => edit_text("insertText", false, text),
        "Backspace" => edit_text("delete", false, ""),
        "Enter" if is("textarea") => edit_text("insertLineBreak", false, ""),
        "Enter" => submit(target),
        _ => return false,
    }
    true
}

fn submit(field: &HtmlElement) {
    let Some(form) = field.closest("form").ok().flatten() else { return };
    if let Ok(None) = form.query_selector("[type=submit]:disabled") {
        form.unchecked_into::<HtmlFormElement>().request_submit().ok();
    }
}
