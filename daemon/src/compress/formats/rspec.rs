//! RSpec.

use foldhash::HashMap;

use super::{body, scan};
use crate::compress::annotate::Row;
use crate::compress::record::{Part, Record};

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    let mut records = scan::records(rows, |head| {
        let name = scan::numbered(rows[head].content)?;
        scan::content(rows, head + 1).starts_with("Failure/Error:").then_some(())?;
        let end = scan::under(rows, head).end;
        let stack = (head + 1..end).find(|&at| rows[at].content.starts_with("# ")).unwrap_or(end);
        // With no blank line, the statement runs straight into the message.
        let message = (head + 1..stack).find(|&at| rows[at].is_blank()).unwrap_or(head + 2);
        let mut record = Record { statement: Some(head + 1), ..Record::test(head, name) };
        record.add_all(head + 1..message, Part::Statement);
        body::read(&mut record, rows, message..end);
        Some(record)
    });
    let command = |at: usize| Some((rows[at].content.strip_prefix("rspec ")?.split_once(" # ")?.1, at));
    let mut commands: HashMap<&str, usize> = (0..rows.len()).filter_map(command).collect();
    for record in &mut records {
        let name = record.name.clone();
        commands
            .remove(name.as_str())
            .into_iter()
            .for_each(|at| record.add_alias(at, &name, rows[at].content.to_owned()));
    }
    records
}
