//! Looking after a project's files.

mod archive;
mod backups;
mod clean;
mod links;
mod verify;

use std::{
    fs::{self, DirEntry},
    path::Path,
};

use shotlock_model::id::MediaId;

pub use self::backups::{backup_failure, backups};
pub(crate) use self::{clean::delete_caches, links::check_links};

/// All that lies under `folder` and is not a folder. Links are listed, and not followed.
pub(crate) fn files_under(folder: &Path) -> Vec<DirEntry> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path())
            } else {
                files.push(entry)
            }
        }
    }
    files
}

/// The files in `media/` that are named as Shotlock names its own, in order. Any other is a person's.
pub(crate) fn media_files(folder: &Path) -> Vec<MediaId> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    let mut media: Vec<MediaId> = files.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    media.sort();
    media
}

fn bytes_of(files: &[DirEntry]) -> u64 {
    files.iter().flat_map(DirEntry::metadata).map(|file| file.len()).sum()
}
