//! Turns the records of tables into rows, one to a shot.

use std::collections::HashSet;

use shotlock_model::{
    Error, Result,
    duration::{self, Unit, Written},
    sentence,
    shot::{MAX_SHOTS, MAX_TEXT_CHARS, Part, Parts, check_length},
    story::Rules,
    time::Rate,
    words::non_empty,
};

use super::{
    Record, Role, Table, cells,
    ids::{self, Label},
    timing,
};
use crate::{
    Warnings, at_line, export,
    row::{Row, Source},
    text,
};

const WORD_PARTS: [Part; 5] = [Part::Subject, Part::Action, Part::Camera, Part::Environment, Part::Mood];

pub fn rows(tables: Vec<Table>, rate: Rate, warnings: &mut Warnings) -> Result<Vec<Row>> {
    let (mut rows, mut labels) = (Vec::new(), Vec::new());
    let several = tables.len() > 1;
    for mut table in tables {
        let room = MAX_SHOTS - rows.len();
        let read = if export::is_exported(&table) {
            if table.len() > room {
                return Err(crate::too_many_shots());
            }
            let read = export::rows(&table, rate, warnings)?;
            read.into_iter().map(|(row, own)| (row, Label { own, ..Label::default() })).collect()
        } else {
            table.name = table.name.filter(|name| several || text::is_scene_heading(name));
            table.read(room, rate, warnings)?
        };
        for (row, label) in read {
            row.check_lengths().map_err(|error| at_line(row.line_number, error))?;
            rows.push(row);
            labels.push(label);
        }
    }
    ids::assign(&mut rows, &labels, warnings)?;
    Ok(rows)
}

impl Table {
    fn read(&mut self, room: usize, rate: Rate, warnings: &mut Warnings) -> Result<Vec<(Row, Label)>> {
        self.drop_totals_and_repeated_names(warnings);
        self.settle_columns(warnings);
        self.fill_down();
        self.join_continued_rows();
        let (mut records, mut sections, mut section) = (Vec::new(), Vec::new(), self.name.as_deref());
        for record in &self.records {
            if let Some(heading) = self.section_heading(record) {
                section = Some(heading);
            } else if self.is_shot(record) {
                records.push(record);
                sections.push(section);
            } else if let Some(cell) = self.stray_cell(record) {
                warnings.add(
                    record.line,
                    format!("The row with {} was skipped, as it describes no shot.", text::quoted(cell)),
                );
            }
        }
        if records.len() > room {
            return Err(crate::too_many_shots());
        }
        let mut lengths = timing::lengths(self, &records, rate, warnings).map(Vec::into_iter);
        let read = |(record, section): (&Record, Option<&str>)| {
            let length = lengths.as_mut().and_then(Iterator::next);
            let row = self.row(record, section, length, rate, warnings).map_err(|error| at_line(record.line, error))?;
            Ok((row, self.label(record, section)))
        };
        records.iter().copied().zip(sections).map(read).collect()
    }

    fn drop_totals_and_repeated_names(&mut self, warnings: &mut Warnings) {
        let columns = &self.columns;
        self.records.retain(|record| {
            let repeats = record
                .cells
                .iter()
                .zip(columns)
                .filter(|(cell, column)| !cell.is_empty() && **cell == column.name)
                .count();
            let mut words =
                record.filled().filter(|cell| cell.contains(char::is_alphabetic) && !cells::looks_like_time(cell));
            let total = words.next().filter(|first| {
                text::is_total(first) && (record.filled().next() == Some(first) || words.next().is_none())
            });
            if let Some(total) = total {
                warnings.add(record.line, format!("The row {} was skipped, as it is a total.", text::quoted(total)));
            }
            total.is_none() && repeats < 2
        });
    }

    /// A scene holds until the next one, and a ditto mark repeats a part.
    fn fill_down(&mut self) {
        for (index, column) in self.columns.iter().enumerate().filter(|_| !self.from_outline) {
            let holds = matches!(column.role, Some(Role::Scene | Role::Sequence));
            let repeats = holds
                || matches!(
                    column.role,
                    Some(Role::Part(Part::Camera | Part::Environment | Part::Mood | Part::Subject))
                );
            let mut above = String::new();
            for record in self.records.iter_mut().filter(|_| repeats) {
                if cells::is_ditto(record.cell(index))
                    || holds && record.cell(index).is_empty() && record.filled().count() > 1
                {
                    record.cells.resize(record.cells.len().max(index + 1), String::new());
                    record.cells[index].clone_from(&above);
                } else if !record.cell(index).is_empty() {
                    above = record.cell(index).chars().take(MAX_TEXT_CHARS + 1).collect();
                }
            }
        }
    }

