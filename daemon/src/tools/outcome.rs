//! Starts a command and waits for as long as the call should. How that is worded is up to each front end.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::call::Call;
use crate::model::Status;
use crate::output::{Goal, Pattern, Quiet, Until};
use crate::report::{Failure, Occasion, Reply, Report, Unreadable};
use crate::runs::Entry;
use crate::session::{Command, NotRun, Started};

/// Long enough to see a background command fail at once, or print its first line.
const BACKGROUND: Duration = Duration::from_millis(400);
const BACKGROUND_QUIET: Duration = Duration::from_millis(100);
const FOR_EVER: Duration = Duration::from_secs(u32::MAX as u64);

/// When a call returns, if its command has not ended before.
pub enum ReplyWhen {
    Started,
    /// A line matches, or the settings' `reply_within` has passed.
    Matched(Pattern),
    /// By the settings' `reply_within`, or when a terminal falls quiet.
    Due,
    /// For a caller that does not give up.
    Ended,
}

/// A command that has run, or still runs, when its reply is due.
pub struct Outcome(Started, Option<Until>);

impl Outcome {
    /// A cancelled call stops its command.
    pub async fn of(call: &Call, command: Command, when: ReplyWhen) -> Result<Self, NotRun> {
        let started = call.session.start(Command { client: call.client.clone(), ..command }, &call.cancelled).await?;
        let (mut deadline, mut goal) = (call.deadline(started.settings.reply_within.0), Goal::END);
        match when {
            ReplyWhen::Started => {
                let (after_line, after_prompt) = (BACKGROUND_QUIET, BACKGROUND_QUIET);
                goal.quiet = Some(Quiet { at_first: BACKGROUND, after_line, after_prompt });
                deadline.at = deadline.at.min(Instant::now() + BACKGROUND);
            }
            // The line may come from a server that the command has left running.
            ReplyWhen::Matched(pattern) => (goal.until, goal.for_children) = (Some(pattern), true),
            ReplyWhen::Due => goal.quiet = started.run.header.interactive.then_some(Quiet::INTERACTIVE),
            ReplyWhen::Ended => deadline = call.deadline(FOR_EVER),
        }
        let until = call.wait(&Entry::InFolder(Arc::clone(&started.run)), goal, &deadline).await;
        if call.cancelled.is_cancelled() && started.run.phase().conclusion.is_none() {
            started.run.stop().await;
        }
        Ok(Self(started, until))
    }

    /// `word` makes the front end's reply, and may block.
    pub async fn reply(
        self,
        call: &Call,
        word: impl FnOnce(&mut Report) -> Result<Reply, Unreadable> + Send + 'static,
    ) -> Result<Reply, Unreadable> {
        let Self(Started { run, settings }, until) = self;
        // Handing work to another thread and back costs more than wording a short success, which reads no file.
        let is_short = call.session.memory.left_runs().is_empty()
            && !run.header.conditions.has_split_streams
            && run.phase().conclusion.is_some_and(|it| {
                it.short_output.is_some() && it.state.is_none() && it.exit.status() == Status::Completed
            });
        let entry = Entry::InFolder(Arc::clone(&run));
        let screen = call.screen(&entry).await;
        let reply = move |call: &Call| {
            let mut report = call.report(entry, Occasion::Start, settings)?;
            report.until = until;
            report.add_screen(screen);
            report.add_news(&call.session);
            let mut reply = word(&mut report)?;
            if let Some(Failure::CommandNotFound { .. }) = report.failure() {
                // The program may have been installed since the PATH was detected.
                call.session.refresh_login();
            }
            if let Some(receipt) = &mut reply.receipt {
                receipt.hold = Some(run);
            }
            Ok(reply)
        };
        if is_short { reply(call) } else { call.blocking(reply).await }
    }
}
