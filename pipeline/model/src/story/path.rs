//! Ways through a story that has been walked.

use std::collections::{HashMap, HashSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::{ShotVariant, Walk, same, walk::Situation};
use crate::{Error, Result, id::ShotId, words};

/// This many shots on either side of an edge are its context.
const CONTEXT: usize = 4;

/// A way through the story, from the first shot to an ending.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Way {
    pub shots: Vec<ShotVariant>,
    /// The choice at each shot that asks, counted from 1 among those that are open.
    pub choices: Vec<usize>,
    pub ending: String,
    /// The situation at each shot.
    #[serde(skip)]
    pub situations: Vec<usize>,
}

/// A stretch of some way, round one edge.
#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    pub shots: Vec<ShotVariant>,
    /// The index at which the edge starts. The edge leads from there to the next entry.
    pub from: usize,
}

/// Compares a choice's words with a label, ignoring spaces round commas. A path loses those spaces when it is split.
fn reads_as(words: &str, label: &str) -> bool {
    same(&words.replace(',', " , "), &label.replace(',', " , "))
}

impl Walk {
    pub(super) fn asks(&self, situation: &Situation) -> bool {
        let choices = &self.stages[situation.stage].rules.choices;
        situation.exits.iter().any(|(choice, _)| choice.is_some_and(|choice| !choices[choice].words.is_empty()))
    }

    /// The situations after `at` on the way to the nearest ending, or else as far as the first choices lead.
    fn after(&self, at: usize) -> impl Iterator<Item = usize> {
        let next = |&at: &usize| {
            let exits = self.situations[at].exits.iter().map(|&(_, to)| to);
            exits.min_by_key(|&to| self.situations[to].to_the_end.unwrap_or(usize::MAX))
        };
        std::iter::successors(next(&at), next)
    }

    /// Extends `way` by the shortest route from its last situation to an end that is wanted.
    fn finish(&self, way: &mut Vec<usize>, is_wanted: impl Fn(&Situation) -> bool) -> Option<()> {
        let from = *way.last()?;
        let (mut parents, mut waiting) = (HashMap::from([(from, from)]), VecDeque::from([from]));
        let mut at = loop {
            let at = waiting.pop_front()?;
            if self.situations.get(at)?.ends && is_wanted(&self.situations[at]) {
                break at;
            }
            for &(_, to) in &self.situations[at].exits {
                waiting.extend((!parents.contains_key(&to)).then_some(to));
                parents.entry(to).or_insert(at);
            }
        };
        let known = way.len();
        while at != from {
            way.push(at);
            at = parents[&at];
        }
        way[known..].reverse();
        Some(())
    }

    fn chosen(&self, situation: &Situation, label: &str) -> Option<usize> {
        let Self { stages, situations, .. } = self;
        let words =
            |choice: Option<usize>| choice.map_or("", |choice| &stages[situation.stage].rules.choices[choice].words);
        let leads_there =
            |to: usize| ShotId::loosely(stages[situations[to].stage].id.as_str()) == ShotId::loosely(label);
        let exits = || situation.exits.iter();
        let numbered = exits().zip(1..).find(|(_, nth): &(_, usize)| label == nth.to_string()).map(|(exit, _)| exit);
        let worded = || exits().find(|exit| reads_as(words(exit.0), label));
        numbered.or_else(worded).or_else(|| exits().find(|exit| leads_there(exit.1))).map(|exit| exit.1)
    }

    /// Reads choices with commas between them, each a number, its words or the shot that it leads to, and perhaps an
    /// ending's name after them. What is left open takes the shortest way.
    pub fn way(&self, text: &str) -> Result<Way> {
        if !self.branches() {
            return Err(Error::bad_input("The story does not branch, so it has no paths. Give a shot choices first."));
        }
        let (endings, pieces) = (self.outline().endings, Vec::from_iter(text.split(',').map(str::trim)));
        let (mut way, mut rest) = (vec![0], if text.trim().is_empty() { &[][..] } else { &pieces[..] });
        let (mut ending, mut unasked) = (None, HashSet::new());
        while !rest.is_empty() {
            let at = way[way.len() - 1];
            let here = &self.situations[at];
            if let ([(_, to)], false, true) = (&here.exits[..], self.asks(here), unasked.insert(at)) {
                way.push(*to);
                continue;
            }
            unasked.clear();
            // Words may hold commas of their own.
            let mut readings = (1..=rest.len().min(16)).rev().map(|count| (count, rest[..count].join(", ")));
            let taken = readings.find_map(|(count, label)| Some((count, self.chosen(here, &label)?)));
            if let Some((count, to)) = taken.filter(|_| self.asks(here)) {
                way.push(to);
                rest = &rest[count..];
            } else {
                let name = rest.join(", ");
                let found =
                    endings.iter().find(|it| **it == name).or_else(|| endings.iter().find(|it| reads_as(it, &name)));
                ending = Some(found.ok_or_else(|| self.refusal(here, rest[0], &endings))?);
                break;
            }
        }
        self.finished(way, ending)
    }

