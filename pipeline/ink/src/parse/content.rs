//! Reads text, with the tags, diverts and braces that stand in it.

use shotlock_model::Result;

use super::{MAX_DEPTH, Parser};
use crate::{
    expression::{Expression, Operator},
    syntax::{Kind, Order, Sequence, Statement, Written},
};

type Branches = Vec<(Option<Written>, Vec<Statement>)>;

const SHUFFLE: &str = "Shotlock has no chance, so this shuffle plays in the order in which it is written.";

impl Parser<'_> {
    fn statement(&self, kind: Kind) -> Statement {
        Statement { line: self.line(), kind }
    }

    pub(super) fn content_line(&mut self, all: &mut Vec<Statement>) -> Result<()> {
        let mut line = self.inline("")?;
        let has_only_tags = line.iter().all(|it| matches!(it.kind, Kind::Tag(_)));
        self.diverts(&mut line)?;
        all.append(&mut line);
        if !has_only_tags {
            all.push(self.statement(Kind::Newline));
        }
        self.end_line()
    }

    /// Reads up to the line's end, a divert, the end of an alternative or one of the `stops`.
    pub(super) fn inline(&mut self, stops: &str) -> Result<Vec<Statement>> {
        let mut all = Vec::new();
        loop {
            let (line, text) = (self.line(), self.text(stops));
            all.extend((!text.is_empty()).then_some(Statement { line, kind: Kind::Text(text) }));
            if self.cursor.eat("<>") {
                all.push(self.statement(Kind::Glue));
            } else if self.cursor.eat("#") {
                let tag = self.text(stops);
                all.push(self.statement(Kind::Tag(tag.trim().into())));
            } else if self.cursor.eat("{") {
                self.braces += 1;
                if self.braces > MAX_DEPTH {
                    return Err(self.too_deep("braces"));
                }
                let kind = self.in_braces(&mut all)?;
                if !self.cursor.eat("}") {
                    return Err(line.error(&self.whole.script.files, "a { has no } after it."));
                }
                self.braces -= 1;
                all.push(Statement { line, kind });
            } else {
                return Ok(all);
            }
        }
    }

    fn text(&mut self, stops: &str) -> String {
        let mut text = String::new();
        while let Some(c) = self.cursor.peek().filter(|&c| !"\n{}|#".contains(c) && !stops.contains(c)) {
            if ["->", "<-", "<>"].iter().any(|mark| self.cursor.is_at(mark)) {
                break;
            }
            self.cursor.take_char();
            let is_escaped = c == '\\' && !self.cursor.is_at_a_lines_end();
            text.extend(if is_escaped { self.cursor.take_char() } else { Some(c) });
        }
        text
    }

    /// Reads the diverts that may end a line or an alternative.
    pub(super) fn diverts(&mut self, all: &mut Vec<Statement>) -> Result<()> {
        if self.cursor.eat("<-") {
            let name = self.target(all)?.unwrap_or_default();
            all.push(self.statement(Kind::Lost(format!("The thread {name} is left out."))));
        }
        while self.cursor.eat("->") {
            if self.cursor.eat("->") {
                let target = self.target(all)?;
                all.extend([self.statement(Kind::Text(" ".into())), self.statement(Kind::Onwards(target))]);
            } else if let Some(target) = self.target(all)? {
                let is_a_tunnel = { self.cursor }.eat("->");
                let kind = if is_a_tunnel { Kind::Tunnel { id: self.new_id(), target } } else { Kind::Divert(target) };
                // Words that run into a divert go on after a space.
                all.extend([self.statement(Kind::Text(" ".into())), self.statement(kind)]);
            }
        }
        self.cursor.skip_spaces();
        // A tag after a divert is never reached.
        while self.cursor.eat("#") {
            self.text("");
        }
        Ok(())
    }

    fn target(&mut self, all: &mut Vec<Statement>) -> Result<Option<String>> {
        let mut ahead = self.cursor;
        let Some(path) = ahead.path() else { return Ok(None) };
        if !{ ahead }.eat("(") {
            self.cursor = ahead;
            return Ok(Some(path));
        }
        // A call ends at its closing bracket, so nothing after that may be read as more of an expression.
        let mut depth = 0_usize;
        let end = ahead.rest.find(|c| {
            depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            c == '\n' || c == ')' && depth == 0
        });
        let end = end.filter(|&end| ahead.rest[end..].starts_with(')'));
        let arguments = ahead.advance(end.ok_or_else(|| self.error("a ( has no ) after it."))? + 1);
        self.cursor = ahead;
        if !arguments.trim_matches(['(', ')', ' ']).is_empty() {
            all.push(self.statement(Kind::Lost(format!("What is passed to {path} is left out."))));
        }
        Ok(Some(path))
    }

    fn in_braces(&mut self, all: &mut Vec<Statement>) -> Result<Kind> {
        self.cursor.skip_spaces();
        if let Some(order) = self.order(all) {
            return self.sequence(order);
        }
        let mut ahead = self.cursor;
        match ahead.expression() {
            Some(subject) if ahead.eat(":") => {
                self.cursor = ahead;
                if self.cursor.eat("\n") {
                    return self.branches(Some(subject)).map(Kind::If);
                }
                let alternatives = self.alternatives()?;
                if alternatives.len() > 2 {
                    return Err(self.error("a condition has one text for true, and at most one for false."));
                }
                Ok(Kind::If([Some(subject), None].into_iter().zip(alternatives).collect()))
            }
            // In `{one||two}` the bars part alternatives.
            Some(value)
                if { ahead }.eat("}")
                    && !self.cursor.rest[..self.cursor.rest.len() - ahead.rest.len()].contains("||") =>
            {
                self.cursor = ahead;
                Ok(Kind::Print(value))
            }
            _ if self.cursor.eat("\n") => self.branches(None).map(Kind::If),
            _ => self.sequence(Order::Stopping),
        }
    }

    /// Reads the marks or words that say in which order a sequence plays.
    fn order(&mut self, all: &mut Vec<Statement>) -> Option<Order> {
        let mut ahead = self.cursor;
        let marks = ahead.take_while(|c| "!&~$ ".contains(c));
        let words =
            if marks.is_empty() { Vec::from_iter(std::iter::from_fn(|| ahead.name()).take(3)) } else { Vec::new() };
        let is_known = |word: &&str| ["once", "cycle", "shuffle", "stopping"].contains(word);
        if marks.is_empty() && (words.is_empty() || !words.iter().all(is_known) || !ahead.eat(":")) {
            return None;
        }
        let has = |mark: char, word: &str| marks.contains(mark) || words.contains(&word);
        if has('~', "shuffle") {
            all.push(self.statement(Kind::Lost(SHUFFLE.into())));
        }
        self.cursor = ahead;
        Some(match () {
            () if has('!', "once") => Order::Once,
            () if has('$', "stopping") => Order::Stopping,
            () => Order::Cycle,
        })
    }

    fn sequence(&mut self, order: Order) -> Result<Kind> {
        let mut alternatives = Vec::new();
        if self.cursor.eat("\n") {
            while self.starts_a_branch() {
                alternatives.push(self.block()?);
            }
        } else {
            alternatives = self.alternatives()?;
        }
        Ok(Kind::Sequence(Sequence { id: self.new_id(), order, alternatives }))
    }

    fn alternatives(&mut self) -> Result<Vec<Vec<Statement>>> {
        let mut all = Vec::new();
        while all.is_empty() || self.cursor.eat("|") {
            let mut alternative = self.inline("")?;
            self.diverts(&mut alternative)?;
            all.push(alternative);
        }
        Ok(all)
    }

    fn starts_a_branch(&mut self) -> bool {
        self.cursor.skip_blank_lines();
        self.is_at_a_dash() && self.cursor.eat("-")
    }

    /// A branch that has lines of its own also starts a new line of the story.
    fn block(&mut self) -> Result<Vec<Statement>> {
        let newline = self.statement(Kind::Newline);
        Ok([newline].into_iter().chain(self.statements()?).collect())
    }

    /// Reads a condition that takes several lines. `subject` is what stands before its colon.
    fn branches(&mut self, subject: Option<Written>) -> Result<Branches> {
        let (first, mut branches) = (self.block()?, Branches::new());
        let has_its_own_text = first.len() > 1;
        if has_its_own_text {
            branches.push((subject.clone(), first));
        }
        while self.starts_a_branch() {
            let (mut otherwise, mut ahead) = (self.cursor, self.cursor);
            let condition = if otherwise.eat_word("else") && otherwise.eat(":") {
                self.cursor = otherwise;
                None
            } else if let Some(own) = ahead.expression().filter(|_| ahead.eat(":")) {
                self.cursor = ahead;
                let compared = subject.clone().filter(|_| !has_its_own_text);
                Some(compared.map_or(own.clone(), |subject| Expression::binary(Operator::Equal, subject, own)))
            } else {
                subject.clone().filter(|_| branches.is_empty())
            };
            // An `else` by itself is for where the subject is false.
            if let Some(subject) = subject.clone().filter(|_| condition.is_none() && branches.is_empty()) {
                branches.push((Some(subject), Vec::new()));
            }
            branches.push((condition, self.block()?));
        }
        Ok(branches)
    }
}
