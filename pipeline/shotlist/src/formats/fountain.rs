//! A screenplay in Fountain, as a first draft of its shots: one for each paragraph of action and each speech.

use shotlock_model::{sentence, time::Rate};

use crate::{
    Warnings,
    table::{Record, Table},
};

const COLUMNS: [&str; 5] = ["scene", "description", "environment", "dialogue", "seconds"];
const HEADINGS: [&str; 7] = ["int./ext", "int/ext", "ext./int", "i/e", "int", "ext", "est"];
const TITLE_KEYS: [&str; 10] =
    ["title", "credit", "author", "authors", "source", "draft date", "date", "contact", "copyright", "notes"];
const WORDS_A_SECOND: f64 = 2.5;
const SHORTEST_SPEECH_S: f64 = 2.0;

#[derive(Default)]
struct Reader {
    records: Vec<Record>,
    scene: String,
    place: String,
    /// A line such as CLOSE ON, which belongs to what follows it.
    direction: Option<String>,
    has_no_shot_yet: Option<usize>,
}

/// Whether a file of another name is one: its first or second paragraph is a heading that stands alone.
pub fn is_screenplay(text: &str) -> bool {
    let is_heading =
        |(_, lines): &(usize, Vec<&str>)| lines.len() == 1 && !lines[0].starts_with('.') && heading(lines[0]).is_some();
    let paragraphs = paragraphs(text);
    paragraphs.iter().take(4).any(is_heading)
        && paragraphs.iter().any(|(_, lines)| speaker(lines).is_some() && !lines[1].contains(':'))
}

pub fn table(text: &str, rate: Rate, warnings: &mut Warnings) -> Table {
    let text = without(&without(text, "/*", "*/"), "[[", "]]");
    let mut reader = Reader::default();
    for (nth, (line, lines)) in paragraphs(&text).into_iter().enumerate() {
        let key = lines[0].split_once(':').map(|(key, _)| key.trim().to_lowercase());
        if nth > 0 || !key.is_some_and(|key| TITLE_KEYS.contains(&key.as_str())) {
            reader.read(line, &lines, rate);
        }
    }
    reader.close_scene();
    warnings.add(None, "A screenplay names few camera moves and lengths. Edit these shots before the lock.");
    Table::with_names(COLUMNS.map(String::from).into(), reader.records)
}

/// Drops notes or the boneyard, and keeps the lines' numbers. One that is never closed is text.
fn without(text: &str, open: &str, close: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, (inside, after))) =
        rest.split_once(open).and_then(|(before, on)| Some((before, on.split_once(close)?)))
    {
        kept += before;
        // Two spaces keep the lines that it empties from ending a paragraph.
        kept.extend(inside.matches('\n').map(|_| "  \n").chain([if before.ends_with('\n') || inside.contains('\n') {
            "  "
        } else {
            ""
        }]));
        rest = after;
    }
    kept + rest
}

/// Each with the number of its first line, and without sections, synopses and page breaks.
fn paragraphs(text: &str) -> Vec<(usize, Vec<&str>)> {
    let (mut all, mut is_open) = (Vec::<(usize, Vec<&str>)>::new(), false);
    for (line, number) in text.lines().zip(1..) {
        match (line.trim(), all.last_mut().filter(|_| is_open)) {
            // Two spaces keep a speech together.
            ("", _) => is_open &= line == "  ",
            (marked, None) if marked.starts_with(['#', '=']) => {}
            (words, Some((_, lines))) => lines.push(words),
            (words, None) => {
                all.push((number, vec![words]));
                is_open = true;
            }
        }
    }
    all
}

fn is_capitals(text: &str) -> bool {
    text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)
}

/// The heading without its number, and whether it says indoors.
fn heading(line: &str) -> Option<(&str, &str, bool)> {
    let whole = line.strip_suffix('#').and_then(|rest| rest.rsplit_once('#')).map_or(line, |(words, _)| words.trim());
    if let Some(forced) = whole.strip_prefix('.').filter(|rest| rest.starts_with(char::is_alphanumeric)) {
        return Some((forced, forced, false));
    }
    HEADINGS.iter().find_map(|start| {
        let (opening, rest) = whole.split_at_checked(start.len())?;
        let place = rest.strip_prefix(['.', ' ']).filter(|_| opening.eq_ignore_ascii_case(start))?;
        Some((whole, place.trim(), *start == "int"))
    })
}

