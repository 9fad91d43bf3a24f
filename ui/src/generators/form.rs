//! Setting up one generator.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::{Error, Result, words::non_empty};

use super::{CHANGED, bindings::Bindings, fetched, setting_line, settings_in};
use crate::{
    engine,
    kit::{Banner, Button, Checkbox, Dialog, Field, PathField, Select, Spinner, Style, Tone, icons, toast},
    settings::Diagnoses,
};

/// The fields that are typed as `generators set` takes them.
const TEXTS: [&str; 12] = [
    "url",
    "model",
    "workflow",
    "run",
    "key_variable",
    "size",
    "concurrency",
    "per_minute",
    "dollars_a_second",
    "dollars_a_take",
    "licence",
    "commercial",
];

#[derive(Clone, Copy)]
struct Form {
    /// The set-up that the form's fields are applied to.
    base: RwSignal<Setup>,
    name: RwSignal<String>,
    texts: [RwSignal<String>; TEXTS.len()],
    slurm: RwSignal<bool>,
    inputs: RwSignal<String>,
    key: RwSignal<String>,
}

impl Form {
    fn of(setup: Setup) -> Self {
        let stored = serde_json::json!(setup);
        let text = |field: &str| match &stored[field] {
            _ if field == "url" => setup.urls.join("\n"),
            serde_json::Value::Null => String::new(),
            value => value.as_str().map_or_else(|| value.to_string(), Into::into),
        };
        let inputs: Vec<_> = setup.settings.iter().map(|(path, value)| setting_line(path, value)).collect();
        Self {
            name: RwSignal::new(setup.name.clone()),
            texts: TEXTS.map(|field| RwSignal::new(text(field))),
            slurm: RwSignal::new(setup.slurm),
            inputs: RwSignal::new(inputs.join("\n")),
            key: RwSignal::default(),
            base: RwSignal::new(setup),
        }
    }

    fn text(self, field: &str) -> RwSignal<String> {
        self.texts[TEXTS.iter().position(|known| *known == field).unwrap_or_default()]
    }

    fn kind(self) -> Kind {
        self.base.read().kind
    }

    /// Resets every field except the name.
    fn choose_kind(self, kind: Kind) {
        self.texts.iter().chain([&self.inputs, &self.key]).for_each(|text| text.set(String::new()));
        self.slurm.set(false);
        self.base.set(Setup { kind, ..Setup::default() });
    }

    fn setup(self, name: String) -> Result<Setup> {
        let mut setup =
            Setup { name, slurm: self.slurm.get(), settings: settings_in(&self.inputs.read())?, ..self.base.get() };
        TEXTS.iter().zip(self.texts).try_for_each(|(field, text)| setup.set(field, &text.read()))?;
        Ok(setup)
    }

    fn input(self, field: &'static str, placeholder: impl Into<TextProp>) -> impl IntoView {
        let placeholder = placeholder.into();
        view! { <input class="input" name=field spellcheck="false" placeholder=move || placeholder.get() bind:value=self.text(field) /> }
    }
}

#[derive(Clone, PartialEq)]
enum Verdict {
    Waiting,
    Tested(Vec<Diagnosis>),
    Refused(Error),
}

