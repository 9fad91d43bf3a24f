//! Letting go of what was worked out.

use std::{cmp::Reverse, fs, path::Path};

/// For each kind of thing that is made again with every edit.
pub const CACHE_BYTES: u64 = 1 << 30;

/// Deletes the oldest files that `folder` holds beyond so many bytes. The newest few stay, however large.
pub fn prune(folder: &Path, most_bytes: u64) {
    const ALWAYS_KEPT: usize = 4;
    let described = |entry: fs::DirEntry| {
        entry.metadata().ok().map(|file| (Reverse(file.modified().ok()), file.len(), entry.path()))
    };
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(described).collect();
    files.sort();
    let mut sum = 0;
    for (_, bytes, path) in files.into_iter().skip(ALWAYS_KEPT) {
        sum += bytes;
        if sum > most_bytes {
            let _ = fs::remove_file(path);
        }
    }
}
