//! What the tests share: a run to compress, made-up output, and checks of a reply.

use std::hash::BuildHasher;

use super::captures::Case;
use crate::compress::{Compressor, Digest, Extras, Filters, Request, Shown};
use crate::text::{self, Endings, RETURN_MARK, Returns};

pub const BUDGET: usize = 24_000;

#[derive(Debug, Clone)]
pub struct Run<'a> {
    pub command: &'a str,
    pub exit_code: i32,
    pub budget: usize,
    pub max_lines: Option<usize>,
    pub compress: bool,
    pub filters: Filters,
}

impl<'a> Run<'a> {
    pub fn of(command: &'a str) -> Self {
        Self { command, exit_code: 0, budget: BUDGET, max_lines: None, compress: true, filters: Filters::builtin() }
    }

    pub fn failed(command: &'a str) -> Self {
        Self { exit_code: 1, ..Self::of(command) }
    }

    pub fn show(&self, output: impl AsRef<[u8]>) -> Shown {
        self.show_reads([output.as_ref()])
    }

    pub fn show_reads<'b>(&self, reads: impl IntoIterator<Item = &'b [u8]>) -> Shown {
        let (mut compressor, mut line) = (self.start(), 1);
        for read in reads {
            compressor.feed(line, read);
            line += memchr::memchr_iter(b'\n', read).count() as u64;
        }
        compressor.finish(Some(self.exit_code))
    }

    /// As a session's first reply, which follows the one that `earlier` came with.
    pub fn show_since(&self, earlier: Option<&Digest>, output: impl AsRef<[u8]>) -> Shown {
        self.show_with(Extras { remembers: true, earlier, explains: false }, output.as_ref())
    }

    pub fn explain(&self, output: impl AsRef<[u8]>) -> Shown {
        self.show_with(Extras { explains: true, ..Extras::default() }, output.as_ref())
    }

    fn show_with(&self, extras: Extras, output: &[u8]) -> Shown {
        let mut compressor = self.start();
        compressor.feed(1, output);
        compressor.finish_with(Some(self.exit_code), extras)
    }

    pub fn start(&self) -> Compressor {
        let Self { command, budget, max_lines, compress, .. } = *self;
        Compressor::new(&self.filters, Request { command, budget, max_lines, compress, on_terminal: false })
    }
}

impl Case {
    pub fn run(&self) -> Run<'_> {
        Run { exit_code: self.exit_code, ..Run::of(&self.command) }
    }
}

/// What pytest prints for these failures. Each is a test's name, its line, and what follows its `E`.
pub fn pytest(failures: &[(String, usize, String)]) -> String {
    let section = |(name, line, error): &(String, usize, String)| {
        let source = lines(0..12, |n| format!("        {} = {}()", word(n), word(n + 1)));
        let error: String = error.lines().map(|line| format!("E       {line}\n")).collect();
        format!(
            "____ {name} ____\n\n    def {name}():\n{source}>       check(cart)\n{error}\ntests/test_a.py:{line}: Error\n"
        )
    };
    let summary = |(name, ..): &(String, usize, String)| format!("FAILED tests/test_a.py::{name} - Error\n");
    let (sections, summary): (String, String) = failures.iter().map(|it| (section(it), summary(it))).unzip();
    let count = failures.len();
    format!(
        "==== FAILURES ====\n{sections}==== short test summary info ====\n{summary}{count} failed, 9 passed in 0.3s\n"
    )
}

/// Checks an explanation against its reply: a kept line is in the text, and any other is in a gap or only spaces a
/// record.
#[track_caller]
pub fn assert_explained(shown: &Shown) {
    for reason in shown.reasons.iter().filter(|reason| !reason.text.trim().is_empty()) {
        let is_in_gap = shown.gaps.iter().any(|gap| gap.contains(&reason.line));
        let is_in_text = shown.text.contains(reason.text.trim());
        let needs_no_marker = ["spacing of ", "heading of ", "name of "].iter().any(|it| reason.why.starts_with(it));
        let is_accounted_for = is_in_gap || (reason.is_kept && is_in_text) || (!reason.is_kept && needs_no_marker);
        assert!(is_accounted_for && !reason.why.is_empty(), "{reason:?} in:\n{}", shown.text);
    }
}

