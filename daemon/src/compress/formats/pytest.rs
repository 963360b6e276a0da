//! pytest, with any style of traceback.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::frame::{self, Frame};
use super::{body, scan, stack};
use crate::compress::annotate::Row;
use crate::compress::filters::Mark;
use crate::compress::layout;
use crate::compress::record::{Part, Record};
use crate::text::pattern;

/// pytest's progress: a test's name, or a letter for each outcome.
static PROGRESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\S+\.py::|^(?:\S+\.(?:py|rst|txt) )?(?<outcomes>[.sxXFE]+) *(?:\[ *[0-9]+%\])?$"));
/// The line that closes a frame in the long style, and opens it in the short one.
static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\S[^:]*(?::\\[^:]*)?:[0-9]+):(?: (in \S+)| [\w.]+)?$"));

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    // Passing tests and expected failures have sections too, if they are asked for.
    let mut is_failure = None;
    let mut records = scan::records(rows, |head| {
        match title(rows[head].content, '=') {
            Some("FAILURES" | "ERRORS") => is_failure = Some(true),
            Some("PASSES" | "XFAILURES" | "XPASSES" | "short test summary info" | "tests coverage") => {
                is_failure = Some(false)
            }
            _ => {}
        }
        let name = title(rows[head].content, '_').filter(|_| is_failure != Some(false))?;
        let is_captured = |row: &Row| title(row.content, '-').is_some_and(|it| it.starts_with("Captured "));
        let is_end = |row: &Row| {
            let ends_section =
                |it: &str| ["generated ", "coverage: ", "benchmark"].iter().any(|start| it.starts_with(start));
            ['_', '=', '!'].iter().any(|&mark| title(row.content, mark).is_some())
                || title(row.content, '-').is_some_and(ends_section)
        };
        let end = scan::end(rows, head + 1, |row| is_end(row) || is_progress(row));
        let output = scan::end(&rows[..end], head + 1, is_captured);
        let explanation = (head + 1..output).rfind(|&at| is_explanation(&rows[at]));
        let is_plain = is_failure == Some(true) && end < rows.len() && !name.starts_with("coverage: ");
        (explanation.is_some() || is_plain).then_some(())?;
        // If no section follows, the report was cut short, and what comes after the traceback may be another program's.
        let last = explanation.filter(|_| end == rows.len()).map(|at| end_of_traceback(rows, at));
        let (output, end, is_explained) = (last.unwrap_or(output), last.unwrap_or(end), explanation.is_some());
        let mut record = Record { title: format!("FAILED {name}"), ..Record::test(head, name) };
        if is_explained {
            read_traceback(&mut record, rows, head + 1..output);
        } else {
            read_plain(&mut record, rows, head + 1..output);
        }
        record.add_all(output..end, Part::Output);
        Some(record)
    });
    name_from_summary(rows, &mut records);
    records
}

/// The text in `==== text ====`.
fn title(content: &str, mark: char) -> Option<&str> {
    let inner = content.strip_prefix(mark)?.strip_suffix(mark)?.trim_matches(mark);
    inner.strip_prefix(' ')?.strip_suffix(' ').filter(|_| !layout::is_ruler(content))
}

/// A line that starts with `E`, in which pytest explains a failure.
fn is_explanation(row: &Row) -> bool {
    row.indent == 0 && (row.content == "E" || row.content.starts_with("E  "))
}

/// A test's name with its outcome, which follows a section where failures are printed as they happen.
fn is_progress(row: &Row) -> bool {
    row.indent == 0 && row.content.ends_with("%]") && PROGRESS.is_match(row.content)
}

/// The row after the last line of an explanation, or after the place that follows it.
fn end_of_traceback(rows: &[Row], explanation: usize) -> usize {
    let next = scan::end(rows, explanation + 1, |row| !row.is_blank());
    1 + if PLACE.is_match(scan::content(rows, next)) { next } else { explanation }
}