#[component]
pub fn SetupForm(setup: Setup, names: Signal<Vec<String>>, close: Callback<()>) -> impl IntoView {
    let is_new = setup.name.is_empty();
    let title = if is_new { "Add a generator".into() } else { format!("Set up {}", setup.name) };
    let (form, presets, verdict) = (Form::of(setup), fetched(|| engine::run(ListModelPresets)), RwSignal::new(None));
    let kind = Memo::new(move |_| form.kind());
    let fitting =
        Memo::new(move |_| presets.get().into_iter().flatten().filter(|it| it.kind == kind.get()).collect::<Vec<_>>());
    // A new local generator starts on its kind's default preset, and a service on a model for each role.
    Effect::new(move || {
        let usual = fitting
            .read()
            .iter()
            .find(|preset| preset.default && matches!(preset.kind, Kind::Onnx | Kind::Sdcpp))
            .map(|it| it.name.clone());
        if let Some(usual) = usual.filter(|_| is_new) {
            form.text("model").set(usual);
        }
    });
    let preset = Memo::new(move |_| fitting.read().iter().find(|it| it.name == *form.text("model").read()).cloned());
    let usual_name = Memo::new(move |_| {
        let stem = preset.get().map_or_else(|| kind.get().name().to_owned(), |preset| preset.name);
        let numbered = (2..).map(|nth| format!("{stem}-{nth}"));
        [stem.clone()].into_iter().chain(numbered).find(|name| !names.read().contains(name)).unwrap_or_default()
    });
    let setup = move || untrack(|| form.setup(non_empty(&form.name.read()).unwrap_or_else(|| usual_name.get())));
    let attempt = move |act: fn(Setup, Option<String>, bool) -> Pending| {
        let (setup, key) = (setup(), non_empty(&form.key.read_untracked()));
        verdict.set(Some(Verdict::Waiting));
        spawn_local(async move {
            match async { act(setup?, key, is_new).await }.await {
                Ok(Some(found)) => drop(verdict.try_set(Some(Verdict::Tested(found)))),
                Ok(None) => {
                    CHANGED.with(Notify::notify);
                    close.try_run(());
                }
                Err(error) => {
                    verdict.try_set(Some(Verdict::Refused(error.clone()))).map_or((), |_| toast::error(&error))
                }
            }
        });
    };
    let verdict_view = move || {
        verdict.get().map(|verdict| match verdict {
            Verdict::Waiting => view! { <div class="row muted"><Spinner />"Checking…"</div> }.into_any(),
            Verdict::Tested(found) => view! { <Diagnoses found /> }.into_any(),
            Verdict::Refused(error) => view! { <Banner tone=Tone::Bad text=error.message /> }.into_any(),
        })
    };
    let kinds =
        Kind::ALL.iter().filter(|&&kind| kind != Kind::Animatic).map(|kind| (kind.name().into(), kind.title().into()));
    let choose_kind = move |name: String| {
        verdict.set(None);
        name.parse().into_iter().for_each(|kind| form.choose_kind(kind));
    };
    let kind_name = Signal::derive(move || kind.get().name().to_owned());
    let options: Vec<(String, String)> = kinds.collect();
    let heading = is_new.then(|| {
        view! {
            <div class="generator-pair">
                <Field label="Kind"><Select label="Kind" options value=kind_name on_change=choose_kind /></Field>
                <Field label="Name"><input class="input" name="name" spellcheck="false" placeholder=usual_name bind:value=form.name /></Field>
            </div>
        }
    });
    let is_busy = Signal::derive(move || verdict.get() == Some(Verdict::Waiting));
    let remove = move |_| {
        let name = form.name.get_untracked();
        spawn_local(async move {
            if crate::state::attempt(engine::run(RemoveGenerator { name })).await.is_some() {
                CHANGED.with(Notify::notify);
                close.try_run(());
            }
        });
    };
    view! {
        <Dialog title class="generator-form" on_close=close on_submit=move || attempt(save)>
            <div class="dialog-scroll stack">
                {heading}
                {move || { let kind = kind.get(); untrack(|| fields(form, kind, fitting, preset)) }}
            </div>
            <div class="generator-verdict" aria-live="polite" hidden=move || verdict.read().is_none()>{verdict_view}</div>
            <footer>
                <Button label="Test connection" icon=icons::LuPlugZap disabled=is_busy on:click=move |_| attempt(test) attr:name="test" />
                {(!is_new).then(|| view! { <Button label="Remove" style=Style::Danger on:click=remove attr:name="remove" /> })}
                <span class="grow"></span>
                <Button label="Cancel" on:click=move |_| close.run(()) />
                <Button label=if is_new { "Add" } else { "Save" } style=Style::Primary submit=true disabled=is_busy />
            </footer>
        </Dialog>
    }
}

