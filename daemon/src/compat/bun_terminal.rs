//! `--compat bun-terminal`: one tool, whose timeout is in milliseconds.

use std::ffi::OsString;
use std::io;
use std::time::Duration;

use serde::Deserialize;

use super::fetch_command::{FetchCommand, Printed};
use super::setup::Setup;
use super::{Dialect, RpcError, notes};
use crate::config::{ShimFlags, parse_flags};
use crate::model::{Record, Status};
use crate::session::{Command, NotRun, Scope, Session};
use crate::text;
use crate::tools::execute::json::{self, Object};
use crate::tools::execute::{Failure, FailureKind, Outcome, Presentation, missing_program};
use crate::tools::{Call, Effect, RawArguments, Reply, ToolSpec};

pub(super) const TOOL: &str = "execute_command";
const LONGEST_TIMEOUT_MS: f64 = 300_000.0;
const NOT_FOUND_HINT: &str = "Check if the command is installed and available in PATH.";
const NOT_STARTED_HINT: &str = "Nothing was run. `shellkeep doctor` checks the installation.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    command: String,
    timeout: Option<f64>,
}

pub(super) fn set_up(flags: &[OsString], setup: &mut Setup) -> Result<Dialect, String> {
    let mut flags: ShimFlags = parse_flags(flags)?;
    // Joining the lists would allow what the old tool refused.
    if flags.shared.allow.len() > 1 {
        flags.shared.allow.truncate(1);
        setup.warn("only the first --allow counts, as in bun-terminal-mcp; put every command in one list".to_owned());
    }
    setup.take_flags(&flags).map(|()| Dialect::BunTerminal)
}

pub(super) fn spec(scope: &Scope) -> ToolSpec {
    let timeout =
        format!("Milliseconds; default {}, at most {LONGEST_TIMEOUT_MS}", scope.settings.timeout.0.as_millis());
    let mut spec = ToolSpec::new(TOOL, Effect::Destructive, "Run a shell command and return its output.")
        .required("command", "string", "")
        .optional("timeout", "number", &timeout);
    spec.title = Some("Shell Command".to_owned());
    spec
}

pub(super) async fn call(call: &Call, arguments: RawArguments) -> Result<Reply, RpcError> {
    let Arguments { command, timeout } = arguments.parse().map_err(RpcError::bad_argument)?;
    let as_json = call.session.options().json;
    if let Some(fetch) = FetchCommand::of(&command) {
        let (command, cwd) =
            (text::one_line(&command, 200), call.session.memory.directory().to_string_lossy().into_owned());
        let lay_out = move |printed: Printed| match (printed.failure(), printed.awaited, printed.text) {
            (failure, Some(record), text) if as_json => Object::awaited(&record, text, failure.as_ref()).into_reply(),
            (_, _, text) if as_json => Object::printed(text, command.clone(), cwd.clone()).into_reply(),
            (Some(failure), Some(record), text) => {
                Reply { is_error: true, ..Reply::text(format!("{}\n\n[stdout]: {text}", headline(&failure, &record))) }
            }
            (_, _, text) => Reply::text(if text.is_empty() { "(no output)".to_owned() } else { text }),
        };
        return fetch.answer(call, lay_out).await;
    }
    let timeout =
        timeout.filter(|it| *it > 0.0).map(|it| Duration::from_millis(it.min(LONGEST_TIMEOUT_MS).ceil() as u64));
    let outcome = match notes::run(call, Command { text: command.clone(), timeout, ..Command::default() }).await {
        Ok(outcome) => outcome,
        Err(NotRun::Invalid(problem)) => return Err(RpcError::bad_argument(problem)),
        Err(why) if as_json => {
            return Ok(json::not_run_reworded(&why, &command, &call.session, |object| {
                if let NotRun::Unable(reason) = &why {
                    (object.hint, object.raw_error) = (Some(NOT_STARTED_HINT.to_owned()), Some(reason.clone()));
                }
            }));
        }
        Err(NotRun::Blocked(record, _)) => {
            let reason = record.reason.as_deref().unwrap_or_default();
            return Ok(Reply::error(format!("❌ {}\n{reason}", FailureKind::CommandBlocked)).about(&record));
        }
        Err(NotRun::Unable(reason)) => {
            let kind = FailureKind::ExecutionError;
            return Ok(Reply::error(format!("❌ {kind} (exit -1)\n{reason}\n\n💡 {NOT_STARTED_HINT}")));
        }
    };
    let lay_out = if as_json { as_object } else { plain };
    call.session.blocking(move |session| lay_out(session, &outcome)).await.map_err(RpcError::unreadable)
}

