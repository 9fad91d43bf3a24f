//! Random stories, and a walker that shares no code with `Walk`. The two meet only in the text that people write.

use std::collections::{BTreeMap, BTreeSet};

use proptest::{collection::vec, option, prelude::*, sample::select};
use shotlock_model::{
    id::ShotId,
    look::Sheet,
    media::Still,
    shot::Shot,
    story::{Rules, State, StatePlate, Variable, read_choices},
    time::Rate,
};

const SHEETS: [&str; 2] = ["Pip", "Lantern"];
const VARIABLES: [&str; 3] = ["flame", "Time of day", "health"];
/// `other` is also what a variant's name says for several values.
const VALUES: [[&str; 4]; 3] =
    [["other", "lit", "dim", "half-out"], ["dawn", "Noon", "dusk", "夜"], ["-1", "0", "1", "2"]];

/// Each variable's value, by their places.
pub type Values = Vec<usize>;
/// A shot's place, and the values as it begins.
pub type Spot = (usize, Values);
/// Of each variable, the value that shows as a shot begins and as it ends.
pub type VisibleValues = Vec<[Option<usize>; 2]>;

#[derive(Debug, Clone)]
pub struct Var {
    start: usize,
    sheet: usize,
    everywhere: bool,
    /// For each value: 1 has words, 2 has a still, and the others have nothing to be seen by.
    looks: Vec<u8>,
}

