//! This user's settings, programs, models and clock, which are no part of any project.

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Instant, SystemTime, UNIX_EPOCH},
};

use shotlock_api::{GetSettings, SaveSettings, Settings};
use shotlock_macros::handler;
use shotlock_media::Ffmpeg;
use shotlock_model::{Error, ErrorCode, Result};
use shotlock_support::LogError;
use sysinfo::{ProcessesToUpdate, System};

use crate::{MachineContext, toml_file};

const INSTALLATION_FILE: &str = "installation";
const HUB: &str = "https://huggingface.co";

/// Every service is given a `Machine`, so that a test can supply its own. Clones share their state.
#[derive(Clone)]
pub struct Machine {
    places: Arc<Places>,
    /// Gives milliseconds since 1970.
    clock: Arc<dyn Fn() -> i64 + Send + Sync>,
    shared: Arc<Shared>,
}

struct Places {
    settings: Option<PathBuf>,
    cache: Option<PathBuf>,
    /// A models folder that overrides the one in the settings.
    models: Option<PathBuf>,
    hub: String,
    free_gigabytes: Option<f64>,
}

#[derive(Default)]
struct Shared {
    /// The FFmpeg that was found, with the setting that it was found by.
    ffmpeg: Mutex<Option<(Option<PathBuf>, Ffmpeg)>>,
    speaking: Mutex<()>,
    depth_failure: Mutex<Option<(Instant, Error)>>,
}

