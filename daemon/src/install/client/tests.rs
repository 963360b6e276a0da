use std::fs;

use serde_json::{Value, json};

use super::*;
use crate::install::Os;
use crate::install::host::tests::{read, scratch, write};

const JSON_FILES: &[&str] = &[
    "",
    "{}",
    "{ }\n",
    "// nothing yet\n",
    "{\n  \"mcpServers\": {}\n}\n",
    "{\"mcpServers\":null}",
    "{\"z\":1,\"mcpServers\":{\"a\":{\"command\":\"x\"}}}",
    "{\n\n\t\"z\": 1.50, // why\n\t\"a\": \"\\u00e9\"\n\n}",
    "{\n    \"mcpServers\": {\n        // none yet\n    },\n}\n",
    "{\n  /* mine */\n  \"mcpServers\": {\n    \"a\": { \"command\": \"x\" } // last\n  },\n  \"z\": []\n}\n",
];

const TOML_FILES: &[&str] = &[
    "",
    "model = 'x' # why",
    "# nothing yet\n",
    "[mcp_servers]\n",
    "mcp_servers = { a = { command = 'x' } }\n",
    "mcp_servers.a.command = 'x'\nz = 1\nmcp_servers.a.args = []\n",
    "note = '''\nline\n'''\n\n[mcp_servers.a]\ncommand = 'x'\n\n# about z\n[z]\n  k = 1\n# the end\n",
];

