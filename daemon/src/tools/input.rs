//! `send_input`.

use std::sync::Arc;

use serde::Deserialize;

use super::typed::Typed;
use super::{Call, Effect, RawArguments, ToolSpec, output};
use crate::model::{Position, RunId};
use crate::output::{Goal, Quiet, Since};
use crate::report::{Failure, Occasion, Reply, Report, SessionNote};
use crate::runs::{Entry, Run};
use crate::session::{Scope, Session};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Arguments {
    execution_id: RunId,
    input: Option<String>,
    #[serde(default)]
    keys: Vec<String>,
    wait: Option<f64>,
    until: Option<String>,
    #[serde(default)]
    eof: bool,
}

pub(super) fn spec() -> ToolSpec {
    let description = "Type into a command started with interactive, and get what it prints next, or its screen.";
    let keys = "For menus and editors: names (Down, Enter, Space, Escape, Ctrl-C, F1) or single characters, pressed \
        after input. Nothing is added";
    ToolSpec::new("send_input", Effect::Runs, description)
        .required("executionId", "string", "")
        .optional("input", "string", "Text. Enter is added, unless there are keys or it ends in a newline or tab")
        .optional("keys", "array", keys)
        .optional("wait", "number", "Seconds to wait for exit. Default: until it falls quiet")
        .optional("until", "string", "Regex: wait only until a new line matches")
        .optional("eof", "boolean", "End the input")
}

pub(super) async fn call(call: &Call, arguments: RawArguments) -> Result<Reply, String> {
    let has_empty_input = arguments.0.get("input").is_some_and(|input| input == "");
    let mut given: Arguments = arguments.parse()?;
    if given.input.is_none() && given.keys.is_empty() && !given.eof {
        // With nothing else to send, an empty input is meant: it presses Enter.
        let advice = "Give `input`, `keys` or `eof`. To read without typing, use get_command_output with wait.";
        given.input = Some(has_empty_input.then(String::new).ok_or(advice)?);
    }
    let typed = Typed::new(given.input.as_deref(), &given.keys, given.eof)?;
    call.session.check_marks("input", &typed.characters())?;
    let (scope, entry) = call.find(given.execution_id).await?;
    let settings = Arc::clone(&scope.settings);
    let asked = output::asked_wait(call, &settings, given.wait, given.until.as_deref()).await?;
    let (quiet, latest) = (asked.is_none().then_some(Quiet::INTERACTIVE), call.deadline(settings.reply_within.0));
    let (until, deadline) = asked.unwrap_or_else(|| (None, latest.clone()));

    // The look also dates what the screen has now, which must not count as the answer.
    let (screen, before) = (entry.screen(None).await, entry.clone());
    let (run, offset) = call.blocking(move |call| open_keyboard(&call.session, &scope, before)).await?;
    let mut notes = Vec::from_iter(screen.filter(|it| typed.may_surprise(it)).map(|_| SessionNote::EnterAdded));
    notes.extend(Some(typed.send(&run, &latest).await).filter(|left| *left > 0).map(SessionNote::KeysLeft));

    let since = Since::Position(Position::Offset(offset));
    let matched = call.wait(&entry, Goal { until, quiet, since, typed: typed.lines(), ..Goal::END }, &deadline).await;
    let screen = call.screen(&entry).await;
    let answer = move |call: &Call| {
        let mut report = call.report(entry, Occasion::Update, settings)?;
        report.until = matched;
        report.add_screen(screen);
        report.session_notes.extend(notes);
        output::unseen(call, report, None)
    };
    call.blocking(answer).await
}

/// The run with the length of its output, if the session may type into it. Blocks.
pub fn open_keyboard(session: &Session, scope: &Scope, entry: Entry) -> Result<(Arc<Run>, u64), String> {
    // Unlike reading, typing needs the settings to be valid now, since it can run commands.
    let report = Report::of(entry, Occasion::Read, session.settings()?)?;
    let Some(run) = report.entry.live() else {
        let status = if report.record.is_live() { String::new() } else { format!(" ({})", report.status()) };
        return Err(format!("Nothing was typed: the command has ended{status}."));
    };
    if !run.header.interactive {
        return Err(
            "This command has no terminal to type into. Start it with interactive, or give it stdin.".to_owned()
        );
    }
    if !run.header.grant.is_at_least_as_strict_as(&scope.grant(run.header.shell.parse().ok())) {
        return Err(format!("{}\nThat command runs under looser rules than this session's.", Failure::BLOCKED));
    }
    Ok((Arc::clone(run), report.record.extent.bytes))
}
