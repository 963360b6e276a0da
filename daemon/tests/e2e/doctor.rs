//! `shellkeep doctor`, on installations that are sound and that are broken in one way each.

use std::fs;

use serde_json::json;

use crate::harness::{self, SHELLKEEP, SHIM, Scratch, write, write_program};

/// The exit code, and each finding that is not `ok`, on one line with its fix.
fn findings(scratch: &Scratch) -> (i32, Vec<String>) {
    findings_in(scratch.cli(&["doctor"]))
}

fn findings_in(ran: harness::Ran) -> (i32, Vec<String>) {
    let joined = ran.stdout.replace("\n ", " ");
    let found = joined.lines().filter(|line| !line.starts_with("ok "));
    let found: Vec<_> = found.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert!(found.iter().all(|finding| finding.contains(" Fix: ")) && ran.stderr.is_empty(), "{ran:?}");
    (ran.code, found)
}

#[track_caller]
fn assert_finds(scratch: &Scratch, start: &str, part: &str) {
    let (code, found) = findings(scratch);
    assert!(found.iter().any(|finding| finding.starts_with(start) && finding.contains(part)), "{found:#?}");
    assert_eq!(code, i32::from(found.iter().any(|finding| finding.starts_with("FAIL"))));
}

#[test]
fn a_new_home_and_one_with_a_client_and_the_hook_are_sound() {
    let scratch = Scratch::new();
    assert_eq!(findings(&scratch), (0, vec![]));
    for target in [&["client", "codex"][..], &["claude-hook"]] {
        assert_eq!(scratch.cli(&[&["install"], target].concat()).code, 0);
    }
    assert_eq!(findings(&scratch), (0, vec![]));
    let report = scratch.cli(&["doctor"]).stdout;
    let subjects: Vec<_> = report.lines().map(|line| line.split_whitespace().nth(1).unwrap()).collect();
    assert_eq!(
        subjects.join(" "),
        "programs settings database daemon socket http PATH variables shell sandbox client hook service"
    );
    assert!(report.contains(&format!("process {}", scratch.daemon_pid())) && report.contains("codex runs"), "{report}");
}

#[test]
fn bad_settings_are_named_with_their_line() {
    assert_finds(&Scratch::with_settings("[commands]\ntimeuot = 5\n"), "FAIL settings", "config.toml:2");
    assert_finds(
        &Scratch::with_settings("[shells.bash]\nenabled = false\n[commands]\nshell = 'bash'"),
        "FAIL shell",
        "off",
    );
}

#[test]
fn a_shells_missing_program_is_named() {
    assert_finds(&Scratch::with_settings("[shells.bash]\nprogram = '/nope/bash'"), "FAIL shell", "/nope/bash");
    assert_finds(&Scratch::with_settings("[shells.zsh]\nprogram = '/nope/zsh'"), "warn shell", "/nope/zsh");
}

#[test]
fn it_says_why_no_daemon_can_start() {
    let scratch = Scratch::new();
    fs::create_dir_all(scratch.state.join("daemon.lock")).unwrap();
    assert_finds(&scratch, "FAIL daemon", "daemon.lock");
}

#[test]
fn a_damaged_newer_or_set_aside_database_is_found_and_left_alone() {
    let (scratch, garbage) = (Scratch::new(), "not a database ".repeat(500));
    let database = scratch.state.join("history.db");
    write(&database, &garbage);
    assert_finds(&scratch, "FAIL database", "move the file away");
    assert_eq!(fs::read_to_string(&database).unwrap(), garbage);
    assert_eq!(scratch.cli(&["run", "seq 100000"]).code, 0);
    assert_finds(&scratch, "warn database", "history.db.damaged-");
    scratch.stop();

    let sound = fs::read(&database).unwrap();
    let mut damaged = sound.clone();
    damaged[sound.len() / 2..].fill(0xff);
    write(&database, damaged);
    assert_finds(&scratch, "FAIL database", "move the file away");
    write(&database, sound);
    rusqlite::Connection::open(&database).unwrap().pragma_update(None, "user_version", 99).unwrap();
    assert_finds(&scratch, "FAIL database", "newer");
}

#[test]
fn a_shell_that_gives_no_path_is_a_warning() {
    let mut scratch = Scratch::new();
    write_program(&scratch.root.join("shell"), "exit 1");
    scratch.set("SHELL", scratch.root.join("shell"));
    assert_finds(&scratch, "warn PATH", "common folders");
}

