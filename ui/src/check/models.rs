//! Consent to fetch the models, where they are kept, and who the cold viewer and the judge are.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::words::{self, non_empty};

use crate::{
    engine,
    kit::{Badge, Banner, Button, Dialog, Field, Footer, Style, TaskProgress, Tone, icons},
    state::{app, attempt, change_settings, query_of},
    tasks::start_task,
};

thread_local! {
    /// Notified when the store or its settings change, which no project's revision tells.
    static CHANGED: ArcTrigger = ArcTrigger::new();
}

fn listed() -> ReadSignal<Option<Models>> {
    let work = Memo::new(|_| app().task(TaskKind::Qc).map(|task| (task.id, task.is_running())));
    query_of(&[], move || {
        // A memo has no sources until it is read.
        work.get();
        CHANGED.with(Track::track);
        engine::run(ListModels)
    })
}

async fn change(change: impl FnOnce(&mut Settings)) -> Option<()> {
    attempt(change_settings(change)).await.inspect(|()| CHANGED.with(Notify::notify))
}

/// The offer to fetch the models, which shows until the person has said yes or no.
#[component]
pub fn Offer() -> impl IntoView {
    let listed = listed();
    let decline =
        |_| spawn_local(async { change(|settings| settings.fetch_models = Some(false)).await.unwrap_or_default() });
    move || {
        let missing = listed.read().as_ref().filter(|listed| listed.consent.is_none())?.missing_bytes();
        let text = format!(
            "Checking the cast, the style, the speech and the clarity needs models, a download of {}.",
            words::bytes(missing)
        );
        (missing > 0).then(|| {
            view! {
                <div class="check-gate check-offer">
                    <Banner tone=Tone::Info text>
                        <Button label="Models…" action=Action::Models />
                        <Button label="No thanks" style=Style::Quiet on:click=decline />
                    </Banner>
                </div>
            }
        })
    }
}

#[component]
pub fn ModelsDialog(close: Callback<()>) -> impl IntoView {
    let listed = listed();
    let [folder, url, model, judge_url, judge_model] = [(); 5].map(|()| RwSignal::new(String::new()));
    spawn_local(async move {
        let settings = attempt(engine::run(GetSettings)).await.unwrap_or_default();
        folder.try_set(settings.models.map(|path| path.display().to_string()).unwrap_or_default());
        url.try_set(settings.viewer_url.unwrap_or_default());
        model.try_set(settings.viewer_model.unwrap_or_default());
        judge_url.try_set(settings.judge_url.unwrap_or_default());
        judge_model.try_set(settings.judge_model.unwrap_or_default());
    });
    let save_then = move |then: fn(Callback<()>)| {
        let [folder, url, model, judge_url, judge_model] =
            [folder, url, model, judge_url, judge_model].map(|text| non_empty(&text.get_untracked()));
        let edit = move |settings: &mut Settings| {
            (settings.models, settings.viewer_url, settings.viewer_model) = (folder.map(PathBuf::from), url, model);
            (settings.judge_url, settings.judge_model) = (judge_url, judge_model);
        };
        spawn_local(async move { change(edit).await.into_iter().for_each(|_| then(close)) });
    };
    let remove = |_| {
        spawn_local(async {
            attempt(engine::run(RemoveModels { name: None }))
                .await
                .into_iter()
                .for_each(|_| CHANGED.with(Notify::notify))
        })
    };
    let cards = move || {
        listed
            .get()
            .into_iter()
            .flat_map(|listed| listed.models)
            .filter(|it| it.present || !it.optional)
            .collect::<Vec<_>>()
    };
    let row = |ModelCard { purpose, source, licence, bytes, present, .. }| {
        let (icon, label, tone) = if present {
            (icons::LuCircleCheck, "Here", Tone::Good)
        } else {
            (icons::LuCircleDashed, "Missing", Tone::Neutral)
        };
        view! {
            <tr>
                <td>{purpose}<p class="muted selectable">{source}</p></td>
                <td>{licence}</td>
                <td class="figures">{words::bytes(bytes)}</td>
                <td><Badge icon label tone /></td>
            </tr>
        }
    };
    let missing = Memo::new(move |_| listed.read().as_ref().map_or(0, Models::missing_bytes));
    let is_busy = Memo::new(|_| app().task(TaskKind::Qc).is_some_and(|work| work.outcome.is_none()));
    let fetch = move || {
        let label = format!("Fetch {}", words::bytes(missing.get()));
        (missing.get() > 0).then(|| view! { <Button label icon=icons::LuDownload disabled=is_busy on:click=move |_| save_then(|_| start_task(PullModels { name: None })) /> })
    };
    view! {
        <Dialog title="Models, the cold viewer and the judge" class="check-models" on_close=close on_submit=move || save_then(|close| close.try_run(()).unwrap_or_default())>
            <div class="dialog-scroll" tabindex="0" role="region" aria-label="Models">
                <table><tbody>{move || cards().into_iter().map(row).collect_view()}</tbody></table>
            </div>
            <div class="row">
                {fetch}
                <div class="grow"><TaskProgress kind=TaskKind::Qc /></div>
                <Button label="Delete all" style=Style::Quiet disabled=Signal::derive(move || is_busy.get() || !cards().iter().any(|card| card.present)) on:click=remove />
            </div>
            <Field label="Folder">
                <input class="input" name="models" placeholder=move || listed.get().map(|listed| listed.folder.display().to_string()) bind:value=folder />
            </Field>
            <div class="project-fields">
                <Field label="Another cold viewer"><input class="input" name="viewer-url" placeholder="http://localhost:11434/v1" bind:value=url /></Field>
                <Field label="The viewer's model"><input class="input" name="viewer-model" bind:value=model /></Field>
            </div>
            <div class="project-fields">
                <Field label="A judge"><input class="input" name="judge-url" placeholder="https://api.openai.com/v1" bind:value=judge_url /></Field>
                <Field label="The judge's model"><input class="input" name="judge-model" bind:value=judge_model /></Field>
            </div>
            <p class="field-help">"The models run on this machine. A viewer and a judge are OpenAI-compatible, with their keys in SHOTLOCK_VIEWER_KEY and SHOTLOCK_JUDGE_KEY. The viewer is sent up to three frames of each pick. The judge is sent four, with the cast’s stills, the references and the shot’s words."</p>
            <Footer label="Save" close />
        </Dialog>
    }
}
