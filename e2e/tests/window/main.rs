//! Tests of the real window, one module to a room.

#![cfg(test)]
#![cfg(target_os = "linux")]

mod access;
mod board;
mod check;
mod chromium;
mod cut;
mod dialogs;
mod director;
mod explain;
mod finishing;
mod generators;
mod history;
mod layout;
mod look;
mod paper;
mod queue;
mod random;
mod review;
mod safety;
mod saving;
mod settings;
mod shell;
mod start;
mod story;
mod upkeep;
mod whole_loop;
mod world;
