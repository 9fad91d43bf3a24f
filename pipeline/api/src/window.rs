//! What only the window can do, and what it tells its page unasked.

use serde::{Deserialize, Serialize};
use shotlock_macros::operation;

use crate::*;

/// Gives all that the window holds for the page, and has the jobs and the tasks sent afresh.
#[operation(Read -> SessionState)]
pub struct GetSession;

/// Makes a project and opens it.
#[operation(Edit -> SessionState)]
pub struct CreateProject {
    pub folder: PathBuf,
    pub new: NewProject,
}

/// Opens a project, in place of any other.
#[operation(Edit -> SessionState)]
pub struct OpenProject {
    pub folder: PathBuf,
}

/// Closes the open project.
#[operation(Edit -> SessionState)]
pub struct CloseProject;

/// Unpacks a project beside its archive, and opens it.
#[operation(Edit -> SessionState)]
pub struct UnpackProject {
    pub archive: PathBuf,
}

/// Runs an operation that needs the project in a folder alone, and then opens that project. It gives the reply as JSON.
#[operation(Edit -> String)]
pub struct WhileClosed {
    pub folder: PathBuf,
    pub call: Call,
}

/// Builds the menus again, with the keys that are now in the settings.
#[operation(Edit -> ())]
pub struct RefreshMenus;

/// Closes the window.
#[operation(Edit -> ())]
pub struct Quit;

/// Gives the folder that a new project is offered in.
#[operation(Read -> PathBuf)]
pub struct GetProjectsFolder;

/// Makes a whole path of one that a person typed. A window has no working folder that they would know of.
#[operation(Read -> PathBuf)]
pub struct ResolvePath {
    pub typed: PathBuf,
    pub from: PathBase,
}

/// Where a relative path starts, unless it starts with `~`.
#[named("a base for paths")]
pub enum PathBase {
    Exports,
    /// The project's folder where the path's first part is there, and else the home folder.
    ProjectOrHome,
}

/// Opens a native file dialog. Nothing comes back where it was cancelled.
#[operation(Read -> Vec<PathBuf>)]
pub struct ChooseFiles {
    pub choice: Choice,
}

/// Shows the last exported film in the file manager, and gives its path.
#[operation(Read -> PathBuf)]
pub struct RevealFilm;

/// The name of the event that carries a [`Notice`].
pub const NOTICE_EVENT: &str = "notice";

/// What the window tells the page unasked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Notice {
    Session(SessionState),
    /// The ids of all the tasks, and those that are new or have changed.
    Tasks(Vec<u32>, Vec<Task>),
    /// The jobs that are new or have changed.
    Jobs(Vec<Job>),
    /// Every job, in a new order.
    JobOrder(Vec<JobId>),
    /// The last job of a batch has finished.
    BatchDone {
        message: String,
        all_made: bool,
    },
    /// A native menu's item was chosen, which has the name of its action.
    Menu(String),
    /// Files are held over this point of the page, in CSS pixels, or have left it.
    FilesOver(Option<[f64; 2]>),
    FilesDropped([f64; 2], Vec<PathBuf>),
}

/// What the window holds for the page, so that a reload loses nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SessionState {
    /// The media server's address for the open project, token included. `None` where no project is open.
    pub media_url: Option<String>,
    pub revision: i64,
    /// Why the project cannot be opened, read or served.
    pub error: Option<shotlock_model::Error>,
}

/// A native file dialog. Its title says what the file is for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Choice {
    File {
        title: String,
        kind: FileKind,
    },
    Files {
        title: String,
        kind: FileKind,
    },
    Folder {
        title: String,
    },
    /// It starts in the project's `exports` folder, and offers the next version of a name that is a person's file.
    Save {
        title: String,
        name: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum FileKind {
    Any,
    ShotList,
    Still,
    Workflow,
    Checkpoint,
    Sound,
    Captions,
    Font,
    Lut,
    Signal,
    Notes,
    Figure,
    Table,
    Clip,
    Archive,
}
