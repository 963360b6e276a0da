//! A hostile machine: races, missing files, damage and a full disk.

use std::collections::HashSet;

use serde_json::json;

use crate::harness::{SHELLKEEP, SHIM, Scratch, eventually, is_alive, run, write};

/// Starts the shims together, and returns how many daemons served them.
fn race(scratch: &Scratch, shims: usize) -> usize {
    let status = format!("{SHELLKEEP} status --json");
    let daemon =
        || serde_json::from_str::<serde_json::Value>(scratch.connect(&[]).run(&status).ok()).unwrap()["pid"].as_u64();
    std::thread::scope(|scope| {
        let racers: Vec<_> = (0..shims).map(|_| scope.spawn(daemon)).collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).collect::<HashSet<_>>().len()
    })
}

#[test]
fn fifty_shims_on_a_cold_start_share_one_daemon() {
    let scratch = Scratch::new();
    assert_eq!((race(&scratch, 50), scratch.history().len()), (1, 50));
}

#[test]
fn a_stale_or_deleted_socket_is_mended_and_runs_go_on() {
    let scratch = Scratch::new();
    scratch.cli(&["run", "--background", "echo $$ >>a; sleep 300"]);
    scratch.kill_daemon();
    assert_eq!(race(&scratch, 10), 1);
    let daemon = scratch.daemon_pid();
    std::fs::remove_file(scratch.state.join("daemon.sock")).unwrap();
    assert_eq!((race(&scratch, 10), scratch.daemon_pid()), (1, daemon));
    assert!(is_alive(scratch.pid_in("a")) && scratch.status()["running"] == 1);
}

#[test]
fn a_home_too_long_for_a_socket_address_works() {
    let mut scratch = Scratch::new();
    let home = scratch.root.join("h".repeat(150));
    std::fs::create_dir(&home).unwrap();
    scratch.env.remove("SHELLKEEP_HOME");
    scratch.set("HOME", home);
    let mut client = scratch.connect(&[]);
    let job = client.run_with("sleep 300", json!({"background": true}));
    scratch.kill_daemon();
    assert_eq!(race(&scratch, 10), 1);
    assert_eq!(client.call_on("stop_command", &job, json!({})).ending(), ("stopped", Some(143)));
}

#[test]
fn a_deleted_state_folder_ends_its_daemon_and_runs_and_a_new_one_starts() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let run = client.run_with("echo $$ >a; sleep 300", json!({"background": true}));
    let old = [scratch.daemon_pid(), scratch.pid_in("a")];
    eventually("the deletion", || std::fs::remove_dir_all(&scratch.state).is_ok());
    assert_eq!(scratch.connect(&[]).run("echo new").ok(), "new\n");
    eventually("the old processes to end", || !old.into_iter().any(is_alive));
    assert_eq!(client.run("echo again").ok(), format!("again\n[{} has ended, and is not in the history]", run.id()));
    assert_eq!(scratch.history().len(), 2);
}

#[test]
fn a_daemon_that_cannot_start_says_why_on_the_shims_stderr() {
    let scratch = Scratch::new();
    write(&scratch.root.join("file"), "");
    for (name, value, problem) in [
        ("SHELLKEEP_HOME", scratch.root.join("file/state"), "cannot use"),
        ("SHELLKEEP_HTTP", "0.0.0.0:0".into(), "not a loopback address"),
    ] {
        let ran = run(scratch.command(SHIM).env(name, value), b"");
        assert!(
            ran.code != 0 && ran.stderr.contains("the daemon cannot start") && ran.stderr.contains(problem),
            "{ran:?}"
        );
    }
}

#[test]
fn a_second_foreground_daemon_is_refused() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    assert!(scratch.cli(&["serve"]).stderr.contains("already running"));
    client.run("true").ok();
}

#[test]
fn a_damaged_database_is_set_aside_whole_and_reported() {
    // The header, which is met on opening, and a table, which is met by a later query.
    for damaged in [0..100, 2 * 4096..12 * 4096] {
        let scratch = Scratch::new();
        scratch.cli(&["run", "echo old"]);
        scratch.stop();
        let database = scratch.state.join("history.db");
        let mut bytes = std::fs::read(&database).unwrap();
        bytes[damaged.clone()].fill(0x55);
        write(&database, &bytes);

        let mut client = scratch.connect(&[]);
        let reply = client.run("echo new");
        let problem = || {
            Some(
                serde_json::from_str::<serde_json::Value>(&scratch.cli(&["status", "--json"]).stdout).ok()?["problems"]
                    [0]
                .as_str()?
                .to_owned(),
            )
        };
        eventually("the report", || {
            !client.run("true").is_error && problem().is_some_and(|said| said.contains("set aside as "))
        });
        let kept = std::fs::read(problem().unwrap().split_once("set aside as ").unwrap().1).unwrap();
        assert_eq!(kept[damaged.clone()], bytes[damaged]);
        assert_eq!(client.output(&reply, json!({})).ok(), "new\n");
    }
}

