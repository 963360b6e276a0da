//! wcli0's `get_command_output`.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::config::{Logging, MOST_LINES};
use super::{Wcli0, count, with_metadata};
use crate::compat::RpcError;
use crate::compat::fetch_command::note_fetch;
use crate::model::{Position, Record, RunId, Status};
use crate::runs::{Entry, Gap};
use crate::session::Session;
use crate::text;
use crate::tools::output::{self, Search, Window};
use crate::tools::waiting::{Goal, wait};
use crate::tools::{self, Call, Effect, RawArguments, Reply, ToolSpec};

/// For the lines before and after the output.
const RESERVED_BYTES: usize = 400;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Arguments {
    execution_id: String,
    start_line: Option<f64>,
    end_line: Option<f64>,
    search: Option<String>,
    max_lines: Option<f64>,
    offset: Option<u64>,
}

struct Selection {
    text: String,
    /// How many lines there were to show.
    wanted: u64,
    /// The line to go on from, with an offset if it is cut.
    next: Option<(u64, Option<u64>)>,
}

pub fn spec(logging: &Logging) -> ToolSpec {
    let description = "Read or search the full output of an earlier command.";
    ToolSpec::new("get_command_output", Effect::ReadOnly, description)
        .required("executionId", "string", "From the truncation message")
        .optional("startLine", "integer", "From 1")
        .optional("endLine", "integer", "Inclusive")
        .optional("search", "string", "Regex, any case: only the lines that match")
        .optional("maxLines", "integer", &format!("At most {}", logging.max_return_lines))
        .optional("offset", "integer", "Byte to go on from, inside a long line")
}

pub async fn call(dialect: &Arc<Wcli0>, call: &Call, arguments: RawArguments) -> Result<Reply, RpcError> {
    let given: Arguments = arguments.parse().map_err(RpcError::bad_argument)?;
    let id: RunId = given.execution_id.parse().map_err(RpcError::refused)?;
    let number = |name, given, most| count(name, given, most).map_err(RpcError::bad_argument);
    let first = number("startLine", given.start_line, u32::MAX.into())?.unwrap_or(1);
    let last_line = number("endLine", given.end_line, u64::MAX)?.unwrap_or(u64::MAX);
    let max_lines = number("maxLines", given.max_lines, MOST_LINES)?.unwrap_or(MOST_LINES);
    if first > last_line {
        return Err(RpcError::refused(format!("startLine {first} is after endLine {last_line}.")));
    }
    let pattern = given.search.filter(|it| !it.is_empty()).map(|it| tools::pattern("search", &it));
    let search = pattern.transpose().map_err(RpcError::refused)?.map(|pattern| Search { pattern, context: 0 });
    let (scope, entry) = output::find(call, id).await.map_err(RpcError::refused)?;
    // This dialect has no other way to wait.
    wait(call, &entry, Goal::end_by(call.began + scope.settings.reply_within.0)).await;

    let logging = &dialect.config.logging;
    let window = Window {
        from: given.offset.map_or(Position::Line(first), Position::Offset),
        last_line,
        max_lines: max_lines.min(logging.max_return_lines) as usize,
        budget: scope.settings.limits.reply_bytes.count().min(logging.max_return_bytes as usize) - RESERVED_BYTES,
    };
    let dialect = Arc::clone(dialect);
    let reading = move |session: &Arc<Session>| {
        let record = entry.record();
        let selection = match search {
            Some(search) => matches(&entry, &search, window)?,
            None => range(&entry, &record, window, first)?,
        };
        Ok(reply(&dialect, session, &entry, &record, selection, window))
    };
    call.session.blocking(reading).await
}

fn range(entry: &Entry, record: &Record, window: Window, first: u64) -> Result<Selection, RpcError> {
    let total = record.extent.lines;
    if first > total.max(1) {
        return Err(RpcError::refused(format!("startLine {first} is past the end: the output has {total} lines.")));
    }
    let page = output::read(entry, window, false).map_err(RpcError::unreadable)?;
    let text = record.reason.clone().filter(|_| record.extent.bytes == 0).unwrap_or(page.text);
    Ok(Selection { text, wanted: window.last_line.min(total) + 1 - first, next: page.next })
}

fn matches(entry: &Entry, search: &Search, window: Window) -> Result<Selection, RpcError> {
    let found = search.run(entry, window, None).map_err(RpcError::unreadable)?;
    if found.matches == 0 {
        let pattern = text::one_line(search.pattern.as_str(), 200);
        return Err(RpcError::refused(no_matches(&pattern, found.gap)));
    }
    let unnumbered = found.text.split_inclusive('\n').map(|line| line.split_once(':').map_or(line, |(_, text)| text));
    let text = unnumbered.collect::<String>() + &found.gap.map(|gap| format!("{gap}\n")).unwrap_or_default();
    Ok(Selection { text, wanted: found.matches, next: found.next_line.map(|line| (line, None)) })
}

pub(super) fn no_matches(pattern: &str, unsearched: Option<Gap>) -> String {
    format!("No matches found for pattern: {pattern}{}", unsearched.map(|gap| format!("\n{gap}")).unwrap_or_default())
}

fn reply(
    dialect: &Wcli0,
    session: &Session,
    entry: &Entry,
    record: &Record,
    selection: Selection,
    window: Window,
) -> Reply {
    let Selection { text, wanted, next } = selection;
    let (returned, id) = (text.lines().count(), record.id);
    let mut reply = Reply::text(text.strip_suffix('\n').unwrap_or(&text));
    if let Some((line, offset)) = next {
        let (banner, how) = match offset {
            Some(offset) => (format!("fit {} bytes", window.budget + RESERVED_BYTES), format!("offset {offset}")),
            None => (format!("{returned} lines of {wanted}"), format!("startLine {line}")),
        };
        reply.text.insert_str(0, &format!("[Output truncated to {banner}]\n"));
        reply.push_note(&format!("go on with {how}, executionId \"{id}\""));
    }
    // A model sees no metadata, and this may be the first it hears of how the command ended.
    let is_news = dialect.journal.had_ended(id).map_or(record.status != Status::Completed, |had_ended| !had_ended);
    if record.is_live() || is_news {
        reply.push_note(&output::status_note(entry, record, None));
    }
    note_fetch(session, entry, &reply.text);
    let files = dialect.files.as_ref().filter(|_| dialect.config.logging.expose_full_path);
    let metadata = json!({
        "executionId": id,
        "totalLines": record.extent.lines,
        "returnedLines": returned,
        "wasTruncated": next.is_some(),
        "command": text::one_line(&record.command, 2000),
        "shell": record.shell,
        "exitCode": (record.status != Status::Running).then_some(record.exit_code.unwrap_or(-1)),
        "filePath": files.map(|files| files.path_of(id)).filter(|path| path.is_file()).map(|path| path.display().to_string()),
        "truncatedByBytes": next.is_some_and(|(_, offset)| offset.is_some() || returned < window.max_lines),
    });
    with_metadata(reply.about(record), metadata)
}
