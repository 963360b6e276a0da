use serde_json::json;

use super::*;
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
    for (client, files) in [(Client::Cursor, JSON_FILES), (Client::Codex, TOML_FILES)] {
        let path = client.settings_path(host);
        let saved = |text: &&str| [(*text).to_owned(), text.replace('\n', "\r\n"), format!("\u{feff}{text}")];
        for original in files.iter().flat_map(saved) {
            write(&path, &original);
            assert_eq!(client.uninstall(host).unwrap(), Outcome::Unchanged, "{original}");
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

            assert_eq!(client.uninstall(host).unwrap(), Outcome::Changed);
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
    let parsed = |client| serde_json::from_str::<serde_json::Value>(&snippet(client)).unwrap();
    let plain = json!({"command": "/opt/my tools/shellkeep-shim", "args": ["--deny", "a \"b\""]});
    let typed = json!({"type": "stdio", "command": plain["command"], "args": plain["args"]});
    assert_eq!(parsed(Client::ClaudeCode), json!({"mcpServers": {"shellkeep": typed}}));
    assert_eq!(parsed(Client::Cursor), json!({"mcpServers": {"shellkeep": typed}}));
    assert_eq!(parsed(Client::ClaudeDesktop), json!({"mcpServers": {"shellkeep": plain}}));
    assert_eq!(parsed(Client::Vscode), json!({"servers": {"shellkeep": typed}}));
    let codex: serde_json::Value = toml::from_str(&snippet(Client::Codex)).unwrap();
    assert_eq!(codex, json!({"mcp_servers": {"shellkeep": plain}}));
}

#[test]
fn installing_again_keeps_what_the_user_added() {
    let host = &mut scratch(Os::Linux).host;
    host.set("SHELLKEEP_HOME", "elsewhere");
    let json = r#"{"mcpServers": {"shellkeep": {"command": "/old/shellkeep-shim", /* c */ "args": ["--json"], "env": {"SHELLKEEP_HOME": "/h"}}}}"#;
    let toml = "[mcp_servers.shellkeep]\ncommand = \"/old/shellkeep-shim\" # c\nargs = ['--json']\nenv.SHELLKEEP_HOME = '/h'\n";
    for (client, text) in [(Client::Cursor, json), (Client::Codex, toml)] {
        let path = client.settings_path(host);
        write(&path, text);
        client.install(host, &[]).unwrap();
        assert_eq!(read(&path), text.replace("/old", "/opt/my tools"));
        client.install(host, &flags(&["--sandbox"])).unwrap();
        assert!(read(&path).contains("[\"--sandbox\"]") && !read(&path).contains("--json"));
    }
}

#[test]
fn shellkeep_home_is_carried_over() {
    let host = &mut scratch(Os::Linux).host;
    host.set("SHELLKEEP_HOME", "keep");
    let json: serde_json::Value = serde_json::from_str(&Client::Cursor.snippet(host, &[]).unwrap()).unwrap();
    let toml: serde_json::Value = toml::from_str(&Client::Codex.snippet(host, &[]).unwrap()).unwrap();
    let expected = json!({"SHELLKEEP_HOME": host.cwd.join("keep")});
    assert_eq!(json["mcpServers"]["shellkeep"]["env"], expected);
    assert_eq!(toml["mcp_servers"]["shellkeep"]["env"], expected);
}

#[test]
fn uninstall_keeps_changes_made_since() {
    let host = &scratch(Os::Linux).host;
    let path = Client::Cursor.settings_path(host);
    write(&path, r#"{"theme":"light"}"#);
    Client::Cursor.install(host, &[]).unwrap();
    write(&path, read(&path).replace("light", "dark"));
    Client::Cursor.uninstall(host).unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&read(&path)).unwrap(), json!({"theme": "dark"}));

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
    ] {
        let host = &scratch(os).host;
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
