//! Brings a project that an earlier Shotlock stored up to this one's format.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use shotlock_model::{Error, ErrorCode, Result, error::AtPath};
use sqlx::{
    ConnectOptions, Connection as _,
    migrate::{MigrateError, Migrator},
    query,
    sqlite::{SqliteConnectOptions, SqliteLockingMode},
};
use tempfile::TempDir;

use super::{Columns, Connection, DATABASE_FILE, InWords, first, one, run};

/// For the others to close it, or for one of them to finish this same upgrade.
const PATIENCE: Duration = Duration::from_secs(5);

static MIGRATOR: Migrator = sqlx::migrate!("../../migrations");

pub(super) async fn migrate(db: &mut Connection) -> Result<()> {
    // `run_direct` is `run` without a bound that keeps the future from being sent between threads.
    MIGRATOR.run_direct(None, db, false).await.map_err(|cause| {
        super::describe(&match cause {
            MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => cause,
            other => other.into(),
        })
    })
}

/// Runs `work` on a connection of its own, which is closed whatever happens.
async fn with_own<T>(
    options: &SqliteConnectOptions,
    work: impl AsyncFnOnce(&mut Connection) -> Result<T>,
) -> Result<T> {
    let mut db = options.connect().await.in_words()?;
    let done = work(&mut db).await;
    db.close().await.in_words().and(done)
}

async fn is_current(db: &mut Connection) -> Result<bool> {
    let is_ours = first(db, query("SELECT 1 FROM sqlite_master WHERE name = '_sqlx_migrations'"), |_| Ok(())).await?;
    is_ours.ok_or_else(|| Error::bad_input("it is not a Shotlock project."))?;
    let stored: i64 =
        one(db, query("SELECT max(version) AS version FROM _sqlx_migrations"), |row| row.value("version")).await?;
    let known = MIGRATOR.iter().map(|migration| migration.version).max().unwrap_or_default();
    if stored > known {
        let cause = format!(
            "it was saved by a newer Shotlock (format {stored}; this one reads up to {known}). Update Shotlock."
        );
        return Err(Error::new(ErrorCode::NewerProject, cause));
    }
    Ok(stored == known)
}

/// How to open it. A project that may not be written to is upgraded as a copy, which lasts as long as the folder.
pub(super) async fn brought_up_to_date(
    options: SqliteConnectOptions,
    path: &Path,
    is_writable: bool,
) -> Result<(SqliteConnectOptions, Option<TempDir>)> {
    let started = Instant::now();
    let named =
        |error: Error| if error.message.starts_with(DATABASE_FILE) { error } else { error.about(path.display()) };
    while !with_own(&options, is_current).await.map_err(named)? {
        if !is_writable {
            let folder = tempfile::tempdir().at(&std::env::temp_dir())?;
            let copy = folder.path().join(DATABASE_FILE);
            let name = copy.to_string_lossy().into_owned();
            with_own(&options, async |db| run(db, query("VACUUM INTO ?").bind(name)).await).await?;
            let options = SqliteConnectOptions::new().filename(copy);
            with_own(&options, migrate).await?;
            return Ok((options.read_only(true), Some(folder)));
        }
        // In this mode a write fails while any other process has the file open.
        let alone = options.clone().locking_mode(SqliteLockingMode::Exclusive).busy_timeout(Duration::ZERO);
        let upgrade = async |db: &mut Connection| {
            run(db, query("BEGIN EXCLUSIVE; COMMIT")).await?;
            migrate(db).await
        };
        match with_own(&alone, upgrade).await {
            Err(error) if error.code != ErrorCode::Failed || started.elapsed() > PATIENCE => {
                return Err(error.about("The project must be upgraded to this version of Shotlock"));
            }
            Err(_) => tokio::time::sleep(Duration::from_millis(20 + u64::from(std::process::id() % 61))).await,
            Ok(()) => {}
        }
    }
    Ok((options, None))
}
