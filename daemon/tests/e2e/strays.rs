//! A run whose keeper has died: its processes are found, and nobody else's.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Reply, Scratch, is_alive, kill};

/// Returns the run with its shell and its keeper.
fn start(scratch: &Scratch, command: &str, arguments: Value) -> (Reply, [u32; 2]) {
    let run = scratch.connect(&[]).run_with(&format!("echo so far; echo $$ >>a; echo $PPID >b; {command}"), arguments);
    scratch.connect(&[]).output(&run, json!({"until": "so far"}));
    scratch.folder_of(&run);
    (run, ["a", "b"].map(|file| scratch.pid_in(file)))
}

#[test]
fn a_run_whose_processes_have_all_died_is_lost_and_not_rerun() {
    let scratch = Scratch::new();
    let (run, [shell, keeper]) = start(&scratch, "exec sleep 300", json!({"background": true}));
    scratch.kill_daemon();
    [keeper, shell].into_iter().for_each(kill);
    let mut client = scratch.connect(&[]);
    assert_eq!(client.output(&run, json!({})).has("so far\n[lost").ending(), ("lost", None));
    client.call_on("stop_command", &run, json!({})).has("No process of it was found");
    assert_eq!(scratch.pid_in("a"), shell);
}

#[test]
fn a_command_that_has_outlived_daemon_and_keeper_still_runs_and_can_be_stopped() {
    for way in ["background", "interactive"] {
        let scratch = Scratch::new();
        let command = "trap '' HUP; sleep 300 & echo $! >c; exec sleep 300";
        let (run, [shell, keeper]) = start(&scratch, command, json!({way: true}));
        let child = scratch.pid_in("c");
        scratch.kill_daemon();
        kill(keeper);
        let mut client = scratch.connect(&[]);
        assert_eq!(client.output(&run, json!({})).has("the process that watched it died").ending(), ("running", None));
        assert_eq!(client.call_on("stop_command", &run, json!({})).has("Stopped.").ending().0, "stopped");
        assert_eq!([shell, child].map(is_alive), [false; 2]);
    }
}

#[test]
fn it_still_times_out() {
    let scratch = Scratch::new();
    let (run, [shell, keeper]) = start(&scratch, "exec sleep 300", json!({"background": true, "timeout": 300}));
    scratch.kill_daemon();
    kill(keeper);
    edit_header(&scratch, &run, |header| header["conditions"]["timeout"]["secs"] = 1.into());
    assert_eq!(scratch.connect(&[]).output(&run, json!({"wait": 50})).ending(), ("timed_out", Some(124)));
    assert!(!is_alive(shell));
}

fn edit_header(scratch: &Scratch, run: &Reply, edit: impl FnOnce(&mut Value)) {
    let file = scratch.folder_of(run).join("run.json");
    let mut header = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    edit(&mut header);
    fs::write(file, header.to_string()).unwrap();
}

/// Naming a younger process in the header stands in for waiting until the system reuses an id.
#[test]
#[cfg(target_os = "linux")]
fn a_stranger_that_has_got_the_id_of_a_runs_process_is_left_alone() {
    for daemon_dies in [false, true] {
        let scratch = Scratch::new();
        let (run, [shell, keeper]) = start(&scratch, "exec sleep 300", json!({"background": true}));
        // Processes are dated to a hundredth of a second.
        scratch.bash("sleep 0.03");
        let mut stranger = scratch.command("setsid").args(["sh", "-c", "echo $$ >c; exec sleep 300"]).spawn().unwrap();
        let id = scratch.pid_in("c");
        edit_header(&scratch, &run, |header| header["leader_pid"] = id.into());
        if daemon_dies {
            edit_header(&scratch, &run, |header| header["keeper_pid"] = id.into());
            scratch.kill_daemon();
        }
        kill(keeper);
        if daemon_dies {
            kill(shell);
        }
        let mut client = scratch.connect(&[]);
        client.output(&run, json!({"wait": 50}));
        client.call_on("stop_command", &run, json!({})).ok();
        crate::harness::eventually("the run's own process to go", || !is_alive(shell));
        assert!(is_alive(id));
        stranger.kill().and_then(|()| stranger.wait()).unwrap();
    }
}
