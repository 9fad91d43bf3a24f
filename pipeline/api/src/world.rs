//! Playing a world model live. The caller gives each session a number, by which it can close one that is still loading.

use shotlock_macros::operation;
use shotlock_model::world::WorldSpec;

use crate::*;

/// Loads a world model on a shot's start frame, in place of any that is open.
#[operation(Read -> WorldSpec)]
pub struct OpenWorld {
    pub session: u32,
    pub shot: String,
    /// Which of the shot's plates to start on, counted from 0.
    pub plate: usize,
    pub generator: String,
}

/// Puts the model back on its start frame, and gives that as a `data:` address.
#[operation(Read -> String)]
pub struct RestartWorld {
    pub session: u32,
    /// Whether a new recording begins.
    pub records: bool,
}

/// Gives the model one action, and gives its next frame as a `data:` address.
#[operation(Read -> String)]
pub struct StepWorld {
    pub session: u32,
    pub action: CameraAction,
    pub is_recorded: bool,
}

/// Keeps the recording as a take, and its actions as the shot's drive.
#[operation(Edit -> TakeId)]
pub struct KeepWorldDrive {
    pub session: u32,
}

/// Unloads the model.
#[operation(Read -> ())]
pub struct CloseWorld {
    pub session: u32,
}
