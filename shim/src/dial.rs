//! Reaches the daemon, starting one if need be, and exchanges the hello.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::hello::{Hello, Welcome, json_line};
use crate::{Places, sys};

/// How long to wait for a daemon. It covers an old one's shutdown and a new one's migrations.
const PATIENCE: Duration = Duration::from_secs(20);
const PAUSE: Duration = Duration::from_millis(10);
/// How often to try another start while some other daemon holds the lock but does not listen.
const START_EVERY: Duration = Duration::from_millis(250);

pub type Reader = Box<dyn Read + Send>;
pub type Writer = Box<dyn Write + Send>;

pub struct Link {
    pub reader: BufReader<Reader>,
    pub writer: Writer,
    pub daemon_version: String,
    pub max_line: usize,
}

enum Greeting {
    Accepted(Link),
    Retiring(String),
    HungUp,
}

/// Connects to the daemon if one is listening, whatever its version.
pub fn existing(places: &Places, hello: &Hello) -> io::Result<Option<Link>> {
    match attempt(places, &Hello { may_replace: false, ..hello.clone() })? {
        Greeting::Accepted(link) => Ok(Some(link)),
        Greeting::Retiring(_) | Greeting::HungUp => Ok(None),
    }
}

/// Connects to the daemon. Starts one when none listens, and has an older one make way, once:
/// were the installed daemon older than the caller, asking again would restart it for ever.
pub fn or_start(places: &Places, hello: &mut Hello) -> io::Result<Link> {
    let deadline = Instant::now() + PATIENCE;
    let mut next_start = Instant::now();
    loop {
        match attempt(places, hello)? {
            Greeting::Accepted(link) => return Ok(link),
            Greeting::Retiring(version) => {
                let _ = writeln!(io::stderr(), "shellkeep: replacing daemon {version} with {}", hello.version);
                hello.may_replace = false;
            }
            Greeting::HungUp if Instant::now() > deadline => {
                let (socket, log) = (places.socket(), places.log());
                return Err(io::Error::other(format!(
                    "no daemon answers at {}; see {}",
                    socket.display(),
                    log.display()
                )));
            }
            Greeting::HungUp if Instant::now() >= next_start => {
                start_daemon()?;
                next_start = Instant::now() + START_EVERY;
            }
            Greeting::HungUp => std::thread::sleep(PAUSE),
        }
    }
}

/// Starts a daemon that serves only this link, over its stdio, and ends with it.
pub fn private(hello: &Hello) -> io::Result<(Link, Child)> {
    let mut command = Command::new(daemon_program()?);
    command.args(["serve", "--private"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().map_err(|error| cannot_start(&command, &error))?;
    if let (Some(reader), Some(writer)) = (child.stdout.take(), child.stdin.take())
        && let Greeting::Accepted(link) = greet(Box::new(reader), Box::new(writer), hello)?
    {
        return Ok((link, child));
    }
    Err(io::Error::other(format!("the private daemon did not start ({})", child.wait()?)))
}

fn attempt(places: &Places, hello: &Hello) -> io::Result<Greeting> {
    let socket = places.socket();
    let greeting = sys::connect(&socket, PATIENCE).and_then(|connection| {
        let greeting = greet(connection.reader()?, connection.writer()?, hello)?;
        connection.wait_without_limit()?;
        Ok(greeting)
    });
    use io::ErrorKind::*;
    match greeting {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | ConnectionRefused) => Ok(Greeting::HungUp),
        Err(error) if matches!(error.kind(), WouldBlock | TimedOut) => {
            Err(io::Error::other(format!("the daemon at {} does not answer", socket.display())))
        }
        Err(error) if error.kind() != Other => {
            Err(io::Error::other(format!("cannot connect to {}: {error}", socket.display())))
        }
        greeting => greeting,
    }
}

fn greet(reader: Reader, mut writer: Writer, hello: &Hello) -> io::Result<Greeting> {
    let mut reader = BufReader::new(reader);
    let mut line = Vec::new();
    match writer.write_all(&json_line(hello)?).and_then(|()| reader.read_until(b'\n', &mut line)) {
        Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) => return Err(error),
        _ if !line.ends_with(b"\n") => return Ok(Greeting::HungUp),
        _ => {}
    }
    match serde_json::from_slice(&line)? {
        Welcome::Accept { version, max_line } => {
            Ok(Greeting::Accepted(Link { reader, writer, daemon_version: version, max_line }))
        }
        Welcome::Retire { version } => Ok(Greeting::Retiring(version)),
        Welcome::Refuse { reason } => Err(io::Error::other(reason)),
    }
}

/// Returns once the new daemon listens, or has found that another holds the lock.
fn start_daemon() -> io::Result<()> {
    let mut command = Command::new(daemon_program()?);
    command.args(["serve", "--detach"]).stdin(Stdio::null()).stdout(Stdio::null());
    let ended = command.output().map_err(|error| cannot_start(&command, &error))?;
    if ended.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&ended.stderr);
    Err(io::Error::other(format!("the daemon cannot start: {}", said.trim().trim_start_matches("shellkeep: "))))
}

/// The daemon installed beside this program, or else the one on PATH.
fn daemon_program() -> io::Result<PathBuf> {
    let name = format!("shellkeep{}", std::env::consts::EXE_SUFFIX);
    let sibling = std::env::current_exe()?.with_file_name(&name);
    Ok(if sibling.exists() { sibling } else { name.into() })
}

fn cannot_start(command: &Command, error: &io::Error) -> io::Error {
    let program = command.get_program().display();
    io::Error::other(format!("cannot start {program}, which belongs beside shellkeep-shim: {error}"))
}
