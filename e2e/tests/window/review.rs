//! The Review room.
