//! The explainer's dialog: its runs, its task card, and the numbers that the film rests on.

mod record;
mod slide;

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::Room;
use shotlock_model::{
    Error, ErrorCode, Result,
    words::{self, non_empty},
};

use crate::{
    engine,
    kit::{Banner, Button, Checkbox, Dialog, Field, IconButton, PathField, Segmented, Select, Style, Tone, icons},
    start,
    state::{app, attempt, choose, refresh},
    tasks,
};

pub use self::{record::RecordDialog, slide::SlideDialog};

/// The fields that are a choice, each with its values and their words. The first is the usual one.
const CHOICES: [(&str, &[(&str, &str)]); 5] = [
    ("audience", &[("", "The public"), ("reviewers", "Reviewers")]),
    (
        "footage",
        &[("", "From the logs"), ("simulated", "Simulated"), ("recorded", "Recorded"), ("generated", "Generated")],
    ),
    ("average", &[("", "Mean"), ("median", "Median"), ("iqm", "Interquartile mean")]),
    (
        "band",
        &[
            ("", "Range of the runs"),
            ("deviation", "Standard deviation"),
            ("interval", "95% bootstrap interval"),
            ("none", "None"),
        ],
    ),
    ("theme", &[("", "Dark"), ("light", "Light")]),
];

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Runs,
    Card,
    Plots,
    Facts,
}

/// A path and its method, as they are typed.
type Row = [ArcRwSignal<String>; 2];

fn row(path: String, method: String) -> Row {
    [path, method].map(ArcRwSignal::new)
}

/// With no project open, the dialog makes a new project.
#[component]
pub fn ExplainDialog(close: Callback<()>) -> impl IntoView {
    let (is_open, loaded) = (app().media_url.read_untracked().is_some(), RwSignal::new(None));
    spawn_local(async move {
        let explainer = if is_open { attempt(engine::run(GetExplainer)).await.flatten() } else { None };
        loaded.try_set(Some(explainer));
    });
    move || loaded.get().map(|explainer| view! { <Form explainer is_open close /> })
}

