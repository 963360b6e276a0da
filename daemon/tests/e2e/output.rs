//! `get_command_output`: ranges, search and paging, from a run's folder and from the store.

use serde_json::{Value, json};

use crate::harness::{Client, Reply, Scratch};

/// Checks a command's output right after it ran, and again from the store, in another session of another daemon.
fn fresh_and_stored(scratch: &Scratch, command: &str, check: impl Fn(&mut Client, &Reply)) {
    let mut client = scratch.connect(&[]);
    let reply = client.run(command);
    check(&mut client, &reply);
    scratch.stop();
    check(&mut scratch.connect(&[]), &reply);
}

/// Follows the notes that say where to go on, and returns the text without them.
fn read_all(client: &mut Client, about: &Reply, fixed: &Value) -> String {
    let (mut all, mut arguments) = (String::new(), fixed.clone());
    loop {
        let page = client.output(about, arguments);
        assert!(page.ok().len() <= 24_000);
        let Some((before, advice)) = page.text.rsplit_once("; go on with ") else { return all + &page.text };
        let (name, value) = advice.split_once(',').unwrap().0.split_once(' ').unwrap();
        let text = &before[..before.rfind('[').unwrap()];
        all += if name == "offset" { text.strip_suffix('\n').unwrap() } else { text };
        arguments = fixed.clone();
        arguments[name] = value.parse::<u64>().unwrap().into();
    }
}

#[test]
fn ranges_count_from_either_end() {
    let scratch = Scratch::new();
    fresh_and_stored(&scratch, "seq 200000", |client, run| {
        assert_eq!(scratch.cli(&["output", run.id(), "--lines", "70001-70002"]).stdout, "70001\n70002\n");
        let mut fetch = |arguments| client.output(run, arguments);
        assert_eq!(fetch(json!({"startLine": 2500, "endLine": 2502})).ok(), "2500\n2501\n2502\n");
        assert_eq!(fetch(json!({"startLine": -2})).ok(), "199999\n200000\n");
        assert_eq!(fetch(json!({"startLine": -3, "endLine": -3})).ok(), "199998\n");
        assert_eq!(fetch(json!({"startLine": -999999, "endLine": 1})).ok(), "1\n");
        assert_eq!(fetch(json!({"startLine": 300000})).ok(), "Nothing is in that range: the output has 200000 lines.");
        fetch(json!({"startLine": 7, "maxLines": 2})).has("7\n8\n[200000 lines in all; go on with startLine 9, ");
        fetch(json!({"startLine": 5, "endLine": 4})).has("startLine 5 is after endLine 4").error();
        assert_eq!(fetch(json!({"startLine": 0, "endLine": 2})).ok(), "1\n2\n");
    });
}

#[test]
fn search_numbers_its_lines_and_gives_context() {
    let command = r"seq 20 | sed 's/^[57]$/\x1b[31mError\x1b[0m &/; s/^18$/error/'".replace(r"\x1b", "\x1b");
    fresh_and_stored(&Scratch::new(), &command, |client, run| {
        let mut fetch = |arguments| client.output(run, arguments);
        assert_eq!(fetch(json!({"search": "^ERROR \\d"})).ok(), "5:Error 5\n7:Error 7\n");
        assert_eq!(
            fetch(json!({"search": "error", "context": 1})).ok(),
            "4-4\n5:Error 5\n6-6\n7:Error 7\n8-8\n--\n17-17\n18:error\n19-19\n"
        );
        assert_eq!(fetch(json!({"search": "error", "startLine": 6, "endLine": 10})).ok(), "7:Error 7\n");
        fetch(json!({"search": "error", "maxLines": 1})).has("5:Error 5\n[1 of 3 matches; go on with startLine 7, ");
        assert_eq!(fetch(json!({"search": "absent"})).ok(), "No line matches (20 lines in all).");
        assert_eq!(
            fetch(json!({"search": "(a"})).error(),
            "`search` is not a valid regular expression: unclosed group. A backslash makes a symbol literal."
        );
    });
}

