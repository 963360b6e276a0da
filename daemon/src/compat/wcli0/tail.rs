//! The last lines of a run's stdout and stderr, in bounded memory.

use std::io;

use crate::model::{Chunk, Extent};
use crate::runs::Run;
use crate::text;

/// Escapes and redrawn lines take up bytes that will not be shown.
const SPARE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Tail {
    pub text: String,
    /// In `text`.
    pub shown_lines: u64,
    pub total_lines: u64,
    pub is_cut: bool,
    /// Its one line is shown without its start.
    pub is_clipped: bool,
}

#[derive(Default)]
struct Ending {
    bytes: Vec<u8>,
    line_feeds: u64,
    has_open_line: bool,
    has_lost_start: bool,
}

/// Each stream is sure of half of the lines and bytes, and may use what the other leaves. Blocks.
pub fn tails(run: &Run, max_lines: u64, budget: usize) -> io::Result<([Tail; 2], Extent)> {
    let (mut endings, mut extent) = (<[Ending; 2]>::default(), Extent::default());
    run.scan_streams(&mut |stream, chunk| {
        let ending = &mut endings[stream as usize];
        // The size cap dropped the middle, and what came before it is not the end.
        if chunk.offset > extent.bytes {
            ending.has_lost_start = true;
            ending.bytes.clear();
        }
        ending.push(chunk, budget + SPARE_BYTES);
        extent = chunk.extent();
    })?;
    let [stdout, stderr] = endings;
    let least = stdout.last(max_lines / 2, budget / 2);
    let stderr = stderr.last(max_lines - least.shown_lines, budget - least.text.len());
    Ok(([stdout.last(max_lines - stderr.shown_lines, budget - stderr.text.len()), stderr], extent))
}

impl Ending {
    fn push(&mut self, chunk: Chunk, keep: usize) {
        self.line_feeds += chunk.next_line() - chunk.first_line;
        self.has_open_line = chunk.bytes.last().map_or(self.has_open_line, |&byte| byte != b'\n');
        self.bytes.extend_from_slice(chunk.bytes);
        if self.bytes.len() > 2 * keep {
            self.bytes.drain(..self.bytes.len() - keep);
            self.has_lost_start = true;
        }
    }

    fn last(&self, max_lines: u64, budget: usize) -> Tail {
        let whole = text::plain(&self.bytes);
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
