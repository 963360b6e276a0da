//! A run as a list shows it, with enough of its output to tell how it went.

use std::io;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::clues::{hidden_failures, word_stages};
use crate::compress::telling_line;
use crate::model::{self, Position, Record, Status};
use crate::output::{Cursor, Selection};
use crate::runs::{Entry, Runs};
use crate::store::{Found, Match};
use crate::text;

const COMMAND_CHARS: usize = 120;
const FOLDER_CHARS: usize = 300;
const SUMMARY_CHARS: usize = 160;
/// How much of the end of an output is read for its summary.
const ENDING_BYTES: u64 = 8 << 10;

/// Its JSON form is public: `shellkeep history --json` and the HTTP API.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    #[serde(flatten)]
    pub record: Record,
    /// Those that failed in a pipeline that exited 0, in words.
    pub failed_stages: Option<String>,
    /// Why output is missing, or may be.
    pub output_loss: Option<String>,
    /// Its last tally or error, or else its last line.
    pub summary: Option<String>,
    #[serde(rename = "match")]
    pub line: Option<Match>,
}

impl From<Record> for Row {
    /// Reads no output, and so has no summary.
    fn from(record: Record) -> Self {
        let failed_stages = hidden_failures(&record).map(|stages| word_stages(&stages));
        let output_loss = record.loss.map(|loss| loss.words().to_owned());
        Self { record, failed_stages, output_loss, summary: None, line: None }
    }
}

impl Row {
    /// Blocks.
    pub fn of(runs: &Runs, Found { record, line }: Found) -> Self {
        let ending = match &record.trace.screen {
            Some(screen) => Some(model::Row::lines(screen.rows.iter()).map(|line| line.text + "\n").collect()),
            None if record.extent.bytes == 0 => None,
            None => ending(&runs.entry_of(&record), record.extent.bytes).ok(),
        };
        let summary = ending.as_deref().and_then(|ending| telling_line(ending, record.may_have_failed()));
        Self { summary: summary.map(|line| text::one_line(line, SUMMARY_CHARS)), line, ..Self::from(record) }
    }

    /// One line, which holds no control character.
    pub fn words(&self, now: DateTime<Utc>) -> String {
        let Record { id, status, exit_code, started_at, ended_at, reason, .. } = &self.record;
        let mut words = match (status, exit_code, &self.failed_stages) {
            (_, _, Some(stages)) => format!("{id}  {status}, but {stages}"),
            (Status::Failed, Some(code), _) => format!("{id}  failed (exit {code})"),
            (Status::Failed, None, _) if reason.is_some() => format!("{id}  failed (not started)"),
            _ => format!("{id}  {status}"),
        };
        words += if self.record.children_running { ", child running" } else { "" };
        words += if self.output_loss.is_some() { ", output may be missing" } else { "" };
        words += &format!("  {} ago", text::age((now - started_at).num_seconds()));
        // A lost run's end is only when it was found to be lost.
        if ended_at.is_some() && reason.is_none() && *status != Status::Lost {
            words += &format!("  took {}", text::duration(self.record.duration()));
        }
        let folder = text::one_line(&self.record.directory.to_string_lossy(), FOLDER_CHARS);
        words += &format!("  {folder}  $ {}", text::one_line(&self.record.command, COMMAND_CHARS));
        let matching = self.line.as_ref().map(|Match { line, text }| format!("line {line}: {text}"));
        let reason = reason.as_ref().map(|reason| text::one_line(reason, SUMMARY_CHARS));
        words.extend(matching.or(reason).or(self.summary.clone()).map(|said| format!("  → {said}")));
        words
    }
}

/// The last lines of an output of so many bytes, as text.
fn ending(entry: &Entry, bytes: u64) -> io::Result<String> {
    let from = bytes.saturating_sub(ENDING_BYTES);
    let (selection, returns) = (Selection::starting_at(Position::Offset(from)), text::Returns::Guess);
    let (mut cursor, mut ending) = (Cursor::open(&entry.output()?, selection, returns)?, String::new());
    // A live run may have gone far since its record was taken.
    while let Some(item) = cursor.read()? {
        let Some(chunk) = item.text() else { continue };
        ending += &returns.plain(chunk.bytes);
        if chunk.end() >= bytes {
            break;
        }
    }
    // The first line may lack its start.
    Ok(match ending.trim_end().split_once('\n') {
        _ if from == 0 => ending,
        Some((_, whole_lines)) => whole_lines.to_owned(),
        None => format!("…{ending}"),
    })
}
