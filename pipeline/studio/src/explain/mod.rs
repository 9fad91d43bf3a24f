//! Drafts an explainer from training runs, and brings it up to date with them.

mod drawing;
mod gather;
mod merge;
mod narration;
mod slide_files;
mod slides;

use std::path::{Path, PathBuf};

use shotlock_api::{Actor, Change, Commit, Explain, Export, GetExplainer, MarkRollout};
use shotlock_macros::handler;
use shotlock_model::{
    Error, Result, error::AtPath, path::with_slashes, project::NewProject, shot::check_length, words,
};
use shotlock_support::Progress;
use shotlock_timeline::explain::{Explained, Explainer, RunSource};

use crate::{Context, Machine, Studio, cut::CutContext, export::check_export, full_path, project::Footprint, store};

/// Makes a path absolute, and resolves the links in the part that exists. The rest may hold a `*`.
fn whole(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path).at(path)?;
    let known = path.ancestors().find_map(|start| Some((full_path(start).ok()?, path.strip_prefix(start).ok()?)));
    Ok(known.map_or(path.clone(), |(start, rest)| start.join(rest).components().collect()))
}

impl Studio {
    /// Explains in the project at `folder`, which is made if it is not there. A failure leaves no new project behind.
    /// Where a `film` is to follow that would replace a person's file, it refuses before it reads the runs.
    pub async fn explain_in(
        machine: &Machine,
        folder: &Path,
        new: NewProject,
        request: Explain,
        film: Option<&Export>,
        progress: &Progress,
    ) -> Result<(Self, Explained)> {
        let footprint = (!Self::is_project(folder)).then(|| Footprint::before_creating(folder));
        let studio = if footprint.is_some() {
            Self::create(machine, folder, new).await?
        } else {
            Self::open(machine, folder).await?
        };
        let explaining = async {
            if let Some(film) = film {
                check_export(&studio.store, film).await?;
            }
            studio.execute(request, &Actor::Person, progress).await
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
}

#[handler]
async fn get_explainer(cx: &Context, _: GetExplainer) -> Result<Option<Explainer>> {
    Ok(cx.snapshot().await?.explainer.as_deref().cloned())
}

#[handler]
async fn explain(cx: &Context, request: Explain) -> Result<Explained> {
    let progress = &cx.progress;
    let cut_context = CutContext::of(&cx.store, cx.snapshot().await?, None, None).await?;
    let mut explainer = cut_context.explainer.clone().unwrap_or_default();
    cx.machine.name_installation()?;
    let here = blake3::hash(format!("runs {}", cx.machine.installation()).as_bytes()).to_hex()[..16].to_owned();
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
            // Every system reads a slash, so a project that holds its runs can move from Windows to another.
            let inside = |rest: &Path| with_slashes(rest).into();
            Ok(RunSource { path: path.strip_prefix(cx.store.root()).map_or(path.clone(), inside), ..source })
        };
        explainer.sources = sources.into_iter().map(stored).collect::<Result<_>>()?;
    }
    for (field, text) in &request.fields {
        explainer.set(field, text)?;
        shotlock_export::check_latex(text).map_err(|error| error.about(field))?;
    }
    explainer.anonymous = request.anonymous.unwrap_or(explainer.anonymous);
    let progress = progress.clone();
    let (gathered, staging) = cx.store.stage(move |staging| cut_context.gather(explainer, staging, &progress)).await?;
    staging.store().await?;
    merge::merge(cx, gathered).await
}

#[handler]
async fn mark_rollout(cx: &Context, MarkRollout { take, ending }: MarkRollout) -> Result<Commit> {
    ending.iter().try_for_each(|ending| check_length("type", &ending.failure))?;
    let mut db = cx.edit().await?;
    let (media, before) = (store::takes::take(&mut db, take).await?.media, db.snapshot.explainer.as_deref().cloned());
    let mut after = before
        .clone()
        .filter(|it| it.rollout(&media).is_some())
        .ok_or_else(|| Error::bad_input(format!("{take} is not a rollout of an explainer.")))?;
    after.rollouts.values_mut().filter(|it| it.media == media).for_each(|it| it.marked.clone_from(&ending));
    let summary = match ending {
        None => format!("Cleared the outcome of {take}"),
        Some(ending) => format!("Marked {take} as a {}", if ending.succeeded { "success" } else { "failure" }),
    };
    db.commit_edit(summary, vec![Change::Explainer { before: before.map(Box::new), after: Some(after.into()) }]).await
}