    /// The shortest way to `ending`.
    pub fn way_to(&self, ending: &String) -> Option<Way> {
        self.finished(vec![0], Some(ending)).ok()
    }

    fn finished(&self, mut way: Vec<usize>, ending: Option<&String>) -> Result<Way> {
        let is_wanted = |it: &Situation| ending.is_none_or(|ending| self.ending_of(it.stage) == *ending);
        self.finish(&mut way, is_wanted).ok_or_else(|| {
            let wanted = ending.map_or("an ending".into(), |ending| format!("\"{ending}\""));
            Error::bad_input(format!("That path cannot reach {wanted}. Choose otherwise."))
        })?;
        let number = |pair: &[usize]| {
            let here = Some(&self.situations[pair[0]]).filter(|here| self.asks(here))?;
            Some(here.exits.iter().position(|exit| exit.1 == pair[1])? + 1)
        };
        Ok(Way {
            shots: way.iter().map(|&at| self.slot(&self.situations[at])).collect(),
            choices: way.windows(2).filter_map(number).collect(),
            ending: self.ending_of(self.situations[way[way.len() - 1]].stage),
            situations: way,
        })
    }

    fn refusal(&self, here: &Situation, label: &str, endings: &[String]) -> Error {
        let stage = &self.stages[here.stage];
        let open = here.exits.iter().filter_map(|exit| Some(&stage.rules.choices[exit.0?].words)).zip(1..);
        let offers = match words::list(open.map(|(words, nth)| match words.as_str() {
            "" => format!("{nth} for letting the time run out"),
            _ => format!("{nth} \"{words}\""),
        })) {
            offers if self.asks(here) => format!("offers {offers}"),
            _ => "offers no choice".into(),
        };
        let endings = words::list(endings.iter().map(|it| format!("\"{it}\"")));
        Error::bad_input(format!(
            "The path cannot go on with \"{label}\": shot {} {offers}. The endings are {endings}.",
            stage.id
        ))
    }

    fn first_situation(&self, (shot, variant): &ShotVariant) -> Option<usize> {
        let stage = &self.stages[*self.places.get(shot)?];
        stage.firsts.get(stage.variants.iter().position(|it| it.name == *variant)?).copied()
    }

    /// The variant that comes before `slot` on the shortest way to `slot`.
    pub fn previous(&self, slot: &ShotVariant) -> Option<ShotVariant> {
        Some(self.slot(self.before(self.first_situation(slot)?).next()?))
    }

    /// The variant that the first exit from `slot` leads to.
    pub fn next(&self, slot: &ShotVariant) -> Option<ShotVariant> {
        Some(self.slot(&self.situations[self.situations[self.first_situation(slot)?].exits.first()?.1]))
    }

    /// Each place that `slot` returns to after the story has been elsewhere, with the variant that last showed the
    /// place.
    pub fn returns(&self, slot: &ShotVariant) -> Vec<(String, ShotVariant)> {
        let Some(at) = self.first_situation(slot) else { return Vec::new() };
        let own = self.situations[at].stage;
        let last_seen = |place: &String| {
            let (steps, there) =
                self.before(at).enumerate().find(|(_, it)| self.stages[it.stage].settings.contains(place))?;
            (steps > 0 && there.stage != own).then(|| (place.clone(), self.slot(there)))
        };
        self.stages[own].settings.iter().filter_map(last_seen).collect()
    }

    fn around(&self, from: usize, to: Option<usize>) -> Route {
        let mut shots: Vec<_> = self.before(from).take(CONTEXT).map(|it| self.slot(it)).collect();
        shots.reverse();
        let (count, later) =
            (shots.len(), to.into_iter().flat_map(|to| [to].into_iter().chain(self.after(to).take(CONTEXT))));
        shots.extend([from].into_iter().chain(later).map(|at| self.slot(&self.situations[at])));
        Route { shots, from: count }
    }

    /// A stretch of the shortest way through `slot`.
    pub fn route_through(&self, slot: &ShotVariant) -> Route {
        let alone = || Route { shots: vec![slot.clone()], from: 0 };
        self.first_situation(slot).map_or_else(alone, |at| self.around(at, self.after(at).next()))
    }

    /// A route for every cut that some way makes between two variants.
    pub fn routes(&self) -> Vec<Route> {
        let slot = |at: usize| (self.situations[at].stage, self.situations[at].variant);
        let edges =
            self.situations.iter().enumerate().flat_map(|(from, it)| it.exits.iter().map(move |exit| (from, exit.1)));
        let mut known = HashSet::new();
        edges
            .filter(|&(from, to)| known.insert((slot(from), slot(to))))
            .map(|(from, to)| self.around(from, Some(to)))
            .collect()
    }
}
