//! What the window holds: the open project, its queue worker and its long work.

use std::{
    path::Path,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use shotlock_model::{Error, ErrorCode, Result, api::Pulse};
use shotlock_studio::{Progress, Studio, recent};
use tauri::{AppHandle, async_runtime};

use crate::{bridge::crashed, menu, works::Works};

/// How long closing waits for running jobs to be handed back. After that their leases run out by themselves.
const CLOSING_TIME: Duration = Duration::from_secs(5);
const SERVE_AGAIN_AFTER: Duration = Duration::from_secs(3);

pub struct Host {
    pub app: AppHandle,
    /// A page has loaded, and has been told nothing yet.
    pub page_is_new: AtomicBool,
    media_origin: String,
    open: Mutex<Option<Arc<OpenProject>>>,
    launch_trouble: Mutex<Option<Error>>,
}

pub struct OpenProject {
    pub studio: Studio,
    /// The secret in this opening's media addresses. Being new each time, it also keeps two projects' caches apart.
    pub token: String,
    pub works: Works,
    /// The revision then. A project that has changed since is backed up as it closes.
    opened_at: i64,
    backs_up: AtomicBool,
    serving: Progress,
    server: Mutex<Option<async_runtime::JoinHandle<()>>>,
    trouble: Mutex<Option<Error>>,
}

/// None of the window's locks guards anything that a panic could leave half-changed.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Host {
    pub fn new(app: AppHandle, media_origin: String) -> Self {
        Self {
            app,
            page_is_new: AtomicBool::default(),
            media_origin,
            open: Mutex::default(),
            launch_trouble: Mutex::default(),
        }
    }

    pub fn project(&self) -> Result<Arc<OpenProject>> {
        locked(&self.open).clone().ok_or_else(|| Error::new(ErrorCode::NoProject, "No project is open."))
    }

    pub fn studio(&self) -> Result<Studio> {
        Ok(self.project()?.studio.clone())
    }

    /// There is no page to tell yet, so a failure waits for it in the pulse.
    pub async fn open_at_launch(&self, folder: &Path) {
        let opened = async { self.take_up(Studio::open(folder).await?).await };
        *locked(&self.launch_trouble) = opened.await.err();
    }

    /// Makes `studio` the open project, in place of any other.
    pub async fn take_up(&self, studio: Studio) -> Result<()> {
        let project = Arc::new(OpenProject {
            opened_at: studio.revision().await?,
            backs_up: true.into(),
            studio,
            token: shotlock_studio::random_name(16)?,
            works: Works::default(),
            serving: Progress::default(),
            server: Mutex::default(),
            trouble: Mutex::default(),
        });
        *locked(&project.server) = Some(async_runtime::spawn(project.clone().serve()));
        *locked(&self.launch_trouble) = None;
        async_runtime::spawn(project.clone().remember());
        let earlier = locked(&self.open).replace(project);
        if let Some(earlier) = earlier {
            earlier.stop().await;
        }
        Ok(())
    }

    pub async fn close(&self) {
        if let Ok(project) = self.project() {
            // Before the page hears of the closing, so that the Start room has the project as it is now.
            tokio::time::timeout(CLOSING_TIME, project.clone().remember()).await.ok();
            locked(&self.open).take();
            project.stop().await;
        }
    }

    /// Does work that needs the project in `folder` alone, and opens that afterwards, whatever came of it.
    pub async fn while_closed<T>(&self, folder: &Path, work: impl Future<Output = Result<T>>) -> Result<T> {
        // Renewing today's backup now would spoil it for a restore.
        self.project().into_iter().for_each(|project| project.backs_up.store(false, Relaxed));
        self.close().await;
        let done = work.await;
        let opened = async { self.take_up(Studio::open(folder).await?).await }.await;
        self.show_menus()?;
        done.and_then(|done| opened.map(|()| done))
    }

    pub fn show_menus(&self) -> Result<()> {
        menu::install(&self.app, self.project().is_ok()).map_err(crashed)
    }

    pub async fn read_pulse(&self) -> Pulse {
        let Ok(project) = self.project() else {
            return Pulse { trouble: locked(&self.launch_trouble).clone(), ..Pulse::default() };
        };
        let revision = project.studio.revision().await;
        let backup_failure = || project.studio.backup_failure().map(Error::failed);
        Pulse {
            media_url: Some(format!("{}/{}", self.media_origin, project.token)),
            revision: *revision.as_ref().unwrap_or(&0),
            works: project.works.list(),
            trouble: revision.err().or_else(|| locked(&project.trouble).clone()).or_else(backup_failure),
        }
    }
}

impl OpenProject {
    /// Works the queue and watches the inbox. A failure shows on the page until a later try keeps going.
    async fn serve(self: Arc<Self>) {
        while !self.serving.is_cancelled() {
            let mut serving = std::pin::pin!(self.studio.serve(&self.serving));
            let ended = match tokio::time::timeout(SERVE_AGAIN_AFTER, &mut serving).await {
                Ok(ended) => ended,
                Err(_still_serving) => {
                    *locked(&self.trouble) = None;
                    serving.await
                }
            };
            if !self.serving.is_cancelled() {
                *locked(&self.trouble) = ended.err();
                tokio::time::sleep(SERVE_AGAIN_AFTER).await;
            }
        }
    }

    /// The list of recent projects is a convenience, so a failure to write it stops nothing.
    async fn remember(self: Arc<Self>) {
        if let Err(error) = recent::remember(&self.studio).await {
            eprintln!("The list of recent projects was not saved. {error}");
        }
    }

    async fn stop(&self) {
        self.serving.cancel();
        let server = locked(&self.server).take().filter(|_| locked(&self.trouble).is_none());
        let stopped = async {
            self.works.cancel_all().await;
            if let Some(server) = server {
                server.await.ok();
            }
            if self.backs_up.load(Relaxed)
                && self.studio.revision().await.is_ok_and(|revision| revision != self.opened_at)
            {
                // A failure is noted in the project, and shows when it is next opened.
                self.studio.back_up().await.ok();
            }
            self.studio.close().await;
        };
        tokio::time::timeout(CLOSING_TIME, stopped).await.ok();
    }
}
