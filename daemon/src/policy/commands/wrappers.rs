//! Wrappers such as `env` and `timeout`, whose options are all known, and which run the words after them.

use super::Caller;
use crate::policy::values::{Argument, Fact, Options, Shape, joined_arguments, without_leading};
use crate::policy::{Judge, Verdict};
use crate::programs::{self, OptionTable, Property, properties};

impl Judge<'_> {
    pub fn wrapper(&mut self, name: &str, table: OptionTable, arguments: &[Argument]) -> Verdict {
        let has = |property| programs::has(name, property);
        // setarch takes the architecture before its options.
        let starts_with_operand =
            has(Property::MaySkipOperand) && arguments.first().is_some_and(|first| !first.may_start_with("-"));
        let Some(options) = self.options(table, &arguments[usize::from(starts_with_operand)..])? else { return Ok(()) };
        let is_inert = |property| matches!(property, Property::InertWith(names) if options.has(names));
        if options.has("help version") || properties(name, None).any(is_inert) {
            return Ok(());
        }
        properties(name, None).try_for_each(|property| match property {
            Property::FolderIn(option) => options.values(option).try_for_each(|folder| self.start_in(folder)),
            Property::ReportsTo(option) => options.values(option).try_for_each(|file| self.report_file(file)),
            _ => Ok(()),
        })?;
        let (skipped, mut words) =
            options.operands.split_at(usize::from(has(Property::SkipsOperand)).min(options.operands.len()));
        // Newer versions of chrt let the priority be left out.
        if skipped.iter().any(|operand| operand.several || (name == "chrt" && !operand.is_number())) {
            return self
                .unknowable("where its command starts is not known", "write out the operand before the command");
        }
        let is_env = matches!(name, "env" | "genv");
        if is_env {
            words = without_leading("-", words);
        }
        if name == "sudo" || (is_env && (!options.found.is_empty() || words.len() < options.operands.len())) {
            self.state.note(Fact::EnvironmentReplaced);
        }
        if is_env && let Some(line) = options.values("S").next() {
            return self.split_string(line, &options);
        }
        while has(Property::Assigns)
            && let Some(word) = words.first().filter(|word| !word.several)
        {
            let Some(pairs) = word.shapes.iter().map(Shape::split_assignment).collect::<Option<Vec<_>>>() else {
                break;
            };
            pairs.into_iter().try_for_each(|(variable, value)| self.set_variable(variable, &[value]))?;
            words = &words[1..];
        }
        self.wrapped_command(name, &options, words)
    }

    fn report_file(&mut self, file: &Argument) -> Verdict {
        if file.may_start_with("|") || file.may_start_with("!") {
            self.unknowable("the output may go to a command", "name a file")?;
        }
        self.write(file, false)
    }

    fn wrapped_command(&mut self, name: &str, options: &Options, words: &[Argument]) -> Verdict {
        let sudo_shell = name == "sudo" && options.has("i s");
        if name == "chroot" || (name == "sudo" && options.has("i")) {
            self.start_in(&Argument::unknown_words())?;
        }
        match (name, words) {
            ("xargs" | "gxargs", [_, ..]) => self.xargs(options, words),
            ("watch", _) if !options.has("x") => self.code_in_sh(&joined_arguments(words)),
            ("flock", [option, code]) if option.is("-c") || option.is("--command") => self.code_in_sh(code),
            (_, []) if sudo_shell || programs::has(name, Property::ElseShell) => self.shell_on_stdin(),
            _ if sudo_shell && words.iter().any(|word| word.may_contain(&['$'])) => {
                self.unknowable("sudo's shell expands the arguments again", "leave out -i and -s")
            }
            _ if sudo_shell || programs::has(name, Property::BeforeBuiltins) => {
                self.nested(|judge| judge.run(words, Caller::Builtin))
            }
            _ => self.run_inner(words),
        }
    }

    fn xargs(&mut self, options: &Options, words: &[Argument]) -> Verdict {
        let mut words = words.to_vec();
        for (_, marker) in options.found.iter().filter(|(name, _)| matches!(*name, "I" | "i" | "J")) {
            let Some(marker) = marker.as_ref().map_or(Some("{}"), Argument::known).filter(|marker| !marker.is_empty())
            else {
                return self.unknowable("the text that xargs replaces is computed", "write it out");
            };
            words = words.iter().map(|word| word.with_replaced(marker, &[Shape::ANYTHING])).collect();
        }
        // A later -L or -n cancels -I.
        if !options.has("I i") || options.has("L l n") {
            words.push(Argument::unknown_words());
        }
        self.run_inner(&words)
    }

    /// Judges `env -S 'a b'`, which puts the words of its string in the option's place.
    fn split_string(&mut self, line: &Argument, options: &Options) -> Verdict {
        let is_last = options.found.iter().position(|(name, _)| *name == "S") == Some(options.found.len() - 1);
        let is_plain = |text: &&str| is_last && !text.contains(['\\', '$', '#', '\r', '\x0b', '\x0c']);
        let Some(words) = line.known().filter(is_plain).and_then(shlex::split) else {
            return self
                .unknowable("env splits this string in a way of its own", "give the words as separate arguments");
        };
        let words: Vec<_> = words.into_iter().map(Argument::literal).chain(options.operands.iter().cloned()).collect();
        self.nested(|judge| judge.program("env", &words))
    }
}
