//! One call of a tool, and what every tool that reports on a run does with it.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::config::Settings;
use crate::model::{RunId, Screen, Status};
use crate::output::{self, Deadline, Goal, Pattern, Until};
use crate::report::{Limit, News, Occasion, Report, SessionNote, Unreadable};
use crate::runs::Entry;
use crate::session::{Scope, Session};
use crate::sys;

#[derive(Clone)]
pub struct Call {
    pub session: Arc<Session>,
    /// The client no longer wants this done.
    pub cancelled: CancellationToken,
    /// The client or the daemon is going away: reply now, and stop nothing.
    pub leaving: CancellationToken,
    pub began: Instant,
    /// What the client passes on to its model.
    pub limit: Limit,
    /// The name that the client gives.
    pub client: Option<String>,
}

impl Call {
    /// This long after the call began, or sooner if it is cancelled or its client leaves.
    pub fn deadline(&self, after: Duration) -> Deadline {
        Deadline { at: self.began + after, cancelled: self.cancelled.clone(), leaving: self.leaving.clone() }
    }

    /// Does blocking work for this call, off the async thread.
    pub async fn blocking<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> T + Send + 'static) -> T {
        let call = self.clone();
        sys::blocking(move || work(&call)).await
    }

    /// The same for work that reads output, which is the session's search if it `searches`.
    pub async fn reading<T: Send + 'static>(
        &self,
        searches: bool,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> T {
        let call = self.clone();
        if searches { self.session.searches.run(move || work(&call)).await } else { self.blocking(work).await }
    }

    /// A regex that ignores case, from the argument of this name. Even making one can be slow.
    pub async fn pattern(&self, argument: &'static str, text: Option<&str>) -> Result<Option<Pattern>, String> {
        let Some(text) = text.map(str::to_owned) else { return Ok(None) };
        self.session.searches.run(move || Pattern::new(argument, &text, true).map(Some)).await
    }

    /// Waits on a run, as [`output::wait`] does.
    pub async fn wait(&self, entry: &Entry, goal: Goal, deadline: &Deadline) -> Option<Until> {
        output::wait(entry, goal, deadline, &self.session.searches).await
    }

    /// A run that the session may see.
    pub async fn find(&self, id: RunId) -> Result<(Scope, Entry), String> {
        let find = move |call: &Self| {
            let scope = call.session.last_good_scope()?;
            call.session.find(&scope, id).map(|entry| (scope, entry))
        };
        self.blocking(find).await
    }

    /// A terminal run's screen, with what the session has not seen above it. Take it just before the report.
    pub async fn screen(&self, entry: &Entry) -> Option<Arc<Screen>> {
        entry.screen(Some(self.session.memory.seen(entry.id()))).await
    }

    /// How many bytes of plain text a reply can hold, under the settings and for this client.
    pub fn safe_bytes(&self, settings: &Settings) -> usize {
        self.limit.within(settings.limits.reply_bytes.count()).safe_bytes()
    }

    /// The ends of runs that the session is yet to be told of.
    pub async fn news(&self) -> Option<Arc<News>> {
        let settings = self.session.last_settings().filter(|_| !self.session.memory.left_runs().is_empty())?;
        let bytes = self.safe_bytes(&settings);
        self.blocking(move |call| News::of(&call.session, None, bytes)).await
    }

    /// The report for this call's session. If the command has ended, the state that it was to persist is in place by
    /// the time the reader hears of that. Blocks.
    pub fn report(&self, entry: Entry, occasion: Occasion, settings: Arc<Settings>) -> Result<Report, Unreadable> {
        let mut report = Report::of(entry, occasion, settings)?;
        report.limit = self.limit.within(report.limit.bytes);
        report.store = Some(Arc::clone(&self.session.daemon.runs.store));
        if report.record.on_terminal {
            report.attach_command = self.session.daemon.attach_command();
        }
        if report.record.status == Status::Failed {
            report.login = self.session.known_login();
        }
        if report.record.status != Status::Running {
            report.session_notes.extend(self.session.persist(report.record.id).err().map(SessionNote::NotPersisted));
        }
        Ok(report)
    }
}
