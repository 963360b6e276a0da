//! Failures and findings as records: what each format reads, and what goes first when room is short.

use std::collections::BTreeSet;

use super::captures::cases;
use super::support::{Run, assert_explained, assert_holds, lines, pytest, word};

/// Claude Code passes on this much of an error.
const SMALL_BUDGET: usize = 10_000;

fn failures(count: usize, error: impl Fn(usize) -> String) -> Vec<(String, usize, String)> {
    (0..count).map(|n| (format!("test_{}", word(n)), 100 + n, error(n))).collect()
}

#[test]
fn every_format_reads_a_capture_and_explains_each_line() {
    let mut formats = BTreeSet::new();
    for case in cases() {
        // A small budget keeps a short capture from passing whole.
        let shown = Run { budget: 1_000, ..case.run() }.explain(&case.output);
        let named = shown.reasons.iter().filter_map(|it| Some(it.why.split_once(" record ")?.0.split_once(" of ")?.1));
        formats.extend(named.map(str::to_owned));
        assert_explained(&case.run().explain(&case.output));
    }
    let expected = "GoogleTest, JUnit, ShellCheck, TAP, cargo test, compiler, eslint style, go test, jest, \
                    memory checker, minitest, mocha, node --test, pytest, rspec, rustc style, traceback, unittest, vitest";
    assert_eq!(Vec::from_iter(formats).join(", "), expected);
}

#[test]
fn the_captures_keep_their_facts_in_a_small_budget_and_behind_other_commands() {
    for case in cases().iter().filter(|case| case.kind == "log" && case.exit_code != 0) {
        for command in [case.command.as_str(), "make verify", "./prepare.sh && ./check.sh"] {
            let shown = Run { budget: SMALL_BUDGET, ..Run::failed(command) }.show(&case.output);
            assert_holds(&shown, &case.facts());
        }
    }
}

#[test]
fn every_failure_is_named_before_any_is_explained() {
    let error =
        |n| format!("{}Error: bad {n}\n{}", word(n), lines(0..8, |row| format!("- {}", word(n * 9 + row).repeat(8))));
    let failures = failures(110, error);
    let shown = Run { budget: SMALL_BUDGET, ..Run::failed("pytest") }.show(pytest(&failures));
    for (name, line, error) in &failures {
        assert_holds(&shown, &[name, &format!("test_a.py:{line}"), error.lines().next().unwrap()]);
    }
    assert_holds(&shown, &["110 failed, 9 passed"]);
}

#[test]
fn values_come_before_frames_and_frames_before_source_and_libraries() {
    let failure = |n: usize| {
        let frame = |path: &str, line| format!("      at run ({path}.js:{line}:1)\n");
        let source = lines(1..9, |row| format!("      {row} | const {} = source();", word(row)));
        let stack = frame("node_modules/lib/index", 1)
            + &lines(0..4, |depth| frame(&format!("src/d{depth}"), n).trim_end().into());
        format!(
            "  ● saves {n}\n\n    expect(a).toBe(b)\n\n    Expected: {n}\n    Received: -{n}\n\n{source}        | ^\n\n{stack}\n"
        )
    };
    let output = lines(10..30, failure) + "Tests: 20 failed\n";
    let counts = |budget| {
        let text = Run { budget, ..Run::failed("jest") }.show(&output).text;
        ["● saves", "Received: -", "src/d1.js", "1 | const", "node_modules"].map(|part| text.matches(part).count())
    };
    assert_eq!(counts(SMALL_BUDGET), [20, 20, 20, 0, 0]);
    let [names, values, frames, ..] = counts(5_000);
    assert!(names == 20 && values == 20 && frames < 20, "{frames}");
}

#[test]
fn a_repeat_says_what_it_repeats_and_another_value_is_no_repeat() {
    let failures =
        failures(6, |n| format!("assert <Cart at 0x7f3a9c0d{n}e50>.total == {}", if n == 5 { 13 } else { 12 }));
    let shown = Run::failed("pytest").show(pytest(&failures));
    let list = format!("[same error as tests/test_a.py::{}, in lines 21-96:\n", failures[0].0);
    assert_holds(&shown, &[&list, &format!("::{} at tests/test_a.py:104]\n", failures[4].0), "total == 13"]);
    assert_eq!(shown.text.matches("total == 12").count(), 1);
}

