//! One frame of a stack, in any language that the formats know.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::scan;
use crate::compress::annotate::Row;
use crate::text::pattern;

/// Parts of a path that show it to be a dependency's or the runtime's.
const LIBRARY_PATHS: &str = "site-packages dist-packages /lib/python \\Lib\\ <frozen node_modules node: /gems/ /lib/ruby/ \
    <internal: /rustc/ /.cargo/registry/ /rustlib/ /pkg/mod/ /vendor/ /usr/include/ /usr/lib/ /usr/share/ /include/c++/ \
    libsanitizer compiler-rt sysdeps/ csu/ nptl/ vg_replace _testmain.go .sdk/";
/// The same for the classes of a JVM.
const LIBRARY_CLASSES: &str = "java. javax. jdk. sun. kotlin. scala. junit. org.junit. org.gradle. org.testng. \
    org.opentest4j. org.assertj. org.apache.maven. org.apache.catalina. org.apache.tomcat. org.apache.coyote. \
    org.codehaus. org.springframework.";

pub struct Frame {
    /// The rows that say where it is, which leave out the source under them.
    pub rows: Range<usize>,
    pub statement: Range<usize>,
    /// Its file and line, as they were printed. `None` for a frame that is not the project's own.
    pub place: Option<String>,
}

pub fn is_library(path: &str) -> bool {
    LIBRARY_PATHS.split(' ').any(|part| path.contains(part))
}

impl Frame {
    pub fn at(row: usize, place: &str) -> Self {
        let is_own = !place.is_empty() && !is_library(place);
        Self { rows: row..row + 1, statement: row + 1..row + 1, place: is_own.then(|| place.to_owned()) }
    }

    /// The frame that starts at this row, if one does.
    pub fn read(rows: &[Row], at: usize) -> Option<Self> {
        let content = rows[at].content;
        Self::of_go(rows, at).or_else(|| Self::of_rust(rows, at)).or_else(|| Some(Self::at(at, place(content)?)))
    }

    /// A function on one row, and its file on the next.
    fn of_go(rows: &[Row], at: usize) -> Option<Self> {
        static FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\S+\.(?:go|s):[0-9]+)(?: \+0x[0-9a-f]+.*)?$"));
        let function = rows[at].content;
        let is_call = function.ends_with(')') || function.starts_with("created by ");
        let below = rows.get(at + 1).filter(|below| is_call && below.indent > rows[at].indent)?;
        let file = FILE.captures(below.content)?.get(1)?.as_str();
        // The standard library is in GOROOT/src, and its packages have no domain.
        let package = file.rsplit_once("/src/").filter(|(root, _)| root.contains("go") || root.ends_with("libexec"));
        let is_standard = package.and_then(|(_, path)| path.split_once('/')).is_some_and(|(top, _)| !top.contains('.'));
        Some(Self::at(at, if is_standard { "" } else { file }).with_next_row())
    }

    /// A numbered function, and its file on the next row if that is known.
    fn of_rust(rows: &[Row], at: usize) -> Option<Self> {
        let (number, function) = rows[at].content.split_once(": ")?;
        let is_next = |above: &str| above == "stack backtrace:" || above.starts_with("at ") || is_numbered(above);
        if number.parse::<u16>().is_err() || !(at > 0 && is_next(rows[at - 1].content)) {
            return None;
        }
        let file = scan::content(rows, at + 1).strip_prefix("at ");
        let is_in_backtrace = file.is_some() || rows[at].content.contains("::") || rows[at].content.contains(": _");
        // The harness calls a test through a closure that it names after the test.
        let callee = at.checked_sub(2).and_then(|above| rows[above].content.split_once(": "));
        let is_harness = callee.is_some_and(|(_, callee)| function.strip_suffix("::{{closure}}") == Some(callee));
        let with_file = |file| Self::at(at, if is_harness { "" } else { file }).with_next_row();
        is_in_backtrace.then(|| file.map_or(Self::at(at, ""), with_file))
    }

    fn with_next_row(self) -> Self {
        let end = self.rows.end + 1;
        Self { rows: self.rows.start..end, statement: end..end, ..self }
    }
}

/// The row after the frames that start at `at`, or `at` if none does.
pub fn end_of_stack(rows: &[Row], mut at: usize) -> usize {
    while let Some(frame) = rows.get(at).and_then(|_| Frame::read(rows, at)) {
        at = frame.rows.end;
    }
    at
}

fn is_numbered(content: &str) -> bool {
    content.split_once(": ").is_some_and(|(number, _)| number.parse::<u16>().is_ok())
}

/// The place in a frame of one row. It is empty if the frame has none, or is known to be a library's.
pub fn place(content: &str) -> Option<&str> {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            // JavaScript, as V8 and as vitest print it.
            r"^(?:at|❯) (?:.* \(|[^(]* )?(\S+:[0-9]+:[0-9]+)\)?,?(?: \{)?$",
            r"|^at .*\((?:<anonymous>|native|index [0-9]+)\)(?: \{)?$",
            // The JVM, and frames that it or V8 left out.
            r"|^at (?:\S*/)?([\w.$<>]+\([\w .$-]+(?::[0-9]+)?\))(?: ~?\[.*\])?$|^\.\.\. [0-9]+ (?:more|lines matching|common)",
            // Valgrind, and the sanitizers.
            r"|^(?:at|by) 0x[0-9A-F]+: (?:([^_ ].* \(\S+:[0-9]+\))$)?",
            r"|^#[0-9]+ +(?:.* (\S+:[0-9]+)(?: \(\S+\+0x[0-9a-f]+\))?(?: \(BuildId.*)?$|.*\+0x[0-9a-f]+\))",
            // Ruby.
            r"|^(?:from |# )?(\S+:[0-9]+):in [`'][^']*'$|^# (\S+\.rb:[0-9]+)$",
        ))
    });
    let may_be_frame = content.starts_with(['a', 'b', '#', '❯', '.']) || content.ends_with('\'');
    let found = may_be_frame.then(|| FRAME.captures(content))??;
    let place = found.iter().skip(1).flatten().next().map_or("", |place| place.as_str());
    Some(if found.get(2).is_some() { in_class(place) } else { place })
}

/// The file and line in a JVM's `shop.Cart.total(Cart.java:12)`, or all of it if it has no line.
fn in_class(call: &str) -> &str {
    let file = call.trim_end_matches(')').rsplit('(').next().filter(|file| file.contains(':'));
    if LIBRARY_CLASSES.split(' ').any(|class| call.starts_with(class)) { "" } else { file.unwrap_or(call) }
}
