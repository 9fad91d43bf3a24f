//! The export dialog.

use std::path::Path;

use leptos::{prelude::*, task::spawn_local};
use shotlock_model::{api::*, words::non_empty};

use crate::{
    check::gate::{Gate, Obstacles},
    engine,
    kit::{Button, Dialog, Field, PathField, Segmented, Select, Style},
    state::{app, attempt, start_work},
};

const MOST_NAME_CHARS: usize = 60;

#[component]
pub fn ExportDialog(close: Callback<()>) -> impl IntoView {
    let gate_closed = app().select(|status| Obstacles::of(status).close_the_gate());
    let last = match untrack(|| app().work(TaskKind::Export)).map(|work| work.task) {
        Some(Task::Export(request)) => request,
        _ => ExportRequest { preset: DEFAULT_PRESET.into(), ..ExportRequest::default() },
    };
    let exports = app().status.read_untracked().as_ref().map(|status| Path::new(&status.root).join("exports"));
    let last_path = last.output.strip_prefix(exports.unwrap_or_default()).unwrap_or(&last.output);
    let last_name = usual_name(&last.preset, last.draft);
    let (preset, path) = (RwSignal::new(last.preset), RwSignal::new(last_path.display().to_string()));
    let draft = RwSignal::new(gate_closed.get_untracked());
    let presets = RwSignal::new(Vec::<Preset>::new());
    spawn_local(async move {
        let all = attempt(engine::presets()).await.unwrap_or_default();
        presets.try_set(all.into_iter().filter(|preset| preset.encoder.is_some()).collect());
    });
    let options = Signal::derive(move || {
        presets.read().iter().map(|each| (each.name.clone(), each.title.clone())).collect::<Vec<_>>()
    });
    let about_preset =
        move || presets.read().iter().find(|each| each.name == *preset.read()).map(|each| each.source.clone());
    let about_draft = move || match draft.get() {
        true => "Takes stand in for missing picks, QC is skipped, and the picture is marked DRAFT.",
        false => "Runs QC first. It needs a pick for every shot and no open error.",
    };
    let name = Memo::new(move |_| usual_name(&preset.read(), draft.get()));
    // The name follows the other choices, until a person gives one of their own.
    Effect::new(move |before: Option<String>| {
        let typed = path.get_untracked();
        if let Some(folder) =
            typed.strip_suffix(before.as_ref().unwrap_or(&last_name)).or(typed.is_empty().then_some(""))
            && (folder.is_empty() || folder.ends_with(['/', '\\']))
        {
            path.set(format!("{folder}{}", name.read()));
        }
        name.get()
    });
    let choice = Signal::derive(move || Choice::Save { title: "Export the film".into(), name: name.get() });
    let export = move || {
        let mut output = PathBuf::from(non_empty(&path.read_untracked()).unwrap_or_else(|| name.get_untracked()));
        if output.extension().is_none() {
            output.set_extension("mp4");
        }
        start_work(Task::Export(ExportRequest {
            preset: preset.get_untracked(),
            output,
            cut: None,
            draft: draft.get_untracked(),
        }));
        close.run(());
    };
    view! {
        <Dialog title="Export the film" class="cut-export" on_close=close on_submit=export>
            <Gate />
            <div class="field">
                <div class="row"><Segmented label="Final or draft" options=vec![(false, "Final"), (true, "Draft")] value=draft /></div>
                <span class="field-help">{about_draft}</span>
            </div>
            <Field label="Preset">
                <Select label="Preset" options value=preset on_change=move |name| preset.set(name) />
                <span class="field-help">{about_preset}</span>
            </Field>
            <div class="field">
                <PathField label="File" value=path choice />
                <span class="field-help">"A name alone goes in the project's exports folder. A file of that name is replaced."</span>
            </div>
            <footer>
                <Button label="Cancel" on:click=move |_| close.run(()) />
                <Button label=move || if draft.get() { "Export a draft" } else { "Export" } style=Style::Primary submit=true attr:autofocus=true />
            </footer>
        </Dialog>
    }
}

/// From the title, and such that a draft or another preset does not replace the master.
fn usual_name(preset: &str, draft: bool) -> String {
    let title: String = app().project.read_untracked().title.to_lowercase().chars().take(MOST_NAME_CHARS).collect();
    let mut words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.extend(words.is_empty().then_some("film"));
    words.extend((preset != DEFAULT_PRESET).then_some(preset));
    words.extend(draft.then_some("draft"));
    format!("{}.mp4", words.join("-"))
}
