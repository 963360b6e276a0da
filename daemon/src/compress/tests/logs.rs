//! Logs: what goes and what stays.

use super::support::{Run, assert_holds, lines, word};

#[test]
fn a_format_that_the_filter_does_not_know_passes_through() {
    let output = lines(0..100, |n| format!("<case id={n} outcome=good/>"));
    assert_eq!(Run::failed("pytest -p own_reporter").show(&output).text, output);
}

#[test]
fn the_tool_behind_a_script_is_known_by_its_output() {
    let output = lines(0..100, |n| format!("test {} ... ok", word(n))) + "test result: ok. 100 passed; 0 failed\n";
    for command in ["make", "npm run verify", "just ci"] {
        let shown = Run::of(command).show(&output);
        assert_eq!(shown.text, "[lines 1-100 omitted]\ntest result: ok. 100 passed; 0 failed\n", "{command}");
    }
}

#[test]
fn many_ticks_are_tests_but_a_closing_one_is_the_summary() {
    let output = lines(0..40, |n| format!("✓ {} {}", word(n), word(n + 99))) + "✓ built in 646ms\n";
    assert_eq!(Run::of("npm test").show(output).text, "[lines 1-40 omitted]\n✓ built in 646ms\n");
}

#[test]
fn only_a_passing_tests_output_goes() {
    let test = |name: &str, end: &str| {
        format!("=== RUN   {name}\n    a_test.go:4: {name} says {end}\n--- {end}: {name} (0s)\n")
    };
    let output =
        (0..20).map(|n| test(&word(n), "PASS")).collect::<String>() + &test("TestA", "FAIL") + &test("TestA", "PASS");
    let shown = Run::failed("go test -v ./...").show(output);
    assert_holds(&shown, &["TestA says FAIL"]);
    assert!(!shown.text.contains("says PASS"), "{}", shown.text);
}

#[test]
fn a_test_that_never_ended_is_named() {
    let output = lines(0..20, |n| format!("[ RUN      ] A.t{n}\n[       OK ] A.t{n} (0 ms)"))
        + "[ RUN      ] A.frees_twice\nmake: *** [test] Aborted\n";
    assert_holds(&Run::failed("make test").show(output), &["A.frees_twice"]);
}

#[test]
fn one_fault_that_fails_many_tests_is_told_once() {
    let body = lines(0..9, |n| format!("    at {} (src/db.js:{n}:1)", word(n)));
    let shown = Run::failed("jest").show(lines(0..9, |n| format!("  ● saves {} {n}\n    refused\n{body}", word(n))));
    assert_eq!((shown.text.matches("● saves").count(), shown.text.matches("refused").count()), (9, 1));
}

#[test]
fn the_values_under_an_error_do_not_fold_with_those_under_another() {
    let failure = |n| {
        let same = lines(0..20, |row| format!("    \"{}\": {row},", word(row)));
        format!("AssertionError: objects differ\n\n  {{\n{same}-   \"total\": {n},\n+   \"total\": 9{n},\n  }}\n")
    };
    let shown = Run::failed("npm test").show(lines(100..140, failure));
    assert_holds(&shown, &["-   \"total\": 100,", "+   \"total\": 9100,", "+   \"total\": 9101,"]);
}

#[test]
fn a_jobs_failed_step_is_shown_even_if_nothing_in_it_is_called_an_error() {
    let step =
        |n: usize| format!("##[group]Run {}\n{}", word(n), lines(0..30, |row| word(n * 99 + row).repeat(row % 7 + 1)));
    let files = lines(0..900, |n| if n == 300 { "b.js needs formatting".into() } else { format!("file {n} is fine") });
    let output =
        lines(0..40, step) + "##[group]Run ./format\n" + &files + "##[error]Process completed with exit code 1.\n";
    assert_holds(&Run::failed("./ci.sh").show(output), &["Run ./format", "b.js needs formatting"]);
}

#[test]
fn equal_lines_are_counted_even_in_a_format_that_the_filter_cannot_read() {
    let output = lines(0..500, |_| "still waiting for the lock".to_owned()) + "gave up\n";
    for command in ["make", "cargo build", "pytest"] {
        let shown = Run::of(command).show(&output);
        assert!(shown.text.len() < 300, "{command}: {:.300}", shown.text);
        assert_holds(&shown, &["still waiting for the lock", "gave up"]);
    }
}