/// The name, and whether they are seen.
fn speaker<'a>(lines: &[&'a str]) -> Option<(&'a str, bool)> {
    let (cue, extension) =
        lines[0].trim_end_matches(['^', ' ']).split_once('(').unwrap_or((lines[0].trim_end_matches(['^', ' ']), ""));
    let is_cue = is_capitals(cue)
        && !cue.starts_with(['!', '>', '~'])
        && !cue.trim().ends_with([':', '!', '?'])
        && !is_surely_a_direction(cue);
    let name = cue.strip_prefix('@').or(is_cue.then_some(cue)).filter(|_| lines.len() > 1)?;
    let is_unseen = ["V.O", "O.S", "O.C", "VO)", "OS)"].iter().any(|mark| extension.to_uppercase().contains(mark));
    Some((name.trim(), !is_unseen))
}

/// A name may have a camera's word in it, as MASTER CHEN and DRONE PILOT do.
fn is_surely_a_direction(line: &str) -> bool {
    let is_term =
        |word: &str| ["SHOT", "ANGLE", "POV", "CLOSE", "CLOSE-UP", "CLOSEUP", "INSERT", "CAMERA"].contains(&word);
    let opens = ["TIGHT ", "WIDE", "PUSH ", "PULL ", "PAN ", "TILT ", "ZOOM ", "TRACK", "BACK ON", "ON "];
    is_direction(line)
        && (line.split([' ', ',', ':']).any(is_term) || opens.iter().any(|start| line.starts_with(start)))
}

fn is_direction(line: &str) -> bool {
    let camera = sentence::read_camera(&line.to_lowercase());
    is_capitals(line)
        && (line.contains(" ON ") || line.contains("SHOT") || line.contains(' ') && camera != Default::default())
}

/// Without the marks of emphasis and of forcing.
fn plain(lines: &[&str]) -> String {
    let bare = lines.iter().map(|line| line.trim_start_matches(['!', '~', '>', ' ']).trim_end_matches(['<', ' ']));
    let (text, mut plain) = (bare.collect::<Vec<_>>().join(" "), String::new());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => plain.extend(characters.next()),
            '*' | '_' => {}
            other => plain.push(other),
        }
    }
    plain
}

fn title_case(name: &str) -> String {
    let word =
        |word: &str| word.chars().take(1).chain(word.chars().skip(1).flat_map(char::to_lowercase)).collect::<String>();
    if is_capitals(name) { name.split(' ').map(word).collect::<Vec<_>>().join(" ") } else { name.into() }
}

impl Reader {
    fn read(&mut self, line: usize, lines: &[&str], rate: Rate) {
        let first = lines[0];
        let is_fade =
            is_capitals(first) && (first.ends_with("TO:") || first.starts_with("FADE ") || first.starts_with("CUT TO"));
        if let Some((whole, place, is_indoors)) = heading(first) {
            self.close_scene();
            let place = place.to_lowercase().replace(" - ", ", ").replace(" -- ", ", ").replace(" – ", ", ");
            (self.scene, self.place) = (whole.into(), if is_indoors { format!("inside, {place}") } else { place });
            self.has_no_shot_yet = Some(line);
            if lines.len() > 1 {
                self.read_action(line + 1, &lines[1..], rate);
            }
        } else if lines.len() == 1 && (is_fade || first.starts_with('>')) {
            // A transition, or a title card, which no generator should paint.
        } else if let Some((name, is_seen)) = speaker(lines) {
            self.read_speech(line, &title_case(name), is_seen, &lines[1..]);
        } else {
            self.read_action(line, lines, rate);
        }
    }

