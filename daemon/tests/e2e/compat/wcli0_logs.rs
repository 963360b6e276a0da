//! wcli0's resources and log files.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::wcli0::{bash, connect, metadata};
use super::{REPLY_LIMIT, assert_has, assert_warns, refusal};
use crate::harness::{Client, SHIM, Scratch, files_in, write};

#[track_caller]
fn read(client: &mut Client, path: &str) -> Result<String, String> {
    let answer = client.request("resources/read", json!({"uri": format!("cli://{path}")}));
    answer["result"]["contents"][0]["text"].as_str().map(str::to_owned).ok_or_else(|| {
        assert_eq!(answer["error"]["code"], -32600);
        answer["error"]["message"].to_string()
    })
}

#[track_caller]
fn read_json(client: &mut Client, path: &str) -> Value {
    serde_json::from_str(&read(client, path).unwrap()).unwrap()
}

fn listed(client: &mut Client) -> String {
    let listed = client.request("resources/list", json!({}));
    let paths = listed["result"]["resources"].as_array().unwrap().iter().map(|it| &it["uri"].as_str().unwrap()[6..]);
    paths.collect::<Vec<_>>().join(" ")
}

fn with_logging(scratch: &Scratch, logging: Value) -> Client {
    write(&scratch.project.join("config.json"), json!({"global": {"logging": logging}}).to_string());
    connect(scratch, &["--unsafe"])
}

#[test]
fn the_settings_are_resources() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--initialDir", ".", "--commandTimeout", "45"]);
    assert_eq!(listed(&mut client), "config config/global config/shells/bash info/security logs/list logs/recent");
    assert_eq!(client.request("resources/templates/list", json!({}))["result"]["resourceTemplates"], json!([]));
    assert_eq!(read(&mut client, "config").unwrap(), client.call("get_config", json!({})).ok());
    let config = read_json(&mut client, "config");
    let security = json!({
        "maxCommandLength": 2000, "commandTimeout": 45, "enableInjectionProtection": true, "restrictWorkingDirectory": true,
    });
    assert_eq!((&config["global"]["security"], &config["transport"]["httpPort"]), (&security, &json!(9444)));
    assert_eq!(read_json(&mut client, "config/global"), config["global"]);
    let shell = read_json(&mut client, "config/shells/bash");
    assert_eq!((&shell["effectiveSettings"], &shell["executable"]["args"]), (&config["global"], &json!(["-c"])));
    let info = read_json(&mut client, "info/security");
    assert_eq!(
        (&info["enabledShells"], &info["shellSpecificSettings"]["bash"]["timeout"]),
        (&json!(["bash"]), &json!(45))
    );
    for path in ["config/shells/cmd", "nothing", "logs/commands/20251125-143022-a8f3", "logs/recent?n=0"] {
        read(&mut client, path).unwrap_err();
    }
}

#[test]
fn logs_are_listed_with_refusals_among_them() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--allowedDir", "."]);
    let first = bash(&mut client, "seq 30; echo warn >&2");
    bash(&mut client, "takeown x").error();
    assert_has(&listed(&mut client), &format!("logs/commands/{}", first.id()));
    let list = read_json(&mut client, "logs/list");
    let expected = json!({
        "id": first.id(), "timestamp": list["logs"][0]["timestamp"], "command": "seq 30; echo warn >&2", "shell": "bash",
        "workingDirectory": scratch.project, "exitCode": 0, "totalLines": 31, "size": 86,
        "stdoutLines": 30, "stderrLines": 1, "wasTruncated": true,
    });
    assert_eq!((&list["logs"][0], &list["totalCount"], &list["maxLogs"]), (&expected, &json!(2), &json!(50)));
    let recent = read_json(&mut client, "logs/recent?n=1&shell=bash");
    assert_eq!([&recent["count"], &recent["limit"], &recent["logs"][0]["exitCode"]], [1, 1, -1]);
    assert_has(
        &read(&mut client, &format!("logs/commands/{}", recent["logs"][0]["id"].as_str().unwrap())).unwrap(),
        "refused",
    );
    assert_eq!(read_json(&mut client, "logs/recent?shell=cmd")["count"], 0);
}

