//! Checks shellkeep's own settings, database, daemon and socket.

use std::sync::Arc;
use std::time::Duration;

use shellkeep_link::{Places, version};

use super::Report;
use crate::cli::connection::Connection;
use crate::cli::deadline::within;
use crate::config::Settings;
use crate::control::Request;
use crate::daemon::Health;
use crate::store;
use crate::text::byte_size;

const PATIENCE: Duration = Duration::from_secs(10);

pub fn settings(report: &mut Report, places: &Places, read: Result<Settings, String>) -> Option<Arc<Settings>> {
    let file = places.settings_file();
    match &read {
        Ok(_) if file.exists() => report.ok("settings", file.display()),
        Ok(_) => report.ok("settings", format!("the defaults, since there is no {}", file.display())),
        Err(error) => report.fail("settings", error, "correct that file; until then no command runs"),
    }
    read.ok().map(Arc::new)
}

/// Checks the database, and returns whether a daemon can be started on it.
pub fn database(report: &mut Report, places: &Places) -> bool {
    let path = places.database();
    for file in store::set_aside_so_far(&path) {
        let fix = "delete it, or first save what is left with the `.recover` command of sqlite3";
        report.warn("database", format!("a damaged one was set aside as {}", file.display()), fix);
    }
    let Ok(found) = path.metadata() else {
        report.ok("database", "none yet");
        return true;
    };
    let Err(error) = store::examine(&path) else {
        report.ok("database", format!("{} is sound, at {}", path.display(), byte_size(found.len())));
        return true;
    };
    let fix = match error {
        store::Error::Newer { .. } => "install the newer version again, or move the file away to start afresh",
        store::Error::DiskFull(_) => "free some room there; commands run meanwhile",
        store::Error::Locked(_) => "close that program; commands run meanwhile",
        _ if error.is_damage() => "run `shellkeep stop`, and move the file away with its -wal and -shm files",
        _ => "make it a file that you can read and write",
    };
    report.fail("database", format!("{}: {error}", path.display()), fix);
    error.may_pass()
}

pub fn daemon(report: &mut Report, places: &Places, may_start: bool) {
    let ask = |mut daemon: Connection| daemon.ask::<Health>(&Request::Status);
    let (socket, log) = (places.socket(), places.log());
    let health = match within(PATIENCE, move || Connection::if_running()?.map(ask).transpose()) {
        Ok(Some(health)) => health,
        Ok(None) if !may_start => return report.fail("daemon", "not running", "mend the database first"),
        Ok(None) => match within(PATIENCE, move || ask(Connection::reach()?)) {
            Ok(health) => health,
            Err(error) => {
                let (state, log) = (places.state.display(), log.display());
                let fix = format!(
                    "remove that cause; {state} must be a folder of your own with room on its disk, and {log} may say more"
                );
                return report.fail("daemon", error, fix);
            }
        },
        Err(error) => {
            let fix = format!(
                "check that the socket is yours; if the daemon is stuck, kill the process that {} last names as \
                 listening (running commands go on)",
                log.display()
            );
            return report.fail("socket", format!("{}: {error:#}", socket.display()), fix);
        }
    };
    let text = format!("version {}, process {}, {} running", health.version, health.pid, health.running);
    if health.version == version() {
        report.ok("daemon", text);
    } else {
        let fix = "keep one installation and run `shellkeep stop`; running commands go on";
        report.warn("daemon", format!("{text}; this program is version {}", version()), fix);
    }
    report.ok("socket", format!("{} answers", socket.display()));
    report.ok("http", health.http.as_deref().unwrap_or("off"));
    // The settings and the database have had checks of their own.
    let is_reported = |problem: &str| ["the settings", "a damaged database"].iter().any(|it| problem.starts_with(it));
    for problem in health.problems.iter().filter(|problem| !is_reported(problem)) {
        report.warn("daemon", problem, "remove that cause; if this stays, run `shellkeep stop`");
    }
}