    fn read_action(&mut self, line: usize, lines: &[&str], rate: Rate) {
        let (directions, action): (Vec<&str>, Vec<&str>) = lines.iter().partition(|line| is_direction(line));
        if !directions.is_empty() {
            if let Some(earlier) = self.direction.take() {
                self.add(line, &earlier, true, "", None);
            }
            self.direction = Some(plain(&directions).trim_end_matches([':', '.']).to_lowercase());
        }
        if !action.is_empty() {
            let words = plain(&action);
            let names_a_place = sentence::read(&words, rate).parts.environment;
            let shot = self
                .direction
                .take()
                .map_or(words.clone(), |direction| format!("{}, {direction}", words.trim_end_matches('.')));
            self.add(line, &shot, true, "", None);
            if let Some((record, own)) = self.records.last_mut().zip(names_a_place).filter(|_| !self.place.is_empty()) {
                record.cells[2] = format!("{own}, {}", self.place);
            }
        }
    }

    /// A voice from off screen is laid over the shot before it.
    fn read_speech(&mut self, line: usize, name: &str, is_seen: bool, lines: &[&str]) {
        let (manner, words): (Vec<&str>, Vec<&str>) =
            lines.iter().partition(|line| line.starts_with('(') && line.ends_with(')'));
        let said = plain(&words);
        let seconds = (said.split_whitespace().count() as f64 / WORDS_A_SECOND + 0.5).ceil().max(SHORTEST_SPEECH_S);
        let silent = self.records.last_mut().filter(|last| last.cell(3).is_empty() && self.has_no_shot_yet.is_none());
        match silent.filter(|_| !is_seen) {
            Some(last) => {
                last.cells.resize(COLUMNS.len(), String::new());
                (last.cells[3], last.cells[4]) =
                    (said, format!("{}s", seconds.max(shotlock_model::shot::DEFAULT_SECONDS)));
            }
            None if !is_seen => self.add(line, &self.view(), false, &said, Some(seconds)),
            None => {
                let manner = manner.first().map(|it| format!(", {}", it.trim_matches(['(', ')']))).unwrap_or_default();
                let camera = self.direction.take().unwrap_or("medium close-up".into());
                self.add(line, &format!("{name} speaks{manner}, {camera}"), true, &said, Some(seconds));
            }
        }
    }

    fn view(&self) -> String {
        format!(
            "A view of {}, wide shot",
            if self.place.is_empty() { "the scene" } else { self.place.trim_start_matches("inside, ") }
        )
    }

    /// A scene with nothing in it still gets a view of its place.
    fn close_scene(&mut self) {
        if let Some(direction) = self.direction.take() {
            self.add(self.records.last().map_or(1, |last| last.line), &direction, true, "", None);
        }
        if let Some(line) = self.has_no_shot_yet {
            self.add(line, &self.view(), false, "", None);
        }
    }

    fn add(&mut self, line: usize, sentence: &str, needs_place: bool, said: &str, seconds: Option<f64>) {
        let (place, seconds) =
            (if needs_place { &self.place } else { "" }, seconds.map(|seconds| format!("{seconds}s")));
        let cells = [&self.scene, sentence, place, said, &seconds.unwrap_or_default()].map(String::from);
        self.records.push(Record { line, cells: cells.into() });
        self.has_no_shot_yet = None;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn lines_said(text: &str) -> Vec<String> {
        table(text, Rate::FILM, &mut Warnings::default()).records.iter().map(|record| record.cell(3).into()).collect()
    }

    #[test]
    fn a_speech_stays_whole_whatever_its_speaker_is_called_and_whatever_notes_it_has() {
        for name in ["MASTER CHEN", "YOUNG MAN ON PHONE", "DRONE PILOT"] {
            assert_eq!(
                lines_said(&format!("INT. HALL\n\n{name}\nOne.\n[[a note\nof two lines]]\n#2.\n")),
                ["One. #2."]
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), ..ProptestConfig::default() })]

        #[test]
        fn whatever_stands_before_it_a_speech_is_read(
            before in "(INT\\. |\\[\\[|/\\*|MARA|CLOSE ON| \\(V\\.O\\.\\)|[\n\n.@!>#=^é狐a( ]){0,30}"
        ) {
            prop_assert_eq!(lines_said(&format!("{before}\n\nEXT. SEA\n\nMARA\nAhoy.\n")).pop(), Some("Ahoy.".into()));
        }
    }
}
