//! Linters that name a file once and list its findings under it: ESLint, Stylelint and yamllint.

use std::sync::LazyLock;

use regex::Regex;

use super::scan;
use crate::compress::annotate::Row;
use crate::compress::failure::Severity;
use crate::compress::record::{Part, Record};
use crate::text::pattern;

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    static FINDING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([0-9]+:[0-9]+)  +(error|warning|✖|⚠) +(.*)"));
    let mut file = None;
    scan::records(rows, |at| {
        let row = &rows[at];
        let is_path = row.indent == 0 && (!row.content.contains(' ') || row.content.starts_with('/'));
        if is_path && scan::content(rows, at + 1).starts_with(|c: char| c.is_ascii_digit()) {
            file = Some(at);
        }
        let heading = file.filter(|_| row.indent > 0 && row.content.starts_with(|c: char| c.is_ascii_digit()))?;
        let (_, [position, label, message]) = FINDING.captures(row.content)?.extract();
        let severity = if matches!(label, "error" | "✖") { Severity::Error } else { Severity::Warning };
        let (path, message) = (rows[heading].content, message.split_whitespace().collect::<Vec<_>>().join(" "));
        let mut record = Record::finding(severity, path, &format!("{path}:{position}"), &message);
        record.add(at, Part::Title);
        Some(Record { heading: heading..heading + 1, is_under_file: true, ..record })
    })
}
