//! Sets of states, and changes to a state.

use std::collections::BTreeMap;

use shotlock_model::story::Places;

use crate::domain::Domain;

/// The states in which each of these variables has one of these values. It is what one condition of Shotlock's can say.
pub type Cell = BTreeMap<usize, Places>;

/// Any set of states, as cells of which no two overlap.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Region(pub Vec<Cell>);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Change {
    To(u16),
    By(i16),
}

/// Variables with their changes, in the order in which they are made.
pub type Changes = Vec<(usize, Change)>;

impl Change {
    pub fn apply(self, place: u16, domain: &Domain) -> u16 {
        match self {
            Self::To(place) => place,
            Self::By(steps) => place.saturating_add_signed(steps).min(domain.count() - 1),
        }
    }
}

/// The value of `variable` after the changes, where it was at `place` before them.
pub fn after(changes: &[(usize, Change)], variable: usize, place: u16, domain: &Domain) -> u16 {
    let own = changes.iter().filter(|(changed, _)| *changed == variable);
    own.fold(place, |place, (_, change)| change.apply(place, domain))
}

pub fn places_in(cell: &Cell, variable: usize, domains: &[Domain]) -> Places {
    cell.get(&variable).cloned().unwrap_or_else(|| Places::all(domains[variable].count()))
}

pub fn narrowed(mut cell: Cell, variable: usize, places: Places, domains: &[Domain]) -> Cell {
    if places == Places::all(domains[variable].count()) {
        cell.remove(&variable);
    } else {
        cell.insert(variable, places);
    }
    cell
}

pub fn contains(cell: &Cell, state: &[u16]) -> bool {
    cell.iter().all(|(&variable, places)| places.contains(state[variable]))
}

/// One cell for the two, where they differ in one variable alone.
fn joined(one: &Cell, other: &Cell, domains: &[Domain]) -> Option<Cell> {
    let mut differing = one.iter().zip(other).filter(|(a, b)| a != b);
    let ((&variable, own), (&same, others)) = differing.next().filter(|_| one.len() == other.len())?;
    (variable == same && differing.next().is_none())
        .then(|| narrowed(one.clone(), variable, own.union(others), domains))
}

impl Region {
    pub fn everything() -> Self {
        Self(vec![Cell::new()])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds states that it does not have yet.
    pub fn add(&mut self, mut cell: Cell, domains: &[Domain]) {
        while let Some((at, larger)) =
            self.0.iter().enumerate().rev().find_map(|(at, known)| Some((at, joined(known, &cell, domains)?)))
        {
            self.0.remove(at);
            cell = larger;
        }
        self.0.push(cell);
    }

    pub fn extend(&mut self, other: Self, domains: &[Domain]) {
        other.0.into_iter().for_each(|cell| self.add(cell, domains));
    }

    pub fn intersection(&self, other: &Self, domains: &[Domain]) -> Self {
        let mut both = Self::default();
        for (one, other) in self.0.iter().flat_map(|one| other.0.iter().map(move |other| (one, other))) {
            let mut cell = one.clone();
            for (&variable, places) in other {
                cell.insert(variable, places_in(one, variable, domains).intersection(places));
            }
            if !cell.values().any(Places::is_empty) {
                both.add(cell, domains);
            }
        }
        both
    }
}
