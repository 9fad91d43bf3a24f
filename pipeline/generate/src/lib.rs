//! Back ends that turn a recipe into media. Everything here blocks.

pub mod animatic;

use std::path::Path;

use shotlock_media::{Clip, Ffmpeg, Progress};
use shotlock_model::{
    Error, Result,
    recipe::{GeneratorCard, Recipe},
    words,
};

pub const DEFAULT_GENERATOR: &str = "animatic";

/// Every back end. A new one is a module and a line here.
const GENERATORS: &[&dyn Generator] = &[&animatic::Animatic];

pub trait Generator: Sync {
    fn card(&self) -> GeneratorCard;

    /// Makes the take, in a new file under `bench.scratch`.
    fn generate(&self, recipe: &Recipe, bench: &Workbench) -> Result<Clip>;
}

/// What a generator works with.
pub struct Workbench<'a> {
    pub ffmpeg: &'a Ffmpeg,
    /// The folder in which the recipe's media ids are file names.
    pub media: &'a Path,
    /// An empty folder, deleted afterwards.
    pub scratch: &'a Path,
    pub progress: &'a Progress,
}

pub fn cards() -> Vec<GeneratorCard> {
    GENERATORS.iter().map(|generator| generator.card()).collect()
}

pub fn find(name: &str) -> Result<&'static dyn Generator> {
    GENERATORS.iter().copied().find(|generator| generator.card().name == name).ok_or_else(|| {
        let known = words::list(cards().into_iter().map(|card| card.name));
        Error::not_found(format!("There is no generator \"{name}\". Use one of: {known}."))
    })
}
