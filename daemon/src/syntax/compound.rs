//! Compound commands: groups, loops, conditionals and functions.

use super::reader::{Parsed, Reader};
use super::words::Within;
use super::{CommandKind, List, Shells, Word};

pub const OPENING_KEYWORDS: &[&str] =
    &["{", "if", "while", "until", "for", "select", "case", "[[", "function", "coproc"];

impl<'a> Reader<'a> {
    /// Reads a compound command, if one starts here.
    pub fn compound(&mut self) -> Parsed<Option<CommandKind<'a>>> {
        let start = self.at;
        let Some(opening) = self.operator(&["("]).or_else(|| self.keyword(OPENING_KEYWORDS)) else { return Ok(None) };
        if matches!(opening, "select" | "[[" | "function" | "coproc") {
            self.doubt(start, Shells::Sh, "sh lacks this keyword; use bash");
        }
        let kind = self.nested(|reader| match opening {
            "(" => reader.parenthesised(start),
            "{" => reader.list_until("}").map(CommandKind::Group),
            "if" => reader.conditional(),
            "while" | "until" => reader.while_loop(),
            "for" | "select" => reader.for_loop(),
            "case" => reader.case(),
            "[[" => reader.test(),
            "coproc" => reader.coprocess(),
            _ => {
                reader.skip_blanks();
                reader.required_word().and_then(|name| reader.function(name, true))
            }
        });
        kind.map(Some)
    }

    fn at_compound(&mut self) -> bool {
        self.peek() == Some('(') || self.sees(|reader| reader.keyword(OPENING_KEYWORDS).is_some())
    }

    fn list_until(&mut self, closing: &'static str) -> Parsed<List<'a>> {
        let list = self.list()?;
        self.require_keyword(closing)?;
        Ok(list)
    }

    fn parenthesised(&mut self, start: usize) -> Parsed<CommandKind<'a>> {
        if let Some(expression) = self.arithmetic()? {
            self.doubt(start, Shells::Sh, "sh reads (( as two subshells; use $(( )) or bash");
            return Ok(CommandKind::Arithmetic(expression));
        }
        let doubled = self.peek() == Some('(');
        let list = self.list()?;
        self.require(")")?;
        // Bash reads this text twice, and the second time it misplaces here documents.
        if doubled && self.since(start).contains("<<") {
            self.doubt(start, Shells::All, "put a space between the two (");
        }
        Ok(CommandKind::Subshell(list))
    }

    fn conditional(&mut self) -> Parsed<CommandKind<'a>> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.list_until("then")?, self.list()?));
            match self.keyword(&["elif", "else", "fi"]) {
                Some("elif") => {}
                Some("else") => return Ok(CommandKind::If { branches, otherwise: self.list_until("fi")? }),
                Some(_) => return Ok(CommandKind::If { branches, otherwise: List::new() }),
                None => return Err(self.expected("fi")),
            }
        }
    }

    fn while_loop(&mut self) -> Parsed<CommandKind<'a>> {
        Ok(CommandKind::While { condition: self.list_until("do")?, body: self.list_until("done")? })
    }

    fn for_loop(&mut self) -> Parsed<CommandKind<'a>> {
        self.skip_blanks();
        if self.eat("(") {
            let header = self.arithmetic()?.ok_or_else(|| self.expected("(( ))"))?;
            return Ok(CommandKind::ArithmeticFor { header, body: self.loop_body()? });
        }
        let variable = self.name();
        if variable.is_empty() || self.at_word() {
            return Err(self.expected("a variable's name"));
        }
        self.skip_lines()?;
        let mut values = self.keyword(&["in"]).map(|_| Vec::new());
        if let Some(values) = &mut values {
            self.skip_blanks();
            while self.at_word() {
                values.push(self.word()?);
                self.skip_blanks();
            }
        }
        Ok(CommandKind::For { variable, values, body: self.loop_body()? })
    }

    fn loop_body(&mut self) -> Parsed<List<'a>> {
        self.skip_blanks();
        self.operator(&[";"]);
        self.skip_lines()?;
        match self.keyword(&["do", "{"]) {
            Some("do") => self.list_until("done"),
            Some(_) => self.list_until("}"),
            None => Err(self.expected("do")),
        }
    }

    fn case(&mut self) -> Parsed<CommandKind<'a>> {
        self.skip_blanks();
        let subject = self.required_word()?;
        self.skip_lines()?;
        self.require_keyword("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.keyword(&["esac"]).is_some() {
                return Ok(CommandKind::Case { subject, arms });
            }
            self.eat("(");
            let mut patterns = Vec::new();
            while patterns.is_empty() || self.eat("|") {
                self.skip_blanks();
                patterns.push(self.required_word()?);
                self.skip_blanks();
            }
            self.require(")")?;
            arms.push((patterns, self.list()?));
            if self.operator(&[";;&", ";;", ";&"]).is_none() {
                self.require_keyword("esac")?;
                return Ok(CommandKind::Case { subject, arms });
            }
        }
    }

    fn test(&mut self) -> Parsed<CommandKind<'a>> {
        let mut words = Vec::<Word>::new();
        loop {
            self.skip_lines()?;
            if self.keyword(&["]]"]).is_some() {
                return Ok(CommandKind::Test(words));
            } else if words.last().is_some_and(|word| word.bare() == Some("=~")) {
                words.push(self.word_within(Within::Regex)?);
            } else if self.at_word() {
                words.push(self.word()?);
            } else if self.eat_any(&["&&", "||", "(", ")", "<", ">"]).is_none() {
                return Err(self.expected("]]"));
            }
        }
    }

    fn coprocess(&mut self) -> Parsed<CommandKind<'a>> {
        self.skip_blanks();
        let mut name = String::new();
        let named = !self.at_compound()
            && self.attempt(|reader| {
                name = reader.name();
                let ended = !reader.at_word();
                reader.skip_blanks();
                ended && reader.at_compound()
            });
        let start = self.at;
        let body = Box::new(self.command()?);
        // Bash takes any word for the name, and then a keyword that here would pass for an argument.
        if let CommandKind::Simple { words, .. } = &body.kind
            && words.iter().take(2).any(|word| word.bare().is_some_and(|text| OPENING_KEYWORDS.contains(&text)))
        {
            self.doubt(start, Shells::All, "give the coprocess a plain name");
        }
        Ok(CommandKind::Coprocess { name: named.then_some(name), body })
    }

    /// Reads what follows a function's name.
    pub fn function(&mut self, name: Word<'a>, after_keyword: bool) -> Parsed<CommandKind<'a>> {
        self.skip_blanks();
        let has_parentheses = self.attempt(|reader| {
            let opened = reader.eat("(");
            reader.skip_blanks();
            opened && reader.eat(")")
        });
        if !has_parentheses && !after_keyword {
            return Err(self.expected("quotes around ("));
        }
        self.skip_lines()?;
        if !self.at_compound() {
            return Err(self.expected("a function's body"));
        }
        Ok(CommandKind::Function { name, body: Box::new(self.command()?) })
    }
}
