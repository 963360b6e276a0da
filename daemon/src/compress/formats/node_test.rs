//! The `spec` reporter of `node --test`, which ends with a list of the failures.

use super::{body, scan};
use crate::compress::annotate::Row;
use crate::compress::record::{Part, Record};

fn test_name(content: &str) -> Option<&str> {
    content.strip_prefix("✖ ").map(scan::untimed)
}

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    let list = scan::end(rows, 0, |row| row.content == "✖ failing tests:");
    let records = scan::records(rows, |at| {
        let place = rows[at].content.strip_prefix("test at ").filter(|_| at > list)?;
        let mut record = Record::test(at + 1, test_name(scan::content(rows, at + 1))?);
        body::read(&mut record, rows, scan::under(rows, at + 1));
        record.pieces.insert(1, (at, if record.places.is_empty() { Part::Location } else { Part::Source }));
        record.places.push(place.to_owned());
        record.file = place.split(':').next().unwrap_or_default().to_owned();
        Some(record)
    });
    // Each was also printed as it failed, in older versions with all of its detail.
    let names = scan::names(&records);
    let mut at = 0;
    while at < list {
        let is_named = test_name(rows[at].content).is_some_and(|name| names.contains(name));
        let end = if is_named { scan::under(rows, at).end } else { at };
        rows[at..end].iter_mut().for_each(Row::drop);
        at = end.max(at + 1);
    }
    records
}
