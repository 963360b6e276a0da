//! The shellkeep daemon. Modules import only from groups above their own.

pub mod model;
pub mod redact;
pub mod syntax;
pub mod sys;
pub mod text;

pub mod programs;
pub mod terminal;

pub mod compress;
pub mod environ;
pub mod policy;
pub mod shells;
pub mod spool;
pub mod store;

pub mod config;
pub mod keeper;

pub mod runs;
pub mod sandbox;

pub mod daemon;
pub mod output;

pub mod session;

pub mod report;

pub mod hook;
pub mod install;
pub mod tools;

pub mod compat;

pub mod control;
pub mod mcp;

pub mod http;

pub mod server;

pub mod cli;
