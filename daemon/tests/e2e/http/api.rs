//! `/api`.

use serde_json::{Value, json};

use super::{Answer, Site};
use crate::harness::{Reply, Scratch, is_alive, write};

fn at(run: &Reply, rest: &str) -> String {
    format!("/api/executions/{}{rest}", run.id())
}

fn next_change(changes: &mut Answer, is_wanted: impl Fn(&Value) -> bool) {
    assert!(std::iter::from_fn(|| changes.event()).any(|(_, data)| is_wanted(&data)));
}

#[test]
fn runs_of_all_sessions_are_listed_filtered_and_searched() {
    let scratch = Scratch::new();
    let (mut first, mut second) = (scratch.connect(&[]), scratch.connect(&["--deny", "touch"]));
    first.run_with("printf 'ki%s' wi", json!({"workingDir": scratch.home}));
    let failed = first.run("false");
    second.run("touch m");
    second.run_with("sleep 60", json!({"background": true}));
    let site = Site::of(&scratch);
    let found = |query: &str| -> Vec<_> {
        let records = site.get(&format!("/api/executions?{query}")).json();
        records.as_array().unwrap().iter().map(|record| record["status"].as_str().unwrap().to_owned()).collect()
    };
    assert_eq!(found(""), ["running", "blocked", "failed", "completed"]);
    assert_eq!(found("status=completed,Failed,running&limit=2"), ["running", "failed"]);
    assert_eq!(found("search=KIWI"), ["completed"]);
    assert!(found("search=%22+OR+%27%25").is_empty());
    assert_eq!(found(&format!("directory={}", scratch.home.display())), ["completed"]);
    assert_eq!(found(&format!("before={}", failed.id())), ["completed"]);
    assert!(site.get("/api/executions?status=blocked").json()[0]["reason"].to_string().contains("deny rule `touch`"));
    let day = &site.get("/api/activity?seconds=31622400").json()[0];
    assert_eq!((&day["runs"], &day["failures"]), (&json!(3), &json!(1)));
    assert_eq!(site.get("/api/activity?since=2999-01-01T00:00:00Z").json(), json!([]));
}

#[test]
fn bad_requests_say_what_is_wrong() {
    let scratch = Scratch::new();
    let (run, site) = (scratch.connect(&[]).run("seq 3"), Site::of(&scratch));
    let cases = [
        ("/api/executions?status=green".to_owned(), 400, "Use one of"),
        ("/api/executions?limit=0".to_owned(), 400, "from 1 to 1000"),
        ("/api/executions?q=x".to_owned(), 400, "`search`"),
        ("/api/executions?directory=src".to_owned(), 400, "absolute"),
        ("/api/executions/latest".to_owned(), 404, "an id looks like"),
        ("/api/executions/20200101-000000-0000".to_owned(), 404, "no such run"),
        ("/api/activity?seconds=0".to_owned(), 400, "`seconds`"),
        (at(&run, "/output?startLine=0"), 400, "startLine"),
        (at(&run, "/output?startLine=3&endLine=2"), 400, "is after"),
        (at(&run, "/matches?search=("), 400, "regular expression"),
    ];
    for (path, status, part) in cases {
        let message = site.get(&path).refusal(status);
        assert!(message.contains(part), "{path}: {message}");
    }
}

#[test]
fn one_run_has_its_reply_and_all_of_its_output() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let (long, odd) = (client.run("seq 300000"), client.run(r"printf '\033[31ma\033[0m\377\n10%%\r99%%'"));
    let site = Site::of(&scratch);
    let detail = site.get(&at(&long, "")).json();
    assert_eq!((&detail["reply"], &detail["lines"]), (&json!(long.text), &json!(300_000)));
    assert!(site.get(&at(&long, "/output")).text() == scratch.bash("seq 300000"));
    assert_eq!(site.get(&at(&long, "/output?startLine=250000&endLine=250001")).text(), "250000\n250001\n");
    assert_eq!(site.get(&at(&long, "/output?startLine=18446744073709551615")).text(), "");
    assert_eq!(site.get(&at(&odd, "/output")).text(), "a\u{fffd}\n99%");
    assert_eq!(site.get(&at(&odd, "/output?raw=true")).bytes(), b"\x1b[31ma\x1b[0m\xff\n10%\r99%");
    let lines = json!([{"number": 199, "parts": ["1", "99", ""]}, {"number": 200, "parts": ["200"]}]);
    assert_eq!(site.get(&at(&long, "/lines?startLine=199&limit=2&search=9%2B")).json()["lines"], lines);
    assert_eq!(site.get(&at(&long, "/matches?search=7$&limit=2")).json(), json!({"lines": [7, 17], "nextLine": 18}));
}

#[test]
fn an_enormous_line_is_cut_around_its_match() {
    let scratch = Scratch::new();
    let run = scratch
        .connect(&[])
        .run(r"for end in needle '\n'; do head -c 1500000 /dev/zero | tr '\0' x; printf $end; done");
    let site = Site::of(&scratch);
    let line = &site.get(&at(&run, "/lines?search=NEEDLE")).json()["lines"][0];
    assert_eq!(line["parts"], json!(["x".repeat(200), "needle", "x".repeat(49_794)]));
    assert_eq!(line["wholeBytes"], 3_000_007);
    assert_eq!(site.get(&at(&run, "/matches?search=x")).json()["lines"], json!([1]));
    assert_eq!(site.get(&at(&run, "/output?endLine=1")).bytes().len(), 3_000_007);
}

