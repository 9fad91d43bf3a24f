//! Works an expression out for many states at once.

use std::collections::{BTreeMap, BTreeSet};

use shotlock_model::story::Places;

use crate::{
    domain::{Domain, Values},
    expression::{Expression, Operator, Value},
    program::Resolved,
    region::{Cell, Change, Region, after, narrowed, places_in},
};

/// An expression is tried on no more combinations of values than this.
const MAX_COMBINATIONS: usize = 50_000;
/// Nor on more than this for all of its variables but one, since each of those combinations is a cell of its own.
const MAX_CELLS: usize = 256;

/// The states are those at the shot's start, and `changes` have been made to them since.
#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub domains: &'a [Domain],
    pub changes: &'a [(usize, Change)],
}

impl Evaluator<'_> {
    /// The states in which the expression has each of its values, or `None` where that cannot be worked out.
    pub fn outcomes(self, expression: &Resolved, region: &Region) -> Option<BTreeMap<Value, Region>> {
        let is_set =
            |variable: usize| self.changes.iter().any(|it| matches!(it, (own, Change::To(_)) if *own == variable));
        let mut open = Vec::from_iter(BTreeSet::from_iter(expression.names().copied().filter(|&it| !is_set(it))));
        open.sort_by_key(|&variable| self.domains[variable].count());
        let mut outcomes = BTreeMap::<_, Region>::new();
        for cell in &region.0 {
            let Some((&last, others)) = open.split_last() else {
                outcomes.entry(self.value(expression, cell, None)?).or_default().add(cell.clone(), self.domains);
                continue;
            };
            let (cells, places) = (self.each_combination(cell, others)?, places_in(cell, last, self.domains));
            if cells.len() * places.iter().count() > MAX_COMBINATIONS {
                return None;
            }
            for cell in cells {
                let mut by_value = BTreeMap::<_, Vec<u16>>::new();
                for place in places.iter() {
                    by_value.entry(self.value(expression, &cell, Some((last, place)))?).or_default().push(place);
                }
                for (value, places) in by_value {
                    let own = narrowed(cell.clone(), last, Places::from_iter(places), self.domains);
                    outcomes.entry(value).or_default().add(own, self.domains);
                }
            }
        }
        Some(outcomes)
    }

    /// The changes that an assignment makes, each with the states in which it does.
    pub fn changes(self, variable: usize, value: &Resolved, region: &Region) -> Option<Vec<(Change, Region)>> {
        let domain = &self.domains[variable];
        // `gold -= price` is one change for each price, however much gold there is.
        if let (Expression::Binary(operator @ (Operator::Plus | Operator::Minus), sides), Values::Numbers(_)) =
            (value, &domain.values)
            && sides[0] == Expression::Name(variable)
            && sides[1].names().all(|&name| name != variable)
        {
            let (sign, most) = (if *operator == Operator::Plus { 1 } else { -1 }, i32::from(domain.count()) - 1);
            let step =
                |(by, region): (Value, _)| Some((Change::By(sign * by.number()?.clamp(-most, most) as i16), region));
            return self.outcomes(&sides[1], region)?.into_iter().map(step).collect();
        }
        let set = |(value, region)| Some((Change::To(domain.place(&value)?), region));
        self.outcomes(value, region)?.into_iter().map(set).collect()
    }

    /// Splits a cell so that each of these variables has one value in each part.
    fn each_combination(self, cell: &Cell, variables: &[usize]) -> Option<Vec<Cell>> {
        variables.iter().try_fold(vec![cell.clone()], |cells, &variable| {
            let places = &places_in(cell, variable, self.domains);
            let split = |cell: Cell| {
                places
                    .iter()
                    .map(move |place| narrowed(cell.clone(), variable, Places::from_iter([place]), self.domains))
            };
            (cells.len() * places.iter().count() <= MAX_CELLS).then(|| cells.into_iter().flat_map(split).collect())
        })
    }

    /// Each variable is at its first value in the cell, except the one that is `given`.
    fn value(self, expression: &Resolved, cell: &Cell, given: Option<(usize, u16)>) -> Option<Value> {
        expression.evaluate(&|&variable| {
            let in_cell = || cell.get(&variable).and_then(|places| places.iter().next()).unwrap_or(0);
            let place = given.filter(|(own, _)| *own == variable).map_or_else(in_cell, |(_, place)| place);
            let domain = &self.domains[variable];
            Some(domain.value(after(self.changes, variable, place, domain)))
        })
    }

    /// The states in which a condition is false, and those in which it is true.
    pub fn split(self, condition: &Resolved, region: &Region) -> Option<[Region; 2]> {
        match condition {
            Expression::Not(inner) => self.split(inner, region).map(|[no, yes]| [yes, no]),
            Expression::Binary(operator @ (Operator::And | Operator::Or), sides) => {
                // One answer of the left side settles it, and the other leaves it to the right side.
                let settled = usize::from(*operator == Operator::Or);
                let mut left = self.split(&sides[0], region)?;
                let mut both = self.split(&sides[1], &left[1 - settled])?;
                both[settled].extend(std::mem::take(&mut left[settled]), self.domains);
                Some(both)
            }
            _ => {
                let (mut both, truth) = (<[Region; 2]>::default(), Expression::Not(condition.clone().into()));
                for (is_false, region) in self.outcomes(&truth, region)? {
                    both[usize::from(!is_false.is_true())] = region;
                }
                Some(both)
            }
        }
    }
}

/// The number of steps by which an assignment moves a counter, where it does just that whatever the counter's value.
pub fn steps_of(variable: usize, value: &Resolved, domain: &Domain) -> Option<i16> {
    if !matches!(domain.values, Values::Numbers(_)) || value.names().next().is_none() {
        return None;
    }
    let lands = |place: u16| domain.place(&value.evaluate(&|&name| (name == variable).then(|| domain.value(place)))?);
    let last = domain.count() - 1;
    let steps = [0, last].into_iter().map(|place| Some(lands(place)? as i16 - place as i16));
    let steps = steps.collect::<Option<Vec<_>>>()?.into_iter().max_by_key(|steps| steps.abs())?;
    (0..=last).all(|place| lands(place) == Some(Change::By(steps).apply(place, domain))).then_some(steps)
}
