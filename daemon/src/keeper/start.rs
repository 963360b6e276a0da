//! From a keeper's own start to its command's.

use std::io::{self, BufRead};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use chrono::Utc;
use parking_lot::Mutex;

use super::exit::{Cause, Exit};
use super::folder::{Draft, RunFolder};
use super::inbox::Message;
use super::keyboard::Keyboard;
use super::link::{self, Link};
use super::protocol::{Conclusion, Event, Order, Spec};
use super::sink::{self, Sink};
use super::supervise::Supervisor;
use crate::model::Stream;
use crate::redact::Secrets;
use crate::shells::{NO_PROGRAMS_FROM_FOLDER, Reporting};
use crate::spool::SpoolWriter;
use crate::sys::{self, Launch, ReportChannel, Streams, Tree, Wiring};

const REHEARSAL: &[u8] = br#"{"header":{"id":"20260101-000000-0000","started_at":"2026-01-01T00:00:00Z",
    "command":"","directory":"","shell":"","session":"","interactive":false,"keep":true,"grant":{},"keeper_pid":0},
    "shell":{"kind":"sh","program":""},"environment":[["",""]],"wiring":"Merged","timeout":{"secs":0,"nanos":0}}"#;

/// Everything that can be made before the command is known.
struct Prepared {
    /// `None` if the disk has no room for the folder.
    lock: Option<std::fs::File>,
    spool: SpoolWriter,
    header: Draft,
    exit: Draft,
}

pub fn main(folder: PathBuf) -> io::Result<()> {
    let folder = RunFolder(folder);
    let mut link = Link(Box::new(io::stdout()));
    let (inbox, messages) = mpsc::channel();
    let prepared = prepare(&folder, &inbox).inspect_err(|error| {
        link.send(&Event::Unable(format!("cannot prepare {}: {error}", folder.0.display())));
        folder.remove();
    })?;
    rehearse();
    link.send(&Event::Ready);
    let Some(mut spec) = read_spec() else {
        drop(prepared);
        folder.remove();
        return Ok(());
    };
    let Prepared { lock: _lock, mut spool, header, exit: exit_draft } = prepared;

    let launched = launch(&mut spec, &folder);
    spec.header.leader_pid = launched.as_ref().ok().map(|(tree, ..)| tree.leader());
    spec.header.launched = sys::now();
    // If this fails, only a later daemon would miss the run.
    let _ = header.publish(&spec.header);
    let (tree, streams, report) = match launched {
        Ok(launched) => launched,
        Err(error) => {
            let reason = format!("cannot start {}: {error}", spec.shell.program.display());
            let exit = Exit::without_code(Cause::NotStarted(reason), Utc::now());
            let _ = exit_draft.publish(&exit);
            link.send(&Event::Ended(Conclusion::of(exit).into()));
            return Ok(());
        }
    };
    spool.set_cap(spec.output_cap);
    let sink = Arc::new(Mutex::new(Sink::new(folder, spool, spec.secrets.take(), spec.wiring == Wiring::Terminal)));
    let open_streams = 1 + usize::from(streams.errors.is_some());
    let keyboard = start_threads(&tree, streams, &mut spec, &sink, &inbox).inspect_err(|_| tree.kill())?;
    Supervisor::new(tree, link, sink, keyboard, report, exit_draft).run(
        &messages,
        open_streams,
        spec.header.conditions.timeout,
    );
    Ok(())
}

fn prepare(folder: &RunFolder, inbox: &Sender<Message>) -> io::Result<Prepared> {
    sys::become_keeper()?;
    // The command may be the one that frees the disk, so it runs without a folder if need be.
    let lock =
        folder.create().map(Some).or_else(|error| if sys::is_disk_full(&error) { Ok(None) } else { Err(error) })?;
    // Without the socket a later daemon cannot type or stop, but still learns the result from the folder.
    let _ = link::listen(folder, inbox.clone());
    let inbox = inbox.clone();
    sys::on_termination(move || drop(inbox.send(Message::Order(Order::Stop))))?;
    let spool = SpoolWriter::create(&folder.0);
    Ok(Prepared { lock, spool, header: folder.draft_header(), exit: folder.draft_exit() })
}

