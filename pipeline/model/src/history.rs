//! Every edit as a value that can be applied and reversed.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{
    cut::Edit,
    explain::Explainer,
    id::{ShotId, TakeId},
    lines::CharacterLine,
    look::{Look, Sheet},
    names::named_enum,
    note::Note,
    project::Project,
    shot::Shot,
    take::{Flag, Verdict},
};

pub const HISTORY_FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "of", rename_all = "kebab-case")]
pub enum Change {
    Project {
        before: Project,
        after: Project,
    },
    /// `None` is a shot that is not in the list.
    Shot {
        shot: ShotId,
        before: Option<Box<Shot>>,
        after: Option<Box<Shot>>,
    },
    Order {
        before: Vec<ShotId>,
        after: Vec<ShotId>,
    },
    Look {
        before: Look,
        after: Look,
    },
    Sheet {
        name: String,
        before: Option<Sheet>,
        after: Option<Sheet>,
    },
    /// Which lock is in force.
    Lock {
        before: Option<u32>,
        after: Option<u32>,
    },
    Verdict {
        shot: ShotId,
        take: TakeId,
        before: Option<Verdict>,
        after: Option<Verdict>,
    },
    Flag {
        shot: ShotId,
        before: Option<Flag>,
        after: Option<Flag>,
    },
    /// Where the cut starts in a take.
    Trim {
        shot: ShotId,
        take: TakeId,
        before: u32,
        after: u32,
    },
    /// Where the cut leaves a take. `None` is after the shot's duration.
    TrimEnd {
        shot: ShotId,
        take: TakeId,
        before: Option<u32>,
        after: Option<u32>,
    },
    Note {
        shot: ShotId,
        note: String,
        before: Option<Note>,
        after: Option<Note>,
    },
    Cut {
        name: String,
        before: Option<Box<Edit>>,
        after: Option<Box<Edit>>,
    },
    Line {
        line: String,
        before: Option<CharacterLine>,
        after: Option<CharacterLine>,
    },
    Explainer {
        before: Option<Box<Explainer>>,
        after: Option<Box<Explainer>>,
    },
    Waiver {
        finding: String,
        shot: Option<ShotId>,
        before: Option<String>,
        after: Option<String>,
    },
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
            Self::Trim { before, after, .. } => swap(before, after),
            Self::TrimEnd { before, after, .. } => swap(before, after),
            Self::Note { before, after, .. } => swap(before, after),
            Self::Cut { before, after, .. } => swap(before, after),
            Self::Explainer { before, after } => swap(before, after),
            Self::Line { before, after, .. } => swap(before, after),
            Self::Waiver { before, after, .. } => swap(before, after),
        }
        self
    }

    pub fn changes_nothing(&self) -> bool {
        *self == self.clone().reversed()
    }

    /// What it changes. Two changes with the same subject set the same value.
    fn subject(&self) -> (std::mem::Discriminant<Self>, String) {
        let name = match self {
            Self::Project { .. }
            | Self::Order { .. }
            | Self::Look { .. }
            | Self::Lock { .. }
            | Self::Explainer { .. } => String::new(),
            Self::Shot { shot, .. } | Self::Flag { shot, .. } => shot.to_string(),
            Self::Verdict { take, .. } | Self::Trim { take, .. } | Self::TrimEnd { take, .. } => take.to_string(),
            Self::Sheet { name, .. }
            | Self::Cut { name, .. }
            | Self::Note { note: name, .. }
            | Self::Line { line: name, .. }
            | Self::Waiver { finding: name, .. } => name.clone(),
        };
        (std::mem::discriminant(self), name)
    }

    /// Makes it end where a later change with the same subject ends.
    fn extend_to(&mut self, later: Self) {
        match (self, later) {
            (Self::Project { after, .. }, Self::Project { after: end, .. }) => *after = end,
            (Self::Shot { after, .. }, Self::Shot { after: end, .. }) => *after = end,
            (Self::Order { after, .. }, Self::Order { after: end, .. }) => *after = end,
            (Self::Look { after, .. }, Self::Look { after: end, .. }) => *after = end,
            (Self::Sheet { after, .. }, Self::Sheet { after: end, .. }) => *after = end,
            (Self::Lock { after, .. }, Self::Lock { after: end, .. }) => *after = end,
            (Self::Verdict { after, .. }, Self::Verdict { after: end, .. }) => *after = end,
            (Self::Flag { after, .. }, Self::Flag { after: end, .. }) => *after = end,
            (Self::Trim { after, .. }, Self::Trim { after: end, .. }) => *after = end,
            (Self::TrimEnd { after, .. }, Self::TrimEnd { after: end, .. }) => *after = end,
            (Self::Line { after, .. }, Self::Line { after: end, .. }) => *after = end,
            (Self::Note { after, .. }, Self::Note { after: end, .. }) => *after = end,
            (Self::Cut { after, .. }, Self::Cut { after: end, .. }) => *after = end,
            (Self::Explainer { after, .. }, Self::Explainer { after: end, .. }) => *after = end,
            (Self::Waiver { after, .. }, Self::Waiver { after: end, .. }) => *after = end,
            _ => {}
        }
    }

    /// The one shot that it concerns.
    pub fn shot(&self) -> Option<&ShotId> {
        match self {
            Self::Shot { shot, .. }
            | Self::Verdict { shot, .. }
            | Self::Flag { shot, .. }
            | Self::Trim { shot, .. }
            | Self::TrimEnd { shot, .. }
            | Self::Note { shot, .. } => Some(shot),
            Self::Waiver { shot, .. } => shot.as_ref(),
            _ => None,
        }
    }
}

