//! Finds, unpacks and loads the ONNX Runtime library.

use std::{
    env,
    fmt::Display,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use image::RgbImage;
use ort::{
    environment::Environment,
    ep::{self, ExecutionProvider, ExecutionProviderDispatch},
    session::{Session, builder::SessionBuilder},
    value::Tensor,
};
use shotlock_model::{Error, Result, error::AtPath};

use crate::{
    ModelStore,
    graph::{Array, planes},
};

/// The runtime's name among the models, and its folder in the store.
pub const NAME: &str = "onnxruntime";
const SYSTEM_FOLDERS: &[&str] = &[
    "/usr/local/lib",
    "/opt/homebrew/lib",
    "/usr/lib",
    "/usr/lib64",
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib/aarch64-linux-gnu",
];
/// Each session has threads of its own, which would otherwise take the cores from the next model to run.
const NO_SPINNING_BETWEEN_RUNS: &str = "session.force_spinning_stop";
/// An ONNX model that takes one number, `x`, through a Relu to `y`.
const SMALLEST_GRAPH: &[u8] = b"\x08\x07\x3a\x33\x0a\x0c\x0a\x01x\x12\x01y\x22\x04Relu\x12\x01g\
    \x5a\x0f\x0a\x01x\x12\x0a\x0a\x08\x08\x01\x12\x04\x0a\x02\x08\x01\
    \x62\x0f\x0a\x01y\x12\x0a\x0a\x08\x08\x01\x12\x04\x0a\x02\x08\x01\x42\x02\x10\x0d";

static LOADED: Mutex<Option<Runtime>> = Mutex::new(None);

/// A process loads the library once, and keeps it until [`Self::release`].
#[derive(Clone)]
pub struct Runtime {
    environment: Environment,
}

/// The library that the user has named, which no other replaces.
pub fn chosen() -> Option<PathBuf> {
    env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// Lists the libraries in the order in which they are tried: those put in the store by hand, the one that was fetched,
/// those of this program's package, those beside this program, and the system's.
pub fn find(store: &ModelStore) -> Vec<PathBuf> {
    let beside = env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
    let folders = [store.folder.join(NAME), fetched_folder(store)]
        .into_iter()
        .chain(beside.into_iter().flat_map(|folder| [folder.join("../lib/shotlock"), folder]))
        .chain(SYSTEM_FOLDERS.iter().map(PathBuf::from));
    let files = folders.flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    chosen().map_or_else(|| files.filter(|path| is_library(path)).collect(), |chosen| vec![chosen])
}

/// This folder holds nothing of the user's, so it may be deleted whole.
pub fn fetched_folder(store: &ModelStore) -> PathBuf {
    store.folder.join(NAME).join("fetched")
}

fn is_library(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_debug_symbols = path.to_string_lossy().contains(".dSYM");
    let is_for_macos = name.starts_with("libonnxruntime.") && name.ends_with(".dylib");
    !is_debug_symbols && (name == "onnxruntime.dll" || name.starts_with("libonnxruntime.so") || is_for_macos)
}

/// Takes the library out of one of Microsoft's archives or wheels, into the store.
pub fn unpack(archive: &Path, store: &ModelStore) -> Result<()> {
    let folder = fetched_folder(store);
    let keep = |name: &Path, content: &mut dyn Read| -> io::Result<()> {
        fs::create_dir_all(&folder)?;
        let mut partial = tempfile::NamedTempFile::new_in(&folder)?;
        io::copy(content, &mut partial)?;
        partial.as_file().sync_all()?;
        Ok(partial.persist(folder.join(name.file_name().unwrap_or_default())).map(drop)?)
    };
    let unpack = || -> io::Result<()> {
        let file = File::open(archive)?;
        if archive.extension().is_some_and(|extension| extension == "tgz") {
            for entry in tar::Archive::new(flate2::read::GzDecoder::new(file)).entries()? {
                let mut entry = entry?;
                let name = entry.path()?.into_owned();
                if entry.header().entry_type().is_file() && is_library(&name) {
                    return keep(&name, &mut entry);
                }
            }
        } else {
            let mut zip = zip::ZipArchive::new(file)?;
            for index in 0..zip.len() {
                let mut entry = zip.by_index(index)?;
                if let Some(name) = entry.enclosed_name().filter(|name| is_library(name)) {
                    return keep(&name, &mut entry);
                }
            }
        }
        Err(io::Error::other("it holds no ONNX Runtime library"))
    };
    unpack().at(archive)
}

impl Runtime {
    pub fn load(store: &ModelStore) -> Result<Self> {
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(runtime) = &*loaded {
            return Ok(runtime.clone());
        }
        let mut error = None;
        for path in find(store) {
            let builder = ort::init_from(&path).map_err(|cause| cause.to_string());
            match builder.and_then(|builder| builder.with_telemetry(false).build().map_err(|cause| cause.to_string())) {
                Ok(environment) => return Ok(loaded.insert(Self { environment }).clone()),
                Err(cause) => error = error.or(Some(format!("{} cannot be loaded ({cause})", path.display()))),
            }
        }
        let advice = match chosen() {
            Some(_) => "Correct ORT_DYLIB_PATH",
            None if cfg!(windows) && error.is_some() => {
                "Install Microsoft's Visual C++ Redistributable, which it needs, or else run `shotlock models pull`"
            }
            None => "Run `shotlock models pull`",
        };
        Err(Error::failed(format!("{}. {advice}", error.unwrap_or("ONNX Runtime is missing".into()))))
    }

    /// A program calls this as it ends. On macOS the library aborts the process if its environment is still there when
    /// the library's own statics are destroyed. The environment goes with the last model that uses it.
    pub fn release() {
        LOADED.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    /// Names the device that models run on. A library that was built for a GPU may have none to use, or lack its
    /// drivers.
    pub fn device(&self) -> Result<&'static str> {
        Ok(self.on_best_device(|mut builder| builder.commit_from_memory(SMALLEST_GRAPH))?.1)
    }

    /// The GPU provider that this build of the library was compiled with. Core ML is left out, because it often opens a
    /// graph that it then cannot run, by when it is too late to turn to the CPU.
    fn gpu(&self) -> Option<(&'static str, ExecutionProviderDispatch)> {
        let offered = [
            (ep::CUDA::is_available(), "CUDA", ep::CUDA::default().build()),
            (ep::DirectML::is_available(), "DirectML", ep::DirectML::default().build()),
        ];
        offered
            .into_iter()
            .find(|(is_there, ..)| matches!(is_there, Ok(true)))
            .map(|(_, name, provider)| (name, provider.error_on_failure()))
    }

    /// `folder` holds the weights that the graph points at. A GPU that refuses the graph leaves it to the CPU.
    pub(crate) fn session(&self, graph: &[u8], folder: &Path) -> Result<Session> {
        self.on_best_device(|builder| {
            builder
                .with_config_entry("session.model_external_initializers_file_folder_path", folder.to_string_lossy())?
                .with_config_entry(NO_SPINNING_BETWEEN_RUNS, "1")?
                // A plan for the memory is a second copy of it, and pictures and texts change size anyway.
                .with_memory_pattern(false)?
                .commit_from_memory(graph)
        })
        .map(|(session, _)| session)
    }

    pub(crate) fn session_of_file(&self, path: &Path) -> Result<Session> {
        self.on_best_device(|builder| builder.with_config_entry(NO_SPINNING_BETWEEN_RUNS, "1")?.commit_from_file(path))
            .map(|(session, _)| session)
    }

    /// Opens a graph on the best device, and also returns the name of that device.
    fn on_best_device(
        &self,
        commit: impl Fn(SessionBuilder) -> ort::Result<Session>,
    ) -> Result<(Session, &'static str)> {
        let open = |providers: &[ExecutionProviderDispatch]| -> ort::Result<Session> {
            commit(Session::builder(&self.environment)?.with_execution_providers(providers)?)
        };
        let on_gpu = self.gpu().and_then(|(name, provider)| Some((open(&[provider]).ok()?, name)));
        on_gpu.map_or_else(|| open(&[]).map(|session| (session, "the CPU")), Ok).map_err(failed)
    }
}

pub(crate) fn failed(cause: impl Display) -> Error {
    Error::failed(format!("A model could not be run: {cause}"))
}

pub(crate) fn pixels(picture: &RgbImage, mean: [f32; 3], spread: [f32; 3]) -> Result<Tensor<f32>> {
    let Array { shape, values } = planes(picture, mean, spread);
    Tensor::from_array((shape, values)).map_err(failed)
}
