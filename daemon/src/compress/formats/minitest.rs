//! Minitest, and the form of it that Rails prints.

use super::{body, scan};
use crate::compress::annotate::Row;
use crate::compress::record::{Part, Record};

fn is_head(row: &Row) -> bool {
    matches!(scan::numbered(row.content).unwrap_or(row.content), "Failure:" | "Error:" | "Skipped:")
}

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    scan::records(rows, |head| {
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
    })
}
