//! Every edit as a value that can be applied and reversed.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shotlock_macros::{named, operation};
use shotlock_model::{
    bin::BinItem,
    id::{BinId, ShotId, TakeId},
    lines::CharacterLine,
    look::{Look, Sheet},
    note::Note,
    project::Project,
    shot::Shot,
    take::{Flag, Verdict},
};
use shotlock_timeline::{
    cut::{Edit, Places},
    explain::Explainer,
};

use crate::Topic;

/// Format 2 says whether an agent made an entry, and what kind of event it was. Format 3 keeps only the parts of a cut
/// that changed.
pub const HISTORY_FORMAT: u32 = 3;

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
    /// Why an agent suggests a take as the pick.
    Suggestion {
        shot: ShotId,
        take: TakeId,
        before: Option<String>,
        after: Option<String>,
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
        /// Where this is set, the two edits hold only the parts in which they differ, and it says where those stand.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        places: Option<Box<[Places; 2]>>,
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
    /// `None` is an item that is not in the bin.
    Bin {
        item: BinId,
        before: Option<Box<BinItem>>,
        after: Option<Box<BinItem>>,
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
            Self::Suggestion { before, after, .. } => swap(before, after),
            Self::Flag { before, after, .. } => swap(before, after),
            Self::Trim { before, after, .. } => swap(before, after),
            Self::TrimEnd { before, after, .. } => swap(before, after),
            Self::Note { before, after, .. } => swap(before, after),
            Self::Cut { before, after, places, .. } => {
                swap(before, after);
                places.iter_mut().for_each(|places| places.reverse());
            }
            Self::Explainer { before, after } => swap(before, after),
            Self::Line { before, after, .. } => swap(before, after),
            Self::Bin { before, after, .. } => swap(before, after),
            Self::Waiver { before, after, .. } => swap(before, after),
        }
        self
    }

    /// A change from one whole cut to another. `None` is a cut that is not stored.
    pub fn of_cut(name: &str, before: Option<Edit>, after: Option<Edit>) -> Self {
        Self::Cut { name: name.into(), before: before.map(Box::new), after: after.map(Box::new), places: None }
    }

    /// Leaves out the parts of a cut that stay as they are, which is how the history stores its changes.
    pub fn shorten(&mut self) {
        if let Self::Cut { before: Some(before), after: Some(after), places: places @ None, .. } = self {
            *places = Some(Edit::shorten(before, after).into());
        }
    }

    /// Makes a change of a cut whole, given the `cuts` as they stand before it, and then makes it in them.
    pub fn apply_to_cuts(&mut self, cuts: &mut Vec<Edit>) {
        let Self::Cut { name, before, after, places } = self else { return };
        let stored = cuts.iter().position(|edit| edit.name == *name).map(|index| cuts.remove(index));
        if let (Some(places), Some(before), Some(after)) = (places.take(), before.as_mut(), after.as_mut()) {
            let stored = stored.unwrap_or_else(|| Edit::named(name));
            **after = stored.patched([before, after], &places[1]);
            **before = stored;
        }
        cuts.extend(after.as_deref().cloned());
        cuts.sort_by(|a, b| a.name.cmp(&b.name));
    }

    pub fn changes_nothing(&self) -> bool {
        *self == self.clone().reversed()
    }

    /// What it changes. Two changes with the same subject set the same value.
    pub fn subject(&self) -> (std::mem::Discriminant<Self>, String) {
        let name = match self {
            Self::Project { .. }
            | Self::Order { .. }
            | Self::Look { .. }
            | Self::Lock { .. }
            | Self::Explainer { .. } => String::new(),
            Self::Shot { shot, .. } | Self::Flag { shot, .. } => shot.to_string(),
            Self::Bin { item, .. } => item.to_string(),
            Self::Verdict { take, .. }
            | Self::Suggestion { take, .. }
            | Self::Trim { take, .. }
            | Self::TrimEnd { take, .. } => take.to_string(),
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
            (Self::Suggestion { after, .. }, Self::Suggestion { after: end, .. }) => *after = end,
            (Self::Flag { after, .. }, Self::Flag { after: end, .. }) => *after = end,
            (Self::Trim { after, .. }, Self::Trim { after: end, .. }) => *after = end,
            (Self::TrimEnd { after, .. }, Self::TrimEnd { after: end, .. }) => *after = end,
            (Self::Line { after, .. }, Self::Line { after: end, .. }) => *after = end,
            (Self::Note { after, .. }, Self::Note { after: end, .. }) => *after = end,
            (Self::Cut { after, .. }, Self::Cut { after: end, .. }) => *after = end,
            (Self::Explainer { after, .. }, Self::Explainer { after: end, .. }) => *after = end,
            (Self::Bin { after, .. }, Self::Bin { after: end, .. }) => *after = end,
            (Self::Waiver { after, .. }, Self::Waiver { after: end, .. }) => *after = end,
            _ => {}
        }
    }

    pub fn topics(&self) -> Vec<Topic> {
        match self {
            Self::Project { .. } => vec![Topic::Project],
            Self::Shot { .. } | Self::Order { .. } | Self::Flag { .. } => vec![Topic::Shots],
            Self::Look { .. } => vec![Topic::Look],
            Self::Sheet { .. } => vec![Topic::Cast],
            Self::Lock { .. } => vec![Topic::Lock],
            Self::Verdict { shot, .. } | Self::Suggestion { shot, .. } => {
                vec![Topic::Takes(shot.clone()), Topic::Picks]
            }
            Self::Trim { shot, .. } | Self::TrimEnd { shot, .. } => {
                vec![Topic::Takes(shot.clone())]
            }
            Self::Note { shot, .. } => vec![Topic::Notes(shot.clone())],
            Self::Cut { .. } => vec![Topic::Cuts],
            Self::Line { .. } => vec![Topic::Lines],
            Self::Explainer { .. } => vec![Topic::Explainer],
            Self::Bin { .. } => vec![Topic::Bin],
            Self::Waiver { .. } => vec![Topic::Qc],
        }
    }

    /// The one shot that it concerns.
    pub fn shot(&self) -> Option<&ShotId> {
        match self {
            Self::Shot { shot, .. }
            | Self::Verdict { shot, .. }
            | Self::Suggestion { shot, .. }
            | Self::Flag { shot, .. }
            | Self::Trim { shot, .. }
            | Self::TrimEnd { shot, .. }
            | Self::Note { shot, .. } => Some(shot),
            Self::Waiver { shot, .. } => shot.as_ref(),
            _ => None,
        }
    }
}

