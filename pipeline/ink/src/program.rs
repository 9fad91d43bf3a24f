//! A script as one flat list of operations.

use std::collections::HashSet;

use crate::{
    Line,
    expression::{Expression, Value},
};

/// An expression that names variables by their indices.
pub type Resolved = Expression<usize>;

/// An index into [`Program::labels`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Label(pub usize);

pub enum Op {
    Text(String),
    Print(Resolved),
    Newline,
    Glue,
    Tag(String),
    Assign(usize, Resolved),
    /// Goes on where the condition holds, and otherwise jumps.
    Unless(Resolved, Label),
    Jump(Label),
    /// A place that the story can arrive at, and where a shot may start. It holds a name for that shot.
    Landing(String),
    /// What is written from here to the next `Choice` is that choice's words.
    StartWords,
    Choice {
        condition: Resolved,
        body: Label,
    },
    /// Offers the choices that have been met. With none, the story ends.
    Offer,
    End,
    /// The story can go no further, and has not ended.
    Stop,
    Nothing,
}

pub struct Variable {
    pub name: String,
    pub line: Line,
    /// It is `None` for a temporary variable, which has no value until it is given one.
    pub start: Option<Value>,
    /// The comment after its declaration.
    pub comment: String,
    /// Whether the script declares it, so that a game may read and set it.
    pub is_global: bool,
}

#[derive(Default)]
pub struct Program {
    pub ops: Vec<(Line, Op)>,
    /// The index of the operation that each label stands before.
    pub labels: Vec<usize>,
    pub variables: Vec<Variable>,
    /// Where each knot and stitch starts. The first is the top of the script.
    pub entries: Vec<usize>,
}

/// The tags that say something of a whole shot.
pub const SHOT_TAGS: [&str; 7] = ["id", "shot", "question", "timer", "idle", "ending", "requires"];

/// A tag's name in lower case, and what follows its colon.
pub fn split_tag(tag: &str) -> (String, &str) {
    let (name, value) = tag.split_once(':').unwrap_or((tag, ""));
    (name.trim().to_lowercase(), value.trim())
}

impl Op {
    /// Whether it puts words before a player.
    pub fn speaks(&self) -> bool {
        matches!(self, Self::Print(_)) || matches!(self, Self::Text(text) if !text.trim().is_empty())
    }

    /// Whether a stretch of the script that holds it needs a shot.
    fn needs_a_shot(&self) -> bool {
        match self {
            Self::Tag(tag) => SHOT_TAGS.iter().chain(&["library"]).any(|name| *name == split_tag(tag).0),
            _ => self.speaks() || matches!(self, Self::Choice { .. }),
        }
    }

    pub fn expression(&self) -> Option<&Resolved> {
        match self {
            Self::Print(it) | Self::Assign(_, it) | Self::Unless(it, _) | Self::Choice { condition: it, .. } => {
                Some(it)
            }
            _ => None,
        }
    }
}

impl Program {
    pub fn place(&self, label: Label) -> usize {
        self.labels[label.0]
    }

    /// The operations that can run straight after this one, with no choice made between them.
    pub fn successors(&self, at: usize) -> Vec<usize> {
        match self.ops[at].1 {
            Op::Unless(_, label) => vec![at + 1, self.place(label)],
            Op::Jump(label) => vec![self.place(label)],
            Op::Offer | Op::End | Op::Stop => Vec::new(),
            _ => vec![at + 1],
        }
    }

    /// Whether an operation that `is_sought` can run after `from` before one that `stops` the search does.
    fn leads_to(&self, from: usize, is_sought: impl Fn(&Op) -> bool, stops: impl Fn(&Op) -> bool) -> bool {
        let (mut waiting, mut seen) = (self.successors(from), HashSet::new());
        while let Some(at) = waiting.pop() {
            let op = &self.ops[at].1;
            if is_sought(op) {
                return true;
            }
            if !stops(op) && seen.insert(at) {
                waiting.extend(self.successors(at));
            }
        }
        false
    }

    /// Whether a shot starts at this landing. Any other only passes the story on.
    pub fn starts_a_shot(&self, landing: usize) -> bool {
        self.leads_to(landing, Op::needs_a_shot, |op| matches!(op, Op::Landing(_)))
    }

    /// Whether glue may yet join more words to the line that ends here.
    pub fn may_be_glued(&self, newline: usize) -> bool {
        self.leads_to(newline, |op| matches!(op, Op::Glue), Op::speaks)
    }
}
