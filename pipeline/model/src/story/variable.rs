//! What a cast sheet can remember.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Places, fault::Fault, folded, places::Span, same, tidy};
use crate::{
    Error, Result,
    look::{Sheet, StillsEdit},
    media::Still,
    names::is_default,
    shot::check_length,
    words,
};

pub const MAX_VARIABLES: usize = 200;
/// The most values that a variable lists one by one. A longer counter lists ranges.
pub const MAX_VALUES: usize = 128;
/// How far a counter's last number can be from its first.
pub const MAX_STEPS: u32 = 10_000;
const MAX_NAME_CHARS: usize = 40;

/// Each variable's value, by the variable's name.
pub type State = BTreeMap<String, String>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Value {
    /// In a counter, this may be a range such as `100..500`, whose numbers all look alike.
    pub name: String,
    /// The words that go into the prompt while the variable has this value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub words: String,
    /// The stills that take the place of the sheet's stills while the variable has this value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stills: Vec<Still>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub values: Vec<Value>,
    pub start: String,
    /// Whether the variable is seen in every shot, as the time of day is, and not only in shots that name its sheet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub everywhere: bool,
}

/// A change to one of a sheet's variables.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum VariableEdit {
    /// Declares a variable, written as [`Variable::declared`] reads it. Values that it already had keep their words and
    /// stills.
    Declare {
        text: String,
        everywhere: Option<bool>,
    },
    Describe {
        variable: String,
        value: String,
        words: Option<String>,
        stills: StillsEdit,
    },
    Remove(String),
}

impl Value {
    pub fn is_visible(&self) -> bool {
        !self.words.is_empty() || !self.stills.is_empty()
    }
}

/// Rules are written with these names, so a name may hold none of the rules' own marks and words.
pub fn checked_name(typed: &str) -> Result<String> {
    let name = tidy(typed);
    let is_plain = |c: char| c.is_alphanumeric() || " _-'".contains(c) || c > '\u{a0}' && !"→≠≤≥；，".contains(c);
    let is_reserved = |word: &str| ["and", "or", "if", "then"].iter().any(|own| word.eq_ignore_ascii_case(own));
    if !(1..=MAX_NAME_CHARS).contains(&name.chars().count())
        || !name.chars().all(is_plain)
        || name.split(' ').any(is_reserved)
    {
        let shown: String = name.chars().take(2 * MAX_NAME_CHARS).collect();
        return Err(Error::bad_input(format!(
            "\"{shown}\" cannot name a variable or a value. Use 1 to {MAX_NAME_CHARS} letters, digits, spaces and \
             dashes, without the words and, or, if and then."
        )));
    }
    Ok(name)
}

/// A value's name as a rule writes it, which may be a range of numbers.
pub(super) fn checked_value(typed: &str) -> Result<String> {
    match numbers_in(typed).filter(|_| is_range(typed)) {
        Some(numbers) => Ok(name_of_numbers(numbers)),
        None => checked_name(typed),
    }
}

pub(super) fn is_range(name: &str) -> bool {
    name.contains("..") || name.contains('…')
}

/// The two ends of a range, as they are written. A single number is both.
fn ends_of(name: &str) -> Option<[i32; 2]> {
    let (from, to) = name.split_once("..").or_else(|| name.split_once('…')).unwrap_or((name, name));
    Some([tidy(from).parse().ok()?, tidy(to.trim_start_matches('.')).parse().ok()?])
}

fn numbers_in(name: &str) -> Option<[i32; 2]> {
    ends_of(name).map(|[from, to]| [from.min(to), from.max(to)])
}

fn name_of_numbers([first, last]: [i32; 2]) -> String {
    if first == last { first.to_string() } else { format!("{first}..{last}") }
}

/// Whether two names of a variable's values, either of which may be a range, have a value in common.
pub fn overlap(one: &str, other: &str) -> bool {
    let ranges = (is_range(one) || is_range(other)).then(|| numbers_in(one).zip(numbers_in(other))).flatten();
    ranges.map_or(one == other, |(one, other)| one[0] <= other[1] && other[0] <= one[1])
}

/// Some of a variable's values in a few words, as `lit or broken`, or as `0 to 120` where they are many numbers.
pub fn summary_of(values: &[String]) -> String {
    const MOST_LISTED: usize = 4;
    let numbers: Option<Vec<_>> = values.iter().map(|name| numbers_in(name)).collect();
    match numbers.as_deref() {
        Some([first, .., last]) if values.len() > MOST_LISTED => format!("{} to {}", first[0], last[1]),
        _ => values.join(" or "),
    }
}

fn plain_value(name: String) -> Value {
    Value { name, ..Value::default() }
}

