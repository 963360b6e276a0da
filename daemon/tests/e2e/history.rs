//! Listing, searching, deleting and expiring runs, by tool and by command line.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::harness::{Reply, SHELLKEEP, Scratch, eventually, is_alive, run};

fn ids(listed: &Reply) -> Vec<&str> {
    listed.ok().lines().filter(|line| line.starts_with('2')).map(|line| &line[..20]).collect()
}

#[test]
fn slips_on_the_command_line_are_refused_rather_than_guessed_at() {
    let scratch = Scratch::with_settings("[rules]\ndeny = ['touch']");
    scratch.cli(&["run", "echo", "a b"]);
    for (arguments, complaint) in [
        (&["check", "touch m", "--shell", "bash"][..], "put flags before"),
        (&["run", "echo a", "--timeout", "9"], "put flags before"),
        (&["history", "--delete", "--search", "", "--directory", "."], "is empty"),
    ] {
        let ran = scratch.cli(arguments);
        assert!(ran.code == 1 && ran.stderr.contains(complaint), "{ran:?}");
    }
    assert_eq!(scratch.history().len(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_reply_that_cannot_be_printed_is_no_success() {
    let said = Scratch::new().bash(&format!("{SHELLKEEP} run 'echo a' 2>&1 >/dev/full || echo $?"));
    assert!(said.contains("cannot print the reply") && said.ends_with("125\n"), "{said}");
}

#[test]
fn this_projects_runs_come_first_and_filters_narrow_the_list() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let (old, new) = (client.run("false"), client.run("true"));
    let job = client.run_with("sleep 300", json!({"workingDir": "~", "background": true}));
    let foreign = client.run_with("true", json!({"workingDir": "~"}));
    for _ in ["in their folders", "in the store"] {
        let mut list = |arguments| client.call("list_commands", arguments);
        assert_eq!(ids(&list(json!({}))), [new.id(), old.id(), job.id(), foreign.id()]);
        assert_eq!(ids(list(json!({"limit": 2})).has("there are more")), [new.id(), job.id()]);
        assert_eq!(ids(list(json!({"status": "Failed"})).has("failed (exit 1)")), [old.id()]);
        assert_eq!(ids(&list(json!({"directory": "~"}))), [job.id(), foreign.id()]);
        list(json!({"status": "done"})).has("Use one of: running, completed").error();
        scratch.stop();
    }
}

#[test]
fn search_is_literal_and_covers_commands_and_output() {
    let scratch = Scratch::new();
    crate::harness::write(&scratch.project.join("f"), "error[E0308]: \"a\" OR b* \x1b[1mmis\x1b[0mmatched\n");
    let mut client = scratch.connect(&[]);
    let (stored, live) =
        (client.run("cat f"), client.run_with("seq 90000; cat f; sleep 300", json!({"background": true})));
    client.output(&live, json!({"until": "E0308", "startLine": 1}));
    scratch.history();
    let mut found = |text: &str| ids(&client.call("list_commands", json!({"search": text}))).join(" ");
    for text in ["ERROR[e0308]", "\"a\" OR b*", "mismatched", "cat f", "\"", "b*"] {
        assert_eq!(found(text), format!("{} {}", live.id(), stored.id()), "{text}");
    }
    assert_eq!((found("sleep 3"), found("error OR zebra")), (live.id().to_owned(), String::new()));
}

#[test]
fn run_passes_the_exit_code_on() {
    let scratch = Scratch::new();
    let ended = |arguments: &[&str]| {
        let ran = run(scratch.command(SHELLKEEP).arg("run").args(arguments), b"piped");
        (ran.code, ran.stdout)
    };
    assert_eq!(ended(&["echo hi; cat"]), (0, "hi\n".into()));
    assert_eq!(ended(&["--stdin", "cat"]), (0, "piped\n".into()));
    assert_eq!(ended(&["echo", "-n", "$HOME; x"]), (0, "$HOME; x\n".into()));
    assert_eq!(ended(&["exit 7"]), (7, "COMMAND_FAILED (exit 7)\n".into()));
    assert_eq!(ended(&["--timeout", "0.2", "sleep 300"]).0, 124);
    assert_eq!(ended(&["--deny", "rm", "rm x"]).0, 126);
}

#[test]
fn interrupting_run_ends_its_command() {
    let scratch = Scratch::new();
    let mut running = scratch.command(SHELLKEEP).args(["run", "echo $$ >a; sleep 300"]).spawn().unwrap();
    let shell = scratch.pid_in("a");
    running.kill().unwrap();
    running.wait().unwrap();
    eventually("the command to end", || !is_alive(shell));
}

#[test]
fn output_follows_a_run_until_kill_ends_it() {
    let scratch = Scratch::new();
    let job = scratch.connect(&[]).run_with(
        "echo one; until [ -e go ]; do sleep 0.05; done; echo two; printf half; sleep 300",
        json!({"background": true}),
    );
    let mut follower =
        scratch.command(SHELLKEEP).args(["output", job.id(), "--follow"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "one");
    scratch.bash("touch go");
    assert_eq!(lines.next().unwrap(), "two");
    eventually("the last write", || scratch.cli(&["output", job.id()]).stdout.ends_with("half"));
    assert_eq!(scratch.cli(&["history", "--delete", job.id()]).code, 1);
    assert_eq!(scratch.cli(&["kill", job.id()]).stdout, "Stopped.\n");
    assert_eq!(lines.collect::<Vec<_>>(), ["half"]);
    assert!(follower.wait().unwrap().success());
}

#[test]
fn the_command_line_prints_no_escape_codes_unless_raw() {
    let scratch = Scratch::new();
    let text = "\x1b]0;title\x07\x1b[2Jplain\u{9b}31m";
    scratch.bash(&format!("mkdir '{text}'"));
    let reply = scratch.connect(&[]).run_with(&format!("echo '{text}'"), json!({"workingDir": text}));
    scratch.connect(&["--deny", "rm"]).run(&format!("rm '{text}'"));
    for arguments in [&["history"][..], &["history", "--json"], &["output", reply.id()]] {
        let printed = scratch.cli(arguments).stdout;
        assert!(printed.contains("plain") && !printed.contains(|c: char| c.is_control() && c != '\n'), "{printed:?}");
    }
    assert_eq!(scratch.cli(&["output", reply.id(), "--raw"]).stdout, format!("{text}\n"));
}

#[test]
fn deleted_runs_leave_no_trace_in_the_files() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let [first, ..] = ["echo regrettable", "false", "echo kept"].map(|command| client.run(command));
    assert!(scratch.cli(&["history", "--delete"]).stderr.contains("say what to delete"));
    assert_eq!(scratch.cli(&["history", "--delete", first.id()]).stdout, "Deleted 1 run.\n");
    assert_eq!(scratch.cli(&["history", "--status", "failed", "--delete"]).stdout, "Deleted 1 run.\n");
    assert_eq!(scratch.cli(&["history", "--older-than", "1h", "--delete"]).stdout, "Deleted 0 runs.\n");
    assert_eq!(scratch.json(&["history", "--since", "1h", "--json"]).as_array().unwrap().len(), 1);
    client.output(&first, json!({})).has("has expired").error();
    eventually("the text to go", || !scratch.state_holds("regrettable"));
}

#[test]
fn old_runs_expire_and_live_ones_do_not() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let (live, old) = (client.run_with("echo alive; sleep 300", json!({"background": true})), client.run("echo old"));
    scratch.settings("[history]\nmax_age_days = 0.00001");
    eventually("the run to expire", || {
        client.run("true").ok() == "(no output)" && client.output(&old, json!({})).is_error
    });
    client.output(&old, json!({})).has("has expired");
    client.output(&live, json!({})).has("alive\n[still running");
}

#[test]
fn the_store_stays_under_its_size() {
    let scratch = Scratch::with_settings("[history]\nmax_bytes = '3 MB'");
    let mut client = scratch.connect(&[]);
    let runs: Vec<_> =
        (0..12).map(|_| client.run_with("head -c 600000 /dev/urandom", json!({"compress": false}))).collect();
    scratch.history();
    eventually("the files to shrink", || scratch.status()["storeBytes"].as_u64().unwrap() <= 3_000_000);
    client.output(&runs[0], json!({})).has("has expired").error();
    assert_eq!(scratch.cli(&["output", runs[11].id(), "--raw"]).raw_stdout.len(), 600_000);
}

#[test]
fn an_outside_reader_causes_no_error_and_the_log_shrinks_after_it() {
    let scratch = Scratch::new();
    scratch.cli(&["run", "true"]);
    let reader = rusqlite::Connection::open(scratch.state.join("history.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM runs;").unwrap();
    std::thread::scope(|scope| {
        for mut client in (0..8).map(|_| scratch.connect(&[])) {
            scope.spawn(move || {
                (0..200).for_each(|n| assert_eq!(client.run(&format!("echo {n}")).ok(), format!("{n}\n")))
            });
        }
    });
    assert_eq!(scratch.history().len(), 1601);
    let log_size = || scratch.state.join("history.db-wal").metadata().unwrap().len();
    assert!((1..64 << 20).contains(&log_size()));
    reader.execute_batch("COMMIT").unwrap();
    eventually("the log to shrink", || log_size() == 0);
}
