//! Making and opening `project.db`.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
    time::Duration,
};

use same_file::Handle;
use shotlock_media::PartialFile;
use shotlock_model::{Error, ErrorCode, Result, error::AtPath, look::Look, project::Project};
use sqlx::{
    ConnectOptions, Connection as _, Sqlite, SqlitePool, query,
    sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous},
    types::Json,
};

use super::{Columns, Connection, InWords, all, migration, run};

pub(crate) const DATABASE_FILE: &str = "project.db";
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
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
    _upgraded_copy: Option<tempfile::TempDir>,
}

fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new().filename(path).busy_timeout(BUSY_TIMEOUT).synchronous(SqliteSynchronous::Full)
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
        let is_frozen = refusal.is_some() && !root.join(format!("{DATABASE_FILE}-wal")).exists();
        let options = options(&path).read_only(refusal.is_some()).immutable(is_frozen);
        let (options, upgraded_copy) = migration::brought_up_to_date(options, &path, refusal.is_none()).await?;
        let pool = SqlitePoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(BUSY_TIMEOUT * 2);
        let pool = pool.test_before_acquire(false).connect_with(options).await.in_words()?;
        Ok(Self { pool, path, folder, refusal, _upgraded_copy: upgraded_copy })
    }

    /// A view of the project that holds still until it is dropped.
    pub async fn read(&self) -> Result<Transaction> {
        self.check_in_place()?;
        self.pool.begin().await.in_words()
    }

    /// Takes the write lock at once: a transaction that reads first and writes later can fail as busy.
    pub async fn write(&self) -> Result<Transaction> {
        self.check_writable()?;
        self.pool.begin_with("BEGIN IMMEDIATE").await.in_words()
    }

    /// Commits a change, and lets other processes see that there was one.
    pub async fn commit(mut transaction: Transaction) -> Result<()> {
        run(&mut transaction, query("UPDATE project SET revision = revision + 1")).await?;
        Self::commit_quietly(transaction).await
    }

    /// Commits without a new revision, for bookkeeping that changes nothing that a status shows.
    pub async fn commit_quietly(transaction: Transaction) -> Result<()> {
        transaction.commit().await.in_words()
    }

    pub fn check_writable(&self) -> Result<()> {
        self.check_in_place()?;
        self.refusal.clone().map_or(Ok(()), Err)
    }

    /// An open database goes on working after its folder is renamed or deleted, but its media would not.
    fn check_in_place(&self) -> Result<()> {
        let root = self.path.parent().unwrap_or(&self.path);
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
