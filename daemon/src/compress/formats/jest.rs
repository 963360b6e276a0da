//! Jest.

use foldhash::HashSet;

use super::{body, scan};
use crate::compress::annotate::Row;
use crate::compress::record::Record;

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    let mut file = 0..0;
    let mut records = scan::records(rows, |at| {
        let content = rows[at].content;
        if content.starts_with("FAIL ") || content.starts_with("PASS ") {
            file = at..at + usize::from(content.starts_with("FAIL "));
        }
        let name = content.strip_prefix("● ").filter(|name| *name != "Console")?;
        let under = Some(scan::under(rows, at)).filter(|under| under.len() > 1 && rows[under.start].is_blank())?;
        let mut record = Record::test(at, name);
        body::read(&mut record, rows, under);
        record.file = file.clone().map(|at| scan::untimed(rows[at].content)).collect();
        Some(Record { heading: file.clone(), ..record })
    });
    // After many files, Jest prints every failure a second time.
    let summary = scan::end(rows, 0, |row| row.content == "Summary of all failing tests");
    let key = |record: &Record| (record.file.clone(), record.name.clone());
    let first: HashSet<_> = records.iter().filter(|record| record.pieces[0].0 < summary).map(key).collect();
    for copy in records.extract_if(.., |record| record.pieces[0].0 > summary && first.contains(&key(record))) {
        copy.span().chain(copy.heading).chain([summary]).for_each(|at| rows[at].drop());
    }
    let names: HashSet<&str> = records.iter().filter_map(|record| record.name.rsplit(" › ").next()).collect();
    let is_named = |row: &&mut Row| row.content.strip_prefix("✕ ").is_some_and(|it| names.contains(scan::untimed(it)));
    rows.iter_mut().filter(is_named).for_each(Row::drop);
    records
}
