//! Diffusion models, which are the user's choice and so are not pinned: each file is checked against the hub's own list.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use shotlock_generate::onnx;
use shotlock_infer::{
    DepthAnything, ModelStore, diffusion,
    manifest::{self, Pinned},
};
use shotlock_model::{Error, ErrorCode, Result, error::AtPath, machine::Diagnosis};
use shotlock_remote::Api;
use shotlock_support::Progress;
use shotlock_timeline::cut::Line;

use super::{fetch, fill, wait_for_turn};
use crate::{Machine, unless_cancelled};

const WHOLE_MARK: &str = ".whole";
const GRAPH_FOLDERS: [&str; 5] = ["text_encoder", "text_encoder_2", "unet", "vae_decoder", "vae_encoder"];
const GRAPH_FILES: [&str; 5] = ["model.onnx", "model.onnx_data", "model.onnx.data", "weights.pb", "config.json"];
const TOKENIZER_FILES: [&str; 4] = ["vocab.json", "merges.txt", "special_tokens_map.json", "tokenizer_config.json"];
const OTHER_FILES: [&str; 3] = ["model_index.json", "scheduler/scheduler_config.json", "vae/config.json"];
/// After the depth model could not be fetched, a batch goes on without asking again.
const DEPTH_RETRY: Duration = Duration::from_secs(600);

fn folder_of(store: &ModelStore, name: &str) -> PathBuf {
    store.folder.join("painters").join(name.replace('/', "--"))
}

fn is_needed(path: &str) -> bool {
    let (folder, name) = path.split_once('/').unwrap_or_default();
    GRAPH_FOLDERS.contains(&folder) && GRAPH_FILES.contains(&name)
        || ["tokenizer", "tokenizer_2"].contains(&folder) && TOKENIZER_FILES.contains(&name)
        || OTHER_FILES.contains(&path)
}

/// `name` is `owner/name`, or that and `@revision`. Only large files have a SHA-256 on the hub.
fn listing(machine: &Machine, name: &str) -> Result<Vec<(String, Pinned)>> {
    let (repository, revision) = name.split_once('@').unwrap_or((name, "main"));
    let listed = Api::new(machine.hub())?.get(&format!("api/models/{repository}/tree/{revision}?recursive=true")).map_err(|fault| {
        let host = machine.hub();
        match fault.status() {
            Some(401 | 403 | 404) => Error::failed(format!(
                "{host} has no model {name}, or gives it only after a login. Download it yourself, and name its folder."
            )),
            _ => fault.into(),
        }
    })?;
    let file = |entry: &serde_json::Value| {
        let path = entry["path"].as_str().filter(|path| is_needed(path))?.to_owned();
        let (url, sha256) =
            (format!("{}/{repository}/resolve/{revision}/{path}", machine.hub()), entry["lfs"]["oid"].as_str());
        Some((
            url,
            Pinned {
                path,
                bytes: entry["size"].as_u64()?,
                sha256: sha256.unwrap_or_default().into(),
                packed_url: None,
            },
        ))
    };
    let files: Vec<_> = listed.as_array().into_iter().flatten().filter_map(file).collect();
    if !diffusion::NEEDED.iter().all(|part| files.iter().any(|(_, file)| file.path == format!("{part}/model.onnx"))) {
        return Err(Error::bad_input(format!(
            "{name} holds no ONNX export. Make one with `optimum-cli export onnx`, and name its folder."
        )));
    }
    Ok(files)
}

pub(super) fn pull(machine: &Machine, store: &ModelStore, name: &str, progress: &Progress) -> Result<PathBuf> {
    let folder = folder_of(store, name);
    let mark = folder.join(WHOLE_MARK);
    if !mark.exists() {
        let (_turn, files) = (wait_for_turn(store)?, listing(machine, name)?);
        let kilobytes = |file: &Pinned| (file.bytes >> 10) as u32;
        let (mut done, total) = (0, files.iter().map(|(_, file)| kilobytes(file)).sum());
        for (url, file) in &files {
            let (path, partial) = (folder.join(&file.path), folder.join(format!("{}.partial", file.path)));
            if !path.exists() {
                fetch(url, file, &partial, &path, &progress.part(done, kilobytes(file), total))?;
            }
            done += kilobytes(file);
        }
        fs::write(&mark, name).at(&mark)?;
    }
    Ok(folder)
}

