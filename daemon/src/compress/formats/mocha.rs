//! Mocha.

use super::frame::Frame;
use super::{body, scan};
use crate::compress::annotate::Row;
use crate::compress::record::{Part, Record};

/// Each suite and the test get a line, at least this much deeper than the number. The message is less deep.
const TITLE_INDENT: usize = 5;

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    // How many failures the last summary has announced, and how many of them have been read.
    let (mut announced, mut read) = (0, 0);
    let mut summary = None;
    let records = scan::records(rows, |at| {
        if let Some(count) = rows[at].content.strip_suffix(" failing").and_then(|count| count.parse().ok()) {
            (announced, read) = (count, 0);
        }
        let is_head = |row: &Row, number: usize| {
            scan::numbered(row.content).is_some() && row.content.starts_with(&format!("{number})"))
        };
        (read < announced && is_head(&rows[at], read + 1)).then_some(())?;
        let levels = scan::end(rows, at + 1, |row| row.indent < rows[at].indent + TITLE_INDENT || row.is_blank());
        let start = (at..levels).rfind(|&it| rows[it].content.ends_with(':'))? + 1;
        (read, summary) = (read + 1, summary.or(Some(at)));
        let title = rows[at..start].iter().map(|row| row.content).collect::<Vec<_>>().join(" ");
        let mut record = Record::test(at, scan::numbered(title.strip_suffix(':')?)?);
        record.title = format!("{read}) {}", record.name);
        record.add_all(at + 1..start, Part::Title);
        let next = Some(scan::end(rows, start, |row| is_head(row, read + 1)))
            .filter(|&it| read < announced && it < rows.len());
        body::read(&mut record, rows, start..next.unwrap_or_else(|| end_of_last(rows, start)));
        Some(record)
    });
    // The reporter numbers a failure in the tree of tests as it does below.
    let tree = rows[..summary.unwrap_or(0)].iter_mut().filter(|row| row.indent > 0);
    for row in tree.filter(|row| scan::numbered(row.content).is_some()) {
        let number = row.content.split(')').next().and_then(|number| number.parse::<usize>().ok());
        let record = number.and_then(|number| records.get(number.checked_sub(1)?));
        if record.zip(scan::numbered(row.content)).is_some_and(|(record, name)| record.name.ends_with(name)) {
            row.drop();
        }
    }
    records
}

/// Nothing marks the end of the last failure but the end of its stack, or failing that the empty lines after it.
fn end_of_last(rows: &[Row], start: usize) -> usize {
    let is_empty = |at: usize| scan::content(rows, at).is_empty();
    let limit = (start..rows.len()).find(|&at| (at..at + 3).all(is_empty)).unwrap_or(rows.len());
    let stack = (start..limit).find(|&at| Frame::read(rows, at).is_some());
    stack.map_or(limit, |stack| scan::end(&rows[..limit], stack, |row| row.indent == 0))
}
