//! Asks for a brief, and for the endpoint that drafts shots from it.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::words::non_empty;

use crate::generators::filled_roles;
use crate::{
    kit::{Dialog, Field, Footer, Select},
    state::{app, attempt, change_settings},
    tasks::{Background, start_task},
};
use shotlock_api::{ENDPOINT, FilledRole, GeneratorRole};

const COUNTS: [u32; 7] = [4, 6, 8, 12, 16, 24, 40];

/// The endpoint that drafts words, and its model.
#[derive(Clone, Copy)]
pub struct WriterFields {
    endpoint: [RwSignal<String>; 2],
    /// The generator that writes, in which case no endpoint is asked for.
    service: Memo<Option<String>>,
}

impl WriterFields {
    pub fn saved() -> Self {
        let saved = app().settings.get_untracked();
        let roles = filled_roles();
        let is_a_service = |it: &FilledRole| it.role == GeneratorRole::Writer && it.generator != ENDPOINT;
        let service = Memo::new(move |_| {
            roles.get()?.into_iter().find(is_a_service).map(|it| format!("{}, on {}", it.model, it.generator))
        });
        Self {
            endpoint: [saved.writer_url, saved.writer_model].map(|it| RwSignal::new(it.unwrap_or_default())),
            service,
        }
    }

    pub fn is_incomplete(self) -> Signal<bool> {
        Signal::derive(move || {
            self.service.read().is_none() && self.endpoint.iter().any(|field| field.read().trim().is_empty())
        })
    }

    /// Saves the endpoint and the model in the settings, and then starts the task that needs them.
    pub fn start(self, task: impl Background, then: impl FnOnce() + 'static) {
        let [url, model] = self.endpoint.map(|field| non_empty(&field.read_untracked()));
        spawn_local(async move {
            if attempt(change_settings(|it| (it.writer_url, it.writer_model) = (url, model))).await.is_some() {
                start_task(task);
                then();
            }
        });
    }

    pub fn view(self) -> impl IntoView {
        let [url, model] = self.endpoint;
        view! {
            <Show when=move || self.service.read().is_none() fallback=move || view! { <Field label="Writer"><span>{self.service}</span></Field> }>
            <Field label="OpenAI-compatible endpoint"><input class="input" name="url" placeholder="http://127.0.0.1:11434/v1" spellcheck="false" bind:value=url /></Field>
            <Field label="Model"><input class="input" name="model" spellcheck="false" bind:value=model /></Field>
            </Show>
        }
    }
}

#[component]
pub fn BriefDialog(close: Callback<()>) -> impl IntoView {
    let writer = WriterFields::saved();
    let last = untrack(|| app().task(TaskKind::Board)).and_then(|task| Some(task.request::<DraftShots>()?.text));
    let [text, shots] = [last, None].map(|it| RwSignal::new(it.unwrap_or_default()));
    let lacks_a_writer = writer.is_incomplete();
    let is_incomplete = Signal::derive(move || text.read().trim().is_empty() || lacks_a_writer.get());
    let draft = move || {
        let brief = DraftShots {
            text: text.get_untracked(),
            shots: shots.read_untracked().parse().ok(),
            ..DraftShots::default()
        };
        writer.start(brief, move || _ = close.try_run(()));
    };
    let counts = COUNTS.map(|count| (count.to_string(), format!("{count} shots")));
    let options: Vec<_> = [(String::new(), "Automatic".into())].into_iter().chain(counts).collect();
    view! {
        <Dialog title="Draft shots from a brief" class="wide" on_close=close on_submit=draft>
            <Field label="Brief">
                <textarea class="input" name="brief" rows="8" autofocus placeholder="What the film shows, for whom, and how it should feel" bind:value=text />
            </Field>
            <div class="generator-grid">
                {writer.view()}
                <Field label="Length"><Select label="How many shots" options value=shots on_change=move |it| shots.set(it) /></Field>
            </div>
            <p class="field-help">"It is sent the brief and the cast's descriptions. An endpoint gets the key in SHOTLOCK_WRITER_KEY. The shots are added for you to edit."</p>
            <Footer label="Draft shots" close disabled=is_incomplete />
        </Dialog>
    }
}
