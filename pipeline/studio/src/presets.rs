//! Presets: those that ship with Shotlock, and the user's own, which replace any of the same name.

use std::{collections::BTreeMap, fs, path::Path};

use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;
use shotlock_model::{
    Error, Result,
    look::LookPreset,
    preset::{DEFAULT_PRESET, Preset},
    words,
};

use crate::{settings, toml_file};

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../presets");

/// The platform presets, with the default first.
pub fn presets() -> Result<Vec<Preset>> {
    let mut presets: Vec<_> = every("platforms")?.into_iter().map(|(name, preset)| Preset { name, ..preset }).collect();
    presets.sort_by_key(|preset| preset.name != DEFAULT_PRESET);
    Ok(presets)
}

pub fn look_presets() -> Result<Vec<LookPreset>> {
    Ok(every("looks")?.into_iter().map(|(name, preset)| LookPreset { name, ..preset }).collect())
}

pub fn look_preset(name: &str) -> Result<LookPreset> {
    Ok(LookPreset { name: name.into(), ..named("looks", "look preset", name)? })
}

pub(crate) fn platform(name: Option<&str>) -> Result<Preset> {
    let name = name.unwrap_or(DEFAULT_PRESET);
    Ok(Preset { name: name.into(), ..named("platforms", "preset", name)? })
}

/// One preset. A broken file among the others is not its concern.
pub(crate) fn named<T: DeserializeOwned>(kind: &str, noun: &str, name: &str) -> Result<T> {
    let mut presets = read_all(kind);
    presets.remove(name).ok_or_else(|| {
        Error::not_found(format!("There is no {noun} \"{name}\". Use one of: {}.", words::list(presets.keys())))
    })?
}

pub(crate) fn every<T: DeserializeOwned>(kind: &str) -> Result<Vec<(String, T)>> {
    read_all(kind).into_iter().map(|(name, preset)| Ok((name, preset?))).collect()
}

/// A file that lies beside the presets.
pub(crate) fn file(kind: &str, name: &str) -> Result<Vec<u8>> {
    let own = settings::folder()?.join("presets").join(kind).join(name);
    match SHIPPED.get_file(Path::new(kind).join(name)).filter(|_| !own.exists()) {
        Some(shipped) => Ok(shipped.contents().into()),
        None => toml_file::read_limited(&own, 16 << 20),
    }
}

pub(crate) fn read_all<T: DeserializeOwned>(kind: &str) -> BTreeMap<String, Result<T>> {
    let shipped = SHIPPED.get_dir(kind).into_iter().flat_map(Dir::files);
    let shipped = shipped.filter_map(|file| {
        Some((preset_name(file.path())?, toml_file::parse(&shotlock_text::decode(file.contents()).text)))
    });
    let own = settings::folder().ok().and_then(|folder| fs::read_dir(folder.join("presets").join(kind)).ok());
    let own = own
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| Some((preset_name(&entry.path())?, toml_file::read(&entry.path()))));
    shipped.chain(own).collect()
}

pub(crate) fn preset_name(path: &Path) -> Option<String> {
    path.file_name()?.to_str()?.strip_suffix(".toml").filter(|name| !name.starts_with('.')).map(Into::into)
}
