//! The part of a run's output that a reply shows: lines from the compressor, or a page as it stands.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::account::Report;
use crate::compress::{Compressor, Digest, Extras, Request};
use crate::model::{Chunk, Position, Status, Stream};
use crate::output::{self, Cursor, Gap, Item, Resume, Room, Selection, by_stream};
use crate::text::Endings;

/// `D` is whatever else a layout needs to know of the text.
#[derive(Debug, Default)]
pub struct Excerpt<D = ()> {
    /// Both streams, unless they were asked for apart.
    pub stdout: String,
    pub stderr: String,
    pub omission: Option<Omission>,
    /// The bytes of the output that the reader has been told about, once it has this.
    pub covers: Range<u64>,
    /// From the first line shown to the last, if those lines are no unbroken stretch.
    pub spans: Option<Range<u64>>,
    pub endings: Endings,
    /// If it is a terminal's screen, how many rows it has above that.
    pub screen_top: Option<usize>,
    /// It stands for those bytes, and may save some. Otherwise the reader has fetched it on top of earlier replies.
    pub is_summary: bool,
    /// What to compare the next run of the command with, once the reader has this.
    pub digest: Option<Arc<Digest>>,
    pub detail: D,
}

/// What an excerpt could not show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Omission {
    Lines,
    /// Bytes that are not text, or output of which nothing stays on a screen.
    Binary,
    /// Text that a program has wiped off its terminal's screen.
    Cleared,
}

/// How a summary is made.
#[derive(Clone, Copy)]
pub struct Style {
    /// The byte to start at.
    pub from: u64,
    pub max_lines: Option<usize>,
    pub compression: Compression,
    pub streams_apart: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    /// Past the limit, only the start and the end are kept.
    Off,
    /// Only if the output does not fit, since its start and end alone would miss a failure in the middle.
    IfTooLong,
    On,
}

impl Report {
    /// For the first reply, with what the call says in place of the settings.
    pub fn first_style(&self, compress: Option<bool>, max_lines: Option<usize>) -> Style {
        let compresses = compress.unwrap_or(self.settings.compress) && !self.is_on_terminal();
        Style {
            from: 0,
            max_lines: max_lines.or(self.settings.max_output_lines),
            compression: if compresses { Compression::On } else { Compression::Off },
            streams_apart: self.record.conditions.has_split_streams,
        }
    }

    /// For a wait, whose reader has been shown the output before `from`.
    pub fn update_style(&self, from: u64, max_lines: Option<usize>) -> Style {
        let compresses = self.settings.compress && !self.is_on_terminal() && max_lines.is_none();
        let compression = if compresses { Compression::IfTooLong } else { Compression::Off };
        Style { from, max_lines, compression, streams_apart: false }
    }

    /// Streams that are apart share the budget: each is sure of half, and may use what the other leaves.
    pub(super) fn summary_of_lines(&self, style: Style, budget: usize, extras: Extras) -> io::Result<Excerpt> {
        let Style { from, max_lines, compression, streams_apart } = style;
        let rest = Selection::starting_at(Position::Offset(from));
        let compress = compression == Compression::On
            || (compression == Compression::IfTooLong && self.page(rest, Room::bytes(budget), false)?.detail.is_some());
        let mut sizes = [0, 0];
        if streams_apart {
            by_stream(&self.output, from, |stream, item| {
                sizes[stream as usize] += item.text().map_or(0, |it| it.bytes.len())
            })?;
        }
        let mut compressors = [Stream::Stderr, Stream::Stdout].map(|other| {
            let budget = budget - sizes[other as usize].min(budget / 2);
            Compressor::new(
                &self.settings.filters,
                Request {
                    command: &self.record.command,
                    budget,
                    max_lines,
                    compress,
                    on_terminal: self.record.on_terminal,
                },
            )
        });
        let mut is_binary = false;
        by_stream(&self.output, from, |stream, item| {
            let compressor = &mut compressors[if streams_apart { stream } else { Stream::Stdout } as usize];
            match item {
                Item::Gap(Gap { first_line, last_line, bytes }) => {
                    compressor.dropped(first_line, last_line, bytes, self.record.loss)
                }
                Item::Text(chunk) => {
                    // Judging by the start is enough, and costs a large output nothing.
                    is_binary |= chunk.start.offset < from + Chunk::MAX_BYTES as u64 && holds_binary(chunk.bytes);
                    compressor.feed(chunk.start.line, chunk.bytes);
                }
            }
        })?;
        let [stdout, stderr] = compressors.map(|compressor| compressor.finish_with(self.record.exit_code, extras));
        let has_gaps = !(stdout.gaps.is_empty() && stderr.gaps.is_empty());
        // A layout with both streams has a place of its own for a refusal.
        let refusal = self.record.reason.clone().filter(|_| self.record.status == Status::Blocked && !streams_apart);
        let is_invisible = stdout.text.is_empty() && stderr.text.is_empty() && from < self.record.extent.bytes;
        Ok(Excerpt {
            endings: stdout.endings,
            spans: None,
            screen_top: None,
            stdout: refusal.unwrap_or(stdout.text),
            stderr: stderr.text,
            omission: has_gaps.then_some(Omission::Lines).or((is_binary || is_invisible).then_some(Omission::Binary)),
            covers: from..self.record.extent.bytes,
            is_summary: true,
            digest: stdout.digest.map(Arc::new),
            detail: (),
        })
    }

    pub fn cursor(&self, selection: Selection) -> io::Result<Cursor> {
        Cursor::open(&self.output, selection, self.entry.returns())
    }

    /// The detail is where to go on. A run that never started shows why in place of its output.
    pub fn page(&self, selection: Selection, room: Room, raw: bool) -> io::Result<Excerpt<Option<Resume>>> {
        let page = output::page(self.cursor(selection)?, room, raw)?;
        let stdout = self.record.reason.clone().filter(|_| self.record.extent.bytes == 0).unwrap_or(page.text);
        let omission = (stdout.is_empty() && !page.covers.is_empty()).then_some(Omission::Binary);
        Ok(Excerpt {
            stdout,
            omission,
            covers: page.covers,
            endings: page.endings,
            detail: page.next,
            ..Excerpt::default()
        })
    }
}

impl<D> Excerpt<D> {
    /// Whether there was no output for it to show, rather than none that could be shown.
    pub fn stands_for_nothing(&self) -> bool {
        self.stdout.is_empty() && self.stderr.is_empty() && self.omission.is_none()
    }
}

impl<D: Default> Excerpt<D> {
    /// Text that was fetched, and covers no stretch of the output.
    pub fn of(stdout: String) -> Self {
        Self { stdout, ..Self::default() }
    }
}

/// Invalid UTF-8, or a control byte that means nothing to a terminal, such as a separator of fields. A character that is
/// only cut short does not count.
fn holds_binary(bytes: &[u8]) -> bool {
    let is_invalid = str::from_utf8(bytes).is_err_and(|error| error.error_len().is_some());
    is_invalid || bytes.iter().any(|byte| matches!(byte, 0..=6 | 0x10..=0x1a | 0x1c..=0x1f))
}
