//! This user's generators, each a file in their settings. Everything here blocks.

mod credits;
mod hosts;
mod record;

use std::{
    fs,
    path::{Path, PathBuf},
};

use shotlock_generate::{Rig, comfy::Workflow, onnx, slurm};
use shotlock_media::PartialFile;
use shotlock_model::{
    Error, ErrorCode, Result,
    error::AtPath,
    generator::{DEFAULT_GENERATOR, GeneratorCard, Kind, ModelPreset, Setup, WorkflowInputs},
    machine::Diagnosis,
    words,
};
use shotlock_remote::keys::{self, Key};

pub(crate) use self::{
    credits::{Credits, public_name},
    hosts::rig_for_ticket,
};
use crate::{file_name, full_path, models, presets, settings, toml_file};

const PRESETS: &str = "generators";
const MOST_WORKFLOW_BYTES: u64 = 16 << 20;
const HOSTED_AT_ONCE: u32 = 4;

/// A generator that is ready to use.
#[derive(Debug, Clone)]
pub(crate) struct Configured {
    pub rig: Rig,
    pub preset: ModelPreset,
    pub hosts: Vec<String>,
}

fn folder() -> Result<PathBuf> {
    Ok(settings::folder()?.join("generators"))
}

fn path_of(name: &str) -> Result<PathBuf> {
    Setup::check_name(name)?;
    Ok(folder()?.join(format!("{name}.toml")))
}

/// The built-in one first.
fn names() -> Vec<String> {
    let files = folder().ok().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let mut names: Vec<_> = files.filter_map(|entry| presets::preset_name(&entry.path())).collect();
    names.retain(|name| name != DEFAULT_GENERATOR);
    names.sort();
    [vec![DEFAULT_GENERATOR.into()], names].concat()
}

pub fn setup(name: &str) -> Result<Setup> {
    if name == DEFAULT_GENERATOR {
        return Ok(Setup { name: name.into(), ..Setup::default() });
    }
    let Some(path) = path_of(name).ok().filter(|path| path.exists()) else {
        return Err(Error::not_found(format!(
            "There is no generator \"{name}\". Use one of: {}.",
            words::list(names())
        )));
    };
    Ok(Setup { name: name.into(), ..toml_file::read(&path)? })
}

pub(crate) fn find(name: &str) -> Result<Configured> {
    Configured::of(setup(name)?)
}

/// One that is set up wrongly is listed with its trouble.
pub fn cards() -> Vec<GeneratorCard> {
    let card = |name: String| match find(&name) {
        Ok(generator) => generator.preset.card(&name),
        Err(error) => {
            let kind = setup(&name).map(|setup| setup.kind).unwrap_or_default();
            GeneratorCard { trouble: Some(error.message), ..ModelPreset { kind, ..ModelPreset::default() }.card(&name) }
        }
    };
    names().into_iter().map(card).collect()
}

pub fn model_presets() -> Result<Vec<ModelPreset>> {
    let checked = |(name, preset): (String, ModelPreset)| {
        preset.validate().map_err(|error| error.about(format_args!("The preset {name}")))?;
        Ok(ModelPreset { name, ..preset })
    };
    presets::every(PRESETS)?.into_iter().map(checked).collect()
}

/// By its name or by the model's id. With neither a model nor a workflow, it is the kind's default.
fn preset_of(setup: &Setup) -> Result<Option<ModelPreset>> {
    if setup.kind == Kind::Animatic
        || setup.model.is_none() && (setup.workflow.is_some() || setup.kind == Kind::Command)
    {
        return Ok(None);
    }
    let mut fitting = Vec::new();
    for (name, preset) in presets::read_all::<ModelPreset>(PRESETS) {
        match (setup.model.as_ref(), preset) {
            (Some(model), preset) if *model == name => fitting.insert(0, ModelPreset { name, ..preset? }),
            (model, Ok(preset))
                if preset.kind == setup.kind && model.map_or(preset.default, |it| *it == preset.model) =>
            {
                fitting.push(ModelPreset { name, ..preset });
            }
            _ => {}
        }
    }
    let Some(preset) = fitting.into_iter().min_by_key(|it| (setup.model.as_ref() != Some(&it.name), !it.default))
    else {
        return Ok(None);
    };
    let about = |error: Error| error.about(format_args!("The preset {}", preset.name));
    if preset.kind != setup.kind {
        return Err(about(Error::bad_input(format!("it is for {}, not {}.", preset.kind, setup.kind))));
    }
    preset.validate().map_err(about)?;
    Ok(Some(preset))
}

fn workflow_in(bytes: &[u8]) -> Result<Workflow> {
    Workflow::parse(&shotlock_text::decode(bytes).text)
}

fn workflow_of(setup: &Setup, named: Option<&ModelPreset>) -> Result<Option<Workflow>> {
    match (&setup.workflow, named.and_then(|preset| preset.workflow.as_ref())) {
        (Some(path), _) => {
            let bytes = toml_file::read_limited(&folder()?.join(path), MOST_WORKFLOW_BYTES)?;
            workflow_in(&bytes).map(Some).map_err(|error| error.about(path.display()))
        }
        (None, Some(name)) => workflow_in(&presets::file(PRESETS, name)?).map(Some).map_err(|error| error.about(name)),
        (None, None) => Ok(None),
    }
}

