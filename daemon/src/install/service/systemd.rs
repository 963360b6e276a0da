//! The systemd user units: the ones in systemd/, with this installation's paths.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{Definition, Manager, TakeOver, variables};
use crate::install::host::as_text;
use crate::install::{Host, files};

const SERVICE: &str = "shellkeep.service";
const SOCKET: &str = "shellkeep.socket";
const SERVICE_UNIT: &str = include_str!("../../../../systemd/shellkeep.service");
const SOCKET_UNIT: &str = include_str!("../../../../systemd/shellkeep.socket");
/// The folder in which `systemctl enable` links each unit.
const WANTED_BY: [(&str, &str); 2] = [(SERVICE, "default.target.wants"), (SOCKET, "sockets.target.wants")];
const LONGEST_SOCKET_PATH: usize = 107;

pub(super) struct Systemd;

impl Manager for Systemd {
    fn definitions(&self, host: &Host) -> Result<Vec<Definition>> {
        let socket = as_text(&host.socket)?;
        ensure!(
            socket.len() <= LONGEST_SOCKET_PATH,
            "systemd cannot listen at {socket}, which is over {LONGEST_SOCKET_PATH} bytes: set SHELLKEEP_HOME to a \
             shorter folder, or let the shim start the daemon"
        );
        let mut start = command_line(as_text(&host.daemon)?);
        for (name, value) in variables(host)? {
            start += &format!("\nEnvironment={}", quote(&format!("{name}={value}")));
        }
        let listen = socket.replace('%', "%%");
        Ok(vec![
            Definition { place: folder(host).join(SERVICE), text: with_value(SERVICE_UNIT, "ExecStart=", &start) },
            Definition { place: folder(host).join(SOCKET), text: with_value(SOCKET_UNIT, "ListenStream=", &listen) },
        ])
    }

    fn is_installed(&self, host: &Host) -> bool {
        [SERVICE, SOCKET].iter().any(|unit| folder(host).join(unit).exists())
    }

    fn check_started(&self, host: &Host) -> Result<()> {
        let is_enabled = WANTED_BY.iter().all(|(unit, target)| folder(host).join(target).join(unit).exists());
        ensure!(is_enabled, "its units are not enabled");
        // The service itself may be stopped, until the next connection.
        systemctl(host, &["is-active", SOCKET]).ok().context("systemd is not listening on its socket")?;
        ensure!(systemctl(host, &["is-failed", SERVICE]).is_err(), "{SERVICE} has failed");
        Ok(())
    }

    fn start(&self, host: &Host, take_over: TakeOver) -> Result<()> {
        systemctl(host, &["daemon-reload"])?;
        systemctl(host, &["enable", SOCKET, SERVICE])?;
        // While an earlier socket unit listens, asking the daemon to stop would start one.
        self.stop(host)?;
        let lock = take_over()?;
        systemctl(host, &["start", SOCKET])?;
        drop(lock);
        systemctl(host, &["start", SERVICE])
    }

    fn stop(&self, host: &Host) -> Result<()> {
        systemctl(host, &["stop", SOCKET, SERVICE])
    }

    fn remove(&self, host: &Host) -> Result<()> {
        // What `systemctl disable` does, but it works without a running systemd too.
        for (unit, target) in WANTED_BY {
            files::remove(&folder(host).join(target).join(unit))?;
            files::remove(&folder(host).join(unit))?;
        }
        // A systemd that is not running has nothing to forget.
        let _ = systemctl(host, &["daemon-reload"]);
        Ok(())
    }
}

fn folder(host: &Host) -> PathBuf {
    host.settings_folder().join("systemd/user")
}

fn systemctl(host: &Host, args: &[&str]) -> Result<()> {
    host.run("systemctl", &[&["--user"], args].concat()).map(drop)
}

fn with_value(unit: &str, key: &str, value: &str) -> String {
    unit.lines()
        .map(|line| if line.starts_with(key) { [key, value, "\n"].concat() } else { [line, "\n"].concat() })
        .collect()
}

fn command_line(program: &str) -> String {
    // systemd takes these characters in an argument, but not in the program's own path.
    if program.contains(['\'', '"', '\\', '$', '*', '?', '[']) {
        format!(r#"/bin/sh -c 'exec "$$0" serve' {}"#, quote(&program.replace('$', "$$")))
    } else {
        format!("{} serve", quote(program))
    }
}

fn quote(word: &str) -> String {
    let escaped = word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%");
    if word.contains([' ', '\'', '"', '\\']) { format!("\"{escaped}\"") } else { escaped }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::install::Os;
    use crate::install::host::tests::scratch;

    fn lines(host: &Host) -> Vec<String> {
        let units: String = Systemd.definitions(host).unwrap().into_iter().map(|unit| unit.text).collect();
        let is_filled_in = |line: &&str| ["ExecStart", "Environment", "Listen"].iter().any(|key| line.starts_with(key));
        units.lines().filter(is_filled_in).map(str::to_owned).collect()
    }

    #[test]
    fn paths_and_variables_are_escaped() {
        let host = &mut scratch(Os::Linux).host;
        (host.daemon, host.socket) = ("/my 100%/shellkeep".into(), "/my 100%/daemon.sock".into());
        host.set("SHELLKEEP_HTTP", "off");
        assert_eq!(
            lines(host),
            [
                r#"ExecStart="/my 100%%/shellkeep" serve"#,
                "Environment=SHELLKEEP_HTTP=off",
                "ListenStream=/my 100%%/daemon.sock"
            ]
        );
        host.daemon = "/o'hara/$x/shellkeep".into();
        assert_eq!(lines(host)[0], r#"ExecStart=/bin/sh -c 'exec "$$0" serve' "/o'hara/$$x/shellkeep""#);
    }

    #[test]
    fn paths_that_a_unit_cannot_hold_are_refused() {
        let host = &mut scratch(Os::Linux).host;
        for (socket, cause) in
            [("/a\nExecStart=x".to_owned(), "control character"), ("/a".repeat(54), "over 107 bytes")]
        {
            host.socket = socket.into();
            assert!(Systemd.definitions(host).is_err_and(|error| error.to_string().contains(cause)));
        }
    }
}
