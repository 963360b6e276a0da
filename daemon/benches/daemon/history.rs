//! With 100,000 stored runs: listing and searching, the figures of `speed`, and then reading its large outputs.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Client, Scratch};
use crate::measure::medians;
use crate::stored::{fill, print_sizes};

const NONE: &str = "No commands found.";

pub fn report() {
    let scratch = Scratch::new();
    fill(&scratch, 100_000, |number| {
        let lines = (0..8).map(|test| format!("test module_{}::case_{:x} ... ok\n", number % 97, number * 7919 + test));
        lines.chain([format!("test result: ok. 8 passed; marker-{number}-end\n")]).collect()
    });
    print_sizes(&scratch);

    let mut client = scratch.connect(&[]);
    for (what, arguments, expected) in [
        ("list", json!({}), "cargo test"),
        ("list one status in one folder", json!({"status": "failed", "directory": "."}), "failed"),
        ("search, one old match", json!({"search": "marker-1234-end"}), "module_70"),
        ("search, every run matches", json!({"search": "test result: ok"}), "cargo test"),
        ("search, no match", json!({"search": "segmentation fault"}), NONE),
        ("search, two characters, no match", json!({"search": "zq"}), NONE),
        ("search, two common letters, no match", json!({"search": "tk"}), NONE),
        ("search, all match, none in the folder", json!({"search": "passed", "directory": "none"}), NONE),
        ("search, all match, the oldest in the folder", json!({"search": "passed", "directory": "oldest"}), "module_0"),
    ] {
        time(&mut client, what, "list_commands", arguments, expected);
    }
    scratch.stop();
    crate::speed::report(&scratch);

    let big = client.run("cat big.log");
    while scratch.json(&["history", "--json", "-n", "1"])[0]["shownBytes"] == 0 {}
    std::thread::sleep(Duration::from_secs(2));
    print_sizes(&scratch);
    time(&mut client, "search, no match", "list_commands", json!({"search": "segmentation fault"}), NONE);
    let range = json!({"executionId": big.id(), "startLine": 500_001, "endLine": 500_050});
    time(&mut client, "50 lines from the middle of 100 MB", "get_command_output", range, "page 0500000");
    let regex = json!({"executionId": big.id(), "search": "page 07{6}"});
    time(&mut client, "regex search through 100 MB", "get_command_output", regex, "777778:");
}

fn time(client: &mut Client, what: &str, tool: &str, arguments: Value, expected: &str) {
    let mut work = || _ = client.call(tool, arguments.clone()).has(expected).ok();
    println!("{what:46} {:.1?}", medians(11, Duration::from_millis(10), [&mut work])[0]);
}
