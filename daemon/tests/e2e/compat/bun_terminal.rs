use serde_json::{Value, json};

use super::{REPLY_LIMIT, assert_has, assert_warns, code, refusal, speak, way_back};
use crate::harness::{Client, Reply, Scratch, is_alive, write, write_program};

fn connect(scratch: &Scratch, flags: &[&str]) -> Client {
    speak(scratch, "bun-terminal", flags)
}

fn object(reply: &Reply) -> Value {
    serde_json::from_str(&reply.text).unwrap()
}

fn keys(object: &Value) -> String {
    object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn there_is_one_tool() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &[]);
    let [tool] = &client.tools()[..] else { panic!() };
    assert_eq!([&tool["name"], &tool["title"]], ["execute_command", "Shell Command"]);
    assert_eq!(keys(&tool["inputSchema"]["properties"]), "command timeout");
    assert_has(&tool["inputSchema"].to_string(), "default 30000, at most 300000");
    for arguments in [json!({}), json!({"command": "ls", "timeout": "soon"}), json!({"command": "ls", "cwd": "/"})] {
        assert_eq!(code(&client.call("execute_command", arguments)), Some(-32602));
    }
    assert_eq!(code(&client.call("list_commands", json!({}))), Some(-32602));
}

#[test]
fn plain_replies() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &[]);
    assert_eq!(client.run("echo 'hello'").ok(), "hello\n");
    assert_eq!(client.run("true").message["result"]["isError"], false);
    assert_eq!(client.run("true").ok(), "(no output)");
    assert_eq!(client.run("echo out; echo ' warn ' >&2").ok(), "out\n\n[stderr]: warn");
    assert_eq!(
        client.run("echo out; echo bad >&2; exit 2").error(),
        "❌ COMMAND_FAILED (exit 2)\nThe command failed.\n\nbad\n\n[stdout]: out"
    );
    let missing = client.run("badcommand");
    let parts: Vec<_> = missing.error().split("\n\n").collect();
    assert_eq!(
        parts[0],
        "❌ COMMAND_NOT_FOUND (exit 127)\nCommand not found. The command 'badcommand' does not exist or is not in PATH."
    );
    assert!(parts[1].ends_with("badcommand: command not found"));
    assert!(parts[2].starts_with("💡 Check if the command is installed and available in PATH."));
    let log = "   Compiling a v1.0.0\n".repeat(200);
    write(&scratch.project.join("log"), &log);
    write_program(&scratch.project.join("cargo"), "cat log");
    assert_eq!(client.run("./cargo build").ok(), log);
}

#[test]
fn each_kind_of_failure_is_named() {
    let scratch = Scratch::new();
    write(&scratch.project.join("plain.sh"), "true");
    let mut client = connect(&scratch, &[]);
    for (command, heading, has_hint) in [
        ("./plain.sh", "PERMISSION_DENIED (exit 126)", true),
        ("cat nowhere", "FILE_NOT_FOUND (exit 1)", true),
        ("exit 130", "INTERRUPTED (exit 130)", false),
        ("kill -9 $$", "KILLED (exit 137)", true),
        ("echo 'test: page not found' >&2; false", "COMMAND_FAILED (exit 1)", false),
        ("if then", "COMMAND_FAILED (exit 2)", false),
    ] {
        let reply = client.run(command);
        assert_eq!(reply.error().lines().next().unwrap(), format!("❌ {heading}"));
        assert_eq!(reply.text.contains("\n\n💡 "), has_hint, "{}", reply.text);
    }
    std::fs::remove_dir_all(&scratch.project).unwrap();
    assert!(client.run("true").has("does not exist").error().starts_with("❌ EXECUTION_ERROR (exit -1)\n"));
}

#[test]
fn json_replies() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--json", "--deny", "rm"]);
    let reply = client.run("echo 'hello'");
    assert!(reply.ok().starts_with("{\n  \"success\": true,\n  \"exitCode\": 0,\n  \"stdout\": \"hello\\n\",\n"));
    let usual = "success exitCode stdout stderr command cwd duration";
    assert_eq!(keys(&object(&reply)), format!("{usual} executionId"));
    assert_eq!(
        [&object(&reply)["command"], &object(&reply)["cwd"]],
        ["echo 'hello'", scratch.project.to_str().unwrap()]
    );

    let missing = object(&client.run("badcommand"));
    assert_eq!(keys(&missing), format!("{usual} errorType errorMessage hint executionId"));
    assert_eq!((&missing["exitCode"], &missing["errorType"]), (&json!(127), &json!("COMMAND_NOT_FOUND")));
    assert_eq!(
        missing["errorMessage"],
        "Command not found. The command 'badcommand' does not exist or is not in PATH."
    );

    let late = object(&client.run_with("echo begun; sleep 10", json!({"timeout": 1000})));
    assert_eq!(keys(&late), format!("{usual} errorType errorMessage hint rawError executionId"));
    assert_eq!((&late["exitCode"], &late["stdout"]), (&json!(124), &json!("begun\n")));

    let blocked = object(&client.run("rm x"));
    assert_eq!((&blocked["exitCode"], &blocked["duration"]), (&json!(-1), &json!(0)));
    assert_eq!((&blocked["errorType"], &blocked["stderr"]), (&json!("COMMAND_BLOCKED"), &blocked["errorMessage"]));

    std::fs::remove_dir_all(&scratch.project).unwrap();
    let unstarted = object(&client.run("true"));
    assert_eq!((&unstarted["exitCode"], &unstarted["rawError"]), (&json!(-1), &unstarted["stderr"]));
}

