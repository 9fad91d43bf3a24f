//! Long lists, of which only the rows in view are on the page.

use leptos::{html, prelude::*};
use wasm_bindgen::prelude::*;
use web_sys::ResizeObserver;

/// Rows kept ready above and below those in view.
const SPARE_ROWS: usize = 3;

/// An element's inner width and height in CSS pixels, kept up to date.
pub fn watch_size(element: NodeRef<html::Div>) -> ReadSignal<(f64, f64)> {
    let size = RwSignal::new((0.0, 0.0));
    let watcher = StoredValue::new_local(None::<(ResizeObserver, Closure<dyn Fn()>)>);
    Effect::new(move || {
        let Some(div) = element.get() else { return };
        let measured = div.clone();
        let measure =
            move || crate::state::put(size, (measured.client_width().into(), measured.client_height().into()));
        measure();
        let on_resize = Closure::<dyn Fn()>::new(measure);
        if let Ok(observer) = ResizeObserver::new(on_resize.as_ref().unchecked_ref()) {
            observer.observe(&div);
            if let Some((earlier, _)) = watcher.write_value().replace((observer, on_resize)) {
                earlier.disconnect();
            }
        }
    });
    on_cleanup(move || {
        watcher.try_with_value(|watcher| watcher.as_ref().map(|(observer, _)| observer.disconnect()));
    });
    size.read_only()
}

/// Scrolls just far enough to show the first element that matches.
pub fn reveal(selector: &str) {
    let options = web_sys::ScrollIntoViewOptions::new();
    options.set_block(web_sys::ScrollLogicalPosition::Nearest);
    document()
        .query_selector(selector)
        .ok()
        .flatten()
        .inspect(|it| it.scroll_into_view_with_scroll_into_view_options(&options));
}

/// A scrolling list of `count` rows of one height. `row` makes the row at an index, and reads its data reactively.
#[component]
pub fn Rows<V: IntoView + 'static>(
    #[prop(into)] count: Signal<usize>,
    #[prop(into)] height_px: Signal<f64>,
    row: impl Fn(usize) -> V + Clone + Send + 'static,
    /// The row to keep in view.
    #[prop(optional, into)]
    current: Signal<Option<usize>>,
) -> impl IntoView {
    let scroller = NodeRef::<html::Div>::new();
    let size = watch_size(scroller);
    let scrolled_px = RwSignal::new(0.0);
    let in_view = Memo::new(move |_| {
        let index_at = |px: f64| (px / height_px.get().max(1.0)) as usize;
        let end = (index_at(scrolled_px.get() + size.get().1) + 1 + SPARE_ROWS).min(count.get());
        index_at(scrolled_px.get()).saturating_sub(SPARE_ROWS).min(end)..end
    });
    let current = Memo::new(move |_| current.get());
    Effect::new(move || {
        let (Some(index), Some(scroller)) = (current.get(), scroller.get()) else { return };
        let top = index as f64 * height_px.get_untracked();
        let least = top + height_px.get_untracked() - f64::from(scroller.client_height());
        scroller.set_scroll_top(f64::from(scroller.scroll_top()).max(least).min(top) as i32);
    });
    let rows_px = move |rows: usize| format!("{}px", rows as f64 * height_px.get());
    let placed =
        move |index| view! { <div style:top=move || rows_px(index) style:height=move || rows_px(1)>{row(index)}</div> };
    let on_scroll = move |event: web_sys::Event| {
        scrolled_px.try_set(event_target::<web_sys::Element>(&event).scroll_top().into());
    };
    view! {
        <div class="rows" node_ref=scroller on:scroll=on_scroll>
            <div style:height=move || rows_px(count.get())>
                <For each=move || in_view.get() key=|&index| index children=placed />
            </div>
        </div>
    }
}
