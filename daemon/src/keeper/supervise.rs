//! Watches a running command to its end: the deadline, stopping, the exit record and children left behind.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use chrono::Utc;
use parking_lot::Mutex;

use super::exit::{Cause, Exit};
use super::folder::Draft;
use super::inbox::Message;
use super::keyboard::Keyboard;
use super::link::Link;
use super::protocol::{Conclusion, Event, Order};
use super::sink::Sink;
use crate::model::TIMEOUT_EXIT_CODE;
use crate::redact::Masker;
use crate::shells::Report;
use crate::sys::{self, Ending, Moment, ReportChannel, TerminalSize, Tree, TreeEvent};
use crate::terminal::Wanted;

/// After the shell has ended, how long its children get to end too before the reply says that they live on.
const DRAIN: Duration = Duration::from_millis(100);
/// After every process has ended, how long a stream that something else holds open may stay silent.
const ORPHANED_STREAM: Duration = Duration::from_secs(1);
/// The time from TERM to KILL.
const GRACE: Duration = Duration::from_secs(2);
/// KILL is repeated, for processes that were being forked as the last one went out.
const KILL_AGAIN: Duration = Duration::from_millis(100);
/// After this, a process that even KILL does not end (stuck on a dead disk, or another user's) holds up no reply.
const UNKILLABLE: Duration = Duration::from_secs(4);
/// After this long without output, the maskers let go of what they held back in case it began a secret.
const QUIET: Duration = Duration::from_millis(100);

/// Tearing this process down would take a core from the reply that is on its way.
const REPLY_FIRST: Duration = Duration::from_millis(1);

pub(super) struct Supervisor {
    tree: Tree,
    link: Link,
    sink: Arc<Mutex<Sink>>,
    keyboard: Option<Keyboard>,
    report: Option<ReportChannel>,
    exit_draft: Option<Draft>,

    /// Why the shell was told to end, if it was.
    cause: Option<Cause>,
    ending: Option<(Ending, chrono::DateTime<Utc>)>,
    last_alive: Option<Moment>,
    conclusion: Option<Conclusion>,
    all_ended: bool,
    is_watched: bool,
    has_news: bool,
    /// The daemon has been told that the disk is full.
    has_told_of_disk: bool,

    time_out_at: Option<Instant>,
    kill_at: Option<Instant>,
    conclude_at: Option<Instant>,
    quiet_at: Option<Instant>,
    leave_at: Option<Instant>,
}

impl Supervisor {
    pub fn new(
        tree: Tree,
        link: Link,
        sink: Arc<Mutex<Sink>>,
        keyboard: Option<Keyboard>,
        report: Option<ReportChannel>,
        exit_draft: Draft,
    ) -> Self {
        Self {
            tree,
            link,
            sink,
            keyboard,
            report,
            exit_draft: Some(exit_draft),
            cause: None,
            ending: None,
            last_alive: None,
            conclusion: None,
            all_ended: false,
            is_watched: false,
            has_news: false,
            has_told_of_disk: false,
            time_out_at: None,
            kill_at: None,
            conclude_at: None,
            quiet_at: None,
            leave_at: None,
        }
    }

    pub fn run(mut self, messages: &Receiver<Message>, mut open_streams: usize, timeout: Option<Duration>) {
        self.time_out_at = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        while !(self.all_ended && open_streams == 0) {
            let timers = [self.time_out_at, self.kill_at, self.conclude_at, self.quiet_at, self.leave_at];
            let next = timers.into_iter().flatten().min();
            let patience = next.map_or(Duration::MAX, |next| next.saturating_duration_since(Instant::now()));
            match messages.recv_timeout(patience) {
                Ok(Message::StreamEnded) => open_streams -= 1,
                Ok(message) => self.take(message),
                Err(_) if is_due(&mut self.leave_at) => break,
                Err(_) => {}
            }
            self.keep_time();
            if self.is_watched && self.has_news {
                (self.is_watched, self.has_news) = (false, false);
                self.link.send(&Event::Grew);
            }
        }
        self.sink.lock().release_unfinished();
        self.sink.lock().release(Masker::finish);
        self.conclude(false);
        std::thread::sleep(REPLY_FIRST);
    }

