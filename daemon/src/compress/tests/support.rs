//! What the tests share: a run to compress, made-up output, and checks of a reply.

use std::hash::BuildHasher;

use crate::compress::{Compressor, Filters, Request, Shown};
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

    pub fn start(&self) -> Compressor {
        let Self { command, budget, max_lines, compress, .. } = *self;
        Compressor::new(&self.filters, Request { command, budget, max_lines, compress, on_terminal: false })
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
