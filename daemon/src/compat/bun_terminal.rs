//! `--compat bun-terminal`: one tool, whose timeout is in milliseconds.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::execute::{self, ONE_TOOL};
use super::fetch_command::FetchCommand;
use super::setup::Setup;
use crate::config::{ShimFlags, parse_flags};
use crate::model::{Record, Status};
use crate::report::{Compression, Excerpt, Failure, Occasion, Reply, Report};
use crate::session::{Command, NotRun, Scope};
use crate::text::{self, PushLines};
use crate::tools::{Call, Calling, Effect, JsonReply, RawArguments, RpcError, ToolSpec, Toolset};

const TOOL: &str = "execute_command";
const LONGEST_TIMEOUT_MS: f64 = 300_000.0;
const NOT_FOUND_HINT: &str = "Check if the command is installed and available in PATH.";
const NOT_STARTED_HINT: &str = "Nothing was run. `shellkeep doctor` checks the installation.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    command: String,
    timeout: Option<f64>,
}

pub(super) fn set_up(flags: &[OsString], setup: &mut Setup) -> Result<Arc<dyn Toolset>, String> {
    let mut flags: ShimFlags = parse_flags(flags)?;
    // Joining the lists would allow what the old tool refused.
    if flags.shared.allow.len() > 1 {
        flags.shared.allow.truncate(1);
        setup.warn("only the first --allow counts, as in bun-terminal-mcp; put every command in one list".to_owned());
    }
    setup.take_flags(&flags)?;
    Ok(Arc::new(BunTerminal))
}

struct BunTerminal;

impl Toolset for BunTerminal {
    fn server_name(&self) -> &'static str {
        "bun-terminal-mcp"
    }

    fn list(&self, scope: &Scope) -> Vec<ToolSpec> {
        let timeout =
            format!("Milliseconds; default {}, at most {LONGEST_TIMEOUT_MS}", scope.settings.timeout.0.as_millis());
        let mut spec = ToolSpec::new(TOOL, Effect::Runs, "Run a shell command and return its output.")
            .required("command", "string", "")
            .optional("timeout", "number", &timeout);
        spec.title = "Shell Command".to_owned();
        vec![spec]
    }

    fn call<'a>(self: Arc<Self>, name: &'a str, arguments: RawArguments, call: &'a Call) -> Calling<'a> {
        Box::pin(answer(name, arguments, call))
    }
}

async fn answer(name: &str, arguments: RawArguments, call: &Call) -> Result<Reply, RpcError> {
    RpcError::check_tool(name, TOOL)?;
    let Arguments { command, timeout } = arguments.parse().map_err(RpcError::bad_argument)?;
    let as_json = call.session.options().json;
    let lay_out = move |report: &Report, excerpt: &Excerpt| {
        if as_json { object(report, excerpt).into_reply() } else { plain(report, excerpt) }
    };
    if let Some(fetch) = FetchCommand::of(&command) {
        let (command, session) = (text::one_line(&command, 200), Arc::clone(&call.session));
        let lay_out = move |report: &Report, excerpt: &Excerpt| match report.occasion {
            Occasion::Read if as_json => object(report, excerpt).printed_by(&command, &session).into_reply(),
            _ => lay_out(report, excerpt),
        };
        return fetch.answer(call, lay_out).await;
    }
    let timeout =
        timeout.filter(|it| *it > 0.0).map(|it| Duration::from_millis(it.min(LONGEST_TIMEOUT_MS).ceil() as u64));
    let outcome = match execute::run(call, Command { text: command.clone(), timeout, ..Command::default() }).await {
        Ok(outcome) => outcome,
        Err(NotRun::Invalid(problem)) => return Err(RpcError::bad_argument(problem)),
        Err(why) => return Ok(not_run(call, &why, &command).about_refusal(&why)),
    };
    let word = move |report: &mut Report| {
        // The old tool shortened nothing, so neither do we while the output fits.
        let mut style = report.first_style(None, None);
        if style.compression == Compression::On {
            style.compression = Compression::IfTooLong;
        }
        report.reply(|budget| report.summary(style, budget), |excerpt| lay_out(report, excerpt))
    };
    Ok(outcome.reply(call, word).await?)
}

