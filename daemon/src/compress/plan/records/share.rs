//! Divides the room among the records. Every failure is named before any is explained, and each further extent goes to
//! all of them before the next goes to any.

use super::block::Sheet;
use super::brief;
use super::extent::Extent;
use super::ledger::{Class, Ledger, Room, Shares};
use super::naming::name;
use crate::compress::failure::Severity;
use crate::compress::grouping::{group_by_key, in_turns};
use crate::compress::record::{Change, Subject};
use crate::compress::weights::*;

/// How far each extent is given out, to errors and to warnings: while their blocks take no more than so many bytes.
const DETAIL: [(Extent, Ceiling); 7] = [
    (Extent::Core, FOR_CORE),
    (Extent::Values, FOR_VALUES),
    (Extent::Frames, FOR_FRAMES),
    (Extent::Output, FOR_OUTPUT),
    (Extent::LongValues, FOR_OUTPUT),
    (Extent::Statements, FOR_STATEMENTS),
    (Extent::Source, FOR_SOURCE),
];

/// `changes` is given for a rerun's reply.
pub fn share(sheet: Sheet, changes: Option<&[Change]>, room: Room) -> Shares {
    let mut ledger = Ledger::new(sheet, changes, room, is_tight(sheet, room));
    let class = |is_error, is_unchanged| Class { is_error, is_unchanged };
    let (errors, warnings) = (class(true, false), class(false, false));
    let has = |severity| sheet.records.iter().any(|record| record.severity == severity);
    let has_errors = has(Severity::Error);
    let for_warnings = if has_errors { WARNINGS_BESIDE_ERRORS_BYTES } else { WARNINGS_ALONE_BYTES };
    name(&mut ledger, errors, room.bytes);
    // In a rerun, what is new must not be crowded out by the names of what is not.
    raise(&mut ledger, errors, Extent::Core, room.bytes / 2);
    name(&mut ledger, class(true, true), room.bytes);
    let kept_for_warnings = if has(Severity::Warning) { room.bytes / WARNINGS_DIVISOR } else { 0 };
    let for_errors = (ledger.spent(errors) + ledger.left()).saturating_sub(kept_for_warnings);
    raise(&mut ledger, errors, Extent::Core, for_errors);
    name(&mut ledger, warnings, for_warnings);
    name(&mut ledger, class(false, true), for_warnings);
    for (extent, ceiling) in DETAIL {
        // Source is for a short reply, and a rerun's is no shorter for the names of what has not changed.
        let named = if extent >= Extent::Source { ledger.spent(class(true, true)) } else { 0 };
        raise(&mut ledger, errors, extent, ceiling.errors.saturating_sub(named));
        raise(&mut ledger, warnings, extent, if has_errors { ceiling.warnings / 2 } else { ceiling.warnings });
        raise(&mut ledger, class(true, true), extent, ceiling.errors.min(UNEXPLAINED_BYTES));
    }
    ledger.finish()
}

/// Whether the locations of the findings, or the names of the failed tests, would crowd the reply.
fn is_tight(Sheet { records, keys, .. }: Sheet, room: Room) -> bool {
    let of = |subject| records.iter().zip(keys).filter(move |(record, _)| record.subject == subject);
    let location_bytes: usize = of(Subject::Finding).map(|(record, _)| record.location().len()).sum();
    let errors = group_by_key(of(Subject::Test).map(|(record, keys)| (keys.error, record)));
    let line_bytes: usize = errors.iter().map(|same| brief::line(same[0], false).len() + room.gap_bytes).sum();
    let name_bytes: usize =
        errors.iter().flat_map(|same| &same[1..]).map(|it| it.name.len() + it.location().len()).sum();
    location_bytes > room.bytes / FULL_LISTS_DIVISOR || line_bytes + name_bytes > room.bytes * NAMING_PERCENT / 100
}

/// Takes each record that has the extent before this one a step further.
fn raise(ledger: &mut Ledger, class: Class, extent: Extent, ceiling: usize) {
    let Sheet { records, keys, .. } = ledger.sheet;
    let due = ledger.members(class).into_iter().filter(|&nth| ledger.shares.extents[nth] as u8 + 1 == extent as u8);
    // The cases of one parametrised test take turns with the rest, so that they do not use up the room.
    let check = |nth: usize| (records[nth].subject == Subject::Test).then(|| records[nth].location());
    for (_, nth) in in_turns(group_by_key(due.map(|nth| ((keys[nth].kind, check(nth)), nth)))) {
        // What the reader has had explained is shown further only where that is no longer.
        let is_known = ledger.change(nth) == Some(Change::Unchanged { is_explained: true });
        ledger.show(nth, extent, if is_known { 0 } else { ceiling });
    }
}
