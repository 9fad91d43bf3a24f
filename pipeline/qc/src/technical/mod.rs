//! Is the file sound, and is it what the film or the platform needs?

mod aspect;
mod black;
mod damaged;
mod duration;
mod frame_rate;
mod freeze;
mod loudness;
mod size;
mod true_peak;

pub use damaged::unreadable;
use shotlock_model::finding::Code;

use crate::check::Check;

pub const CHECKS: &[Check] = &[
    (Code::Damaged, damaged::check),
    (Code::Size, size::check),
    (Code::Aspect, aspect::check),
    (Code::FrameRate, frame_rate::check),
    (Code::Duration, duration::check),
    (Code::Black, black::check),
    (Code::Freeze, freeze::check),
    (Code::Loudness, loudness::check),
    (Code::TruePeak, true_peak::check),
];
