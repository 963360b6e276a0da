//! wcli0's `config.json`, flags and variables.

use std::fs;

use serde_json::{Value, json};

use super::wcli0::{bash, bash_with, connect};
use super::{assert_has, assert_warns, code, refusal};
use crate::harness::{Client, SHIM, Scratch, run, write, write_program};

pub fn configure(scratch: &Scratch, config: Value) {
    write(&scratch.project.join("config.json"), config.to_string());
}

fn shown(client: &mut Client) -> Value {
    serde_json::from_str(client.call("get_config", json!({})).ok()).unwrap()
}

/// For each command, whether the rules let it run.
fn verdicts<const N: usize>(client: &mut Client, commands: [&str; N]) -> [bool; N] {
    commands.map(|command| code(&bash(client, command)).is_none())
}

#[test]
fn the_first_of_three_files_is_read() {
    let scratch = Scratch::new();
    let timeout = |flags: &[&str]| shown(&mut connect(&scratch, flags))["global"]["security"]["commandTimeout"].clone();
    let with = |seconds: u64| json!({"global": {"security": {"commandTimeout": seconds}}}).to_string();
    write(&scratch.home.join(".win-cli-mcp/config.json"), with(11));
    configure(&scratch, json!({"database": "of this project"}));
    assert_eq!(timeout(&[]), 11);
    assert_warns(&connect(&scratch, &[]), "config.json: passed over");
    write(&scratch.project.join("config.json"), with(12));
    write(&scratch.project.join("mine.json"), with(13));
    let others =
        [&[][..], &["--config", "mine.json"], &["-c", "mine.json"], &["-y", "wcli0@latest", "--commandTimeout", "14"]];
    assert_eq!(others.map(timeout), [12, 13, 13, 14]);
    assert_has(&refusal(&scratch, "wcli0", &["--config", "gone.json"]), "gone.json");
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    let scratch = Scratch::new();
    let clean = json!({"global": {"restrictions": {"blockedCommands": ["touch"]}, "paths": {"allowedPaths": ["."]}}});
    let clean = format!("{clean:#}");
    let read = |text: &str| {
        write(&scratch.project.join("config.json"), text);
        let mut client = connect(&scratch, &[]);
        (verdicts(&mut client, ["touch m", "ls"]), shown(&mut client), client.stderr())
    };
    let expected = read(&clean);
    assert_eq!((expected.0, expected.2.as_str()), ([false, true], ""));
    for saved in [
        format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n")),
        clean.replace("blockedCommands", "BlockedCommands ").replace("\"touch\"", "\" touch \", \"\","),
        clean.replacen('{', "// mine\n{\"$schema\": \"x\", \"transport\": null,", 1),
    ] {
        assert_eq!(read(&saved), expected, "{saved}");
    }
    write(&scratch.project.join("config.json"), [0xff, 0xfe, b'{', 0, b'}', 0]);
    assert_has(&refusal(&scratch, "wcli0", &[]), "save it as UTF-8");
}