    /// A row with nothing but more of a line belongs to the shot above it. So does a row without a number, where each
    /// numbered row has one under it.
    fn join_continued_rows(&mut self) {
        let (line, id) = (self.column(Role::Line), self.column(Role::Id));
        let has_two_rows_each = id.is_some_and(|id| {
            let is_pair = |rows: &[Record]| matches!(rows, [a, b] if !a.cell(id).is_empty() && b.cell(id).is_empty());
            self.records.len() > 2 && self.records.chunks(2).all(is_pair)
        });
        if self.from_outline || !has_two_rows_each && !self.has_descriptions() {
            return;
        }
        let mut joined = Vec::<Record>::new();
        for (nth, record) in std::mem::take(&mut self.records).into_iter().enumerate() {
            let is_only_line = record.filled().count() == 1 && line.is_some_and(|line| !record.cell(line).is_empty());
            match joined.last_mut().filter(|_| is_only_line || has_two_rows_each && nth % 2 == 1) {
                Some(above) => above.append(record),
                None => joined.push(record),
            }
        }
        self.records = joined;
    }

    fn texts<'a>(&self, record: &'a Record, role: Role) -> impl Iterator<Item = &'a str> {
        self.columns_for(role).map(|column| record.cell(column)).filter(|cell| !cells::is_blank(cell))
    }

    fn joined(&self, record: &Record, role: Role) -> Option<String> {
        non_empty(&self.texts(record, role).collect::<Vec<_>>().join(", "))
    }

    /// A row that holds nothing but a scene's name.
    fn section_heading<'a>(&self, record: &'a Record) -> Option<&'a str> {
        let mut filled = record.cells.iter().zip(&self.columns).filter(|(cell, _)| !cells::is_blank(cell));
        let (cell, column) = filled.next().filter(|_| filled.next().is_none() && !self.from_outline)?;
        let is_out_of_place = column.role.is_some_and(|role| role == Role::Id || role.is_timing())
            && !cell.starts_with(char::is_numeric)
            && !cells::looks_like_id(cell);
        let is_short = cell.split(' ').count() <= 6 && !cell.contains(',');
        (is_out_of_place || is_short && text::is_scene_heading(cell) && self.columns.len() > 1).then_some(cell)
    }

    fn is_shot(&self, record: &Record) -> bool {
        let has = |role| self.texts(record, role).next().is_some();
        let is_timed = self
            .columns
            .iter()
            .filter_map(|column| column.role)
            .filter(|role| role.is_timing())
            .any(|role| self.texts(record, role).any(|cell| cell.contains(|c: char| c.is_numeric() && c != '0')));
        let is_described =
            [Role::Description, Role::Title, Role::Part(Part::Subject), Role::Part(Part::Action)].into_iter().any(has);
        let has_other_part = WORD_PARTS.into_iter().any(|part| has(Role::Part(part)));
        is_described
            || self.from_outline
            || (has(Role::Id) || !self.has_descriptions())
                && (has_other_part || has(Role::Plate) || record.picture.is_some() || has(Role::Line))
            || has(Role::Id) && (is_timed || Rules::FIELDS.map(Role::Rule).into_iter().any(has))
    }

    /// Something in a row that is no shot, other than its scene and the zeros that formulas leave.
    fn stray_cell<'a>(&self, record: &'a Record) -> Option<&'a str> {
        let is_stray = |(cell, column): &(&String, &super::Column)| {
            let is_nothing =
                cells::is_blank(cell) || cell.chars().all(|c| "0:.".contains(c)) || cell.eq_ignore_ascii_case("false");
            !is_nothing && !matches!(column.role, Some(Role::Scene | Role::Sequence))
        };
        record.cells.iter().zip(&self.columns).find(is_stray).map(|(cell, _)| cell.as_str())
    }

    fn label(&self, record: &Record, section: Option<&str>) -> Label {
        // A column such as "#" only counts rows where another names the shots.
        let column = self.columns_for(Role::Id).min_by_key(|&column| {
            let name = self.columns[column].name.to_lowercase();
            (!name.contains("id"), !name.starts_with("sh"))
        });
        let own = column.map(|column| record.cell(column)).filter(|cell| !cells::is_blank(cell));
        let within = self.texts(record, Role::Sequence).chain(self.texts(record, Role::Scene).next().or(section));
        Label {
            within: within.map(String::from).collect(),
            own: own.and_then(|own| non_empty(&cells::without_id_word(own).replace('\n', " "))),
        }
    }

    fn row(
        &self,
        record: &Record,
        section: Option<&str>,
        length: Option<Option<Result<f64>>>,
        rate: Rate,
        warnings: &mut Warnings,
    ) -> Result<Row> {
        let first = |role| self.texts(record, role).next();
        let mut row = Row {
            line_number: record.line,
            scene: first(Role::Scene)
                .or(first(Role::Sequence))
                .or(section)
                .map(|scene| cells::without_decimal_zero(scene).into()),
            line: non_empty(&self.texts(record, Role::Line).collect::<Vec<_>>().join("\n")),
            footage: first(Role::Footage).and_then(cells::yes_or_no),
            plate: record.picture.clone().or(first(Role::Plate).map(String::from)),
            rules: Rules::FIELDS
                .into_iter()
                .filter_map(|field| Some((field, first(Role::Rule(field))?.into())))
                .collect(),
            ..Row::default()
        };
        let reading = self.read_words(record, &mut row, rate)?;
        row.notes = self.notes(record, row.sentence.as_deref());
        match length {
            Some(Some(Ok(seconds))) => row.give_seconds(Some(seconds), Source::Column),
            Some(Some(Err(error))) => warnings.add(record.line, format!("The duration was left out: {error}")),
            Some(None) if row.sentence.is_some() && !self.from_outline => {
                row.give_seconds(reading.seconds, Source::Column)
            }
            _ => {}
        }
        if row.sentence.is_none() && row.rules.is_empty() {
            warnings.add(record.line, "This shot has no description.");
        }
        if let Some(error) = row
            .sentence
            .as_deref()
            .filter(|_| reading.seconds.is_none())
            .and_then(|sentence| impossible_duration(sentence, rate))
        {
            warnings.add(record.line, format!("The duration was left out: {error}"));
        }
        Ok(row)
    }

    /// Sets the sentence and the parts that have columns, and gives what the sentence alone says.
    fn read_words(&self, record: &Record, row: &mut Row, rate: Rate) -> Result<Parts> {
        let cell = |part| self.joined(record, Role::Part(part));
        let described = self.texts(record, Role::Description).next();
        if described.is_none()
            && (cell(Part::Subject).is_some() && cell(Part::Action).is_some()
                || self.lone_description(record).is_none())
        {
            let clause = [cell(Part::Subject), cell(Part::Action)].into_iter().flatten().collect::<Vec<_>>().join(" ");
            let rest = [Part::Camera, Part::Environment, Part::Mood].map(cell);
            let sentence = non_empty(
                &non_empty(&clause).into_iter().chain(rest.into_iter().flatten()).collect::<Vec<_>>().join(", "),
            );
            // A list of ids and moves changes the moves, and leaves the sentences alone.
            row.sentence =
                sentence.filter(|_| !clause.is_empty() || self.column(Role::Id).is_none() || self.from_outline);
            for part in WORD_PARTS
                .into_iter()
                .filter(|&part| row.sentence.is_some() || cell(part).is_some())
                .collect::<Vec<_>>()
            {
                row.give_words(part, cell(part), Source::Column);
            }
            return Ok(Parts::default());
        }
        let (role, sentence) = described
            .map(|cell| (Role::Description, cell))
            .or_else(|| self.lone_description(record))
            .unwrap_or((Role::Description, ""));
        check_length("sentence", sentence)?;
        let reading = sentence::read(sentence, rate).parts;
        for part in WORD_PARTS.into_iter().filter(|&part| self.column(Role::Part(part)).is_some()) {
            let own = cell(part).filter(|_| role != Role::Part(part));
            row.give_words(part, combined(own, reading.words(part)), Source::Column);
        }
        row.sentence = Some(sentence.into());
        Ok(reading)
    }

    /// What stands for the description where a row has none.
    fn lone_description<'a>(&self, record: &'a Record) -> Option<(Role, &'a str)> {
        [Role::Part(Part::Action), Role::Title, Role::Part(Part::Subject)]
            .into_iter()
            .find_map(|role| Some((role, self.texts(record, role).next()?)))
    }

    /// Notes, with titles and further descriptions. Each is named after its column, unless that is just "notes".
    fn notes(&self, record: &Record, sentence: Option<&str>) -> Option<String> {
        let notes = self.columns.iter().zip(&record.cells).filter_map(|(column, cell)| {
            let is_note = matches!(column.role?, Role::Notes | Role::Title | Role::Description)
                && !cells::is_blank(cell)
                && Some(cell.as_str()) != sentence;
            let is_plain = text::among(&column.name.to_lowercase(), "notes note comment comments title");
            is_note.then(|| if is_plain { cell.clone() } else { format!("{}: {cell}", column.name) })
        });
        non_empty(&notes.collect::<Vec<_>>().join("\n"))
    }
}

/// A part from its column and from the sentence. Neither's words are lost.
fn combined(cell: Option<String>, read: Option<&str>) -> Option<String> {
    let (Some(cell), Some(read)) = (cell.clone(), read) else { return cell.or(read.map(String::from)) };
    let covers = |long: &str, short: &str| {
        let long: HashSet<_> = text::words(long).collect();
        text::words(short).all(|word| long.contains(&word) || text::among(&word, "a an the in on at"))
    };
    Some(match (covers(&cell, read), covers(read, &cell)) {
        (true, _) => cell,
        (_, true) => read.into(),
        _ => format!("{cell}, {read}"),
    })
}

/// Why a sentence's last part, such as `0s`, was not taken for its duration.
fn impossible_duration(sentence: &str, rate: Rate) -> Option<Error> {
    let last = sentence.rsplit([',', ';', '|']).next()?.trim();
    let written = Written::read(last, Unit::Seconds, rate).filter(|_| last.ends_with(char::is_alphabetic))?;
    duration::check(written.seconds(), last).err()
}
