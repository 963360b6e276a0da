//! The ends of runs that a session left running, on their way to it in a reply.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::model::RunId;
use crate::session::{Left, Session};

/// A run that has ended, in the words of its own report.
pub(super) struct Ended {
    pub id: RunId,
    /// What the session believed to be running.
    pub was: Left,
    pub words: String,
    /// The highest mark that `words` may hold.
    pub marks: u32,
    /// It is in history, or will be.
    pub is_kept: bool,
}

/// Holding this keeps other replies from telling the same. Dropped untold, it is left for the next.
pub struct News {
    pub(super) session: Arc<Session>,
    pub(super) ended: Vec<Ended>,
    pub(super) is_told: AtomicBool,
}

impl News {
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.ended.iter().map(|ended| ended.words.as_str())
    }

    pub(super) fn put_back(&self) {
        self.ended.iter().for_each(|ended| _ = self.session.memory.change_left(ended.id, |_| Some(ended.was)));
    }
}

impl Drop for News {
    fn drop(&mut self) {
        if !self.is_told.load(Ordering::Relaxed) {
            self.put_back();
        }
    }
}
