//! The animatic, judged by the pixels that it draws.

mod files;
mod framing;
mod moves;
mod parallax;
mod recipe;
mod set;
