//! A call, a connection and a flood of output, each against the bare cost of the same work; and memory.

use std::fmt::Write;
use std::time::Duration;

use serde_json::json;

use crate::harness::{SHIM, Scratch, write};
use crate::measure::{mebibytes, medians, print_ratio};

/// An agent pauses between calls, so neither side pays for the other's clean-up.
const PAUSE: Duration = Duration::from_millis(10);
/// Long enough for 100 MB to be archived.
const LONG_PAUSE: Duration = Duration::from_millis(1500);
const KEEPERS: usize = 50;

pub fn write_big_log(scratch: &Scratch) {
    let mut log = String::new();
    for number in 0..1_000_000u64 {
        let line = format!(
            "shard {:02} wrote page {number:07} digest {:016x}",
            number % 23,
            number.wrapping_mul(0x9e37_79b9_7f4a_7c15)
        );
        writeln!(log, "{line:.<99}").unwrap();
    }
    write(&scratch.project.join("big.log"), log);
}

pub fn report(scratch: &Scratch) {
    let bash =
        |command: &str| assert!(scratch.command("/bin/bash").args(["-c", command]).output().unwrap().status.success());
    let mut client = scratch.connect(&[]);
    let mut call = || assert_eq!(client.run("/bin/echo hi").ok(), "hi\n");
    call();
    let daemon = scratch.daemon_pid();
    print_ratio("a call, against bash -c", medians(300, PAUSE, [&mut call, &mut || bash("/bin/echo hi")]));
    let mut connect = || assert_eq!(scratch.connect(&[]).run("/bin/echo hi").ok(), "hi\n");
    print_ratio(
        "connect and first result, against bash -c",
        medians(60, PAUSE, [&mut connect, &mut || bash("/bin/echo hi")]),
    );
    let back_to_back =
        [medians(300, Duration::ZERO, [&mut call])[0], medians(300, Duration::ZERO, [&mut || bash("/bin/echo hi")])[0]];
    print_ratio("calls with no pause, against bash -c", back_to_back);
    std::thread::sleep(LONG_PAUSE);
    let idle = mebibytes(daemon, "status", "VmRSS");

    write_big_log(scratch);
    let mut flood = || _ = client.run("cat big.log").has("page 0999999").ok();
    print_ratio(
        "100 MB, against cat through a pipe to a file",
        medians(5, LONG_PAUSE, [&mut flood, &mut || bash("cat big.log | cat >copy.log")]),
    );
    println!("daemon: {idle:.1} MiB idle, {:.1} MiB at peak", mebibytes(daemon, "status", "VmHWM"));
    let shim_size = std::fs::metadata(SHIM).unwrap().len() / 1024;
    println!("shim: {:.1} MiB at peak, {shim_size} KiB on disk", mebibytes(client.shim.id(), "status", "VmHWM"));
    println!("tools/list: {} bytes", client.request("tools/list", json!({}))["result"].to_string().len());

    let mut keeper_peak = |bytes: &str| {
        let command = format!("head -c {bytes} big.log; grep VmHWM /proc/$PPID/status");
        let reply = client.run_with(&command, json!({"interactive": true, "until": "VmHWM"}));
        reply.text.split("VmHWM:").last().unwrap().split_whitespace().next().unwrap().parse::<f64>().unwrap() / 1024.0
    };
    println!(
        "a terminal's keeper: {:.1} MiB at peak after 1 MB, {:.1} after 100 MB",
        keeper_peak("1M"),
        keeper_peak("100M")
    );
    let [on_terminal, on_pipe] = [true, false].map(|it| json!({"interactive": it, "until": "page 0999999"}));
    let mut other = scratch.connect(&[]);
    let mut floods = [(&mut client, on_terminal), (&mut other, on_pipe)]
        .map(|(client, arguments)| move || _ = client.run_with("cat big.log", arguments.clone()).has(" matches"));
    let [on_terminal, on_pipe] = &mut floods;
    print_ratio("100 MB on a terminal, against a pipe", medians(3, LONG_PAUSE, [on_terminal, on_pipe]));

    let start = |number| {
        client.run_with(&format!("echo $PPID >keeper{number}; echo up; sleep 300"), json!({"background": true}));
        scratch.pid_in(&format!("keeper{number}"))
    };
    let keepers: Vec<u32> = (0..KEEPERS).map(start).collect();
    let mean = |name| keepers.iter().map(|pid| mebibytes(*pid, "smaps_rollup", name)).sum::<f64>() / KEEPERS as f64;
    println!(
        "each of {KEEPERS} keepers: {:.2} MiB with shared pages divided, {:.1} MiB resident",
        mean("Pss"),
        mean("Rss")
    );
    scratch.cli(&["stop", "--all"]);
}
