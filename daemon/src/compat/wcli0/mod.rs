//! `--compat wcli0`: six tools, the `cli://` resources and `config.json`.

mod config;
mod describe;
mod directory;
mod execute;
mod file;
mod flags;
mod journal;
mod layer;
mod log_files;
mod log_views;
mod output;
mod resources;
mod section;
mod state;
mod toolset;
mod transport;
mod wording;

pub(super) use toolset::set_up;
