//! `list_commands`.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::time::Duration;

use chrono::Utc;
use serde::Deserialize;

use super::{Call, Effect, RawArguments, ToolSpec};
use crate::model::{Record, RunId, Status};
use crate::redact;
use crate::report::{Reply, Row};
use crate::store::{Found, Query};
use crate::text::PushLines;

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 200;
/// A search puts this project first among this many of the newest matches; among all, it would read every run.
const RANKED_MATCHES: usize = 500;
const SEARCH_TIME: Duration = Duration::from_secs(10);
const NOTE_BYTES: usize = 350;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    search: Option<String>,
    status: Option<String>,
    directory: Option<String>,
    before: Option<RunId>,
    limit: Option<NonZeroUsize>,
}

pub(super) fn spec() -> ToolSpec {
    let description = "List running and recent commands from every session and how each ended, this project's first.";
    ToolSpec::new("list_commands", Effect::ReadOnly, description)
        .optional("search", "string", "Literal text anywhere in the command or its output")
        .optional("status", "string", "")
        .one_of(Status::ALL.map(Status::name))
        .optional("directory", "string", "Only this folder and below")
        .optional("before", "string", "Only runs older than this executionId")
        .optional("limit", "integer", &format!("Default {DEFAULT_LIMIT}"))
}

pub(super) async fn call(call: &Call, arguments: RawArguments) -> Result<Reply, String> {
    let given: Arguments = arguments.parse()?;
    call.reading(given.search.is_some(), |call| list(call, given)).await
}

fn list(call: &Call, given: Arguments) -> Result<Reply, String> {
    let (runs, scope) = (&call.session.daemon.runs, call.session.last_good_scope()?);
    let directory = given.directory.map(|path| scope.resolve(None, &path)).transpose()?;
    let limit = given.limit.map_or(DEFAULT_LIMIT, usize::from).min(MAX_LIMIT);
    let query = Query {
        limit: if given.search.is_some() { RANKED_MATCHES } else { limit + 1 },
        search: given.search,
        status: given.status.iter().map(|status| status.parse()).collect::<Result<_, _>>()?,
        within: scope.visible_folders().into_iter().chain(directory.map(|folder| vec![folder])).collect(),
        before: given.before,
        since: None,
    };
    query.check()?;
    let project = vec![scope.project.clone(), scope.directory.clone()];
    let is_foreign = |record: &Record| !project.iter().any(|folder| record.directory.starts_with(folder));
    let mut queries = vec![query.clone()];
    if query.search.is_none() {
        queries.push(Query { within: [query.within.clone(), vec![project.clone()]].concat(), ..query.clone() });
        queries.extend(query.status.is_empty().then(|| Query { status: vec![Status::Running], ..query.clone() }));
    }
    let deadline = call.deadline(SEARCH_TIME.min(scope.settings.reply_within.0));
    let (mut found, mut ids, mut unsearched_before) = (Vec::new(), HashSet::new(), None);
    for query in &queries {
        let listing = runs.list(query, &|| deadline.has_passed()).map_err(|error| error.to_string())?;
        found.extend(listing.found.into_iter().filter(|found| ids.insert(found.record.id)));
        unsearched_before = listing.unsearched_before;
    }
    // Whatever still runs gets a place, wherever it is.
    found.sort_by_key(|Found { record, .. }| (!record.is_live(), is_foreign(record), std::cmp::Reverse(record.id)));
    found.truncate(limit);
    found.sort_by_key(|found| is_foreign(&found.record));

    let trouble = runs.store.troubles.unwritable();
    let (mut reply, now, mut shown, mut marks) = (String::new(), Utc::now(), 0, 0);
    let budget = call.safe_bytes(&scope.settings).saturating_sub(NOTE_BYTES + trouble.as_ref().map_or(0, String::len));
    for row in found.into_iter().map(|found| Row::of(runs, found)) {
        let line = row.words(now);
        if reply.len() + line.len() >= budget {
            break;
        }
        reply.push_line(&line);
        (shown, marks) = (shown + 1, marks.max(row.record.marks));
    }
    if ids.is_empty() {
        reply.push_line(if unsearched_before.is_some() { "No commands found so far." } else { "No commands found." });
    } else if ids.len() > shown {
        reply.push_note("there are more: narrow by search, status or directory");
    }
    if let Some(id) = unsearched_before {
        reply.push_note(&format!("time ran out, and runs older than {id} were not searched; go on with before {id}"));
    }
    if redact::shows_mark(&reply, marks) {
        reply.push_note("secret values are masked in these rows");
    }
    trouble.iter().for_each(|trouble| reply.push_note(trouble));
    Ok(Reply { marks, ..Reply::text(reply) })
}
