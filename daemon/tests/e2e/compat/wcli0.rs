//! wcli0's tools.

use serde_json::{Value, json};

use super::{REPLY_LIMIT, assert_has, assert_warns, code, speak};
use crate::harness::{Client, Reply, Scratch, eventually, is_alive, write};

pub fn connect(scratch: &Scratch, flags: &[&str]) -> Client {
    speak(scratch, "wcli0", flags)
}

pub fn bash(client: &mut Client, command: &str) -> Reply {
    bash_with(client, command, json!({}))
}

pub fn bash_with(client: &mut Client, command: &str, mut arguments: Value) -> Reply {
    arguments["shell"] = "bash".into();
    client.run_with(command, arguments)
}

pub fn metadata(reply: &Reply) -> &Value {
    &reply.message["result"]["metadata"]
}

fn names(client: &mut Client) -> String {
    client.tools().iter().map(|tool| tool["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn there_are_six_tools_and_five_without_folder_limits() {
    let scratch = Scratch::new();
    let five = "execute_command get_command_output get_current_directory set_current_directory get_config";
    let mut client = connect(&scratch, &["--initialDir", "."]);
    assert_eq!(names(&mut client), format!("{five} validate_directories"));
    assert_eq!(names(&mut connect(&scratch, &["--allowAllDirs"])), five);
    let execute = &client.tools()[0];
    assert_eq!(execute["inputSchema"]["required"], json!(["shell", "command"]));
    assert_eq!(execute["inputSchema"]["properties"]["shell"]["enum"], json!(["bash"]));
    assert_has(
        execute["description"].as_str().unwrap(),
        "timeout 30s, at most 2000 characters, blocked operators & | ; `",
    );
    assert_eq!(code(&client.call("list_commands", json!({}))), Some(-32600));
    assert_eq!(client.stderr(), "");
}

#[test]
fn replies_keep_both_streams_and_carry_metadata() {
    let scratch = Scratch::new();
    write(&scratch.home.join("fig"), "");
    let mut client = connect(&scratch, &["--allowedDir", "~"]);
    let listing = bash_with(&mut client, "ls -la", json!({"workingDir": scratch.home, "maxOutputLines": 50}));
    let lines = listing.has(" fig\n").ok().lines().count();
    let expected = json!({
        "exitCode": 0, "shell": "bash", "workingDirectory": scratch.home, "executionId": listing.id(),
        "totalLines": lines, "returnedLines": lines, "wasTruncated": false,
    });
    assert_eq!((metadata(&listing), listing.meta.get("metadata")), (&expected, None));

    let mut client = connect(&scratch, &["--unsafe"]);
    assert_eq!(bash(&mut client, "true").ok(), "Command completed successfully (no output)");
    assert_eq!(bash(&mut client, "echo warn >&2; echo out").ok(), "out\nError output:\nwarn\n");
    assert_eq!(
        bash(&mut client, "echo out; echo bad >&2; exit 3").error(),
        "Command failed with exit code 3\nError output:\nbad\nStandard output:\nout\n"
    );
    assert_eq!(bash(&mut client, "kill $$").error(), "Command failed with exit code 143");
}

#[test]
fn the_last_twenty_lines_come_under_a_banner() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--unsafe"]);
    let reply = bash(&mut client, "seq 100");
    let (id, tail) = (reply.id(), scratch.bash("seq 81 100"));
    let banner = format!(
        "[Output truncated: Showing last 20 of 100 lines]\n[80 lines omitted]\n\
         [Access full output: cli://logs/commands/{id}]\n[Fallback: use get_command_output with executionId \"{id}\"]"
    );
    assert_eq!(reply.ok(), format!("{banner}\n\n{tail}"));
    assert_eq!(metadata(&reply)["wasTruncated"], true);
    assert_eq!(bash(&mut client, "seq 20").ok(), scratch.bash("seq 20"));
    bash(&mut client, "seq 21").has("last 20 of 21 lines");
    bash_with(&mut client, "seq 9", json!({"maxOutputLines": 1})).has("last 1 of 9 lines").has("]\n\n9\n");
    let failed = bash(&mut client, "echo 'early cause' >&2; seq 100; exit 2");
    failed.has("]\n\nCommand failed with exit code 2\nError output:\nearly cause\nStandard output:\n82\n");
}

#[test]
fn the_git_examples() {
    let scratch = Scratch::new();
    scratch.bash("git init -q repo; cd repo; for n in $(seq 55); do git commit -q --allow-empty -m c$n; done");
    let mut client = connect(&scratch, &["--initialDir", "."]);
    bash_with(&mut client, "git status", json!({"workingDir": "repo", "timeout": 120})).has("nothing to commit");
    let log = bash_with(&mut client, "git log --oneline -50", json!({"workingDir": "repo", "maxOutputLines": 100}));
    assert_eq!(log.ok().lines().count(), 50);
    for shell in ["cmd", "gitbash", "wsl", "sh", "fish"] {
        assert_eq!(code(&client.run_with("dir /b", json!({"shell": shell}))), Some(-32602));
    }
}

#[test]
fn bad_arguments_have_their_codes() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--unsafe"]);
    client.run("true").has("MCP error -32602: ").has("shell");
    for (arguments, expected) in [
        (json!({"timeout": -1}), -32600),
        (json!({"timeout": 3601}), -32600),
        (json!({"timeout": 1.5}), -32600),
        (json!({"maxOutputLines": 10_001}), -32600),
        (json!({"profile": "none"}), -32602),
        (json!({"cwd": "/"}), -32602),
        (json!({"workingDir": "/no/such/folder"}), -32603),
    ] {
        assert_eq!(code(&bash_with(&mut client, "touch m", arguments)), Some(expected));
    }
    assert!(!scratch.project.join("m").exists());
}

