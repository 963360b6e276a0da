//! Floods: output too long to hold, in which a failure must show as it would in a short log.

use super::captures::{Case, cases};
use super::diagnostics::DIAGNOSTICS;
use super::support::{Run, assert_accounted_for, assert_holds, lines, word};
use crate::compress::failure::{Severity, TERMS, severity};
use crate::compress::filters::Filters;
use crate::text;

type Noise = fn(usize) -> String;

const VARIED: Noise = |n| format!("step {} {}", word(n), word(!n));
const REPETITIVE: Noise = |n| format!("request {n} served");

/// 30,000 lines of noise or more, with the failures far from both ends and from each other.
fn flood<'a>(noise: Noise, failures: impl IntoIterator<Item = &'a str>) -> String {
    let mut output = lines(0..20_000, noise);
    for (nth, failure) in failures.into_iter().enumerate() {
        output = output + failure + "\n" + &lines(30_000 + nth * 100..30_100 + nth * 100, noise);
    }
    output + &lines(20_000..30_000, noise)
}

#[test]
fn every_sample_diagnostic_survives_any_flood() {
    let noises: [Noise; 6] = [
        VARIED,
        REPETITIVE,
        |n| n.to_string(),
        |_| "ready".into(),
        |n| format!(r#"{{"user":"{}","error":null,"status":200}}"#, word(n)),
        |n| format!("\x1b[32mINFO\x1b[0m {} stored, 0 failed, no warnings", word(n)),
    ];
    for noise in noises {
        let output = flood(noise, DIAGNOSTICS.iter().copied());
        let shown = Run::failed("docker logs web").show(&output);
        assert_holds(&shown, DIAGNOSTICS);
        assert_accounted_for(&shown, output.as_bytes());
    }
}

#[test]
fn colours_and_timestamps_do_not_hide_a_diagnostic() {
    let dressed: Vec<String> =
        DIAGNOSTICS.iter().map(|it| format!("2026-03-01T10:00:00Z \x1b[1;31m{it}\x1b[0m\r")).collect();
    assert_holds(&Run::failed("docker logs web").show(flood(VARIED, dressed.iter().map(String::as_str))), DIAGNOSTICS);
}

#[test]
fn every_term_of_the_vocabulary_survives() {
    // Each term takes the first of these forms in which it reports something.
    let forms = ["{}x", "{} x", "Disk{}: x", "status {}", "{} code 3"];
    let reports = TERMS.iter().map(|term| {
        let mut lines = forms.iter().map(|form| form.replace("{}", term.text));
        lines.find(|line| severity(line) > Severity::Plain).unwrap_or_else(|| panic!("{term:?} never counts"))
    });
    // A word of its own keeps each from being counted as a repeat of another.
    let reports: Vec<String> = reports.enumerate().map(|(nth, report)| format!("{report} {}", word(nth))).collect();
    let reports: Vec<&str> = reports.iter().map(String::as_str).collect();
    for noise in [VARIED, REPETITIVE, |n| n.to_string()] {
        let run = Run { budget: 200_000, ..Run::failed("docker logs web") };
        assert_holds(&run.show(flood(noise, reports.iter().copied())), &reports);
    }
}

#[test]
fn a_tools_report_keeps_its_facts_in_a_flood() {
    // The noise overflows every limit of the sampler. Most of the start and the tail, which are held whole, is blank,
    // since ranking those lines for each case would take most of the time.
    let noise = |numbers| lines(numbers, |n| format!("step {}", word(n)));
    let before = noise(0..100) + &"\n".repeat(1_900) + &noise(100..14_500);
    let after = noise(14_500..14_600) + &"\n".repeat(3_900) + &noise(14_600..14_700);
    let has_error = |case: &Case| text::plain(&case.output).lines().any(|line| severity(line) == Severity::Error);
    let check = |case: &Case| {
        let shown = case.run().show([before.as_bytes(), &case.output, b"\n", after.as_bytes()].concat());
        assert_holds(&shown, &case.facts());
    };
    let mut cases = cases();
    cases.retain(|case| case.kind == "log" && case.exit_code != 0 && has_error(case));
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for share in cases.chunks(cases.len().div_ceil(threads)) {
            scope.spawn(|| share.iter().for_each(check));
        }
    });
}

