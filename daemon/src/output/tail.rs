//! The last lines of a run's stdout and stderr, in bounded memory.

use std::io;
use std::sync::Arc;

use super::{Item, Room, by_stream};
use crate::model::{Chunk, Source};
use crate::text::Returns;

/// How much more is held than will be shown, since escapes and redrawn lines take up bytes.
const SPARE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Tail {
    pub text: String,
    /// How many lines `text` has.
    pub shown_lines: u64,
    pub total_lines: u64,
    /// Something came before `text`.
    pub is_cut: bool,
    /// Its one line is shown without its start.
    pub is_clipped: bool,
}

/// The last bytes of one stream.
#[derive(Default)]
struct Ending {
    bytes: Vec<u8>,
    line_feeds: u64,
    has_open_line: bool,
    has_lost_start: bool,
}

/// Looks only at the output from the byte at `from`. Each stream is sure of half of the room, and may use what the
/// other leaves.
pub fn tails(source: &Arc<dyn Source>, from: u64, room: Room, returns: Returns) -> io::Result<[Tail; 2]> {
    let (mut endings, max_lines, budget) = (<[Ending; 2]>::default(), room.lines as u64, room.bytes);
    by_stream(source, from, |stream, item| {
        let ending = &mut endings[stream as usize];
        match item {
            Item::Text(chunk) => ending.push(chunk, budget + SPARE_BYTES),
            // What came before a gap is not the end.
            Item::Gap(_) => (ending.bytes, ending.has_lost_start) = (Vec::new(), true),
        }
    })?;
    let [stdout, stderr] = endings;
    let least = stdout.last(max_lines / 2, budget / 2, returns);
    let stderr = stderr.last(max_lines - least.shown_lines, budget - least.text.len(), returns);
    Ok([stdout.last(max_lines - stderr.shown_lines, budget - stderr.text.len(), returns), stderr])
}

impl Ending {
    fn push(&mut self, chunk: Chunk, keep: usize) {
        self.line_feeds += chunk.after().line - chunk.start.line;
        self.has_open_line = !chunk.ends_line();
        self.bytes.extend_from_slice(chunk.bytes);
        if self.bytes.len() > 2 * keep {
            self.bytes.drain(..self.bytes.len() - keep);
            self.has_lost_start = true;
        }
    }

    fn last(&self, max_lines: u64, budget: usize, returns: Returns) -> Tail {
        let (whole, _) = returns.with_endings(&self.bytes);
        let (mut start, mut shown_lines) = (whole.len(), 0);
        for line in whole.split_inclusive('\n').rev() {
            if shown_lines == max_lines || whole.len() - start + line.len() > budget {
                break;
            }
            (start, shown_lines) = (start - line.len(), shown_lines + 1);
        }
        let mut text = whole[start..].to_owned();
        let is_clipped = shown_lines == 0 && max_lines > 0 && start > 0 && budget >= '…'.len_utf8();
        if is_clipped {
            let from = whole.ceil_char_boundary(whole.len() - (budget - '…'.len_utf8()));
            (text, shown_lines) = (format!("…{}", &whole[from..]), 1);
        }
        let total_lines = self.line_feeds + u64::from(self.has_open_line);
        Tail { text, shown_lines, total_lines, is_cut: start > 0 || self.has_lost_start, is_clipped }
    }
}
