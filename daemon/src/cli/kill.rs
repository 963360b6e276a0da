//! `shellkeep kill`.

use super::connection::Connection;
use crate::control::Request;
use crate::model::RunId;

/// End a run and every process that it started
#[derive(clap::Args)]
pub struct Kill {
    /// As `shellkeep history` shows it
    id: RunId,
}

impl Kill {
    pub fn run(self) -> anyhow::Result<()> {
        let was_live: bool = Connection::reach()?.ask(&Request::Kill { id: self.id })?;
        super::print(if was_live { "Stopped." } else { "It had already ended." })
    }
}
