//! The stack traces of Node.js.

use crate::compress::annotate::Row;

/// Restores the first frame of a stack that was dropped whole, if that frame is in a package: the fault may lie there.
pub fn restore_first_frames(rows: &mut [Row]) {
    let is_frame = |row: &Row| row.content.starts_with("at ");
    for stack in rows.chunk_by_mut(|above, below| is_frame(above) && is_frame(below)) {
        if is_frame(&stack[0]) && stack[0].content.contains("node_modules") && stack.iter().all(Row::is_restorable) {
            stack[0].mark = None;
        }
    }
}
