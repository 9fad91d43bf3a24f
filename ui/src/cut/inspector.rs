//! The fields of the selected part, or of the whole cut.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::Action;

use super::{
    editor::{CutEditor, field},
    field::Row,
};
use crate::{
    kit::{Banner, Button, IconButton, Segmented, Select, Style, Tone, icons, toast},
    names::part_name,
    state::app,
    tasks::start_task,
};

/// Fields that would make no sense on several parts at once.
const OF_ONE_PART: [&str; 9] = ["at", "text", "line", "recording", "ramp", "crop", "levels", "hit", "hit_at"];

/// A clip has too many fields for one list.
#[derive(Clone, Copy, PartialEq)]
enum Page {
    Timing,
    Frame,
    Colour,
    Sound,
}

impl Page {
    fn of(field: &str) -> Self {
        match field {
            "framing" | "crop" | "scale" | "position" | "flip" | "opacity" | "origin" => Self::Frame,
            "exposure" | "temperature" | "tint" | "contrast" | "saturation" | "keep_skin" | "lut" => Self::Colour,
            "gain" | "mute" | "tracks" | "sound_lead" | "sound_lag" | "line" | "recording" | "stretch" => Self::Sound,
            _ => Self::Timing,
        }
    }
}

#[component]
pub fn Inspector(editor: CutEditor) -> impl IntoView {
    let id = Memo::new(move |_| editor.selected.get().filter(|_| !editor.shows_whole.get()));
    let fields = Memo::new(move |_| {
        let view = editor.view.get();
        let mut fields = view.edit.fields(id.read().as_deref(), &view.cut);
        // Several parts show the values of the first, for the fields that they all have.
        for other in editor.several.read().iter().filter(|_| id.read().is_some()) {
            let theirs = view.edit.fields(Some(other), &view.cut);
            fields.retain(|(name, _)| {
                theirs.is_empty() || theirs.iter().any(|(own, _)| own == name) && !OF_ONE_PART.contains(name)
            });
        }
        fields
    });
    let is_a_clip = Memo::new(move |_| fields.read().iter().any(|(name, _)| *name == "exposure"));
    let chosen_page = RwSignal::new(Page::Timing);
    // A cover has no sound of its own.
    let has_sound = Memo::new(move |_| fields.read().iter().any(|(name, _)| Page::of(name) == Page::Sound));
    let page = Memo::new(move |_| is_a_clip.get().then(|| chosen_page.get()));
    Effect::new(move || {
        if page.get() == Some(Page::Sound) && !has_sound.get() {
            chosen_page.set(Page::Timing);
        }
    });
    let pages = move || {
        let mut options = vec![(Page::Timing, "Timing"), (Page::Frame, "Frame"), (Page::Colour, "Colour")];
        options.extend(has_sound.get().then_some((Page::Sound, "Sound")));
        view! { <Segmented label="Kind of field" options value=chosen_page /> }
    };
    let rows = move || {
        let has = |name, value: &str| fields.read().contains(&(name, value.into()));
        let has_one_track = || {
            let view = editor.view.read();
            let item = view.cut.items.iter().find(|item| id.read().as_ref() == Some(&item.id));
            item.and_then(|item| item.source.as_ref()?.info.sound.as_ref()).is_none_or(|sound| sound.tracks.len() < 2)
        };
        let is_moot = |name| {
            name == "transition_length" && has("transition", "cut")
                || name == "tracks" && has("tracks", "") && has_one_track()
                || page.get().is_some_and(|page| page != Page::of(name))
                || name == "follow_main" && editor.view.read().cut.name == MAIN_CUT
                || ["tags", "anonymous"].contains(&name) && has(name, "no") && !editor.is_an_explainer()
                || name == "hit_at" && has("hit", "")
                || name == "crop"
                    && has("crop", "")
                    && editor
                        .clip()
                        .and_then(|clip| clip.source)
                        .is_none_or(|it| it.info.size.has_shape_of(editor.view.read().cut.size))
                || name == "hold_at" && has("hold", "0s")
                || name == "origin" && !editor.view.read().edit.is_tagged
                || name == "captions_high" && !has("captions", "burned")
        };
        fields.read().iter().filter(|(name, _)| !is_moot(*name)).map(|(name, _)| (id.get(), *name)).collect::<Vec<_>>()
    };
    let diagnostics = move || {
        let view = editor.view.get();
        let own = view.cut.diagnostics.iter().filter(|(of, _)| id.read().as_ref().is_none_or(|id| id == of));
        let text = |(of, diagnostic): &(String, String)| format!("{}: {diagnostic}", part_name(of));
        own.filter(|_| !view.lacks_voices)
            .take(3)
            .map(|it| view! { <Banner tone=Tone::Bad text=text(it) /> })
            .collect_view()
    };
    let is_own_slide = move || {
        let shot = editor.item().filter(|item| id.read().as_ref() == Some(&item.id)).and_then(|item| item.shot);
        shot.is_some_and(|shot| editor.view.read().own_slides.contains(&shot))
    };
    let fetch_voices = move |_| start_task(FetchVoices { cut: editor.view.read_untracked().cut.name.clone() });
    view! {
            <aside class="cut-inspector" aria-label="Inspector">
                <header>
                    <Segmented label="Fields of" options=vec![(false, "Selection"), (true, "Whole cut")] value=editor.shows_whole />
                    <strong class="grow clip figures">{move || match editor.selection().len() {
                        count @ 2.. if id.read().is_some() => Some(format!("{count} selected")),
                        _ => id.read().as_deref().map(part_name),
                    }}</strong>
                    <Show when=is_own_slide><IconButton icon=icons::LuPencil label=Action::EditSlide.title() action=Action::EditSlide /></Show>
                    <Show when=move || id.read().is_some()><IconButton icon=icons::LuTrash2 label=Action::RemovePart.title() action=Action::RemovePart /></Show>
                </header>
                <Show when=move || is_a_clip.get()>
                                    <div class="cut-pages">{pages}</div>
    </Show>
                <div class="cut-fields">
                    <Show when=move || editor.view.read().lacks_voices>
                        <Banner tone=Tone::Info text="A voice has to be fetched once: 64 to 114 MB."><Button label="Fetch" on:click=fetch_voices /></Banner>
                    </Show>
                    {diagnostics}
                    {move || editor.view.get().cut.cautions.iter().map(|text| view! { <Banner tone=Tone::Warning text=text.clone() /> }).collect_view()}
                    <Show when=move || page.get() == Some(Page::Colour)><super::scopes::Waveform editor /></Show>
                    <For each=rows key=Clone::clone children=move |(id, name)| view! { <Row editor id name fields /> } />
                    <Show when=move || id.read().is_none()><WholeCut editor /></Show>
                    {move || editor.view.with(|view| departure_note(&view.departure, &view.cut.name))}
                </div>
            </aside>
        }
}

