//! Settles each column's role by what its cells hold, where its name leaves a doubt or it has none.

use std::collections::HashSet;

use shotlock_model::{
    camera::Camera,
    duration::{self, Unit, Written},
    sentence,
    shot::Part,
    story::Rules,
    time::Rate,
    words::list,
};

use super::{Column, Record, Role, Table, cells};
use crate::{Warnings, text};

/// How many cells of a column are looked at.
const SAMPLE_CELLS: usize = 200;

/// The first record, where it holds column names in words that are not known: it has no numbers, and the rest do.
pub fn unknown_header(records: &[Record]) -> Option<usize> {
    let index = records.iter().position(|record| record.filled().count() > 1)?;
    let has_number = |record: &Record| record.filled().any(|cell| cell.starts_with(char::is_numeric));
    let rest = &records[index + 1..];
    let are_names = records[index].filled().all(|cell| cell.split(' ').count() <= 3) && !has_number(&records[index]);
    (are_names && !rest.is_empty() && rest.iter().take(SAMPLE_CELLS).all(has_number)).then_some(index)
}

impl Table {
    fn sample(&self, column: usize) -> impl Iterator<Item = &str> {
        let filled = self.records.iter().map(move |record| record.cell(column)).filter(|cell| !cells::is_blank(cell));
        filled.take(SAMPLE_CELLS)
    }

    fn is_empty_column(&self, column: usize) -> bool {
        self.sample(column).next().is_none()
    }

    /// Whether at least half of the column's filled cells pass the test.
    fn mostly(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        self.sample(column).filter(|cell| test(cell)).count() * 2 >= self.sample(column).count().max(1)
    }

    /// Finds a column of times such as `0:04`, which are times in the film whatever the column is called.
    pub(super) fn find_clock(&mut self) {
        let is_clock = |cell: &str| cell.starts_with("0") && cell.contains(':') && cells::looks_like_time(cell);
        let is_it = |&column: &usize| self.columns[column].role.is_none() && self.mostly(column, is_clock);
        if let Some(column) = (0..self.columns.len()).find(is_it).filter(|_| !self.is_timed() && self.has(|_| true)) {
            self.columns[column].role = Some(Role::Time);
        }
    }

    pub(super) fn settle_columns(&mut self, warnings: &mut Warnings) {
        let has_names = !self.columns.is_empty();
        let width = self.records.iter().map(|record| record.cells.len()).max().unwrap_or(0);
        self.columns.resize_with(width.max(self.columns.len()), || Column { name: String::new(), role: None });
        for column in 0..self.columns.len() {
            self.columns[column].role = self.columns[column].role.and_then(|role| self.role_by_cells(column, role));
        }
        self.find_rules();
        if !self.from_outline && !self.has(|role| !matches!(role, Role::Notes | Role::Rule(_))) {
            self.guess_columns(has_names, warnings);
        }
        if !self.from_outline {
            self.find_descriptions(warnings);
            self.find_speech();
        }
        let is_unread = |&column: &usize| self.columns[column].role.is_none() && !self.is_empty_column(column);
        let unread: Vec<_> = (0..self.columns.len()).filter(is_unread).map(|column| self.shown_name(column)).collect();
        if !unread.is_empty() {
            warnings.add(self.header_line, format!("These columns were not read: {}.", list(unread)));
        }
    }

    pub(super) fn shown_name(&self, column: usize) -> String {
        match self.columns[column].name.as_str() {
            "" => format!("column {}", column + 1),
            name => text::quoted(name),
        }
    }