#[test]
fn output_that_was_not_stored_is_marked() {
    let scratch = Scratch::with_settings("[limits]\noutput_bytes = '1MiB'\n");
    let (run, site) = (scratch.connect(&[]).run("seq 1000000"), Site::of(&scratch));
    let window = site.get(&at(&run, "/lines?startLine=500000")).json();
    assert_eq!(window["lines"], json!([]));
    let (first, last) = (&window["gaps"][0]["firstLine"], &window["gaps"][0]["lastLine"]);
    let text = site.get(&at(&run, "/output")).text();
    assert_eq!(text.matches(&format!("\n[lines {first}-{last} were not stored")).count(), 1);
    assert!(text.starts_with("1\n2\n") && text.ends_with("\n1000000\n"));
}

#[test]
fn a_run_that_was_going_before_the_stream_began_is_seen_to_end() {
    let scratch = Scratch::new();
    let run = scratch.connect(&[]).run_with("sleep 6; echo old; sleep 60", json!({"background": true}));
    let site = Site::of(&scratch);
    site.get(&at(&run, "/stream")).event();
    let mut changes = site.get("/api/executions/stream");
    site.post(&at(&run, "/stop"));
    next_change(&mut changes, |record| record["status"] == "stopped");
}

#[test]
fn a_run_is_followed_live_and_stopped() {
    let scratch = Scratch::new();
    let site = Site::of(&scratch);
    let mut changes = site.get("/api/executions/stream");
    assert_eq!(changes.event().unwrap().0, "ready");
    let command = "echo $$ >pid; printf 'one\ntw'; until [ -e go ]; do sleep 0.05; done; printf 'o\nthr'; sleep 60";
    let run = scratch.connect(&[]).run_with(command, json!({"background": true}));
    next_change(&mut changes, |record| record["executionId"] == run.id() && record["status"] == "running");
    let mut output = site.get(&at(&run, "/stream"));
    assert_eq!(output.event(), Some(("output".to_owned(), json!({"text": "one\n"}))));
    write(&scratch.project.join("go"), "");
    assert_eq!(output.event().unwrap().1["text"], "two\n");
    next_change(&mut changes, |record| record["lines"] == 3);
    assert_eq!(site.get(&at(&run, "/stop")).status, 405);
    assert_eq!(site.post(&at(&run, "/stop")).json()["status"], "stopped");
    assert!(!is_alive(scratch.pid_in("pid")));
    let rest: Vec<_> = std::iter::from_fn(|| output.event()).collect();
    assert!(rest[0].1["text"].as_str().unwrap().starts_with("thr"));
    assert_eq!(rest.last().map(|(name, record)| (name.as_str(), &record["status"])), Some(("end", &json!("stopped"))));
    next_change(&mut changes, |record| record["status"] == "stopped");
    scratch.stop();
    assert!(std::iter::from_fn(|| changes.event()).all(|(_, record)| record["status"] == "stopped"));
}

#[test]
fn every_reply_about_a_run_is_kept_in_order_unless_it_quotes_a_search() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let first =
        client.run_with(&format!("echo one; {}; echo two", crate::harness::gate("go")), json!({"until": "one"}));
    let read = client.output(&first, json!({"search": "on"}));
    scratch.open("go");
    let uri = format!("cli://logs/commands/{}/search?q=canary%7Cone", first.id());
    let quoting =
        scratch.connect(&["--compat", "wcli0", "--allowAllDirs"]).request("resources/read", json!({"uri": uri}));
    assert!(quoting["result"].to_string().contains("canary"), "{quoting}");
    crate::harness::eventually("the end", || scratch.status()["running"] == 0);
    let notice = client.run("true").text.lines().last().unwrap().to_owned();

    let texts = |skip: u32| {
        let replies = Site::of(&scratch).get(&format!("/api/executions/{}/replies?skip={skip}", first.id())).json();
        Vec::from_iter(replies.as_array().unwrap().iter().map(|sent| sent["text"].as_str().unwrap().to_owned()))
    };
    assert_eq!(texts(0), [&*first.text, &*read.text, &*notice]);
    assert_eq!(texts(2), [notice]);
}

#[test]
fn a_project_is_a_repository_or_else_the_topmost_folder() {
    let scratch = Scratch::new();
    scratch.bash("mkdir -p ~/.git ~/repo/.git ~/repo/a ~/repo/b ~/notes/old");
    let mut client = scratch.connect(&[]);
    for folder in ["~/notes/old", "~", "~/repo/a", "~/notes", "~/repo/b"] {
        client.run_with("true", json!({"workingDir": folder})).ok();
    }
    let project = |directory: std::path::PathBuf, runs: u64| json!({"directory": directory, "runs": runs});
    let expected = [
        project(scratch.home.join("repo"), 2),
        project(scratch.home.join("notes"), 2),
        project(scratch.home.clone(), 1),
    ];
    assert_eq!(Site::of(&scratch).get("/api/projects").json(), json!(expected));
}
