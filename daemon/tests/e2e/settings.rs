//! The settings file, while a daemon is running.

use serde_json::{Value, json};

use crate::harness::{MASKED, SHIM, Scratch, run, write};

#[test]
fn edits_apply_at_once_and_an_invalid_file_runs_nothing() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    client.tools();
    let job = client.run_with("sleep 300", json!({"background": true}));
    scratch.settings("\u{feff}[rules]\r\ndeny = \" touch , rm \"\r\n");
    client.run("touch m").has("COMMAND_BLOCKED");
    client.wait_for(|message| message["method"] == "notifications/tools/list_changed");

    scratch.settings("[rules]\n\ndenny = ['touch']");
    let problem = "config.toml:3: unknown key `denny`; did you mean `deny`?";
    client.run("touch m").has(problem).error();
    client.call_on("stop_command", &job, json!({})).has("Stopped.").ok();
    let refused = run(&mut scratch.command(SHIM), b"");
    assert!(refused.code != 0 && refused.stderr.contains(problem), "{refused:?}");
    assert_eq!(scratch.status()["problems"].as_array().unwrap().len(), 1);
    assert!(!scratch.project.join("m").exists());

    scratch.settings("");
    client.run("touch m").ok();
}

#[test]
fn a_file_that_cannot_be_read_is_not_taken_for_no_file() {
    let scratch = Scratch::new();
    let (mut client, file) = (scratch.connect(&[]), scratch.state.join("config.toml"));
    write(&file, b"\xff\xfe[\0r\0");
    client.run("true").has("save it as UTF-8").error();
    std::fs::remove_file(&file).unwrap();
    std::os::unix::fs::symlink("moved-away.toml", &file).unwrap();
    client.run("true").has("config.toml: No such file").error();
}

#[test]
fn the_usual_places_are_used_whatever_xdg_and_tmpdir_say() {
    let mut scratch = Scratch::new();
    scratch.env.remove("SHELLKEEP_HOME");
    write(&scratch.home.join(".config/shellkeep/config.toml"), "[rules]\ndeny = ['touch']");
    for name in ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR", "TMPDIR"] {
        crate::harness::Client::connect(scratch.command(SHIM).env(name, &scratch.project))
            .run("touch m")
            .has("COMMAND_BLOCKED");
    }
    assert_eq!(scratch.status()["socket"], json!(scratch.home.join(".local/state/shellkeep/daemon.sock")));
    assert_eq!(scratch.history().len(), 4);
}

#[test]
fn a_further_file_adds_rules_and_defaults() {
    let scratch = Scratch::with_settings("[rules]\ndeny = ['rm']");
    write(
        &scratch.project.join("more.toml"),
        "[commands]\nshell = 'sh'\n[rules]\ndeny = ['touch']\nallowed_dirs = ['.']",
    );
    let mut client = scratch.connect(&["--config", "more.toml"]);
    ["rm x", "touch x", "cd .."]
        .into_iter()
        .for_each(|command| assert_eq!(client.run(command).ending(), ("blocked", None)));
    assert!(client.run("echo $0").ok().ends_with("/sh\n"));
}

#[test]
fn shells_have_their_own_settings_and_only_those_here_are_offered() {
    let text =
        "[shells.sh]\narguments = ['-e', '-c']\ntimeout = 0.3\nrules.deny = ['date']\n[shells.zsh]\nenabled = false";
    let scratch = Scratch::with_settings(&format!("{text}\n[shells.powershell]\nprogram = '/no/such/pwsh'"));
    let mut client = scratch.connect(&[]);
    assert_eq!(client.tools()[0]["inputSchema"]["properties"]["shell"]["enum"], json!(["bash", "sh"]));
    let mut sh = |command| client.run_with(command, json!({"shell": "sh"}));
    sh("false; echo on").lacks("on\n").error();
    sh("sleep 300").has("TIMEOUT");
    sh("date").has("COMMAND_BLOCKED");
    client.run("date").ok();
    client.run_with("true", json!({"shell": "zsh"})).has("The shell zsh is turned off").error();
}

#[test]
fn a_missing_program_is_an_error_and_no_other_shell_stands_in() {
    let scratch = Scratch::with_settings("[shells.bash]\nprogram = '/nope/bash'\nrules.deny = ['touch']");
    let mut client = scratch.connect(&[]);
    client.run("touch m").has("The shell bash is set to run /nope/bash, which is not a program here.").error();
    assert!(scratch.cli(&["check", "touch m"]).stderr.contains("/nope/bash"));
    assert!(!scratch.project.join("m").exists());
    client.run_with("true", json!({"shell": "sh"})).ok();
}

