//! Drives both real binaries, with real shells and SQLite, each test in a home of its own.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

#[allow(dead_code)]
mod harness;

mod execute;
