//! `shellkeep completions`.

use clap_complete::Shell;

/// Print the script that completes this command in a shell
#[derive(clap::Args)]
pub struct Completions {
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<()> {
        // Not straight to stdout: the generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::definition(), "shellkeep", &mut script);
        super::print(str::from_utf8(&script)?)
    }
}
