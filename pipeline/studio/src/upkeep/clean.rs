//! Freeing the space of what nothing uses.

use std::{fs, io::ErrorKind, path::Path};

use shotlock_model::{Error, Result, error::AtPath, id::MediaId, upkeep::Unused, words::count};

use super::{bytes_of, files_under};
use crate::{
    Studio, file_name,
    project::{CACHE, MEDIA},
    queue::SLURM_CACHE,
    settings,
    store::{self, Connection, history::NewEntry},
};

async fn unused(db: &mut Connection, root: &Path, with_rejected: bool) -> Result<Unused> {
    let takes = if with_rejected { store::usage::spare_takes(db).await? } else { Vec::new() };
    let mut named = store::usage::hashes(db, &takes).await?;
    named.extend(store::backup::hashes_of_replaced(root).await);
    let mut files = files_under(&root.join(MEDIA));
    // What is not named as ours is a person's own.
    files.retain(|file| file_name(&file.path()).parse().is_ok_and(|media: MediaId| !named.contains(media.hash())));
    files.retain(|file| file.path().parent() == Some(&root.join(MEDIA)));
    files.sort_by_key(fs::DirEntry::file_name);
    Ok(Unused {
        takes,
        files: files.iter().map(|file| file_name(&file.path())).collect(),
        media_bytes: bytes_of(&files),
        cache_bytes: bytes_of(&caches(root).iter().flat_map(|folder| files_under(folder)).collect::<Vec<_>>()),
    })
}

/// All but the folder in which a cluster may have left results.
fn caches(root: &Path) -> Vec<std::path::PathBuf> {
    let all = fs::read_dir(root.join(CACHE)).into_iter().flatten().flatten();
    let is_cache = |it: &fs::DirEntry| it.file_type().is_ok_and(|kind| kind.is_dir()) && it.file_name() != SLURM_CACHE;
    all.filter(is_cache).map(|entry| entry.path()).collect()
}

impl Studio {
    /// What [`Self::clean`] would free. A file that only the history names is in use, since an undo needs it.
    pub async fn unused(&self, with_rejected: bool) -> Result<Unused> {
        unused(&mut *self.db.read().await?, &self.root, with_rejected).await
    }

    /// No program may have the project open, since one could be between storing a file and naming it.
    pub async fn clean(root: &Path, with_rejected: bool) -> Result<Unused> {
        store::alone(root, async |db| {
            let unused = unused(db, root, with_rejected).await?;
            // The rows go first, so that a crash leaves unused files and never a take without its own.
            if !unused.takes.is_empty() {
                let entry =
                    NewEntry::event(format!("Deleted {}", count(unused.takes.len(), "rejected take")), Vec::new());
                store::usage::delete_takes(db, &unused.takes, &settings::who(), &entry).await?;
            }
            for path in unused.files.iter().map(|name| root.join(MEDIA).join(name)) {
                fs::remove_file(&path).at(&path)?;
            }
            for folder in caches(root) {
                match fs::remove_dir_all(&folder) {
                    Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(Error::io(&folder, &cause)),
                    _ => {}
                }
            }
            Ok(unused)
        })
        .await
    }
}
