//! Making and restoring backups by hand.

use std::path::Path;

use shotlock_model::{Error, Result, upkeep::Backup, words};

use super::check_links;
use crate::{Studio, full_path, store::backup};

/// Those of the project in `folder`, the newest first. Its database need not open.
pub fn backups(folder: &Path) -> Vec<Backup> {
    backup::list(folder)
}

fn failure_warning(cause: String) -> String {
    format!("The last backup of the project failed. {cause}")
}

/// As [`Studio::backup_failure`], for a project that is not open.
pub fn backup_failure(folder: &Path) -> Option<String> {
    backup::noted_failure(folder).map(failure_warning)
}

impl Studio {
    /// Renews today's.
    pub async fn back_up(&self) -> Result<Backup> {
        self.db.back_up().await
    }

    /// A warning for as long as the last backup, whoever asked for it, has failed.
    pub fn backup_failure(&self) -> Option<String> {
        self.db.backup_failure().map(failure_warning)
    }

    /// Puts a backup, or else the newest, in the place of the database, which is kept as one more. Takes, jobs, spend
    /// and the budget do not go back with it. No program may have the project open.
    pub async fn restore_backup(folder: &Path, name: Option<&str>) -> Result<Backup> {
        let root = full_path(folder)?;
        check_links(&root)?;
        let all = backup::list(&root);
        // By their names, since a copy of the folder gives every file a new time.
        let latest = all
            .iter()
            .filter(|it| !it.name.starts_with(backup::REPLACED))
            .max_by_key(|it| (it.name.parse::<jiff::civil::Date>().ok(), it.at_ms));
        let Some(chosen) = name.map_or(latest, |name| all.iter().find(|it| it.name == name)) else {
            return Err(Error::not_found(match name.filter(|_| !all.is_empty()) {
                Some(name) => {
                    format!(
                        "There is no backup \"{name}\". Use one of: {}.",
                        words::list(all.iter().map(|it| &it.name))
                    )
                }
                None => format!("{} has no backup to restore.", root.display()),
            }));
        };
        backup::restore(&root, &chosen.name).await?;
        Ok(chosen.clone())
    }
}
