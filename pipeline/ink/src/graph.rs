//! The story as shots that lead to one another, with counters that are as long as it needs.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use shotlock_model::{
    Error, Result,
    shot::MAX_SHOTS,
    story::{MAX_SITUATIONS, MAX_STEPS},
};

use crate::{
    Line, Notes,
    domain::{Domain, Values, domains},
    program::Program,
    region::{Change, contains},
    run::{Beat, Exit, Runner},
};

/// A counter in a loop gets room for this many rounds, if one is not enough.
const ROUNDS: i64 = 8;

/// Each shot by the landing where it starts. The top of the script is always among them.
pub struct Graph(pub BTreeMap<usize, Beat>);

/// The lowest and the highest place that each variable reaches.
type Reached = Vec<[u16; 2]>;

/// Makes the graph with room to spare in each counter, plays it to see what is used, and makes it again with just that.
pub fn build(program: &Program, notes: &mut Notes) -> Result<(Graph, Vec<Domain>)> {
    let mut forgets = false;
    let mut try_with = |room: i64| -> Result<Option<(Vec<Domain>, Reached)>> {
        let domains = domains(program, room);
        let mut graph = Graph::of(program, &domains, &mut notes.clone())?;
        let mut reached = graph.play(&domains).filter(|_| !forgets);
        if reached.is_none() {
            graph.forget(&domains);
            reached = graph.play(&domains);
            forgets |= reached.is_some();
        }
        Ok(reached.map(|reached| (domains, reached)))
    };
    let (mut domains, mut reached) = try_with(1)?.ok_or_else(too_many_situations)?;
    let stopped = |domains: &[Domain], reached: &Reached| {
        Vec::from_iter((0..domains.len()).filter(|&at| runs_into_an_end(&domains[at], reached[at])))
    };
    let at_first = stopped(&domains, &reached).len();
    if at_first > 0
        && let Ok(Some(roomier)) = try_with(ROUNDS)
        && stopped(&roomier.0, &roomier.1).len() < at_first
    {
        (domains, reached) = roomier;
    }
    for at in stopped(&domains, &reached) {
        let (variable, [first, last]) = (&program.variables[at], reached[at].map(|place| domains[at].value(place)));
        let advice = format!("To choose its ends, write them after its VAR, as // {first}..{last}");
        let why = if domains[at].is_cut() {
            format!("spans more than {MAX_STEPS} numbers, which is the limit")
        } else {
            "could count on for ever".into()
        };
        notes.add(variable.line, format!("{} {why}, and is kept from {first} to {last}. {advice}", variable.name));
    }
    for (domain, reached) in domains.iter_mut().zip(reached).filter(|(domain, _)| domain.declared.is_none()) {
        if let Values::Numbers([first, last]) = domain.values {
            let low = (first + i32::from(reached[0])).min(domain.named[0]).max(first);
            let high = (first + i32::from(reached[1])).max(domain.named[1]).max(low.saturating_add(1)).min(last);
            domain.values = Values::Numbers([low, high]);
        }
    }
    let mut graph = Graph::of(program, &domains, notes)?;
    if forgets {
        graph.forget(&domains);
        let message =
            "The story has too many states to follow, so each variable is set back once nothing reads it any more.";
        notes.add(Line { file: 0, number: 1 }, message);
    }
    Ok((graph, domains))
}

fn too_many_situations() -> Error {
    Error::bad_input(format!(
        "the story can be in more than {MAX_SITUATIONS} situations, each a shot and a whole state, which is the limit. \
         Import it in parts, or give its counters shorter ranges, as VAR fear = 0 // 0..3"
    ))
}

fn runs_into_an_end(domain: &Domain, [lowest, highest]: [u16; 2]) -> bool {
    let Values::Numbers([first, last]) = domain.values else { return false };
    let is_at_an_end =
        lowest == 0 && first != domain.named[0] || highest == domain.count() - 1 && last != domain.named[1];
    is_at_an_end && !domain.may_stop && domain.declared.is_none()
}

