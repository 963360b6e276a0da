//! Reads the captures in config/filters, which the fixtures' README describes. A benchmark includes this file too.

#![allow(clippy::unwrap_used, reason = "a capture that cannot be read should stop the benchmark too")]

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// A burst with this many lines ends before the next line that is not indented.
const BURST_LINES: usize = 8;

#[derive(Deserialize)]
pub struct Case {
    pub command: String,
    pub exit_code: i32,
    pub kind: String,
    must_keep: Vec<String>,
    /// In a step of a sequence, what has not changed since the step before.
    #[serde(default)]
    still_failing: Vec<String>,
    #[serde(skip)]
    pub folder: PathBuf,
    /// Both streams, interleaved.
    #[serde(skip)]
    pub output: Vec<u8>,
}

impl Case {
    fn read(folder: PathBuf) -> Self {
        let [stdout, stderr] = ["stdout", "stderr"].map(|stream| fs::read(folder.join(stream)).unwrap_or_default());
        let described = serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
        Self { folder, output: interleave(&stdout, &stderr), ..described }
    }

    pub fn facts(&self) -> Vec<&str> {
        self.must_keep.iter().chain(&self.still_failing).map(String::as_str).collect()
    }
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// Each is one command, run again after each edit.
pub fn sequences() -> Vec<Vec<Case>> {
    let sequences = entries(&Path::new(ROOT).join("config/filters/reruns"));
    sequences.iter().map(|steps| entries(steps).into_iter().map(Case::read).collect()).collect()
}

pub fn cases() -> Vec<Case> {
    let tools = entries(&Path::new(ROOT).join("config/filters/fixtures"));
    tools.iter().filter(|path| path.is_dir()).flat_map(|tool| entries(tool)).map(Case::read).collect()
}

/// Merges the streams in bursts, so that both advance at the same pace.
pub fn interleave(stdout: &[u8], stderr: &[u8]) -> Vec<u8> {
    let mut timed = Vec::new();
    for (stream, other) in [(stdout, stderr), (stderr, stdout)] {
        let mut written = 0;
        for burst in bursts(stream) {
            written += burst.len();
            // The share that is written, times the product of the two lengths.
            timed.push((written * other.len(), burst));
        }
    }
    timed.sort_by_key(|(time, _)| *time);
    let mut output = Vec::new();
    for (_, burst) in timed {
        if output.last().is_some_and(|&byte| byte != b'\n') {
            output.push(b'\n');
        }
        output.extend(burst);
    }
    output
}

fn bursts(stream: &[u8]) -> Vec<Vec<u8>> {
    let mut bursts: Vec<Vec<&[u8]>> = Vec::new();
    for line in stream.split_inclusive(|&byte| byte == b'\n') {
        let may_end = |burst: &[&[u8]]| burst.len() >= BURST_LINES || burst[burst.len() - 1].trim_ascii().is_empty();
        match bursts.last_mut() {
            Some(burst) if line[0].is_ascii_whitespace() || !may_end(burst) => burst.push(line),
            _ => bursts.push(vec![line]),
        }
    }
    bursts.iter().map(|lines| lines.concat()).collect()
}
