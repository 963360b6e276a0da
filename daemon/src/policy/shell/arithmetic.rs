//! Text that bash evaluates a second time: arithmetic, subscripts, and arguments that name variables.
//!
//! Arithmetic reads a variable's value as more arithmetic, and a subscript in it runs commands: with
//! `x='a[$(rm f)]'`, `$((x))` removes `f`. So every value that reaches it must be known to be a number.

use crate::policy::rules::brief;
use crate::policy::values::{Argument, Fact, Gap, Shape};
use crate::policy::{Judge, Refusal, Verdict};
use crate::syntax::{Part, Word, is_name, is_name_char};

const NUMERIC_COMPARISONS: &[&str] = &["-eq", "-ne", "-lt", "-le", "-gt", "-ge"];

/// Stands for a number that is not known yet.
const SOME_NUMBER: char = '\0';

impl Judge<'_> {
    pub fn arithmetic(&mut self, expression: &Word) -> Verdict {
        let mut text = String::new();
        for part in &expression.parts {
            match part {
                Part::Bare(piece) | Part::Quoted(piece) => text.push_str(piece),
                Part::Expansion { kind, source, .. } => {
                    if !self.substitution(kind, source)?.is_number() {
                        self.not_a_number(source)?;
                    }
                    text.push(SOME_NUMBER);
                }
            }
        }
        self.expression(&text)
    }

    /// Judges a value that will be evaluated as arithmetic.
    pub fn evaluated(&mut self, value: &Argument) -> Verdict {
        value.shapes.iter().try_for_each(|shape| match shape.gap {
            Gap::None => self.expression(&shape.start),
            Gap::Number => self.expression(&format!("{}{SOME_NUMBER}{}", shape.start, shape.end)),
            Gap::Anything => self.not_a_number(&value.text),
        })
    }

    fn expression(&mut self, text: &str) -> Verdict {
        if text.contains(['$', '`']) || (text.contains('~') && text.contains('[')) {
            return self.not_a_number(text);
        }
        let text = text.replace(['"', '\'', '\\'], "");
        let steps = text.contains("++") || text.contains("--");
        let in_token = |c: char| is_name_char(c) || matches!(c, SOME_NUMBER | '#' | '@');
        let mut rest = text.as_str();
        while let Some(start) = rest.find(in_token) {
            let length = rest[start..].find(|c| !in_token(c)).unwrap_or(rest.len() - start);
            let token = rest[start..start + length].trim_start_matches([SOME_NUMBER, '#', '@']);
            rest = rest[start + length..].trim_start();
            if token.is_empty() || token.starts_with(|c: char| c.is_ascii_digit()) {
                continue;
            } else if !is_name(token) {
                return self.not_a_number(&token.replace(SOME_NUMBER, "…"));
            }
            self.spend(0)?;
            let operator = rest.trim_start_matches(['+', '-', '*', '/', '%', '&', '|', '^']);
            let assigns = (operator.starts_with('=') && !operator.starts_with("=="))
                || rest.starts_with("<<=")
                || rest.starts_with(">>=");
            if !(assigns && rest.starts_with('=')) {
                self.require_number(token)?;
            }
            if rest.starts_with('[') {
                self.note_array(token);
            }
            if assigns || steps || (rest.starts_with('[') && text.contains('=')) {
                self.set_variable(token, &[Shape::NUMBER])?;
            }
        }
        Ok(())
    }

    pub fn require_number(&mut self, name: &str) -> Verdict {
        if self.variable(name).iter().all(Shape::is_number) { Ok(()) } else { self.not_a_number(name) }
    }

    pub fn not_a_number(&self, source: &str) -> Verdict {
        self.may_hide_code(
            &format!("arithmetic runs any command in `{}`, which may not be a number", brief(source)),
            "compare with [ ], or write ${name//[^0-9]/} to keep only the digits",
        )
    }

    /// Judges the subscript of `array`, which is arithmetic unless the array is sure to be associative.
    pub fn subscript(&mut self, array: &str, subscript: &Word) -> Verdict {
        if self.is_associative(array) { self.value(subscript).map(drop) } else { self.arithmetic(subscript) }
    }

    pub fn is_associative(&mut self, name: &str) -> bool {
        self.state.settled.contains(&Fact::Associative(name.into()))
            && !self.state.may_hold(Fact::Indexed(name.into()))
            && !self.state.may_hold(Fact::Unset(name.into()))
    }

    /// Judges text that names a variable or an element, and returns the variable's name.
    pub fn variable_name<'n>(&mut self, text: &'n str) -> Result<&'n str, Refusal> {
        let Some((name, subscript)) = text.split_once('[') else { return Ok(text) };
        self.note_array(name);
        self.expression(&format!("[{subscript}"))?;
        Ok(name)
    }

    /// Judges an argument that names variables, and returns their names.
    pub fn variable_names(&mut self, argument: &Argument) -> Result<Vec<String>, Refusal> {
        let mut names = Vec::new();
        for shape in &argument.shapes {
            match shape.gap {
                Gap::None => names.push(self.variable_name(&shape.start)?.into()),
                // An element, as in `unset a[1]` or `unset "a[$i]"`.
                _ if !argument.computed
                    && argument.text.contains('[')
                    && !argument.text.contains(['*', '?'])
                    && !shape.start.is_empty() =>
                {
                    names.push(self.variable_name(&argument.text)?.into());
                }
                Gap::Number if shape.start.contains('[') => {
                    names.push(self.variable_name(&format!("{}{SOME_NUMBER}{}", shape.start, shape.end))?.into())
                }
                _ => self.unknowable("the variable's name is computed", "write the name out")?,
            }
        }
        Ok(names)
    }

    /// Judges `[[ … ]]`.
    pub fn extended_test(&mut self, words: &[Word]) -> Verdict {
        let bare = |index: Option<usize>| index.and_then(|index| words.get(index)).and_then(Word::bare);
        for (index, word) in words.iter().enumerate() {
            let value = self.value(word)?;
            let (before, after) = (bare(index.checked_sub(1)), bare(Some(index + 1)));
            if [before, after].into_iter().flatten().any(|word| NUMERIC_COMPARISONS.contains(&word)) {
                self.evaluated(&value)?;
            } else if matches!(before, Some("-v" | "-R")) && self.policy.has_lists() {
                self.variable_names(&value)?;
            }
        }
        Ok(())
    }

    /// Judges `test` and `[`, whose `-v` evaluates a subscript.
    pub fn test(&mut self, arguments: &[Argument]) -> Verdict {
        if !self.policy.has_lists() {
            return Ok(());
        }
        for (index, argument) in arguments.iter().enumerate() {
            if argument.several && argument.may_be("-v") && self.may_hide_subscript(argument) {
                self.may_hide_code(
                    &format!("`{}` may split into -v and a subscript", brief(&argument.text)),
                    "put it in double quotes",
                )?;
            }
            if index > 0 && arguments[index - 1].may_be("-v") && argument.may_contain(&['[']) {
                self.variable_names(argument)?;
            }
        }
        Ok(())
    }

    /// Whether to fear that an unquoted argument of `[` splits into `-v 'a[$(…)]'`, which runs a command.
    ///
    /// `[ -f $f ]` is too common to refuse outright, so file names are trusted, as scripts on disk are. So is any value
    /// under a deny list, which leaves far easier ways open, unless the command itself supplies a substitution.
    fn may_hide_subscript(&mut self, argument: &Argument) -> bool {
        let is_file_name = argument.text.split('$').skip(1).all(|rest| {
            let name = rest.trim_start_matches('{').split(|c| !is_name_char(c)).next().unwrap_or_default();
            self.state.settled.contains(&Fact::Assigned(name.into()))
                && !self.state.may_hold(Fact::HoldsText(name.into()))
                && !self.is_set_by_shell(name)
        }) && !argument.text.contains(['`', '!', '@', '\\']);
        self.state.may_hold(Fact::QuotesSubstitution)
            || (!is_file_name && self.layer(|rules| rules.allow.is_some()).is_some())
    }
}
