//! A place in a script's text.

use std::collections::HashMap;

/// It is cheap to copy, so the parser can look ahead and come back.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
    pub line: usize,
}

pub fn is_in_a_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Cursor<'a> {
    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.rest.starts_with(text)
    }

    pub fn is_at_a_lines_end(&self) -> bool {
        self.peek().is_none_or(|c| c == '\n')
    }

    pub fn advance(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        (self.rest, self.line) = (rest, self.line + taken.matches('\n').count());
        taken
    }

    pub fn take_char(&mut self) -> Option<char> {
        self.peek().inspect(|c| _ = self.advance(c.len_utf8()))
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        self.advance(self.rest.find(|c| !is_wanted(c)).unwrap_or(self.rest.len()))
    }

    pub fn take_line(&mut self) -> &'a str {
        self.take_while(|c| c != '\n')
    }

    pub fn skip_spaces(&mut self) {
        self.take_while(|c| c == ' ' || c == '\t');
    }

    pub fn skip_blank_lines(&mut self) {
        self.take_while(|c| " \t\n".contains(c));
    }

    /// Passes `text` and any spaces before it, or stays where it is.
    pub fn eat(&mut self, text: &str) -> bool {
        let mut ahead = *self;
        ahead.skip_spaces();
        let is_there = ahead.is_at(text);
        if is_there {
            ahead.advance(text.len());
            *self = ahead;
        }
        is_there
    }

    /// As [`Self::eat`], for a word that must not be the start of a longer one.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let is_there = ahead.eat(word) && !ahead.rest.starts_with(is_in_a_name);
        if is_there {
            *self = ahead;
        }
        is_there
    }

    pub fn name(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        ahead.skip_spaces();
        let name = ahead.take_while(is_in_a_name);
        name.contains(|c: char| !c.is_ascii_digit()).then(|| {
            *self = ahead;
            name
        })
    }

    /// Names with full stops between them.
    pub fn path(&mut self) -> Option<String> {
        let mut path = self.name()?.to_owned();
        loop {
            let mut ahead = *self;
            let Some(name) = ahead.eat(".").then(|| ahead.name()).flatten() else { return Some(path) };
            (path, *self) = (format!("{path}.{name}"), ahead);
        }
    }
}

/// Gives the text without its comments, with every line where it was, and each line's own comment by its number.
pub fn without_comments(text: &str) -> (String, HashMap<usize, String>) {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut cursor, mut kept, mut comments) = (Cursor { rest: &text, line: 1 }, String::new(), HashMap::new());
    while !cursor.rest.is_empty() {
        if cursor.is_at("//") {
            comments.insert(cursor.line, cursor.take_line()[2..].trim().to_owned());
        } else if cursor.is_at("/*") {
            let end = cursor.rest[2..].find("*/").map_or(cursor.rest.len(), |at| at + 4);
            kept.extend(cursor.advance(end).matches('\n'));
        } else {
            kept.extend(cursor.take_char());
        }
    }
    (kept, comments)
}
