//! `install`, `uninstall`, `completions` and `man`, as a user types them.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Client, SHELLKEEP, SHIM, Scratch, files_in, write};

const SETTINGS: &str = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };

#[track_caller]
fn succeed(scratch: &Scratch, arguments: &[&str]) -> String {
    let ran = scratch.cli(arguments);
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

#[test]
fn every_client_gets_an_entry_that_runs_commands_and_then_its_file_back() {
    let scratch = Scratch::new();
    let servers = |list| format!("{{\r\n\t\"{list}\": {{\r\n\t\t\"other\": {{ \"command\": \"x\" }}\r\n\t}}\r\n}}\r\n");
    let (home, settings) = (&scratch.home, scratch.home.join(SETTINGS));
    for (name, path, list, before) in [
        ("claude-code", scratch.project.join(".mcp.json"), "mcpServers", r#"{"mcpServers":{}}"#.to_owned()),
        ("claude-desktop", settings.join("Claude/claude_desktop_config.json"), "mcpServers", servers("mcpServers")),
        ("Cursor", home.join(".cursor/mcp.json"), "mcpServers", servers("mcpServers")),
        ("vscode", settings.join("Code/User/mcp.json"), "servers", servers("servers")),
        ("codex", home.join(".codex/config.toml"), "mcp_servers", "# mine\nmodel = 'm'\n".to_owned()),
        ("gemini", home.join(".gemini/settings.json"), "mcpServers", servers("mcpServers")),
        ("opencode", home.join(".config/opencode/opencode.jsonc"), "mcp", servers("mcp")),
    ] {
        write(&path, &before);
        assert!(succeed(&scratch, &["install", "client", name, "--", "--deny", "git push"]).starts_with("Installed"));
        assert!(succeed(&scratch, &["install", "client", name]).starts_with("Already"));

        let text = fs::read_to_string(&path).unwrap();
        let file: Value = serde_json::from_str(&text).or_else(|_| toml::from_str(&text)).unwrap();
        let entry = &file[list]["shellkeep"];
        let variables = if name == "opencode" { "environment" } else { "env" };
        assert_eq!(entry[variables]["SHELLKEEP_HOME"], json!(scratch.state));
        let words: Vec<&str> = ([&entry["command"], &entry["args"]].into_iter())
            .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
            .filter_map(Value::as_str)
            .collect();
        let mut client = Client::connect(scratch.command(words[0]).args(&words[1..]));
        assert_eq!(client.run("expr 40 + 2").ok().trim(), "42");
        client.run("git push").has("COMMAND_BLOCKED");

        assert!(succeed(&scratch, &["uninstall", "client", name]).starts_with("Removed"));
        assert_eq!(fs::read_to_string(&path).unwrap(), before);
        assert!(succeed(&scratch, &["uninstall", "client", name]).starts_with("Not installed"));
    }
}

#[test]
fn installing_again_shows_the_flags_that_it_replaces() {
    let scratch = Scratch::new();
    for name in ["cursor", "codex", "opencode"] {
        let notes = |flags: &[&str]| {
            let said = succeed(&scratch, &[&["install", "client", name, "--"], flags].concat());
            said.lines().skip(1).take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
        };
        assert_eq!([notes(&["--deny", "git push"]), notes(&["--deny", "git push"]), notes(&[])], ["", "", ""]);
        assert_eq!(notes(&["--json"]), "The flags were: --deny 'git push'\nThey are now:   --json");
    }
}

#[test]
fn approval_and_the_sandbox_are_explained_and_kept_out_of_the_entry() {
    let scratch = Scratch::new();
    for (name, approval) in [
        ("claude-code", "--allowedTools"),
        ("codex", "default_tools_approval_mode"),
        ("gemini", "--allowed-mcp-server-names"),
        ("opencode", "\"allow\""),
    ] {
        let printed = scratch.cli(&["install", "client", name, "--print"]);
        for said in [printed.stderr, succeed(&scratch, &["install", "client", name])] {
            assert!(said.contains(approval) && said.contains("outside the client's own sandbox"), "{said}");
        }
        assert!(!["approv", "allow", "trust", "sandbox"].iter().any(|word| printed.stdout.contains(word)), "{name}");
    }
}

#[test]
fn a_variable_whose_value_gemini_saved_is_pointed_out() {
    let scratch = Scratch::new();
    let entry = json!({"command": "shellkeep-shim", "env": {"SSH_AUTH_SOCK": "/tmp/old", "PIP_CERT": "", "A": "b"}});
    write(&scratch.home.join(".gemini/settings.json"), json!({"mcpServers": {"shellkeep": entry}}).to_string());
    let said = succeed(&scratch, &["install", "client", "gemini"]);
    let notes: Vec<_> = said.lines().filter(|line| line.contains("fixed value")).collect();
    assert_eq!(
        notes,
        [r#"SSH_AUTH_SOCK has a fixed value there. To follow your terminal, set it to "$SSH_AUTH_SOCK"."#]
    );
}

#[test]
fn doctor_reads_the_entries_of_gemini_and_opencode() {
    let scratch = Scratch::new();
    succeed(&scratch, &["install", "client", "gemini"]);
    let entry = json!({"mcp": {"shell": {"type": "local", "command": ["/gone/shellkeep-shim"]}}});
    write(&scratch.home.join(".config/opencode/opencode.jsonc"), format!("// mine\n{entry}"));
    let said = scratch.cli(&["doctor"]).stdout;
    assert!(said.contains(&format!("gemini runs {}\n", fs::canonicalize(SHIM).unwrap().display())), "{said}");
    assert!(said.contains("opencode runs /gone/shellkeep-shim, which is not a program here"), "{said}");
}

#[test]
fn print_shows_only_the_entry_and_writes_nothing() {
    let scratch = Scratch::new();
    let entry = scratch.json(&["install", "client", "claude-code", "--print"]);
    assert_eq!(entry["mcpServers"]["shellkeep"]["command"], json!(fs::canonicalize(SHIM).unwrap()));
    assert_eq!(scratch.json(&["install", "claude-hook", "--print"])["hooks"]["PostToolUse"][0]["matcher"], "Bash");
    assert!(succeed(&scratch, &["install", "service", "--print"]).contains("serve"));
    assert_eq!(files_in(&scratch.root), Vec::<std::path::PathBuf>::new());
}

#[test]
fn bad_flags_and_broken_files_are_refused_with_their_cause() {
    let scratch = Scratch::new();
    write(&scratch.project.join("bad.toml"), "[rules]\ndenny = []");
    for (flag, value, cause) in [
        ("--denny", "rm", "--denny"),
        ("--config", "/nope.toml", "/nope.toml"),
        ("--config", "bad.toml", "bad.toml:2"),
        ("--timeout", "99999", "limits.timeout"),
    ] {
        let ran = scratch.cli(&["install", "client", "claude-code", "--", flag, value]);
        assert!(ran.code == 1 && ran.stderr.contains(cause) && files_in(&scratch.root).len() == 1, "{ran:?}");
    }
    succeed(&scratch, &["install", "client", "cursor", "--", "--config", "${workspaceFolder}/more.toml"]);

    let broken = "{\n  \"model\": \"m\"\n  \"hooks\": {}\n}";
    for (target, path) in [
        (&["client", "claude-code"][..], scratch.project.join(".mcp.json")),
        (&["claude-hook"], scratch.home.join(".claude/settings.json")),
    ] {
        write(&path, broken);
        for verb in ["install", "uninstall"] {
            let ran = scratch.cli(&[&[verb], target].concat());
            assert!(ran.code == 1 && ran.stderr.contains("left as it is") && ran.stderr.contains("line"), "{ran:?}");
            assert_eq!(fs::read_to_string(&path).unwrap(), broken);
        }
    }
}

#[test]
fn a_link_on_path_is_preferred_to_the_folder_behind_it() {
    let mut scratch = Scratch::new();
    let bin = scratch.root.join("bin");
    fs::create_dir(&bin).unwrap();
    for (program, name) in [(SHELLKEEP, "shellkeep"), (SHIM, "shellkeep-shim")] {
        std::os::unix::fs::symlink(program, bin.join(name)).unwrap();
    }
    scratch.set("PATH", &bin);
    let entry = scratch.json(&["install", "client", "cursor", "--print"]);
    assert_eq!(entry["mcpServers"]["shellkeep"]["command"], json!(bin.join("shellkeep-shim")));
}

#[cfg(target_os = "linux")]
mod service {
    use super::*;

    /// A `systemctl` that notes its arguments, and starts the daemon when asked to.
    fn with_stand_in() -> Scratch {
        let mut scratch = Scratch::new();
        let script = format!(
            "echo \"$*\" >>\"$HOME/calls\"\n\
             [ \"$*\" != '--user start shellkeep.service' ] || exec '{SHELLKEEP}' serve --detach"
        );
        crate::harness::write_program(&scratch.root.join("bin/systemctl"), &script);
        scratch.set("PATH", format!("{}/bin:/usr/bin:/bin", scratch.root.display()));
        scratch
    }

    #[test]
    fn it_takes_over_from_a_shims_daemon_and_the_run_goes_on() {
        let scratch = with_stand_in();
        let mut client = scratch.connect(&[]);
        let run = client.run_with("until [ -e go ]; do sleep 0.05; done; echo survived", json!({"background": true}));
        let first = scratch.daemon_pid();
        succeed(&scratch, &["install", "service"]);
        assert_ne!(scratch.daemon_pid(), first);
        write(&scratch.project.join("go"), "");
        client.output(&run, json!({"wait": 30})).has("survived");

        succeed(&scratch, &["uninstall", "service"]);
        let calls = fs::read_to_string(scratch.home.join("calls")).unwrap().replace("--user ", "");
        let expected = "daemon-reload\nenable shellkeep.socket shellkeep.service\n\
            stop shellkeep.socket shellkeep.service\nstart shellkeep.socket\nstart shellkeep.service\n\
            stop shellkeep.socket shellkeep.service\ndaemon-reload\n";
        assert_eq!(calls, expected);
        assert!(files_in(&scratch.home.join(".config")).is_empty());
    }

    #[test]
    fn no_start_only_writes_the_units() {
        let scratch = with_stand_in();
        succeed(&scratch, &["install", "service", "--no-start"]);
        assert_eq!(files_in(&scratch.home).len(), 2);
        let socket = fs::read_to_string(scratch.home.join(".config/systemd/user/shellkeep.socket")).unwrap();
        assert!(socket.contains(&format!("ListenStream={}/daemon.sock\n", scratch.state.display())), "{socket}");
    }

    #[test]
    fn without_systemd_the_daemon_is_left_running_and_the_units_can_be_removed() {
        let scratch = with_stand_in();
        crate::harness::write_program(
            &scratch.root.join("bin/systemctl"),
            "echo 'Failed to connect to bus' >&2; exit 1",
        );
        succeed(&scratch, &["run", "true"]);
        let pid = scratch.daemon_pid();
        let ran = scratch.cli(&["install", "service"]);
        assert!(ran.code == 1 && ran.stderr.contains("Failed to connect to bus"), "{ran:?}");
        assert_eq!(scratch.daemon_pid(), pid);
        succeed(&scratch, &["uninstall", "service"]);
        assert!(files_in(&scratch.home.join(".config")).is_empty());
    }
}

#[test]
fn bash_completes_client_names_and_the_other_shells_have_scripts() {
    let scratch = Scratch::new();
    write(&scratch.project.join("completions"), succeed(&scratch, &["completions", "bash"]));
    let script = "source ./completions; COMP_WORDS=(shellkeep install client cl); COMP_CWORD=3
        _shellkeep shellkeep cl client; echo ${COMPREPLY[*]}";
    assert_eq!(scratch.bash(script), "claude-code claude-desktop\n");
    for shell in ["zsh", "fish", "PowerShell"] {
        assert!(succeed(&scratch, &["completions", shell]).contains("claude-hook"), "{shell}");
    }
}

#[test]
fn help_and_man_pages_have_examples() {
    let scratch = Scratch::new();
    assert!(succeed(&scratch, &["--help"]).contains("shellkeep install client claude-code"));
    assert!(succeed(&scratch, &["install", "client", "--help"]).contains("shellkeep install client codex --print"));
    assert!(succeed(&scratch, &["man"]).contains(".TH shellkeep 1"));
    succeed(&scratch, &["man", "pages"]);
    let page = |name: &str| fs::read_to_string(scratch.project.join("pages").join(name)).unwrap();
    assert!(page("shellkeep-run.1").contains("npm ci") && page("shellkeep-shim.1").contains("allowed"));
}
