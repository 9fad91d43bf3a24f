//! Writes a story as Ink: a knot for each shot, with what Ink has no words for in tags.

use std::collections::HashMap;

use shotlock_model::{
    Result,
    id::ShotId,
    lock::Draft,
    shot::{Shot, Warning},
    story::{ConversationLine, Effect, Move, Possible, Script, ScriptLine, Shift, Variable},
};

use crate::story::{Names, split_speaker};

/// Ink keeps these for itself.
const RESERVED: &str = "true false not and or mod has hasnt else return temp ref function list var const include external \
    todo end done once cycle shuffle stopping min max pow int float floor ceiling random turns";

pub struct Written {
    pub script: String,
    /// What an Ink runtime will not do by itself, each with its line in the script.
    pub warnings: Vec<Warning>,
}

struct Writer<'a> {
    /// Each variable with its name in Ink, by its own name.
    variables: HashMap<&'a str, (String, &'a Variable)>,
    knots: HashMap<&'a ShotId, String>,
    lines: Vec<String>,
    warnings: Vec<Warning>,
}

/// Text that Ink reads as just these words, wherever it stands.
fn escaped(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let starts_a_statement =
        ["VAR", "CONST", "LIST", "INCLUDE", "EXTERNAL", "TODO"].iter().any(|it| text.starts_with(it))
            || text.starts_with(['*', '+', '-', '=', '~']);
    let (mut written, mut before) = (String::new(), None);
    for (c, next) in text.chars().zip(text.chars().skip(1).map(Some).chain([None])) {
        let is_a_mark = match (before, c, next) {
            (None, ..) if starts_a_statement => true,
            (_, '-', Some('>')) | (_, '<', Some('>' | '-')) | (Some('/'), '/' | '*', _) => true,
            _ => "\\{}|#[]".contains(c),
        };
        written.extend(is_a_mark.then_some('\\').into_iter().chain([c]));
        before = Some(c);
    }
    written
}

/// A name that Ink takes. It knows the letters of a few scripts only, so others are written as their numbers.
fn identifier(names: &mut Names, wanted: &str, prefix: &str) -> String {
    let plain = |c: char| match c {
        _ if c.is_ascii_alphanumeric() => c.to_string(),
        _ if c.is_alphanumeric() => format!("u{:x}", u32::from(c)),
        _ => "_".into(),
    };
    let name: String = wanted.chars().map(plain).collect();
    let is_free =
        name.starts_with(char::is_alphabetic) && !RESERVED.split(' ').any(|it| it.eq_ignore_ascii_case(&name));
    names.unique(&if is_free { name } else { format!("{prefix}{name}") })
}

fn literal(variable: &Variable, value: &str) -> String {
    let is_truth = variable.values.iter().map(|value| &value.name).eq(["false", "true"]);
    if is_truth || variable.range().is_some() { value.into() } else { format!("\"{value}\"") }
}

/// `with_sentences` also writes what each shot shows, which is otherwise private.
pub fn write(draft: &Draft, with_sentences: bool) -> Result<Written> {
    let (walk, mut names) = (draft.walk()?, Names::default());
    let variables = Vec::from_iter(draft.cast.iter().flat_map(|sheet| &sheet.variables));
    let mut writer = Writer {
        variables: variables
            .iter()
            .map(|&it| (it.name.as_str(), (identifier(&mut names, &it.name, "the_"), it)))
            .collect(),
        knots: draft.shots.iter().map(|shot| (&shot.id, identifier(&mut names, shot.id.as_str(), "shot_"))).collect(),
        lines: Vec::new(),
        warnings: Vec::new(),
    };
    for variable in variables {
        let name = &writer.variables[variable.name.as_str()].0;
        writer.lines.push(format!("VAR {name} = {} // {}", literal(variable, &variable.start), variable.declaration()));
    }
    writer.lines.extend(draft.shots.first().map(|first| format!("-> {}", writer.knots[&first.id])));
    for (place, shot) in draft.shots.iter().enumerate() {
        let script = walk.script(&shot.id, draft.shots.get(place + 1).map(|next| &next.id));
        writer.knot(shot, &script, with_sentences);
    }
    let faults = walk.diagnostics.iter().map(|it| Warning { line: None, message: it.message.clone() });
    Ok(Written {
        script: writer.lines.join("\n") + "\n",
        warnings: writer.warnings.into_iter().chain(faults).collect(),
    })
}

