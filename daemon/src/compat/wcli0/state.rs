//! What one wcli0 connection holds.

use std::sync::Arc;

use super::config::{Config, Shell};
use super::journal::Journal;
use super::layer;
use super::log_files::LogFiles;
use crate::shells::{Kind, paths};

pub struct Wcli0 {
    pub config: Config,
    pub journal: Journal,
    pub files: Option<Arc<LogFiles>>,
}

impl Wcli0 {
    /// A path that was given for this shell, as this system spells it.
    pub fn local_path(&self, shell: Option<Kind>, path: &str) -> String {
        let shell = self.config.shells.get(&shell.unwrap_or(Kind::Bash));
        let mount_point = shell.map_or(paths::DEFAULT_MOUNT_POINT, Shell::mount_point);
        layer::local_path(path, mount_point).unwrap_or_else(|| path.to_owned())
    }
}