#[test]
fn a_line_that_differs_from_the_rest_only_in_a_number_or_a_mark_is_shown() {
    type Case = (fn(usize) -> String, &'static str);
    let cases: [Case; 6] = [
        (|n| format!("job {n} finished in {} s, rc=0", n % 17), "job 23 finished in 6 s, rc=137"),
        (|n| format!("suite {n}: 12/12 checks good"), "suite 23: 7/12 checks good"),
        (|n| format!("case {n}: got {0} want {0}", n * 2), "case 23: got 0 want 46"),
        (|n| format!("10:00:{n:02} replica db{} lag={}ms", n % 3, n % 7), "10:00:23 replica db2 lag=90000ms"),
        (|n| format!("scenario {n} result ✅"), "scenario 23 result ❌"),
        (|n| format!("🟢 service number {n} checked"), "🔴 service number 23 checked"),
    ];
    for (usual, odd) in cases {
        let shown = Run::of("npm test").show(lines(0..60, |n| if n == 23 { odd.to_owned() } else { usual(n) }));
        assert_holds(&shown, &[odd]);
        assert!(shown.text.len() < 300, "{}", shown.text);
    }
}

#[test]
fn every_file_with_a_finding_is_named_and_a_count_stands_by_its_own_kind() {
    let files = ["a", "b", "c", "d"];
    let count = |file| if file == "a" { 1 } else { 200 };
    let on_each_line = |file| lines(0..count(file), |n| format!("{file}.ts({n},1): error TS2322: Type is wrong."));
    let shown = Run::failed("tsc").show(files.map(on_each_line).concat());
    assert_holds(&shown, &["a.ts(0,1): error TS2322: Type is wrong.\n", "b.ts(", "c.ts(", "d.ts("]);
    let finding = |n| format!("  {n}:5  error  '{}' is never used  no-unused-vars", word(n));
    let under_headings = |file| format!("\n/src/{file}.js\n{}", lines(0..count(file), finding));
    assert_holds(&Run::failed("eslint .").show(files.map(under_headings).concat()), &["b.js", "c.js", "d.js"]);
}

#[test]
fn a_test_run_that_died_says_where_and_what_had_failed() {
    let passed = lines(0..30, |n| format!("test_{}.py .......... [ {n}%]", word(n)));
    let output = format!("test_early.py ..FF. [  0%]\n{passed}test_last.py ........ [ 64%]\n.......");
    assert_holds(&Run::of("pytest | tail -99").show(&output), &["test_early.py ..FF.", "test_last.py"]);
    let summed = Run::of("pytest").show(output + "\n=== 2 failed, 318 passed in 1.0s ===\n");
    assert!(!summed.text.contains("test_last.py"), "{}", summed.text);
}

#[test]
fn an_error_thrown_inside_a_package_keeps_its_place() {
    let frames = lines(0..9, |n| format!("      at run{n} (node_modules/{}/index.js:1:18)", word(n)));
    let shown = Run::failed("mocha").show(format!("  1 failing\n\n  TypeError: b is undefined\n{frames}"));
    assert!(shown.text.contains("at run0") && !shown.text.contains("at run1"), "{}", shown.text);
}

#[test]
fn a_short_table_that_a_target_prints_after_a_log_stays() {
    let table = lines(0..30, |n| format!("threads={n} throughput={} ops/s", n * 940));
    let output = lines(0..40, |n| format!("test t{n} ... ok")) + "test result: ok. 40 passed; 0 failed\n" + &table;
    assert_holds(&Run::of("make bench").show(output), &["[lines 1-40 omitted]", &table]);
}

#[test]
fn each_stack_of_a_report_keeps_its_first_frames() {
    let stack = |file: &str| lines(0..12, |n| format!("    at com.shop.{file}.step{n}({file}.java:{})", n + 10));
    let report = format!("error: deadlock\n  reader:\n{}\n  writer:\n{}", stack("Reader"), stack("Writer"));
    assert_holds(&Run::failed("npm test").show(report), &["Reader.java:10", "Writer.java:10"]);
}

#[test]
fn a_finding_stays_with_the_place_that_is_named_above_it() {
    let finding = |file: &str, source: &str, message: &str| {
        format!("\nIn {file}.sh line 7:\n{source}\n   ^--^ {message}\n\nDid you mean: \n{source} # mended\n\n")
    };
    let usual = |n| finding(&word(n), "cd $dir", "SC2086 (info): Double quote to prevent globbing.");
    let rare = finding("cart", "[ $a=b ]", "SC2077 (error): You need spaces around the comparison operator.");
    let shown = Run::failed("shellcheck *.sh").show(lines(0..40, usual) + &rare + &lines(40..80, usual));
    assert_holds(&shown, &["In cart.sh line 7:\n[ $a=b ]\n   ^--^ SC2077"]);
    assert!(shown.text.len() < 4_000, "{}", shown.text);
}
