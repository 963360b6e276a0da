//! `stop_command`.

use serde::Deserialize;

use super::{Call, Effect, RawArguments, ToolSpec, plain};
use crate::model::RunId;
use crate::report::{Excerpt, Failure, Occasion, Reply};

/// How many lines of its unseen output are shown: enough to see how it ended.
const LAST_WORDS: usize = 40;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Arguments {
    execution_id: RunId,
}

pub(super) fn spec() -> ToolSpec {
    ToolSpec::new("stop_command", Effect::Stops, "End a command and every process that it started.").required(
        "executionId",
        "string",
        "",
    )
}

pub(super) async fn call(call: &Call, arguments: RawArguments) -> Result<Reply, String> {
    let (scope, entry) = call.find(arguments.parse::<Arguments>()?.execution_id).await?;
    let (heading, is_error) = match entry.live() {
        // Without its keeper, only processes that are certain to be a run's are touched.
        None if entry.is_lost() => ("No process of it was found to stop.", false),
        None => ("It had already ended.", false),
        Some(run) if run.stop().await => ("Stopped.", false),
        Some(_) => ("Some processes have not ended, even after KILL. They may be stuck or another user's.", true),
    };
    let screen = call.screen(&entry).await;
    let answer = move |call: &Call| {
        let mut report = call.report(entry, Occasion::Update, scope.settings)?;
        report.add_screen(screen);
        report.add_news(&call.session);
        let style = report.update_style(call.session.memory.seen(report.record.id), Some(LAST_WORDS));
        // That it was stopped is no news to this caller.
        let failure = report.failure().filter(|failure| **failure != Failure::Stopped);
        let lay_out = |excerpt: &Excerpt| Reply {
            is_error,
            ..Reply::text(format!("{heading}\n{}", plain::lay_out(&report, failure, excerpt, "").text))
        };
        report.reply(|budget| report.summary(style, budget), lay_out)
    };
    Ok(call.blocking(answer).await?)
}
