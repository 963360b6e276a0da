//! wcli0's transports.

use std::fs;

use serde_json::{Value, json};

use super::wcli0_settings::configure;
use super::{assert_has, refusal};
use crate::harness::Scratch;
use crate::http::Site;

#[test]
fn sse_names_its_replacement() {
    let scratch = Scratch::new();
    assert_has(&refusal(&scratch, "wcli0", &["--transport", "sse", "--sse-port", "9444"]), "Streamable HTTP");
    configure(&scratch, json!({"transport": {"mode": "sse"}}));
    assert_has(&refusal(&scratch, "wcli0", &[]), "/mcp");
}

#[test]
fn the_steps_for_http_lead_to_the_same_dialect_and_settings() {
    let mut scratch = Scratch::new();
    configure(
        &scratch,
        json!({"global": {"restrictions": {"blockedCommands": ["date"]}}, "transport": {"mode": "http"}}),
    );
    fs::create_dir(scratch.project.join("a &b")).unwrap();
    let flags = ["--initialDir", "a &b", "--http-port", "0", "--http-allowed-origins", "app.example"];
    let steps = refusal(&scratch, "wcli0", &flags);
    assert_has(&steps, "Note: the allowed origins have no effect");
    let indented: Vec<_> = steps.lines().filter_map(|line| line.strip_prefix("     ")).collect();
    let (url, settings) = indented.split_last().unwrap();
    scratch.settings(&settings.join("\n"));
    scratch.env.remove("SHELLKEEP_HTTP");
    scratch.stop();
    assert_eq!(scratch.cli(&["serve", "--detach"]).code, 0);

    let (site, request) = (Site::of(&scratch), format!("POST {}", url.strip_prefix("http://127.0.0.1:0").unwrap()));
    let mut headers = vec!["Accept: application/json, text/event-stream", "Content-Type: application/json"];
    let message = |method: &str, params: Value| json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "e2e", "version": "1"}});
    let hello = message("initialize", hello).to_string();
    site.with_token("").send(&request, &headers, &hello).refusal(401);
    assert_has(&site.send("POST /mcp?flags=--alow", &headers, &hello).refusal(400), "--allow");
    let session = site.send(&request, &headers, &hello).header("mcp-session-id").unwrap().to_owned();
    let session = format!("Mcp-Session-Id: {session}");
    headers.push(&session);
    site.send(&request, &headers, r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
    let bash = |command: &str| {
        let call = json!({"name": "execute_command", "arguments": {"shell": "bash", "command": command}});
        site.send(&request, &headers, &message("tools/call", call).to_string()).event().unwrap().1
    };
    let listing = bash("seq 30");
    assert_has(&listing.to_string(), "Showing last 20 of 30 lines");
    assert_eq!(listing["result"]["_meta"]["metadata"]["workingDirectory"], json!(scratch.project.join("a &b")));
    assert_eq!(bash("date")["error"]["code"], -32600);
}
