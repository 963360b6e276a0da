//! Every call returns, and no process is left: timeouts, cancellation, children and stopping.

use serde_json::json;

use crate::harness::{Scratch, eventually, is_alive, kill};

/// A background job, a pipeline member and one that ignores TERM, each recording its id.
const TREE: &str = "echo begun; sh -c 'echo $$ >a; exec sleep 300' & \
    sh -c 'trap \"\" TERM; echo $$ >b; while :; do sleep 1; done' & sh -c 'echo $$ >c; exec sleep 300' | cat";

fn survivors(scratch: &Scratch, files: &[&str]) -> Vec<u32> {
    files.iter().map(|file| scratch.pid_in(file)).filter(|pid| is_alive(*pid)).collect()
}

#[test]
fn a_timeout_ends_the_whole_tree_and_keeps_the_output() {
    let scratch = Scratch::new();
    let reply = scratch.connect(&[]).run_with(TREE, json!({"timeout": 2}));
    assert!(reply.error().starts_with("TIMEOUT (exit 124)\nbegun\n"), "{}", reply.text);
    assert_eq!((reply.ending(), survivors(&scratch, &["a", "b", "c"])), (("timed_out", Some(124)), vec![]));
}

#[test]
fn the_timeout_flag_sets_the_default() {
    let scratch = Scratch::new();
    scratch.connect(&["--timeout", "0.3"]).run("sleep 300").has("TIMEOUT (exit 124)").has("after 0.3 s");
}

#[test]
fn cancelling_ends_the_whole_tree() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let call = client.begin("execute_command", json!({"command": TREE}));
    let pids = ["a", "b", "c"].map(|file| scratch.pid_in(file));
    client.notify("notifications/cancelled", json!({"requestId": call}));
    eventually("the tree to end", || !pids.into_iter().any(is_alive));
    eventually("the record", || scratch.history()[0]["status"] == "stopped");
    assert_eq!(client.run("echo next").ok(), "next\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_descendant_in_a_session_of_its_own_is_ended_too() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let reply = client.run("(setsid sh -c 'echo $$ >a; exec sleep 300' >/dev/null 2>&1 &); echo left");
    reply.has("left\n[a child process is still running");
    scratch.pid_in("a");
    client.call_on("stop_command", &reply, json!({})).has("Stopped.").ok();
    assert_eq!(survivors(&scratch, &["a"]), [0; 0]);
}

#[test]
fn a_child_that_holds_the_pipe_does_not_hold_the_call() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let command = "(until [ -e go ]; do sleep 0.05; done; for i in 1 2 3; do echo tick; done) & echo ready";
    let reply = client.run(command);
    assert!(reply.has(reply.id()).ok().starts_with("ready\n[a child process is still running"));
    assert_eq!(reply.ending(), ("completed", Some(0)));
    client.call("list_commands", json!({"status": "running"})).has("completed, child running");
    scratch.bash("touch go");
    assert_eq!(client.output(&reply, json!({"wait": 50})).ok(), "tick\ntick\ntick\n[exit 0]");
}

#[test]
fn a_client_that_disconnects_stops_nothing() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    client.begin("execute_command", json!({"command": "echo $$ >a; sleep 6; echo finished"}));
    scratch.pid_in("a");
    drop(client);
    eventually("the session to end", || scratch.status()["sessions"] == 0);
    eventually("the run to end", || scratch.history()[0]["status"] != "running");
    assert_eq!(scratch.history()[0]["status"], "completed");
}

#[test]
fn a_killed_keeper_loses_the_result_but_not_the_output_and_leaves_no_process() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let command = "echo so far; sleep 0.2; echo $$ >shell; echo $PPID >keeper; sleep 300; :";
    let call = client.begin("execute_command", json!({"command": command}));
    kill(scratch.pid_in("keeper"));
    let reply = client.finish(call);
    assert_eq!(reply.has("EXECUTION_ERROR\nso far\n").has("unknown").ending(), ("lost", None));
    eventually("the shell to end", || !is_alive(scratch.pid_in("shell")));
    assert_eq!(client.run("echo next").ok(), "next\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_keeper_leaves_no_process_of_another_group_or_session() {
    let command = "trap '' HUP; setsid sleep 300 & echo $! >apart; (set -m; sleep 300 & echo $! >orphan); \
        sleep 0.2; echo $PPID >keeper; wait";
    for on_terminal in [false, true] {
        let scratch = Scratch::new();
        let mut client = scratch.connect(&[]);
        let bystander = client.run_with("sleep 300", json!({"background": true}));
        client.begin("execute_command", json!({"command": command, "interactive": on_terminal}));
        let [apart, orphan, keeper] = ["apart", "orphan", "keeper"].map(|file| scratch.pid_in(file));
        kill(keeper);
        eventually("both to end", || !is_alive(orphan) && !is_alive(apart));
        assert_eq!(client.output(&bystander, json!({})).ending(), ("running", None));
    }
}

#[test]
fn calls_on_one_connection_run_at_once() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let waiting =
        client.begin("execute_command", json!({"command": "until [ -e go ]; do sleep 0.05; done; echo first"}));
    client.run("touch go").ok();
    assert_eq!(client.finish(waiting).ok(), "first\n");
}

#[test]
fn runs_past_the_limit_are_refused_until_one_ends() {
    let scratch = Scratch::with_settings("[limits]\nconcurrent_runs = 2");
    let mut client = scratch.connect(&[]);
    let [first, _] = [(); 2].map(|()| client.run_with("sleep 300", json!({"background": true})));
    client.run("true").has("2 commands are running").has("limits.concurrent_runs").error();
    client.call_on("stop_command", &first, json!({})).ok();
    client.run("true").ok();
}

#[test]
fn commands_get_the_clients_umask_default_signals_and_no_stray_descriptors() {
    let scratch = Scratch::new();
    let start = format!("umask 027; trap '' INT; exec 7</dev/null; exec {}", crate::harness::SHIM);
    let mut client = crate::harness::Client::connect(scratch.command("bash").args(["-c", &start]));
    assert_eq!(client.run("umask; trap").ok(), "0027\n");
    assert_eq!(client.run("for n in $(seq 3 9); do { : <&$n; } 2>/dev/null && echo $n; done; :").ok(), "(no output)");
}