#[test]
fn more_repeats_than_can_be_named_leave_room_for_the_error() {
    let output = pytest(&failures(600, |_| "KeyError: 'tariff'\n- known: zone".into()));
    let shown = Run { budget: SMALL_BUDGET, ..Run::failed("pytest") }.show(output);
    assert_holds(&shown, &["E       - known: zone", "600 failed"]);
    let named = shown.text.matches("\n test_").count();
    assert_holds(&shown, &[&format!("\n and {} more]", 599 - named)]);
}

#[test]
fn a_run_of_findings_keeps_its_locations_and_a_rare_one_its_message() {
    let finding = |n| match n {
        333 => "src/b.py:333:5: F821 undefined name 'tariff'".to_owned(),
        _ => format!("src/{}.py:{n}:80: E501 line too long ({} > 79 characters)", ["a", "b"][n / 300], 80 + n % 40),
    };
    let shown = Run { budget: SMALL_BUDGET, ..Run::failed("flake8") }.show(lines(1..600, finding));
    assert_holds(&shown, &["src/b.py:333:5: F821 undefined name 'tariff'", "src/a.py:1:80: E501", "src/b.py:300:80, "]);
    assert!((1..600).all(|n| n == 333 || shown.text.contains(&format!("{n}:80"))) && shown.text.len() < 6_500);
    let few =
        Run::failed("mypy").show(lines(1..9, |n| format!("src/a.py:{n}: error: Unused \"type: ignore\" comment")));
    assert_holds(&few, &["[the same at src/a.py:2, src/a.py:3, ", "src/a.py:8]\n"]);
}

#[test]
fn a_diff_is_never_folded_and_a_cut_in_it_is_marked() {
    let row =
        |n: usize, changed: usize| format!("{} row {n} of the expected table", if n == changed { '-' } else { ' ' });
    let short = format!("assert a == b\n{}", lines(0..40, |n| row(n, 30)));
    let shown = Run::failed("pytest").show(pytest(&failures(1, |_| short.clone())));
    assert!((0..40).all(|n| shown.text.contains(&format!(" row {n} of"))) && !shown.text.contains("similar"));
    let long = format!("assert a == b\n{}", lines(0..900, |n| row(n, 700)));
    let shown = Run::failed("pytest").show(pytest(&failures(1, |_| long.clone())));
    assert_holds(
        &shown,
        &["omitted]\nE         row 697 of", "E       - row 700 of", "row 703 of the expected table\n[lines "],
    );
}

#[test]
fn a_table_of_results_in_a_log_keeps_every_row() {
    let table = "Name            Min       Max   Rounds\n".to_owned()
        + &"-".repeat(40)
        + "\n"
        + &lines(0..150, |n| format!("test_split[{n}]   {n}.50   {n}9.25   {}", 900 - n));
    let output = lines(0..40, |n| format!("tests/test_a.py::test_{n} PASSED")) + &table + "40 passed in 0.7s\n";
    assert_holds(&Run::of("pytest -v").show(output), &["[lines 1-40 omitted]", &table]);
}

#[test]
fn the_one_500_and_its_traceback_outrank_routine_requests() {
    let request =
        |n: usize, status| format!("[01/Mar/2026 10:00:{:02}] \"GET /{}/ HTTP/1.1\" {status} {n}", n % 60, word(n));
    let crash = "Internal Server Error: /cart/\nTraceback (most recent call last):\n  File \"shop/cart.py\", line 51, in total\n    \
                 return row[0]\nTypeError: 'NoneType' object is not subscriptable\n";
    for count in [100, 2_000] {
        let routine = |from| lines(from..from + count, |n| request(n, 200));
        let output = routine(0) + crash + &request(7, 500) + "\n" + &routine(count);
        let shown = Run::of("bash smoke.sh").show(output);
        assert_holds(&shown, &[crash, &request(7, 500)]);
        assert!(shown.text.len() < 1_000, "{}", shown.text);
    }
}

