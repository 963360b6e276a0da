//! `logDirectory`: a copy of each run's stored output, which is already masked, in a file that only its owner reads.

use std::io::{self, Write};
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use chrono::SecondsFormat;
use futures_util::future::OptionFuture;
use regex::{Captures, Regex};

use super::config::Logging;
use crate::compat::setup::Setup;
use crate::compress::returns_of;
use crate::environ::Variables;
use crate::model::{Position, Record, RunId, Source, Status};
use crate::output::{Cursor, Item, Selection};
use crate::report::Report;
use crate::shells::paths;
use crate::{sys, text};

pub struct LogFiles {
    folder: PathBuf,
    /// It is in the shared temporary folder, where another user may have made it first.
    is_in_temp: bool,
    /// Paths below it are shown as relative.
    cwd: PathBuf,
    logging: Logging,
}

pub struct Saved {
    pub shown_path: String,
    pub is_whole: bool,
}

impl LogFiles {
    pub fn new(logging: &Logging, debug: bool, setup: &Setup) -> Result<Option<Self>, String> {
        let folder = match &logging.directory {
            Some(given) => expanded(given, setup.variables).map_err(|why| format!("logDirectory {given} {why}"))?,
            None if debug => {
                let temp = ["TMPDIR", "TEMP", "TMP"].iter().find_map(|name| setup.variables.get(name));
                Path::new(temp.unwrap_or("/tmp".as_ref())).join("wcli0-debug-logs")
            }
            None => return Ok(None),
        };
        let (folder, is_in_temp) = (setup.cwd.join(folder).components().collect(), logging.directory.is_none());
        Ok(Some(Self { folder, is_in_temp, cwd: setup.cwd.to_owned(), logging: logging.clone() }))
    }

    /// Makes the folder, and sweeps it for as long as the connection lasts. Blocks.
    pub fn begin(self: &Arc<Self>) -> Result<(), String> {
        self.make_folder().map_err(|error| format!("logDirectory {}: {error}", self.folder.display()))?;
        self.sweep();
        let (files, pause) = (Arc::downgrade(self), Duration::from_secs(self.logging.cleanup_interval_minutes * 60));
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(pause).await;
                let Some(files) = files.upgrade() else { return };
                tokio::task::spawn_blocking(move || files.sweep());
            }
        });
        Ok(())
    }

    /// Makes the folder private, unless it is one of the user's own, which keeps its mode.
    fn make_folder(&self) -> io::Result<()> {
        if self.folder.is_dir() && !self.is_in_temp { Ok(()) } else { sys::make_private_folder(&self.folder) }
    }

    pub fn path_of(&self, id: RunId) -> PathBuf {
        self.folder.join(format!("{id}.log"))
    }

    /// `None` while the command runs. Whatever still writes is saved once it has finished. Blocks.
    pub fn save(self: &Arc<Self>, report: &Report) -> Option<io::Result<Saved>> {
        let saved = (report.record.status != Status::Running).then(|| self.write(&report.record, &report.output));
        if report.record.is_live() {
            let (files, entry) = (Arc::clone(self), report.entry.clone());
            tokio::spawn(async move {
                OptionFuture::from(entry.live().map(|run| run.finished())).await;
                let saving = move || entry.snapshot().and_then(|(record, output)| files.write(&record, &output));
                sys::blocking(saving).await.inspect_err(|error| tracing::warn!("a log file was not written: {error}"))
            });
        }
        saved
    }

    fn write(&self, record: &Record, output: &Arc<dyn Source>) -> io::Result<Saved> {
        let size = record.extent.bytes;
        let from = size.saturating_sub(self.logging.max_log_size);
        let mut log = format!(
            "# Execution ID: {}\n# Timestamp: {}\n# Shell: {}\n# Working Directory: {}\n# Command: {}\n\
             # Exit Code: {}\n# Total Lines: {}\n\n{}",
            record.id,
            record.started_at.to_rfc3339_opts(SecondsFormat::Millis, true),
            record.shell,
            text::one_line(&record.directory.to_string_lossy(), usize::MAX),
            text::one_line(&record.command, usize::MAX),
            record.exit_code.unwrap_or(-1),
            record.extent.lines,
            if from > 0 { "[Log truncated to fit size limit]\n" } else { "" },
        );
        let mut is_whole = from == 0;
        let returns = returns_of(&record.command, record.on_terminal);
        let mut cursor = Cursor::open(output, Selection::starting_at(Position::Offset(from)), returns)?;
        while let Some(item) = cursor.read_line()? {
            match item {
                // The rest of a cut line, unless that is all there is.
                Item::Text(line) if from > 0 && line.start.offset == from && line.ends_line() && line.end() < size => {}
                Item::Text(line) => log.push_str(&returns.plain(line.bytes)),
                Item::Gap(gap) => {
                    is_whole = false;
                    log.push_str(&format!("\n{gap}\n"));
                }
            }
        }
        self.make_folder()?;
        let (mut file, path) = (tempfile::NamedTempFile::new_in(&self.folder)?, self.path_of(record.id));
        file.write_all(log.as_bytes())?;
        file.persist(&path)?;
        self.sweep();
        let shown_path = match path.strip_prefix(&self.cwd) {
            Ok(relative) if !self.logging.expose_full_path => format!(".{MAIN_SEPARATOR}{}", relative.display()),
            _ => path.display().to_string(),
        };
        Ok(Saved { shown_path, is_whole })
    }

    /// Removes the oldest of the files that are named after a run, and no other.
    fn sweep(&self) {
        let ours = self.folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| {
            let id: RunId = entry.file_name().to_str()?.strip_suffix(".log")?.parse().ok()?;
            let found = entry.metadata().ok().filter(|found| found.is_file() && entry.path() == self.path_of(id))?;
            Some((found.modified().ok()?, id, found.len()))
        });
        let mut files: Vec<_> = ours.collect();
        files.sort();
        let (longest, mut total) = (Duration::from_secs(self.logging.retention_minutes * 60), 0);
        for (newer, (written, id, size)) in (0..).zip(files.into_iter().rev()) {
            total += size;
            let is_surplus =
                newer >= self.logging.max_stored_logs || (newer > 0 && total > self.logging.max_total_log_size);
            if is_surplus || written.elapsed().is_ok_and(|age| age > longest) {
                let _ = std::fs::remove_file(self.path_of(id));
            }
        }
    }
}

/// With `~`, `$NAME`, `${NAME}` and `%NAME%` filled in.
fn expanded(given: &str, variables: &Variables) -> Result<PathBuf, String> {
    let reference = Regex::new(r"\$(\w+)|\$\{(\w+)\}|%(\w+)%").map_err(|error| error.to_string())?;
    let (given, mut unset) = (paths::with_home(given, variables.home().as_deref()), None);
    let path = reference.replace_all(&given, |found: &Captures| {
        let (_, [name]) = found.extract();
        variables.text(name).unwrap_or_else(|| {
            unset = Some(name.to_owned());
            ""
        })
    });
    match unset {
        Some(name) => Err(format!("names the variable {name}, which is not set")),
        None if Path::new(&*path).components().any(|part| part == Component::ParentDir) => {
            Err("must not hold `..`".to_owned())
        }
        None => Ok(path.into_owned().into()),
    }
}
