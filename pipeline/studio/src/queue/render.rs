//! Making a take with no project and no queue, as a cluster's node does.

use crate::{models::Shelf, settings, toml_file::read_text};
use shotlock_generate::{NoLedger, Rig, Workbench};
use shotlock_media::{PartialFile, Progress};
use shotlock_model::{Error, Result, error::AtPath, recipe::Recipe};
use std::path::Path;

pub(super) fn with_bench<T>(
    rig: &Rig,
    media: &Path,
    scratch: &Path,
    progress: &Progress,
    work: impl FnOnce(&Workbench) -> Result<T>,
) -> Result<T> {
    let ffmpeg = &settings::ffmpeg()?;
    work(&Workbench {
        ffmpeg,
        media,
        scratch,
        progress,
        rig,
        host: "",
        ticket: None,
        ledger: &NoLedger,
        models: &Shelf,
    })
}

/// Makes the take of a local recipe whose pictures lie beside its file, with no project. It blocks.
pub fn render(recipe_file: &Path, output: &Path, progress: &Progress) -> Result<()> {
    let recipe: Recipe = serde_json::from_str(&read_text(recipe_file, 16 << 20)?.text)
        .map_err(|cause| Error::bad_input(format!("it is not a recipe: {cause}.")).about(recipe_file.display()))?;
    let film = shotlock_model::project::Project { size: recipe.size, rate: recipe.rate, ..Default::default() };
    film.validate().map_err(|error| error.about(recipe_file.display()))?;
    if !recipe.kind().is_local() || recipe.rate.seconds(recipe.frames) > 86_400.0 {
        return Err(Error::bad_input("only the animatic's and onnx's recipes, of up to a day, are rendered here.")
            .about(recipe_file.display()));
    }
    let (scratch, file) = (tempfile::tempdir().at(&std::env::temp_dir())?, PartialFile::beside(output)?);
    let clip = with_bench(&Rig::default(), &recipe_file.with_file_name("."), scratch.path(), progress, |bench| {
        shotlock_generate::of(recipe.kind()).generate(&recipe, bench).map_err(|setback| match setback {
            shotlock_generate::Setback::Failed(error) => error,
            other => Error::failed(format!("{other:?}")),
        })
    })?;
    std::fs::copy(&clip.path, file.path()).at(output)?;
    file.finish()
}