#[test]
fn a_log_is_read_whole_by_range_and_by_search() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--unsafe"]);
    let short = bash(&mut client, "printf 'a\\nBad x\\nc\\nbad x\\ne\\n'");
    let mut view = |view: &str| read(&mut client, &format!("logs/commands/{}{view}", short.id()));
    assert_eq!(view("").unwrap(), "a\nBad x\nc\nbad x\ne\n");
    assert_eq!(view("/range?start=2&end=3").unwrap(), "Lines 2-3 of 5:\n\n2: Bad x\n3: c");
    assert_eq!(view("/range?start=-2&end=-1&lineNumbers=false").unwrap(), "Lines 4-5 of 5:\n\nbad x\ne");
    assert_eq!(
        view("/search?q=bad%20x&context=1").unwrap(),
        "Search: \"bad x\" found 1 occurrence(s)\nShowing occurrence 1 of 1 at line 4:\n\n3: c\n>>> 4: bad x <<<\n5: e"
    );
    assert!(
        view("/search?q=bad&caseInsensitive=true&context=0")
            .unwrap()
            .ends_with("2: Bad x <<<\n\nTo see next match, use occurrence=2")
    );
    for bad in [
        "/range?start=1",
        "/range?start=1&end=6",
        "/range?start=3&end=2",
        "/search?q=(",
        "/search?q=a&occurrence=9",
        "/search?q=a&ctx=1",
    ] {
        view(bad).unwrap_err();
    }

    let long = bash(&mut client, "seq 90000 | tr -d '\\n'; echo; seq 90000");
    for view in ["", "/range?start=1&end=-1", "/range?start=2&end=-1", "/search?q=5&context=20"] {
        let text = read(&mut client, &format!("logs/commands/{}{view}", long.id())).unwrap();
        assert!(text.len() <= REPLY_LIMIT && text.contains(long.id()), "{view}: {}", text.len());
    }
}

#[test]
fn the_truncation_settings() {
    let scratch = Scratch::new();
    let message = "[{returnedLines}/{totalLines}, less {omittedLines}]";
    let logging =
        json!({"maxOutputLines": 2, "truncationMessage": message, "enableLogResources": false, "maxReturnBytes": 1024});
    let mut client = with_logging(&scratch, logging);
    let reply = bash(&mut client, "seq 400");
    let banner = format!(
        "[2/400, less 398]\n[398 lines omitted]\n[Fallback: use get_command_output with executionId \"{}\"]",
        reply.id()
    );
    assert_eq!(reply.ok(), format!("{banner}\n\n399\n400\n"));
    assert!(client.output(&reply, json!({})).has("go on with startLine").text.len() <= 1024);
    assert_has(&read(&mut client, "logs/list").unwrap_err(), "enableLogResources");
    assert!(!listed(&mut client).contains("logs"));
    for flags in [&["--enableTruncation", "false"][..], &["--no-enable-truncation"], &["--max-output-lines=400"]] {
        assert_eq!(
            bash(&mut connect(&scratch, &[flags, &["--unsafe"]].concat()), "seq 400").ok(),
            scratch.bash("seq 400")
        );
    }
    let mut client = connect(&scratch, &["--unsafe", "--enableLogResources", "--maxReturnLines", "3"]);
    let reply = bash(&mut client, "seq 9");
    client.output(reply.has("cli://logs"), json!({})).has("truncated to 3 lines of 9");
}

