//! Carries lines between the client and the daemon, and carries the session across daemons.

use std::io::{self, BufRead, BufReader, Write};
use std::process::Child;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use crate::dial::{self, Link, Reader, Writer};
use crate::envelope::{self, Envelope};
use crate::frame::{Frame, Framer};
use crate::hello::{DEBUG_NOTICE, END_NOTICE, Hello, NOTICE, STATE_NOTICE};
use crate::subscriptions::Subscriptions;
use crate::{Places, sys};

const INTERNAL_ERROR: i32 = -32603;
const DAEMON_WENT: &str = "The shellkeep daemon went away during this call. A command that had started goes on and is \
    not run again: find it with list_commands and read it with get_command_output or, without those tools, \
    with `shellkeep history` and `shellkeep output ID`.";
/// The most times that a line is sent, so that one which keeps bringing daemons down is given up on.
const MAX_SENDS: u8 = 3;

pub enum Daemon {
    Shared(Places),
    Private,
}

struct Message {
    line: Vec<u8>,
    envelopes: Vec<Envelope>,
    sends: u8,
}

/// The sending side. Its lock is held across writes, which may block.
struct Outbound {
    daemon: Daemon,
    hello: Hello,
    writer: Option<Writer>,
    private_daemon: Option<Child>,
    /// The `initialize` request, for each new daemon.
    opening: Option<Vec<u8>>,
    last_sent: Option<Message>,
    /// Lines whose write failed, so that no daemon has acted on them.
    unsent: Vec<Message>,
    ended: bool,
}

struct Relay {
    outbound: Mutex<Outbound>,
    unanswered: Mutex<Vec<Value>>,
    subscriptions: Mutex<Subscriptions>,
    session_state: Mutex<Option<String>>,
    disconnected: Condvar,
}

/// Relays until stdin has ended and the daemon has answered everything.
pub fn run(daemon: Daemon, hello: Hello) -> io::Result<()> {
    let outbound = Outbound {
        daemon,
        hello,
        writer: None,
        private_daemon: None,
        opening: None,
        last_sent: None,
        unsent: Vec::new(),
        ended: false,
    };
    let relay = Arc::new(Relay {
        outbound: Mutex::new(outbound),
        unanswered: Mutex::default(),
        subscriptions: Mutex::default(),
        session_state: Mutex::default(),
        disconnected: Condvar::new(),
    });
    let mut framer = Framer::new(relay.connect(&mut lock(&relay.outbound))?);
    let mut stdin = io::stdin().lock();
    loop {
        let bytes = stdin.fill_buf()?;
        let at_end = bytes.is_empty();
        let (taken, frame) = if at_end { (0, framer.finish()) } else { framer.push(bytes) };
        stdin.consume(taken);
        match frame {
            Some(Frame::Line(line)) => {
                let message = Message { envelopes: envelope::scan(&line), line, sends: 0 };
                relay.send(&mut lock(&relay.outbound), message);
            }
            Some(Frame::Refused(errors)) => to_client(&errors),
            None => {}
        }
        if at_end {
            return relay.drain();
        }
    }
}

impl Relay {
    /// Returns the longest line that the daemon takes.
    fn connect(self: &Arc<Self>, outbound: &mut Outbound) -> io::Result<usize> {
        outbound.hello.state = lock(&self.session_state).clone();
        let mut link = match &outbound.daemon {
            Daemon::Shared(places) => dial::or_start(places, &mut outbound.hello)?,
            Daemon::Private => {
                let (link, child) = dial::private(&outbound.hello)?;
                outbound.private_daemon = Some(child);
                link
            }
        };
        if link.daemon_version != outbound.hello.version {
            to_stderr(format!("shim {} is using daemon {}\n", outbound.hello.version, link.daemon_version).as_bytes());
        }
        if let Some(opening) = &outbound.opening {
            self.replay(opening, &mut link)?;
        }
        let subscriptions = lock(&self.subscriptions).lines();
        link.writer.write_all(&subscriptions)?;
        let (relay, reader) = (Arc::clone(self), link.reader);
        std::thread::Builder::new().spawn(move || relay.receive(reader))?;
        outbound.writer = Some(link.writer);
        Ok(link.max_line)
    }

