//! Shot list files, read and written.
//!
//! Every format is first turned into tables, and tables into rows. [`merge`] lays the rows over a project's shots.

mod export;
mod formats;
mod matching;
mod merge;
mod row;
mod table;
mod text;

pub use export::to_csv;
pub use merge::{Merged, merge};
use shotlock_model::{
    Error, Result,
    shot::{MAX_SHOTS, Warning},
    time::Rate,
};

/// The largest file. Check a file's size against it before reading the file.
pub const MAX_BYTES: u64 = 32 << 20;

/// The bytes of the pictures inside a document, by the names that its rows give as their plates.
pub type Pictures = std::collections::HashMap<String, Vec<u8>>;

#[derive(Debug)]
pub struct ShotList {
    pub warnings: Vec<Warning>,
    pub pictures: Pictures,
    rows: Vec<row::Row>,
}

/// Reads a shot list. An error names the line and the cause, and leaves it to the caller to name the file.
pub fn read(bytes: &[u8], file_name: &str, rate: Rate) -> Result<ShotList> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(too_large());
    }
    let (mut pictures, mut warnings) = (Pictures::new(), Warnings::default());
    let tables = formats::tables(bytes, file_name, rate, &mut pictures, &mut warnings)?;
    let rows = table::rows(tables, rate, &mut warnings)?;
    if rows.is_empty() {
        return Err(Error::bad_input(
            "it holds no shots. Write one shot to a line, or a table with a description column.",
        ));
    }
    Ok(ShotList { warnings: warnings.sorted(), pictures, rows })
}

#[derive(Default)]
struct Warnings(Vec<Warning>);

impl Warnings {
    fn add(&mut self, line: impl Into<Option<usize>>, message: impl Into<String>) {
        self.0.push(Warning { line: line.into(), message: message.into() });
    }

    fn sorted(mut self) -> Vec<Warning> {
        self.0.sort_by_key(|warning| warning.line);
        self.0
    }
}

fn at_line(line: usize, error: Error) -> Error {
    error.about(format_args!("line {line}"))
}

fn too_large() -> Error {
    Error::bad_input(format!("it holds more than {} MB. Split it, or save it without its pictures.", MAX_BYTES >> 20))
}

fn too_many_shots() -> Error {
    Error::bad_input(format!("a project holds at most {MAX_SHOTS} shots, and this list goes past that. Split it."))
}
