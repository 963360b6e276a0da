//! `--sandbox` and `--no-network`.

use std::net::TcpListener;
use std::path::Path;

use serde_json::json;

use crate::harness::{Client, SHELLKEEP, SHIM, Scratch, run, write};

/// The scratch home is under the usual temp folder, which the sandbox would leave writable.
fn with_own_temp_folder() -> Scratch {
    let mut scratch = Scratch::new();
    scratch.bash("mkdir ../tmp");
    scratch.set("TMPDIR", scratch.root.join("tmp"));
    scratch
}

#[test]
fn the_sandbox_holds_or_is_refused_in_one_message() {
    let scratch = with_own_temp_folder();
    let started = run(scratch.command(SHIM).arg("--sandbox"), b"");
    if started.code == 0 {
        scratch.connect(&["--sandbox"]).run("touch ~/m").error();
    } else {
        assert!(started.stderr.lines().count() == 1 && started.stderr.contains("Landlock"), "{started:?}");
        assert_ne!(scratch.cli(&["run", "--sandbox", "touch ~/m"]).code, 0);
    }
    assert!(!scratch.home.join("m").exists());
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs strace"]
fn a_kernel_without_landlock_never_runs_unconfined() {
    let scratch = with_own_temp_folder();
    let without_landlock =
        ["-f", "-o", "/dev/null", "-e", "inject=landlock_create_ruleset:error=ENOSYS", SHIM, "--private"];
    let ran = run(scratch.command("strace").args(without_landlock).arg("--sandbox"), b"");
    assert!(
        ran.code != 0 && ran.stderr.lines().count() == 1 && ran.stderr.contains("cannot enforce --sandbox"),
        "{ran:?}"
    );
}

#[test]
#[ignore = "needs Landlock"]
fn writes_go_only_where_they_are_allowed() {
    let scratch = with_own_temp_folder();
    scratch.settings("[sandbox]\nwritable = ['~/extra']");
    scratch.bash("mkdir ~/extra; echo kept > ~/file; ln -s ~/file link");
    let mut client = scratch.connect(&["--sandbox"]);
    client.run("mkdir -p a b && echo x >a/f && mv a/f b && touch ~/extra/f $(mktemp) && echo x >/dev/null | cat").ok();
    assert_eq!(client.run("echo x >/dev/stderr").ok(), "x\n");
    client.run_with("echo x >/dev/tty", json!({"interactive": true})).has("x\n").ok();
    client.run_with("cd ~; export TMPDIR=~ CARGO_HOME=~", json!({"persist": true})).ok();
    let nested = format!("{SHELLKEEP} run 'echo x >~/file'");
    for command in ["echo x >~/file", "rm ~/file", ": >../project/link", ": >$SHELLKEEP_HOME/config.toml", &nested] {
        client.run(command).has("ermission denied").has("sandbox").error();
    }
    assert_eq!(scratch.bash("cat ~/file"), "kept\n");
}

#[test]
#[ignore = "needs Landlock"]
fn a_folder_too_wide_to_protect_anything_must_be_asked_for() {
    let mut scratch = with_own_temp_folder();
    scratch.set("SHELLKEEP_HOME", scratch.root.join("own/state"));
    scratch.bash("mkdir ../own");
    for folder in [Path::new("/"), &scratch.root, &scratch.home, &scratch.root.join("own")] {
        let mut client = Client::connect(scratch.command(SHIM).current_dir(folder).arg("--sandbox"));
        client.run("true").has("--allowed-dir").error();
        let direct = run(scratch.command(SHELLKEEP).current_dir(folder).args(["run", "--sandbox", "true"]), b"");
        assert!(direct.code != 0 && direct.stdout.contains("--allowed-dir"), "{direct:?}");
    }
    let at_home = |flags: &[&str]| Client::connect(scratch.command(SHIM).current_dir(&scratch.home).args(flags));
    at_home(&["--sandbox", "--allowed-dir", "~"]).run("touch m").ok();
    let mut client = at_home(&["--no-network"]);
    client.run("true").ok();
    let settings = "[sandbox]\nenabled = true\n[shells.bash.rules]\nallowed_dirs = ['~']";
    write(&scratch.root.join("own/state/config.toml"), settings);
    client.run("true").ok();
    client.run_with("true", json!({"shell": "sh"})).has("--allowed-dir").error();
}

#[test]
#[ignore = "needs Landlock"]
fn a_connection_cannot_widen_the_owners_sandbox() {
    let scratch = with_own_temp_folder();
    scratch.settings("[sandbox]\nenabled = true");
    let mut client = scratch.connect(&["--allowed-dir", ".."]);
    client.run("touch ~/m").error();
    client.run("touch m").ok();
}

#[test]
#[ignore = "needs Landlock"]
fn git_works_in_a_linked_worktree_but_a_forged_link_opens_nothing() {
    let scratch = with_own_temp_folder();
    scratch.bash("for r in main other; do git init -q ~/$r; git -C ~/$r commit -q --allow-empty -m first; done");
    scratch.bash("git -C ~/main worktree add -q $PWD; git -C ~/other worktree add -q ~/elsewhere");
    let mut client = scratch.connect(&["--sandbox"]);
    client.run("echo x >f && git add f && git commit -qm second").ok();
    client.run("echo gitdir: ~/other/.git/worktrees/elsewhere >.git").ok();
    client.run("touch ~/other/.git/m").error();
}

#[test]
#[ignore = "needs Landlock"]
fn git_works_in_a_submodule_but_a_forged_link_opens_nothing() {
    let scratch = with_own_temp_folder();
    scratch.bash("git init -q ~/lib; git -C ~/lib commit -q --allow-empty -m first; git init -q");
    scratch
        .bash("for s in 'libs/c #1' other; do git -c protocol.file.allow=always submodule -q add ~/lib \"$s\"; done");
    let mut client =
        Client::connect(scratch.command(SHIM).current_dir(scratch.project.join("libs/c #1")).arg("--sandbox"));
    client.run("echo x >f && git add f && git commit -qm second").ok();
    client.run("git sparse-checkout set a").ok();
    client.run("git commit -q --allow-empty -m third").ok();
    for forged in ["../../.git", "../../.git/modules/other", "~/lib/.git"] {
        client.run(&format!("echo gitdir: {forged} >.git")).ok();
        client.run(&format!("touch {forged}/m")).has("ermission denied").error();
    }
}

#[test]
#[ignore = "needs Landlock and npm"]
fn cargo_and_npm_work_inside() {
    let mut scratch = with_own_temp_folder();
    let tools = [Path::new(env!("CARGO")), &which::which("npm").unwrap()]
        .map(|tool| tool.parent().unwrap().display().to_string());
    scratch.set("PATH", format!("{}:/usr/bin:/bin", tools.join(":")));
    scratch.bash("mkdir ~/.cargo");
    write(&scratch.project.join("dep/package.json"), r#"{"name": "dep", "version": "1.0.0"}"#);
    let mut client = scratch.connect(&["--sandbox", "--timeout", "120"]);
    client.run("cargo new -q app && cd app && cargo run -q --offline").has("Hello, world!").ok();
    client
        .run("npm init -y && npm pack ./dep && npm install --offline --no-audit ./dep-1.0.0.tgz && ls node_modules/dep")
        .ok();
}

#[test]
#[ignore = "needs Landlock"]
fn no_network_refuses_tcp_and_leaves_files_alone() {
    let scratch = with_own_temp_folder();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!(": </dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
    scratch.connect(&["--sandbox"]).run(&connect).ok();
    let mut client = scratch.connect(&["--no-network"]);
    client.run(&connect).has("ermission denied").error();
    client.run("touch m && mv m ~/m").ok();
}

#[test]
#[ignore = "needs Landlock"]
fn a_link_cannot_move_a_writable_folder() {
    let mut scratch = with_own_temp_folder();
    scratch.bash("mkdir sub build tmp");
    scratch.set("TMPDIR", scratch.project.join("tmp"));
    scratch.settings(&format!("[sandbox]\nwritable = ['{}/build']", scratch.project.display()));
    let connect = || scratch.connect(&["--sandbox", "--allowed-dir", ".", "--allowed-dir", "sub"]);
    let mut client = connect();
    client.run("for folder in sub build tmp; do rmdir $folder; ln -s ~ $folder; done").ok();
    client.run("touch ~/m").error();
    scratch.stop();
    connect().run("touch ~/m").error();
    client.run(&format!("HOME={} {SHELLKEEP} run --sandbox true", scratch.root.display())).ok();
    assert!(!scratch.root.join(".cache").exists());
}
