//! Making and opening `project.db`.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use same_file::Handle;
use shotlock_media::PartialFile;
use shotlock_model::{Error, ErrorCode, Result, error::AtPath, look::Look, project::Project, upkeep::Backup};
use sqlx::{
    ConnectOptions, Connection as _, Sqlite, SqlitePool, query,
    sqlite::{SqliteConnectOptions, SqliteLockingMode, SqlitePoolOptions, SqliteSynchronous},
    types::Json,
};

use super::{Columns, Connection, InWords, all, backup, migration, run};

pub(crate) const DATABASE_FILE: &str = "project.db";
pub(crate) const LOG_FILE: &str = "project.db-wal";
/// With those that SQLite keeps beside it.
pub(crate) const DATABASE_FILES: [&str; 4] = [DATABASE_FILE, LOG_FILE, "project.db-shm", "project.db-journal"];
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
/// A backup that failed is not tried again sooner.
const BACKUP_LOOKS_APART: Duration = Duration::from_secs(600);
const CONNECTIONS: u32 = 4;

pub(crate) type Transaction = sqlx::Transaction<'static, Sqlite>;

pub(crate) struct Database {
    pool: SqlitePool,
    path: PathBuf,
    /// The folder that was opened, whatever it has been renamed to since. The database file itself is never opened
    /// here: on Unix, closing any handle to it would drop SQLite's locks.
    folder: Handle,
    /// Why nothing can be written, where that is so.
    refusal: Option<Error>,
    looked_at_backup: tokio::sync::Mutex<Option<Instant>>,
    _upgraded_copy: Option<tempfile::TempDir>,
}

fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new().filename(path).busy_timeout(BUSY_TIMEOUT).synchronous(SqliteSynchronous::Full)
}

/// Runs `work` on a connection of its own, which is closed whatever happens.
pub(super) async fn with_own<T>(
    options: &SqliteConnectOptions,
    work: impl AsyncFnOnce(&mut Connection) -> Result<T>,
) -> Result<T> {
    let mut db = options.connect().await.in_words()?;
    let done = work(&mut db).await;
    db.close().await.in_words().and(done)
}

/// Runs `work` while no other program can open the project, and fails where one has it open.
pub(crate) async fn alone<T>(root: &Path, work: impl AsyncFnOnce(&mut Connection) -> Result<T>) -> Result<T> {
    let options = options(&root.join(DATABASE_FILE)).locking_mode(SqliteLockingMode::Exclusive);
    with_own(&options.busy_timeout(Duration::ZERO), async |db| {
        run(db, query("BEGIN EXCLUSIVE; COMMIT")).await?;
        work(db).await
    })
    .await
}

impl Database {
    /// Writes a new database, which gets its name only when it is whole.
    pub async fn create(root: &Path, project: &Project) -> Result<()> {
        let file = PartialFile::beside(&root.join(DATABASE_FILE))?;
        let mut db = options(file.path()).connect().await.in_words()?;
        migration::migrate(&mut db).await?;
        let insert = query("INSERT INTO project (only_row, settings, look) VALUES (1, ?, ?)");
        run(&mut db, insert.bind(Json(project)).bind(Json(Look::default()))).await?;
        // A drive that cannot do WAL, as on a network, keeps the rollback journal.
        let _ = run(&mut db, query("PRAGMA journal_mode = WAL")).await;
        db.close().await.in_words()?;
        file.finish()
    }

