//! A Bash call that has failed, as the shell prefix reports it.
//!
//! Claude Code takes no replacement for a failure from a hook. But the command writes to a file that Claude Code reads
//! only after the prefix has ended, so the prefix can have that file rewritten.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use super::shorten::{max_bytes, read, shorten, size_in};
use super::{Calls, Finished, Host, copies};
use crate::{syntax, sys};

/// Claude Code cuts the middle out of a failure of over 10,000 characters, which counts its own words too.
const LONGEST_FAILURE: usize = 9_500;
/// The commands whose exit code 1 Claude Code does not take for a failure, if they come last.
const ANSWERS_WITH_1: [&str; 8] = ["grep", "egrep", "fgrep", "rg", "diff", "find", "test", "["];

pub struct Failure {
    command: String,
    exit_code: i32,
    /// This process's stdout, which was the command's.
    output: PathBuf,
    started: Option<SystemTime>,
}

impl Failure {
    /// `text` is what Claude Code gave to the prefix. `None` unless it is a failure that Claude Code is waiting for.
    pub fn of(text: &str, exit_code: i32, calls: &Calls) -> Result<Option<Self>> {
        let Some(command) = command_in(text) else { return Ok(None) };
        let (output, opened) = (sys::stdout_path()?, stdout()?.metadata()?);
        let is_stdout = fs::metadata(&output).is_ok_and(|it| sys::file_identity(&it) == sys::file_identity(&opened));
        let failure = Self { command, exit_code, output, started: opened.created().ok() };
        let is_failure = exit_code != 1 || !answers_with_1(&failure.command);
        Ok((is_stdout && is_failure && failure.is_awaited(calls)).then_some(failure))
    }

    /// The text that replaces the output, if any does.
    pub fn shorten(&self, host: &Host) -> Result<Option<String>> {
        let project = project_folder(&self.output).context("the output is not in a file of Claude Code's")?;
        let read_by_client = size_in(host.variables, "BASH_MAX_OUTPUT_LENGTH").unwrap_or(usize::MAX);
        let duration = self.started.and_then(|time| time.elapsed().ok()).unwrap_or_default();
        let finished = Finished {
            command: self.command.clone(),
            session: host.variables.text("CLAUDE_CODE_SESSION_ID").map(str::to_owned),
            milliseconds: duration.as_millis().try_into().unwrap_or(0),
            exit_code: Some(self.exit_code),
            output: read(&self.output)?,
            copy: Some(copies::new_path(project).context("the folder of the output cannot be named")?),
            max_bytes: max_bytes(host.variables).min(LONGEST_FAILURE).min(read_by_client),
            ..Finished::default()
        };
        shorten(finished, host)
    }

    /// Whatever a child that was left running has added meanwhile goes too: Claude Code would not have waited for it.
    pub fn replace_output(&self, text: &str, calls: &Calls) -> Result<()> {
        ensure!(self.is_awaited(calls), "the command has moved to the background");
        let mut file = stdout()?;
        file.set_len(0)?;
        file.rewind()?;
        Ok(file.write_all(text.as_bytes())?)
    }

    fn is_awaited(&self, calls: &Calls) -> bool {
        calls.is_awaited(&self.command, self.started.unwrap_or_else(SystemTime::now))
    }
}

fn stdout() -> std::io::Result<File> {
    std::io::stdout().as_fd().try_clone_to_owned().map(File::from)
}

/// The project's temporary folder, from `PROJECT/SESSION/tasks/ID.output`. The sandbox lets commands write there.
fn project_folder(output: &Path) -> Option<&Path> {
    let is_task = output.extension()? == "output" && output.parent()?.ends_with("tasks");
    output.ancestors().nth(3).filter(|_| is_task)
}

/// The agent's command, from `… && eval 'COMMAND' && pwd -P >| FILE`.
fn command_in(text: &str) -> Option<String> {
    let stages = syntax::outline(text).ok()?.pipelines.concat();
    let mut words = stages.into_iter().rev().map(|stage| stage.words);
    words.find(|words| words.len() == 2 && words[0] == "eval")?.pop()
}

/// Such a call reaches PostToolUse, which has three times the room for it.
fn answers_with_1(command: &str) -> bool {
    let Ok(outline) = syntax::outline(command) else { return false };
    let words = outline.pipelines.last().and_then(|stages| stages.last()).map(|stage| &stage.words[..]);
    match words.unwrap_or_default() {
        [git, rest @ ..] if git == "git" => {
            let is_value = |index: usize| index > 0 && matches!(&*rest[index - 1], "-C" | "-c");
            let subcommand = (0..rest.len()).find(|&index| !rest[index].starts_with('-') && !is_value(index));
            subcommand.is_some_and(|index| matches!(&*rest[index], "diff" | "grep"))
        }
        [program, ..] => ANSWERS_WITH_1.contains(&program.as_str()),
        [] => false,
    }
}
