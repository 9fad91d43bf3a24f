//! Copies of the database, in `backups/`. Media are never changed, so a backup needs none of its own.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use jiff::ZonedDateTime;
use shotlock_model::{Error, ErrorCode, Result, error::AtPath, id::MediaId, upkeep::Backup};
use shotlock_support::{LogError, PartialFile};
use sqlx::{query, sqlite::SqliteConnectOptions};

use super::{
    Connection, DATABASE_FILE, DATABASE_FILES, Database, alone, integrity_problems, migration, records, run, usage,
    with_own, write_alone,
};
use crate::{Machine, project::CACHE};

pub(crate) const FOLDER: &str = "backups";
/// How the name of a database starts, once a restore has set it aside.
pub(crate) const REPLACED: &str = "replaced-";
const DAYS_KEPT: usize = 14;
/// The first change after this much time makes the day's backup again.
const RENEWED_AFTER: Duration = Duration::from_secs(3600);
/// This file lies in the cache folder, since the backups' own folder may be what cannot be written.
const FAILURE_FILE: &str = "backup-failed";
const MOST_FAILURE_BYTES: u64 = 2000;

fn path_of(root: &Path, name: &str) -> PathBuf {
    root.join(FOLDER).join(format!("{name}.db"))
}

fn described(path: &Path) -> Option<Backup> {
    let file = fs::metadata(path).ok().filter(|_| path.extension().is_some_and(|ending| ending == "db"))?;
    let at_ms = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis() as i64;
    Some(Backup { name: path.file_stem()?.to_str()?.into(), at_ms, bytes: file.len() })
}

/// Lists the backups, newest first.
pub(crate) fn list(root: &Path) -> Vec<Backup> {
    let files = fs::read_dir(root.join(FOLDER)).into_iter().flatten().flatten();
    let mut all: Vec<_> = files.filter_map(|entry| described(&entry.path())).collect();
    all.sort_by_key(|backup| std::cmp::Reverse(backup.at_ms));
    all
}

/// `path` must be empty, or not there. The copy holds what was committed, and needs no other file.
pub(super) async fn copy_to(db: &mut Connection, path: &Path) -> Result<()> {
    // SQLite takes the name as bytes, which need not be UTF-8.
    run(db, query("VACUUM INTO CAST(? AS TEXT)").bind(path.as_os_str().as_encoded_bytes())).await.map(drop)
}

pub(super) async fn write(db: &mut Connection, root: &Path, name: &str) -> Result<Backup> {
    let path = path_of(root, name);
    let file = PartialFile::beside(&path)?;
    copy_to(db, file.path()).await?;
    file.finish()?;
    described(&path).ok_or_else(|| Error::failed("the backup has gone.").about(path.display()))
}

pub(super) fn is_due(root: &Path) -> bool {
    let age = fs::metadata(path_of(root, &ZonedDateTime::now().date().to_string())).and_then(|file| file.modified());
    age.ok().and_then(|time| time.elapsed().ok()).is_none_or(|age| age > RENEWED_AFTER)
}

pub(super) async fn write_todays(db: &mut Connection, root: &Path) -> Result<Backup> {
    let backup = write(db, root, &ZonedDateTime::now().date().to_string()).await?;
    PartialFile::sweep(&root.join(FOLDER));
    let mut days: Vec<jiff::civil::Date> = list(root).iter().flat_map(|it| it.name.parse()).collect();
    days.sort_unstable();
    days.iter().rev().skip(DAYS_KEPT).for_each(|day| drop(fs::remove_file(path_of(root, &day.to_string()))));
    Ok(backup)
}

/// Notes why a backup failed, or with `None` that one was made.
pub(super) fn note_failure(root: &Path, failure: Option<&str>) -> io::Result<()> {
    let path = root.join(CACHE).join(FAILURE_FILE);
    let removed = fs::remove_file(&path);
    let Some(failure) = failure else { return removed };
    fs::create_dir_all(root.join(CACHE))?;
    fs::write(path, failure)
}

pub(crate) fn noted_failure(root: &Path) -> Option<String> {
    let path = Some(root.join(CACHE).join(FAILURE_FILE)).filter(|path| path.is_file())?;
    let mut failure = String::new();
    File::open(path).and_then(|file| file.take(MOST_FAILURE_BYTES).read_to_string(&mut failure)).ok()?;
    // A full disk has room for the note's name and not for its words.
    Some(if failure.is_empty() { "The disk is full.".into() } else { failure })
}

fn unwritten(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new().filename(path).read_only(true).immutable(!beside(path, "-wal").exists())
}

