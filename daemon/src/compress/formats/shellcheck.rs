//! ShellCheck.

use crate::compress::annotate::Row;

/// Joins `Did you mean:`, and the mended line under it, to the finding above them.
pub fn join_suggestions(rows: &mut [Row]) {
    let mut follows_offer = false;
    for row in rows {
        let is_offer = row.content == "Did you mean:";
        row.continues |= is_offer || follows_offer;
        follows_offer = is_offer;
    }
}
