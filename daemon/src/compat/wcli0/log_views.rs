//! `cli://logs/commands/ID`, with its `range` and `search`. Every call blocks.

use std::ops::RangeInclusive;

use super::wording::no_matches;
use crate::output::{Deadline, Item, Line, Lines, Pattern, Resume, Room, Search, Selection, line_number};
use crate::report::{Excerpt, Reply, Report};
use crate::text::{self, PushLines};

/// Room for the note on a line that is cut, or on where to go on.
const NOTE_BYTES: usize = 110;

/// The parameters of a resource's URI.
pub struct Query(Vec<(String, String)>);

impl Query {
    pub fn parse(query: &str) -> Self {
        Self(form_urlencoded::parse(query.as_bytes()).into_owned().collect())
    }

    pub fn check_names(&self, known: &[&str]) -> Result<(), String> {
        match self.0.iter().find(|(name, _)| !known.contains(&name.as_str())) {
            Some((name, _)) => Err(format!("Unknown parameter {name:.40?}. The parameters are {}.", known.join(", "))),
            None => Ok(()),
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(given, value)| given == name && !value.is_empty()).map(|(_, value)| value.as_str())
    }

    pub fn number(&self, name: &str, range: RangeInclusive<i64>) -> Result<Option<i64>, String> {
        let problem = || format!("{name} must be a whole number from {} to {}.", range.start(), range.end());
        self.text(name).map(|text| text.parse().ok().filter(|it| range.contains(it)).ok_or_else(problem)).transpose()
    }

    fn flag(&self, name: &str, usual: bool) -> Result<bool, String> {
        self.text(name).map_or(Ok(usual), |text| text.parse().map_err(|_| format!("{name} must be true or false.")))
    }
}

pub fn whole(report: &Report) -> Result<Reply, String> {
    let read = |budget: usize| {
        let mut page = report.page(Selection::ALL, Room::bytes(budget - NOTE_BYTES), false)?;
        if let Some(next) = page.detail {
            page.stdout.push_note(&go_on(report, next, report.record.extent.lines));
        }
        Ok(page)
    };
    Ok(report.reply(read, |page| Reply::text(&page.stdout))?)
}

pub fn range(report: &Report, query: &Query, deadline: &Deadline) -> Result<Reply, String> {
    query.check_names(&["start", "end", "lineNumbers"])?;
    let total = report.record.extent.lines;
    let bound = |name| {
        let given = query.number(name, -(total as i64)..=total as i64)?;
        line_number(name, given.ok_or("A range needs both start and end.")?, total)
    };
    let (first, last, numbered) = (bound("start")?, bound("end")?, query.flag("lineNumbers", true)?);
    if first > last {
        return Err(format!("start {first} is after end {last}."));
    }
    let read = |budget: usize| {
        let room = budget - NOTE_BYTES;
        let cursor = report.cursor(Selection::lines(first, last))?;
        let mut lines = Lines::new(cursor, room.saturating_sub(NOTE_BYTES), None, deadline.clone());
        let (mut text, mut next) = (String::new(), None);
        while next.is_none()
            && let Some(item) = lines.read()?
        {
            let (number, line) = lay_out(report, item, first, numbered);
            match text.is_empty() || text.len() + line.len() < room {
                true => text.extend(["\n", &line]),
                false => next = Some(number),
            }
        }
        let next = next.or(lines.stopped_at.map(|stop| stop.line));
        text.insert_str(0, &format!("Lines {first}-{} of {total}:\n", next.map_or(last, |next| next - 1)));
        next.into_iter().for_each(|line| text.push_note(&go_on(report, Resume { line, offset: None }, last)));
        Ok(Excerpt::<()>::of(text))
    };
    Ok(report.reply(read, |excerpt| Reply::text(&excerpt.stdout))?)
}

pub fn search(report: &Report, query: &Query, deadline: &Deadline) -> Result<Reply, String> {
    query.check_names(&["q", "context", "occurrence", "caseInsensitive", "lineNumbers"])?;
    let wanted = query.text("q").ok_or("A search needs q, a regular expression.")?;
    let pattern = Pattern::new("q", wanted, query.flag("caseInsensitive", false)?)?;
    let context = query.number("context", 0..=20)?.unwrap_or(3).unsigned_abs();
    let occurrence = query.number("occurrence", 1..=u32::MAX.into())?.unwrap_or(1);
    let (numbered, shown) = (query.flag("lineNumbers", true)?, text::one_line(wanted, 60));

    let search = Search { pattern, context, deadline: deadline.clone() };
    let unreadable = |error| report.occasion.unreadable(error);
    let mut matches = search.matches(report.cursor(Selection::ALL).map_err(unreadable)?, 0);
    let (mut count, mut found, mut gap) = (0, None, None);
    while let Some(item) = matches.read().map_err(unreadable)? {
        match item {
            Item::Gap(unsearched) => gap = Some(unsearched),
            Item::Text(line) => {
                (count, found) = (count + 1, if count < occurrence { Some(line.number) } else { found })
            }
        }
    }
    let late = matches.stopped_at.map(|it| format!("\n[time ran out; lines from {} on were not searched]", it.line));
    let late = late.unwrap_or_default();
    let found = found.filter(|_| count >= occurrence).ok_or_else(|| match count {
        0 => no_matches(wanted, gap) + &late,
        _ => format!("occurrence must be from 1 to {count}.{late}"),
    })?;

    let read = |budget: usize| {
        // Under a small limit the context gives way, rather than the match.
        let context = context.min((budget / (4 * NOTE_BYTES)) as u64);
        let (first, width) = (found.saturating_sub(context).max(1), budget / (2 * context as usize + 1) - NOTE_BYTES);
        let mut lines = search.matches(report.cursor(Selection::lines(first, found + context))?, width);
        lines.only_matches = false;
        let mut text = String::new();
        while let Some(item) = lines.read()? {
            let (number, line) = lay_out(report, item, first, numbered);
            text += &if number == found { format!("\n>>> {line} <<<") } else { format!("\n{line}") };
        }
        Ok(Excerpt::<()>::of(text))
    };
    let heading = format!(
        "Search: \"{shown}\" found {count} occurrence(s)\nShowing occurrence {occurrence} of {count} at line {found}:"
    );
    let mut footer = gap.map(|gap| format!("\n\n{gap}")).unwrap_or_default() + &late;
    footer.extend((occurrence < count).then(|| format!("\n\nTo see next match, use occurrence={}", occurrence + 1)));
    Ok(report.reply(read, |excerpt| Reply::text(format!("{heading}\n{}{footer}", excerpt.stdout)))?)
}

/// A line or a gap as a view that starts at `first` shows it, with its number.
fn lay_out(report: &Report, item: Item<Line>, first: u64, numbered: bool) -> (u64, String) {
    let (number, text) = match item {
        Item::Gap(gap) => (gap.first_line.max(first), gap.to_string()),
        Item::Text(line) if line.is_clipped() => {
            let note = go_on(report, Resume { line: line.number, offset: Some(line.offset) }, line.number);
            (line.number, format!("{}{}… [{note}]", if line.has_start { "" } else { "…" }, line.text))
        }
        Item::Text(line) => (line.number, line.text),
    };
    (number, if numbered { format!("{number}: {text}") } else { text })
}

fn go_on(report: &Report, Resume { line, offset }: Resume, last: u64) -> String {
    let id = report.record.id;
    match offset {
        Some(offset) => format!("line cut: get_command_output, executionId \"{id}\", offset {offset}"),
        None => format!("go on with cli://logs/commands/{id}/range?start={line}&end={last}"),
    }
}
