//! The actions that work in every room.

use std::sync::Arc;

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::{Action, Room};

use crate::{
    actions::on,
    engine,
    input::typeahead,
    kit::{Tone, toast},
    state::{Drawer, app, attempt, choose, edit, generate, is_editing, put, spawn_edit},
    tasks::{self, start_task},
};

pub fn answer_everywhere() {
    on(Action::Quit, || spawn_edit(engine::run(Quit)));
    on(Action::Back, toast::close_all);
    on(Action::Unpack, || {
        spawn_local(async {
            if let Some(file) =
                choose(Choice::File { title: "Open a packed project".into(), kind: FileKind::Archive }).await.pop()
            {
                toast::say("Unpacking, into a folder beside the file.");
                attempt(engine::run(UnpackProject { archive: file })).await;
            }
        });
    });
    on(Action::OpenProject, || {
        spawn_local(async {
            if let Some(folder) = choose(Choice::Folder { title: "Open a project's folder".into() }).await.pop() {
                attempt(engine::run(OpenProject { folder })).await;
            }
        });
    });
}

pub fn import_notes(file: PathBuf) {
    spawn_local(async move {
        if let Some(imported) = edit(engine::run(ImportNotes { file })).await {
            toast::show(
                Tone::Good,
                format!("{}.", imported.summary),
                (!imported.notes.is_empty()).then_some(("Go to Review", Action::GoReview)),
            );
            toast::warn_all(&imported.warnings);
        }
    });
}

pub fn answer_in_a_project() {
    let app = app();
    on(Action::ImportNotes, || {
        let choosing = choose(Choice::File { title: "Import a client's notes".into(), kind: FileKind::Notes });
        spawn_local(async { choosing.await.into_iter().for_each(import_notes) });
    });
    for &room in Room::ALL {
        on(room.action(), move || put(app.room, room));
    }
    for (action, drawer) in [(Action::Queue, Drawer::Queue), (Action::History, Drawer::History)] {
        on(action, move || app.drawer.update(|open| *open = (*open != Some(drawer)).then_some(drawer)));
    }
    on(Action::CloseProject, || spawn_local(async { _ = attempt(engine::run(CloseProject)).await }));
    typeahead::hold(|action| matches!(action, Some(Action::Undo | Action::Redo)) && is_editing());
    on(Action::Undo, || spawn_local(undo(false)));
    on(Action::UndoAgent, || spawn_local(undo(true)));
    on(Action::Redo, || spawn_local(redo()));
    on(Action::Generate, || generate(Generate { wanted: Wanted::Stale, ..Generate::default() }));
    on(Action::Keyframes, move || {
        app.planning.set(Some(Generate { wanted: Wanted::Stale, keyframes: true, ..Generate::default() }));
    });
    on(Action::GenerateWith, move || {
        let shots = app.shot.get().iter().map(ShotId::to_string).collect();
        app.planning.set(Some(Generate { shots, ..Generate::default() }));
    });
    on(Action::RerunFlagged, || generate(Generate { wanted: Wanted::Flagged, ..Generate::default() }));
    on(Action::RerunUntilPass, || start_task(RerunUntilPass::default()));
    on(Action::AddTakes, move || match app.shot.get() {
        Some(shot) => spawn_local(add_footage(shot)),
        None => toast::say("Select a shot first."),
    });
    on(Action::Verify, || start_task(Verify));
    on(Action::Pack, move || {
        let name = format!("{}.zip", app.project.read().title.replace(['/', '\\', ':'], " "));
        spawn_local(async {
            choose(Choice::Save { title: "Pack the project".into(), name })
                .await
                .pop()
                .map(|output| Pack { output, force: false })
                .into_iter()
                .for_each(start_task);
        });
    });
    on(Action::Direct, move || app.directing.set(Some(Direct { lock: true, music: true, ..Direct::default() })));
}

async fn undo(of_agent: bool) {
    let latest = |status: Arc<Status>| if of_agent { status.agent_undo.clone() } else { status.undo.clone() };
    let Some(what) = app().status.get_untracked().and_then(latest) else {
        return toast::say(if of_agent { "No agent has an edit to undo." } else { "There is nothing to undo." });
    };
    if edit(engine::run(Undo { of_agent })).await.is_some() {
        toast::show(Tone::Neutral, format!("Undone: {what}"), Some(("Redo", Action::Redo)));
    }
}

async fn redo() {
    let Some(what) = app().status.get_untracked().and_then(|status| status.redo.clone()) else {
        return toast::say("There is nothing to redo.");
    };
    if edit(engine::run(Redo)).await.is_some() {
        toast::undoable(format!("Redone: {what}"));
    }
}

async fn add_footage(shot: ShotId) {
    let files = choose(Choice::Files { title: format!("Add footage to shot {shot}"), kind: FileKind::Any }).await;
    if !files.is_empty() {
        tasks::add_footage(shot.clone(), app().variant_of(&shot), files);
    }
}
