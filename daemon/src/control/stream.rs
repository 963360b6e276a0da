//! Sends responses, and a run's output as it grows.

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;

use shellkeep_link::hello::json_line;
use tokio::io::AsyncWriteExt;

use super::Response;
use crate::model::Position;
use crate::runs::{Entry, Gap, Item, Piece};
use crate::session::Session;
use crate::sys::AsyncWriter;
use crate::text;
use crate::tools::output::Part;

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
    /// Where the next batch starts, unless this one found nothing.
    end: Option<u64>,
    /// Follows the bytes.
    gap: Option<Gap>,
    is_full: bool,
    is_last: bool,
}

pub(super) async fn send_output(
    session: &Arc<Session>,
    entry: &Entry,
    part: Part,
    raw: bool,
    follow: bool,
    responder: &mut Responder<'_>,
) -> io::Result<()> {
    let (mut from, last_line) = (part.start(), part.last_line());
    loop {
        let followed = entry.live().filter(|_| follow);
        let news = followed.map(|run| run.news());
        // Text is cleaned line by line, so half a line has to wait for its rest.
        let (source, whole_lines) = (entry.clone(), followed.is_some() && !raw);
        let batch = session.blocking(move |_| next_batch(&source, from, last_line, raw, whole_lines)).await?;
        responder.send(&Response::Bytes(batch.bytes.len() as u64)).await?;
        responder.0.write_all(&batch.bytes).await?;
        if let Some(gap) = batch.gap {
            responder.send(&Response::Note(gap.to_string())).await?;
        }
        from = batch.end.map_or(from, Position::Offset);
        match followed.zip(news) {
            _ if batch.is_last => return Ok(()),
            _ if batch.is_full => {}
            Some((run, news)) => tokio::select! {
                () = news => {}
                () = run.finished() => {}
                () = session.daemon.closing.cancelled() => return Err(io::Error::other("the daemon was stopped; the run goes on")),
            },
            None => return Ok(()),
        }
    }
}

fn next_batch(entry: &Entry, from: Position, last_line: u64, raw: bool, whole_lines: bool) -> io::Result<Batch> {
    let mut batch = Batch::default();
    // Where an unfinished last line starts, in the batch and in the output.
    let mut unfinished = None;
    entry.lines(from, &mut |item| {
        unfinished = None;
        match item {
            Item::Gap(Gap { first_line: line, .. }) | Item::Piece(Piece { line, .. }) if line > last_line => {
                batch.is_last = true;
                return ControlFlow::Break(());
            }
            Item::Gap(gap) => batch.gap = Some(gap),
            Item::Piece(piece) if batch.gap.is_some() || batch.bytes.len() >= BATCH_BYTES => {
                (batch.end, batch.is_full) = (Some(piece.offset), true);
                return ControlFlow::Break(());
            }
            Item::Piece(piece) => {
                unfinished = (!piece.ends_line()).then_some((batch.bytes.len(), piece.offset));
                let text = (!raw).then(|| text::plain(piece.bytes));
                batch.bytes.extend_from_slice(text.as_deref().map_or(piece.bytes, str::as_bytes));
                batch.end = Some(piece.end());
            }
        }
        ControlFlow::Continue(())
    })?;
    if let Some((length, offset)) = unfinished.filter(|_| whole_lines) {
        batch.bytes.truncate(length);
        batch.end = Some(offset);
    }
    Ok(batch)
}