#[test]
fn a_failure_is_not_taken_for_the_harmless_lines_that_it_resembles() {
    let cases: [(Noise, &str); 4] = [
        (|n| format!("file {n}"), "failed 7"),
        (|n| format!("took 1.5 s, {n} run, 0 failed"), "took 0.5 s, 9 run, 3 failed"),
        (|n| format!("GET /{n} status=404"), "GET /7 status=500"),
        (|n| n.to_string(), "*** 7"),
    ];
    for (noise, failure) in cases {
        assert_holds(&Run::failed("./job").show(flood(noise, [failure])), &[failure]);
    }
}

#[test]
fn colours_and_overwrites_do_not_make_a_failure_look_denied() {
    let cases = [
        ("passed: 0 failed\x1b[m: 3", "passed: 0 failed: 3"),
        ("skipped: 0 failed \x1b[1m= 4", "skipped: 0 failed = 4"),
        ("error: 0\x1b[m rows matched", "error: 0 rows matched"),
        ("jobs failed: 0\x085", "jobs failed: 5"),
        ("10 failed", "10 failed"),
        ("::error no disk", "::error no disk"),
    ];
    let shown = Run::failed("./job").show(flood(VARIED, cases.map(|(raw, _)| raw)));
    assert_holds(&shown, &cases.map(|(_, drawn)| drawn));
}

#[test]
fn thousands_of_other_diagnostics_do_not_push_out_a_rare_one() {
    let cases: [(Noise, &str); 4] = [
        (|n| format!("warning: {} is not used", word(n)), "error: no disk"),
        (|n| format!("retrying {} after an error", word(n)), "error: no disk"),
        (|n| format!("error: '{}' is not declared", word(n)), "Illegal instruction (core dumped)"),
        (|n| format!("ERROR request {n} was lost"), "ERROR the disk is gone"),
    ];
    for (noise, failure) in cases {
        assert_holds(&Run::failed("./job").show(flood(noise, [failure])), &[failure]);
    }
}

#[test]
fn what_a_filter_calls_an_error_survives() {
    let source = "commands = ['job']\nerror = ['^rolled back$']\nkeep = ['^release [0-9]+']";
    let filters = Filters::with_user(&[("job.toml".into(), source.into())]).unwrap();
    let shown = Run { filters, ..Run::of("job") }.show(flood(VARIED, ["\x1b[31mrolled back\x1b[m", "release 17"]));
    assert_holds(&shown, &["rolled back", "release 17"]);
    let head = "* What went wrong:";
    assert_holds(&Run::failed("gradle build").show(flood(VARIED, [head])), &[head]);
}

#[test]
fn a_failure_in_a_flood_survives_with_what_follows_it() {
    let failure = "Traceback (most recent call last):\n  File \"job.py\", line 7, in run\nKeyError: 'region'\n";
    let floods: [fn(usize) -> String; 4] = [
        |n| n.to_string(),
        |n| format!("INFO batch {n} stored, 0 failed"),
        |n| format!("INFO {} logged in", word(n)),
        |n| format!(r#"{{"user":"{}","error":null}}"#, word(n)),
    ];
    for flood in floods {
        let output = lines(0..30_000, flood) + failure + &lines(30_000..50_000, flood);
        let shown = Run::failed("./job").show(&output);
        assert_holds(&shown, &[failure]);
        assert_accounted_for(&shown, output.as_bytes());
    }
}

#[test]
fn in_a_flood_the_lines_that_lead_up_to_a_failure_survive() {
    let failure = "b.js needs formatting\nerror: check failed";
    for noise in [VARIED, REPETITIVE] {
        assert_holds(&Run::failed("./ci.sh").show(flood(noise, [failure])), &[failure]);
    }
}

#[test]
fn in_a_flood_one_number_can_make_a_line_a_failure() {
    let access = |n, status| format!("10.0.0.1 - - \"GET /items/{n} HTTP/1.1\" {status} 502");
    let named = |n, status| format!("user={} status={status}", word(n));
    let batch = |n, status| format!("batch {n}: {} failed", if status == 200 { 0 } else { 3 });
    for line in [access, named, batch] as [fn(usize, u32) -> String; 3] {
        let output = lines(0..40_000, |n| line(n, if n == 25_000 { 503 } else { 200 }));
        assert_holds(&Run::of("docker logs web").show(output), &[&line(25_000, 503)]);
    }
}

#[test]
fn repeats_in_a_flood_are_counted_exactly() {
    let shown = Run::of("docker logs web").show(lines(0..50_000, |n| format!("request {n} served")));
    assert_eq!(shown.text, "request 0 served [+49998 similar]\n[lines 2-49999 omitted]\nrequest 49999 served\n");
}
