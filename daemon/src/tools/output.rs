//! `get_command_output`.

use std::io;
use std::num::NonZeroUsize;
use std::time::Duration;

use serde::Deserialize;

use super::details::{self, Details};
use super::{Call, Effect, RawArguments, ToolSpec, plain};
use crate::config::Settings;
use crate::model::{Position, RunId};
use crate::output::{self, Deadline, Found, Goal, Line, Pattern, Resume, Room, Search, Selection, Since, Until};
use crate::report::{Excerpt, Occasion, Reply, Report, SessionNote};
use crate::runs::Entry;
use crate::text::PushLines;

/// Room for the lines that tell of a gap and where to go on.
const FOOTER_BYTES: usize = 150;
const MAX_CONTEXT: u64 = 100;
const NO_SCREEN: &str = "This command has no screen. It was not started with interactive, or its screen was not kept. \
    Read its lines instead.";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Arguments {
    execution_id: RunId,
    start_line: Option<i64>,
    end_line: Option<i64>,
    search: Option<String>,
    context: Option<u64>,
    max_lines: Option<NonZeroUsize>,
    wait: Option<f64>,
    until: Option<String>,
    offset: Option<u64>,
    #[serde(default)]
    raw: bool,
    #[serde(default)]
    screen: bool,
    #[serde(default)]
    details: bool,
}

pub(super) fn spec() -> ToolSpec {
    let description = "Read, search or wait for the full output of a command, from any session.";
    ToolSpec::new("get_command_output", Effect::ReadOnly, description)
        .main()
        .required("executionId", "string", "")
        .optional("startLine", "integer", "From 1; negative counts from the end")
        .optional("endLine", "integer", "Inclusive")
        .optional("search", "string", "Regex, any case")
        .optional("context", "integer", "Lines around each match")
        .optional("maxLines", "integer", "")
        .optional("wait", "number", "Seconds to wait for exit. Returns only output not seen yet")
        .optional("until", "string", "Regex: wait only until a line not seen yet matches, or any from startLine")
        .optional("offset", "integer", "Byte to go on from, inside a long line")
        .optional("raw", "boolean", "Show control and non-text bytes as \\xNN")
        .optional("screen", "boolean", "What an interactive command's terminal shows now; until then matches that")
        .optional("details", "boolean", "Also the whole command, folder, start and duration")
}

pub(super) async fn call(call: &Call, arguments: RawArguments) -> Result<Reply, String> {
    let given: Arguments = arguments.parse()?;
    let pattern = call.pattern("search", given.search.as_deref()).await?;
    let (scope, entry) = call.find(given.execution_id).await?;
    if given.screen {
        check_screen(&given, &entry).await?;
    }
    let (mut occasion, mut matched) = (Occasion::Read, None);
    if let Some((until, deadline)) = asked_wait(call, &scope.settings, given.wait, given.until.as_deref()).await? {
        let for_children = until.is_some() || entry.live().is_some_and(|run| run.phase().conclusion.is_some());
        let memory = &call.session.memory;
        let mut since = Since::Shown { seen: memory.seen(entry.id()), peeked: memory.peeked(entry.id()) };
        if given.start_line.is_some() || given.offset.is_some() {
            let entry = entry.clone();
            since = Since::Position(given.selection(call.blocking(move |_| entry.record().extent.lines).await)?.from);
        }
        let goal = Goal { until, for_children, since, on_screen: given.screen, ..Goal::END };
        (matched, occasion) = (call.wait(&entry, goal, &deadline).await, Occasion::Update);
    }
    let (screen, searches) = (call.screen(&entry).await, pattern.is_some());
    let answer = move |call: &Call| {
        let (mut report, max_lines) = (call.report(entry, occasion, scope.settings)?, given.max_lines.map(usize::from));
        match given.details.then(|| details::of(&report, given.offset)) {
            Some(Details::Alone(text)) => return Ok(Reply::text(text).about(&report.record)),
            Some(Details::Heading(text)) => report.heading = text,
            None => {}
        }
        let printed_before = call.session.memory.before_last_command(report.record.id);
        if matches!(&matched, Some(Until::Matched(line)) if line.end <= printed_before)
            && report.record.is_live()
            && !given.selects()
        {
            report.session_notes.push(SessionNote::MatchIsStale);
        }
        report.until = matched;
        report.add_screen(screen);
        match report.occasion {
            _ if given.screen => return whole_screen(call, report, max_lines),
            Occasion::Update if !given.selects() && !given.raw => return unseen(call, report, max_lines),
            Occasion::Read if given.details || !(given.selects() || report.is_clean_success()) => {
                report.occasion = Occasion::Update
            }
            _ => {}
        }
        report.add_news(&call.session);
        let (selection, deadline) =
            (given.selection(report.record.extent.lines)?, call.deadline(report.settings.reply_within.0));
        let search =
            pattern.map(|pattern| Search { pattern, context: given.context.unwrap_or(0).min(MAX_CONTEXT), deadline });
        let read = |budget: usize| {
            let room = Room { lines: max_lines.unwrap_or(usize::MAX), bytes: budget - FOOTER_BYTES };
            let Some(search) = &search else { return range(&report, selection, room, given.raw) };
            let found = output::search(report.cursor(selection)?, search, room)?;
            Ok(Excerpt {
                spans: found.lines.first().zip(found.lines.last()).map(|(first, last)| first.offset..last.end),
                ..Excerpt::of(matches(&report, &given, found))
            })
        };
        Ok(report.reply(read, |excerpt| plain::lay_out(&report, report.failure(), excerpt, "(no output)"))?)
    };
    call.reading(searches, answer).await
}

