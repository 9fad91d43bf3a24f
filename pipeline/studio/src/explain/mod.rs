//! Drafts an explainer from training runs, and brings it up to date with them.

mod gather;
mod merge;

use std::path::{Path, PathBuf};

use shotlock_media::Progress;
use shotlock_model::{
    Error, Result,
    cut::ExportRequest,
    error::AtPath,
    explain::{Ending, ExplainRequest, Explained, Explainer, RunSource},
    history::Change,
    id::TakeId,
    project::NewProject,
    shot::check_length,
    words,
};
pub use shotlock_runs::Run;

use crate::{Studio, blocking, full_path, presets, project::Footprint, settings, store};

/// What a file or folder holds: one run, or several.
pub async fn read_runs(path: PathBuf) -> Result<Vec<Run>> {
    blocking(move || shotlock_runs::read(&path)).await
}

/// With no links in it, as far as it exists. The rest may hold a `*`.
fn whole(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path).at(path)?;
    let known = path.ancestors().find_map(|start| Some((full_path(start).ok()?, path.strip_prefix(start).ok()?)));
    Ok(known.map_or(path.clone(), |(start, rest)| start.join(rest).components().collect()))
}

impl Studio {
    /// Explains in the project at `folder`, which is made if it is not there. A failure leaves no new project behind.
    /// Where a `film` is to follow that would replace a person's file, it refuses before it reads the runs.
    pub async fn explain_in(
        folder: &Path,
        new: NewProject,
        request: ExplainRequest,
        film: Option<&ExportRequest>,
        progress: &Progress,
    ) -> Result<(Self, Explained)> {
        let footprint = (!Self::is_project(folder)).then(|| Footprint::before_creating(folder));
        let studio = if footprint.is_some() { Self::create(folder, new).await? } else { Self::open(folder).await? };
        let explaining = async {
            if let Some(film) = film {
                studio.check_export(film).await?;
            }
            studio.explain(request, progress).await
        };
        match explaining.await {
            Ok(explained) => Ok((studio, explained)),
            Err(error) => {
                studio.close().await;
                footprint.iter().for_each(Footprint::remove);
                Err(error)
            }
        }
    }

    pub async fn explainer(&self) -> Result<Option<Explainer>> {
        store::draft::explainer(&mut *self.db.read().await?).await
    }

    /// Reads the runs, and makes the film's shots match them, as one edit. What a person has changed stays.
    pub async fn explain(&self, request: ExplainRequest, progress: &Progress) -> Result<Explained> {
        let bench = self.bench(None, presets::platform(None)?).await?;
        let mut explainer = bench.explainer.clone().unwrap_or_default();
        settings::name_installation()?;
        let here = blake3::hash(format!("runs {}", settings::installation()).as_bytes()).to_hex()[..16].to_owned();
        if request.sources.is_none() && !explainer.sources.is_empty() && explainer.named_on != here {
            let paths = words::list(explainer.sources.iter().map(|source| source.path.display()));
            return Err(Error::bad_input(format!(
                "The runs were named on another installation. To read them here, name them again: {paths}."
            )));
        }
        explainer.named_on = here;
        if let Some(sources) = request.sources {
            let stored = |source: RunSource| {
                let is_kept = explainer.sources.iter().any(|own| own.path == source.path) && !source.path.exists();
                let path = if is_kept { source.path } else { whole(&source.path)? };
                Ok(RunSource { path: path.strip_prefix(self.root()).map_or(path.clone(), Into::into), ..source })
            };
            explainer.sources = sources.into_iter().map(stored).collect::<Result<_>>()?;
        }
        request.fields.iter().try_for_each(|(field, text)| explainer.set(field, text))?;
        explainer.anonymous = request.anonymous.unwrap_or(explainer.anonymous);
        let progress = progress.clone();
        let (gathered, staging) = self.stage(move |staging| bench.gather(explainer, staging, &progress)).await?;
        staging.store().await?;
        self.merge(gathered).await
    }

    /// Says how a rollout ended or, with `None`, goes back to what its log says. The next draft counts it.
    pub async fn mark_rollout(&self, take: TakeId, ending: Option<Ending>) -> Result<()> {
        ending.iter().try_for_each(|ending| check_length("type", &ending.failure))?;
        let mut db = self.db.write().await?;
        let (media, before) = (store::takes::take(&mut db, take).await?.media, store::draft::explainer(&mut db).await?);
        let mut after = before
            .clone()
            .filter(|it| it.rollout(&media).is_some())
            .ok_or_else(|| Error::bad_input(format!("{take} is not a rollout of an explainer.")))?;
        after.rollouts.values_mut().filter(|it| it.media == media).for_each(|it| it.marked.clone_from(&ending));
        let summary = match ending {
            None => format!("Cleared the outcome of {take}"),
            Some(ending) => format!("Marked {take} as a {}", if ending.succeeded { "success" } else { "failure" }),
        };
        self.commit_edit(
            db,
            summary,
            vec![Change::Explainer { before: before.map(Box::new), after: Some(after.into()) }],
        )
        .await
    }
}
