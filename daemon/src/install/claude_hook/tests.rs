use serde_json::{Value, json};

use super::{Host, Os, Outcome, registration, settings_path, skill_folder};
use crate::install::host::tests::{read, scratch, write};

const COMMAND: &str = "'/opt/my tools/shellkeep' hook";

/// Without the shell prefix, which daemon/tests/e2e/hook_prefix.rs covers.
fn install(host: &Host) -> anyhow::Result<Outcome> {
    Ok(super::install(host, false)?.outcome)
}

fn uninstall(host: &Host) -> anyhow::Result<Outcome> {
    Ok(super::uninstall(host)?.outcome)
}

fn group(commands: &[&str]) -> Value {
    let handlers: Vec<_> = commands.iter().map(|command| json!({"type": "command", "command": command})).collect();
    json!({"matcher": "Bash", "hooks": handlers})
}

fn on_both_events(command: &str) -> Value {
    json!({"hooks": {"PreToolUse": [group(&[command])], "PostToolUse": [group(&[command])]}})
}

fn settings(host: &Host) -> Value {
    serde_json::from_str(&read(&settings_path(host))).unwrap()
}

#[test]
fn an_empty_home_gets_both_hooks_and_the_skill_and_loses_them_again() {
    let host = &scratch(Os::Linux).host;
    assert_eq!([install(host).unwrap(), install(host).unwrap()], [Outcome::Changed, Outcome::Unchanged]);
    assert_eq!(settings(host), on_both_events(COMMAND));
    assert_eq!(registration(host).unwrap().entries.len(), 1);
    assert!(read(&skill_folder(host).join("SKILL.md")).contains(&format!("name: {}", super::SKILL_NAME)));

    assert_eq!([uninstall(host).unwrap(), uninstall(host).unwrap()], [Outcome::Changed, Outcome::Unchanged]);
    assert_eq!(host.home.join(".claude").read_dir().unwrap().count(), 0);
}

#[test]
fn other_settings_come_back_byte_for_byte() {
    let host = &scratch(Os::Linux).host;
    let others =
        json!({"z": 1, "hooks": {"Stop": [], "PostToolUse": [group(&["lint", "lint && shellkeep hook"])]}, "a": 2});
    let pretty = format!("{others:#}\n");
    for original in
        [&others.to_string(), &pretty, &pretty.replace('\n', "\r\n"), "\u{feff}{\"hooks\": {\"PreToolUse\": []}}"]
    {
        write(&settings_path(host), original);
        install(host).unwrap();
        assert_eq!(read(&settings_path(host)).matches(COMMAND).count(), 2);
        uninstall(host).unwrap();
        assert_eq!(read(&settings_path(host)), original);
    }
}

#[test]
fn earlier_entries_are_replaced_where_they_stand() {
    let host = &scratch(Os::Linux).host;
    let before = json!({"hooks": {
        "PostToolUse": [
            group(&["CO_AUTHORED_BY='A B' mcp-run-compress --hook", "tee logs/mcp-run-compress"]),
            group(&["/old/shellkeep hook"]),
        ],
        "PreToolUse": [group(&["docker run --rm -i --network none x/mcp-run-compress:0.1 --hook"]), group(&["lint"])],
    }});
    write(&settings_path(host), before.to_string());
    assert_eq!(registration(host).unwrap().entries.len(), 1);
    install(host).unwrap();
    let after = json!({"hooks": {
        "PostToolUse": [group(&[&format!("CO_AUTHORED_BY='A B' {COMMAND}"), "tee logs/mcp-run-compress"])],
        "PreToolUse": [group(&[COMMAND]), group(&["lint"])],
    }});
    assert_eq!(settings(host).to_string(), after.to_string());
    uninstall(host).unwrap();
    let rest = json!({"PostToolUse": [group(&["tee logs/mcp-run-compress"])], "PreToolUse": [group(&["lint"])]});
    assert_eq!(settings(host)["hooks"], rest);
}

#[test]
fn docker_mode_writes_the_docker_run_form_and_moves_to_a_new_image() {
    let host = &mut scratch(Os::Linux).host;
    host.set("MCP_RUN_COMPRESS_INSTALL_MODE", "docker");
    for image in ["registry.example/hooks:1", "shellkeep:2"] {
        host.set("MCP_RUN_COMPRESS_IMAGE", image);
        assert!(super::install(host, true).unwrap().notes[0].contains("Docker"));
        assert_eq!(settings(host), on_both_events(&format!("docker run --rm -i --network none {image} hook")));
    }
    host.set("MCP_RUN_COMPRESS_IMAGE", "--privileged x");
    assert!(install(host).unwrap_err().to_string().contains("not an image name"));
    host.set("MCP_RUN_COMPRESS_INSTALL_MODE", "podman");
    assert!(install(host).unwrap_err().to_string().contains("use native or docker"));
}

#[test]
fn a_windows_path_is_written_for_git_bash() {
    let host = &mut scratch(Os::Windows).host;
    host.daemon = r"C:\Program Files\shellkeep.exe".into();
    assert!(super::install(host, true).unwrap().notes[0].contains("on Windows"));
    assert_eq!(install(host).unwrap(), Outcome::Unchanged);
    assert_eq!(settings(host), on_both_events("'C:/Program Files/shellkeep.exe' hook"));
}

#[test]
fn settings_that_do_not_parse_are_left_alone() {
    let host = &scratch(Os::Linux).host;
    for (text, cause) in [
        ("{ not json", "line 1"),
        ("{\"a\": 1,\n}", "trailing commas"),
        (r#"{"hooks": []}"#, "\"hooks\" is not an object"),
        (r#"{"hooks": {"PostToolUse": {}}}"#, "\"PostToolUse\" is not an array"),
    ] {
        write(&settings_path(host), text);
        let message = format!("{:#}", install(host).unwrap_err());
        assert!(message.contains(cause), "{message}");
        assert_eq!(read(&settings_path(host)), text);
        assert!(!skill_folder(host).exists());
    }
}
