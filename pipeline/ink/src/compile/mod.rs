//! Turns a script into a [`Program`]: the weave becomes jumps, and what Ink counts by itself becomes variables.

mod names;
mod tunnels;

use std::collections::{BTreeMap, HashMap, HashSet};

use petgraph::{algo::kosaraju_scc, graphmap::DiGraphMap};
use shotlock_model::Result;

use self::{
    names::{Scope, joined, knot_of},
    tunnels::Tunnel,
};
use crate::{
    Line, Notes,
    expression::{Expression, Operator, Value},
    program::{Label, Op, Program, Resolved},
    syntax::{Choice, Kind, Order, Script, Section, Sequence, Statement, Written},
};

const MAX_CALL_DEPTH: usize = 8;
/// Calls are written out, so a short script can ask for any amount of work.
const MAX_WORK: usize = 2_000_000;
const WORDS_IN_A_NAME: usize = 3;

/// A knot, a stitch or a label.
struct Target {
    label: Label,
    /// The path of the knot or the stitch that it is or lies in.
    section: String,
}

/// Where statements go when they run out.
#[derive(Clone, Copy)]
struct Ends {
    /// The gather that takes up a choice which leads nowhere.
    loose: Label,
    /// The end of the function that is being called.
    returned: Option<Label>,
}

struct Compiler<'a> {
    script: &'a Script,
    notes: &'a mut Notes,
    program: Program,
    targets: BTreeMap<String, Target>,
    functions: HashMap<&'a str, &'a Section>,
    globals: HashMap<&'a str, Resolved>,
    /// Each temporary variable, with the line that first declares it.
    temporaries: HashMap<String, Line>,
    /// Each variable's index, by a key that no other has.
    variables: HashMap<String, usize>,
    /// The operations that count a visit, with their counters' keys. Those that nothing reads count nothing.
    visits: Vec<(usize, String)>,
    gathers: Vec<usize>,
    /// The choices and sequences that the story can come back to, or `None` while that is not known.
    repeating: Option<HashSet<usize>>,
    /// For each choice and sequence, the operation that meets it and the label of what then plays.
    met: Vec<(usize, usize, Label)>,
    diverted_to: HashSet<String>,
    /// The sections that are used as tunnels, with the innermost first.
    tunnels: Vec<Tunnel>,
    work: usize,
}

/// Only a choice or a sequence in a loop needs a variable, and the loops are known once the script has been compiled.
pub fn compile(script: &Script, notes: &mut Notes) -> Result<Program> {
    let repeating = Compiler::run(script, notes, None)?.repeating();
    Ok(Compiler::run(script, notes, Some(repeating))?.finish())
}

/// The first few words of some text, as a name.
fn name_from<'a>(statements: impl IntoIterator<Item = &'a Statement>) -> Option<String> {
    let text = |it: &'a Statement| if let Kind::Text(text) = &it.kind { Some(text.as_str()) } else { None };
    let words = statements.into_iter().filter_map(text).flat_map(str::split_whitespace);
    let bare = words.map(|word| word.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase());
    let name = bare.filter(|word| !word.is_empty()).take(WORDS_IN_A_NAME).collect::<Vec<_>>().join("_");
    (!name.is_empty()).then_some(name)
}

fn is(variable: usize, number: usize) -> Resolved {
    Expression::binary(Operator::Equal, Expression::Name(variable), Expression::number(number as i32))
}

fn one_more(counter: usize) -> Op {
    Op::Assign(counter, Expression::binary(Operator::Plus, Expression::Name(counter), Expression::number(1)))
}

impl<'a> Compiler<'a> {
    fn run(script: &'a Script, notes: &'a mut Notes, repeating: Option<HashSet<usize>>) -> Result<Self> {
        let functions = script.sections.iter().filter(|it| it.is_function).map(|it| (it.path.as_str(), it)).collect();
        let mut compiler = Self {
            script,
            notes,
            functions,
            repeating,
            program: Program::default(),
            targets: BTreeMap::new(),
            globals: HashMap::new(),
            temporaries: HashMap::new(),
            variables: HashMap::new(),
            visits: Vec::new(),
            gathers: Vec::new(),
            met: Vec::new(),
            diverted_to: HashSet::new(),
            tunnels: Vec::new(),
            work: 0,
        };
        script.sections.iter().try_for_each(|section| compiler.declare(section))?;
        compiler.declare_globals();
        compiler.declare_tunnels();
        for (index, section) in script.sections.iter().enumerate().filter(|(_, section)| !section.is_function) {
            compiler.section(section, script.sections.get(index + 1))?;
        }
        Ok(compiler)
    }

