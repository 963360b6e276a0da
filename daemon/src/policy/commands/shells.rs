//! Shells started from a command: `sh -c` is judged, and a shell that reads its commands from elsewhere is refused.

use std::collections::BTreeSet;

use super::Interpreter;
use crate::policy::values::{Argument, joined_arguments};
use crate::policy::{Grammar, Judge, Refusal, Verdict};

const INERT_LONG_OPTIONS: &[&str] =
    &["--login", "--noprofile", "--norc", "--posix", "--restricted", "--verbose", "--noediting", "--no-rcs"];
const INERT_POWERSHELL_OPTIONS: &[&str] =
    &["-noprofile", "-nop", "-nologo", "-nol", "-noninteractive", "-noni", "-sta", "-mta"];

impl Judge<'_> {
    /// Judges what a shell would run. Returns false if `name` is no shell.
    pub fn shell(&mut self, name: &str, arguments: &[Argument]) -> Result<bool, Refusal> {
        match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-') {
            "bash" | "rbash" | "bash-static" => self.posix_shell(Grammar::Bash, arguments)?,
            "sh" | "dash" | "ash" | "posh" => self.posix_shell(Grammar::Sh, arguments)?,
            "zsh" | "rzsh" => self.posix_shell(Grammar::Zsh, arguments)?,
            "pwsh" | "powershell" => self.powershell(arguments)?,
            "cmd" => self.cmd(arguments)?,
            "wsl" => self.wsl(arguments)?,
            "ksh" | "mksh" | "yash" | "fish" | "csh" | "tcsh" | "nu" | "elvish" | "xonsh" => match arguments {
                [only] if only.is("--version") => {}
                [file, ..] if !file.may_start_with("-") && !file.may_start_with("+") => {
                    self.script_file(Interpreter::Foreign, Some(file))?
                }
                _ => self.unknowable(&format!("{name} has a syntax of its own"), "use bash -c")?,
            },
            "at" | "batch" | "newgrp" => self.shell_on_stdin()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn posix_shell(&mut self, grammar: Grammar, mut arguments: &[Argument]) -> Verdict {
        let outer = std::mem::replace(&mut self.grammar, grammar);
        let mut flags = BTreeSet::new();
        while let Some(option) =
            arguments.first().filter(|first| first.may_start_with("-") || first.may_start_with("+"))
        {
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
        match arguments.split_first() {
            _ if reads_stdin => self.shell_on_stdin(),
            Some((code, rest)) if flags.contains(&'c') => self.code_in_new_shell(grammar, code, rest),
            None if flags.contains(&'c') => Ok(()),
            // With -n the shell only checks the syntax.
            first
                if flags.contains(&'n')
                    && first.is_none_or(|(file, _)| {
                        !file.several && (arguments.len() == 1 || !file.may_start_with("+"))
                    }) =>
            {
                Ok(())
            }
            Some((file, rest))
                if file.known().is_none() && file.may_start_with("-") && (file.several || !rest.is_empty()) =>
            {
                self.unknowable("the script's name may turn into options", "start it with ./")
            }
            first => self.script_file(Interpreter::NewShell(grammar), first.map(|(file, _)| file)),
        }
    }

    pub fn shell_on_stdin(&self) -> Verdict {
        if self.context.interactive {
            return Err(self
                .unjudged("what is typed into a shell never passes the rules. Run each command in a call of its own"));
        }
        self.unknowable("the shell reads its commands from stdin", "give them directly, or after -c")
    }

    fn powershell(&mut self, mut arguments: &[Argument]) -> Verdict {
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

    fn cmd(&mut self, mut arguments: &[Argument]) -> Verdict {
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

    fn wsl(&mut self, arguments: &[Argument]) -> Verdict {
        let Some(options) = self.options("d,distribution= u,user= e,exec l,list v,verbose status", arguments)? else {
            return Ok(());
        };
        match options.operands {
            _ if options.has(&["l", "status", "help", "version"]) => Ok(()),
            [] => self.shell_on_stdin(),
            words if options.has(&["e"]) => self.run_inner(words),
            words => self.code_in_new_shell(Grammar::Bash, &joined_arguments(words), &[]),
        }
    }
}
