//! wcli0's `get_command_output`.

use std::cell::OnceCell;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::config::{Logging, MOST_LINES};
use super::state::Wcli0;
use super::wording::{DIRECTIONS, count, exit_code, no_matches, status_line, with_metadata};
use crate::model::{Position, RunId};
use crate::output::{self, Found, Goal, Resume, Room, Search, Selection};
use crate::report::{Excerpt, Occasion, Reply, Report};
use crate::text::{self, PushLines};
use crate::tools::{Call, Effect, RawArguments, RpcError, ToolSpec};

/// Room for the lines that tell of a gap, of the cut and where to go on.
const BANNER_BYTES: usize = 190;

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

#[derive(Default)]
struct Cut {
    /// How many lines there were to show.
    wanted: u64,
    next: Option<Resume>,
    ran_out_of_time: bool,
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

pub async fn call(dialect: Arc<Wcli0>, call: &Call, arguments: RawArguments) -> Result<Reply, RpcError> {
    let given: Arguments = arguments.parse().map_err(RpcError::bad_argument)?;
    let id: RunId = given.execution_id.parse().map_err(RpcError::refused)?;
    let number = |name, given, most| count(name, given, most).map_err(RpcError::bad_argument);
    let first = number("startLine", given.start_line, u32::MAX.into())?.unwrap_or(1);
    let last_line = number("endLine", given.end_line, u64::MAX)?.unwrap_or(u64::MAX);
    let max_lines = number("maxLines", given.max_lines, MOST_LINES)?.unwrap_or(MOST_LINES);
    if first > last_line {
        return Err(RpcError::refused(format!("startLine {first} is after endLine {last_line}.")));
    }
    let pattern = call.pattern("search", given.search.as_deref()).await.map_err(RpcError::refused)?;
    let (scope, entry) = call.find(id).await.map_err(RpcError::refused)?;
    let deadline = call.deadline(scope.settings.reply_within.0);
    // This dialect has no other way to wait.
    call.wait(&entry, Goal::END, &deadline).await;

    let from = given.offset.map_or(Position::Line(first), Position::Offset);
    let searches = pattern.is_some();
    let answer = move |call: &Call| {
        let (mut report, logging) = (call.report(entry, Occasion::Read, scope.settings)?, &dialect.config.logging);
        report.limit = report.limit.within(logging.max_return_bytes as usize);
        // A model sees no metadata, and this may be the first it hears of how the command ended.
        if !dialect.journal.had_ended(id).unwrap_or_else(|| report.is_clean_success()) {
            report.occasion = Occasion::Update;
        }
        let (total, lines) = (report.record.extent.lines, max_lines.min(logging.max_return_lines) as usize);
        if pattern.is_none() && first > total.max(1) {
            return Err(RpcError::refused(format!("startLine {first} is past the end: the output has {total} lines.")));
        }
        let (search, no_match) = (pattern.map(|pattern| Search { pattern, context: 0, deadline }), OnceCell::new());
        let read = |budget: usize| {
            let (selection, room) = (Selection { from, last_line }, Room { lines, bytes: budget - BANNER_BYTES });
            let Some(wanted) = &search else {
                let Excerpt { stdout, detail: next, .. } = report.page(selection, room, false)?;
                let detail = Cut { wanted: last_line.min(total) + 1 - first, next, ran_out_of_time: false };
                return Ok(Excerpt { detail, ..Excerpt::of(stdout) });
            };
            let Found { lines, matches, next, ran_out_of_time, gap } =
                output::search(report.cursor(selection)?, wanted, room)?;
            if matches == 0 && !ran_out_of_time {
                no_match.get_or_init(|| no_matches(wanted.pattern.regex.as_str(), gap));
            }
            let text = lines.iter().map(|line| format!("{line}\n")).chain(gap.map(|gap| gap.to_string())).collect();
            Ok(Excerpt { detail: Cut { wanted: matches, next, ran_out_of_time }, ..Excerpt::of(text) })
        };
        let reply = report.reply(read, |excerpt| lay_out(&dialect, &report, excerpt, lines))?;
        no_match.into_inner().map_or(Ok(reply), |why| Err(RpcError::refused(why)))
    };
    call.reading(searches, answer).await
}

fn lay_out(dialect: &Wcli0, report: &Report, excerpt: &Excerpt<Cut>, max_lines: usize) -> Reply {
    let (record, Cut { wanted, next, ran_out_of_time }) = (&report.record, &excerpt.detail);
    let (returned, id) = (excerpt.stdout.lines().count(), record.id);
    let mut text = excerpt.stdout.strip_suffix('\n').unwrap_or(&excerpt.stdout).to_owned();
    if let Some(next) = next {
        let banner = match next.offset {
            _ if *ran_out_of_time => "what was searched before time ran out".to_owned(),
            Some(_) => format!("fit {} bytes", report.limit.bytes),
            None => format!("{returned} lines of {wanted}"),
        };
        text.insert_str(0, &format!("[Output truncated to {banner}]\n"));
        text.push_note(&format!("go on with {next}, executionId \"{id}\""));
    }
    // The status alone tells of an exit code.
    let reason = status_line(report).filter(|_| report.failure().is_some_and(|failure| !failure.is_own_exit()));
    report.notes(excerpt, &DIRECTIONS).iter().chain(&reason).for_each(|note| text.push_note(note));
    let files = dialect.files.as_ref().filter(|_| dialect.config.logging.expose_full_path);
    let metadata = json!({
        "executionId": id,
        "totalLines": record.extent.lines,
        "returnedLines": returned,
        "wasTruncated": next.is_some(),
        "command": text::one_line(&record.command, 2000),
        "shell": record.shell,
        "exitCode": exit_code(record),
        "filePath": files.map(|files| files.path_of(id)).filter(|path| path.is_file()).map(|path| path.display().to_string()),
        "truncatedByBytes": !ran_out_of_time && next.is_some_and(|next| next.offset.is_some() || returned < max_lines),
    });
    with_metadata(Reply::text(text), metadata)
}
