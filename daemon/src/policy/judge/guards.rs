//! The guards that look at a command's form: its length, its operators and its arguments.

use crate::policy::values::{Argument, Shape};
use crate::policy::{Judge, Refusal, Verdict};
use crate::syntax::{Part, Word};

/// A refusal quotes from this far before the operator, which puts it in the middle of the quoted part.
const BYTES_BEFORE_OPERATOR: usize = 60;

/// Each entry that names an operator, and the other operators that do the same thing and so are blocked with it.
const OPERATORS: &[(&str, &[&str])] = &[
    (";", &["\n", ";;", ";&", ";;&"]),
    ("&", &[]),
    ("|", &["|&", "||"]),
    ("&&", &[]),
    ("||", &[]),
    ("`", &["$("]),
    ("$(", &["`"]),
    ("$()", &["$(", "`"]),
    ("(", &["$(", "<(", ">("]),
    (")", &["(", "$(", "<(", ">("]),
    (">", &[">>", ">|", ">&", "&>", "&>>", "<>", ">("]),
    (">>", &["&>>"]),
    ("<", &["<<", "<<-", "<<<", "<&", "<>", "<("]),
    ("<<", &["<<-", "<<<"]),
];

impl Judge<'_> {
    /// Checks operators, each with the offset in `text` at which it ends.
    pub fn check_operators(&self, operators: &[(&str, usize)], text: &str) -> Verdict {
        for rules in &self.policy.layers {
            for entry in rules.blocked_operators.iter().map(|entry| entry.trim_matches(' ')) {
                let alike = OPERATORS.iter().find(|(name, _)| *name == entry).map_or(&[][..], |(_, alike)| alike);
                if let Some((found, end)) = operators.iter().find(|(found, _)| *found == entry || alike.contains(found))
                {
                    let part = &text[text.floor_char_boundary(end.saturating_sub(BYTES_BEFORE_OPERATOR))..];
                    let refusal =
                        Refusal::new(&format!("the blocked operator `{}`", entry.escape_debug()), rules, part);
                    return Err(match *found {
                        _ if *found == entry => refusal,
                        "\n" => refusal.advise("A line break between commands counts as that operator."),
                        _ => refusal.advise(format!("`{found}` counts as that operator.")),
                    });
                }
            }
        }
        Ok(())
    }

    pub fn check_unquoted_text(&self, word: &Word) -> Verdict {
        word.parts.iter().try_for_each(|part| match part {
            Part::Bare(text) => self.check_blocked_text(text),
            Part::Expansion { source, .. } => self.check_blocked_text(source.get(.."$(".len()).unwrap_or(source)),
            Part::Quoted(_) => Ok(()),
        })
    }

    /// Looks in unquoted text for entries of `blocked_operators` that are no operators, such as `$` or `*`.
    pub fn check_blocked_text(&self, text: &str) -> Verdict {
        for rules in &self.policy.layers {
            for entry in rules.blocked_operators.iter().map(|entry| entry.trim()) {
                if !entry.is_empty() && text.contains(entry) && !OPERATORS.iter().any(|(name, _)| *name == entry) {
                    return Err(Refusal::new(&format!("the blocked operator `{entry}`"), rules, &self.part));
                }
            }
        }
        Ok(())
    }

    pub fn check_arguments(&self, arguments: &[Argument]) -> Verdict {
        for rules in &self.policy.layers {
            for pattern in &rules.blocked_arguments {
                let mut texts = arguments.iter().flat_map(|argument| {
                    argument.shapes.iter().filter_map(Shape::exact).chain([argument.text.as_str()])
                });
                if texts.any(|text| pattern.matches(text)) {
                    return Err(Refusal::new(&format!("the blocked argument `{pattern}`"), rules, &self.part));
                }
            }
        }
        Ok(())
    }
}
