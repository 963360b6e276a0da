//! The reply to a command that has run before.

use super::captures::sequences;
use super::support::{Run, assert_holds, lines, pytest};
use crate::compress::Shown;

fn failure(name: &str, line: usize, error: &str) -> (String, usize, String) {
    (
        format!("test_{name}"),
        line,
        format!("{error}\n{}", lines(0..6, |n| format!("  detail {n} of the {name} failure"))),
    )
}

fn usual(shift: usize) -> Vec<(String, usize, String)> {
    let failure = |(nth, name)| failure(name, 10 * nth + shift, &format!("assert {name} == 0"));
    ["fees", "zones", "taxes"].into_iter().enumerate().map(failure).collect()
}

fn rerun(run: &Run, before: &str, after: &str) -> Shown {
    run.show_since(run.show_since(None, before).digest.as_ref(), after)
}

#[track_caller]
fn assert_leads(shown: &Shown, counts: &str) {
    assert!(shown.text.starts_with(&format!("[since the last run: {counts} no longer reported")), "{}", shown.text);
}

#[test]
fn the_captured_sequences_keep_their_facts_and_shrink() {
    let (mut full_bytes, mut shown_bytes) = (0, 0);
    for steps in sequences() {
        let mut digest = None;
        for step in steps {
            let (full, shown) = (step.run().show(&step.output), step.run().show_since(digest.as_ref(), &step.output));
            assert_holds(&shown, &step.facts());
            assert!(shown.text.len() <= full.text.len() && !shown.text.contains("fixed"), "{}", shown.text);
            (full_bytes, shown_bytes) = (full_bytes + full.text.len(), shown_bytes + shown.text.len());
            digest = shown.digest;
        }
    }
    assert!(shown_bytes * 10 < full_bytes * 8, "{shown_bytes} of {full_bytes} bytes are left");
}

#[test]
fn the_reply_leads_with_the_difference_and_stands_alone() {
    let mut before = usual(1);
    before.extend([failure("refunds", 50, "assert 4 == 5"), failure("labels", 60, "KeyError: 'zip'")]);
    let mut after = usual(3);
    after.extend([failure("refunds", 52, "assert 6 == 5"), failure("routes", 70, "TypeError: no depot")]);
    let shown = rerun(&Run::failed("pytest"), &pytest(&before), &pytest(&after));
    assert_leads(&shown, "1 new, 1 changed, 3 unchanged, 1");
    let unchanged = "FAILED tests/test_a.py::test_zones at tests/test_a.py:13: assert zones == 0 [lines 27-51]\n";
    let tags =
        ["::test_routes [new]", "::test_refunds [changed]", "[no longer reported: tests/test_a.py::test_labels]"];
    assert_holds(&shown, &[unchanged, "detail 5 of the routes", "detail 5 of the refunds", "5 failed, 9 passed"]);
    assert_holds(&shown, &tags);
    assert!(!shown.text.contains("of the zones failure"));
}

#[test]
fn timings_addresses_and_temporary_paths_are_no_change_but_a_value_or_a_print_is() {
    let output = |error: &str, printed: &str| {
        let printed = format!("--- Captured stdout call ---\n{printed}\n==== short");
        pytest(&[usual(0), vec![failure("io", 90, error)]].concat()).replace("==== short", &printed)
    };
    let before = output("OSError: <File at 0x7f3a9c0d1e50> /tmp/tmpab12/db, after 1.2s, 3 left", "10:00:01 opened");
    let counts = |error: &str, printed: &str| rerun(&Run::failed("pytest"), &before, &output(error, printed));
    let moved = "OSError: <File at 0x7f11bc0d9a10> /tmp/tmpzz_9/db, after 0.9s, 3 left";
    assert_leads(&counts(moved, "10:07:44 opened"), "0 new, 0 changed, 4 unchanged, 0");
    assert_leads(&counts(&moved.replace("3 left", "4 left"), "10:07:44 opened"), "0 new, 1 changed, 3 unchanged, 0");
    assert_holds(&counts(moved, "10:07:44 opened\nrows = []"), &["0 new, 1 changed", "rows = []"]);
}

