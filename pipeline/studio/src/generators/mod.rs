//! This user's generators, each a file in their settings. Everything here blocks.

mod connect;
mod credits;
mod hosts;
mod record;
mod roles;

use std::{
    fs,
    path::{Path, PathBuf},
};

use shotlock_api::{
    Connected, GetSetup, GetWorkflowInputs, ListGenerators, ListModelPresets, RemoveGenerator, SaveGenerator, SetKey,
    TestGenerator,
};
use shotlock_generate::{Rig, comfy::Workflow, onnx, slurm, world};
use shotlock_macros::handler;
use shotlock_model::{
    Error, ErrorCode, Result,
    error::AtPath,
    generator::{DEFAULT_GENERATOR, GeneratorCard, Kind, ModelPreset, Setup, WorkflowInputs},
    machine::Diagnosis,
    words,
};
use shotlock_remote::keys::{self, Key};
use shotlock_support::{LogError, PartialFile};

use crate::{Machine, MachineContext, file_name, full_path, models, presets, toml_file};

pub(crate) use self::{
    credits::{Credits, public_name},
    hosts::rig_for_ticket,
    roles::{for_recipe, for_role, none_for, usual_roster},
};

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

fn folder(machine: &Machine) -> Result<PathBuf> {
    Ok(machine.settings_folder()?.join("generators"))
}

fn path_of(machine: &Machine, name: &str) -> Result<PathBuf> {
    Setup::check_name(name)?;
    Ok(folder(machine)?.join(format!("{name}.toml")))
}

/// The generators' names, with the built-in generator first.
fn names(machine: &Machine) -> Vec<String> {
    let files = folder(machine).ok().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let mut names: Vec<_> = files.filter_map(|entry| presets::preset_name(&entry.path())).collect();
    names.retain(|name| name != DEFAULT_GENERATOR);
    names.sort();
    [vec![DEFAULT_GENERATOR.into()], names].concat()
}

pub fn setup(machine: &Machine, name: &str) -> Result<Setup> {
    if name == DEFAULT_GENERATOR {
        return Ok(Setup { name: name.into(), ..Setup::default() });
    }
    let Some(path) = path_of(machine, name).ok().filter(|path| path.exists()) else {
        return Err(Error::not_found(format!(
            "There is no generator \"{name}\". Use one of: {}.",
            words::list(names(machine,))
        )));
    };
    Ok(Setup { name: name.into(), ..toml_file::read(&path)? })
}

pub(crate) fn find(machine: &Machine, name: &str) -> Result<Configured> {
    Configured::of(machine, setup(machine, name)?)
}

/// A generator that is set up wrongly is listed with its error.
pub fn cards(machine: &Machine) -> Vec<GeneratorCard> {
    let card = |name: String| match find(machine, &name) {
        Ok(generator) => generator.card(machine),
        Err(error) => {
            let kind = setup(machine, &name).map(|setup| setup.kind).unwrap_or_default();
            GeneratorCard { error: Some(error.message), ..ModelPreset { kind, ..ModelPreset::default() }.card(&name) }
        }
    };
    names(machine).into_iter().map(card).collect()
}

#[handler]
fn list_generators(cx: &MachineContext, _: ListGenerators) -> Result<Vec<GeneratorCard>> {
    Ok(cards(&cx.machine))
}

#[handler]
fn get_setup(cx: &MachineContext, GetSetup { name }: GetSetup) -> Result<Setup> {
    setup(&cx.machine, &name)
}

#[handler]
fn list_model_presets(cx: &MachineContext, _: ListModelPresets) -> Result<Vec<ModelPreset>> {
    model_presets(&cx.machine)
}

pub fn model_presets(machine: &Machine) -> Result<Vec<ModelPreset>> {
    let checked = |(name, preset): (String, ModelPreset)| {
        preset.validate().map_err(|error| error.about(format_args!("The preset {name}")))?;
        Ok(ModelPreset { name, ..preset })
    };
    presets::every(machine, PRESETS)?.into_iter().map(checked).collect()
}

