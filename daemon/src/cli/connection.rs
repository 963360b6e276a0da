//! The command's side of a request to the daemon.

use std::io::{self, BufRead, BufReader, Read, Write};

use anyhow::{Context, anyhow, bail};
use serde::de::DeserializeOwned;
use shellkeep_link::Places;
use shellkeep_link::dial::{self, Link};
use shellkeep_link::hello::{Hello, Purpose, json_line};

use crate::control::{Request, Response};
use crate::sys::{Reader, Writer};

const WENT_AWAY: &str = "the daemon went away; a command that had started goes on, and `shellkeep history` lists it";

/// A connection to the daemon, which carries one request.
pub struct Connection(Link);

impl Connection {
    /// Starts the daemon if none is running.
    pub fn reach() -> anyhow::Result<Self> {
        Ok(Self(dial::or_start(&Places::of_process()?, &mut Hello::of_process(Purpose::Control, Vec::new())?)?))
    }

    pub fn if_running() -> anyhow::Result<Option<Self>> {
        Ok(dial::existing(&Places::of_process()?, &Hello::of_process(Purpose::Control, Vec::new())?)?.map(Self))
    }

    /// Copies to stdout and stderr whatever the daemon sends for them before its answer.
    pub fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> anyhow::Result<T> {
        self.send(request)?;
        read_answer(&mut self.0.reader, &mut io::stdout())
    }

    /// Sends a request that more lines will follow, and gives the two directions apart.
    pub fn open(mut self, request: &Request) -> anyhow::Result<(BufReader<Reader>, Writer)> {
        self.send(request)?;
        Ok((self.0.reader, self.0.writer))
    }

    pub fn wait_for_hangup(mut self) {
        let _ = io::copy(&mut self.0.reader, &mut io::sink());
    }

    fn send(&mut self, request: &Request) -> anyhow::Result<()> {
        self.0.writer.write_all(&json_line(request)?).map_err(|_| anyhow!(WENT_AWAY))
    }
}

/// The bytes that come before the answer go to `stdout`, and notes to stderr.
pub fn read_answer<T: DeserializeOwned>(reader: &mut impl BufRead, stdout: &mut impl Write) -> anyhow::Result<T> {
    loop {
        let mut line = Vec::new();
        if reader.read_until(b'\n', &mut line).is_err() || !line.ends_with(b"\n") {
            bail!(WENT_AWAY);
        }
        match serde_json::from_slice(&line).context("the daemon's answer is not understood")? {
            Response::Bytes(length) => {
                io::copy(&mut reader.take(length), stdout)?;
                stdout.flush()?;
            }
            Response::Note(note) => writeln!(io::stderr(), "shellkeep: {note}")?,
            Response::Done(value) => return Ok(serde_json::from_value(value)?),
            Response::Failed(reason) => bail!(reason),
        }
    }
}
