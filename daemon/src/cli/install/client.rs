//! `shellkeep install client`.

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::ensure;

use super::{installed, snippet};
use crate::environ::Variables;
use crate::install::Host;
use crate::install::client::{self, advice};
use crate::{mcp, text};

/// Add a shellkeep entry to a client's settings, and keep the rest of the file
#[derive(clap::Args)]
pub(super) struct Client {
    #[arg(ignore_case = true)]
    name: client::Client,
    /// Flags for shellkeep-shim
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<String>,
}

impl Client {
    pub fn run(self, host: &Host, print: bool) -> anyhow::Result<String> {
        let (client, flags) = (self.name, &self.flags[..]);
        ensure!(host.shim.is_file(), "{} is missing: the two programs belong in one folder", host.shim.display());
        check_shim_flags(host, flags)?;
        let path = client.settings_path(host);
        if print {
            writeln!(io::stderr(), "{}\n", notes(client, host, flags))?;
            return Ok(snippet(&path, client.snippet(host, flags)?));
        }
        // What is wrong with the file is for `install` to say.
        let before = client.flags(host).unwrap_or_default();
        let outcome = client.install(host, flags)?;
        if let Err(error) = client.check_readable(host) {
            writeln!(io::stderr(), "shellkeep: {error:#}")?;
        }
        let mut said = installed(outcome, &path, "the client");
        if !flags.is_empty() && !before.is_empty() && before != flags {
            said += &format!("\nThe flags were: {}\nThey are now:   {}", advice::shown(&before), advice::shown(flags));
        }
        // `gemini mcp add` leaves such values behind, but so may the user, on purpose.
        for name in client.fixed_variables(host)? {
            said += &format!("\n{name} has a fixed value there. To follow your terminal, set it to \"${name}\".");
        }
        said += &format!("\n\n{}", notes(client, host, if flags.is_empty() { &before } else { flags }));
        // The old flags may come from a project's own file.
        Ok(text::plain(said.as_bytes()).into())
    }
}

fn notes(client: client::Client, host: &Host, flags: &[String]) -> String {
    let confinement = advice::confinement(client, host.os, flags);
    advice::approval(client).into_iter().chain([confinement]).collect::<Vec<_>>().join("\n\n")
}

/// A client reports a shim that refuses its flags only as a server that failed.
pub(in crate::cli) fn check_shim_flags(host: &Host, flags: &[String]) -> anyhow::Result<()> {
    let arguments: Vec<OsString> = flags.iter().map(Into::into).collect();
    mcp::check_flags(&arguments, &host.cwd, &Variables::of_process()).map_err(anyhow::Error::msg)
}
