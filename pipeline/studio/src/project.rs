//! Making, finding and opening a project.

use std::{
    fs,
    path::{Path, PathBuf},
};

use shotlock_api::{Change, *};
use shotlock_macros::handler;
use shotlock_model::{
    Error, ErrorCode, Result,
    error::AtPath,
    patch::fields_set_in,
    project::{NewProject, Project},
    words,
};
use shotlock_support::LogError;

use crate::{
    Context, Machine, Store, Studio,
    cache::prune_caches,
    file_name, full_path,
    starters::{StarterFile, fill_from},
    store::{self, DATABASE_FILE, Database, records::RECORDS_FILE},
};

pub(crate) const MEDIA: &str = "media";
pub(crate) const CACHE: &str = "cache";
pub(crate) const INBOX: &str = "inbox";
pub(crate) const EXPORTS: &str = "exports";
pub(crate) const FOLDERS: [&str; 4] = [MEDIA, INBOX, EXPORTS, CACHE];

/// The nearest place that exists at or above `path`, which may still have to be made.
fn nearest_existing(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_default();
    whole.ancestors().find_map(|ancestor| full_path(ancestor).ok()).unwrap_or_default()
}

/// Refuses a place inside any project's cache, where a clean-up would delete it.
pub fn check_outside_caches(path: &Path) -> Result<()> {
    if nearest_existing(path).ancestors().any(|it| it.ends_with(CACHE) && it.parent().is_some_and(Studio::is_project)) {
        let cause = "it lies in a project's cache, where files are deleted. Choose another place.";
        return Err(Error::bad_input(cause).about(path.display()));
    }
    Ok(())
}

/// Refuses a folder in which a new project would lose files, its own or a person's.
pub(crate) fn check_new_place(folder: &Path) -> Result<()> {
    // A folder with records is a project's own, and the new project takes up its takes and its spend.
    let cache = folder.join(CACHE);
    if fs::read_dir(&cache).is_ok_and(|mut files| files.next().is_some()) && !folder.join(RECORDS_FILE).exists() {
        let cause =
            "it holds files, and a project deletes what lies in its cache. Move them, or choose another folder.";
        return Err(Error::bad_input(cause).about(cache.display()));
    }
    check_outside_caches(folder)
}

impl Studio {
    /// Makes a project in `folder`, which may exist already. If that fails, nothing is left behind.
    pub async fn create(machine: &Machine, folder: &Path, new: NewProject) -> Result<Self> {
        let starter = StarterFile::chosen(machine, &new)?;
        let base = starter.as_ref().map(StarterFile::project).unwrap_or_default();
        let title = if new.sample.is_some() { base.title.clone() } else { title_from(folder) };
        let project =
            Project { title, size: new.size.unwrap_or(base.size), rate: new.rate.unwrap_or(base.rate), ..base };
        project.validate()?;
        if Self::is_project(folder) {
            return Err(Error::bad_input("there is a project here already. Open it, or choose another folder.")
                .about(folder.display()));
        }
        if !store::backup::list(folder).is_empty() {
            return Err(Error::bad_input(
                "a project here has lost its database. Restore a backup, or choose another folder.",
            )
            .about(folder.display()));
        }
        check_new_place(folder)?;

        let footprint = Footprint::before_creating(folder);
        let created = async {
            FOLDERS.iter().try_for_each(|name| fs::create_dir_all(folder.join(name)).at(folder))?;
            Database::create(folder, &project).await?;
            let studio = Self::open(machine, folder).await?;
            if let Some(starter) = starter
                && let Err(error) = fill_from(&Context::of_a_person(&studio), starter).await
            {
                studio.close().await;
                return Err(error);
            }
            Ok(studio)
        };
        created.await.inspect_err(|_| footprint.remove())
    }

    /// Opens the project in `folder`, which may also be given as its `project.db`.
    pub async fn open(machine: &Machine, folder: &Path) -> Result<Self> {
        let folder =
            if folder.ends_with(DATABASE_FILE) && folder.is_file() { &folder.with_file_name(".") } else { folder };
        if !Self::is_project(folder) {
            let has_backups = !store::backup::list(folder).is_empty();
            let cause = if has_backups {
                "has lost its database. Restore one of its backups."
            } else {
                "is not a Shotlock project."
            };
            return Err(no_project(&format!("{} {cause}", folder.display())));
        }
        let root = full_path(folder)?;
        crate::upkeep::check_links(&root)?;
        let db = match Database::open(machine, &root).await {
            // The disk is too full even to open the project, as when it must be upgraded first. The cache can be made
            // again.
            Err(full) if full.code == ErrorCode::DiskFull => {
                crate::upkeep::delete_caches(&root).await.map_err(|_| full)?;
                Database::open(machine, &root).await?
            }
            opened => opened?,
        };
        Ok(Self::over(Store::new(machine, root, db)))
    }

