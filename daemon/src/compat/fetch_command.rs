//! `shellkeep output ID`, sent as a command to a dialect that has no tool for reading output.
//!
//! It is answered from the history and not run, so that it works under an allow list and with no `shellkeep` on PATH.

use std::sync::Arc;

use clap::Parser;

use super::RpcError;
use crate::model::{Record, RunId, Savings, Status};
use crate::output::Part;
use crate::runs::Entry;
use crate::session::{Scope, Session};
use crate::tools::execute::{Failure, FailureKind};
use crate::tools::output::{self, Window};
use crate::tools::waiting::{Goal, wait};
use crate::tools::{Call, Reply, excerpt};

/// For our notes, and the layout around them.
const RESERVED_BYTES: usize = 600;

#[derive(Clone, Copy, Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub(super) struct FetchCommand {
    id: RunId,
    #[arg(long)]
    raw: bool,
    #[arg(long, short)]
    follow: bool,
    #[command(flatten)]
    part: Part,
}

/// What the command would have printed.
pub(super) struct Printed {
    pub text: String,
    /// With `--follow`, the run, whose status is what the caller is waiting to learn.
    pub awaited: Option<Record>,
}

impl Printed {
    pub fn failure(&self) -> Option<Failure> {
        let kind = match self.awaited.as_ref()?.status {
            Status::Running | Status::Completed => return None,
            Status::Failed => FailureKind::CommandFailed,
            Status::TimedOut => FailureKind::Timeout,
            Status::Stopped => FailureKind::Interrupted,
            Status::Blocked => FailureKind::CommandBlocked,
            Status::Lost => FailureKind::ExecutionError,
        };
        Some(Failure { kind, message: "The command that was waited for did not succeed.".to_owned(), hint: None })
    }
}

impl FetchCommand {
    /// `None` for any other command, a pipeline that starts this way included.
    pub fn of(command: &str) -> Option<Self> {
        let words = command.trim().strip_prefix("shellkeep output ").filter(|rest| !rest.contains('\n'))?;
        Self::try_parse_from(words.split_whitespace()).ok()
    }

    /// `lay_out` makes the dialect's reply.
    pub async fn answer(
        self,
        call: &Call,
        lay_out: impl Fn(Printed) -> Reply + Send + 'static,
    ) -> Result<Reply, RpcError> {
        let (scope, entry) = output::find(call, self.id).await.map_err(RpcError::bad_argument)?;
        if self.follow {
            wait(call, &entry, Goal::end_by(call.began + scope.settings.reply_within.0)).await;
        }
        let reading = move |session: &Arc<Session>| {
            let limit = scope.settings.limits.reply_bytes.count();
            let mut budget = limit - RESERVED_BYTES;
            // JSON's escapes lengthen text by a factor that depends on the text.
            let reply = loop {
                let reply = lay_out(self.printed(&scope, &entry, budget)?);
                if reply.text.len() <= limit || budget < RESERVED_BYTES {
                    break reply;
                }
                budget = budget * limit / reply.text.len() * 9 / 10;
            };
            note_fetch(session, &entry, &reply.text);
            Ok(reply.about(&entry.record()))
        };
        call.session.blocking(reading).await.map_err(RpcError::unreadable)
    }

    /// Blocks.
    fn printed(self, scope: &Scope, entry: &Entry, budget: usize) -> std::io::Result<Printed> {
        let (record, id) = (entry.record(), self.id);
        let again = format!("executionId {id}: run `shellkeep output {id}{}", if self.raw { " --raw" } else { "" });
        let mut printed = Reply::default();
        if self.follow && !self.raw && self.part == Part::default() {
            let excerpt = excerpt::awaited(entry, 0, &scope.settings, budget, None)?;
            printed.text = excerpt.shown.text;
            if !excerpt.shown.gaps.is_empty() {
                printed.push_note(&format!("{again} --lines 1-{}` for any of these lines", excerpt.extent.lines));
            }
        } else {
            let last_line = self.part.selection().last_line;
            let window = Window { from: self.part.selection().from, last_line, max_lines: usize::MAX, budget };
            let page = output::read(entry, window, self.raw)?;
            printed.text = record.reason.clone().filter(|_| record.extent.bytes == 0).unwrap_or(page.text);
            let last_line = last_line.min(record.extent.lines);
            match page.next {
                Some((_, Some(offset))) => printed.push_note(&format!("{again} --offset {offset}` to go on")),
                Some((line, None)) => printed.push_note(&format!("{again} --lines {line}-{last_line}` to go on")),
                None => {}
            }
        }
        if self.follow || record.is_live() || record.status == Status::Lost {
            printed.push_note(&format!("that command: {}", output::status_note(entry, &record, None)));
        }
        Ok(Printed { text: printed.text, awaited: self.follow.then_some(record) })
    }
}

/// What is fetched later was not saved after all.
pub(super) fn note_fetch(session: &Session, entry: &Entry, text: &str) {
    if entry.is_kept() {
        let savings = Savings { fetched_bytes: text.len() as u64, ..Savings::default() };
        session.daemon.runs.archiver.note_delivery(entry.id(), savings, None);
    }
}
