//! How every dialect runs a command, and tells its agent to go on.

use crate::report::Directions;
use crate::session::{Command, NotRun};
use crate::tools::{Call, Outcome, ReplyWhen};

/// For a dialect with one tool, through which `shellkeep output` reads the rest.
pub(super) const ONE_TOOL: Directions = Directions {
    to_wait: "run `shellkeep output {id} --follow` to wait for it",
    to_type: "run `shellkeep output {id} --follow` to wait for it",
    to_read_on: "`shellkeep output {id}` reads on",
    omitted: "executionId {id}: run `shellkeep output {id} --lines 1-{lines}` for any of these lines",
    binary: "some bytes are not text, executionId {id}: run `shellkeep output {id} --raw`",
    after_timeout: "Give a longer timeout.",
    to_answer: "pipe its answers in, or use its option for running without questions",
    about_sandbox: "The sandbox may be the cause.",
    status_label: "that command: ",
};

/// The other tools answer only when the command has ended, and their layouts have no place for a run that goes on. So a
/// call returns early only if the owner has asked for that.
pub(super) async fn run(call: &Call, command: Command) -> Result<Outcome, NotRun> {
    let settings = call.blocking(|call| call.session.settings()).await.map_err(NotRun::Unable)?;
    let when = if settings.is_reply_within_chosen { ReplyWhen::Due } else { ReplyWhen::Ended };
    let timeout = command.timeout.map(|timeout| timeout.min(settings.limits.timeout.0));
    Outcome::of(call, Command { split_streams: true, timeout, ..command }, when).await
}
