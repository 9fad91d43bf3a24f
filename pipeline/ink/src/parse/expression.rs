//! Reads an expression. Where the text is none, each function gives `None` and the caller goes back.

use super::cursor::Cursor;
use crate::{
    expression::{Expression, Operator, Value},
    syntax::Written,
};

/// An expression has no more parts than this, which also bounds how deep it is.
const MAX_PARTS: usize = 200;
/// Each with Ink's precedence, which is not quite that of arithmetic. A mark comes before any shorter one that starts it.
const OPERATORS: [(&str, Operator, u8); 20] = [
    ("&&", Operator::And, 1),
    ("||", Operator::Or, 1),
    ("and", Operator::And, 1),
    ("or", Operator::Or, 1),
    ("==", Operator::Equal, 2),
    (">=", Operator::AtLeast, 2),
    ("<=", Operator::AtMost, 2),
    ("<", Operator::Below, 2),
    (">", Operator::Above, 2),
    ("!=", Operator::Unequal, 2),
    ("?", Operator::Contains, 3),
    ("has", Operator::Contains, 3),
    ("!?", Operator::Lacks, 3),
    ("hasnt", Operator::Lacks, 3),
    ("+", Operator::Plus, 4),
    ("-", Operator::Minus, 5),
    ("*", Operator::Times, 6),
    ("/", Operator::Over, 7),
    ("%", Operator::Remainder, 8),
    ("mod", Operator::Remainder, 8),
];

struct Reader<'a> {
    cursor: Cursor<'a>,
    parts: usize,
}

impl Cursor<'_> {
    pub fn expression(&mut self) -> Option<Written> {
        let mut reader = Reader { cursor: *self, parts: 0 };
        reader.above(0).inspect(|_| *self = reader.cursor)
    }
}

fn lost(what: &str) -> Option<Written> {
    Some(Expression::Lost(what.into()))
}

impl Reader<'_> {
    /// Reads as far as the operators bind more tightly than `precedence`.
    fn above(&mut self, precedence: u8) -> Option<Written> {
        let mut left = self.term()?;
        loop {
            let before = self.cursor;
            if self.cursor.eat("^") {
                self.term()?;
                left = lost("a list")?;
                continue;
            }
            let is_next = |&&(mark, ..): &&(&str, Operator, u8)| match mark.starts_with(char::is_alphabetic) {
                true => self.cursor.eat_word(mark),
                false => self.cursor.eat(mark),
            };
            let Some(&(_, operator, own)) = OPERATORS.iter().find(is_next).filter(|it| it.2 > precedence) else {
                self.cursor = before;
                return Some(left);
            };
            left = Expression::binary(operator, left, self.above(own)?);
        }
    }

    fn term(&mut self) -> Option<Written> {
        self.parts += 1;
        self.cursor.skip_spaces();
        if self.parts > MAX_PARTS {
            None
        } else if self.cursor.eat("->") {
            self.cursor.path().and(lost("a divert as a value"))
        } else if self.cursor.eat("-") {
            let negative = Expression::binary(Operator::Minus, Expression::number(0), self.term()?);
            Some(negative.constant().map_or(negative, Expression::Value))
        } else if self.cursor.eat("!") || self.cursor.eat_word("not") {
            Some(Expression::Not(self.term()?.into()))
        } else if self.cursor.eat("(") {
            let mut items = self.arguments()?;
            if items.len() == 1 { items.pop() } else { lost("a list") }
        } else if self.cursor.eat("\"") {
            self.text()
        } else if let Some(name) = self.cursor.path() {
            match name.as_str() {
                "true" | "false" => Some(Expression::Value(Value::Truth(name == "true"))),
                _ if self.cursor.eat("(") => Some(Expression::Call(name, self.arguments()?)),
                _ => Some(Expression::Name(name)),
            }
        } else {
            let digits = self.cursor.take_while(|c| c.is_ascii_digit() || c == '.');
            match digits.parse() {
                Ok(number) => Some(Expression::number(number)),
                Err(_) => digits.parse::<f64>().ok().and(lost("a decimal or very large number")),
            }
        }
    }

    /// Reads up to and including the closing bracket.
    fn arguments(&mut self) -> Option<Vec<Written>> {
        let mut arguments = Vec::new();
        while !self.cursor.eat(")") {
            if !arguments.is_empty() && !self.cursor.eat(",") {
                return None;
            }
            arguments.push(self.above(0)?);
        }
        Some(arguments)
    }

    fn text(&mut self) -> Option<Written> {
        let (mut text, mut varies) = (String::new(), false);
        let mut braces = 0_usize;
        loop {
            match self.cursor.take_char().filter(|&c| c != '\n')? {
                '}' if braces > 0 => braces -= 1,
                '"' if braces > 0 => {}
                '"' if varies => return lost("a string with logic in it"),
                '"' => return Some(Expression::Value(Value::Text(text))),
                '\\' => text.extend(self.cursor.take_char()),
                '{' => (varies, braces) = (true, braces + 1),
                c => text.push(c),
            }
        }
    }
}
