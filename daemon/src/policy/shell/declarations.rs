//! `declare`, `local`, `export` and their kin, which set variables and give them attributes.

use crate::policy::values::{Argument, Fact, Shape};
use crate::policy::{Grammar, Judge, Verdict};

impl Judge<'_> {
    pub fn declare(&mut self, builtin: &str, arguments: &[Argument]) -> Verdict {
        let is_flags = |argument: &&Argument| argument.known().is_some_and(|text| text.starts_with(['-', '+']));
        let groups: Vec<_> = arguments.iter().take_while(is_flags).map(Argument::start).collect();
        let flags: String = groups.iter().filter(|group| group.starts_with('-')).copied().collect();
        if flags.contains(['f', 'F']) && self.grammar != Grammar::Zsh {
            self.state.note(Fact::FunctionsExported);
            return Ok(());
        }
        if flags.contains('n') && builtin != "export" {
            self.unknowable("a name reference sets and evaluates other variables", "name the variable itself")?;
        }
        if self.grammar == Grammar::Zsh && flags.contains(|c| !"-aAgiprx".contains(c)) {
            self.unknowable("zsh gives these flags other meanings", "leave them out, or use bash")?;
        }
        // `export x` and `readonly x` keep x's value, while `local x` and `declare x` may start a new, empty variable.
        let keeps = matches!(builtin, "export" | "readonly") || flags.contains('p');
        // `local` fails outside a function.
        let is_in_place = builtin != "local" || self.deferred;
        let succeeds = is_in_place && !keeps && groups.len() == 1 && flags.chars().all(|c| "-Agrx".contains(c));
        for operand in &arguments[groups.len()..] {
            for shape in &operand.shapes {
                let (target, value) = match (shape.split_assignment(), shape.exact()) {
                    (Some((target, value)), _) => (target, Some(value)),
                    (None, Some(target)) => (target, None),
                    (None, None) => {
                        return self.unknowable(
                            "the variable's name is computed",
                            "write the name out, as in NAME=\"$value\"",
                        );
                    }
                };
                if target.contains('[') && !target.trim_end_matches('+').ends_with(']') {
                    return self
                        .unknowable("the subscript holds an assignment", "assign the element in a command of its own");
                }
                let name = self.variable_name(target.trim_end_matches('+'))?;
                if flags.contains('A') && succeeds {
                    self.state.settled.push(Fact::Associative(name.into()));
                } else if flags.contains(['a', 'A']) || operand.array {
                    self.note_array(name);
                } else if !keeps {
                    self.state.note(Fact::Indexed(name.into()));
                }
                match value {
                    Some(value) => {
                        self.declared_value(name, value, target.ends_with('+'), !keeps || flags.contains(['a', 'A']))?
                    }
                    None if keeps && !flags.contains('n') => {}
                    None if name == "PATH" => self.set_variable(name, &[Shape::default()])?,
                    None => self.state.assign(name, &[Shape::default()]),
                }
                if target == name && shape.start.contains('=') && flags.is_empty() && is_in_place {
                    self.state.settled.push(Fact::Assigned(name.into()));
                }
                self.attributes(name, &flags)?;
            }
        }
        Ok(())
    }

    fn declared_value(&mut self, name: &str, value: Shape, appends: bool, may_fill_array: bool) -> Verdict {
        let is_array = self.state.may_hold(Fact::Array(name.into()))
            || self.state.may_hold(Fact::Associative(name.into()))
            || self.is_set_by_shell(name)
            || self.state.settled.contains(&Fact::Associative(name.into()))
            || name == "PIPESTATUS";
        if may_fill_array && is_array && value.may_start_with("(") {
            self.may_hide_code(
                "a value in parentheses is expanded again as an array",
                "write name=(…) without quotes",
            )?;
        }
        if appends { self.append_to_variable(name, &[value]) } else { self.set_variable(name, &[value]) }
    }

    fn attributes(&mut self, name: &str, flags: &str) -> Verdict {
        if flags.contains('A') {
            self.state.note(Fact::Associative(name.into()));
        }
        if flags.contains(['l', 'u', 'c']) {
            self.set_variable(name, &[Shape::ANYTHING])?;
        }
        if flags.contains('i') {
            self.set_variable(name, &[Shape::NUMBER])?;
            self.require_number(name)?;
        }
        Ok(())
    }
}
