//! Runs and sessions outlive the daemon.

use serde_json::json;

#[cfg(target_os = "linux")]
use crate::harness::SHIM;
use crate::harness::{Client, SHELLKEEP, Scratch, eventually, gate, is_alive, kill};

#[test]
fn a_result_that_was_seen_survives_kill_9() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--deny", "rm"]);
    let daemon = scratch.daemon_pid();
    let (refused, failed) = (client.run("rm x"), client.run("echo evidence; exit 3"));
    kill(daemon);
    let mut second = scratch.connect(&[]);
    assert_eq!(second.output(&failed, json!({})).ok(), "evidence\n[exit 3]");
    assert_eq!(second.output(&refused, json!({})).ending(), ("blocked", None));
}

#[test]
fn a_run_goes_on_and_is_adopted_whole() {
    for end_daemon in [Scratch::kill_daemon, Scratch::stop] {
        let scratch = Scratch::new();
        let mut client = scratch.connect(&[]);
        let command = format!(
            "echo x >>runs; echo before; {}; echo between; echo $$ >a; read -r word; echo $word; exit 6",
            gate("go")
        );
        let run = client.run_with(&command, json!({"interactive": true}));
        client.output(&run, json!({"until": "before", "startLine": 1}));
        end_daemon(&scratch);
        scratch.bash("touch go");
        scratch.pid_in("a");
        let typed = client.call_on("send_input", &run, json!({"input": "after", "wait": 50}));
        assert_eq!(typed.ok(), "COMMAND_FAILED (exit 6)\nbetween\nafter\nafter\n[exit 6]");
        assert_eq!(scratch.bash("cat runs"), "x\n");
    }
}

#[test]
fn a_run_times_out_with_no_daemon() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = client.run_with("echo $$ >a; sleep 300", json!({"background": true, "timeout": 2}));
    scratch.kill_daemon();
    eventually("the timeout", || !is_alive(scratch.pid_in("a")));
    assert_eq!(client.output(&run, json!({"wait": 50})).ending(), ("timed_out", Some(124)));
}

#[test]
fn a_call_in_flight_is_answered_and_never_sent_again() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let begin = |client: &mut Client, file: &str| {
        let call = client.begin("execute_command", json!({"command": format!("echo $$ >>{file}; {}", gate("go"))}));
        scratch.pid_in(file);
        call
    };
    let call = begin(&mut client, "a");
    scratch.kill_daemon();
    client.finish(call).has("list_commands").error();
    let call = begin(&mut client, "b");
    scratch.stop();
    client.finish(call).has("[still running, executionId").ok();
    scratch.bash("touch go");
    eventually("both to end", || scratch.history().iter().map(|run| &run["status"]).eq(["completed"; 2]));
    assert_eq!(scratch.bash("cat a b").lines().count(), 2);
}

#[test]
fn a_session_keeps_its_folder_variables_and_rules() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--deny", "rm"]);
    client.run_with("mkdir sub; cd sub; export FRUIT=fig", json!({"persist": true})).ok();
    for end_daemon in [Scratch::kill_daemon, Scratch::stop] {
        end_daemon(&scratch);
        assert_eq!(client.run("echo $FRUIT ${PWD##*/}").ok(), "fig sub\n");
        client.run("rm x").has("COMMAND_BLOCKED");
    }
    assert!(client.passed.is_empty(), "the client noticed: {:?}", client.passed);
}

#[test]
fn stop_all_ends_runs_even_those_of_an_earlier_daemon() {
    let scratch = Scratch::new();
    scratch.cli(&["run", "--background", "echo $$ >a; sleep 300"]);
    let (daemon, shell) = (scratch.daemon_pid(), scratch.pid_in("a"));
    scratch.stop();
    assert_eq!([daemon, shell].map(is_alive), [false, true]);
    scratch.cli(&["stop", "--all"]);
    assert!(!is_alive(shell));
    assert_eq!(scratch.cli(&["stop"]).stdout, "No daemon is running.\n");
}

/// Copies of both binaries that differ only in calling themselves version 9.
#[cfg(target_os = "linux")]
fn newer_shim(scratch: &Scratch) -> std::path::PathBuf {
    let tag = b"shellkeep-version=";
    for (program, name) in [(SHELLKEEP, "shellkeep"), (SHIM, "shellkeep-shim")] {
        let (mut bytes, copy) = (std::fs::read(program).unwrap(), scratch.root.join(name));
        let versions = memchr::memmem::find_iter(&bytes, &[tag, env!("CARGO_PKG_VERSION").as_bytes()].concat())
            .collect::<Vec<_>>();
        versions.into_iter().for_each(|at| bytes[at + tag.len()] = b'9');
        crate::harness::write_program(&copy, "");
        crate::harness::write(&copy, bytes);
    }
    eventually("the copy to be free", || scratch.command(scratch.root.join("shellkeep")).arg("-V").output().is_ok());
    scratch.root.join("shellkeep-shim")
}

#[cfg(target_os = "linux")]
#[test]
fn a_newer_shim_takes_over_and_an_older_one_never_takes_back() {
    let scratch = Scratch::new();
    let mut older = scratch.connect(&[]);
    let job = older.run_with(&format!("{}; echo finished", gate("go")), json!({"background": true}));
    let newer = Client::connect(&mut scratch.command(newer_shim(&scratch)));
    let upgraded = scratch.status();
    assert!(upgraded["version"].as_str().unwrap().starts_with('9'));

    let mut late = scratch.connect(&[]);
    late.run("touch go").ok();
    assert_eq!(older.output(&job, json!({"wait": 50})).ok(), "finished\n[exit 0]");
    assert_eq!(scratch.status()["pid"], upgraded["pid"]);
    eventually("the reports", || {
        newer.stderr().contains("replacing daemon") && late.stderr().contains("is using daemon 9")
    });
}

#[test]
fn a_run_cannot_start_the_daemon_that_would_then_belong_to_it() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let job =
        client.run_with(&format!("{}; {SHELLKEEP} run true; echo $$ >a", gate("go")), json!({"background": true}));
    scratch.stop();
    scratch.bash("touch go");
    scratch.pid_in("a");
    client.output(&job, json!({"wait": 50})).has("from inside a run").has("[exit 0]");
}