impl Beat {
    /// The exits that can be taken in a state. A choice without words is taken only where no other is open.
    fn open_exits(&self, state: &[u16]) -> Vec<&Exit> {
        let open = self.exits.iter().filter(|exit| exit.region.0.iter().any(|cell| contains(cell, state)));
        let (silent, others): (Vec<_>, Vec<_>) =
            open.partition(|exit| exit.picked.as_ref().is_some_and(|picked| picked.words.text.is_empty()));
        if others.is_empty() || self.tags.contains_key("timer") { [others, silent].concat() } else { others }
    }

    pub fn variables_read(&self) -> impl Iterator<Item = usize> {
        let regions = self.said.iter().map(|said| &said.region).chain(self.exits.iter().map(|exit| &exit.region));
        regions.flat_map(|region| &region.0).flat_map(|cell| cell.keys().copied())
    }
}

impl Graph {
    fn of(program: &Program, domains: &[Domain], notes: &mut Notes) -> Result<Self> {
        let (mut runner, mut beats) = (Runner::new(program, domains, notes), BTreeMap::new());
        // A knot that nothing diverts to is kept, since a game can start there.
        let mut waiting = program.entries.clone();
        while let Some(landing) = waiting.pop() {
            if beats.contains_key(&landing) {
                continue;
            }
            let beat = runner.run(landing)?;
            waiting.extend(beat.exits.iter().filter_map(|exit| exit.to));
            if landing == 0 || runner.starts_a_shot(landing) {
                beats.insert(landing, beat);
            }
            if beats.len() > MAX_SHOTS {
                return Err(Error::bad_input(format!("a project holds at most {MAX_SHOTS} shots. Split the story.")));
            }
        }
        Ok(Self(beats))
    }

    /// Plays every way, or gives `None` where there are too many situations for that.
    fn play(&self, domains: &[Domain]) -> Option<Reached> {
        let start: Box<[u16]> = domains.iter().map(Domain::start_place).collect();
        let mut reached: Reached = start.iter().map(|&place| [place; 2]).collect();
        let (mut waiting, mut seen) = (vec![(0, start)], HashSet::new());
        while let Some((landing, state)) = waiting.pop() {
            for exit in self.0[&landing].open_exits(&state) {
                let mut later = state.clone();
                for &(variable, change) in &exit.changes {
                    let place = change.apply(later[variable], &domains[variable]);
                    later[variable] = place;
                    reached[variable] = [reached[variable][0].min(place), reached[variable][1].max(place)];
                }
                waiting.extend(exit.to.map(|to| (to, later)).filter(|situation| seen.insert(situation.clone())));
            }
            if seen.len() >= MAX_SITUATIONS {
                return None;
            }
        }
        Some(reached)
    }

    /// Sets each variable back to its start where nothing later reads it, so that states which differ only there are one.
    fn forget(&mut self, domains: &[Domain]) {
        let mut read: BTreeMap<_, BTreeSet<_>> =
            self.0.iter().map(|(&at, beat)| (at, beat.variables_read().collect())).collect();
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (landing, beat) in self.0.iter().rev() {
                for Exit { changes, to, .. } in &beat.exits {
                    let is_set = |variable: &usize| {
                        changes.iter().any(|it| matches!(it, (own, Change::To(_)) if own == variable))
                    };
                    let later: Vec<_> = to.iter().flat_map(|to| &read[to]).copied().filter(|it| !is_set(it)).collect();
                    let own = read.entry(*landing).or_default();
                    later.into_iter().for_each(|variable| has_grown |= own.insert(variable));
                }
            }
        }
        for (landing, beat) in &mut self.0 {
            for exit in &mut beat.exits {
                let later = exit.to.map(|to| read[&to].clone()).unwrap_or_default();
                let kept = exit.changes.iter().take(exit.own_changes).filter(|(variable, _)| later.contains(variable));
                exit.own_changes = kept.count();
                exit.changes.retain(|(variable, _)| later.contains(variable));
                let unread = read[landing].difference(&later).filter(|_| exit.to.is_some());
                exit.changes.extend(unread.map(|&variable| (variable, Change::To(domains[variable].start_place()))));
            }
        }
    }
}