/// One change for each subject, with the effect of all of them in their order.
pub fn net_changes(changes: impl IntoIterator<Item = Change>) -> Vec<Change> {
    let (mut net, mut places) = (Vec::<Change>::new(), HashMap::new());
    for change in changes {
        match *places.entry(change.subject()).or_insert(net.len()) {
            place if place == net.len() => net.push(change),
            place => net[place].extend_to(change),
        }
    }
    net.retain(|change| !change.changes_nothing());
    net
}

/// The changes that turn one shot list into another.
pub fn shot_changes(before: &[Shot], after: &[Shot]) -> Vec<Change> {
    let change = |id: &ShotId, before: Option<&Shot>, after: Option<&Shot>| Change::Shot {
        shot: id.clone(),
        before: before.cloned().map(Box::new),
        after: after.cloned().map(Box::new),
    };
    let mut left: HashMap<_, _> = before.iter().map(|shot| (&shot.id, shot)).collect();
    let pairs = after.iter().map(|now| (left.remove(&now.id), now));
    let mut changes: Vec<_> =
        pairs.filter(|&(was, now)| was != Some(now)).map(|(was, now)| change(&now.id, was, Some(now))).collect();
    changes.extend(
        before.iter().filter(|shot| left.contains_key(&shot.id)).map(|shot| change(&shot.id, Some(shot), None)),
    );
    let ids = |shots: &[Shot]| shots.iter().map(|shot| shot.id.clone()).collect::<Vec<_>>();
    let (before, after) = (ids(before), ids(after));
    changes.extend((before != after).then_some(Change::Order { before, after }));
    changes
}

/// How much of the project a restore brings back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    #[default]
    Project,
    /// Its words, plate, verdicts, trims, flag and notes.
    Shot(String),
    /// The look and the cast.
    Look,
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
    /// A person's name for the project as it stood after this entry.
    pub version: Option<String>,
}

/// What applying a dump did.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Applied {
    pub changes: usize,
    pub warnings: Vec<String>,
}

/// Which entries to list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HistoryQuery {
    pub shot: Option<String>,
    /// Only the newest so many.
    pub last: Option<u32>,
}
