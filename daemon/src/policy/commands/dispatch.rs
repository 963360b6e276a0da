//! One command: applies the lists to it, then follows whatever it would run in turn.

use crate::policy::judge::Certainty;
use crate::policy::rules::brief;
use crate::policy::values::{Argument, Fact, Options, Shape, option_values, options_and_operands, parse_options};
use crate::policy::{Grammar, Judge, Refusal, Verdict};
use crate::programs::{OptionTable, Property, Runner, is_listed, launches, program_name, properties};

/// Who looks the command's name up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// The shell, which tries functions first.
    Script,
    /// `command` or `builtin`, which pass functions over.
    Builtin,
    /// Another program.
    Program,
}

impl Judge<'_> {
    /// Judges one simple command, whose words are already expanded.
    pub fn run(&mut self, words: &[Argument], caller: Caller) -> Verdict {
        let Some((first, arguments)) = words.split_first() else { return Ok(()) };
        self.spend(words.len())?;
        self.check_arguments(arguments)?;
        let Some((name, path)) = self.command_name(first)? else { return Ok(()) };
        if first.text.contains('/') && self.certainty != Certainty::Possible {
            self.program_file(first)?;
        }
        let in_shell = caller != Caller::Program && path.is_some_and(|path| !path.contains('/'));
        let function =
            path.filter(|path| caller == Caller::Script && self.state.may_hold(Fact::Function((*path).into())));
        let is_function = function.is_some_and(|function| self.is_sure_function(function));
        self.check_lists(&name, path, arguments, is_function)?;
        let follow = |judge: &mut Self| match path.filter(|_| in_shell) {
            Some(builtin) if judge.builtin(builtin, arguments)? => Ok(()),
            _ => judge.in_subshell(|judge| judge.program(&name, arguments)),
        };
        if function.is_none() {
            return follow(self);
        }
        self.state.assign_positional(arguments);
        self.perhaps(follow)
    }

    /// Judges the command that a program starts.
    pub fn run_inner(&mut self, words: &[Argument]) -> Verdict {
        self.nested(|judge| judge.run(words, Caller::Program))
    }

    /// The program's plain name and, if all of it is known, the word as given.
    fn command_name<'w>(&mut self, first: &'w Argument) -> Result<Option<(String, Option<&'w str>)>, Refusal> {
        let path = first.known();
        // In `"$dir"/tool` only the folder is computed.
        let written_name = first.text.rsplit_once('/').map(|(_, name)| name).filter(|name| {
            let ends_so = |shape: &Shape| shape.exact().unwrap_or(&shape.end).ends_with(&format!("/{name}"));
            !first.several && first.shapes.iter().all(ends_so)
        });
        match (path, written_name) {
            // zsh takes more words for assignments than bash does.
            (Some(path), _) if self.grammar == Grammar::Zsh && path.contains('=') => {}
            (Some(path), _) if !first.computed || !self.policy.has_lists() || self.certainty == Certainty::Possible => {
                return Ok(Some((program_name(path), Some(path))));
            }
            (_, Some(name)) => return Ok(Some((program_name(name), path))),
            _ => {}
        }
        self.unknowable(&format!("the command's name, `{}`, is computed", brief(&first.text)), "write the name out")?;
        Ok(None)
    }

    fn is_sure_function(&mut self, name: &str) -> bool {
        self.state.settled.contains(&Fact::Function(name.into()))
            && !self.state.may_hold(Fact::Unset(name.into()))
            && !(self.deferred && self.state.may_hold(Fact::FunctionsExported))
    }

    /// Judges what a program does with its arguments: by the table, and by code for what the table cannot say.
    pub fn program(&mut self, name: &str, arguments: &[Argument]) -> Verdict {
        self.note_folder_changes(name, arguments);
        self.follow_properties(name, None, arguments)?;
        self.note_made_files(name, arguments);
        match name {
            "git" => self.git(arguments),
            "find" | "gfind" => self.find(arguments),
            "fd" | "fdfind" => self.fd(arguments),
            "tar" => option_values("--checkpoint-action", arguments)
                .iter()
                .filter(|action| action.start().starts_with("exec="))
                .try_for_each(|action| self.helper_command(&action.after("exec=".len()))),
            "wsl" => self.wsl(arguments),
            "at" | "batch" | "newgrp" => self.shell_on_stdin(),
            "su" | "runuser" | "script" | "sg" => self.new_session(name, arguments),
            "parallel" | "sem" => self.unknowable("parallel builds command lines from its input", "use xargs -P"),
            _ => match name.strip_prefix("git-") {
                Some(subcommand) => self.check_deny("git", &[&[Argument::literal(subcommand)], arguments].concat()),
                None => launches(name, arguments).try_for_each(|launch| self.launcher(&launch)),
            },
        }
    }

    /// Judges what the table says that a program, or one of its subcommands, does with its arguments.
    pub fn follow_properties(&mut self, name: &str, subcommand: Option<&str>, arguments: &[Argument]) -> Verdict {
        let values = |spellings| option_values(spellings, arguments).into_iter();
        properties(name, subcommand).try_for_each(|property| match property {
            Property::Shell(Grammar::PowerShell) => self.powershell(arguments),
            Property::Shell(Grammar::Cmd) => self.cmd(arguments),
            Property::Shell(grammar) => self.posix_shell(grammar, arguments),
            Property::ForeignShell => self.foreign_shell(name, arguments),
            Property::Runs(Runner::Wrapper, table) => self.wrapper(name, table, arguments),
            Property::HelperIn(options) => values(options).try_for_each(|line| self.helper_command(&line)),
            Property::RepeatsTextIn(options) => values(options).try_for_each(|code| self.repeated_code(&code)),
            Property::WritesTo(options) => values(options).try_for_each(|file| self.write(&file, false)),
            Property::WritesSecondOperand => self.second_operand(name, arguments),
            Property::EditsInPlace => self.edit_in_place(name, arguments),
            _ => Ok(()),
        })
    }

    fn second_operand(&mut self, name: &str, arguments: &[Argument]) -> Verdict {
        let (_, operands) = options_and_operands(name, arguments);
        // A glob that matches two files overwrites the second.
        let outputs = operands.iter().enumerate().filter(|(index, file)| *index > 0 || file.several);
        outputs.filter(|(_, file)| !file.is("-")).try_for_each(|(_, file)| self.write(file, false))
    }

    /// Judges `sed -i` and the like. The file is not noted as written, so the same command may still run it.
    fn edit_in_place(&self, name: &str, arguments: &[Argument]) -> Verdict {
        let (options, _) = options_and_operands(name, arguments);
        let is_in_place = |option: &Argument| is_listed("-i* --in-* --inpl*", option.start());
        if options.iter().any(is_in_place) { self.check_may_write(false) } else { Ok(()) }
    }

    /// Reads a program's options. `None` means that they could not be read, and that no rule in force minds.
    pub fn options<'w>(&self, table: OptionTable, arguments: &'w [Argument]) -> Result<Option<Options<'w>>, Refusal> {
        parse_options(table, arguments).map(Some).or_else(|argument| {
            let text = brief(&argument.text);
            match argument.known() {
                Some(_) => self.unknowable(&format!("what the option `{text}` does is not known"), "leave it out"),
                None => self.unknowable(
                    &format!("`{text}` may turn into options or several words"),
                    "write it out, or quote it after --",
                ),
            }
            .map(|()| None)
        })
    }
}