/// Says how a cut differs from the Board. The Cut room and the Board both show it.
pub fn departure_note(departure: &Departure, cut: &str) -> Option<impl IntoView + use<>> {
    let follow = departure
        .is_in_its_shots()
        .then(|| view! { <Button label=Action::FollowBoard.title() style=Style::Quiet action=Action::FollowBoard /> });
    departure.sentence(cut).map(
        |sentence| view! { <div class="cut-departure" role="status"><p class="muted">{sentence}</p>{follow}</div> },
    )
}

#[component]
fn WholeCut(editor: CutEditor) -> impl IntoView {
    let shots = Signal::derive(move || {
        let view = editor.view.get();
        let note = |shot: &ShotId| {
            if view.cut.items.iter().any(|item| item.shot.as_ref() == Some(shot)) { ", again" } else { "" }
        };
        [field("", "Insert a shot at the playhead…")]
            .into_iter()
            .chain(app().order.read().iter().map(|shot| field(shot.as_str(), format!("{shot}{}", note(shot)))))
            .collect::<Vec<_>>()
    });
    let is_main = move || editor.view.read().cut.name == MAIN_CUT;
    let delete = move |_| {
        let (did, deleting) = (
            if is_main() { "Cleared the cut's edits." } else { "Deleted the cut." },
            editor.changing(Ok(CutChange::Delete)),
        );
        spawn_local(async move { _ = deleting.await.map(|_| toast::undoable(did)) });
    };
    view! {
        <Select label="Insert a shot" options=shots value=String::new() on_change=move |shot| editor.add(Addition::Shot, vec![field("shot", shot)]) />
        <Button label=move || if is_main() { "Clear all edits" } else { "Delete this cut" } style=Style::Danger on:click=delete />
    }
}
