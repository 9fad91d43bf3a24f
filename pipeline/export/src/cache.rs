//! Keeping what was worked out, under a key that comes from all that shapes it.

use std::{fs, path::Path};

use serde::{Serialize, de::DeserializeOwned};
use shotlock_media::{PartialFile, mark_used};
use shotlock_model::Result;

/// The hash of all that a value holds.
pub fn key_of(value: &impl Serialize) -> blake3::Hash {
    blake3::hash(&serde_json::to_vec(value).unwrap_or_default())
}

/// What is in the file at `path`, else what `make` gives, which is then put there.
pub fn kept<T: Serialize + DeserializeOwned>(path: &Path, make: impl FnOnce() -> Result<T>) -> Result<T> {
    if let Some(value) = fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        mark_used(path);
        return Ok(value);
    }
    let value = make()?;
    if let Ok(bytes) = serde_json::to_vec(&value) {
        // Without a cache it is only slower.
        let _ = PartialFile::write(path, &bytes);
    }
    Ok(value)
}
