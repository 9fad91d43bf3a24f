//! Takes, and what people and agents say of them.

use serde::{Deserialize, Serialize};
use shotlock_macros::operation;

use crate::*;

/// Lists one shot's takes, or all, the oldest first.
#[operation(Read -> Vec<Take>, for_agents)]
pub struct ListTakes {
    pub shot: Option<String>,
}

/// Gives one take with its recipe.
#[operation(Read -> Take)]
pub struct GetTake {
    pub take: TakeId,
}

/// Makes takes of clips, stills, folders, or numbered frames such as frame_%04d.png. If any is refused, none is added.
#[operation(Long -> Added, for_agents)]
pub struct AddTakes {
    pub shot: String,
    /// The variant that they show, as `lantern=broken`. It is the first where it is left out.
    pub variant: Option<String>,
    pub files: Vec<PathBuf>,
    #[serde(default)]
    pub grouping: Grouping,
}

/// Picks or rejects a take or, with no verdict, takes that back. A pick replaces the one in its slot.
#[operation(Edit -> Commit)]
pub struct JudgeTake {
    pub take: TakeId,
    pub verdict: Option<Verdict>,
}

/// Picks several takes in one edit.
#[operation(Edit -> Commit)]
pub struct PickTakes {
    pub takes: Vec<TakeId>,
}

/// Suggests a take as its shot's pick. A draft export shows it where the shot has no pick. Only a person can make it
/// the pick, which a final export needs.
#[operation(Edit -> Commit, for_agents)]
pub struct SuggestPick {
    pub take: TakeId,
    /// Why this take, in a sentence for the person who decides.
    pub reason: String,
}

/// Lists the picks that agents have suggested, and that no person has decided on.
#[operation(Read -> Vec<Suggestion>)]
pub struct ListSuggestions;

/// Flags shots for a re-run or, with no note, clears their flags. The note goes into the prompt of the new takes.
#[operation(Edit -> Commit, for_agents)]
pub struct FlagShots {
    pub shots: Vec<String>,
    /// What should be different.
    pub note: Option<String>,
    /// The take that the note is about. It is the shot's pick or newest take where it is left out.
    pub take: Option<TakeId>,
}

/// Sets where the cut enters and leaves one take, in frames at the project's rate. With neither, the trim is cleared.
#[operation(Edit -> Commit, for_agents)]
pub struct TrimTake {
    pub take: TakeId,
    /// The first frame that is used, from 0.
    pub start: Option<u32>,
    /// The first frame that is not used.
    pub end: Option<u32>,
}

/// Makes a reference, a plate or a cast still of a take's frame, counted at the project's rate. It gives the still.
#[operation(Edit -> MediaId, for_agents)]
pub struct UseFrame {
    pub take: TakeId,
    pub frame: u32,
    pub purpose: FrameUse,
}

/// Lists the notes on one shot's takes, or on all. People leave their wishes there.
#[operation(Read -> Vec<Note>, for_agents)]
pub struct ListNotes {
    pub shot: Option<String>,
}

/// Pins a note to a take's frame, counted from 0 at the project's rate.
#[operation(Edit -> Note, for_agents)]
pub struct AddNote {
    pub take: TakeId,
    pub frame: u32,
    pub text: String,
    #[schemars(skip)]
    #[serde(default)]
    pub marks: Vec<Mark>,
}

/// Removes a note.
#[operation(Edit -> Commit)]
pub struct RemoveNote {
    pub note: String,
}

/// Shows a take as one picture of its frames in reading order, each with its number.
#[operation(Read -> ContactSheet, for_agents)]
pub struct ViewTake {
    pub take: TakeId,
    /// Up to 12 frames, at the project's rate. Six are spread over the take where it is left out.
    #[serde(default)]
    pub frames: Vec<u32>,
}

/// Shows up to 6 takes in one picture, a row for each with its first, middle and last frame. Use it to compare a
/// shot's takes, or to see whether neighbouring shots look like one film.
#[operation(Read -> ContactSheet, for_agents)]
pub struct CompareTakes {
    pub takes: Vec<TakeId>,
}

/// A JPEG, with what it shows in words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ContactSheet {
    pub jpeg: Vec<u8>,
    pub caption: String,
}

/// Turns the file that a client saved from a review page into notes and flags, as one edit.
#[operation(Edit -> ImportedNotes)]
pub struct ImportNotes {
    pub file: PathBuf,
}

#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ImportedNotes {
    pub who: String,
    pub approved: bool,
    /// The notes that are new or have changed.
    pub notes: Vec<Note>,
    pub flagged: Vec<ShotId>,
    /// How many notes were about a card, and so became markers in the cut.
    pub markers: usize,
    pub warnings: Vec<String>,
    /// What came of it, in words.
    pub summary: String,
}