#[test]
fn a_timeout_keeps_the_output_and_leaves_no_process() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--unsafe", "--commandTimeout", "1"]);
    let late = bash(&mut client, "echo begun; sleep 99 & echo $! > pid; wait");
    assert_eq!(late.error(), "Command execution timed out after 1 seconds in bash\nStandard output:\nbegun\n");
    assert!(metadata(&late)["exitCode"] == 124 && !is_alive(scratch.pid_in("pid")));
    bash_with(&mut client, "sleep 1.2", json!({"timeout": 120})).ok();
}

#[test]
fn the_default_guards_judge_commands_and_not_data() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--initialDir", "."]);
    let long = format!("echo {}", "x".repeat(1996));
    let refused = [
        "ls | wc",
        "ls; ls",
        "ls\nls",
        "true &",
        "echo `ls`",
        "echo $(ls)",
        "true && /x/TakeOwn.exe",
        "ls -i",
        "cd /",
        &long,
    ];
    for command in refused {
        assert_eq!(code(&bash(&mut client, command)), Some(-32600), "{command}");
    }
    for command in ["true && echo a 2>&1", "echo 'a;b|c'", "echo format", &long[..2000]] {
        bash(&mut client, command).ok();
    }
}

#[test]
fn with_no_allowed_folder_nothing_runs_and_the_user_is_told_why() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &[]);
    let reply = bash(&mut client, "touch m");
    assert_eq!((reply.has("outside the allowed folders").is_error, code(&reply)), (true, None));
    assert_eq!(code(&bash_with(&mut client, "touch m", json!({"workingDir": "."}))), Some(-32600));
    assert_warns(&client, "--allowedDir DIR or --allowAllDirs");
}

#[test]
fn the_directory_tools() {
    let scratch = Scratch::new();
    let (home, sub) = (scratch.home.to_str().unwrap(), scratch.home.join("sub"));
    std::fs::create_dir(&sub).unwrap();
    std::os::unix::fs::symlink(&scratch.project, scratch.home.join("out")).unwrap();
    let mut client = connect(&scratch, &["--allowedDir", home]);
    client.call("get_current_directory", json!({})).has("not set").ok();
    client.call("set_current_directory", json!({"path": home})).ok();
    let moved = client.call("set_current_directory", json!({"path": "sub"}));
    assert_eq!(moved.ok(), format!("Current directory changed to: {}", sub.display()));
    assert_eq!(*metadata(&moved), json!({"previousDirectory": home, "newDirectory": sub}));
    for path in ["../..", "../out", "gone"] {
        let stuck = client.call("set_current_directory", json!({"path": path}));
        assert!(stuck.error().starts_with("Failed to change directory: "));
        assert_eq!(*metadata(&stuck), json!({"requestedDirectory": path}));
    }
    bash(&mut client, "cd ..").ok();
    assert_eq!(client.call("get_current_directory", json!({})).ok(), bash(&mut client, "pwd").ok().trim());

    client.call("validate_directories", json!({"directories": [home, "unborn"]})).ok();
    let outside = client.call("validate_directories", json!({"directories": [home, "/tmp"], "shell": "bash"}));
    assert_has(outside.error(), &format!("/tmp. Allowed paths: {home}."));
    assert_eq!(*metadata(&outside), json!({"invalidDirectories": ["/tmp"], "shell": "bash"}));
    for arguments in [json!({"directories": []}), json!({}), json!({"directories": ["/"], "shell": "wsl"})] {
        let reply = client.call("validate_directories", arguments);
        assert_eq!((reply.is_error, code(&reply)), (true, None));
    }
}

#[test]
fn the_initial_folder_is_left_for_good_even_across_a_restart() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--unsafe", "--initialDir", "~"]);
    for folder in [&scratch.home, &scratch.root] {
        scratch.stop();
        assert_eq!(client.call("get_current_directory", json!({})).ok(), folder.to_str().unwrap());
        client.call("set_current_directory", json!({"path": ".."})).ok();
    }
}

