//! Gives the frames of a record's stacks their parts: the project's innermost frames count most, and libraries least.

use super::frame::Frame;
use crate::compress::annotate::Row;
use crate::compress::layout;
use crate::compress::record::{Part, Record, Subject};
use crate::compress::weights::{NEAR_FRAMES, NEAR_STACKS, OUTER_FRAMES, STATEMENT_LINES};

/// `stacks` has the failure's own stack first, and each stack has its innermost frame first.
pub fn add(record: &mut Record, rows: &[Row], stacks: &[Vec<Frame>]) {
    let is_own = |frame: &&Frame| frame.place.is_some();
    let has_own = stacks.iter().flatten().any(|frame| frame.place.is_some());
    let (is_located, mut number) = (!record.places.is_empty(), 0);
    for stack in stacks {
        let own: Vec<&Frame> = stack.iter().filter(is_own).collect();
        for (depth, frame) in stack.iter().enumerate().filter(|(_, frame)| frame.place.is_none()) {
            // With no frame of the project's, the fault may lie in a package. The runtime's own frames say nothing.
            let is_in_package = || frame.rows.clone().all(|at| !rows[at].content.contains("node:"));
            let part = if depth == 0 && !has_own && is_in_package() { Part::Frame } else { Part::Library };
            record.add_all(frame.rows.clone(), part);
            record.add_all(frame.statement.clone(), part.max(Part::Source));
        }
        // A test's outermost frame is the test itself, and a helper's frame does not say which of its checks failed.
        let test = own.len().checked_sub(1).filter(|_| number == 0 && record.subject == Subject::Test);
        for (depth, frame) in own.iter().enumerate() {
            let is_known =
                record.places.iter().take(1).any(|place| frame.place.as_ref().is_some_and(|it| same(it, place)));
            let part = match depth {
                _ if number >= NEAR_STACKS || (is_located && is_known) => Part::Source,
                0 if number == 0 && !is_located => Part::Location,
                _ if Some(depth) == test && !is_located => Part::Location,
                // The record has said where it failed, so this is only the way there.
                0 if number == 0 => Part::Frame,
                0 => Part::InnerFrame,
                _ if depth < NEAR_FRAMES || Some(depth) == test => Part::Frame,
                _ if depth < OUTER_FRAMES && number == 0 => Part::OuterFrame,
                _ => Part::Source,
            };
            record.add_all(frame.rows.clone(), part);
            add_statement(record, rows, frame, if part <= Part::InnerFrame { Part::Statement } else { part });
        }
        if number == 0 && !own.is_empty() {
            record.statement = record.statement.or(own[0].statement.clone().next());
            let order = test.into_iter().chain((0..own.len().min(NEAR_FRAMES)).filter(|&depth| Some(depth) != test));
            record.places.extend(order.filter_map(|depth| own[depth].place.clone()));
        }
        number += usize::from(!own.is_empty());
    }
}

/// Whether two spellings name one line, as `src/a.rs:3:5` and `./src/a.rs:3:5` do.
fn same(one: &str, other: &str) -> bool {
    one.ends_with(other) || other.ends_with(one)
}

fn add_statement(record: &mut Record, rows: &[Row], frame: &Frame, part: Part) {
    for (nth, at) in frame.statement.clone().enumerate() {
        let is_minor = nth >= STATEMENT_LINES || layout::label(rows[at].content).is_empty();
        record.add(at, if is_minor { part.max(Part::Source) } else { part });
    }
}
