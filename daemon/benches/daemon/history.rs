//! Listing, searching and reading, and then the figures of `speed`, with 100,000 stored runs.

use std::time::Duration;

use serde_json::json;

use crate::harness::Scratch;
use crate::measure::medians;
use crate::stored::{fill, print_sizes};

pub fn report() {
    let scratch = Scratch::new();
    fill(&scratch, 100_000, |number| {
        let lines = (0..8).map(|test| format!("test module_{}::case_{:x} ... ok\n", number % 97, number * 7919 + test));
        lines.chain([format!("test result: ok. 8 passed; marker-{number}-end\n")]).collect()
    });
    print_sizes(&scratch);
    crate::speed::report(&scratch);

    let mut client = scratch.connect(&[]);
    let big = client.run("cat big.log");
    while scratch.json(&["history", "--json", "-n", "1"])[0]["shownBytes"] == 0 {}
    std::thread::sleep(Duration::from_secs(2));
    let range = json!({"executionId": big.id(), "startLine": 500_001, "endLine": 500_050});
    for (what, tool, arguments, expected) in [
        ("list", "list_commands", json!({}), "cat big.log"),
        ("list one status in one folder", "list_commands", json!({"status": "failed", "directory": "."}), "failed"),
        ("search, one old match", "list_commands", json!({"search": "marker-1234-end"}), "module_70"),
        ("search, every run matches", "list_commands", json!({"search": "test result: ok"}), "cargo test"),
        ("search, no match", "list_commands", json!({"search": "segmentation fault"}), "No commands"),
        ("search, two characters, no match", "list_commands", json!({"search": "zq"}), "No commands"),
        ("search, two common letters, no match", "list_commands", json!({"search": "tk"}), "No commands"),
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
