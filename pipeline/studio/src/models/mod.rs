//! Fills, lists and empties the model store. Everything here blocks.

mod diffusion;

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use bzip2::read::BzDecoder;
use shotlock_api::{ListModels, PullModels, RemoveModels};
use shotlock_generate::onnx::is_hub_name;
use shotlock_infer::{
    ModelStore, Runtime,
    manifest::{self, MANIFEST, Model, Pinned},
    runtime,
};
use shotlock_macros::handler;
use shotlock_model::{
    Error, ErrorCode, Result,
    error::AtPath,
    machine::{ModelCard, Models},
    words,
};
use shotlock_support::{Progress, program};

use crate::{Machine, MachineContext, unless_cancelled};

pub(crate) use self::diffusion::{has_depth_model, local_folder, test_diffusion_model};

pub fn list(machine: &Machine) -> Result<Models> {
    let store = machine.model_store()?;
    let card = |model: &Model| ModelCard {
        name: model.name.clone(),
        purpose: model.purpose.clone(),
        source: model.repository.clone(),
        licence: model.licence.clone(),
        bytes: model.bytes(),
        present: store.has(model),
        optional: model.optional,
    };
    let library = ModelCard {
        name: runtime::NAME.into(),
        purpose: "Runs the models".into(),
        source: "microsoft/onnxruntime".into(),
        licence: MANIFEST.runtime.licence.clone(),
        bytes: MANIFEST.runtime.archive().map_or(0, |archive| archive.bytes),
        present: !runtime::find(&store).is_empty(),
        optional: false,
    };
    let diffusion_model = |(name, bytes): (String, u64)| ModelCard {
        purpose: "Paints keyframes".into(),
        source: name.clone(),
        licence: "its own".into(),
        name,
        bytes,
        present: true,
        optional: true,
    };
    let (optional, usual): (Vec<_>, Vec<_>) = MANIFEST.models.iter().map(card).partition(|model| model.optional);
    let models = usual
        .into_iter()
        .chain([library])
        .chain(optional)
        .chain(diffusion::fetched(&store).into_iter().map(diffusion_model))
        .collect();
    Ok(Models { folder: store.folder, consent: machine.settings()?.fetch_models, models })
}

#[handler]
fn list_models(cx: &MachineContext, _: ListModels) -> Result<Models> {
    list(&cx.machine)
}

#[handler]
fn pull_models(cx: &MachineContext, PullModels { name }: PullModels) -> Result<Models> {
    pull(&cx.machine, name.as_deref(), &cx.progress)?;
    list(&cx.machine)
}

/// Fetches what is missing or damaged of one model, or of all that QC runs. Asking for all is consent to fetch on first use.
pub fn pull(machine: &Machine, name: Option<&str>, progress: &Progress) -> Result<()> {
    if let Some(name) = name.filter(|name| is_hub_name(name)) {
        return shotlock_generate::Models::diffusion_model(machine, name, progress).map(drop);
    }
    let (store, mut models, of_work) = (machine.model_store()?, named(name)?, progress.clone());
    models.retain(|model| name.is_some() || !model.optional);
    let own = machine.clone();
    unless_cancelled(progress, move || fill(&own, &store, &models, &of_work))?;
    if name.is_none() { machine.consent_to_fetching(Some(true)) } else { Ok(()) }
}

fn fill(machine: &Machine, store: &ModelStore, models: &[&Model], progress: &Progress) -> Result<()> {
    let files: Vec<_> = models.iter().flat_map(|&model| model.files.iter().map(move |file| (model, file))).collect();
    let kilobytes = |file: &Pinned| (file.bytes >> 10) as u32;
    let (mut done, total) = (0, files.iter().map(|(_, file)| kilobytes(file)).sum());
    for (model, file) in files {
        let on_hub = || format!("{}/{}/resolve/{}/{}", machine.hub(), model.repository, model.revision, file.path);
        let url = file.packed_url.clone().unwrap_or_else(on_hub);
        if !store.is_sound(model, file) {
            let _turn = wait_for_turn(store)?;
            if !store.is_sound(model, file) {
                fetch(
                    &url,
                    file,
                    &store.partial(model, file),
                    &store.path(model, file),
                    &progress.part(done, kilobytes(file), total),
                )?;
            }
        }
        done += kilobytes(file);
    }
    if Runtime::load(store).is_err() && runtime::chosen().is_none() {
        let _turn = wait_for_turn(store)?;
        if Runtime::load(store).is_err() {
            fetch_runtime(store, &progress.part(1, 0, 1))?;
        }
    }
    Runtime::load(store).map(drop)
}

/// Waits for the store's lock, since another process may be fetching the same model.
fn wait_for_turn(store: &ModelStore) -> Result<File> {
    let path = store.folder.join(".fetching");
    fs::create_dir_all(&store.folder)
        .and_then(|()| File::create(&path))
        .and_then(|file| file.lock().map(|()| file))
        .at(&store.folder)
}

#[handler]
fn remove_models(cx: &MachineContext, RemoveModels { name }: RemoveModels) -> Result<Models> {
    let name = name.as_deref();
    let store = cx.machine.model_store()?;
    if name.is_none_or(is_hub_name) {
        diffusion::remove(&store, name)?;
    }
    if name.is_some_and(is_hub_name) {
        return list(&cx.machine);
    }
    named(name)?.into_iter().try_for_each(|model| store.remove(model))?;
    let library = runtime::fetched_folder(&store);
    if name.is_none_or(|name| name == runtime::NAME) && library.exists() {
        fs::remove_dir_all(&library).at(&library)?;
    }
    cx.machine.consent_to_fetching(None)?;
    list(&cx.machine)
}

