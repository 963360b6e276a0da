//! PowerShell and cmd. Their languages are not parsed: under a list only simple commands, joined by `&&`, pass.

mod lexer;

use crate::policy::rules::brief;
use crate::policy::values::{Argument, Shape, joined_arguments};
use crate::policy::{Grammar, Judge, Verdict};
use crate::programs::{canonical_name, is_listed, program_name};

/// Keywords and commands that run their arguments, or give a name another meaning.
const OPAQUE_IN_POWERSHELL: &str = "if foreach for while do switch function filter class enum try trap return throw param using \
    data begin end dynamicparam workflow configuration invoke-expression invoke-command invoke-item invoke-history \
    start-process start-job start-threadjob set-alias new-alias import-alias foreach-object add-type new-psdrive \
    enter-pssession set-variable new-variable trace-command invoke-wmimethod invoke-cimmethod";
const OPAQUE_IN_CMD: &str = "if for call start goto doskey forfiles assoc ftype";

/// Builtins that cmd finds even with no space after them, as in `cd..` and `del/q`.
const CMD_BUILTINS: &str = "assoc call cd chdir copy del dir echo erase for ftype goto if md mkdir mklink move path popd pushd rd \
    ren rename rmdir set start type";

impl Judge<'_> {
    pub fn windows_text(&mut self, text: &str) -> Verdict {
        let line = lexer::lex(text, self.grammar);
        self.check_operators(&line.operators, text)?;
        self.check_blocked_text(&line.unquoted)?;
        if let Some(found) = &line.complex {
            let shell = if self.grammar == Grammar::Cmd { "cmd" } else { "PowerShell" };
            let why = format!("only simple commands are judged in {shell}, and this has `{}`", found.escape_debug());
            self.may_hide_code(&why, "run one plain command at a time, or join them with &&")?;
        }
        for step in line.steps {
            self.part = brief(step.source);
            if step.after_success {
                self.folders.failed = None;
            }
            let run = |judge: &mut Self| judge.step(step);
            if line.complex.is_some() { self.perhaps(run)? } else { run(self)? }
        }
        Ok(())
    }

    fn step(&mut self, lexer::Step { mut words, outputs, .. }: lexer::Step) -> Verdict {
        let is_sink = |file: &Argument| ["nul", "$null"].contains(&file.text.to_lowercase().as_str());
        outputs.iter().filter(|file| !is_sink(file)).try_for_each(|file| self.write(file, false))?;
        if self.grammar == Grammar::Cmd {
            split_cmd_name(&mut words);
        }
        let Some((first, arguments)) = words.split_first() else { return Ok(()) };
        self.spend(words.len())?;
        self.check_arguments(arguments)?;
        let is_plain = |path: &&str| {
            path.starts_with(|c: char| c.is_alphanumeric() || "./\\_~".contains(c))
                && *path != "."
                && !path.contains('=')
        };
        let Some(path) = first.known().filter(is_plain) else {
            return self.may_hide_code(
                "it does not start with a command's name",
                "start with the name, without quotes or variables",
            );
        };
        let name = program_name(path.trim_end_matches('.')).trim_end_matches(".ps1").to_owned();
        let canonical = canonical_name(self.grammar, &name).to_owned();
        self.check_not_written(first)?;
        self.check_lists(&name, Some(path), arguments, false)?;
        let edits_names = |word: &Argument| {
            let text = word.text.to_lowercase();
            !text.contains('$') && ["alias:", "function:", "env:", "variable:"].iter().any(|drive| text.contains(drive))
        };
        let opaque = match self.grammar {
            Grammar::Cmd => is_listed(OPAQUE_IN_CMD, &canonical),
            _ => {
                is_listed(OPAQUE_IN_POWERSHELL, &canonical)
                    || (!canonical.starts_with("get-") && canonical.contains('-') && arguments.iter().any(edits_names))
                    || (canonical == "exit" && arguments.iter().any(|word| !word.is_number()))
            }
        };
        if opaque {
            return self.may_hide_code(&format!("`{}` can run other commands", brief(path)), "run the command itself");
        }
        match (self.grammar, canonical.as_str()) {
            (_, "cd" | "pushd" | "set-location" | "push-location") => self.set_location(&canonical, arguments),
            (_, "popd" | "pop-location") => self.pop_folder(),
            _ if matches!(path.to_lowercase().as_str(), "cd.." | "cd\\" | "cd~") => {
                self.set_location("set-location", &[Argument::literal(&path[2..])])
            }
            _ if path.len() == 2 && path.ends_with(':') => self.start_in(&Argument::literal(format!("{path}\\"))),
            (Grammar::Cmd, "path") if !arguments.is_empty() => self.set_variable("PATH", &[Shape::ANYTHING]),
            (Grammar::Cmd, "set") => {
                let line = joined_arguments(arguments);
                let Some((target, value)) = line.text.split_once('=') else { return Ok(()) };
                let variable = target.split_whitespace().last().unwrap_or_default().to_uppercase();
                let value = if target.contains('/') { Shape::ANYTHING } else { Shape::exactly(value) };
                self.set_variable(&variable, &[value])
            }
            _ => self.in_subshell(|judge| judge.program(&name, arguments)),
        }
    }

    fn set_location(&mut self, command: &str, arguments: &[Argument]) -> Verdict {
        if !self.policy.restricts_dirs() {
            return Ok(());
        }
        let is_switch = |word: &&Argument| {
            ["/d", "-path", "-literalpath", "-passthru"].contains(&word.text.to_lowercase().as_str())
        };
        let operands: Vec<_> = arguments.iter().filter(|word| !is_switch(word)).cloned().collect();
        let mut target = match operands.as_slice() {
            [] if command != "set-location" => return Ok(()),
            // cmd takes the rest of the line for the path, spaces and all.
            words if self.grammar == Grammar::Cmd => joined_arguments(words),
            [only]
                if !only.may_start_with("~")
                    && !only.may_contain(&['*', '?', '['])
                    && only.text.find(':').is_none_or(|at| at == 1) =>
            {
                only.clone()
            }
            _ => Argument::unknown_words(),
        };
        target.shapes.iter_mut().for_each(|shape| shape.start = shape.start.replace('\\', "/"));
        self.move_to(&target.shapes, command.starts_with("push"), false)
    }
}

/// Splits a command's name from what cmd allows next to it without a space: `@` and separators before it, and a
/// switch or a path after it.
fn split_cmd_name(words: &mut Vec<Argument>) {
    let is_prefix = |c| matches!(c, '@' | ',' | ';' | '=');
    words.drain(..words.iter().take_while(|word| word.text.chars().all(is_prefix)).count());
    let Some(text) = words.first().and_then(Argument::known).map(|text| text.trim_start_matches(is_prefix).to_owned())
    else {
        return;
    };
    let letters = text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len());
    let is_builtin = is_listed(CMD_BUILTINS, &text[..letters].to_lowercase())
        && text[letters..].starts_with(['.', '\\', '+', '[', ']', ':']);
    let end = if is_builtin {
        letters
    } else {
        text.find(['/', ',', ';', '=']).filter(|&at| at > 0 && !text[..at].ends_with(['.', ':'])).unwrap_or(text.len())
    };
    let rest = text[end..].trim_start_matches(is_prefix);
    words.splice(..1, [&text[..end], rest].into_iter().filter(|piece| !piece.is_empty()).map(Argument::literal));
}
