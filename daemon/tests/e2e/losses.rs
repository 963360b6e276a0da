//! History under stress keeps what it can, and says what it cannot.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use crate::harness::{SHELLKEEP, Scratch, eventually, gate};

const LOCKED: &str = "history cannot be written for now: another program has locked";

fn lock(scratch: &Scratch) -> rusqlite::Connection {
    let other = rusqlite::Connection::open(scratch.state.join("history.db")).unwrap();
    other.busy_timeout(crate::harness::PATIENCE).and_then(|()| other.execute_batch("BEGIN IMMEDIATE")).unwrap();
    other
}

#[test]
fn a_lock_is_told_everywhere_and_costs_no_record_reply_or_count() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--deny", "rm"]);
    let other = lock(&scratch);
    let (ran, refused) = (client.run("echo kept"), client.run("rm x"));
    eventually("the problem", || scratch.problems().contains(LOCKED));
    let read = client.output(&ran, json!({}));
    read.has("kept\n[").has(LOCKED).ok();
    client.run("true").has(LOCKED).ok();
    client.run("rm y").has(LOCKED).error();
    client.call("list_commands", json!({})).has(ran.id()).has(LOCKED);
    client.output(&refused, json!({})).has("may be waiting to be stored").error();
    assert!(scratch.cli(&["doctor"]).stdout.contains(LOCKED) && scratch.cli(&["history"]).stderr.contains(LOCKED));

    drop(other);
    eventually("all to be stored", || scratch.status()["stored"] == 4 && scratch.problems().is_empty());
    let first = scratch.history().pop().unwrap();
    assert_eq!([&first["shownBytes"], &first["fetchedBytes"]], [ran.text.len(), read.text.len()]);
    client.output(&refused, json!({})).has("refused by").lacks(LOCKED);
}

#[test]
fn a_daemon_starts_while_a_lock_puts_off_its_migration() {
    let scratch = Scratch::new();
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/daemon/tests/released/0.1.0/state");
    scratch.bash(&format!("mkdir ../state; cp {released}/history.db {released}/config.toml ../state"));
    let other = lock(&scratch);
    let mut client = scratch.connect(&[]);
    let ran = client.run("echo meanwhile");
    ran.has("meanwhile\n").has(LOCKED).ok();
    drop(other);
    eventually("the store to open", || scratch.problems().is_empty() && scratch.status()["stored"] == 7);
    assert_eq!(client.output(&ran, json!({})).ok(), "meanwhile\n");
}

#[test]
fn more_runs_than_may_wait_are_left_on_the_disk_and_stored_later() {
    let scratch = Scratch::new();
    let mut clients = [(); 4].map(|()| scratch.connect(&[]));
    let other = lock(&scratch);
    std::thread::scope(|scope| {
        for client in &mut clients {
            scope.spawn(|| (0..255).for_each(|_| _ = client.run("true").ok()));
        }
    });
    eventually("the bound", || scratch.problems().contains("too many runs were waiting"));
    drop(other);
    eventually("all to be stored", || scratch.status()["stored"] == 1020);
}

#[test]
fn a_run_that_cannot_be_read_is_set_aside_and_keeps_no_other_out() {
    for restarts in [false, true] {
        let scratch = Scratch::new();
        let mut client = scratch.connect(&["--deny", "rm"]);
        let bad = client.run_with(&format!("seq 1000; {}; exit 3", gate("go")), json!({"until": "^1000$"}));
        fs::create_dir(scratch.folder_of(&bad).join("out.3893.1001")).unwrap();
        fs::write(scratch.folder_of(&bad).join("out.3893.1001/so-that-it-has-a-size"), "").unwrap();
        if restarts {
            scratch.stop();
        }
        scratch.open("go");
        let (later, refused) = (client.run("echo later"), client.run("rm x"));
        eventually("all to be stored", || scratch.status()["stored"] == 3);
        let runs = scratch.history();
        assert_eq!([&runs[0]["executionId"], &runs[1]["shownBytes"]], [&json!(refused.id()), &json!(later.text.len())]);
        let read = client.output(&bad, json!({"startLine": -1}));
        assert_eq!(read.has("1000\n[not all of its output could be read").ending(), ("failed", Some(3)));

        let aside = scratch.state.join("runs/unreadable").join(bad.id());
        eventually("the report", || scratch.problems().contains(aside.to_str().unwrap()));
        assert!(aside.join("out.0.1").exists());
        scratch.cli(&["history", "--delete", bad.id()]);
        assert!(!aside.exists());
    }
}

