//! Watches a run to its end, whether this daemon started its keeper or an earlier one did.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use chrono::Utc;
use shellkeep_link::hello::json_line;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::task::spawn_blocking;

use super::spare::Keeper;
use super::{Run, Runs, unwatched};
use crate::keeper::{Cause, Conclusion, Event, Exit, Header, Order, RunFolder};
use crate::model::Loss;
use crate::sys::{self, Moment};

/// How often a folder is looked at when there is no link to its keeper.
const POLL: Duration = Duration::from_millis(50);

type Orders = UnboundedReceiver<Order>;

impl Runs {
    pub(super) fn register(&self, header: Header, folder: RunFolder) -> (Arc<Run>, Orders) {
        let (sender, orders) = mpsc::unbounded_channel();
        let run = Arc::new(Run::new(header, folder, sender));
        self.unarchived.lock().insert(run.header.id, Arc::clone(&run));
        (run, orders)
    }

    pub(super) async fn watch_own(self: Arc<Self>, run: Arc<Run>, keeper: Keeper, mut orders: Orders) {
        let Keeper { mut process, orders: writer, events, .. } = keeper;
        if self.relay(&run, events, writer, &mut orders).await {
            let _ = process.wait().await;
        } else {
            // Until it is reaped, no other process can have its id.
            let seen = sys::now();
            let was_killed = !process.wait().await.is_ok_and(|status| status.success());
            self.settle(run, was_killed, seen).await;
        }
    }

    /// Takes over a folder that an earlier daemon left. With an exit record the run has ended; else, if its keeper's
    /// lock is held, it is running; else its result is lost.
    pub(super) fn recover(self: &Arc<Self>, folder: RunFolder) {
        let (seen, has_keeper) = (sys::now(), folder.has_keeper());
        let Some(header) = folder.header() else {
            if !has_keeper && folder.was_used() {
                return self.unreadable.set_aside(&folder, None);
            } else if !has_keeper {
                return self.archiver.remove_folder(folder);
            }
            // A spare that is about to leave, or a keeper that was given its spec a moment ago.
            let runs = Arc::clone(self);
            tokio::spawn(async move {
                tokio::time::sleep(POLL).await;
                runs.recover(folder);
            });
            return;
        };
        let mut ids = self.ids.lock();
        ids.last = ids.last.max(header.id);
        drop(ids);
        self.active.fetch_add(1, Ordering::Relaxed);
        let (run, orders) = self.register(header, folder);
        conclude_from_folder(&run);
        if has_keeper {
            return drop(tokio::spawn(Arc::clone(self).adopt(run, orders, seen)));
        }
        let mut strays = unwatched::strays_of(&run, &run.header, None);
        if strays.find().is_empty() {
            return self.finish(&run);
        }
        run.phase.send_modify(|phase| phase.loss = Some(Loss::Unwatched));
        let runs = Arc::clone(self);
        tokio::spawn(async move {
            conclude(&run, unwatched::watch(&run, strays, orders).await);
            runs.finish(&run);
        });
    }

    async fn adopt(self: Arc<Self>, run: Arc<Run>, mut orders: Orders, seen: Option<Moment>) {
        if let Ok((reader, writer)) = sys::connect_to_keeper(&run.folder.socket()).await
            && self.relay(&run, BufReader::new(reader), writer, &mut orders).await
        {
            return;
        }
        while run.folder.has_keeper() {
            tokio::time::sleep(POLL).await;
            while let Ok(order) = orders.try_recv() {
                if matches!(order, Order::Stop) && run.folder.has_keeper() {
                    sys::stop_through_keeper(run.header.keeper_pid);
                }
            }
            conclude_from_folder(&run);
        }
        self.settle(run, false, seen).await;
    }

    /// Passes orders to the keeper and takes its events. Returns whether it said that the run had finished, rather than
    /// just closing the link.
    async fn relay(
        &self,
        run: &Arc<Run>,
        events: impl AsyncBufRead + Unpin,
        mut writer: impl AsyncWrite + Unpin,
        orders: &mut Orders,
    ) -> bool {
        let speak = async {
            while let Some(order) = orders.recv().await {
                let _ = writer.write_all(&json_line(&order).unwrap_or_default()).await;
            }
            std::future::pending().await
        };
        let listen = async {
            let mut lines = events.split(b'\n');
            while let Ok(Some(line)) = lines.next_segment().await {
                match serde_json::from_slice(&line) {
                    Ok(Event::Grew) => run.phase.send_modify(|_| {}),
                    Ok(Event::DiskFull) => run.phase.send_modify(|phase| phase.loss = Some(Loss::FullDisk)),
                    Ok(Event::Screen(number, screen)) => {
                        drop(run.lookers.lock().remove(&number).map(|looker| looker.send(screen)));
                    }
                    Ok(Event::Ended(conclusion)) => {
                        let is_finished = !conclusion.children_running;
                        run.phase.send_modify(|phase| {
                            phase.conclusion = Some(conclusion.into());
                            phase.is_finished = is_finished;
                        });
                        if is_finished {
                            self.finish(run);
                            return true;
                        }
                    }
                    _ => {}
                }
            }
            false
        };
        tokio::select! {
            finished = listen => finished,
            never = speak => never,
        }
    }

    /// Finishes a run whose keeper has gone while we watched. If the keeper was killed, so is the command, which
    /// nothing else would ever end.
    async fn settle(self: Arc<Self>, run: Arc<Run>, was_killed: bool, seen: Option<Moment>) {
        let settle = move || {
            conclude_from_folder(&run);
            if was_killed || run.phase().conclusion.is_none() {
                tracing::warn!("the keeper of {} died", run.header.id);
                // The keeper has added to the header that it was given.
                let written = run.folder.header();
                unwatched::strays_of(&run, written.as_ref().unwrap_or(&run.header), seen).kill();
            }
            self.finish(&run);
        };
        let _ = spawn_blocking(settle).await;
    }

    fn finish(&self, run: &Arc<Run>) {
        self.active.fetch_sub(1, Ordering::Relaxed);
        run.phase.send_modify(|phase| {
            let lost = || Arc::new(Conclusion::of(Exit::without_code(Cause::Lost, Utc::now())));
            phase.conclusion.get_or_insert_with(lost);
            phase.is_finished = true;
        });
        self.archiver.archive(Arc::clone(run));
    }
}

/// Takes the run's end from its exit record, if it has one. Also wakes those who wait for output, since without a link
/// nothing else would.
fn conclude_from_folder(run: &Run) {
    conclude(run, run.folder.exit());
}

fn conclude(run: &Run, exit: Option<Exit>) {
    run.phase.send_modify(|phase| {
        phase.conclusion = phase.conclusion.take().or(exit.map(|exit| Arc::new(Conclusion::of(exit))));
    });
}
