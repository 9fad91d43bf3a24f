//! The Check room.
