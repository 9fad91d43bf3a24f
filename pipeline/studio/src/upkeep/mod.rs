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

pub use self::backups::backups;
pub(crate) use self::links::check_links;

/// All that lies under `folder` and is not a folder. Links are listed, and not followed.
fn files_under(folder: &Path) -> Vec<DirEntry> {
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

fn bytes_of(files: &[DirEntry]) -> u64 {
    files.iter().flat_map(DirEntry::metadata).map(|file| file.len()).sum()
}