    fn take(&mut self, message: Message) {
        let now = Instant::now();
        match message {
            Message::Order(Order::Watch) => self.is_watched = true,
            Message::Order(Order::Type(text)) => {
                self.sink.lock().see_keys(&text, self.tree.input_modes());
                if let Some(keyboard) = &self.keyboard {
                    keyboard.type_in(text);
                }
            }
            Message::Order(Order::Look(number, wanted)) => {
                let is_typing = self.keyboard.as_ref().is_some_and(Keyboard::is_busy);
                let mut modes = self.tree.input_modes();
                modes.has_unread |= is_typing;
                let screen = self.sink.lock().screen(wanted, modes);
                screen.into_iter().for_each(|screen| self.link.send(&Event::Screen(number, screen.into())));
            }
            Message::Order(Order::Resize(size)) => self.resize(size.allowed()),
            Message::Order(Order::Stop) => self.stop(Cause::Stopped),
            Message::Adopted(writer) => {
                (self.link, self.has_told_of_disk) = (Link(writer), false);
                self.tell_of_disk();
                // Whoever was attached has gone with the last daemon.
                self.resize(TerminalSize::USUAL);
                if let Some(conclusion) = &self.conclusion {
                    self.link.send(&Event::Ended(conclusion.clone().into()));
                }
            }
            Message::Tree(TreeEvent::LeaderEnded(ending)) => {
                (self.ending, self.last_alive) = (Some((ending, Utc::now())), sys::now());
                self.time_out_at = None;
                self.conclude_at.get_or_insert(now + DRAIN);
            }
            Message::Tree(TreeEvent::AllEnded) => {
                self.all_ended = true;
                (self.kill_at, self.conclude_at, self.leave_at) = (None, None, Some(now + ORPHANED_STREAM));
            }
            Message::Wrote => {
                self.sink.lock().announced = false;
                self.tell_of_disk();
                self.has_news = true;
                self.quiet_at = Some(now + QUIET);
            }
            Message::StreamEnded => {}
        }
    }

    fn tell_of_disk(&mut self) {
        if !self.has_told_of_disk && self.sink.lock().spool.was_refused() {
            self.has_told_of_disk = true;
            self.link.send(&Event::DiskFull);
        }
    }

    fn resize(&mut self, size: TerminalSize) {
        // The screen first, since the program redraws as soon as it hears.
        self.sink.lock().resize(size);
        self.tree.resize(size);
        self.has_news = true;
    }

    fn keep_time(&mut self) {
        if is_due(&mut self.time_out_at) {
            self.stop(Cause::TimedOut);
        }
        if is_due(&mut self.kill_at) {
            self.tree.kill();
            self.kill_at = Some(Instant::now() + if self.conclusion.is_some() { GRACE / 4 } else { KILL_AGAIN });
        }
        if is_due(&mut self.quiet_at) {
            self.has_news |= self.sink.lock().release(Masker::idle);
        }
        if is_due(&mut self.conclude_at) {
            self.sink.lock().release_unfinished();
            self.sink.lock().release(Masker::idle);
            self.conclude(true);
        }
    }

    fn stop(&mut self, cause: Cause) {
        if self.kill_at.is_some() || self.all_ended {
            return;
        }
        let now = Instant::now();
        self.cause = self.ending.is_none().then_some(cause);
        self.tree.terminate();
        (self.time_out_at, self.kill_at, self.conclude_at) = (None, Some(now + GRACE), Some(now + UNKILLABLE));
    }

    /// Records how the shell ended, once, and then tells the daemon.
    fn conclude(&mut self, children_running: bool) {
        let Some(draft) = self.exit_draft.take() else { return };
        // A shell that a signal ended has not finished its report.
        let by_itself = self.cause.is_none() && self.ending.is_some_and(|(ending, _)| ending.signal.is_none());
        let report = self.report.take().filter(|_| by_itself).map(|report| report.finish(Report::is_whole));
        let Report { stages, state, mut trace } = Report::parse(&report.unwrap_or_default());
        let wanted = Wanted { scrolled_since: Some(0), painted: false };
        let screen = self.sink.lock().screen(wanted, self.tree.input_modes()).map(Arc::new);
        trace.screen = screen.as_ref().map(|screen| screen.without_scrolled().into());
        let cause = self.cause.take().unwrap_or(Cause::Exited);
        let code = if cause == Cause::TimedOut { Some(TIMEOUT_EXIT_CODE) } else { self.ending.map(|(it, _)| it.code) };
        let signal = self.ending.and_then(|(ending, _)| ending.signal);
        let (ended_at, last_alive) = (self.ending.map_or_else(Utc::now, |(_, time)| time), self.last_alive);
        let mut sink = self.sink.lock();
        let (bytes, disk_was_full) = (sink.spool.length(), sink.spool.was_refused());
        let exit = Exit { cause, code, signal, ended_at, stages, trace, bytes, disk_was_full, last_alive };
        // If this fails, the daemon that is listening still learns the result.
        let _ = draft.publish(&exit);
        let (unsaved, short_output) = (sink.unsaved(), sink.short_output().filter(|_| !children_running));
        let marks = sink.highest_mark();
        drop(sink);
        let conclusion = Conclusion { exit, children_running, state, unsaved, short_output, marks, screen };
        self.link.send(&Event::Ended(conclusion.clone().into()));
        self.conclusion = Some(conclusion);
    }
}

/// Clears a timer that has run out.
fn is_due(timer: &mut Option<Instant>) -> bool {
    timer.take_if(|time| *time <= Instant::now()).is_some()
}
