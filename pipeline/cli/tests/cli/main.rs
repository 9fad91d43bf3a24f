//! The `shotlock` program, run as its users run it, on real FFmpeg and SQLite.

mod bad_input;
mod desk;
mod dump;
mod export;
mod film;
mod footage;
mod gate;
mod history;
mod inbox;
mod lock;
mod make;
mod queue;
mod review;
mod shots;
mod stills;
