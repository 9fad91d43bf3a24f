//! Tunnels. Each gets a variable that says which of its calls the story is to go back to, and is 0 outside it.

use std::collections::{HashMap, HashSet};

use shotlock_model::Result;

use super::{
    Compiler, is,
    names::{Scope, joined, knot_of},
};
use crate::{
    Line,
    expression::Expression,
    program::{Label, Op},
    syntax::{Kind, Statement},
};

pub struct Tunnel {
    section: String,
    /// The sections that the story can come to before it leaves the tunnel.
    reach: HashSet<String>,
    calls: Vec<Call>,
}

struct Call {
    id: usize,
    line: Line,
    section: String,
    back: Label,
}

impl Compiler<'_> {
    pub(super) fn declare_tunnels(&mut self) {
        let (script, mut onward) = (self.script, HashMap::<_, Vec<String>>::new());
        for (index, section) in script.sections.iter().enumerate().filter(|(_, section)| !section.is_function) {
            let (scope, path) = (Scope { path: section.path.clone(), ..Scope::default() }, &section.path);
            let first_stitch =
                script.sections.get(index + 1).filter(|next| section.body.is_empty() && knot_of(&next.path) == path);
            onward.entry(path).or_default().extend(first_stitch.map(|stitch| stitch.path.clone()));
            for Statement { line, kind } in section.body.iter().flat_map(Statement::with_inner) {
                let (Kind::Divert(name) | Kind::Tunnel { target: name, .. }) = kind else { continue };
                let Some(to) = self.find_target(name, &scope).map(|target| self.targets[&target].section.clone())
                else {
                    continue;
                };
                let &Kind::Tunnel { id, .. } = kind else {
                    onward.entry(path).or_default().push(to);
                    continue;
                };
                let call = Call { id, line: *line, section: path.clone(), back: self.new_label() };
                match self.tunnels.iter_mut().find(|tunnel| tunnel.section == to) {
                    Some(tunnel) => tunnel.calls.push(call),
                    None => self.tunnels.push(Tunnel { section: to, reach: HashSet::new(), calls: vec![call] }),
                }
            }
        }
        for Tunnel { section, reach, calls } in &mut self.tunnels {
            let mut waiting = vec![&*section];
            while let Some(next) = waiting.pop() {
                waiting.extend(onward.get(next).filter(|_| reach.insert(next.clone())).into_iter().flatten());
            }
            for call in calls.iter().filter(|call| reach.contains(&call.section)) {
                self.notes.add(
                    call.line,
                    format!(
                        "The tunnel {section} can be entered before it was left, and only its latest way back is kept."
                    ),
                );
            }
        }
        let reaches = Vec::from_iter(self.tunnels.iter().map(|tunnel| tunnel.reach.clone()));
        let callers = |tunnel: &Tunnel| {
            reaches.iter().filter(|reach| tunnel.calls.iter().any(|it| reach.contains(&it.section))).count()
        };
        self.tunnels.sort_by_cached_key(|tunnel| std::cmp::Reverse(callers(tunnel)));
    }

    fn way_back(&mut self, tunnel: usize) -> usize {
        let Tunnel { section, calls, .. } = &self.tunnels[tunnel];
        self.counter(format!("tunnel {section}"), format!("back_from_{}", section.replace('.', "_")), calls[0].line)
    }

    pub(super) fn enter_tunnel(&mut self, line: Line, id: usize, target: &str, scope: &Scope) -> Result<()> {
        let place = |(tunnel, it): (usize, &Tunnel)| Some((tunnel, it.calls.iter().position(|call| call.id == id)?));
        let Some((tunnel, nth)) = self.tunnels.iter().enumerate().find_map(place) else {
            self.notes.add(line, format!("The tunnel to {target} is left out, and the story goes on after it."));
            return Ok(());
        };
        let way_back = self.way_back(tunnel);
        self.emit(line, Op::Assign(way_back, Expression::number(nth as i32 + 1)));
        self.divert(line, target, scope)?;
        self.place(self.tunnels[tunnel].calls[nth].back);
        self.emit(line, Op::Landing(joined(&scope.path, &format!("after_{}", target.replace('.', "_")))));
        Ok(())
    }

    pub(super) fn leave_tunnel(&mut self, line: Line, target: Option<&str>, scope: &Scope) -> Result<()> {
        for tunnel in Vec::from_iter((0..self.tunnels.len()).filter(|&at| self.tunnels[at].reach.contains(&scope.path)))
        {
            let way_back = self.way_back(tunnel);
            for nth in 0..self.tunnels[tunnel].calls.len() {
                if self.is_too_large() {
                    return Err(self.notes.error(line, "the script has too many tunnels."));
                }
                let next = self.new_label();
                self.emit(line, Op::Unless(is(way_back, nth + 1), next));
                self.emit(line, Op::Assign(way_back, Expression::number(0)));
                match target {
                    Some(target) => self.divert(line, target, scope)?,
                    None => _ = self.emit(line, Op::Jump(self.tunnels[tunnel].calls[nth].back)),
                }
                self.place(next);
            }
        }
        // Only a game that starts inside a tunnel comes here, and Ink has nowhere to go then either.
        self.emit(line, Op::Stop);
        Ok(())
    }
}
