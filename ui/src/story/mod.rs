//! The dialogs of a story: playing it, driving a shot's camera, and a character's lines.

mod drive;
mod lines;
mod player;
mod world;

pub use self::{drive::DriveDialog, lines::LinesDialog, player::PlayerDialog};
