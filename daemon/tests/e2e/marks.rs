//! A mark that stands for a secret is named as one, and is never written back.

use std::fs;

use serde_json::json;

use crate::harness::{MASKED, Scratch, write};

const FILE: &str = "db: postgres://app:plumTart4471@db/app\nworkers: 2\n";

#[test]
fn each_reply_that_shows_a_mark_says_what_it_is() {
    let scratch = Scratch::new();
    write(&scratch.project.join("app.yml"), FILE);
    let mut client = scratch.connect(&[]);
    let read = client.run("cat app.yml");
    assert_eq!(read.ok(), format!("db: postgres://app:[REDACTED:1]@db/app\nworkers: 2\n{MASKED}"));
    client.output(&read, json!({"search": "db"})).has(MASKED);
    assert_eq!(client.output(&read, json!({"startLine": 2})).ok(), "workers: 2\n");
    assert_eq!(client.run("echo hi; true --password=plumTart4471").ok(), "hi\n");
    scratch.connect(&["--compat", "bun-terminal"]).run("cat app.yml").has(MASKED);
}

#[test]
fn a_command_stdin_or_input_with_a_shown_mark_is_refused() {
    let scratch = Scratch::new();
    write(&scratch.project.join("app.yml"), FILE);
    let mut client = scratch.connect(&[]);
    let terminal = client.run_with("printf '> '; cat >>app.yml", json!({"interactive": true}));
    let line = client.run("cat app.yml").text.lines().next().unwrap().to_owned();
    scratch.stop();
    client.run(&format!("cat >app.yml <<'END'\n{line}\nEND")).has("command holds [REDACTED:1]").has("in place").error();
    client.run(r"sed -i 's/\[REDACTED:1\]/new/' app.yml").has("Refused").error();
    client.run_with("cat >app.yml", json!({"stdin": line})).has("stdin holds").error();
    client.call_on("send_input", &terminal, json!({"input": line})).has("input holds").error();
    assert_eq!(fs::read_to_string(scratch.project.join("app.yml")).unwrap(), FILE);
    client.run("grep -c REDACTED:1 app.yml; echo '[REDACTED:2] [REDACTED]'").ok();
    scratch.connect(&[]).run("echo '[REDACTED:1]'").ok();
}

#[test]
fn a_mark_in_a_listed_command_is_refused_too() {
    let scratch = Scratch::new();
    scratch.connect(&[]).run("true --password=plumTart4471");
    let mut client = scratch.connect(&[]);
    let listed = client.call("list_commands", json!({}));
    client
        .run(listed.has("are masked").text.lines().next().unwrap().split("$ ").nth(1).unwrap())
        .has("Refused")
        .error();
}

#[test]
fn a_run_that_goes_on_has_its_marks_named_and_refused() {
    let scratch = Scratch::new();
    write(&scratch.project.join("app.yml"), FILE);
    let mut client = scratch.connect(&[]);
    let run = client.run_with("cat app.yml; sleep 300", json!({"until": "workers"}));
    assert_eq!(run.has(MASKED).ending().0, "running");
    client.run("echo '[REDACTED:1]'").has("Refused").error();
}

#[test]
fn text_that_only_looks_like_a_mark_is_left_alone() {
    let scratch = Scratch::new();
    write(&scratch.project.join("notes"), "expect [REDACTED:1]\n");
    let mut client = scratch.connect(&[]);
    assert_eq!(client.run("cat notes").ok(), "expect [REDACTED:1]\n");
    assert_eq!(client.run("echo 'want [REDACTED:1]' | tee notes").ok(), "want [REDACTED:1]\n");
}
