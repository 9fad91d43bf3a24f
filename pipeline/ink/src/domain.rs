//! The values that each variable can take. Ink's numbers have no ends, and Shotlock's have.

use std::collections::BTreeSet;

use shotlock_model::story::{MAX_STEPS, MAX_VALUES, Variable};

use crate::{
    expression::{Expression, Operator, Value},
    program::{Op, Program, Resolved},
};

#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// The first and the last.
    Numbers([i32; 2]),
    Listed(Vec<Value>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Domain {
    pub values: Values,
    pub start: Value,
    /// The declaration in the comment after the variable, as in `VAR gold = 0 // gold: 0..500`.
    pub declared: Option<Variable>,
    /// The lowest and the highest number that the script names beside it.
    pub named: [i32; 2],
    /// Whether no one can tell the numbers past the last apart, so that the counter may stop there. A game can read a
    /// `VAR`, so this is never so for one.
    pub may_stop: bool,
}

impl Domain {
    pub fn count(&self) -> u16 {
        match &self.values {
            Values::Numbers([first, last]) => first.abs_diff(*last) as u16 + 1,
            Values::Listed(values) => values.len() as u16,
        }
    }

    pub fn value(&self, place: u16) -> Value {
        match &self.values {
            Values::Numbers([first, _]) => Value::Number(first + i32::from(place)),
            Values::Listed(values) => values[usize::from(place)].clone(),
        }
    }

    /// A number past either end is at that end.
    pub fn place(&self, value: &Value) -> Option<u16> {
        match &self.values {
            Values::Numbers([first, last]) => Some(value.number()?.clamp(*first, *last).abs_diff(*first) as u16),
            Values::Listed(values) => values.iter().position(|known| known == value).map(|place| place as u16),
        }
    }

    /// Whether the limit on a counter's length leaves out a number that the script names.
    pub fn is_cut(&self) -> bool {
        matches!(self.values, Values::Numbers([first, last]) if first > self.named[0] || last < self.named[1])
    }

    pub fn start_place(&self) -> u16 {
        self.place(&self.start).unwrap_or(0)
    }
}

/// What the script does with one variable.
#[derive(Default, Clone)]
struct Use {
    /// What it starts as, is set to or is compared with.
    values: BTreeSet<Value>,
    /// The variables that it is set from.
    sources: BTreeSet<usize>,
    is_changed: bool,
    is_computed: bool,
    /// How far all of its steps together could take it down and up, if each were taken once.
    reach: [i64; 2],
    /// Whether its very number matters, and not only how that compares with constants.
    is_read_exactly: bool,
}

/// The step of an assignment such as `x = x + 2`.
fn step_of(variable: usize, value: &Resolved) -> Option<i64> {
    let Expression::Binary(operator @ (Operator::Plus | Operator::Minus), sides) = value else { return None };
    let by = i64::from(sides[1].constant().filter(|_| sides[0] == Expression::Name(variable))?.number()?);
    Some(if *operator == Operator::Plus { by } else { -by })
}

fn note_condition(uses: &mut [Use], condition: &Resolved) {
    match condition {
        Expression::Not(inner) => note_condition(uses, inner),
        Expression::Binary(Operator::And | Operator::Or, sides) => sides.iter().for_each(|it| note_condition(uses, it)),
        // Being true is being anything but 0.
        Expression::Name(_) => {}
        other => {
            let is_plain = matches!(other, Expression::Binary(operator, sides) if operator.compares()
                && sides.iter().any(|side| side.constant().is_some())
                && sides.iter().any(|side| matches!(side, Expression::Name(_))));
            for &variable in other.names() {
                uses[variable].values.extend(other.constants().cloned());
                uses[variable].is_read_exactly |= !is_plain;
            }
        }
    }
}

fn note_assignment(uses: &mut [Use], variable: usize, value: &Resolved) {
    uses[variable].is_changed = true;
    if let Some(step) = step_of(variable, value) {
        uses[variable].reach[usize::from(step > 0)] += step.abs();
        uses[variable].is_computed = true;
    } else if let Some(constant) = value.constant() {
        uses[variable].values.insert(constant);
    } else if matches!(value, Expression::Not(_))
        || matches!(value, Expression::Binary(it, _) if it.compares() || matches!(it, Operator::And | Operator::Or))
    {
        note_condition(uses, value);
        uses[variable].values.insert(Value::Truth(true));
    } else {
        value.names().for_each(|&source| uses[source].is_read_exactly = true);
        uses[variable].sources.extend(value.names());
        if !matches!(value, Expression::Name(_)) {
            // Where a sum can lead is found out by playing, from a range that is wide enough for most.
            let largest = value.constants().filter_map(Value::number).map(i32::unsigned_abs).max().unwrap_or(0);
            uses[variable].reach.iter_mut().for_each(|reach| *reach += i64::from(largest.max(1)));
            uses[variable].is_computed = true;
        }
    }
}

fn uses_in(program: &Program) -> Vec<Use> {
    let of_start = |start: &Option<Value>| Use { values: start.iter().cloned().collect(), ..Use::default() };
    let mut uses: Vec<_> = program.variables.iter().map(|variable| of_start(&variable.start)).collect();
    for (_, op) in &program.ops {
        match (op, op.expression()) {
            (Op::Assign(variable, value), _) => note_assignment(&mut uses, *variable, value),
            (Op::Print(value), _) => value.names().for_each(|&variable| uses[variable].is_read_exactly = true),
            (_, Some(condition)) => note_condition(&mut uses, condition),
            _ => {}
        }
    }
    // A variable can hold whatever those that it is set from can, also by way of others.
    let own = uses.clone();
    for (variable, all) in uses.iter_mut().enumerate() {
        let (mut waiting, mut seen) = (Vec::from_iter(all.sources.clone()), BTreeSet::from([variable]));
        while let Some(source) = waiting.pop() {
            if seen.insert(source) {
                let Use { values, sources, is_computed, reach, .. } = &own[source];
                waiting.extend(sources);
                all.values.extend(values.iter().cloned());
                all.is_computed |= is_computed;
                let added = values.iter().filter_map(Value::number).map(i32::unsigned_abs).max();
                let added = i64::from(added.filter(|_| own[variable].is_computed).unwrap_or(0));
                all.reach = all.reach.map(|own| own + reach[0] + reach[1] + added);
            }
        }
    }
    uses
}

/// The values that the comment after a variable declares, where they are of its kind and include its start.
fn declared(name: &str, comment: &str, start: &Value) -> Option<(Variable, Values)> {
    let variable = Variable::declared(comment).or_else(|_| Variable::declared(&format!("{name}: {comment}"))).ok()?;
    let names = variable.values.iter().map(|value| value.name.clone());
    let values = match (start, variable.range()) {
        (Value::Number(start), Some(range)) if (range[0]..=range[1]).contains(start) => Values::Numbers(range),
        // A remark with commas in it is no list of values.
        (Value::Text(start), None) if comment.contains('|') && names.clone().any(|name| name == *start) => {
            Values::Listed(names.map(Value::Text).collect())
        }
        (Value::Truth(_), None) if names.eq(["false", "true"]) => {
            Values::Listed([false, true].map(Value::Truth).into())
        }
        _ => return None,
    };
    Some((variable, values))
}

/// Each variable's values. A counter has room for all of its steps, `room` times over.
pub fn domains(program: &Program, room: i64) -> Vec<Domain> {
    let domain = |(variable, used): (&crate::program::Variable, Use)| {
        let texts: Vec<_> = used.values.iter().filter(|value| matches!(value, Value::Text(_))).cloned().collect();
        let start = variable.start.clone().or_else(|| used.values.first().cloned()).unwrap_or(Value::Number(0));
        let numbers = || used.values.iter().filter_map(Value::number).chain(start.number()).chain([0]);
        let named = [numbers().min().unwrap_or(0), numbers().max().unwrap_or(0)];
        let only_rises = !used.is_read_exactly && used.reach[0] == 0;
        let may_stop = only_rises && !(variable.is_global && used.is_computed);
        let is_truth = !used.is_computed && used.values.iter().all(|value| matches!(value, Value::Truth(_)));
        let guessed = match &start {
            // Only a game could change it, and then only its text would differ.
            _ if !used.is_changed && used.is_read_exactly && used.values.len() == 1 => {
                Values::Listed(vec![start.clone()])
            }
            Value::Text(_) => {
                let others = texts.into_iter().filter(|text| *text != start);
                Values::Listed([start.clone()].into_iter().chain(others).take(MAX_VALUES).collect())
            }
            Value::Truth(_) if is_truth => Values::Listed([false, true].map(Value::Truth).into()),
            _ => {
                // One more than is needed shows whether a counter can run into its end.
                let [down, up] = used.reach.map(|reach| if reach == 0 { 0 } else { room * reach + 1 });
                let up = if may_stop { i64::from(used.is_computed || !used.is_changed) } else { up };
                let (middle, half) = (i64::from(start.number().unwrap_or(0)), i64::from(MAX_STEPS / 2));
                let first = (i64::from(named[0]) - down).max(middle - half).max(i32::MIN.into());
                let last = (i64::from(named[1]) + up).min(first + 2 * half).min(i32::MAX.into());
                Values::Numbers([first as i32, last as i32])
            }
        };
        let (declared, values) = declared(&variable.name, &variable.comment, &start).unzip();
        Domain { values: values.unwrap_or(guessed), start, declared, named, may_stop }
    };
    program.variables.iter().zip(uses_in(program)).map(domain).collect()
}
