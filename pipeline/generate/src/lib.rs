//! Back ends that turn a recipe into media. Everything here blocks.

pub mod animatic;
pub mod comfy;
mod command;
pub mod embedded;
mod hosted;
mod ledger;
pub mod local_servers;
pub mod onnx;
mod pictures;
mod result;
pub mod sdcpp;
pub mod slurm;
pub mod world;

use std::path::{Path, PathBuf};

use shotlock_infer::ModelStore;
use shotlock_media::{Clip, Ffmpeg};
use shotlock_model::{
    Error, Result,
    generator::{Kind, ModelPreset, Setup},
    job::Ticket,
    machine::Diagnosis,
    recipe::Recipe,
};
use shotlock_remote::keys::Key;
use shotlock_support::Progress;

pub use ledger::{JobError, Ledger, NoLedger};
pub use result::collect_file;

pub trait Generator: Sync {
    /// The preset that stands in for a model that has none, and that fills the gaps of every other preset.
    fn preset(&self, rig: &Rig) -> Result<ModelPreset>;

    /// Makes the take, in a new file under `context.scratch`. With a ticket, it takes up what was begun.
    fn generate(&self, recipe: &Recipe, context: &JobContext) -> Result<Clip, JobError>;

    /// Looks at all that a run needs, and spends nothing.
    fn test(&self, _rig: &Rig, _preset: &ModelPreset, _key: Option<Key>) -> Vec<Diagnosis> {
        Vec::new()
    }

    /// What would stop these recipes, or be lost of them, said before they are queued.
    fn check(&self, _rig: &Rig, _recipe: &Recipe) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Has a writer's preset answer a request. It is no job, and is never sent twice.
    fn write(&self, rig: &Rig, _preset: &ModelPreset, _brief: &Brief, _progress: &Progress) -> Result<String> {
        Err(Error::bad_input(format!("{} does not write.", rig.setup.name)))
    }

    /// Whether the service needs a key, and none can be found.
    fn lacks_key(&self, _setup: &Setup) -> bool {
        false
    }

    /// Stops this ticket's work, and no other's.
    fn call_off(&self, _rig: &Rig, _ticket: &Ticket) -> Result<()> {
        Ok(())
    }

    /// The hosts that this generator's work is sent to, in the form that tickets have.
    fn hosts(&self, _setup: &Setup) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

/// What a writer is asked.
#[derive(Debug, Clone)]
pub struct Brief {
    pub instructions: &'static str,
    pub request: String,
}

/// Every back end. A new one is a module and a line here.
pub fn of(kind: Kind) -> &'static dyn Generator {
    match kind {
        Kind::Animatic => &animatic::Animatic,
        Kind::Onnx => &onnx::Onnx,
        Kind::Comfyui => &comfy::ComfyUi,
        Kind::Sdcpp => &sdcpp::SdCpp,
        Kind::Fal => &hosted::Hosted(&hosted::Fal),
        Kind::Replicate => &hosted::Hosted(&hosted::Replicate),
        Kind::Runway => &hosted::Hosted(&hosted::Runway),
        Kind::Gemini => &hosted::Hosted(&hosted::Gemini),
        Kind::OpenaiImages => &hosted::Hosted(&hosted::OpenAi),
        Kind::Command => &command::UsersProgram,
        Kind::World => &world::WorldModel,
    }
}

/// A generator's set-up, with what it refers to.
#[derive(Debug, Clone, Default)]
pub struct Rig {
    pub setup: Setup,
    /// The preset that the set-up names, if it names one.
    pub named: Option<ModelPreset>,
    pub workflow: Option<comfy::Workflow>,
}

/// The local models, fetched where they are missing.
pub trait Models: Sync {
    fn store(&self) -> Result<ModelStore>;
    /// The folder of a diffusion model, by its path or its name on the hub.
    fn diffusion_model(&self, model: &str, progress: &Progress) -> Result<PathBuf>;
    fn fetch_depth(&self, progress: &Progress) -> Result<()>;
    /// Fetches the library that runs ONNX files, where it is missing.
    fn fetch_runtime(&self, progress: &Progress) -> Result<()>;
    /// A WAV file of these words. The same words in the same voice give the same file.
    fn speak(&self, voice: &str, words: &str, progress: &Progress) -> Result<PathBuf>;
}

/// What a generator works with.
pub struct JobContext<'a> {
    pub ffmpeg: &'a Ffmpeg,
    /// The folder in which the recipe's media ids are file names.
    pub media: &'a Path,
    /// An empty folder, deleted afterwards.
    pub scratch: &'a Path,
    pub progress: &'a Progress,
    pub rig: &'a Rig,
    /// Which of the generator's hosts this job goes to.
    pub host: &'a str,
    pub ticket: Option<&'a Ticket>,
    pub ledger: &'a dyn Ledger,
    pub models: &'a dyn Models,
}
