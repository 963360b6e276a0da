//! The filters against captures of their tools, against sample diagnostics, and against the manual.

use std::collections::BTreeSet;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use super::captures::{ROOT, cases, entries, interleave};
use super::diagnostics::DIAGNOSTICS;
use super::support::{Run, assert_holds, lines};
use crate::compress::Shown;
use crate::compress::filters::{Filters, Mark};
use crate::compress::returns_of;

fn filter_files() -> Vec<(String, toml::Table)> {
    let files = entries(&Path::new(ROOT).join("config/filters")).into_iter().filter(|path| path.is_file());
    let read = |file: PathBuf| {
        (file.file_stem().unwrap().to_str().unwrap().to_owned(), fs::read_to_string(&file).unwrap().parse().unwrap())
    };
    let mut filters: Vec<(String, toml::Table)> = files.map(read).collect();
    filters.sort_by(|a, b| a.0.cmp(&b.0));
    filters
}

fn commands(filter: &toml::Table) -> Vec<&str> {
    let listed = filter.get("commands").and_then(toml::Value::as_array).into_iter().flatten();
    listed.map(|command| command.as_str().unwrap()).collect()
}

/// Each snapshot is `reply.snap`, beside its capture. The fixtures' README says how to update them.
#[test]
fn replies_match_their_snapshots() {
    let mut changed = Vec::new();
    for case in cases() {
        let Shown { text, gaps, filter, .. } = case.run().show(&case.output);
        let filter = filter.as_deref().unwrap_or("none");
        let reply = format!("$ {}\n{text}\nfilter: {filter}\ngaps: {gaps:?}", case.command);
        let mut settings = insta::Settings::new();
        settings.set_snapshot_path(&case.folder);
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        let compare = || settings.bind(|| insta::assert_snapshot!("reply", reply));
        // Goes on after a difference, so that one run shows them all.
        if catch_unwind(AssertUnwindSafe(compare)).is_err() {
            changed.push(case.folder);
        }
    }
    assert!(changed.is_empty(), "these replies changed: {changed:#?}");
}

#[test]
fn captures_keep_their_facts_and_logs_shrink() {
    let (mut raw_bytes, mut shown_bytes) = (0, 0);
    for case in cases() {
        let shown = case.run().show(&case.output);
        assert_holds(&shown, &case.facts());
        assert!(shown.text.len() <= case.output.len(), "{}", case.command);
        if case.kind == "log" {
            (raw_bytes, shown_bytes) = (raw_bytes + case.output.len(), shown_bytes + shown.text.len());
        } else {
            assert_eq!(shown.text, returns_of(&case.command, false).with_endings(&case.output).0, "{}", case.command);
        }
    }
    assert!(shown_bytes * 10 < raw_bytes * 4, "{shown_bytes} of {raw_bytes} bytes are left");
}

#[test]
fn failures_survive_in_the_middle_of_an_unknown_commands_output() {
    let noise = lines(0..400, |n| format!("2026-03-01 10:00:{:02} INFO request {n} served in {} ms", n % 60, n % 97));
    for case in cases().iter().filter(|case| case.kind == "log" && case.exit_code != 0) {
        let output = [noise.as_bytes(), &case.output, b"\n", noise.as_bytes()].concat();
        assert_holds(&Run::failed("./ci.sh").show(output), &case.facts());
    }
}

#[test]
fn no_filter_drops_a_diagnostic() {
    let catalog = Filters::builtin();
    let noise = |from: usize| lines(from..from + 300, |n| format!("step {n} of the job went as planned, in {n} ms"));
    for (name, file) in filter_files() {
        let filter = catalog.named(&name).unwrap();
        // The last few begin like progress. Patterns match them, and the words in them overrule that.
        for diagnostic in &DIAGNOSTICS[..DIAGNOSTICS.len() - 6] {
            assert!(filter.mark(diagnostic).is_none_or(|mark| mark >= Mark::Error), "{name}: {diagnostic}");
        }
        if let Some(command) = commands(&file).first() {
            let output = noise(0) + &DIAGNOSTICS.join("\n") + "\n" + &noise(300);
            let shown = Run { budget: 40_000, ..Run::failed(command) }.show(&output);
            assert_holds(&shown, DIAGNOSTICS);
        }
    }
}

#[test]
fn the_manual_lists_every_filter_and_how_it_was_checked() {
    let used = |failed: bool| -> BTreeSet<String> {
        let cases = cases().into_iter().filter(|case| (case.exit_code != 0) == failed);
        let names = cases.filter_map(|case| case.run().show(&case.output).filter);
        names.flat_map(|names| names.split('+').map(str::to_owned).collect::<Vec<_>>()).collect()
    };
    let (passing, failing) = (used(false), used(true));
    let mut table = String::from("| Filter | Commands | Treatment | Captures |\n|---|---|---|---|\n");
    for (name, file) in filter_files() {
        let is_checked = failing.contains(&name) || name == "common";
        assert!(is_checked || !passing.contains(&name), "{name} has captures, but none of a failing run");
        let checked = if is_checked { "yes" } else { "not checked against a capture" };
        let (commands, treatment) = (by_program(&commands(&file)), file["description"].as_str().unwrap());
        table += &format!("| `{name}` | {commands} | {treatment} | {checked} |\n");
    }
    let manual = fs::read_to_string(Path::new(ROOT).join("docs/compression.md")).unwrap().replace('\r', "");
    assert!(manual.contains(&format!("\n\n{table}\n")), "docs/compression.md should hold this table:\n\n{table}");
}

/// `git add, git am` as `git add/am`.
fn by_program(commands: &[&str]) -> String {
    let program = |command: &str| command.rsplit_once(' ').map(|(program, _)| program.to_owned());
    let same = |a: &&str, b: &&str| program(a).is_some() && program(a) == program(b);
    let joined = commands.chunk_by(same).map(|run| {
        let verbs = run[1..].iter().filter_map(|command| Some(command.rsplit_once(' ')?.1));
        std::iter::once(run[0]).chain(verbs).collect::<Vec<_>>().join("/")
    });
    joined.collect::<Vec<_>>().join(", ")
}

#[test]
fn streams_alternate_between_paragraphs() {
    let output = interleave(b"one\n\n  more\n\ntwo\n\nthree", b"first\n\nlast\n");
    assert_eq!(output, b"one\n\n  more\n\nfirst\n\ntwo\n\nthree\nlast\n");
}