#[test]
fn paging_reaches_every_byte_also_inside_an_enormous_line() {
    let scratch = Scratch::new();
    let text = format!("{}{}\nshort\n{}", "line\n".repeat(9000), "é日🙂x".repeat(130_000), "tail".repeat(9000));
    crate::harness::write(&scratch.project.join("f"), &text);
    fresh_and_stored(&scratch, "cat f", |client, run| {
        assert!(read_all(client, run, &json!({})) == text);
        assert_eq!(read_all(client, run, &json!({"search": "^line"})).lines().count(), 9000);
    });
}

#[test]
fn search_finds_text_deep_inside_an_enormous_line() {
    // The word lies across the first boundary between pieces.
    let command = r"head -c 1048573 /dev/zero | tr '\0' .; printf needle; head -c 2000000 /dev/zero | tr '\0' .";
    fresh_and_stored(&Scratch::new(), command, |client, run| {
        let found = client.output(run, json!({"search": "needle"}));
        assert!(found.has("1:…").has("..needle..").text.len() < 2000);
        let offset: u64 = found.text.rsplit(' ').next().unwrap().trim_end_matches("]\n").parse().unwrap();
        client.output(run, json!({"offset": offset})).has("..needle..");
    });
}

#[test]
fn every_gap_in_a_reply_can_be_fetched() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let reply = client.run("seq 5000 | sed 's/^/key/' | grep -n key");
    let (mut next, marker) = (1, regex::Regex::new(r"^\[.*?lines (\d+)-(\d+)").unwrap());
    for line in reply.has(reply.id()).ok().lines() {
        let range = marker.captures(line);
        if let Some([first, last]) = range.map(|found| [1, 2].map(|group| found[group].parse::<u64>().unwrap())) {
            let hidden = read_all(&mut client, &reply, &json!({"startLine": first, "endLine": last}));
            assert_eq!(first, next);
            assert!(hidden.lines().eq((first..=last).map(|n| format!("{n}:key{n}"))));
            next = last + 1;
        } else if !line.starts_with('[') {
            assert_eq!(line, format!("{next}:key{next}"));
            next += 1;
        }
    }
    assert_eq!(next, 5001);
}

#[test]
fn past_the_cap_the_start_and_end_are_kept_and_the_gap_is_stated() {
    let scratch = Scratch::with_settings("[limits]\noutput_bytes = '1 MB'");
    fresh_and_stored(&scratch, "seq 3000000", |client, run| {
        assert!(run.has("\n3000000\n").has("not stored").ok().starts_with("1\n2\n"));
        assert_eq!(client.output(run, json!({"startLine": -1})).ok(), "3000000\n");
        client.output(run, json!({"startLine": 1500000, "endLine": 1500001})).has("were not stored: 2").has(" MB]");
        client
            .output(run, json!({"search": "^1500000$"}))
            .has("No line that was searched matches")
            .has("were not stored");
        assert_eq!(client.output(run, json!({"search": "^2999998$"})).ok().lines().next(), Some("2999998:2999998"));
        let stored = scratch.cli(&["output", run.id()]);
        assert!((800_000..=1_000_000).contains(&stored.stdout.len()) && stored.stderr.contains("were not stored"));
    });
}

#[test]
fn a_plain_fetch_gives_the_status_of_a_failure() {
    fresh_and_stored(&Scratch::new(), "echo why; exit 3", |client, run| {
        let fetched = client.output(run, json!({}));
        assert_eq!((fetched.ok(), fetched.ending()), ("why\n[exit 3]", ("failed", Some(3))));
    });
}

#[test]
fn ids_that_are_not_known_are_named() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    client
        .call("get_command_output", json!({"executionId": "20200101-000000-abcd"}))
        .has("Unknown executionId")
        .error();
    client.call("stop_command", json!({"executionId": "../x"})).has("an id looks like").error();
}

