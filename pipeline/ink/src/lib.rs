//! Stories to and from inkle's Ink, with no I/O.
//!
//! Reading goes in steps. The script is parsed ([`parse`]) and compiled to a flat program ([`compile`]). Each variable is
//! given a finite set of values ([`domain`]). The program is then run from each place where a shot starts, for all states
//! at once ([`run`]), which gives that shot's lines and its ways on ([`graph`]), and those are written as rules ([`story`]).

mod compile;
mod domain;
mod expression;
mod graph;
mod merge;
mod parse;
mod program;
mod region;
mod run;
mod story;
mod syntax;
mod write;

use std::collections::BTreeSet;

use shotlock_model::{Error, Result, shot::Warning, time::Rate};

pub use self::{
    merge::merge,
    story::{InkShot, Story},
    write::{Written, write},
};

/// The largest script, with all that it includes.
pub const MAX_BYTES: u64 = 4 << 20;

/// Gives the text of a file that the script includes, by the path that the script writes.
pub type Include<'a> = &'a dyn Fn(&str) -> Result<String>;

/// Reads a script. What Shotlock has no counterpart of is left out, with a warning that names its line.
pub fn read(script: &str, include: Include, rate: Rate) -> Result<Story> {
    let script = parse::script(script, include)?;
    let mut notes = Notes { files: script.files.clone(), all: BTreeSet::new() };
    let program = compile::compile(&script, &mut notes)?;
    let (graph, domains) = graph::build(&program, &mut notes)?;
    story::of(&program, graph, &domains, rate, notes)
}

/// A line of the script or of a file that it includes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    /// The script itself is file 0.
    file: usize,
    number: usize,
}

impl Line {
    fn error(self, files: &[String], message: impl Into<String>) -> Error {
        let of_file = if self.file == 0 { String::new() } else { format!(" of {}", files[self.file]) };
        Error::bad_input(message).about(format_args!("line {}{of_file}", self.number))
    }
}

/// What could not be carried over.
#[derive(Clone)]
struct Notes {
    files: Vec<String>,
    all: BTreeSet<(Line, String)>,
}

impl Notes {
    fn add(&mut self, line: Line, message: impl Into<String>) {
        self.all.insert((line, message.into()));
    }

    fn error(&self, line: Line, message: impl Into<String>) -> Error {
        line.error(&self.files, message)
    }

    fn into_warnings(self) -> Vec<Warning> {
        let warning = |(line, message): (Line, String)| Warning {
            line: Some(line.number),
            message: if line.file == 0 { message } else { format!("(in {}) {message}", self.files[line.file]) },
        };
        self.all.into_iter().map(warning).collect()
    }
}
