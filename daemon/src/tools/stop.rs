//! `stop_command`.

use serde::Deserialize;

use super::waiting::Waited;
use super::{Call, Effect, RawArguments, Reply, ToolSpec, output};
use crate::model::RunId;

/// Enough to see how it went down.
const LAST_WORDS: usize = 40;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Arguments {
    execution_id: RunId,
}

pub(super) fn spec() -> ToolSpec {
    ToolSpec::new("stop_command", Effect::Destructive, "End a command and every process that it started.").required(
        "executionId",
        "string",
        "",
    )
}

pub(super) async fn call(call: &Call, arguments: RawArguments) -> Result<Reply, String> {
    let (scope, entry) = output::find(call, arguments.parse::<Arguments>()?.execution_id).await?;
    let (heading, is_error) = match entry.live() {
        None => ("It had already ended.", false),
        Some(run) if run.stop().await => ("Stopped.", false),
        Some(_) => ("Some processes have not ended, even after KILL. They may be stuck or another user's.", true),
    };
    let last_words =
        move |session: &std::sync::Arc<_>| output::unseen(session, &scope, &entry, &Waited::Ended, Some(LAST_WORDS));
    let reply = call.session.blocking(last_words).await?;
    Ok(Reply { text: format!("{heading}\n{}", reply.text.trim_start_matches("(no new output)\n")), is_error, ..reply })
}
