//! What the Cut room offers for slides and for one's own voice.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::Action;

use super::editor::CutEditor;
use crate::{
    actions::on,
    explain::{RecordDialog, SlideDialog},
    kit::{Tone, dialog_for, toast},
    shell::Opens,
    state::{app, choose},
    tasks::start_task,
};

const CLIPS: [&str; 6] = ["mp4", "mov", "mkv", "webm", "avi", "gif"];

/// The slide that dropped files ask for. In an explainer, a picture is a figure and not a logo. A table is a signal only
/// where it is dropped while footage is at the playhead.
pub fn slide_from(editor: CutEditor, files: &[PathBuf]) -> Option<SetSlide> {
    let ending = |file: &PathBuf| file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let (is_an_explainer, item) = untrack(|| (editor.is_an_explainer(), editor.item()));
    let kind = match files {
        [_, _, ..] if files.iter().all(|file| CLIPS.contains(&&*ending(file))) => SlideKind::Grid,
        [file] => match &*ending(file) {
            "pdf" => SlideKind::Deck,
            "svg" => SlideKind::Figure,
            "md" => SlideKind::Table,
            "tex" => SlideKind::Equation,
            "csv" | "tsv" if is_an_explainer && item.as_ref().is_none_or(Item::is_drawn) => SlideKind::Table,
            still if is_an_explainer && crate::board::STILLS.contains(&still) => SlideKind::Figure,
            _ => return None,
        },
        _ => return None,
    };
    Some(SetSlide { kind, files: files.to_vec(), ..SetSlide::default() })
}

/// `slide` is what the slide's dialog is open for.
#[component]
pub fn Explaining(editor: CutEditor, slide: RwSignal<Option<SetSlide>>) -> impl IntoView {
    let shot_here = move || untrack(|| editor.item()).and_then(|item| item.shot);
    on(Action::AddSlide, move || slide.set(Some(SetSlide::default())));
    on(Action::EditSlide, move || {
        match shot_here().filter(|shot| editor.view.read_untracked().own_slides.contains(shot)) {
            Some(shot) => slide.set(Some(SetSlide { shot: Some(shot.to_string()), ..SetSlide::default() })),
            None => toast::show(
                Tone::Info,
                "The playhead is not on a slide of your own.",
                Some(("Add one…", Action::AddSlide)),
            ),
        }
    });
    on(Action::SaveSvg, move || {
        let shot = shot_here().map(|shot| shot.to_string());
        let name = format!("slide-{}.svg", shot.as_deref().unwrap_or("curves"));
        spawn_local(async move {
            if let Some(output) = choose(Choice::Save { title: "Save the slide for a paper".into(), name }).await.pop()
            {
                start_task(WriteSvg { shot, output, force: false });
            }
        });
    });
    show_new_slides(editor);
    let record = move |close| {
        let lines = editor.view.read_untracked().lines.clone();
        let here = untrack(|| editor.item()).and_then(|item| lines.iter().find(|(id, _)| *id == item.id).cloned());
        view! { <RecordDialog lines here close /> }
    };
    view! {
        {dialog_for(slide, |start, close| view! { <SlideDialog start close /> })}
        <Opens action=Action::Record dialog=record />
    }
}

/// Takes the playhead well into a slide that has just been drawn, where most of it shows.
fn show_new_slides(editor: CutEditor) {
    let drawn = || {
        app().task(TaskKind::Export).and_then(|task| Some((task.id, task.reply::<SetSlide>()?.first()?.shot.clone())))
    };
    let shown = StoredValue::new(untrack(drawn));
    Effect::new(move || {
        let (drawn, view) = (drawn(), editor.view.get());
        let item = view
            .cut
            .items
            .iter()
            .find(|item| item.source.is_some() && item.shot.as_ref() == drawn.as_ref().map(|(_, shot)| shot));
        if let Some(item) = item.filter(|_| drawn.is_some() && shown.get_value() != drawn) {
            shown.set_value(drawn);
            untrack(|| editor.go_to(item.start + item.frames * 3 / 4));
        }
    });
}
