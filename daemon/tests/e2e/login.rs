//! What commands get from the user's own shell: its PATH, its variables, and hints on its aliases and functions.

use serde_json::json;

use crate::harness::{Client, MASKED, SHIM, Scratch, eventually, install_hello, is_alive, write, write_program};

fn path_source(client: &mut Client) -> String {
    let config: serde_json::Value = serde_json::from_str(client.call("get_config", json!({})).ok()).unwrap();
    config["pathFrom"].as_str().unwrap().to_owned()
}

/// A client whose commands have the answer of a shell that is both login and interactive.
fn answered(scratch: &Scratch, variables: &[(&str, &str)]) -> Client {
    let mut client = Client::connect(scratch.command(SHIM).envs(variables.iter().copied()));
    eventually("the shell's answer", || path_source(&mut client).starts_with("the login shell"));
    client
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
fn one_shell_reads_the_profile_and_then_what_is_interactive() {
    for rest in [". ~/.bashrc", "# . ~/.bashrc", ". ~/.profile", ". ~/.bashrc; set -eu"] {
        let (scratch, profile) = (Scratch::new(), format!("PATH=$HOME/brew:$PATH\n{rest}"));
        write(&scratch.home.join(".profile"), ". ~/.bashrc");
        install_hello(&scratch.home.join("brew"), "brew");
        install_hello(&scratch.home.join("managed"), "managed");
        write_program(&scratch.home.join("brew/manager"), r#"echo "PATH=$HOME/managed:\$PATH""#);
        write(&scratch.home.join(".bash_profile"), profile);
        write(&scratch.home.join(".bashrc"), r#"case $- in *i*) eval "$(manager)"; echo >>~/read.$$;; esac"#);
        assert_eq!(answered(&scratch, &[]).run("hello").ok(), "managed\n");
        assert_eq!(scratch.bash("for file in ~/read.*; do wc -l <$file; done | sort -u").trim(), "1");
    }
}

#[test]
fn a_bashrc_that_replaces_or_stalls_the_shell_leaves_what_the_profile_gives() {
    for trouble in ["exec sh", "sleep 300"] {
        let scratch = Scratch::new();
        write(&scratch.home.join(".bash_profile"), "export FRUIT=fig; . ~/.bashrc");
        write(&scratch.home.join(".bashrc"), format!("case $- in *i*) {trouble};; esac"));
        let mut client = scratch.connect(&[]);
        eventually("the profile's variable", || client.run("echo $FRUIT").text == "fig\n");
        assert_eq!(path_source(&mut client), "the non-interactive login shell (/bin/bash)");
    }
}

#[test]
fn exported_variables_fill_in_what_the_client_did_not_pass() {
    let scratch = Scratch::new();
    let profile = "export JAVA_HOME=/jdk BOTH=shell LINES_OF=$'a\\nb=c' LC_ALL=C https_proxy=http://shell PAGER=less \
                   CDPATH=/ http_proxy=http://same BASH_ENV=~/hooks SHELLKEEP_HOME=/elsewhere; UNEXPORTED=1; f() { :; }; export -f f; echo >>~/logins";
    write(&scratch.home.join(".bash_profile"), profile);
    let mut client =
        answered(&scratch, &[("BOTH", "client"), ("HTTPS_PROXY", "http://client"), ("HTTP_PROXY", "http://same")]);
    let show = "echo $JAVA_HOME $BOTH $LINES_OF $PAGER $LC_ALL $https_proxy $UNEXPORTED $CDPATH $BASH_ENV $(type -t f)";
    assert_eq!(client.run(show).ok(), "/jdk client a b=c cat\n");
    assert_eq!(client.run("echo $http_proxy").ok(), "http://same\n");
    client.run_with("unset JAVA_HOME", json!({"persist": true})).ok();
    assert_eq!(client.run("echo ${JAVA_HOME-unset}").ok(), "unset\n");

    eventually("the cache", || scratch.state_holds("/jdk"));
    scratch.stop();
    let logins = scratch.bash("cat ~/logins");
    let mut bare = Client::connect(scratch.command(SHIM).env_remove("LANG"));
    assert_eq!(bare.run(show).ok(), "/jdk shell a b=c cat C http://shell\n");
    assert_eq!(scratch.bash("cat ~/logins"), logins, "the variables came from the cache");
}

#[test]
fn secret_looking_variables_are_neither_taken_nor_stored() {
    let scratch = Scratch::new();
    let profile =
        "export DEMO_TOKEN=canary-one DB=postgres://app:canary-two@db PLAIN=marker-word DEMO_CREDENTIALS=/etc/passwd
        export SERVICE=9f8a7c1e4b2d6f30a5c8e1b7d4f2a690 LATER=canary-one; alias login='tool --password canary-three'";
    write(&scratch.home.join(".bash_profile"), profile);
    let mut client = answered(&scratch, &[]);
    assert_eq!(client.run("compgen -e | grep -E '^(DEMO|DB|SERVICE|LATER|PLAIN)'").ok(), "DEMO_CREDENTIALS\nPLAIN\n");
    assert_eq!(client.run(". ~/.bash_profile; echo $LATER").ok(), format!("[REDACTED:1]\n{MASKED}"));
    eventually("the cache", || scratch.state_holds("marker-word"));
    scratch.stop();
    assert!(!["canary", "9f8a7c1e", "DEMO_TOKEN"].iter().any(|secret| scratch.state_holds(secret)));
    assert!(scratch.cli(&["doctor"]).stdout.contains("only the client can pass them: DB, DEMO_TOKEN, LATER, SERVICE"));
}

/// `files` define the function `gitt` and the alias `gi`, which are both one slip from `git`.
fn check_hints(shell: &str, files: &[(&str, &str)], function_hint: &str) {
    let mut scratch = Scratch::new();
    scratch.set("SHELL", which::which(shell).unwrap());
    files.iter().for_each(|(file, text)| write(&scratch.home.join(file), text));
    write_program(&scratch.project.join("script"), "gitt use");
    let mut client = answered(&scratch, &[]);
    assert_eq!(client.run("echo $FRUIT").ok(), "fig\n");
    client.run("gi").has(&format!("of the user's {shell}, not a program")).has("ic 'gi …'`");
    for command in ["gitt use", "./script"] {
        let failed = client.run(command);
        failed.has(&format!("`gitt` is a function of the user's {shell}")).lacks("Did you mean");
        scratch.connect(&[]).output(&failed, json!({"wait": 50})).has("`gitt` is a function");
    }
    let hint = client.run("gitt use").has(function_hint).text.clone();
    let advised = hint.rsplit('`').nth(1).unwrap().replace('…', "use");
    client.run(&advised).has("using use").ok();
    client.run("gti").has("Did you mean `git`?");
}

const FUNCTION: (&str, &str) = ("my tools/gitt.sh", "gitt() { echo using $1; }");
const RC: &str = "export FRUIT=fig; alias gi='git status'; . ~/'my tools/gitt.sh'";

#[test]
fn an_alias_or_function_gets_a_hint_that_works() {
    check_hints("bash", &[FUNCTION, (".bashrc", RC)], "/my tools/gitt.sh'; gitt …`");
    let inline = format!("export FRUIT=fig; alias gi=git; {}", FUNCTION.1);
    check_hints("bash", &[(".bashrc", &inline)], "`bash -ic 'gitt …'`");
    check_hints("bash", &[(".bash_profile", &inline)], "`bash -lic 'gitt …'`");
}

#[test]
#[ignore = "needs zsh and fish"]
fn zsh_and_fish_give_their_variables_and_names() {
    check_hints("zsh", &[FUNCTION, (".zshrc", RC)], "`zsh -lic 'gitt …'`");
    let config = "set -gx FRUIT fig; alias gi='git status'; function gitt; echo using $argv; end";
    check_hints("fish", &[(".config/fish/config.fish", config)], "`fish -lic 'gitt …'`");
}
