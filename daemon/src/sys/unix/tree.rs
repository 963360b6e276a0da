//! A command and everything that it starts. Only a keeper may use this: it reaps every child of the process.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::event::{self, PollFd, PollFlags, Timespec};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, FdFlags};
use rustix::process::{self, Pid, Signal, WaitOptions};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, Winsize};

use super::process::pid;
use super::{resources, sandbox, table};
use crate::sys::{Ending, InputModes, Launch, Streams, TerminalSize, TreeEvent, Wiring};

pub struct Tree {
    leader: u32,
    /// Our side of its terminal, if it has one.
    terminal: Option<File>,
}

impl Tree {
    pub fn spawn(launch: Launch) -> io::Result<(Self, Streams)> {
        let mut command = Command::new(&launch.program);
        command.args(&launch.arguments).args(&launch.verbatim_argument).current_dir(&launch.directory);
        command.env_clear().envs(launch.environment);
        let (streams, terminal) = match launch.wiring {
            Wiring::Terminal => wire_terminal(&mut command).map(|(streams, master)| (streams, Some(master)))?,
            wiring => (wire_pipes(&mut command, wiring == Wiring::Split, launch.wants_input)?, None),
        };
        resources::hand_down(&launch.resources, &mut command);
        let own_umask = process::umask(Mode::from_bits_truncate(launch.umask as _));
        let child = sandbox::spawn_within(&launch.confinements, &mut command);
        process::umask(own_umask);
        Ok((Self { leader: child?.id(), terminal }, streams))
    }

    pub fn leader(&self) -> u32 {
        self.leader
    }

    pub fn input_modes(&self) -> InputModes {
        let modes = self.terminal.as_ref().and_then(|terminal| termios::tcgetattr(terminal).ok());
        let has = |mode| modes.as_ref().is_some_and(|it| it.local_modes.contains(mode));
        // macOS cannot poll a terminal.
        let has_unread = cfg!(target_os = "linux")
            && self.terminal.as_ref().is_some_and(|terminal| has_unread(terminal).unwrap_or(false));
        InputModes { echoes: has(LocalModes::ECHO), takes_lines: has(LocalModes::ICANON), has_unread }
    }

    pub fn resize(&self, size: TerminalSize) {
        let _ = self.terminal.as_ref().map(|terminal| set_size(terminal, size));
    }

    /// Reaps on a thread of its own, and tells `listener` how things end.
    pub fn watch(&self, listener: impl Fn(TreeEvent) + Send + 'static) -> io::Result<()> {
        let (leader_id, leader) = (self.leader, pid(self.leader));
        let reap = move || {
            loop {
                match process::wait(WaitOptions::empty()) {
                    Ok(Some((ended, status))) if Some(ended) == leader => {
                        let signal = status.terminating_signal();
                        let code = status.exit_status().unwrap_or(128 + signal.unwrap_or_default());
                        listener(TreeEvent::LeaderEnded(Ending { code, signal }));
                    }
                    Ok(_) | Err(Errno::INTR) => {}
                    Err(_) => break,
                }
            }
            // Without a subreaper orphans go to init, and only their group or session shows that they live.
            let orphans_live = || leader.is_some_and(group_lives) || !table::descendants(leader_id).is_empty();
            while !cfg!(target_os = "linux") && orphans_live() {
                std::thread::sleep(Duration::from_millis(50));
            }
            listener(TreeEvent::AllEnded);
        };
        std::thread::Builder::new().spawn(reap).map(drop)
    }

    /// Asks every process to end.
    pub fn terminate(&self) {
        // An interactive shell ignores TERM, and a stopped process acts on nothing until it continues.
        let hangup = self.terminal.is_some().then_some(Signal::HUP);
        self.signal([Some(Signal::TERM), hangup, Some(Signal::CONT)].into_iter().flatten());
    }

    pub fn kill(&self) {
        self.signal([Signal::KILL].into_iter());
    }

    fn signal(&self, signals: impl Iterator<Item = Signal>) {
        let group = pid(self.leader);
        let known: Vec<Pid> = table::descendants(self.leader).into_iter().filter_map(pid).collect();
        let (members, strays): (Vec<Pid>, Vec<Pid>) =
            known.iter().partition(|&&process| process::getpgid(Some(process)).ok() == group);
        // Once the group is empty its number may be someone else's.
        let group = group.filter(|_| known.is_empty() || !members.is_empty());
        for signal in signals {
            if let Some(group) = group {
                let _ = process::kill_process_group(group, signal);
            }
            for &stray in &strays {
                let _ = process::kill_process(stray, signal);
            }
        }
    }
}

fn group_lives(group: Pid) -> bool {
    process::test_kill_process_group(group).is_ok()
}

fn wire_pipes(command: &mut Command, split: bool, wants_input: bool) -> io::Result<Streams> {
    let (output, stdout) = io::pipe()?;
    let mut streams = Streams { output: Box::new(output), errors: None, input: None };
    if split {
        let (errors, stderr) = io::pipe()?;
        command.stderr(stderr);
        streams.errors = Some(Box::new(errors));
    } else {
        command.stderr(stdout.try_clone()?);
    }
    command.stdout(stdout).stdin(Stdio::null()).process_group(0);
    if wants_input {
        let (stdin, input) = io::pipe()?;
        command.stdin(stdin);
        streams.input = Some(Box::new(input));
    }
    Ok(streams)
}

fn wire_terminal(command: &mut Command) -> io::Result<(Streams, File)> {
    let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&master, FdFlags::CLOEXEC)?;
    pty::grantpt(&master)?;
    pty::unlockpt(&master)?;
    let terminal = open_other_side(&master)?;
    set_size(&terminal, TerminalSize::USUAL)?;
    command.stdin(terminal.try_clone()?).stdout(terminal.try_clone()?).stderr(terminal);
    // SAFETY: both are plain system calls, which are safe between fork and exec.
    unsafe {
        command.pre_exec(|| {
            process::setsid()?;
            Ok(process::ioctl_tiocsctty(rustix::stdio::stdin())?)
        })
    };
    let master = File::from(master);
    let (output, input) = (Box::new(master.try_clone()?), Box::new(master.try_clone()?));
    Ok((Streams { output, errors: None, input: Some(input) }, master))
}

fn set_size(terminal: impl AsFd, size: TerminalSize) -> io::Result<()> {
    Ok(termios::tcsetwinsize(
        terminal,
        Winsize { ws_row: size.rows, ws_col: size.columns, ws_xpixel: 0, ws_ypixel: 0 },
    )?)
}

/// The side of a terminal that its programs have.
fn open_other_side(master: impl AsFd) -> rustix::io::Result<OwnedFd> {
    rustix::fs::open(pty::ptsname(master, Vec::new())?, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())
}

/// Only the programs' side can tell, and holding that open would keep the output from ending. Unlike asking for a
/// count, polling also sees what the kernel is still passing on.
fn has_unread(master: &File) -> rustix::io::Result<bool> {
    let terminal = open_other_side(master)?;
    let mut asked = [PollFd::new(&terminal, PollFlags::IN)];
    event::poll(&mut asked, Some(&Timespec::default()))?;
    Ok(asked[0].revents().contains(PollFlags::IN))
}
