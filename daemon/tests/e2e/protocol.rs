//! MCP on the wire, good and bad.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use serde_json::{Value, json};

use crate::harness::{Client, SHIM, STATELESS, Scratch, eventually, run};

#[test]
fn every_revision_with_a_handshake_is_served() {
    let scratch = Scratch::new();
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::spawn(&mut scratch.command(SHIM));
        assert_eq!(client.initialize(revision)["protocolVersion"], revision);
        assert_eq!(client.run("echo hi").ok(), "hi\n");
    }
}

#[test]
fn the_stateless_revision_is_served_across_a_restart() {
    let scratch = Scratch::new();
    let mut client = Client::spawn(&mut scratch.command(SHIM));
    let versions = client.initialize(STATELESS)["supportedVersions"].clone();
    assert!(versions.as_array().unwrap().contains(&json!("2026-07-28")));
    for _ in 0..2 {
        assert_eq!(client.run("echo hi").ok(), "hi\n");
        scratch.stop();
    }
}

#[test]
fn every_bad_line_is_answered_and_the_connection_goes_on() {
    let scratch = Scratch::with_settings("[limits]\nrequest_bytes = 100000");
    let mut client = scratch.connect(&[]);
    let long = format!(r#"{{"jsonrpc":"2.0","method":"ping","params":{{"a":"{}"}},"id":"long"}}"#, "x".repeat(200_000));
    let deep = format!(r#"{{"jsonrpc":"2.0","id":"deep","method":"ping","params":{}"#, "[".repeat(10_000));
    for (line, id, code) in [
        (&b"not json"[..], json!(null), -32700),
        (br#"{"jsonrpc":"2.0","id":"cut","method":"tools/call","params":{"#, json!("cut"), -32700),
        (b"{\"jsonrpc\":\"2.0\",\"id\":\"bytes\",\"method\":\"\xff\"}", json!("bytes"), -32700),
        (br#"{"jsonrpc":"2.0","id":"half","method":"ping","params":{"a":"\ud800"}}"#, json!("half"), -32700),
        (br#"{"id":"bare","method":"ping"}"#, json!("bare"), -32600),
        (br#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#, json!(1.5), -32600),
        (b"[]", json!(null), -32600),
        (br#"{"jsonrpc":"2.0","id":"odd","method":"no/such"}"#, json!("odd"), -32601),
        (br#"{"jsonrpc":"2.0","id":"shape","method":"tools/call","params":{"arguments":7}}"#, json!("shape"), -32602),
        (long.as_bytes(), json!("long"), -32600),
        (deep.as_bytes(), json!("deep"), -32700),
    ] {
        client.send_bytes(&[line, b"\r\n\n"].concat());
        let answer = client.wait_for(|message| message.get("error").is_some());
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&id, &json!(code)), "{answer}");
        assert_ne!(answer.get("id"), Some(&Value::Null));
    }
    assert_eq!(client.run("echo alive").ok(), "alive\n");
}

#[test]
fn a_stale_answer_before_the_handshake_is_ignored() {
    let scratch = Scratch::new();
    let mut client = Client::spawn(&mut scratch.command(SHIM));
    client.send_bytes(b"{\"jsonrpc\":\"2.0\",\"id\":99,\"result\":{}}\n");
    assert_eq!(client.initialize("2025-06-18")["serverInfo"]["name"], "shellkeep");
}

#[test]
fn a_batch_gets_one_answer() {
    let scratch = Scratch::new();
    let mut client = Client::spawn(&mut scratch.command(SHIM));
    client.initialize("2025-03-26");
    let call = json!({"jsonrpc": "2.0", "id": "b", "method": "tools/call", "params": {"name": "execute_command", "arguments": {"command": "echo hi"}}});
    client.send_bytes(format!("{}\n", json!([{"jsonrpc": "2.0", "id": "a", "method": "ping"}, call, 7])).as_bytes());
    let answers = client.wait_for(Value::is_array);
    assert_eq!(
        answers.as_array().unwrap().iter().map(|answer| &answer["id"]).collect::<Vec<_>>(),
        [&json!(null), &json!("a"), &json!("b")]
    );
}

#[test]
fn replies_drain_after_the_end_of_stdin() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let call = client.begin("execute_command", json!({"command": "sleep 6; echo late"}));
    client.stdin = None;
    assert_eq!(client.finish(call).ok(), "late\n");
    assert!(client.shim.wait().unwrap().success());
}

#[test]
fn bad_flags_are_refused_on_stderr() {
    let scratch = Scratch::new();
    for (flags, problem) in [
        (&["--denny", "rm"][..], "a similar argument exists: '--deny'"),
        (&["--timeout", "30000"], "timeout 30000 is over 3600"),
        (&["--allow", " , "], "--allow names no command"),
        (&["--allowed-dir", "missing"], "missing is not a folder"),
        (&["--config", "missing.toml"], "missing.toml: No such file"),
    ] {
        let ran = run(scratch.command(SHIM).args(flags), b"");
        assert!(ran.code != 0 && ran.stdout.is_empty() && ran.stderr.contains(problem), "{ran:?}");
    }
}

#[test]
fn a_hello_that_is_not_one_is_refused() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    for hello in [&b"GET / HTTP/1.1\r\n"[..], b"{\"wire\":1}\n", b"\xff\0\n"] {
        let mut socket = UnixStream::connect(scratch.state.join("daemon.sock")).unwrap();
        socket.write_all(hello).unwrap();
        let answer = BufReader::new(socket).lines().next().unwrap().unwrap();
        assert!(answer.starts_with(r#"{"refuse":{"reason":"the hello is not understood"#), "{answer}");
    }
    client.run("true").ok();
}

#[test]
fn a_client_that_stops_reading_holds_up_nobody_else() {
    let scratch = Scratch::new();
    let mut deaf =
        scratch.command(SHIM).stdin(std::process::Stdio::piped()).stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut stdin = deaf.stdin.take().unwrap();
    let opening =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "deaf", "version": "1"}});
    writeln!(stdin, "{}", json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": opening})).unwrap();
    let flood = std::thread::spawn(move || {
        (1..)
            .take_while(|id| writeln!(stdin, "{}", json!({"jsonrpc": "2.0", "id": id, "method": "tools/list"})).is_ok())
            .count()
    });
    let mut other = scratch.connect(&[]);
    (0..5).for_each(|_| assert_eq!(other.run("sleep 0.3; echo hi").ok(), "hi\n"));
    deaf.kill().unwrap();
    deaf.wait().unwrap();
    assert!(flood.join().unwrap() < 50_000, "the daemon kept reading");
    eventually("the session to end", || scratch.status()["sessions"] == 1);
}

/// No input is known to make the binary panic, so this serves a session whose debug output does.
#[tokio::test]
async fn a_handler_that_panics_still_answers() {
    use shellkeep::{config::Options, mcp, session};
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt};

    let scratch = Scratch::new();
    shellkeep::sys::make_private_folder(&scratch.state).unwrap();
    let daemon = shellkeep::daemon::Daemon::open(shellkeep_link::Places::all_in(&scratch.state), true).unwrap();
    let variables = scratch.env.iter().map(|(name, value)| (std::ffi::OsString::from(name), value.clone())).collect();
    let client = session::Client {
        id: "p".into(),
        directory: scratch.project.clone(),
        variables,
        umask: 0,
        resources: Default::default(),
        pid: None,
        state: None,
    };
    let options = Options { debug: true, ..Options::default() };
    let session = session::Session::open(daemon, client, options, |_| panic!("on purpose")).unwrap();
    let ((mut requests, theirs), (ours, answers)) = (tokio::io::duplex(4096), tokio::io::duplex(4096));
    let reader = tokio::io::BufReader::new(Box::new(theirs) as shellkeep::sys::AsyncReader);
    tokio::spawn(mcp::serve(
        session,
        std::sync::Arc::new(shellkeep::tools::Native),
        reader,
        mcp::Outbox::start(Box::new(ours)).0,
        4096,
    ));

    let mut answers = tokio::io::BufReader::new(answers).lines();
    let opening =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "e2e", "version": "1"}});
    let call = json!({"name": "execute_command", "arguments": {"command": "true"}});
    for (method, params, expected) in
        [("initialize", opening, "shellkeep"), ("tools/call", call, "internal error"), ("ping", json!({}), "result")]
    {
        let request = json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params});
        requests.write_all(format!("{request}\n").as_bytes()).await.unwrap();
        assert!(answers.next_line().await.unwrap().unwrap().contains(expected));
    }
}
