//! The control for each field of a cut or a part.

use leptos::{html, prelude::*, task::spawn_local};
use shotlock_api::*;
use wasm_bindgen::JsCast;

use super::{
    editor::{CutEditor, field, frames_field},
    edits::choose_file,
    handles::{bounds_request, crop_key, key_frame},
};
use crate::{
    engine, format,
    kit::{Icon, IconButton, Select, TextInput, icons},
    state::{app, attempt, rate},
};

type Options = &'static [(&'static str, &'static str)];

pub const ASPECTS: Options = &[
    ("", "Same as the project"),
    ("16:9", "Wide, 16:9"),
    ("9:16", "Vertical, 9:16"),
    ("1:1", "Square"),
    ("4:5", "Portrait, 4:5"),
    ("4:3", "4:3"),
    ("239:100", "Scope, 2.39:1"),
];
const FRAMINGS: Options = &[
    ("", "Automatic"),
    ("fill", "Fill the frame"),
    ("follow", "Follow the subject"),
    ("fit", "Whole, with bars"),
    ("blur", "Whole, on a blur"),
    ("50%", "By hand"),
];

#[derive(Clone, Copy)]
enum Control {
    /// A text field, with the words that say what leaving it empty means.
    Text(&'static str),
    Words(&'static str),
    Switch,
    Choice(Options),
    File(FileKind),
    Font,
    Voice,
    Framing,
    Share,
    /// A slider from the first number to the second, in steps of the third, with the unit that is written after it.
    Slider([f64; 3], &'static str),
    /// Keys as text, with an example, and a button that sets one at the playhead.
    Keys(&'static str),
    /// A time, with a button that takes it from the playhead.
    Time(&'static str),
}

fn control_of(name: &'static str) -> (&'static str, Control) {
    use Control::*;
    match name {
        "text" => ("Text", Words("")),
        "subtitle" => ("Subtitle", Words("None")),
        "tracks" => ("Sound tracks", Text("Automatic")),
        "line" => ("Spoken line", Words("None")),
        "image" => ("Image", File(FileKind::Still)),
        "file" => ("File", File(FileKind::Sound)),
        "recording" => ("Recording", File(FileKind::Sound)),
        "lut" => ("LUT", File(FileKind::Lut)),
        "font" => ("Font", Font),
        "data" => ("Data", File(FileKind::Signal)),
        "column" => ("Column", Text("First column")),
        "points" => ("Points", Text("")),
        "drawn_on" => ("Drawn on frame", Text("")),
        "track" => ("Follow the object", Switch),
        "hold_at" => ("Hold at", Text("Last frame")),
        "tags" => ("Mark origin and speed", Switch),
        "anonymous" => ("Anonymous", Switch),
        "story" => {
            ("Checked as", Choice(&[("trailer", "A trailer"), ("explainer", "An explainer"), ("none", "Neither")]))
        }
        "origin" => (
            "Origin",
            Choice(&[
                ("", "From the take"),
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
        "transition" => (
            "Transition in",
            Choice(&[
                ("cut", "Cut"),
                ("dissolve", "Dissolve"),
                ("fade", "Fade through black"),
                ("flash", "Flash"),
                ("whip", "Whip"),
            ]),
        ),
        "follow" => ("Add new shots automatically", Switch),
        "captions_high" => ("Captions at the top", Switch),
        "caption_lines" => ("Caption the spoken lines", Switch),
        "mute_takes" => ("Mute all the takes", Switch),
        "mute" => ("Mute the take", Switch),
        "stretch" => ("Stretch to fit the line", Switch),
        "colour" => ("Colour", Text("White, or #ffcc88")),
        "position" => ("Position", Text("Usual, or 0.5, 0.8")),
        "transition_length" => ("Transition length", Text("")),
        "in" => ("In", Text("")),
        "at" => ("At", Text("")),
        "length" => ("Length", Text("")),
        "speed" => ("Speed", Text("")),
        "hold" => ("Hold", Text("")),
        "gain" => ("Gain, dB", Text("")),
        "duck" => ("Ducking, dB", Text("")),
        "fade_in" => ("Fade in", Text("")),
        "fade_out" => ("Fade out", Text("")),
        "ramp" => ("Speed ramp", Keys("Such as 0s:1, 1s:0.3")),
        "crop" => ("Crop keys", Keys("None")),
        "levels" => ("Level keys, dB", Keys("Such as 4s:0, 5s:-12")),
        "reverse" => ("Reverse", Switch),
        "flip" => ("Flip left and right", Switch),
        "fit" => ("Shorten to fit, on the beat", Switch),
        "follow_main" => ("Follow the main cut's changes", Switch),
        "sound_lead" => ("Leads by", Text("")),
        "sound_lag" => ("Lags by", Text("")),
        "hit" => ("Hit, in the file", Time("None")),
        "hit_at" => ("Hit lands at", Time("Anywhere")),
        "scale" => ("Scale", Slider([10.0, 300.0, 1.0], "%")),
        "opacity" => ("Opacity", Slider([0.0, 100.0, 1.0], "%")),
        "exposure" => ("Exposure", Slider([-3.0, 3.0, 0.05], "")),
        "temperature" => ("Temperature", Slider([-100.0, 100.0, 1.0], "")),
        "tint" => ("Tint", Slider([-100.0, 100.0, 1.0], "")),
        "contrast" => ("Contrast", Slider([50.0, 200.0, 1.0], "%")),
        "saturation" => ("Saturation", Slider([0.0, 200.0, 1.0], "%")),
        "keep_skin" => ("Keep skin", Slider([0.0, 100.0, 1.0], "%")),
        "footer" => ("Small print", Words("None")),
        "motion" => (
            "Motion",
            Choice(&[
                ("fade", "Fade in"),
                ("rise", "Rise"),
                ("push", "Push in"),
                ("reveal", "Reveal"),
                ("none", "None"),
            ]),
        ),
        "design" => ("Design", Choice(&[("plain", "Plain"), ("poster", "Poster"), ("corner", "Corner")])),
        "backdrop" => (
            "Backdrop",
            Choice(&[("colour", "The look's colour"), ("picture", "The last shot, blurred"), ("black", "Black")]),
        ),
        other => (other, Text("")),
    }
}

pub fn owned(options: Options) -> Vec<(String, String)> {
    options.iter().map(|&(value, words)| (value.into(), words.into())).collect()
}

/// The options for a voice: no voice, and then each voice.
pub fn voice_options(none: &'static str) -> RwSignal<Vec<(String, String)>> {
    let options = RwSignal::new(vec![field("", none)]);
    spawn_local(async move {
        let voices = attempt(engine::run(ListVoices)).await.unwrap_or_default();
        options
            .try_update(|options| options.extend(voices.iter().map(|voice| field(voice, format!("Voice: {voice}")))));
    });
    options
}

#[component]
pub(super) fn Row(editor: CutEditor, id: Option<String>, name: &'static str, fields: Memo<Fields>) -> impl IntoView {
    let (id, (label, control), row) = (StoredValue::new(id), control_of(name), NodeRef::<html::Div>::new());
    let value = Signal::derive(move || {
        fields.read().iter().find(|(own, _)| *own == name).map(|(_, text)| text.clone()).unwrap_or_default()
    });
    let set = Callback::new(move |text: String| {
        let ids = if id.read_value().is_some() { untrack(|| editor.selection()) } else { Vec::new() };
        editor.set(ids, vec![field(name, text)]);
    });
    Effect::new(move || {
        let is_wanted = name == "text" && *editor.to_type.read() == *id.read_value();
        if let Some(text) = row.get().filter(|_| is_wanted).and_then(|row| row.query_selector("textarea").ok()?) {
            let text = text.unchecked_into::<web_sys::HtmlTextAreaElement>();
            text.focus().ok();
            // The field's text is set after this effect, so selecting it waits for the next frame.
            request_animation_frame(move || text.select());
            editor.to_type.set(None);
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
            let placeholder = Memo::new(move |_| usual(editor, id.read_value().as_deref(), name).unwrap_or(empty.into()));
            (move || view! { <TextInput label value rows placeholder=placeholder.get() on_commit=set /> }).into_any()
        }
        Control::Choice(options) => {
            let own = move || Some(value.get()).filter(|value| options.iter().all(|(known, _)| known != value)).map(|value| field(&value, &value));
            view! { <Select label options=Signal::derive(move || owned(options).into_iter().chain(own()).collect::<Vec<_>>()) value on_change=set /> }.into_any()
        }
        Control::Voice => view! { <Select label options=voice_options("None") value on_change=set /> }.into_any(),
        Control::Share => slider().into_any(),
        Control::Slider([least, most, step], unit) => view! {
            <input
                type="range"
                min=least
                max=most
                step=step
                aria-label=format!("{label}, by a slider")
                title="Double-click to reset it"
                prop:value=move || value.read().trim_end_matches('%').to_owned()
                on:change=move |event| set.run(event_target_value(&event) + unit)
                on:dblclick=move |_| set.run(String::new())
            />
            <TextInput label value on_commit=move |text: String| set.run(if text.trim().parse::<f64>().is_ok_and(|it| it > 8.0) { text + unit } else { text }) />
        }
        .into_any(),
        Control::Keys(empty) | Control::Time(empty) => {
            let (icon, does) = if matches!(control, Control::Keys(_)) { (icons::LuDiamondPlus, "Add a key at the playhead") } else { (icons::LuLocateFixed, "Take it from the playhead") };
            view! {
                <TextInput label value placeholder=empty on_commit=set />
                <IconButton icon label=format!("{does}: {label}") on:click=move |_| _ = untrack(|| set_at_the_playhead(editor, name)) />
            }
            .into_any()
        }
        Control::Framing => view! {
            <div class="stack grow">
                <Select label options=owned(FRAMINGS) value=Signal::derive(move || if is_by_hand.get() { "50%".into() } else { value.get() }) on_change=set />
                <Show when=move || is_by_hand.get()><div class="row">{slider}</div></Show>
            </div>
        }
        .into_any(),
        Control::Font => view! { <TextInput label value placeholder="Style default" on_commit=set />{browse(FileKind::Font)} }.into_any(),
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

/// Gives the selected part a key at the playhead that changes nothing yet, or a time that is the playhead's.
fn set_at_the_playhead(editor: CutEditor, name: &'static str) -> Option<()> {
    let (view, id, frame) = (editor.view.get(), editor.selected.get()?, editor.frame.get());
    let with_key = |keys: &Envelope, at: u32, usual: f64| {
        let mut keyed = keys.clone();
        keyed.set(at, keys.value_at(at.into()).unwrap_or(usual));
        field(name, write_keys(&keyed, view.cut.rate))
    };
    let heard = view
        .cut
        .sound_clips
        .iter()
        .filter(|it| it.id == id)
        .reduce(|found, next| if next.start <= frame { next } else { found });
    let in_file =
        heard.map(|it| (it, view.cut.rate.frames(it.what.skip_seconds) + frame.clamp(it.start, it.end()) - it.start));
    let field = match name {
        "ramp" => editor.clip().map(|clip| with_key(&clip.ramp, key_frame(&clip, frame), 1.0))?,
        "levels" => in_file.map(|(heard, at)| with_key(&heard.what.levels, at, 0.0))?,
        "hit" => frames_field(name, in_file?.1),
        "hit_at" => frames_field(name, frame),
        _ => {
            // A crop that follows its subject is keyed where it is now, which only the engine knows.
            let (clip, asking) = (editor.clip()?, engine::run(bounds_request(editor)?));
            spawn_local(async move {
                if let Some(bounds) = attempt(asking).await.flatten().filter(|_| !editor.frame.is_disposed()) {
                    editor.set(Some(id), vec![crop_key(&clip, bounds, frame)]);
                }
            });
            return Some(());
        }
    };
    editor.set(Some(id), vec![field]);
    Some(())
}

/// The value that applies while a field is empty, where that depends on the part.
fn usual(editor: CutEditor, id: Option<&str>, name: &str) -> Option<String> {
    let view = editor.view.get();
    match name {
        "length" => editor.span_of(id?).map(|[start, end]| format::length(rate().seconds(end - start))),
        "transition_length" => {
            let item = view.edit.items.iter().find(|item| Some(&*item.id) == id)?;
            Some(format::length(item.transition.usual_seconds()))
        }
        "line" => {
            app().shot_status(view.cut.items.iter().find(|item| Some(&*item.id) == id)?.shot.as_ref()?)?.shot.line
        }
        _ => None,
    }
}
