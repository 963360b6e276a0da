//! `get_command_output`.

mod page;
mod search;
mod unseen;

use std::num::NonZeroUsize;
use std::time::Duration;

use regex::Regex;
use serde::Deserialize;

pub use page::{Page, Window, read};
pub use search::{Found, Search};
pub use unseen::{status_note, unseen};

use super::scanning::Allowance;
use super::waiting::{Goal, Waited, wait};
use super::{Call, Effect, RawArguments, Reply, ToolSpec, arguments, stages};
use crate::model::{Position, Record, RunId, Savings, Status};
use crate::runs::Entry;
use crate::session::{Scope, Session};

/// For the notes that follow the output.
const RESERVED_BYTES: usize = 700;
const MAX_CONTEXT: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Arguments {
    execution_id: RunId,
    start_line: Option<i64>,
    end_line: Option<i64>,
    search: Option<String>,
    context: Option<usize>,
    max_lines: Option<NonZeroUsize>,
    wait: Option<f64>,
    until: Option<String>,
    offset: Option<u64>,
    #[serde(default)]
    raw: bool,
}

pub(super) fn spec() -> ToolSpec {
    let description = "Read, search or wait for the full output of a command, from any session.";
    ToolSpec::new("get_command_output", Effect::ReadOnly, description)
        .required("executionId", "string", "")
        .optional("startLine", "integer", "From 1; negative counts from the end")
        .optional("endLine", "integer", "Inclusive")
        .optional("search", "string", "Regex, any case")
        .optional("context", "integer", "Lines around each match")
        .optional("maxLines", "integer", "")
        .optional("wait", "number", "Seconds to wait for exit. Returns only output not seen yet")
        .optional("until", "string", "Regex: wait only until a line matches. Old lines count, from startLine")
        .optional("offset", "integer", "Byte to go on from, inside a long line")
        .optional("raw", "boolean", "Show control and non-text bytes as \\xNN")
}

pub(super) async fn call(call: &Call, arguments: RawArguments) -> Result<Reply, String> {
    let given: Arguments = arguments.parse()?;
    let search = given.search.as_ref().map(|it| arguments::pattern("search", it)).transpose()?;
    let (scope, entry) = find(call, given.execution_id).await?;
    let mut waited = None;
    if let Some(goal) = goal(call, &scope, given.wait, given.until.as_deref())? {
        let for_children = given.until.is_some() || entry.live().is_some_and(|run| run.phase().conclusion.is_some());
        let first_line = given.start_line.and_then(|line| line.try_into().ok()).unwrap_or(1);
        let from = given.offset.map_or(Position::Line(first_line), Position::Offset);
        waited = Some(wait(call, &entry, Goal { for_children, from, ..goal }).await);
    }
    let has_ended = entry.live().is_none_or(|run| run.phase().conclusion.is_some());
    let persist_trouble = if has_ended {
        call.session.persist(entry.id()).err().map(|why| format!("not persisted: {why}"))
    } else {
        None
    };
    let allowance =
        Allowance { deadline: call.began + scope.settings.reply_within.0, cancelled: call.cancelled.clone() };
    let search = search.map(|pattern| (pattern, allowance));
    let reading = move |session: &std::sync::Arc<Session>| {
        let max_lines = given.max_lines.map(usize::from);
        match &waited {
            Some(waited) if !given.selects() && !given.raw => unseen(session, &scope, &entry, waited, max_lines),
            _ => selected(session, &scope, &entry, &given, search, waited.as_ref()),
        }
    };
    let mut reply = call.session.blocking(reading).await?;
    persist_trouble.iter().for_each(|note| reply.push_note(note));
    Ok(reply)
}

pub async fn find(call: &Call, id: RunId) -> Result<(Scope, Entry), String> {
    let find = move |session: &std::sync::Arc<Session>| {
        let scope = session.last_good_scope()?;
        session.find(&scope, id).map(|entry| (scope, entry))
    };
    call.session.blocking(find).await
}

/// What `wait` and `until` ask for, if they ask for anything.
pub(super) fn goal(call: &Call, scope: &Scope, wait: Option<f64>, until: Option<&str>) -> Result<Option<Goal>, String> {
    if wait.is_some_and(|seconds| seconds < 0.0) {
        return Err("`wait` is a number of seconds, and cannot be negative.".to_owned());
    }
    let until = until.map(|pattern| arguments::pattern("until", pattern)).transpose()?;
    let longest = scope.settings.reply_within.0;
    let patience =
        wait.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).map_or(longest, |it| it.min(longest));
    Ok((wait.is_some() || until.is_some()).then(|| Goal { until, ..Goal::end_by(call.began + patience) }))
}

