//! Drives both real binaries, with real shells and SQLite, each test in a home of its own.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod harness;

mod clients;
mod compat;
mod doctor;
mod environment;
mod execute;
mod faults;
mod history;
mod hook;
mod hook_prefix;
mod http;
mod install;
mod install_systemd;
mod layers;
mod lifetime;
mod login;
mod output;
mod protocol;
mod released;
mod report;
mod roots;
mod rules;
mod sandbox;
mod secrets;
mod settings;
mod survival;
mod tool_list;
mod waiting;
mod wire;
