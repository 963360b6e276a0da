//! `shellkeep status`.

use anyhow::Context;

use super::connection::Connection;
use crate::control::Request;
use crate::daemon::Health;
use crate::text::{age, byte_size};

/// Show how the daemon is doing; exits 1 if none is running
#[derive(clap::Args)]
pub struct Status {
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

impl Status {
    pub fn run(self) -> anyhow::Result<()> {
        let mut daemon =
            Connection::if_running()?.context("no daemon is running; the first client or command starts one")?;
        let answer: serde_json::Value = daemon.ask(&Request::Status)?;
        if self.json {
            return super::print(&serde_json::to_string_pretty(&answer)?);
        }
        let health: Health = serde_json::from_value(answer)?;
        let (uptime, saved) = (age(health.uptime_seconds as i64), health.savings.net());
        let path_age = health.path_cache_age_seconds.map(|seconds| format!("detected {} ago", age(seconds)));
        let mut rows = vec![
            ("daemon", format!("{}, process {}, up {uptime}", health.version, health.pid)),
            ("socket", health.socket.display().to_string()),
            ("http", health.http.unwrap_or_else(|| "off".to_owned())),
            ("sessions", health.sessions.to_string()),
            (
                "runs",
                format!("{} running, {} stored in {}", health.running, health.stored, byte_size(health.store_bytes)),
            ),
            ("saved", format!("{}{} of replies", if saved < 0 { "-" } else { "" }, byte_size(saved.unsigned_abs()))),
            ("PATH", path_age.unwrap_or_else(|| "not detected yet".to_owned())),
        ];
        rows.extend(health.problems.into_iter().map(|problem| ("problem", problem)));
        super::print(&rows.iter().map(|(name, value)| format!("{name:9} {value}\n")).collect::<String>())
    }
}
