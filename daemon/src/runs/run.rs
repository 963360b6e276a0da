//! A run that still has its folder.

use std::io;
use std::ops::{ControlFlow, Deref};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::{mpsc, watch};

use super::Archiver;
use crate::keeper::{Conclusion, Header, Order, RunFolder};
use crate::model::{Cause, Chunk, Extent, Position, Record, Status, Visit};
use crate::spool::{self, Stream};

/// Longer than a keeper takes to give up on a process that will not die.
const STOP_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Default)]
pub struct Phase {
    /// How the command ended. Processes that it started may still be writing.
    pub conclusion: Option<Arc<Conclusion>>,
    /// Every process has ended, and the output is complete.
    pub is_finished: bool,
}

pub struct Run {
    pub header: Header,
    pub(super) folder: RunFolder,
    /// Also changes, without a new value, when there is new output.
    pub(super) phase: watch::Sender<Phase>,
    orders: mpsc::UnboundedSender<Order>,
    pub(super) is_held: AtomicBool,
    /// A reply held all of the output, so with history off nothing needs keeping.
    pub(super) is_shown_whole: AtomicBool,
    /// Set once the folder is no longer needed. It goes when the last reader has let go of the run.
    pub(super) folder_remover: OnceLock<Archiver>,
}

impl Run {
    pub(super) fn new(header: Header, folder: RunFolder, orders: mpsc::UnboundedSender<Order>) -> Self {
        let (phase, folder_remover) = (watch::Sender::default(), OnceLock::new());
        Self { header, folder, phase, orders, is_held: false.into(), is_shown_whole: false.into(), folder_remover }
    }

    pub fn phase(&self) -> Phase {
        self.phase.borrow().clone()
    }

    /// Resolves when the run has ended or finished, or has written since this was called. Call it before reading.
    pub fn news(&self) -> impl Future<Output = ()> + use<> {
        let mut changes = self.phase.subscribe();
        let _ = self.orders.send(Order::Watch);
        async move { drop(changes.changed().await) }
    }

    pub async fn ended(&self) {
        let _ = self.phase.subscribe().wait_for(|phase| phase.conclusion.is_some()).await;
    }

    pub async fn finished(&self) {
        let _ = self.phase.subscribe().wait_for(|phase| phase.is_finished).await;
    }

    pub fn type_in(&self, keys: String) {
        let _ = self.orders.send(Order::Type(keys));
    }

    /// Ends the whole tree. Returns whether every process has gone.
    pub async fn stop(&self) -> bool {
        let _ = self.orders.send(Order::Stop);
        tokio::time::timeout(STOP_PATIENCE, self.finished()).await.is_ok()
    }

    pub fn mark_shown_whole(&self) {
        self.is_shown_whole.store(true, Ordering::Relaxed);
    }

    /// Blocks.
    pub fn scan(&self, from: Position, visit: Visit) -> io::Result<()> {
        if let Some(text) = self.phase().conclusion.as_ref().and_then(|it| it.short_output.as_ref()) {
            let _ = Chunk { offset: 0, first_line: 1, bytes: text.as_bytes() }.pieces().try_for_each(visit);
            return Ok(());
        }
        let (mut end, mut flow) = (0, ControlFlow::Continue(()));
        let scanned = spool::scan(&self.folder.0, from, &mut |chunk| {
            (end, flow) = (chunk.end(), visit(chunk));
            flow
        });
        if flow.is_continue() {
            self.visit_unsaved(end, |chunk| flow = visit(chunk));
        }
        unless_deleted(scanned)
    }

    /// Blocks. Only a run that was started with its streams split has any stderr.
    pub fn scan_streams(&self, visit: &mut dyn FnMut(Stream, Chunk)) -> io::Result<()> {
        let mut end = 0;
        let scanned = spool::scan_streams(&self.folder.0, &mut |stream, chunk| {
            end = chunk.end();
            visit(stream, chunk);
        });
        self.visit_unsaved(end, |chunk| visit(Stream::Stdout, chunk));
        unless_deleted(scanned)
    }

    fn visit_unsaved(&self, after: u64, visit: impl FnOnce(Chunk)) {
        let conclusion = self.phase().conclusion;
        let unsaved = conclusion.as_ref().and_then(|conclusion| conclusion.unsaved.as_ref());
        unsaved.map(|unsaved| unsaved.chunk().from_offset(after)).filter(|chunk| !chunk.bytes.is_empty()).map(visit);
    }

    /// Blocks.
    pub fn record(&self) -> Record {
        // The phase first: once it says that the run has finished, the size is final.
        let mut record = self.record_in(&self.phase(), Extent::default());
        record.extent = spool::extent(&self.folder.0).unwrap_or_default();
        self.visit_unsaved(record.extent.bytes, |chunk| record.extent = chunk.extent());
        record
    }

    pub fn record_in(&self, Phase { conclusion, is_finished }: &Phase, extent: Extent) -> Record {
        let exit = conclusion.as_ref().map(|conclusion| &conclusion.exit);
        Record {
            status: exit.map_or(Status::Running, |exit| exit.status()),
            exit_code: exit.and_then(|exit| exit.code),
            ended_at: exit.map(|exit| exit.ended_at),
            extent,
            reason: exit
                .and_then(|exit| if let Cause::NotStarted(why) = &exit.cause { Some(why.clone()) } else { None }),
            stages: exit.map(|exit| exit.stages.clone()).filter(|stages| stages.len() > 1).unwrap_or_default(),
            children_running: exit.is_some() && !is_finished,
            ..self.header.record()
        }
    }
}

/// A folder that someone has deleted holds no output, and the run's status is still worth having.
fn unless_deleted(scanned: io::Result<()>) -> io::Result<()> {
    scanned.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

impl Drop for Run {
    fn drop(&mut self) {
        if let Some(archiver) = self.folder_remover.get() {
            archiver.remove_folder(self.folder.clone());
        }
    }
}

/// Keeps the archiver off a run while its reply is being made, so that the two do not compete.
pub struct Hold(Arc<Run>);

impl Hold {
    pub(super) fn new(run: &Arc<Run>) -> Self {
        run.is_held.store(true, Ordering::Relaxed);
        Self(Arc::clone(run))
    }
}

impl Deref for Hold {
    type Target = Arc<Run>;

    fn deref(&self) -> &Arc<Run> {
        &self.0
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.is_held.store(false, Ordering::Release);
    }
}