/// None of the studio's locks guards anything that a panic could leave half-changed.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Machine {
    /// The system's usual folders and hub, unless the environment names others.
    pub fn from_environment() -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let usual = directories::ProjectDirs::from("", "", "shotlock");
        let hub = variable("HF_ENDPOINT").and_then(|hub| hub.into_string().ok()).unwrap_or(HUB.into());
        Self::at(Places {
            settings: variable("SHOTLOCK_CONFIG_DIR")
                .map(PathBuf::from)
                .or(usual.as_ref().map(|it| it.config_dir().into())),
            cache: variable("SHOTLOCK_CACHE_DIR").map(PathBuf::from).or(usual.map(|it| it.cache_dir().into())),
            models: variable("SHOTLOCK_MODELS_DIR").map(PathBuf::from),
            hub: hub.trim_end_matches('/').into(),
            free_gigabytes: variable("SHOTLOCK_FREE_MEMORY_GB").and_then(|text| text.to_str()?.parse().ok()),
        })
    }

    /// A machine that keeps all of its own files in `folder`.
    pub fn in_folder(folder: &Path) -> Self {
        let (settings, cache) = (Some(folder.join("settings")), Some(folder.join("cache")));
        Self::at(Places { settings, cache, models: None, hub: HUB.into(), free_gigabytes: None })
    }

    fn at(places: Places) -> Self {
        let clock = || SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64);
        Self { places: places.into(), clock: Arc::new(clock), shared: Arc::default() }
    }

    #[must_use]
    pub fn with_clock(self, now_ms: impl Fn() -> i64 + Send + Sync + 'static) -> Self {
        Self { clock: Arc::new(now_ms), ..self }
    }

    pub fn now_ms(&self) -> i64 {
        (self.clock)()
    }

    pub(crate) fn settings_folder(&self) -> Result<PathBuf> {
        let homeless = || Error::not_found("There is no home folder for settings. Set SHOTLOCK_CONFIG_DIR.");
        self.places.settings.clone().ok_or_else(homeless)
    }

    /// The folder for files that can be fetched or made again.
    pub(crate) fn cache_folder(&self) -> Option<PathBuf> {
        self.places.cache.clone()
    }

    pub fn settings_path(&self) -> Result<PathBuf> {
        Ok(self.settings_folder()?.join("settings.toml"))
    }

    /// The settings are read each time, since another program may change them.
    pub fn settings(&self) -> Result<Settings> {
        match self.settings_path().and_then(|path| toml_file::read(&path)) {
            Err(error) if error.code == ErrorCode::NotFound => Ok(Settings::default()),
            loaded => loaded,
        }
    }

    /// Records whether missing models may be fetched on first use.
    pub fn consent_to_fetching(&self, fetch_models: Option<bool>) -> Result<()> {
        toml_file::write(&self.settings_path()?, &Settings { fetch_models, ..self.settings()? })
    }

    /// Tells this installation's jobs from another's. It is empty until [`Self::name_installation`] has been called.
    pub(crate) fn installation(&self) -> String {
        let file = self.settings_folder().ok().map(|folder| folder.join(INSTALLATION_FILE));
        file.and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default()
    }

    /// Where the settings cannot be written, the installation needs no name, since the user has no generators either.
    pub(crate) fn name_installation(&self) -> Result<()> {
        let name = crate::random_name(16)?;
        if let Some(folder) = self.settings_folder().ok().filter(|_| self.installation().is_empty()) {
            // The file appears whole or not at all, and never replaces one that another process has just written.
            let written =
                fs::create_dir_all(&folder).and_then(|()| tempfile::NamedTempFile::new_in(&folder)).and_then(|file| {
                    fs::write(&file, name)?;
                    file.as_file().sync_all()?;
                    Ok(file.persist_noclobber(folder.join(INSTALLATION_FILE))?)
                });
            written.or_log("name this installation");
        }
        Ok(())
    }

    /// Who the history says made a change.
    pub(crate) fn user_name(&self) -> String {
        self.settings().ok().and_then(|settings| settings.name).or_else(|| whoami::username().ok()).unwrap_or_default()
    }

    /// FFmpeg is looked for once, and again when the setting changes or the last search failed.
    pub(crate) fn ffmpeg(&self) -> Result<Ffmpeg> {
        let chosen = self.settings()?.ffmpeg;
        let mut found = locked(&self.shared.ffmpeg);
        if let Some((_, ffmpeg)) = found.as_ref().filter(|(for_setting, _)| *for_setting == chosen) {
            return Ok(ffmpeg.clone());
        }
        let ffmpeg = Ffmpeg::locate(chosen.as_deref())?;
        *found = Some((chosen, ffmpeg.clone()));
        Ok(ffmpeg)
    }

    /// `SHOTLOCK_MODELS_DIR`, else the folder in the settings, else one in the user's cache.
    pub(crate) fn model_store(&self) -> Result<shotlock_infer::ModelStore> {
        let usual = || Some(self.cache_folder()?.join("models"));
        let folder = self.places.models.clone().or(self.settings()?.models).or_else(usual);
        let homeless = || Error::not_found("There is no home folder for models. Set SHOTLOCK_MODELS_DIR.");
        Ok(shotlock_infer::ModelStore { folder: folder.ok_or_else(homeless)? })
    }

    /// The bytes that a local model may take, or `None` where the system does not say. `SHOTLOCK_FREE_MEMORY_GB` says
    /// otherwise, as for a model that runs on a GPU.
    pub(crate) fn free_memory(&self) -> Option<u64> {
        if let Some(gigabytes) = self.places.free_gigabytes {
            return Some((gigabytes * 1e9) as u64);
        }
        let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
        system.refresh_memory();
        system.refresh_processes(ProcessesToUpdate::Some(&[own]), false);
        // This process may hold the model from the last job, and gives that memory to the next.
        let held = system.process(own).map_or(0, |process| process.memory());
        let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
        Some((system.available_memory() + held).min(limit)).filter(|_| system.total_memory() > 0)
    }

    pub(crate) fn hub(&self) -> &str {
        &self.places.hub
    }

    /// The window asks for a cut again with each edit, and must not speak a line twice at once.
    pub(crate) fn turn_to_speak(&self) -> MutexGuard<'_, ()> {
        locked(&self.shared.speaking)
    }

    /// When and why the depth model last could not be fetched.
    pub(crate) fn depth_failure(&self) -> MutexGuard<'_, Option<(Instant, Error)>> {
        locked(&self.shared.depth_failure)
    }
}

#[handler]
fn get_settings(cx: &MachineContext, _: GetSettings) -> Result<Settings> {
    cx.machine.settings()
}

/// Refuses a new place for FFmpeg where there is none that works.
#[handler]
fn save_settings(cx: &MachineContext, SaveSettings { settings }: SaveSettings) -> Result<Settings> {
    if settings.ffmpeg.is_some() && cx.machine.settings().is_ok_and(|saved| saved.ffmpeg != settings.ffmpeg) {
        Ffmpeg::locate(settings.ffmpeg.as_deref())?;
    }
    let endpoints = [
        ("viewer", &settings.viewer_url, &settings.viewer_model),
        ("judge", &settings.judge_url, &settings.judge_model),
        ("writer", &settings.writer_url, &settings.writer_model),
    ];
    for (role, url, model) in endpoints {
        let Some(url) = url else { continue };
        if !url.starts_with("http://") && !url.starts_with("https://") {
            return Err(Error::bad_input(format!(
                "The {role}'s address \"{url}\" must start with http:// or https://."
            )));
        }
        if model.is_none() {
            return Err(Error::bad_input(format!("A {role}'s address needs the name of a model beside it.")));
        }
    }
    toml_file::write(&cx.machine.settings_path()?, &settings)?;
    Ok(settings)
}
