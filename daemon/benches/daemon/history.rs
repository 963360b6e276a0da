//! Listing, searching and reading, and then the figures of `speed`, with 100,000 stored runs.

use std::time::Duration;

use chrono::{TimeDelta, Utc};
use serde_json::json;
use shellkeep::model::{Chunk, Record, RunId, Savings, Status};
use shellkeep::store::{Sent, Store};

use crate::harness::Scratch;
use crate::measure::medians;

const RUNS: i64 = 100_000;

/// Through the store's own writer: running this many commands is the soak's job.
fn fill(scratch: &Scratch) {
    shellkeep::sys::make_private_folder(&scratch.state).unwrap();
    let mut writer = Store::at(&scratch.state.join("history.db")).open().unwrap();
    let first = Utc::now() - TimeDelta::seconds(RUNS + 60);
    for number in 0..RUNS {
        let lines = (0..8).map(|test| format!("test module_{}::case_{:x} ... ok\n", number % 97, number * 7919 + test));
        let output: String = lines.chain([format!("test result: ok. 8 passed; marker-{number}-end\n")]).collect();
        let (chunk, started_at) = (Chunk::whole(output.as_bytes()), first + TimeDelta::seconds(number));
        let record = Record {
            id: RunId::first_at(started_at),
            command: format!("cargo test module_{}", number % 97),
            directory: match number {
                0 => scratch.project.join("oldest"),
                _ if number % 2 == 0 => scratch.project.join(format!("crate{}", number % 20)),
                _ => scratch.home.clone(),
            },
            shell: "bash".into(),
            session: "benchmark".into(),
            status: if number % 10 == 0 { Status::Failed } else { Status::Completed },
            exit_code: Some(i32::from(number % 10 == 0)),
            started_at,
            ended_at: Some(started_at),
            extent: chunk.extent(),
            ..Record::default()
        };
        let savings = Savings { raw_bytes: chunk.end(), shown_bytes: 60, fetched_bytes: 0 };
        writer.add_delivery(record.id, savings, Some(&Sent::now("test result: ok. 8 passed".into(), true))).unwrap();
        writer.add_run(&record, &chunk).unwrap();
        if number % 50 == 0 {
            writer.commit().unwrap();
        }
    }
    writer.commit().unwrap();
}

pub fn report() {
    let scratch = Scratch::new();
    fill(&scratch);
    crate::speed::report(&scratch);

    let mut client = scratch.connect(&[]);
    let big = client.run("cat big.log");
    while scratch.json(&["history", "--json", "-n", "1"])[0]["shownBytes"] == 0 {}
    std::thread::sleep(Duration::from_secs(2));
    println!(
        "{} runs in {} MB",
        scratch.status()["stored"],
        scratch.status()["storeBytes"].as_u64().unwrap() / 1_000_000
    );
    let range = json!({"executionId": big.id(), "startLine": 500_001, "endLine": 500_050});
    for (what, tool, arguments, expected) in [
        ("list", "list_commands", json!({}), "cat big.log"),
        ("list one status in one folder", "list_commands", json!({"status": "failed", "directory": "."}), "failed"),
        ("search, one old match", "list_commands", json!({"search": "marker-1234-end"}), "module_70"),
        ("search, every run matches", "list_commands", json!({"search": "test result: ok"}), "cargo test"),
        ("search, no match", "list_commands", json!({"search": "segmentation fault"}), "No commands"),
        ("search, two characters, no match", "list_commands", json!({"search": "zq"}), "No commands"),
        (
            "search, all match, none in the folder",
            "list_commands",
            json!({"search": "passed", "directory": "none"}),
            "No commands",
        ),
        (
            "search, all match, the oldest in the folder",
            "list_commands",
            json!({"search": "passed", "directory": "oldest"}),
            "module_0",
        ),
        ("50 lines from the middle of 100 MB", "get_command_output", range, "page 0500000"),
        (
            "regex search through 100 MB",
            "get_command_output",
            json!({"executionId": big.id(), "search": "page 07{6}"}),
            "777778:",
        ),
    ] {
        let mut work = || _ = client.call(tool, arguments.clone()).has(expected).ok();
        println!("{what:46} {:.1?}", medians(11, Duration::from_millis(10), [&mut work])[0]);
    }
}
