//! Small clips with known faults, made with the real encoder, and the innocent clips that resemble them.

mod animatic;
mod clarity;
mod continuity;
mod delivery;
mod fixture;
mod flashes;
mod framing;
mod movement;
mod picture;
mod report;
mod sound;
