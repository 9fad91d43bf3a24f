//! Looks up what a name means where it stands: a variable, a constant, or how often a part has been visited.

use std::collections::HashMap;

use super::{Compiler, MAX_CALL_DEPTH};
use crate::{
    Line,
    expression::{Expression, Operator, Value},
    program::{Resolved, Variable},
    syntax::{Kind, Section, Written},
};

/// Calls that are written out in an expression may give it this many parts.
const MAX_PARTS: usize = 1000;

/// Where in the script the compiler is.
#[derive(Clone, Default)]
pub struct Scope {
    /// The knot's or the stitch's path.
    pub path: String,
    /// What a function's parameters stand for, and whether each can be assigned to.
    pub arguments: HashMap<String, (Resolved, bool)>,
    pub calls: usize,
}

pub fn knot_of(path: &str) -> &str {
    path.split('.').next().unwrap_or_default()
}

pub fn joined(path: &str, name: &str) -> String {
    if path.is_empty() { name.into() } else { format!("{path}.{name}") }
}

fn lost(what: String) -> Resolved {
    Expression::Lost(what)
}

impl<'a> Compiler<'a> {
    /// The index of the variable with this key, which is made where there is none yet.
    pub(super) fn variable(&mut self, key: String, name: String, line: Line, start: Option<Value>) -> usize {
        *self.variables.entry(key).or_insert_with(|| {
            self.program.variables.push(Variable { name, line, start, comment: String::new(), is_global: false });
            self.program.variables.len() - 1
        })
    }

    /// A variable that counts from 0 for Shotlock what Ink counts by itself.
    pub(super) fn counter(&mut self, key: String, name: String, line: Line) -> usize {
        self.variable(key, name, line, Some(Value::Number(0)))
    }

    pub(super) fn declare_globals(&mut self) {
        let script = self.script;
        // A variable may start as a constant that is declared after it.
        let (constants, variables): (Vec<_>, Vec<_>) = script.globals.iter().partition(|global| global.is_constant);
        for global in constants.into_iter().chain(variables) {
            let value = self.resolve(&global.value, &Scope::default(), global.line);
            let meaning = match value.constant() {
                Some(value) if global.is_constant => Expression::Value(value),
                Some(value) => {
                    let index = self.variable(global.name.clone(), global.name.clone(), global.line, Some(value));
                    let variable = &mut self.program.variables[index];
                    (variable.comment, variable.is_global) = (global.comment.clone(), true);
                    Expression::Name(index)
                }
                None => {
                    let what = value.lost().unwrap_or("another variable");
                    self.notes.add(global.line, format!("{} is left out, since it holds {what}.", global.name));
                    lost(global.name.clone())
                }
            };
            self.globals.insert(&global.name, meaning);
        }
    }

    /// The full path of the knot, stitch or label that `name` means in this scope.
    pub(super) fn find_target(&self, name: &str, scope: &Scope) -> Option<String> {
        let knot = knot_of(&scope.path);
        let near = [joined(&scope.path, name), joined(knot, name), name.into()];
        near.into_iter().find(|path| self.targets.contains_key(path)).or_else(|| {
            // A label may be named without the stitch that it is in.
            let (own, label) = name.split_once('.').unwrap_or((knot, name));
            let mut within = self.targets.range(format!("{own}.")..format!("{own}/")).map(|(path, _)| path);
            within.find(|path| path.ends_with(&format!(".{label}"))).cloned()
        })
    }

    pub(super) fn function(&self, name: &str) -> Option<&'a Section> {
        self.functions.get(name).copied()
    }

    /// The scope inside a function that is called with these arguments.
    pub(super) fn scope_of_call(&mut self, function: &Section, given: &[Written], scope: &Scope, line: Line) -> Scope {
        let mut arguments = HashMap::new();
        for (parameter, argument) in function.parameters.iter().zip(given) {
            arguments.insert(parameter.name.clone(), (self.resolve(argument, scope, line), parameter.is_reference));
        }
        Scope { path: function.path.clone(), arguments, calls: scope.calls + 1 }
    }

    pub(super) fn resolve(&mut self, written: &Written, scope: &Scope, line: Line) -> Resolved {
        self.work += 1;
        match written {
            Expression::Value(value) => Expression::Value(value.clone()),
            Expression::Lost(what) => lost(what.clone()),
            Expression::Name(name) => self.resolve_name(name, scope, line),
            Expression::Not(inner) => Expression::Not(self.resolve(inner, scope, line).into()),
            Expression::Binary(operator, sides) => {
                Expression::Binary(*operator, sides.each_ref().map(|side| self.resolve(side, scope, line)).into())
            }
            Expression::Call(name, arguments) => self.resolve_call(name, arguments, scope, line),
        }
    }

    fn resolve_name(&mut self, name: &str, scope: &Scope, line: Line) -> Resolved {
        let temporary = joined(&scope.path, name);
        if let Some((argument, _)) = scope.arguments.get(name) {
            argument.clone()
        } else if let Some(&declared) = self.temporaries.get(&temporary) {
            if line.file == declared.file && line < declared {
                self.notes.add(
                    line,
                    format!("{name} is read above the line that declares it, where it may have another value."),
                );
            }
            Expression::Name(self.variable(format!("temp {temporary}"), name.into(), line, None))
        } else if let Some(meaning) = self.globals.get(name) {
            meaning.clone()
        } else if let Some(path) = self.find_target(name, scope) {
            Expression::Name(self.counter(format!("visits {path}"), format!("seen_{}", path.replace('.', "_")), line))
        } else if self.script.foreign_names.iter().any(|foreign| foreign == knot_of(name)) {
            lost("a list".into())
        } else {
            lost(name.into())
        }
    }

    /// A function of the script's own can be used where all that it does is to return something.
    fn resolve_call(&mut self, name: &str, arguments: &[Written], scope: &Scope, line: Line) -> Resolved {
        let function = self.function(name).filter(|_| scope.calls < MAX_CALL_DEPTH && !self.is_too_large());
        let resolved = match (name, arguments, function.map(|function| (function, &function.body[..]))) {
            ("MIN" | "MAX", [left, right], _) => {
                let operator = if name == "MIN" { Operator::Min } else { Operator::Max };
                Some(Expression::binary(operator, self.resolve(left, scope, line), self.resolve(right, scope, line)))
            }
            (.., Some((function, [only]))) if let Kind::Return(Some(value)) = &only.kind => {
                let inner = self.scope_of_call(function, arguments, scope, line);
                Some(self.resolve(value, &inner, line))
            }
            _ => None,
        };
        resolved.filter(|it| it.parts().len() <= MAX_PARTS).unwrap_or_else(|| lost(format!("the function {name}")))
    }
}
