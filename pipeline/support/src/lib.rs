//! Small helpers that are not particular to any stage of the work.

mod cache;
mod log;
mod partial;
pub mod program;
mod progress;
pub mod spreadsheet;
pub mod text;

pub use self::{
    cache::{cached, key_of, mark_used},
    log::LogError,
    partial::{PartialFile, hash_file, rename, sync_and_rename},
    progress::Progress,
};
