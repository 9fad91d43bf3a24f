//! Runs the program from where one shot starts, for all states at once, until each way has reached the next shot.

mod outcomes;

use std::collections::{BTreeMap, HashMap, btree_map::Entry};

use shotlock_model::Result;

use self::outcomes::{Evaluator, steps_of};
use crate::{
    Line, Notes,
    domain::Domain,
    expression::Value,
    program::{Label, Op, Program, Resolved, SHOT_TAGS, split_tag},
    region::{Change, Changes, Region},
};

/// A line or a change is written out for no more values than this.
const MAX_OUTCOMES: usize = 32;
/// The story may take this many ways, and have this many cells on one, within a shot.
const MAX_WAYS: usize = 256;
/// How often it may go back within a shot, as it does in a loop that offers no choice.
const MAX_JUMPS_BACK: usize = 64;
const MAX_STEPS: usize = 5_000_000;
const LINE_TAGS: [&str; 5] = ["speaker", "voice", "line", "default", "shown"];

/// When an operation runs: how often the story has jumped back, and the operation's index.
pub type Moment = (usize, usize);

/// A line or a choice's words, with its tags.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Words {
    pub text: String,
    pub tags: BTreeMap<String, String>,
}

pub struct Said {
    pub line: Line,
    pub words: Words,
    pub region: Region,
    moment: Moment,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Picked {
    /// Choices are offered in the order of their moments.
    pub moment: Moment,
    pub words: Words,
}

pub struct Exit {
    pub region: Region,
    pub changes: Changes,
    /// How many of the changes are made in the shot itself.
    pub own_changes: usize,
    pub picked: Option<Picked>,
    /// The landing where the next shot starts, or `None` at the story's end.
    pub to: Option<usize>,
}

/// All that happens in one shot.
#[derive(Default)]
pub struct Beat {
    pub said: Vec<Said>,
    pub exits: Vec<Exit>,
    pub tags: BTreeMap<String, (Line, String)>,
}

/// Where one way through the shot stands. States that stand alike go on together.
#[derive(Clone, Default, PartialEq)]
struct Way {
    changes: Changes,
    line: Words,
    /// The line has ended, unless glue follows.
    has_ended: bool,
    is_glued: bool,
    /// The words of the choice that is being read.
    choice: Option<Words>,
    waiting: Vec<(Picked, Region, Label)>,
    /// Whether it has passed a choice, open or not. If none is open, the story is at a dead end and not at an ending.
    has_met_a_choice: bool,
    picked: Option<Picked>,
    /// How many changes had been made when the way left the shot.
    left_after: Option<usize>,
}

pub struct Runner<'a> {
    program: &'a Program,
    domains: &'a [Domain],
    notes: &'a mut Notes,
    starts: HashMap<usize, bool>,
    steps: usize,
    beat: Beat,
    /// The earliest moment is run first, so that ways which part meet again.
    ways: BTreeMap<Moment, Vec<(Way, Region)>>,
}

/// Ink shows any run of spaces as one.
fn tidied(words: Words) -> Words {
    Words { text: words.text.split([' ', '\t']).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" "), ..words }
}

impl<'a> Runner<'a> {
    pub fn new(program: &'a Program, domains: &'a [Domain], notes: &'a mut Notes) -> Self {
        Self { program, domains, notes, starts: HashMap::new(), steps: 0, beat: Beat::default(), ways: BTreeMap::new() }
    }

    pub fn starts_a_shot(&mut self, landing: usize) -> bool {
        *self.starts.entry(landing).or_insert_with(|| self.program.starts_a_shot(landing))
    }

    pub fn run(&mut self, landing: usize) -> Result<Beat> {
        self.ways.insert((0, landing + 1), vec![(Way::default(), Region::everything())]);
        while let Some((moment, ways)) = self.ways.pop_first() {
            self.steps += ways.iter().map(|(_, region)| region.0.len()).sum::<usize>();
            let is_tangled = ways.len() > MAX_WAYS || ways.iter().any(|(_, region)| region.0.len() > MAX_WAYS);
            let line = self.program.ops[moment.1].0;
            if moment.0 > MAX_JUMPS_BACK {
                return Err(self
                    .notes
                    .error(line, "the story can go round here for ever, with nothing said or chosen."));
            }
            if is_tangled || self.steps > MAX_STEPS {
                return Err(self
                    .notes
                    .error(line, "too many conditions meet here for one shot. Start a stitch before it."));
            }
            ways.into_iter().for_each(|(way, region)| self.step(moment, way, region));
        }
        Ok(std::mem::take(&mut self.beat))
    }

