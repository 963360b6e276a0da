//! Feeds a run's output to the compressor. Every call blocks.

use std::io;
use std::ops::ControlFlow;

use crate::compress::{Compressor, Filters, Request, Shown};
use crate::config::Settings;
use crate::model::{Chunk, Extent, Position};
use crate::runs::{Entry, Gap, Run};
use crate::spool::Stream;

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

    fn take(&mut self, gap: Option<Gap>, chunk: Chunk) {
        if let Some(Gap { first_line, last_line, bytes }) = gap {
            self.compressor.dropped(first_line, last_line, bytes);
            self.raw_bytes += bytes;
        }
        if chunk.offset == 0 {
            let is_invalid = str::from_utf8(chunk.bytes).is_err_and(|error| error.error_len().is_some());
            self.is_binary = is_invalid || chunk.bytes.iter().any(|byte| matches!(byte, 0 | 0x1c..=0x1f));
        }
        self.compressor.feed(chunk.first_line, chunk.bytes);
        self.raw_bytes += chunk.bytes.len() as u64;
    }

    fn finish(self, extent: Extent, exit_code: Option<i32>) -> Excerpt {
        let Self { compressor, raw_bytes, is_binary } = self;
        Excerpt { shown: compressor.finish(exit_code), extent, raw_bytes, is_binary }
    }
}

/// Tracks where the output has got to, to notice what is missing from it.
struct Progress {
    reached: (u64, u64),
    ends_line: bool,
}

impl Progress {
    const START: Self = Self { reached: (0, 1), ends_line: true };

    fn pass(&mut self, chunk: &Chunk) -> Option<Gap> {
        let gap = Gap::before(chunk, self.reached);
        *self = Self { reached: (chunk.end(), chunk.next_line()), ends_line: chunk.bytes.ends_with(b"\n") };
        gap
    }

    fn extent(&self) -> Extent {
        Extent { bytes: self.reached.0, lines: self.reached.1 - u64::from(self.ends_line) }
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
    let (mut feed, mut progress) = (Feed::new(filters, request), Progress::START);
    entry.scan(Position::Offset(from), &mut |chunk| {
        let gap = progress.pass(&chunk).filter(|_| chunk.offset > from);
        if chunk.end() > from {
            feed.take(gap, chunk.from_offset(from));
        }
        ControlFlow::Continue(())
    })?;
    Ok(feed.finish(progress.extent(), exit_code))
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
pub fn split(run: &Run, filters: &Filters, request: Request, exit_code: Option<i32>) -> io::Result<[Excerpt; 2]> {
    let mut sizes = [0, 0];
    run.scan_streams(&mut |stream, chunk| sizes[stream as usize] += chunk.bytes.len())?;
    let feed = |other: Stream| {
        Feed::new(
            filters,
            Request { budget: request.budget - sizes[other as usize].min(request.budget / 2), ..request },
        )
    };
    let (mut feeds, mut progress) = ([feed(Stream::Stderr), feed(Stream::Stdout)], Progress::START);
    run.scan_streams(&mut |stream, chunk| feeds[stream as usize].take(progress.pass(&chunk), chunk))?;
    Ok(feeds.map(|feed| feed.finish(progress.extent(), exit_code)))
}
