//! The export dialog.

use std::path::Path;

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::{
    Result,
    path::{file_name, inside, with_file_name},
    words::non_empty,
};

use super::{presets::preset_groups, scope};
use crate::{
    check::gate::GateBanner,
    engine, format,
    input::typeahead,
    kit::{Banner, Checkbox, Dialog, Footer, PathField, Segmented, Tone},
    state::{app, attempt, put, query},
    tasks::start_task,
};

const MOST_NAME_CHARS: usize = 60;

/// `shown_as` is the preset of the preview.
#[component]
pub fn ExportDialog(
    edit: Edit,
    cut: String,
    shown_as: String,
    mut presets: Vec<Preset>,
    close: Callback<()>,
) -> impl IntoView {
    let mut last = match untrack(|| app().task(TaskKind::Export)).and_then(|task| task.request::<Export>()) {
        Some(request) if request.cut.as_ref() == Some(&cut) => request,
        _ => Export { preset: DEFAULT_PRESET.into(), ..Export::default() },
    };
    presets.sort_by_key(|preset| (preset.name != DEFAULT_PRESET, preset.title.clone()));
    let title = if cut == MAIN_CUT { "Export the film".into() } else { format!("Export the cut {cut}") };
    let (cut, presets) = (StoredValue::new(cut), StoredValue::new(presets));
    let usual = move |names: &str, draft| {
        usual_name(&cut.read_value(), presets.read_value().iter().find(|it| it.name == names), draft)
    };
    let root = app().status.read_untracked().as_ref().map(|status| status.root.clone()).unwrap_or_default();
    let output = last.output.to_string_lossy();
    let last_path = inside(&output, &root).and_then(|within| inside(within, "exports")).unwrap_or(&output);
    let (last_name, path) = (usual(&last.preset, last.draft), RwSignal::new(last_path.to_owned()));
    if shown_as != DEFAULT_PRESET {
        last.preset = shown_as;
    }
    let chosen = RwSignal::new(Vec::from_iter(last.preset.split(',').map(str::to_owned)));
    let endings = app().status.read_untracked().as_ref().map(|status| status.story.endings.clone()).unwrap_or_default();
    let way = RwSignal::new(
        last.path
            .clone()
            .or(endings.first().cloned())
            .filter(|_| *cut.read_value() == MAIN_CUT && !endings.is_empty())
            .unwrap_or_default(),
    );
    let takes_a_way =
        Memo::new(move |_| !chosen.read().iter().any(|name| scope::writes_a_folder(name, &presets.read_value())));
    let named_way = move || non_empty(&way.read()).filter(|_| takes_a_way.get());
    let media = RwSignal::new(last.media.unwrap_or_default());
    let is_for_an_editor = Memo::new(move |_| {
        presets.read_value().iter().any(|it| it.is_for_an_editor() && chosen.read().contains(&it.name))
    });
    let wanted = Memo::new(move |_| Export {
        media: is_for_an_editor.get().then(|| media.get()),
        preset: chosen.read().join(","),
        cut: Some(cut.get_value()),
        path: named_way(),
        ..Export::default()
    });
    let (gate, misread) = scope::gate_of(wanted);
    let draft = RwSignal::new(false);
    // The draft option follows the gate, until a person chooses otherwise.
    Effect::new(move |followed: Option<Option<bool>>| {
        let is_closed = scope::is_closed(&gate.read());
        let follows = followed.is_none_or(|last| last == Some(draft.get_untracked()));
        follows.then(|| put(draft, is_closed)).map(|()| is_closed)
    });
    let about_way = move || {
        let usual = "An ending, or choices with commas between them. With none, the film is every shot in turn.";
        misread.get().map_or(usual.into(), |error| error.message)
    };
    let ways = (!endings.is_empty()).then(|| {
        let options = endings.into_iter().map(|ending| view! { <option value=ending></option> }).collect_view();
        view! {
            <label class="field" hidden=move || !takes_a_way.get()>
                <span class="field-label">"Path through the story"</span>
                <input class="input" name="path" list="cut-endings" bind:value=way /><datalist id="cut-endings">{options}</datalist>
                <span class="field-help" role="status">{about_way}</span>
            </label>
        }
    });
    let groups = preset_groups(&presets.read_value(), &edit, chosen);
    let can_be_marked = move || {
        let is_marked = Preset::marks_a_draft;
        presets
            .read_value()
            .iter()
            .filter(|preset| chosen.read().contains(&preset.name))
            .map(is_marked)
            .collect::<Vec<_>>()
    };
    let about_draft = move || match (draft.get(), can_be_marked()) {
        (false, _) => "Runs all three passes of QC first. It needs a pick for every shot and no open error.",
        (true, marks) if !marks.contains(&false) => {
            "Takes stand in for missing picks, QC is skipped, and the picture is marked DRAFT."
        }
        (true, marks) if marks.contains(&true) => {
            "Takes stand in for missing picks, and QC is skipped. Films are marked DRAFT, and editors' files are not."
        }
        (true, _) => "Takes stand in for missing picks, and QC is skipped. These files are not marked.",
    };
    let about_file = move || match chosen.read().len() {
        1 if !takes_a_way.get() => {
            "This is a folder. Exporting into it again writes only what changed, and keeps your edits."
        }
        0 | 1 => "A name alone goes in the project's exports folder. An earlier export of that name is replaced.",
        _ => "Each preset adds its own name and ending to this.",
    };
    let name = Memo::new(move |_| usual(&chosen.read().join(","), draft.get()));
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
    let placed = Memo::new(move |_| {
        let typed = non_empty(&path.read()).unwrap_or_else(|| name.get());
        // A folder may be typed with a separator at its end.
        let typed = Some(typed.trim_end_matches(['/', '\\'])).filter(|it| !it.is_empty()).unwrap_or(&typed);
        let mut file = PathBuf::from(file_name(typed));
        if let Some(usual) = Path::new(&name.get()).extension().filter(|_| file.extension().is_none()) {
            file.set_extension(usual);
        }
        Export { output: with_file_name(typed, &file.to_string_lossy()).into(), ..wanted.get() }
    });
    // A name that is half typed may be refused, which the export itself tells if it is asked for.
    let next = query(move || {
        let request = placed.get();
        async move { Ok(next_version(request).await.ok().flatten()) }
    });
    let (force, with_recipes) = (RwSignal::new(false), RwSignal::new(false));
    // Permission to replace one file is not permission to replace another.
    Effect::new(move || placed.with(|_| put(force, false)));
    let offer = move || {
        let next = format::file_name(&next.get().flatten()?.to_string_lossy());
        let text = move || match force.get() {
            true => "A file that you made or changed will be replaced.".into(),
            false => format!("This would replace a file that you made or changed, so it is saved as {next}."),
        };
        Some(view! { <Banner tone=Tone::Warning text><Checkbox label="Replace it" checked=force /></Banner> })
    };
    let export = move || {
        let mut request = untrack(|| Export {
            draft: draft.get(),
            force: force.get(),
            with_recipes: with_recipes.get(),
            ..placed.get()
        });
        close.run(());
        spawn_local(async move {
            // The engine is asked again, since the answer on show may be for a name that has been typed over.
            if !request.force
                && let Ok(Some(next)) = next_version(request.clone()).await
            {
                request.output = next;
            }
            if let Some(request) = attempt(in_full(request)).await {
                start_task(request);
            }
        });
    };
    // Whether the dialog offers a draft depends on the gate, so the dialog waits for the gate.
    let is_ready = Memo::new(move |_| gate.read().is_some() || misread.read().is_some());
    typeahead::hold(move |_| !is_ready.get());
    let dialog = StoredValue::new_local(Some(move || {
        view! {
            <Dialog title class="cut-export" on_close=close on_submit=export>
                <GateBanner gate />
                <div class="field">
                    <div class="row"><Segmented label="Final or draft" options=vec![(false, "Final"), (true, "Draft")] value=draft /></div>
                    <span class="field-help">{about_draft}</span>
                </div>
                <div class="dialog-scroll cut-formats">{groups}</div>
                <div class="row" hidden=move || !is_for_an_editor.get()>
                    <span class="field-label">"The timeline links to"</span>
                    <Segmented label="Media" options=vec![(EditorMedia::Originals, "The original files"), (EditorMedia::Rendered, "Rendered ProRes")] value=media />
                </div>
                {ways}
                <div class="field">
                    <PathField label="File" value=path choice />
                    <span class="field-help" hidden=move || next.get().flatten().is_some()>{about_file}</span>
                </div>
                {offer}
                <Checkbox label="Send prompts, review notes and who picked each take with it" checked=with_recipes />
                <Footer label=move || if draft.get() { "Export a draft" } else { "Export" } close disabled=Signal::derive(move || chosen.read().is_empty()) autofocus=true />
            </Dialog>
        }
    }));
    move || is_ready.get().then(|| dialog.write_value().take().map(|dialog| dialog()))
}

