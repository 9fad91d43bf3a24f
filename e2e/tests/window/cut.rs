//! The Cut room.
