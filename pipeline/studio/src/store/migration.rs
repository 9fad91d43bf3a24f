//! Brings a project that an earlier Shotlock stored up to this one's format.

use std::{
    path::Path,
    sync::LazyLock,
    time::{Duration, Instant},
};

use include_dir::{Dir, File, include_dir};
use shotlock_model::{Error, ErrorCode, Result, error::AtPath};
use sqlx::{
    SqlStr,
    migrate::{MigrateError, Migration, MigrationType, Migrator},
    query,
    sqlite::SqliteConnectOptions,
};
use tempfile::TempDir;

use super::{Columns, Connection, DATABASE_FILE, alone, backup, first, one, with_own};

/// How long to wait for other programs to close the project, or for one of them to finish this same upgrade.
const PATIENCE: Duration = Duration::from_secs(5);

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../migrations");

/// sqlx's own macro for this would have SQLite and half of sqlx built a second time.
static MIGRATOR: LazyLock<Migrator> = LazyLock::new(|| {
    let migration = |file: &'static File| {
        let (version, name) = file.path().to_str()?.strip_suffix(".sql")?.split_once('_')?;
        let (name, sql) = (name.replace('_', " ").into(), SqlStr::from_static(file.contents_utf8()?));
        Some(Migration::new(version.parse().ok()?, name, MigrationType::Simple, sql, false))
    };
    Migrator::with_migrations(FILES.files().filter_map(migration).collect())
});

pub(super) async fn migrate(db: &mut Connection) -> Result<()> {
    // `run_direct` is `run` without a bound that keeps the future from being sent between threads.
    MIGRATOR.run_direct(None, db, false).await.map_err(|cause| {
        super::describe(match cause {
            MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => cause,
            other => other.into(),
        })
    })
}

fn known_format() -> i64 {
    MIGRATOR.iter().map(|migration| migration.version).max().unwrap_or_default()
}

/// Refuses a database that is not Shotlock's, or is of a newer format.
pub(super) async fn stored_format(db: &mut Connection) -> Result<i64> {
    let is_ours = first(db, query("SELECT 1 FROM sqlite_master WHERE name = '_sqlx_migrations'"), |_| Ok(())).await?;
    is_ours.ok_or_else(|| Error::bad_input("it is not a Shotlock project."))?;
    let stored: i64 =
        one(db, query("SELECT max(version) AS version FROM _sqlx_migrations"), |row| row.value("version")).await?;
    let known = known_format();
    if stored > known {
        let cause = format!(
            "it was saved by a newer Shotlock (format {stored}; this one reads up to {known}). Update Shotlock."
        );
        return Err(Error::new(ErrorCode::NewerProject, cause));
    }
    Ok(stored)
}

/// Only a full disk leaves a writable project in an earlier format once it has been opened.
pub(super) async fn check_up_to_date(db: &mut Connection) -> Result<()> {
    if stored_format(db).await? < known_format() {
        let cause = "The project must be upgraded first, and the disk is full. Free some more space and try again.";
        return Err(Error::new(ErrorCode::DiskFull, cause));
    }
    Ok(())
}

/// Gives the options to open the database with. A read-only project is upgraded as a copy, which lasts as long as the
/// temporary folder that is returned.
pub(super) async fn brought_up_to_date(
    options: SqliteConnectOptions,
    path: &Path,
    is_writable: bool,
) -> Result<(SqliteConnectOptions, Option<TempDir>)> {
    let started = Instant::now();
    let named = |error: Error| if error.has_subject() { error } else { error.about(path.display()) };
    while with_own(&options, stored_format).await.map_err(named)? < known_format() {
        if !is_writable {
            let folder = tempfile::tempdir().at(&std::env::temp_dir())?;
            let copy = folder.path().join(DATABASE_FILE);
            with_own(&options, async |db| backup::copy_to(db, &copy).await).await?;
            let options = SqliteConnectOptions::new().filename(copy);
            with_own(&options, migrate).await?;
            return Ok((options.read_only(true), Some(folder)));
        }
        let root = path.parent().unwrap_or(path);
        let upgrade = async |db: &mut Connection| {
            // Another program may have upgraded the project meanwhile.
            let format = stored_format(db).await?;
            if format < known_format() {
                backup::write(db, root, &format!("format-{format}")).await?;
            }
            migrate(db).await
        };
        match alone(root, upgrade).await {
            Err(error) if error.code != ErrorCode::Failed || started.elapsed() > PATIENCE => {
                return Err(error.about("The project must be upgraded to this version of Shotlock"));
            }
            Err(_) => tokio::time::sleep(Duration::from_millis(20 + u64::from(std::process::id() % 61))).await,
            Ok(()) => {}
        }
    }
    Ok((options, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_a_migration_and_their_numbers_have_no_gap() {
        let versions: Vec<_> = MIGRATOR.iter().map(|migration| migration.version).collect();
        assert_eq!(versions, Vec::from_iter(1..=FILES.files().count() as i64));
    }
}
