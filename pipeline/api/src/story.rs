//! Stories that branch, and the characters' lines.

use serde::{Deserialize, Serialize};
use shotlock_macros::operation;
use shotlock_model::story::{Condition, Outline};

use crate::*;

/// Declares, describes or removes a variable of a cast sheet.
#[operation(Edit -> Sheet)]
pub struct EditVariable {
    pub sheet: String,
    pub edit: VariableEdit,
}

/// Gives a shot a plate for the states that pass a condition or, with no file, takes that away.
#[operation(Edit -> Shot)]
pub struct SetStatePlate {
    pub shot: String,
    pub condition: Condition,
    pub file: Option<PathBuf>,
}

/// Gives the story's branches, its endings and the shortest way to each.
#[operation(Read -> StoryMap)]
pub struct GetStory;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoryMap {
    #[serde(flatten)]
    pub outline: Outline,
    /// The shortest to each ending.
    pub ways: Vec<Way>,
}

/// Gives the shots along a path, which is an ending's name or choices with commas between them.
#[operation(Read -> Way)]
pub struct GetWay {
    pub path: String,
}

/// Gives the best take of what comes before a variant on the shortest way there, and of what its first way on leads to.
#[operation(Read -> [Option<Take>; 2])]
pub struct GetTakesBeside {
    pub slot: ShotVariant,
}

/// Gives one step of a play of the story, with its shot as a cut to show.
#[operation(Read -> StoryStep)]
pub struct PlayStory {
    /// The situations that have been played, from 0 to the one to show. Characters remember what they said in them.
    pub way: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoryStep {
    pub played: Played,
    pub view: CutView,
    /// What plays round and round while the story waits.
    pub idle: Option<CutView>,
    /// The shot's question, or else the last thing that is said in it.
    pub prompt: Option<String>,
}

/// Lists one character's lines, or all, the oldest first. It marks repeats and those outside their sheet.
#[operation(Read -> Library)]
pub struct ListLines {
    pub sheet: Option<String>,
}

/// Adds a line that a person wrote, and gives its id.
#[operation(Edit -> String)]
pub struct AddLine {
    pub sheet: String,
    pub words: String,
    pub condition: Condition,
    /// The moment that it is for.
    #[serde(default)]
    pub about: String,
}

/// Has a language model draft lines for a character, and gives their ids.
#[operation(Long -> Vec<String>)]
#[derive(Default)]
pub struct DraftLines {
    pub sheet: String,
    /// The moment that they are for.
    pub about: String,
    /// Each state that passes it gets its own lines.
    pub condition: Condition,
    /// How many for each state.
    pub count: Option<u32>,
    pub url: Option<String>,
    pub model: Option<String>,
}

/// Picks or rejects lines or, with no verdict, takes that back. Any number of a character's lines can be picked.
#[operation(Edit -> Commit)]
pub struct JudgeLines {
    pub lines: Vec<String>,
    pub verdict: Option<Verdict>,
}

/// Gives a line other words.
#[operation(Edit -> Commit)]
pub struct RewordLine {
    pub line: String,
    pub words: String,
}

/// Removes lines.
#[operation(Edit -> Commit)]
pub struct RemoveLines {
    pub lines: Vec<String>,
}

/// Writes the picked lines of one character, or of all, as sound files. Others' lines that are in the folder stay there.
#[operation(Long -> Voiced)]
#[derive(Default)]
pub struct ExportLines {
    pub sheet: Option<String>,
    pub folder: PathBuf,
    /// Also writes those that have not been reviewed.
    pub draft: bool,
    pub force: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Voiced {
    pub path: PathBuf,
    pub lines: usize,
    pub warnings: Vec<String>,
}