#[test]
fn a_folder_with_a_damaged_header_is_kept() {
    let scratch = Scratch::new();
    crate::harness::write(&scratch.state.join("runs/v1/a/run.json"), "{\"id\":");
    crate::harness::write(&scratch.state.join("runs/v1/a/out.0.1"), "evidence\n");
    scratch.cli(&["run", "true"]);
    assert!(scratch.problems().contains("runs/unreadable/a") && scratch.state_holds("evidence"));
}

#[test]
fn output_that_was_deleted_does_not_pass_for_none() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let job = client.run_with(&format!("seq 1000; {}", gate("go")), json!({"until": "^1000$"}));
    fs::remove_file(scratch.folder_of(&job).join("out.0.1")).unwrap();
    scratch.open("go");
    let deleted = "some of its output was deleted before it was stored";
    client.output(&job, json!({"wait": 50})).has(deleted);
    assert_eq!(scratch.history()[0]["outputLoss"], deleted);
    assert!(scratch.problems().contains(deleted) && scratch.cli(&["output", job.id()]).stderr.contains(deleted));
    client.output(&job, json!({})).has(deleted);
    client.call("list_commands", json!({})).has("output may be missing");
}

#[test]
fn a_run_that_is_deleted_during_a_read_breaks_off_with_an_error() {
    let scratch = Scratch::new();
    let run = scratch.connect(&[]).run("seq 1000000");
    eventually("the run to be stored", || scratch.status()["stored"] == 1);
    let mut command = scratch.command(SHELLKEEP);
    let mut reader = command.args(["output", run.id()]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    reader.stdout.as_mut().unwrap().read_exact(&mut [0; 10]).unwrap();
    scratch.cli(&["history", "--delete", run.id()]);
    let ended = reader.wait_with_output().unwrap();
    let expired = "it expired or was deleted while it was being read";
    assert!(!ended.status.success() && String::from_utf8_lossy(&ended.stderr).contains(expired), "{:?}", ended.stderr);
    assert!(scratch.problems().contains(expired));
}

#[test]
#[cfg(target_os = "linux")]
fn eviction_writes_in_proportion_to_what_it_removes() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--deny", "rm"]);
    (0..40).for_each(|_| _ = client.run("head -c 375000 /dev/urandom | base64").ok());
    eventually("the store to rest", || {
        let log = scratch.state.join("history.db-wal").metadata().unwrap().len();
        scratch.status()["stored"] == 40 && log == 0 && crate::harness::files_in(&scratch.state.join("runs")).len() < 6
    });
    let (daemon, size) = (scratch.daemon_pid(), scratch.status()["storeBytes"].as_u64().unwrap());
    let written = || {
        let counters = fs::read_to_string(format!("/proc/{daemon}/io")).unwrap();
        counters.lines().find_map(|line| line.strip_prefix("wchar: ")?.parse::<u64>().ok()).unwrap()
    };
    let before = written();
    scratch.settings(&format!("[history]\nmax_bytes = {}", size / 20 * 19));
    (0..10).for_each(|_| _ = client.run("rm x").error());
    eventually("the store to shrink", || scratch.status()["storeBytes"].as_u64() <= Some(size / 20 * 19));
    assert!(written() - before < size / 3, "{} of {size}", written() - before);
    assert!(scratch.history().iter().filter(|run| run["status"] == "completed").count() >= 35);
}
