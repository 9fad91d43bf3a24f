//! Measurements, and the checks that judge them. Everything here blocks.

mod asked;
mod check;
mod clarity;
mod continuity;
mod cut_face;
pub mod delivered;
pub mod driving;
mod grade;
mod inspect;
mod judged;
mod measure;
pub mod picture;
mod standard;
mod statistics;
mod suggest;
mod summary;
mod technical;
pub mod vision;

pub use asked::hides;
pub use clarity::{
    alignment::Speaking,
    facts::{outdated_recording, typed_numbers},
    lettering::lettering,
    move_fit,
    placeholder::{placeholders, player_placeholders},
    story::story,
};
pub use continuity::story_finding;
pub use cut_face::cut_face;
pub use grade::{FilmClip, Pixels, matching, matching_film};
pub use inspect::{Context, Distances, Inspection, Playing, Sequence, Subject, SubjectKind, inspect, inspect_along};
pub use measure::{BOUNDS as MEASURED_BOUNDS, MEASURES_VERSION, Measures, measure, measure_and_select};
pub use measure::{Tone, recoloured_tones};
pub use standard::{Accepted, Standard};
pub use suggest::{Choice, Merit, best_fit, merits};
