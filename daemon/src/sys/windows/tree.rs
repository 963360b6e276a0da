//! A command and everything that it starts. Only a keeper may use this: it has one job and a console of its own.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use windows_sys::Win32::System::Console::{CTRL_C_EVENT, GenerateConsoleCtrlEvent};
use windows_sys::Win32::System::Threading::{GetExitCodeProcess, INFINITE, TerminateProcess, WaitForSingleObject};

use super::console::PseudoConsole;
use super::job::{Job, KILLED};
use super::spawn::{Attachment, spawn};
use super::{registry, sandbox};
use crate::sys::{Ending, InputModes, Launch, Streams, TerminalSize, TreeEvent, Wiring};

/// The exit code that TERM gives on Unix.
const TERMINATED: u32 = 128 + 15;
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct Tree {
    leader: Arc<OwnedHandle>,
    leader_id: u32,
    job: Arc<Job>,
    console: Arc<Mutex<Option<PseudoConsole>>>,
}

impl Tree {
    pub fn spawn(mut launch: Launch) -> io::Result<(Self, Streams)> {
        launch.confinements.iter().try_for_each(sandbox::check).map_err(io::Error::other)?;
        registry::add_essential_variables(&mut launch.environment);
        let job = Job::create()?;
        let (attachment, streams) = match launch.wiring {
            Wiring::Terminal => {
                PseudoConsole::open().map(|(console, streams)| (Attachment::Console(console), streams))?
            }
            wiring => wire_pipes(wiring == Wiring::Split, launch.wants_input)?,
        };
        let (leader, leader_id) = spawn(&launch, &attachment, &job)?;
        let console = match attachment {
            Attachment::Console(console) => Some(console),
            Attachment::Pipes(_) => None,
        };
        Ok((
            Self { leader: leader.into(), leader_id, job: job.into(), console: Arc::new(Mutex::new(console)) },
            streams,
        ))
    }

    pub fn leader(&self) -> u32 {
        self.leader_id
    }

    /// A pseudoconsole does not tell its owner the program's modes. It takes single keys, and does any echo itself.
    pub fn input_modes(&self) -> InputModes {
        InputModes::default()
    }

    pub fn resize(&self, size: TerminalSize) {
        self.console.lock().iter().for_each(|console| console.resize(size));
    }

    /// Waits on a thread of its own, and tells `listener` how things end.
    pub fn watch(&self, listener: impl Fn(TreeEvent) + Send + 'static) -> io::Result<()> {
        let tree = self.clone();
        let wait = move || {
            listener(TreeEvent::LeaderEnded(Ending { code: tree.exit_code().cast_signed(), signal: None }));
            // Windows does not promise to deliver a job's notice that it is empty.
            let mut pause = Duration::from_millis(1);
            while !tree.job.is_empty() {
                std::thread::sleep(pause);
                pause = LONGEST_PAUSE.min(pause * 2);
            }
            tree.hang_up();
            listener(TreeEvent::AllEnded);
        };
        std::thread::Builder::new().spawn(wait).map(drop)
    }

    fn exit_code(&self) -> u32 {
        let mut code = KILLED;
        // SAFETY: the handle is open, and the second call fills `code`.
        unsafe {
            WaitForSingleObject(self.leader.as_raw_handle(), INFINITE);
            GetExitCodeProcess(self.leader.as_raw_handle(), &mut code);
        }
        code
    }

    /// Asks every process to end. The shell is not asked: it would go on to the next command, or prompt.
    pub fn terminate(&self) {
        // SAFETY: the handle is open, and the keeper ignores the Ctrl-C that it sends to its own console.
        unsafe {
            TerminateProcess(self.leader.as_raw_handle(), TERMINATED);
            GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
        }
        if self.console.lock().is_some() {
            let tree = self.clone();
            // Without a thread to spare, `kill` still follows.
            let _ = std::thread::Builder::new().spawn(move || tree.hang_up());
        }
    }

    pub fn kill(&self) {
        self.job.kill();
    }

    /// Closing a console asks its programs to end, and may wait until they have.
    fn hang_up(&self) {
        let console = self.console.lock().take();
        drop(console);
    }
}

fn wire_pipes(split: bool, wants_input: bool) -> io::Result<(Attachment, Streams)> {
    let (output, stdout) = io::pipe()?;
    let mut streams = Streams { output: Box::new(output), errors: None, input: None };
    let stderr = if split {
        let (errors, stderr) = io::pipe()?;
        streams.errors = Some(Box::new(errors));
        stderr
    } else {
        stdout.try_clone()?
    };
    // An ended pipe, where Unix gives /dev/null: NUL passes for a terminal, and programs would prompt.
    let (stdin, input) = io::pipe()?;
    if wants_input {
        streams.input = Some(Box::new(input));
    }
    Ok((Attachment::Pipes([stdin.into(), stdout.into(), stderr.into()]), streams))
}
