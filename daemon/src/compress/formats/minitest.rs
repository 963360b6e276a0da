//! Minitest, and the form of it that Rails prints.

use super::{body, scan};
use crate::compress::annotate::Row;
use crate::compress::record::{Part, Record};

fn is_head(row: &Row) -> bool {
    matches!(scan::numbered(row.content).unwrap_or(row.content), "Failure:" | "Error:" | "Skipped:")
}

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    let records = scan::records(rows, |head| {
        let title = scan::content(rows, head + 1).strip_suffix(':');
        let title =
            title.filter(|it| is_head(&rows[head]) && !rows[head].content.ends_with("Skipped:") && it.contains('#'))?;
        let located = title.strip_suffix(']').and_then(|it| it.rsplit_once(" ["));
        let name = located.map_or(title, |(name, _)| name);
        let mut record = Record { title: name.to_owned(), ..Record::test(head, name) };
        record.add(head + 1, Part::Title);
        record.places.extend(located.map(|(_, place)| place.to_owned()));
        let is_end = |row: &Row| {
            is_head(row)
                || row.content.contains(" assertions, ")
                || row.content.trim_start_matches("bin/").starts_with("rails test ")
        };
        body::read(&mut record, rows, head + 2..scan::closed(rows, head + 2, is_end));
        Some(record)
    });
    drop_progress(rows, &records);
    records
}

/// Drops what `-v` says of a test that passed or has a record: `CartTest#test_total = 0.01 s = F`.
fn drop_progress(rows: &mut [Row], records: &[Record]) {
    let names = scan::names(records);
    let is_known = |content: &str| {
        let (timed, outcome) = content.rsplit_once(" s = ")?;
        let (name, _) = timed.rsplit_once(" = ").filter(|(name, _)| name.contains('#'))?;
        Some(outcome == "." || names.contains(name))
    };
    rows.iter_mut().filter(|row| is_known(row.content) == Some(true)).for_each(Row::drop);
}
