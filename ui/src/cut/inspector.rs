//! The fields of the selected part, or of the whole cut.

use leptos::{html, prelude::*, task::spawn_local};
use shotlock_model::{api::*, keys::Action};
use wasm_bindgen::JsCast;

use super::{
    bench::{Bench, field, rate},
    edits::choose_file,
};
use crate::{
    engine, format,
    kit::{Banner, Button, Icon, IconButton, Segmented, Select, Style, TextInput, Tone, icons, toast},
    state::{app, attempt, start_work},
};

type Options = &'static [(&'static str, &'static str)];

pub const ASPECTS: Options = &[
    ("", "The project's"),
    ("16:9", "Wide, 16:9"),
    ("9:16", "Vertical, 9:16"),
    ("1:1", "Square"),
    ("4:5", "Portrait, 4:5"),
    ("4:3", "4:3"),
    ("239:100", "Scope, 2.39:1"),
];
const FRAMINGS: Options =
    &[("", "Automatic"), ("follow", "Follow the subject"), ("fit", "Whole, with bars"), ("50%", "By hand")];

#[derive(Clone, Copy)]
enum Control {
    /// With what an empty one means.
    Text(&'static str),
    Words(&'static str),
    Switch,
    Choice(Options),
    File(FileKind),
    Font,
    Voice,
    Framing,
    Share,
}

fn control_of(name: &'static str) -> (&'static str, Control) {
    use Control::*;
    match name {
        "text" => ("Text", Words("")),
        "subtitle" => ("Subtitle", Words("None")),
        "line" => ("Spoken line", Words("None")),
        "image" => ("Image", File(FileKind::Still)),
        "file" => ("File", File(FileKind::Sound)),
        "recording" => ("Recording", File(FileKind::Sound)),
        "lut" => ("LUT", File(FileKind::Lut)),
        "font" => ("Font", Font),
        "data" => ("Data", File(FileKind::Signal)),
        "column" => ("Column", Text("The first")),
        "points" => ("Points", Text("")),
        "drawn_on" => ("On its frame", Text("")),
        "track" => ("Follow the object", Switch),
        "hold_at" => ("Hold at", Text("Its end")),
        "tags" => ("Mark origin and speed", Switch),
        "anonymous" => ("Anonymous", Switch),
        "story" => {
            ("Checked as", Choice(&[("trailer", "A trailer"), ("explainer", "An explainer"), ("none", "Neither")]))
        }
        "origin" => (
            "Origin",
            Choice(&[
                ("", "As its take says"),
                ("recorded", "Recorded"),
                ("simulated", "Simulated"),
                ("generated", "Generated"),
            ]),
        ),
        "voice" => ("Narrator", Voice),
        "framing" => ("Framing", Framing),
        "colour_match" => ("Colour match", Share),
        "aspect" => ("Aspect", Choice(ASPECTS)),
        "style" => ("Title style", Choice(&[("clean", "Clean"), ("classic", "Classic"), ("bold", "Bold")])),
        "captions" => ("Captions", Choice(&[("beside", "Beside the film"), ("burned", "Burned in"), ("off", "Off")])),
        "transition" => {
            ("Transition in", Choice(&[("cut", "Cut"), ("dissolve", "Dissolve"), ("fade", "Fade through black")]))
        }
        "follow" => ("Add new shots by itself", Switch),
        "captions_high" => ("Burn them in at the top", Switch),
        "caption_lines" => ("Caption the spoken lines", Switch),
        "mute_takes" => ("Mute all the takes", Switch),
        "mute" => ("Mute the take", Switch),
        "stretch" => ("Stretch to fit the line", Switch),
        "colour" => ("Colour", Text("White, or #ffcc88")),
        "position" => ("Position", Text("Usual, or 0.5, 0.8")),
        "transition_length" => ("Its length", Text("0.5s")),
        "in" => ("In", Text("")),
        "at" => ("At", Text("")),
        "length" => ("Length", Text("")),
        "speed" => ("Speed", Text("")),
        "hold" => ("Hold", Text("")),
        "gain" => ("Gain, dB", Text("")),
        "duck" => ("Under speech, dB", Text("")),
        "fade_in" => ("Fade in", Text("")),
        "fade_out" => ("Fade out", Text("")),
        other => (other, Text("")),
    }
}

pub fn owned(options: Options) -> Vec<(String, String)> {
    options.iter().map(|&(value, words)| (value.into(), words.into())).collect()
}

/// None, and then each voice.
pub fn voice_options(none: &'static str) -> RwSignal<Vec<(String, String)>> {
    let options = RwSignal::new(vec![field("", none)]);
    spawn_local(async move {
        let voices = attempt(engine::voices()).await.unwrap_or_default();
        options
            .try_update(|options| options.extend(voices.iter().map(|voice| field(voice, format!("Voice: {voice}")))));
    });
    options
}

#[component]
pub fn Inspector(bench: Bench) -> impl IntoView {
    let id = Memo::new(move |_| bench.selected.get().filter(|_| !bench.shows_whole.get()));
    let fields = Memo::new(move |_| bench.view.with(|view| view.edit.fields(id.read().as_deref(), &view.cut)));
    let rows = move || {
        let has = |name, value: &str| fields.read().contains(&(name, value.into()));
        let is_moot = |name| {
            name == "transition_length" && has("transition", "cut")
                || name == "hold_at" && has("hold", "0s")
                || name == "origin" && !bench.view.read().edit.is_tagged
                || name == "captions_high" && !has("captions", "burned")
        };
        fields.read().iter().filter(|(name, _)| !is_moot(*name)).map(|(name, _)| (id.get(), *name)).collect::<Vec<_>>()
    };
    let troubles = move || {
        let view = bench.view.get();
        let own = view.cut.troubles.iter().filter(|(of, _)| id.read().as_ref().is_none_or(|id| id == of));
        let text = |(of, trouble): &(String, String)| format!("{of}: {trouble}");
        own.filter(|_| !view.lacks_voices)
            .take(3)
            .map(|it| view! { <Banner tone=Tone::Bad text=text(it) /> })
            .collect_view()
    };
    let fetch_voices = move |_| start_work(Task::PullVoices(bench.view.read_untracked().cut.name.clone()));
    view! {
        <aside class="cut-inspector" aria-label="Inspector">
            <header>
                <Segmented label="Fields of" options=vec![(false, "Selection"), (true, "Whole cut")] value=bench.shows_whole />
                <strong class="grow clip figures">{id}</strong>
                <Show when=move || id.read().is_some()><IconButton icon=icons::LuTrash2 label="Take it out of the cut" action=Action::RemovePart /></Show>
            </header>
            <div class="cut-fields">
                <Show when=move || bench.view.read().lacks_voices>
                    <Banner tone=Tone::Info text="A voice has to be fetched once: 64 to 114 MB."><Button label="Fetch" on:click=fetch_voices /></Banner>
                </Show>
                {troubles}
                {move || bench.view.get().cut.cautions.iter().map(|text| view! { <Banner tone=Tone::Warning text=text.clone() /> }).collect_view()}
                <For each=rows key=Clone::clone children=move |(id, name)| view! { <Row bench id name fields /> } />
                <Show when=move || id.read().is_none()><WholeCut bench /></Show>
            </div>
        </aside>
    }
}

#[component]
fn Row(bench: Bench, id: Option<String>, name: &'static str, fields: Memo<Fields>) -> impl IntoView {
    let (id, (label, control), row) = (StoredValue::new(id), control_of(name), NodeRef::<html::Div>::new());
    let value = Signal::derive(move || {
        fields.read().iter().find(|(own, _)| *own == name).map(|(_, text)| text.clone()).unwrap_or_default()
    });
    let set = Callback::new(move |text: String| bench.set(id.get_value(), vec![field(name, text)]));
    Effect::new(move || {
        let is_wanted = name == "text" && *bench.to_type.read() == *id.read_value();
        if let Some(text) = row.get().filter(|_| is_wanted).and_then(|row| row.query_selector("textarea").ok()?) {
            let text = text.unchecked_into::<web_sys::HtmlTextAreaElement>();
            text.focus().ok();
            // Its text is set after this.
            request_animation_frame(move || text.select());
            bench.to_type.set(None);
        }
    });
    let browse = move |kind| {
        let chosen =
            move |_| spawn_local(async move { _ = choose_file(label, kind).await.map(|path| set.try_run(path)) });
        view! { <IconButton icon=icons::LuFolderOpen label=format!("Choose a file: {label}") on:click=chosen /> }
    };
    let slider = move || {
        let percent = move || value.read().trim_end_matches('%').to_owned();
        view! {
            <input type="range" max="100" aria-label=format!("{label}, in percent") prop:value=percent on:change=move |event| set.run(event_target_value(&event) + "%") />
            <span class="muted figures">{value}</span>
        }
    };
    let is_by_hand = Memo::new(move |_| value.read().ends_with('%'));
    let control = match control {
        Control::Switch => {
            let toggle = move |event| set.run(if event_target_checked(&event) { "yes" } else { "no" }.into());
            let checkbox = view! { <input type="checkbox" prop:checked=move || *value.read() == "yes" on:change=toggle /> };
            return view! { <label class="checkbox" data-field=name>{checkbox}<Icon icon=icons::LuCheck />{label}</label> }.into_any();
        }
        Control::Text(empty) | Control::Words(empty) => {
            let rows = if matches!(control, Control::Words(_)) { 2 } else { 1 };
            let placeholder = Memo::new(move |_| usual(bench, id.read_value().as_deref(), name).unwrap_or(empty.into()));
            (move || view! { <TextInput label value rows placeholder=placeholder.get() on_commit=set /> }).into_any()
        }
        Control::Choice(options) => {
            let own = move || Some(value.get()).filter(|value| options.iter().all(|(known, _)| known != value)).map(|value| field(&value, &value));
            view! { <Select label options=Signal::derive(move || owned(options).into_iter().chain(own()).collect::<Vec<_>>()) value on_change=set /> }.into_any()
        }
        Control::Voice => view! { <Select label options=voice_options("None") value on_change=set /> }.into_any(),
        Control::Share => slider().into_any(),
        Control::Framing => view! {
            <div class="stack grow">
                <Select label options=owned(FRAMINGS) value=Signal::derive(move || if is_by_hand.get() { "50%".into() } else { value.get() }) on_change=set />
                <Show when=move || is_by_hand.get()><div class="row">{slider}</div></Show>
            </div>
        }
        .into_any(),
        Control::Font => view! { <TextInput label value placeholder="The style's" on_commit=set />{browse(FileKind::Font)} }.into_any(),
        Control::File(kind) => view! {
            <span class="grow clip" class:muted=move || value.read().is_empty()>{move || Some(value.get()).filter(|it| !it.is_empty()).unwrap_or("None".into())}</span>
            <Show when=move || !value.read().is_empty() && !["file", "data"].contains(&name)>
                <IconButton icon=icons::LuX label=format!("Clear: {label}") on:click=move |_| set.run(String::new()) />
            </Show>
            {browse(kind)}
        }
        .into_any(),
    };
    view! { <div class="cut-field" data-field=name node_ref=row><span>{label}</span><div class="row">{control}</div></div> }.into_any()
}

/// What holds while a field is empty, where that depends on the part.
fn usual(bench: Bench, id: Option<&str>, name: &str) -> Option<String> {
    let view = bench.view.get();
    match name {
        "length" => bench.span_of(id?).map(|[start, end]| format::length(rate().seconds(end - start))),
        "line" => {
            app().shot_status(view.cut.items.iter().find(|item| Some(&*item.id) == id)?.shot.as_ref()?)?.shot.line
        }
        _ => None,
    }
}

#[component]
fn WholeCut(bench: Bench) -> impl IntoView {
    let shots = Signal::derive(move || {
        let view = bench.view.get();
        let note = |shot: &ShotId| {
            if view.cut.items.iter().any(|item| item.shot.as_ref() == Some(shot)) { ", again" } else { "" }
        };
        [field("", "Put a shot in at the playhead…")]
            .into_iter()
            .chain(app().order.read().iter().map(|shot| field(shot.as_str(), format!("{shot}{}", note(shot)))))
            .collect::<Vec<_>>()
    });
    let is_main = move || bench.view.read().cut.name == MAIN_CUT;
    let delete = move |_| {
        let (did, deleting) = (
            if is_main() { "Cleared the cut's edits." } else { "Deleted the cut." },
            bench.changing(CutChange::Delete),
        );
        spawn_local(async move { _ = deleting.await.map(|_| toast::undoable(did)) });
    };
    view! {
        <Select label="Put a shot in" options=shots value=String::new() on_change=move |shot| bench.add(Addition::Shot, vec![field("shot", shot)]) />
        <Button label=move || if is_main() { "Clear all its edits" } else { "Delete this cut" } style=Style::Danger on:click=delete />
    }
}
