//! A folder that is exported into again and again. Only what changed is written, and a person's edits are kept.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Write,
    path::{Component, Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use shotlock_model::{Result, error::AtPath, words};
use shotlock_support::{LogError, PartialFile};

use crate::outputs::{HASH_CHARS, fingerprint, is_taken};

/// A file as it was exported.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Written {
    path: String,
    hash: String,
    /// The hash of all that the file was made from.
    key: String,
}

pub struct Folder {
    root: PathBuf,
    record: PathBuf,
    /// What is about to be put in place is noted here first, so that a kill leaves no file that looks edited.
    journal: PathBuf,
    earlier: BTreeMap<String, Vec<Written>>,
    now: BTreeMap<String, Written>,
    force: bool,
    outcome: Filled,
}

#[derive(Debug, Default)]
pub struct Filled {
    pub bytes: u64,
    pub written: usize,
    pub unchanged: usize,
    /// Edited files that would have been replaced or removed.
    kept: Vec<String>,
}

impl Filled {
    pub fn warning(&self) -> Option<String> {
        let kept = words::list(&self.kept);
        (!kept.is_empty()).then(|| {
            format!("These were edited, so they are kept as they are: {kept}. Delete one to have it exported again, or replace them with --force.")
        })
    }
}

fn line(written: &Written) -> String {
    serde_json::to_string(written).unwrap_or_default() + "\n"
}

impl Folder {
    /// Exports of another `kind` may share the folder. With `force`, a person's files are replaced too.
    pub fn open(root: &Path, kind: &str, force: bool) -> Result<Self> {
        fs::create_dir_all(root).at(root)?;
        let [record, journal] = ["jsonl", "pending"].map(|ending| root.join(format!(".shotlock-{kind}.{ending}")));
        let texts = [&record, &journal].map(|path| fs::read_to_string(path).unwrap_or_default());
        let mut earlier = BTreeMap::<_, Vec<_>>::new();
        for written in texts.iter().flat_map(|text| text.lines()).flat_map(serde_json::from_str::<Written>) {
            if Path::new(&written.path).components().all(|part| matches!(part, Component::Normal(_))) {
                earlier.entry(written.path.clone()).or_default().push(written);
            }
        }
        Ok(Self {
            root: root.into(),
            record,
            journal,
            earlier,
            now: BTreeMap::new(),
            force,
            outcome: Filled::default(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn text(&mut self, name: &str, text: &str) -> Result<()> {
        self.file(name, blake3::hash(text.as_bytes()), |path| fs::write(path, text).at(path))
    }

    /// `make` is called only where the file is missing, or `key` is not the one that it was made from.
    pub fn file(&mut self, name: &str, key: blake3::Hash, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let (path, key) = (self.root.join(name), key.to_hex()[..HASH_CHARS].to_owned());
        // What cannot be read is still there, and has no hash that was recorded.
        let present = is_taken(&path).then(|| fingerprint(&path).unwrap_or_default());
        let earlier = self.earlier.remove(name).unwrap_or_default();
        let own = earlier.iter().rfind(|written| Some(&written.hash) == present.as_ref());
        let is_to_be_kept = present.is_some() && own.is_none() && !self.force;
        let written = match own.or(earlier.last().filter(|_| is_to_be_kept)) {
            Some(written) if written.key == key => {
                self.outcome.unchanged += 1;
                written.clone()
            }
            Some(written) if own.is_none() => {
                self.outcome.kept.push(name.into());
                written.clone()
            }
            _ => {
                let file = PartialFile::beside(&path)?;
                make(file.path())?;
                let written = Written { path: name.into(), hash: fingerprint(file.path()).unwrap_or_default(), key };
                if is_to_be_kept && present.as_ref() != Some(&written.hash) {
                    // The file was there before any export.
                    self.outcome.kept.push(name.into());
                } else {
                    let journal = File::options().append(true).create(true).open(&self.journal);
                    let note = |mut it: File| it.write_all(line(&written).as_bytes()).and_then(|()| it.sync_all());
                    journal.and_then(note).at(&self.journal)?;
                    file.finish()?;
                    self.outcome.written += 1;
                }
                written
            }
        };
        self.outcome.bytes += fs::metadata(&path).map_or(0, |file| file.len());
        self.now.insert(name.into(), written);
        Ok(())
    }

    /// Removes what an earlier export wrote and this one did not.
    pub fn finish(mut self) -> Result<Filled> {
        for (name, earlier) in &self.earlier {
            let path = self.root.join(name);
            match fingerprint(&path) {
                Some(present) if earlier.iter().any(|it| it.hash == present) => fs::remove_file(&path).at(&path)?,
                Some(_) => self.outcome.kept.push(name.clone()),
                None => {}
            }
        }
        let record: String = self.now.values().map(line).collect();
        if fs::read_to_string(&self.record).ok().is_none_or(|old| old.replace("\r\n", "\n") != record) {
            PartialFile::write(&self.record, record.as_bytes())?;
        }
        fs::remove_file(&self.journal).or_log("remove a finished journal");
        let folders = self.now.keys().filter_map(|name| Some(self.root.join(Path::new(name).parent()?)));
        std::collections::BTreeSet::from_iter(folders).iter().for_each(|folder| PartialFile::sweep(folder));
        Ok(self.outcome)
    }
}