#[test]
fn output_is_read_whole_by_range_and_by_search_even_after_a_restart() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--unsafe"]);
    let command = "seq 200 | sed 's/^7$/ERROR: 7/; s/^90$/it Failed/'";
    let ran = bash(&mut client, command);
    scratch.stop();
    let whole = client.output(&ran, json!({}));
    assert_eq!(whole.ok(), scratch.bash(command).trim_end());
    let expected = json!({
        "executionId": ran.id(), "totalLines": 200, "returnedLines": 200, "wasTruncated": false,
        "command": command, "shell": "bash", "exitCode": 0, "truncatedByBytes": false,
    });
    assert_eq!(*metadata(&whole), expected);
    assert_eq!(
        client.output(&ran, json!({"startLine": 100, "endLine": 150})).ok(),
        scratch.bash("seq 100 150").trim_end()
    );
    assert_eq!(client.output(&ran, json!({"search": "error|failed|exception"})).ok(), "ERROR: 7\nit Failed");
    let capped = client.output(&ran, json!({"startLine": 191, "maxLines": 2}));
    assert!(capped.ok().starts_with("[Output truncated to 2 lines of 10]\n191\n192\n[go on with startLine 193,"));
    for arguments in [
        json!({"startLine": 9, "endLine": 3}),
        json!({"startLine": 201}),
        json!({"search": "("}),
        json!({"search": "fig"}),
    ] {
        assert_eq!(code(&client.output(&ran, arguments)), Some(-32600));
    }
    assert_eq!(code(&client.call("get_command_output", json!({"executionId": "20251125-143022-a8f3"}))), Some(-32600));
}

#[test]
fn what_was_not_stored_or_not_shown_is_never_passed_over() {
    let scratch = Scratch::with_settings("[limits]\noutput_bytes = '1 MiB'");
    let mut client = connect(&scratch, &["--unsafe"]);
    let flood = bash(&mut client, "seq 1000000");
    for pattern in ["^500000$", "^(1|500000)$"] {
        assert_has(&client.output(&flood, json!({"search": pattern})).message.to_string(), "were not stored");
        let uri = format!("cli://logs/commands/{}/search?q={pattern}", flood.id());
        assert_has(&client.request("resources/read", json!({"uri": uri})).to_string(), "were not stored");
    }
    bash(&mut client, "printf %0100000d 1").has("[0 lines omitted, and the start of a long line; 100.0 KB in all]");
}

#[test]
fn another_shell_can_stand_in_for_bash_and_a_folder_may_have_backslashes() {
    let scratch = Scratch::new();
    let shell = json!({"enabled": true, "executable": {"command": "/bin/sh", "args": ["-c"]}});
    write(&scratch.project.join("a/b/own.json"), json!({"shells": {"bash": shell}}).to_string());
    let mut client = connect(&scratch, &["--allowAllDirs", "--config", "a/b/own.json"]);
    bash_with(&mut client, "ls", json!({"workingDir": r"a\b"})).has("own.json").ok();
}

#[test]
fn a_shells_own_folders_are_named_when_they_outrank_the_flag() {
    let scratch = Scratch::new();
    let shell = json!({"enabled": true, "overrides": {"paths": {"allowedPaths": ["/"]}}});
    write(&scratch.project.join("own.json"), json!({"shells": {"bash": shell}}).to_string());
    assert_warns(&connect(&scratch, &["--config", "own.json", "--allowedDir", "."]), "does not hold for bash");
}

#[test]
fn long_output_comes_back_in_pages() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--unsafe"]);
    let many = bash(&mut client, "seq 900");
    client.output(&many, json!({"maxLines": 800})).has("[Output truncated to 500 lines of 900]");
    let wide = bash(&mut client, "seq 9000 | tr -d '\\n'");
    wide.has("last 1 of 1 lines").has("\n\n…").has("89999000");
    let first = client.output(&wide, json!({}));
    assert!(first.has("[Output truncated to fit 24000 bytes]\n1234").text.len() <= REPLY_LIMIT);
    assert_eq!(metadata(&first)["truncatedByBytes"], true);
    let offset: usize = first.text.rsplit("offset ").next().unwrap().split(',').next().unwrap().parse().unwrap();
    assert_eq!(
        client.output(&wide, json!({"offset": offset})).ok(),
        &scratch.bash("seq 9000").replace('\n', "")[offset..]
    );
}

#[test]
fn an_early_reply_leads_to_the_verdict() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--unsafe", "--reply-within", "1", "--logDirectory", "logs"]);
    let early = bash(&mut client, "until [ -e go ]; do sleep 0.05; done; echo end; exit 4");
    assert_eq!(metadata(early.has("still running").has(early.id())).get("exitCode"), None);
    write(&scratch.project.join("go"), "");
    eventually("the verdict", || client.output(&early, json!({})).text == "end\n[exit 4]");
    let file = scratch.project.join(format!("logs/{}.log", early.id()));
    eventually("the log file", || std::fs::read_to_string(&file).is_ok_and(|log| log.ends_with("\n\nend\n")));
}
