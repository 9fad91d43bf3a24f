//! Every edit as a value that can be applied and reversed.

use serde::{Deserialize, Serialize};

use crate::{
    id::{ShotId, TakeId},
    look::{Look, Sheet},
    names::named_enum,
    project::Project,
    shot::Shot,
    take::{Flag, Verdict},
};

pub const HISTORY_FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "of", rename_all = "kebab-case")]
pub enum Change {
    Project { before: Project, after: Project },
    /// `None` is a shot that is not in the list.
    Shot { shot: ShotId, before: Option<Box<Shot>>, after: Option<Box<Shot>> },
    Order { before: Vec<ShotId>, after: Vec<ShotId> },
    Look { before: Look, after: Look },
    Sheet { name: String, before: Option<Sheet>, after: Option<Sheet> },
    /// Which lock is in force.
    Lock { before: Option<u32>, after: Option<u32> },
    Verdict { shot: ShotId, take: TakeId, before: Option<Verdict>, after: Option<Verdict> },
    Flag { shot: ShotId, before: Option<Flag>, after: Option<Flag> },
    Waiver { finding: String, shot: Option<ShotId>, before: Option<String>, after: Option<String> },
}

impl Change {
    #[must_use]
    pub fn reversed(mut self) -> Self {
        use std::mem::swap;
        match &mut self {
            Self::Project { before, after } => swap(before, after),
            Self::Shot { before, after, .. } => swap(before, after),
            Self::Order { before, after } => swap(before, after),
            Self::Look { before, after } => swap(before, after),
            Self::Sheet { before, after, .. } => swap(before, after),
            Self::Lock { before, after } => swap(before, after),
            Self::Verdict { before, after, .. } => swap(before, after),
            Self::Flag { before, after, .. } => swap(before, after),
            Self::Waiver { before, after, .. } => swap(before, after),
        }
        self
    }

    pub fn changes_nothing(&self) -> bool {
        *self == self.clone().reversed()
    }

    /// The one shot that it concerns.
    pub fn shot(&self) -> Option<&ShotId> {
        match self {
            Self::Shot { shot, .. } | Self::Verdict { shot, .. } | Self::Flag { shot, .. } => Some(shot),
            Self::Waiver { shot, .. } => shot.as_ref(),
            _ => None,
        }
    }
}

named_enum! {
    EntryKind as "a kind of history entry" {
        /// A person's change, which undo reverses.
        Edit = "edit",
        Undo = "undo",
        Redo = "redo",
        /// Something that cannot be taken back, such as a take arriving.
        Event = "event",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub number: i64,
    pub format: u32,
    /// Milliseconds since 1970.
    pub at_ms: i64,
    pub who: String,
    pub kind: EntryKind,
    pub summary: String,
    pub changes: Vec<Change>,
    pub undone: bool,
}

/// Which entries to list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HistoryQuery {
    pub shot: Option<String>,
    /// Only the newest so many.
    pub last: Option<u32>,
}
