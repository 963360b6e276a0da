//! The terminal from bytes to snapshots.

use std::ffi::OsStr;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::{Mask, Terminal, Wanted};
use crate::model::{Look, Row, Screen};
use crate::redact::{Masker, Secrets};
use crate::sys::{InputModes, TerminalSize};

const SECRET: &str = "canary-0000-1111";

/// A terminal in raw mode, with the length of its output.
#[derive(Default)]
struct Bench(Terminal, u64);

impl Bench {
    fn showing(text: &str) -> Screen {
        Self::default().write(text).look(0)
    }

    /// Adds the carriage returns that the system would.
    fn write(&mut self, text: &str) -> &mut Self {
        self.answers(text.replace('\n', "\r\n").as_bytes());
        self
    }

    fn answers(&mut self, bytes: &[u8]) -> String {
        let answers = self.0.feed(bytes, self.1, false).answers;
        self.1 += bytes.len() as u64;
        answers
    }

    fn look(&mut self, seen: u64) -> Screen {
        let mut secrets = Secrets::of_environment([(OsStr::new("A_TOKEN"), OsStr::new(SECRET))]);
        let mask = Mask { apply: &mut |text| Masker::default().mask_screen(&mut secrets, text), held_back: b"" };
        self.0.snapshot(Wanted { scrolled_since: Some(seen), painted: true }, InputModes::default(), mask, self.1)
    }
}

fn texts(rows: &[Row]) -> Vec<&str> {
    rows.iter().map(|row| row.text.as_str()).collect()
}

fn numbers(last: usize) -> String {
    (1..=last).map(|number| format!("{number}\n")).collect()
}

#[test]
fn queries_are_answered() {
    let cases = [
        ("ab\x1b[6n", "\x1b[1;3R"),
        ("\x1b[5n", "\x1b[0n"),
        ("\x1b[c", "\x1b[?6c"),
        ("\x1b[18t", "\x1b[8;30;120t"),
        ("\x1b[14t", "\x1b[4;480;960t"),
        ("\x1b]11;?\x07", "\x1b]11;rgb:0000/0000/0000\x07"),
        ("\x1b[?2004h\x1b[?2004$p", "\x1b[?2004;1$y"),
        // A frame that never ends holds nothing back.
        ("\x1b[?2026hab\x1b[6n", "\x1b[1;3R"),
        // The clipboard is nobody's business.
        ("\x1b]52;c;?\x07", ""),
    ];
    for (query, answer) in cases {
        let mut bench = Bench::default();
        let answers: String = query.as_bytes().chunks(1).map(|byte| bench.answers(byte)).collect();
        assert_eq!(answers, answer, "{query:?}");
    }
}

#[test]
fn rows_have_what_a_person_would_see() {
    let screen = Bench::showing("漢字e\u{301}\x1b[8mhidden\x1b[m!\n\x1b(0lqk\x1b(B-\x1b[3b\na\tb\nname? ");
    assert_eq!(texts(&screen.rows), ["漢字e\u{301}      !", "┌─┐----", "a\tb", "name? "]);
    assert_eq!((screen.cursor.row, screen.cursor.column), (3, 6));
}

#[test]
fn only_moves_count_as_drawing() {
    for text in ["a\nb", "\x1b[31ma\x1b[m\x1b[K\n", "a\r\n\x1b[?2004l\rb", "\x1b]0;title\x07a\x1b[6n"] {
        assert_eq!(Bench::showing(text).drawn_at, 0, "{text:?}");
    }
    for text in ["a\rb", "a\x08", "a\n\x1b[A", "\x1b[5;5H", "\x1b[2J", "\x1b[?1049h", "\x1bM"] {
        assert_ne!(Bench::showing(text).drawn_at, 0, "{text:?}");
    }
}

#[test]
fn rows_keep_their_dates_as_they_scroll() {
    let mut bench = Bench::default();
    let seen = bench.write(&numbers(20)).look(0).taken_at;
    let screen = bench.write(&"x\n".repeat(40)).look(seen);
    assert_eq!((texts(&screen.scrolled), screen.lost_at, screen.redrawn_at), (vec!["x"; 11], 0, 0));
    assert_eq!(bench.look(0).scrolled.len(), 31);
    let flooded = bench.write(&numbers(5000)).look(screen.taken_at);
    assert!(flooded.lost_at > screen.taken_at && flooded.scrolled.is_empty());
    assert_eq!(texts(&bench.write("a\n").look(flooded.taken_at).rows)[27..], ["5000", "a", ""]);
}

