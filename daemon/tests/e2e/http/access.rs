//! Who gets an answer, and how the server starts and holds up.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::Site;
use crate::harness::{SHELLKEEP, Scratch, write, write_program};

fn ticket(address: &str) -> &str {
    address.trim().split_once("/#ticket=").unwrap().1
}

#[test]
fn status_health_and_metrics_need_no_token_and_hold_no_command_text() {
    let scratch = Scratch::with_settings("[rules]\ndeny = ['canary']\n");
    let mut client = scratch.connect(&[]);
    for command in ["echo canary", "echo canary; false", "canary"] {
        client.run(command);
    }
    let site = Site::of(&scratch).with_token("");
    let [status, health, metrics] = ["/status", "/healthz", "/metrics"].map(|path| site.get(path).text());
    assert_eq!(health, "ok\n");
    assert_eq!(site.get("/status").json()["pid"], scratch.daemon_pid());
    for status in ["completed", "failed", "blocked"] {
        assert!(metrics.contains(&format!("\nshellkeep_runs_stored{{status=\"{status}\"}} 1\n")), "{metrics}");
    }
    assert!(!(status + &metrics).contains("canary"));
}

#[test]
fn all_of_the_api_needs_the_token() {
    let scratch = Scratch::new();
    let run = format!("/api/executions/{}", scratch.connect(&[]).run("echo hi").id());
    let site = Site::of(&scratch);
    assert_eq!(scratch.state.join("token").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let general = ["executions", "executions/stream", "activity", "about", "unknown"].map(|it| format!("/api/{it}"));
    let particular = ["", "/output", "/stream", "/lines", "/matches", "/stop"].map(|end| format!("{run}{end}"));
    for path in general.iter().chain(&particular) {
        for token in ["", "wrong", &site.token[1..]] {
            let site = site.with_token(token);
            assert_eq!([site.get(path).status, site.post(path).status], [401, 401], "{path}");
        }
    }
    assert_eq!(site.with_token("").get(&format!("{run}?token={}", site.token)).status, 401);
    assert_eq!(site.get(&run).status, 200);
}

#[test]
#[cfg(target_os = "linux")]
fn a_command_under_rules_cannot_use_the_token_that_it_can_read() {
    let scratch = Scratch::with_settings("[http]\nmcp = true\n");
    let site = Site::of(&scratch);
    let script = format!(
        "exec 3<>/dev/tcp/{}\nprintf '%s HTTP/1.0\\r\\nHost: localhost\\r\\nAuthorization: Bearer {}\\r\\n\\r\\n' \"$1\" >&3\ncat <&3",
        site.address.replace(':', "/"),
        site.token
    );
    write(&scratch.project.join("ask"), script);
    let mut restricted = scratch.connect(&["--deny", "rm"]);
    let lasting = restricted.run_with("sleep 60", json!({"background": true}));
    for request in ["GET /api/executions", "POST /mcp"] {
        restricted.run(&format!("bash ask '{request}'")).has(" 403 ").has("runs under rules");
    }
    restricted.run("bash ask 'GET /status'").has(" 200 ");
    scratch.connect(&[]).run("bash ask 'GET /api/about'").has(" 200 ");
    assert_eq!(site.post(&format!("/api/executions/{}/stop", lasting.id())).json()["status"], "stopped");
}

#[test]
fn the_token_outlasts_the_daemon_and_follows_its_file() {
    let scratch = Scratch::new();
    let (first, file) = (Site::of(&scratch).token, scratch.state.join("token"));
    scratch.stop();
    let site = Site::of(&scratch);
    assert_eq!(site.token, first);
    write(&file, "\u{feff} my-own-token \r\n");
    assert_eq!([site.get("/api/about").status, site.with_token("my-own-token").get("/api/about").status], [401, 200]);
    write(&file, b"\xff\xfem\0y\0");
    assert!(site.get("/api/about").refusal(500).contains("token cannot be used: stream did not contain valid UTF-8"));
    write(&file, "\n");
    assert_eq!(site.with_token("my-own-token").get("/api/about").status, 401);
    assert_eq!(Site::of(&scratch).get("/api/about").status, 200);
}

#[test]
fn a_foreign_host_or_origin_is_refused() {
    let scratch = Scratch::with_settings("[http]\nmcp = true\n");
    let site = Site::of(&scratch);
    let port = site.address.split(':').nth(1).unwrap();
    let foreign = [
        format!("Host: example.com:{port}"),
        "Host: localhost.example.com".to_owned(),
        "Host: 127.0.0.1.example.com".to_owned(),
        "Host: example.com@localhost".to_owned(),
        format!("Origin: http://example.com:{port}"),
        "Origin: http://127.0.0.1:1".to_owned(),
        "Origin: null".to_owned(),
    ];
    for path in ["/", "/status", "/healthz", "/metrics", "/api/executions", "/mcp"] {
        for header in &foreign {
            assert_eq!(site.send(&format!("GET {path}"), &[header], "").status, 403, "{path} {header}");
        }
    }
    for host in [site.address.as_str(), "LocalHost:9000", "[::1]:9000"] {
        let headers = [format!("Host: {host}"), format!("Origin: http://{host}")];
        assert_eq!(site.send("GET /api/executions", &[&headers[0], &headers[1]], "").status, 200, "{host}");
    }
}

#[test]
fn idle_connections_make_way_and_are_closed() {
    let scratch = Scratch::new();
    let site = Site::of(&scratch);
    let mut changes = site.get("/api/executions/stream");
    changes.event();
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    let current = limit.current.map(|current| current.max(4096).min(limit.maximum.unwrap_or(u64::MAX)));
    rustix::process::setrlimit(rustix::process::Resource::Nofile, rustix::process::Rlimit { current, ..limit })
        .unwrap();
    let mut idle: Vec<_> = (0..600).map(|_| site.connect()).collect();
    idle[599].write_all(b"GET /healthz HTT").unwrap();
    assert_eq!(site.get("/healthz").text(), "ok\n");
    scratch.cli(&["run", "true"]);
    assert_eq!(changes.event().unwrap().0, "execution");
    for mut stream in idle {
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
}

#[test]
fn a_large_body_is_refused() {
    let scratch = Scratch::new();
    assert_eq!(Site::of(&scratch).send("POST /login", &[], &"x".repeat(17_000)).status, 413);
}

#[test]
fn a_chosen_port_that_is_taken_stops_no_command_and_is_reported() {
    let (mut scratch, holder) = (Scratch::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let taken = holder.local_addr().unwrap().to_string();
    scratch.set("SHELLKEEP_HTTP", &taken);
    scratch.connect(&[]).run("echo kiwi").has("kiwi");
    let site = Site::of(&scratch);
    let problem = site.get("/status").json()["problems"][0].to_string();
    assert!(problem.contains(&format!("cannot listen on {taken}")) && problem.contains(&site.address), "{problem}");
}

#[test]
fn open_gives_a_ticket_that_works_once_and_cannot_run_commands() {
    let scratch = Scratch::with_settings("[http]\nmcp = true\n");
    let printed = scratch.cli(&["open", "--print"]).stdout;
    let site = Site::of(&scratch);
    assert!(printed.starts_with(&format!("http://{}/#", site.address)) && !printed.contains(&site.token));
    let holder = site.with_token(ticket(&printed));
    assert_eq!([holder.get("/api/executions").status, site.with_token("guess").post("/login").status], [401, 401]);
    let page = site.with_token(holder.post("/login").json()["token"].as_str().unwrap());
    assert!(holder.post("/login").refusal(401).contains("used"));
    assert_eq!((page.get("/api/executions").json(), page.post("/mcp").status), (json!([]), 401));
    let log = fs::read_to_string(scratch.state.join("daemon.log")).unwrap();
    assert!(![&site.token, &page.token, &holder.token].iter().any(|secret| log.contains(*secret)));
}

#[test]
fn open_starts_a_browser_or_prints_the_address() {
    let mut scratch = Scratch::new();
    scratch.set("SSH_CONNECTION", "yes");
    let browser = scratch.root.join("my browser");
    write_program(&browser, "echo \"$1\" >opened");
    scratch.set("BROWSER", "false:no-such-browser");
    let ran = scratch.cli(&["open"]);
    assert!(ran.stderr.contains("No browser"), "{ran:?}");
    assert_eq!(Site::of(&scratch).with_token(ticket(&ran.stdout)).post("/login").status, 200);
    scratch.set("BROWSER", format!("false:{}", browser.display()));
    assert!(!scratch.cli(&["open"]).stdout.contains("ticket"));
    let opened = fs::read_to_string(scratch.project.join("opened")).unwrap();
    assert_eq!(Site::of(&scratch).with_token(ticket(&opened)).post("/login").status, 200);
}

#[test]
fn open_is_refused_under_rules_and_without_http() {
    let mut scratch = Scratch::new();
    let mut client = scratch.connect(&["--deny", "touch"]);
    client.run(&format!("{SHELLKEEP} open --print")).has("under rules cannot open the page").lacks("ticket");
    drop(client);
    scratch.stop();
    scratch.set("SHELLKEEP_HTTP", "off");
    let ran = scratch.cli(&["open"]);
    assert!(ran.code == 1 && ran.stderr.contains("HTTP is off"), "{ran:?}");
}
