//! The cursor and its readers against a real spool, checked against the bytes that were written.

use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::cursor::LONGEST_PIECE;
use super::*;
use crate::model::{Chunk, Position, Source, Stream};
use crate::spool::{Spool, SpoolWriter};

struct Written {
    folder: tempfile::TempDir,
    writer: SpoolWriter,
}

impl Written {
    fn new(cap: u64, bytes: &[u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = SpoolWriter::create(folder.path());
        writer.set_cap(cap);
        writer.write(Stream::Stdout, bytes);
        Self { folder, writer }
    }

    fn source(&self) -> Arc<dyn Source> {
        Arc::new(Spool::open(self.folder.path()).unwrap())
    }

    fn cursor(&self, selection: Selection) -> Cursor {
        Cursor::open(&self.source(), selection, crate::text::Returns::Guess).unwrap()
    }
}

fn no_hurry() -> Deadline {
    Deadline::after(Duration::from_secs(3600))
}

fn looking_for(text: &str) -> Search {
    Search { pattern: Pattern::new("search", text, true).unwrap(), context: 0, deadline: no_hurry() }
}

/// Runs a check on outputs with lines of many lengths, under a cap that leaves a gap in some, and on a range of lines.
fn for_outputs(check: impl Fn(&str, &Written, Selection)) {
    let config = Config { cases: 200, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let text = prop::collection::vec("[ab ]{0,12}\n|[ab]{100,400}\n?", 0..60).prop_map(|lines| lines.concat());
    let cases = (text, prop_oneof![Just(1024), Just(1 << 20)], 1..30u64, 0..60u64);
    let checking = runner.run(&cases, |(text, cap, first, more)| {
        check(&text, &Written::new(cap, text.as_bytes()), Selection::lines(first, first + more));
        Ok(())
    });
    checking.unwrap();
}

#[test]
fn every_selected_byte_is_read_once_or_lies_in_a_gap() {
    for_outputs(|text, written, selection| {
        let (before_end, _) = Chunk::whole(text.as_bytes()).split_at(Position::Line(selection.last_line + 1));
        let (mut cursor, expected) = (written.cursor(selection), before_end.split_at(selection.from).1);
        let (mut reached, mut is_after_gap) = (expected.start.offset, false);
        while let Some(item) = cursor.read_line().unwrap() {
            let Item::Text(line) = item else {
                is_after_gap = true;
                continue;
            };
            let (_, original) = expected.split_at(Position::Offset(line.start.offset));
            assert!(original.start == line.start && original.bytes.starts_with(line.bytes));
            assert!(std::mem::take(&mut is_after_gap) || line.start.offset == reached);
            reached = line.end();
        }
        assert!(reached == expected.end() || is_after_gap);
    });
}

#[test]
fn a_search_finds_the_lines_that_hold_the_text_whatever_its_context() {
    for_outputs(|text, written, selection| {
        let Position::Line(first) = selection.from else { unreachable!() };
        let numbered = (1..).zip(text.lines()).filter(|(number, _)| (first..=selection.last_line).contains(number));
        let expected: Vec<u64> =
            numbered.filter(|(_, line)| line.starts_with("ab")).map(|(number, _)| number).collect();
        for context in [0, 2] {
            let found =
                search(written.cursor(selection), &Search { context, ..looking_for("^AB") }, Room::bytes(1 << 20));
            let Found { lines, gap: None, .. } = found.unwrap() else { continue };
            assert!(lines.iter().filter(|line| line.is_match).map(|line| &line.number).eq(&expected));
            assert!(lines.iter().all(|line| expected.iter().any(|it| it.abs_diff(line.number) <= context)));
        }
    });
}

#[test]
fn a_cursor_goes_on_where_it_was_and_can_hold_half_a_line_back() {
    let mut written = Written::new(1024, b"");
    let (mut cursor, mut read) = (written.cursor(Selection::ALL), Vec::new());
    cursor.holds_unfinished_line = true;
    for piece in ["a\nb", "", "c", "\nd\n"] {
        written.writer.write(Stream::Stdout, piece.as_bytes());
        cursor.refresh(written.source()).unwrap();
        read.push(cursor.read().unwrap().and_then(Item::text).map(|it| (it.start.line, it.bytes.to_vec())));
        assert!(cursor.read().unwrap().is_none());
    }
    assert_eq!(read, [Some((1, b"a\n".to_vec())), None, None, Some((2, b"bc\nd\n".to_vec()))]);
}

#[test]
fn an_enormous_line_is_cut_between_characters_and_searched_as_one() {
    let text = format!("x{}needle{}\nlast", "é".repeat(LONGEST_PIECE / 2 - 2), "é".repeat(LONGEST_PIECE));
    let written = Written::new(u64::MAX, text.as_bytes());
    let (mut cursor, mut read) = (written.cursor(Selection::ALL), String::new());
    while let Some(Item::Text(piece)) = cursor.read().unwrap() {
        read += str::from_utf8(piece.bytes).unwrap();
    }
    assert!(read == text);
    let find = |text| search(written.cursor(Selection::ALL), &looking_for(text), Room::bytes(9000)).unwrap();
    assert_eq!(["needle", "é", "^é", "last"].map(|text| find(text).matches), [1, 1, 0, 1]);
    let found = &find("needle").lines[0];
    assert!(found.text.contains("éneedleé") && found.is_clipped());
    assert!(text[found.offset as usize..].starts_with(&found.text));
}

#[test]
fn a_search_that_is_out_of_time_or_cancelled_says_where_to_go_on() {
    // Lines that fill a chunk exactly, and one that never ends.
    for (text, is_inside_line) in [("1234567\n".repeat(1 << 20), false), ("12345678".repeat(1 << 20), true)] {
        let (written, cancelled) = (Written::new(u64::MAX, text.as_bytes()), no_hurry());
        cancelled.cancelled.cancel();
        for deadline in [Deadline::after(Duration::ZERO), cancelled] {
            let found =
                search(written.cursor(Selection::ALL), &Search { deadline, ..looking_for("x") }, Room::bytes(99))
                    .unwrap();
            assert_eq!((found.ran_out_of_time, found.next.unwrap().offset.is_some()), (true, is_inside_line));
        }
    }
}
