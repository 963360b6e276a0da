//! An exception or a panic outside any test: in Python, Go, Rust, JavaScript, the JVM or Ruby.

use std::sync::LazyLock;

use regex::Regex;

use super::{body, frame, libtest, scan};
use crate::compress::annotate::Row;
use crate::compress::record::{Part, Record};
use crate::text::pattern;

/// The most lines that a message has before its stack.
const MESSAGE_LINES: usize = 30;

pub fn read(rows: &mut [Row]) -> Vec<Record> {
    let mut records = scan::records(rows, |at| {
        let mut record = Record::crash();
        let content = rows[at].content;
        if body::is_traceback(content) {
            record.add(at, Part::Title);
            body::read(&mut record, rows, at..end_of_traceback(rows, at));
            // The body has added the first row again.
            record.pieces.remove(1);
            record.title = "Traceback".to_owned();
        } else if libtest::panic_place(content).is_some() {
            libtest::read_panics(&mut record, rows, at..libtest::end_of_panic(rows, at));
        } else if is_go_panic(content) {
            body::read(&mut record, rows, at..end_of_go_panic(rows, at)?);
        } else {
            body::read(&mut record, rows, at..end_of_exception(rows, at)?);
            if let Some((place, _)) = content.split_once(":in ").filter(|(place, _)| !frame::is_library(place)) {
                record.places.insert(0, place.to_owned());
            }
        }
        Some(record)
    });
    records.retain(|record| record.has(Part::Message));
    records
}

/// Takes in the exceptions that are chained to it or grouped under it.
fn end_of_traceback(rows: &[Row], mut head: usize) -> usize {
    if rows[head].content.starts_with("+ ") {
        return scan::end(rows, head + 1, |row| row.indent < rows[head].indent || !row.content.starts_with(['|', '+']));
    }
    loop {
        let exception = scan::end(rows, head + 1, |row| row.indent <= rows[head].indent || row.is_blank());
        // A message of several lines cannot be told from what is printed next, unless another exception follows it.
        let link = (exception + 2..rows.len().min(exception + MESSAGE_LINES))
            .take_while(|&at| !body::is_traceback(rows[at].content))
            .find(|&at| body::is_python_link(rows[at].content) && body::is_traceback(scan::content(rows, at + 2)));
        match link {
            Some(link) => head = link + 2,
            None if exception == rows.len() || body::is_traceback(rows[exception].content) => return exception,
            None => return scan::end(rows, exception + 1, |row| row.indent <= rows[head].indent),
        }
    }
}

pub fn is_go_panic(content: &str) -> bool {
    content.starts_with("panic: ") || content.starts_with("fatal error: ")
}

/// `None` unless the stacks of goroutines follow.
pub fn end_of_go_panic(rows: &[Row], head: usize) -> Option<usize> {
    let is_goroutine = |at: usize| scan::content(rows, at).starts_with("goroutine ");
    let mut at = (head + 1..head + MESSAGE_LINES).find(|&at| is_goroutine(at))?;
    loop {
        at = frame::end_of_stack(rows, at + 1);
        if !is_goroutine(at + 1) || !rows[at].is_blank() {
            return Some(at);
        }
        at += 1;
    }
}

/// `None` unless the row names an exception, and frames follow its message.
fn end_of_exception(rows: &[Row], head: usize) -> Option<usize> {
    static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?:Exception in thread .* |Uncaught )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?::|$)|^\S+:in .*\)$")
    });
    let names_exception =
        |content: &str| (content.contains("Error") || content.contains("Exception")) && EXCEPTION.is_match(content);
    names_exception(rows[head].content).then_some(())?;
    let first_frame = |message: usize| {
        let is_message = |at: &usize| !rows[*at].is_blank() && !names_exception(rows[*at].content);
        let reach = (message + 1..rows.len().min(message + MESSAGE_LINES)).take_while(is_message);
        reach.into_iter().find(|&at| frame::place(rows[at].content).is_some())
    };
    let mut end = frame::end_of_stack(rows, first_frame(head)?);
    while body::is_cause(scan::content(rows, end)) {
        end = first_frame(end).map_or(end + 1, |frame| frame::end_of_stack(rows, frame));
    }
    // Node.js goes on with the error's properties, in braces.
    if rows[..end].iter().skip(head).any(|row| row.content.starts_with("at ") && row.content.ends_with('{')) {
        end = scan::end(rows, end, |row| row.indent <= rows[head].indent);
        end += usize::from(scan::content(rows, end) == "}");
    }
    Some(end)
}