    fn role_by_cells(&self, column: usize, role: Role) -> Option<Role> {
        let mostly = |test: fn(&str) -> bool| self.mostly(column, test);
        let has_id = self.columns.iter().any(|other| other.role == Some(Role::Id));
        match role {
            Role::Shot if self.is_empty_column(column) => None,
            Role::Shot if mostly(cells::looks_like_id) => Some(Role::Id),
            Role::Title
                if !has_id
                    && !self.from_outline
                    && self.column(Role::Shot).is_none()
                    && mostly(cells::looks_like_id) =>
            {
                Some(Role::Id)
            }
            Role::Shot
                if mostly(is_only_camera)
                    && self.has(|other| matches!(other, Role::Description | Role::Part(Part::Action))) =>
            {
                Some(Role::Part(Part::Camera))
            }
            Role::Shot => Some(Role::Title),
            Role::MaybeCamera
                if mostly(|cell| sentence::read_camera(cell) != Camera::default()) && mostly(names_camera) =>
            {
                Some(Role::Part(Part::Camera))
            }
            Role::MaybeCamera => Some(Role::Notes),
            Role::Plate if !mostly(cells::looks_like_picture) && mostly(|cell| cell.contains(' ')) => {
                Some(Role::Description)
            }
            Role::Plate if !mostly(|cell| cell.contains('.')) => None,
            Role::Description if mostly(cells::looks_like_picture) && !mostly(|cell| cell.contains(' ')) => {
                Some(Role::Plate)
            }
            Role::Footage if !mostly(|cell| cells::yes_or_no(cell).is_some()) && !self.is_empty_column(column) => {
                Some(Role::Title)
            }
            // On a crew's list, "Est. time: 15 min" is how long the shot takes to film.
            _ if role.is_timing()
                && self.columns[column].name.to_lowercase().contains("time")
                && mostly(is_on_the_clock) =>
            {
                None
            }
            Role::Time if mostly(|cell| !cell.contains(char::is_numeric)) => Some(Role::Part(Part::Environment)),
            Role::Start(_) | Role::End(_)
                if !mostly(|cell| cell.contains(char::is_numeric) && !cell.contains(['/', '-'])) =>
            {
                None
            }
            Role::Duration(Some(_)) if mostly(cells::looks_like_picture) => None,
            _ => Some(role),
        }
    }

    /// A column that is named for a story's field, and whose cells read as that.
    fn find_rules(&mut self) {
        for field in Rules::FIELDS {
            // Any words can be read as these, and other lists use their names, so they count only beside choices.
            let is_doubtful = ["ending", "question", "timer", "idle"].contains(&field);
            let is_likely = !is_doubtful || self.column(Role::Rule("choices")).is_some();
            let is_it = |&column: &usize| {
                self.columns[column].name.eq_ignore_ascii_case(field)
                    && self.mostly(column, |cell| Rules::default().set(field, cell, Rate::FILM).is_ok())
            };
            if let Some(column) = (0..self.columns.len()).find(is_it).filter(|_| is_likely) {
                self.columns[column].role = Some(Role::Rule(field));
            }
        }
    }

    /// Guesses the roles where no column name is known: the ids come first, then a column of times, and the words.
    fn guess_columns(&mut self, has_names: bool, warnings: &mut Warnings) {
        let is_open = |&column: &usize| {
            !self.is_empty_column(column) && !matches!(self.columns[column].role, Some(Role::Rule(_)))
        };
        let filled: Vec<_> = (0..self.columns.len()).filter(is_open).collect();
        let has_unit = |cell: &str| cells::looks_like_time(cell) && cell.ends_with(['s', 'f', 'c']);
        let id = filled.first().copied().filter(|&first| {
            filled.len() > 1 && self.mostly(first, |cell| cells::looks_like_id(cell) && !has_unit(cell))
        });
        let time =
            filled.iter().copied().rfind(|&column| Some(column) != id && self.mostly(column, cells::looks_like_time));
        let mut guesses = Vec::new();
        for (column, role, meaning) in [(id, Role::Id, "ids"), (time, Role::Duration(None), "durations")] {
            if let Some(column) = column {
                self.columns[column].role = Some(role);
                guesses.push(format!("{} as {meaning}", self.shown_name(column)));
            }
        }
        self.drop_rows_above_the_clock(warnings);
        let words: Vec<_> = filled
            .into_iter()
            .filter(|&column| {
                self.columns[column].role.is_none() && self.mostly(column, |cell| cell.contains(char::is_alphabetic))
            })
            .collect();
        if let Some(&first) = words.first() {
            for record in self.records.iter_mut().filter(|record| record.cells.len() > first) {
                let taken = words.iter().filter_map(|&column| record.cells.get_mut(column).map(std::mem::take));
                record.cells[first] = taken.filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(", ");
            }
            self.columns[first].role = Some(Role::Description);
        }
        if !guesses.is_empty() {
            let cause = if has_names { "The column names are not known" } else { "There are no column names" };
            let line = self.header_line.or(self.records.first().map(|first| first.line));
            warnings.add(line, format!("{cause}. Read {}, and the words as sentences.", guesses.join(", ")));
        }
    }