/// Gives what a test found, or nothing once the generator is saved.
type Pending = std::pin::Pin<Box<dyn Future<Output = Result<Option<Vec<Diagnosis>>>>>>;

fn save(setup: Setup, key: Option<String>, is_new: bool) -> Pending {
    Box::pin(async move {
        let has_key = key.as_ref().is_some_and(|key| !key.trim().is_empty());
        let saved = engine::run(SaveGenerator { setup, key, is_new }).await?;
        if has_key && !saved.is_in_keychain {
            toast::say(super::connect::NO_KEYCHAIN);
        }
        if is_new {
            super::adopt(saved.generator.name).await;
        }
        Ok(None)
    })
}

fn test(setup: Setup, key: Option<String>, _: bool) -> Pending {
    Box::pin(async move { engine::run(TestGenerator { setup, key }).await.map(Some) })
}

fn fields(form: Form, kind: Kind, fitting: Memo<Vec<ModelPreset>>, preset: Memo<Option<ModelPreset>>) -> impl IntoView {
    let own = match kind {
        Kind::Comfyui => "Your own workflow",
        Kind::Onnx => "A folder, or a name on the hub",
        _ if kind.is_hosted() => "A model for each role, or another",
        _ => "Another model",
    };
    let options = Signal::derive(move || {
        fitting.get().into_iter().map(|it| (it.name, it.title)).chain([(String::new(), own.into())]).collect::<Vec<_>>()
    });
    let chosen = Signal::derive(move || preset.get().map(|preset| preset.name).unwrap_or_default());
    let choose = move |name: String| {
        form.text("model").set(name);
        form.text("workflow").set(String::new());
        form.base.update(|base| base.bind.clear());
    };
    let about = move || {
        let card = preset.get()?.card("");
        let price = card
            .is_priced
            .then(|| format!(" From {}, as of {}.", card.price(), card.price_date.clone().unwrap_or_default()));
        let price = if kind.is_hosted() {
            price.unwrap_or(" Its price is not known: give one below.".into())
        } else {
            String::new()
        };
        Some(
            view! { <span class="field-help selectable">{card.about}{price}<br />"Licence: "{card.licence}". "{card.licence_url}</span> },
        )
    };
    let is_own = Memo::new(move |_| preset.read().is_none());
    let own_model = move || {
        is_own.get().then(|| match kind {
            Kind::Comfyui => {
                let choice = Choice::File { title: "Choose a workflow in API format".into(), kind: FileKind::Workflow };
                view! { <PathField label="Workflow" value=form.text("workflow") choice placeholder="In ComfyUI: File, Export (API)" /> }.into_any()
            }
            Kind::Onnx => {
                let choice = Choice::Folder { title: "Choose the model's folder".into() };
                view! { <PathField label="Folder or hub name" value=form.text("model") choice placeholder="owner/name" /> }.into_any()
            }
            _ => view! { <Field label="Model's id">{form.input("model", if kind.is_hosted() { "Empty for a model for each role" } else { "The name of its file" })}</Field> }.into_any(),
        })
    };
    let variable =
        kind.key_variables().first().map_or("Only for a proxy in front of it".into(), |name| format!("Or set {name}"));
    let has_host = kind.is_hosted() || matches!(kind, Kind::Comfyui | Kind::Sdcpp);
    let for_bindings = Memo::new(move |_| {
        let (model, workflow) = (non_empty(&form.text("model").read()), non_empty(&form.text("workflow").read()));
        let is_ready = kind == Kind::Comfyui
            && (model.is_some() || workflow.as_ref().is_some_and(|it| it.to_lowercase().ends_with(".json")));
        is_ready.then(|| Setup {
            kind,
            model,
            workflow: workflow.map(Into::into),
            bind: form.base.read().bind.clone(),
            ..Setup::default()
        })
    });
    let bind = Callback::new(move |(slot, paths)| form.base.update(|base| drop(base.bind.insert(slot, paths))));
    view! {
        {(kind == Kind::World).then(|| {
            let choice = Choice::File { title: "Choose a checkpoint".into(), kind: FileKind::Checkpoint };
            view! {
                <PathField label="ONNX file" value=form.text("model") choice placeholder="Empty for the sample model" />
                <Field label="Or a program" help="It answers each action with a frame, over its standard input and output.">
                    {form.input("run", "python /path/to/world.py")}
                </Field>
            }
        })}
        {(kind != Kind::Command && kind != Kind::World).then(|| view! {
            <Field label="Model"><Select label="Model" options value=chosen on_change=choose />{about}</Field>
            {own_model}
        })}
        {(kind == Kind::Command).then(|| view! {
            <Field label="Command" help="It gets a recipe file and an output path, at the end or at {recipe} and {output}.">
                {form.input("run", "python /path/to/generate.py")}
            </Field>
        })}
        {(kind == Kind::Comfyui).then(|| view! {
            <Field label="Servers" help="One to a line. Several work as one pool.">
                <textarea class="input" name="url" rows="2" spellcheck="false" placeholder="http://127.0.0.1:8188" bind:value=form.text("url") />
            </Field>
            <Bindings setup=for_bindings bind inputs=form.inputs />
        })}
        {(kind == Kind::Sdcpp).then(|| view! { <Field label="Address">{form.input("url", "http://127.0.0.1:1234")}</Field> })}
        {kind.is_hosted().then(|| view! {
            <div class="generator-pair">
                {key_field(form, variable.clone())}
                <Field label="Address">{form.input("url", "The service's default")}</Field>
            </div>
        })}
        {(!has_host && kind != Kind::World).then(|| view! { <Checkbox label="Run its jobs on Slurm" checked=form.slurm /> })}
        <Field label="Other inputs" help="One INPUT=VALUE to a line. They are part of every recipe.">
            <textarea class="input" name="inputs" rows="2" spellcheck="false" placeholder=if kind == Kind::World { "gravity=1.6" } else { "steps=30" } bind:value=form.inputs />
        </Field>
        {more(form, kind, variable)}
    }
}

