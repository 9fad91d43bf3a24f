//! Pictures and sound: the only crate that starts FFmpeg. Everything here blocks.

mod av1;
mod child;
mod clip;
mod compose;
mod crop;
mod decode;
mod encode;
mod ffmpeg;
mod frame;
mod grade;
mod join;
mod notes;
mod palette;
mod partial;
mod probe;
mod progress;
pub mod proxy;
mod seek;
pub mod sequence;
mod sound;
pub mod still;
mod webp;

pub use self::palette::main_colours;
pub use clip::Clip;
pub use compose::Sprite;
pub use crop::{cropped, cropped_clip, picture_in};
pub use decode::{Decode, FrameReader};
pub use encode::{Excerpt, VideoWriter};
pub use ffmpeg::Ffmpeg;
pub use frame::Frame;
pub use grade::{graded, graded_clip, luma};
pub use join::{Join, Segment};
pub use notes::embedded_text;
pub use partial::{PartialFile, hash_file, sync_and_rename};
pub use progress::Progress;
pub use sound::{SAMPLE_RATE, SoundFormat, SoundReader, SoundWriter};
