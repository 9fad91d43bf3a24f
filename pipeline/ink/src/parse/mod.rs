//! Reads a script's text: its knots and declarations here, and what they hold in [`content`].

mod content;
mod cursor;
mod expression;

use std::collections::HashMap;

use shotlock_model::{Error, Result};

use self::cursor::{Cursor, is_in_a_name, without_comments};
use crate::{
    Include, Line, MAX_BYTES,
    expression::{Expression, Operator},
    syntax::{Choice, Global, Kind, Parameter, Script, Section, Statement},
};

const MAX_FILES: usize = 200;
/// How deep choices and braces may be nested.
const MAX_DEPTH: usize = 30;

struct Parser<'a> {
    cursor: Cursor<'a>,
    file: usize,
    comments: HashMap<usize, String>,
    whole: &'a mut Whole,
    include: Include<'a>,
    braces: usize,
}

/// What all the files add up to.
#[derive(Default)]
struct Whole {
    script: Script,
    bytes: usize,
    ids: usize,
}

pub fn script(text: &str, include: Include) -> Result<Script> {
    let mut whole = Whole::default();
    whole.script.sections.push(Section { line: Line { file: 0, number: 1 }, ..Section::default() });
    whole.script.sections[0].body = file(&mut whole, "", text, include)?;
    Ok(whole.script)
}

/// Adds the file's knots to the script, and gives what comes before them.
fn file(whole: &mut Whole, name: &str, text: &str, include: Include) -> Result<Vec<Statement>> {
    whole.bytes += text.len();
    if whole.bytes as u64 > MAX_BYTES || whole.script.files.len() == MAX_FILES {
        return Err(Error::bad_input(format!("a script has at most {} MB, in {MAX_FILES} files.", MAX_BYTES >> 20)));
    }
    let ((text, comments), file) = (without_comments(text), whole.script.files.len());
    whole.script.files.push(name.into());
    let mut parser = Parser { cursor: Cursor { rest: &text, line: 1 }, file, comments, whole, include, braces: 0 };
    let (top, mut knot) = (parser.statements()?, String::new());
    while !parser.cursor.rest.is_empty() {
        let section = parser.section(&mut knot)?;
        parser.whole.script.sections.push(section);
    }
    Ok(top)
}

