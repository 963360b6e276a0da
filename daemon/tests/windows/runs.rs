use serde_json::json;

use crate::gate::Gate;
use crate::home::Home;

/// `outer.cmd` runs another cmd, which waits at the gate.
fn write_scripts(home: &Home, gate: &Gate) {
    std::fs::write(home.work.join("outer.cmd"), "@cmd /d /c inner.cmd\r\n").unwrap();
    std::fs::write(home.work.join("inner.cmd"), format!("@{}\r\n", gate.wait)).unwrap();
}

#[test]
fn a_timeout_ends_a_grandchild_and_keeps_the_output() {
    let home = Home::new();
    let (gate, mut session) = (Gate::new(&home), home.connect(&[]));
    write_scripts(&home, &gate);
    let reply = session.run_with("echo begun& cmd /d /c outer.cmd& echo went on", json!({"timeout": 8}));
    reply.assert_failed("TIMEOUT (exit 124)", "begun");
    assert!(!reply.text.contains("went on"), "{reply:?}");
    let _waiting = gate.reached();
    gate.assert_left();
}

#[test]
fn a_child_left_behind_lives_until_it_is_stopped() {
    let home = Home::new();
    let (gate, mut session) = (Gate::new(&home), home.connect(&[]));
    write_scripts(&home, &gate);
    let reply = session.run("start /b cmd /d /c outer.cmd& echo ready");
    assert!(reply.lines().contains("ready") && reply.text.contains(reply.id()), "{reply:?}");
    let _waiting = gate.reached();
    session.call("stop_command", json!({"executionId": reply.id()})).lines();
    gate.assert_left();
}

/// Wine gives a pseudo console's programs no standard handles, so this opens the console by name.
#[test]
fn a_prompt_is_shown_and_answered_on_a_pseudo_console() {
    answer_prompt("echo Name?>CON& set /p name=<CON& set name>CON& exit 4");
}

#[test]
#[ignore = "needs Windows itself"]
fn natively_the_standard_handles_are_the_pseudo_console() {
    answer_prompt("set /p name=Name?& set name& exit 4");
}

fn answer_prompt(command: &str) {
    let home = Home::new();
    let mut session = home.connect(&[]);
    let id = session.run_with(command, json!({"interactive": true})).id().to_owned();
    let prompt =
        session.call("get_command_output", json!({"executionId": id, "wait": 40, "until": r"Name\?", "startLine": 1}));
    assert!(prompt.text.contains("Name?"), "{prompt:?}");
    let screen = session.call("get_command_output", json!({"executionId": id, "screen": true}));
    assert!(screen.text.starts_with("Name?\n[screen; cursor at row"), "{screen:?}");
    session.call("send_input", json!({"executionId": id, "input": "Ad", "keys": ["a", "Enter"]}));
    let reply = session.call("get_command_output", json!({"executionId": id, "wait": 40, "startLine": 1}));
    assert!(reply.text.contains("name=Ada") && reply.ending().1 == Some(4), "{reply:?}");
}

#[test]
fn many_waiting_runs_hold_up_no_call() {
    let home = Home::new();
    let mut session = home.connect(&[]);
    for _ in 0..20 {
        session.run_with("set /p line=<CON", json!({"interactive": true, "background": true})).ok();
    }
    assert_eq!(session.run("echo answered").lines(), "answered");
    assert!(home.shellkeep(&["status"]).contains("20 running"));
}