pub fn lines(numbers: impl IntoIterator<Item = usize>, line: impl Fn(usize) -> String) -> String {
    numbers.into_iter().map(|number| line(number) + "\n").collect()
}

/// A different word, without digits, for each number.
pub fn word(number: usize) -> String {
    foldhash::fast::FixedState::default()
        .hash_one(number)
        .to_le_bytes()
        .iter()
        .map(|byte| char::from(b'g' + byte % 20))
        .collect()
}

#[track_caller]
pub fn assert_holds(shown: &Shown, facts: &[&str]) {
    let lost: Vec<_> = facts.iter().filter(|fact| !shown.text.contains(**fact)).collect();
    assert!(lost.is_empty(), "lost {lost:?} from:\n{:.3000}", shown.text);
}

/// Checks that each line of `output` is shown as it was, or lies in a range that both a marker and `gaps` name.
#[track_caller]
pub fn assert_accounted_for(shown: &Shown, output: &[u8]) {
    assert_accounted_for_with(Returns::Guess, shown, output);
}

/// The same, where it matters how carriage returns are read.
pub fn assert_accounted_for_with(returns: Returns, shown: &Shown, output: &[u8]) {
    use std::sync::LazyLock;

    use regex::Regex;

    static MARKER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\[lines? (\d+)(?:-(\d+))? omitted\]$").unwrap());
    static CLIP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(.*)\[line (\d+): (\d+) bytes omitted\](.*)$").unwrap());
    static COUNT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" \[\+\d+ similar\]$").unwrap());

    let raw: Vec<&[u8]> = output.split_inclusive(|&byte| byte == b'\n').collect();
    let marks = |line| text::returns_at_end(line).filter(|_| shown.endings == Endings::Mixed).unwrap_or(0);
    let stored = raw.iter().map(|line| returns.plain(line).replace('\n', "") + &RETURN_MARK.repeat(marks(line)));
    let stored: Vec<String> = stored.collect();
    let (mut next, mut gaps) = (1, Vec::new());
    let mut reply = shown.text.split_terminator('\n');
    while next <= stored.len() {
        let original = &stored[next - 1];
        let is_clean = raw[next - 1].strip_suffix(b"\n").unwrap_or(raw[next - 1]) == original.as_bytes();
        // The middle of an enormous line is never drawn, so what its escape sequences would do is not known.
        let is_comparable = is_clean || raw[next - 1].len() < 1 << 20;
        // A last line that held nothing but escape sequences leaves no trace.
        let line = COUNT.replace(reply.next().unwrap_or_default(), "");
        if let Some(marker) = MARKER.captures(&line) {
            assert_eq!(marker[1].parse(), Ok(next), "{}", shown.text);
            let last = marker.get(2).map_or(next, |last| last.as_str().parse().unwrap());
            gaps.push(next as u64..=last as u64);
            next = last;
        } else if let Some(clip) = CLIP.captures(&line) {
            assert_eq!(clip[2].parse(), Ok(next));
            if is_comparable {
                assert!(original.starts_with(&clip[1]) && original.ends_with(&clip[4]), "line {next}");
            }
            if is_clean {
                assert_eq!(clip[3].parse(), Ok(original.len() - clip[1].len() - clip[4].len()));
            }
            gaps.push(next as u64..=next as u64);
        } else if is_comparable {
            assert_eq!(&line, original, "line {next} of:\n{}", shown.text);
        }
        next += 1;
    }
    assert_eq!((next - 1, &gaps), (stored.len(), &shown.gaps));
    let rest: Vec<&str> = reply.collect();
    assert!(rest.len() <= 1 && rest.iter().all(|note| note.starts_with('[')), "{rest:?}");
}
