//! Translations. An export lists the story's words, and reads the copies of that list that people have filled in.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fs,
    path::Path,
};

use shotlock_model::{Error, Result, error::AtPath, words::count};
use shotlock_support::{
    spreadsheet::{self, unguarded},
    text,
};

use super::Story;
use crate::Folder;

const FOLDER: &str = "languages";
const LIST: &str = "words";
const MAX_BYTES: u64 = 32 << 20;
const COLUMNS: [&str; 3] = ["text", "translation", "where"];

/// Each text's translation, by the language's code.
pub(super) type Languages = BTreeMap<String, BTreeMap<String, String>>;

/// A caption is the same text wherever its lines are broken. A no-break space stays, as French needs it to.
fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_ascii_whitespace()).join(" ")
}

/// Whether `name` is a code such as `fr`, `pt-BR` or `zh-Hant`.
fn is_a_language(name: &str) -> bool {
    let mut parts = name.split('-');
    let is_of =
        |part: &str, most, test: fn(&u8) -> bool| (2..=most).contains(&part.len()) && part.as_bytes().iter().all(test);
    parts.next().is_some_and(|first| is_of(first, 3, u8::is_ascii_alphabetic))
        && parts.all(|part| is_of(part, 8, u8::is_ascii_alphanumeric))
}

/// Each text's translation, from a filled-in list.
///
/// A spreadsheet chooses the mark between cells by its locale, so the right one is that which gives the column names.
pub fn read_translations(text: &str) -> Result<HashMap<String, String>> {
    for delimiter in *b",;\t" {
        let mut builder = csv::ReaderBuilder::new();
        let reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
        let mut records = reader.into_records().flatten();
        let columns = records.by_ref().take(5).find_map(|names| {
            let column = |name: &str| names.iter().position(|cell| cell.trim().eq_ignore_ascii_case(name));
            column(COLUMNS[0]).zip(column(COLUMNS[1]))
        });
        if let Some(columns) = columns {
            let cell =
                |record: &csv::StringRecord, at| on_one_line(unguarded(record.get(at).unwrap_or_default().trim()));
            let pairs = records.map(|record| (cell(&record, columns.0), cell(&record, columns.1)));
            return Ok(pairs.filter(|(_, translation)| !translation.is_empty()).collect());
        }
    }
    Err(Error::bad_input(format!(
        "it has no columns named text and translation. Start from {LIST}.csv, and save it as CSV."
    )))
}

fn read_file(path: &Path, warnings: &mut Vec<String>) -> Result<HashMap<String, String>> {
    if fs::metadata(path).at(path)?.len() > MAX_BYTES {
        return Err(Error::bad_input(format!("it is over the limit of {} MB.", MAX_BYTES >> 20)).about(path.display()));
    }
    let decoded = text::decode(&fs::read(path).at(path)?);
    warnings.extend(decoded.warning().map(|warning| format!("{}: {warning}", path.display())));
    read_translations(&decoded.text).map_err(|error| error.about(path.display()))
}

impl Story<'_> {
    /// All that a player shows in words, each once and with where it first stands.
    fn texts(&self, of_the_player: &[&str]) -> Vec<(String, String)> {
        let mut all = vec![(self.title.to_owned(), "Title".to_owned()), (self.logline.into(), "Logline".into())];
        for shot in &self.shots {
            let mut add = |text: &str, what: &str| all.push((text.into(), format!("Shot {}: {what}", shot.id)));
            shot.variants.iter().flat_map(|piece| piece.data("").captions).for_each(|it| add(&it.text, "caption"));
            for line in shot.conversation.iter().map(|talk| &talk.line) {
                let speaker = line.speaker.as_deref().unwrap_or_default();
                add(speaker, "speaker");
                add(if line.from_library { "" } else { &line.words }, format!("line {speaker}").trim_end());
            }
            add(shot.script.question.as_deref().unwrap_or_default(), "question");
            shot.script.choices.iter().for_each(|choice| add(&choice.words, "choice"));
            add(shot.script.ending.as_deref().unwrap_or_default(), "ending");
        }
        for line in self.library.iter().map(|it| it.line) {
            all.extend([
                (line.sheet.clone(), "Speaker".into()),
                (line.words.clone(), format!("Library of {}", line.sheet)),
            ]);
        }
        all.extend(of_the_player.iter().map(|&text| (text.into(), "Player".into())));
        let mut met = HashSet::new();
        let tidied = all.into_iter().map(|(text, place)| (on_one_line(&text), place));
        tidied.filter(|(text, _)| !text.is_empty() && met.insert(text.clone())).collect()
    }

    /// Reads the folder's translations, and writes the list to translate. The second value holds warnings.
    pub(super) fn translate(&self, of_the_player: &[&str], folder: &mut Folder) -> Result<(Languages, Vec<String>)> {
        let (texts, mut languages, mut warnings) = (self.texts(of_the_player), Languages::new(), Vec::new());
        let mut paths = Vec::from_iter(
            fs::read_dir(folder.root().join(FOLDER)).into_iter().flatten().flatten().map(|it| it.path()),
        );
        paths.sort();
        for path in paths.iter().filter(|path| path.is_file()) {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().replace('_', "-");
            // Hidden files and a spreadsheet's lock files are no one's translations.
            if name == LIST || name.starts_with(['.', '~']) {
                continue;
            }
            if !is_a_language(&name) || path.extension().is_none_or(|ending| !ending.eq_ignore_ascii_case("csv")) {
                warnings.push(format!(
                    "{} was not read. Save it as CSV under a language's code, such as fr.csv.",
                    path.display()
                ));
                continue;
            }
            let mut table = read_file(path, &mut warnings)?;
            let known: BTreeMap<_, _> = texts.iter().filter_map(|(text, _)| table.remove_entry(text)).collect();
            if let Some((first, _)) = texts.iter().find(|(text, _)| !known.contains_key(text)) {
                let missing = count(texts.len() - known.len(), "text");
                warnings.push(format!(
                    "{FOLDER}/{name}.csv lacks {missing}, starting with \"{first}\". The original is shown for each."
                ));
            }
            languages.insert(name, known);
        }
        let rows = texts.into_iter().map(|(text, place)| vec![text, String::new(), place]);
        let list = spreadsheet::to_csv([COLUMNS.map(String::from).to_vec()].into_iter().chain(rows));
        folder.text(&format!("{FOLDER}/{LIST}.csv"), &String::from_utf8_lossy(&list))?;
        Ok((languages, warnings))
    }
}
