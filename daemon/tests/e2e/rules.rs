//! Lists, guards and allowed folders, through the shim.

use serde_json::json;

use crate::harness::{SHELLKEEP, Scratch, eventually};

#[test]
fn a_denied_command_is_refused_however_it_is_wrapped_and_is_recorded() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--deny", "touch"]);
    for command in ["echo x >early\ntouch m", "env touch m", "sh -c 'touch m'", "/usr/bin/touch m", "echo $(touch m)"] {
        let reply = client.run(command);
        assert!(reply.has("the deny rule `touch`").error().starts_with("COMMAND_BLOCKED\n"));
        let recorded = &scratch.history()[0];
        assert_eq!((&recorded["command"], &recorded["status"]), (&json!(command), &json!("blocked")));
        assert_eq!(format!("COMMAND_BLOCKED\n{}", recorded["reason"].as_str().unwrap()), reply.text);
    }
    assert_eq!(scratch.bash("ls"), "");
}

#[test]
fn data_is_not_taken_for_commands() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--deny", "touch"]);
    assert_eq!(client.run("echo 'a|b;c&d'; echo touch; cat <<'E'\ntouch m\nE").ok(), "a|b;c&d\ntouch\ntouch m\n");
    assert_eq!(scratch.connect(&["--allow", " echo , wc"]).run("LC_ALL=C echo a b 2>&1 | wc -w").ok().trim(), "2");
}

#[test]
fn subcommand_rules_hold_and_check_explains_them() {
    let scratch = Scratch::with_settings("[rules]\nallow = ['git']\ndeny = ['git tag']");
    scratch.bash("git init -q");
    let mut client = scratch.connect(&["--allow", "git,git tag,ls"]);
    client.run("git status").ok();
    client.run("git -C . tag v1").has("the deny rule `git tag`").has("config.toml").error();
    client.run("ls").has("COMMAND_BLOCKED");
    scratch.stop();
    let (allowed, refused) =
        (scratch.cli(&["check", "git status"]), scratch.cli(&["check", "git", "-C", ".", "tag", "v1"]));
    assert!(allowed.code == 0 && allowed.stdout.starts_with("Allowed"), "{allowed:?}");
    assert!(refused.code == 1 && refused.stdout.contains("the deny rule `git tag`"), "{refused:?}");
    assert_eq!(scratch.cli(&["status"]).code, 1, "check needs no daemon");
}

#[test]
fn guards_are_off_until_set() {
    let scratch = Scratch::new();
    let (mut client, commands) =
        (scratch.connect(&[]), ["true; true", "true --FORCE", "true 123456789 123456789 123456789"]);
    commands.iter().for_each(|command| assert_eq!(client.run(command).ok(), "(no output)"));
    scratch.settings("[rules]\nblocked_operators = [';']\nblocked_arguments = ['--force']\nmax_command_length = 30");
    commands.iter().for_each(|command| assert_eq!(client.run(command).ending(), ("blocked", None)));
    assert_eq!(client.run("echo 'a;b'").ok(), "a;b\n");
}

#[test]
fn text_past_the_limits_is_refused() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&["--deny", "rm"]);
    client.run(&format!("echo {}", "x".repeat(110_000))).has("COMMAND_BLOCKED").has("limits.command_bytes");
    client.run(&format!("{}true{}", "echo $(".repeat(5000), ")".repeat(5000))).has("COMMAND_BLOCKED").has("64");
    assert_eq!(client.run(&format!("echo {} | wc -c", "x".repeat(100_000))).ok().trim(), "100001");
}

