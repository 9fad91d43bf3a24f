//! The engine. Every shell hands it operations, so no shell can do what another cannot.
//!
//! A [`Studio`] holds an open project's services. A handler gets those services, and the actor who asked, in its
//! [`Context`].

mod agents;
mod bin;
mod brief;
mod cache;
mod cast;
mod client_notes;
mod cut;
mod depth;
mod director;
mod doctor;
mod dump;
mod execute;
mod explain;
mod export;
mod footage;
mod generators;
mod history;
mod idea;
mod inbox;
mod lines;
mod lock;
mod log;
mod look;
mod machine;
mod make;
mod models;
mod outputs;
mod presets;
mod previews;
mod programs;
mod project;
mod qc;
mod queue;
mod recent;
mod review;
mod scratch;
mod shots;
mod staging;
mod starters;
mod status;
mod store;
mod story;
mod studies;
mod tasks;
#[cfg(test)]
mod tests;
mod toml_file;
mod transcribe;
mod unrecorded;
mod upkeep;
mod writer;

use std::{
    path::{Path, PathBuf},
    sync::mpsc,
    time::Duration,
};

pub use shotlock_export::{Outputs, versions};
pub use shotlock_infer::Runtime as ModelRuntime;
use shotlock_model::{Error, Result};
pub use shotlock_runs::{Run, read as read_runs};
pub use shotlock_support::Progress;

pub(crate) use self::execute::Route;
use self::qc::Qc;
pub use self::{
    brief::text_or_file,
    cache::prune_user_caches,
    execute::{Context, Handler, MachineContext, Pending, execute_call, is_handled},
    inbox::sweep_inbox,
    machine::Machine,
    make::{MakeRequest, Making},
    outputs::next_version_of,
    outputs::outputs,
    previews::Previews,
    project::check_outside_caches,
    queue::Queue,
    recent::remember,
    store::Store,
    tasks::Tasks,
    transcribe::{is_vtt, write_captions},
    upkeep::backup_failure,
};

/// An open project. Clones share it, and any number of processes may have it open at once.
#[derive(Clone)]
pub struct Studio {
    pub machine: Machine,
    pub store: Store,
    pub queue: Queue,
    pub previews: Previews,
    pub tasks: Tasks,
    qc: Qc,
    live_world: story::LiveWorld,
}

impl Studio {
    fn over(store: Store) -> Self {
        Self {
            machine: store.machine.clone(),
            queue: Queue::new(&store),
            previews: Previews::new(&store),
            tasks: Tasks::default(),
            qc: Qc::new(&store),
            live_world: story::LiveWorld::default(),
            store,
        }
    }

    /// Works the queue, watches the inbox, measures new takes and prunes the caches until `stop` is cancelled.
    pub async fn serve(&self, stop: &Progress) -> Result<()> {
        let serving = async {
            tokio::join!(self.queue.serve(stop), inbox::watch_inbox(&self.store, stop), self.qc.measure_new_takes(stop))
                .1
        };
        tokio::select! { ended = serving => ended, never = cache::keep_pruned(&self.store) => never }
    }
}

/// Runs pixel or file work where it holds up no other task. A panic in a decoder becomes an error.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(stopped_unexpectedly)?
}

fn stopped_unexpectedly(cause: tokio::task::JoinError) -> Error {
    Error::failed(format!("The work stopped unexpectedly: {cause}.")).caused_by(cause)
}

/// Blocks on work that may hang on the network. After a cancel, the work is left to end by itself.
fn unless_cancelled<T: Send + 'static>(
    progress: &Progress,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()));
    loop {
        match receiver.recv_timeout(Duration::from_millis(100)) {
            Ok(result) => return result,
            Err(mpsc::RecvTimeoutError::Disconnected) => return Err(Error::failed("The work stopped unexpectedly.")),
            Err(_) if progress.is_cancelled() => return Err(Error::cancelled()),
            Err(_) => {}
        }
    }
}

/// `bytes` random bytes, in hex.
pub fn random_name(bytes: usize) -> Result<String> {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random)
        .map_err(|cause| Error::failed(format!("The system gave no random numbers: {cause}.")).caused_by(cause))?;
    Ok(random.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// A file's own name, for messages and the history.
fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// The one path of a file that exists: without links, and in the case that the disk has. The standard library's
/// `canonicalize` would put `\\?\` in front on Windows.
fn full_path(path: &Path) -> Result<PathBuf> {
    use shotlock_model::error::AtPath;
    dunce::canonicalize(path).at(path)
}