#[test]
fn a_change_above_the_cursors_line_is_a_redraw() {
    let mut bench = Bench::default();
    let seen = bench.write(&format!("menu\n{}", "x".repeat(130))).look(0).taken_at;
    assert_eq!(bench.write("\x1b[A\redited\x1b[B\nmore\n").look(seen).redrawn_at, 0);
    assert!(bench.write("\x1b[4AMENU\x1b[4B\r").look(seen).redrawn_at > seen);
}

#[test]
fn rows_that_a_full_screen_hid_from_a_reader_are_news_after_it() {
    let mut bench = Bench::default();
    let seen = bench.write("old\n").look(0).taken_at;
    // A wait looks, and shows nobody.
    bench.write("warning\n").look(u64::MAX);
    let seen = bench.write("\x1b[?1049hfull").look(seen).taken_at;
    let screen = bench.write("\x1b[?1049l").look(seen);
    assert_eq!(Vec::from_iter(screen.rows.iter().map(|row| row.changed_at > seen)), [false, true, false]);
}

#[test]
fn cleared_frames_do_not_pile_up() {
    for clear in ["\x1b[H\x1b[2J", "\x1b[H\x1b[2J\x1b[3J", "\x1b[H\x1b[J", "\x1bc"] {
        let screen = Bench::showing(&format!("{}{clear}one\n{clear}two\n", numbers(50)));
        assert_eq!((texts(&screen.rows), screen.scrolled.len()), (vec!["two", ""], 0), "{clear:?}");
        assert!(screen.cleared_at > 0);
        assert_eq!(Bench::showing(&format!("{clear}one\n")).cleared_at, 0);
    }
}