    fn declare(&mut self, section: &Section) -> Result<()> {
        let mut named = vec![(section.line, section.path.clone())];
        for Statement { line, kind } in section.body.iter().flat_map(Statement::with_inner) {
            match kind {
                Kind::Gather { label: Some(label), .. } | Kind::Choice(Choice { label: Some(label), .. }) => {
                    named.push((*line, joined(&section.path, label)));
                }
                Kind::Assign { name, is_temporary: true, .. } => {
                    _ = self.temporaries.entry(joined(&section.path, name)).or_insert(*line)
                }
                _ => {}
            }
        }
        for (line, path) in named.into_iter().filter(|_| !section.is_function) {
            let target = Target { label: self.new_label(), section: section.path.clone() };
            if self.targets.insert(path.clone(), target).is_some() {
                return Err(self.notes.error(line, format!("the name {path} is used twice.")));
            }
        }
        Ok(())
    }

    fn repeating(self) -> HashSet<usize> {
        let program = &self.program;
        let onward = (0..program.ops.len()).flat_map(|at| program.successors(at).into_iter().map(move |to| (at, to)));
        let chosen = self.met.iter().map(|&(_, at, label)| (at, program.place(label)));
        let loops = kosaraju_scc(&DiGraphMap::<_, ()>::from_edges(onward.chain(chosen)));
        let loop_of: HashMap<_, _> =
            loops.iter().zip(0..).flat_map(|(ops, nth)| ops.iter().map(move |&at| (at, nth))).collect();
        let diverted: HashSet<_> = self.diverted_to.iter().map(|path| self.targets[path].label.0).collect();
        let mut seen = HashSet::new();
        let repeats = |&&(id, at, label): &&(usize, usize, Label)| {
            !seen.insert(id) || diverted.contains(&label.0) || loop_of[&at] == loop_of[&program.place(label)]
        };
        self.met.iter().filter(repeats).map(|&(id, ..)| id).collect()
    }

    fn finish(self) -> Program {
        let Self { mut program, visits, variables, gathers, .. } = self;
        for (at, key) in visits {
            if let Some(&counter) = variables.get(&key) {
                program.ops[at].1 = one_more(counter);
            }
        }
        // A gather with one way to it is no place where ways meet, so the shot before it goes on.
        let (mut ways_in, mut waiting) = (HashMap::<_, usize>::new(), program.entries.clone());
        while let Some(at) = waiting.pop() {
            let ways = ways_in.entry(at).or_default();
            *ways += 1;
            if *ways == 1 {
                waiting.extend(program.successors(at));
                if let Op::Choice { body, .. } = program.ops[at].1 {
                    waiting.push(program.place(body));
                }
            }
        }
        for at in gathers.into_iter().filter(|at| ways_in.get(at) == Some(&1)) {
            program.ops[at].1 = Op::Nothing;
        }
        program
    }

    fn is_too_large(&self) -> bool {
        self.work > MAX_WORK
    }

    fn repeats(&self, id: usize) -> bool {
        self.repeating.as_ref().is_some_and(|ids| ids.contains(&id))
    }

    fn new_label(&mut self) -> Label {
        self.program.labels.push(0);
        Label(self.program.labels.len() - 1)
    }

    fn place(&mut self, label: Label) {
        self.program.labels[label.0] = self.program.ops.len();
    }

    /// Gives the operation's index.
    fn emit(&mut self, line: Line, op: Op) -> usize {
        self.work += 1;
        self.program.ops.push((line, op));
        self.program.ops.len() - 1
    }

    fn visit(&mut self, line: Line, key: String) {
        let at = self.emit(line, Op::Nothing);
        self.visits.push((at, key));
    }

