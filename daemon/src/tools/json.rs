//! The reply under `--json`.

use serde::Serialize;

use crate::model::{Record, RunId, Status};
use crate::redact::Secrets;
use crate::report::{Directions, Excerpt, Failure, Reply, Report};
use crate::session::{NotRun, Session};
use crate::text;

/// The caller knows its own command, so a long one gets at most this much, and this share of the reply.
const LONGEST_COMMAND: usize = 2000;
const COMMAND_SHARE: usize = 12;
/// How much of a command is masked before it is cut, so that a secret at the cut is still seen whole.
const MASKED_COMMAND: usize = 8 * LONGEST_COMMAND;
/// A reason stands in the object twice, and may quote a folder of any length.
const LONGEST_REASON: usize = 1000;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct JsonReply {
    /// Null while the command runs.
    success: Option<bool>,
    exit_code: Option<i32>,
    stdout: String,
    stderr: String,
    command: String,
    cwd: String,
    duration: u128,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_error: Option<String>,
    execution_id: Option<RunId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

impl JsonReply {
    pub fn of<D>(report: &Report, excerpt: &Excerpt<D>, directions: &Directions) -> Self {
        let (stdout, stderr) = (excerpt.stdout.clone(), excerpt.stderr.clone());
        let about = Self::about(&report.record, LONGEST_COMMAND.min(report.limit.bytes / COMMAND_SHARE));
        let object = Self { stdout, stderr, notes: report.notes(excerpt, directions), ..about };
        match report.failure() {
            Some(failure) => object.failed(failure, failure.message(), report.hint(directions)),
            None => object,
        }
    }

    pub fn not_run(why: &NotRun, command: &str, session: &Session) -> Self {
        let about = if let NotRun::Blocked(record, _) = why {
            Self::about(record, LONGEST_COMMAND)
        } else {
            let mut secrets = Secrets::of_environment(session.client.variables.iter());
            let command = secrets.mask_command(text::start(command, MASKED_COMMAND));
            Self::default().printed_by(text::start(&command, LONGEST_COMMAND), session)
        };
        let failure = Failure::from(why);
        let reason = text::start(&failure.message(), LONGEST_REASON).to_owned();
        Self { stderr: reason.clone(), exit_code: None, ..about }.failed(&failure, reason, None)
    }

    pub(super) fn with_notes(self, notes: Vec<String>) -> Self {
        Self { notes, ..self }
    }

    /// The same text, as printed by a command that is not a run of ours.
    pub fn printed_by(self, command: &str, session: &Session) -> Self {
        let (command, cwd) = (command.to_owned(), session.memory.directory().to_string_lossy().into_owned());
        Self { success: Some(true), exit_code: Some(0), command, cwd, duration: 0, execution_id: None, ..self }
    }

    fn about(record: &Record, longest_command: usize) -> Self {
        let mut command = text::start(&record.command, longest_command).to_owned();
        command.extend((command.len() < record.command.len()).then_some('…'));
        Self {
            success: (record.status != Status::Running).then_some(record.status == Status::Completed),
            exit_code: record.exit_code,
            command,
            cwd: record.directory.to_string_lossy().into_owned(),
            duration: record.duration().as_millis(),
            execution_id: Some(record.id),
            ..Self::default()
        }
    }

    fn failed(self, failure: &Failure, message: String, hint: Option<String>) -> Self {
        let (success, exit_code) = (Some(false), self.exit_code.or(Some(-1)));
        Self { success, exit_code, error_type: Some(failure.kind()), error_message: Some(message), hint, ..self }
    }

    pub fn into_reply(self) -> Reply {
        Reply {
            is_error: self.error_type.is_some(),
            ..Reply::text(serde_json::to_string_pretty(&self).unwrap_or_default())
        }
    }
}
