//! Asks for a brief, and for the endpoint that drafts shots from it.

use leptos::{prelude::*, task::spawn_local};
use shotlock_model::{api::*, words::non_empty};

use crate::{
    kit::{Dialog, Field, Footer, Select},
    state::{app, attempt, change_settings, start_work},
};

const COUNTS: [u32; 7] = [4, 6, 8, 12, 16, 24, 40];

#[component]
pub fn BriefDialog(close: Callback<()>) -> impl IntoView {
    let saved = app().settings.get_untracked();
    let last = untrack(|| app().work(TaskKind::AddTakes))
        .and_then(|work| if let Task::Draft(brief) = work.task { Some(brief.text) } else { None });
    let [text, url, model, shots] =
        [last, saved.writer_url, saved.writer_model, None].map(|it| RwSignal::new(it.unwrap_or_default()));
    let is_incomplete = Signal::derive(move || [text, url, model].iter().any(|field| field.read().trim().is_empty()));
    let draft = move || {
        let [writer_url, writer_model] = [url, model].map(|field| non_empty(&field.read_untracked()));
        let brief =
            Brief { text: text.get_untracked(), shots: shots.read_untracked().parse().ok(), ..Brief::default() };
        spawn_local(async move {
            if attempt(change_settings(|it| (it.writer_url, it.writer_model) = (writer_url, writer_model)))
                .await
                .is_some()
            {
                start_work(Task::Draft(brief));
                close.try_run(());
            }
        });
    };
    let counts = COUNTS.map(|count| (count.to_string(), format!("{count} shots")));
    let options: Vec<_> = [(String::new(), "As many as it needs".into())].into_iter().chain(counts).collect();
    view! {
        <Dialog title="Draft shots from a brief" class="wide" on_close=close on_submit=draft>
            <Field label="Brief">
                <textarea class="input" name="brief" rows="8" autofocus placeholder="What the film shows, for whom, and how it should feel" bind:value=text />
            </Field>
            <div class="generator-grid">
                <Field label="OpenAI-compatible endpoint"><input class="input" name="url" placeholder="http://127.0.0.1:11434/v1" spellcheck="false" bind:value=url /></Field>
                <Field label="Model"><input class="input" name="model" spellcheck="false" bind:value=model /></Field>
                <Field label="Length"><Select label="How many shots" options value=shots on_change=move |it| shots.set(it) /></Field>
            </div>
            <p class="field-help">"It is sent the brief and the cast's descriptions, with the key in SHOTLOCK_WRITER_KEY. The shots are added for you to edit."</p>
            <Footer label="Draft shots" close disabled=is_incomplete />
        </Dialog>
    }
}
