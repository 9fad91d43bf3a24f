//! Takes and a person's verdicts on them.

use serde::{Deserialize, Serialize};

use crate::{
    id::{MediaId, ShotId, TakeId},
    media::MediaInfo,
    names::named_enum,
    recipe::Recipe,
};

/// The `generator` of a take that came from elsewhere.
pub const IMPORTED: &str = "imported";

named_enum! {
    Role as "a role" { Keyframe = "keyframe", Clip = "clip" }
}

named_enum! {
    Verdict as "a verdict" { Picked = "picked", Rejected = "rejected" }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Take {
    pub id: TakeId,
    pub shot: ShotId,
    /// Empty unless the story branches.
    pub variant: String,
    pub role: Role,
    pub media: MediaId,
    /// Where the file is now, in full.
    pub path: String,
    pub info: MediaInfo,
    pub generator: String,
    /// The name of the file that an imported take came from.
    pub source: Option<String>,
    pub verdict: Option<Verdict>,
    /// Where the cut starts in it, counted at the project's rate.
    pub first_frame: u32,
    pub stale: bool,
    pub parent: Option<TakeId>,
    pub recipe: Option<Recipe>,
    pub licence: Option<String>,
    pub dollars: f64,
    /// Milliseconds since 1970.
    pub created_ms: i64,
}

named_enum! {
    /// What numbered pictures are taken for.
    #[derive(Default)]
    Grouping as "a grouping" {
        /// A sequence where they fill a folder or are many, else stills.
        #[default]
        Guess = "guess",
        Sequence = "sequence",
        Stills = "stills",
    }
}

/// Takes that came from elsewhere.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Added {
    pub takes: Vec<Take>,
    pub warnings: Vec<String>,
}

/// A request for a re-run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flag {
    pub note: String,
    /// The take that the note is about, which becomes the parent of the new ones.
    pub take: Option<TakeId>,
}

/// The take that stands for a shot in a draft: the pick, else the newest that is fresh and not rejected.
pub fn best(takes: &[Take]) -> Option<&Take> {
    takes.iter().max_by_key(|take| {
        (take.verdict == Some(Verdict::Picked), take.verdict != Some(Verdict::Rejected), !take.stale, take.id)
    })
}
