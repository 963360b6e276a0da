//! `$x`, `${…}`, `$(…)` and their kin: the commands that they run and the values that they give.

use crate::policy::values::{Argument, Fact, Shape, capped, widened};
use crate::policy::{Grammar, Judge, Refusal};
use crate::syntax::{self, Expansion, Parameter, is_name};

impl Judge<'_> {
    pub fn substitution(&mut self, kind: &Expansion, source: &str) -> Result<Argument, Refusal> {
        let mut value = Argument::computed(source, vec![Shape::ANYTHING]);
        self.nested(|judge| {
            match kind {
                Expansion::Parameter(parameter) => {
                    let every =
                        parameter.name == "@" || parameter.subscript.as_ref().is_some_and(|word| word.source == "@");
                    value.shapes = judge.parameter(parameter)?;
                    value.several = parameter.prefix != "#"
                        && (every
                            || source.contains("@}")
                            || parameter.operand.source.contains('@')
                            || parameter.prefix == "!");
                }
                Expansion::Command(list) => {
                    judge.in_subshell(|judge| judge.list(list))?;
                    value.shapes = judge.printed_value(list);
                }
                Expansion::Backticks(text) => {
                    judge.in_subshell(|judge| judge.text(text))?;
                    // Only a command with nothing nested in it has a known output.
                    if let Ok(script) = syntax::parse(text, 1) {
                        value.shapes = judge.printed_value(&script.list);
                    }
                }
                Expansion::Process(list) => {
                    judge.in_subshell(|judge| judge.list(list))?;
                    value.shapes = vec![Shape { start: "/dev/fd/".into(), ..Shape::NUMBER }];
                }
                Expansion::Arithmetic(expression) => {
                    judge.arithmetic(expression)?;
                    value.shapes = vec![Shape::NUMBER];
                }
                Expansion::Array(_) => {
                    judge.unknowable("an array stands where none can", "assign it in a command of its own")?
                }
            }
            Ok(())
        })?;
        Ok(value)
    }

    fn parameter(&mut self, parameter: &Parameter) -> Result<Vec<Shape>, Refusal> {
        let Parameter { prefix, name, subscript, operator, operand } = parameter;
        let whole_array = subscript.as_ref().is_some_and(|word| matches!(word.source, "@" | "*"));
        if let Some(subscript) = subscript.as_ref().filter(|_| !whole_array) {
            self.subscript(name, subscript)?;
        }
        let operand_shapes = match *operator {
            ":" => self.arithmetic(operand).map(|()| Vec::new())?,
            "" => Vec::new(),
            _ => self.value(operand)?.shapes,
        };
        let assigns = operator.ends_with('=');
        if *operator == "@" && operand.text().contains(['P', '$', '`']) {
            self.may_hide_code("@P runs the commands in a variable's value", "print the value as it is")?;
        }
        if *operator == ":" && self.grammar == Grammar::Zsh && operand.source.starts_with(':') {
            self.unknowable("zsh reads :: as an assignment", "write the offset: ${x:0:n}")?;
        }
        if *prefix == "!" {
            let lists_names = matches!(*operator, "@" | "*") && operand.parts.is_empty();
            if whole_array && operator.is_empty() {
                let keyed = self.state.may_hold(Fact::Associative(name.clone()))
                    || self.is_set_by_shell(name)
                    || name.starts_with("BASH");
                return Ok(vec![if keyed { Shape::ANYTHING } else { Shape::NUMBER }]);
            }
            let plain = |shape: &Shape| shape.is_number() || shape.exact().is_some_and(is_name);
            if !lists_names && (assigns || !self.variable(name).iter().all(plain)) {
                self.may_hide_code(
                    "${!name} evaluates a variable's value as a name, subscript and all",
                    "name the variable itself",
                )?;
            }
            return Ok(vec![Shape::ANYTHING]);
        }
        if assigns {
            if subscript.is_some() {
                self.note_array(name);
            }
            self.set_variable(name, &operand_shapes)?;
        }
        if *prefix == "#" {
            return Ok(vec![Shape::NUMBER]);
        }
        let mut shapes = self.variable(name);
        // `$*` and `${a[*]}` join values with spaces, and in zsh the text after a value can edit it, as in `$x:h`.
        let reshaped =
            name == "*" || subscript.as_ref().is_some_and(|word| word.source == "*") || self.grammar == Grammar::Zsh;
        if reshaped {
            shapes = vec![widened(&shapes)];
        } else if subscript.is_some() && !whole_array {
            shapes.push(Shape::default());
        }
        Ok(match *operator {
            "" | ":?" | "?" => shapes,
            ":-" | ":=" => {
                capped(shapes.into_iter().filter(|shape| *shape != Shape::default()).chain(operand_shapes).collect())
            }
            "-" | "=" => capped([shapes, operand_shapes].concat()),
            ":+" | "+" => capped([vec![Shape::default()], operand_shapes].concat()),
            "/" if matches!(operand.source, "/[^0-9]/" | "/[!0-9]/" | "/[^0-9]" | "/[!0-9]") => vec![Shape::NUMBER],
            "#" | "%" | ":" if shapes.iter().all(|shape| shape.is_number() && !shape.start.contains('x')) => {
                vec![Shape::NUMBER]
            }
            _ => vec![Shape::ANYTHING],
        })
    }
}
