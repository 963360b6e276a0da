//! What the formats share in walking over rows.

use std::ops::Range;

use foldhash::HashSet;

use crate::compress::annotate::Row;
use crate::compress::record::Record;

/// The first row from `from` on that `ends` a record, or the number of rows.
pub fn end(rows: &[Row], from: usize, ends: impl Fn(&Row) -> bool) -> usize {
    (from..rows.len()).find(|&at| ends(&rows[at])).unwrap_or(rows.len())
}

/// The same for a record that a closing line ends. Without one the report was cut short, and what follows its first
/// paragraph may be another program's.
pub fn closed(rows: &[Row], from: usize, closes: impl Fn(&Row) -> bool) -> usize {
    let paragraph = || end(rows, end(rows, from, |row| !row.is_blank()), |row| row.is_blank());
    Some(end(rows, from, closes)).filter(|&end| end < rows.len()).unwrap_or_else(paragraph)
}

/// The rows after `head` that are blank or indented under it.
pub fn under(rows: &[Row], head: usize) -> Range<usize> {
    head + 1..end(rows, head + 1, |row| !row.is_blank() && row.indent <= rows[head].indent)
}

/// The content of the row at `at`, or nothing past the end.
pub fn content<'a>(rows: &[Row<'a>], at: usize) -> &'a str {
    rows.get(at).map_or("", |row| row.content)
}

/// Offers `read` each row that is not yet in a record, as the start of one.
pub fn records(rows: &[Row], mut read: impl FnMut(usize) -> Option<Record>) -> Vec<Record> {
    let (mut records, mut at) = (Vec::new(), 0);
    while at < rows.len() {
        let record = if rows[at].is_blank() { None } else { read(at) };
        at = record.iter().flat_map(|record| &record.pieces).map(|piece| piece.0).fold(at, usize::max) + 1;
        records.extend(record);
    }
    records
}

/// What follows `N) `, with which several runners number their failures.
pub fn numbered(content: &str) -> Option<&str> {
    let (number, rest) = content.split_once(") ")?;
    (!number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(rest)
}

/// A test's name without the ` (12 ms)` after it.
pub fn untimed(name: &str) -> &str {
    let is_time = |time: &str| time.starts_with(|c: char| c.is_ascii_digit()) && time.ends_with("s)");
    name.rsplit_once(" (").filter(|(_, time)| is_time(time)).map_or(name, |(name, _)| name)
}

/// The names of these records, by which a format finds the lines that only repeat one.
pub fn names(records: &[Record]) -> HashSet<&str> {
    records.iter().map(|record| record.name.as_str()).collect()
}
