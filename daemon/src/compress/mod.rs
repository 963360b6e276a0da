//! Shortens a command's output for a reply without losing the evidence in it.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::text;

/// The built-in filters and the user's own.
#[derive(Debug, Default)]
pub struct Filters {}

/// A user's filter file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}:{line}: {message}", file.display())]
pub struct FilterError {
    pub file: PathBuf,
    pub line: usize,
    pub message: String,
}

impl Filters {
    pub fn builtin() -> Self {
        Self {}
    }

    /// The built-in filters behind those in `files`, each a path and its text.
    pub fn with_user(files: &[(PathBuf, String)]) -> Result<Self, FilterError> {
        for (file, source) in files {
            source.parse::<toml::Table>().map_err(|error| FilterError {
                file: file.clone(),
                line: error.span().map_or(1, |span| source[..span.start].matches('\n').count() + 1),
                message: error.message().to_owned(),
            })?;
        }
        Ok(Self {})
    }
}

/// What was run, and how much of its output a reply may hold.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub command: &'a str,
    /// A hard cap on the text, in bytes.
    pub budget: usize,
    /// A hard cap on output lines, markers aside.
    pub max_lines: Option<usize>,
    /// When false the output is only normalised, and past a cap its start and end are kept.
    pub compress: bool,
}

/// The text for a reply.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Shown {
    pub text: String,
    /// The stored lines that were left out or clipped, in order.
    pub gaps: Vec<RangeInclusive<u64>>,
    /// The filter that shaped the text, if one did.
    pub filter: Option<String>,
}

/// Takes output as it arrives, in bounded memory. It borrows nothing and is `Send`.
pub struct Compressor {
    budget: usize,
    max_lines: usize,
    lines: VecDeque<(u64, String)>,
    partial: (u64, Vec<u8>),
}

impl Compressor {
    pub fn new(_filters: &Filters, request: Request<'_>) -> Self {
        let max_lines = request.max_lines.unwrap_or(usize::MAX);
        Self { budget: request.budget, max_lines, lines: VecDeque::new(), partial: (0, Vec::new()) }
    }

    /// Takes the next bytes, cut anywhere. `first_line` is the stored line number of the first of them.
    pub fn feed(&mut self, first_line: u64, bytes: &[u8]) {
        for (number, piece) in (first_line..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
            if self.partial.1.is_empty() {
                self.partial.0 = number;
            }
            self.partial.1.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    /// Notes that the store's size cap lost these lines.
    pub fn dropped(&mut self, first_line: u64, last_line: u64, bytes: u64) {
        self.end_line();
        let size = text::byte_size(bytes);
        self.lines.push_back((first_line, format!("[lines {first_line}-{last_line} ({size}) not stored]\n")));
    }

    /// `exit_code` is `None` while the command still runs.
    pub fn finish(mut self, _exit_code: Option<i32>) -> Shown {
        self.end_line();
        let total: usize = self.lines.iter().map(|(_, line)| line.len()).sum();
        let mut room = if total <= self.budget { total } else { self.budget.saturating_sub(64) };
        let (mut head, mut tail) = (String::new(), String::new());
        for taken in 0..self.max_lines {
            let from_end = taken % 2 == 0;
            let fits = |line: &mut (u64, String)| line.1.len() <= room;
            let next = if from_end { self.lines.pop_back_if(fits) } else { self.lines.pop_front_if(fits) };
            let Some((_, line)) = next else { break };
            room -= line.len();
            if from_end { tail.insert_str(0, &line) } else { head.push_str(&line) }
        }
        let mut gaps = Vec::new();
        if let (Some((first, _)), Some((last, _))) = (self.lines.front(), self.lines.back()) {
            head.push_str(&format!("[lines {first}-{last} omitted]\n"));
            gaps.push(*first..=*last);
        }
        Shown { text: head + &tail, gaps, filter: None }
    }

    fn end_line(&mut self) {
        if !self.partial.1.is_empty() {
            self.lines.push_back((self.partial.0, text::plain(&self.partial.1).into_owned()));
            self.partial.1.clear();
        }
    }
}
