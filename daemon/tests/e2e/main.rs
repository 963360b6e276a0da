//! Drives both real binaries, with real shells and SQLite, each test in a home of its own.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod harness;

mod answers;
mod clients;
mod compat;
mod doctor;
mod ended;
mod environment;
mod execute;
mod faults;
#[cfg(target_os = "linux")]
mod full_disk;
mod history;
mod hook;
mod hook_prefix;
mod http;
mod install;
mod install_systemd;
mod layers;
mod lifetime;
mod line_endings;
mod login;
mod losses;
mod marks;
mod output;
mod protocol;
mod released;
mod report;
mod reruns;
mod roots;
mod rows;
mod rules;
mod sandbox;
mod secrets;
mod settings;
mod strays;
mod survival;
mod terminal;
mod tool_list;
mod unattended;
mod until;
mod waiting;
mod wire;