/// A counter's values: the `visible` ones, which are in order, and the numbers between them.
fn values_of_counter([first, last]: [i32; 2], visible: Vec<([i32; 2], Value)>) -> Vec<Value> {
    let is_listed = (first.abs_diff(last) as usize) < MAX_VALUES;
    let between = |from: i64, to: i64| match (from <= to, is_listed) {
        (true, false) => vec![plain_value(name_of_numbers([from as i32, to as i32]))],
        _ => (from..=to).map(|number| plain_value(number.to_string())).collect(),
    };
    let (mut values, mut next) = (Vec::new(), i64::from(first));
    for (numbers, value) in visible {
        values.extend(between(next, i64::from(numbers[0]) - 1));
        values.push(Value { name: name_of_numbers(numbers), ..value });
        next = i64::from(numbers[1]) + 1;
    }
    values.extend(between(next, last.into()));
    values
}

/// The values of `lit | broken` or `0..3`, and the first that is written.
fn read_values(text: &str) -> Result<(Vec<Value>, String)> {
    if !is_range(text) {
        let names = text.split(['|', ',']).map(checked_name).collect::<Result<Vec<_>>>()?;
        let first = names[0].clone();
        return Ok((names.into_iter().map(plain_value).collect(), first));
    }
    let Some([from, to]) = ends_of(text) else {
        return Err(Error::bad_input(format!("\"{}\" is not a range. Write whole numbers, as 0..3.", text.trim())));
    };
    if from.abs_diff(to) > MAX_STEPS {
        return Err(Error::bad_input(format!("A counter's two ends are at most {MAX_STEPS} apart.")));
    }
    Ok((values_of_counter([from.min(to), from.max(to)], Vec::new()), from.to_string()))
}

/// How a variable's values are numbered. It is worked out once, since a story looks values up many times.
#[derive(Debug, Clone, Default)]
pub(super) struct Scale {
    /// A counter's first number.
    first: Option<i32>,
    /// The places that each of the variable's listed values stands for.
    pub spans: Vec<Span>,
    pub count: u16,
}

impl Scale {
    pub fn of(variable: &Variable) -> Self {
        let first = variable.range().map(|[first, _]| first);
        let span = |(value, place): (&Value, u16)| match first.zip(numbers_in(&value.name)) {
            Some((first, numbers)) => numbers.map(|number| number.abs_diff(first) as u16),
            None => [place; 2],
        };
        let spans: Vec<_> = variable.values.iter().zip(0..).map(span).collect();
        Self { first, count: spans.last().map_or(0, |last| last[1] + 1), spans }
    }

    pub fn name(&self, variable: &Variable, span: Span) -> String {
        match self.first {
            Some(first) => name_of_numbers(span.map(|place| first + i32::from(place))),
            None => variable.values[usize::from(span[0])].name.clone(),
        }
    }

    /// A long counter's numbers are given as ranges, and any other variable's values one by one.
    pub fn names(&self, variable: &Variable, places: &Places) -> Vec<String> {
        if usize::from(self.count) > MAX_VALUES {
            return places.spans().iter().map(|&span| self.name(variable, span)).collect();
        }
        places.iter().map(|place| self.name(variable, [place; 2])).collect()
    }

    /// The places of a name, a number or a range.
    pub fn find(&self, variable: &Variable, name: &str) -> Result<Span, Fault> {
        let place_of = |first: i32, number: i32| {
            u16::try_from(i64::from(number) - i64::from(first)).ok().filter(|&place| place < self.count)
        };
        let found = match self.first {
            Some(first) => numbers_in(name).and_then(|[from, to]| Some([place_of(first, from)?, place_of(first, to)?])),
            None => variable.values.iter().position(|known| same(&known.name, name)).map(|place| [place as u16; 2]),
        };
        found.ok_or_else(|| {
            let known = words::list(self.names(variable, &Places::all(self.count)));
            Fault::NoValue { variable: variable.name.clone(), value: name.trim().into(), known }
        })
    }

    /// The index of the listed value that stands for a place.
    pub fn listed_at(&self, place: u16) -> usize {
        self.spans.partition_point(|span| span[1] < place)
    }
}

impl Variable {
    /// Reads `lantern: lit | broken` or `health: 0..3 = 3`. It starts on the value after `=`, or else on the first.
    pub fn declared(text: &str) -> Result<Self> {
        check_length("variable", text)?;
        let (name, rest) = text
            .split_once(':')
            .ok_or_else(|| Error::bad_input("Write a variable as \"lantern: lit | broken\" or \"health: 0..3\"."))?;
        let (values, start) = rest.split_once('=').map_or((rest, None), |(values, start)| (values, Some(start)));
        let (values, first) = read_values(values)?;
        let mut variable = Self { name: checked_name(name)?, values, ..Self::default() };
        variable.validate()?;
        let (scale, start) = (Scale::of(&variable), start.map_or(Ok(first), checked_name)?);
        variable.start = scale.name(&variable, scale.find(&variable, &start)?);
        Ok(variable)
    }

