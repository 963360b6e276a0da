//! Visits every command in a parsed script.

use crate::policy::commands::Caller;
use crate::policy::rules::brief;
use crate::policy::values::{Fact, Places, Shape};
use crate::policy::{Grammar, Judge, Verdict};
use crate::syntax::{Assignment, Command, CommandKind, List, Part, Pipeline, Separator, Word};

impl Judge<'_> {
    pub fn list(&mut self, list: &List) -> Verdict {
        let settled = self.state.settled.len();
        let chains: Vec<_> =
            list.split_inclusive(|pipeline| !matches!(pipeline.followed_by, Separator::And | Separator::Or)).collect();
        let mut settled_until = 0;
        for (index, chain) in chains.iter().enumerate() {
            // Functions defined one after another may call each other, and themselves.
            if index >= settled_until {
                let functions: Vec<_> = chains[index..].iter().map_while(|chain| defined_function(chain)).collect();
                settled_until = index + functions.len();
                for name in functions {
                    self.state.note(Fact::Function(name.into()));
                    self.state.settled.push(Fact::Function(name.into()));
                }
            }
            if chain.last().is_some_and(|last| last.followed_by == Separator::Background) {
                self.in_subshell(|judge| judge.chain(chain))?;
            } else {
                self.chain(chain)?;
            }
        }
        self.state.settled.truncate(settled);
        Ok(())
    }

    /// Judges pipelines joined by `&&` and `||`.
    fn chain(&mut self, chain: &[Pipeline]) -> Verdict {
        // Where the shell may be if the chain so far has succeeded, and if it has failed.
        let (mut succeeded, mut failed) = (self.folders.replace(Places::new()), Places::new());
        let mut separator = Separator::And;
        let mut always_settled = None;
        for pipeline in chain {
            if separator == Separator::Or {
                self.state.settled.truncate(always_settled.unwrap_or(usize::MAX));
            }
            let settled = self.state.settled.len();
            self.folders.places = std::mem::take(if separator == Separator::Or { &mut failed } else { &mut succeeded });
            match pipeline.commands.as_slice() {
                [only] => self.command(only)?,
                stages => self.stages(stages)?,
            }
            let (on_success, on_failure) =
                if pipeline.negated { (&mut failed, &mut succeeded) } else { (&mut succeeded, &mut failed) };
            on_failure.extend(self.folders.take_failed());
            on_success.extend(std::mem::take(&mut self.folders.places));
            if separator == Separator::Or {
                self.state.settled.truncate(settled);
            }
            always_settled.get_or_insert(self.state.settled.len());
            separator = pipeline.followed_by;
        }
        self.state.settled.truncate(always_settled.unwrap_or(usize::MAX));
        (self.folders.places, self.folders.failed) = (succeeded, Some(failed));
        Ok(())
    }

    fn stages(&mut self, stages: &[Command]) -> Verdict {
        let Some((last, others)) = stages.split_last() else { return Ok(()) };
        others.iter().try_for_each(|stage| self.in_subshell(|judge| judge.command(stage)))?;
        // zsh, and bash with lastpipe, run the last stage in the shell itself.
        self.perhaps(|judge| judge.command(last))
    }

    fn command(&mut self, command: &Command) -> Verdict {
        let outer = std::mem::replace(&mut self.part, brief(command.source));
        self.spend(0)?;
        let (mut may_not_start, written) = (false, self.written.len());
        for redirect in &command.redirects {
            may_not_start |= self.redirect(redirect)?;
        }
        // If one file was written, it holds the command's output, unless a substitution in a redirection wrote it.
        if self.written.len() == written + 1 && !command.redirects.iter().any(|to| to.source.contains(['(', '`'])) {
            self.written[written].text = self.spelled_output(command);
        }
        let run = |judge: &mut Self| match &command.kind {
            CommandKind::Simple { assignments, words } => judge.simple(assignments, words),
            compound => judge.nested(|judge| judge.compound(compound)),
        };
        if may_not_start {
            self.perhaps(run)?
        } else {
            run(self)?
        }
        self.part = outer;
        Ok(())
    }

    fn simple(&mut self, assignments: &[Assignment], words: &[Word]) -> Verdict {
        let arguments = self.arguments(words)?;
        for assignment in assignments {
            self.assignment(assignment)?;
            if words.is_empty() && assignment.subscript.is_none() && !assignment.appends {
                self.state.settled.push(Fact::Assigned(assignment.name.clone()));
            }
        }
        self.run(&arguments, Caller::Script)
    }

    fn compound(&mut self, kind: &CommandKind) -> Verdict {
        match kind {
            CommandKind::Simple { assignments, words } => self.simple(assignments, words),
            CommandKind::Subshell(list) => self.in_subshell(|judge| judge.list(list)),
            CommandKind::Group(list) => self.list(list),
            CommandKind::If { branches, otherwise } => self.conditional(branches, otherwise),
            CommandKind::While { condition, body } => self.repeatedly(|judge| {
                judge.list(condition)?;
                judge.perhaps(|judge| judge.list(body))
            }),
            CommandKind::For { variable, values, body } => self.for_loop(variable, values.as_deref(), body),
            CommandKind::ArithmeticFor { header, body } => self.repeatedly(|judge| {
                judge.arithmetic(header)?;
                judge.list(body)
            }),
            CommandKind::Case { subject, arms } => {
                self.value(subject)?;
                arms.iter().try_for_each(|(patterns, body)| {
                    patterns.iter().try_for_each(|pattern| self.value(pattern).map(drop))?;
                    self.perhaps(|judge| judge.list(body))
                })
            }
            CommandKind::Arithmetic(expression) => self.arithmetic(expression),
            CommandKind::Test(words) => self.extended_test(words),
            CommandKind::Function { name, body } => {
                let Some(name) = name.bare() else {
                    return self
                        .unknowable("the function's name is not plain", "write it without quotes or expansions");
                };
                self.state.note(Fact::Function(name.into()));
                if name.starts_with("command_not_found_handle") {
                    self.state.assign("@", &[Shape::ANYTHING]);
                }
                self.later(|judge| judge.command(body))
            }
            CommandKind::Coprocess { name, body } => {
                if let Some(name) = name {
                    self.state.note(Fact::Array(name.clone()));
                    self.set_variable(name, &[Shape::NUMBER])?;
                    if self.grammar == Grammar::Zsh {
                        self.unknowable("zsh takes the name for a command", "leave it out")?;
                    }
                }
                self.in_subshell(|judge| judge.command(body))
            }
        }
    }

    fn conditional(&mut self, branches: &[(List, List)], otherwise: &List) -> Verdict {
        let mut ends = Vec::new();
        for (condition, body) in branches {
            self.list(condition)?;
            let failed = self.folders.take_failed();
            self.list(body)?;
            ends.push(self.folders.replace(failed));
        }
        self.list(otherwise)?;
        ends.into_iter().for_each(|places| self.folders.include(places));
        Ok(())
    }

    fn for_loop(&mut self, variable: &str, values: Option<&[Word]>, body: &List) -> Verdict {
        let mut shapes = match values {
            Some(words) => self.expand_all(words)?.into_iter().flat_map(|value| value.shapes).collect(),
            None => self.variable("@"),
        };
        let all_parts =
            |holds: fn(&Part) -> bool| values.is_some_and(|words| words.iter().flat_map(|word| &word.parts).all(holds));
        // An unquoted expansion that is empty is no value.
        if all_parts(|part| matches!(part, Part::Expansion { quoted: false, .. })) {
            shapes.retain(|shape| *shape != Shape::default());
        }
        if all_parts(|part| matches!(part, Part::Bare(_))) {
            self.check_value(variable, &shapes)?;
            self.state.assign_file_names(variable, &shapes);
        } else {
            self.set_variable(variable, &shapes)?;
        }
        // `select` leaves the variable empty when the answer is none of the values.
        if self.part.starts_with('s') {
            self.set_variable(variable, &[Shape::default()])?;
        }
        self.state.settled.push(Fact::Assigned(variable.into()));
        self.repeatedly(|judge| judge.list(body))?;
        self.state.settled.pop();
        Ok(())
    }
}

/// The function that a chain defines, if that is all it does.
fn defined_function<'s>(chain: &'s [Pipeline]) -> Option<&'s str> {
    let [Pipeline { commands, followed_by: Separator::Sequence, .. }] = chain else { return None };
    let [Command { kind: CommandKind::Function { name, .. }, .. }] = commands.as_slice() else { return None };
    name.bare().filter(|name| !name.contains(['/', '$']))
}
