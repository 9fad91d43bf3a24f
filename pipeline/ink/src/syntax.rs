//! A script as it is written.

use crate::{Line, expression::Expression};

/// An expression whose names have not been looked up.
pub type Written = Expression<String>;

#[derive(Default)]
pub struct Script {
    pub files: Vec<String>,
    /// The first holds what comes before any knot.
    pub sections: Vec<Section>,
    pub globals: Vec<Global>,
    /// The names of lists, of their items and of the game's own functions.
    pub foreign_names: Vec<String>,
}

pub struct Global {
    pub line: Line,
    pub name: String,
    pub value: Written,
    pub is_constant: bool,
    /// The comment after it, which may say what values it takes.
    pub comment: String,
}

/// A knot, a stitch or a function.
#[derive(Default)]
pub struct Section {
    pub line: Line,
    /// `knot` or `knot.stitch`. It is empty for the top of the script.
    pub path: String,
    pub is_function: bool,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
}

pub struct Parameter {
    pub name: String,
    pub is_reference: bool,
}

pub struct Statement {
    pub line: Line,
    pub kind: Kind,
}

pub enum Kind {
    Text(String),
    Newline,
    Glue,
    Tag(String),
    Print(Written),
    /// The first branch whose condition holds is taken. One with no condition always holds.
    If(Vec<(Option<Written>, Vec<Statement>)>),
    Sequence(Sequence),
    Divert(String),
    /// A divert that the story comes back from.
    Tunnel {
        id: usize,
        target: String,
    },
    /// The end of a tunnel, with where the story goes if not back.
    Onwards(Option<String>),
    Assign {
        name: String,
        value: Written,
        is_temporary: bool,
    },
    Evaluate(Written),
    Return(Option<Written>),
    Choice(Choice),
    Gather {
        depth: usize,
        label: Option<String>,
    },
    /// Something that Shotlock has no counterpart of, with the warning for it.
    Lost(String),
}

pub struct Sequence {
    /// No other sequence or choice has this number.
    pub id: usize,
    pub order: Order,
    pub alternatives: Vec<Vec<Statement>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Stopping,
    Cycle,
    Once,
}

/// Written as `* (label) {condition} start[offered]chosen`.
pub struct Choice {
    pub id: usize,
    pub depth: usize,
    pub is_sticky: bool,
    pub label: Option<String>,
    pub conditions: Vec<Written>,
    pub start: Vec<Statement>,
    pub offered: Vec<Statement>,
    pub chosen: Vec<Statement>,
}

impl Statement {
    /// How deep in the weave a choice or a gather is.
    pub fn depth(&self) -> Option<usize> {
        match &self.kind {
            Kind::Choice(Choice { depth, .. }) | Kind::Gather { depth, .. } => Some(*depth),
            _ => None,
        }
    }

    /// The statement and all that are inside it.
    pub fn with_inner(&self) -> Vec<&Self> {
        let inner: Vec<_> = match &self.kind {
            Kind::If(branches) => branches.iter().flat_map(|(_, body)| body).collect(),
            Kind::Sequence(sequence) => sequence.alternatives.iter().flatten().collect(),
            _ => Vec::new(),
        };
        [self].into_iter().chain(inner.into_iter().flat_map(Self::with_inner)).collect()
    }
}