#[test]
fn the_timeout_is_in_milliseconds_and_ends_the_whole_tree() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &[]);
    let reply = client.run_with("echo begun; sleep 99 & echo $! > pid; sleep 10", json!({"timeout": 2000}));
    assert!(
        reply.has("[stdout]: begun").error().starts_with("❌ TIMEOUT (exit 124)\nCommand timed out after 2000ms (2s).")
    );
    assert!(!is_alive(scratch.pid_in("pid")));
    for timeout in [0.0, -5.0, 9e99] {
        assert_eq!(client.run_with("sleep 0.1; echo in", json!({"timeout": timeout})).ok(), "in\n");
    }
}

#[test]
fn the_documented_lists_hold() {
    let scratch = Scratch::new();
    write(&scratch.project.join("a"), "fig\n");
    for (flags, runs, refused) in [
        ("--allow ls,cd,pwd,cat,grep,echo", "cd . && cat a | grep fig", "ls; touch m"),
        ("--deny rm,rmdir,dd,mkfs,sudo,chmod", "echo rm; cat a", "touch m && /bin/rm a"),
        ("--json --allow ls,pwd,cat,grep", "cat a", "cat $(touch m)"),
        ("--allow ls,pwd,cat,grep,find,head,tail,wc,echo,whoami,date", "find . -name a | wc -l; head a", "echo > m"),
        ("--allow ls,cd,pwd,cat,grep,mkdir,touch,cp,mv,echo", "mkdir d && cp a d && cat d/a", "touch m\nrm a"),
        ("--allow git,ls,cat,grep,diff", "git --version && cat a", "env touch m"),
        ("--allow cat,touch --deny touch", "cat a", "touch m"),
        ("--allow cat --allow touch", "cat a", "touch m"),
    ] {
        let mut client = connect(&scratch, &flags.split(' ').collect::<Vec<_>>());
        client.run(runs).has("fig").ok();
        let reply = client.run(refused);
        assert!(reply.error().starts_with("❌ COMMAND_BLOCKED\n") || object(&reply)["errorType"] == "COMMAND_BLOCKED");
        assert!(!scratch.project.join("m").exists(), "{flags}");
    }
}

#[test]
fn the_launchers_words_may_stay_and_no_other_is_ignored() {
    let scratch = Scratch::new();
    for words in [["--bun", "bun-terminal-mcp@latest"], ["run", "/path/to/bun-terminal-mcp/index.ts"]] {
        assert_eq!(connect(&scratch, &words).run("echo hi").ok(), "hi\n");
        let mut client = connect(&scratch, &[&words[..], &["--json"]].concat());
        assert_eq!(object(&client.run("echo hi"))["stdout"], "hi\n");
        assert_warns(&client, &format!("`{}` was for the old launcher", words.join(" ")));
    }
    assert_has(&refusal(&scratch, "bun-terminal", &["--alow", "ls"]), "--allow");
}

#[test]
fn debug_shows_the_login_path_the_folder_and_the_command() {
    let scratch = Scratch::new();
    write_program(&scratch.home.join("tools/greet"), "echo found");
    write(&scratch.home.join(".bash_profile"), "PATH=$HOME/tools:$PATH\n");
    let mut client = connect(&scratch, &["--debug"]);
    assert_eq!(client.run("greet").ok(), "found\n");
    for part in ["home/tools", &format!("cwd: {}", scratch.project.display()), "command: greet"] {
        assert_warns(&client, part);
    }
}

#[test]
fn the_way_back_works_under_an_allow_list_with_no_shellkeep_on_the_path() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--allow", "seq,tr"]);
    for command in ["seq 20000", "seq 20000 | tr -d '\\n'"] {
        let (mut page, mut whole) = (client.run(command), String::new());
        while page.text.contains("run `") {
            page = client.run(way_back(&page.text));
            assert!(page.ok().len() <= REPLY_LIMIT);
            whole += page.text.split("[executionId").next().unwrap();
        }
        assert_eq!(whole.replace('\n', ""), scratch.bash("seq 20000").replace('\n', ""));
    }
    let mut client = connect(&scratch, &["--json"]);
    let first = client.run("seq 20000");
    let page = client.run(way_back(&first.text));
    assert!(page.text.len() <= REPLY_LIMIT && object(&page)["stdout"].as_str().unwrap().starts_with("1\n2\n"));
}

#[test]
fn a_call_returns_early_only_when_asked_to() {
    let scratch = Scratch::new();
    let mut client = connect(&scratch, &["--reply-within", "1"]);
    let early = client.run("echo begun; until [ -e go ]; do sleep 0.05; done; echo end; exit 4");
    assert_eq!(early.has("begun").has("still running").ending(), ("running", None));
    let follow = way_back(&early.text);
    let mut as_json = connect(&scratch, &["--json", "--reply-within", "1"]);
    as_json.run(follow).has(r#""success": null"#);
    write(&scratch.project.join("go"), "");
    crate::harness::eventually("the end", || client.run(follow).text.ends_with("begun\nend\n[that command: exit 4]"));
    let headline = "❌ COMMAND_FAILED (exit 4)\nThe command failed.";
    assert_eq!(client.run(follow).error(), format!("{headline}\n\n[stdout]: begun\nend\n[that command: exit 4]"));
    as_json.run(follow).has(r#""success": false"#).has(r#""exitCode": 4"#).error();
    let mut other_dialect = super::speak(&scratch, "mcp-run", &[]);
    assert!(other_dialect.call("run", json!({"command": follow})).error().starts_with("Exit code: 4\n"));
}
