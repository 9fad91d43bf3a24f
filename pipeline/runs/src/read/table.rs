//! CSV, JSON Lines and Parquet as columns.

use std::{collections::HashMap, fs, path::Path};

use parquet::record::Field;
use serde_json::Value;
use shotlock_model::{Error, Result, error::AtPath, words::count};

use super::{
    dialect::{Dialect, as_heading},
    ending_of,
    parquet::read_rows,
};
use crate::Series;

const MOST_BYTES: u64 = 1 << 30;
const MOST_COLUMNS: usize = 10_000;

#[derive(Default)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: usize,
    /// The contents of the first line, where that starts with `#`.
    pub preamble: Value,
    places: HashMap<String, usize>,
}

/// Each cell is stored with its row's index, since most logs leave most cells empty.
#[derive(Default)]
pub struct Column {
    pub name: String,
    pub numbers: Vec<(usize, f64)>,
    pub texts: Vec<(usize, String)>,
}

impl Column {
    pub fn number(&self, row: usize) -> Option<f64> {
        self.numbers.binary_search_by_key(&row, |cell| cell.0).ok().map(|at| self.numbers[at].1)
    }

    pub fn text(&self, row: usize) -> Option<String> {
        let own = self.texts.binary_search_by_key(&row, |cell| cell.0).ok().map(|at| self.texts[at].1.clone());
        own.or_else(|| self.number(row).filter(|it| it.is_finite()).map(|number| number.to_string()))
    }

    /// The first cell that is neither a number nor empty, and its row.
    pub fn stray_text(&self) -> Option<&(usize, String)> {
        self.texts.first()
    }

    pub(crate) fn holds_numbers(&self) -> bool {
        self.numbers.len() > self.texts.len()
    }

    /// The given rows of the column as a series, plotted against `steps` or else against the row's number.
    pub fn series(
        &self,
        name: String,
        file: &Path,
        steps: Option<&Column>,
        rows: impl Iterator<Item = usize>,
    ) -> Series {
        let mut series = Series::new(name, file);
        let point = |row: usize| Some((steps.map_or(Some(row as f64), |steps| steps.number(row))?, self.number(row)?));
        rows.filter_map(point).for_each(|(step, value)| series.log(step, value));
        series
    }
}

fn check_size(path: &Path) -> Result<()> {
    if fs::metadata(path).at(path)?.len() > MOST_BYTES {
        return Err(Error::bad_input("it is over the limit of 1 GB."));
    }
    Ok(())
}

pub fn read_text(path: &Path) -> Result<String> {
    check_size(path)?;
    let decoded = shotlock_support::text::decode(&fs::read(path).at(path)?);
    if decoded.is_binary() { Err(Error::bad_input("it is not text.")) } else { Ok(decoded.text) }
}

/// Python writes `NaN` and `Infinity`, which JSON lacks.
pub fn parse_json(text: &str) -> Option<Value> {
    let mended =
        || ["-Infinity", "Infinity", "NaN"].iter().fold(text.to_owned(), |text, word| text.replace(word, "null"));
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&mended())).ok()
}

impl Table {
    /// Reads a table, and adds a remark to `notes` for whatever had to be left out.
    pub fn read(path: &Path, notes: &mut Vec<String>) -> Result<Self> {
        let table = if ending_of(path) == "parquet" {
            check_size(path)?;
            Self::read_some(path, &[])?
        } else {
            let (mut table, text) = (Self::default(), read_text(path)?);
            let broken =
                if text.trim_start().starts_with(['{', '[']) { table.add_json(&text) } else { table.add_csv(&text) };
            notes.extend((broken > 0).then(|| format!("{} cut short or broken, and left out.", count(broken, "row"))));
            table
        };
        match table.columns.len() {
            MOST_COLUMNS.. => Err(Error::bad_input("it has 10,000 columns or more.")),
            _ if table.rows == 0 => Err(Error::bad_input("it has no rows yet.")),
            _ => Ok(table),
        }
    }

    fn place(&mut self, name: &str) -> usize {
        if !self.places.contains_key(name) && self.columns.len() < MOST_COLUMNS {
            self.places.insert(name.into(), self.columns.len());
            self.columns.push(Column { name: name.into(), ..Column::default() });
        }
        self.places.get(name).copied().unwrap_or(MOST_COLUMNS - 1)
    }

    fn put_number(&mut self, name: &str, number: f64) {
        let place = self.place(name);
        self.columns[place].numbers.push((self.rows, number));
    }