#[test]
fn a_selection_is_found_by_its_look() {
    let dialog = "\x1b[44m\x1b[2J\x1b[47m plum \n \x1b[41mpear\x1b[47m 1 \n figs \n more \n";
    type Found = (usize, usize, Look, &'static str);
    let cases: &[(&str, &[Found])] = &[
        ("plum\n\x1b[7mpear\x1b[m\nfig", &[(1, 1, Look::Inverse, "pear")]),
        ("Sure? \x1b[44m Yes \x1b[m  No", &[(0, 0, Look::Background, "Yes")]),
        ("plum\n\x1b[1mpear\x1b[m\nfig", &[(1, 1, Look::Bold, "pear")]),
        ("- plum\n- \x1b[36mpear\x1b[m", &[(1, 1, Look::Coloured, "pear")]),
        ("\x1b[2mplum\n\x1b[mpear\n\x1b[2mfig", &[(1, 1, Look::Plain, "pear")]),
        ("\x1b[?25lno / \x1b[4myes\x1b[m", &[(0, 0, Look::Underlined, "yes")]),
        ("\x1b[7ma\nb\nc\x1b[m\nd", &[(0, 2, Look::Inverse, "a")]),
        (dialog, &[(1, 1, Look::Background, "pear"), (0, 3, Look::Background, "plum")]),
        // A pointer, syntax and a rainbow need nothing said.
        ("  plum\n\x1b[36m> pear\x1b[m\n  fig", &[]),
        ("\x1b[35mimport\x1b[m os\nx = \x1b[31m1\x1b[m\n\x1b[34m# note", &[]),
        ("\x1b[31ma\n\x1b[32mb\n\x1b[33mc\n\x1b[34md", &[]),
    ];
    for (text, expected) in cases {
        let screen = Bench::showing(text);
        let found: Vec<_> =
            screen.highlights.iter().map(|it| (it.first_row, it.last_row, it.look, &*it.text)).collect();
        assert_eq!(found, *expected, "{text:?}");
    }
}

#[test]
fn a_secret_is_masked_however_it_was_drawn() {
    let (start, end) = SECRET.split_at(7);
    let cases = [
        format!("\x1b[8G{end}\r{start}"),
        format!("{start}\x1b[7m{end}\x1b[m\x1b[4D"),
        format!("\x1b[116G{SECRET}"),
        format!("\x1b[2;1H{end}\x1b[1;114H{start}"),
        // Its start has scrolled off.
        format!("\x1b[114G{SECRET}{}", "\n".repeat(29)),
        format!("{}\x1b[2;1Hghp_{}", "x".repeat(120), "0000a1".repeat(6)),
    ];
    for text in cases {
        let mut bench = Bench::default();
        let screen = bench.write(&text).look(u64::MAX);
        assert!(!format!("{screen:?}").contains("0000"), "{screen:?}");
        assert!(format!("{:?}", bench.look(0)).contains("[REDACTED:1]"), "{text:?}");
    }
}

#[test]
fn what_the_masker_holds_back_is_not_on_the_screen() {
    let mut bench = Bench::default();
    let mask = Mask { apply: &mut <[u8]>::to_vec, held_back: b"canary-00" };
    let screen = bench.write("is canary-00").0.snapshot(Wanted::default(), InputModes::default(), mask, 3);
    assert_eq!(screen.rows[0].text.trim_end(), "is");
}

#[test]
fn only_what_follows_a_full_row_is_a_wrap_wherever_a_read_ends() {
    for (wrap, width) in
        [" \x08", " \r", "x\x1b[2;1H", "\x1b[12;1H", "y\r"].into_iter().flat_map(|it| [(it, 100), (it, 120)])
    {
        let text = format!("{}{wrap}yz\r\n", "x".repeat(width)).into_bytes();
        for cut in 0..text.len() {
            let mut terminal = Terminal::default();
            let first = terminal.feed(&text[..cut], 0, true);
            let (rest, second) = (&text[first.taken..], terminal.feed(&text[first.taken..], 0, true));
            let found = first.wraps.into_iter().map(|it| &text[it]).chain(second.wraps.into_iter().map(|it| &rest[it]));
            assert_eq!(Vec::from_iter(found), Vec::from_iter((width == 120).then_some(wrap.as_bytes())), "{cut}");
            assert_eq!(second.taken, rest.len());
        }
    }
}

#[test]
fn a_painted_frame_draws_the_same_screen() {
    let first =
        Bench::showing("\x1b[1;38;5;130mplum\x1b[m\n\x1b[7m漢 pear\x1b[m\n\x1b[48;2;1;2;3mfig\x1b[m\x1b[2;4H\x1b[?1h");
    let second = Bench::showing(&first.painted);
    assert_eq!((second.painted, second.cursor, second.has_application_keys), (first.painted, first.cursor, true));
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\r", "\t", "\x08", "plum ", "漢", "\u{301}", "password: ", SECRET, "\x1b", "\x1b]0;", "\x1b[7m", "\x1b[44m",
    "\x1b[m", "\x1b[4m", "\x1b[A", "\x1b[9B", "\x1b[119G", "\x1b[H", "\x1b[30;1H", "\x1b[J", "\x1b[2J", "\x1b[1K",
    "\x1b[3P", "\x1b[2@", "\x1b[L", "\x1b[99b", "\x1b[3;9r", "\x1b[?6h", "\x1b[?7l", "\x1b[?25l", "\x1b[?1049h",
    "\x1b[?1049l", "\x1b[4h", "\x1bM", "\x1b7", "\x1b8", "\x1bc",
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_output_at_any_size_gives_a_masked_screen(
        steps in vec((vec(select(PIECES), 1..9), 1..40_usize, any::<[u8; 6]>()), 1..6),
    ) {
        let mut bench = Bench::default();
        for (pieces, times, noise) in steps {
            bench.write(&pieces.concat().repeat(times)).answers(&noise);
            if noise[0] < 64 {
                bench.0.resize(TerminalSize { columns: noise[1].into(), rows: (noise[2] / 8).into() }.allowed());
            }
            let screen = bench.look(0);
            prop_assert!(screen.cursor.row < screen.rows.len());
            for line in Row::lines(screen.scrolled.iter().chain(&screen.rows)) {
                prop_assert!(!line.text.contains(SECRET) && !line.text.contains(|c: char| c.is_control() && c != '\t'));
            }
        }
    }
}
