//! MCP at `/mcp`.

use std::net::TcpStream;

use serde_json::{Value, json};

use super::{Answer, Site};
use crate::harness::{Scratch, eventually, is_alive, write};

const ON: &str = "[http]\nmcp = true\n";
const USUAL: [&str; 2] = ["Accept: application/json, text/event-stream", "Content-Type: application/json"];
/// Waits for the test's word.
const GATED: &str = "echo $$ >pid; until [ -e go ]; do sleep 0.05; done; echo through";

struct Remote<'a> {
    site: &'a Site,
    path: &'a str,
    /// `None` for the stateless revision.
    session: Option<String>,
}

fn initialize(site: &Site) -> Answer {
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "e2e", "version": "1"}});
    site.send(
        "POST /mcp",
        &USUAL,
        &json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}).to_string(),
    )
}

impl<'a> Remote<'a> {
    fn connect(site: &'a Site) -> Self {
        let session = format!("Mcp-Session-Id: {}", initialize(site).header("mcp-session-id").unwrap());
        let remote = Self { site, path: "/mcp", session: Some(session) };
        remote.notify("notifications/initialized", json!({}));
        remote
    }

    fn post(&self, mut message: Value) -> TcpStream {
        message["jsonrpc"] = "2.0".into();
        let mut headers: Vec<String> = self.session.iter().cloned().collect();
        if self.session.is_none() {
            let capabilities =
                if message["params"]["inputResponses"].is_null() { json!({}) } else { json!({"roots": {}}) };
            message["params"]["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientInfo": {"name": "e2e", "version": "1"},
                "io.modelcontextprotocol/clientCapabilities": capabilities,
            });
            headers.push("MCP-Protocol-Version: 2026-07-28".to_owned());
            headers.push(format!("Mcp-Method: {}", message["method"].as_str().unwrap()));
            headers.extend(message["params"]["name"].as_str().map(|name| format!("Mcp-Name: {name}")));
        }
        let headers: Vec<_> = headers.iter().map(String::as_str).chain(USUAL).collect();
        self.site.begin(&format!("POST {}", self.path), &headers, &message.to_string())
    }

    fn notify(&self, method: &str, params: Value) {
        assert_eq!(Answer::on(self.post(json!({"method": method, "params": params}))).status, 202);
    }

    fn begin(&self, id: u64, arguments: Value) -> TcpStream {
        self.post(
            json!({"id": id, "method": "tools/call", "params": {"name": "execute_command", "arguments": arguments}}),
        )
    }

    fn run(&self, command: &str) -> String {
        text(self.begin(1, json!({"command": command})))
    }

    /// Starts [`GATED`] as request 7.
    fn begin_gated(&self, scratch: &Scratch) -> (TcpStream, u32) {
        (self.begin(7, json!({"command": GATED, "workingDir": scratch.project})), scratch.pid_in("pid"))
    }
}

fn result(stream: TcpStream) -> Value {
    let mut answer = Answer::on(stream);
    let is_json = answer.header("content-type") == Some("application/json");
    (if is_json { answer.json() } else { answer.event().unwrap().1 })["result"].take()
}

fn text(stream: TcpStream) -> String {
    result(stream)["content"][0]["text"].as_str().unwrap().trim_end().to_owned()
}

fn assert_goes_through(scratch: &Scratch) {
    write(&scratch.project.join("go"), "");
    let status = || scratch.history().pop().unwrap()["status"].take();
    eventually("the first run to end", || status() != "running");
    assert_eq!(status(), "completed");
}

#[test]
fn it_is_off_until_the_settings_turn_it_on_and_needs_the_token() {
    let scratch = Scratch::new();
    let site = Site::of(&scratch);
    assert!(initialize(&site).refusal(404).contains("mcp = true"));
    scratch.settings(ON);
    assert_eq!([initialize(&site.with_token("")).status, initialize(&site.with_token("wrong")).status], [401, 401]);
    let remote = Remote::connect(&site);
    assert_eq!(remote.run("echo kiwi"), "kiwi");
    scratch.settings("[http]\nmcp = maybe\n");
    assert!(initialize(&site).refusal(503).contains("config.toml"));
    scratch.settings("");
    assert_eq!(Answer::on(remote.begin(1, json!({"command": "true"}))).status, 404);
}

#[test]
fn each_session_starts_at_home_with_a_login_of_its_own_under_the_owners_rules() {
    let scratch = Scratch::with_settings("[http]\nmcp = true\n[rules]\ndeny = ['touch']\n");
    let site = Site::of(&scratch);
    let (first, second) = (Remote::connect(&site), Remote::connect(&site));
    text(first.begin(1, json!({"command": "export FRUIT=fig; cd ../project", "persist": true})));
    assert_eq!(first.run("echo $FRUIT ${PWD##*/}"), "fig project");
    assert_eq!(second.run("echo ${FRUIT-none} $PWD $(umask)"), format!("none {} 0022", scratch.home.display()));
    assert_eq!(second.run("[ $USER = $(id -un) ] && printf é | wc -m | tr -d ' '"), "1");
    assert!(second.run("touch m").starts_with("COMMAND_BLOCKED"));
}

