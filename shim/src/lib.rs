//! The shim, and what it shares with the daemon.