fn not_run(call: &Call, why: &NotRun, command: &str) -> Reply {
    let (failure, is_blocked) = (Failure::from(why), matches!(why, NotRun::Blocked(..)));
    let (kind, reason) = (failure.kind(), failure.message());
    if !call.session.options().json {
        let unable = format!("❌ {kind} (exit -1)\n{reason}\n\n💡 {NOT_STARTED_HINT}");
        return Reply::error(if is_blocked { format!("❌ {kind}\n{reason}") } else { unable });
    }
    let mut object = JsonReply::not_run(why, command, &call.session);
    if !is_blocked {
        (object.hint, object.raw_error) = (Some(NOT_STARTED_HINT.to_owned()), object.error_message.clone());
    }
    object.into_reply()
}

fn plain(report: &Report, excerpt: &Excerpt) -> Reply {
    let (record, failure, Excerpt { stdout, stderr, .. }) = (&report.record, report.failure(), excerpt);
    let mut text = match failure {
        Some(failure) => {
            let (kind, code) = (failure.kind(), record.exit_code.unwrap_or(-1));
            let streams =
                [("", stderr.trim()), ("[stdout]: ", stdout.trim())].into_iter().filter(|(_, it)| !it.is_empty());
            let streams: String = streams.map(|(tag, stream)| format!("\n\n{tag}{stream}")).collect();
            format!("❌ {kind} (exit {code})\n{}{streams}", message(failure, record))
        }
        None if !stderr.trim().is_empty() => format!("{stdout}\n[stderr]: {}", stderr.trim()),
        None if excerpt.stands_for_nothing() && record.status != Status::Running => "(no output)".to_owned(),
        None if stdout.is_empty() => stderr.clone(),
        None => stdout.clone(),
    };
    report.notes(excerpt, &ONE_TOOL).iter().for_each(|note| text.push_note(note));
    text.extend(failure.and_then(|failure| advice(failure, report)).map(|advice| format!("\n\n💡 {advice}")));
    Reply { is_error: failure.is_some(), ..Reply::text(text) }
}

fn object(report: &Report, excerpt: &Excerpt) -> JsonReply {
    let mut object = JsonReply::of(report, excerpt, &ONE_TOOL);
    if let Some(failure) = report.failure() {
        let is_our_error = matches!(failure, Failure::TimedOut(_) | Failure::NotStarted(_) | Failure::Lost);
        object.raw_error = is_our_error.then(|| failure.message());
        object.error_message = Some(message(failure, &report.record));
        object.hint = advice(failure, report).or(object.hint);
    }
    object
}

/// In the words and units that its clients know.
fn message(failure: &Failure, record: &Record) -> String {
    match failure {
        Failure::CommandNotFound { name, .. } => {
            let name = name.as_deref().or(record.command.split_whitespace().next()).unwrap_or_default();
            format!("Command not found. The command '{}' does not exist or is not in PATH.", text::one_line(name, 60))
        }
        Failure::TimedOut(limit) => {
            format!("Command timed out after {}ms ({}s).", limit.as_millis(), limit.as_secs_f64())
        }
        _ => failure.message(),
    }
}

fn advice(failure: &Failure, report: &Report) -> Option<String> {
    let ours = report.advice(&ONE_TOOL);
    match failure {
        Failure::CommandNotFound { .. } => Some(format!("{NOT_FOUND_HINT} {}", ours?)),
        Failure::TimedOut(_) => Some(format!("`timeout` is in milliseconds, and can be up to {LONGEST_TIMEOUT_MS}.")),
        _ => ours,
    }
}
