//! A cache lets go of the files that were used least lately, and a file's time of modification says when that was.

use std::{
    fs::{self, File},
    path::Path,
    time::{Duration, SystemTime},
};

/// A file that is read many times a second is not written to as often.
const MARKED_EVERY: Duration = Duration::from_secs(10);

/// Marks a cached file as used now, and says whether it is there.
pub fn mark_used(path: &Path) -> bool {
    let Some(file) = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file) else { return false };
    let age = file.modified().ok().and_then(|time| time.elapsed().ok());
    if age.is_none_or(|age| age > MARKED_EVERY) {
        // A cache that cannot be written to is not pruned either.
        let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
    }
    true
}
