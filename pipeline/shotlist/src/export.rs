//! The CSV that Shotlock writes, and reading it back.
//!
//! A row shows both a sentence and its parts, and a person may edit either. So that the import can tell which, the
//! last cell holds the id and a fingerprint of every part, as its cell had it and as the sentence read.

use shotlock_model::{
    Result,
    camera::Move,
    duration,
    id::ShotId,
    sentence,
    shot::{Part, Parts, Shot, check_length},
    story::Rules,
    time::Rate,
    words::{decimal, non_empty},
};
use shotlock_support::spreadsheet::{self, unguarded};

use crate::{
    Warnings, at_line,
    row::{Row, Source},
    table::{Record, Table, yes_or_no},
    text,
};

const COLUMNS: [&str; 15] = [
    "id",
    "sentence",
    "subject",
    "action",
    "camera",
    "environment",
    "mood",
    "seconds",
    "move",
    "scene",
    "line",
    "notes",
    "footage",
    "corrected",
    "fingerprint",
];
/// Where a story's columns go: before `corrected` and `fingerprint`, which are not for people.
const RULES_AT: usize = COLUMNS.len() - 2;

/// The shots as a CSV file that opens in a spreadsheet and imports again.
pub fn to_csv(shots: &[Shot], rate: Rate) -> Vec<u8> {
    let rules = |shot: &Shot| Rules::FIELDS.map(|field| shot.rules.text(field));
    let has_a_story = shots.iter().flat_map(rules).any(|cell| !cell.is_empty());
    let names = (COLUMNS.map(String::from), Rules::FIELDS.map(String::from));
    let rows = [names].into_iter().chain(shots.iter().map(|shot| (cells(shot, rate), rules(shot))));
    spreadsheet::to_csv(rows.map(|(cells, rules)| {
        let (before, after) = cells.split_at(RULES_AT);
        [before, if has_a_story { &rules } else { &[] }, after].concat()
    }))
}

fn cells(shot: &Shot, rate: Rate) -> [String; COLUMNS.len()] {
    let words = |part| shot.parts.words(part).unwrap_or_default().to_owned();
    [
        shot.id.to_string(),
        shot.sentence.clone(),
        words(Part::Subject),
        words(Part::Action),
        words(Part::Camera),
        words(Part::Environment),
        words(Part::Mood),
        shot.parts.seconds.map(|seconds| seconds.to_string()).unwrap_or_default(),
        shot.camera_move.map(Move::name).unwrap_or_default().into(),
        shot.scene.clone().unwrap_or_default(),
        shot.line.clone().unwrap_or_default(),
        shot.notes.clone().unwrap_or_default(),
        if shot.footage { "yes" } else { "" }.into(),
        shot.corrected.iter().map(|part| part.name()).collect::<Vec<_>>().join(" "),
        Fingerprint::write(shot, rate),
    ]
}

/// A row's fingerprint, written `v1/<subject>/.../<seconds>/<move>/<id>`. Each part is the hash of its cell, followed
/// by `~` and the hash of the sentence's reading where that differs.
struct Fingerprint<'a> {
    parts: Vec<(&'a str, &'a str)>,
    camera_move: &'a str,
    id: &'a str,
}

impl<'a> Fingerprint<'a> {
    fn write(shot: &Shot, rate: Rate) -> String {
        let reading = sentence::read(&text::clean(&shot.sentence), rate).parts;
        let parts = Part::ALL.iter().map(|&part| match (hash(&shot.parts, part), hash(&reading, part)) {
            (cell, read) if cell == read => cell,
            (cell, read) => format!("{cell}~{read}"),
        });
        let camera_move = shot.camera_move.map(Move::name).unwrap_or_default();
        format!("v1/{}/{camera_move}/{}", parts.collect::<Vec<_>>().join("/"), shot.id)
    }

    fn read(cell: &'a str) -> Option<Self> {
        let mut fields = cell.strip_prefix("v1/")?.splitn(Part::ALL.len() + 2, '/');
        let parts = fields
            .by_ref()
            .take(Part::ALL.len())
            .map(|field| field.split_once('~').unwrap_or((field, field)))
            .collect();
        Some(Self { parts, camera_move: fields.next()?, id: fields.next()? })
    }

    /// The id as exported, where a spreadsheet made a number or a date of it.
    fn restore(&self, id: &str) -> Option<&'a str> {
        let number = |text: &str| text.replace(',', ".").parse::<f64>().ok().filter(|value| value.is_finite());
        let was_datelike = self.id.contains(['-', '/', '.']) && !self.id.contains(char::is_alphabetic);
        let has_month =
            text::words(id).any(|word| text::among(&word, "jan feb mar apr may jun jul aug sep oct nov dec"));
        let marks = |text: &str| text.matches(['-', '/', '.']).count();
        let is_date = was_datelike && (has_month || marks(id) == 2 && marks(self.id) == 1);
        let is_same_number = number(id).is_some() && number(id) == number(self.id);
        (is_date || is_same_number || ShotId::loosely(id) == ShotId::loosely(self.id)).then_some(self.id)
    }
}