#[test]
fn savings_are_net_of_fetches_and_can_be_negative() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let reply = client.run("seq 6000");
    let raw = scratch.bash("seq 6000").len() as i64;
    assert_eq!(scratch.history()[0]["savedBytes"], raw - reply.text.len() as i64);
    read_all(&mut client, &reply, &json!({}));
    assert!(scratch.history()[0]["savedBytes"].as_i64().unwrap() < -(reply.text.len() as i64));
    assert_eq!(scratch.status()["savedBytes"], scratch.history()[0]["savedBytes"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_flood_of_output_leaves_the_daemon_small() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--reply-within", "600", "--timeout", "600"]);
    let reply = client.run("yes $(printf %0999d 7) | head -c 100000000; echo end");
    client.output(reply.has("end"), json!({"startLine": 50_000, "endLine": 50_000})).has("007\n");
    assert_eq!(scratch.history()[0]["bytes"], 100_000_004);
    let status = std::fs::read_to_string(format!("/proc/{}/status", scratch.daemon_pid())).unwrap();
    let peak: u64 = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    assert!(peak < 64 << 10, "{peak} KiB");
}

#[test]
fn a_search_that_runs_out_of_time_says_where_to_go_on() {
    let scratch = Scratch::new();
    let run = scratch.connect(&[]).run("seq 1500000");
    let mut hurried = scratch.connect(&["--reply-within", "0.000001"]);
    let search = json!({"search": "^(7|777777|1499999)$"});
    hurried.output(&run, search.clone()).has("7:7\n[time ran out; go on with startLine");
    assert_eq!(read_all(&mut hurried, &run, &search), "7:7\n777777:777777\n1499999:1499999\n");
}

#[cfg(target_os = "linux")]
#[test]
fn following_a_run_reads_only_what_is_new() {
    use crate::harness::{SHELLKEEP, gate};

    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let ticks = "for n in $(seq 100); do echo tick; sleep 0.02; done; echo end";
    let command = format!("seq 1000000; echo $$ >a; {}; {ticks}", gate("go"));
    let run = client.run_with(&command, json!({"background": true}));
    scratch.pid_in("a");
    let bytes_read = || bytes_read_by_daemon(&scratch);
    let before = bytes_read();
    let mut follower = scratch.command(SHELLKEEP);
    let follower = follower
        .args(["output", run.id(), "--lines", "1000001-", "--follow"])
        .stdout(std::process::Stdio::piped())
        .spawn();
    let waiting = client.begin("get_command_output", json!({"executionId": run.id(), "until": "^end"}));
    scratch.open("go");
    client.finish(waiting).has("line 1000101 matches");
    assert_eq!(
        follower.unwrap().wait_with_output().unwrap().stdout,
        format!("{}end\n", "tick\n".repeat(100)).as_bytes()
    );
    // The follower, the wait, the reply and the archiver each pass through it once or twice, and not at every tick.
    assert!(bytes_read() - before < 8 * 6_888_896, "{} bytes", bytes_read() - before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_further_wait_does_not_reread_what_was_shown() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let command = format!("seq 1000000; {}; echo end; sleep 300", crate::harness::gate("go"));
    let run = client.run_with(&command, json!({"until": "^1000000"}));
    let before = bytes_read_by_daemon(&scratch);
    scratch.open("go");
    client.output(&run, json!({"until": "^end"})).has("end\n[line 1000001 matches");
    let read = bytes_read_by_daemon(&scratch) - before;
    assert!(read < 6_888_896 / 2, "{read} bytes");
}

#[cfg(target_os = "linux")]
fn bytes_read_by_daemon(scratch: &Scratch) -> u64 {
    let counters = std::fs::read_to_string(format!("/proc/{}/io", scratch.daemon_pid())).unwrap();
    counters.split_whitespace().nth(1).unwrap().parse().unwrap()
}
