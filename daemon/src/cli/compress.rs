//! `shellkeep compress`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use shellkeep_link::Places;

use crate::compress::{Compressor, Request};
use crate::config::SettingsSource;
use crate::model::{Chunk, Place};

/// Shorten a command's output, read from stdin, as a reply would; needs no daemon
#[derive(clap::Args)]
pub struct Compress {
    /// The command that printed it, which decides the filter
    #[arg(long, allow_hyphen_values = true)]
    command: String,
    /// How the command ended
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    exit_code: i32,
    /// The command's stderr, which follows its stdout
    #[arg(long, value_name = "FILE")]
    stderr: Option<PathBuf>,
}

impl Compress {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let settings = SettingsSource::new(Places::of_process()?).settings().map_err(anyhow::Error::msg)?;
        let open = |path: &PathBuf| File::open(path).with_context(|| format!("cannot read {}", path.display()));
        let stderr = self.stderr.as_ref().map(open).transpose()?;
        let budget = settings.limits.reply_bytes.count();
        let request = Request { command: &self.command, budget, max_lines: None, compress: true };
        let mut feeder = Feeder {
            compressor: Compressor::new(&settings.filters, request),
            place: Place::START,
            is_inside_line: false,
        };
        feeder.feed(io::stdin())?;
        stderr.map(|file| feeder.feed(file)).transpose()?;
        io::stdout().write_all(feeder.compressor.finish(Some(self.exit_code)).text.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}

struct Feeder {
    compressor: Compressor,
    place: Place,
    is_inside_line: bool,
}

impl Feeder {
    /// Feeds a whole stream, which starts on a line of its own.
    fn feed(&mut self, stream: impl io::Read) -> io::Result<()> {
        let mut reader = BufReader::with_capacity(Chunk::MAX_BYTES, stream);
        if self.is_inside_line && !reader.fill_buf()?.is_empty() {
            self.take(b"\n");
        }
        while let bytes @ [_, ..] = reader.fill_buf()? {
            let length = bytes.len();
            self.take(bytes);
            reader.consume(length);
        }
        Ok(())
    }

    fn take(&mut self, bytes: &[u8]) {
        self.compressor.feed(self.place.line, bytes);
        self.place = Chunk { start: self.place, bytes }.after();
        self.is_inside_line = !bytes.ends_with(b"\n");
    }
}