#[component]
fn Form(explainer: Option<Explainer>, is_open: bool, close: Callback<()>) -> impl IntoView {
    let (is_drafted, mut explainer) = (explainer.is_some(), explainer.unwrap_or_default());
    let task = untrack(|| app().task(TaskKind::Export));
    let last = task.as_ref().and_then(Task::reply::<Explain>).unwrap_or_default();
    let failure = task.as_ref().filter(|task| task.call.is::<Explain>()).and_then(Task::error);
    let failure = failure.filter(|error| error.code != ErrorCode::Cancelled).cloned();
    if let Some(asked) = task.filter(|_| failure.is_some()).and_then(|task| task.request::<Explain>()) {
        explainer.sources = asked.sources.unwrap_or(explainer.sources);
        explainer.anonymous = asked.anonymous.unwrap_or(explainer.anonymous);
        explainer.card.extend(asked.fields);
    }
    let stored =
        explainer.sources.iter().map(|it| row(it.path.display().to_string(), it.method.clone().unwrap_or_default()));
    let rows =
        RwSignal::new(stored.chain(explainer.sources.is_empty().then(Row::default)).enumerate().collect::<Vec<_>>());
    let typed = |name: &str| RwSignal::new(explainer.card.get(name).cloned().unwrap_or_default());
    let (card, plots) = (CARD_FIELDS.map(|(name, ..)| typed(name)), PLOT_FIELDS.map(|(name, ..)| typed(name)));
    let (anonymous, title, location) =
        (RwSignal::new(explainer.anonymous), RwSignal::new("Explainer".to_owned()), RwSignal::new(String::new()));
    let page = RwSignal::new(if !last.changes.is_empty() {
        Page::Facts
    } else if explainer.missing.is_empty() || failure.is_some() {
        Page::Runs
    } else {
        Page::Card
    });
    let refusal = RwSignal::new(failure);
    spawn_local(async move {
        _ = location.try_set(attempt(engine::run(GetProjectsFolder)).await.unwrap_or_default().display().to_string())
    });

    let draft = move || {
        let source = |(_, [path, method]): &(usize, Row)| {
            Some(RunSource { path: non_empty(&path.get())?.into(), method: non_empty(&method.get()) })
        };
        let sources: Vec<_> = rows.read().iter().filter_map(source).collect();
        let fields = CARD_FIELDS
            .iter()
            .zip(card)
            .chain(PLOT_FIELDS.iter().zip(plots))
            .map(|((name, ..), text)| ((*name).into(), text.get()))
            .collect();
        let (has_runs, anonymous) = (!sources.is_empty(), Some(anonymous.get()));
        let (title, location) = (title.get(), location.get());
        let start = async move || -> Result<()> {
            has_runs.then_some(()).ok_or_else(|| Error::bad_input("Name at least one run."))?;
            if app().media_url.read_untracked().is_none() {
                start::create(title, location, Ok(NewProject::default())).await?;
            }
            let mut whole = Vec::new();
            for RunSource { path, method } in sources {
                whole.push(RunSource {
                    path: engine::run(ResolvePath { typed: path, from: PathBase::ProjectOrHome }).await?,
                    method,
                });
            }
            tasks::try_to_start(Explain { sources: Some(whole), fields, anonymous }).await?;
            refresh().await;
            app().room.set(Room::Cut);
            Ok(())
        };
        spawn_local(async move {
            match start().await {
                Ok(()) => _ = close.try_run(()),
                Err(error) => _ = refusal.try_set(Some(error)),
            }
        });
    };
    let source_row = move |(key, [path, method]): (usize, Row)| {
        let [path, method] = [path, method].map(RwSignal::from);
        let browse = move |_| {
            let choosing = choose(Choice::Folder { title: "Choose a run".into() });
            spawn_local(
                async move { _ = choosing.await.first().map(|chosen| path.try_set(chosen.display().to_string())) },
            );
        };
        view! {
            <div class="row explain-source">
                <input class="input" aria-label="Run" placeholder="A folder, a file, or runs/ppo_*" spellcheck="false" autofocus=!is_drafted bind:value=path />
                <IconButton icon=icons::LuFolderOpen label="Choose a run" on:click=browse />
                <input class="input" aria-label="Method" placeholder="Method, such as Ours" bind:value=method />
                <IconButton icon=icons::LuX label="Leave this run out" on:click=move |_| rows.write().retain(|(other, _)| *other != key) />
            </div>
        }
    };
    let add_row = move |_| rows.update(|rows| rows.push((rows.last().map_or(0, |(key, _)| key + 1), Row::default())));
    let card_field = |((name, label, asks), text): ((&'static str, &'static str, &'static str), RwSignal<String>)| {
        let control = match CHOICES.iter().find(|(field, _)| *field == name) {
            Some((_, choices)) => {
                let options = Vec::from_iter(choices.iter().map(|&(value, words)| (value.into(), words.into())));
                view! { <Select label options value=text on_change=move |it| text.set(it) /> }.into_any()
            }
            None => view! { <input class="input" name=name placeholder=explainer.found.get(name).cloned().unwrap_or(asks.into()) bind:value=text /> }.into_any(),
        };
        view! { <label class="explain-field"><span class="field-label">{label}</span>{control}</label> }
    };
    let card_fields = CARD_FIELDS.into_iter().zip(card).map(card_field).collect_view();
    let plot_fields = PLOT_FIELDS.into_iter().zip(plots).map(card_field).collect_view();
    let fact = |Fact { name, value, how, files }| {
        view! { <li><span>{name}</span><strong class="figures">{value}</strong><span class="heading">{format!("{how}. From {}.", words::list(files))}</span></li> }
    };
    let told = |heading: &str, tone, lines: &[String]| {
        let text = format!("{heading}\n{}", lines.join("\n"));
        (!lines.is_empty()).then(|| view! { <Banner tone text /> })
    };
    let (changes, missing) = (
        told("Changed by the last update:", Tone::Info, &last.changes),
        told("Still to fill in:", Tone::Warning, &explainer.missing),
    );
    let pages = [(Page::Runs, "Runs"), (Page::Card, "Task card"), (Page::Plots, "Plots"), (Page::Facts, "Numbers")]
        .into_iter()
        .take(if is_drafted { 4 } else { 3 })
        .collect();
    let hidden = move |own| move || page.get() != own;
    view! {
        <Dialog title=if is_drafted { "The explainer" } else { "Explain a training run" } class="wide explain" on_close=close on_submit=draft>
            <div class="row"><Segmented label="Page" options=pages value=page /></div>
            <div class="dialog-scroll">
                <div class="stack" hidden=hidden(Page::Runs)>
                    <p class="muted">"Logs of Stable-Baselines3, TensorBoard or W&B, LeRobot datasets, tables of episodes and videos. The film is about the first method."</p>
                    <For each=move || rows.get() key=|(key, _)| *key children=source_row />
                    <div class="row"><Button label="Add a run" icon=icons::LuPlus on:click=add_row /></div>
                    <Checkbox label="Anonymous: keep names, logos and paths out, for blind review" checked=anonymous />
                    <Show when=move || !is_open>
                        <Field label="The project's name"><input class="input" name="project" bind:value=title /></Field>
                        <PathField label="In the folder" value=location choice=Choice::Folder { title: "Choose where the project goes".into() } />
                    </Show>
                </div>
                <div class="stack explain-card" hidden=hidden(Page::Card)>{missing}{card_fields}</div>
                <div class="stack explain-card" hidden=hidden(Page::Plots)>{plot_fields}</div>
                <div class="stack selectable" hidden=hidden(Page::Facts)>{changes}<ul class="explain-facts">{explainer.facts.into_iter().map(fact).collect_view()}</ul></div>
            </div>
            {move || refusal.get().map(|error| view! { <Banner tone=Tone::Bad text=error.message /> })}
            <footer>
                <Button label="Close" on:click=move |_| close.run(()) />
                <Button label=if is_drafted { "Update the film" } else { "Draft the film" } style=Style::Primary submit=true />
            </footer>
        </Dialog>
    }
}
