//! Shotlock's words as types, with the rules that need no I/O. The engine and the page share them.

pub mod bin;
pub mod camera;
pub mod client_notes;
pub mod direction;
pub mod drive;
pub mod duration;
pub mod error;
pub mod finding;
pub mod generator;
pub mod grade;
pub mod id;
pub mod job;
pub mod limits;
pub mod lines;
pub mod lock;
pub mod look;
pub mod machine;
pub mod media;
pub mod names;
pub mod note;
pub mod patch;
pub mod path;
pub mod plot;
pub mod preset;
pub mod project;
pub mod prompt;
pub mod ranking;
pub mod recipe;
pub mod rollout;
pub mod sentence;
pub mod shot;
pub mod shot_edit;
pub mod sound;
pub mod story;
pub mod study;
pub mod take;
pub mod time;
pub mod upkeep;
pub mod words;
pub mod world;

// `#[named]` writes paths through this name, in this crate as in the others.
extern crate self as shotlock_model;

pub use error::{Error, ErrorCode, Result};