fn named(name: Option<&str>) -> Result<Vec<&'static Model>> {
    match name {
        None => Ok(MANIFEST.models.iter().collect()),
        Some(runtime::NAME) => Ok(Vec::new()),
        Some(name) => manifest::model(name).map(|model| vec![model]).ok_or_else(|| {
            let known = words::list(MANIFEST.models.iter().map(|model| model.name.as_str()).chain([runtime::NAME]));
            Error::not_found(format!("There is no model \"{name}\". Use one of: {known}."))
        }),
    }
}

/// What has arrived stays in `partial_path` until it is whole, so that the next try goes on from there.
fn fetch(url: &str, file: &Pinned, partial_path: &Path, path: &Path, progress: &Progress) -> Result<()> {
    progress.step(0, 1)?;
    path.parent().map_or(Ok(()), fs::create_dir_all).at(path)?;
    let mut partial = File::options().create(true).truncate(false).write(true).open(partial_path).at(partial_path)?;
    let too_long = || Error::failed(format!("{url} is far longer than the published file."));
    shotlock_remote::download(url, &mut partial, &|bytes| match bytes > 2 * file.bytes {
        true => Err(too_long()),
        false => progress.step((bytes >> 10) as u32, (file.bytes >> 10) as u32),
    })?;
    drop(partial);
    if file.packed_url.is_some() {
        unpack(partial_path, file.bytes)?;
    }
    let is_sound = match file.sha256.as_str() {
        "" => fs::metadata(partial_path).at(partial_path)?.len() == file.bytes,
        published => shotlock_infer::sha256(partial_path)? == published,
    };
    if !is_sound {
        fs::remove_file(partial_path).at(partial_path)?;
        return Err(Error::failed(format!(
            "{url} does not have the published SHA-256 or size, so it was discarded. Try again."
        )));
    }
    shotlock_support::rename(partial_path, path).at(path)
}

/// Replaces a bzip2 file with at most `bytes` of its content. Any damage shows when the result is hashed.
fn unpack(path: &Path, bytes: u64) -> Result<()> {
    let mut unpacked = Vec::new();
    if BzDecoder::new(File::open(path).at(path)?).take(bytes).read_to_end(&mut unpacked).is_err() {
        unpacked.clear();
    }
    fs::write(path, unpacked).at(path)
}

/// Fetches the runtime from Microsoft's release or, where that cannot be reached and pip is installed, from Microsoft's
/// wheel.
fn fetch_runtime(store: &ModelStore, progress: &Progress) -> Result<()> {
    let (release, folder) = (&MANIFEST.runtime, runtime::fetched_folder(store));
    let from_release = || {
        let archive = release.archive().ok_or_else(|| Error::failed("there is no build for this kind of machine"))?;
        let (url, path) =
            (format!("{}/v{}/{}", release.releases, release.version, archive.path), folder.join(archive.name()));
        fetch(&url, archive, &path.with_extension("partial"), &path, progress).map(|()| path)
    };
    let archive = match from_release() {
        Err(error) if error.code == ErrorCode::Failed => wheel(&folder)
            .ok_or_else(|| {
                let by_hand = format!(
                    "Put the library of version {} or later in {}.",
                    release.version,
                    store.folder.join(runtime::NAME).display()
                );
                Error::failed(format!("ONNX Runtime is missing: {}. {by_hand}", error.message.trim_end_matches('.')))
            })
            .and_then(pinned),
        fetched => fetched,
    }?;
    runtime::unpack(&archive, store)?;
    fs::remove_file(&archive).at(&archive)
}

/// pip may be set to any index, so a wheel that it fetches is checked against the manifest.
fn pinned(wheel: PathBuf) -> Result<PathBuf> {
    let name = crate::file_name(&wheel);
    if MANIFEST.runtime.wheels.get(&name) == Some(&shotlock_infer::sha256(&wheel)?) {
        return Ok(wheel);
    }
    fs::remove_file(&wheel).at(&wheel)?;
    Err(Error::failed(format!("{name}, which pip fetched, does not have the published SHA-256, so it was discarded.")))
}

/// Nothing is installed, so any Python's wheel will do.
fn wheel(folder: &Path) -> Option<PathBuf> {
    let download = |python: &&str| {
        let mut pip = program::command(python);
        pip.args([
            "-I",
            "-m",
            "pip",
            "download",
            "--no-deps",
            "--only-binary=:all:",
            "--python-version=3.12",
            "--dest",
        ]);
        pip.arg(folder).arg(format!("onnxruntime=={}", MANIFEST.runtime.version));
        program::output(&mut pip, &[]).is_ok_and(|ended| ended.status.success())
    };
    ["python3", "python"].iter().find(|python| download(python))?;
    let mut files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    files.find(|path| path.extension().is_some_and(|extension| extension == "whl"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_file_is_unpacked_no_further_than_its_size_and_a_damaged_one_to_nothing() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut packed = Vec::new();
        bzip2::read::BzEncoder::new(&b"weights and more"[..], Default::default()).read_to_end(&mut packed).unwrap();
        for (bytes, unpacked) in [(&packed[..], "weights"), (&packed[..20], "")] {
            fs::write(&file, bytes).unwrap();
            unpack(file.path(), 7).unwrap();
            assert_eq!(fs::read_to_string(&file).unwrap(), unpacked);
        }
    }

    #[test]
    fn a_wheel_with_other_bytes_than_the_published_one_is_discarded() {
        let folder = tempfile::tempdir().unwrap();
        let wheel = folder.path().join(MANIFEST.runtime.wheels.keys().next().unwrap());
        fs::write(&wheel, "another program").unwrap();
        assert!(pinned(wheel.clone()).is_err_and(|error| error.message.contains("SHA-256")) && !wheel.exists());
    }
}