/// FNV-1a, cut to six digits. It must stay the same from version to version, which Rust's own hashers do not promise.
fn hash(parts: &Parts, part: Part) -> String {
    let value = match part {
        // A spreadsheet saves fewer digits than were written.
        Part::Seconds => parts.seconds.map(|seconds| decimal(seconds + 1e-7, 3)),
        _ => parts.words(part).map(text::clean),
    };
    let hash = |value: String| {
        value.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    };
    value.map(hash).map(|hash| format!("{:06x}", (hash >> 24 ^ hash) & 0xff_ffff)).unwrap_or_default()
}

pub fn is_exported(table: &Table) -> bool {
    let has = |name: &str| table.columns.iter().any(|column| column.name.eq_ignore_ascii_case(name));
    has("sentence") && (has("fingerprint") || has("corrected"))
}

/// The rows of an exported list, each with its id as written.
pub fn rows(table: &Table, rate: Rate, warnings: &mut Warnings) -> Result<Vec<(Row, Option<String>)>> {
    let known = |name: &str| {
        COLUMNS.iter().chain(&Rules::FIELDS).chain(&["plate"]).any(|known| known.eq_ignore_ascii_case(name))
    };
    for column in table.columns.iter().filter(|column| !known(&column.name)) {
        warnings.add(None, format!("The column {} was not read.", text::quoted(&column.name)));
    }
    let mut rows = Vec::new();
    for record in &table.records {
        let cells = Cells { table, record };
        let (id, sentence) = (cells.get("id").unwrap_or_default(), cells.get("sentence").unwrap_or_default());
        let fingerprint = cells.get("fingerprint").and_then(Fingerprint::read);
        if fingerprint.is_none()
            && (text::is_total(id) || id.is_empty() && (sentence.is_empty() || text::is_total(sentence)))
        {
            warnings.add(record.line, "This row was skipped, as it describes no shot.");
            continue;
        }
        let row = cells.row(fingerprint.as_ref(), rate, warnings).map_err(|error| at_line(record.line, error))?;
        rows.push((row, non_empty(fingerprint.and_then(|fingerprint| fingerprint.restore(id)).unwrap_or(id))));
    }
    Ok(rows)
}

struct Cells<'a> {
    table: &'a Table,
    record: &'a Record,
}

impl Cells<'_> {
    /// The cell in the named column, or `None` where the column was deleted.
    fn get(&self, name: &str) -> Option<&str> {
        let column = self.table.columns.iter().position(|column| column.name.eq_ignore_ascii_case(name))?;
        Some(unguarded(self.record.cell(column)))
    }

    fn row(&self, fingerprint: Option<&Fingerprint>, rate: Rate, warnings: &mut Warnings) -> Result<Row> {
        let sentence = self.get("sentence").unwrap_or_default();
        check_length("sentence", sentence)?;
        let text = |name| self.get(name).map(String::from);
        let mut row = Row {
            line_number: self.record.line,
            sentence: Some(sentence.into()),
            scene: text("scene"),
            line: text("line"),
            notes: text("notes"),
            footage: self.get("footage").and_then(yes_or_no),
            plate: self.get("plate").and_then(non_empty),
            rules: Rules::FIELDS.into_iter().filter_map(|field| Some((field, text(field)?))).collect(),
            ..Row::default()
        };
        let reading = sentence::read(sentence, rate).parts;
        for (index, &part) in Part::ALL.iter().enumerate() {
            let Some(cell) = self.get(part.name()).map(non_empty) else { continue };
            if part != Part::Seconds {
                row.give_words(part, cell, Source::Edited);
            } else {
                match cell.map(|cell| duration::parse(&cell, rate)).transpose() {
                    Ok(seconds) => row.give_seconds(seconds, Source::Edited),
                    Err(error) => warnings.add(self.record.line, format!("The duration was left out: {error}")),
                }
            }
            let (now, read_now) = (hash(&row.parts, part), hash(&reading, part));
            let corrected = text::among(part.name(), self.get("corrected").unwrap_or_default());
            match fingerprint.map(|fingerprint| fingerprint.parts[index]) {
                Some((cell, read)) if cell == now && read == read_now => {
                    _ = row.sources.entry(part).and_modify(|source| *source = Source::Exported { corrected })
                }
                Some((cell, _)) if cell == now => _ = row.sources.remove(&part),
                None if now.is_empty() || now == read_now => _ = row.sources.remove(&part),
                _ => {}
            }
        }
        row.camera_move = self.camera_move(&row, fingerprint, warnings);
        Ok(row)
    }

    fn camera_move(
        &self,
        row: &Row,
        fingerprint: Option<&Fingerprint>,
        warnings: &mut Warnings,
    ) -> Option<(Option<Move>, Source)> {
        let cell = self.get("move")?;
        let named = sentence::read_camera(cell).camera_move;
        if named.is_none() && !cell.is_empty() {
            warnings.add(self.record.line, format!("{} is not a camera move, and was left out.", text::quoted(cell)));
            return None;
        }
        let by_words = row.parts.camera.as_deref().and_then(|words| sentence::read_camera(words).camera_move);
        let is_edited =
            fingerprint.map_or(named.is_some() && named != by_words, |fingerprint| fingerprint.camera_move != cell);
        // A move that was not edited holds only while the camera's words were not edited either.
        let unedited =
            row.sources.get(&Part::Camera).copied().filter(|source| matches!(source, Source::Exported { .. }));
        Some((named, if is_edited { Source::Edited } else { unedited? }))
    }
}