    fn section(&mut self, section: &Section, next: Option<&Section>) -> Result<()> {
        let (line, scope) = (section.line, Scope { path: section.path.clone(), ..Scope::default() });
        self.place(self.targets[&section.path].label);
        let name = if section.path.is_empty() { "start" } else { &section.path };
        let entry = self.emit(line, Op::Landing(name.into()));
        self.program.entries.push(entry);
        let is_its_stitch = |next: &&Section| next.path.contains('.') && knot_of(&next.path) == section.path;
        if let Some(stitch) = next.filter(is_its_stitch).filter(|_| section.body.is_empty()) {
            return self.divert(line, &stitch.path, &scope);
        }
        let loose = self.new_label();
        self.weave(&section.body, &scope, Ends { loose, returned: None })?;
        self.place(loose);
        self.emit(line, Op::Offer);
        Ok(())
    }

    /// The label of a choice or a gather, and the name of a shot that starts there.
    fn landing(&mut self, label: &Option<String>, words: Option<String>, scope: &Scope) -> (Label, String) {
        let known = label.as_ref().and_then(|label| self.targets.get(&joined(&scope.path, label))).map(|it| it.label);
        let name = joined(&scope.path, &label.clone().or(words).unwrap_or("next".into()));
        (known.unwrap_or_else(|| self.new_label()), name)
    }

    /// Compiles statements with their choices and gathers. It says whether they end on choices that wait to be offered.
    fn weave(&mut self, statements: &[Statement], scope: &Scope, ends: Ends) -> Result<bool> {
        let Some(top) = statements.iter().filter_map(Statement::depth).min() else {
            return statements.iter().try_for_each(|it| self.statement(it, scope, ends)).map(|()| false);
        };
        let parts: Vec<_> = statements.chunk_by(|_, next| next.depth() != Some(top)).collect();
        let mut gathers = HashMap::new();
        // Each part's loose ends go to the first gather after it.
        let (mut loose, mut ends_of_parts) = (ends.loose, vec![ends; parts.len()]);
        for (index, part) in parts.iter().enumerate().rev() {
            ends_of_parts[index].loose = loose;
            if let Kind::Gather { label, .. } = &part[0].kind
                && part[0].depth() == Some(top)
            {
                let landing = self.landing(label, name_from(*part), scope);
                loose = landing.0;
                gathers.insert(index, (landing, label));
            }
        }
        let mut has_choices = false;
        for (index, (&part, ends)) in parts.iter().zip(ends_of_parts).enumerate() {
            let line = part[0].line;
            if let Some(((label, name), own_name)) = gathers.remove(&index) {
                if has_choices {
                    self.emit(line, Op::Offer);
                }
                self.place(label);
                let at = self.emit(line, Op::Landing(name.clone()));
                self.gathers.push(at);
                if own_name.is_some() {
                    self.visit(line, format!("visits {name}"));
                }
                has_choices = self.weave(&part[1..], scope, ends)?;
            } else if let Kind::Choice(choice) = &part[0].kind
                && choice.depth == top
            {
                self.choice(line, choice, &part[1..], scope, ends)?;
                has_choices = true;
            } else {
                has_choices = self.weave(part, scope, ends)?;
            }
        }
        Ok(has_choices)
    }

    fn choice(&mut self, line: Line, choice: &Choice, body: &[Statement], scope: &Scope, ends: Ends) -> Result<()> {
        let words = name_from(choice.start.iter().chain(&choice.offered));
        let ((label, name), after) = (self.landing(&choice.label, words.clone(), scope), self.new_label());
        let key = if choice.label.is_some() { format!("visits {name}") } else { format!("chosen {}", choice.id) };
        let mut conditions: Vec<_> = choice.conditions.iter().map(|it| self.condition(it, scope, line)).collect();
        if !choice.is_sticky && self.repeats(choice.id) {
            let name = format!("chose_{}", choice.label.clone().or(words).unwrap_or("nothing".into()));
            conditions.push(is(self.counter(key.clone(), name, line), 0));
        }
        if conditions.len() > 100 {
            return Err(self.notes.error(line, "a choice has too many conditions."));
        }
        let condition = conditions.into_iter().reduce(|all, one| Expression::binary(Operator::And, all, one));
        let says_something =
            choice.chosen.iter().any(|it| matches!(&it.kind, Kind::Text(text) if !text.trim().is_empty()));
        if choice.start.is_empty() && choice.offered.is_empty() && says_something {
            self.notes.add(line, "A choice with no words cannot be offered, so it is taken where no other is open.");
        }
        self.emit(line, Op::StartWords);
        self.weave(&choice.start, scope, ends)?;
        self.weave(&choice.offered, scope, ends)?;
        let at = self.emit(line, Op::Choice { condition: condition.unwrap_or(Expression::number(1)), body: label });
        self.met.push((choice.id, at, label));
        self.emit(line, Op::Jump(after));

        self.place(label);
        self.emit(line, Op::Landing(name));
        self.visit(line, key);
        self.weave(&choice.start, scope, ends)?;
        self.weave(&choice.chosen, scope, ends)?;
        let has_choices = self.weave(body, scope, ends)?;
        self.emit(line, if has_choices { Op::Offer } else { Op::Jump(ends.loose) });
        self.place(after);
        Ok(())
    }

