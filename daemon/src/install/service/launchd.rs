//! The macOS LaunchAgent: the one in launchd/, with this installation's paths.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::{Definition, Manager, TakeOver, variables};
use crate::install::host::as_text;
use crate::install::{Host, files};

const LABEL: &str = "local.shellkeep";
const AGENT: &str = include_str!("../../../../launchd/local.shellkeep.plist");
/// How long to wait for the job to go. launchd gives it 20 seconds to end.
const PATIENCE: Duration = Duration::from_secs(25);

pub(super) struct Launchd;

impl Manager for Launchd {
    fn definitions(&self, host: &Host) -> Result<Vec<Definition>> {
        let pair = |(name, value): &(&str, String)| format!("<key>{name}</key><string>{}</string>", escape(value));
        let environment: String = variables(host)?.iter().map(pair).collect();
        let text = AGENT
            .replacen("/usr/local/bin/shellkeep", &escape(as_text(&host.daemon)?), 1)
            .replace("<dict></dict>", &format!("<dict>{environment}</dict>"));
        Ok(vec![Definition { place: path(host), text }])
    }

    fn is_installed(&self, host: &Host) -> bool {
        path(host).exists()
    }

    fn check_started(&self, host: &Host) -> Result<()> {
        let job = format!("{}/{LABEL}", domain(host)?);
        ensure!(host.run("launchctl", &["print", &job]).is_ok(), "launchd has not loaded it");
        Ok(())
    }

    fn start(&self, host: &Host, take_over: TakeOver) -> Result<()> {
        let domain = domain(host)?;
        host.run("launchctl", &["enable", &format!("{domain}/{LABEL}")])?;
        self.stop(host)?;
        drop(take_over()?);
        host.run("launchctl", &["bootstrap", &domain, as_text(&path(host))?]).map(drop)
    }

    fn stop(&self, host: &Host) -> Result<()> {
        let job = format!("{}/{LABEL}", domain(host)?);
        let is_loaded = || host.run("launchctl", &["print", &job]).is_ok();
        if is_loaded() {
            host.run("launchctl", &["bootout", &job])?;
        }
        // `bootout` returns before the job has gone, and until then `bootstrap` fails.
        let deadline = Instant::now() + PATIENCE;
        while is_loaded() {
            ensure!(Instant::now() < deadline, "launchd did not unload {job}");
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }

    fn remove(&self, host: &Host) -> Result<()> {
        files::remove(&path(host)).map(drop)
    }
}

fn path(host: &Host) -> PathBuf {
    host.home.join(format!("Library/LaunchAgents/{LABEL}.plist"))
}

fn domain(host: &Host) -> Result<String> {
    Ok(format!("gui/{}", host.run("id", &["-u"])?))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use plist::{Dictionary, Value};

    use super::*;
    use crate::install::Os;
    use crate::install::host::tests::scratch;

    #[test]
    fn the_agent_is_a_property_list_with_this_installations_paths() {
        let host = &mut scratch(Os::Mac).host;
        host.daemon = "/R&D <tools>/shellkeep".into();
        host.set("SHELLKEEP_HOME", "a&b");
        Launchd.write(host).unwrap();
        let dictionary = |key: &str, value: Value| Value::from(Dictionary::from_iter([(key, value)]));
        let expected = Dictionary::from_iter([
            ("Label", Value::from(LABEL)),
            ("ProgramArguments", vec!["/R&D <tools>/shellkeep".into(), "serve".into()].into()),
            ("EnvironmentVariables", dictionary("SHELLKEEP_HOME", host.cwd.join("a&b").to_str().unwrap().into())),
            ("RunAtLoad", true.into()),
            ("KeepAlive", dictionary("SuccessfulExit", false.into())),
            ("AbandonProcessGroup", true.into()),
            ("ProcessType", "Interactive".into()),
        ]);
        assert_eq!(Value::from_file(path(host)).unwrap(), expected.into());
    }
}