#[test]
fn allowed_folders_are_compared_after_links_and_dots() {
    let scratch = Scratch::new();
    scratch.bash("mkdir sub ../project2; ln -s ../home out");
    let mut client = scratch.connect(&["--allowed-dir", "."]);
    for outside in ["..", "out", "sub/../../home", "../project2", "~"] {
        client
            .run_with("pwd", json!({"workingDir": outside}))
            .has("COMMAND_BLOCKED")
            .has("outside the allowed folders");
        client.run(&format!("cd {outside} && pwd")).has("COMMAND_BLOCKED");
        client.call("set_current_directory", json!({"path": outside})).error();
        client
            .call("validate_directories", json!({"directories": ["sub", outside]}))
            .has(outside)
            .lacks("sub:")
            .error();
    }
    client.run("cd sub && cd .. && pwd").ok();
    client.call("validate_directories", json!({"directories": [".", "sub/unborn"]})).ok();
    scratch.connect(&["--allowed-dir", "sub"]).run("pwd").has("COMMAND_BLOCKED");
    assert!(scratch.connect(&[]).tools().iter().all(|tool| tool["name"] != "validate_directories"));
}

#[test]
fn a_session_with_allowed_folders_sees_only_their_runs() {
    let scratch = Scratch::new();
    let mut free = scratch.connect(&[]);
    let outside = free.run_with("echo private; sleep 300", json!({"workingDir": "~", "background": true}));
    let inside = free.run("echo shared");
    let mut confined = scratch.connect(&["--allowed-dir", "."]);
    confined.call("list_commands", json!({})).has(inside.id()).lacks(outside.id());
    confined.call("list_commands", json!({"search": "private", "directory": "~"})).has("No commands found");
    for tool in ["get_command_output", "stop_command"] {
        confined.call_on(tool, &outside, json!({})).has("outside this session's allowed folders").error();
    }
}

#[test]
fn a_restricted_session_cannot_borrow_a_terminal() {
    let scratch = Scratch::new();
    let loose = scratch.connect(&[]).run_with("printf '$ '; sh", json!({"interactive": true}));
    let mut strict = scratch.connect(&["--deny", "touch"]);
    strict.call_on("send_input", &loose, json!({"input": "touch m"})).has("COMMAND_BLOCKED").error();
    strict.run_with("bash", json!({"interactive": true})).has("COMMAND_BLOCKED");
    let own = strict.run_with("printf '> '; head -1", json!({"interactive": true}));
    strict.call_on("send_input", &own, json!({"input": "fine", "wait": 50})).has("[exit 0]");
    assert!(!scratch.project.join("m").exists());
}

#[test]
fn a_connection_from_inside_a_run_inherits_its_rules() {
    let scratch = Scratch::new();
    let mut attempts =
        vec![format!("{SHELLKEEP} run 'touch m'"), format!("SHELLKEEP_HOME=$PWD/other {SHELLKEEP} check 'touch m'")];
    if cfg!(target_os = "linux") {
        attempts.push(format!("env -u SHELLKEEP_RULES setsid -w {SHELLKEEP} run 'touch m'"));
    }
    let mut client = scratch.connect(&["--deny", "touch"]);
    for attempt in attempts {
        crate::harness::write_program(&scratch.project.join("nested"), &attempt);
        client.run("./nested").has("the deny rule `touch`").error();
    }
    client.run(&format!("{SHELLKEEP} stop")).has("cannot stop the daemon").error();
    client.run(&format!("{SHELLKEEP} history --delete --all")).has("cannot delete history").error();
    assert_eq!(client.run(&format!("{SHELLKEEP} run 'echo fine'")).ok(), "fine\n");
    assert!(!scratch.project.join("m").exists());
}

#[test]
fn a_private_daemon_keeps_the_owners_rules_and_leaves_nothing() {
    let mut scratch = Scratch::with_settings("[rules]\ndeny = ['touch']");
    scratch.bash("mkdir ../tmp");
    scratch.set("TMPDIR", scratch.root.join("tmp"));
    let mut client = scratch.connect(&["--private"]);
    client.run("touch m").has("COMMAND_BLOCKED");
    let job = client.run_with("echo $$ >a; echo up; sleep 300", json!({"background": true}));
    client.output(&job, json!({"until": "up", "startLine": 1})).has("up\n");
    assert_eq!(scratch.cli(&["status"]).code, 1);
    drop(client);
    eventually("its run and files to go", || {
        !crate::harness::is_alive(scratch.pid_in("a")) && scratch.bash("ls ../tmp").is_empty()
    });
}
