//! Shot lists, plates and footage, chosen in a dialog or dropped on the room.

use std::path::Path;

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::Action;

use super::{dialogs::Question, edits, state::Board};
use crate::{
    actions,
    engine::{self, labels},
    kit::{Tone, toast},
    state::{attempt, choose, edit},
    tasks::{self, start_task},
};

const SHOT_LISTS: [&str; 14] =
    ["txt", "md", "markdown", "csv", "tsv", "xlsx", "xlsm", "xls", "ods", "docx", "fdx", "fountain", "spmd", "ink"];
/// GIF is not listed, since a GIF is nearly always a clip.
pub const STILLS: [&str; 13] =
    ["jpg", "jpeg", "png", "webp", "tif", "tiff", "bmp", "tga", "qoi", "avif", "heic", "heif", "exr"];

pub fn answer_keys(board: Board) {
    actions::on(Action::ImportShots, move || {
        spawn_local(async move {
            let choice = Choice::File { title: "Import a shot list".into(), kind: FileKind::ShotList };
            choose(choice).await.into_iter().for_each(|file| import(board, file));
        });
    });
    actions::on(Action::ExportShots, || spawn_local(export()));
    edits::on_chosen(board, Action::EstimateDepth, |shots| start_task(EstimateDepth { shots: labels(&shots) }));
    edits::on_chosen(board, Action::SetPlate, |shots| choose_still(shots, "plate", "plate"));
}

/// Asks for a picture, and sets `field` of the shots to it.
pub fn choose_still(shots: Vec<ShotId>, field: &'static str, noun: &str) {
    let choice = Choice::File {
        title: format!("Choose {} for {}", with_article(noun), edits::naming(&shots)),
        kind: FileKind::Still,
    };
    spawn_local(async move {
        if let Some(file) = choose(choice).await.pop() {
            edits::set(shots, vec![(field, text_of(&file))]);
        }
    });
}

pub fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" })
}

fn import(board: Board, file: PathBuf) {
    edits::in_turn(async move {
        let name = file_name(&file);
        let Some(report) = edit(engine::run(ImportShots { file })).await else { return };
        let said = format!("Imported {name}: {} added, {} updated.", report.added.len(), report.updated.len());
        if !board.is_open() {
            toast::say(said);
            return toast::warn_all(&report.warnings.iter().map(Warning::to_string).collect::<Vec<_>>());
        }
        board.show_all();
        report.added.first().into_iter().for_each(|first| board.go_to(first.clone()));
        if !report.warnings.is_empty() || !report.missing.is_empty() {
            board.question.set(Some(Question::Imported(name, report)));
        } else if report.added.is_empty() && report.updated.is_empty() {
            toast::say(format!("The shots already match {name}."));
        } else {
            toast::undoable(said);
        }
    });
}

async fn export() {
    let choice = Choice::Save { title: "Export the shot list".into(), name: "shots.csv".into() };
    let Some(file) = choose(choice).await.pop() else { return };
    if attempt(engine::run(ExportShots { file: file.clone(), force: false })).await.is_some() {
        toast::show(Tone::Good, format!("Exported the shot list to {}.", file_name(&file)), None);
    }
}

pub fn drop_on_room(board: Board, files: Vec<PathBuf>) {
    let files = import_lists(board, files);
    if !files.is_empty() {
        start_task(AddToBin { files });
    }
}

/// A still is the plate, with its depth map if one is named so. Anything else is footage.
pub fn drop_on_shot(board: Board, shot: ShotId, files: Vec<PathBuf>) {
    let files = import_lists(board, files);
    let is_depth = |file: &&PathBuf| file_name(file).to_lowercase().contains("depth");
    let (depths, plates): (Vec<_>, Vec<_>) = files.iter().partition(is_depth);
    if files.is_empty() {
        return;
    }
    board.go_to(shot.clone());
    if depths.len() > 1 || plates.len() > 1 || !files.iter().all(|file| is_one_of(file, &STILLS)) {
        return tasks::add_footage(shot, None, files);
    }
    let named = |field, files: Vec<&PathBuf>| files.first().map(|file| (field, text_of(file)));
    edits::set(vec![shot], named("plate", plates).into_iter().chain(named("depth", depths)).collect());
}

/// Imports the shot lists among `files`, and returns the rest.
fn import_lists(board: Board, files: Vec<PathBuf>) -> Vec<PathBuf> {
    let (lists, rest): (Vec<_>, _) = files.into_iter().partition(|file| is_one_of(file, &SHOT_LISTS));
    lists.into_iter().for_each(|list| import(board, list));
    rest
}

fn is_one_of(file: &Path, extensions: &[&str]) -> bool {
    file.extension().is_some_and(|extension| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub fn text_of(file: &Path) -> String {
    file.display().to_string()
}

fn file_name(file: &Path) -> String {
    crate::format::file_name(&text_of(file))
}
