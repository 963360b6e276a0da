//! What each release wrote still opens, whole. See daemon/tests/released/README.md.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::{Scratch, eventually, files_in, write};
use crate::http::Site;

fn each_release(check: impl Fn(&Path, &Scratch)) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("daemon/tests/released");
    let releases: Vec<PathBuf> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|it| it.is_dir()).collect();
    assert!(!releases.is_empty());
    for release in releases {
        let (scratch, state) = (Scratch::new(), release.join("state"));
        files_in(&state)
            .iter()
            .for_each(|file| write(&scratch.state.join(file.strip_prefix(&state).unwrap()), fs::read(file).unwrap()));
        check(&release, &scratch);
    }
}

#[test]
fn every_run_of_every_release_opens_whole() {
    each_release(|release, scratch| {
        let expected: Vec<Value> = serde_json::from_slice(&fs::read(release.join("history.json")).unwrap()).unwrap();
        let (found, site) = (scratch.history(), Site::of(scratch));
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(&expected) {
            // A lost run ends when it is found to be lost, and a summary is not stored. Later versions may add fields.
            let is_stored = |name: &str| name != "summary" && (name != "endedAt" || expected["status"] != "lost");
            let fields = expected.as_object().unwrap().iter().filter(|(name, _)| is_stored(name));
            fields.for_each(|(name, value)| assert_eq!(&found[name], value, "{name} of {expected}"));
            let id = expected["executionId"].as_str().unwrap();
            assert!(
                scratch.cli(&["output", id, "--raw"]).raw_stdout == fs::read(release.join("output").join(id)).unwrap(),
                "{id}"
            );
            let replies = site.get(&format!("/api/executions/{id}/replies")).json();
            let sent: usize = replies.as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap().len()).sum();
            assert_eq!(
                sent as u64,
                ["shownBytes", "fetchedBytes"].map(|it| found[it].as_u64().unwrap()).iter().sum::<u64>()
            );
        }
        assert_eq!(scratch.json(&["history", "--json", "--search", "Findable"]).as_array().unwrap().len(), 2);
        // The release's own run of `seq 20000`, whose middle was over its cap.
        let late = scratch.json(&["history", "--json", "--search", "19999"]);
        assert_eq!(late[0]["match"], serde_json::json!({"line": 19999, "text": "19999"}));
        let database = rusqlite::Connection::open(scratch.state.join("history.db")).unwrap();
        let unsigned = "SELECT count(*) FROM signatures WHERE bits IS NULL";
        eventually("the signatures", || database.query_row(unsigned, [], |row| row.get(0)) == Ok(0));
        assert_eq!(scratch.json(&["history", "--json", "--search", "19999"]), late);
        assert_eq!(scratch.status()["problems"], serde_json::json!([]));
    });
}

#[test]
fn the_shim_of_every_release_is_served() {
    each_release(|release, scratch| {
        scratch.cli(&["run", "true"]);
        let mut socket = UnixStream::connect(scratch.state.join("daemon.sock")).unwrap();
        let said = fs::read_to_string(release.join("shim.jsonl"))
            .unwrap()
            .replace("/tmp/fixture", scratch.root.to_str().unwrap());
        socket.write_all(said.as_bytes()).unwrap();
        let answers: Vec<String> = BufReader::new(socket).lines().map(Result::unwrap).collect();
        assert!(answers[0].starts_with(r#"{"accept":{"version":"#), "{answers:?}");
        assert!(answers.last().unwrap().contains(r#""text":"fig home\n""#), "{answers:?}");
    });
}

#[test]
fn a_failed_run_of_every_release_has_its_kind() {
    each_release(|_, scratch| {
        let mut client = scratch.connect(&[]);
        for (status, kind) in [("timed_out", "TIMEOUT"), ("failed", "COMMAND_FAILED"), ("lost", "EXECUTION_ERROR")] {
            let run = &scratch.json(&["history", "--json", "--status", status])[0];
            let reply =
                client.call("get_command_output", serde_json::json!({"executionId": run["executionId"], "wait": 0}));
            assert!(reply.ok().starts_with(kind), "{}", reply.text);
        }
    });
}
