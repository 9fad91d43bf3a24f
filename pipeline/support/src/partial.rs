//! A file gets its final name only when it is whole and synced.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use backon::{BlockingRetryable, ExponentialBuilder};
use shotlock_model::{Error, Result, error::AtPath};
use tempfile::TempPath;

use crate::LogError;

const PREFIX: &str = ".shotlock-";
const SUFFIX: &str = ".part";
/// Where a folder cannot be locked, a partial file untouched for this long was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// A hidden file beside its destination, which is deleted unless it is finished.
#[derive(Debug)]
pub struct PartialFile {
    partial: TempPath,
    destination: PathBuf,
    /// A shared lock on the folder, which ends with the process. It tells [`Self::sweep`] that someone is writing there.
    _folder: Option<File>,
}

/// Takes a shared lock on a folder. It gives `None` where folders cannot be locked, as on Windows.
fn lock_shared(folder: &Path) -> Option<File> {
    let folder = File::open(folder).ok()?;
    // A sweep holds the lock for a moment, but another program may hold it for good, so this does not wait for ever.
    for _ in 0..40 {
        match folder.try_lock_shared() {
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(5)),
            locked => return locked.ok().map(|()| folder),
        }
    }
    None
}

impl PartialFile {
    /// Makes the destination's folder if it is missing.
    pub fn beside(destination: &Path) -> Result<Self> {
        let destination = std::path::absolute(destination).at(destination)?;
        let folder = destination.parent().filter(|_| !destination.is_dir());
        let folder =
            folder.ok_or_else(|| Error::bad_input("this is a folder. Name a file.").about(destination.display()))?;
        fs::create_dir_all(folder).at(folder)?;
        let lock = lock_shared(folder);
        // The file is created directly, since a temporary file's permissions would shut out everyone but its owner.
        let file =
            tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(folder, |path| File::create_new(path));
        Ok(Self { partial: file.at(&destination)?.into_temp_path(), destination, _folder: lock })
    }

    pub fn write(destination: &Path, bytes: &[u8]) -> Result<()> {
        let file = Self::beside(destination)?;
        fs::write(file.path(), bytes).at(destination)?;
        file.finish()
    }

    pub fn path(&self) -> &Path {
        &self.partial
    }

    pub fn destination(&self) -> &Path {
        &self.destination
    }

    /// Gives the partial file another destination in the same folder.
    #[must_use]
    pub fn renamed(self, destination: &Path) -> Self {
        Self { destination: destination.into(), ..self }
    }

    pub fn finish(self) -> Result<()> {
        sync_and_rename(&self.partial, &self.destination)
    }

    /// Deletes the partial files that killed processes left in `folder`.
    pub fn sweep(folder: &Path) {
        let lock = File::open(folder).ok().filter(|folder| folder.try_lock().is_ok());
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let is_partial =
                entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if is_partial && (lock.is_some() || age().is_some_and(|age| age > ABANDONED_AFTER)) {
                fs::remove_file(entry.path()).or_log("remove an abandoned partial file");
            }
        }
    }
}

/// Moves a finished file within one file system, so that a power cut leaves all of it or none.
pub fn sync_and_rename(finished: &Path, destination: &Path) -> Result<()> {
    File::options().write(true).open(finished).and_then(|file| file.sync_all()).at(destination)?;
    rename(finished, destination).at(destination)?;
    // Windows and some network file systems cannot sync a folder.
    if let Some(folder) = destination.parent().and_then(|folder| File::open(folder).ok()) {
        folder.sync_all().or_log("sync a folder");
    }
    Ok(())
}

/// On Windows a virus scanner or an indexer opens each new file for a moment, and nothing can move it or its folder
/// until then. So there this tries again, for about five seconds.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_held =
        |error: &io::Error| cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION));
    let waits = ExponentialBuilder::new().with_min_delay(Duration::from_millis(10)).with_max_times(9);
    (|| fs::rename(from, to)).retry(waits).when(is_held).call()
}

/// The BLAKE3 hash of a file, in hex.
pub fn hash_file(path: &Path) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(File::open(path).at(path)?).at(path)?;
    Ok(hasher.finalize().to_hex().to_string())
}
