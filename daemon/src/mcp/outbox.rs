//! Writes to a shim, without ever making a sender wait or cutting a line.

use tokio::io::AsyncWriteExt;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;

use crate::sys::AsyncWriter;

/// While a client leaves this much unread, it is not listened to.
const MAX_BACKLOG: usize = 1 << 20;

/// Whole lines on their way to the shim.
#[derive(Clone)]
pub struct Outbox {
    lines: mpsc::UnboundedSender<Option<Vec<u8>>>,
    backlog: watch::Sender<usize>,
}

impl Outbox {
    /// The task ends after [`Self::close`], once everything before that is written.
    pub fn start(mut writer: AsyncWriter) -> (Self, JoinHandle<()>) {
        let (lines, mut queue) = mpsc::unbounded_channel::<Option<Vec<u8>>>();
        let outbox = Self { lines, backlog: watch::Sender::new(0) };
        let backlog = outbox.backlog.clone();
        let task = tokio::spawn(async move {
            while let Some(Some(line)) = queue.recv().await {
                // Lines for a client that has gone are dropped; the reading side notices by itself.
                if writer.write_all(&line).await.is_ok() {
                    let _ = writer.flush().await;
                }
                backlog.send_modify(|bytes| *bytes -= line.len());
            }
        });
        (outbox, task)
    }

    pub fn send(&self, line: Vec<u8>) {
        self.backlog.send_modify(|bytes| *bytes += line.len());
        let _ = self.lines.send(Some(line));
    }

    /// Resolves while the shim is keeping up.
    pub(super) async fn room(&self) {
        drop(self.backlog.subscribe().wait_for(|bytes| *bytes < MAX_BACKLOG).await);
    }

    pub fn close(&self) {
        let _ = self.lines.send(None);
    }
}
