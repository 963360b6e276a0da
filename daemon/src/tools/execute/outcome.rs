//! Starts a command and waits for as long as the call should. How that is worded is decided elsewhere.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use crate::keeper::Conclusion;
use crate::model::{Record, Savings, Status};
use crate::runs::{Entry, Run};
use crate::session::{Command, NotRun, Session, Started};
use crate::tools::excerpt::Excerpt;
use crate::tools::waiting::{Goal, Quiet, Waited, wait};
use crate::tools::{Call, Reply, stages};

/// Long enough to see a command fail at once, or print its first line.
const BACKGROUND: Duration = Duration::from_millis(400);
const BACKGROUND_QUIET: Duration = Duration::from_millis(100);
const FOR_EVER: Duration = Duration::from_secs(u32::MAX as u64);

#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    Background,
    UntilReplyIsDue,
    /// For a caller that does not give up.
    ToTheEnd,
}

pub struct Outcome {
    pub started: Started,
    /// As it stood when the wait ended, without its size.
    pub record: Record,
    pub conclusion: Option<Arc<Conclusion>>,
    /// Why `persist` could not do all of its job.
    persist_trouble: Option<String>,
    /// The command was `cd` alone, which does nothing for later calls.
    forgets_folder: bool,
}

pub async fn run(call: &Call, command: Command, patience: Patience) -> Result<Outcome, NotRun> {
    let (interactive, persist) = (command.interactive, command.persist);
    let started = call.session.start(command, &call.cancelled).await?;
    let run: Arc<Run> = Arc::clone(&started.run);
    let reply_due = call.began + started.scope.settings.reply_within.0;
    let goal = match patience {
        Patience::ToTheEnd => Goal::end_by(Instant::now() + FOR_EVER),
        Patience::Background => {
            let quiet = Quiet { at_first: BACKGROUND, after_line: BACKGROUND_QUIET, after_prompt: BACKGROUND_QUIET };
            Goal { quiet: Some(quiet), ..Goal::end_by(reply_due.min(Instant::now() + BACKGROUND)) }
        }
        Patience::UntilReplyIsDue => {
            Goal { quiet: interactive.then_some(Quiet::INTERACTIVE), ..Goal::end_by(reply_due) }
        }
    };
    if wait(call, &Entry::InFolder(Arc::clone(&run)), goal).await == Waited::Cancelled {
        run.stop().await;
    }
    let phase = run.phase();
    let record = run.record_in(&phase);
    let persist_trouble = if phase.conclusion.is_some() {
        call.session.persist(record.id).err().map(|why| format!("not persisted: {why}"))
    } else {
        None
    };
    let is_bare_cd = record.command.starts_with("cd ") && !record.command.trim().contains(['&', ';', '|', '\n']);
    let forgets_folder = is_bare_cd && !persist && record.status == Status::Completed;
    Ok(Outcome { started, record, conclusion: phase.conclusion, persist_trouble, forgets_folder })
}

impl Outcome {
    pub fn entry(&self) -> Entry {
        Entry::InFolder(Arc::clone(&self.started.run))
    }

    /// What the reader should know beside the output. Each note that needs the id gives it.
    pub fn notes(&self) -> Vec<String> {
        let (id, mut notes) = (self.record.id, Vec::new());
        if self.record.status == Status::Running && self.started.run.header.interactive {
            notes.push(format!("running on a terminal, executionId {id}: answer with send_input"));
        } else if self.record.status == Status::Running {
            notes.push(format!("still running, executionId {id}: get_command_output with wait gives the rest"));
        } else if self.record.children_running {
            notes.push(format!(
                "a child process is still running, executionId {id}: get_command_output reads on, stop_command ends it"
            ));
        }
        if self.forgets_folder {
            notes.push("cd does not outlast its call: use persist, workingDir or set_current_directory".to_owned());
        }
        notes.extend(self.remarks());
        notes
    }

    /// Those of the notes that name no tool.
    pub fn remarks(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(conclusion) = &self.conclusion {
            notes.extend(stages::hidden_failure(&self.record));
            notes.extend(
                conclusion.unsaved.as_ref().map(|_| "the disk is full, so not all output was stored".to_owned()),
            );
        }
        notes.extend(self.persist_trouble.clone());
        notes
    }

    /// The way back to what these excerpts leave out, if they leave anything out.
    pub fn footer(&self, excerpts: &[Excerpt]) -> Option<String> {
        let id = self.record.id;
        if excerpts.iter().any(|excerpt| !excerpt.shown.gaps.is_empty()) {
            let lines = excerpts[0].extent.lines;
            return Some(format!("all {lines} lines: get_command_output, executionId {id}"));
        }
        let is_binary = excerpts.iter().any(|excerpt| excerpt.is_binary);
        is_binary.then(|| format!("some bytes are not text: get_command_output with raw, executionId {id}"))
    }

    /// Accounts for a reply that is about to be sent.
    pub fn deliver(&self, session: &Session, excerpts: &[Excerpt], reply: Reply) -> Reply {
        let run = &self.started.run;
        session.memory.set_seen(
            run.header.id,
            (excerpts.first().map_or(0, |it| it.extent.bytes)).max(session.memory.seen(run.header.id)),
            self.record.is_live(),
        );
        if run.header.keep {
            let raw_bytes = excerpts.iter().map(|excerpt| excerpt.raw_bytes).sum();
            let savings = Savings { raw_bytes, shown_bytes: reply.text.len() as u64, fetched_bytes: 0 };
            session.daemon.runs.archiver.note_delivery(run.header.id, savings, Some(reply.text.clone()));
        } else if !self.record.is_live() && self.footer(excerpts).is_none() {
            run.mark_shown_whole();
        }
        reply.about(&self.record)
    }
}