/// A native traceback, a doctest's report or a plain message.
fn read_plain(record: &mut Record, rows: &[Row], range: Range<usize>) {
    let is_example = |row: &Row| row.content.get(..3).is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_digit()));
    let report = scan::end(&rows[..range.end], range.start, |row| !is_example(row));
    record.add_all(range.start..report, Part::Source);
    record.pieces[1..].last_mut().into_iter().for_each(|example| example.1 = Part::Statement);
    let last = (report..range.end).rfind(|&at| !rows[at].is_blank());
    let place = last.and_then(|at| Some((at, PLACE.captures(rows[at].content)?.get(1)?.as_str())));
    record.places.extend(place.map(|(_, place)| place.to_owned()));
    body::read(record, rows, report..place.map_or(range.end, |(at, _)| at));
    record.add_all(place.map_or(range.end, |(at, _)| at)..range.end, Part::Location);
}

fn read_traceback(record: &mut Record, rows: &[Row], range: Range<usize>) {
    let (rows, mut at) = (&rows[..range.end], range.start);
    let mut stacks: Vec<Vec<Frame>> = vec![Vec::new()];
    // What has been read of a frame in the long style, and the arguments of the project's innermost frame so far.
    let (mut statement, mut arguments, mut innermost) = (0..0, Vec::new(), Vec::new());
    let is_indented = |row: &Row| row.indent > 0;
    while at < range.end {
        let (row, mut next) = (&rows[at], at + 1);
        let place = (row.indent == 0).then(|| PLACE.captures(row.content)).flatten();
        if is_explanation(row) {
            next = scan::end(rows, at, |row| !is_explanation(row));
            // A syntax error quotes its source first.
            let is_message =
                |&it: &usize| !rows[it].content.starts_with("E    ") || !rows[at].content.contains("  File \"");
            let message = (at..next).find(is_message).unwrap_or(at);
            (at..next).for_each(|it| record.add(it, if it == message { Part::Message } else { Part::Value }));
            record.message = body::message(record, rows, message);
        } else if let Some(found) = place {
            if found.get(2).is_some() {
                next = scan::end(rows, at + 1, |row| !is_indented(row));
                statement = at + 1..next;
            }
            if !frame::is_library(&found[1]) {
                innermost = arguments.clone();
            }
            arguments.clear();
            stacks[0].insert(0, Frame { statement: std::mem::take(&mut statement), ..Frame::at(at, &found[1]) });
        } else if row.indent == 0 && row.content.starts_with('>') {
            record.add_all(statement, Part::Source);
            next = scan::end(rows, at + 1, |row| !is_indented(row) || row.is_blank());
            statement = at..next;
        } else if body::is_python_link(row.content) {
            record.add(at, Part::Title);
            stacks.insert(0, Vec::new());
        } else {
            let is_argument = row.indent == 0
                && row.content.split_once(" = ").is_some_and(|(name, _)| !name.trim_end().contains(' '));
            arguments.extend((is_argument && !is_bare_object(row.content)).then_some(record.pieces.len()));
            let is_spacing = row.is_blank() || layout::is_ruler(row.content);
            let is_source = is_argument || is_indented(row) || row.content.starts_with("[gw");
            let part = if is_spacing {
                Part::Spacing
            } else if is_source {
                Part::Source
            } else {
                Part::Remark
            };
            record.add(at, if row.is_restorable() && !is_spacing { Part::Boilerplate } else { part });
        }
        at = next;
    }
    record.add_all(statement, Part::Source);
    // A bare `assert` in a helper explains nothing, and then the helper's arguments are the values.
    let is_bare = !record.message.contains(' ');
    // With `--showlocals`, the locals come after the frame's place.
    innermost.extend(arguments);
    innermost.into_iter().for_each(|nth| record.pieces[nth].1 = if is_bare { Part::Value } else { Part::Remark });
    stack::add(record, rows, &stacks);
    record.pieces.sort_by_key(|piece| piece.0);
}

/// `db = <Connection object at 0x7fc8>`, which says nothing that the test's source does not.
fn is_bare_object(argument: &str) -> bool {
    argument.matches(" = ").count() == argument.matches(" = <").count() && argument.ends_with('>')
}