    fn go(&mut self, (jumps_back, from): Moment, to: usize, way: Way, region: Region) {
        if region.is_empty() {
            return;
        }
        let ways = self.ways.entry((jumps_back + usize::from(to <= from), to)).or_default();
        match ways.iter_mut().find(|(known, _)| *known == way) {
            Some((_, known)) => known.extend(region, self.domains),
            None => ways.push((way, region)),
        }
    }

    fn say(&mut self, moment: Moment, words: Words, region: &Region) {
        let mut of_this_moment = self.beat.said.iter_mut().rev().take_while(|said| said.moment == moment);
        match of_this_moment.find(|said| said.words == words) {
            Some(said) => said.region.extend(region.clone(), self.domains),
            None => {
                self.beat.said.push(Said { line: self.program.ops[moment.1].0, words, region: region.clone(), moment })
            }
        }
    }

    /// A tag that has no words yet waits for the next line.
    fn end_line(&mut self, moment: Moment, way: &mut Way, region: &Region) {
        if way.line.text.trim().is_empty() {
            way.line.text.clear();
        } else {
            self.say(moment, tidied(std::mem::take(&mut way.line)), region);
        }
        (way.has_ended, way.is_glued) = (false, false);
    }

    fn write(&mut self, moment: Moment, way: &mut Way, region: &Region, text: &str) {
        if let Some(choice) = &mut way.choice {
            return choice.text += text;
        }
        if !text.trim().is_empty() {
            if way.has_ended {
                self.end_line(moment, way, region);
            }
            way.is_glued = false;
        }
        if !way.line.text.is_empty() || !text.trim().is_empty() {
            way.line.text += text;
        }
    }

    fn tag(&mut self, moment: Moment, way: &mut Way, region: &Region, tag: &str) {
        let ((name, value), line) = (split_tag(tag), self.program.ops[moment.1].0);
        if SHOT_TAGS.contains(&name.as_str()) {
            if let Entry::Vacant(unset) = self.beat.tags.entry(name) {
                unset.insert((line, value.into()));
            }
        } else if name == "library" {
            self.end_line(moment, way, region);
            self.say(moment, Words { text: String::new(), tags: [(name, value.into())].into() }, region);
        } else if LINE_TAGS.contains(&name.as_str()) {
            if way.has_ended && way.choice.is_none() {
                self.end_line(moment, way, region);
            }
            way.choice.as_mut().unwrap_or(&mut way.line).tags.insert(name, value.into());
        } else {
            self.notes.add(line, format!("The tag \"{tag}\" is left out."));
        }
    }

    fn split(&mut self, line: Line, condition: &Resolved, way: &Way, region: Region) -> [Region; 2] {
        let split = Evaluator { domains: self.domains, changes: &way.changes }.split(condition, &region);
        split.unwrap_or_else(|| {
            self.notes.add(line, "A condition cannot be worked out for every state, so it is taken to be false.");
            [region, Region::default()]
        })
    }

    fn assign(&mut self, moment: Moment, mut way: Way, region: Region, variable: usize, value: &Resolved) {
        let (domain, next) = (&self.domains[variable], moment.1 + 1);
        if let Some(steps) = steps_of(variable, value, domain) {
            way.changes.extend((steps != 0).then_some((variable, Change::By(steps))));
            return self.go(moment, next, way, region);
        }
        let (line, name) = (self.program.ops[moment.1].0, &self.program.variables[variable].name);
        let is_held = |value: &Value| domain.place(value).is_some_and(|place| domain.value(place) == *value);
        let undeclared = value.constant().filter(|value| domain.declared.is_some() && !is_held(value));
        if let Some(value) = &undeclared {
            self.notes.add(line, format!("{name} cannot be {value} until that is in the comment after its VAR."));
        }
        let changes = Evaluator { domains: self.domains, changes: &way.changes }.changes(variable, value, &region);
        let Some(changes) = changes.filter(|all| all.len() <= MAX_OUTCOMES) else {
            if undeclared.is_none() {
                let message = format!("The change to {name} is left out, since it can give too many values to list.");
                self.notes.add(line, message);
            }
            return self.go(moment, next, way, region);
        };
        for (change, region) in changes {
            let mut way = way.clone();
            way.changes.extend((change != Change::By(0)).then_some((variable, change)));
            self.go(moment, next, way, region);
        }
    }

