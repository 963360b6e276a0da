//! One account of a run: for the call that started it, a wait, a later session and each dialect.

use serde_json::{Value, json};

use crate::harness::{Reply, Scratch, eventually, gate, write};

/// Commands that fail in each way, with their other arguments and the reply's first line.
fn failures() -> [(&'static str, Value, &'static str); 9] {
    [
        ("gti status", json!({}), "COMMAND_NOT_FOUND (exit 127)"),
        ("no-such-program-here", json!({}), "COMMAND_NOT_FOUND (exit 127)"),
        ("./plain.sh", json!({}), "PERMISSION_DENIED (exit 126)"),
        ("seq 100000; cat nowhere", json!({}), "FILE_NOT_FOUND (exit 1)"),
        ("kill -USR1 $$", json!({}), "KILLED (exit "),
        ("kill -9 $$", json!({}), "KILLED (exit 137)"),
        ("timeout 0.01 sleep 9", json!({}), "TIMEOUT (exit 124)"),
        ("sleep 300", json!({"timeout": 1.25}), "TIMEOUT (exit 124)"),
        ("exit 3", json!({}), "COMMAND_FAILED (exit 3)"),
    ]
}

/// The first line and the hint.
fn account(reply: &Reply) -> (&str, Option<&str>) {
    (reply.text.lines().next().unwrap(), reply.text.rsplit_once("\nHint: ").map(|(_, hint)| hint))
}

#[test]
fn a_wait_gives_the_kind_and_hint_of_the_foreground_in_any_session() {
    let scratch = Scratch::new();
    write(&scratch.project.join("plain.sh"), "true");
    let (mut client, mut told) = (scratch.connect(&[]), Vec::new());
    for (number, (command, mut arguments, heading)) in failures().into_iter().enumerate() {
        let foreground = client.run_with(command, arguments.clone());
        assert!(foreground.error().starts_with(heading), "{}", foreground.text);
        arguments["background"] = true.into();
        let run = client.run_with(&format!("{}; {command}", gate(&format!("go{number}"))), arguments);
        scratch.open(&format!("go{number}"));
        // The second wait has no new output to judge by.
        for _ in 0..2 {
            assert_eq!(account(&client.output(&run, json!({"wait": 50}))), account(&foreground), "{command}");
        }
        told.push((run, foreground));
    }
    scratch.stop();
    // Its own PATH has no `git`, and must not colour the account.
    let mut later = crate::harness::Client::connect(scratch.command(crate::harness::SHIM).env("PATH", "/nowhere"));
    for (run, foreground) in &told {
        assert_eq!(account(&later.output(run, json!({"wait": 50}))), account(foreground));
    }
    let page = later.output(&told[0].0, json!({}));
    assert!(
        page.ok()
            .ends_with("not found\n[exit 127]\n[COMMAND_NOT_FOUND]\nHint: `gti` is not on PATH. Did you mean `git`?")
    );
}

#[test]
fn a_dialects_wait_on_a_stored_run_repeats_its_first_reply() {
    let (scratch, status) = (Scratch::new(), regex::Regex::new(r"\n\[that command: .*\]").unwrap());
    for (dialect, tool, timeout) in [("bun-terminal", "execute_command", 1000), ("mcp-run", "run", 1)] {
        let mut client = scratch.connect(&["--compat", dialect]);
        // In the first, stdout goes on after the complaint.
        let calls = [
            json!({"command": "cat nowhere; s=$?; echo more; exit $s"}),
            json!({"command": "gti"}),
            json!({"command": "sleep 300", "timeout": timeout}),
        ];
        let replies = calls.map(|arguments| client.call(tool, arguments));
        scratch.stop();
        for first in replies {
            let again = client.call(tool, json!({"command": format!("shellkeep output {} --follow", first.id())}));
            assert_eq!(status.replace(again.error(), ""), first.error());
        }
    }
}

#[test]
fn a_cancelled_call_has_shown_nothing() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let call = client.begin("execute_command", json!({"command": "echo precious; echo $$ >a; sleep 300"}));
    scratch.pid_in("a");
    client.notify("notifications/cancelled", json!({"requestId": call}));
    eventually("the stop", || scratch.history()[0]["status"] == "stopped");
    let run = &scratch.history()[0];
    assert_eq!(run["shownBytes"], 0);
    client.call("get_command_output", json!({"executionId": run["executionId"], "wait": 1})).has("precious");
}

#[test]
fn a_reply_that_crossed_its_cancellation_has_shown_nothing() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = client.run_with(&format!("{}; echo precious", gate("go")), json!({"background": true}));
    scratch.open("go");
    let call = client.begin("get_command_output", json!({"executionId": run.id(), "wait": 50}));
    client.finish(call).has("precious");
    client.notify("notifications/cancelled", json!({"requestId": call}));
    client.output(&run, json!({"wait": 0})).has("precious");
    client.output(&run, json!({"wait": 0})).has("(no new output)");
}
