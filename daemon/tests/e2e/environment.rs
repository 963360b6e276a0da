//! Each session's own folder and variables, and the login shell's PATH.

use std::path::Path;

use serde_json::json;

use crate::harness::{Client, SHIM, Scratch, eventually, is_alive, write, write_program};

fn install_hello(folder: &Path, says: &str) {
    write_program(&folder.join("hello"), &format!("echo {says}"));
}

fn path_source(client: &mut Client) -> String {
    let config: serde_json::Value = serde_json::from_str(client.call("get_config", json!({})).ok()).unwrap();
    config["pathFrom"].as_str().unwrap().to_owned()
}

#[test]
fn nothing_of_the_first_client_reaches_the_second() {
    let scratch = Scratch::new();
    install_hello(&scratch.project.join("bin"), "a");
    let path = format!("{}/bin:/usr/bin:/bin", scratch.project.display());
    let mut first = Client::connect(scratch.command(SHIM).envs([("WHO", "a"), ("ONLY_A", "1"), ("PATH", &path)]));
    assert_eq!(first.run("hello").ok(), "a\n");
    let mut second = Client::connect(scratch.command(SHIM).env("WHO", "b").current_dir(&scratch.home));
    assert_eq!(second.run("echo $WHO ${ONLY_A-none} $PWD").ok(), format!("b none {}\n", scratch.home.display()));
    second.run("hello").has("COMMAND_NOT_FOUND");
}

#[test]
fn variables_that_are_not_text_arrive_unchanged() {
    let mut scratch = Scratch::new();
    scratch.set("ODD", <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(b"a\xff\n=b".to_vec()));
    scratch.connect(&[]).run(r#"[ "$ODD" = "$(printf 'a\377\n=b')" ]"#).ok();
}

#[test]
fn the_current_folder_belongs_to_its_session() {
    let scratch = Scratch::new();
    scratch.bash("mkdir -p 'sub dir/deep'; touch file");
    let (mut client, mut other, project) = (scratch.connect(&[]), scratch.connect(&[]), scratch.project.display());
    client.call("set_current_directory", json!({"path": "sub dir"})).ok();
    assert_eq!(client.call("get_current_directory", json!({})).ok(), format!("{project}/sub dir"));
    assert_eq!(client.run_with("pwd; cd /", json!({"workingDir": "deep"})).ok(), format!("{project}/sub dir/deep\n"));
    assert_eq!(client.run("pwd").ok(), format!("{project}/sub dir\n"));
    assert_eq!(other.run("pwd").ok(), format!("{project}\n"));
    assert_eq!(other.run_with("pwd", json!({"workingDir": "~"})).ok(), format!("{}\n", scratch.home.display()));
    other.call("set_current_directory", json!({"path": "missing"})).has("does not exist").error();
    other.call("set_current_directory", json!({"path": "file"})).has("is not a folder").error();
}

fn check_persist(shell: &str) {
    let mut scratch = Scratch::new();
    scratch.set("GONE", "here");
    write(&scratch.project.join("activate"), "export PATH=\"$PWD/venv:$PATH\" FRUIT='fig\nleaf'; unset GONE");
    install_hello(&scratch.project.join("venv"), "venv");
    let (mut client, mut other) = (scratch.connect(&[]), scratch.connect(&[]));
    let persisted =
        client.run_with(". ./activate; mkdir -p sub; cd sub; exit 3", json!({"persist": true, "shell": shell}));
    assert_eq!(persisted.error(), "COMMAND_FAILED (exit 3)");
    let show = "echo $FRUIT ${PWD##*/} ${GONE-unset} $(hello 2>/dev/null)";
    assert_eq!(client.run(show).ok(), "fig leaf sub unset venv\n");
    assert_eq!(other.run(show).ok(), "project here\n");
}

#[test]
fn persist_carries_folder_and_variables_to_this_session_only() {
    ["bash", "sh"].into_iter().for_each(check_persist);
}

#[test]
fn persist_and_pipeline_notes_work_when_bash_starts_in_posix_mode() {
    for (name, value) in [("POSIXLY_CORRECT", "1"), ("POSIX_PEDANTIC", ""), ("SHELLOPTS", "braceexpand:posix")] {
        let mut scratch = Scratch::new();
        scratch.set(name, value);
        let mut client = scratch.connect(&[]);
        client.run_with("export FRUIT=fig", json!({"persist": true})).lacks("not persisted");
        assert_eq!(client.run("echo $FRUIT").ok(), "fig\n", "{name}");
        client.run("sh -c 'exit 4' | cat").has("stage 1 (sh) exited 4");
    }
}

#[test]
fn persist_says_when_it_could_not_and_never_carries_functions() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    client.run_with("export A=1; exec true", json!({"persist": true})).has("[not persisted: ");
    client.run_with("echo() { :; }; export -f echo", json!({"persist": true})).ok();
    assert_eq!(client.run("echo ${A-unset}").ok(), "unset\n");
}

