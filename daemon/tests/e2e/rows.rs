//! What a later session learns of a run from one row, from a search and from `details`.

use regex::Regex;
use serde_json::json;

use crate::harness::{Client, SHIM, Scratch, gate, write};

#[test]
fn a_row_gives_the_duration_and_how_the_run_ended() {
    let scratch = Scratch::new();
    write(&scratch.project.join("log"), "collecting\n2 failed, 9 passed\nsee the report\n");
    let mut client = scratch.connect(&["--deny", "rm"]);
    for command in ["cat log; exit 1", "(cat log; exit 101) | tail -3", "seq 100000; echo all built", "true", "rm x"] {
        client.run(command);
    }
    client.run_with("make", json!({"workingDir": "missing"})).error();
    let expected = [
        r"failed \(not started\)  \d+s ago  \S+  \$ make  → cannot start the command: .*missing does not exist$",
        r"blocked  \d+s ago  \S+  \$ rm x  → .*refused by",
        r"completed  \d+s ago  took [\d.]+m?s  \S+  \$ true$",
        r"completed  .* → all built$",
        r"completed, but stage 1 exited 101  .* → 2 failed, 9 passed$",
        r"failed \(exit 1\)  \d+s ago  took [\d.]+m?s  \S+  \$ cat log; exit 1  → 2 failed, 9 passed$",
    ];
    for listed in [scratch.connect(&[]).call("list_commands", json!({})).text, scratch.cli(&["history"]).stdout] {
        assert_eq!(listed.lines().count(), expected.len(), "{listed}");
        listed.lines().zip(expected).for_each(|(row, it)| assert!(Regex::new(it).unwrap().is_match(row), "{row}"));
    }
}

#[test]
fn a_search_gives_the_matching_line_from_anywhere_in_a_live_or_stored_run() {
    let scratch = Scratch::new();
    let word = |number| if number == 50_000 { "错误 Okapi" } else { "ok" };
    let rows = (1..=100_000).map(|number| format!("order {number} {}\n", word(number)));
    write(&scratch.project.join("orders"), rows.collect::<String>());
    let mut client = scratch.connect(&[]);
    let job = client.run_with(&format!("cat orders; {}", gate("go")), json!({"until": "order 100000"}));
    for _ in ["live", "stored"] {
        for text in ["okapi", "错误", "误"] {
            let found = client.call("list_commands", json!({"search": text}));
            found.has(job.id()).has("→ line 50000: order 50000 错误 Okapi");
        }
        client.call("list_commands", json!({"search": "cat orders"})).has("→ order 100000 ok");
        client.call("list_commands", json!({"search": "okapi", "before": job.id()})).has("No commands found.");
        scratch.open("go");
        client.output(&job, json!({"wait": 50}));
        scratch.history();
    }
    assert_eq!(scratch.cli(&["history", "--search", "okapi", "--delete"]).stdout, "Deleted 1 run.\n");
}

#[test]
fn a_search_that_runs_out_of_time_says_what_is_left_and_gets_there() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    // Every part of the word is in each run, so all must be read.
    let [oldest, ..] = ["echo okapi$((1+1))", "", "", ""]
        .map(|last| client.run(&format!("yes 'okapi kapi2' | head -c 2500000; {last}")));
    scratch.history();
    scratch.settings("[commands]\nreply_within = 0.000001");
    let (mut arguments, mut calls) = (json!({"search": "okapi2"}), 1);
    let go_on = Regex::new(r"runs older than (\S+) were not searched; go on with before (\S+)\]").unwrap();
    loop {
        let found = client.call("list_commands", arguments.clone());
        if found.text.contains(&format!("{}  completed", oldest.id())) {
            break assert!(calls > 1);
        }
        let next = go_on.captures(found.has("No commands found so far.").ok()).unwrap();
        (arguments["before"], calls) = (next[2].into(), calls + 1);
    }
}

#[test]
fn details_give_the_whole_command_however_long() {
    let scratch = Scratch::new();
    let mut first = Client::spawn(&mut scratch.command(SHIM));
    first.introduce("2025-06-18", "some-agent", json!({}));
    let command = |lines| format!("cat >notes <<'END'\n{}END\nwc -l <notes", "a line of the note, é\n".repeat(lines));
    let (short, long) = (first.run_with(&command(80), json!({"stdin": "unused"})), first.run(&command(3000)));
    let mut later = scratch.connect(&[]);
    let details = later.output(&short, json!({"details": true}));
    details.has(&format!("[bash in {}; started 20", scratch.project.display())).has("Z by some-agent; took ");
    details.has(&format!("had 6 B on stdin, not kept]\n$ {}\n[output]\n80\n[exit 0]", command(80)));

    let (mut whole, mut offset) = (String::new(), json!(null));
    let part =
        Regex::new(r"(?s)^\[[^\n]*\]\n(?:\$ )?(.*)\[the command (?:is cut here.*offset (\d+)|ends here.*)\]$").unwrap();
    loop {
        let reply = later.output(&long, json!({"details": true, "offset": offset}));
        let found = part.captures(reply.ok()).unwrap();
        assert!(reply.text.len() <= 24_000);
        whole += &found[1];
        let Some(next) = found.get(2).map(|next| next.as_str().parse().unwrap()) else { break };
        whole.truncate(next);
        offset = next.into();
    }
    assert!(whole == command(3000) + "\n");
    let runs = scratch.history();
    assert_eq!(
        [&runs[1]["client"], &runs[1]["stdinBytes"], &runs[0]["stdinBytes"]],
        [&json!("some-agent"), &json!(6), &json!(null)]
    );
}
