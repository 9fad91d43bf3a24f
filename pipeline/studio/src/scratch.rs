//! Folders for work in progress. Each is locked by its process, so others can tell at once when that has died.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use shotlock_model::{Result, error::AtPath};

use crate::{Studio, random_name};

const LOCK_FILE: &str = "lock";

/// Deleted when it is dropped, or by the next process after a crash.
pub(crate) struct Scratch {
    name: String,
    path: PathBuf,
    lock: Option<File>,
}

impl Studio {
    pub(crate) fn scratch(&self) -> Result<Scratch> {
        self.db.check_writable()?;
        let folder = self.cache_folder("work");
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten().filter(|entry| is_abandoned(&entry.path())) {
            let _ = fs::remove_dir_all(entry.path());
        }
        let name = random_name(12)?;
        let mut scratch = Scratch { path: folder.join(&name), name, lock: None };
        fs::create_dir_all(&scratch.path).at(&folder)?;
        let mut lock = File::create(scratch.path.join(LOCK_FILE)).at(&folder)?;
        // The byte says that the lock has been taken. Where locks do not work, the folder never looks abandoned.
        if lock.lock().is_ok() {
            lock.write_all(b"1").at(&folder)?;
        }
        scratch.lock = Some(lock);
        Ok(scratch)
    }

    /// Whether the process that made the folder of this name may still be at work in it.
    pub(crate) fn scratch_is_in_use(&self, name: &str) -> bool {
        let path = self.cache_folder("work").join(name);
        name.bytes().all(|byte| byte.is_ascii_alphanumeric()) && path.exists() && !is_abandoned(&path)
    }
}

fn is_abandoned(folder: &Path) -> bool {
    File::open(folder.join(LOCK_FILE))
        .is_ok_and(|lock| lock.metadata().is_ok_and(|file| file.len() > 0) && lock.try_lock_shared().is_ok())
}

impl Scratch {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Windows will not delete a file that is open.
        self.lock = None;
        let _ = fs::remove_dir_all(&self.path);
    }
}
