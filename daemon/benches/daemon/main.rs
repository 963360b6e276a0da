//! The real binaries under measurement: `cargo bench --bench daemon [-- speed|history|search|removal|soak]`. It reads
//! /proc, so it runs on Linux only.
#![allow(clippy::unwrap_used, reason = "a failed step should end the benchmark")]

#[cfg(target_os = "linux")]
#[path = "../../tests/e2e/harness/mod.rs"]
#[allow(dead_code, unused_imports)]
mod harness;
#[cfg(target_os = "linux")]
mod history;
#[cfg(target_os = "linux")]
mod measure;
#[cfg(target_os = "linux")]
mod removal;
#[cfg(target_os = "linux")]
mod search;
#[cfg(target_os = "linux")]
mod soak;
#[cfg(target_os = "linux")]
mod speed;
#[cfg(target_os = "linux")]
mod stored;

#[cfg(target_os = "linux")]
fn main() {
    match std::env::args().skip(1).find(|argument| !argument.starts_with('-')).as_deref() {
        None | Some("speed") => speed::report(&harness::Scratch::new()),
        Some("history") => history::report(),
        Some("search") => search::report(),
        Some("removal") => removal::report(),
        Some("soak") => soak::report(),
        Some(other) => panic!("{other} is not speed, history, search, removal or soak"),
    }
}

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("This benchmark runs on Linux only.");
}