fn flags(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

#[test]
fn install_then_uninstall_gives_back_every_byte() {
    let host = &scratch(Os::Linux).host;
    for client in [Client::Cursor, Client::Gemini, Client::Opencode, Client::Codex] {
        let path = client.settings_path(host);
        let files = if client == Client::Codex { TOML_FILES } else { JSON_FILES };
        let list = if client == Client::Opencode { "mcp" } else { "mcpServers" };
        let saved = |text: String| [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text];
        for original in files.iter().map(|text| text.replace("mcpServers", list)).flat_map(saved) {
            write(&path, &original);
            assert!(client.uninstall(host).unwrap().is_empty(), "{original}");
            assert_eq!(client.install(host, &flags(&["--json"])).unwrap(), Outcome::Changed);
            assert_eq!(client.install(host, &flags(&["--json"])).unwrap(), Outcome::Unchanged, "{original}");
            assert_eq!(client.entries(host).unwrap().len(), 1, "{original}");

            let installed = read(&path);
            for mark in ["\u{feff}", "// why", "# why", "nothing yet", "none yet", "// last", "# the end", "1.50"] {
                assert_eq!(installed.contains(mark), original.contains(mark), "{installed}");
            }
            if original.contains('\r') {
                assert!(!installed.replace("\r\n", "").contains('\n'), "{installed:?}");
            }

            assert_eq!(client.uninstall(host).unwrap(), [path.as_path()]);
            assert_eq!(read(&path), original);
            assert_eq!(fs::read_dir(&host.state).unwrap().count(), 0);
        }
    }
}

#[test]
fn a_file_that_install_made_is_removed() {
    let host = &scratch(Os::Linux).host;
    for client in Client::all() {
        client.install(host, &[]).unwrap();
        assert_eq!(read(&client.settings_path(host)), client.snippet(host, &[]).unwrap());
        client.uninstall(host).unwrap();
        assert!(!client.settings_path(host).exists(), "{client:?}");
    }
}

#[test]
fn a_file_that_was_there_stays_even_if_it_held_only_the_entry() {
    let host = &scratch(Os::Linux).host;
    for client in Client::all() {
        write(&client.settings_path(host), client.snippet(host, &[]).unwrap());
        client.install(host, &flags(&["--json"])).unwrap();
        client.uninstall(host).unwrap();
        assert!(matches!(read(&client.settings_path(host)).trim(), "" | "{}"), "{client:?}");
    }
}

#[test]
fn each_client_gets_its_own_format() {
    let host = &scratch(Os::Linux).host;
    let snippet = |client: Client| client.snippet(host, &flags(&["--deny", "a \"b\""])).unwrap();
    let parsed = |client| serde_json::from_str::<Value>(&snippet(client)).unwrap();
    let plain = json!({"command": "/opt/my tools/shellkeep-shim", "args": ["--deny", "a \"b\""]});
    let typed = json!({"type": "stdio", "command": plain["command"], "args": plain["args"]});
    assert_eq!(parsed(Client::ClaudeCode), json!({"mcpServers": {"shellkeep": typed}}));
    assert_eq!(parsed(Client::Cursor), json!({"mcpServers": {"shellkeep": typed}}));
    assert_eq!(parsed(Client::ClaudeDesktop), json!({"mcpServers": {"shellkeep": plain}}));
    assert_eq!(parsed(Client::Vscode), json!({"servers": {"shellkeep": typed}}));
    let local = json!({"type": "local", "command": [plain["command"], "--deny", "a \"b\""]});
    assert_eq!(parsed(Client::Opencode), json!({"mcp": {"shellkeep": local}}));

    let mut gemini = plain.clone();
    gemini["env"] = dropped::BY_GEMINI.iter().map(|name| (*name, format!("${name}"))).collect();
    assert_eq!(parsed(Client::Gemini), json!({"mcpServers": {"shellkeep": gemini}}));

    let mut codex = plain;
    codex["env_vars"] = json!(dropped::BY_CODEX.concat());
    codex["omit_tools_from"] = json!(["deferred"]);
    assert_eq!(toml::from_str::<Value>(&snippet(Client::Codex)).unwrap(), json!({"mcp_servers": {"shellkeep": codex}}));
}

#[test]
fn no_entry_asks_for_a_secret() {
    for name in dropped::BY_CODEX.concat().iter().chain(dropped::BY_GEMINI) {
        assert!(!["TOKEN", "SECRET", "PASS", "KEY", "CRED"].iter().any(|word| name.contains(word)), "{name}");
    }
}

#[test]
fn installing_again_keeps_what_the_user_added() {
    let host = &mut scratch(Os::Linux).host;
    host.set("SHELLKEEP_HOME", "elsewhere");
    let json = r#"{"mcpServers": {"shellkeep": {"command": "/old/shellkeep-shim", /* c */ "args": ["--json"], "env": {"SHELLKEEP_HOME": "/h"}}}}"#;
    let toml = "[mcp_servers.shellkeep]\ncommand = \"/old/shellkeep-shim\" # c\nargs = ['--json']\nenv.SHELLKEEP_HOME = '/h'\n";
    let array = r#"{"mcp": {"shellkeep": {"type": "local", "command": ["/old/shellkeep-shim", /* c */ "--json"], "environment": {"SHELLKEEP_HOME": "/h"}, "timeout": 9}}}"#;
    let toml = format!("{toml}omit_tools_from = []\nenv_vars = {:?}\n", dropped::BY_CODEX.concat());
    let inner = array.replace("{\"shellkeep", "{\"servers\": {\"shellkeep") + "}";
    for (client, text) in
        [(Client::Cursor, json), (Client::Codex, &toml), (Client::Opencode, array), (Client::Opencode, &inner)]
    {
        let path = client.settings_path(host);
        write(&path, text);
        client.install(host, &[]).unwrap();
        assert_eq!(read(&path), text.replace("/old", "/opt/my tools"));
        client.install(host, &flags(&["--sandbox"])).unwrap();
        assert_eq!(client.flags(host).unwrap(), ["--sandbox"]);
        assert!(!read(&path).contains("--json"));
        client.uninstall(host).unwrap();
        assert!(!read(&path).contains("shellkeep"));
    }
}

#[test]
fn a_codex_entry_without_variables_is_upgraded() {
    let host = &scratch(Os::Linux).host;
    let path = Client::Codex.settings_path(host);
    write(&path, "[mcp_servers.shellkeep]\ncommand = \"/opt/my tools/shellkeep-shim\"\nargs = [\"--json\"]\n");
    assert_eq!(Client::Codex.install(host, &[]).unwrap(), Outcome::Changed);
    assert_eq!(read(&path), Client::Codex.snippet(host, &flags(&["--json"])).unwrap());
}

#[test]
fn variables_that_the_user_named_stay_as_they_are() {
    let host = &scratch(Os::Linux).host;
    let path = Client::Codex.settings_path(host);
    for (own, kept) in [
        ("['DISPLAY', 'MINE']", "['DISPLAY', 'MINE',\n"),
        ("[\n  'DISPLAY',\n  'MINE', # why\n]", "  'MINE', # why\n"),
        ("[{ name = 'DISPLAY' }, 'MINE' # why\n]", "'MINE', # why\n"),
    ] {
        write(&path, format!("[mcp_servers.shellkeep]\ncommand = 'shellkeep-shim'\nenv_vars = {own}\n"));
        Client::Codex.install(host, &[]).unwrap();
        let text = read(&path);
        let file: Value = toml::from_str(&text).unwrap();
        let names = file["mcp_servers"]["shellkeep"]["env_vars"].as_array().unwrap();
        assert!(text.contains(kept) && names.len() == dropped::BY_CODEX.concat().len() + 1, "{text}");
    }

    let path = Client::Gemini.settings_path(host);
    let entry = json!({"command": "shellkeep-shim", "trust": true, "env": {"SSH_AUTH_SOCK": "/s", "MINE": "$MINE"}});
    write(&path, json!({"mcpServers": {"shellkeep": entry}}).to_string());
    Client::Gemini.install(host, &[]).unwrap();
    let entry = &serde_json::from_str::<Value>(&read(&path)).unwrap()["mcpServers"]["shellkeep"];
    let values = ["SSH_AUTH_SOCK", "MINE", "XAUTHORITY"].map(|name| &entry["env"][name]);
    assert_eq!(json!([entry["trust"], values]), json!([true, ["/s", "$MINE", "$XAUTHORITY"]]));
}

#[test]
fn opencode_is_edited_in_the_file_that_has_the_entry() {
    let host = &mut scratch(Os::Linux).host;
    host.set("OPENCODE_CONFIG", "named.json");
    host.set("OPENCODE_CONFIG_DIR", host.home.join(".config/opencode"));
    let [plain, commented] = ["json", "jsonc"].map(|end| host.home.join(format!(".config/opencode/opencode.{end}")));
    let (client, named) = (Client::Opencode, host.cwd.join("named.json"));
    assert_eq!(client.settings_path(host), plain);
    write(&commented, "{}");
    assert_eq!(client.settings_path(host), commented);
    write(&plain, "{}");
    assert_eq!(client.settings_path(host), plain);

    write(&commented, r#"{"mcp": {"shellkeep": {"enabled": true}}}"#);
    write(&named, r#"{"mcp": {"shellkeep": {"type": "local", "command": ["shellkeep-shim", "--json"]}}}"#);
    client.install(host, &[]).unwrap();
    let found = Found { command: "/opt/my tools/shellkeep-shim".into(), args: flags(&["--json"]), program: None };
    assert_eq!(client.entries(host).unwrap(), [found]);
    assert_eq!(client.uninstall(host).unwrap(), [commented, named]);
}

#[test]
fn what_stops_gemini_from_starting_is_reported() {
    let host = &scratch(Os::Linux).host;
    let check = |text| {
        write(&Client::Gemini.settings_path(host), text);
        Client::Gemini.check_readable(host).map_err(|error| format!("{error:#}"))
    };
    assert_eq!(check("// mine\r\n{ /* too */ }"), Ok(()));
    assert!(check("\u{feff}{}").unwrap_err().contains("byte order mark"));
    assert!(check("{\n\"a\": 1,\n}").unwrap_err().contains("line 2"));
}

#[test]
fn the_suggested_sandbox_keeps_the_other_flags_and_is_offered_only_where_it_works() {
    let remedy = |os, words| advice::confinement(Client::Codex, os, &flags(words)).lines().last().unwrap().to_owned();
    assert!(remedy(Os::Linux, &["--deny", "a b"]).ends_with("install client codex -- --deny 'a b' --sandbox"));
    assert_eq!(remedy(Os::Linux, &["--sandbox"]), "This entry has shellkeep's --sandbox.");
    assert!(remedy(Os::Mac, &[]).contains("needs Linux"));
}

#[test]
fn shellkeep_home_is_carried_over() {
    let host = &mut scratch(Os::Linux).host;
    host.set("SHELLKEEP_HOME", "keep");
    let json: Value = serde_json::from_str(&Client::Cursor.snippet(host, &[]).unwrap()).unwrap();
    let toml: Value = toml::from_str(&Client::Codex.snippet(host, &[]).unwrap()).unwrap();
    let expected = json!({"SHELLKEEP_HOME": host.cwd.join("keep")});
    assert_eq!(json["mcpServers"]["shellkeep"]["env"], expected);
    assert_eq!(toml["mcp_servers"]["shellkeep"]["env"], expected);
    let json: Value = serde_json::from_str(&Client::Opencode.snippet(host, &[]).unwrap()).unwrap();
    assert_eq!(json["mcp"]["shellkeep"]["environment"], expected);
}

#[test]
fn uninstall_keeps_changes_made_since() {
    let host = &scratch(Os::Linux).host;
    let path = Client::Cursor.settings_path(host);
    write(&path, r#"{"theme":"light"}"#);
    Client::Cursor.install(host, &[]).unwrap();
    write(&path, read(&path).replace("light", "dark"));
    Client::Cursor.uninstall(host).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&read(&path)).unwrap(), json!({"theme": "dark"}));

    let path = Client::Codex.settings_path(host);
    write(&path, "a = 1\n# b = 2\n\n[mcp_servers.shellkeep]\ncommand = 'x'\n[mcp_servers.shellkeep.env]\nA = 'b'\n");
    Client::Codex.uninstall(host).unwrap();
    assert_eq!(read(&path), "a = 1\n# b = 2\n");
}

#[test]
fn a_file_that_cannot_be_edited_safely_is_left_alone() {
    let host = &scratch(Os::Linux).host;
    let cases: &[(Client, &[u8], &str)] = &[
        (Client::Cursor, b"{\n\"a\": 1\n\"b\": 2}", "line 2"),
        (Client::Cursor, b"[]", "does not hold a JSON object"),
        (Client::Cursor, br#"{"mcpServers": []}"#, "\"mcpServers\" is not an object"),
        (Client::Cursor, br#"{"mcpServers": {}, "mcpServers": {}}"#, "appears twice"),
        (Client::Cursor, br#"{"mcpServers": {"shellkeep": {"url": "x"}}}"#, "has a url"),
        (
            Client::Cursor,
            br#"{"mcpServers": {"shellkeep": {"command": "env", "args": ["shellkeep-shim"]}}}"#,
            "runs env",
        ),
        (Client::Codex, b"[mcp_servers.shellkeep]\ncommand = 'wsl.exe'\nargs = ['shellkeep-shim']\n", "runs wsl.exe"),
        (Client::Cursor, b"\xff\xfe{\0}\0", "UTF-8"),
        (Client::Gemini, br#"{"mcpServers": {"shellkeep": {"httpUrl": "x"}}}"#, "has a url"),
        (Client::Gemini, br#"{"mcpServers": {"shellkeep": {"env": []}}}"#, "\"env\" is not an object"),
        (Client::Opencode, br#"{"mcp": {"shellkeep": {"type": "remote", "url": "x"}}}"#, "has a url"),
        (Client::Opencode, br#"{"mcp": {"shellkeep": {"command": ["env", "shellkeep-shim"]}}}"#, "runs env"),
        (Client::Opencode, br#"{"mcp": {"shellkeep": {"command": "shellkeep-shim"}}}"#, "must be an array"),
        (Client::Codex, b"[mcp_servers.shellkeep]\nenv_vars = 'A'\n", "`env_vars` is not an array"),
        (Client::Codex, b"a = \n", "line 1"),
        (Client::Codex, b"mcp_servers = 1\n", "`mcp_servers` is not a table"),
    ];
    for (client, text, cause) in cases {
        let path = client.settings_path(host);
        write(&path, text);
        let message = format!("{:#}", client.install(host, &[]).unwrap_err());
        assert!(message.contains(cause) && message.contains(path.to_str().unwrap()), "{message}");
        assert_eq!(fs::read(&path).unwrap(), *text);
    }
}

#[test]
fn settings_are_where_each_system_keeps_them() {
    for (os, client, expected) in [
        (Os::Linux, Client::ClaudeCode, "project/.mcp.json"),
        (Os::Linux, Client::Vscode, ".config/Code/User/mcp.json"),
        (Os::Mac, Client::ClaudeDesktop, "Library/Application Support/Claude/claude_desktop_config.json"),
        (Os::Windows, Client::ClaudeDesktop, "AppData/Roaming/Claude/claude_desktop_config.json"),
        (Os::Windows, Client::Codex, ".codex/config.toml"),
        (Os::Mac, Client::Gemini, ".gemini/settings.json"),
        (Os::Mac, Client::Opencode, ".config/opencode/opencode.json"),
        (Os::Windows, Client::Opencode, ".config/opencode/opencode.json"),
    ] {
        let host = &scratch(os).host;
        assert_eq!(client.settings_path(host), host.home.join(expected));
    }
    for (variable, client, expected) in [
        ("GEMINI_CLI_HOME", Client::Gemini, "moved/.gemini/settings.json"),
        ("XDG_CONFIG_HOME", Client::Opencode, "moved/opencode/opencode.json"),
    ] {
        let host = &mut scratch(Os::Mac).host;
        host.set(variable, host.home.join("moved"));
        assert_eq!(client.settings_path(host), host.home.join(expected));
    }
    let host = &scratch(Os::Windows).host;
    let packaged =
        host.home.join("AppData/Local/Packages/Claude_1/LocalCache/Roaming/Claude/claude_desktop_config.json");
    write(&packaged, "{}");
    assert_eq!(Client::ClaudeDesktop.settings_path(host), packaged);
}

#[test]
fn entries_say_whether_their_command_exists() {
    let host = &scratch(Os::current()).host;
    let program = std::env::current_exe().unwrap();
    let servers =
        json!({"shellkeep": {"command": program}, "shell": {"command": "/gone/shellkeep-shim"}, "a": {"command": "x"}});
    write(&Client::Cursor.settings_path(host), json!({"mcpServers": servers}).to_string());
    let programs: Vec<_> = Client::Cursor.entries(host).unwrap().into_iter().map(|found| found.program).collect();
    assert_eq!(programs, [Some(program), None]);
}
