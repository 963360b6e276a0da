//! wcli0's `execute_command`.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::config::{Config, Logging, MOST_LINES};
use super::describe;
use super::journal::Logged;
use super::log_files::Saved;
use super::state::Wcli0;
use super::wording::{DIRECTIONS, count, exit_code, status_line, with_metadata};
use crate::compat::execute;
use crate::model::{RunId, Status};
use crate::output::{Room, Tail, tails};
use crate::report::{Excerpt, Omission, Reply, Report, Unreadable};
use crate::session::{Command, NotRun, Refusal, Scope};
use crate::shells::Kind;
use crate::text::{self, PushLines};
use crate::tools::execute::with_profiles;
use crate::tools::{Call, Effect, RawArguments, RpcError, ToolSpec};

const LONGEST_TIMEOUT: u64 = 3600;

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
    let spec = ToolSpec::new("execute_command", Effect::Runs, describe::for_model(config, scope, &shells))
        .required("shell", "string", "")
        .one_of(shells.iter().map(|kind| kind.name()))
        .required("command", "string", "")
        .optional("workingDir", "string", "Must be within the allowed paths. Default: the current directory")
        .optional("maxOutputLines", "integer", &format!("1 to {MOST_LINES}"))
        .optional("timeout", "integer", &format!("Seconds, 1 to {LONGEST_TIMEOUT}"));
    with_profiles(spec, &scope.settings)
}

pub async fn call(dialect: Arc<Wcli0>, call: &Call, arguments: RawArguments) -> Result<Reply, RpcError> {
    let given: Arguments = arguments.parse().map_err(RpcError::bad_argument)?;
    let max_lines = count("maxOutputLines", given.max_output_lines, MOST_LINES).map_err(RpcError::refused)?;
    let timeout = count("timeout, in seconds,", given.timeout, LONGEST_TIMEOUT).map_err(RpcError::refused)?;
    let names_folder = given.working_dir.is_some();
    let command = Command {
        text: given.command,
        working_dir: given.working_dir.map(|folder| dialect.local_path(Some(given.shell), &folder)),
        shell: Some(given.shell),
        profile: given.profile,
        timeout: timeout.map(Duration::from_secs),
        ..Command::default()
    };
    match execute::run(call, command).await {
        Ok(outcome) => Ok(outcome.reply(call, move |report| reply(&dialect, report, max_lines)).await?),
        Err(NotRun::Blocked(record, why)) => {
            let logged = Logged { id: record.id, stream_lines: [0, 0], was_truncated: false, had_ended: true };
            dialect.journal.add(logged, &dialect.config.logging);
            let reason = record.reason.as_deref().unwrap_or_default();
            if names_folder || !matches!(*why, Refusal::OutsideFolders { .. }) {
                return Err(RpcError::refused(reason));
            }
            let text = format!("Error: {reason}\nPass workingDir, or use set_current_directory.");
            Ok(with_metadata(Reply::error(text).about(&record), json!({})))
        }
        Err(NotRun::Invalid(problem)) => Err(RpcError::bad_argument(problem)),
        Err(NotRun::Unable(problem)) => Err(RpcError::internal(problem)),
    }
}