    /// Opens the project that `folder` is in, or the nearest above it.
    pub async fn find(machine: &Machine, folder: &Path) -> Result<Self> {
        let root = folder.ancestors().find(|folder| Self::is_project(folder));
        Self::open(
            machine,
            root.ok_or_else(|| no_project(&format!("There is no project in {} or above it.", folder.display())))?,
        )
        .await
    }

    pub fn is_project(folder: &Path) -> bool {
        folder.join(DATABASE_FILE).is_file()
    }

    /// Leaves `project.db` whole by itself, where no other process has it open, and the caches within their limits.
    /// Nothing is lost without this.
    pub async fn close(&self) {
        self.store.db.close().await;
        prune_caches(&self.store).await;
    }
}

/// Refuses to write over the project's own files.
pub(crate) fn check_output(store: &Store, path: &Path) -> Result<()> {
    let parent = std::path::absolute(path.with_file_name(".")).unwrap_or_default();
    let folder = full_path(&parent).unwrap_or_default();
    let nearest = nearest_existing(&parent);
    // The disks of Windows and macOS take `PROJECT.DB` for the same file.
    let name = file_name(path).to_lowercase();
    let is_database = folder == *store.root() && (name.starts_with(DATABASE_FILE) || name == RECORDS_FILE);
    if is_database
        || [MEDIA, CACHE, store::backup::FOLDER].iter().any(|name| nearest.starts_with(store.root().join(name)))
    {
        return Err(Error::bad_input("the project keeps its own files there. Choose another place, such as exports/.")
            .about(path.display()));
    }
    check_outside_caches(path)
}

/// As [`check_output`], for a folder that files are written into.
pub(crate) fn check_folder(store: &Store, folder: &Path) -> Result<()> {
    if folder.exists() && !folder.is_dir() {
        return Err(Error::bad_input("this is a file, and a folder is written. Name a folder.").about(folder.display()));
    }
    check_output(store, folder).and_then(|()| check_output(store, &folder.join("any")))
}

#[handler]
async fn get_project(cx: &Context, _: GetProject) -> Result<Project> {
    Ok(cx.snapshot().await?.project.clone())
}

#[handler]
async fn set_project(cx: &Context, SetProject { set }: SetProject) -> Result<Project> {
    let db = cx.edit().await?;
    let before = db.snapshot.project.clone();
    let mut after = before.clone();
    set.apply_to(&mut after)?;
    cx.check_budget_change(&before, &after)?;
    let fields = words::list(fields_set_in(&set).iter().map(|field| field.replace("_seconds", " length")));
    db.commit_edit(format!("Set the project's {fields}"), vec![Change::Project { before, after: after.clone() }])
        .await?;
    Ok(after)
}

fn no_project(cause: &str) -> Error {
    Error::new(
        ErrorCode::NoProject,
        format!("{cause} Choose a folder that holds a {DATABASE_FILE}, or make a new project."),
    )
}

fn title_from(folder: &Path) -> String {
    let name = file_name(&std::path::absolute(folder).unwrap_or_else(|_| folder.into()));
    name.strip_suffix(".shotlock").unwrap_or(&name).into()
}

/// What making a project adds to a folder, so that a failure can take back just that.
pub(crate) struct Footprint(Vec<PathBuf>);

impl Footprint {
    pub(crate) fn before_creating(folder: &Path) -> Self {
        let inside = FOLDERS
            .iter()
            .chain([&DATABASE_FILE, &RECORDS_FILE, &crate::starters::SAMPLE_RUNS, &store::backup::FOLDER])
            .map(|name| folder.join(name));
        Self(inside.chain([folder.to_owned()]).filter(|path| fs::symlink_metadata(path).is_err()).collect())
    }

    pub fn remove(&self) {
        for path in &self.0 {
            let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
            removed.or_log("remove what a failed project left");
        }
    }
}