#[test]
fn a_value_that_cannot_be_used_is_refused_by_name() {
    let scratch = Scratch::new();
    for (text, part) in [
        ("{\"global\":\n{\"paths\" 1}}", "line 2"),
        (r#"{"global": {"security": {"commandTimeout": 0}}}"#, "global.security.commandTimeout must be a whole number"),
        (r#"{"global": {"logging": {"maxStoredLogs": 1001}}}"#, "from 1 to 1000"),
        (r#"{"global": {"restrictions": {"blockedCommands": "rm"}}}"#, "blockedCommands must be a list"),
        (r#"{"global": {"restrictions": {"blockedArguments": ["("]}}}"#, "not a regular expression"),
        (r#"{"shells": {"bash": {"enabled": "no"}}}"#, "shells.bash.enabled must be true or false"),
        (r#"{"profiles": {"a": {"env": {}}}}"#, "profiles.a.env must set"),
        (r#"{"profiles": {"a": {"env": {"A": "1"}, "allowedShells": ["bsah"]}}}"#, "did you mean bash?"),
        (r#"{"transport": {"mode": "pigeon"}}"#, "stdio or http"),
    ] {
        write(&scratch.project.join("config.json"), text);
        assert_has(&refusal(&scratch, "wcli0", &[]), part);
    }
    configure(&scratch, json!({}));
    for flags in [&["--yolo", "--unsafe"][..], &["--maxOutputLines", "0"], &["--blockedComand", "rm"], &["--json"]] {
        assert_has(&refusal(&scratch, "wcli0", flags), flags[0]);
    }
}

#[test]
fn whatever_has_no_effect_is_named() {
    let scratch = Scratch::new();
    let config = json!({
        "global": {
            "security": {"commandTimeout": 9000, "enableInjectionProtection": false, "restrictWorkingDirectory": false},
            "restrictions": {"blockedComands": ["rm"], "blockedCommands": ["*"], "blockedOperators": ["|"]},
            "paths": {"initialDir": "/no/such/folder", "allowedPaths": ["."]},
            "logging": {"maxReturnBytes": 500_000},
        },
        "shells": {"cmd": {"enabled": true}, "bash": {"type": "wsl"}, "fish": {}},
        "ssh": {},
    });
    configure(&scratch, config);
    let mut client = connect(&scratch, &["--allowAllDirs", "--http-port", "9000"]);
    bash(&mut client, "true").ok();
    for part in [
        "global.restrictions.blockedComands is not a setting and has no effect; did you mean blockedCommands?",
        ": ssh is not a setting",
        "shells.fish is not a setting",
        "shells.bash.type has no effect",
        "commandTimeout is 9000 s",
        "\"*\" has a wildcard",
        "the blocked operators have no effect",
        "the allowed paths have no effect",
        "initialDir /no/such/folder",
        "maxReturnBytes is 500000",
        "The shell cmd was not found",
        "--allowAllDirs has no effect",
        "no effect on stdio",
    ] {
        assert_warns(&client, part);
    }
}

#[test]
fn a_shells_overrides_add_to_some_settings_and_replace_others() {
    let scratch = Scratch::new();
    let global = json!({
        "restrictions": {"blockedCommands": ["date"], "blockedArguments": ["--a"]},
        "paths": {"allowedPaths": [scratch.home]},
    });
    let overrides = json!({
        "security": {"maxCommandLength": 20, "commandTimeout": 7},
        "restrictions": {"blockedCommands": ["id"], "blockedArguments": ["--b.*"], "blockedOperators": [">"]},
        "paths": {"allowedPaths": [scratch.project]},
    });
    configure(&scratch, json!({"global": global, "shells": {"bash": {"overrides": overrides}}}));
    let mut client = connect(&scratch, &[]);
    let refused = ["date", "id", "echo --a", "echo --Bc", "echo > m", "echo 0123456789abcdef", "cd ~"];
    assert_eq!(verdicts(&mut client, refused), [false; 7]);
    bash(&mut client, "echo -e a | cat").ok();
    let own = &shown(&mut client)["shells"]["bash"];
    assert_eq!(
        (&own["security"]["commandTimeout"], &own["restrictions"]["blockedCommands"]),
        (&json!(7), &json!(["date", "id"]))
    );

    let free = json!({"security": {"restrictWorkingDirectory": false, "enableInjectionProtection": false}});
    configure(&scratch, json!({"global": global, "shells": {"bash": {"overrides": free}}}));
    let mut client = connect(&scratch, &[]);
    assert_eq!(bash(&mut client, "cd /; pwd").ok(), "/\n");
    client.call("set_current_directory", json!({"path": "/"})).error();
}

#[test]
fn the_flags_that_change_the_guards() {
    let scratch = Scratch::new();
    let commands = ["takeown", "date", "echo -e", "echo -n", "true | true", "true && true", "cd /"];
    let (yes, no) = (true, false);
    for (flags, expected) in [
        (&["--initialDir", "."][..], [no, yes, no, yes, no, yes, no]),
        (&["--allowAllDirs"], [no, yes, no, yes, no, yes, yes]),
        (&["--allowedDir", "~", "."], [no, yes, no, yes, yes, yes, no]),
        (&["--allowed-dir", "~", "--allowed-dir", ".", "--shell", "bash"], [no, yes, no, yes, yes, yes, no]),
        (&["--allowAllDirs", "--blockedCommand", "date", "--blockedCommand", "id"], [yes, no, no, yes, no, yes, yes]),
        (&["--allowAllDirs", "--blockedArgument=-n", "--blockedOperator", "&&"], [no, yes, yes, no, yes, no, yes]),
        (&["--allowAllDirs", "--blockedCommand", "", "--blockedArgument", "", "--blockedOperator", ""], [yes; 7]),
        (
            &["--blockedArgument", "-n", "--blockedArgument", "--exec", "--allowAllDirs"],
            [no, yes, yes, no, no, yes, yes],
        ),
        (&["--yolo", "--initialDir", "."], [yes, yes, yes, yes, yes, yes, no]),
        (&["--unsafe"], [yes; 7]),
        (&["--unsafe", "--maxCommandLength", "7"], [yes, yes, yes, yes, no, no, yes]),
    ] {
        assert_eq!(verdicts(&mut connect(&scratch, flags), commands), expected, "{flags:?}");
    }
}

#[test]
fn windows_drives_are_found_under_the_mount_point() {
    let scratch = Scratch::new();
    let (mount_point, folder) = (format!("{}/", scratch.root.display()), scratch.root.join("c/Projects"));
    fs::create_dir_all(&folder).unwrap();
    let config = |inherits| json!({"global": {"paths": {"allowedPaths": [r"C:\Projects"]}}, "shells": {"bash": {"wslConfig": {"inheritGlobalPaths": inherits}}}});
    for inherits in [true, false] {
        configure(&scratch, config(inherits));
        let reply = bash_with(
            &mut connect(&scratch, &["--wslMountPoint", &mount_point]),
            "pwd",
            json!({"workingDir": r"C:\Projects"}),
        );
        assert_eq!(reply.text.trim() == folder.to_str().unwrap(), inherits, "{}", reply.text);
    }
}

#[test]
fn shells_are_chosen_by_file_flag_and_variable() {
    let mut scratch = Scratch::new();
    write_program(&scratch.home.join("wsl"), "[ \"$1 $2 $3\" = '-d Debian -e' ] && shift 3 && VIA=wsl exec \"$@\"");
    let shells = json!({
        "wsl": {"type": "wsl", "executable": {"command": "~/wsl", "args": ["-d", "Debian", "-e"]}},
        "gitbash": {"enabled": false, "executable": {"command": "bash", "args": ["-c"]}},
    });
    configure(&scratch, json!({"global": {"paths": {"allowedPaths": ["~"]}}, "shells": shells}));
    let offered = |scratch: &Scratch, flags: &[&str]| {
        connect(scratch, flags).tools()[0]["inputSchema"]["properties"]["shell"]["enum"].clone()
    };
    assert_eq!(offered(&scratch, &[]), json!(["bash", "wsl"]));
    assert_eq!(offered(&scratch, &["--shell", "gitbash"]), json!(["gitbash"]));
    let mut client = connect(&scratch, &[]);
    assert_warns(&client, "has wsl run by ~/wsl");
    let arguments = json!({"shell": "wsl", "workingDir": scratch.home, "maxOutputLines": 50, "timeout": 120});
    client.run_with("ls -la && echo via $VIA", arguments).has(" wsl\nvia wsl\n").ok();
    client
        .call("validate_directories", json!({"directories": [scratch.home, "/tmp"], "shell": "wsl"}))
        .has("paths: /tmp. ")
        .error();

    scratch.set("INCLUDED_SHELLS", "WSL, gitbash");
    scratch.set("BUILD_VERBOSE", "true");
    assert_eq!(offered(&scratch, &[]), json!(["wsl"]));
    assert_warns(&connect(&scratch, &[]), "shells: wsl");
    scratch.set("SHELL_BUILD_PRESET", "unix");
    assert_eq!(offered(&scratch, &[]), json!(["bash"]));
    scratch.set("SHELL_BUILD_PRESET", "tiny");
    assert_has(&refusal(&scratch, "wcli0", &[]), "SHELL_BUILD_PRESET must be");
}

#[test]
fn profiles_set_variables_for_one_call() {
    let mut scratch = Scratch::new();
    scratch.set("BASE", "fig");
    let profiles = json!({
        "Dev": {"description": "for trials", "env": {"FRUIT": "${BASE}s${UNSET}"}},
        "win": {"env": {"A": "1"}, "allowedShells": ["cmd"]},
    });
    configure(&scratch, json!({"profiles": profiles}));
    let mut client = connect(&scratch, &["--unsafe"]);
    let schema = &client.tools()[0]["inputSchema"]["properties"]["profile"];
    assert!(schema["enum"] == json!(["Dev", "win"]) && schema.to_string().contains("for trials"));
    assert_eq!(bash_with(&mut client, "echo $FRUIT", json!({"profile": "Dev"})).ok(), "figs\n");
    assert_eq!(bash(&mut client, "echo $FRUIT").ok(), "\n");
    assert_eq!(code(&bash_with(&mut client, "true", json!({"profile": "win"}))), Some(-32602));
    client.call("get_config", json!({})).lacks("FRUIT");
}

#[test]
fn init_config_writes_the_defaults_once() {
    let scratch = Scratch::new();
    let init = || run(scratch.command(SHIM).args(["--compat", "wcli0", "--init-config", "new/mine.json"]), b"");
    assert_eq!(init().code, 0);
    assert!(!scratch.state.exists());
    let mut client = connect(&scratch, &["--config", "new/mine.json", "--initialDir", "."]);
    assert_eq!(shown(&mut client), shown(&mut connect(&scratch, &["--initialDir", "."])));
    bash(&mut client, "seq 21").has("Showing last 20 of 21");
    assert_eq!(client.stderr(), "");
    write(&scratch.project.join("new/mine.json"), "{}");
    assert_eq!((init().code, fs::read_to_string(scratch.project.join("new/mine.json")).unwrap()), (1, "{}".into()));
    assert_has(&run(scratch.command(SHIM).args(["--compat", "wcli0", "--help"]), b"").stdout, "--allowedDir");
}

#[test]
#[ignore = "needs Landlock"]
fn the_file_cannot_widen_a_sandbox() {
    let mut scratch = Scratch::new();
    scratch.set("TMPDIR", scratch.project.clone());
    let escape = format!("touch {}/m", scratch.home.display());
    let free = json!({"overrides": {"security": {"restrictWorkingDirectory": false}}});
    configure(&scratch, json!({"global": {"paths": {"allowedPaths": ["."]}}, "shells": {"bash": free}}));
    let mut client = connect(&scratch, &["--sandbox"]);
    bash(&mut client, "touch m").ok();
    bash(&mut client, &escape).has("Permission denied").error();
    assert_warns(&client, "under --sandbox, bash keeps to the allowed paths");

    scratch.settings("[sandbox]\nenabled = true\n");
    configure(&scratch, json!({"global": {"paths": {"initialDir": scratch.root}}}));
    bash(&mut connect(&scratch, &[]), &escape).has("Permission denied").error();
}
