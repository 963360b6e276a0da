//! The units and the daemon's side of socket activation, against systemd's own tools.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::harness::{self, PATIENCE, SHELLKEEP, Scratch, eventually, write};

/// Listens as the socket unit would. On the first connection this very process becomes the daemon.
struct Activator(Child);

impl Activator {
    fn listen(scratch: &Scratch) -> Self {
        let (socket, log) = (scratch.state.join("daemon.sock"), scratch.root.join("activator.log"));
        let mut command = scratch.command("systemd-socket-activate");
        command.args(scratch.env.keys().map(|name| format!("--setenv={name}")));
        command.arg("--listen").arg(&socket).args([SHELLKEEP, "serve"]).stdin(Stdio::null());
        let activator = Self(command.stderr(fs::File::create(&log).unwrap()).spawn().unwrap());
        eventually("the socket", || fs::read_to_string(&log).unwrap().contains("Listening on"));
        activator
    }
}

impl Drop for Activator {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs systemd"]
fn an_activated_daemon_reports_ready_and_a_run_survives_its_restart() {
    let mut scratch = Scratch::new();
    let manager = UnixDatagram::bind(scratch.root.join("notify")).unwrap();
    manager.set_read_timeout(Some(PATIENCE)).unwrap();
    scratch.set("NOTIFY_SOCKET", scratch.root.join("notify"));
    let mut daemon = Activator::listen(&scratch);

    for signal in [Signal::TERM, Signal::KILL] {
        let mut client = scratch.connect(&[]);
        let command = "until rm go 2>/dev/null; do sleep 0.05; done; echo ${LISTEN_FDS-no} sockets; exit 7";
        let run = client.run_with(command, json!({"background": true}));
        drop(client);
        assert_eq!(scratch.daemon_pid(), daemon.0.id());
        let mut said = [0; 64];
        let length = manager.recv(&mut said).unwrap();
        assert_eq!(said[..length].trim_ascii(), b"READY=1");

        kill_process(Pid::from_child(&daemon.0), signal).unwrap();
        assert_eq!(daemon.0.wait().unwrap().success(), signal == Signal::TERM);
        // systemd goes on listening there.
        assert!(scratch.state.join("daemon.sock").exists());

        daemon = Activator::listen(&scratch);
        let mut client = scratch.connect(&[]);
        write(&scratch.project.join("go"), "");
        assert_eq!(client.output(&run, json!({"wait": 30})).has("no sockets").ending(), ("failed", Some(7)));
    }
    scratch.stop();
}

#[track_caller]
fn verify(scratch: &Scratch, folder: &Path) {
    let mut command = scratch.command("systemd-analyze");
    command.env("XDG_RUNTIME_DIR", &scratch.root).args(["verify", "--user", "--recursive-errors=yes"]);
    let ran = harness::run(command.args(["shellkeep.service", "shellkeep.socket"].map(|unit| folder.join(unit))), b"");
    assert_eq!(ran.code, 0, "{ran:?}");
}

#[test]
#[ignore = "needs systemd"]
fn the_shipped_and_the_installed_units_pass_verification() {
    for folder in [".cargo/bin", "my 100% tools", "o'hara $x"] {
        let scratch = Scratch::new();
        let program = scratch.home.join(folder).join("shellkeep");
        fs::create_dir_all(program.parent().unwrap()).unwrap();
        fs::copy(SHELLKEEP, &program).unwrap();
        if folder == ".cargo/bin" {
            verify(&scratch, &Path::new(env!("CARGO_MANIFEST_DIR")).join("systemd"));
        }
        assert_eq!(harness::run(scratch.command(&program).args(["install", "service", "--no-start"]), b"").code, 0);
        verify(&scratch, &scratch.home.join(".config/systemd/user"));
    }
}
