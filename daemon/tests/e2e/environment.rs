//! Each session's own folder, variables and resource limits.

use serde_json::json;

use crate::harness::{Client, SHIM, Scratch, install_hello, write};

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
        [("a", "export A=1"), ("c", "exec true"), ("b", "export B=1")].map(|(go, then)| {
            let command = format!("until [ -e {go} ]; do sleep 0.05; done; {then}");
            client.run_with(&command, json!({"persist": true, "background": true}))
        });
    scratch.bash("touch a");
    client.output(&fine, json!({"wait": 50})).lacks("not persisted");
    assert_eq!(client.run("echo $A").ok(), "1\n");
    scratch.bash("touch c");
    client.output(&replaced, json!({"wait": 50})).has("[not persisted: the shell did not report");
    scratch.stop();
    scratch.bash("touch b");
    client.output(&interrupted, json!({"wait": 50})).has("[exit 0]\n[not persisted: the daemon restarted");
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

#[test]
fn a_hosts_own_variables_are_dropped() {
    let mut scratch = Scratch::new();
    let names = ["ELECTRON_RUN_AS_NODE", "VSCODE_HANDLES_SIGPIPE", "ELECTRON_MIRROR", "VSCODE_IPC_HOOK_CLI"];
    names.into_iter().for_each(|name| scratch.set(name, "1"));
    let show = "compgen -e | grep -e ELECTRON -e VSCODE";
    assert_eq!(scratch.connect(&[]).run(show).ok(), "ELECTRON_MIRROR\nVSCODE_IPC_HOOK_CLI\n");
}

#[test]
fn an_empty_variable_is_unset_only_under_gemini() {
    let mut scratch = Scratch::new();
    scratch.set("SSH_AUTH_SOCK", "");
    assert_eq!(scratch.connect(&[]).run("echo ${SSH_AUTH_SOCK-unset}.").ok(), ".\n");
    scratch.set("GEMINI_CLI", "1");
    assert_eq!(scratch.connect(&[]).run("echo ${SSH_AUTH_SOCK-unset}.").ok(), "unset.\n");
}

#[test]
fn text_is_utf8_unless_a_locale_says_otherwise() {
    let mut scratch = Scratch::new();
    scratch.env.remove("LANG");
    for (variables, characters) in [(&[][..], "1"), (&[("LANG", "")], "1"), (&[("LC_ALL", "C")], "2")] {
        let mut client = Client::connect(scratch.command(SHIM).envs(variables.iter().copied()));
        assert_eq!(client.run("printf é | wc -m").ok().trim(), characters, "{variables:?}");
    }
}

#[test]
fn each_command_has_its_own_clients_limits_and_priority() {
    let (scratch, show) = (Scratch::new(), "ulimit -Sa; ulimit -Ha; ps -o nice= -p $$");
    let show = if cfg!(target_os = "linux") { "ulimit -Sa; ulimit -Ha; nice" } else { show };
    // The first client starts the daemon, which must not pass its limits on to the others.
    for start in ["ulimit -Sn 200 -Ss 4000 -Sf 50; exec", "exec", "ulimit -n 100 -t 1000 -f 50; exec nice -n 7"] {
        let mut client = Client::connect(scratch.command("bash").args(["-c", &format!("{start} \"$0\""), SHIM]));
        let expected = scratch.bash(&format!("{start} bash -c '{show}'"));
        assert_eq!(client.run(show).ok(), expected);
        let on_terminal = client.run_with("ulimit -Sn", json!({"interactive": true}));
        let limit = scratch.bash(&format!("{start} bash -c 'ulimit -Sn'"));
        client.output(&on_terminal, json!({"wait": 50, "startLine": 1})).has(limit.trim());
        // A limit on the size of files binds the command, and not the storing of its output.
        let long = client.run("seq 100000");
        client.output(&long, json!({"startLine": 90000, "endLine": 90000})).has("90000");
    }
}