    /// Initializes a new daemon as the client did the first. The client has had its answer already.
    fn replay(&self, opening: &[u8], link: &mut Link) -> io::Result<()> {
        link.writer.write_all(opening)?;
        while read_line(&mut link.reader)?.is_some_and(|line| self.take_notice(&line)) {}
        link.writer.write_all(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n")
    }

    fn send(self: &Arc<Self>, outbound: &mut Outbound, mut message: Message) {
        let requests: Vec<Value> = message.envelopes.iter().filter_map(Envelope::request).cloned().collect();
        if outbound.writer.is_none() {
            // Only a request is worth undoing a `shellkeep stop` for.
            if requests.is_empty() && message.envelopes.iter().any(|envelope| envelope.method.is_some()) {
                lock(&self.subscriptions).note_sent(&message.envelopes, &message.line);
                return;
            }
            if let Err(error) = self.connect(outbound).or_else(|_| self.connect(outbound)) {
                return fail(&requests, &format!("shellkeep did not run this call: {error}"));
            }
        }
        if lock(&self.subscriptions).note_sent(&message.envelopes, &message.line) {
            // If this fails, the next daemon gets it.
            let _ = outbound.writer.as_mut().map(|writer| writer.write_all(&message.line));
            outbound.last_sent = None;
            return;
        }
        let mut unanswered = lock(&self.unanswered);
        unanswered.retain(|id| !message.envelopes.iter().any(|envelope| envelope.cancelled() == Some(id)));
        unanswered.extend(requests);
        drop(unanswered);
        if message.is_opening() {
            outbound.opening = Some(message.line.clone());
        }
        message.sends += 1;
        match outbound.writer.as_mut().map(|writer| writer.write_all(&message.line)) {
            Some(Ok(())) => outbound.last_sent = Some(message),
            _ => outbound.unsent.push(message),
        }
    }

    fn receive(self: Arc<Self>, mut reader: BufReader<Reader>) {
        let last_was_unread = loop {
            match read_line(&mut reader) {
                Ok(Some(line)) if self.take_notice(&line) => {}
                Ok(Some(line)) => {
                    let envelopes = envelope::scan(&line);
                    for answer in envelopes.iter().filter(|envelope| envelope.method.is_none()) {
                        lock(&self.unanswered).retain(|id| answer.id.as_ref() != Some(id));
                    }
                    if !lock(&self.subscriptions).note_received(&envelopes) {
                        to_client(&line);
                    }
                }
                Ok(None) => break false,
                Err(error) => break sys::proves_last_write_unread(&error),
            }
        };
        // On Windows an open handle keeps the dead daemon's pipe in being, and connecting would wait for it.
        drop(reader);
        self.settle(last_was_unread);
    }

    /// After the daemon has gone: sends again what it provably never read, and fails the rest.
    fn settle(self: &Arc<Self>, last_was_unread: bool) {
        let mut outbound = lock(&self.outbound);
        outbound.writer = None;
        if let Some(mut child) = outbound.private_daemon.take() {
            let _ = child.wait();
        }
        let last = outbound.last_sent.take().filter(|_| last_was_unread && !outbound.ended);
        let mut again: Vec<Message> = last.into_iter().chain(outbound.unsent.drain(..)).collect();
        again.retain(|message| message.sends < MAX_SENDS);
        let mut lost = std::mem::take(&mut *lock(&self.unanswered));
        lost.retain(|id| !again.iter().flat_map(|message| &message.envelopes).any(|sent| sent.request() == Some(id)));
        fail(&lost, DAEMON_WENT);
        for message in again {
            if message.is_opening() {
                outbound.opening = None;
            }
            self.send(&mut outbound, message);
        }
        if outbound.ended {
            outbound.say_end();
        }
        self.disconnected.notify_all();
    }

    fn drain(&self) -> io::Result<()> {
        let mut outbound = lock(&self.outbound);
        outbound.ended = true;
        outbound.say_end();
        drop(self.disconnected.wait_while(outbound, |outbound| outbound.writer.is_some()));
        Ok(())
    }

    fn take_notice(&self, line: &[u8]) -> bool {
        if let Some(text) = line.strip_prefix(DEBUG_NOTICE) {
            to_stderr(text);
        } else if let Some(state) = line.strip_prefix(STATE_NOTICE) {
            *lock(&self.session_state) = Some(String::from_utf8_lossy(state).into_owned());
        }
        line.first() == Some(&NOTICE)
    }
}

impl Message {
    fn is_opening(&self) -> bool {
        matches!(&self.envelopes[..], [only] if only.method.as_deref() == Some("initialize"))
    }
}

impl Outbound {
    fn say_end(&mut self) {
        if let Some(writer) = &mut self.writer {
            // If this fails the daemon has gone, which the receiving thread is about to see.
            let _ = writer.write_all(&[END_NOTICE, b"\n"].concat());
        }
    }
}

/// Half a line from a dying daemon is dropped: it would corrupt the client's next message.
fn read_line(reader: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    reader.read_until(b'\n', &mut line)?;
    Ok(line.ends_with(b"\n").then_some(line))
}

fn fail(requests: &[Value], message: &str) {
    for id in requests {
        to_client(&envelope::error_line(Some(id), INTERNAL_ERROR, message));
    }
}

fn to_client(lines: &[u8]) {
    let mut stdout = io::stdout().lock();
    if stdout.write_all(lines).and_then(|()| stdout.flush()).is_err() {
        // The client has gone, and with it the reason to go on.
        std::process::exit(0);
    }
}

fn to_stderr(line: &[u8]) {
    let _ = io::stderr().write_all(&[b"shellkeep: ", line].concat());
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