#[test]
fn a_database_from_a_newer_version_is_refused_untouched() {
    let scratch = Scratch::new();
    scratch.cli(&["run", "true"]);
    scratch.stop();
    let database = scratch.state.join("history.db");
    rusqlite::Connection::open(&database).unwrap().execute_batch("PRAGMA user_version = 999").unwrap();
    let before = std::fs::read(&database).unwrap();
    let ran = run(&mut scratch.command(SHIM), b"");
    assert!(ran.code != 0 && ran.stderr.contains("written by a newer shellkeep"), "{ran:?}");
    assert!(std::fs::read(&database).unwrap() == before);
}

/// `KILLS=200` makes it the long version.
#[test]
fn kills_at_random_moments_lose_nothing_and_repeat_nothing() {
    let kills: u32 = std::env::var("KILLS").map_or(12, |count| count.parse().unwrap());
    let (scratch, is_done) = (Scratch::new(), std::sync::atomic::AtomicBool::new(false));
    let work = |worker: usize| {
        let (mut client, mut seen) = (scratch.connect(&[]), Vec::new());
        for number in (0..).take_while(|_| !is_done.load(std::sync::atomic::Ordering::Relaxed)) {
            let (name, code) = (format!("{worker}.{number}"), number % 3);
            let reply = client.run(&format!("echo {name} $$ $PPID >>ran; sleep 0.0{code}; echo {name}; exit {code}"));
            if reply.meta.is_null() {
                assert!(reply.text.contains("went away") || reply.text.contains("did not run"), "{}", reply.text);
            } else {
                assert_eq!(reply.has(&name).ending().1, Some(code));
                seen.push((reply, name, code));
            }
        }
        seen
    };
    let seen: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..4).map(|worker| scope.spawn(move || work(worker))).collect();
        let mut random: u64 = 0x5eed;
        for _ in 0..kills {
            random = random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            eventually("a daemon", || scratch.cli(&["status"]).code == 0);
            let daemon = scratch.daemon_pid();
            std::thread::sleep(std::time::Duration::from_millis((random >> 33) % 400));
            crate::harness::kill(daemon);
        }
        is_done.store(true, std::sync::atomic::Ordering::Relaxed);
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });

    let ran = std::fs::read_to_string(scratch.project.join("ran")).unwrap();
    let ran: Vec<Vec<&str>> = ran.lines().map(|line| line.split(' ').collect()).collect();
    assert_eq!(ran.iter().map(|line| line[0]).collect::<HashSet<_>>().len(), ran.len(), "a command ran twice");
    eventually("every run to be recorded", || {
        scratch.history().iter().filter(|run| run["exitCode"].is_i64()).count() == ran.len()
    });
    let mut client = scratch.connect(&[]);
    for (reply, name, code) in &seen {
        let fetched = client.output(reply, json!({"startLine": 1}));
        assert_eq!((fetched.ok(), fetched.ending().1), (&*format!("{name}\n"), Some(*code)));
    }
    scratch.stop();
    // Process ids are reused over a long run, so only the latest are looked up.
    eventually("every process to end", || {
        !ran.iter().rev().take(200).flat_map(|line| &line[1..]).any(|pid| is_alive(pid.parse().unwrap()))
    });
    assert_eq!(crate::harness::files_in(&scratch.state.join("runs")), [""; 0].map(std::path::PathBuf::from));
    let database = rusqlite::Connection::open(scratch.state.join("history.db")).unwrap();
    assert_eq!(database.query_row("PRAGMA integrity_check", [], |row| row.get(0)), Ok("ok".to_owned()));
    println!("{kills} kills, {} commands ran, {} results were seen", ran.len(), seen.len());
}

#[cfg(target_os = "linux")]
#[test]
fn every_limit_refuses_under_a_memory_cap() {
    let scratch = Scratch::with_settings("[limits]\noutput_bytes = '1 MB'\nconcurrent_runs = 3");
    let capped = ["-c", "ulimit -d 131072; exec $0 --deny rm --timeout 600", SHIM];
    let mut client = crate::harness::Client::connect(scratch.command("bash").args(capped));
    let (daemon, megabyte) = (scratch.daemon_pid(), "x".repeat(1 << 20));

    client.send_bytes(br#"{"jsonrpc":"2.0","method":"ping","params":{"a":""#);
    (0..140).for_each(|_| client.send_bytes(megabyte.as_bytes()));
    client.send_bytes(b"\"},\"id\":9000}\n");
    client.finish(9000).has("limits.request_bytes").error();
    client.run(&megabyte.repeat(15)).has("limits.command_bytes").error();
    client.run_with("true", json!({"stdin": vec![0; 2_000_000]})).has("20000 JSON values").error();
    client.call("list_commands", json!({"search": megabyte})).has("the limit is 1000").error();
    client.run_with("true", json!({"until": megabyte})).has("the limit is 4000").error();
    client.run(&"$(".repeat(50_000)).has("64 deep").error();
    client.run("head -c 140000000 /dev/zero; echo; echo end").has("not stored").has("\nend\n").ok();
    let jobs = [(); 4].map(|()| client.run_with("sleep 300", json!({"background": true})));
    jobs[3].has("limits.concurrent_runs").error();
    client.output(&jobs[0], json!({"search": "(a{1000}){1000}"})).has("size limit").error();
    assert_eq!(scratch.daemon_pid(), daemon);
}
