//! Streams an output to a reader of any speed, and if it asks, goes on while the run writes.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::{Cursor, Item, Selection};
use crate::runs::{Entry, Run};
use crate::sys;
use crate::text::Returns;

/// The pause after news of output, which lets a flood gather.
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub struct Form {
    /// The stored bytes, and not what a terminal would have shown.
    pub raw: bool,
    /// Go on until the run has finished.
    pub follows: bool,
    /// While the run goes on, let half a line wait for its rest. Text needs this, since it is cleaned line by line.
    pub whole_lines: bool,
}

pub struct Follow {
    entry: Entry,
    cursor: Cursor,
    form: Form,
    has_begun: bool,
    /// Bounds how many of the pool's threads such readers take between them.
    threads: Option<Arc<Semaphore>>,
}

impl Follow {
    pub fn new(entry: Entry, selection: Selection, form: Form, threads: Option<Arc<Semaphore>>) -> Self {
        Self { entry, cursor: Cursor::new(selection, Returns::default()), form, has_begun: false, threads }
    }

    /// The next item, with the reader to go on with. Nothing is read ahead of what the caller takes.
    pub async fn next(mut self) -> io::Result<Option<(Item<Vec<u8>>, Self)>> {
        loop {
            let news = self.entry.live().filter(|_| self.form.follows).map(news);
            let thread =
                if let Some(threads) = self.threads.clone() { threads.acquire_owned().await.ok() } else { None };
            let is_live = news.is_some();
            let item;
            (item, self) = sys::blocking(move || {
                let _thread = thread;
                (self.read(is_live), self)
            })
            .await;
            match (item?, news) {
                (Some(item), _) => return Ok(Some((item, self))),
                (None, Some(news)) if !self.cursor.is_past_selection() => news.await,
                (None, _) => return Ok(None),
            }
        }
    }

    fn read(&mut self, is_live: bool) -> io::Result<Option<Item<Vec<u8>>>> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        if is_first {
            // Not in `new`, which runs on the async thread: this parses the command, and perhaps the built-in filters.
            self.cursor.returns = self.entry.returns();
        }
        if self.form.follows || is_first {
            self.cursor.refresh(self.entry.output()?)?;
            self.cursor.holds_unfinished_line = is_live && self.form.whole_lines;
        }
        let returns = self.cursor.returns;
        Ok(self.cursor.read()?.map(|item| match item {
            Item::Text(chunk) if self.form.raw => Item::Text(chunk.bytes.to_vec()),
            Item::Text(chunk) => Item::Text(returns.plain(chunk.bytes).into_owned().into_bytes()),
            Item::Gap(gap) => Item::Gap(gap),
        }))
    }
}

/// Resolves when it is worth reading again: the run has written, ended or finished since this was called. Call it
/// before reading, or output that comes in between is missed.
pub(super) fn news(run: &Arc<Run>) -> impl Future<Output = ()> + use<> {
    let (changed, run) = (run.changed(), Arc::clone(run));
    async move {
        tokio::select! {
            () = async { changed.await; tokio::time::sleep(BETWEEN_LOOKS).await } => {}
            () = run.finished() => {}
        }
    }
}