fn beside(database: &Path, ending: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

fn names_in(bytes: &[u8]) -> Vec<String> {
    let hashes = bytes.split(|&byte| byte == b'.').filter_map(|before| before.last_chunk::<{ MediaId::HASH_CHARS }>());
    hashes.flat_map(|hash| std::str::from_utf8(hash)).flat_map(usage::hashes_in).collect()
}

/// The files that would be needed to take a restore back.
pub(crate) async fn hashes_of_replaced(root: &Path) -> HashSet<String> {
    let mut all = HashSet::new();
    for backup in list(root).iter().filter(|backup| backup.name.starts_with(REPLACED)) {
        let path = path_of(root, &backup.name);
        let named = with_own(&unwritten(&path), async |db| usage::hashes(db, &[]).await).await;
        // A damaged database is searched as raw bytes, in which a name may follow other bytes with no gap.

        let raw = || {
            [beside(&path, "-wal"), path.clone()]
                .into_iter()
                .flat_map(fs::read)
                .flat_map(|bytes| names_in(&bytes))
                .collect()
        };
        all.extend(named.unwrap_or_else(|_| raw()));
    }
    all
}

/// The takes, jobs and spend since the backup come back from the records, and the budget stays as it is.
pub(crate) async fn restore(machine: &Machine, root: &Path, name: &str) -> Result<()> {
    let (database, source) = (root.join(DATABASE_FILE), path_of(root, name));
    let copy = PartialFile::beside(&database)?;
    let prepared = async {
        with_own(&unwritten(&source), async |db| copy_to(db, copy.path()).await).await?;
        with_own(&SqliteConnectOptions::new().filename(copy.path()), make_ready).await
    };
    prepared.await.map_err(|error| error.about(format!("The backup {name} cannot be restored")))?;
    if database.exists() {
        // Opening the old database writes its records, if its format had none. A damaged database has nothing to add.
        if let Ok(replaced) = Database::open(machine, root).await {
            replaced.close().await;
        }
        // A badly damaged database cannot say whether a program has it open, but such a program could save nothing to
        // it anyway.
        alone(root, async |_| Ok(()))
            .await
            .or_else(|error| if error.code == ErrorCode::BadInput { Ok(()) } else { Err(error) })?;
    }
    let mut names = (0..).map(|nth| match ZonedDateTime::now().strftime("%F-%H%M%S") {
        time if nth == 0 => path_of(root, &format!("{REPLACED}{time}")),
        time => path_of(root, &format!("{REPLACED}{time}-{nth}")),
    });
    let kept = names.find(|path| !path.exists()).unwrap_or_default();
    // The old log must not be played into the new file. A crash in between leaves a project that is restored again.
    for name in DATABASE_FILES.iter().filter(|name| root.join(name).exists()) {
        shotlock_support::rename(&root.join(name), &beside(&kept, &name[DATABASE_FILE.len()..])).at(&kept)?;
    }
    copy.finish()?;
    let recover = async |db: &mut Connection| {
        // The backup may be from another copy of the project, whose number matches the records' by chance.
        records::merge(machine, db, root).await?;
        pause_unsent_jobs(db).await
    };
    let recovered = alone(root, async |db| write_alone(machine, db, root, recover).await).await;
    recovered
        .map_err(|error| error.about(format!("The backup {name} is in place, and still lacks what was made since")))
}

/// A restore starts no new work by itself. A job with a ticket goes on, since polling a ticket costs nothing.
async fn pause_unsent_jobs(db: &mut Connection) -> Result<bool> {
    let pause = query(
        "UPDATE jobs SET state = 'paused', error = 'It was unfinished when a backup was restored. Resume runs it.'
         WHERE state = 'queued' AND (ticket IS NULL OR (SELECT body ->> 'replaceable' FROM tickets WHERE nonce = ticket))",
    );
    Ok(run(db, pause).await? > 0)
}

async fn make_ready(db: &mut Connection) -> Result<()> {
    if let Some(problem) = integrity_problems(db).await?.first() {
        return Err(Error::bad_input(format!("it is damaged: {problem}.")));
    }
    migration::stored_format(db).await?;
    migration::migrate(db).await?;
    let hand_back = query(
        "UPDATE jobs SET state = 'queued', token = NULL, lease_ends_ms = NULL, host = NULL, held = iif(ticket IS NULL, 0, held)
         WHERE state = 'running'",
    );
    run(db, hand_back).await?;
    // Where the records are lost too, nothing says whether the queued jobs have been paid for since the backup.
    pause_unsent_jobs(db).await?;
    run(db, query("PRAGMA journal_mode = WAL")).await.or_log("switch to a write-ahead log");
    Ok(())
}
