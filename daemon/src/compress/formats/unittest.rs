//! Python's unittest, which Django's runner also prints.

use super::{body, scan};
use crate::compress::annotate::Row;
use crate::compress::record::{Part, Record};

fn is_ruler(content: &str, mark: char) -> bool {
    content.len() == 70 && content.chars().all(|c| c == mark)
}

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    let records = scan::records(rows, |ruler| {
        let title = scan::content(rows, ruler + 1);
        let name = is_ruler(rows[ruler].content, '=')
            .then(|| title.strip_prefix("FAIL: ").or(title.strip_prefix("ERROR: ")))??;
        // The first line of the test's docstring may stand between its name and the next ruler.
        let start = (ruler + 2..=ruler + 3).find(|&at| is_ruler(scan::content(rows, at), '-'))? + 1;
        let is_end = |at: &usize| is_ruler(rows[*at].content, '=') || scan::content(rows, at + 1).starts_with("Ran ");
        let end = (start..rows.len()).find(is_end).unwrap_or_else(|| scan::closed(rows, start, |_| false));
        let output = (start..end).find(|&at| matches!(rows[at].content, "Stdout:" | "Stderr:")).unwrap_or(end);
        let mut record = Record::test(ruler + 1, name);
        record.add(ruler, Part::Spacing);
        record.add_all(ruler + 2..start - 1, Part::Source);
        record.add(start - 1, Part::Spacing);
        body::read(&mut record, rows, start..output);
        record.add_all(output..end, Part::Output);
        Some(record)
    });
    drop_progress(rows, &records);
    records
}

/// Drops what `-v` says of a test that passed or has a record. For a test with a docstring that is two lines.
fn drop_progress(rows: &mut [Row], records: &[Record]) {
    let names = scan::names(records);
    let is_name =
        |content: &str| content.split_once(" (").is_some_and(|(name, rest)| !name.contains(' ') && rest.ends_with(')'));
    for at in 0..rows.len() {
        let Some((text, outcome)) = rows[at].content.rsplit_once(" ... ") else { continue };
        let name = at.checked_sub(1).filter(|&above| !is_name(text) && is_name(rows[above].content));
        let is_recorded =
            matches!(outcome, "FAIL" | "ERROR") && names.contains(name.map_or(text, |it| rows[it].content));
        if is_recorded || (outcome == "ok" && name.is_some()) {
            rows[name.unwrap_or(at)..=at].iter_mut().for_each(Row::drop);
        }
    }
}
