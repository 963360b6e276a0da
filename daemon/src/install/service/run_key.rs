//! The value under the user's Run key, which Windows runs at logon.

use std::process::Stdio;

use anyhow::{Result, ensure};

use super::{Definition, Manager, TakeOver, variables};
use crate::install::Host;
use crate::install::host::as_text;

const KEY: &str = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run";
const VALUE: &str = "shellkeep";
/// The longest command that the Run key takes. Windows skips a longer one without a word.
const LONGEST_COMMAND: usize = 260;

pub(super) struct RunKey;

impl Manager for RunKey {
    fn definitions(&self, host: &Host) -> Result<Vec<Definition>> {
        Ok(vec![Definition { place: format!(r"{KEY}\{VALUE}").into(), text: command_line(host)? + "\n" }])
    }

    fn is_installed(&self, host: &Host) -> bool {
        host.run("reg.exe", &["query", KEY, "/v", VALUE]).is_ok()
    }

    fn is_current(&self, host: &Host) -> bool {
        // reg.exe prints in the console's code page, so only ASCII can be compared.
        let ascii = |text: String| text.replace(|c: char| !c.is_ascii(), "");
        let (stored, wanted) = (host.run("reg.exe", &["query", KEY, "/v", VALUE]), command_line(host));
        matches!((stored.map(ascii), wanted.map(ascii)), (Ok(stored), Ok(wanted)) if stored.ends_with(&wanted))
    }

    /// The value is all that Windows needs.
    fn check_started(&self, _: &Host) -> Result<()> {
        Ok(())
    }

    fn write(&self, host: &Host) -> Result<()> {
        host.run("reg.exe", &["add", KEY, "/v", VALUE, "/t", "REG_SZ", "/d", &command_line(host)?, "/f"]).map(drop)
    }

    /// Nothing watches the daemon here, so one that a shim started is as good as any.
    fn start(&self, host: &Host, _: TakeOver) -> Result<()> {
        let status = host.command(&host.daemon).args(["serve", "--detach"]).stdout(Stdio::null()).status()?;
        ensure!(status.success(), "the daemon did not start ({status})");
        Ok(())
    }

    fn stop(&self, _: &Host) -> Result<()> {
        Ok(())
    }

    fn remove(&self, host: &Host) -> Result<()> {
        host.run("reg.exe", &["delete", KEY, "/v", VALUE, "/f"]).map(drop)
    }
}

/// With `--detach` the console window that Windows opens for it closes at once.
fn command_line(host: &Host) -> Result<String> {
    let mut command = format!("\"{}\" serve --detach", as_text(&host.daemon)?);
    let variables = variables(host)?;
    if !variables.is_empty() {
        let has_quote = variables.iter().any(|(_, value)| value.contains('"'));
        let settings: String = variables.iter().map(|(name, value)| format!("set \"{name}={value}\" && ")).collect();
        command = format!("cmd.exe /d /c {settings}{command}");
        ensure!(
            !has_quote && !command.contains('%'),
            "cmd would misread the % or \" in `{command}`: set the variables for your account with setx, and install \
             without them"
        );
    }
    ensure!(
        command.chars().count() <= LONGEST_COMMAND,
        "`{command}` is over the {LONGEST_COMMAND} characters that Windows runs at logon"
    );
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::install::Os;
    use crate::install::host::tests::scratch;

    #[test]
    fn the_command_detaches_and_carries_variables() {
        let host = &mut scratch(Os::Windows).host;
        host.daemon = r"C:\R&D tools\shellkeep.exe".into();
        let start = r#""C:\R&D tools\shellkeep.exe" serve --detach"#;
        assert_eq!(command_line(host).unwrap(), start);
        host.set("Shellkeep_Http", "off");
        assert_eq!(command_line(host).unwrap(), format!(r#"cmd.exe /d /c set "SHELLKEEP_HTTP=off" && {start}"#));
        for (folder, cause) in [("%TEMP%".to_owned(), "would misread"), ("a".repeat(260), "over the 260")] {
            host.set("SHELLKEEP_HOME", folder);
            assert!(command_line(host).unwrap_err().to_string().contains(cause));
        }
    }
}
