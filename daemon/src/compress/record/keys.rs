//! Hashes that tell which records say the same, within a run and between two.

use super::parts::{Part, Record, Subject};
use super::stable::{stable, stable_output};
use crate::compress::annotate::Row;
use crate::compress::layout;
use crate::compress::template::{self, hash, hash_all};

#[derive(Debug, Clone, Copy)]
pub struct Keys {
    /// Shared by records with the same message, values and output. One may be shown as a repeat of the other.
    pub error: u64,
    /// Shared by those whose messages differ only in numbers, as the sizes of two leaks do.
    pub gist: u64,
    /// Shared by those whose messages differ only in values and quoted names: the findings of one rule.
    pub kind: u64,
    /// What it is about, which a rerun does not change: a test, or a file.
    pub subject: u64,
    /// All that it says of its subject. In a rerun, another value is a change.
    pub content: u64,
}

impl Keys {
    pub fn of_all(records: &[Record], rows: &[Row]) -> Vec<Self> {
        let mut keys: Vec<Self> = records.iter().map(|record| Self::of(record, rows)).collect();
        for (nth, record) in records.iter().enumerate() {
            if let Some(back) = record.shares_error {
                keys[nth] = Self { subject: keys[nth].subject, ..keys[nth - back] };
            }
        }
        keys
    }

    fn of(record: &Record, rows: &[Row]) -> Self {
        let texts = |part| record.rows_of(part).map(|at| rows[at].content);
        let (is_finding, message) = (record.subject == Subject::Finding, stable(&record.message));
        let said =
            hash((record.severity, &message, said(record, rows), hash_all(texts(Part::Output).map(stable_output))));
        let statement = record.statement.map(|at| layout::source(rows[at].content));
        // Two crashes are the same only in the same place and from the same caller, since they have no names.
        let place = hash_all(record.places.iter().take(if record.subject == Subject::Crash { 2 } else { 0 }));
        let labels = texts(Part::Value).filter(|_| is_finding).map(|it| template::without_serials(layout::label(it)));
        let rule = is_finding.then(|| template::of_rule(&message));
        // With no message, or only the start of one, nothing shows that two tests failed alike.
        let is_unsaid = !record.has(Part::Message) && (message.is_empty() || message.ends_with("..."));
        let way_there = || {
            let statements = texts(Part::Statement).filter(|it| !layout::label(it).is_empty()).map(layout::source);
            // A test may make the same check twice, and now fail at the second.
            let repeats = texts(Part::Source).filter(|it| Some(*it) == statement).count();
            let remarks = hash_all(texts(Part::Remark).map(stable));
            hash((hash_all(statements), repeats, remarks, hash_all(record.places.iter().map(|place| stable(place)))))
        };
        Self {
            error: hash((said, statement.filter(|_| !is_finding), place, is_unsaid.then_some(&record.name))),
            gist: hash((template::without_serials(&message), hash_all(labels), place)),
            kind: hash((record.format, record.severity, template::of_message(&message), rule, place)),
            subject: hash((record.subject, &record.file, stable(&record.name))),
            content: hash((said, if is_finding { hash(statement) } else { way_there() })),
        }
    }
}

/// A hash of the rows with the message and the values.
fn said(record: &Record, rows: &[Row]) -> u64 {
    let pieces = record.pieces.iter().filter(|piece| matches!(piece.1, Part::Message | Part::Value));
    pieces.fold(0, |sum: u64, &(at, part)| {
        let text = stable(match part {
            // Under quoted source, spaces and carets only say where. In a value, spaces count.
            _ if record.subject == Subject::Finding => layout::label(rows[at].content),
            Part::Message => rows[at].content,
            _ => layout::body(rows[at].text),
        });
        // pytest lists the items in which two dicts differ in any order.
        if text.contains("} != {") { sum.wrapping_add(hash(text)) } else { hash((sum, text)) }
    })
}