/// Finds a preset by its name or by the model's id. With neither a model nor a workflow, gives the kind's default.
fn preset_of(machine: &Machine, setup: &Setup) -> Result<Option<ModelPreset>> {
    if matches!(setup.kind, Kind::Animatic | Kind::World)
        || setup.model.is_none() && (setup.workflow.is_some() || setup.kind == Kind::Command)
    {
        return Ok(None);
    }
    let mut fitting = Vec::new();
    for (name, preset) in presets::read_all::<ModelPreset>(machine, PRESETS) {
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
    Workflow::parse(&shotlock_support::text::decode(bytes).text)
}

fn workflow_of(machine: &Machine, setup: &Setup, named: Option<&ModelPreset>) -> Result<Option<Workflow>> {
    match (&setup.workflow, named.and_then(|preset| preset.workflow.as_ref())) {
        (Some(path), _) => {
            let bytes = toml_file::read_limited(&folder(machine)?.join(path), MOST_WORKFLOW_BYTES)?;
            workflow_in(&bytes).map(Some).map_err(|error| error.about(path.display()))
        }
        (None, Some(name)) => {
            workflow_in(&presets::file(machine, PRESETS, name)?).map(Some).map_err(|error| error.about(name))
        }
        (None, None) => Ok(None),
    }
}

impl Configured {
    fn of(machine: &Machine, setup: Setup) -> Result<Self> {
        setup.validate()?;
        let (named, backend) = (preset_of(machine, &setup)?, shotlock_generate::of(setup.kind));
        let rig = Rig { workflow: workflow_of(machine, &setup, named.as_ref())?, named, setup };
        let mut preset = backend.preset(&rig)?.as_set_up(&rig.setup);
        // A workflow may hold keys, so a recipe names it by its hash.
        if let Some(workflow) = &rig.workflow {
            let hash = blake3::hash(serde_json::json!([workflow, rig.setup.bind]).to_string().as_bytes());
            preset.model = format!("{}@{}", preset.model, &hash.to_hex()[..8]);
        }
        Ok(Self { hosts: backend.hosts(&rig.setup)?, rig, preset })
    }

    /// How many jobs may run at once on each of the generator's hosts.
    pub fn concurrency(&self) -> usize {
        self.rig.setup.concurrency.unwrap_or(if self.preset.kind.is_hosted() { HOSTED_AT_ONCE } else { 1 }) as usize
    }
}

/// Makes the set-up's paths absolute, since the generator is used from any folder.
fn anchored(machine: &Machine, mut setup: Setup) -> Result<Setup> {
    setup.urls = setup.urls.iter().map(|url| shotlock_remote::address(url)).collect::<Result<_>>()?;
    if let Some(path) =
        setup.workflow.as_mut().filter(|path| !folder(machine).is_ok_and(|own| own.join(path).is_file()))
    {
        *path = full_path(path)?;
    }
    let model =
        setup.model.clone().filter(|_| setup.kind == Kind::Onnx && matches!(preset_of(machine, &setup), Ok(None)));
    if let Some(model) = model.filter(|model| !onnx::is_hub_name(model)) {
        setup.model = Some(full_path(Path::new(&model))?.to_string_lossy().into());
    }
    if let Some(model) = setup.model.as_mut().filter(|_| setup.kind == Kind::World) {
        *model = full_path(Path::new(model))?.to_string_lossy().into();
    }
    Ok(setup)
}

#[handler]
fn save_generator(cx: &MachineContext, SaveGenerator { setup, key, is_new }: SaveGenerator) -> Result<Connected> {
    let key = key.as_deref();
    let (name, path) = (setup.name.clone(), path_of(&cx.machine, &setup.name)?);
    if name == DEFAULT_GENERATOR || is_new && path.exists() {
        return Err(Error::bad_input(format!(
            "There is a generator \"{name}\" already. Change that one, or choose another name."
        )));
    }
    let generator = Configured::of(&cx.machine, anchored(&cx.machine, setup)?)?;
    let is_in_keychain = key.and_then(Key::new).map_or(Ok(false), |key| generator.keep_key(&key))?;
    let card = generator.card(&cx.machine);
    let mut saved = Setup { name: String::new(), ..generator.rig.setup };
    if let Some(source) = saved.workflow.take() {
        let kept = Path::new("workflows").join(&name).join(file_name(&source));
        PartialFile::write(
            &folder(&cx.machine)?.join(&kept),
            &toml_file::read_limited(&folder(&cx.machine)?.join(source), MOST_WORKFLOW_BYTES)?,
        )?;
        saved.workflow = Some(kept);
    }
    toml_file::write(&path, &saved)?;
    Ok(Connected { generator: card, is_in_keychain })
}

impl Configured {
    fn hosts_with_keys(&self) -> Result<&[String]> {
        if self.hosts.is_empty() {
            return Err(Error::bad_input(format!("{} needs no key.", self.rig.setup.name)));
        }
        Ok(&self.hosts)
    }

    /// Says whether the keychain took the key. It is used until this process ends either way.
    fn keep_key(&self, key: &Key) -> Result<bool> {
        let stored: Vec<_> = self.hosts_with_keys()?.iter().map(|host| keys::keep(host, key)).collect();
        Ok(!stored.contains(&false))
    }
}

#[handler]
fn set_key(cx: &MachineContext, SetKey { name, key }: SetKey) -> Result<bool> {
    let key = key.map(|key| Key::new(&key).ok_or_else(|| Error::bad_input("No key was given."))).transpose()?;
    find(&cx.machine, &name)?.hosts_with_keys()?.iter().try_for_each(|host| keys::store(host, key.as_ref()))?;
    Ok(key.is_some())
}

#[handler]
fn remove_generator(cx: &MachineContext, RemoveGenerator { name }: RemoveGenerator) -> Result<Vec<GeneratorCard>> {
    let name = name.as_str();
    let path = path_of(&cx.machine, name)?;
    if name == DEFAULT_GENERATOR || !path.exists() {
        return Err(setup(&cx.machine, name).err().unwrap_or(Error::bad_input("The animatic is built in.")));
    }
    let (own, workflow) =
        (Path::new("workflows").join(name), setup(&cx.machine, name).ok().and_then(|setup| setup.workflow));
    fs::remove_file(&path).at(&path)?;
    // Only the workflow copy that was made for this generator is deleted. A person may keep other files beside it.
    if let Some(copy) = workflow.filter(|copy| copy.parent() == Some(&own)) {
        fs::remove_file(folder(&cx.machine)?.join(copy)).or_log("remove a workflow's copy");
        fs::remove_dir(folder(&cx.machine)?.join(own)).or_log("remove a generator's folder");
    }
    Ok(cards(&cx.machine))
}

#[handler]
fn test_generator(cx: &MachineContext, TestGenerator { setup, key }: TestGenerator) -> Result<Vec<Diagnosis>> {
    let key = key.as_deref();
    let Configured { rig, preset, .. } = Configured::of(&cx.machine, anchored(&cx.machine, setup)?)?;
    let mut found = shotlock_generate::of(preset.kind).test(&rig, &preset, key.and_then(Key::new));
    if preset.kind == Kind::Onnx {
        found.extend(models::test_diffusion_model(&cx.machine, &preset.model));
    }
    if preset.kind == Kind::World && rig.setup.run.is_none() {
        found.push(Diagnosis::of("Model", world::test_graph(&rig.setup, &cx.machine)));
    }
    found.extend(rig.setup.slurm.then(|| Diagnosis::of("Slurm", slurm::version())));
    found.push(Diagnosis::of(
        "FFmpeg",
        cx.machine.ffmpeg().map(|ffmpeg| format!("{} checks what comes back.", ffmpeg.version())),
    ));
    Ok(found)
}

#[handler]
fn get_workflow_inputs(cx: &MachineContext, GetWorkflowInputs { setup }: GetWorkflowInputs) -> Result<WorkflowInputs> {
    let setup = anchored(&cx.machine, setup)?;
    let none = || Error::new(ErrorCode::BadInput, "Only a ComfyUI generator with a workflow has inputs to bind.");
    workflow_of(&cx.machine, &setup, preset_of(&cx.machine, &setup)?.as_ref())?.ok_or_else(none)?.inputs(&setup.bind)
}
