//! The Look room.
