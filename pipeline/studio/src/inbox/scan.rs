//! What lies in the inbox, and whether it is still being written.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use shotlock_model::{id::ShotId, path::with_slashes};

use super::writers::any_has_a_writer;
use crate::{
    file_name,
    footage::{FEWEST_FRAMES, FEWEST_LOOSE_FRAMES, Footage, may_be_media},
};

/// A file's size and time must hold still for this long.
const SETTLE: Duration = Duration::from_secs(1);
const LONGEST_SETTLE: Duration = Duration::from_secs(300);
/// `inbox/010/render/` is as deep as it goes.
const DEEPEST: usize = 2;

pub(super) struct Arrival {
    pub footage: Footage,
    /// The path relative to the inbox, with forward slashes. For a sequence, this is the path of the first frame.
    pub path: String,
    /// The stamp changes whenever the content may have changed.
    pub stamp: String,
    pub settle: Duration,
}

pub(super) fn scan(inbox: &Path) -> Vec<Arrival> {
    let mut footage = Vec::new();
    collect(inbox, 0, &mut footage);
    footage.into_iter().filter_map(|footage| Arrival::of(footage, inbox)).collect()
}

/// Links are not followed, so that nothing outside the project is read.
fn collect(folder: &Path, depth: usize, footage: &mut Vec<Footage>) {
    let mut entries: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| may_be_media(&entry.path())).collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    let of_kind = |is: fn(&fs::FileType) -> bool| -> Vec<PathBuf> {
        entries.iter().filter(|entry| entry.file_type().is_ok_and(|kind| is(&kind))).map(fs::DirEntry::path).collect()
    };
    let files = of_kind(fs::FileType::is_file);
    // In the inbox itself a name starts with its shot, so `010_v1.png` and `020_v1.png` are no frames of one clip.
    let label = |file: &PathBuf| file_name(file).split(['_', '.']).next().map(String::from);
    for of_one_shot in files.chunk_by(|a, b| depth > 0 || label(a) == label(b)) {
        footage.extend(Footage::group(of_one_shot, if depth == DEEPEST { FEWEST_FRAMES } else { FEWEST_LOOSE_FRAMES }));
    }
    if depth < DEEPEST {
        of_kind(fs::FileType::is_dir).iter().for_each(|inner| collect(inner, depth + 1, footage));
    }
}

impl Arrival {
    fn of(footage: Footage, inbox: &Path) -> Option<Self> {
        let files = footage.files();
        let path = with_slashes(files.first()?.strip_prefix(inbox).ok()?);
        let facts: Vec<_> = files.iter().map(|file| fs::metadata(file).ok()).collect::<Option<_>>()?;
        let times: Vec<SystemTime> = facts.iter().map(|file| file.modified().unwrap_or(UNIX_EPOCH)).collect();
        let newest = times.iter().max()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let stamp = format!("{} {} {newest}", facts.len(), facts.iter().map(fs::Metadata::len).sum::<u64>());
        // A renderer may be about to add a frame, so a sequence waits for three times the gap between its last two.
        let settle = match times[..] {
            [.., before, last] => {
                let due = last.duration_since(before).unwrap_or_default().min(LONGEST_SETTLE / 3) * 3;
                if last.elapsed().is_ok_and(|age| age > due) { SETTLE } else { due.max(SETTLE) }
            }
            _ => SETTLE,
        };
        Some(Self { footage, path, stamp, settle })
    }

    /// The shot that the arrival's folder names, or that its file name starts with.
    pub fn shot<'a>(&self, shots: &'a [ShotId]) -> Option<&'a ShotId> {
        let head = self.path.split('/').next()?;
        let stem = head.rsplit_once('.').map_or(head, |(stem, _)| stem);
        // An id may hold underscores itself, so the longest start is tried first.
        let starts = head.rmatch_indices('_').map(|(at, _)| &head[..at]);
        [head, stem].into_iter().chain(starts).find_map(|label| ShotId::find(label, shots.iter()))
    }

    /// A program can pause for longer than any wait, so the operating system is asked.
    pub(crate) fn is_open_for_writing(&self) -> bool {
        any_has_a_writer(&self.footage.files())
    }
}
