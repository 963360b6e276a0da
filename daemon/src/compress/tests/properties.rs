//! What holds for any output, command and budget. The inputs mix arbitrary bytes with what the parsers react to.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::captures::cases;
use super::support::{Run, assert_accounted_for_with, assert_explained, word};
use crate::compress::Shown;
use crate::compress::compressor::PANICS;
use crate::compress::returns_of;
use crate::text;

/// None of their filters rewrites lines.
const COMMANDS: &[&str] = &[
    "cat a",
    "./job",
    "cargo test",
    "go test -v",
    "make",
    "npm test",
    "curl x",
    "git diff",
    "grep -rn a .",
    "tail a.log",
    "gcc a.c",
    "tar xvf a",
    "docker logs a",
    "cargo run; ls",
];
const REWRITING: &[&str] = &["pytest", "vitest", "eslint .", "ansible-playbook a.yml", "./ci.sh", "terraform plan"];

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "\x08",
    "\t",
    "  ",
    "    ",
    "\0",
    "\x1b[31m",
    "\x1b[2K",
    "\x1b[9D",
    "\x1b[1K",
    "\x1b[70G",
    "\x1b]0;",
    "\x1b",
    "é",
    "漢",
    "✓ ",
    "✗ ",
    "\u{feff}",
    "error: ",
    "warning: ",
    "FAILED",
    "E  ",
    "0 failed",
    "3 passed",
    "a.c:3:4: ",
    "src/a.rs:1:",
    " --> ",
    "1 | ",
    "^^^",
    "note: ",
    "test a ... ok",
    "ok 1 ",
    "   Compiling a v1.0",
    "=== RUN   A",
    "--- PASS: A",
    "--- FAIL: A",
    "diff --git a/a b/a",
    "@@ -1 +1 @@",
    "+",
    "-",
    "{\"a\":[1,",
    "]}",
    "./a/b/c",
    "2026-03-01T10:00:00Z ",
    "#1 0.5 ",
    "INFO ",
    "HTTP/1.1\" 502",
    "##[error]",
    "42",
    ":",
    "======= a =======",
];

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Stretches of pieces, some of them repeated up to `repeats` times.
fn output(repeats: usize) -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![
        12 => select(PIECES).prop_map(|piece| piece.as_bytes().to_vec()),
        3 => any::<usize>().prop_map(|number| (word(number) + " ").into_bytes()),
        1 => prop::collection::vec(any::<u8>(), 1..8),
    ];
    let stretch = (prop::collection::vec(piece, 1..12), prop_oneof![3 => Just(1), 1 => 1..repeats]);
    let stretch = stretch.prop_map(|(pieces, times)| pieces.concat().repeat(times));
    prop::collection::vec(stretch, 0..16).prop_map(|stretches| stretches.concat())
}

fn run(commands: &'static [&str]) -> impl Strategy<Value = Run<'static>> {
    let budget = prop_oneof![300..3_000_usize, Just(24_000)];
    let settings =
        (select(commands), 0..2, budget, prop::option::weighted(0.2, 1..40_usize), prop::bool::weighted(0.9));
    settings.prop_map(|(command, exit_code, budget, max_lines, compress)| Run {
        exit_code,
        budget,
        max_lines,
        compress,
        ..Run::of(command)
    })
}

fn assert_invariants(run: &Run, output: &[u8], read_bytes: usize) -> Shown {
    let shown = run.show(output);
    assert_eq!(PANICS.get(), 0);
    assert!(shown.text.len() <= run.budget);
    assert!(!shown.text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')));
    // A cap on lines is kept even where the marker is longer than the lines that it stands for.
    let (plain, _) = returns_of(run.command, false).with_endings(output);
    assert!(shown.text.len() <= plain.len() || run.max_lines.is_some(), "{} bytes", shown.text.len());
    let is_marker = |line: &&str| line.starts_with('[') && line.ends_with(']');
    assert!(shown.text.lines().filter(|line| !is_marker(line)).count() <= run.max_lines.unwrap_or(usize::MAX));
    assert!(!shown.text.trim().is_empty() || plain.trim().is_empty());
    assert_eq!(run.show_reads(output.chunks(read_bytes)), shown);
    shown
}

/// The rows of a record share one marker, so a reply with records is checked through its explanation.
fn assert_marked(run: &Run, output: &[u8], read_bytes: usize) {
    let (shown, explained) = (assert_invariants(run, output, read_bytes), run.explain(output));
    assert_eq!(explained.text, shown.text);
    if explained.reasons.iter().any(|reason| reason.why.contains(" record ")) {
        assert_explained(&explained);
    } else {
        assert_accounted_for_with(returns_of(run.command, false), &shown, output);
    }
}

/// Stretches of the captures, joined at random. A format must stand any report that is cut short or broken into.
fn spliced() -> impl Strategy<Value = Vec<u8>> {
    let failing = cases().into_iter().filter(|case| case.exit_code != 0);
    let lines = |output: Vec<u8>| output.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
    let captures: Vec<Vec<Vec<u8>>> = failing.map(|case| lines(case.output)).collect();
    let stretches = prop::collection::vec((0..captures.len(), any::<usize>(), 1..60_usize), 1..8);
    stretches.prop_map(move |stretches| {
        let lines = |(nth, start, count): (usize, usize, usize)| {
            captures[nth].iter().skip(start % captures[nth].len()).take(count)
        };
        stretches.into_iter().flat_map(lines).flatten().copied().collect()
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn broken_reports_keep_the_invariants(run in run(&["npm test", "./check.sh"]), one in spliced(), other in spliced()) {
        let shown = assert_invariants(&run, &one, 999);
        let first = run.show_since(None, &one);
        assert_eq!(first.text, shown.text);
        for next in [&one, &other] {
            assert!(run.show_since(first.digest.as_ref(), next).text.len() <= run.budget);
        }
        assert_eq!(PANICS.get(), 0);
    }


    #[test]
    fn every_line_is_shown_or_marked(run in run(COMMANDS), output in output(120), read_bytes in 1..200_usize) {
        assert_marked(&run, &output, read_bytes);
    }

    #[test]
    fn rewriting_filters_keep_the_invariants(run in run(REWRITING), output in output(60), read_bytes in 1..200_usize) {
        assert_invariants(&run, &output, read_bytes);
    }

    #[test]
    fn any_budget_holds(run in run(COMMANDS), output in output(20), budget in 0..300_usize) {
        let shown = Run { budget, ..run }.show(&output);
        assert_eq!(PANICS.get(), 0);
        assert!(shown.text.len() <= budget);
    }

    #[test]
    fn normalising_keeps_line_numbers_and_is_final(raw in prop_oneof![output(3), any::<Vec<u8>>()]) {
        let shown = text::plain(&raw);
        assert_eq!(shown.matches('\n').count(), memchr::memchr_iter(b'\n', &raw).count());
        assert_eq!(text::plain(shown.as_bytes()), shown);
    }
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn floods_keep_the_invariants(run in run(COMMANDS), output in output(20_000), read_bytes in 1..70_000_usize) {
        assert_marked(&run, &output, read_bytes);
    }
}
