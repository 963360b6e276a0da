//! A session is told once when a run that it left running has ended.

use serde_json::{Value, json};

use crate::harness::{Client, Reply, Scratch, eventually, gate};

/// Starts a command in the background, and returns when it has ended unseen.
fn leave(scratch: &Scratch, client: &mut Client, command: &str) -> Reply {
    let name = format!("go{}", scratch.history().len());
    let run = client.run_with(&format!("{}; {command}", gate(&name)), json!({"background": true}));
    scratch.open(&name);
    await_end(scratch, &run);
    run
}

fn await_end(scratch: &Scratch, run: &Reply) {
    let has_ended =
        |it: &Value| it["executionId"] == run.id() && it["status"] != "running" && it["childrenRunning"] == false;
    eventually("the run to end", || scratch.history().iter().any(has_ended));
}

#[test]
fn the_next_reply_gives_the_id_the_status_and_the_telling_line() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = leave(&scratch, &mut client, r"printf 'Error: port %s\n    at listen\n\nNode.js v22\n' taken; exit 4");
    assert_eq!(scratch.connect(&[]).run("echo other").ok(), "other\n");
    let next = client.run("echo next");
    assert!(next.ok().starts_with(&format!("next\n[{} (`", run.id())), "{}", next.text);
    assert!(next.text.ends_with("`) has ended: exit 4; it said: Error: port taken]"), "{}", next.text);
    assert_eq!(client.run("echo again").ok(), "again\n");
    client.output(&run, json!({"wait": 0})).has("at listen");
}

#[test]
fn every_kind_of_reply_tells_it() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--deny", "rm"]);
    let other = json!({"executionId": client.run("echo other").id()});
    let calls = [
        ("get_command_output", other.clone()),
        ("stop_command", other),
        ("list_commands", json!({})),
        ("get_current_directory", json!({})),
        ("set_current_directory", json!({"path": "."})),
        ("get_config", json!({})),
        ("execute_command", json!({"command": "rm x"})),
        ("execute_command", json!({"command": "false"})),
        ("send_input", json!({})),
    ];
    for (tool, arguments) in calls {
        leave(&scratch, &mut client, "true");
        let reply = client.call(tool, arguments.clone());
        assert_eq!(reply.text.matches("has ended: exit 0").count(), 1, "{tool}: {}", reply.text);
        assert!(tool != "get_config" || serde_json::from_str::<Value>(&reply.text).is_ok());
        client.call(tool, arguments).lacks("has ended: ");
    }
}

#[test]
fn with_json_it_is_a_note() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--json", "--deny", "rm"]);
    for command in ["true", "rm x"] {
        let run = leave(&scratch, &mut client, "exit 2");
        let reply: Value = serde_json::from_str(&client.run(command).text).unwrap();
        assert!(reply["notes"][0].as_str().unwrap().starts_with(run.id()), "{reply}");
    }
}

#[test]
fn an_end_that_the_session_has_seen_is_not_told_again() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let waited = leave(&scratch, &mut client, "echo done");
    assert_eq!(client.output(&waited, json!({"wait": 50})).ok(), "done\n[exit 0]");
    let stopped = client.run_with("sleep 300", json!({"background": true}));
    client.call_on("stop_command", &stopped, json!({})).lacks("has ended:");
    let searched = leave(&scratch, &mut client, "echo a; exit 3");
    client.output(&searched, json!({"search": "a"})).has("has ended: exit 3");
    assert_eq!(client.run("echo next").ok(), "next\n");
}

#[test]
fn a_handed_over_run_and_a_child_are_told_of_across_a_restart() {
    let scratch = Scratch::new();
    scratch.cli(&["run", "true"]);
    let mut client = scratch.connect(&["--reply-within", "1"]);
    let slow = client.run(&format!("{}; exit 5", gate("go")));
    let parent = client.run(&format!("({}; echo fatal: $((6 * 7))) &", gate("go")));
    scratch.stop();
    scratch.open("go");
    [&slow, &parent].into_iter().for_each(|run| await_end(&scratch, run));
    let next = client.call("get_current_directory", json!({}));
    next.has(slow.id()).has("has ended: exit 5").has(parent.id()).has("left running have ended; it said: fatal: 42]");
}

#[test]
fn a_run_that_ends_during_a_call_is_told_of_in_its_reply() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = client.run_with("sleep 300", json!({"background": true}));
    let call = client.begin("execute_command", json!({"command": gate("go")}));
    scratch.cli(&["kill", run.id()]);
    scratch.open("go");
    client.finish(call).has("has ended: stopped, exit 143]");
}

#[test]
fn a_reply_that_the_client_dropped_has_told_nothing() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = leave(&scratch, &mut client, "true");
    let call = client.begin("get_current_directory", json!({}));
    client.finish(call).has(run.id());
    client.notify("notifications/cancelled", json!({"requestId": call}));
    eventually("it to be told again", || client.run("true").text.contains(run.id()));
}

#[test]
fn many_ends_are_spread_over_replies_that_keep_their_limit() {
    let scratch = Scratch::with_settings("[limits]\nreply_bytes = 2000");
    let mut client = scratch.connect(&[]);
    let runs =
        [(); 6].map(|()| client.run_with(&format!("{}; printf %0150d 0", gate("go")), json!({"background": true})));
    scratch.open("go");
    runs.iter().for_each(|run| await_end(&scratch, run));
    let replies = [(); 6].map(|()| client.run("seq 5000").text);
    assert!(replies.iter().all(|text| text.len() <= 2000));
    assert!(runs.iter().all(|run| replies.concat().matches(run.id()).count() == 1), "{replies:?}");
}