#[test]
fn a_build_loses_its_echoed_commands_only_if_it_succeeded() {
    let echoed =
        lines(0..20, |n| format!("gcc -O2 -Wall -c src/{0}.c -o {0}.o\nmv -f .deps/{0}.Tpo .deps/{0}.Po", word(n)));
    let output = echoed + "a.c:3:9: warning: unused variable ‘n’ [-Wunused-variable]\n";
    assert!(Run::of("make").show(&output).text.starts_with("[lines 1-40 omitted]\na.c:3:9: warning"));
    assert_holds(&Run::failed("make").show(&output), &["gcc -O2 -Wall -c"]);
}

#[test]
fn a_script_keeps_its_own_lines_around_the_records() {
    let own = lines(0..60, |n| format!("seeded table {n} with {} rows", n * 7));
    let output = own.clone() + &pytest(&failures(9, |n| format!("assert {n} == 0")));
    let shown = Run::failed("./check.sh").show(&output);
    assert_holds(&shown, &[&own, "assert 8 == 0"]);
    assert!(shown.text.len() * 2 < output.len() + own.len());
    for run in [Run::of("./print-last-log.sh"), Run::failed("cat last.log; false")] {
        assert_eq!(run.show(&output).text, output, "{}", run.command);
    }
}

#[test]
fn what_a_passing_test_printed_is_no_record() {
    let crash = "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\nStopIteration\n";
    let output =
        lines(0..30, |n| format!("=== RUN   Test{n}\n{crash}--- PASS: Test{n} (0.00s)")) + "ok  \tshop\t0.1s\n";
    let reasons = Run::of("go test -v").explain(output).reasons;
    assert!(reasons.iter().all(|reason| !reason.why.contains(" record ")));
}

#[test]
fn failures_that_have_no_room_for_their_messages_are_still_named() {
    let failures = failures(180, |n| format!("{}Error: {}", word(n), word(n + 1).repeat(6)));
    let shown = Run { budget: SMALL_BUDGET, ..Run::failed("pytest") }.show(pytest(&failures));
    failures.iter().for_each(|(name, line, _)| assert_holds(&shown, &[&format!("{name} at tests/test_a.py:{line}")]));
}

#[test]
fn a_failure_that_each_worker_reports_is_named_once() {
    let report = "____ ERROR collecting tests/test_a.py ____\ntests/test_a.py:3: in <module>\n    import tariffs\n\
                  E   ModuleNotFoundError: No module named 'tariffs'\n";
    let shown =
        Run::failed("pytest -n 8").show(format!("==== ERRORS ====\n{}==== 8 errors in 1s ====\n", report.repeat(8)));
    assert_holds(&shown, &["No module named 'tariffs'\n[same error as ", "test_a.py: 7 more, in lines 6-33]\n"]);
}

#[test]
fn a_report_that_is_cut_short_does_not_swallow_what_follows() {
    let later = "Fatal Python error: Segmentation fault\nruff: /nope.py: No such file or directory\n";
    for case in cases().iter().filter(|case| case.exit_code != 0 && case.output.len() < SMALL_BUDGET) {
        let lines: Vec<&[u8]> = case.output.split_inclusive(|&byte| byte == b'\n').collect();
        let start = lines[..lines.len() * 2 / 3].concat();
        let shown = Run::failed("make check").show([&start[..], b"\n", later.as_bytes()].concat());
        assert!(later.lines().all(|line| shown.text.contains(line)), "{:?}:\n{}", case.folder, shown.text);
    }
}