#[test]
fn a_cancellation_stops_the_command() {
    let scratch = Scratch::with_settings(ON);
    let site = Site::of(&scratch);
    let remote = Remote::connect(&site);
    let (_call, pid) = remote.begin_gated(&scratch);
    remote.notify("notifications/cancelled", json!({"requestId": 7}));
    eventually("the command to end", || !is_alive(pid));
}

#[test]
fn a_disconnect_and_the_end_of_a_session_stop_nothing() {
    let scratch = Scratch::with_settings(ON);
    let site = Site::of(&scratch);
    let remote = Remote::connect(&site);
    drop(remote.begin_gated(&scratch));
    assert_eq!(remote.run("echo still here"), "still here");
    assert_eq!(site.send("DELETE /mcp", &[remote.session.as_ref().unwrap()], "").status, 202);
    // The session lasts as long as its calls.
    eventually("the session to end", || scratch.status()["sessions"] == 0);
    assert_eq!(Answer::on(remote.begin(1, json!({"command": "true"}))).status, 404);
    assert_goes_through(&scratch);
}

#[test]
fn a_daemon_that_stops_answers_calls_in_flight_and_leaves_their_commands() {
    for is_stateless in [false, true] {
        let scratch = Scratch::with_settings(ON);
        let site = Site::of(&scratch);
        let remote =
            if is_stateless { Remote { site: &site, path: "/mcp", session: None } } else { Remote::connect(&site) };
        let (call, _) = remote.begin_gated(&scratch);
        scratch.stop();
        assert!(text(call).contains("still running, executionId"));
        assert_goes_through(&scratch);
    }
}

#[test]
fn a_stateless_client_remembers_only_under_a_name() {
    let scratch = Scratch::with_settings(ON);
    let site = Site::of(&scratch);
    let [plain, named, other] =
        ["/mcp", "/mcp?session=a", "/mcp?session=b"].map(|path| Remote { site: &site, path, session: None });
    let moving = json!({"command": "cd ../project", "persist": true});
    let refused = result(plain.begin(1, moving.clone()));
    assert_eq!((&refused["isError"], &refused["resultType"]), (&json!(true), &json!("complete")));
    assert!(refused.to_string().contains("?session=NAME"));
    text(named.begin(1, moving));
    assert_eq!([plain, named, other].map(|remote| remote.run("echo ${PWD##*/}")), ["home", "project", "home"]);
}

#[test]
fn a_stateless_client_cancels_by_closing_its_request() {
    let scratch = Scratch::with_settings(ON);
    let site = Site::of(&scratch);
    let (call, pid) = Remote { site: &site, path: "/mcp", session: None }.begin_gated(&scratch);
    drop(call);
    eventually("the command to end", || !is_alive(pid));
}

#[test]
fn a_root_moves_a_session_unless_the_url_names_its_folder() {
    let scratch = Scratch::with_settings(ON);
    let site = Site::of(&scratch);
    let answers = json!({"roots": {"roots": [{"uri": format!("file://{}", scratch.project.display())}]}});
    let params = json!({"name": "execute_command", "arguments": {"command": "pwd"}, "inputResponses": answers});
    for (path, folder) in [("/mcp", scratch.project.to_str().unwrap()), ("/mcp?cwd=%2Fusr", "/usr")] {
        let remote = Remote { site: &site, path, session: None };
        let reply = text(remote.post(json!({"id": 1, "method": "tools/call", "params": params})));
        assert_eq!(reply.lines().next(), Some(folder));
    }
}

#[test]
fn a_listener_hears_of_new_settings_and_its_session_ends_with_its_stream() {
    let scratch = Scratch::with_settings(ON);
    let site = Site::of(&scratch);
    let listen =
        json!({"id": 1, "method": "subscriptions/listen", "params": {"notifications": {"toolsListChanged": true}}});
    let mut stream = Answer::on(Remote { site: &site, path: "/mcp", session: None }.post(listen));
    assert_eq!(stream.event().unwrap().1["method"], "notifications/subscriptions/acknowledged");
    scratch.settings(&format!("{ON}\n[commands]\ntimeout = 41"));
    assert_eq!(stream.event().unwrap().1["method"], "notifications/tools/list_changed");
    drop(stream);
    eventually("the session to end", || scratch.status()["sessions"] == 0);
}

#[test]
fn sessions_that_are_never_closed_do_not_pile_up() {
    let scratch = Scratch::with_settings(ON);
    let site = Site::of(&scratch);
    let (abandoned, used) = (Remote::connect(&site), Remote::connect(&site));
    for _ in 0..270 {
        initialize(&site).bytes();
        used.notify("notifications/roots/list_changed", json!({}));
    }
    eventually("old sessions to end", || scratch.status()["sessions"] == 256);
    assert_eq!(used.run("echo kept"), "kept");
    assert_eq!(Answer::on(abandoned.begin(1, json!({"command": "true"}))).status, 404);
}

#[test]
fn a_request_over_the_limit_is_refused() {
    let scratch = Scratch::with_settings("[http]\nmcp = true\n[limits]\nrequest_bytes = 20000\n");
    let site = Site::of(&scratch);
    let call = Remote::connect(&site).begin(1, json!({"command": "cat", "stdin": "x".repeat(20_000)}));
    assert!(Answer::on(call).refusal(413).contains("limits.request_bytes"));
}