/// Removes one model by its name on the hub or, with no name, all fetched models.
pub(super) fn remove(store: &ModelStore, name: Option<&str>) -> Result<()> {
    if let Some(folder) = name.map(|name| folder_of(store, name)) {
        return fs::remove_dir_all(&folder).at(&folder);
    }
    // A person may keep a model of their own beside those that were fetched, whole or in part.
    let is_partial = |path: PathBuf| path.extension().is_some_and(|ending| ending == "partial");
    for folder in entries(&store.folder.join("painters")) {
        if folder.join(WHOLE_MARK).exists() || entries(&folder).flat_map(|part| entries(&part)).any(is_partial) {
            fs::remove_dir_all(&folder).at(&folder)?;
        }
    }
    Ok(())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The names of the models that have been fetched, each with its size in bytes.
pub(super) fn fetched(store: &ModelStore) -> Vec<(String, u64)> {
    let bytes =
        |folder: &Path| entries(folder).flat_map(|part| entries(&part)).flat_map(fs::metadata).map(|it| it.len()).sum();
    let named = |folder: PathBuf| Some((fs::read_to_string(folder.join(WHOLE_MARK)).ok()?, bytes(&folder)));
    entries(&store.folder.join("painters")).filter_map(named).collect()
}

/// The model's folder, or `None` where it has yet to be fetched.
pub(crate) fn local_folder(machine: &Machine, model: &str) -> Option<PathBuf> {
    if !onnx::is_hub_name(model) {
        return Some(model.into());
    }
    Some(folder_of(&machine.model_store().ok()?, model)).filter(|folder| folder.join(WHOLE_MARK).exists())
}

pub(crate) fn has_depth_model(machine: &Machine) -> bool {
    let is_stored = |store: ModelStore| manifest::model(DepthAnything::NAME).is_some_and(|model| store.has(model));
    DepthAnything::chosen().is_some() || machine.model_store().is_ok_and(is_stored)
}

pub(crate) fn test_diffusion_model(machine: &Machine, model: &str) -> Vec<Diagnosis> {
    let on_first_use = |what: &str| format!("{what} is fetched on first use.");
    let size = |files: Vec<(String, Pinned)>| files.iter().map(|(_, file)| file.bytes as f64 / 1e9).sum::<f64>();
    let diffusion_model = match local_folder(machine, model).is_some() {
        true => Ok("It is on this machine.".into()),
        false => listing(machine, model).map(|files| on_first_use(&format!("It has {:.1} GB, and", size(files)))),
    };
    let depth = if has_depth_model(machine) { "It is on this machine.".into() } else { on_first_use("It") };
    let device = onnx::device(machine)
        .map_or_else(|_| on_first_use("ONNX Runtime"), |device| format!("Models run on {device}."));
    vec![
        Diagnosis::of("Model", diffusion_model),
        Diagnosis::of("Depth model", Ok(depth)),
        Diagnosis::of("Device", Ok(device)),
    ]
}

impl shotlock_generate::Models for Machine {
    fn store(&self) -> Result<ModelStore> {
        self.model_store()
    }

    fn speak(&self, voice: &str, words: &str, progress: &Progress) -> Result<PathBuf> {
        let line = Line { voice: voice.into(), words: words.into() };
        Ok(crate::cut::speak(self, &[line], progress)?.remove(0).0)
    }

    fn diffusion_model(&self, model: &str, progress: &Progress) -> Result<PathBuf> {
        let machine = self.clone();
        let (store, model, of_work) = (self.model_store()?, model.to_owned(), progress.clone());
        unless_cancelled(progress, move || {
            let folder =
                if onnx::is_hub_name(&model) { pull(&machine, &store, &model, &of_work)? } else { model.into() };
            fill(&machine, &store, &[], &of_work).map(|()| folder)
        })
    }

    fn fetch_runtime(&self, progress: &Progress) -> Result<()> {
        let (machine, store, of_work) = (self.clone(), self.model_store()?, progress.clone());
        unless_cancelled(progress, move || fill(&machine, &store, &[], &of_work))
    }

    fn fetch_depth(&self, progress: &Progress) -> Result<()> {
        let (machine, mut failed) = (self.clone(), self.depth_failure());
        if !has_depth_model(self) {
            if self.settings()?.fetch_models == Some(false) {
                return Err(Error::not_found(format!(
                    "The depth model is missing. Run `shotlock models pull {}`.",
                    DepthAnything::NAME
                )));
            }
            if let Some((_, error)) = failed.as_ref().filter(|(at, _)| at.elapsed() < DEPTH_RETRY) {
                return Err(error.clone());
            }
        }
        let (store, of_work) = (self.model_store()?, progress.clone());
        let models: Vec<_> =
            manifest::model(DepthAnything::NAME).filter(|_| DepthAnything::chosen().is_none()).into_iter().collect();
        let fetched = unless_cancelled(progress, move || fill(&machine, &store, &models, &of_work))
            .map_err(|error| error.about("The depth model"));
        *failed = fetched
            .clone()
            .err()
            .filter(|error| error.code != ErrorCode::Cancelled)
            .map(|error| (Instant::now(), error));
        fetched
    }
}
