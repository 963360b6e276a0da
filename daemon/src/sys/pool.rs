//! The pool of threads for whatever blocks, since the daemon has only one async thread.

use std::sync::Arc;

use tokio::sync::{Semaphore, oneshot};

const SEARCHES_AT_ONCE: usize = 8;

/// Does the work on the pool. If it panics, so does the caller.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// One client's searches, which may be slow. They keep off the pool and give way to other work, so that they delay
/// nobody's commands, and take turns, so that they need few threads.
#[derive(Clone)]
pub struct Searches(Arc<Semaphore>);

impl Default for Searches {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(SEARCHES_AT_ONCE)))
    }
}

impl Searches {
    /// If the work panics, so does the caller.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> T {
        let (turn, (sender, done)) = (Arc::clone(&self.0).acquire_owned().await, oneshot::channel());
        // A thread of its own, since one that has given way cannot take that back.
        std::thread::spawn(move || {
            let _turn = turn;
            super::give_way();
            let _ = sender.send(work());
        });
        done.await.unwrap_or_else(|_| std::panic::resume_unwind(Box::new("a search panicked")))
    }
}
