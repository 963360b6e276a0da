//! `shellkeep serve`.

use shellkeep_link::Places;

use crate::server::{self, Mode};

/// Run the daemon in the foreground, as a service manager does
#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Serve {
    /// Start it in the background, and return once it listens
    #[arg(long)]
    detach: bool,
    #[arg(long, hide = true)]
    detached: bool,
    #[arg(long, hide = true)]
    private: bool,
}

impl Serve {
    pub fn run(self) -> anyhow::Result<()> {
        let places = Places::of_process()?;
        match self {
            Self { detach: true, .. } => server::start_detached(&places),
            Self { detached: true, .. } => server::serve(places, Mode::Detached),
            Self { private: true, .. } => server::serve(places, Mode::Private),
            _ => server::serve(places, Mode::Foreground),
        }
    }
}
