//! `shellkeep open`.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::connection::Connection;
use crate::control::Request;
use crate::sys;

/// How long to watch the program that opens the browser. One that fails does so at once, and one that is still running
/// after this is the browser itself.
const PATIENCE: Duration = Duration::from_secs(2);

/// Open the page that shows what agents have run
#[derive(clap::Args)]
pub struct Open {
    /// Print the address instead of starting a browser; it works once, within five minutes
    #[arg(long)]
    print: bool,
}

impl Open {
    pub fn run(self) -> anyhow::Result<()> {
        let address: String = Connection::reach()?.ask(&Request::Page)?;
        if !self.print {
            if openers().into_iter().any(|opener| opens(opener, &address)) {
                let page = address.split('#').next().unwrap_or_default();
                return super::print(&format!("Opened {page}. If no window appeared, run `shellkeep open --print`."));
            }
            writeln!(io::stderr(), "No browser could be started. Open this address within five minutes:")?;
        }
        super::print(&address)
    }
}

/// The commands that may open a browser, best first.
fn openers() -> Vec<Vec<String>> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let usual: &[&str] = match std::env::consts::OS {
        "windows" => &["rundll32 url.dll,FileProtocolHandler"],
        "macos" if !is_set("SSH_CONNECTION") => &["open"],
        _ if is_set("WSL_DISTRO_NAME") => &["wslview", "rundll32.exe url.dll,FileProtocolHandler"],
        // Without a display xdg-open falls back on text browsers, which cannot show the page.
        _ if is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") => &["xdg-open", "gio open"],
        _ => &[],
    };
    let chosen = std::env::var_os("BROWSER").unwrap_or_default();
    let chosen = std::env::split_paths(&chosen).filter_map(|entry| match entry.to_str()? {
        program if entry.is_file() => Some(vec![program.to_owned()]),
        words => shlex::split(words),
    });
    chosen.chain(usual.iter().filter_map(|words| shlex::split(words))).collect()
}

fn opens(mut words: Vec<String>, address: &str) -> bool {
    if words.is_empty() {
        return false;
    }
    if !words.iter().any(|word| word.contains("%s")) {
        words.push("%s".to_owned());
    }
    let mut command = Command::new(&words[0]);
    command.args(words[1..].iter().map(|word| word.replace("%s", address)));
    sys::detach(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()));
    let (Ok(mut opener), began) = (command.spawn(), Instant::now()) else { return false };
    while began.elapsed() < PATIENCE {
        match opener.try_wait() {
            Ok(Some(status)) => return status.success(),
            _ => std::thread::sleep(Duration::from_millis(20)),
        }
    }
    true
}
