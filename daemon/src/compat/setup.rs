//! What a dialect reads its settings from, and what it makes of them.

use std::path::{Path, PathBuf};

use shellkeep_link::Places;

use crate::config::{Limits, Options, Seconds, ShimFlags};
use crate::environ::Variables;

/// How a client reaches the daemon.
#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Shim,
    Http,
}

pub struct Setup<'a> {
    pub cwd: &'a Path,
    pub variables: &'a Variables,
    pub limits: Limits,
    pub places: &'a Places,
    pub channel: Channel,
    pub options: Options,
    /// Where the session starts, if not in `cwd`.
    pub directory: Option<PathBuf>,
    /// A line for each flag, variable or key that does less than it says.
    pub warnings: Vec<String>,
}

impl<'a> Setup<'a> {
    pub fn new(cwd: &'a Path, variables: &'a Variables, places: &'a Places) -> Self {
        let (limits, channel) = (Limits::default(), Channel::Shim);
        Self {
            cwd,
            variables,
            limits,
            places,
            channel,
            options: Options::default(),
            directory: None,
            warnings: Vec::new(),
        }
    }

    /// shellkeep's own flags work in every dialect, and have the last word.
    pub fn take_flags(&mut self, flags: &ShimFlags) -> Result<(), String> {
        let mut options = flags.shared.options(flags.reply_within, self.cwd, self.variables.home().as_deref())?;
        options.layers.splice(..0, self.options.layers.drain(..));
        self.options = options;
        Ok(())
    }

    /// A timeout from the setting `name`, cut to the limit with a warning.
    pub fn timeout(&mut self, name: &str, seconds: u64) -> Seconds {
        let (wanted, limit) = (Seconds::whole(seconds), self.limits.timeout);
        if wanted > limit {
            self.warn(format!("{name} is {wanted} s, but no command runs longer than {limit} s (limits.timeout)"));
            return limit;
        }
        wanted
    }

    pub fn warn(&mut self, text: String) {
        self.warnings.push(text);
    }
}