    fn leave(&mut self, moment: Moment, mut way: Way, region: Region, to: Option<usize>) {
        if to.is_some_and(|to| !way.has_ended || self.program.may_be_glued(to)) && !way.line.text.trim().is_empty() {
            self.notes
                .add(self.program.ops[moment.1].0, "A sentence runs on into this shot, and is split where it starts.");
        }
        self.end_line(moment, &mut way, &region);
        let Way { changes, picked, left_after, .. } = way;
        let own_changes = left_after.unwrap_or(changes.len());
        let is_alike = |exit: &&mut Exit| (&exit.changes, &exit.picked, exit.to) == (&changes, &picked, to);
        match self.beat.exits.iter_mut().find(is_alike) {
            Some(exit) => exit.region.extend(region, self.domains),
            None => self.beat.exits.push(Exit { region, changes, own_changes, picked, to }),
        }
    }

    fn step(&mut self, moment: Moment, mut way: Way, region: Region) {
        let (program, at) = (self.program, moment.1);
        let (line, op) = &program.ops[at];
        match op {
            Op::Text(text) => self.write(moment, &mut way, &region, text),
            Op::Print(value) => {
                let outcomes = Evaluator { domains: self.domains, changes: &way.changes }.outcomes(value, &region);
                if let Some(outcomes) = outcomes.filter(|all| all.len() <= MAX_OUTCOMES) {
                    for (value, region) in outcomes {
                        let mut way = way.clone();
                        self.write(moment, &mut way, &region, &value.to_string());
                        self.go(moment, at + 1, way, region);
                    }
                    return;
                }
                self.notes
                    .add(*line, format!("A value in the text is left out, since it has over {MAX_OUTCOMES} forms."));
            }
            Op::Newline if way.is_glued || way.choice.is_some() => {}
            Op::Newline if !way.line.text.is_empty() && program.may_be_glued(at) => way.has_ended = true,
            Op::Newline => self.end_line(moment, &mut way, &region),
            Op::Glue => (way.has_ended, way.is_glued) = (false, way.choice.is_none()),
            Op::Tag(tag) => self.tag(moment, &mut way, &region, tag),
            Op::Assign(variable, value) => return self.assign(moment, way, region, *variable, value),
            Op::Unless(condition, label) => {
                let [fails, holds] = self.split(*line, condition, &way, region);
                self.go(moment, at + 1, way.clone(), holds);
                return self.go(moment, program.place(*label), way, fails);
            }
            Op::Jump(label) => return self.go(moment, program.place(*label), way, region),
            // Choices that have been met are offered wherever the story stops, so the shot goes on until it does.
            Op::Landing(_) if !way.waiting.is_empty() => {}
            Op::Landing(_) if self.starts_a_shot(at) => return self.leave(moment, way, region, Some(at)),
            Op::Landing(_) => _ = way.left_after.get_or_insert(way.changes.len()),
            Op::StartWords => way.choice = Some(Words::default()),
            Op::Choice { condition, body } => {
                let picked = Picked { moment, words: tidied(way.choice.take().unwrap_or_default()) };
                // The choice's own states do not depend on the way here, so ways that differ only in that can meet.
                let [_, open] = self.split(*line, condition, &way, Region::everything());
                way.has_met_a_choice = true;
                way.waiting.extend((!open.is_empty()).then_some((picked, open, *body)));
            }
            Op::Offer if way.has_met_a_choice => {
                self.end_line(moment, &mut way, &region);
                for (picked, open, body) in way.waiting {
                    let (changes, left_after) = (way.changes.clone(), Some(way.changes.len()));
                    let chosen = Way { changes, picked: Some(picked), left_after, ..Way::default() };
                    self.go(moment, program.place(body), chosen, region.intersection(&open, self.domains));
                }
                return;
            }
            Op::Offer | Op::End => return self.leave(moment, way, region, None),
            Op::Stop => return self.end_line(moment, &mut way, &region),
            Op::Nothing => {}
        }
        self.go(moment, at + 1, way, region);
    }
}
