use std::io::Write;

use serde_json::json;

use crate::gate::Gate;
use crate::home::{Home, PATIENCE, SHIM};

#[test]
fn the_first_shims_start_one_daemon_that_outlives_them() {
    let home = Home::new();
    let visit = |number: u32| {
        let mut session = home.connect(&[]);
        assert_eq!(session.run(&format!("echo {number}")).lines(), number.to_string());
        home.status()["pid"].as_u64().unwrap()
    };
    let daemons =
        std::thread::scope(|scope| [1, 2, 3].map(|n| scope.spawn(move || visit(n))).map(|it| it.join().unwrap()));
    assert_eq!(daemons, [visit(4); 3]);
    assert!(home.status()["socket"].as_str().unwrap().starts_with(r"\\.\pipe\shellkeep-"));
}

#[test]
fn a_second_session_reads_output_after_a_restart() {
    let home = Home::new();
    let mut first = home.connect(&[]);
    let id = first.run("for /l %i in (1,1,300) do @echo line %i").id().to_owned();
    let old = home.status()["pid"].clone();
    home.shellkeep(&["stop"]);

    let lines = json!({"executionId": id, "startLine": 150, "endLine": 151});
    let reply = home.connect(&[]).call("get_command_output", lines);
    assert!(reply.lines().contains("line 150\nline 151") && !reply.text.contains("line 152"), "{reply:?}");
    assert_ne!(home.status()["pid"], old);
    assert_eq!(first.run("echo reconnected").lines(), "reconnected");
}

#[test]
fn a_run_outlives_its_daemon_and_the_next_one_follows_it() {
    let home = Home::new();
    let (gate, mut session) = (Gate::new(&home), home.connect(&[]));
    let id = session
        .run_with(&format!("echo before& {}& echo after& exit 6", gate.wait), json!({"background": true}))
        .id()
        .to_owned();
    let mut waiting = gate.reached();
    home.shellkeep(&["stop"]);

    let mut session = home.connect(&[]);
    waiting.write_all(b"go\r\n").unwrap();
    let reply = session.call("get_command_output", json!({"executionId": id, "wait": 40, "startLine": 1}));
    assert!(reply.text.contains("before\nafter") && reply.ending().1 == Some(6), "{reply:?}");
}

#[test]
fn the_next_daemon_stops_a_run_through_its_keepers_pipe() {
    let home = Home::new();
    let gate = Gate::new(&home);
    let id = home.connect(&[]).run_with(&gate.wait, json!({"background": true})).id().to_owned();
    let _waiting = gate.reached();
    home.shellkeep(&["stop"]);

    let reply = home.connect(&[]).call("stop_command", json!({"executionId": id}));
    assert_eq!(reply.ending().1, Some(143), "{reply:?}");
    gate.assert_left();
}

#[test]
fn a_private_daemon_serves_over_stdio() {
    let home = Home::new();
    let mut session = home.connect(&["--private"]);
    assert_eq!(session.run("echo alone").lines(), "alone");
}

#[test]
fn the_daemon_keeps_none_of_its_first_clients_pipes_open() {
    let home = Home::new();
    let (mut shim, (sender, outputs)) = (home.command(SHIM), std::sync::mpsc::channel());
    std::thread::spawn(move || sender.send(shim.output().unwrap()));
    assert!(outputs.recv_timeout(PATIENCE).unwrap().status.success());
    assert_eq!(home.shellkeep(&["stop"]).trim(), "Stopped.");
}

#[test]
fn after_a_crash_the_same_session_finds_its_run() {
    let home = Home::new();
    let (gate, mut session) = (Gate::new(&home), home.connect(&[]));
    let run = session.run_with(&format!("{}& echo survived", gate.wait), json!({"background": true}));
    let mut waiting = gate.reached();
    let daemon = home.status()["pid"].to_string();
    assert!(home.command("taskkill.exe").args(["/f", "/pid", &daemon]).output().unwrap().status.success());
    waiting.write_all(b"go\r\n").unwrap();
    // This waits for a new daemon, by when the shim has seen the old one go.
    home.connect(&[]);
    assert_eq!(session.output(&run, json!({"wait": 40})).has("survived").ending().1, Some(0));
}