/// A slot must be empty before it is picked, and a shot must be in the list before it is put in order.
pub fn in_applying_order(changes: &[Change]) -> impl Iterator<Item = &Change> {
    let goes_last = |change: &&Change| {
        matches!(change, Change::Order { .. } | Change::Verdict { after: Some(Verdict::Picked), .. })
    };
    changes.iter().filter(move |change| !goes_last(change)).chain(changes.iter().filter(goes_last))
}

/// One change for each subject, with the effect of all of them in their order. No cut among them may be shortened.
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
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    #[default]
    Project,
    /// Its words, plate, verdicts, trims, flag and notes.
    Shot(String),
    /// The look and the cast.
    Look,
}

#[named("a kind of history entry")]
pub enum EntryKind {
    /// A person's or an agent's change, which undo reverses.
    Edit,
    Undo,
    Redo,
    /// Something that cannot be taken back, such as a take arriving.
    Event,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub number: i64,
    pub format: u32,
    /// Milliseconds since 1970.
    pub at_ms: i64,
    /// The person who made it, or whose agent did.
    pub who: String,
    /// The name of the agent that made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<Event>,
    pub kind: EntryKind,
    pub summary: String,
    pub changes: Vec<Change>,
    pub undone: bool,
    /// A person's name for the project as it stood after this entry.
    pub version: Option<String>,
}

/// What happened in an entry, where the studio later goes by that.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// With the name of the file.
    Exported(String),
    AppliedDump,
}

/// Who asks for an operation.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Actor {
    #[default]
    Person,
    /// With the name that its program gives itself.
    Agent(String),
}

impl Actor {
    pub fn agent(&self) -> Option<&str> {
        match self {
            Self::Person => None,
            Self::Agent(name) => Some(name),
        }
    }

    pub fn is_agent(&self) -> bool {
        self.agent().is_some()
    }
}

impl Entry {
    /// `Ada`, or `Scout, an agent of Ada`.
    pub fn author(&self) -> String {
        match &self.agent {
            Some(agent) => format!("{agent}, an agent of {}", self.who),
            None => self.who.clone(),
        }
    }
}

/// Lists who changed what and when, the oldest first.
#[operation(Read -> Vec<Entry>, for_agents)]
#[derive(Default)]
pub struct ListHistory {
    /// Only what concerns this shot.
    pub shot: Option<String>,
    /// Only the newest so many.
    pub last: Option<u32>,
    /// Of those, only the oldest so many after the entry with this number, for reading a long history in pages.
    #[schemars(skip)]
    pub page: Option<(u32, i64)>,
}

/// Reverses the caller's own latest edit, and walks back when repeated. It never removes a take or takes back spend.
#[operation(Edit -> Entry, for_agents)]
#[derive(Default)]
pub struct Undo {
    /// For a person: reverses the latest edit of any agent instead.
    #[schemars(skip)]
    pub of_agent: bool,
}

/// Makes again the edit that the caller undid last.
#[operation(Edit -> Entry, for_agents)]
pub struct Redo;

/// Names the project as it stood after an entry, or as it stands now.
#[operation(Edit -> Entry)]
pub struct NameVersion {
    pub name: String,
    pub entry: Option<i64>,
}

/// Brings a part of the project back to how it stood after an entry, given by its number or its version's name. It is
/// an edit that can be undone, and it leaves the budget as it is. It gives no entry where that part stands so already.
#[operation(Edit -> Option<Entry>)]
pub struct Restore {
    pub version: String,
    pub scope: Scope,
}
