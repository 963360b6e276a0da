//! The records that repeat another, named in a list under it.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::block::Sheet;
use super::brief;
use crate::compress::layout::clip;
use crate::compress::plan::marker;
use crate::compress::record::{Record, Subject};

/// The most bytes of a name in a list's first line.
const LEADER_BYTES: usize = 100;
/// Room for the line numbers and the count in a list.
const NUMBERS_BYTES: usize = 40;

/// What the members of a list have in common with its leader.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bond {
    Same,
    Similar,
    /// Nothing. There was no room for their messages.
    None,
}

impl Bond {
    pub const ALL: [Self; 3] = [Self::Same, Self::Similar, Self::None];
}

#[derive(Default)]
pub struct List {
    /// The records that it stands for, and what the entry of each has cost. One without an entry is only counted.
    pub members: BTreeMap<usize, Option<usize>>,
}

/// The first place that the record does not share with its leader.
fn own_place<'a>(record: &'a Record, leader: &Record) -> Option<&'a str> {
    record.places.iter().find(|place| !leader.places.contains(place)).map(String::as_str)
}

/// What names the record in a list. `None` if nothing sets it apart from its leader. If it follows a
/// finding in the same file, that file may be left out.
pub fn entry(record: &Record, leader: &Record, is_tight: bool, follows_file: bool) -> Option<String> {
    let is_short = follows_file && (is_tight || record.is_under_file);
    let place = own_place(record, leader);
    if record.subject == Subject::Test {
        return match place {
            // Each worker of a parallel run reports a file that cannot be loaded.
            None if record.name == leader.name && record.file == leader.file => None,
            None => Some(format!("\n {}", brief::name(record, false))),
            Some(place) => Some(format!("\n {}", brief::name_at(record, place, is_tight))),
        };
    }
    let short = place?.strip_prefix(&record.file).filter(|_| is_short && !record.file.is_empty());
    Some(format!(" {},", short.map_or(place?, |rest| rest.trim_start_matches([':', ' ']))))
}

/// What a list costs before its entries.
pub fn opening_bytes(leader: &Record) -> usize {
    opening(leader, Bond::Similar).len() + NUMBERS_BYTES
}

fn opening(leader: &Record, bond: Bond) -> String {
    let name = || clip(&leader.name, LEADER_BYTES);
    match (leader.subject, bond) {
        (Subject::Test, Bond::Same) => format!("same error as {}", name()),
        (Subject::Test, Bond::Similar) => format!("errors like that of {}", name()),
        (Subject::Test, Bond::None) => "other failures".to_owned(),
        (_, Bond::Same) => "the same".to_owned(),
        (_, Bond::Similar) => "similar".to_owned(),
        (_, Bond::None) => "others".to_owned(),
    }
}

impl List {
    pub fn write(&self, sheet: Sheet, leader: &Record, bond: Bond, is_tight: bool) -> String {
        let (mut entries, mut file, mut counted) = (String::new(), leader.is_under_file.then_some(&leader.file), 0);
        for (&nth, entry_cost) in &self.members {
            let record = &sheet.records[nth];
            match entry(record, leader, is_tight, file == Some(&record.file)).filter(|_| entry_cost.is_some()) {
                Some(entry) => (entries, file) = (entries + &entry, Some(&record.file)),
                None => counted += 1,
            }
        }
        let spans = || self.members.keys().map(|&nth| sheet.records[nth].span());
        let span = spans().map(|span| span.start).min().zip(spans().map(|span| span.end).max());
        let Some((start, end)) = span else { return String::new() };
        let (opening, lines) = (opening(leader, bond), marker::lines(sheet.stored(start..end)));
        let mut text = match leader.subject {
            _ if entries.is_empty() => return format!("[{opening}: {counted} more, in {lines}]\n"),
            Subject::Test => format!("[{opening}, in {lines}:{entries}"),
            // The location is all that such a finding would add.
            Subject::Finding if bond == Bond::Same => format!("[{opening} at{entries}"),
            Subject::Finding => format!("[{opening}, in {lines}, at{entries}"),
            Subject::Crash => format!("[{opening}, in {lines}, from{entries}"),
        };
        match counted {
            0 => text.truncate(text.trim_end_matches(',').len()),
            _ => _ = write!(text, "{}and {counted} more", if leader.subject == Subject::Test { "\n " } else { " " }),
        }
        text + "]\n"
    }
}
