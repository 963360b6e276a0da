//! GoogleTest.

use super::{body, scan};
use crate::compress::annotate::Row;
use crate::compress::record::{Part, Record};

pub const START: &str = "[ RUN      ] ";
const FAILED: &str = "[  FAILED  ] ";

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    let records = scan::records(rows, |start| {
        let name = rows[start].content.strip_prefix(START)?;
        let end =
            scan::end(rows, start + 1, |row| row.content.starts_with('[') && row.content.get(11..13) == Some("] "));
        scan::content(rows, end).strip_prefix(FAILED).filter(|failed| failed.starts_with(name))?;
        let mut record = Record::test(end, name);
        record.add(start, Part::Spacing);
        let place = |at: usize| rows[at].content.strip_suffix(": Failure");
        let failures: Vec<usize> = (start + 1..end).filter(|&at| place(at).is_some()).chain([end]).collect();
        record.add_all(start + 1..failures[0], Part::Output);
        for (nth, pair) in failures.windows(2).enumerate() {
            record.places.extend(place(pair[0]).map(str::to_owned));
            record.add(pair[0], if nth == 0 { Part::Location } else { Part::Value });
            body::read(&mut record, rows, pair[0] + 1..pair[1]);
        }
        Some(record)
    });
    let names = scan::names(&records);
    let is_named = |row: &&mut Row| {
        let name = row.content.strip_prefix(FAILED).and_then(|it| it.split([' ', ',']).next());
        name.is_some_and(|name| names.contains(name))
    };
    rows.iter_mut().filter(is_named).for_each(Row::drop);
    records
}
