//! Who answers each action, and the keys that ask for it.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use leptos::{ev, prelude::*};
use shotlock_keys::{Action, Room};
use web_sys::KeyboardEvent;

use crate::{
    input::{TEXT_FIELDS, around, dialog_is_open, is_on, typeahead},
    kit::toast,
    state::app,
};

struct Handler {
    id: u64,
    action: Action,
    run: Rc<dyn Fn()>,
}

thread_local! {
    static HANDLERS: RefCell<Vec<Handler>> = const { RefCell::new(Vec::new()) };
    static HANDLER_ADDED: ArcTrigger = ArcTrigger::new();
    static NEXT_ID: Cell<u64> = const { Cell::new(0) };
    /// An action whose room is still opening. The room may have no use for it, so the next action or click drops it.
    static WAITING: Cell<Option<Action>> = const { Cell::new(None) };
}

/// Answers `action` while the calling component is mounted. Of several handlers, the latest wins.
pub fn on(action: Action, handler: impl Fn() + 'static) {
    let id = NEXT_ID.replace(NEXT_ID.get() + 1);
    HANDLERS.with_borrow_mut(|handlers| handlers.push(Handler { id, action, run: Rc::new(handler) }));
    HANDLER_ADDED.with(Notify::notify);
    on_cleanup(move || HANDLERS.with_borrow_mut(|handlers| handlers.retain(|handler| handler.id != id)));
    if WAITING.get() == Some(action) {
        WAITING.set(None);
        request_animation_frame(move || run(action));
    }
}

/// Takes back the action that `room` was opened for, if nothing has answered it. It would otherwise run much later.
pub fn take_unanswered(room: Room) -> Option<Action> {
    WAITING.get().filter(|action| action.room() == Some(room)).and_then(|_| WAITING.take())
}

fn handler(action: Action) -> Option<Rc<dyn Fn()>> {
    HANDLERS.with_borrow(|handlers| handlers.iter().rfind(|each| each.action == action).map(|each| each.run.clone()))
}

pub fn is_available(action: Action) -> bool {
    let room_can_open = |room| app().status.read_untracked().is_some() && app().room.get_untracked() != room;
    handler(action).is_some() || action.room().is_some_and(room_can_open)
}

/// Every action that is available. The caller is woken as a project or a room finishes opening.
pub fn available() -> impl Iterator<Item = Action> {
    HANDLER_ADDED.with(Track::track);
    Action::ALL.iter().copied().filter(|&action| is_available(action))
}

/// Does the action now or, where the room is not ready for it, as soon as it is.
pub fn run(action: Action) {
    if typeahead::defer(action) {
        return;
    }
    WAITING.set(None);
    if let Some(handler) = handler(action) {
        untrack(|| handler());
    } else if let Some(room) = action.room().filter(|_| is_available(action)) {
        WAITING.set(Some(action));
        app().room.set(room);
    }
}

pub fn run_from_menu(action: Action) {
    if action == Action::Quit { run(action) } else { typeahead::run_in_order(action) }
}

pub fn is_mac() -> bool {
    window().navigator().platform().is_ok_and(|platform| platform.starts_with("Mac"))
}

/// Turns key presses into actions for as long as the page lives.
pub fn listen() {
    window_event_listener(ev::keydown, |event| {
        if let Some(action) = action_for(&event) {
            event.prevent_default();
            if action == Action::Back {
                toast::close_all();
            }
            if !event.repeat() || action.repeats() {
                run(action);
            }
        }
    });
    window_event_listener(ev::pointerdown, |_| WAITING.set(None));
    // The browser's own menu is of use on text alone.
    window_event_listener(ev::contextmenu, |event| {
        if around(&event, "input, textarea, .selectable, .toast p, .banner p").is_none() {
            event.prevent_default();
        }
    });
}

fn action_for(event: &KeyboardEvent) -> Option<Action> {
    if event.default_prevented() || event.is_composing() || dialog_is_open() {
        return None;
    }
    let typing = is_on(event, TEXT_FIELDS);
    let control_takes = |chord: &str| match chord {
        "Space" | "Enter" => is_on(event, "button, summary, a, [type=checkbox], [type=radio]"),
        "Left" | "Right" | "Up" | "Down" | "Home" | "End" => is_on(event, "[type=radio], [type=range]"),
        _ => false,
    };
    let chord = bound_chord(event)?;
    let allowed = |action: &Action| is_available(*action) && (!typing || action.works_in_text(&chord));
    app().keymap.read_untracked().actions(&chord).into_iter().find(allowed).filter(|_| !control_takes(&chord))
}

/// The action that a key stands for, also in a room that is still opening and does not answer it yet.
pub fn meant_by(event: &KeyboardEvent) -> Option<Action> {
    let actions = app().keymap.read_untracked().actions(&bound_chord(event)?);
    actions.iter().find(|&&action| is_available(action)).or(actions.first()).copied()
}

/// The key's chord, where some action has it.
fn bound_chord(event: &KeyboardEvent) -> Option<String> {
    let keymap = app().keymap.read_untracked();
    [chord(event), chord_by_place(event)].into_iter().flatten().find(|chord| !keymap.actions(chord).is_empty())
}

/// The undo or redo that a key asks for in an empty field, which leaves undoing to the project.
pub fn undo_or_redo(event: &KeyboardEvent) -> Option<Action> {
    let asked = app().keymap.read_untracked().actions(&chord(event)?);
    asked.into_iter().find(|action| matches!(action, Action::Undo | Action::Redo))
}

/// The chord as the table writes it. `None` for a modifier by itself.
pub fn chord(event: &KeyboardEvent) -> Option<String> {
    let key = event.key();
    let is_character = key.chars().count() == 1;
    match key.as_str() {
        "Control" | "Shift" | "Alt" | "AltGraph" | "Meta" | "Super" | "CapsLock" | "Dead" | "Unidentified" => None,
        " " => with_modifiers(event, "Space", true),
        _ if !is_character => with_modifiers(event, key.trim_start_matches("Arrow"), true),
        // Shift is part of how `?` is typed, so it counts only with letters.
        _ => with_modifiers(event, &key.to_uppercase(), key.chars().all(char::is_alphabetic)),
    }
}

/// The chord by where the key lies, for layouts that have no Latin letters or that shift their digits.
fn chord_by_place(event: &KeyboardEvent) -> Option<String> {
    let code = event.code();
    let letter = code.strip_prefix("Key").filter(|_| !event.key().is_ascii());
    with_modifiers(event, letter.or(code.strip_prefix("Digit"))?, true)
}

fn with_modifiers(event: &KeyboardEvent, key: &str, shift_counts: bool) -> Option<String> {
    let (command, foreign) =
        if is_mac() { (event.meta_key(), event.ctrl_key()) } else { (event.ctrl_key(), event.meta_key()) };
    let held = [(command, "Ctrl+"), (event.alt_key(), "Alt+"), (event.shift_key() && shift_counts, "Shift+")];
    let modifiers: String = held.into_iter().filter_map(|(is_held, name)| is_held.then_some(name)).collect();
    (!foreign).then(|| modifiers + key)
}