impl Configured {
    fn of(setup: Setup) -> Result<Self> {
        setup.validate()?;
        let (named, backend) = (preset_of(&setup)?, shotlock_generate::of(setup.kind));
        let rig = Rig { workflow: workflow_of(&setup, named.as_ref())?, named, setup };
        let mut preset = backend.preset(&rig)?.as_set_up(&rig.setup);
        // A workflow may hold keys, so a recipe names it by its hash.
        if let Some(workflow) = &rig.workflow {
            let hash = blake3::hash(serde_json::json!([workflow, rig.setup.bind]).to_string().as_bytes());
            preset.model = format!("{}@{}", preset.model, &hash.to_hex()[..8]);
        }
        Ok(Self { hosts: backend.hosts(&rig.setup)?, rig, preset })
    }

    /// On each of its hosts.
    pub fn concurrency(&self) -> usize {
        self.rig.setup.concurrency.unwrap_or(if self.preset.kind.is_hosted() { HOSTED_AT_ONCE } else { 1 }) as usize
    }
}

/// Paths are made whole, since the generator is used from any folder.
fn anchored(mut setup: Setup) -> Result<Setup> {
    setup.urls = setup.urls.iter().map(|url| shotlock_remote::address(url)).collect::<Result<_>>()?;
    if let Some(path) = setup.workflow.as_mut().filter(|path| !folder().is_ok_and(|own| own.join(path).is_file())) {
        *path = full_path(path)?;
    }
    let model = setup.model.clone().filter(|_| setup.kind == Kind::Onnx && matches!(preset_of(&setup), Ok(None)));
    if let Some(model) = model.filter(|model| !onnx::is_hub_name(model)) {
        setup.model = Some(full_path(Path::new(&model))?.to_string_lossy().into());
    }
    Ok(setup)
}

/// Saves a generator that has proved usable, with a copy of its workflow. A `key` goes into the keychain.
pub fn save(setup: Setup, key: Option<&str>, is_new: bool) -> Result<GeneratorCard> {
    let (name, path) = (setup.name.clone(), path_of(&setup.name)?);
    if name == DEFAULT_GENERATOR || is_new && path.exists() {
        return Err(Error::bad_input(format!(
            "There is a generator \"{name}\" already. Change that one, or choose another name."
        )));
    }
    let generator = Configured::of(anchored(setup)?)?;
    if let Some(key) = key.and_then(Key::new) {
        generator.store_key(Some(&key))?;
    }
    let mut saved = Setup { name: String::new(), ..generator.rig.setup };
    if let Some(source) = saved.workflow.take() {
        let kept = Path::new("workflows").join(&name).join(file_name(&source));
        PartialFile::write(
            &folder()?.join(&kept),
            &toml_file::read_limited(&folder()?.join(source), MOST_WORKFLOW_BYTES)?,
        )?;
        saved.workflow = Some(kept);
    }
    toml_file::write(&path, &saved)?;
    Ok(generator.preset.card(&name))
}

impl Configured {
    fn store_key(&self, key: Option<&Key>) -> Result<()> {
        if self.hosts.is_empty() {
            return Err(Error::bad_input(format!("{} needs no key.", self.rig.setup.name)));
        }
        self.hosts.iter().try_for_each(|host| keys::store(host, key))
    }
}

/// Stores the key of the generator's host in the keychain, or with `None` takes it out.
pub fn set_key(name: &str, key: Option<&str>) -> Result<()> {
    let key = key.map(|key| Key::new(key).ok_or_else(|| Error::bad_input("No key was given."))).transpose()?;
    find(name)?.store_key(key.as_ref())
}

/// Its takes stay, and its tickets can still be taken up.
pub fn remove(name: &str) -> Result<()> {
    let path = path_of(name)?;
    if name == DEFAULT_GENERATOR || !path.exists() {
        return Err(setup(name).err().unwrap_or(Error::bad_input("The animatic is built in.")));
    }
    let (own, workflow) = (Path::new("workflows").join(name), setup(name).ok().and_then(|setup| setup.workflow));
    fs::remove_file(&path).at(&path)?;
    // Only the copy that was made for it goes. A person may keep other files beside that.
    if let Some(copy) = workflow.filter(|copy| copy.parent() == Some(&own)) {
        let _ = fs::remove_file(folder()?.join(copy));
        let _ = fs::remove_dir(folder()?.join(own));
    }
    Ok(())
}

/// Looks at all that a run needs, and spends nothing. `key` is tried in place of the stored one.
pub fn test(setup: Setup, key: Option<&str>) -> Result<Vec<Diagnosis>> {
    let Configured { rig, preset, .. } = Configured::of(anchored(setup)?)?;
    let mut found = shotlock_generate::of(preset.kind).test(&rig, &preset, key.and_then(Key::new));
    if preset.kind == Kind::Onnx {
        found.extend(models::test_painter(&preset.model));
    }
    found.extend(rig.setup.slurm.then(|| Diagnosis::of("Slurm", slurm::version())));
    found.push(Diagnosis::of(
        "FFmpeg",
        settings::ffmpeg().map(|ffmpeg| format!("{} checks what comes back.", ffmpeg.version())),
    ));
    Ok(found)
}

pub fn workflow_inputs(setup: Setup) -> Result<WorkflowInputs> {
    let setup = anchored(setup)?;
    let none = || Error::new(ErrorCode::BadInput, "Only a ComfyUI generator with a workflow has inputs to bind.");
    workflow_of(&setup, preset_of(&setup)?.as_ref())?.ok_or_else(none)?.inputs(&setup.bind)
}
