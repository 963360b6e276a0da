//! `shellkeep man`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

/// Print the man page, or write the pages of both programs and every subcommand into a folder
#[derive(clap::Args)]
pub struct ManPages {
    /// Such as ~/.local/share/man/man1
    folder: Option<PathBuf>,
}

impl ManPages {
    pub fn run(self) -> anyhow::Result<()> {
        match self.folder {
            Some(folder) => write_all(&folder).with_context(|| format!("cannot write to {}", folder.display())),
            None => Ok(Man::new(super::definition()).render(&mut io::stdout())?),
        }
    }
}

fn write_all(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    clap_mangen::generate_to(super::definition(), folder)?;
    fs::write(folder.join("shellkeep-shim.1"), shim_page())
}

/// The shim's man page. It has no argument parser to make one from, so its help text is the page.
fn shim_page() -> String {
    Roff::new()
        .control("TH", ["shellkeep-shim", "1"])
        .control("SH", ["NAME"])
        .text([roman("shellkeep-shim - connect an MCP client to shellkeep")])
        .control("SH", ["DESCRIPTION"])
        .control("nf", [])
        .text([roman(shellkeep_link::HELP.trim_end())])
        .control("fi", [])
        .render()
}
