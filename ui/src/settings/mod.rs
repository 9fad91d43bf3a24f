//! This user's settings, and what `doctor` knows of this machine.

mod diagnostics;
mod key_editor;
mod programs;

pub use diagnostics::DiagnosticsDialog;
pub use programs::FirstStart;

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::words::non_empty;

use self::{key_editor::KeyEditor, programs::MissingPrograms};
use crate::{
    engine,
    kit::{Banner, Button, Dialog, Field, Footer, Icon, PathField, Segmented, Tone, toast},
    state::{app, attempt, change_settings},
};

async fn ask_doctor() {
    if let Some(missing) = attempt(engine::run(ListMissingPrograms)).await {
        app().missing_programs.set(missing);
    }
    if let Some(diagnoses) = attempt(engine::run(shotlock_api::Doctor)).await {
        app().diagnoses.set(diagnoses);
    }
}

/// Says what this machine lacks, such as FFmpeg, before any work fails for it.
#[component]
pub fn MachineError() -> impl IntoView {
    move || {
        let error = app().diagnoses.get().into_iter().find(|diagnosis| !diagnosis.ok)?;
        Some(
            view! { <Banner tone=Tone::Bad text=error.detail><Button label="Open settings" action=Action::Settings /></Banner> },
        )
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    General,
    Slurm,
    Keys,
}

#[component]
pub fn SettingsDialog(close: Callback<()>) -> impl IntoView {
    let saved = app().settings.get_untracked();
    let tab = RwSignal::new(Tab::General);
    let name = RwSignal::new(saved.name.unwrap_or_default());
    let ffmpeg = RwSignal::new(saved.ffmpeg.map(|path| path.display().to_string()).unwrap_or_default());
    let slurm_folder = RwSignal::new(saved.slurm_folder.map(|path| path.display().to_string()).unwrap_or_default());
    let slurm_options = RwSignal::new(saved.slurm_options.unwrap_or_default());
    let keymap = RwSignal::new(app().keymap.get_untracked());
    let refusal = RwSignal::new(None);
    spawn_local(ask_doctor());

    let save = move || {
        let (name, keys) = (non_empty(&name.get_untracked()), keymap.get_untracked().0);
        let [ffmpeg, slurm_folder] =
            [ffmpeg, slurm_folder].map(|path| non_empty(&path.get_untracked()).map(PathBuf::from));
        let slurm_options = non_empty(&slurm_options.get_untracked());
        spawn_local(async move {
            let change =
                |all: &mut Settings| *all = Settings { name, ffmpeg, keys, slurm_folder, slurm_options, ..all.clone() };
            if let Err(error) = change_settings(change).await {
                // The dialog may have been closed meanwhile.
                return refusal.try_set(Some(error.clone())).map_or((), |_| toast::error(&error));
            }
            close.try_run(());
            ask_doctor().await;
        });
    };
    let find_shared = Choice::Folder { title: "Choose the shared folder".into() };
    let find_ffmpeg = Choice::File { title: "Find the ffmpeg program".into(), kind: FileKind::Any };
    view! {
        <Dialog title="Settings" class="settings" on_close=close on_submit=save>
            <Segmented label="Settings" options=vec![(Tab::General, "General"), (Tab::Slurm, "Slurm"), (Tab::Keys, "Keys")] value=tab />
            <div class="dialog-scroll stack" hidden=move || tab.get() != Tab::General>
                <Field label="Your name" help="The history says who made each change.">
                    <input class="input" name="name" autofocus placeholder="Your login name" bind:value=name />
                </Field>
                <PathField label="FFmpeg" value=ffmpeg choice=find_ffmpeg placeholder="Looked for in the usual places" />
                <MissingPrograms />
                <Doctor />
            </div>
            <div class="dialog-scroll stack" hidden=move || tab.get() != Tab::Slurm>
                <PathField label="A folder that the nodes share" value=slurm_folder choice=find_shared placeholder="The project's folder" />
                <Field label="More for sbatch" help="Commands and local jobs run as job arrays, where their generator or the plan says so.">
                    <input class="input" placeholder="--partition=gpu --gres=gpu:1" spellcheck="false" bind:value=slurm_options />
                </Field>
            </div>
            {move || (tab.get() == Tab::Keys).then(|| view! { <KeyEditor keymap /> })}
            {move || refusal.get().map(|error: shotlock_model::Error| view! { <Banner tone=Tone::Bad text=error.message /> })}
            <Footer label="Save" close />
        </Dialog>
    }
}

#[component]
fn Doctor() -> impl IntoView {
    view! {
        <section class="field">
            <h3 class="field-label">"This machine"</h3>
            <Diagnoses found=app().diagnoses />
        </section>
    }
}

#[component]
pub fn Diagnoses(#[prop(into)] found: Signal<Vec<Diagnosis>>) -> impl IntoView {
    let line = |Diagnosis { check, ok, detail }| {
        let (tone, word) = if ok { (Tone::Good, "Fine") } else { (Tone::Bad, "Wrong") };
        view! {
            <li data-tone=tone.name()>
                <span role="img" aria-label=word><Icon icon=tone.icon() /></span>
                <strong>{check}</strong>
                <span class="selectable">{detail}</span>
            </li>
        }
    };
    view! { <ul class="settings-list settings-doctor">{move || found.get().into_iter().map(line).collect_view()}</ul> }
}