/// The outcome, the node id and the start of the message in a line of the closing summary.
fn summary(content: &str) -> Option<(&str, &str, &str)> {
    let (outcome, rest) =
        content.split_once(' ').filter(|(it, _)| matches!(*it, "FAILED" | "ERROR") || it.starts_with("SUBFAILED"))?;
    let parameters = rest.find('[').filter(|&open| !rest[..open].contains(' ')).and_then(|_| rest.find("] - "));
    let (id, message) = match parameters {
        Some(close) => (&rest[..=close], &rest[close + 4..]),
        None if rest.ends_with(']') && !rest.split('[').next()?.contains(' ') => (rest, ""),
        None => rest.split_once(" - ").unwrap_or((rest, "")),
    };
    (id.contains("::") || id.ends_with(".py")).then_some((outcome, id, message))
}

/// Gives each record its node id, by which it can be run again. A test that has no section, as under `--tb=no`, gets
/// a record from its line in the summary.
fn name_from_summary(rows: &mut [Row], records: &mut Vec<Record>) {
    let mut sections: HashMap<(bool, String), VecDeque<usize>> = HashMap::default();
    for (nth, record) in records.iter().enumerate() {
        let prefixes = ["ERROR at setup of ", "ERROR at teardown of ", "ERROR collecting ", "[doctest] "];
        let name = prefixes.iter().find_map(|prefix| record.name.strip_prefix(prefix)).unwrap_or(&record.name);
        sections.entry((record.name.starts_with("ERROR "), name.to_owned())).or_default().push_back(nth);
    }
    let start = records.last().map_or(0, |last| last.span().end);
    for (at, row) in rows.iter().enumerate().skip(start) {
        let Some((outcome, id, message)) = summary(row.content) else { continue };
        let (path, parameters) = id.split_at(id.find('[').unwrap_or(id.len()));
        let name = path.split_once("::").map_or(path, |(_, name)| name).replace("::", ".") + parameters;
        // A subtest's parameters follow its outcome here, and its name in its section.
        let subtest = outcome.strip_prefix("SUBFAILED").map(|it| format!(" {it}")).unwrap_or_default();
        let (name, title, id) = (name + &subtest, format!("{outcome} {id}"), id.to_owned() + &subtest);
        match sections.get_mut(&(outcome == "ERROR", name)).and_then(VecDeque::pop_front).map(|nth| &mut records[nth]) {
            Some(record) => {
                record.add_alias(at, &id, title);
                record.file = outcome.to_owned();
            }
            None => records.push(Record { message: message.to_owned(), ..Record::test(at, &id) }),
        }
    }
    // `-v` also names each failure as it happens.
    let ids = scan::names(records);
    for row in &mut rows[..start] {
        let progress =
            row.content.rsplit_once(" [").filter(|(_, share)| share.ends_with("%]")).map_or(row.content, |it| it.0);
        let after =
            progress.trim_end().rsplit_once(' ').filter(|(_, it)| matches!(*it, "FAILED" | "ERROR")).map(|it| it.0);
        let before = || summary(row.content.split_once("%] ")?.1).map(|(_, id, _)| id);
        if after.or_else(before).is_some_and(|id| ids.contains(id)) {
            row.drop();
        }
    }
}

/// Restores the progress lines that show where a run with no summary died or hangs, and what had failed by then.
pub fn restore_unfinished_progress(rows: &mut [Row]) {
    let after_summary = rows.iter_mut().rev().take_while(|row| !row.is_tally).filter(|row| row.is_restorable());
    let (mut is_last, mut file_is_named) = (true, false);
    for row in after_summary.filter(|row| row.content.starts_with(['.', 'F', 'E']) || row.content.contains(".py")) {
        let Some(progress) = PROGRESS.captures(row.content) else { continue };
        let has_failure = progress.name("outcomes").is_some_and(|outcomes| outcomes.as_str().contains(['F', 'E']));
        // A file's progress wraps onto lines that do not name it.
        let names_file = row.content.contains(".py");
        if is_last || has_failure || (names_file && !file_is_named) {
            row.mark = Some(Mark::Keep);
        }
        (is_last, file_is_named) = (false, file_is_named || names_file);
    }
}
