//! 100,000 commands over 50 connections, to see that everything levels off.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::harness::{Scratch, files_in};
use crate::measure::{field, mebibytes};

const COMMANDS: usize = 100_000;
const CONNECTIONS: usize = 50;
/// A connection is replaced after this many commands, so that sessions come and go too.
const PER_CONNECTION: usize = 200;

pub fn report() {
    // A small store, so that expiry is at work for most of the time.
    let scratch = Scratch::with_settings("[history]\nmax_bytes = '20 MB'");
    scratch.cli(&["run", "true"]);
    let (daemon, started, began) = (scratch.daemon_pid(), AtomicUsize::new(0), Instant::now());
    let work = || {
        let mut client = scratch.connect(&["--deny", "rm"]);
        for turn in 1.. {
            let number = started.fetch_add(1, Ordering::Relaxed);
            match number % 20 {
                _ if number >= COMMANDS => return,
                0 => _ = client.run(&format!("rm {number}")).error(),
                1 => _ = client.run(&format!("echo {number} | cat; exit 3")).has("exit 3").error(),
                2 => {
                    let reply = client.run(&format!("seq {number} {}", number + 99));
                    assert_eq!(client.output(&reply, json!({"endLine": 1})).ok(), format!("{number}\n"));
                }
                _ => assert_eq!(client.run(&format!("echo {number}")).ok(), format!("{number}\n")),
            }
            if turn % PER_CONNECTION == 0 {
                client = scratch.connect(&["--deny", "rm"]);
            }
        }
    };
    let sample = |commands: usize| {
        let megabytes = |name: &str| scratch.state.join(name).metadata().map_or(0, |file| file.len()) as f64 / 1e6;
        println!(
            "{commands:8} {:7} {:6.1} {:11} {:7} {:6.1} {:8.1} {:9}",
            began.elapsed().as_secs(),
            mebibytes(daemon, "status", "VmRSS"),
            std::fs::read_dir(format!("/proc/{daemon}/fd")).unwrap().count(),
            field(daemon, "status", "Threads"),
            megabytes("history.db-wal"),
            megabytes("history.db"),
            files_in(&scratch.state.join("runs")).len(),
        );
    };
    println!("commands seconds    MiB descriptors threads WAL MB store MB run files");
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..CONNECTIONS).map(|_| scope.spawn(work)).collect();
        for mark in (1..10).map(|tenth| tenth * COMMANDS / 10) {
            while started.load(Ordering::Relaxed) < mark && !workers.iter().all(|worker| worker.is_finished()) {
                std::thread::sleep(Duration::from_millis(100));
            }
            sample(mark);
        }
    });
    // Idle threads end after ten seconds.
    std::thread::sleep(Duration::from_secs(12));
    sample(COMMANDS);
    println!("peak: {:.1} MiB", mebibytes(daemon, "status", "VmHWM"));
}