#[test]
fn log_files_are_private_and_masked() {
    let mut scratch = Scratch::new();
    scratch.set("DEMO_TOKEN", "canary-0000-1111");
    let mut client = connect(&scratch, &["--unsafe", "--logDirectory", "logs"]);
    let reply = bash(&mut client, "echo $DEMO_TOKEN; seq 30; : --password=canary2222");
    reply.has(&format!("\n[Full log saved to: ./logs/{}.log]\n", reply.id()));
    assert_eq!(metadata(&reply).get("filePath"), None);
    let file = scratch.project.join(format!("logs/{}.log", reply.id()));
    let log = fs::read_to_string(&file).unwrap();
    assert!(log.starts_with(&format!("# Execution ID: {}\n", reply.id())) && log.ends_with(&scratch.bash("seq 30")));
    assert!(log.contains("# Exit Code: 0\n# Total Lines: 31\n") && !log.contains("canary"), "{log}");
    let modes = [&file, file.parent().unwrap()].map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes, [0o600, 0o700]);

    scratch.set("TMPDIR", scratch.root.clone());
    let reply = bash(&mut connect(&scratch, &["--unsafe", "--debug"]), "true");
    assert!(scratch.root.join(format!("wcli0-debug-logs/{}.log", reply.id())).is_file());
    assert_has(&refusal(&scratch, "wcli0", &["--logDirectory", "a/../b"]), "must not hold `..`");
    assert_has(&refusal(&scratch, "wcli0", &["--logDirectory", "$NOWHERE/logs"]), "NOWHERE, which is not set");
    let nested = scratch.connect(&["--deny", "rm"]).run(&format!("{SHIM} --compat wcli0 --logDirectory nested"));
    assert_has(nested.error(), "inside a run that has rules");
}

#[test]
fn only_our_own_log_files_are_cleaned_up() {
    let mut scratch = Scratch::new();
    scratch.set("KIND", "logs");
    let folder = scratch.home.join("logs/logs");
    for name in ["app.log", "20200101-000000-0001.log", "20200101-000000-0001.log.bak"] {
        write(&folder.join(name), "old");
        let file = fs::File::options().write(true).open(folder.join(name)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(3 * 86_400)).unwrap();
    }
    let logging = json!({
        "logDirectory": "~/$KIND/%KIND%", "logRetentionDays": 2, "maxStoredLogs": 2, "maxLogSize": 1024, "exposeFullPath": true,
    });
    let mut client = with_logging(&scratch, logging);
    assert_eq!(files_in(&folder).len(), 2);
    let replies = ["true", "true", "seq 5000"].map(|command| bash(&mut client, command));
    let file_of = |index: usize| folder.join(format!("{}.log", replies[index].id()));
    let mut files = files_in(&folder);
    files.sort();
    assert_eq!(files, [folder.join("20200101-000000-0001.log.bak"), file_of(1), file_of(2), folder.join("app.log")]);
    assert_eq!(read_json(&mut client, "logs/list")["totalCount"], 2);
    assert_eq!(metadata(replies[2].has("[End of the log saved to: /"))["filePath"], json!(file_of(2)));
    assert_has(&fs::read_to_string(file_of(2)).unwrap(), "\n[Log truncated to fit size limit]\n4797\n");
    client.output(&replies[2], json!({"endLine": 2})).has("1\n2");
    assert_warns(&client, "logRetentionDays limits log files and cli://logs only");
}

#[test]
fn searches_stop_when_time_is_up_and_see_across_the_pieces_of_a_line() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--unsafe"]);
    let run = bash(&mut client, r"head -c 1048573 /dev/zero | tr '\0' .; echo needle; seq 1000000; echo last");
    assert_has(&read(&mut client, &format!("logs/commands/{}/search?q=needle", run.id())).unwrap(), "..needle");
    let mut hurried = connect(&scratch, &["--unsafe", "--reply-within", "0.000001"]);
    hurried.output(&run, json!({"search": "last"})).has("time ran out").has("go on with startLine").ok();
    assert_has(&read(&mut hurried, &format!("logs/commands/{}/search?q=last", run.id())).unwrap_err(), "time ran out");
}