fn key_field(form: Form, placeholder: String) -> impl IntoView {
    view! {
        <Field label="Key">
            <input class="input" type="password" name="key" autocomplete="off" placeholder=placeholder bind:value=form.key />
        </Field>
    }
}

fn more(form: Form, kind: Kind, variable: String) -> impl IntoView {
    let uses = [("", "Preset default"), ("true", "Allowed"), ("false", "Not allowed")]
        .map(|(value, words)| (value.into(), words.into()));
    let (options, commercial): (Vec<(String, String)>, _) = (uses.into(), form.text("commercial"));
    view! {
        <details class="generator-more">
            <summary>"Limits, price and licence"</summary>
            <div class="generator-grid">
                <Field label="Jobs at once">{form.input("concurrency", if kind.is_hosted() { "4" } else { "1" })}</Field>
                <Field label="Jobs a minute">{form.input("per_minute", "No limit")}</Field>
                <Field label="Size to ask for">{form.input("size", "Same as the project")}</Field>
                <Field label="Dollars a second">{form.input("dollars_a_second", "")}</Field>
                <Field label="Dollars a take">{form.input("dollars_a_take", "")}</Field>
                <Field label="Commercial use"><Select label="Commercial use" options value=commercial on_change=move |it| commercial.set(it) /></Field>
                <Field label="Licence">{form.input("licence", "")}</Field>
                {(kind.is_hosted() || kind == Kind::Comfyui).then(|| view! { <Field label="Variable with the key">{form.input("key_variable", "")}</Field> })}
                {(kind == Kind::Comfyui).then(|| key_field(form, variable))}
            </div>
        </details>
    }
}
