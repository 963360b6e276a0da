//! A record in a few words: its one line, and its name and place in a list. The words are the tool's own. Where room is
//! `tight`, they lose what can be had from one another.

use crate::compress::layout::clip;
use crate::compress::record::{Record, Subject};
use crate::compress::weights::{ALARMING_WIDTH, BRIEF_MESSAGE_BYTES, TIGHT_MESSAGE_BYTES};

/// The most bytes of a name in a list.
const NAME_BYTES: usize = 200;

/// `name at location: message`, without what the name already says.
pub fn line(record: &Record, is_tight: bool) -> String {
    let is_test = record.subject == Subject::Test;
    let mut line = if is_tight && is_test { name(record, true) } else { clip(&record.title, ALARMING_WIDTH) };
    // A crash may be in a helper that many call, and a finding in a macro.
    let places = record.places.iter().take(if is_test { 1 } else { 2 });
    for (link, place) in [" at ", " from "].into_iter().zip(places) {
        if is_file_of(&line, place) {
            line.clone_from(place);
        } else if !line.contains(place) {
            line.extend([if line.is_empty() { "" } else { link }, &self::place(place, is_tight && is_test)]);
        }
    }
    if !line.contains(&record.message) {
        let message = clip(&record.message, if is_tight { TIGHT_MESSAGE_BYTES } else { BRIEF_MESSAGE_BYTES });
        line.extend([if line.is_empty() { "" } else { ": " }, &message]);
    }
    line
}

/// A test's name and one of its places.
pub fn name_at(record: &Record, place: &str, is_tight: bool) -> String {
    match is_file_of(&record.name, place) {
        true => place.to_owned(),
        false => format!("{} at {}", name(record, is_tight), self::place(place, is_tight)),
    }
}

/// A file of tests that could not be loaded has its path for a name, so its place says both.
fn is_file_of(name: &str, place: &str) -> bool {
    !name.is_empty() && place.strip_prefix(name).is_some_and(|rest| rest.starts_with(':'))
}

/// A test's name. It may start with the file that its location has too, or end with itself.
pub fn name(record: &Record, is_tight: bool) -> String {
    let name = record.name.as_str();
    let in_file =
        name.split_once("::").or(name.split_once(" > ")).filter(|(file, _)| record.location().starts_with(file));
    let in_class = name.strip_suffix(')').and_then(|it| it.split_once(" (")).filter(|(own, id)| id.ends_with(own));
    clip(in_file.or(in_class).filter(|_| is_tight).map_or(name, |(_, rest)| rest), NAME_BYTES)
}

/// A place, which needs no more of an absolute path than its last folder and its file.
fn place(place: &str, is_tight: bool) -> String {
    let is_absolute = place.trim_start_matches("File \"").starts_with('/');
    let start = place.rmatch_indices('/').nth(1).filter(|(at, _)| is_tight && is_absolute && *at > "File \"/".len());
    start.map_or_else(|| place.to_owned(), |(at, _)| format!("…{}", &place[at..]))
}