impl Arguments {
    fn selects(&self) -> bool {
        self.start_line.is_some() || self.end_line.is_some() || self.search.is_some() || self.offset.is_some()
    }

    fn window(&self, record: &Record, scope: &Scope) -> Result<Window, String> {
        let number = |name: &str, given: Option<i64>| match given {
            Some(0) => Err(format!("`{name}` cannot be 0: lines count from 1, or back from -1.")),
            Some(back @ ..0) => Ok(Some((record.extent.lines + 1).saturating_sub(back.unsigned_abs()))),
            given => Ok(given.map(i64::unsigned_abs)),
        };
        let (first, last) =
            (number("startLine", self.start_line)?.unwrap_or(1).max(1), number("endLine", self.end_line)?);
        if let Some((start, end)) =
            self.start_line.zip(self.end_line).filter(|(start, end)| start > end && start.signum() == end.signum())
        {
            return Err(format!("startLine {start} is after endLine {end}."));
        }
        Ok(Window {
            from: self.offset.map_or(Position::Line(first), Position::Offset),
            last_line: last.unwrap_or(u64::MAX),
            max_lines: self.max_lines.map_or(usize::MAX, usize::from),
            budget: budget(scope),
        })
    }
}

fn budget(scope: &Scope) -> usize {
    scope.settings.limits.reply_bytes.count() - RESERVED_BYTES
}

/// A range or a search. Blocks.
fn selected(
    session: &Session,
    scope: &Scope,
    entry: &Entry,
    given: &Arguments,
    search: Option<(Regex, Allowance)>,
    waited: Option<&Waited>,
) -> Result<Reply, String> {
    let record = entry.record();
    let (window, id, total) = (given.window(&record, scope)?, record.id, record.extent.lines);
    let mut reply = Reply::default();
    if let Some((pattern, allowance)) = search {
        let search = Search { pattern, context: given.context.unwrap_or(0).min(MAX_CONTEXT) };
        let Found { text, matches, shown, next_line, gap, stopped_at } =
            search.run(entry, window, Some(&allowance)).map_err(unreadable)?;
        let is_partial = given.start_line.or(given.end_line).is_some() || gap.is_some() || stopped_at.is_some();
        let searched = if is_partial { "No line that was searched matches" } else { "No line matches" };
        reply.push_line(&if matches == 0 { format!("{searched} ({total} lines in all).") } else { text });
        gap.iter().for_each(|gap| reply.push_line(&gap.to_string()));
        if let Some(next) = next_line.or(stopped_at) {
            let why =
                if stopped_at.is_some() { "time ran out".to_owned() } else { format!("{shown} of {matches} matches") };
            reply.push_note(&format!("{why}; go on with startLine {next}, executionId {id}"));
        }
    } else {
        let page = read(entry, window, given.raw).map_err(unreadable)?;
        reply.push_line(&match page.text.as_str() {
            "" if record.extent.bytes == 0 => record.reason.clone().unwrap_or_else(|| "(no output)".to_owned()),
            "" if page.next.is_none() => format!("Nothing is in that range: the output has {total} lines."),
            _ => page.text,
        });
        match page.next {
            Some((line, None)) => {
                reply.push_note(&format!("{total} lines in all; go on with startLine {line}, executionId {id}"))
            }
            Some((line, Some(offset))) => {
                reply.push_note(&format!(
                    "line {line} of {total} is cut here; go on with offset {offset}, executionId {id}"
                ));
            }
            None => {}
        }
        if page.start.is_some_and(|start| start <= session.memory.seen(id)) {
            session.memory.set_seen(id, (page.end).max(session.memory.seen(id)), record.is_live());
        }
    }
    if record.is_live()
        || waited.is_some()
        || (!given.selects() && (record.status != Status::Completed || stages::hidden_failure(&record).is_some()))
    {
        reply.push_note(&status_note(entry, &record, waited));
    }
    if entry.is_kept() {
        let savings = Savings { fetched_bytes: reply.text.len() as u64, ..Savings::default() };
        session.daemon.runs.archiver.note_delivery(id, savings, None);
    }
    Ok(reply.about(&record))
}

fn unreadable(error: std::io::Error) -> String {
    format!("The output cannot be read: {error}")
}