#[test]
fn a_wait_says_when_a_background_command_was_not_persisted() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let [fine, replaced, interrupted] =
        [("a", "export A=1"), ("a", "exec true"), ("b", "export B=1")].map(|(go, then)| {
            let command = format!("until [ -e {go} ]; do sleep 0.05; done; {then}");
            client.run_with(&command, json!({"persist": true, "background": true}))
        });
    scratch.bash("touch a");
    client.output(&fine, json!({"wait": 50})).lacks("not persisted");
    assert_eq!(client.run("echo $A").ok(), "1\n");
    client.output(&replaced, json!({"wait": 50})).has("[not persisted: the shell did not report");
    scratch.stop();
    scratch.bash("touch b");
    client.output(&interrupted, json!({"wait": 50})).has("[exit 0]\n[not persisted: the daemon restarted");
}

#[test]
fn the_projects_path_beats_the_login_shells_which_serves_a_bare_client() {
    let scratch = Scratch::new();
    install_hello(&scratch.project.join("bin"), "project");
    install_hello(&scratch.home.join("login"), "login");
    write(&scratch.home.join(".bash_profile"), "echo 'Hello: friend'; printf 'ok? '; read a; PATH=$HOME/login:$PATH");
    let path = format!("{}/bin:/usr/bin:/bin", scratch.project.display());
    assert_eq!(Client::connect(scratch.command(SHIM).env("PATH", path)).run("hello").ok(), "project\n");
    let mut bare = scratch.connect(&[]);
    eventually("the login PATH", || bare.run("hello").text == "login\n");
    bare.run("echo $PATH").lacks("friend").lacks("ok?");
}

#[test]
fn what_only_an_interactive_shell_adds_is_found_but_its_aliases_are_not() {
    let scratch = Scratch::new();
    install_hello(&scratch.home.join("nvm"), "nvm");
    write(
        &scratch.home.join(".bashrc"),
        "case $- in *i*) ;; *) return;; esac; PATH=$HOME/nvm:$PATH; alias hello=false",
    );
    let mut client = scratch.connect(&[]);
    eventually("the interactive PATH", || client.run("hello").text == "nvm\n");
}

#[test]
fn profiles_that_stall_or_replace_the_shell_give_a_named_fallback_until_mended() {
    for trouble in ["echo $$ >>$HOME/shells; sleep 300", "echo $$ >>$HOME/shells; exec sh"] {
        let scratch = Scratch::new();
        install_hello(&scratch.home.join(".local/bin"), "common");
        install_hello(&scratch.home.join("mended"), "mended");
        [".bash_profile", ".bashrc"].into_iter().for_each(|file| write(&scratch.home.join(file), trouble));
        let mut client = scratch.connect(&["--debug"]);
        assert_eq!(client.run("hello").ok(), "common\n");
        assert!(path_source(&mut client).starts_with("common folders, since /bin/bash"));
        eventually("the debug lines", || client.stderr().contains("command: hello"));
        assert!(client.stderr().contains("PATH (from common folders") && client.stderr().contains("cwd: /"));

        [".bash_profile", ".bashrc"]
            .into_iter()
            .for_each(|file| write(&scratch.home.join(file), "PATH=$HOME/mended:$PATH"));
        eventually("the mended PATH", || client.run("hello").text == "mended\n");
        let shells = std::fs::read_to_string(scratch.home.join("shells")).unwrap();
        eventually("the stalled shells to end", || !shells.lines().any(|pid| is_alive(pid.parse().unwrap())));
    }
}

#[test]
fn the_path_is_cached_across_restarts_and_refreshed_when_a_command_is_missing() {
    let scratch = Scratch::new();
    install_hello(&scratch.home.join("late"), "late");
    write(&scratch.home.join(".bash_profile"), "echo x >>$HOME/logins; . $HOME/more");
    write(&scratch.home.join("more"), "");
    let logins = || std::fs::read_to_string(scratch.home.join("logins")).unwrap().lines().count();
    let mut client = scratch.connect(&[]);
    eventually("the detection", || {
        path_source(&mut client).contains("login shell") && scratch.state_holds("the login shell")
    });
    scratch.stop();
    assert_eq!((path_source(&mut client).as_str(), logins()), ("the login shell (/bin/bash)", 1));

    write(&scratch.home.join("more"), "PATH=$HOME/late:$PATH");
    client.run("hello").has("COMMAND_NOT_FOUND");
    eventually("the refreshed PATH", || client.run("hello").text == "late\n");
}

#[test]
#[ignore = "needs zsh and fish"]
fn zsh_and_fish_give_their_path() {
    for (shell, file, text) in [
        ("zsh", ".zprofile", "echo banner; path=($HOME/own $path)"),
        ("zsh", ".zshrc", "printf 'no newline'; path=($HOME/own $path)"),
        ("fish", ".config/fish/config.fish", "echo banner; set -gx PATH $HOME/own $PATH"),
    ] {
        let mut scratch = Scratch::new();
        scratch.set("SHELL", which::which(shell).unwrap());
        install_hello(&scratch.home.join("own"), shell);
        write(&scratch.home.join(file), text);
        let mut client = scratch.connect(&[]);
        eventually(file, || client.run("hello").text == format!("{shell}\n"));
    }
}

#[test]
#[ignore = "needs zsh"]
fn zsh_runs_commands_persists_and_reports_stages() {
    check_persist("zsh");
    let scratch = Scratch::new();
    let zsh = |command| scratch.connect(&[]).run_with(command, json!({"shell": "zsh"}));
    assert_eq!(zsh("print ${(U):-z}").ok(), "Z\n");
    zsh("sh -c 'exit 4' | cat").has("stage 1 (sh) exited 4");
    zsh("gti").has("Did you mean `git`?");
}
