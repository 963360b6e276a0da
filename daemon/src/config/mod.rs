//! Files and flags to validated settings. See docs/settings.md.
//!
//! Each file or set of flags is a [`Layer`]. Later layers replace defaults, but rules only ever add up.

mod file;
mod flags;
mod layer;
mod settings;
mod source;
mod values;
mod watch;

#[cfg(test)]
mod tests;

pub use file::{Commands, History, Http, Limits, Profile, RuleKeys, SandboxKeys, SettingsFile, ShellKeys};
pub use flags::{ALLOW_VARIABLE, Flags, Options, ShimFlags, parse_flags};
pub use layer::Layer;
pub use settings::{Conventions, Sandbox, Settings, ShellSettings};
pub use source::{Base, Overlay, SettingsSource, read_text};
pub use values::{Address, Bytes, List, Seconds};
pub use watch::{FileWatch, Watched};
