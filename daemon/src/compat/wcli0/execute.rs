//! wcli0's `execute_command`.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::config::{Config, Logging, MOST_LINES};
use super::journal::Logged;
use super::log_files::Saved;
use super::{Wcli0, count, describe, with_metadata};
use crate::compat::{RpcError, notes};
use crate::compress::Shown;
use crate::model::{Cause, Record, RunId, Status};
use crate::output::{Room, Tail, tails};
use crate::session::{Command, NotRun, Scope, Session};
use crate::shells::Kind;
use crate::text;
use crate::tools::excerpt::Excerpt;
use crate::tools::execute::{self, Outcome};
use crate::tools::{Call, Effect, RawArguments, Reply, ToolSpec};

const LONGEST_TIMEOUT: u64 = 3600;
/// For the streams' headings and the banner's numbers.
const RESERVED_BYTES: usize = 160;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Arguments {
    shell: Kind,
    command: String,
    working_dir: Option<String>,
    max_output_lines: Option<f64>,
    timeout: Option<f64>,
    profile: Option<String>,
}

pub fn spec(config: &Config, scope: &Scope) -> ToolSpec {
    let shells: Vec<_> = scope.shells().iter().map(|shell| shell.kind).collect();
    let spec = ToolSpec::new("execute_command", Effect::Destructive, describe::for_model(config, scope, &shells))
        .required("shell", "string", "")
        .one_of(shells.iter().map(|kind| kind.name()))
        .required("command", "string", "")
        .optional("workingDir", "string", "Must be within the allowed paths. Default: the current directory")
        .optional("maxOutputLines", "integer", &format!("1 to {MOST_LINES}"))
        .optional("timeout", "integer", &format!("Seconds, 1 to {LONGEST_TIMEOUT}"));
    execute::with_profiles(spec, &scope.settings)
}

pub async fn call(dialect: &Arc<Wcli0>, call: &Call, arguments: RawArguments) -> Result<Reply, RpcError> {
    let given: Arguments = arguments.parse().map_err(RpcError::bad_argument)?;
    let max_lines = count("maxOutputLines", given.max_output_lines, MOST_LINES).map_err(RpcError::refused)?;
    let timeout = count("timeout, in seconds,", given.timeout, LONGEST_TIMEOUT).map_err(RpcError::refused)?;
    let working_dir = given.working_dir.filter(|folder| !folder.is_empty());
    let names_folder = working_dir.is_some();
    let command = Command {
        text: given.command,
        working_dir: working_dir.map(|folder| dialect.local_path(Some(given.shell), &folder)),
        shell: Some(given.shell),
        profile: given.profile,
        timeout: timeout.map(Duration::from_secs),
        ..Command::default()
    };
    let (outcome, dialect) = (notes::run(call, command).await, Arc::clone(dialect));
    let answer = move |session: &Arc<Session>| match outcome {
        Ok(outcome) => reply(&dialect, session, &outcome, max_lines).map_err(RpcError::unreadable),
        Err(NotRun::Blocked(record, _)) => refusal(&dialect, session, &record, given.shell, names_folder),
        Err(NotRun::Invalid(problem)) => Err(RpcError::bad_argument(problem)),
        Err(NotRun::Unable(problem)) => Err(RpcError::internal(problem)),
    };
    call.session.blocking(answer).await
}

/// Blocks.
fn refusal(
    dialect: &Wcli0,
    session: &Session,
    record: &Record,
    shell: Kind,
    names_folder: bool,
) -> Result<Reply, RpcError> {
    let logged = Logged { id: record.id, stream_lines: [0, 0], was_truncated: false, had_ended: true };
    dialect.journal.add(logged, &dialect.config.logging);
    let reason = record.reason.as_deref().unwrap_or_default();
    let scope = session.scope().map_err(RpcError::internal)?;
    if names_folder || scope.check_folder(Some(shell), &record.directory).is_ok() {
        return Err(RpcError::refused(reason));
    }
    let text = format!("Error: {reason}\nPass workingDir, or use set_current_directory.");
    Ok(with_metadata(Reply::error(text).about(record), json!({})))
}

