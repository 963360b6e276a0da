//! `cli://logs/commands/ID`, with its `range` and `search`. Every call blocks.

use std::ops::{ControlFlow, RangeInclusive};

use crate::model::Position;
use crate::runs::{Entry, Item};
use crate::text;
use crate::tools::output::{self, Window};
use crate::tools::{self, Reply};

/// For the lines before and after the output.
const RESERVED_BYTES: usize = 500;
const CUT_NOTE_BYTES: usize = 110;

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

pub fn whole(entry: &Entry, limit: usize) -> Result<String, String> {
    let record = entry.record();
    let window =
        Window { from: Position::Line(1), last_line: u64::MAX, max_lines: usize::MAX, budget: limit - RESERVED_BYTES };
    let page = output::read(entry, window, false).map_err(unreadable)?;
    let mut text = Reply::text(record.reason.filter(|_| record.extent.bytes == 0).unwrap_or(page.text));
    page.next.into_iter().for_each(|next| text.push_note(&way_on(entry, next, record.extent.lines)));
    Ok(text.text)
}

pub fn range(entry: &Entry, query: &Query, limit: usize) -> Result<String, String> {
    query.check_names(&["start", "end", "lineNumbers"])?;
    let total = entry.record().extent.lines;
    let bound = |name| match query.number(name, -(total as i64)..=total as i64)? {
        None => Err("A range needs both start and end.".to_owned()),
        Some(0) => Err(format!("{name} cannot be 0: lines count from 1, or back from -1.")),
        Some(back @ ..0) => Ok(total + 1 - back.unsigned_abs()),
        Some(line) => Ok(line.unsigned_abs()),
    };
    let (first, last, numbered) = (bound("start")?, bound("end")?, query.flag("lineNumbers", true)?);
    if first > last {
        return Err(format!("start {first} is after end {last}."));
    }
    let (mut lines, mut next) = (String::new(), None);
    each_line(entry, first..=last, limit - RESERVED_BYTES, &mut |number, line| {
        let line = if numbered { format!("{number}: {line}\n") } else { format!("{line}\n") };
        if !lines.is_empty() && lines.len() + line.len() > limit - RESERVED_BYTES {
            next = Some(number);
            return ControlFlow::Break(());
        }
        lines.push_str(&line);
        ControlFlow::Continue(())
    })?;
    let mut text = Reply::text(format!("Lines {first}-{} of {total}:\n\n{lines}", next.map_or(last, |next| next - 1)));
    text.text.pop();
    next.into_iter().for_each(|next| text.push_note(&way_on(entry, (next, None), last)));
    Ok(text.text)
}

pub fn search(entry: &Entry, query: &Query, limit: usize) -> Result<String, String> {
    query.check_names(&["q", "context", "occurrence", "caseInsensitive", "lineNumbers"])?;
    let wanted = query.text("q").ok_or("A search needs q, a regular expression.")?;
    let case = if query.flag("caseInsensitive", false)? { "" } else { "(?-i)" };
    let pattern = tools::pattern("q", &format!("{case}{wanted}"))?;
    let context = query.number("context", 0..=20)?.unwrap_or(3).unsigned_abs();
    let occurrence = query.number("occurrence", 1..=u32::MAX.into())?.unwrap_or(1);
    let (numbered, shown) = (query.flag("lineNumbers", true)?, text::one_line(wanted, 60));

    let (mut count, mut last_match, mut found, mut unsearched) = (0, 0, None, None);
    let counting = entry.lines(Position::Line(1), &mut |item| {
        if let Item::Gap(gap) = item {
            unsearched = Some(gap);
        }
        if let Item::Piece(piece) = item
            && piece.line != last_match
            && pattern.is_match(text::plain(piece.bytes).trim_end_matches('\n'))
        {
            (count, last_match) = (count + 1, piece.line);
            found = found.or((count == occurrence).then_some(piece.line));
        }
        ControlFlow::Continue(())
    });
    counting.map_err(unreadable)?;
    let found = found.ok_or_else(|| match count {
        0 => super::output::no_matches(&shown, unsearched),
        _ => format!("occurrence must be from 1 to {count}."),
    })?;

    let mut text = format!(
        "Search: \"{shown}\" found {count} occurrence(s)\nShowing occurrence {occurrence} of {count} at line {found}:\n"
    );
    // Under a small limit the context gives way, rather than the match.
    let context = context.min(((limit - RESERVED_BYTES) / (4 * CUT_NOTE_BYTES)) as u64);
    let longest = (limit - RESERVED_BYTES) / (2 * context as usize + 1) - 30;
    each_line(entry, found.saturating_sub(context).max(1)..=found + context, longest, &mut |number, line| {
        let line = if numbered { format!("{number}: {line}") } else { line.to_owned() };
        text += &if number == found { format!("\n>>> {line} <<<") } else { format!("\n{line}") };
        ControlFlow::Continue(())
    })?;
    text.extend(unsearched.map(|gap| format!("\n\n{gap}")));
    text.extend((occurrence < count).then(|| format!("\n\nTo see next match, use occurrence={}", occurrence + 1)));
    Ok(text)
}

/// Visits each line once, as text of at most `longest` bytes.
fn each_line(
    entry: &Entry,
    lines: RangeInclusive<u64>,
    longest: usize,
    visit: &mut dyn FnMut(u64, &str) -> ControlFlow<()>,
) -> Result<(), String> {
    let mut visited = 0;
    let visiting = entry.lines(Position::Line(*lines.start()), &mut |item| match item {
        Item::Gap(gap) if gap.first_line <= *lines.end() => visit(gap.first_line.max(*lines.start()), &gap.to_string()),
        Item::Piece(piece) if piece.line == visited => ControlFlow::Continue(()),
        Item::Piece(piece) if lines.contains(&piece.line) => {
            visited = piece.line;
            let text = text::plain(piece.bytes);
            let text = text.trim_end_matches('\n');
            if text.len() <= longest {
                return visit(piece.line, text);
            }
            let start = &text[..text.floor_char_boundary(longest.saturating_sub(CUT_NOTE_BYTES))];
            visit(piece.line, &format!("{start}… [{}]", way_on(entry, (piece.line, Some(piece.offset)), piece.line)))
        }
        _ => ControlFlow::Break(()),
    });
    visiting.map_err(unreadable)
}

fn way_on(entry: &Entry, (line, offset): (u64, Option<u64>), last: u64) -> String {
    let id = entry.id();
    match offset {
        Some(offset) => format!("line cut: get_command_output, executionId \"{id}\", offset {offset}"),
        None => format!("go on with cli://logs/commands/{id}/range?start={line}&end={last}"),
    }
}

fn unreadable(error: std::io::Error) -> String {
    format!("The output cannot be read: {error}")
}
