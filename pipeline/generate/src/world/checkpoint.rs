//! A checkpoint is often saved again under the same name, so a recipe names it by its hash too.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::SystemTime,
};

use blake3::{Hash, Hasher};
use shotlock_model::{Error, Result, error::AtPath};

/// A graph that is larger than this holds its own weights.
const LARGEST_BARE_GRAPH: u64 = 64 << 20;
/// A tensor that is kept in another file has an entry with this key. The file's name follows, after one byte of length.
const LOCATION: &[u8] = b"\x0a\x08location\x12";

/// The hash of an ONNX file together with the files that hold its weights.
pub fn hash_of(graph: &Path) -> Result<Hash> {
    let (own, names) = read_once(graph)?;
    let beside = names.iter().map(|name| graph.with_file_name(name)).filter(|path| path.is_file());
    beside.into_iter().try_fold(own, |all, path| Ok(blake3::keyed_hash(all.as_bytes(), read_once(&path)?.0.as_bytes())))
}

/// A file's hash, and the files that it names.
fn read_once(path: &Path) -> Result<(Hash, BTreeSet<String>)> {
    type Version = (PathBuf, u64, Option<SystemTime>);
    static KNOWN: Mutex<BTreeMap<Version, (Hash, BTreeSet<String>)>> = Mutex::new(BTreeMap::new());
    let about = fs::metadata(path).at(path)?;
    if !about.is_file() {
        return Err(Error::bad_input("it is not an ONNX file.").about(path.display()));
    }
    let (version, mut known) =
        ((path.into(), about.len(), about.modified().ok()), KNOWN.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some(read) = known.get(&version) {
        return Ok(read.clone());
    }
    let hash = File::open(path).and_then(|file| Ok(Hasher::new().update_reader(file)?.finalize())).at(path)?;
    let names = if about.len() > LARGEST_BARE_GRAPH { BTreeSet::new() } else { locations(&fs::read(path).at(path)?) };
    Ok(known.entry(version).or_insert((hash, names)).clone())
}

fn locations(graph: &[u8]) -> BTreeSet<String> {
    let name_at = |at: usize| {
        let (&length, rest) = graph[at..].strip_prefix(LOCATION)?.split_first()?;
        Some(str::from_utf8(rest.get(..length.into())?).ok()?.to_owned())
    };
    (0..graph.len()).filter_map(name_at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_graph_with_other_weights_beside_it_is_another_checkpoint() {
        let hash_with = |weights: &str| {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("model.onnx"), [LOCATION, b"\x06w.data"].concat()).unwrap();
            fs::write(folder.path().join("w.data"), weights).unwrap();
            hash_of(&folder.path().join("model.onnx")).unwrap()
        };
        assert_eq!(hash_with("early"), hash_with("early"));
        assert_ne!(hash_with("early"), hash_with("late"));
    }
}
