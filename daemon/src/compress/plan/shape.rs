//! Tells from a sample of the lines what long output is, when the command does not say.

use std::sync::LazyLock;

use regex::Regex;

use crate::compress::capture::Line;
use crate::compress::layout;
use crate::text::{self, pattern};

/// A line is judged by this many of its bytes, and the output by about this many lines.
const REACH: usize = 160;
const SAMPLES: usize = 200;
/// A table's header is among its first lines, after a title or a ruler.
const HEADER_LINES: usize = 4;

fn is_mostly(lines: &[Line], test: impl Fn(&str) -> bool) -> bool {
    let sample = lines.iter().step_by(lines.len() / SAMPLES + 1).filter(|line| !line.text.is_empty());
    2 * sample.clone().filter(|line| test(text::start(&line.text, REACH))).count() > sample.count()
}

/// Whether most lines have a level or are requests, as those of a service's log are.
pub fn is_service_log(lines: &[Line]) -> bool {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"INFO|DEBUG|WARN|ERROR|TRACE|"level":|level=|(?:^|[ "])(?:GET|POST|PUT|PATCH|DELETE|HEAD) +"?/"#)
    });
    is_mostly(lines, |line| ENTRY.is_match(line))
}

/// Whether most lines have the columns of a header at the top, which has no numbers.
pub fn is_table(lines: &[Line]) -> bool {
    let has_rows = |header: &Line| {
        let fields = |line: &str| line.split([',', ';']).count();
        // An aligned row may have empty cells, and a long one has lost some to the reach.
        let is_aligned = |line: &str| layout::cells(line).nth(2).is_some();
        let is_row = |row: &str| fields(row) == fields(&header.text) || (row.len() + 4 > REACH && fields(row) > 2);
        (fields(&header.text) > 1 && is_mostly(lines, is_row))
            || (is_aligned(&header.text) && is_mostly(lines, is_aligned))
    };
    let is_header = |line: &&Line| line.text.contains(char::is_alphabetic) && !layout::has_number(&line.text);
    lines.iter().take(HEADER_LINES).filter(is_header).any(has_rows)
}

/// Whether most lines tell of work that is being done: they have a counter, a time, or a word such as `copying`.
pub fn is_progress(lines: &[Line]) -> bool {
    static STEP: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^[\[( ]*[0-9]+ ?(?:/|of) ?[0-9]+[\]) ]|\b(?i:step|epoch|batch|iteration|attempt) [0-9]|[0-9]/[0-9]+[\]):]",
            r"|^\W*(?:[0-9T :.,/-]{8,}Z?\W+)?[A-Za-z]+ing\b:? |\.\.\. ?|\b(?:in|took|after) [0-9.]+ ?m?s\b",
        ))
    });
    is_mostly(lines, |line| STEP.is_match(line) && !line.contains(['\t', '|']))
}