    fn put_text(&mut self, place: usize, text: &str, dialect: Dialect) {
        let (column, text) = (&mut self.columns[place], text.trim());
        let truth = || ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word)).map(|it| it as f64);
        match dialect.number(text).or_else(truth) {
            Some(number) => column.numbers.push((self.rows, number)),
            None if text.is_empty() => {}
            None => column.texts.push((self.rows, text.into())),
        }
    }

    /// Adds the rows of a CSV text, and returns how many rows were left out.
    fn add_csv(&mut self, mut text: &str) -> usize {
        while let Some((first, rest)) = text.trim_start().split_once('\n').filter(|(first, _)| {
            first.trim_start_matches('"').starts_with('#') && first.contains('{') || first.starts_with("sep=")
        }) {
            self.preamble = serde_json::from_str(&first[1..]).unwrap_or_default();
            text = rest;
        }
        let (dialect, text) = Dialect::of(text.trim_start());
        let mut reader =
            csv::ReaderBuilder::new().delimiter(dialect.delimiter).flexible(true).from_reader(text.as_bytes());
        let names = reader.headers().cloned().unwrap_or_default();
        let places: Vec<_> = names.iter().map(|name| self.place(name.trim())).collect();
        let (mut record, mut broken, mut above) = (csv::StringRecord::new(), 0, String::new());
        while reader.read_record(&mut record).unwrap_or(false) {
            let is_last = reader.position().byte() as usize >= text.len();
            // A run that is still being written ends in the middle of a row.
            let last = record.iter().next_back().unwrap_or_default();
            let lacks_digits = !text.ends_with('"')
                && !last.is_empty()
                && !last.contains(['.', 'e'])
                && above.find('.').is_some_and(|whole| whole > last.len() + 1);
            last.clone_into(&mut above);
            if (record.len() < places.len() || lacks_digits)
                && is_last
                && !text.ends_with('\n')
                && !self.columns.iter().any(|it| !it.texts.is_empty())
            {
                broken += 1;
            } else if record != names
                && record.iter().any(|cell| !cell.trim().is_empty())
                && !record[0].starts_with("#{")
                && record[0] != *"```"
            {
                places.iter().zip(&record).for_each(|(&place, cell)| self.put_text(place, cell, dialect));
                self.rows += 1;
            }
        }
        broken
    }

    fn add_json(&mut self, text: &str) -> usize {
        let whole = text
            .trim_start()
            .starts_with('[')
            .then(|| parse_json(text))
            .flatten()
            .and_then(|mut all| all.as_array_mut().map(std::mem::take));
        let lines = text.lines().filter(|line| whole.is_none() && !line.trim().is_empty()).map(parse_json);
        let mut broken = 0;
        for row in whole.iter().flatten().cloned().map(Some).chain(lines) {
            match row.filter(Value::is_object) {
                Some(row) => self.add_row(&row),
                None => broken += 1,
            }
        }
        broken
    }

    /// Whether any row's cell differs from the first's.
    pub fn varies(&self, column: &Column) -> bool {
        (1..self.rows).any(|row| column.text(row) != column.text(0))
    }

    pub fn add_row(&mut self, object: &Value) {
        self.put_json("", object);
        self.rows += 1;
    }

    fn put_json(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(fields) => fields.iter().for_each(|(key, value)| match name {
                "" => self.put_json(key, value),
                _ => self.put_json(&format!("{name}/{key}"), value),
            }),
            Value::Array(list) => {
                list.iter().take(1).filter(|it| it.is_string()).for_each(|first| self.put_json(name, first))
            }
            Value::String(text) => {
                let place = self.place(name);
                self.put_text(place, text, Dialect::default());
            }
            Value::Bool(is_so) => self.put_number(name, f64::from(*is_so)),
            _ => value.as_f64().into_iter().for_each(|number| self.put_number(name, number)),
        }
    }

    /// Reads the `wanted` columns of a Parquet file, or all columns where `wanted` is empty.
    pub(crate) fn read_some(path: &Path, wanted: &[&str]) -> Result<Self> {
        let is_wanted = |name: &str| wanted.contains(&name) || wanted.is_empty() && !name.starts_with("stats/");
        let mut table = Self::default();
        read_rows(path, is_wanted, |row| {
            row.get_column_iter().for_each(|(name, field)| table.put_field(name, field));
            table.rows += 1;
        })?;
        Ok(table)
    }

    /// A vector gives a column for each of its parts, as `action[3]`.
    fn put_field(&mut self, name: &str, field: &Field) {
        match field {
            Field::Bool(value) => self.put_number(name, f64::from(*value)),
            Field::Int(value) => self.put_number(name, f64::from(*value)),
            Field::Long(value) => self.put_number(name, *value as f64),
            Field::Float(value) => self.put_number(name, f64::from(*value)),
            Field::Double(value) => self.put_number(name, *value),
            Field::Str(text) => self.put_json(name, &text.as_str().into()),
            Field::ListInternal(list) => match list.elements() {
                [only] | [only @ Field::Str(_), ..] => self.put_field(name, only),
                parts => {
                    parts.iter().enumerate().for_each(|(nth, part)| self.put_field(&format!("{name}[{nth}]"), part))
                }
            },
            _ => {}
        }
    }

    /// Finds the column with the first of `names` that the table has.
    pub fn column(&self, names: &[&str]) -> Option<&Column> {
        let is = |column: &Column, name: &str| as_heading(&column.name).trim_end_matches('?') == name;
        names.iter().find_map(|name| self.columns.iter().find(|column| is(column, name)))
    }

    /// The columns of numbers, without W&B's own.
    pub fn plotted(&self) -> impl Iterator<Item = &Column> {
        let is_bound = |name: &str| {
            ["__MIN", "__MAX"].iter().any(|end| name.strip_suffix(end).is_some_and(|own| self.places.contains_key(own)))
        };
        self.columns.iter().filter(move |it| {
            it.holds_numbers() && !it.name.is_empty() && !it.name.starts_with('_') && !is_bound(&it.name)
        })
    }
}
