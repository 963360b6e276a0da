//! The reply under `--json`.

use std::io;

use chrono::Utc;
use serde::Serialize;

use super::{Failure, FailureKind, Outcome, Presentation};
use crate::model::{Record, RunId, Status};
use crate::session::{NotRun, Session};
use crate::tools::Reply;
use crate::tools::excerpt::{self, Excerpt};

/// The caller knows its own command; a long one must not crowd out the output.
const LONGEST_COMMAND: usize = 2000;
/// More than is shown, so that a secret at the cut is still seen whole.
pub(super) const MASKED_COMMAND: usize = 8 * LONGEST_COMMAND;
const SHRINKING_ROUNDS: usize = 8;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Object {
    /// Null while the command runs.
    success: Option<bool>,
    exit_code: Option<i32>,
    stdout: String,
    pub stderr: String,
    command: String,
    cwd: String,
    duration: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_error: Option<String>,
    execution_id: Option<RunId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Object {
    fn about(record: &Record, longest_command: usize) -> Self {
        let mut command = record.command[..record.command.floor_char_boundary(longest_command)].to_owned();
        command.extend((command.len() < record.command.len()).then_some('…'));
        Self {
            success: (record.status != Status::Running).then_some(record.status == Status::Completed),
            exit_code: record.exit_code,
            command,
            cwd: record.directory.to_string_lossy().into_owned(),
            duration: (record.ended_at.unwrap_or_else(Utc::now) - record.started_at).num_milliseconds().max(0),
            execution_id: Some(record.id),
            ..Self::default()
        }
    }

    /// For a command that printed this and succeeded, and is not a run of ours.
    pub fn printed(stdout: String, command: String, cwd: String) -> Self {
        Self { success: Some(true), exit_code: Some(0), stdout, command, cwd, ..Self::default() }
    }

    /// For a run that an earlier call started.
    pub fn awaited(record: &Record, stdout: String, failure: Option<&Failure>) -> Self {
        Self { stdout, ..Self::about(record, 200) }.with(failure)
    }

    fn with(mut self, failure: Option<&Failure>) -> Self {
        if let Some(Failure { kind, message, hint }) = failure {
            (self.success, self.exit_code) = (Some(false), self.exit_code.or(Some(-1)));
            (self.error_type, self.error_message, self.hint) =
                (Some(kind.to_string()), Some(message.clone()), hint.clone());
        }
        self
    }

    pub fn into_reply(self) -> Reply {
        Reply {
            is_error: self.error_type.is_some(),
            ..Reply::text(serde_json::to_string_pretty(&self).unwrap_or_default())
        }
    }
}

/// Blocks.
pub(super) fn reply(session: &Session, outcome: &Outcome, presentation: Presentation) -> io::Result<Reply> {
    reworded(session, outcome, presentation, |_, _, _| {})
}

/// Lets a dialect change our words before the object is fitted to the limit. Blocks.
pub fn reworded(
    session: &Session,
    outcome: &Outcome,
    presentation: Presentation,
    reword: impl Fn(&mut Object, Option<&Failure>, &[Excerpt]),
) -> io::Result<Reply> {
    let (record, settings) = (&outcome.record, &outcome.started.scope.settings);
    let limit = settings.limits.reply_bytes.count();
    let (mut request, mut failure, mut rounds) = (presentation.request(outcome, 0), None, 1..SHRINKING_ROUNDS);
    // JSON's escapes lengthen text by a factor that depends on the text.
    loop {
        let excerpts = excerpt::split(&outcome.entry(), &settings.filters, request, record.exit_code)?;
        let [stdout, stderr] = excerpts.each_ref().map(|excerpt| excerpt.shown.text.clone());
        let shown = stdout.len() + stderr.len();
        failure = failure.or_else(|| Failure::of(session, outcome, if stderr.is_empty() { &stdout } else { &stderr }));
        let notes = outcome.notes().into_iter().chain(outcome.footer(&excerpts)).collect();
        let object = Object { stdout, stderr, notes, ..Object::about(record, LONGEST_COMMAND.min(limit / 12)) };
        let mut object = object.with(failure.as_ref());
        reword(&mut object, failure.as_ref(), &excerpts);
        let reply = object.into_reply();
        if reply.text.len() <= limit || rounds.next().is_none() {
            return Ok(outcome.deliver(session, &excerpts, reply));
        }
        request.budget = (shown as f64 * 0.95 * limit as f64 / reply.text.len() as f64) as usize;
    }
}

pub(super) fn not_run(why: &NotRun, command: &str, session: &Session) -> Reply {
    not_run_reworded(why, command, session, |_| {})
}

pub fn not_run_reworded(why: &NotRun, command: &str, session: &Session, reword: impl Fn(&mut Object)) -> Reply {
    let refuse = |object: Object, kind, reason: &str| {
        // It is there twice, and may quote a folder of any length.
        let reason = &reason[..reason.floor_char_boundary(LONGEST_COMMAND / 2)];
        let failure = Failure { kind, message: reason.to_owned(), hint: None };
        let mut object = Object { stderr: reason.to_owned(), ..object }.with(Some(&failure));
        reword(&mut object);
        object.into_reply()
    };
    match why {
        NotRun::Blocked(record, _) => {
            let reason = record.reason.as_deref().unwrap_or_default();
            refuse(Object::about(record, LONGEST_COMMAND), FailureKind::CommandBlocked, reason).about(record)
        }
        NotRun::Unable(reason) | NotRun::Invalid(reason) => {
            let command = crate::redact::Secrets::of_environment(session.client.variables.iter()).mask_command(command);
            let command = command[..command.floor_char_boundary(LONGEST_COMMAND)].to_owned();
            let object =
                Object { command, cwd: session.memory.directory().to_string_lossy().into_owned(), ..Object::default() };
            refuse(object, FailureKind::ExecutionError, reason)
        }
    }
}