/// Blocks.
fn reply(dialect: &Wcli0, session: &Session, outcome: &Outcome, max_lines: Option<u64>) -> io::Result<Reply> {
    let (record, logging) = (&outcome.record, &dialect.config.logging);
    let mut notes = notes_on(outcome);
    let saved = dialect
        .files
        .as_ref()
        .and_then(|files| files.save(&outcome.started.run))
        .and_then(|saved| saved.map_err(|error| notes.push(format!("the log file was not written: {error}"))).ok());
    let (status, fetch_lines) = (status_line(session, outcome), fetch_lines(logging, record.id, saved.as_ref()));
    let template = text::one_line(&logging.truncation_message, 200);
    let ours = [&template, &fetch_lines].into_iter().chain(&status).chain(&notes).map(|line| line.len() + 3);
    let limit = outcome.started.scope.settings.limits.reply_bytes.count();
    let budget = limit.saturating_sub(RESERVED_BYTES + ours.sum::<usize>());
    let max_lines = if logging.enable_truncation { max_lines.unwrap_or(logging.max_output_lines) } else { u64::MAX };
    let (Record { extent, .. }, output) = outcome.entry().snapshot()?;
    let [stdout, stderr] = tails(&output, 0, Room { lines: max_lines as usize, bytes: budget })?;

    let (is_cut, shown) = (stdout.is_cut || stderr.is_cut, stdout.shown_lines + stderr.shown_lines);
    let total = extent.lines.max(stdout.total_lines + stderr.total_lines);
    let mut reply = body(record, status, &stdout, &stderr);
    if is_cut {
        let omitted = total.saturating_sub(shown);
        let numbers = [("{returnedLines}", shown), ("{totalLines}", total), ("{omittedLines}", omitted)];
        let banner = numbers.iter().fold(template, |text, (name, number)| text.replace(name, &number.to_string()));
        let clipped = match stdout.is_clipped || stderr.is_clipped {
            true => format!(", and the start of a long line; {} in all", text::byte_size(extent.bytes)),
            false => String::new(),
        };
        reply.text = format!("{banner}\n[{omitted} lines omitted{clipped}]\n{fetch_lines}\n\n{}", reply.text);
    }
    notes.iter().for_each(|note| reply.push_note(note));

    let stream_lines = [stdout.total_lines, stderr.total_lines];
    dialect.journal.add(
        Logged { id: record.id, stream_lines, was_truncated: is_cut, had_ended: outcome.conclusion.is_some() },
        logging,
    );
    let metadata = json!({
        "exitCode": (record.status != Status::Running).then_some(record.exit_code.unwrap_or(-1)),
        "shell": record.shell,
        "workingDirectory": record.directory.to_string_lossy(),
        "executionId": record.id,
        "totalLines": total,
        "returnedLines": shown,
        "wasTruncated": is_cut,
        "filePath": saved.filter(|_| logging.expose_full_path).map(|saved| saved.shown_path),
    });
    let shown = Shown { gaps: is_cut.then_some(1..=extent.lines).into_iter().collect(), ..Shown::default() };
    let excerpt = Excerpt { shown, extent, raw_bytes: extent.bytes, is_binary: false };
    Ok(with_metadata(outcome.deliver(session, &[excerpt], reply), metadata))
}

/// `None` unless the command has failed.
fn status_line(session: &Session, outcome: &Outcome) -> Option<String> {
    let exit = &outcome.conclusion.as_ref()?.exit;
    match (&exit.cause, exit.code) {
        (Cause::Exited, Some(0)) => None,
        (Cause::Exited, code) => Some(format!("Command failed with exit code {}", code.unwrap_or(-1))),
        (Cause::TimedOut, _) => {
            let seconds = notes::time_limit(outcome).as_secs_f64();
            Some(format!("Command execution timed out after {seconds} seconds in {}", outcome.record.shell))
        }
        _ => notes::failure(session, outcome, ["", ""]).map(|failure| failure.message),
    }
}

fn body(record: &Record, status: Option<String>, stdout: &Tail, stderr: &Tail) -> Reply {
    let mut reply = Reply { is_error: status.is_some(), ..Reply::text(status.unwrap_or_default()) };
    let errors = ("Error output:\n", &stderr.text);
    let parts =
        if reply.is_error { [errors, ("Standard output:\n", &stdout.text)] } else { [("", &stdout.text), errors] };
    for (heading, text) in parts.into_iter().filter(|(_, text)| !text.is_empty()) {
        reply.push_line(&format!("{heading}{text}"));
    }
    if reply.text.is_empty() && record.status == Status::Completed {
        reply.push_line("Command completed successfully (no output)");
    }
    reply
}

fn fetch_lines(logging: &Logging, id: RunId, saved: Option<&Saved>) -> String {
    let first = match saved {
        Some(Saved { shown_path, is_whole: true }) => format!("[Full log saved to: {shown_path}]\n"),
        Some(Saved { shown_path, .. }) => format!("[End of the log saved to: {shown_path}]\n"),
        None if logging.enable_log_resources => format!("[Access full output: cli://logs/commands/{id}]\n"),
        None => String::new(),
    };
    format!("{first}[Fallback: use get_command_output with executionId \"{id}\"]")
}

fn notes_on(outcome: &Outcome) -> Vec<String> {
    let (id, mut notes) = (outcome.record.id, outcome.remarks());
    if outcome.record.status == Status::Running {
        notes.push(format!("still running: get_command_output with executionId \"{id}\" waits for it"));
    } else if outcome.record.children_running {
        notes.push(format!("a child process is still running: get_command_output with executionId \"{id}\" reads on"));
    }
    notes
}