/// Saves the log file, and shows the last lines of each stream. Blocks.
fn reply(dialect: &Wcli0, report: &Report, max_lines: Option<u64>) -> Result<Reply, Unreadable> {
    let (record, logging) = (&report.record, &dialect.config.logging);
    let saved = dialect.files.as_ref().and_then(|files| files.save(report)).transpose();
    let unsaved = saved.as_ref().err().map(|error| format!("the log file was not written: {error}"));
    let saved = saved.ok().flatten();
    let lines =
        if logging.enable_truncation { max_lines.unwrap_or(logging.max_output_lines) as usize } else { usize::MAX };
    let read = |bytes| {
        let tails = tails(&report.output, 0, Room { lines, bytes }, report.entry.returns())?;
        let [stdout, stderr] = tails.each_ref().map(|tail| tail.text.clone());
        let omission = tails.iter().any(|tail| tail.is_cut).then_some(Omission::Lines);
        let is_invisible = stdout.is_empty() && stderr.is_empty() && record.extent.bytes > 0;
        let (omission, covers) = (omission.or(is_invisible.then_some(Omission::Binary)), 0..record.extent.bytes);
        Ok(Excerpt { stderr, omission, covers, is_summary: true, detail: tails, ..Excerpt::of(stdout) })
    };
    let mut logged = None;
    let lay_out = |excerpt: &Excerpt<[Tail; 2]>| {
        let ([stdout, stderr], was_truncated) = (&excerpt.detail, excerpt.omission == Some(Omission::Lines));
        let (shown, stream_lines) = (stdout.shown_lines + stderr.shown_lines, [stdout.total_lines, stderr.total_lines]);
        let total = record.extent.lines.max(stream_lines.iter().sum());
        let mut reply = body(report, excerpt);
        if was_truncated {
            let clipped_of = (stdout.is_clipped || stderr.is_clipped).then_some(record.extent.bytes);
            let (banner, fetch_lines) =
                (banner(logging, shown, total, clipped_of), fetch_lines(logging, record.id, saved.as_ref()));
            reply.text = format!("{banner}\n{fetch_lines}\n\n{}", reply.text);
        }
        report.notes(excerpt, &DIRECTIONS).iter().chain(&unsaved).for_each(|note| reply.text.push_note(note));
        logged =
            Some(Logged { id: record.id, stream_lines, was_truncated, had_ended: record.status != Status::Running });
        let metadata = json!({
            "exitCode": exit_code(record),
            "shell": record.shell,
            "workingDirectory": record.directory.to_string_lossy(),
            "executionId": record.id,
            "totalLines": total,
            "returnedLines": shown,
            "wasTruncated": was_truncated,
            "filePath": saved.as_ref().filter(|_| logging.expose_full_path).map(|saved| &saved.shown_path),
        });
        with_metadata(reply, metadata)
    };
    let reply = report.reply(read, lay_out)?;
    logged.into_iter().for_each(|logged| dialect.journal.add(logged, logging));
    Ok(reply)
}

fn body<D>(report: &Report, Excerpt { stdout, stderr, .. }: &Excerpt<D>) -> Reply {
    let (mut text, is_error) = (status_line(report).unwrap_or_default(), report.failure().is_some());
    let errors = ("Error output:\n", stderr);
    let parts = if is_error { [errors, ("Standard output:\n", stdout)] } else { [("", stdout), errors] };
    for (heading, part) in parts.into_iter().filter(|(_, part)| !part.is_empty()) {
        text.push_line(&format!("{heading}{part}"));
    }
    if report.record.extent.bytes == 0 && report.record.status == Status::Completed {
        text.push_line("Command completed successfully (no output)");
    }
    Reply { is_error, ..Reply::text(text) }
}

/// `clipped_of` is the size of the output, if the start of a long line is left out too.
fn banner(logging: &Logging, shown: u64, total: u64, clipped_of: Option<u64>) -> String {
    let (template, omitted) = (text::one_line(&logging.truncation_message, 200), total.saturating_sub(shown));
    let numbers = [("{returnedLines}", shown), ("{totalLines}", total), ("{omittedLines}", omitted)];
    let first = numbers.iter().fold(template, |text, (name, number)| text.replace(name, &number.to_string()));
    let clipped = clipped_of.map(|bytes| format!(", and the start of a long line; {} in all", text::byte_size(bytes)));
    format!("{first}\n[{omitted} lines omitted{}]", clipped.unwrap_or_default())
}

/// The lines that say where the whole output is.
fn fetch_lines(logging: &Logging, id: RunId, saved: Option<&Saved>) -> String {
    let first = match saved {
        Some(Saved { shown_path, is_whole: true }) => format!("[Full log saved to: {shown_path}]\n"),
        Some(Saved { shown_path, .. }) => format!("[End of the log saved to: {shown_path}]\n"),
        None if logging.enable_log_resources => format!("[Access full output: cli://logs/commands/{id}]\n"),
        None => String::new(),
    };
    format!("{first}[Fallback: use get_command_output with executionId \"{id}\"]")
}