#[test]
fn profiles_set_variables_and_get_config_shows_no_values() {
    let mut scratch = Scratch::new();
    scratch.set("BASE", "fig");
    let mut client = scratch.connect(&["--deny", "rm"]);
    assert_eq!(client.tools()[0]["inputSchema"]["properties"].get("profile"), None);
    scratch.settings(
        "[profiles.ci]\nshells = ['bash']\nenv = { FRUIT = '${BASE}-${NONE}$X', API_TOKEN = 'canary-0000-1111' }",
    );
    assert_eq!(client.tools()[0]["inputSchema"]["properties"]["profile"]["enum"], json!(["ci"]));
    assert_eq!(
        client.run_with("echo $FRUIT $API_TOKEN", json!({"profile": "ci"})).ok(),
        format!("fig-$X [REDACTED:1]\n{MASKED}")
    );
    client.run_with("true", json!({"profile": "ci", "shell": "sh"})).has("is for bash, not sh").error();
    client.run_with("true", json!({"profile": "cd"})).has("The profiles are: ci").error();

    let config: Value = serde_json::from_str(client.call("get_config", json!({})).lacks("canary").ok()).unwrap();
    assert_eq!(config["profiles"], json!({"ci": {"shells": ["bash"], "variables": ["API_TOKEN", "FRUIT"]}}));
    assert_eq!(config["rules"], json!([{"deny": ["rm"], "origin": "this connection's flags"}]));
    assert_eq!((&config["commands"]["timeout"], &config["limits"]["reply_bytes"]), (&json!(600), &json!(24_000)));
}

#[test]
fn a_profile_expands_paths_and_a_missing_command_names_what_set_path() {
    let scratch = Scratch::with_settings(
        "[profiles.p.env]\nPATH = '~/bin:$PATH'\nA = '$HOME/a:~'\nB = '~b:$NONE/b:$HOME!:b$HOME'",
    );
    crate::harness::write_program(&scratch.home.join("bin/mytool"), "printenv A B");
    let (mut client, profile, home) = (scratch.connect(&[]), json!({"profile": "p"}), scratch.home.display());
    assert_eq!(client.run_with("mytool", profile.clone()).ok(), format!("{home}/a:{home}\n~b:$NONE/b:$HOME!:b$HOME\n"));
    client.run_with("nosuchprogram", profile).has("PATH, which is from the profile p.");
    client.run_with("export PATH=/usr/bin", json!({"persist": true})).ok();
    client.run("nosuchprogram").has("PATH, which is from an earlier command with persist.");
}

#[test]
fn a_users_filter_applies_and_a_bad_one_is_named() {
    let scratch = Scratch::new();
    crate::harness::write_program(&scratch.project.join("mytool"), "seq 50 | sed 's/^/syncing shard /'; echo done");
    let (mut client, filter) = (scratch.connect(&[]), scratch.state.join("filters/mytool.toml"));
    client.run("./mytool").has("syncing shard 25");
    write(&filter, "commands = ['mytool']\ndrop = ['^syncing ']");
    client.run("./mytool").lacks("syncing shard 25").has("done");
    write(&filter, "commands = ['mytool']\ndrop = ['(']");
    client.run("./mytool").has("mytool.toml:2").error();
}

#[test]
fn the_reply_limit_holds_for_every_tool() {
    let scratch = Scratch::with_settings("[limits]\nreply_bytes = 2000");
    let mut client = scratch.connect(&[]);
    let run = client.run(r"seq 9000; head -c 9000 /dev/zero | tr '\0' '\377'; echo; nosuchprogram");
    (0..30).for_each(|_| drop(client.run(&format!("true {}", "x".repeat(200)))));
    let replies = [
        client.output(&run, json!({})),
        client.output(&run, json!({"startLine": 9001, "raw": true})),
        client.output(&run, json!({"search": ".", "context": 100})),
        scratch.connect(&[]).output(&run, json!({"wait": 1})),
        scratch.connect(&["--json"]).run("seq 9000; seq 9000 >&2; false"),
        client.call("list_commands", json!({"limit": 100})),
        client.call("get_config", json!({})),
        run,
    ];
    replies.iter().for_each(|reply| assert!((400..=2000).contains(&reply.text.len()), "{}", reply.text));
}
