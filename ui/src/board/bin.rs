//! The bin, under the shots: footage that has no shot yet, to be matched or dragged to one.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::{
    AddToBin, BinId, BinItem, Choice, FileKind, ListBin, MatchBin, PlaceBinItems, RemoveFromBin, Topic,
};
use shotlock_keys::Action;
use shotlock_model::words::count;
use web_sys::{Element, PointerEvent};

use crate::{
    actions, engine, format,
    kit::{Button, DropZone, IconButton, Picture, Select, Style, icons, toast},
    media,
    state::{app, choose, edit, query_of, spawn_undoable},
    tasks::start_task,
};

const PICTURE_PX: u32 = 320;
/// A press that moves less than this is no drag.
const SLACK_PX: i32 = 6;

fn place(places: Vec<(BinId, String)>) {
    spawn_local(async move {
        let to = if let [(_, shot)] = &places[..] { format!(" to shot {shot}") } else { String::new() };
        if let Some(takes) = edit(engine::run(PlaceBinItems { places })).await {
            toast::say(format!("Added {}{to}.", count(takes.len(), "take")));
        }
    });
}

fn proposal(item: BinId) -> Option<(String, String)> {
    let found = app().bin_matches.read().iter().find(|it| it.item == item).cloned()?;
    let shot = found.shot.filter(|shot| app().order.read().contains(shot))?;
    Some((shot.to_string(), found.reasons.join(". ")))
}

pub fn bin() -> impl IntoView {
    let listed = query_of(&[Topic::Bin], || engine::run(ListBin));
    let items = Memo::new(move |_| listed.get().unwrap_or_default());
    actions::on(Action::AddToBin, || {
        spawn_local(async {
            let files = choose(Choice::Files { title: "Add footage to the bin".into(), kind: FileKind::Any }).await;
            if !files.is_empty() {
                start_task(AddToBin { files });
            }
        });
    });
    actions::on(Action::MatchBin, move || match items.read().len() {
        0 => toast::say("The bin is empty. Drop a folder of clips on the Board."),
        _ => start_task(MatchBin { accept: false }),
    });
    let proposed =
        Memo::new(move |_| items.read().iter().filter_map(|it| Some((it.id, proposal(it.id)?.0))).collect::<Vec<_>>());
    let accept = move || {
        let label = format!("Accept {}", count(proposed.read().len(), "proposal"));
        (!proposed.read().is_empty())
            .then(|| view! { <Button label on:click=move |_| place(proposed.get()) attr:name="accept" /> })
    };
    view! {
        <Show when=move || !items.read().is_empty()>
            <DropZone class="board-bin" hint="Add to the bin" on_drop=|files| start_task(AddToBin { files }) attr:role="group" attr:aria-label="Bin">
                <div class="row">
                    <strong>"Bin"</strong>
                    <span class="muted clip grow">{move || format!("{} with no shot. Drag one to its shot.", count(items.read().len(), "file"))}</span>
                    <Button label="Match to shots" icon=icons::LuWandSparkles style=Style::Quiet action=Action::MatchBin />
                    {accept}
                </div>
                <ul><For each=move || items.get() key=|item| item.id children=tile /></ul>
            </DropZone>
        </Show>
    }
}

fn shot_under(event: &PointerEvent) -> Option<Element> {
    let under = document().element_from_point(event.client_x() as f32, event.client_y() as f32)?;
    under.closest(".board-shots [data-shot]").ok()?
}

fn tile(BinItem { id, name, media, info, .. }: BinItem) -> impl IntoView {
    let frame = info.frames_at(crate::state::rate()).map_or(0, |frames| frames / 2);
    let src = Some(media::picture(&media, frame, PICTURE_PX));
    let (pressed_at, dragged_to) = (StoredValue::new(None::<[i32; 2]>), RwSignal::new(None::<[i32; 2]>));
    let target = StoredValue::new_local(None::<Element>);
    let aim_at = move |shot: Option<Element>| {
        target.get_value().inspect(|earlier| drop(earlier.remove_attribute("data-bin-target")));
        shot.as_ref().inspect(|shot| drop(shot.set_attribute("data-bin-target", "")));
        target.set_value(shot);
    };
    let press = move |event: PointerEvent| {
        if event.button() == 0 {
            event_target::<Element>(&event).set_pointer_capture(event.pointer_id()).ok();
            pressed_at.set_value(Some([event.client_x(), event.client_y()]));
        }
    };
    let drag = move |event: PointerEvent| {
        let Some([x, y]) = pressed_at.get_value() else { return };
        if (event.client_x() - x).abs().max((event.client_y() - y).abs()) > SLACK_PX {
            dragged_to.set(Some([event.client_x(), event.client_y()]));
            aim_at(shot_under(&event));
        }
    };
    let end = move |is_dropped: bool| {
        let shot = target.get_value().and_then(|shot| shot.get_attribute("data-shot"));
        aim_at(None);
        pressed_at.set_value(None);
        dragged_to.set(None);
        if let Some(shot) = shot.filter(|_| is_dropped) {
            place(vec![(id, shot)]);
        }
    };
    let ghost = {
        let src = src.clone();
        let is_dragged = Memo::new(move |_| dragged_to.read().is_some());
        let px = move |side: usize| move || dragged_to.get().map(|point| format!("{}px", point[side]));
        move || {
            is_dragged.get().then(|| view! { <div class="board-bin-ghost" style:left=px(0) style:top=px(1)><Picture src=src.clone() /></div> })
        }
    };

    let (chosen, proposed) = (RwSignal::new(None::<String>), Memo::new(move |_| proposal(id)));
    let shot = Signal::derive(move || chosen.get().or(proposed.get().map(|(shot, _)| shot)).unwrap_or_default());
    // A long list is spelt out only for the item that is being used.
    let is_in_use = RwSignal::new(false);
    let options = Signal::derive(move || {
        let ids = if is_in_use.get() {
            app().order.read().iter().map(ToString::to_string).collect()
        } else {
            vec![shot.get()]
        };
        let shots = ids.into_iter().filter(|id| !id.is_empty()).map(|id| (id.clone(), format!("Shot {id}")));
        [(String::new(), "No shot".to_owned())].into_iter().chain(shots).collect::<Vec<_>>()
    });
    let length =
        (!info.still).then(|| view! { <span class="board-bin-length figures">{format::length(info.seconds)}</span> });
    let (title, removed) = (name.clone(), format!("Took {name} out of the bin."));
    view! {
        <li data-item=id.to_string() on:pointerenter=move |_| is_in_use.set(true) on:focusin=move |_| is_in_use.set(true)>
            <div class="board-bin-picture" title=move || proposed.get().map_or(title.clone(), |(_, reasons)| reasons)
                on:pointerdown=press on:pointermove=drag on:pointerup=move |_| end(true) on:pointercancel=move |_| end(false)>
                <Picture src alt=name.clone() />
                {length}
            </div>
            <p class="heading clip">{name.clone()}</p>
            <div class="row">
                <Select label="Shot for this clip" options value=shot on_change=move |it| chosen.set(Some(it)) />
                <IconButton icon=icons::LuCheck label=format!("Add {name} to its shot") attr:disabled=move || shot.read().is_empty() on:click=move |_| place(vec![(id, shot.get())]) />
                <IconButton icon=icons::LuTrash2 label=format!("Take {name} out of the bin") on:click=move |_| spawn_undoable(engine::run(RemoveFromBin { items: vec![id] }), removed.clone()) />
            </div>
            {ghost}
        </li>
    }
}
