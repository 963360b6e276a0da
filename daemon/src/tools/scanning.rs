//! Looks through a large output quickly, and not for longer than the call has.

use std::io;
use std::ops::ControlFlow;

use regex::{Regex, RegexBuilder};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::model::Position;
use crate::runs::{Entry, Item};
use crate::text;

/// This much is read however little time there is, so that a short output always gets a whole answer.
const ALWAYS_READ: u64 = 4 << 20;
const CHECK_EVERY: u64 = 256 << 10;

#[derive(Clone)]
pub struct Allowance {
    pub deadline: Instant,
    pub cancelled: CancellationToken,
}

/// Visits every line that `pattern` may match, and some others; without a pattern, every line. Returns the line at
/// which the allowance ran out, if it did. Blocks.
pub fn scan(
    entry: &Entry,
    from: Position,
    pattern: Option<&Regex>,
    allowance: Option<&Allowance>,
    visit: &mut dyn FnMut(Item) -> ControlFlow<()>,
) -> io::Result<Option<u64>> {
    // These mean something else in a block of lines than in one line.
    let is_per_line = |pattern: &&Regex| ![r"\A", r"\z", "(?"].iter().any(|it| pattern.as_str().contains(it));
    let for_blocks =
        |pattern: &Regex| RegexBuilder::new(pattern.as_str()).case_insensitive(true).multi_line(true).build().ok();
    let in_block = pattern.filter(is_per_line).and_then(for_blocks);
    let may_match = |block: &[u8]| in_block.as_ref().is_none_or(|pattern| pattern.is_match(&text::plain(block)));
    let (mut check_at, mut stopped_at) = (None, None);
    entry.skim(from, &may_match, &mut |item| {
        if let (Item::Piece(piece), Some(allowance)) = (&item, allowance)
            && piece.offset >= *check_at.get_or_insert(piece.offset + ALWAYS_READ)
        {
            check_at = Some(piece.offset + CHECK_EVERY);
            if allowance.deadline <= Instant::now() || allowance.cancelled.is_cancelled() {
                stopped_at = Some(piece.line);
                return ControlFlow::Break(());
            }
        }
        visit(item)
    })?;
    Ok(stopped_at)
}
