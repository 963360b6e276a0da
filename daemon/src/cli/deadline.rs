//! Bounds work that may never return, such as a request to a daemon that is stuck.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Result, anyhow};

/// The worker's stack: as large as the main thread's, which the shell parser counts on.
const STACK_BYTES: usize = 8 << 20;

/// Does the work, or gives up after this long and leaves it to end with the process. A panic in it is an error.
pub fn within<T: Send + 'static>(patience: Duration, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let (sender, done) = mpsc::channel();
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(sender.send(work())))?;
    done.recv_timeout(patience).map_err(|why| match why {
        RecvTimeoutError::Timeout => anyhow!("no answer within {} seconds", patience.as_secs()),
        RecvTimeoutError::Disconnected => anyhow!("internal error"),
    })?
}