    /// The declaration in the form that [`Self::declared`] reads.
    pub fn declaration(&self) -> String {
        let names = Vec::from_iter(self.values.iter().map(|value| value.name.as_str()));
        let (values, first) = match self.range() {
            Some(range) => (name_of_numbers(range), range[0].to_string()),
            None => (names.join(" | "), names.first().copied().unwrap_or_default().into()),
        };
        let start = if first == self.start { String::new() } else { format!(" = {}", self.start) };
        format!("{}: {values}{start}", self.name)
    }

    /// The first and the last number of a counter, which is a variable whose values are whole numbers in a row.
    pub fn range(&self) -> Option<[i32; 2]> {
        let mut range = None::<[i32; 2]>;
        for value in &self.values {
            let numbers = numbers_in(&value.name).filter(|&numbers| name_of_numbers(numbers) == value.name)?;
            if range.is_some_and(|[_, last]| last.checked_add(1) != Some(numbers[0])) {
                return None;
            }
            range = Some([range.map_or(numbers[0], |[first, _]| first), numbers[1]]);
        }
        range.filter(|&[first, last]| first.abs_diff(last) <= MAX_STEPS)
    }

    /// The index in `values` of the one that stands for this name, or for the start of this range.
    pub fn place_of(&self, value: &str) -> Result<usize> {
        let scale = Scale::of(self);
        Ok(scale.listed_at(scale.find(self, value)?[0]))
    }

    /// The value of this name as it is described, or a blank one where the name is a range that has no description yet.
    pub fn value(&self, name: &str) -> Result<Value> {
        let scale = Scale::of(self);
        let name = scale.name(self, scale.find(self, name)?);
        Ok(self.values.iter().find(|value| value.name == name).cloned().unwrap_or_else(|| plain_value(name)))
    }

    /// Gives the value or the range that `new` names its words and stills. The other numbers keep theirs.
    pub fn describe(&mut self, new: Value) -> Result<()> {
        let name = self.value(&new.name)?.name;
        let Some((range, [from, to])) = self.range().zip(numbers_in(&name)) else {
            let place = self.place_of(&name)?;
            self.values[place] = Value { name, ..new };
            return Ok(());
        };
        let mut visible = vec![([from, to], new)];
        for value in &self.values {
            let [first, last] = numbers_in(&value.name).unwrap_or_default();
            visible.extend((first < from).then(|| ([first, last.min(from - 1)], value.clone())));
            visible.extend((last > to).then(|| ([first.max(to + 1), last], value.clone())));
        }
        visible.retain(|(_, value)| value.is_visible());
        visible.sort_by_key(|&(numbers, _)| numbers);
        self.values = values_of_counter(range, visible);
        self.validate()
    }

    /// Takes over the words and stills of the values that an earlier declaration shares with this one.
    pub fn inherit(&mut self, earlier: &Self) -> Result<()> {
        for value in earlier.values.iter().filter(|value| value.is_visible()) {
            let name = match self.range().zip(numbers_in(&value.name)) {
                Some((own, [from, to])) if from <= own[1] && to >= own[0] => {
                    name_of_numbers([from.max(own[0]), to.min(own[1])])
                }
                _ => value.name.clone(),
            };
            if self.value(&name).is_ok() {
                self.describe(Value { name, ..value.clone() })?;
            }
        }
        Ok(())
    }

    fn validate(&self) -> Result<()> {
        if self.values.len() > MAX_VALUES {
            let count = self.values.len();
            return Err(Error::bad_input(format!(
                "That makes {count} values, and a variable has at most {MAX_VALUES}."
            )));
        }
        let mut names = HashSet::new();
        if Scale::of(self).count < 2 || !self.values.iter().all(|value| names.insert(folded(&value.name))) {
            return Err(Error::bad_input(format!("{} needs two values or more, each with its own name.", self.name)));
        }
        self.values.iter().try_for_each(|value| check_length("description", &value.words))
    }
}

/// Rules name a variable without its sheet, so no two variables may share a name.
pub fn check_variables<'a>(cast: impl IntoIterator<Item = &'a Sheet>) -> Result<()> {
    let mut holders = BTreeMap::new();
    for sheet in cast {
        for variable in &sheet.variables {
            variable.validate()?;
            if let Some(other) = holders.insert(folded(&variable.name), &sheet.name) {
                return Err(Error::bad_input(format!(
                    "Both {other} and {} would have a variable \"{}\". Give one another name.",
                    sheet.name, variable.name
                )));
            }
        }
    }
    if holders.len() > MAX_VARIABLES {
        return Err(Error::bad_input(format!("A project has at most {MAX_VARIABLES} variables.")));
    }
    Ok(())
}
