//! The actions that work in every room.

use leptos::{prelude::*, task::spawn_local};
use shotlock_model::{
    api::*,
    keys::{Action, Room},
};

use crate::{
    actions::{on, run},
    engine,
    input::typeahead,
    kit::{IconData, Tone, icons, toast},
    state::{Drawer, app, attempt, choose, edit, generate, is_editing, put, spawn_edit, start_work},
};

pub fn answer_everywhere() {
    on(Action::Quit, || spawn_edit(engine::quit()));
    on(Action::Back, toast::close_all);
    on(Action::Unpack, || {
        spawn_local(async {
            if let Some(file) =
                choose(Choice::File { title: "Open a packed project".into(), kind: FileKind::Archive }).await.pop()
            {
                toast::say("Unpacking, into a folder beside the file.");
                attempt(engine::unpack_project(file)).await;
            }
        });
    });
    on(Action::OpenProject, || {
        spawn_local(async {
            if let Some(folder) = choose(Choice::Folder { title: "Open a project's folder".into() }).await.pop() {
                attempt(engine::open_project(folder)).await;
            }
        });
    });
}

pub fn answer_in_a_project() {
    let app = app();
    for &room in Room::ALL {
        on(room.action(), move || put(app.room, room));
    }
    for (action, drawer) in [(Action::Queue, Drawer::Queue), (Action::History, Drawer::History)] {
        on(action, move || app.drawer.update(|open| *open = (*open != Some(drawer)).then_some(drawer)));
    }
    on(Action::CloseProject, || spawn_local(async { attempt(engine::close_project()).await.unwrap_or(()) }));
    typeahead::hold(|action| matches!(action, Some(Action::Undo | Action::Redo)) && is_editing());
    on(Action::Undo, || spawn_local(undo()));
    on(Action::Redo, || spawn_local(redo()));
    on(Action::Generate, || generate(GenerateRequest { wanted: Wanted::Stale, ..GenerateRequest::default() }));
    on(Action::Keyframes, move || {
        app.planning.set(Some(GenerateRequest {
            wanted: Wanted::Stale,
            keyframes: true,
            ..GenerateRequest::default()
        }));
    });
    on(Action::GenerateWith, move || {
        let shots = app.shot.get().iter().map(ShotId::to_string).collect();
        app.planning.set(Some(GenerateRequest { shots, ..GenerateRequest::default() }));
    });
    on(Action::RerunFlagged, || generate(GenerateRequest { wanted: Wanted::Flagged, ..GenerateRequest::default() }));
    on(Action::RerunUntilPass, || start_work(Task::Mend(MendRequest::default())));
    on(Action::AddTakes, move || match app.shot.get() {
        Some(shot) => spawn_local(add_footage(shot)),
        None => toast::say("Select a shot first."),
    });
    on(Action::Verify, || start_work(Task::Verify));
    on(Action::Pack, move || {
        let name = format!("{}.zip", app.project.read().title.replace(['/', '\\', ':'], " "));
        spawn_local(async {
            choose(Choice::Save { title: "Pack the project".into(), name })
                .await
                .pop()
                .map(Task::Pack)
                .into_iter()
                .for_each(start_work);
        });
    });
    on(Action::NextStep, next_step);
}

async fn undo() {
    let Some(what) = app().status.get_untracked().and_then(|status| status.undo.clone()) else {
        return toast::say("There is nothing to undo.");
    };
    if edit(engine::undo()).await.is_some() {
        toast::show(Tone::Neutral, format!("Undone: {what}"), Some(("Redo", Action::Redo)));
    }
}

async fn redo() {
    let Some(what) = app().status.get_untracked().and_then(|status| status.redo.clone()) else {
        return toast::say("There is nothing to redo.");
    };
    if edit(engine::redo()).await.is_some() {
        toast::undoable(format!("Redone: {what}"));
    }
}

async fn add_footage(shot: ShotId) {
    let files = choose(Choice::Files { title: format!("Add footage to shot {shot}"), kind: FileKind::Any }).await;
    if !files.is_empty() {
        start_work(Task::AddTakes { variant: app().variant_of(&shot), shot, files });
    }
}

/// The words and icon of a step's button, and the action behind it.
pub fn step_button(step: Step) -> (&'static str, IconData, Action) {
    match step {
        Step::WriteShots => ("Write shots", icons::LuPencilLine, Action::NewShot),
        Step::SetLook => ("Set the look", icons::LuPalette, Action::GoLook),
        Step::Lock => ("Lock", icons::LuLock, Action::Lock),
        Step::Generate => ("Generate", icons::LuSparkles, Action::Generate),
        Step::AddFootage => ("Add footage", icons::LuFilm, Action::AddTakes),
        Step::Wait => ("Generating", icons::LuClock, Action::Queue),
        Step::Review => ("Review takes", icons::LuEye, Action::GoReview),
        Step::Rerun => ("Re-run flagged", icons::LuRefreshCw, Action::RerunFlagged),
        Step::Check => ("Run QC", icons::LuShieldCheck, Action::RunQc),
        Step::Fix => ("Fix errors", icons::LuOctagonAlert, Action::GoCheck),
        Step::Export => ("Export", icons::LuUpload, Action::Export),
    }
}

fn next_step() {
    let app = app();
    let Some(status) = app.status.get() else { return };
    let waits = |shot: &&ShotStatus| match status.next {
        Step::AddFootage => shot.takes + shot.keyframes == 0,
        Step::Review => shot.is_undecided(),
        _ => false,
    };
    if let Some(first) = status.shots.iter().find(waits) {
        app.shot.set(Some(first.shot.id.clone()));
    }
    run(step_button(status.next).2);
}
