//! The system's own file dialogs and file manager.

use std::{
    path::{Path, PathBuf},
    sync::Mutex,
};

use shotlock_api::{Choice, FileKind};
use shotlock_model::{Error, Result};
use shotlock_support::program;
use tauri::{AppHandle, Manager, Wry};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder};

use crate::host::locked;

static LAST_FOLDER: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Blocks until the dialog closes. Nothing comes back where it was cancelled.
pub fn choose(app: &AppHandle, choice: Choice, save_in: Option<PathBuf>) -> Vec<PathBuf> {
    let mut dialog = app.dialog().file();
    if let Some(window) = app.get_webview_window("main") {
        dialog = dialog.set_parent(&window);
    }
    // GTK would start among the recent files, which are none at first, and where it accepts no folder that is typed.
    if let Some(folder) = locked(&LAST_FOLDER).clone().or_else(|| app.path().home_dir().ok()) {
        dialog = dialog.set_directory(folder);
    }
    let chosen: Vec<_> = match choice {
        Choice::File { title, kind } => {
            filtered(dialog.set_title(title), kind).blocking_pick_file().into_iter().collect()
        }
        Choice::Files { title, kind } => {
            filtered(dialog.set_title(title), kind).blocking_pick_files().unwrap_or_default()
        }
        Choice::Folder { title } => dialog.set_title(title).blocking_pick_folder().into_iter().collect(),
        Choice::Save { title, name } => {
            if let Some(folder) = save_in {
                dialog = dialog.set_directory(folder);
            }
            dialog.set_title(title).set_file_name(name).blocking_save_file().into_iter().collect()
        }
    };
    let chosen: Vec<_> = chosen.into_iter().filter_map(|file| file.into_path().ok()).collect();
    if let Some(folder) = chosen.first().and_then(|path| path.parent()) {
        *locked(&LAST_FOLDER) = Some(folder.into());
    }
    chosen
}

fn filtered(dialog: FileDialogBuilder<Wry>, kind: FileKind) -> FileDialogBuilder<Wry> {
    let (name, extensions) = match kind {
        FileKind::Any => return dialog,
        FileKind::ShotList => ("Shot lists", "txt md markdown csv tsv xlsx xlsm xls ods docx fdx fountain spmd ink"),
        FileKind::Sound => ("Sounds", "wav mp3 flac ogg opus m4a aac aif aiff"),
        FileKind::Captions => ("Captions", "srt vtt"),
        FileKind::Font => ("Fonts", "ttf otf ttc"),
        FileKind::Notes => ("A client's notes", "json"),
        FileKind::Figure => ("Figures", "pdf svg png jpg jpeg webp tif tiff"),
        FileKind::Table => ("Tables", "csv tsv md txt"),
        FileKind::Clip => ("Clips, or a table of episodes", "mp4 mov mkv webm avi gif webp csv"),
        FileKind::Signal => ("Tables", "csv tsv jsonl parquet"),
        FileKind::Archive => ("Packed projects", "zip"),
        FileKind::Lut => ("LUTs", "cube"),
        FileKind::Checkpoint => ("ONNX models", "onnx"),
        FileKind::Workflow => ("Workflows", "json"),
        FileKind::Still => ("Pictures", "jpg jpeg png webp gif tif tiff bmp tga qoi avif heic heif exr"),
    };
    // GTK matches extensions by case, and cameras write extensions in capitals.
    let both_cases = format!("{extensions} {}", extensions.to_uppercase());
    let dialog = dialog.add_filter(name, &both_cases.split(' ').collect::<Vec<_>>());
    if cfg!(target_os = "macos") { dialog } else { dialog.add_filter("All files", &["*"]) }
}

/// Opens the folder that holds `file`, whose path is absolute.
pub fn reveal(file: &Path) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    program::show(folder).map_err(|cause| {
        Error::failed(format!("The file manager could not be started: {cause}. The film is in {}.", folder.display()))
    })
}
