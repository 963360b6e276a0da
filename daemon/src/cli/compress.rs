//! `shellkeep compress`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;

use anyhow::Context;
use shellkeep_link::Places;

use crate::compress::{Compressor, Extras, Reason, Request, Shown};
use crate::config::SettingsSource;
use crate::model::Chunk;
use crate::text;

/// How much of each line an explanation quotes.
const EXPLAINED_BYTES: usize = 120;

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
    /// Print the strategy, and why each line is kept or left out, in place of the reply
    #[arg(long)]
    explain: bool,
}

impl Compress {
    pub fn run(self) -> anyhow::Result<()> {
        let settings = SettingsSource::new(Places::of_process()?).settings().map_err(anyhow::Error::msg)?;
        let open = |path: &PathBuf| File::open(path).with_context(|| format!("cannot read {}", path.display()));
        let stderr = self.stderr.as_ref().map(open).transpose()?;
        let budget = settings.limits.reply_bytes.count();
        let request = Request { command: &self.command, budget, max_lines: None, compress: true, on_terminal: false };
        let mut compressor = Compressor::new(&settings.filters, request);
        let streams = [Box::new(io::stdin()) as Box<dyn Read>].into_iter().chain(stderr.map(|it| Box::new(it) as _));
        feed(&mut compressor, streams)?;
        let shown =
            compressor.finish_with(Some(self.exit_code), Extras { explains: self.explain, ..Extras::default() });
        Ok(io::stdout().write_all(if self.explain { explanation(&shown) } else { shown.text }.as_bytes())?)
    }
}

fn explanation(shown: &Shown) -> String {
    let (filters, bytes) = (shown.filter.as_deref().unwrap_or("none"), shown.text.len());
    let line = |Reason { line, is_kept, why, text }: &Reason| {
        let (verdict, text) = (if *is_kept { "kept" } else { "left out" }, text::start(text, EXPLAINED_BYTES));
        format!("{line}\t{verdict}\t{why}\t{text}\n")
    };
    let lines: String = shown.reasons.iter().map(line).collect();
    format!("strategy: {}\nfilters: {filters}\nreply: {bytes} bytes\n{lines}", shown.strategy)
}

/// Feeds the streams one after the other. Each starts on a line of its own.
fn feed(compressor: &mut Compressor, streams: impl Iterator<Item = impl Read>) -> io::Result<()> {
    let (mut line, mut is_inside_line) = (1, false);
    for mut reader in streams.map(|stream| BufReader::with_capacity(Chunk::MAX_BYTES, stream)) {
        if is_inside_line && !reader.fill_buf()?.is_empty() {
            compressor.feed(line, b"\n");
            line += 1;
        }
        while let bytes @ [_, ..] = reader.fill_buf()? {
            compressor.feed(line, bytes);
            line += memchr::memchr_iter(b'\n', bytes).count() as u64;
            is_inside_line = !bytes.ends_with(b"\n");
            reader.consume(reader.buffer().len());
        }
    }
    Ok(())
}
