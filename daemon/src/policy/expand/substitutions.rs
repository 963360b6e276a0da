//! `$x`, `${…}`, `$(…)` and their kin: the commands that they run and the values that they give.

use crate::policy::argument::{Argument, Shape, capped, merged};
use crate::policy::judge::Judge;
use crate::policy::state::Fact;
use crate::policy::walk::Documents;
use crate::policy::{Grammar, Refusal};
use crate::syntax::{self, CommandKind, Expansion, List, Parameter, Target, Word, is_name};

impl Judge<'_> {
    pub fn substitution(&mut self, kind: &Expansion, source: &str, documents: Documents) -> Result<Argument, Refusal> {
        let mut value = Argument::computed(source, vec![Shape::ANYTHING]);
        self.nested(|judge| {
            match kind {
                Expansion::Parameter(parameter) => {
                    let every =
                        parameter.name == "@" || parameter.subscript.as_ref().is_some_and(|word| word.source == "@");
                    value.shapes = judge.parameter(parameter, documents)?;
                    value.several = parameter.prefix != "#"
                        && (every
                            || source.contains("@}")
                            || parameter.operand.source.contains('@')
                            || parameter.prefix == "!");
                }
                Expansion::Command(list) => {
                    judge.in_subshell(|judge| judge.list(list, documents))?;
                    value.shapes = judge.output(list, documents);
                }
                Expansion::Backticks(text) => {
                    judge.in_subshell(|judge| judge.text(text))?;
                    if let Ok(script) = syntax::parse(text, 1) {
                        value.shapes = judge.output(&script.list, &script.documents);
                    }
                }
                Expansion::Process(list) => {
                    judge.in_subshell(|judge| judge.list(list, documents))?;
                    value.shapes = vec![Shape { start: "/dev/fd/".into(), ..Shape::NUMBER }];
                }
                Expansion::Arithmetic(expression) => {
                    judge.arithmetic(expression, documents)?;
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

    fn parameter(&mut self, parameter: &Parameter, documents: Documents) -> Result<Vec<Shape>, Refusal> {
        let Parameter { prefix, name, subscript, operator, operand } = parameter;
        let whole_array = subscript.as_ref().is_some_and(|word| matches!(word.source, "@" | "*"));
        if let Some(subscript) = subscript.as_ref().filter(|_| !whole_array) {
            self.subscript(name, subscript, documents)?;
        }
        let operand_shapes = match *operator {
            ":" => self.arithmetic(operand, documents).map(|()| Vec::new())?,
            "" => Vec::new(),
            _ => self.value(operand, documents)?.shapes,
        };
        let assigns = operator.ends_with('=');
        if *operator == "@" && operand.text().contains(['P', '$', '`']) {
            self.evaluated_again("@P runs the commands in a variable's value", "print the value as it is")?;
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
                self.evaluated_again(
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
        // Elements and parameters are joined by spaces here, and zsh can edit a value with text that follows it.
        let reshaped =
            name == "*" || subscript.as_ref().is_some_and(|word| word.source == "*") || self.grammar == Grammar::Zsh;
        if reshaped {
            shapes = vec![merged(&shapes)];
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

    /// What a substituted command prints, for the few whose output has a known form.
    fn output(&mut self, list: &List, documents: Documents) -> Vec<Shape> {
        let unknown = vec![Shape::ANYTHING];
        let [pipeline] = list.as_slice() else { return unknown };
        let Some(last) = pipeline.commands.last() else { return unknown };
        let CommandKind::Simple { assignments, words } = &last.kind else { return unknown };
        let Some((name, arguments)) = words.split_first() else { return unknown };
        let Some(name) = name.bare() else { return unknown };
        let only_reads =
            last.redirects.iter().all(|redirect| redirect.replaces_stdin() || redirect.source == "2>/dev/null");
        if !assignments.is_empty() || !only_reads || self.state.may_hold(Fact::Function(name.into())) {
            return unknown;
        }
        let plain = |word: &Word| {
            word.literal()
                .filter(|_| !word.source.contains(['*', '?', '{', '[']) || word.source.starts_with(['\'', '"']))
        };
        let literals: Option<Vec<String>> = arguments.iter().map(plain).collect();
        let literals: Option<Vec<&str>> = literals.as_ref().map(|texts| texts.iter().map(String::as_str).collect());
        match (name, literals.as_deref(), last.redirects.as_slice()) {
            ("pwd", Some([]), _) => self.variable("PWD"),
            ("cat", Some([]), [redirect]) => match redirect.target {
                Target::Document(index) if !documents[index].strips_tabs => documents[index]
                    .body
                    .literal()
                    .map_or(unknown, |text| vec![Shape::exactly(text.trim_end_matches('\n'))]),
                _ => unknown,
            },
            ("mktemp", Some([] | ["-d"]), _) => vec![Shape::starting("/")],
            ("seq", None, _)
                if !arguments.iter().any(|word| word.text().starts_with('-')) && self.are_numbers(arguments) =>
            {
                vec![Shape::NUMBER]
            }
            (_, Some(arguments), _) if prints_numbers(name, arguments) => vec![Shape::NUMBER],
            _ => unknown,
        }
    }

    /// Whether each word is a number or a plain variable that holds one.
    fn are_numbers(&mut self, words: &[Word]) -> bool {
        words.iter().all(|word| {
            let text = word.text();
            match text.strip_prefix('$').map(|name| name.trim_matches(['{', '}'])) {
                Some(name) => is_name(name) && self.variable(name).iter().all(Shape::is_number),
                None => Shape::exactly(text).is_number(),
            }
        })
    }
}

fn prints_numbers(name: &str, arguments: &[&str]) -> bool {
    let is_number = |text: &&str| Shape::exactly(*text).is_number();
    match (name, arguments) {
        ("nproc", []) | ("id", ["-u" | "-g"]) | ("wc", ["-l" | "-w" | "-c" | "-m"]) => true,
        ("date", [format]) => {
            format.strip_prefix("+%").is_some_and(|fields| fields.chars().all(|c| "%0123456789sNYmdHMSj".contains(c)))
        }
        ("grep", ["-c", operands @ ..]) => operands.len() <= 2 && !operands.iter().any(|text| text.starts_with('-')),
        ("seq" | "echo", _) => arguments.iter().all(is_number),
        _ => false,
    }
}
