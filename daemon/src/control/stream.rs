//! Sends responses, and a run's output as it grows.

use std::io;

use shellkeep_link::hello::json_line;
use tokio::io::AsyncWriteExt;
use tokio_util::sync::CancellationToken;

use super::Response;
use crate::output::{Follow, Item};
use crate::sys::AsyncWriter;

/// Why a request that follows a run has ended before the run.
pub(super) const DAEMON_STOPPED: &str = "the daemon was stopped; the run goes on";

pub(super) struct Responder<'a>(pub &'a mut AsyncWriter);

impl Responder<'_> {
    pub async fn send(&mut self, response: &Response) -> io::Result<()> {
        self.0.write_all(&json_line(response)?).await
    }

    /// For the command's stderr.
    pub async fn tell(&mut self, note: Option<String>) {
        if let Some(note) = note {
            let _ = self.send(&Response::Note(note)).await;
        }
    }

    /// For the command's stdout.
    pub async fn send_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.send(&Response::Bytes(bytes.len() as u64)).await?;
        self.0.write_all(bytes).await
    }
}

pub(super) async fn send_output(
    mut follow: Follow,
    closing: &CancellationToken,
    responder: &mut Responder<'_>,
) -> io::Result<()> {
    let stopped = || io::Error::other(DAEMON_STOPPED);
    while let Some((item, rest)) = closing.run_until_cancelled(follow.next()).await.ok_or_else(stopped)?? {
        match item {
            Item::Text(bytes) => responder.send_bytes(&bytes).await?,
            Item::Gap(gap) => responder.send(&Response::Note(gap.to_string())).await?,
        }
        follow = rest;
    }
    Ok(())
}