    /// Where most rows say which stretch of the film they are, those above the first such row are a title.
    fn drop_rows_above_the_clock(&mut self, warnings: &mut Warnings) {
        let is_placed = |record: &Record| {
            let read = |piece| Written::read(str::trim(piece), Unit::Seconds, Rate::FILM);
            let mut pieces = record.filled().flat_map(|cell| cell.split(['(', ')', '\n']));
            pieces.any(|piece| matches!(read(piece), Some(Written::FromTo(..))))
        };
        let sample = || self.records.iter().take(SAMPLE_CELLS);
        let is_timeline = sample().filter(|record| is_placed(record)).count() * 2 > sample().count();
        if let Some(first) = sample().position(is_placed).filter(|&first| first > 0 && is_timeline) {
            warnings.add(self.records[0].line, "The rows above the first timed one were skipped.");
            self.records.drain(..first);
        }
    }

    /// Where no column is named as the description, the wordiest one stands in.
    fn find_descriptions(&mut self, warnings: &mut Warnings) {
        let describes =
            |role| matches!(role, Role::Description | Role::Title | Role::Part(Part::Subject | Part::Action));
        let length = |column: usize| self.sample(column).map(str::len).sum::<usize>();
        // Scenes that all differ, and say more than the titles do, are the shots.
        let scenes = self.column(Role::Scene).filter(|&column| {
            let distinct: HashSet<_> = self.sample(column).collect();
            distinct.len() == self.records.len().min(SAMPLE_CELLS)
                && distinct.len() > 2
                && self.mostly(column, |cell| cell.split(' ').count() > 2 && !text::is_scene_heading(cell))
        });
        let is_outdone = |column: usize| {
            self.columns[column].role == Some(Role::Title) && scenes.is_some_and(|it| length(it) > 2 * length(column))
        };
        let is_enough = |column: usize| {
            self.columns[column].role.is_some_and(describes) && !self.is_empty_column(column) && !is_outdone(column)
        };
        if (0..self.columns.len()).any(is_enough) {
            return;
        }
        let is_free = |&column: &usize| {
            let is_prose =
                self.mostly(column, |cell| cell.contains(char::is_alphabetic) && !cells::looks_like_id(cell));
            is_prose && matches!(self.columns[column].role, None | Some(Role::Scene | Role::Notes | Role::Id))
        };
        let wordiness = |&column: &usize| (self.columns[column].role != Some(Role::Notes), length(column));
        if let Some(column) = (0..self.columns.len()).filter(is_free).max_by_key(wordiness) {
            self.columns[column].role = Some(Role::Description);
            warnings.add(
                self.header_line,
                format!("No column is named description, so {} was read as that.", self.shown_name(column)),
            );
        }
    }

    /// In a script with the columns Video and Audio, the second holds what is said, with the odd cue for a sound.
    fn find_speech(&mut self) {
        let is_audio = |&column: &usize| {
            self.columns[column].role == Some(Role::Notes)
                && text::words(&self.columns[column].name).any(|word| word == "audio")
                && self.mostly(column, cells::reads_as_speech)
        };
        let Some(audio) = (0..self.columns.len()).find(is_audio).filter(|_| self.column(Role::Line).is_none()) else {
            return;
        };
        let line = self.columns.len();
        self.columns.push(Column { name: "line".into(), role: Some(Role::Line) });
        for record in self.records.iter_mut().filter(|record| !cells::names_a_sound(record.cell(audio))) {
            record.cells.resize(line + 1, String::new());
            record.cells.swap(audio, line);
        }
    }
}

fn is_on_the_clock(cell: &str) -> bool {
    const SHORTEST_SET_UP_SECONDS: f64 = 300.0;
    let lower = cell.to_lowercase();
    let is_long = || duration::parse(cell, Rate::FILM).is_ok_and(|seconds| seconds >= SHORTEST_SET_UP_SECONDS);
    lower.starts_with(char::is_numeric)
        && (lower.ends_with("am") || lower.ends_with("pm") || lower.contains('m') && is_long())
}

fn names_camera(cell: &str) -> bool {
    sentence::read(cell, Rate::FILM).parts.camera.is_some()
}

fn is_only_camera(cell: &str) -> bool {
    sentence::read(cell, Rate::FILM).spans.iter().all(|(part, _)| *part == Part::Camera)
}
