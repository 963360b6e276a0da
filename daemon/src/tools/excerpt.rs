//! Feeds a run's output to the compressor. Every call blocks.

use std::io;

use crate::compress::{Compressor, Filters, Request, Shown};
use crate::config::Settings;
use crate::model::{Chunk, Extent, Stream};
use crate::output::{Gap, Item, by_stream};
use crate::runs::Entry;

#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    pub shown: Shown,
    /// The size of the output when it was read.
    pub extent: Extent,
    /// How much of it this stands for.
    pub raw_bytes: u64,
    /// It starts with bytes that are not text, and so cannot be shown as they are.
    pub is_binary: bool,
}

struct Feed {
    compressor: Compressor,
    raw_bytes: u64,
    is_binary: bool,
}

impl Feed {
    fn new(filters: &Filters, request: Request) -> Self {
        Self { compressor: Compressor::new(filters, request), raw_bytes: 0, is_binary: false }
    }

    fn take(&mut self, item: Item<Chunk>) {
        let chunk = match item {
            Item::Text(chunk) => chunk,
            Item::Gap(Gap { first_line, last_line, bytes }) => {
                self.raw_bytes += bytes;
                return self.compressor.dropped(first_line, last_line, bytes);
            }
        };
        if chunk.start.offset == self.raw_bytes && chunk.start.offset < Chunk::MAX_BYTES as u64 {
            let is_invalid = str::from_utf8(chunk.bytes).is_err_and(|error| error.error_len().is_some());
            self.is_binary |= is_invalid || chunk.bytes.iter().any(|byte| matches!(byte, 0 | 0x1c..=0x1f));
        }
        self.compressor.feed(chunk.start.line, chunk.bytes);
        self.raw_bytes += chunk.bytes.len() as u64;
    }

    fn finish(self, extent: Extent, exit_code: Option<i32>) -> Excerpt {
        let Self { compressor, raw_bytes, is_binary } = self;
        Excerpt { shown: compressor.finish(exit_code), extent, raw_bytes, is_binary }
    }
}

/// Both streams, from the byte at `from`. `exit_code` is `None` while the command runs.
pub fn merged(
    entry: &Entry,
    from: u64,
    filters: &Filters,
    request: Request,
    exit_code: Option<i32>,
) -> io::Result<Excerpt> {
    let ((record, output), mut feed) = (entry.snapshot()?, Feed::new(filters, request));
    by_stream(&output, from, |_, item| feed.take(item))?;
    Ok(feed.finish(record.extent, exit_code))
}

/// For a wait: all from `from` if that fits. Otherwise what the reply to the command would have held of it, since the
/// start and the end alone would miss a failure in the middle.
pub fn awaited(
    entry: &Entry,
    from: u64,
    settings: &Settings,
    budget: usize,
    max_lines: Option<usize>,
) -> io::Result<Excerpt> {
    let record = entry.record();
    let read = |compress| {
        let request = Request { command: &record.command, budget, max_lines, compress };
        merged(entry, from, &settings.filters, request, record.exit_code)
    };
    let (plain, on_terminal) = (read(false)?, entry.live().is_some_and(|run| run.header.interactive));
    if plain.shown.gaps.is_empty() || on_terminal || !settings.compress || max_lines.is_some() {
        Ok(plain)
    } else {
        read(true)
    }
}

/// stdout and stderr apart. They share the request's budget: each is sure of half, and may use what the other leaves.
pub fn split(entry: &Entry, filters: &Filters, request: Request, exit_code: Option<i32>) -> io::Result<[Excerpt; 2]> {
    let mut sizes = [0, 0];
    let (record, output) = entry.snapshot()?;
    by_stream(&output, 0, |stream, item| sizes[stream as usize] += item.text().map_or(0, |it| it.bytes.len()))?;
    let feed = |other: Stream| {
        Feed::new(
            filters,
            Request { budget: request.budget - sizes[other as usize].min(request.budget / 2), ..request },
        )
    };
    let mut feeds = [feed(Stream::Stderr), feed(Stream::Stdout)];
    by_stream(&output, 0, |stream, item| feeds[stream as usize].take(item))?;
    Ok(feeds.map(|feed| feed.finish(record.extent, exit_code)))
}