#[test]
fn a_missing_or_older_shim_is_a_failure() {
    let scratch = Scratch::new();
    let copy = scratch.root.join("shellkeep");
    fs::copy(SHELLKEEP, &copy).unwrap();
    let doctor = || findings_in(harness::run(scratch.command(&copy).arg("doctor"), b""));
    assert!(matches!(doctor(), (1, found) if found[0].starts_with("FAIL programs cannot run")));
    write_program(&scratch.root.join("shellkeep-shim"), "echo shellkeep-shim 0.0.1");
    assert!(matches!(doctor(), (1, found) if found[0].contains("version 0.0.1")));
}

#[test]
fn client_entries_are_checked_without_being_run() {
    let scratch = Scratch::new();
    let entry = |command: &str, args: &[&str]| {
        let servers = json!({"mcpServers": {"shellkeep": {"command": command, "args": args}}});
        write(&scratch.project.join(".mcp.json"), servers.to_string());
    };
    entry(SHIM, &["--alow", "ls"]);
    assert_finds(&scratch, "warn client", "--alow");
    entry(SHIM, &["--config", "/nope.toml"]);
    assert_finds(&scratch, "warn client", "/nope.toml");
    entry(SHIM, &["--allowed-dir", "${workspaceFolder}"]);
    assert_eq!(findings(&scratch), (0, vec![]));
    entry("env", &["A=1", SHIM]);
    assert_eq!(findings(&scratch), (0, vec![]));
    entry("./shellkeep-shim", &[]);
    assert_finds(&scratch, "FAIL client", "run `shellkeep install client claude-code`");
    write_program(&scratch.project.join("shellkeep-shim"), "touch ran");
    assert_finds(&scratch, "warn client", "./shellkeep-shim, not");
    assert!(!scratch.project.join("ran").exists());
    scratch.cli(&["install", "client", "claude-code"]);
    assert_eq!(findings(&scratch), (0, vec![]));
    write(&scratch.project.join(".mcp.json"), "{} // mine");
    assert!(scratch.cli(&["install", "client", "claude-code"]).stderr.contains("plain JSON"));
    assert_finds(&scratch, "warn client", "plain JSON");
    write(&scratch.home.join(".cursor/mcp.json"), "{");
    assert_finds(&scratch, "warn client", ".cursor/mcp.json");
}

#[test]
fn a_hook_or_service_that_would_not_work_is_found() {
    let mut scratch = Scratch::with_settings("[history]\nenabled = false");
    let hooks = json!({"PostToolUse": [{"hooks": [{"type": "command", "command": "/gone/shellkeep hook"}]}]});
    write(&scratch.home.join(".claude/settings.json"), json!({"hooks": hooks, "disableAllHooks": true}).to_string());
    assert_finds(&scratch, "FAIL hook", "/gone/shellkeep");
    assert_finds(&scratch, "warn hook", "its events");
    scratch.cli(&["install", "claude-hook"]);
    let (code, found) = findings(&scratch);
    assert!(matches!(&found[..], [one, two] if one.contains("disableAllHooks") && two.contains("history is off")));
    assert_eq!(code, 0);

    scratch.cli(&["install", "service", "--no-start"]);
    scratch.set("SHELLKEEP_HTTP", "off");
    assert_finds(&scratch, "warn service", "shellkeep install service");
}

#[cfg(target_os = "linux")]
#[test]
fn a_service_is_sound_only_once_it_is_enabled_and_listening() {
    let mut scratch = Scratch::new();
    let systemctl = scratch.root.join("bin/systemctl");
    scratch.set("PATH", format!("{}/bin:/usr/bin:/bin", scratch.root.display()));
    write_program(&systemctl, "exit 1");
    assert_eq!(scratch.cli(&["install", "service"]).code, 1);
    assert_finds(&scratch, "warn service", "not enabled");
    scratch.bash(
        "cd ~/.config/systemd/user; mkdir {default,sockets}.target.wants
        ln -s ../shellkeep.service default.target.wants; ln -s ../shellkeep.socket sockets.target.wants",
    );
    assert_finds(&scratch, "warn service", "not listening");
    write_program(&systemctl, "exit 0");
    assert_finds(&scratch, "warn service", "has failed");
    write_program(&systemctl, r#"[ "$2" = is-active ]"#);
    assert_eq!(findings(&scratch), (0, vec![]));
}