    fn condition(&mut self, written: &Written, scope: &Scope, line: Line) -> Resolved {
        let condition = self.resolve(written, scope, line);
        let Some(what) = condition.lost() else { return condition };
        self.notes.add(line, format!("A condition uses {what}, so it is taken to be false."));
        Expression::Value(Value::Truth(false))
    }

    /// Compiles branches of which the first whose condition holds is taken. `emit` compiles the one at an index.
    fn branches(
        &mut self,
        line: Line,
        conditions: Vec<Option<Resolved>>,
        mut emit: impl FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        let end = self.new_label();
        for (index, condition) in conditions.into_iter().enumerate() {
            let next = self.new_label();
            if let Some(condition) = condition {
                self.emit(line, Op::Unless(condition, next));
            }
            emit(self, index)?;
            self.emit(line, Op::Jump(end));
            self.place(next);
        }
        self.place(end);
        Ok(())
    }

    fn sequence(&mut self, line: Line, sequence: &Sequence, scope: &Scope, ends: Ends) -> Result<()> {
        let Sequence { id, order, alternatives } = sequence;
        let (start, at) = (self.new_label(), self.emit(line, Op::Nothing));
        self.place(start);
        self.met.push((*id, at, start));
        if self.repeating.is_some() && !self.repeats(*id) || alternatives.is_empty() {
            return alternatives.iter().take(1).try_for_each(|first| self.weave(first, scope, ends).map(drop));
        }
        let name = format!("said_{}", name_from(alternatives.iter().flatten()).unwrap_or("nothing".into()));
        let (counter, count) = (self.counter(format!("sequence {id}"), name, line), alternatives.len());
        let is_open_ended = |index: usize| index + 1 == count && *order != Order::Once;
        let conditions = (0..count).map(|index| (!is_open_ended(index)).then(|| is(counter, index))).collect();
        // A step that is the same in every state is one change of the shot's, where any other multiplies its ways on.
        let is_plain = |it: &Statement| matches!(it.kind, Kind::Text(_) | Kind::Newline | Kind::Glue | Kind::Print(_));
        if *order != Order::Cycle && alternatives.iter().flatten().all(is_plain) {
            self.branches(line, conditions, |compiler, at| compiler.weave(&alternatives[at], scope, ends).map(drop))?;
            self.emit(line, one_more(counter));
            return Ok(());
        }
        self.branches(line, conditions, |compiler, index| {
            let next = if *order == Order::Cycle { (index + 1) % count } else { index + 1 };
            if !is_open_ended(index) || *order == Order::Cycle {
                compiler.emit(line, Op::Assign(counter, Expression::number(next as i32)));
            }
            compiler.weave(&alternatives[index], scope, ends).map(drop)
        })
    }

