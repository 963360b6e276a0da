//! Lines that are redrawn with cursor-up.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::support::{Run, lines, word};

#[test]
fn only_the_last_frame_stays() {
    let frames = |frame: &dyn Fn(usize) -> String| (0..=100).map(frame).collect::<String>();
    let up = |n: usize, moves: &'static str| if n > 0 { moves } else { "" };
    let cases = [
        // Back to the first row, and over each.
        frames(&|n| format!("{}\x1b[2Kplum {n}%\n\x1b[2Kpear {n}%\n", up(n, "\x1b[2A"))),
        frames(&|n| format!("{}plum {n}%\x1b[K\npear {n}%\x1b[K\n", up(n, "\x1b[2F"))),
        // Each row erased on the way up.
        frames(&|n| format!("{}plum {n}%\npear {n}%\n", up(n, "\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[G"))),
        // All that is below erased at once.
        frames(&|n| format!("{}plum {n}%\npear {n}%\n", up(n, "\x1b[999D\x1b[2A\x1b[J"))),
        // One row at a time, and back down.
        "plum\npear\n".to_owned()
            + &frames(&|n| format!("\x1b[1A\x1b[2K\rpear {n}%\r\x1b[1B\x1b[2A\x1b[2K\rplum {n}%\r\x1b[2B")),
        // Only the part that has changed.
        "plum\npear\n".to_owned() + &frames(&|n| format!("\x1b[2A\x1b[6G{n}%\n\x1b[5C{n}%\n")),
        // A display that shrinks.
        "a\nb\nc\nd\n\x1b[2K\x1b[A\x1b[2K\x1b[A\x1b[2K\x1b[A\x1b[2K\x1b[A\x1b[2Kplum 100%\npear 100%\n".to_owned(),
    ];
    for (case, command) in cases.iter().flat_map(|case| [(case, "./job"), (case, "cat job.log")]) {
        let shown = Run::of(command).show(format!("before\n{case}"));
        assert_eq!(shown.text.trim_end(), "before\nplum 100%\npear 100%", "{case:.90?}");
        assert_eq!(shown.gaps.len(), 1);
    }
}

#[test]
fn lines_printed_above_a_display_all_stay() {
    let output = lines(0..500, |n| format!("{}{} done\nrunning", if n > 0 { "\x1b[1A\x1b[2K" } else { "" }, word(n)));
    let shown = Run { compress: false, ..Run::of("./job") }.show(output);
    assert_eq!(shown.text, lines(0..500, |n| format!("{} done", word(n))) + "running\n");
}

#[test]
fn a_move_that_an_answer_quotes_hides_no_line() {
    let diff = "+rm -rf cache\n+\x1b[1A\x1b[2Kecho fine\n";
    assert_eq!(Run::of("git diff").show(diff).text, "+rm -rf cache\n+\necho fine\n");
}

#[test]
fn a_move_to_a_row_of_the_screen_breaks_the_line() {
    let shown = Run::of("./job").show("\x1b[?25l\x1b[2J\x1b[m\x1b[Hone\x1b[2;1Htwo\x1b[4;1Hthree\r\n");
    assert_eq!((shown.text.as_str(), shown.gaps.len()), ("one\ntwo\nthree\n", 0));
}

#[test]
fn markers_give_the_stored_lines_after_a_display() {
    let display = lines(0..1000, |n| format!("{}fetching {n}", if n > 0 { "\x1b[A" } else { "" }));
    let run = Run { compress: false, max_lines: Some(4), ..Run::of("./job") };
    let shown = run.show(display + &lines(1001..=2000, |n| format!("line {n}")));
    assert!(
        shown.text.starts_with("fetching 999\n") && shown.text.contains("[lines 1002-1998 omitted]"),
        "{}",
        shown.text
    );
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n", "\r\n", "\r", "error: a", "plum ", "é", "a.c:3:4: ", "FAILED", "\x1b", "\x1b[", "\x1b[A", "\x1b[3A",
    "\x1b[999F", "\x1b[2B", "\x1b[E", "\x1b[J", "\x1b[2J", "\x1b[2K", "\x1b[9G", "\x1b[H", "\x1b[4;7H", "\x1b[31m",
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_moves_give_one_reply_however_the_output_is_cut(
        stretches in vec((vec(select(PIECES), 1..6), select(&[1, 1, 3, 300][..])), 0..8),
        size in 1..40_usize,
        command in select(&["./job", "git diff", "make"][..]),
    ) {
        let output: String = stretches.iter().map(|(pieces, times)| pieces.concat().repeat(*times)).collect();
        let (run, panics) = (Run { budget: 1000, ..Run::failed(command) }, crate::compress::compressor::PANICS.get());
        let (whole, cut) = (run.show(&output), run.show_reads(output.as_bytes().chunks(size)));
        prop_assert!(whole.text.len() <= 1000 && !whole.text.contains('\x1b'));
        prop_assert_eq!((whole.text, whole.gaps), (cut.text, cut.gaps));
        prop_assert_eq!(crate::compress::compressor::PANICS.get(), panics);
    }
}
