//! What `until` matches, and the default timeouts.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Client, Reply, Scratch, eventually, files_in, gate};

/// A watcher that has printed `before`, unseen so far, and prints `after` when the gate `edit` opens.
fn watcher(scratch: &Scratch, client: &mut Client, before: &str, after: &str) -> Reply {
    let command = format!("{}; {before}; touch up; {}; {after}; sleep 300", gate("start"), gate("edit"));
    let run = client.run_with(&command, json!({"background": true}));
    scratch.open("start");
    eventually("the first output", || scratch.project.join("up").exists() && scratch.history()[0]["bytes"] != 0);
    run
}

#[test]
fn a_line_that_was_shown_in_any_way_is_old() {
    let reads = [json!({"until": "watching"}), json!({}), json!({"startLine": -1}), json!({"search": "errors"})];
    for read in reads {
        let scratch = Scratch::new();
        let mut client = scratch.connect(&[]);
        let run = watcher(&scratch, &mut client, r"printf 'start\n0 errors. Watching\n'", "echo '1 error. Watching'");
        client.output(&run, read).has("0 errors");
        let missed = client.output(&run, json!({"until": "watching", "wait": 0.1}));
        missed.has("[no new match for until, only old line 2, from before this wait; still running");
        scratch.open("edit");
        client.output(&run, json!({"until": "watching"})).has("[line 3 matches: 1 error. Watching;");
    }
}

#[test]
fn a_peek_at_other_lines_hides_no_match() {
    for peek in [json!({"search": "warn"}), json!({"startLine": -1})] {
        let scratch = Scratch::new();
        let mut client = scratch.connect(&[]);
        let run = watcher(&scratch, &mut client, r"env printf 'ready\nwarn\n'", ":");
        client.output(&run, peek).lacks("ready");
        client.output(&run, json!({"until": "ready"})).has("[line 1 matches: ready;").lacks("before");
    }
}

#[test]
fn a_match_from_before_the_sessions_last_command_is_called_that() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = watcher(&scratch, &mut client, "echo 'built: ok'", &format!("{}; echo 'built: broken'", gate("on")));
    client.run("touch edit");
    client.output(&run, json!({"until": "built"})).has("matches: built: ok").has("printed before your last command");
    scratch.open("on");
    client.output(&run, json!({"until": "built"})).has("matches: built: broken").lacks("before");
}

#[test]
fn old_lines_count_from_start_line_and_for_another_session() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = watcher(&scratch, &mut client, r"printf 'up\non\n'", ":");
    client.output(&run, json!({"until": "^on"}));
    client.output(&run, json!({"until": "up", "startLine": 1})).has("[line 1 matches");
    client.output(&run, json!({"until": "on", "startLine": -1})).has("[line 2 matches");
    client.output(&run, json!({"until": "up", "startLine": -1, "wait": 0.1})).has("[no match for until; still");
    scratch.connect(&[]).output(&run, json!({"until": "up"})).has("[line 1 matches");
}

#[test]
fn what_was_shown_stays_old_when_the_daemon_restarts() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = watcher(&scratch, &mut client, r"printf 'a\nready\n'", ":");
    client.output(&run, json!({"startLine": 2})).has("ready");
    scratch.stop();
    client.output(&run, json!({"until": "ready", "wait": 0.1})).has("only old line 2");
}

#[test]
fn of_several_new_matches_the_latest_is_named() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = watcher(&scratch, &mut client, r"env printf '0 errors\n1 error\n'", ":");
    client.output(&run, json!({"until": "error"})).has("[line 2 matches: 1 error;");
}

#[test]
fn a_line_that_was_shown_unfinished_matches_only_by_what_is_added() {
    for (until, note) in [("^build.*done", "[line 1 matches: build... done;"), ("build", "only old line 1")] {
        let scratch = Scratch::new();
        let mut client = scratch.connect(&[]);
        let run = watcher(&scratch, &mut client, "printf 'build... '", "echo done");
        client.output(&run, json!({"until": r"\.\.\. "})).has("matches");
        scratch.open("edit");
        eventually("the rest", || scratch.history()[0]["bytes"] == 14);
        client.output(&run, json!({"until": until, "wait": 0.1})).has(note);
    }
}

#[test]
fn one_call_starts_a_server_and_waits_for_it() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--timeout", "0.1"]);
    let server = "echo starting; sleep 0.6; echo listening; sleep 300";
    for extra in ["persist", "background", "interactive"] {
        let run = client.run_with(server, json!({"until": "^LISTEN", extra: true}));
        assert_eq!(run.has("starting\nlistening\n[line 2 matches: listening; ").has(run.id()).ending().0, "running");
    }
    let child = client.run_with(&format!("({server}) &"), json!({"until": "listening"}));
    child.has("[line 2 matches: listening; a child process is still running");
}

#[test]
fn a_start_whose_line_never_comes_says_so() {
    let scratch = Scratch::new();
    let (mut client, until) = (scratch.connect(&[]), json!({"until": "listening"}));
    assert_eq!(client.run_with("echo bye", until.clone()).ok(), "bye\n[no match for until; exit 0]");
    client.run_with("echo taken; exit 3", until.clone()).has("COMMAND_FAILED (exit 3)\ntaken\n[no match").error();
    client.run_with("touch ran", json!({"until": "("})).has("`until` is not a valid").error();
    assert!(!scratch.project.join("ran").exists());
    let slow = scratch.connect(&["--reply-within", "0.3"]).run_with("sleep 300", until);
    slow.has("[no match for until; still running, executionId");
}

#[test]
fn the_default_timeout_is_ten_minutes_and_thirty_seconds_in_a_dialect() {
    for (dialect, seconds) in [(None, 600), (Some("bun-terminal"), 30), (Some("mcp-run"), 30), (Some("wcli0"), 30)] {
        let scratch = Scratch::new();
        let folders = (dialect == Some("wcli0")).then_some("--allowAllDirs");
        let mut client =
            scratch.connect(&Vec::from_iter(dialect.into_iter().flat_map(|name| ["--compat", name]).chain(folders)));
        let mut arguments = json!({"command": "sleep 300"});
        if dialect == Some("wcli0") {
            arguments["shell"] = "bash".into();
        }
        let tool = client.tools()[0]["name"].as_str().unwrap().to_owned();
        client.begin(&tool, arguments);
        // The keeper enforces what its header says.
        let timeouts = || {
            let headers = files_in(&scratch.state).into_iter().filter(|file| file.ends_with("run.json"));
            let headers = headers.map(|file| serde_json::from_slice::<Value>(&fs::read(file).unwrap()).unwrap());
            Vec::from_iter(headers.map(|header| header["conditions"]["timeout"]["secs"].clone()))
        };
        eventually("the run to start", || !timeouts().is_empty());
        assert_eq!(timeouts(), [seconds], "{dialect:?}");
    }
}
