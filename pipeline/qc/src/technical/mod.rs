//! Is the file sound, and is it what the film or the platform needs?

mod aspect;
mod bars;
mod black;
mod clipping;
mod codec;
mod colour;
mod damaged;
mod duration;
mod file_size;
mod flash;
mod flicker;
mod frame_rate;
mod freeze;
mod jump_cut;
mod loudness;
mod repeated_frames;
mod silence;
mod size;
mod soft;
mod sound_length;
mod true_peak;
mod variable_rate;

pub use damaged::unreadable;
pub use flash::REMEDY as FLASH_REMEDY;
use shotlock_model::finding::Code;

use crate::check::Check;

pub const CHECKS: &[Check] = &[
    (Code::Damaged, damaged::check),
    (Code::Size, size::check),
    (Code::Aspect, aspect::check),
    (Code::FrameRate, frame_rate::check),
    (Code::VariableRate, variable_rate::check),
    (Code::Duration, duration::check),
    (Code::FileSize, file_size::check),
    (Code::Codec, codec::check),
    (Code::Colour, colour::check),
    (Code::Black, black::check),
    (Code::Freeze, freeze::check),
    (Code::RepeatedFrames, repeated_frames::check),
    (Code::Flicker, flicker::check),
    (Code::Flash, flash::check),
    (Code::JumpCut, jump_cut::check),
    (Code::Bars, bars::check),
    (Code::Soft, soft::check),
    (Code::Loudness, loudness::check),
    (Code::TruePeak, true_peak::check),
    (Code::Clipping, clipping::check),
    (Code::Silence, silence::check),
    (Code::SoundLength, sound_length::check),
];
