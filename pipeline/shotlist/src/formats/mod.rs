//! Turns a file of any format into tables.

mod delimited;
mod document;
mod fountain;
mod markdown;
mod outline;
mod workbook;

use shotlock_model::{Error, Result, shot::MAX_SHOTS, time::Rate};

use crate::{
    Warnings, at_line,
    table::{self, Table},
    text,
};

/// The most lines with something on them. A shot may take several.
const MAX_LINES: usize = 10 * MAX_SHOTS;
/// Far more than the longest texts of one shot take together.
const MAX_LINE_BYTES: usize = 1 << 20;
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
const OLD_OFFICE_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";

pub fn tables(bytes: &[u8], file_name: &str, rate: Rate, warnings: &mut Warnings) -> Result<Vec<Table>> {
    if bytes.starts_with(ZIP_SIGNATURE) {
        let sheets = workbook::sheets(bytes, warnings)?;
        return Ok(table::shot_tables(sheets, warnings));
    }
    if bytes.starts_with(OLD_OFFICE_SIGNATURE) {
        return Err(Error::bad_input("it is an old or password-protected Office file. Save it as plain xlsx or CSV."));
    }
    let text = without_fence(text::decode(bytes, warnings)?);
    if text.trim().is_empty() {
        return Err(Error::bad_input("it is empty. Write one shot to a line."));
    }
    if let Some(index) = text.lines().position(|line| line.len() > MAX_LINE_BYTES) {
        return Err(at_line(index + 1, Error::bad_input("it is over 1 MB long. Write one shot to a line.")));
    }
    if text.lines().filter(|line| line.contains(char::is_alphanumeric)).nth(MAX_LINES).is_some() {
        return Err(crate::too_many_shots());
    }
    let extension = file_name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
    if text::among(&extension, "fountain spmd") || extension == "txt" && fountain::is_screenplay(&text) {
        return Ok(vec![fountain::table(&text, rate, warnings)]);
    }
    refuse_markup(&text)?;
    let has_pipe_table = text.lines().any(markdown::is_table_rule);
    if !has_pipe_table && let Some(table) = delimited::table(&text, text::among(&extension, "csv tsv tab"), warnings)? {
        return Ok(vec![table]);
    }
    let is_markdown = has_pipe_table || text::among(&extension, "md markdown mdown mkd");
    let document = if is_markdown { markdown::read(&text) } else { document::read_plain(&text) };
    document.into_tables(rate, warnings)
}

/// Read line by line, these would make nonsense shots.
fn refuse_markup(text: &str) -> Result<()> {
    let start: String = text.chars().filter(|c| !c.is_whitespace()).take(16).collect::<String>().to_lowercase();
    let kinds = [("{\"", "JSON"), ("[{\"", "JSON"), ("<?xml", "XML"), ("<!doctype", "HTML"), ("<html", "HTML")];
    match kinds.iter().find(|(opening, _)| start.starts_with(opening)) {
        Some((_, kind)) => {
            Err(Error::bad_input(format!("it is {kind}. Give a text, Markdown, CSV, TSV, xlsx or Fountain file.")))
        }
        None => Ok(()),
    }
}

/// Drops a code fence around the whole text, as copying from a chat leaves. The lines keep their numbers.
fn without_fence(text: String) -> String {
    let fenced =
        text.trim_start().starts_with("```") && text.trim_end().ends_with("\n```") && text.matches("```").count() == 2;
    if !fenced {
        return text;
    }
    text.lines().map(|line| if line.trim_start().starts_with("```") { "" } else { line }).collect::<Vec<_>>().join("\n")
}
