//! When a rerun's reply tells only what changed, and when it is the full reply.

use serde_json::json;

use crate::harness::{Client, Scratch, eventually, gate, write, write_program};

const LEAD: &str = "[since the last run: 0 new, 0 changed, 8 unchanged, 0 no longer reported";
/// A statement that failed, which only the full reply has.
const DETAIL: &str = "self.assertEqual(";
const COMMAND: &str = "bin/pytest";

/// A project whose `pytest` prints a captured run, once the file `hold` is gone.
fn project() -> Scratch {
    let scratch = Scratch::new();
    let capture = include_str!("../../../config/filters/fixtures/pytest/unittest-style/stdout");
    write(&scratch.project.join("log"), capture);
    let script =
        format!("cd \"$(dirname \"$0\")/..\"; if [ -e hold ]; then touch held; {}; fi; cat log; exit 1", gate("go"));
    write_program(&scratch.project.join(COMMAND), &script);
    scratch
}

#[track_caller]
fn assert_full_then_short(client: &mut Client) {
    client.run(COMMAND).has(DETAIL).lacks("last run");
    client.run(COMMAND).has(LEAD).lacks(DETAIL);
}

#[test]
fn an_unchanged_failure_keeps_a_line_that_leads_to_its_detail() {
    let scratch = project();
    let mut client = scratch.connect(&[]);
    assert_full_then_short(&mut client);
    let rerun = client.run(COMMAND);
    rerun.has(LEAD).has("8 failed, 4 passed").has("get_command_output");
    let line = rerun.text.lines().find(|line| line.contains("::test_address at tests/test_depot.py:")).unwrap();
    let (start, end) = line.rsplit_once("[lines ").unwrap().1.trim_end_matches(']').split_once('-').unwrap();
    let [start, end] = [start, end].map(|number| number.parse::<u64>().unwrap());
    client.output(&rerun, json!({"startLine": start, "endLine": end})).has(DETAIL);
}

#[test]
fn another_session_folder_or_command_and_a_call_without_compression_get_the_full_reply() {
    let scratch = project();
    let mut client = scratch.connect(&[]);
    assert_full_then_short(&mut client);
    assert_full_then_short(&mut scratch.connect(&[]));
    client.run("bin/pytest -q").has(DETAIL);
    let anywhere = scratch.project.join(COMMAND).display().to_string();
    client.run(&anywhere).has(DETAIL);
    client.run_with(&anywhere, json!({"workingDir": "bin"})).has(DETAIL);
    client.run(COMMAND).has(LEAD);
    client.run_with(COMMAND, json!({"compress": false})).has(DETAIL).lacks("last run");
    assert_full_then_short(&mut client);
}

#[test]
fn a_dialect_gets_the_full_reply() {
    let scratch = project();
    let mut client = scratch.connect(&["--compat", "mcp-run"]);
    for _ in 0..2 {
        client.call("run", json!({"command": COMMAND})).has(DETAIL).lacks("last run");
    }
}

#[test]
fn a_reply_that_was_not_delivered_is_not_built_on() {
    let scratch = project();
    let mut client = scratch.connect(&[]);
    assert_full_then_short(&mut client);
    // The client throws away a reply that its cancellation has crossed.
    let crossed = client.begin("execute_command", json!({"command": COMMAND}));
    client.finish(crossed).has(LEAD);
    client.notify("notifications/cancelled", json!({"requestId": crossed}));
    client.request("ping", json!({}));
    assert_full_then_short(&mut client);

    write(&scratch.project.join("hold"), "");
    let cancelled = client.begin("execute_command", json!({"command": COMMAND}));
    eventually("the run to start", || scratch.project.join("held").exists());
    client.notify("notifications/cancelled", json!({"requestId": cancelled}));
    eventually("the run to end", || scratch.history().iter().all(|run| run["status"] != "running"));
    scratch.open("go");
    assert_full_then_short(&mut client);
}