    fn divert(&mut self, line: Line, name: &str, scope: &Scope) -> Result<()> {
        let Some(path) = self.find_target(name, scope) else {
            let has_parameters = self.script.sections.iter().any(|it| it.parameters.iter().any(|it| it.name == name));
            let is_a_variable =
                self.globals.contains_key(name) || self.temporaries.contains_key(&joined(&scope.path, name));
            if is_a_variable || has_parameters {
                self.notes.add(line, format!("Shotlock cannot divert to the variable {name}, so the story ends here."));
            } else if name != "END" && name != "DONE" {
                return Err(self
                    .notes
                    .error(line, format!("there is no knot, stitch or label \"{name}\" to divert to.")));
            }
            self.emit(line, if name == "DONE" { Op::Offer } else { Op::End });
            return Ok(());
        };
        // A knot or a stitch counts a visit only when the story comes to it from outside.
        let (label, section) = (self.targets[&path].label, self.targets[&path].section.clone());
        if knot_of(&section) != knot_of(&scope.path) {
            self.visit(line, format!("visits {}", knot_of(&section)));
        }
        if section != scope.path && section.contains('.') {
            self.visit(line, format!("visits {section}"));
        }
        self.diverted_to.insert(path);
        self.emit(line, Op::Jump(label));
        Ok(())
    }

    fn assign(&mut self, line: Line, name: &str, value: &Written, scope: &Scope) {
        let (target, value) =
            (self.resolve(&Expression::Name(name.into()), scope, line), self.resolve(value, scope, line));
        let is_a_copy = scope.arguments.get(name).is_some_and(|(_, is_reference)| !is_reference);
        match (&target, value.lost()) {
            (&Expression::Name(variable), None) if !is_a_copy => _ = self.emit(line, Op::Assign(variable, value)),
            (Expression::Name(_), Some(what)) => {
                self.notes.add(line, format!("The change to {name} is left out, since it uses {what}."));
            }
            _ => self.notes.add(line, format!("The change to {name} is left out, as {name} itself is.")),
        }
    }

    fn call(&mut self, line: Line, written: &Written, scope: &Scope, ends: Ends) -> Result<()> {
        let Expression::Call(name, arguments) = written else { return Ok(()) };
        let Some(function) = self.function(name).filter(|_| scope.calls < MAX_CALL_DEPTH) else {
            self.notes.add(line, format!("The call of {name} is left out."));
            return Ok(());
        };
        let (inner, end) = (self.scope_of_call(function, arguments, scope, line), self.new_label());
        self.weave(&function.body, &inner, Ends { returned: Some(end), ..ends })?;
        self.place(end);
        Ok(())
    }

    fn statement(&mut self, Statement { line, kind }: &Statement, scope: &Scope, ends: Ends) -> Result<()> {
        let line = *line;
        if self.is_too_large() {
            return Err(self.notes.error(line, "the script is too large once its functions are written out."));
        }
        match kind {
            Kind::Text(text) => _ = self.emit(line, Op::Text(text.clone())),
            Kind::Newline => _ = self.emit(line, Op::Newline),
            Kind::Glue => _ = self.emit(line, Op::Glue),
            Kind::Tag(tag) => _ = self.emit(line, Op::Tag(tag.clone())),
            Kind::Print(written) => {
                let value = self.resolve(written, scope, line);
                match value.lost() {
                    Some(what) => self.notes.add(line, format!("Text that comes from {what} is left out.")),
                    None => _ = self.emit(line, Op::Print(value)),
                }
            }
            Kind::If(branches) => {
                let conditions =
                    branches.iter().map(|(it, _)| Some(self.condition(it.as_ref()?, scope, line))).collect();
                self.branches(line, conditions, |compiler, at| compiler.weave(&branches[at].1, scope, ends).map(drop))?;
            }
            Kind::Sequence(sequence) => self.sequence(line, sequence, scope, ends)?,
            Kind::Divert(name) => self.divert(line, name, scope)?,
            Kind::Tunnel { id, target } => self.enter_tunnel(line, *id, target, scope)?,
            Kind::Onwards(target) => self.leave_tunnel(line, target.as_deref(), scope)?,
            Kind::Assign { name, value, .. } => self.assign(line, name, value, scope),
            Kind::Evaluate(written) => self.call(line, written, scope, ends)?,
            Kind::Return(_) => _ = self.emit(line, ends.returned.map_or(Op::End, Op::Jump)),
            Kind::Lost(message) => self.notes.add(line, message),
            // `weave` has taken these.
            Kind::Choice(_) | Kind::Gather { .. } => {}
        }
        Ok(())
    }
}