#[test]
fn a_test_is_told_from_another_of_its_name_and_its_error_from_what_it_printed() {
    let sections = pytest(&[("test_create".into(), 4, "ConnectionError: db down".into())])
        .replace("FAILURES ====\n____ test_create", "ERRORS ====\n____ ERROR at setup of test_create");
    let (errors, _) = sections.split_once("==== short").unwrap();
    let output =
        errors.to_owned() + &pytest(&[("test_create".into(), 9, "assert 1 == 2".into())]) + "ERROR b.py::test_create\n";
    let text = Run::failed("pytest").show("platform linux -- Python 3.11\n".repeat(9) + &output).text;
    let order =
        ["ERROR b.py::", "db down", "FAILED tests/test_a.py::", "assert 1 == 2"].map(|part| text.find(part).unwrap());
    assert!(order.is_sorted(), "{text}");

    let cargo =
        |n| format!("---- t{n} stdout ----\n{}Error: \"table {} is missing\"\n", "connecting\n".repeat(30), word(n));
    let go = |n| {
        format!(
            "--- FAIL: T{n} (0s)\n{}    a_test.go:9: total is {}",
            "    a_test.go:4: got a connection\n".repeat(9),
            word(n)
        )
    };
    for (command, output) in [("cargo test", lines(0..60, cargo) + "failures:\n"), ("go test", lines(0..60, go))] {
        let shown = Run { budget: SMALL_BUDGET, ..Run::failed(command) }.show(output);
        (0..60).for_each(|n| assert_holds(&shown, &[&word(n)]));
    }
}

#[test]
fn a_rare_line_amid_a_tests_output_is_shown() {
    let printed =
        lines(0..90, |n| if n == 40 { "DEBUG token=None".into() } else { format!("retry {n} of the upload") });
    let output = pytest(&failures(1, |_| "assert 0".into()));
    let shown = Run::failed("pytest")
        .show(output.replace("==== short", &format!("--- Captured stdout call ---\n{printed}==== short")));
    assert_holds(&shown, &["omitted]\nDEBUG token=None\n[lines "]);
}

#[test]
fn tests_beside_an_answer_are_read_and_the_answer_stays_whole() {
    let found = lines(0..40, |n| format!("src/a.py:{n}:4: error = None"));
    let output = found.clone() + &pytest(&failures(9, |n| format!("assert {n} == 0")));
    let shown = Run::failed("grep -rn error src; pytest").show(&output);
    assert_holds(&shown, &[&found, "abridged]", "assert 8 == 0"]);
}

#[test]
fn a_crash_that_repeats_leaves_a_marker_under_the_line_that_it_followed() {
    let crash =
        "Traceback (most recent call last):\n  File \"job.py\", line 9, in run\n    load(row)\nKeyError: 'id'\n";
    let output = lines(0..3, |n| format!("ERROR: {} failed\n{}", word(n * 99), crash.trim_end()));
    let shown = Run::failed("make test").show(lines(0..60, |n| format!("test_{n} ... ok")) + &output);
    assert_holds(&shown, &[&format!("{} failed\n[lines 67-70 omitted]\n", word(99)), "[the same: 2 more"]);
}

#[test]
fn each_of_surefires_layouts_is_a_record_that_ends_with_its_stack() {
    for name in ["sums(shop.CartTest)", "sums", "shop.CartTest.sums --"] {
        let gap = if name.ends_with('-') { " " } else { "  " };
        let failure = format!(
            "[ERROR] {name}{gap}Time elapsed: 0.01 s <<< FAILURE!\norg.opentest4j.AssertionFailedError: \n\nexpected: 5\n \
             but was: 0\n{}\tat shop.CartTest.sums(CartTest.java:12)\n\nconnecting\n[INFO] Results:\n",
            "\tat org.junit.jupiter.api.Assertions.fail(Assertions.java:134)\n".repeat(30)
        );
        let shown = Run::failed("mvn test").explain(failure);
        assert_holds(&shown, &["expected: 5\n but was: 0\n", "CartTest.java:12"]);
        let is_in_record = |line: u64| shown.reasons[line as usize - 1].why.contains("JUnit record");
        assert!(is_in_record(1) && !is_in_record(38), "{}", shown.text);
    }
}
