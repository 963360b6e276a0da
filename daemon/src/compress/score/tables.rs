//! Finds tables of results in a log. Their rows look like repeats, but each is a result of its own.

use crate::compress::annotate::Row;
use crate::compress::filters::Mark;
use crate::compress::layout;

/// The fewest columns and rows that make a table.
const LEAST_COLUMNS: usize = 3;
const LEAST_ROWS: usize = 3;

/// Sets `is_in_table` for each header of words, and the rows of numbers under it.
pub fn find(rows: &mut [Row]) {
    let has_columns = |row: &Row| {
        let is_free = row.is_live() && row.mark.is_none_or(|mark| mark == Mark::Keep);
        is_free && layout::cells(row.content).nth(LEAST_COLUMNS - 1).is_some()
    };
    let is_rule = |row: &Row| row.is_live() && !row.content.contains(char::is_alphanumeric);
    let mut header = 0;
    while header < rows.len() {
        let mut end = header + 1;
        if has_columns(&rows[header]) && !is_rule(&rows[header]) && !layout::has_number(rows[header].content) {
            end += rows[end..].iter().take_while(|row| has_columns(row) || is_rule(row)).count();
            if rows[header..end].iter().filter(|row| layout::has_number(row.content)).count() >= LEAST_ROWS {
                rows[header..end].iter_mut().for_each(|row| row.is_in_table = true);
            }
        }
        header = end;
    }
}
