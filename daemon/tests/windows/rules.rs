use std::io::Write;

use serde_json::json;

use crate::home::{DAEMON, Home, SHIM};

#[test]
fn an_allow_list_holds_in_any_case() {
    let home = Home::new();
    let mut session = home.connect(&["--allow", "echo,hostname"]);
    assert_eq!(session.run("ECHO yes").lines(), "yes");
    assert_eq!(session.run("HostName.EXE").ending().1, Some(0));
    for command in ["mkdir made", "echo a & md made", "echo a && MkDir made", "cmd /c md made", "echo a>made"] {
        session.run(command).assert_failed("COMMAND_BLOCKED", "allow");
    }
    assert!(!home.work.join("made").exists());
}

#[test]
#[ignore = "needs Windows itself"]
fn natively_an_allowed_name_is_not_taken_from_the_working_folder() {
    let home = Home::new();
    std::fs::write(home.work.join("hostname.bat"), "@echo impostor\r\n").unwrap();
    let reply = home.connect(&["--allow", "hostname"]).run("hostname");
    assert_ne!(reply.lines(), "impostor");
}

#[test]
fn a_deny_list_ignores_case_and_extensions() {
    let home = Home::new();
    std::fs::write(home.work.join("wipe.cmd"), "@mkdir made\r\n").unwrap();
    let mut session = home.connect(&["--deny", "wipe"]);
    for command in ["wipe", "WIPE.CMD", r".\Wipe.bat", "wipe.exe", "w^ipe", "cmd.exe /c wipe"] {
        session.run(command).assert_failed("COMMAND_BLOCKED", "deny");
    }
    assert!(!home.work.join("made").exists());
}

#[test]
fn allowed_folders_ignore_case() {
    let home = Home::new();
    let mut session = home.connect(&["--allowed-dir", &home.work.to_str().unwrap().to_uppercase()]);
    assert_eq!(session.run_with("echo in", json!({"workingDir": "SUB"})).lines(), "in");
    assert_eq!(session.run("cd Sub && echo in").lines(), "in");
    assert!(session.run_with("echo out", json!({"workingDir": ".."})).is_error);
    session.run(r"cd sub\..\.. && echo out").assert_failed("COMMAND_BLOCKED", "allowed folders");
}

#[test]
fn an_orphan_of_a_restricted_run_inherits_its_rules() {
    let home = Home::new();
    let script = format!("@\"{DAEMON}\" run --shell cmd \"mkdir made\"\r\n@echo finished\r\n");
    let gate = crate::gate::Gate::new(&home);
    std::fs::write(home.work.join("inner.cmd"), format!("@{}\r\n{script}", gate.wait)).unwrap();
    std::fs::write(home.work.join("outer.cmd"), "@start /b cmd /d /c inner.cmd\r\n").unwrap();
    let mut session = home.connect(&["--deny", "mkdir"]);
    let id = session.run("outer.cmd").id().to_owned();
    gate.reached().write_all(b"go\r\n").unwrap();
    let reply =
        session.call("get_command_output", json!({"executionId": id, "wait": 40, "until": "finished", "startLine": 1}));
    assert!(reply.text.contains("deny") && !home.work.join("made").exists(), "{reply:?}");
}

#[test]
fn the_sandbox_is_refused_in_one_line() {
    let home = Home::new();
    let output = home.command(SHIM).arg("--sandbox").output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && said.lines().count() == 1 && said.contains("Landlock"), "{said}");
}