impl Parser<'_> {
    fn line(&self) -> Line {
        Line { file: self.file, number: self.cursor.line }
    }

    fn error(&self, message: &str) -> Error {
        self.line().error(&self.whole.script.files, message)
    }

    fn new_id(&mut self) -> usize {
        self.whole.ids += 1;
        self.whole.ids
    }

    fn end_line(&mut self) -> Result<()> {
        self.cursor.skip_spaces();
        if self.cursor.is_at_a_lines_end() || self.braces > 0 && self.cursor.is_at("}") {
            return Ok(());
        }
        let rest: String = self.cursor.take_line().chars().take(40).collect();
        Err(self.error(&format!("\"{rest}\" is not Ink here. Put a backslash before a mark that is meant as text.")))
    }

    /// `knot` is the one that a stitch belongs to.
    fn section(&mut self, knot: &mut String) -> Result<Section> {
        let (line, is_knot) = (self.line(), self.cursor.take_while(|c| c == '=').len() > 1);
        let is_function = self.cursor.eat_word("function");
        let name = self.cursor.name().ok_or_else(|| self.error("a knot or a stitch needs a name."))?;
        let path = if is_knot || knot.is_empty() { name.into() } else { format!("{knot}.{name}") };
        if is_knot {
            knot.clone_from(&path);
        }
        let mut parameters = Vec::new();
        if self.cursor.eat("(") {
            for written in self.cursor.take_while(|c| c != ')' && c != '\n').split(',') {
                let name = written.rsplit(|c| !is_in_a_name(c)).find(|word| !word.is_empty());
                let is_reference = written.trim_start().starts_with("ref ");
                parameters.extend(name.map(|name| Parameter { name: name.into(), is_reference }));
            }
            self.cursor.eat(")");
        }
        self.cursor.take_while(|c| "= \t".contains(c));
        self.end_line()?;
        Ok(Section { line, path, is_function, parameters, body: self.statements()? })
    }

    /// Reads lines up to the next knot or, inside braces, up to the next branch or their end.
    fn statements(&mut self) -> Result<Vec<Statement>> {
        let mut all = Vec::new();
        loop {
            self.cursor.skip_blank_lines();
            let (line, is_at_a_dash) = (self.line(), self.is_at_a_dash());
            let kind = match self.cursor.peek() {
                None => return Ok(all),
                Some('=') if self.braces == 0 => return Ok(all),
                Some(c) if self.braces > 0 && (c == '}' || is_at_a_dash) => return Ok(all),
                Some('-') if is_at_a_dash => self.gather()?,
                Some('*' | '+') => self.choice()?,
                Some('~') => self.logic()?,
                _ => {
                    if !self.declaration(&mut all)? {
                        self.content_line(&mut all)?;
                    }
                    continue;
                }
            };
            all.push(Statement { line, kind });
        }
    }

    fn is_at_a_dash(&self) -> bool {
        self.cursor.is_at("-") && !self.cursor.is_at("->")
    }

    /// Passes the marks that start a choice or a gather, and gives their number.
    fn depth(&mut self, is_at_one: impl Fn(&Self) -> bool) -> Result<usize> {
        let mut depth = 0;
        while is_at_one(self) {
            self.cursor.take_char();
            self.cursor.skip_spaces();
            depth += 1;
        }
        if depth > MAX_DEPTH { Err(self.too_deep("choices")) } else { Ok(depth) }
    }

    fn too_deep(&self, what: &str) -> Error {
        self.error(&format!("{what} are nested too deeply. The limit is {MAX_DEPTH} levels."))
    }

    fn label(&mut self) -> Option<String> {
        let mut ahead = self.cursor;
        let name = ahead.eat("(").then(|| ahead.name()).flatten().filter(|_| ahead.eat(")"))?;
        self.cursor = ahead;
        Some(name.into())
    }

    fn gather(&mut self) -> Result<Kind> {
        Ok(Kind::Gather { depth: self.depth(Self::is_at_a_dash)?, label: self.label() })
    }

    fn choice(&mut self) -> Result<Kind> {
        let (is_sticky, bullet) = (self.cursor.is_at("+"), self.cursor.peek());
        let (depth, label) = (self.depth(|parser| parser.cursor.peek() == bullet)?, self.label());
        // The conditions and the words may each start on a line of their own.
        let mut conditions = Vec::new();
        if label.is_some() {
            self.cursor.eat("\n");
        }
        loop {
            let mut ahead = self.cursor;
            let Some(condition) = ahead.eat("{").then(|| ahead.expression()).flatten().filter(|_| ahead.eat("}"))
            else {
                break;
            };
            conditions.push(condition);
            self.cursor = ahead;
            self.cursor.eat("\n");
        }
        self.cursor.skip_spaces();
        let (start, mut offered, mut chosen) = (self.inline("[")?, Vec::new(), Vec::new());
        if self.cursor.eat("[") {
            offered = self.inline("]")?;
            if !self.cursor.eat("]") {
                return Err(self.error("a choice's [ has no ] after it."));
            }
            chosen = self.inline("")?;
        }
        self.diverts(&mut chosen)?;
        chosen.push(Statement { line: self.line(), kind: Kind::Newline });
        self.end_line()?;
        Ok(Kind::Choice(Choice { id: self.new_id(), depth, is_sticky, label, conditions, start, offered, chosen }))
    }

    fn logic(&mut self) -> Result<Kind> {
        self.cursor.eat("~");
        let kind = self.logic_after_the_mark();
        let kind = kind.ok_or_else(|| self.error("what follows the ~ is not an assignment or a call."))?;
        self.end_line().map(|()| kind)
    }

    fn logic_after_the_mark(&mut self) -> Option<Kind> {
        if self.cursor.eat_word("return") {
            return Some(Kind::Return(self.cursor.expression()));
        }
        let (before, is_temporary) = (self.cursor, self.cursor.eat_word("temp"));
        let name = self.cursor.name().unwrap_or_default().to_owned();
        let stepped = |operator, by| Expression::binary(operator, Expression::Name(name.clone()), by);
        let value = match ["++", "--", "+=", "-=", "="].into_iter().find(|mark| self.cursor.eat(mark)) {
            Some("++") => stepped(Operator::Plus, Expression::number(1)),
            Some("--") => stepped(Operator::Minus, Expression::number(1)),
            Some("+=") => stepped(Operator::Plus, self.cursor.expression()?),
            Some("-=") => stepped(Operator::Minus, self.cursor.expression()?),
            Some(_) => self.cursor.expression()?,
            None => {
                self.cursor = before;
                return self.cursor.expression().map(Kind::Evaluate);
            }
        };
        Some(Kind::Assign { name, value, is_temporary })
    }

    /// Reads a line that starts with one of Ink's keywords, and says whether this is one.
    fn declaration(&mut self, all: &mut Vec<Statement>) -> Result<bool> {
        let (line, mut ahead) = (self.line(), self.cursor);
        let keyword = ahead.name().filter(|_| ahead.rest.starts_with([' ', '\t', ':'])).unwrap_or_default();
        match keyword {
            "TODO" => _ = ahead.take_line(),
            "VAR" | "CONST" => {
                let name = ahead.name().filter(|_| ahead.eat("="));
                let Some((name, value)) = name.zip(ahead.expression()) else {
                    return Err(self.error(&format!("write it like {keyword} gold = 10.")));
                };
                let (is_constant, comment) =
                    (keyword == "CONST", self.comments.remove(&line.number).unwrap_or_default());
                self.whole.script.globals.push(Global { line, name: name.into(), value, is_constant, comment });
            }
            "LIST" | "EXTERNAL" => {
                let mut text = ahead.take_line().to_owned();
                while text.trim_end().ends_with([',', '=']) && ahead.eat("\n") {
                    text += ahead.take_line();
                }
                let names = text.split(|c| !is_in_a_name(c)).filter(|name| !name.is_empty()).map(String::from);
                let names: Vec<_> = names.take(if keyword == "LIST" { usize::MAX } else { 1 }).collect();
                let what = if keyword == "LIST" { "The list" } else { "The game's own function" };
                let message = format!("{what} {} is left out.", names.first().map_or("", String::as_str));
                all.push(Statement { line, kind: Kind::Lost(message) });
                self.whole.script.foreign_names.extend(names);
            }
            "INCLUDE" => {
                let name = ahead.take_line().trim();
                if !self.whole.script.files.iter().any(|known| known == name) {
                    let text = (self.include)(name).map_err(|error| self.error(&error.message))?;
                    all.extend(file(self.whole, name, &text, self.include)?);
                }
            }
            _ => return Ok(false),
        }
        self.cursor = ahead;
        self.end_line().map(|()| true)
    }
}
