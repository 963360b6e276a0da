//! `list_commands`.

use std::collections::HashSet;
use std::num::NonZeroUsize;

use chrono::{DateTime, Utc};
use serde::Deserialize;

use super::{Call, Effect, RawArguments, ToolSpec};
use crate::model::{Record, Status};
use crate::redact;
use crate::report::Reply;
use crate::store::{Query, SHORTEST_INDEXED};
use crate::text::{self, PushLines};

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 200;
/// A search puts this project first among this many of the newest matches; among all, it would read the whole index.
const RANKED_MATCHES: usize = 500;
const COMMAND_CHARS: usize = 120;
const NOTE_BYTES: usize = 250;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    search: Option<String>,
    status: Option<String>,
    directory: Option<String>,
    limit: Option<NonZeroUsize>,
}

pub(super) fn spec() -> ToolSpec {
    let description = "List running and recent commands from every session, this project's first.";
    ToolSpec::new("list_commands", Effect::ReadOnly, description)
        .optional("search", "string", "Literal text in the command or its output")
        .optional("status", "string", "")
        .one_of(Status::ALL.map(Status::name))
        .optional("directory", "string", "Only this folder and below")
        .optional("limit", "integer", &format!("Default {DEFAULT_LIMIT}"))
}

pub(super) async fn call(call: &Call, arguments: RawArguments) -> Result<Reply, String> {
    let given = arguments.parse()?;
    call.blocking(|call| list(call, given)).await
}

fn list(call: &Call, given: Arguments) -> Result<Reply, String> {
    let session = &call.session;
    let scope = session.last_good_scope()?;
    let directory = given.directory.map(|path| scope.resolve(None, &path)).transpose()?;
    let limit = given.limit.map_or(DEFAULT_LIMIT, usize::from).min(MAX_LIMIT);
    let query = Query {
        search: given.search,
        status: given.status.map(|status| status.parse()).transpose()?,
        within: scope.visible_folders().into_iter().chain(directory.map(|folder| vec![folder])).collect(),
        limit: limit + 1,
        ..Query::default()
    };
    let project = vec![scope.project.clone(), scope.directory.clone()];
    let is_foreign = |record: &Record| !project.iter().any(|folder| record.directory.starts_with(folder));
    let mut queries =
        vec![Query { limit: if query.search.is_some() { RANKED_MATCHES } else { query.limit }, ..query.clone() }];
    if query.search.is_none() {
        queries.push(Query { within: [query.within.clone(), vec![project.clone()]].concat(), ..query.clone() });
        queries.extend(query.status.is_none().then(|| Query { status: Some(Status::Running), ..query.clone() }));
    }
    let (mut records, mut ids) = (Vec::new(), HashSet::new());
    for query in &queries {
        let found = session.daemon.runs.list(query).map_err(|error| error.to_string())?;
        records.extend(found.into_iter().filter(|record| ids.insert(record.id)));
    }
    // Whatever still runs gets a place, wherever it is.
    records.sort_by_key(|record| (!record.is_live(), is_foreign(record), std::cmp::Reverse(record.id)));
    let found = records.len();
    records.truncate(limit);
    records.sort_by_key(is_foreign);

    let (mut reply, now, mut shown) = (String::new(), Utc::now(), 0);
    let budget = call.safe_bytes(&scope.settings) - NOTE_BYTES;
    for line in records.iter().map(|record| describe(record, now)) {
        if reply.len() + line.len() >= budget {
            break;
        }
        reply.push_line(&line);
        shown += 1;
    }
    if found == 0 {
        reply.push_line("No commands found.");
        if query.search.is_some() {
            reply.push_note("of a long output only the ends are searched here; get_command_output searches all");
        }
    } else if found > shown {
        reply.push_note("there are more: narrow by search, status or directory");
    }
    if query.search.is_some_and(|text| text.chars().count() < SHORTEST_INDEXED) {
        reply.push_note(&format!("text under {SHORTEST_INDEXED} characters is not looked for in output"));
    }
    let marks = records.iter().map(|record| record.marks).max().unwrap_or(0);
    if redact::shows_mark(&reply, marks) {
        reply.push_note("secret values are masked in these commands");
    }
    Ok(Reply { marks, ..Reply::text(reply) })
}

/// One line, which holds no control character.
pub fn describe(record: &Record, now: DateTime<Utc>) -> String {
    let status = match (record.status, record.exit_code) {
        (status, _) if record.children_running => format!("{status}, child running"),
        (Status::Failed, Some(code)) => format!("failed (exit {code})"),
        (status, _) => status.to_string(),
    };
    let age = describe_age((now - record.started_at).num_seconds());
    let folder = text::one_line(&record.directory.to_string_lossy(), 300);
    format!("{}  {status}  {age} ago  {folder}  $ {}", record.id, text::one_line(&record.command, COMMAND_CHARS))
}

pub fn describe_age(seconds: i64) -> String {
    match seconds.max(0) {
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..7200 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}
