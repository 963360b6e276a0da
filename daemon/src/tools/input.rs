//! `send_input`.

use serde::Deserialize;

use super::{Call, Effect, RawArguments, ToolSpec, output};
use crate::model::{Position, RunId};
use crate::output::{Goal, Quiet, Since, wait};
use crate::report::{Failure, Occasion, Reply, Report};
use crate::session::Scope;

/// A terminal silently drops the rest of a longer line.
const LONGEST_LINE: usize = if cfg!(target_os = "macos") { 1023 } else { 4095 };
const END_OF_FILE: &str = if cfg!(windows) { "\x1a\r" } else { "\x04" };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Arguments {
    execution_id: RunId,
    input: Option<String>,
    wait: Option<f64>,
    until: Option<String>,
    #[serde(default)]
    eof: bool,
}

pub(super) fn spec() -> ToolSpec {
    let description = "Type into a command started with interactive, and get what it prints next.";
    ToolSpec::new("send_input", Effect::Runs, description)
        .required("executionId", "string", "")
        .optional("input", "string", "Enter is added unless it ends in a newline or tab. \"^C\" sends Ctrl-C")
        .optional("wait", "number", "Seconds to wait for exit. Default: until it falls quiet")
        .optional("until", "string", "Regex: wait only until a new line matches")
        .optional("eof", "boolean", "End the input")
}

pub(super) async fn call(call: &Call, arguments: RawArguments) -> Result<Reply, String> {
    let has_empty_input = arguments.0.get("input").is_some_and(|input| input == "");
    let mut given: Arguments = arguments.parse()?;
    if given.input.is_none() && !given.eof {
        // With nothing else to send, an empty input is meant: it presses Enter.
        let advice = "Give `input`, or `eof`. To read without typing, use get_command_output with wait.";
        given.input = Some(has_empty_input.then(String::new).ok_or(advice)?);
    }
    call.session.check_marks("input", given.input.as_deref().unwrap_or_default())?;
    let keys =
        given.input.as_deref().map(keys).transpose()?.unwrap_or_default() + if given.eof { END_OF_FILE } else { "" };
    let (scope, entry) = call.find(given.execution_id).await?;
    let asked = output::asked_wait(call, &scope.settings, given.wait, given.until.as_deref())?;
    let quiet = asked.is_none().then_some(Quiet::INTERACTIVE);
    let (until, deadline) = asked.unwrap_or_else(|| (None, call.deadline(scope.settings.reply_within.0)));
    let (before, settings) = (entry.clone(), scope.settings.clone());
    // Unlike reading, typing needs the settings to be valid now, since it can run commands.
    let typing =
        move |call: &Call| type_in(&scope, &Report::of(before, Occasion::Read, call.session.settings()?)?, keys);
    let since = Since::Position(Position::Offset(call.blocking(typing).await?));
    let typed = given.input.iter().flat_map(|input| input.lines()).map(str::to_owned).collect();
    let matched = wait(&entry, Goal { until, quiet, since, typed, ..Goal::END }, &deadline).await;
    let answer = move |call: &Call| {
        let mut report = call.report(entry, Occasion::Update, settings)?;
        report.until = matched;
        output::unseen(call, report, None)
    };
    call.blocking(answer).await
}

/// Returns where the output stood before. Blocks.
fn type_in(scope: &Scope, report: &Report, keys: String) -> Result<u64, String> {
    let Some(run) = report.entry.live() else {
        let status = if report.record.is_live() { String::new() } else { format!(" ({})", report.status()) };
        return Err(format!("Nothing was typed: the command has ended{status}."));
    };
    if !run.header.interactive {
        return Err(
            "This command has no terminal to type into. Start it with interactive, or give it stdin.".to_owned()
        );
    }
    if !run.header.grant.is_at_least_as_strict_as(&scope.grant(run.header.shell.parse().ok())) {
        return Err(format!("{}\nThat command runs under looser rules than this session's.", Failure::BLOCKED));
    }
    run.type_in(keys);
    Ok(report.record.extent.bytes)
}

/// What to press for this input.
fn keys(input: &str) -> Result<String, String> {
    if let [b'^', letter @ (b'A'..=b'Z' | b'c' | b'd' | b'[' | b'\\')] = input.as_bytes() {
        return Ok(char::from(letter & 0x1f).into());
    }
    if input.split(['\r', '\n']).any(|line| line.len() > LONGEST_LINE) {
        return Err(format!("A terminal takes at most {LONGEST_LINE} bytes in a line. Put longer text in a file."));
    }
    let mut keys = input.replace("\r\n", "\r").replace('\n', "\r");
    // Enter after Ctrl-C or an arrow key would answer the next question too.
    if !keys.ends_with(char::is_control) && !keys.starts_with('\x1b') {
        keys.push('\r');
    }
    Ok(keys)
}
