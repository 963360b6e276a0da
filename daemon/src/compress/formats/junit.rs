//! JUnit, as Maven's Surefire, Gradle and JUnit 4's own runner report it.

use std::sync::LazyLock;

use regex::Regex;

use super::{body, frame, scan};
use crate::compress::annotate::Row;
use crate::compress::record::Record;
use crate::text::pattern;

/// What Maven and JUnit 4 print once a failure's stack is over.
const CLOSERS: &[&str] = &["[INFO]", "[WARNING]", "[ERROR]", "FAILURES!!!"];

/// The test that Surefire or JUnit 4 names above a stack that is not indented.
fn flat_name(content: &str) -> Option<&str> {
    static HEAD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^(?:\[ERROR\] )?(.+?) (?:--)? Time elapsed: .* <<< (?:FAILURE|ERROR)!$",
            r"|^[0-9]+\) ([\w$]+(?:\[.*\])?\([\w.$]+\))$",
        ))
    });
    let may_be_head = content.ends_with('!') || scan::numbered(content).is_some();
    Some(may_be_head.then(|| HEAD.captures(content))??.iter().skip(1).flatten().next()?.as_str())
}

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    scan::records(rows, |head| {
        let (content, first) = (rows[head].content, rows.get(head + 1).filter(|row| !row.is_blank())?);
        let is_gradle = |name: &&str| name.contains(" > ") && first.indent > rows[head].indent;
        let (name, end) = match content.strip_suffix(" FAILED").filter(is_gradle) {
            Some(name) => (name, scan::under(rows, head).end),
            None => (flat_name(content)?, end_of_failure(rows, head)),
        };
        let mut record = Record { title: format!("FAILED {name}"), ..Record::test(head, name) };
        body::read(&mut record, rows, head + 1..end);
        Some(record)
    })
}

/// What the next test prints may follow the last frame.
fn end_of_failure(rows: &[Row], head: usize) -> usize {
    let closes = |row: &Row| flat_name(row.content).is_some() || CLOSERS.iter().any(|it| row.content.starts_with(it));
    let end = scan::closed(rows, head + 1, closes);
    let is_frame = |at: &usize| frame::place(rows[*at].content).is_some();
    let Some(first) = (head + 1..end).find(is_frame) else { return end };
    scan::end(&rows[..end], first, |row| row.is_blank())
}
