//! A shot's plate, its depth map and its end frame, in the details.

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::media::{Near, Still};

use super::{files, live_shot::LiveShot};
use crate::{
    engine::labels,
    kit::{Button, DropZone, Icon, IconButton, Picture, Select, icons},
    media,
    tasks::start_task,
};

const PICTURE_PX: u32 = 320;

pub fn plate(shot: LiveShot) -> impl IntoView {
    let still = Memo::new(move |_| shot.read(|status| status.shot.plate.clone()));
    let part = move |of: fn(Still) -> Option<MediaId>| Memo::new(move |_| still.get().and_then(of));
    let (image, depth) = (part(|still| Some(still.image)), part(|still| still.depth));
    let end = Memo::new(move |_| shot.read(|status| status.shot.end.clone()).map(|still| still.image));
    let is_driven = move || shot.read(|status| status.shot.drive.is_some());
    let continues = move || shot.read(|status| status.shot.continues);
    let near = Signal::derive(move || still.get().and_then(|still| still.near).map_or("", Near::name).to_owned());
    let ends = [("", "worked out"), (Near::White.name(), "white"), (Near::Black.name(), "black")];
    let options = ends.map(|(name, words)| (name.to_owned(), words.to_owned())).to_vec();
    view! {
        <section>
            <div class="board-stills">
                {slot(shot, "plate", "Plate", image)}
                <Show when=move || image.read().is_some()>{slot(shot, "depth", "Depth map", depth)}</Show>
                {slot(shot, "end", "End frame", end)}
            </div>
            <Show when=move || image.read().is_some() && depth.read().is_none()>
                <Button label="Estimate the plate's depth" icon=icons::LuLayers on:click=move |_| start_task(EstimateDepth { shots: labels(&[shot.id()]) }) />
            </Show>
            <div class="row" hidden=move || shot.read(|status| status.shot.plates().next().is_none())>
                <Button label=move || if is_driven() { "Drive it again…" } else { "Drive the camera…" } icon=icons::LuGamepad2 action=Action::Drive attr:class="button grow" />
                <IconButton icon=icons::LuX label="Remove the drive" attr:hidden=move || !is_driven() on:click=move |_| shot.set("drive", String::new()) />
            </div>
            <label class="board-property">
                <span>"Continues"</span>
                <span class="checkbox" title="It starts on the last frame of the pick before it">
                    <input type="checkbox" aria-label="Continues" prop:checked=continues on:change=move |event| shot.set("continues", event_target_checked(&event).to_string()) />
                    <Icon icon=icons::LuCheck />
                    <span class="muted">"From the pick before"</span>
                </span>
            </label>
            <div class="board-property" hidden=move || depth.read().is_none()>
                <span>"Near is"</span>
                <Select label="The near end of the depth map" options value=near on_change=move |end| shot.set("near", end) />
            </div>
        </section>
    }
}

fn slot(shot: LiveShot, field: &'static str, title: &'static str, picture: Memo<Option<MediaId>>) -> impl IntoView {
    let noun = title.to_lowercase();
    let (choose_label, remove_label) = (format!("Choose {}", files::with_article(&noun)), format!("Remove the {noun}"));
    let choose = move |_| files::choose_still(vec![shot.id()], field, &noun);
    let on_drop =
        move |dropped: Vec<PathBuf>| dropped.iter().take(1).for_each(|file| shot.set(field, files::text_of(file)));
    let inside = move || match picture.get() {
        Some(id) => view! { <Picture src=Some(media::picture(&id, 0, PICTURE_PX)) /> }.into_any(),
        None => view! { <Icon icon=icons::LuImagePlus />"Choose or drop" }.into_any(),
    };
    let is_empty = move || picture.read().is_none();
    view! {
        <DropZone class="board-still" hint=title on_drop>
            <h3 class="heading">{title}</h3>
            <button class="board-still-picture" class:empty=is_empty aria-label=choose_label on:click=choose>{inside}</button>
            <IconButton icon=icons::LuX label=remove_label attr:hidden=is_empty on:click=move |_| shot.set(field, String::new()) />
        </DropZone>
    }
}