/// In a new process, the first use of the masker and of the JSON code costs a tenth of a short command. A keeper that
/// is started ahead has time to spare for it.
fn rehearse() {
    // The first look at the clock reads a file.
    sys::now();
    Secrets::default().mask(b"rehearsal\n");
    let ended = Event::Ended(Conclusion::of(Exit::without_code(Cause::Lost, Utc::now())).into());
    let _ = std::hint::black_box(serde_json::to_vec(&ended));
    let _ = std::hint::black_box(serde_json::from_slice::<Spec>(REHEARSAL));
}

fn read_spec() -> Option<Spec> {
    let mut line = Vec::new();
    io::stdin().lock().read_until(b'\n', &mut line).ok()?;
    serde_json::from_slice(&line).ok()
}

fn launch(spec: &mut Spec, folder: &RunFolder) -> io::Result<(Tree, Streams, Option<ReportChannel>)> {
    spec.shell.kind.check(&spec.command, spec.directory.0.as_ref()).map_err(io::Error::other)?;
    let wants_report = spec.wants_state || spec.shell.kind.has_more_to_tell(&spec.command);
    let report = wants_report.then(|| ReportChannel::open(&folder.0)).transpose()?;
    let report_path = report.as_ref().map(ReportChannel::path);
    let mut environment: Vec<_> = spec.environment.drain(..).map(|(name, value)| (name.0, value.0)).collect();
    let reporting = report_path.as_deref().map(|path| Reporting {
        path,
        state: spec.wants_state,
        scratch: &folder.0,
        environment: &environment,
    });
    let on_terminal = spec.wiring == Wiring::Terminal;
    let invocation = spec.shell.invocation(&spec.command, on_terminal, reporting);
    let invocation = invocation.or_else(|_| spec.shell.invocation(&spec.command, on_terminal, None))?;
    environment.extend(invocation.variables);
    if cfg!(windows) && spec.header.grant.policy.layers.iter().any(|rules| rules.allow.is_some()) {
        environment.push((NO_PROGRAMS_FROM_FOLDER.0.into(), NO_PROGRAMS_FROM_FOLDER.1.into()));
    }
    let (tree, streams) = Tree::spawn(Launch {
        program: spec.shell.program.clone(),
        arguments: invocation.arguments,
        verbatim_argument: invocation.verbatim_argument,
        directory: spec.directory.0.clone().into(),
        environment,
        umask: spec.umask,
        resources: std::mem::take(&mut spec.resources),
        wiring: spec.wiring,
        wants_input: spec.stdin.is_some(),
        confinements: spec.header.grant.confinements.clone(),
    })?;
    Ok((tree, streams, report))
}

/// Starts a thread for each thing that blocks. Returns the way to type, if there is a terminal.
fn start_threads(
    tree: &Tree,
    streams: Streams,
    spec: &mut Spec,
    sink: &Arc<Mutex<Sink>>,
    inbox: &Sender<Message>,
) -> io::Result<Option<Keyboard>> {
    let input = streams.input.map(Keyboard::start).transpose()?;
    if let (Some(input), Some(text)) = (&input, spec.stdin.take()) {
        input.type_in(text);
    }
    // Dropping the keyboard of a pipe gives the command its end of file.
    let keyboard = input.filter(|_| spec.wiring == Wiring::Terminal);
    sink::pump(streams.output, Stream::Stdout, Arc::clone(sink), keyboard.clone(), inbox.clone())?;
    if let Some(errors) = streams.errors {
        sink::pump(errors, Stream::Stderr, Arc::clone(sink), None, inbox.clone())?;
    }
    let (tree_inbox, order_inbox) = (inbox.clone(), inbox.clone());
    tree.watch(move |event| drop(tree_inbox.send(Message::Tree(event))))?;
    std::thread::Builder::new().spawn(move || link::forward_orders(io::stdin().lock(), &order_inbox))?;
    Ok(keyboard)
}
