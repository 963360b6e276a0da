//! Splits a PowerShell or cmd line into commands and words, and notes any syntax beyond that.

use crate::policy::Grammar;
use crate::policy::values::{Argument, Shape};

const OPERATORS: &[&str] = &["&&", "||", ">&", ">>", "$(", "&", "|", ">", "<", "(", ")", "\n", "\r"];
const POWERSHELL_OPERATORS: &[&str] = &[";", "{", "}", "`"];

#[derive(Default)]
pub struct Line<'a> {
    pub steps: Vec<Step<'a>>,
    /// Each operator, with the offset at which it ends.
    pub operators: Vec<(&'static str, usize)>,
    pub unquoted: String,
    /// The first thing that keeps the line from being simple commands joined by `&&`.
    pub complex: Option<String>,
}

#[derive(Default)]
pub struct Step<'a> {
    pub words: Vec<Argument>,
    /// The files that its output is sent to.
    pub outputs: Vec<Argument>,
    pub after_success: bool,
    pub source: &'a str,
}

#[derive(Default)]
struct Lexer<'a> {
    line: Line<'a>,
    step: Step<'a>,
    word: Option<Argument>,
    /// The redirection that the next word belongs to.
    redirection: Option<&'static str>,
}

pub fn lex(text: &str, grammar: Grammar) -> Line<'_> {
    let text = text.trim_end();
    let powershell = grammar == Grammar::PowerShell;
    let mut lexer = Lexer::default();
    let (mut at, mut step_start, mut quote, mut opened_word) = (0, 0, None, false);
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        let operators = OPERATORS.iter().chain(POWERSHELL_OPERATORS.iter().filter(|_| powershell));
        let live = |operator: &&str| match quote {
            None => powershell || *operator != "$(",
            Some('"') if powershell => matches!(*operator, "$(" | "`"),
            Some(_) => !powershell && matches!(*operator, "\n" | "\r"),
        };
        if let Some(operator) = operators.copied().find(|operator| rest.starts_with(operator) && live(operator)) {
            let start = at;
            at += operator.len();
            lexer.line.operators.push((if operator == "\r" { "\n" } else { operator }, at));
            if operator == "`" {
                lexer.complex(operator);
                at += text[at..].chars().next().map_or(0, char::len_utf8);
            } else if operator.starts_with('>') || (operator == "<" && !powershell) {
                lexer.redirect(operator);
            } else {
                lexer.end_step(&text[step_start..start], operator);
                (step_start, quote) = (at, quote.filter(|_| powershell));
            }
            continue;
        }
        at += c.len_utf8();
        // PowerShell also takes typographic quotes and dashes for the plain ones.
        let odd = match powershell {
            true => {
                matches!(c, '\u{2018}'..='\u{201e}')
                    || (quote.is_none()
                        && (matches!(c, '\u{2013}'..='\u{2015}')
                            || rest.starts_with("--%")
                            || (c == '@' && lexer.word.is_none())))
            }
            false => (c == '^' && quote.is_none()) || (matches!(c, '%' | '!') && text[at..].contains(c)),
        };
        if odd || (quote.is_none() && c != ' ' && c != '\t' && (c.is_control() || c.is_whitespace())) {
            lexer.complex(c.encode_utf8(&mut [0; 4]));
        }
        match quote {
            Some(open) if c == open && powershell && text[at..].starts_with(open) => {
                at += 1;
                lexer.push(c, false);
            }
            Some(open) if c == open => {
                quote = None;
                // PowerShell ends a word that starts with a quote at the closing one.
                if powershell && opened_word {
                    lexer.end_word();
                }
            }
            Some(open) => lexer.push(c, if powershell { c == '$' && open == '"' } else { odd }),
            None if c == '"' || (c == '\'' && powershell) => {
                quote = Some(c);
                opened_word = lexer.word.is_none();
                lexer.word.get_or_insert_with(|| Argument::literal(""));
            }
            None if c.is_whitespace() => lexer.end_word(),
            None if c == '#' && powershell && lexer.word.is_none() => {
                at += text[at..].find(['\n', '\r']).unwrap_or(text.len() - at)
            }
            None => {
                lexer.line.unquoted.push(c);
                lexer.push(c, if powershell { matches!(c, '$' | '*' | '?' | '[') } else { odd });
                if powershell
                    && let Some(word) = &mut lexer.word
                    && (c == ',' || (c == '$' && word.text == "$"))
                {
                    (word.shapes, word.several) = (vec![Shape::ANYTHING], true);
                }
            }
        }
    }
    if let Some(open) = quote {
        lexer.complex(open.encode_utf8(&mut [0; 4]));
    }
    lexer.end_step(&text[step_start..], "&&");
    lexer.line
}

impl<'a> Lexer<'a> {
    fn complex(&mut self, found: &str) {
        self.line.complex.get_or_insert_with(|| found.into());
    }

    /// Adds a character to the word. Once one `expands`, such as `$`, the rest of the word is not known.
    fn push(&mut self, c: char, expands: bool) {
        let word = self.word.get_or_insert_with(|| Argument::literal(""));
        word.text.push(c);
        word.computed |= expands;
        for shape in &mut word.shapes {
            shape.append(&if word.computed { Shape::ANYTHING } else { Shape::exactly(c) });
        }
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        self.line.unquoted.push(' ');
        match self.redirection.take() {
            None => self.step.words.push(word),
            Some("<") => {}
            Some(">&") if word.is("1") || word.is("2") => {}
            Some(">&") => self.complex(">&"),
            Some(_) => self.step.outputs.push(word),
        }
    }

    fn redirect(&mut self, operator: &'static str) {
        self.word
            .take_if(|word| word.text.len() == 1 && word.text.starts_with(|c: char| c.is_ascii_digit() || c == '*'));
        self.end_word();
        self.redirection = Some(operator);
    }

    fn end_step(&mut self, source: &'a str, operator: &str) {
        self.end_word();
        if operator != "&&" {
            self.complex(operator);
        }
        let next = Step { after_success: operator == "&&", ..Step::default() };
        self.line.steps.push(Step { source, ..std::mem::replace(&mut self.step, next) });
    }
}
