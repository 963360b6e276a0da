use std::io::Write;

use serde_json::json;

use crate::gate::Gate;
use crate::home::Home;

#[test]
fn the_first_shims_start_one_daemon_that_outlives_them() {
    let home = Home::new();
    let visit = |number: u32| {
        let mut session = home.session("cmd", &[]);
        assert_eq!(session.run(&format!("echo {number}")).output(), number.to_string());
        session.close();
        home.status()["pid"].as_u64().unwrap()
    };
    let daemons = std::thread::scope(|scope| [1, 2, 3].map(|n| scope.spawn(move || visit(n))).map(|it| it.join().unwrap()));
    assert_eq!(daemons, [visit(4); 3]);
    assert!(home.status()["socket"].as_str().unwrap().starts_with(r"\\.\pipe\shellkeep-"));
}

#[test]
fn a_second_session_reads_output_after_a_restart() {
    let home = Home::new();
    let mut first = home.session("cmd", &[]);
    let id = first.run("for /l %i in (1,1,300) do @echo line %i").id;
    let old = home.status()["pid"].clone();
    home.shellkeep(&["stop"]);

    let lines = json!({"executionId": id, "startLine": 150, "endLine": 151});
    let reply = home.session("cmd", &[]).call("get_command_output", lines);
    assert!(reply.output().contains("line 150\nline 151") && !reply.text.contains("line 152"), "{reply:?}");
    assert_ne!(home.status()["pid"], old);
    assert_eq!(first.run("echo reconnected").output(), "reconnected");
}

#[test]
fn a_run_outlives_its_daemon_and_the_next_one_follows_it() {
    let home = Home::new();
    let (gate, mut session) = (Gate::new(&home), home.session("cmd", &[]));
    let id = session.run_with(&format!("echo before& {}& echo after& exit 6", gate.wait), json!({"background": true})).id;
    let mut waiting = gate.reached();
    home.shellkeep(&["stop"]);

    let mut session = home.session("cmd", &[]);
    waiting.write_all(b"go\r\n").unwrap();
    let reply = session.call("get_command_output", json!({"executionId": id, "wait": 40, "startLine": 1}));
    assert!(reply.text.contains("before\nafter") && reply.exit_code == Some(6), "{reply:?}");
}

#[test]
fn the_next_daemon_stops_a_run_through_its_keepers_pipe() {
    let home = Home::new();
    let gate = Gate::new(&home);
    let id = home.session("cmd", &[]).run_with(&gate.wait, json!({"background": true})).id;
    let _waiting = gate.reached();
    home.shellkeep(&["stop"]);

    let reply = home.session("cmd", &[]).call("stop_command", json!({"executionId": id}));
    assert_eq!(reply.exit_code, Some(143), "{reply:?}");
    gate.assert_left();
}

#[test]
fn a_private_daemon_serves_over_stdio() {
    let home = Home::new();
    let mut session = home.session("cmd", &["--private"]);
    assert_eq!(session.run("echo alone").output(), "alone");
    session.close();
}