#[test]
fn a_finding_is_the_same_only_for_the_same_statement() {
    let finding = |line: usize, source: &str| {
        let context = lines(1..6, |n| format!("{} | earlier = {n}", line + n));
        format!("F821 Undefined name `foo`\n --> a.py:{line}:8\n  |\n{line} | {source}\n  |        ^^^\n{context}\n")
    };
    let others =
        |shift: usize| lines(0..6, |n| finding(40 + 9 * n + shift, "print(foo)").replace("foo", &format!("bar{n}x")));
    let (before, after) = (finding(3, "return foo") + &others(0), finding(20, "y = 2 + foo") + &others(2));
    assert_leads(&rerun(&Run::failed("ruff check"), &before, &after), "1 new, 0 changed, 6 unchanged, 1");
}

#[test]
fn a_new_line_outside_the_records_is_shown_and_an_old_one_is_not() {
    let notice = lines(0..4, |n| format!("plugin {} is loaded from the site's own folder", "abcd".repeat(n + 1)));
    let output = |printed: &str| format!("{notice}\n{printed}\n\n{}", pytest(&usual(0)));
    let shown = rerun(&Run::failed("pytest -s"), &output("seeding"), &output("cart is empty here"));
    assert!(shown.text.contains("cart is empty here") && !shown.text.contains("plugin"), "{}", shown.text);
}

#[test]
fn a_failure_that_was_never_explained_is_explained_once_there_is_room() {
    let many: Vec<_> = (0..60).map(|n| failure(&format!("case_{n}"), n, &format!("assert {n} == 0"))).collect();
    let run = Run { budget: 10_000, ..Run::failed("pytest") };
    let first = run.show_since(None, pytest(&many));
    assert!(
        first.text.contains("detail 5 of the case_0 failure")
            && !first.text.contains("detail 5 of the case_59 failure")
    );
    let left = [&many[..6], &many[59..]].concat();
    let second = run.show_since(first.digest.as_ref(), pytest(&left));
    assert_leads(&second, "0 new, 0 changed, 7 unchanged, 53");
    assert!(
        !second.text.contains("detail 5 of the case_0 failure")
            && second.text.contains("detail 5 of the case_59 failure")
    );
}

#[test]
fn a_new_failure_among_more_than_fit_comes_in_full() {
    let mut many: Vec<_> = (0..300).map(|n| failure(&format!("case_{n}"), n, &format!("assert {n} == 0"))).collect();
    let before = pytest(&many);
    many.push(failure("latest", 900, "assert 900 == 0"));
    let shown = rerun(&Run { budget: 10_000, ..Run::failed("pytest") }, &before, &pytest(&many));
    assert_holds(&shown, &["1 new, 0 changed, 300 unchanged", "detail 5 of the latest failure"]);
}

#[test]
fn nothing_is_claimed_where_little_is_saved_or_not_all_was_read() {
    let run = Run::failed("pytest");
    let short = "____ test_a ____\n>   assert 0\nE   assert 0\n\ntest_a.py:1: AssertionError\n".repeat(3);
    let died = "==== FAILURES ====\nINTERNALERROR: crashed in tests/test_a.py::test_fees\n".to_owned()
        + &pytest(&usual(0)[1..]);
    let flood = lines(0..30_000, |n| format!("tick {n}")) + &pytest(&usual(0));
    let full = pytest(&usual(0));
    for (before, after) in [(&short, &short), (&full, &died), (&flood, &full)] {
        assert_eq!(rerun(&run, before, after).text, run.show(after).text);
    }
    assert_eq!(rerun(&run, &full, &flood).text, run.show(&flood).text);
    assert_eq!(rerun(&Run::failed("cat last.log"), &full, &full).text, full);
}