#[derive(Debug, Clone)]
pub struct Test(usize, &'static str, Vec<usize>);

#[derive(Debug, Clone)]
pub enum Change {
    To(usize, usize),
    By(usize, isize),
}

#[derive(Debug, Clone)]
pub struct Fork {
    pub is_worded: bool,
    pub to: usize,
    tests: Vec<Test>,
    changes: Vec<Change>,
}

#[derive(Debug, Clone)]
pub struct Node {
    names: [bool; 2],
    pub footage: bool,
    pub requires: Vec<Test>,
    pub changes: Vec<Change>,
    pub forks: Vec<Fork>,
    ending: Option<&'static str>,
    plates: Vec<Vec<Test>>,
}

#[derive(Debug, Clone)]
pub struct Graph {
    vars: Vec<Var>,
    pub nodes: Vec<Node>,
}

fn var() -> impl Strategy<Value = Var> {
    (0..4usize, 0..2usize, prop::bool::weighted(0.25), vec(0..4u8, 2..=4))
        .prop_map(|(start, sheet, everywhere, looks)| Var { start: start % looks.len(), sheet, everywhere, looks })
}

fn node(vars: &[Var], place: usize, shots: usize) -> impl Strategy<Value = Node> + use<> {
    let sizes = select(Vec::from_iter(vars.iter().map(|var| var.looks.len()).enumerate()));
    let test = (sizes.clone(), select(&["=", "!=", "<", "<=", ">", ">="][..]), vec(0..12usize, 1..=2)).prop_map(
        |((var, size), sign, values)| {
            let count = if ["=", "!="].contains(&sign) { 2 } else { 1 };
            Test(var, sign, values.iter().take(count).map(|value| value % size).collect())
        },
    );
    let change = (sizes, any::<bool>(), 0..12usize, -2..=2isize).prop_map(|((var, size), is_set, value, steps)| {
        if is_set { Change::To(var, value % size) } else { Change::By(var, steps) }
    });
    let tests = prop_oneof![3 => Just(Vec::new()), 2 => vec(test.clone(), 1..=2)];
    // Most choices lead on, and most endings come late. Otherwise nearly every story would be a trap.
    let to = prop_oneof![5 => (place + 1).min(shots - 1)..shots, 2 => 0..=place];
    let fork = (prop::bool::weighted(0.85), to, tests.clone(), vec(change.clone(), 0..=2))
        .prop_map(|(is_worded, to, tests, changes)| Fork { is_worded, to, tests, changes });
    let ending =
        option::weighted([0.8, 0.8, 0.3, 0.03][(shots - 1 - place).min(3)], select(&["Home", "home", "Lost,cold"][..]));
    let plates = prop_oneof![3 => Just(Vec::new()), 1 => vec(vec(test, 1..=2), 1..=2)];
    (
        any::<[bool; 2]>(),
        prop::bool::weighted(0.1),
        tests,
        vec(change, 0..=2),
        prop_oneof![1 => vec(fork.clone(), 0..=1), 3 => vec(fork, 2..=3)],
        ending,
        plates,
    )
        .prop_map(|(names, footage, requires, changes, forks, ending, plates)| {
            let forks = if ending.is_some() { Vec::new() } else { forks };
            Node { names, footage, requires, changes, forks, ending, plates }
        })
}

pub fn graphs() -> impl Strategy<Value = Graph> {
    (vec(var(), 1..=3), prop_oneof![1 => 1..=3usize, 6 => 4..=8usize]).prop_flat_map(|(vars, shots)| {
        let nodes = Vec::from_iter((0..shots).map(|place| node(&vars, place, shots)));
        nodes.prop_map(move |nodes| Graph { vars: vars.clone(), nodes })
    })
}

pub fn id(place: usize) -> ShotId {
    format!("{}00", place + 1).parse().expect("an id")
}

pub fn still(number: usize) -> Still {
    Still { image: format!("{number:064}.png").parse().expect("an id"), depth: None, near: None, focus: None }
}

/// Those of a shot's choice.
pub fn words(choice: usize) -> String {
    ["Go on", "Wait, then run", "Pay 1,000"][choice].into()
}

fn written_tests(tests: &[Test]) -> String {
    let written = |Test(var, sign, values): &Test| {
        let values = Vec::from_iter(values.iter().map(|&value| VALUES[*var][value]));
        format!("{} {sign} {}", VARIABLES[*var].to_uppercase(), values.join("|"))
    };
    Vec::from_iter(tests.iter().map(written)).join(" and ")
}

fn written_changes(changes: &[Change]) -> String {
    let written = |change: &Change| match *change {
        Change::To(var, value) => format!("{} = {}", VARIABLES[var], VALUES[var][value].to_lowercase()),
        Change::By(var, steps) => format!("{}{steps:+}", VARIABLES[var]),
    };
    Vec::from_iter(changes.iter().map(written)).join(", ")
}

impl Test {
    fn passes(&self, value: usize) -> bool {
        let Self(_, sign, named) = self;
        match *sign {
            "=" => named.contains(&value),
            "!=" => !named.contains(&value),
            "<" => value < named[0],
            "<=" => value <= named[0],
            ">" => value > named[0],
            _ => value >= named[0],
        }
    }
}

pub fn all_pass(tests: &[Test], values: &Values) -> bool {
    tests.iter().all(|test| test.passes(values[test.0]))
}

impl Graph {
    pub fn cast(&self) -> Vec<Sheet> {
        let mut cast = SHEETS.map(|name| Sheet { name: name.into(), ..Sheet::default() });
        for (place, var) in self.vars.iter().enumerate() {
            let (name, values) = (VARIABLES[place], &VALUES[place][..var.looks.len()]);
            let declared = Variable::declared(&format!("{name}: {} = {}", values.join("|"), values[var.start]));
            let mut variable = Variable { everywhere: var.everywhere, ..declared.expect("a variable") };
            for (value, &look) in variable.values.iter_mut().zip(&var.looks) {
                value.words.extend((look == 1).then_some("it shows"));
                value.stills.extend((look == 2).then(|| still(9)));
            }
            cast[var.sheet].variables.push(variable);
        }
        cast.into()
    }

    pub fn shots(&self) -> Vec<Shot> {
        let choice = |(nth, fork): (usize, &Fork)| {
            let words = if fork.is_worded { words(nth) } else { String::new() };
            format!(
                "{words} -> {} if {} then {}",
                id(fork.to),
                written_tests(&fork.tests),
                written_changes(&fork.changes)
            )
        };
        let plate = |(nth, tests): (usize, &Vec<Test>)| StatePlate {
            condition: written_tests(tests).parse().expect("a condition"),
            still: still(nth),
        };
        let shot = |(place, node): (usize, &Node)| {
            let [pip, lantern] = [0, 1].map(|sheet| if node.names[sheet] { SHEETS[sheet] } else { "" });
            let rules = Rules {
                requires: written_tests(&node.requires).parse().expect("a condition"),
                changes: written_changes(&node.changes).parse().expect("effects"),
                choices: read_choices(&Vec::from_iter(node.forks.iter().enumerate().map(choice)).join("; "))
                    .expect("choices"),
                ending: node.ending.map(Into::into),
                plates: node.plates.iter().enumerate().map(plate).collect(),
                ..Rules::default()
            };
            let sentence = format!("{pip} waits {lantern}");
            Shot { rules, footage: node.footage, sentence, ..Shot::new(id(place), "", Rate::FILM) }
        };
        self.nodes.iter().enumerate().map(shot).collect()
    }

    pub fn start(&self) -> Spot {
        (0, self.vars.iter().map(|var| var.start).collect())
    }

    pub fn state(&self, values: &Values) -> State {
        values.iter().enumerate().map(|(var, &value)| (VARIABLES[var].into(), VALUES[var][value].into())).collect()
    }

    pub fn changed(&self, changes: &[Change], values: &Values) -> Values {
        let mut values = values.clone();
        for change in changes {
            match *change {
                Change::To(var, value) => values[var] = value,
                Change::By(var, steps) => {
                    values[var] = values[var].saturating_add_signed(steps).min(self.vars[var].looks.len() - 1);
                }
            }
        }
        values
    }

    pub fn ending(&self, place: usize) -> Option<String> {
        let runs_out = place + 1 == self.nodes.len() && self.nodes[place].forks.is_empty();
        self.nodes[place].ending.map(Into::into).or(runs_out.then(|| format!("Shot {}", id(place))))
    }

    /// Each with the choice that it takes.
    pub fn exits(&self, (place, values): &Spot) -> Vec<(Option<usize>, Spot)> {
        let node = &self.nodes[*place];
        let (later, mut open) = (self.changed(&node.changes, values), Vec::new());
        for (nth, fork) in node.forks.iter().enumerate().filter(|(_, fork)| all_pass(&fork.tests, &later)) {
            let exit = (Some(nth), (fork.to, self.changed(&fork.changes, &later)));
            if !fork.is_worded {
                return vec![exit];
            }
            open.push(exit);
        }
        if node.ending.is_none() && place + 1 < self.nodes.len() && node.forks.iter().all(|fork| !fork.is_worded) {
            open.push((None, (place + 1, later)));
        }
        open
    }

    /// What a person reads for an exit. It is empty where they are not asked.
    pub fn offer(&self, place: usize, choice: Option<usize>) -> String {
        choice.filter(|&nth| self.nodes[place].forks[nth].is_worded).map(words).unwrap_or_default()
    }

    /// All that can come of a spot, itself included, with the fewest steps to each.
    pub fn reached(&self, from: &Spot) -> BTreeMap<Spot, usize> {
        let (mut all, mut front) = (BTreeMap::new(), BTreeSet::from([from.clone()]));
        for steps in 0.. {
            all.extend(front.iter().map(|spot| (spot.clone(), steps)));
            let next = front.iter().flat_map(|spot| self.exits(spot)).map(|(_, to)| to);
            front = next.filter(|spot| !all.contains_key(spot)).collect();
            if front.is_empty() {
                break;
            }
        }
        all
    }

    pub fn visible(&self, (place, values): &Spot) -> VisibleValues {
        let node = &self.nodes[*place];
        let shows = |var: usize, value: usize| {
            let Var { sheet, everywhere, ref looks, .. } = self.vars[var];
            let picks_a_plate = node.plates.iter().flatten().any(|test| test.0 == var && test.passes(value));
            !node.footage && (picks_a_plate || (everywhere || node.names[sheet]) && [1, 2].contains(&looks[value]))
        };
        let later = self.changed(&node.changes, values);
        (0..values.len()).map(|var| [values[var], later[var]].map(|it| shows(var, it).then_some(it))).collect()
    }

    /// Each variable of which something shows, with its two values. One that does not show is blank.
    pub fn seen(&self, spot: &Spot) -> BTreeMap<String, [String; 2]> {
        let shown = self.visible(spot).into_iter().enumerate().filter(|(_, both)| *both != [None; 2]);
        let name = |var: usize, value: Option<usize>| value.map_or("", |value| VALUES[var][value]).into();
        shown.map(|(var, both)| (VARIABLES[var].into(), both.map(|value| name(var, value)))).collect()
    }

    pub fn plate(&self, (place, values): &Spot) -> Option<Still> {
        self.nodes[*place].plates.iter().position(|tests| all_pass(tests, values)).map(still)
    }
}
