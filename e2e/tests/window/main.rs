//! Tests of the real window, one module to a room.

#![cfg(target_os = "linux")]

mod board;
mod check;
mod cut;
mod look;
mod review;
mod shell;
