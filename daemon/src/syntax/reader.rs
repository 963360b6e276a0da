//! The parser's position in the text, and the steps that every part of the grammar shares.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Document, Doubt, Script, Shells, SyntaxError, is_name_char};

pub(super) type Parsed<T> = Result<T, SyntaxError>;

#[derive(Default)]
pub(super) struct Reader<'a> {
    /// The text being parsed. While a here document is read, it ends where the document does.
    pub text: &'a str,
    pub at: usize,
    pub found: Script<'a>,
    /// Here documents whose text starts after the next line break.
    pub pending: Vec<Rc<Document<'a>>>,
    /// Offsets of each `((` that proved to open two subshells, so that none is tried as arithmetic twice.
    pub not_arithmetic: HashSet<usize>,
    pub in_substitution: bool,
    depth: usize,
    max_depth: usize,
}

pub(super) fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, max_depth: usize) -> Self {
        Self { text, max_depth, ..Self::default() }
    }

    pub fn script(mut self) -> Parsed<Script<'a>> {
        if let Some(offset) = self.text.find('\0') {
            self.at = offset;
            return Err(self.expected("text without a NUL"));
        }
        self.found.list = self.list()?;
        match self.peek() {
            None => Ok(self.found),
            Some(_) => Err(self.expected("a command")),
        }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    /// The next character. A backslash before a line break joins lines, even in the middle of an operator.
    pub fn peek(&mut self) -> Option<char> {
        while self.rest().starts_with("\\\n") {
            self.at += 2;
        }
        self.rest().chars().next()
    }

    /// Takes the next character as it stands.
    pub fn take(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        let mut taken = String::new();
        while self.peek().is_some_and(&wanted) {
            taken.extend(self.take());
        }
        taken
    }

    /// Takes a variable's name, or nothing.
    pub fn name(&mut self) -> String {
        match self.peek() {
            Some('0'..='9') => String::new(),
            _ => self.take_while(is_name_char),
        }
    }

    /// Runs `step`, and goes back to where it started if it returns false.
    pub fn attempt(&mut self, step: impl FnOnce(&mut Self) -> bool) -> bool {
        let start = self.at;
        let taken = step(self);
        if !taken {
            self.at = start;
        }
        taken
    }

    /// Looks ahead: runs `step`, and always goes back to where it started.
    pub fn sees(&mut self, step: impl FnOnce(&mut Self) -> bool) -> bool {
        let start = self.at;
        let seen = step(self);
        self.at = start;
        seen
    }

    pub fn eat(&mut self, wanted: &str) -> bool {
        self.peek();
        self.attempt(|reader| wanted.chars().all(|c| reader.peek() == Some(c) && reader.take().is_some()))
    }

    pub fn eat_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        let next = self.peek()?;
        choices.iter().copied().find(|choice| choice.starts_with(next) && self.eat(choice))
    }

    /// Takes the first of `choices` that comes next and records it as an operator.
    pub fn operator(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        self.eat_any(choices).inspect(|operator| self.found.operators.push((operator, self.at)))
    }

    pub fn at_process_substitution(&mut self) -> bool {
        self.sees(|reader| reader.eat_any(&["<(", ">("]).is_some())
    }

    pub fn at_word(&mut self) -> bool {
        self.peek().is_some_and(|c| !ends_word(c)) || self.at_process_substitution()
    }

    /// Takes the first of `choices` that comes next as a whole, unquoted word.
    pub fn keyword(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        let next = self.peek()?;
        let mut choices = choices.iter().copied();
        choices
            .find(|choice| choice.starts_with(next) && self.attempt(|reader| reader.eat(choice) && !reader.at_word()))
    }

    pub fn require_keyword(&mut self, keyword: &'static str) -> Parsed<()> {
        self.keyword(&[keyword]).map(drop).ok_or_else(|| self.expected(keyword))
    }

    pub fn require(&mut self, wanted: &'static str) -> Parsed<()> {
        if self.eat(wanted) { Ok(()) } else { Err(self.expected(wanted)) }
    }

    /// Skips spaces and a comment, up to the end of the line.
    pub fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(' ' | '\t')) {
            self.at += 1;
        }
        if self.peek() == Some('#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    /// Skips blanks, line breaks and the here documents that start after them.
    pub fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_documents()?;
            self.skip_blanks();
        }
        Ok(())
    }

    /// Runs `step` one level deeper. Every cycle in the grammar passes through here, which bounds the stack.
    pub fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == self.max_depth {
            return Err(SyntaxError::TooDeep { limit: self.max_depth });
        }
        self.depth += 1;
        let parsed = step(self);
        self.depth -= 1;
        parsed
    }

    pub fn doubt(&mut self, start: usize, shells: Shells, advice: &'static str) {
        self.found.doubts.push(Doubt { source: self.since(start), shells, advice });
    }

    pub fn expected(&self, expected: &'static str) -> SyntaxError {
        let line = 1 + self.text[..self.at].matches('\n').count();
        SyntaxError::Expected { expected, line, offset: self.at }
    }
}
