//! A run that still has its folder.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot, watch};

use super::Archiver;
use crate::keeper::{Cause, Conclusion, Header, Order, RunFolder};
use crate::model::{Extent, Loss, Place, Record, Screen, Status};
use crate::sys::TerminalSize;
use crate::terminal::Wanted;

/// How long a stop is waited for: longer than a keeper takes to give up on a process that will not die.
const STOP_PATIENCE: Duration = Duration::from_secs(5);
/// How long a keeper may take to send its screen, before the reply goes without.
const LOOK_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Default)]
pub struct Phase {
    /// How the command ended. Processes that it started may still be writing.
    pub conclusion: Option<Arc<Conclusion>>,
    /// Every process has ended, and the output is complete.
    pub is_finished: bool,
    pub loss: Option<Loss>,
}

pub struct Run {
    pub header: Header,
    pub(super) folder: RunFolder,
    /// Also changes, without a new value, when there is new output.
    pub(super) phase: watch::Sender<Phase>,
    orders: mpsc::UnboundedSender<Order>,
    /// Those who wait for the screen, by the number of their order.
    pub(super) lookers: Mutex<BTreeMap<u64, oneshot::Sender<Arc<Screen>>>>,
    /// How far the lines of its output have been counted, and its size up to there.
    pub(super) measured: Mutex<(Place, Extent)>,
    /// Some of the last places that the count passed, in order. They save a reader from counting a segment's lines anew.
    pub(super) landmarks: Mutex<VecDeque<Place>>,
    /// A [`Hold`] exists.
    pub(super) is_held: AtomicBool,
    /// A reply held all of the output, so with history off nothing needs keeping.
    pub(super) is_shown_whole: AtomicBool,
    /// Set once the folder is no longer needed. It goes when the last reader has let go of the run.
    pub(super) folder_remover: OnceLock<Archiver>,
}

impl Run {
    pub(super) fn new(header: Header, folder: RunFolder, orders: mpsc::UnboundedSender<Order>) -> Self {
        let (phase, lookers, landmarks, is_held, is_shown_whole, folder_remover) = Default::default();
        let measured = Mutex::new((Place::START, Extent::default()));
        Self { header, folder, phase, orders, lookers, measured, landmarks, is_held, is_shown_whole, folder_remover }
    }

    pub fn phase(&self) -> Phase {
        self.phase.borrow().clone()
    }

    /// Resolves when the run has ended or finished, or has written since this was called.
    pub fn changed(&self) -> impl Future<Output = ()> + use<> {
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

    pub fn resize(&self, size: TerminalSize) {
        let _ = self.orders.send(Order::Resize(size));
    }

    /// What its terminal shows now, or showed last. `None` if it has none, or its keeper does not answer.
    pub async fn screen(&self, wanted: Wanted) -> Option<Arc<Screen>> {
        if self.header.has_screen && !self.phase().is_finished {
            // At random, since the keeper may still be answering an earlier daemon.
            let (number, (looker, answer)) = (uuid::Uuid::new_v4().as_u64_pair().1, oneshot::channel());
            self.lookers.lock().retain(|_, other| !other.is_closed());
            self.lookers.lock().insert(number, looker);
            let _ = self.orders.send(Order::Look(number, wanted));
            tokio::select! {
                biased;
                screen = answer => return screen.ok(),
                () = self.finished() => {}
                () = tokio::time::sleep(LOOK_PATIENCE) => return None,
            }
        }
        let conclusion = self.phase().conclusion?;
        conclusion.screen.clone().or_else(|| conclusion.exit.trace.screen.clone())
    }

    /// Ends the whole tree. Returns whether every process has gone.
    pub async fn stop(&self) -> bool {
        let _ = self.orders.send(Order::Stop);
        tokio::time::timeout(STOP_PATIENCE, self.finished()).await.is_ok()
    }

    pub fn mark_shown_whole(&self) {
        self.is_shown_whole.store(true, Ordering::Relaxed);
    }

    /// The record in this phase, without what only the folder knows: the size of the output, and its latest marks.
    pub fn record_in(&self, Phase { conclusion, is_finished, loss }: &Phase) -> Record {
        let exit = conclusion.as_ref().map(|conclusion| &conclusion.exit);
        Record {
            status: exit.map_or(Status::Running, |exit| exit.status()),
            exit_code: exit.and_then(|exit| exit.code),
            ended_at: exit.map(|exit| exit.ended_at),
            reason: exit
                .and_then(|exit| if let Cause::NotStarted(why) = &exit.cause { Some(why.clone()) } else { None }),
            stages: exit.map(|exit| exit.stages.clone()).filter(|stages| stages.len() > 1).unwrap_or_default(),
            trace: exit.map(|exit| exit.trace.clone()).unwrap_or_default(),
            children_running: exit.is_some() && !is_finished,
            signal: exit.and_then(|exit| exit.signal),
            loss: conclusion.as_ref().map_or(*loss, |conclusion| conclusion.loss(*loss)),
            marks: conclusion.as_ref().map_or(0, |conclusion| conclusion.marks).max(self.header.marks),
            ..self.header.record()
        }
    }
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
