//! Searches an output, and gathers the matches that fit, with the lines around them.

use std::collections::VecDeque;
use std::io;

use super::{Cursor, Deadline, Gap, Item, Line, Lines, Pattern, Resume, Room};

/// Of a longer line, only the part around the match is kept.
const LONGEST_LINE: usize = 1000;
/// What a front end adds to a line beside its number, and to one that is clipped.
const LAYOUT_BYTES: usize = 2;
const CLIP_NOTE_BYTES: usize = 55;

/// What to look for, and for how long.
pub struct Search {
    pub pattern: Pattern,
    /// How many lines to keep on each side of a match.
    pub context: u64,
    pub deadline: Deadline,
}

#[derive(Debug, Default)]
pub struct Found {
    /// The matches that fit and their context, in order.
    pub lines: Vec<Line>,
    /// How many lines match, whether they fit or not.
    pub matches: u64,
    /// The first match that did not fit, or else where time ran out.
    pub next: Option<Resume>,
    pub ran_out_of_time: bool,
    /// Lines that could not be searched, since they were not stored.
    pub gap: Option<Gap>,
}

impl Search {
    /// The matching lines one by one, without context, each with at most `width` bytes of its text.
    pub fn matches(&self, cursor: Cursor, width: usize) -> Lines {
        let mut lines = Lines::new(cursor, width, Some(self.pattern.clone()), self.deadline.clone());
        lines.only_matches = true;
        lines
    }
}

pub fn search(cursor: Cursor, search: &Search, mut room: Room) -> io::Result<Found> {
    let (mut lines, context) = (search.matches(cursor, LONGEST_LINE.min(room.bytes / 2)), search.context);
    let (mut found, mut before, mut context_until) = (Found::default(), VecDeque::new(), 0);
    lines.only_matches = context == 0;
    while let Some(item) = lines.read()? {
        let line = match item {
            Item::Text(line) => line,
            Item::Gap(gap) => {
                found.gap.get_or_insert(gap);
                continue;
            }
        };
        let (number, is_match) = (line.number, line.is_match);
        found.matches += u64::from(is_match);
        if found.next.is_some() {
            continue;
        }
        before.push_back(line);
        while before.pop_front_if(|line| line.number + context < number).is_some() {}
        if is_match && found.lines.is_empty() {
            // The first match is shown at any price, so that paging always gets somewhere.
            while before.len() > 1 && left_after(room, &before).is_none() {
                before.pop_front();
            }
        }
        match (is_match || number <= context_until).then(|| left_after(room, &before)).flatten() {
            None if !is_match => context_until = 0,
            None if !found.lines.is_empty() => {
                (found.next, lines.only_matches) = (Some(Resume { line: number, offset: None }), true)
            }
            left => {
                room = left.unwrap_or(Room { lines: 0, bytes: 0 });
                found.lines.extend(before.drain(..));
                context_until = if is_match { number + context } else { context_until };
            }
        }
    }
    Ok(Found { next: found.next.or(lines.stopped_at), ran_out_of_time: lines.stopped_at.is_some(), ..found })
}

/// The room that these lines would leave, if they fit.
fn left_after(room: Room, lines: &VecDeque<Line>) -> Option<Room> {
    let size = |line: &Line| {
        let digits = line.number.ilog10() as usize + 1;
        digits + LAYOUT_BYTES + line.text.len() + if line.is_clipped() { CLIP_NOTE_BYTES } else { 0 }
    };
    Some(Room {
        lines: room.lines.checked_sub(lines.len())?,
        bytes: room.bytes.checked_sub(lines.iter().map(size).sum())?,
    })
}
