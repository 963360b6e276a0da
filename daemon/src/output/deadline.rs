//! When a search or a wait must stop.

use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

#[derive(Clone)]
pub struct Deadline {
    pub at: Instant,
    /// The caller no longer wants an answer.
    pub cancelled: CancellationToken,
    /// The caller or the daemon is going away, and wants an answer now.
    pub leaving: CancellationToken,
}

impl Deadline {
    /// One that only time ends.
    pub fn after(time: Duration) -> Self {
        Self { at: Instant::now() + time, cancelled: CancellationToken::new(), leaving: CancellationToken::new() }
    }

    pub fn has_passed(&self) -> bool {
        self.at <= Instant::now() || self.cancelled.is_cancelled() || self.leaving.is_cancelled()
    }

    pub(super) async fn passed(&self) {
        tokio::select! {
            () = tokio::time::sleep_until(self.at) => {}
            () = self.cancelled.cancelled() => {}
            () = self.leaving.cancelled() => {}
        }
    }
}
