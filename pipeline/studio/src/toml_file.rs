//! Reading and writing the files that people edit by hand.

use std::{fs::File, io::Read, path::Path};

use serde::{Serialize, de::DeserializeOwned};
use shotlock_model::{Error, Result, error::AtPath};
use shotlock_support::{PartialFile, text::Decoded};

const MAX_BYTES: u64 = 64 << 20;

const PLAIN_WORDS: [(&str, &str); 8] = [
    ("\n", "; "),
    ("expected a sequence", "expected a list in [brackets]"),
    ("expected a string", "expected text in \"quotes\""),
    ("expected a boolean", "expected true or false"),
    ("expected u32", "expected a whole number"),
    ("expected u64", "expected a whole number"),
    ("expected usize", "expected a whole number"),
    ("expected f64", "expected a number"),
];

/// Reads a whole file, refusing one past `limit` before it fills the memory.
pub(crate) fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).at(path)?;
    if bytes.len() as u64 > limit {
        let limit = if limit < 1 << 20 { shotlock_model::words::bytes(limit) } else { format!("{} MB", limit >> 20) };
        return Err(Error::bad_input(format!("it is over the limit of {limit}.")).about(path.display()));
    }
    Ok(bytes)
}

/// As [`read_limited`], for a file that has to be text.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<Decoded> {
    let decoded = shotlock_support::text::decode(&read_limited(path, limit)?);
    if decoded.is_binary() {
        return Err(Error::bad_input("it is not text. Save it as UTF-8 text.").about(path.display()));
    }
    Ok(decoded)
}

pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    parse(&read_text(path, MAX_BYTES)?.text).map_err(|error| error.about(path.display()))
}

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|cause| {
        let message = PLAIN_WORDS
            .iter()
            .fold(cause.message().trim().to_owned(), |message, (jargon, plain)| message.replace(jargon, plain));
        let error = Error::bad_input(format!("{message}."));
        match cause.span().and_then(|span| text.get(..span.start)) {
            Some(before) => error.about(format!("line {}", before.matches('\n').count() + 1)),
            None => error,
        }
    })
}

/// The TOML text that is to be written at `path`.
pub(crate) fn text(path: &Path, value: &impl Serialize) -> Result<String> {
    toml::to_string(value).map_err(|cause| Error::bad_input(cause.to_string()).about(path.display()))
}

pub(crate) fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    PartialFile::write(path, text(path, value)?.as_bytes())
}