/// The pattern and the deadline that `wait` and `until` ask for, if they ask for anything.
pub(super) async fn asked_wait(
    call: &Call,
    settings: &Settings,
    seconds: Option<f64>,
    until: Option<&str>,
) -> Result<Option<(Option<Pattern>, Deadline)>, String> {
    if seconds.is_some_and(|seconds| seconds < 0.0) {
        return Err("`wait` is a number of seconds, and cannot be negative.".to_owned());
    }
    let until = call.pattern("until", until).await?;
    let longest = settings.reply_within.0;
    let time =
        seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).map_or(longest, |it| it.min(longest));
    Ok((seconds.is_some() || until.is_some()).then(|| (until, call.deadline(time))))
}

/// The reply to a wait: what the session has not been shown yet, and how the run stands. Blocks.
pub(super) fn unseen(call: &Call, mut report: Report, max_lines: Option<usize>) -> Result<Reply, String> {
    report.add_news(&call.session);
    let style = report.update_style(call.session.memory.seen(report.record.id), max_lines);
    let lay_out = |excerpt: &Excerpt| plain::lay_out(&report, report.failure(), excerpt, "(no new output)");
    Ok(report.reply(|budget| report.summary(style, budget), lay_out)?)
}

async fn check_screen(given: &Arguments, entry: &Entry) -> Result<(), String> {
    if given.selects() || given.raw {
        return Err("`screen` gives the whole screen, and does not go with a range, a search or `raw`.".to_owned());
    }
    entry.screen(None).await.map(drop).ok_or_else(|| NO_SCREEN.to_owned())
}

/// Blocks.
fn whole_screen(call: &Call, mut report: Report, max_lines: Option<usize>) -> Result<Reply, String> {
    report.occasion = Occasion::Update;
    report.add_news(&call.session);
    let (screen, seen) = (report.screen.as_deref().ok_or(NO_SCREEN)?, call.session.memory.seen(report.record.id));
    let lay_out = |excerpt: &Excerpt| plain::lay_out(&report, report.failure(), excerpt, "(the screen is blank)");
    Ok(report.reply(|budget| Ok(report.whole_screen(screen, seen, max_lines, budget)), lay_out)?)
}

impl Arguments {
    fn selects(&self) -> bool {
        self.start_line.is_some() || self.end_line.is_some() || self.search.is_some() || self.offset.is_some()
    }

    fn selection(&self, total: u64) -> Result<Selection, String> {
        let number = |name, given: Option<i64>| given.map(|line| output::line_number(name, line, total)).transpose();
        let (first, last) = (number("`startLine`", self.start_line)?, number("`endLine`", self.end_line)?);
        if let Some((start, end)) =
            self.start_line.zip(self.end_line).filter(|(start, end)| start > end && start.signum() == end.signum())
        {
            return Err(format!("startLine {start} is after endLine {end}."));
        }
        let from = self.offset.map_or(Position::Line(first.unwrap_or(1).max(1)), Position::Offset);
        Ok(Selection { from, last_line: last.unwrap_or(u64::MAX) })
    }
}

fn range(report: &Report, selection: Selection, room: Room, raw: bool) -> io::Result<Excerpt<Option<Resume>>> {
    let (mut page, total) = (report.page(selection, room, raw)?, report.record.extent.lines);
    match page.detail {
        Some(next @ Resume { offset: None, .. }) => {
            page.stdout.push_note(&go_on(&format!("{total} lines in all"), next, report))
        }
        Some(next) => {
            page.stdout.push_note(&go_on(&format!("line {} of {total} is cut here", next.line), next, report))
        }
        None if page.stands_for_nothing() && total > 0 => {
            page.stdout = format!("Nothing is in that range: the output has {total} lines.")
        }
        None => {}
    }
    Ok(page)
}

/// Laid out as grep does: `12:match`, `13-context`, and `--` between groups.
fn matches(report: &Report, given: &Arguments, found: Found) -> String {
    // A stored line that moves the cursor has several rows, and each gets its number.
    let lay_out = |line: &Line| {
        let start = format!("{}{}", line.number, if line.is_match { ':' } else { '-' });
        line.to_string().split('\n').map(|row| format!("{start}{row}\n")).collect::<String>()
    };
    let groups = found.lines.chunk_by(|line, next| given.context.unwrap_or(0) == 0 || line.number + 1 == next.number);
    let mut text = groups.map(|group| group.iter().map(lay_out).collect::<String>()).collect::<Vec<_>>().join("--\n");
    if found.matches == 0 {
        let is_partial = given.start_line.or(given.end_line).is_some() || found.gap.is_some() || found.ran_out_of_time;
        let searched = if is_partial { " that was searched" } else { "" };
        text = format!("No line{searched} matches ({} lines in all).", report.record.extent.lines);
    }
    found.gap.iter().for_each(|gap| text.push_line(&gap.to_string()));
    if let Some(next) = found.next {
        let shown = format!("{} of {} matches", found.lines.iter().filter(|line| line.is_match).count(), found.matches);
        text.push_note(&go_on(if found.ran_out_of_time { "time ran out" } else { &shown }, next, report));
    }
    text
}

fn go_on(why: &str, next: Resume, report: &Report) -> String {
    format!("{why}; go on with {next}, executionId {}", report.record.id)
}
