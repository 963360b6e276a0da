//! Shells started from a command: `sh -c` is judged, and a shell that reads its commands from elsewhere is refused.

use std::collections::BTreeSet;

use super::Interpreter;
use crate::policy::judge::Certainty;
use crate::policy::values::{Argument, joined_arguments, option_values};
use crate::policy::{Grammar, Judge, Verdict};

const INERT_LONG_OPTIONS: &[&str] =
    &["--login", "--noprofile", "--norc", "--posix", "--restricted", "--verbose", "--noediting", "--no-rcs"];
const INERT_POWERSHELL_OPTIONS: &[&str] =
    &["-noprofile", "-nop", "-nologo", "-nol", "-noninteractive", "-noni", "-sta", "-mta"];

impl Judge<'_> {
    pub fn foreign_shell(&mut self, name: &str, arguments: &[Argument]) -> Verdict {
        match arguments {
            [only] if only.is("--version") => Ok(()),
            [file, ..] if !file.may_be_flags() => self.script_file(Interpreter::Foreign, Some(file)),
            _ => self.unknowable(&format!("{name} has a syntax of its own"), "use bash -c"),
        }
    }

    pub fn posix_shell(&mut self, grammar: Grammar, mut arguments: &[Argument]) -> Verdict {
        let outer = std::mem::replace(&mut self.grammar, grammar);
        let mut flags = BTreeSet::new();
        while let Some(option) = arguments.first().filter(|first| first.may_be_flags()) {
            let Some(text) = option.known() else { break };
            arguments = &arguments[1..];
            match text {
                "--" | "-" => break,
                "--version" | "--help" => flags.extend(['n']),
                _ if INERT_LONG_OPTIONS.contains(&text) => {}
                _ if text.starts_with("--") || matches!(text, "-rcfile" | "-init-file") => {
                    self.unknowable(&format!("{text} changes what the shell runs"), "leave it out")?
                }
                _ if INERT_LONG_OPTIONS.contains(&format!("-{text}").as_str()) => {
                    self.unknowable("shells differ on this option", "write it with two dashes")?
                }
                _ => {
                    flags.extend(text.chars().filter(|&letter| letter != 'n' || text == "-n"));
                    if text.starts_with('+') {
                        flags.remove(&'n');
                    }
                    self.shell_flags(text, &mut arguments)?;
                }
            }
        }
        self.grammar = outer;
        let reads_stdin = flags.contains(&'s') || (flags.contains(&'i') && !flags.contains(&'c'));
        let (first, has_more) = (arguments.first(), arguments.len() > 1);
        let may_hold_options = |word: &Argument| word.known().is_none() && word.may_start_with("-");
        let may_undo_flags = |word: &Argument| word.several || (has_more && word.may_start_with("+"));
        match first {
            _ if reads_stdin => self.shell_on_stdin(),
            Some(code) if flags.contains(&'c') => self.code_in_new_shell(grammar, code, &arguments[1..]),
            None if flags.contains(&'c') => Ok(()),
            // With -n the shell only checks the syntax.
            _ if flags.contains(&'n') && !first.is_some_and(may_undo_flags) => Ok(()),
            Some(file) if may_hold_options(file) && (file.several || has_more) => {
                self.unknowable("the script's name may turn into options", "start it with ./")
            }
            file => self.script_file(Interpreter::NewShell(grammar), file),
        }
    }

    /// `su`, `script` and the like, which start a shell and hand it their `-c`.
    pub fn new_session(&mut self, name: &str, arguments: &[Argument]) -> Verdict {
        let lines = option_values("-c --command --session-command", arguments);
        if arguments.iter().any(|argument| argument.known().is_none() && argument.may_start_with("-"))
            || !option_values("--shell", arguments).is_empty()
        {
            self.unknowable("its options are computed, or choose another shell", "write them out")?;
        }
        match arguments.iter().position(|argument| argument.is("--")) {
            Some(end) if name == "runuser" && lines.is_empty() => self.run_inner(&arguments[end + 1..]),
            _ if lines.is_empty() => self.shell_on_stdin(),
            _ => lines.iter().try_for_each(|line| self.code_in_sh(line)),
        }
    }

    pub fn shell_on_stdin(&self) -> Verdict {
        if self.context.interactive && self.certainty != Certainty::Possible {
            return Err(self.unreadable(
                "what is typed into a shell never passes the rules. Run each command in a call of its own",
            ));
        }
        self.unknowable("the shell reads its commands from stdin", "give them directly, or after -c")
    }

    pub fn powershell(&mut self, mut arguments: &[Argument]) -> Verdict {
        while let Some(argument) = arguments.split_off_first() {
            let option = argument.known().unwrap_or_default().to_lowercase();
            match option.as_str() {
                "-version" | "--version" | "-v" if arguments.is_empty() => return Ok(()),
                "-executionpolicy" | "-ep" => drop(arguments.split_off_first()),
                "-file" | "-f" => return self.script_file(Interpreter::Foreign, arguments.first()),
                "-command" | "-c" if !arguments.first().is_none_or(|code| code.is("-")) => {
                    return self.code_in_new_shell(Grammar::PowerShell, &joined_arguments(arguments), &[]);
                }
                _ if INERT_POWERSHELL_OPTIONS.contains(&option.as_str()) => {}
                _ if option.ends_with(".ps1")
                    && arguments.is_empty()
                    && !option.contains([' ', ';', '(', '|', '&']) =>
                {
                    return self.script_file(Interpreter::Foreign, Some(argument));
                }
                _ => {
                    return self.unknowable(
                        "PowerShell's commands are not in plain sight",
                        "give them after -Command, or name a script after -File",
                    );
                }
            }
        }
        self.shell_on_stdin()
    }

    pub fn cmd(&mut self, mut arguments: &[Argument]) -> Verdict {
        while let Some(argument) = arguments.split_off_first() {
            // Git Bash users double the slash, to keep it from being read as a path.
            match argument.known().unwrap_or_default().to_lowercase().replace("//", "/").as_str() {
                "/c" => return self.code_in_new_shell(Grammar::Cmd, &joined_arguments(arguments), &[]),
                "/d" | "/q" | "/s" | "/a" | "/u" => {}
                _ => return self.unknowable("cmd's commands are not in plain sight", "give them after /c and a space"),
            }
        }
        self.shell_on_stdin()
    }

    pub fn wsl(&mut self, arguments: &[Argument]) -> Verdict {
        let Some(options) = self.options("d,distribution= u,user= e,exec l,list v,verbose status", arguments)? else {
            return Ok(());
        };
        match options.operands {
            _ if options.has("l status help version") => Ok(()),
            [] => self.shell_on_stdin(),
            words if options.has("e") => self.run_inner(words),
            words => self.code_in_new_shell(Grammar::Bash, &joined_arguments(words), &[]),
        }
    }
}
