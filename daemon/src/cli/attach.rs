//! `shellkeep attach`.

use std::io::{self, IsTerminal, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use anyhow::{Context, bail};
use parking_lot::Mutex;
use shellkeep_link::hello::json_line;

use super::connection::{Connection, read_answer};
use super::display::{self, Display};
use crate::control::{Input, Parting, Request};
use crate::model::RunId;
use crate::sys::{self, Writer};
use crate::text;

/// Ctrl-], as in telnet. Few programs use it.
const DETACH: u8 = 0x1d;
/// Only some systems signal a change of size.
const SIZE_POLL: Duration = Duration::from_millis(200);

/// Watch a run that has a terminal, and type into it
///
/// Your keys go to the run, and not to the agent, so this is the way to type a password. Ctrl-] detaches, and leaves
/// the run going.
#[derive(clap::Args)]
pub struct Attach {
    /// As `shellkeep history` shows it
    id: RunId,
}

/// Why the person is no longer attached. The first of several threads to learn it tells.
enum End {
    Detached,
    Signalled,
    Answered(anyhow::Result<Option<Parting>>),
}

impl Attach {
    pub fn run(self) -> anyhow::Result<()> {
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            bail!("attach needs a terminal; `shellkeep output {} --follow` does not", self.id);
        }
        let (mut answers, inputs) = Connection::reach()?.open(&Request::Attach { id: self.id })?;
        let (inputs, (ends, end)) = (Arc::new(Mutex::new(inputs)), mpsc::channel());
        let signals = ends.clone();
        sys::on_termination(move || drop(signals.send(End::Signalled)))?;
        let display = Display::take(self.id).context("cannot use this terminal")?;

        let (key_inputs, key_ends, mut frames) = (Arc::clone(&inputs), ends.clone(), display.frames());
        std::thread::Builder::new().spawn(move || pass_keys(&key_inputs, &key_ends))?;
        std::thread::Builder::new()
            .spawn(move || drop(ends.send(End::Answered(read_answer(&mut answers, &mut frames)))))?;
        let mut room = None;
        let end = loop {
            let now = display::room();
            if room.replace(now) != Some(now) {
                display.clear()?;
                send(&inputs, &Input::Size(now));
            }
            if let Ok(end) = end.recv_timeout(SIZE_POLL) {
                break end;
            }
        };
        drop(display);
        match end {
            End::Answered(Err(error)) => Err(error),
            End::Answered(Ok(Some(Parting { screen, status }))) => super::print(&format!("{screen}[{status}]")),
            End::Answered(Ok(None)) | End::Detached => super::print("Detached. The run goes on."),
            End::Signalled => bail!("detached by a signal; the run goes on"),
        }
    }
}

/// Ignores a failure: if the daemon has gone, the thread that reads its answers says so.
fn send(inputs: &Mutex<Writer>, input: &Input) {
    let _ = json_line(input).and_then(|line| inputs.lock().write_all(&line));
}

fn pass_keys(inputs: &Mutex<Writer>, ends: &Sender<End>) {
    let (mut buffer, mut keys) = ([0; 4096], Vec::new());
    while let Ok(length @ 1..) = io::stdin().read(&mut buffer) {
        let detach_at = memchr::memchr(DETACH, &buffer[..length]);
        keys.extend_from_slice(&buffer[..detach_at.unwrap_or(length)]);
        let whole: Vec<_> = keys.drain(..keys.len() - text::unfinished_length(&keys)).collect();
        send(inputs, &Input::Keys(String::from_utf8_lossy(&whole).into_owned()));
        if detach_at.is_some() {
            break;
        }
    }
    let _ = ends.send(End::Detached);
}
