//! Files dragged in from outside. The window reports where they are, and the zone under that point gets them.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    path::PathBuf,
};

use leptos::prelude::*;

use super::toast;

thread_local! {
    static ZONES: RefCell<HashMap<u32, Callback<Vec<PathBuf>>>> = RefCell::default();
    static NEXT_ID: Cell<u32> = const { Cell::new(0) };
    static HOVERED: ArcRwSignal<Option<u32>> = ArcRwSignal::new(None);
}

/// A `<div>` that takes files. Where zones nest, the innermost gets them.
#[component]
pub fn DropZone(
    /// What dropping will do, such as "Add as references". It shows while files are over the zone.
    #[prop(into)]
    hint: String,
    #[prop(into)] on_drop: Callback<Vec<PathBuf>>,
    #[prop(optional)] class: &'static str,
    children: Children,
) -> impl IntoView {
    let id = NEXT_ID.replace(NEXT_ID.get() + 1);
    ZONES.with_borrow_mut(|zones| zones.insert(id, on_drop));
    on_cleanup(move || ZONES.with_borrow_mut(|zones| zones.retain(|&zone, _| zone != id)));
    let hovered = HOVERED.with(Clone::clone);
    view! {
        <div class=class data-drop-zone=id data-drop-hint=move || (hovered.get() == Some(id)).then(|| hint.clone())>
            {children()}
        </div>
    }
}

fn zone_at([x, y]: [f64; 2]) -> Option<u32> {
    let zone = document().element_from_point(x as f32, y as f32)?.closest("[data-drop-zone]").ok()??;
    zone.get_attribute("data-drop-zone")?.parse().ok()
}

pub fn hover(point: Option<[f64; 2]>) {
    let zone = point.and_then(zone_at);
    HOVERED.with(|hovered| hovered.maybe_update(|now| std::mem::replace(now, zone) != zone));
}

pub fn deliver(point: [f64; 2], files: Vec<PathBuf>) {
    hover(None);
    match zone_at(point).and_then(|zone| ZONES.with_borrow(|zones| zones.get(&zone).copied())) {
        Some(on_drop) => on_drop.run(files),
        None => toast::say("Nothing here takes files. Drop shot lists on Board, stills on Look and footage on Review."),
    }
}
