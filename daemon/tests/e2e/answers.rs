//! An exit 1 that is a query's answer, and one that only looks like it.

use serde_json::{Value, json};

use crate::harness::{Scratch, write};

fn project() -> Scratch {
    let scratch = Scratch::new();
    write(&scratch.project.join("a"), "plum\n");
    write(&scratch.project.join("sub/b"), "pear\n");
    scratch.bash("git init -q; git add .; git commit -qm first; echo fig >>sub/b");
    scratch
}

const ANSWERS: &[(&str, &str)] = &[
    ("grep quince a", "grep found no match"),
    ("LC_ALL=C timeout 9 /usr/bin/env grep -rn quince . 2>/dev/null", "grep found no match"),
    ("cd sub && grep -c quince b", "grep found no match"),
    ("(cd sub && grep quince b)", "grep found no match"),
    ("cat a | grep plum | grep quince", "the last grep found no match"),
    ("grep plum a; grep quince a", "the last grep found no match"),
    ("grep -q quince a && echo found", "grep found no match"),
    ("false || git -C sub grep quince", "git grep found no match"),
    ("diff -u a sub/b", "diff found differences"),
    ("sort a | diff - sub/b", "diff found differences"),
    ("head -c 2 a | cmp - a", "cmp found differences"),
    ("echo 'error: old'; grep quince a", "grep found no match"),
    ("for f in a sub/b; do grep plum $f; done", "the last grep found no match"),
    ("sh -c 'cd sub && grep quince b'", "grep found no match"),
    ("cmp a sub/b", "cmp found differences"),
    ("git diff --quiet", "git diff found differences"),
];

#[test]
fn no_match_and_a_difference_are_answers() {
    let scratch = project();
    let mut client = scratch.connect(&[]);
    let in_bash = [
        ("seq 3 >c && diff a c", "diff found differences"),
        ("set -e; seq 1; grep quince a", "grep found no match"),
        ("grep -q quince a && seq 3", "grep found no match"),
        ("set -o pipefail; grep quince a | sort", "grep found no match"),
    ];
    let cases = ["bash", "sh"].iter().flat_map(|shell| ANSWERS.iter().map(move |case| (*shell, case)));
    for (shell, (command, meaning)) in cases.chain(in_bash.iter().map(|case| ("bash", case))) {
        let reply = client.run_with(command, json!({"shell": shell}));
        assert!(!reply.is_error && reply.text.ends_with(&format!("[exit 1: {meaning}]")), "{command}: {}", reply.text);
        assert_eq!(reply.lacks("FAILED").ending(), ("failed", Some(1)));
    }
    assert_eq!(client.run("grep quince a").ok(), "[exit 1: grep found no match]");
    assert_eq!(client.run("echo a | xargs grep quince").ok(), "[exit 123: grep found no match]");
}

#[test]
fn another_commands_failure_is_not_taken_for_an_answer() {
    let scratch = project();
    let mut client = scratch.connect(&[]);
    let failures = [
        "grep quince missing",
        "grep quince <missing",
        "cd missing && grep plum a",
        "cd missing 2>/dev/null && grep plum a",
        "false && grep plum a",
        "test -d missing && grep plum a",
        "grep -q plum a && false",
        "grep -q plum a && (exit 1)",
        "grep quince a; false",
        "! grep plum a",
        "cat missing | grep plum",
        "(exit 7) | grep plum",
        "exit 1; grep plum a",
        "set -e; false; grep plum a",
        "set -e; grep quince a; touch made; grep plum a",
        "git diff --no-index a missing",
        "diff <(git show nowhere:a) a",
        "sh -c 'false && grep plum a'",
    ];
    for command in failures {
        let reply = client.run(command);
        assert!(reply.is_error && !reply.text.contains(" found "), "{command}: {}", reply.text);
    }
    let doubtful = client.run_with("seq 1 && grep quince a", json!({"shell": "sh"}));
    doubtful.has("Hint: Either grep found no match, or another command failed.").error();
    client.run("(exit 7) | grep plum").has("Hint: Before the last stage, stage 1 exited 7.");
    client.run("set -u; grep $NOTHING a").has("COMMAND_FAILED (exit 127)");
}

#[test]
fn a_later_reader_and_json_get_the_answer_and_dialects_a_failure() {
    let scratch = project();
    let run = scratch.connect(&[]).run("seq 1 && grep quince a");
    scratch.stop();
    assert_eq!(scratch.connect(&[]).output(&run, json!({"wait": 50})).ok(), "1\n[exit 1: grep found no match]");
    let object: Value = serde_json::from_str(scratch.connect(&["--json"]).run("grep quince a").ok()).unwrap();
    assert_eq!((&object["exitCode"], &object["notes"]), (&json!(1), &json!(["exit 1: grep found no match"])));
    assert_eq!(scratch.cli(&["run", "grep quince a"]).code, 1);
    let old = scratch.connect(&["--compat", "bun-terminal"]).run("grep quince a");
    assert_eq!(old.error(), "❌ COMMAND_FAILED (exit 1)\nThe command failed.");
}
