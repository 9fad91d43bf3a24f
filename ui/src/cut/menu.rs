//! The menu that a right click on the timeline opens.

use leptos::{ev, html, prelude::*};
use shotlock_api::*;
use shotlock_keys::Action;
use wasm_bindgen::JsCast;

use super::editor::CutEditor;
use crate::actions;

/// The actions that suit what is selected, in groups.
fn groups(editor: CutEditor) -> Vec<Vec<Action>> {
    use Action::*;
    let (view, ids) = (editor.view.get(), editor.selection());
    let are_takes = ids.iter().all(|id| view.cut.clip(id).is_some_and(|clip| clip.source.is_some()));
    let are_items = ids.iter().all(|id| view.cut.items.iter().any(|item| item.id == *id));
    let is_a_sound =
        view.edit.pinned.iter().any(|it| ids == [it.id.clone()] && matches!(it.what, Attachment::Sound(_)));
    let is_one = ids.len() == 1;
    let item = editor.item().filter(|item| ids == [item.id.clone()]);
    let is_own = item.as_ref().and_then(|item| item.shot.as_ref()).is_some_and(|shot| view.own_slides.contains(shot));
    let groups = [
        vec![
            (EditSlide, is_own),
            (SaveSvg, item.as_ref().is_some_and(Item::is_drawn)),
            (Record, item.is_some_and(|item| view.lines.iter().any(|(id, _)| *id == item.id))),
        ],
        vec![
            (Split, is_one && are_takes && are_items || is_a_sound),
            (CutIn, is_one),
            (CutOut, is_one),
            (NextTransition, are_items),
        ],
        vec![
            (Slower, is_one && are_takes),
            (Faster, is_one && are_takes),
            (Reverse, are_takes),
            (Freeze, is_one && are_takes && are_items),
        ],
        vec![(MatchClips, are_takes), (ResetGrade, are_takes)],
        vec![(AddCover, true), (AddTitle, true), (AddMarker, true)],
        vec![(RemovePart, true)],
    ];
    let offered =
        groups.map(|group| Vec::from_iter(group.into_iter().filter(|(_, suits)| *suits).map(|(action, _)| action)));
    offered.into_iter().filter(|group| !group.is_empty()).collect()
}

/// `at` is the place in the window that was clicked.
#[component]
pub fn Menu(editor: CutEditor, at: [i32; 2], close: Callback<()>) -> impl IntoView {
    let menu = NodeRef::<html::Div>::new();
    let entries = move || {
        let found = menu.get_untracked().and_then(|menu| menu.query_selector_all("button").ok());
        found
            .iter()
            .flat_map(|list| (0..list.length()).filter_map(|nth| list.item(nth)))
            .map(JsCast::unchecked_into::<web_sys::HtmlElement>)
            .collect::<Vec<_>>()
    };
    menu.on_load(move |menu| {
        // The timeline is at the foot of the window, so the menu opens upward where it has the room.
        let width = window().inner_width().ok().and_then(|width| width.as_f64()).unwrap_or_default() as i32;
        let [left, top] = [at[0].min(width - menu.offset_width() - 8), (at[1] - menu.offset_height()).max(8)];
        for (side, pixels) in [("left", left), ("top", top)] {
            web_sys::HtmlElement::style(&menu).set_property(side, &format!("{pixels}px")).ok();
        }
        menu.focus().ok();
    });
    let outside = window_event_listener(ev::pointerdown, move |event| {
        if event_target::<web_sys::Element>(&event).closest(".cut-menu").ok().flatten().is_none() {
            close.run(());
        }
    });
    on_cleanup(move || outside.remove());
    let step = move |event: web_sys::KeyboardEvent| {
        let entries = entries();
        let now = entries.iter().position(|entry| Some(entry.unchecked_ref()) == document().active_element().as_ref());
        let next = match &*event.key() {
            "ArrowDown" => now.map_or(0, |now| now + 1),
            "ArrowUp" => now.unwrap_or(0) + entries.len() - 1,
            "Enter" | " " => return event.stop_propagation(),
            "Escape" => {
                event.stop_propagation();
                return close.run(());
            }
            // Any other key does what it always does.
            _ => return close.run(()),
        };
        event.stop_propagation();
        event.prevent_default();
        entries[next % entries.len()].focus().ok();
    };
    let entry = move |action: Action| {
        let choose = move |_| {
            close.run(());
            actions::run(action);
        };
        view! { <button type="button" role="menuitem" data-action=action.name() on:click=choose><span>{action.title()}</span><crate::kit::ActionKeys action /></button> }
    };
    let group =
        move |actions: Vec<Action>| view! { <div role="group">{actions.into_iter().map(entry).collect_view()}</div> };
    view! {
        <div class="cut-menu" role="menu" aria-label="Edit the selection" tabindex="-1" node_ref=menu on:keydown=step>
            {untrack(|| groups(editor)).into_iter().map(group).collect_view()}
        </div>
    }
}