    pub async fn open(root: &Path) -> Result<Self> {
        let path = root.join(DATABASE_FILE);
        let folder = Handle::from_path(root).at(root)?;
        let refusal = probe_writing(root).err();
        // SQLite cannot read a WAL database without writing beside it, unless it is told that nobody else will.
        let is_frozen = refusal.is_some() && !root.join(LOG_FILE).exists();
        let options = options(&path).read_only(refusal.is_some()).immutable(is_frozen);
        let (options, upgraded_copy) = migration::brought_up_to_date(options, &path, refusal.is_none()).await?;
        let pool = SqlitePoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(BUSY_TIMEOUT * 2);
        // An open connection is what tells a clean-up or a restore that the project is in use.
        let pool = pool
            .idle_timeout(None)
            .max_lifetime(None)
            .test_before_acquire(false)
            .connect_with(options)
            .await
            .in_words()?;
        Ok(Self { pool, path, folder, refusal, looked_at_backup: Default::default(), _upgraded_copy: upgraded_copy })
    }

    /// A view of the project that holds still until it is dropped.
    pub async fn read(&self) -> Result<Transaction> {
        self.check_in_place()?;
        self.pool.begin().await.in_words()
    }

    /// Takes the write lock at once: a transaction that reads first and writes later can fail as busy.
    pub async fn write(&self) -> Result<Transaction> {
        self.check_writable()?;
        self.back_up_if_due().await;
        self.pool.begin_with("BEGIN IMMEDIATE").await.in_words()
    }

    fn root(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// A failure, as on a nearly full disk, must not stop the change that is waiting.
    async fn back_up_if_due(&self) {
        let Ok(mut looked) = self.looked_at_backup.try_lock() else { return };
        if looked.is_none_or(|looked| looked.elapsed() > BACKUP_LOOKS_APART) && backup::is_due(self.root()) {
            *looked = Some(Instant::now());
            let _ = self.back_up().await;
        }
    }

    pub async fn back_up(&self) -> Result<Backup> {
        self.check_writable()?;
        backup::write_todays(&mut *self.pool.acquire().await.in_words()?, self.root()).await
    }

    pub(crate) async fn copy_to(&self, path: &Path) -> Result<()> {
        backup::copy_to(&mut *self.pool.acquire().await.in_words()?, path).await
    }

    /// Commits a change, and lets other processes see that there was one.
    pub async fn commit(mut transaction: Transaction) -> Result<()> {
        raise_revision(&mut transaction).await?;
        Self::commit_quietly(transaction).await
    }

    /// Commits without a new revision, for bookkeeping that changes nothing that a status shows.
    pub(crate) async fn commit_quietly(transaction: Transaction) -> Result<()> {
        transaction.commit().await.in_words()
    }

    pub(crate) fn check_writable(&self) -> Result<()> {
        self.check_in_place()?;
        self.refusal.clone().map_or(Ok(()), Err)
    }

    /// An open database goes on working after its folder is renamed or deleted, but its media would not.
    fn check_in_place(&self) -> Result<()> {
        let root = self.root();
        if Handle::from_path(root).is_ok_and(|folder| folder == self.folder) && self.path.exists() {
            return Ok(());
        }
        let cause = "the project was moved, renamed or deleted while it was open, so nothing more can be saved. Open it from its new place.";
        Err(Error::new(ErrorCode::ProjectMoved, cause).about(root.display()))
    }

    /// Folds the write-ahead log into the database, if no other process has it open.
    pub async fn close(&self) {
        self.pool.close().await;
    }
}

pub(super) async fn raise_revision(db: &mut Connection) -> Result<()> {
    run(db, query("UPDATE project SET revision = revision + 1")).await.map(drop)
}

/// Fails where the folder may not be written to. A full disk can be cleared, and is reported by each write.
fn probe_writing(root: &Path) -> Result<()> {
    match tempfile::tempfile_in(root) {
        Err(cause) if matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) => {
            Err(Error::io(root, &cause))
        }
        _ => Ok(()),
    }
}

/// What SQLite finds wrong with the file's structure.
pub(crate) async fn integrity_problems(db: &mut Connection) -> Result<Vec<String>> {
    let mut lines: Vec<String> = all(db, query("PRAGMA integrity_check"), |row| row.value("integrity_check")).await?;
    lines.retain(|line| line != "ok");
    Ok(lines)
}
