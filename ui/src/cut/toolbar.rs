//! Choosing and making cuts, and adding to the one in hand.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::words::count;

use super::{
    editor::{CutEditor, field},
    field::{ASPECTS, owned},
};
use crate::{
    engine, format,
    kit::{Checkbox, Dialog, Field, Footer, IconButton, Select, icons},
    state::{app, edit, rate},
};

#[component]
pub fn Tools(editor: CutEditor, preset: RwSignal<String>, presets: ReadSignal<Vec<Preset>>) -> impl IntoView {
    let names =
        Signal::derive(move || editor.view.read().names.iter().map(|name| field(name, name)).collect::<Vec<_>>());
    let shapes = Signal::derive(move || {
        let presets = presets.read();
        let sized =
            presets.iter().filter(|preset| preset.size.is_some()).map(|preset| field(&preset.name, &preset.title));
        [field(DEFAULT_PRESET, "Original format")].into_iter().chain(sized).collect::<Vec<_>>()
    });
    let summary = move || {
        let (cut, target) = (&editor.view.get().cut, app().project.read().target_seconds);
        let target = target
            .filter(|_| cut.name == MAIN_CUT)
            .map(|seconds| format!(" of {}", format::length(seconds)))
            .unwrap_or_default();
        format!(
            "{}  ·  {}{target}  ·  {}",
            count(cut.items.len(), "item"),
            format::length(cut.rate.seconds(cut.frames())),
            cut.size
        )
    };
    let additions = [
        (Action::AddCover, icons::LuLayers2),
        (Action::AddTitle, icons::LuType),
        (Action::AddLowerThird, icons::LuPanelBottom),
        (Action::AddCard, icons::LuRectangleHorizontal),
        (Action::AddEndCard, icons::LuFlagTriangleRight),
        (Action::AddLogo, icons::LuImagePlus),
        (Action::AddCaption, icons::LuCaptions),
        (Action::CaptionSpeech, icons::LuEar),
        (Action::AddMusic, icons::LuMusic),
        (Action::AddEffect, icons::LuAudioLines),
        (Action::MakeSound, icons::LuWandSparkles),
        (Action::MatchFilm, icons::LuPalette),
    ];
    view! {
        <div class="row cut-choice">
            <Select label="Cut" options=names value=Signal::derive(move || editor.view.read().cut.name.clone()) on_change=move |name| app().cut.set(name) />
            <IconButton icon=icons::LuPlus label="Make another cut" action=Action::NewCut />
            <Select label="Preview format" options=shapes value=preset on_change=move |name| preset.set(name) />
        </div>
        <div class="row cut-additions" role="group" aria-label="Add">
            {additions.map(|(action, icon)| view! { <IconButton icon label=action.title() action /> })}
        </div>
        <span class="cut-summary muted figures clip">{summary}</span>
    }
}

#[component]
pub fn NewCut(editor: CutEditor, close: Callback<()>) -> impl IntoView {
    let (name, aspect, is_copy) = (RwSignal::new(String::new()), RwSignal::new(String::new()), RwSignal::new(true));
    let (is_of_main, follows) = (editor.view.read_untracked().cut.name == MAIN_CUT, RwSignal::new(true));
    let make = move || {
        let follows = is_of_main && is_copy.get_untracked() && follows.get_untracked();
        let from = is_copy.get_untracked().then(|| editor.view.read_untracked().cut.name.clone());
        let (name, fields) = (
            name.read_untracked().trim().to_owned(),
            vec![field("aspect", aspect.get_untracked()), field("follow_main", if follows { "yes" } else { "no" })],
        );
        spawn_local(async move {
            let creating = async {
                let fields = CutFields::parse(&fields, untrack(rate), &Fields::new())?.into();
                engine::run(ChangeCut {
                    cut: name.clone(),
                    change: CutChange::Create { from, shots: Vec::new(), fields },
                })
                .await
            };
            if edit(creating).await.is_some() {
                app().cut.set(name);
                close.try_run(());
            }
        });
    };
    view! {
        <Dialog title="Make another cut" on_close=close on_submit=make>
            <Field label="Name" help="It uses the same picks, with its own shots, trims and titles.">
                <input class="input" name="name" placeholder="vertical" autofocus autocomplete="off" bind:value=name />
            </Field>
            <Field label="Aspect"><Select label="Aspect" options=owned(ASPECTS) value=aspect on_change=move |chosen| aspect.set(chosen) /></Field>
            <Checkbox label="Start as a copy of this cut" checked=is_copy />
            <Show when=move || is_of_main && is_copy.get()><Checkbox label="Keep following its changes" checked=follows /></Show>
            <Footer label="Make the cut" close disabled=Signal::derive(move || name.read().trim().is_empty()) />
        </Dialog>
    }
}

#[component]
pub fn NewCover(editor: CutEditor, close: Callback<()>) -> impl IntoView {
    const SECONDS: f64 = 2.0;
    let under = untrack(|| editor.item()).and_then(|item| item.shot);
    let option = |shot: &ShotId| {
        Some(field(shot.as_str(), format!("{shot}  {}", untrack(|| app().shot_status(shot))?.shot.sentence)))
    };
    let mut shots = app().order.get_untracked().to_vec();
    // The shot under the playhead is the least likely, so it comes last.
    let next = shots.iter().position(|shot| Some(shot) == under.as_ref()).map_or(0, |place| place + 1);
    shots.rotate_left(next);
    let options: Vec<_> = shots.iter().filter_map(option).collect();
    let (shot, is_inset) =
        (RwSignal::new(options.first().map(|(shot, _)| shot.clone()).unwrap_or_default()), RwSignal::new(false));
    let add = move || {
        let length = untrack(|| {
            app().shot_status(&shot.read().parse().ok()?).map(|it| it.shot.frames(rate()).min(rate().frames(SECONDS)))
        });
        let mut fields = vec![field("shot", shot.get_untracked())];
        fields.extend(length.map(|frames| super::editor::frames_field("length", frames)));
        if is_inset.get_untracked() {
            fields.extend([field("scale", "35%"), field("position", "0.77,0.25")]);
        }
        close.run(());
        editor.add(Addition::Cover, fields);
    };
    view! {
        <Dialog title="Cover with another shot" on_close=close on_submit=add>
            <Field label="Shot" help="Its picture starts at the playhead, and the sound under it goes on.">
                <Select label="Shot" options=options value=shot on_change=move |chosen| shot.set(chosen) />
            </Field>
            <Checkbox label="As a small inset" checked=is_inset />
            <Footer label="Add the cover" close autofocus=true />
        </Dialog>
    }
}
