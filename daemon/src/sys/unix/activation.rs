//! systemd's socket activation and readiness. Elsewhere there is neither.

use std::io;
use std::os::unix::net::UnixListener;

#[cfg(target_os = "linux")]
pub(super) fn inherited_socket() -> io::Result<Option<UnixListener>> {
    use std::os::fd::FromRawFd;
    // SAFETY: the service manager passed this descriptor to this process, and the daemon takes it once.
    Ok(sd_notify::listen_fds()?.next().map(|descriptor| unsafe { UnixListener::from_raw_fd(descriptor) }))
}

#[cfg(not(target_os = "linux"))]
pub(super) fn inherited_socket() -> io::Result<Option<UnixListener>> {
    Ok(None)
}

pub fn notify_ready() {
    #[cfg(target_os = "linux")]
    if let Err(error) = sd_notify::notify(&[sd_notify::NotifyState::Ready]) {
        tracing::warn!("cannot tell systemd that the daemon is ready: {error}");
    }
}
