//! Reads the scripts that a command has run, for what a shell's messages leave out. It all blocks.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use crate::model::Record;
use crate::programs::{self, Property, Runner};
use crate::syntax;

/// How much of a script is read.
const START_BYTES: u64 = 64 << 10;
/// How many names of one kind are tried.
pub(super) const MOST_NAMES: usize = 16;

pub(super) struct Scripts {
    /// Where a name may lead from: the run's folder, and each that it changes to.
    folders: Vec<PathBuf>,
    /// The paths that the command runs, or gives to a shell.
    pub names: Vec<String>,
}

impl Scripts {
    pub fn of(record: &Record) -> Self {
        let mut scripts = Self { folders: vec![record.directory.clone()], names: Vec::new() };
        for stage in syntax::outline(&record.command).unwrap_or_default().pipelines.into_iter().flatten() {
            let words = programs::innermost(&stage.words, |program| program.runner == Some(Runner::Wrapper));
            let Some((first, arguments)) = words.split_first() else { continue };
            let name = programs::program_name(first);
            let is_shell = programs::properties(&name, None).any(|it| matches!(it, Property::Shell(_)));
            let operand = arguments.iter().find(|word| !word.starts_with('-'));
            match (first.as_str(), scripts.folders.last().zip(operand)) {
                ("cd", Some((last, folder))) => scripts.folders.push(last.join(folder)),
                (first, _) if is_shell || matches!(first, "source" | ".") => scripts.names.extend(operand.cloned()),
                (first, _) => scripts.names.extend(first.contains('/').then(|| first.to_owned())),
            }
        }
        scripts.names.truncate(MOST_NAMES);
        scripts
    }

    /// The start of the file of this name, if it is text.
    pub fn read(&self, name: &str) -> Option<String> {
        // Opening a named pipe would wait for a writer.
        let path = self.folders.iter().rev().map(|folder| folder.join(name)).find(|path| path.is_file())?;
        let mut start = Vec::new();
        File::open(path).ok()?.take(START_BYTES).read_to_end(&mut start).ok()?;
        (!start.contains(&0)).then(|| String::from_utf8_lossy(&start).into_owned())
    }

    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.names.iter().filter_map(|name| self.read(name))
    }
}
