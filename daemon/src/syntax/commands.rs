//! Lists, pipelines and simple commands.

use super::reader::{Parsed, Reader};
use super::{Assignment, Command, CommandKind, List, Part, Pipeline, Separator, Shells, Word};

pub const CLOSING_KEYWORDS: &[&str] = &["then", "elif", "else", "fi", "do", "done", "esac", "}"];

/// Builtins whose arguments may be array assignments.
pub const DECLARATIONS: &[&str] = &["declare", "typeset", "local", "export", "readonly"];

impl<'a> Reader<'a> {
    /// Reads pipelines up to whatever closes the list, which is left for the caller.
    pub fn list(&mut self) -> Parsed<List<'a>> {
        let mut list = List::new();
        self.skip_lines()?;
        while !self.at_list_end() {
            let mut pipeline = self.pipeline()?;
            let end = self.at;
            let ends_case_arm = self.sees(|reader| reader.eat_any(&[";;", ";&"]).is_some());
            let operator = if ends_case_arm { None } else { self.operator(&["&&", "||", "&", ";"]) };
            pipeline.followed_by = match operator {
                Some("&&") => Separator::And,
                Some("||") => Separator::Or,
                Some("&") => Separator::Background,
                _ => Separator::Sequence,
            };
            list.push(pipeline);
            if operator.is_none() && self.peek() != Some('\n') {
                break;
            }
            self.skip_lines()?;
            match operator {
                Some("&&" | "||") if self.at_list_end() => return Err(self.expected("a command")),
                None if !self.at_list_end() => self.found.operators.push(("\n", end)),
                _ => {}
            }
        }
        Ok(list)
    }

    fn at_list_end(&mut self) -> bool {
        matches!(self.peek(), None | Some(')' | ';')) || self.sees(|reader| reader.keyword(CLOSING_KEYWORDS).is_some())
    }

    fn pipeline(&mut self) -> Parsed<Pipeline<'a>> {
        let mut pipeline = Pipeline { commands: Vec::new(), negated: false, followed_by: Separator::Sequence };
        let start = self.at;
        loop {
            if self.keyword(&["!"]).is_some() {
                pipeline.negated = !pipeline.negated;
                if self.peek() == Some('(') {
                    self.doubt(start, Shells::All, "put a space between ! and (");
                }
            } else if !self.attempt(Self::time_keyword) {
                break;
            }
            self.skip_blanks();
        }
        if self.at > start && matches!(self.peek(), None | Some('\n' | ';')) {
            return Ok(pipeline);
        }
        loop {
            pipeline.commands.push(self.command()?);
            if self.sees(|reader| reader.eat("||")) || self.operator(&["|&", "|"]).is_none() {
                return Ok(pipeline);
            }
            self.skip_lines()?;
        }
    }

    /// Takes the keyword `time` and its `-p`. With any other option it is the program of that name, as it is in sh.
    fn time_keyword(&mut self) -> bool {
        if self.keyword(&["time"]).is_none() {
            return false;
        }
        for option in ["-p", "--"] {
            self.skip_blanks();
            self.keyword(&[option]);
        }
        self.skip_blanks();
        !matches!(self.peek(), Some('-' | '\'' | '"' | '\\'))
    }

    /// Reads one command and the blanks after it.
    pub fn command(&mut self) -> Parsed<Command<'a>> {
        let start = self.at;
        let Some(kind) = self.compound()? else { return self.simple_command() };
        let mut command = Command { kind, redirects: Vec::new(), source: self.since(start) };
        self.skip_blanks();
        while let Some(redirect) = self.redirect()? {
            command.redirects.push(redirect);
            command.source = self.since(start);
            self.skip_blanks();
        }
        Ok(command)
    }

    fn simple_command(&mut self) -> Parsed<Command<'a>> {
        let start = self.at;
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::<Word>::new(), Vec::new());
        let mut source = "";
        let mut after_both_streams = false;
        loop {
            if let Some(redirect) = self.redirect()? {
                after_both_streams |= redirect.operator.starts_with('&');
                redirects.push(redirect);
            } else if !self.at_word() {
                break;
            } else if let Some(first) = words.first() {
                let declares = first.bare().is_some_and(|name| DECLARATIONS.contains(&name));
                words.push(if declares { self.declaration_word()? } else { self.word()? });
                if after_both_streams {
                    self.doubt(start, Shells::Sh, "write >file 2>&1 in place of &>file");
                }
            } else {
                match self.assignment_or_name()? {
                    Ok(assignment) => assignments.push(assignment),
                    Err(name) => words.push(name),
                }
            }
            source = self.since(start);
            self.skip_blanks();
        }
        if source.is_empty() {
            return Err(self.expected("a command"));
        }
        let kind = match words.pop_if(|_| self.peek() == Some('(')) {
            Some(name) if words.is_empty() && assignments.is_empty() && redirects.is_empty() => {
                self.function(name, false)?
            }
            Some(_) => return Err(self.expected("quotes around (")),
            None => CommandKind::Simple { assignments, words },
        };
        Ok(Command { kind, redirects, source })
    }

    /// Reads a word before the command's name, where bash lets `name[…]` run on over blanks and operators.
    fn assignment_or_name(&mut self) -> Parsed<Result<Assignment<'a>, Word<'a>>> {
        let start = self.at;
        let name = self.name();
        let subscript = if !name.is_empty() && self.eat("[") { Some(self.leading_subscript(start)?) } else { None };
        if !name.is_empty()
            && let Some(operator) = self.eat_any(&["=", "+="])
        {
            if subscript.is_some() || operator == "+=" {
                self.doubt(start, Shells::Sh, "sh has no arrays and no +=; use bash");
            }
            let value = if self.peek() == Some('(') { self.array()? } else { self.word()? };
            return Ok(Ok(Assignment { name, subscript, appends: operator == "+=", value }));
        }
        let Some(subscript) = subscript else {
            self.at = start;
            return self.word().map(Err);
        };
        let mut parts = vec![Part::Bare(name + "[")];
        parts.extend(subscript.parts);
        parts.push(Part::Bare("]".into()));
        parts.extend(self.word()?.parts);
        Ok(Err(Word { parts, source: self.since(start) }))
    }

    fn declaration_word(&mut self) -> Parsed<Word<'a>> {
        let start = self.at;
        let mut word = self.word()?;
        if word.bare().is_some_and(|text| text.ends_with('=')) && self.peek() == Some('(') {
            word.parts.extend(self.array()?.parts);
            word.source = self.since(start);
        }
        Ok(word)
    }
}
