//! Keeping what was worked out, and letting it go.

use std::{cmp::Reverse, fs, path::Path};

use serde::{Serialize, de::DeserializeOwned};
use shotlock_media::PartialFile;
use shotlock_model::Result;

/// For each kind of thing that is made again with every edit.
pub const CACHE_BYTES: u64 = 1 << 30;

/// What is in the file at `path`, else what `make` gives, which is then put there.
pub fn kept<T: Serialize + DeserializeOwned>(path: &Path, make: impl FnOnce() -> Result<T>) -> Result<T> {
    if let Some(value) = fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        return Ok(value);
    }
    let value = make()?;
    if let Ok(bytes) = serde_json::to_vec(&value) {
        // Without a cache it is only slower.
        let _ = PartialFile::write(path, &bytes);
    }
    Ok(value)
}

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
