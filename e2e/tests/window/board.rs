//! The Board room.
