//! Adds or changes a slide of one's own, beside a picture of how it will look.

use std::{collections::BTreeMap, time::Duration};

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::{Error, Result, words};

use crate::{
    engine, format,
    kit::{Banner, Button, Dialog, Field, Footer, Segmented, Select, Tone, icons},
    state::{app, attempt, choose},
    tasks,
};

/// The picture is drawn again once typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(200);
const KINDS: [(SlideKind, &str); 6] = [
    (SlideKind::Points, "Points"),
    (SlideKind::Figure, "Figure"),
    (SlideKind::Equation, "Equation"),
    (SlideKind::Table, "Table"),
    (SlideKind::Grid, "Grid of clips"),
    (SlideKind::Deck, "Deck"),
];
const OF_MANY_LINES: [&str; 4] = ["points", "latex", "table", "line"];

type Row = (&'static str, &'static str, &'static str);

fn rows(kind: SlideKind, has_new_file: bool) -> Vec<Row> {
    let pages = match kind {
        SlideKind::Deck if has_new_file => Some(("pages", "Pages", "All, or such as 1, 4-6")),
        SlideKind::Figure if has_new_file => Some(("page", "Page of a PDF", "1")),
        _ => None,
    };
    pages.into_iter().chain(kind.fields()).chain([("line", "What is said", "The narrator's line")]).collect()
}

/// The words on the button that chooses the kind's files, and what it chooses.
fn files_of(kind: SlideKind) -> Option<(&'static str, Choice)> {
    let one = |title: &'static str, kind| Some((title, Choice::File { title: title.into(), kind }));
    match kind {
        SlideKind::Points | SlideKind::Equation => None,
        SlideKind::Figure => one("Choose a figure", FileKind::Figure),
        SlideKind::Deck => one("Choose a PDF", FileKind::Figure),
        SlideKind::Table => one("Choose a table", FileKind::Table),
        SlideKind::Grid => Some(("Choose clips", Choice::Files { title: "Choose clips".into(), kind: FileKind::Clip })),
    }
}

/// `start` names the slide to change, or else the kind and the files of a new one.
#[component]
pub fn SlideDialog(start: SetSlide, close: Callback<()>) -> impl IntoView {
    let loaded = RwSignal::new(None);
    spawn_local(async move { _ = loaded.try_set(attempt(engine::run(GetExplainer)).await) });
    move || {
        loaded
            .get()
            .map(|explainer| view! { <Form start=start.clone() explainer=explainer.unwrap_or_default() close /> })
    }
}

#[component]
fn Form(start: SetSlide, explainer: Explainer, close: Callback<()>) -> impl IntoView {
    let own = start.shot.as_ref().and_then(|shot| explainer.slide(&shot.parse().ok()?)).cloned();
    let (is_new, kind) = (own.is_none(), RwSignal::new(own.as_ref().map_or(start.kind, |own| own.kind)));
    let line = own.as_ref().and_then(|own| untrack(|| app().shot_status(&own.shot))?.shot.line);
    let stored = own.iter().flat_map(|own| own.fields.clone()).chain(line.map(|line| ("line".into(), line)));
    let typed = RwSignal::new(BTreeMap::<String, String>::from_iter(stored));
    let (shot, files) = (StoredValue::new(start.shot), RwSignal::new(start.files));
    let shown_rows = Memo::new(move |_| rows(kind.get(), !files.read().is_empty()));
    let request = Memo::new(move |_| {
        let fields = shown_rows
            .get()
            .into_iter()
            .filter_map(|(name, ..)| Some((name.to_owned(), typed.read().get(name)?.clone())));
        (kind.get(), if files_of(kind.get()).is_some() { files.get() } else { Vec::new() }, fields.collect::<Vec<_>>())
    });
    let asked = move || {
        let (kind, files, fields) = request.get_untracked();
        SetSlide { shot: shot.get_value(), kind, files, fields }
    };
    let is_blank = move || {
        is_new && request.with(|(_, files, fields)| files.is_empty() && fields.iter().all(|(_, text)| text.is_empty()))
    };

    let (picture, refusal) = (RwSignal::new(None), RwSignal::new(None::<Error>));
    Effect::new(move || {
        let (wanted, is_blank) = (request.get(), is_blank());
        let is_current = move || request.try_with_untracked(|now| *now == wanted) == Some(true);
        let draw = async move {
            if !is_current() {
                return;
            }
            let drawn: Result<_> =
                if is_blank { Ok(None) } else { engine::run(PreviewSlide { slide: asked() }).await.map(Some) };
            if is_current() {
                refusal.set(drawn.map(|drawn| picture.set(drawn)).err());
            }
        };
        set_timeout(move || spawn_local(draw), PAUSE);
    });
    let save = move || {
        spawn_local(async move {
            // The dialog stays open on a fault, so that nothing which was typed is lost.
            let slide = asked();
            let checked = engine::run(PreviewSlide { slide: slide.clone() }).await;
            match async {
                checked?;
                tasks::try_to_start(slide).await
            }
            .await
            {
                Ok(_) => _ = close.try_run(()),
                Err(error) => _ = refusal.try_set(Some(error)),
            }
        })
    };

    let last_typed_in = StoredValue::new("line");
    let row = move |(name, label, example): Row| {
        let text = move || typed.read().get(name).cloned().unwrap_or_default();
        let keep = move |event| _ = typed.write().insert(name.into(), event_target_value(&event));
        let note = move |_| last_typed_in.set_value(name);
        let control = if OF_MANY_LINES.contains(&name) {
            view! { <textarea class="input" name=name rows=if name == "line" { 3 } else { 4 } placeholder=example spellcheck="false" prop:value=text on:input=keep on:focus=note></textarea> }.into_any()
        } else {
            view! { <input class="input" name=name placeholder=example autofocus=name == "heading" prop:value=text on:input=keep on:focus=note /> }.into_any()
        };
        view! { <Field label>{control}</Field> }
    };
    let kept_files = words::list(own.iter().flat_map(|own| &own.files).map(|file| &file.name));
    let file_row = move || {
        let (label, choice) = files_of(kind.get())?;
        let pick = move |_| {
            let choosing = choose(choice.clone());
            spawn_local(async move {
                _ = Some(choosing.await).filter(|chosen| !chosen.is_empty()).map(|chosen| files.try_set(chosen))
            });
        };
        let chosen = words::list(files.read().iter().map(|file| format::file_name(&file.to_string_lossy())));
        let names = if chosen.is_empty() { kept_files.clone() } else { chosen };
        Some(
            view! { <div class="row"><Button label=format!("{label}…") icon=icons::LuFolderOpen on:click=pick /><span class="muted clip grow">{names}</span></div> },
        )
    };
    let facts = (!explainer.facts.is_empty()).then(|| {
        let option = |fact: &Fact| (fact.name.clone(), format!("{}: {}", fact.name, fact.short_value()));
        let options: Vec<_> = [(String::new(), "Put in a number from the logs…".into())]
            .into_iter()
            .chain(explainer.facts.iter().map(option))
            .collect();
        let put_in = move |name: String| {
            typed.write().entry(last_typed_in.get_value().into()).or_default().push_str(&format!("{{{{{name}}}}}"))
        };
        view! { <Select label="Put in a number" options value=String::new() on_change=put_in /> }
    });
    view! {
        <Dialog title=if is_new { "Add a slide" } else { "Change the slide" } class="slide" on_close=close on_submit=save>
            <Show when=move || is_new><div class="row"><Segmented label="Kind" options=KINDS.to_vec() value=kind /></div></Show>
            <div class="slide-body">
                <div class="stack slide-fields">{file_row}<For each=move || shown_rows.get() key=|row| row.0 children=row /></div>
                <div class="stack">
                    <div class="slide-preview" data-outdated=move || refusal.read().is_some()>
                        {move || match picture.get() {
                            Some(src) => view! { <img src=src alt="The slide as it will look" /> }.into_any(),
                            None => view! { <span class="muted">"The slide shows here as you write it."</span> }.into_any(),
                        }}
                    </div>
                    {move || refusal.get().map(|error| view! { <Banner tone=Tone::Warning text=error.message /> })}
                    {facts}
                    <p class="muted">"LaTeX between dollar signs is typeset. A number from the logs changes when they do."</p>
                </div>
            </div>
            <Footer label=if is_new { "Add the slide" } else { "Save the slide" } close disabled=Signal::derive(is_blank) />
        </Dialog>
    }
}
