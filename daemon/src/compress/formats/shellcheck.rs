//! ShellCheck, which quotes a line once and puts each finding under it.

use super::scan;
use crate::compress::annotate::Row;
use crate::compress::failure::Severity;
use crate::compress::layout;
use crate::compress::record::{Part, Record};

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    // The rows with the place and the source, and the row after the last finding under them.
    let (mut heading, mut next) = (0..0, 0);
    scan::records(rows, |at| {
        let content = rows[at].content;
        if content.starts_with("In ") && layout::location(content).is_some() {
            (heading, next) = (at..at + 2, at + 2);
        }
        let message = &content[content.find("SC").filter(|_| at == next && layout::is_underline(content))?..];
        let place = rows[heading.start].content.trim_start_matches("In ").trim_end_matches(':');
        let severity = if message.contains("(error)") { Severity::Error } else { Severity::Warning };
        let mut record = Record::finding(severity, place.split(" line ").next()?, place, message);
        record.add(at, Part::Title);
        next = at + 1;
        if scan::content(rows, at + 2) == "Did you mean:" {
            record.add_all(at + 1..scan::end(rows, at + 2, |row| row.is_blank()), Part::Source);
        }
        Some(Record { heading: heading.clone(), title: layout::body(rows[at].text).to_owned(), ..record })
    })
}
