//! What a command has to say, for people and for programs.

use std::{
    collections::BTreeMap,
    io::{Write, stderr, stdout},
    process::ExitCode,
};

use serde::Serialize;
use serde_json::{Value, json};
use shotlock_api::Written;
use shotlock_model::{ErrorCode, Result};

/// The widest that a table's column gets, but for the last.
const WIDEST_COLUMN: usize = 44;

pub struct Reply {
    json: Value,
    text: String,
    warnings: Vec<String>,
    status: u8,
}

impl Reply {
    pub fn new(json: impl Serialize, text: impl Into<String>) -> Self {
        Self { json: json!(json), text: text.into(), warnings: Vec::new(), status: 0 }
    }

    /// One whose JSON is an object with this one field.
    pub fn of(field: &str, value: impl Serialize, text: impl Into<String>) -> Self {
        Self::new(BTreeMap::from([(field, value)]), text)
    }

    /// For a command that has had standard output to itself.
    pub fn silent() -> Self {
        Self::new((), "")
    }

    /// For a command that has written one file or folder.
    pub fn written(written: Written) -> Self {
        Self::new(&written, format!("Wrote {}.", written.path))
    }

    /// Adds a line to the text.
    pub fn followed_by(self, line: &str) -> Self {
        Self { text: format!("{}\n{line}", self.text.trim_end()), ..self }
    }

    /// Adds lines for standard error.
    pub fn warning<T: ToString>(mut self, warnings: impl IntoIterator<Item = T>) -> Self {
        self.warnings.extend(warnings.into_iter().map(|warning| warning.to_string()));
        self
    }

    /// The result is printed as usual, but the exit status is that of `code`.
    pub fn failing_if(mut self, has_failed: bool, code: ErrorCode) -> Self {
        if has_failed {
            self.status = code.exit_status();
        }
        self
    }
}

pub fn print(outcome: Result<Reply>, as_json: bool) -> ExitCode {
    let reply = outcome.unwrap_or_else(|error| {
        tell("error", &error.message);
        Reply::of("error", &error, "").failing_if(true, error.code)
    });
    reply.warnings.iter().for_each(|warning| tell("warning", warning));
    let text =
        if as_json && !reply.json.is_null() { format!("{:#}", reply.json) } else { harmless(reply.text.trim_end()) };
    match if text.is_empty() { Ok(()) } else { writeln!(stdout(), "{text}") } {
        // A reader such as `head` may leave early, which is no failure.
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            tell("error", &format!("The result could not be written: {cause}."));
            ErrorCode::Failed.exit_status().into()
        }
        _ => reply.status.into(),
    }
}

/// Writes some of a long result, and says whether anyone still reads it.
pub fn print_part(text: &str) -> Result<bool> {
    match stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(shotlock_model::Error::failed(format!("The result could not be written: {cause}.")))
        }
        written => Ok(written.is_ok()),
    }
}

/// Writes a line to standard error.
pub fn tell(kind: &str, message: &str) {
    let _ = writeln!(stderr(), "{kind}: {}", harmless(message));
}

/// People's text may hold escape codes, which a terminal would obey.
fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

/// Columns lined up under their headings, or `when_empty`.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    when_empty: &str,
) -> String {
    let rows: Vec<_> = std::iter::once(headings.map(str::to_uppercase)).chain(rows).collect();
    if rows.len() == 1 {
        return when_empty.into();
    }
    let width_of =
        |column: usize| rows.iter().map(|row| console::measure_text_width(&row[column])).max().unwrap_or_default();
    let widths: [usize; N] = std::array::from_fn(|column| width_of(column).min(WIDEST_COLUMN));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            let cell = cell.replace(char::is_control, " ");
            if column + 1 == N {
                cell
            } else {
                console::pad_str(&without_its_middle(&cell, width), width, console::Alignment::Left, Some("…")).into()
            }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// Long names of series, files and models differ at their ends, so it is their middle that gives way.
fn without_its_middle(cell: &str, width: usize) -> String {
    if console::measure_text_width(cell) <= width {
        return cell.into();
    }
    let start = console::truncate_str(cell, width / 3, "…");
    let room = width - console::measure_text_width(&start);
    let end = cell.char_indices().map(|(at, _)| &cell[at..]).find(|end| console::measure_text_width(end) <= room);
    format!("{start}{}", end.unwrap_or_default())
}

/// A value that may be unknown, as a table's cell.
pub fn cell(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".into(), |value| value.to_string())
}

pub fn seconds(seconds: f64) -> String {
    format!("{} s", shotlock_model::words::decimal(seconds, 2))
}
