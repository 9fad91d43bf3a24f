//! One struct for each thing that can be asked of Shotlock. The command line, the window and the MCP server all build
//! these, and the studio has one handler for each.

mod bin;
mod cuts;
mod directing;
mod explainers;
mod export;
mod feed;
mod generate;
mod history;
mod local;
mod projects;
mod qc;
mod review;
mod status;
mod story;
mod task;
mod window;
mod world;
mod writing;

pub use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use shotlock_macros::named;
// What the operations are made of, so that a shell needs one import.
pub use shotlock_model::{
    bin::*,
    direction::*,
    drive::{CameraAction, CameraPose, Driver, MAX_TRACK_SECONDS, Recording},
    finding::*,
    generator::*,
    grade::Grade,
    id::*,
    job::*,
    limits::Strictness,
    lines::*,
    lock::*,
    look::*,
    machine::*,
    note::*,
    patch::Patch,
    preset::*,
    project::*,
    ranking::*,
    recipe::*,
    rollout::*,
    shot::*,
    shot_edit::ShotEdit,
    story::{Played, ShotVariant, VariableEdit, Way},
    study::Study,
    take::*,
    upkeep::*,
};
pub use shotlock_timeline::{cut::*, explain::*};

pub use self::{
    bin::*, cuts::*, directing::*, explainers::*, export::*, feed::*, generate::*, history::*, local::*, projects::*,
    qc::*, review::*, status::*, story::*, task::*, window::*, world::*, writing::*,
};

/// Written with `#[operation]`.
pub trait Operation: Clone + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const NAME: &str;
    const DESCRIPTION: &str;
    const CLASS: Class;
    /// The studio refuses any other operation to an agent.
    const IS_FOR_AGENTS: bool;
    type Reply: Serialize + DeserializeOwned + Send + 'static;
}

/// What an operation may do, so that a shell knows how to run it.
#[named("a class of operation")]
pub enum Class {
    /// It changes nothing.
    Read,
    /// It changes the project or the user's settings, and is quick.
    Edit,
    /// It may take minutes, reports its progress and can be cancelled.
    Long,
    /// It may cost money.
    Spends,
}

/// The name of an operation. A test holds all of these against the handlers.
#[cfg(not(target_family = "wasm"))]
pub struct Declared(pub &'static str);

#[cfg(not(target_family = "wasm"))]
inventory::collect!(Declared);