impl Writer<'_> {
    fn push(&mut self, depth: usize, line: impl AsRef<str>) {
        self.lines.push("    ".repeat(depth) + line.as_ref());
    }

    /// The warning is about the line that was written last.
    fn warn(&mut self, message: &str) {
        self.warnings.push(Warning { line: Some(self.lines.len()), message: message.into() });
    }

    fn condition(&self, possible: &Possible) -> Option<String> {
        let of_variable = |(own_name, values): (&String, &Vec<String>)| {
            let (name, variable) = &self.variables[own_name.as_str()];
            let tests: Vec<_> = match variable.range() {
                Some(range) => runs(values).into_iter().map(|run| test_of_run(name, run, range)).collect(),
                None => values.iter().map(|value| format!("{name} == {}", literal(variable, value))).collect(),
            };
            match &tests[..] {
                [] => "false".into(),
                [only] => only.clone(),
                _ => format!("({})", tests.join(" or ")),
            }
        };
        (!possible.is_empty()).then(|| Vec::from_iter(possible.iter().map(of_variable)).join(" and "))
    }

    /// Writes what `inside` does, within the condition if there is one.
    fn under(&mut self, possible: &Possible, inside: impl FnOnce(&mut Self, usize)) {
        let Some(condition) = self.condition(possible) else { return inside(self, 0) };
        self.push(0, format!("{{ {condition}:"));
        inside(self, 1);
        self.push(0, "}");
    }

    fn effects(&mut self, depth: usize, effects: &[Effect]) {
        for Effect { variable, shift } in effects {
            let (name, variable) = self.variables[variable.as_str()].clone();
            match (shift, variable.range()) {
                (Shift::To(value), _) => self.push(depth, format!("~ {name} = {}", literal(variable, value))),
                (&Shift::By(steps @ 0..), Some([_, last])) => {
                    self.push(depth, format!("~ {name} = MIN({name} + {steps}, {last})"))
                }
                (&Shift::By(steps), Some([first, _])) => {
                    self.push(depth, format!("~ {name} = MAX({name} - {}, {first})", steps.unsigned_abs()));
                }
                (&Shift::By(steps), None) => {
                    let values = Vec::from_iter(variable.values.iter().map(|value| literal(variable, &value.name)));
                    self.push(depth, "{");
                    for (place, value) in values.iter().enumerate() {
                        let later = &values[place.saturating_add_signed(steps.into()).min(values.len() - 1)];
                        self.push(depth, format!("- {name} == {value}:"));
                        self.push(depth + 1, format!("~ {name} = {later}"));
                    }
                    self.push(depth, "}");
                }
            }
        }
    }

    fn line(&mut self, depth: usize, line: &ConversationLine) {
        let ConversationLine { speaker, voice, words, from_library, .. } = line;
        if *from_library {
            let voice = voice.as_ref().map(|voice| format!(" (voice {voice})")).unwrap_or_default();
            let asked = format!("{}{voice}, {words}", speaker.as_deref().unwrap_or_default());
            self.push(depth, format!("# library: {}", escaped(asked.trim_end_matches([',', ' ']))));
            return self.warn("A line from a library is only a tag in Ink. The game must choose and say it.");
        }
        let text = speaker.as_ref().map_or_else(|| words.clone(), |speaker| format!("{speaker}: {words}"));
        let mut written = escaped(&text);
        if split_speaker(&text).map(|(label, _)| label) != speaker.as_deref() {
            written += format!(" # speaker: {}", escaped(speaker.as_deref().unwrap_or_default())).trim_end();
        }
        written.extend(voice.as_ref().map(|voice| format!(" # voice: {}", escaped(voice))));
        self.push(depth, written);
    }

    fn onward(&mut self, depth: usize, way: &Move) {
        self.effects(depth, &way.effects);
        self.push(depth, format!("-> {}", self.knots[&way.to]));
    }

    fn knot(&mut self, shot: &Shot, script: &Script, with_sentences: bool) {
        self.push(0, "");
        self.push(0, format!("=== {} ===", self.knots[&shot.id]));
        self.push(0, format!("# id: {}", escaped(shot.id.as_str())));
        if with_sentences {
            self.push(0, format!("# shot: {}", escaped(&shot.sentence)));
        }
        for field in ["requires", "question", "timer", "idle", "ending"] {
            let text = shot.rules.text(field);
            if !text.is_empty() {
                self.push(0, format!("# {field}: {}", escaped(&text)));
            }
            if !text.is_empty() && field == "timer" {
                self.warn("Ink has no timers, so this one is only a tag. The game must keep the time.");
            }
        }
        for line in shot.line.iter().flat_map(|line| line.lines()).filter(|line| !line.trim().is_empty()) {
            self.push(0, format!("{} # line", escaped(line)));
        }
        for ScriptLine { line, condition } in &script.lines {
            self.under(condition, |writer, depth| writer.line(depth, line));
        }
        self.effects(0, &script.changes);

        let (worded, mut silent): (Vec<_>, Vec<_>) = script.choices.iter().partition(|way| !way.words.is_empty());
        silent.sort_by_key(|way| way.is_default);
        let (fallbacks, unasked): (Vec<_>, Vec<_>) =
            silent.into_iter().partition(|way| way.is_default && !worded.is_empty());
        for way in unasked {
            self.under(&way.condition, |writer, depth| writer.onward(depth, way));
            if way.condition.is_empty() {
                return;
            }
        }
        for way in worded.iter().chain(&fallbacks) {
            let condition = self.condition(&way.condition).map(|it| format!("{{{it}}} ")).unwrap_or_default();
            let marks = [(way.is_default, " # default"), (way.is_shown_closed, " # shown")];
            let tags = String::from_iter(marks.into_iter().filter_map(|(is_set, tag)| is_set.then_some(tag)));
            let words = if way.words.is_empty() { "->".into() } else { format!("[{}{tags}]", escaped(&way.words)) };
            self.push(0, format!("+ {condition}{words}"));
            if way.words.is_empty() && script.timer.is_some() {
                self.warn("Ink takes this way only where no choice is open, and not when the time runs out.");
            } else if way.is_shown_closed {
                self.warn("Ink hides a choice that is closed, so this one is shown only while it is open.");
            }
            self.onward(1, way);
        }
        if worded.is_empty() {
            self.push(0, format!("-> {}", script.next.as_ref().map_or("END", |next| &self.knots[next])));
        }
    }
}

/// A counter's values, which are numbers or ranges in order, as runs of numbers.
fn runs(values: &[String]) -> Vec<[i32; 2]> {
    let mut runs = Vec::<[i32; 2]>::new();
    for value in values {
        let (from, to) = value.split_once("..").unwrap_or((value, value));
        let [from, to] = [from, to].map(|number| number.parse().unwrap_or_default());
        match runs.last_mut() {
            Some(run) if run[1] + 1 == from => run[1] = to,
            _ => runs.push([from, to]),
        }
    }
    runs
}

fn test_of_run(name: &str, [from, to]: [i32; 2], [first, last]: [i32; 2]) -> String {
    match () {
        () if from == to => format!("{name} == {from}"),
        () if from == first => format!("{name} <= {to}"),
        () if to == last => format!("{name} >= {from}"),
        () => format!("({name} >= {from} and {name} <= {to})"),
    }
}
