//! A log of when each folder was dumped into and applied. A dump holds no times, so the project keeps this log.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use serde::{Deserialize, Serialize};
use shotlock_api::Entry;
use shotlock_model::path::with_slashes;
use shotlock_support::{LogError, PartialFile};

use crate::{Store, full_path, previews::is_plain_file, toml_file::read_limited};

const LOG_FILE: &str = "shotlock-dumps.json";

/// An entry of the history. Its time tells it from one that got the same number after a backup was restored.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Point {
    number: i64,
    at_ms: i64,
}

impl Point {
    /// `None` is the time before the first entry.
    pub fn after(entry: Option<&Entry>) -> Self {
        entry.map_or_else(Self::default, |entry| Self { number: entry.number, at_ms: entry.at_ms })
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FolderLog {
    /// The last entry at the time of each dump.
    pub dumped: BTreeSet<Point>,
    /// The history entries that applied this folder's dump.
    pub applied: BTreeSet<Point>,
    /// Up to this point the folder may have held dumps that are not logged, and git may bring those dumps back.
    pub unlogged_until: Option<Point>,
}

/// The key is a hash of the folder's path, which is relative to the project where the folder lies inside the project.
type Log = BTreeMap<String, FolderLog>;

/// The points in the history that one folder's dump may have started from.
pub(super) struct Origins {
    /// The numbers of entries after which any dump was made, since files are copied between folders.
    dumped: BTreeSet<i64>,
    /// The dump may also have been made after any entry up to this number.
    unlogged_until: i64,
    applied: BTreeSet<Point>,
    /// The entry after which this folder was last dumped into or applied, where that is known.
    latest: Option<i64>,
}

impl Origins {
    /// Whether the folder is known to have been written before this entry, and not since.
    pub fn is_older_than(&self, entry: &Entry) -> bool {
        self.latest.is_some_and(|latest| latest < entry.number)
    }

    pub fn was_applied_as(&self, entry: &Entry) -> bool {
        self.applied.contains(&Point::after(Some(entry)))
    }

    /// Whether the dump may have been made between two entries. A `from` of `None` is the start of the history, and an
    /// `until` of `None` is the present.
    pub fn may_start_between(&self, from: Option<&Entry>, until: Option<&Entry>) -> bool {
        let first = from.map_or(0, |entry| entry.number);
        let end = until.map_or(i64::MAX, |entry| entry.number);
        let was_applied = from.is_some_and(|entry| self.was_applied_as(entry));
        first < end && (was_applied || first <= self.unlogged_until || self.dumped.range(first..end).next().is_some())
    }
}

fn dump_log(store: &Store) -> Log {
    let path = store.root().join(LOG_FILE);
    let bytes = is_plain_file(&path).then(|| read_limited(&path, 64 << 20).ok()).flatten();
    bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

fn log_key(store: &Store, folder: &Path) -> String {
    let folder = full_path(folder).unwrap_or_else(|_| folder.into());
    // A hash keeps this machine's paths out of a project that is handed on.
    let path = folder.strip_prefix(store.root()).unwrap_or(&folder);
    blake3::hash(with_slashes(path).as_bytes()).to_hex()[..16].into()
}

pub(super) fn was_dumped_into(store: &Store, folder: &Path) -> bool {
    dump_log(store).get(&log_key(store, folder)).is_some_and(|own| !own.dumped.is_empty())
}

pub(super) fn log_dump(store: &Store, folder: &Path, change: impl FnOnce(&mut FolderLog)) {
    let mut log = dump_log(store);
    change(log.entry(log_key(store, folder)).or_default());
    // Without the log, `apply` is only more careful.
    if let Ok(bytes) = serde_json::to_vec(&log)
        && store.db.check_writable().is_ok()
    {
        PartialFile::write(&store.root().join(LOG_FILE), &bytes).or_log("log a dump");
    }
}

pub(super) fn origins(store: &Store, folder: &Path, history: &[Entry]) -> Origins {
    let log = dump_log(store);
    let own = log.get(&log_key(store, folder)).cloned().unwrap_or_default();
    let points: BTreeSet<_> = history.iter().map(Some).chain([None]).map(Point::after).collect();
    let is_logged = !own.dumped.is_empty() && own.dumped.is_subset(&points);
    let dumped = log.values().flat_map(|folder| folder.dumped.intersection(&points));
    Origins {
        dumped: dumped.map(|point| point.number).collect(),
        unlogged_until: if is_logged { own.unlogged_until.map_or(-1, |point| point.number) } else { i64::MAX },
        latest: own.dumped.iter().chain(&own.applied).map(|point| point.number).max().filter(|_| is_logged),
        applied: own.applied,
    }
}
