//! Sends responses, and a run's output as it grows.

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;

use shellkeep_link::hello::json_line;
use tokio::io::AsyncWriteExt;

use super::Response;
use crate::model::Position;
use crate::runs::{Entry, Gap, Item};
use crate::session::Session;
use crate::sys::AsyncWriter;
use crate::text;

const BATCH_BYTES: usize = 2 << 20;

pub(super) struct Responder<'a>(pub &'a mut AsyncWriter);

impl Responder<'_> {
    pub async fn send(&mut self, response: &Response) -> io::Result<()> {
        self.0.write_all(&json_line(response)?).await
    }
}

#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    end: u64,
    /// Follows the bytes.
    gap: Option<Gap>,
    is_full: bool,
}

pub(super) async fn send_output(
    session: &Arc<Session>,
    entry: &Entry,
    raw: bool,
    follow: bool,
    responder: &mut Responder<'_>,
) -> io::Result<()> {
    let mut from = 0;
    loop {
        let followed = entry.live().filter(|_| follow);
        let news = followed.map(|run| run.news());
        // Text is cleaned line by line, so half a line has to wait for its rest.
        let (source, whole_lines) = (entry.clone(), followed.is_some() && !raw);
        let batch = session.blocking(move |_| next_batch(&source, from, raw, whole_lines)).await?;
        responder.send(&Response::Bytes(batch.bytes.len() as u64)).await?;
        responder.0.write_all(&batch.bytes).await?;
        if let Some(gap) = batch.gap {
            responder.send(&Response::Note(gap.to_string())).await?;
        }
        from = batch.end;
        match followed.zip(news) {
            _ if batch.is_full => {}
            Some((run, news)) => tokio::select! {
                () = news => {}
                () = run.finished() => {}
                () = session.core.closing.cancelled() => return Err(io::Error::other("the daemon was stopped; the run goes on")),
            },
            None => return Ok(()),
        }
    }
}

fn next_batch(entry: &Entry, from: u64, raw: bool, whole_lines: bool) -> io::Result<Batch> {
    let (mut batch, mut held) = (Batch { end: from, ..Batch::default() }, Vec::new());
    let release = |batch: &mut Batch, held: &mut Vec<u8>| {
        batch.end += held.len() as u64;
        if raw {
            batch.bytes.extend_from_slice(held)
        } else {
            batch.bytes.extend_from_slice(text::plain(held).as_bytes())
        }
        held.clear();
    };
    entry.lines(Position::Offset(from), &mut |item| {
        release(&mut batch, &mut held);
        match item {
            // The next batch starts after it.
            Item::Gap(gap) => batch.gap = Some(gap),
            Item::Piece(piece) if batch.gap.is_some() || batch.bytes.len() >= BATCH_BYTES => {
                (batch.end, batch.is_full) = (piece.offset, true);
                return ControlFlow::Break(());
            }
            Item::Piece(piece) => held.extend_from_slice(piece.bytes),
        }
        ControlFlow::Continue(())
    })?;
    if !whole_lines || held.ends_with(b"\n") {
        release(&mut batch, &mut held);
    }
    Ok(batch)
}