/// The old tool shortened nothing, so neither do we while the output fits. Blocks.
fn presentation(outcome: &Outcome) -> Presentation {
    let limit = outcome.started.scope.settings.limits.reply_bytes.0;
    Presentation { max_lines: None, compress: (outcome.entry().record().extent.bytes <= limit).then_some(false) }
}

fn plain(session: &Session, outcome: &Outcome) -> io::Result<Reply> {
    let excerpts = notes::streams(outcome, presentation(outcome))?;
    let [stdout, stderr] = excerpts.each_ref().map(|excerpt| excerpt.shown.text.as_str());
    let failure = notes::failure(session, outcome, [stdout, stderr]).map(|it| reworded(it, outcome, stderr));
    let mut reply = match &failure {
        Some(failure) => {
            let mut text = headline(failure, &outcome.record);
            for (tag, stream) in [("", stderr), ("[stdout]: ", stdout)] {
                text.extend((!stream.trim().is_empty()).then(|| format!("\n\n{tag}{}", stream.trim())));
            }
            Reply { is_error: true, ..Reply::text(text) }
        }
        None if !stderr.trim().is_empty() => Reply::text(format!("{stdout}\n[stderr]: {}", stderr.trim())),
        None if stdout.is_empty() && outcome.record.status != Status::Running => Reply::text("(no output)"),
        None => Reply::text(stdout),
    };
    notes::notes(outcome, &excerpts).iter().for_each(|note| reply.push_note(note));
    reply.text.extend(failure.and_then(|failure| failure.hint).map(|hint| format!("\n\n💡 {hint}")));
    Ok(outcome.deliver(session, &excerpts, reply))
}

fn headline(Failure { kind, message, .. }: &Failure, record: &Record) -> String {
    format!("❌ {kind} (exit {})\n{message}", record.exit_code.unwrap_or(-1))
}

fn as_object(session: &Session, outcome: &Outcome) -> io::Result<Reply> {
    json::reworded(session, outcome, presentation(outcome), |object, failure, excerpts| {
        object.notes = notes::notes(outcome, excerpts);
        if let Some(failure) = failure {
            let Failure { kind, message, hint } = reworded(failure.clone(), outcome, &object.stderr);
            let is_ours = kind == FailureKind::ExecutionError || outcome.record.status == Status::TimedOut;
            object.raw_error = is_ours.then(|| failure.message.clone());
            (object.error_message, object.hint) = (Some(message), hint.map(notes::reword_hint));
        }
    })
}

/// In the words and units that its clients know.
fn reworded(failure: Failure, outcome: &Outcome, stderr: &str) -> Failure {
    let Failure { kind, message, hint } = failure;
    let (message, hint) = match kind {
        FailureKind::CommandNotFound => {
            let first_word = outcome.record.command.split_whitespace().next().unwrap_or_default();
            let name = text::one_line(missing_program(stderr).unwrap_or(first_word), 60);
            let message = format!("Command not found. The command '{name}' does not exist or is not in PATH.");
            (message, Some(format!("{NOT_FOUND_HINT} {}", hint.unwrap_or_default())))
        }
        FailureKind::Timeout if outcome.record.status == Status::TimedOut => {
            let limit = notes::time_limit(outcome);
            let message = format!("Command timed out after {}ms ({}s).", limit.as_millis(), limit.as_secs_f64());
            (message, Some(format!("`timeout` is in milliseconds, and can be up to {LONGEST_TIMEOUT_MS}.")))
        }
        _ => (message, hint),
    };
    Failure { kind, message, hint }
}
