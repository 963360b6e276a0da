//! What waits to be written to the store, within bounds.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Entry, Run};
use crate::model::{Chunk, Login, Record, RunId, Savings};
use crate::store::{self, Sent, Writer};

/// Past this, the oldest writes are given up.
const MOST_BYTES: usize = 16 << 20;
const BYTES_OF_A_WRITE: usize = 500;
/// Past this, the oldest runs wait on the disk alone.
pub(super) const MOST_RUNS: usize = 1000;
/// What has no more bytes than this may draw on the reserve. Anything larger waits until there is room for it.
const SMALL: u64 = 128 << 10;

/// What only memory holds until it is written.
pub(super) enum Write {
    /// A run that had no keeper, with its output.
    Run(Box<Record>, Vec<u8>),
    Delivery(RunId, Savings, Option<Sent>),
    Login(Box<Login>),
}

impl Write {
    pub fn apply(&self, writer: &mut Writer) -> store::Result<()> {
        match self {
            Self::Run(record, output) => writer.add_run(record, &Chunk::whole(output)),
            Self::Delivery(run, savings, reply) => writer.add_delivery(*run, *savings, reply.as_ref()),
            Self::Login(login) => writer.save_login(login),
        }
    }

    pub fn run(&self) -> Option<RunId> {
        match self {
            Self::Run(record, _) => Some(record.id),
            Self::Delivery(run, ..) => Some(*run),
            Self::Login(_) => None,
        }
    }

    pub fn is_small(&self) -> bool {
        self.size() as u64 <= SMALL
    }

    fn size(&self) -> usize {
        BYTES_OF_A_WRITE
            + match self {
                Self::Run(record, output) => record.command.len() + output.len(),
                Self::Delivery(.., reply) => reply.as_ref().map_or(0, |reply| reply.text.len()),
                Self::Login(_) => 0,
            }
    }
}

/// A finished run that is still in its folder.
pub(super) struct Waiting {
    pub run: Arc<Run>,
    pub failed_reads: u8,
}

impl Waiting {
    pub fn is_held(&self) -> bool {
        self.run.is_held.load(Ordering::Acquire)
    }

    /// What a copy of it may take.
    pub fn room_needed(&self) -> Option<u64> {
        Some(self.run.folder.size()).filter(|size| *size > SMALL)
    }

    pub fn store(&self, writer: &mut Writer) -> store::Result<()> {
        let (record, output) = Entry::InFolder(Arc::clone(&self.run)).snapshot()?;
        writer.add_run(&record, &*output)
    }
}

#[derive(Default)]
pub(super) struct Backlog {
    pub runs: Vec<Waiting>,
    pub writes: Vec<Write>,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty() && self.writes.is_empty()
    }

    /// Takes out the writes that are past the bound. A reply goes before the record of a run.
    pub fn take_excess(&mut self) -> Vec<Write> {
        let (mut bytes, mut excess) = (self.writes.iter().map(Write::size).sum::<usize>(), Vec::new());
        for spares_runs in [true, false] {
            for write in std::mem::take(&mut self.writes) {
                if bytes <= MOST_BYTES || (spares_runs && matches!(write, Write::Run(..))) {
                    self.writes.push(write);
                } else {
                    bytes -= write.size();
                    excess.push(write);
                }
            }
        }
        excess
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_bound_the_oldest_replies_go_and_records_stay() {
        let reply = |run| Write::Delivery(RunId(run), Savings::default(), Some(Sent::now("x".repeat(1 << 20), true)));
        let refusal = Write::Run(Box::default(), Vec::new());
        let mut backlog =
            Backlog { runs: Vec::new(), writes: [refusal].into_iter().chain((1..=18).map(reply)).collect() };
        let dropped: Vec<_> = backlog.take_excess().iter().filter_map(Write::run).collect();
        assert_eq!(dropped, [1, 2, 3].map(RunId));
        assert!(matches!(backlog.writes[0], Write::Run(..)) && backlog.writes.len() == 16);
    }
}