async fn in_full(request: Export) -> Result<Export> {
    let output = engine::run(ResolvePath { typed: request.output, from: PathBase::Exports }).await?;
    Ok(Export { output, ..request })
}

/// The name to save under where the requested name is a person's file. Only the last part of the typed path changes.
async fn next_version(request: Export) -> Result<Option<PathBuf>> {
    let typed = request.output.display().to_string();
    let next = engine::run(FindNextVersion { export: in_full(request).await? }).await?;
    Ok(next.map(|next| with_file_name(&typed, file_name(&next.to_string_lossy())).into()))
}

/// A file name made from the title, such that a draft, another cut or another preset does not replace the master.
/// `preset` is `None` where several are chosen.
fn usual_name(cut: &str, preset: Option<&Preset>, draft: bool) -> String {
    let title: String = app().project.read_untracked().title.to_lowercase().chars().take(MOST_NAME_CHARS).collect();
    let mut words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.extend(words.is_empty().then_some("film"));
    words.extend((cut != MAIN_CUT).then_some(cut));
    words.extend(preset.map(|preset| preset.name.as_str()).filter(|&name| name != DEFAULT_PRESET));
    words.extend(draft.then_some("draft"));
    if preset.is_some_and(Preset::writes_a_folder) {
        return words.join("-");
    }
    format!("{}.{}", words.join("-"), preset.and_then(|preset| preset.extensions().first()).unwrap_or(&"mp4"))
}
