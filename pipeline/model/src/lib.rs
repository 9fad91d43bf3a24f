//! Shotlock's words as types, with the rules that need no I/O. The engine and the page share them.

pub mod api;
pub mod camera;
pub mod cut;
pub mod drive;
pub mod duration;
pub mod error;
pub mod explain;
pub mod finding;
pub mod generator;
pub mod history;
pub mod id;
pub mod job;
pub mod keys;
pub mod limits;
pub mod lines;
pub mod lock;
pub mod look;
pub mod machine;
pub mod media;
mod names;
pub mod note;
pub mod plot;
pub mod preset;
pub mod project;
pub mod ranking;
pub mod recipe;
pub mod sentence;
pub mod shot;
pub mod status;
pub mod story;
pub mod take;
pub mod time;
pub mod upkeep;
pub mod words;

pub use error::{Error, ErrorCode, Result};
